//! Parses the text of a query, and explains what is wrong with it.

use spargebra::SparqlParser;

use super::{BadQuery, hints};
use crate::extract::rdf::vocabulary::{MORE_PREFIXES, PREFIXES};

// The parser and the evaluator recurse over a query, so its size and nesting bound the stack.
pub(super) const MAX_LENGTH: usize = 64 << 10;
pub(super) const MAX_NESTING: usize = 24;

/// A longer list of what the parser expected is no help to the user.
const MAX_HINT_LENGTH: usize = 160;

pub(super) fn parse(text: &str) -> Result<spargebra::Query, BadQuery> {
    if text.len() > MAX_LENGTH || deepest_nesting(text) > MAX_NESTING {
        return Err(BadQuery::TooLarge);
    }
    if looks_like_file_name(text) {
        return Err(BadQuery::Syntax(format!(
            "{text:?} is not a query; one in a file needs --query-file"
        )));
    }
    match parser().parse_query(text) {
        Ok(query) => Ok(query),
        Err(_) if is_update(text) => Err(BadQuery::Update),
        Err(error) => Err(BadQuery::Syntax(explain(text, &error.to_string()))),
    }
}

/// A parser that knows the usual prefixes, so that a query need not declare them.
fn parser() -> SparqlParser {
    let mut parser = SparqlParser::new();
    for (prefix, namespace) in PREFIXES.into_iter().chain(MORE_PREFIXES) {
        parser = parser
            .with_prefix(prefix, namespace)
            .expect("the namespaces are IRIs");
    }
    parser
}

/// The most brackets that are open at once.
pub(crate) fn deepest_nesting(text: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for byte in text.bytes() {
        match byte {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn looks_like_file_name(text: &str) -> bool {
    !text.contains(char::is_whitespace) && !text.contains('{')
}

fn is_update(text: &str) -> bool {
    parser()
        .parse_update(text)
        .is_ok_and(|update| !update.operations.is_empty())
}

/// The parts of a message from the parser, such as `error at 1:18: expected …`.
struct SyntaxError<'m> {
    line: usize,
    column: usize,
    expected: &'m str,
}

impl<'m> SyntaxError<'m> {
    fn from_message(message: &'m str) -> Option<Self> {
        let mut parts = message.strip_prefix("error at ")?.splitn(3, ':');
        Some(Self {
            line: parts.next()?.parse().ok()?,
            column: parts.next()?.parse().ok()?,
            expected: parts.next()?.trim(),
        })
    }

    /// In bytes.
    fn offset_in(&self, query: &str) -> usize {
        let lines_before: usize = query
            .split_inclusive('\n')
            .take(self.line - 1)
            .map(str::len)
            .sum();
        let columns = query[lines_before..].chars().take(self.column - 1);
        lines_before + columns.map(char::len_utf8).sum::<usize>()
    }

    fn hint(&self) -> &str {
        if self.expected.len() <= MAX_HINT_LENGTH {
            self.expected
        } else {
            "this cannot stand here"
        }
    }
}

/// Rewords the parser's message, and quotes the line with a mark under the place.
fn explain(query: &str, message: &str) -> String {
    let Some(error) = SyntaxError::from_message(message) else {
        return format!("syntax error: {message}");
    };
    let stop_of = |text: &str| {
        let message = parser().parse_query(text).err()?.to_string();
        Some(SyntaxError::from_message(&message).map_or(0, |error| error.offset_in(text)))
    };
    let stopped_at = error.offset_in(query);
    let (offset, hint) = match hints::diagnose(query, stopped_at, stop_of) {
        Some(mistake) => (mistake.offset, mistake.problem),
        None => (stopped_at, error.hint().into()),
    };
    let line = query[..offset].split('\n').count();
    let column = 1 + query[..offset]
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .chars()
        .count();
    // `format!` panics on a greater width.
    let column = column.min(u16::MAX.into());
    let quoted = query.lines().nth(line - 1).unwrap_or_default();
    let mark = format!("{:>column$}", "^");
    format!("syntax error at line {line}, column {column}: {hint}\n  {quoted}\n  {mark}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_closing_bracket_does_not_hide_nesting() {
        assert_eq!(deepest_nesting("{ ([]) () }"), 3);
        assert_eq!(deepest_nesting("))) (("), 2);
    }

    #[test]
    fn the_usual_slips_are_named() {
        for (query, message) in [
            (
                "SELCT * { ?a ?b ?c }",
                r#"1, column 1: "SELCT" is not a keyword; did you mean SELECT?"#,
            ),
            (
                "ASK {\n?a foaf:name 'x y'\n?a foaf:knows ?b }",
                "2, column 19: a dot is missing",
            ),
            (
                "ASK { ?a foaf:name ?n ?a foaf:knows ?b }",
                "1, column 22: a dot is missing",
            ),
            (
                "PREFIX x: <x:> ASK { x:a faof:name ?n }",
                r#"column 26: unknown prefix "faof"; did you mean foaf?"#,
            ),
            (
                "ASK { ?a ?b '}' # é }",
                "1, column 5: this { is never closed",
            ),
        ] {
            let said = parse(query).unwrap_err().to_string();
            assert!(said.contains(message), "{said}");
        }
    }

    #[test]
    fn the_mark_stands_under_the_mistake() {
        assert_eq!(
            explain("ASK\n{ ! }", "error at 2:3: expected a term"),
            "syntax error at line 2, column 3: expected a term\n  { ! }\n    ^"
        );
        assert_eq!(explain("ASK", "no place"), "syntax error: no place");
    }
}
