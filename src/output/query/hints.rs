//! What is likely to be wrong with a query, where the parser or an empty answer does not say.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::Dataset;
use crate::extract::rdf::vocabulary::{MORE_PREFIXES, PREFIXES};
use crate::parse::regex;

const KEYWORDS: &str = "SELECT WHERE CONSTRUCT DESCRIBE ASK PREFIX BASE DISTINCT REDUCED FROM NAMED \
    ORDER GROUP BY HAVING LIMIT OFFSET ASC DESC OPTIONAL FILTER UNION MINUS GRAPH SERVICE SILENT BIND \
    AS VALUES UNDEF NOT IN EXISTS A TRUE FALSE COUNT SUM MIN MAX AVG SAMPLE GROUP_CONCAT SEPARATOR STR \
    LANG LANGMATCHES DATATYPE BOUND IRI URI BNODE RAND ABS CEIL FLOOR ROUND CONCAT STRLEN UCASE LCASE \
    ENCODE_FOR_URI CONTAINS STRSTARTS STRENDS STRBEFORE STRAFTER YEAR MONTH DAY HOURS MINUTES SECONDS \
    TIMEZONE TZ NOW UUID STRUUID MD5 SHA1 SHA256 SHA384 SHA512 COALESCE IF STRLANG STRDT SAMETERM ISIRI \
    ISURI ISBLANK ISLITERAL ISNUMERIC REGEX SUBSTR REPLACE ADJUST";

/// How many tokens before the parser's error a missing dot is looked for.
const DOT_TRIES: usize = 6;
const MAX_EDITS: usize = 2;

/// A comment, a string, an IRI, a variable, a language or a number, a word or a prefixed name, or a
/// bracket.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"#[^\n]*|"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|<[^<>\s]*>"#,
        r"|[?$@0-9][\w-]*|[A-Za-z_][\w-]*(?::(?:[\w.-]*[\w-])?)?|:[\w-]*|[{}]",
    ))
});

fn tokens(query: &str) -> impl Iterator<Item = Match<'_>> {
    TOKEN
        .find_iter(query)
        .filter(|token| !token.as_str().starts_with('#'))
}

fn is_word(token: &Match) -> bool {
    token
        .as_str()
        .starts_with(|c: char| c.is_ascii_alphabetic())
}

fn prefixes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PREFIXES.into_iter().chain(MORE_PREFIXES)
}

/// The end of a message, if one of `known` is like `written`.
fn did_you_mean<'k>(written: &str, known: impl Iterator<Item = &'k str>, prefix: &str) -> String {
    let edits = |other: &str| strsim::osa_distance(&written.to_lowercase(), &other.to_lowercase());
    match known.map(|other| (edits(other), other)).min() {
        Some((edits, other)) if edits <= MAX_EDITS.min(written.len() / 2) => {
            format!("; did you mean {prefix}{other}?")
        }
        _ => String::new(),
    }
}

/// A mistake in a query that does not parse.
pub(super) struct Mistake {
    /// In bytes.
    pub offset: usize,
    pub problem: String,
}

/// `stopped_at` is where the parser gave up, and `stop_of` says where it would on another text.
pub(super) fn diagnose(
    query: &str,
    stopped_at: usize,
    stop_of: impl Fn(&str) -> Option<usize>,
) -> Option<Mistake> {
    unknown_word(query)
        .or_else(|| unclosed_brace(query))
        .or_else(|| {
            let before: Vec<Match> = tokens(query)
                .take_while(|token| token.start() <= stopped_at)
                .collect();
            let tries = before.iter().rev().take(DOT_TRIES).filter_map(|token| {
                let (start, rest) = query.split_at(token.end());
                let stop = stop_of(&format!("{start} .{rest}")).unwrap_or(usize::MAX);
                // It must get past the next token or two, which a dot in the wrong place also does.
                (stop > stopped_at + rest.find('\n').unwrap_or(rest.len()).max(8))
                    .then_some((stop, token.end()))
            });
            Some(Mistake {
                offset: tries.max()?.1,
                problem: "a dot is missing after this pattern".into(),
            })
        })
}

fn unknown_word(query: &str) -> Option<Mistake> {
    let mut known_prefixes: Vec<&str> = prefixes().map(|(prefix, _)| prefix).collect();
    let mut is_declaration = false;
    for token in tokens(query).filter(is_word) {
        let word = token.as_str();
        let problem = match word.split_once(':') {
            Some((prefix, _)) if is_declaration => {
                known_prefixes.push(prefix);
                None
            }
            Some((prefix, _)) if !known_prefixes.contains(&prefix) => {
                let advice = did_you_mean(prefix, known_prefixes.iter().copied(), "");
                let advice = if advice.is_empty() {
                    format!("; declare it with PREFIX {prefix}: <…>")
                } else {
                    advice
                };
                Some(format!("unknown prefix {prefix:?}{advice}"))
            }
            None if !KEYWORDS
                .split(' ')
                .any(|keyword| keyword.eq_ignore_ascii_case(word)) =>
            {
                Some(format!(
                    "{word:?} is not a keyword{}",
                    did_you_mean(word, KEYWORDS.split(' '), "")
                ))
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Some(Mistake {
                offset: token.start(),
                problem,
            });
        }
        is_declaration = word.eq_ignore_ascii_case("PREFIX");
    }
    None
}

fn unclosed_brace(query: &str) -> Option<Mistake> {
    let mut open = Vec::new();
    for token in tokens(query) {
        if token.as_str() == "{" {
            open.push(token.start());
        } else if token.as_str() == "}" {
            open.pop();
        }
    }
    Some(Mistake {
        offset: open.pop()?,
        problem: "this { is never closed".into(),
    })
}

/// Names the first term under one of the usual prefixes that no statement has.
pub(super) fn unused_term(query: &str, dataset: &Dataset) -> Option<String> {
    tokens(query).filter(is_word).find_map(|token| {
        let (prefix, name) = token.as_str().split_once(':')?;
        let (_, namespace) = prefixes().find(|&(known, _)| known == prefix && known != "xsd")?;
        if name.is_empty() || dataset.has_iri(&format!("{namespace}{name}")) {
            return None;
        }
        let names = dataset.iris().filter_map(|iri| iri.strip_prefix(namespace));
        let line = 1 + query[..token.start()].matches('\n').count();
        let advice = did_you_mean(name, names, &format!("{prefix}:"));
        Some(format!(
            "line {line}: nothing here uses {prefix}:{name}{advice}"
        ))
    })
}
