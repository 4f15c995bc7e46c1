//! The vocabulary and the mapping to it, written once for `export`, `query` and `extract`.

mod card;
mod page;
mod reviews_and_events;
pub(crate) mod vocabulary;

use oxrdf::vocab::xsd;
use oxrdf::{
    BlankNode, GraphNameRef, LiteralRef, NamedNode, NamedNodeRef, NamedOrBlankNode,
    NamedOrBlankNodeRef, QuadRef, TermRef,
};
use percent_encoding::percent_encode_byte;

use crate::address::{Address, escaped_byte, is_uri, is_uri_byte};
use crate::extract::When;

pub(crate) use page::{Member, Members, describe_page};

/// The most digits after a decimal point that SPARQL engines keep.
const MAX_DECIMAL_PLACES: usize = 18;

/// Spare bytes in a URL's buffer, so that a few escapes do not make it grow.
const ROOM_FOR_ESCAPES: usize = 8;

/// Where statements go.
pub(crate) struct Sink<'a> {
    emit: &'a mut dyn FnMut(QuadRef),
    /// The page that the statements being made come from.
    pub graph: Option<NamedNode>,
}

impl<'a> Sink<'a> {
    pub fn new(emit: &'a mut dyn FnMut(QuadRef)) -> Self {
        Self { emit, graph: None }
    }

    pub fn add<'t>(
        &mut self,
        subject: impl Into<NamedOrBlankNodeRef<'t>>,
        predicate: NamedNodeRef<'t>,
        object: impl Into<TermRef<'t>>,
    ) {
        let graph = match &self.graph {
            Some(page) => page.into(),
            None => GraphNameRef::DefaultGraph,
        };
        let quad = QuadRef::new(subject.into(), predicate, object.into(), graph);
        (self.emit)(quad);
    }

    pub fn text<'t>(
        &mut self,
        subject: impl Into<NamedOrBlankNodeRef<'t>>,
        predicate: NamedNodeRef<'t>,
        text: &'t str,
    ) {
        self.add(subject, predicate, LiteralRef::new_simple_literal(text));
    }

    pub fn typed(
        &mut self,
        subject: NamedOrBlankNodeRef,
        predicate: NamedNodeRef,
        value: impl ToString,
        datatype: NamedNodeRef,
    ) {
        let text = value.to_string();
        let literal = LiteralRef::new_typed_literal(&text, datatype);
        self.add(subject, predicate, literal);
    }

    pub fn link(&mut self, subject: NamedOrBlankNodeRef, predicate: NamedNodeRef, url: &str) {
        self.add(subject, predicate, &iri(url));
    }

    /// A date that cannot be read stays text.
    fn date(&mut self, subject: NamedOrBlankNodeRef, predicate: NamedNodeRef, text: &str) {
        match When::parse(text) {
            Some(day @ When::Day(_)) => self.typed(subject, predicate, day, xsd::DATE),
            Some(moment) => self.typed(subject, predicate, moment, xsd::DATE_TIME),
            None => match When::day_of_any_year(text) {
                Some((month, day)) => self.typed(
                    subject,
                    predicate,
                    format!("--{month:02}-{day:02}"),
                    xsd::G_MONTH_DAY,
                ),
                None => self.text(subject, predicate, text),
            },
        }
    }
}

/// A valid IRI for an absolute URL. The WHATWG rules let characters through that RDF forbids.
pub(crate) fn iri(url: &str) -> NamedNode {
    if is_uri(url) {
        return NamedNode::new_unchecked(url);
    }
    let authority_end = authority_end(url);
    let fragment_start = url.find('#');
    let mut escaped = String::with_capacity(url.len() + ROOM_FOR_ESCAPES);
    for (position, byte) in url.bytes().enumerate() {
        let is_allowed = match byte {
            // Around an IPv6 address.
            b'[' | b']' if position < authority_end => true,
            b'#' if Some(position) == fragment_start => true,
            b'%' if escaped_byte(&url.as_bytes()[position..]).is_some() => true,
            _ => is_uri_byte(byte),
        };
        if is_allowed {
            escaped.push(byte.into());
        } else {
            escaped.push_str(percent_encode_byte(byte));
        }
    }
    NamedNode::new_unchecked(escaped)
}

/// Where the host and port end, or 0 if the URL has none.
fn authority_end(url: &str) -> usize {
    let Some((_, after_scheme)) = url.split_once("://") else {
        return 0;
    };
    let start = url.len() - after_scheme.len();
    start + after_scheme.find('/').unwrap_or(after_scheme.len())
}

/// The IRI of whoever has `home` for their home page.
pub(crate) fn iri_of(home: &Address) -> NamedNode {
    let person_at = |page: &str| NamedNode::new_unchecked([page, "#me"].concat());
    // Most addresses need no escaping, and so no copy.
    if is_uri(home.as_str()) {
        person_at(home.as_str())
    } else {
        person_at(iri(home.as_str()).as_str())
    }
}

/// The IRI of the `number`th thing of a kind on a page, such as `#review-2`.
fn iri_on_page(page: &str, kind: &str, number: usize) -> NamedNode {
    iri(&format!("{}#{kind}-{number}", without_fragment(page)))
}

/// A node that belongs to `whole`, and is named after it so that equal input gives equal output.
fn part_of(whole: NamedOrBlankNodeRef, part: &str) -> NamedOrBlankNode {
    let name = |whole: &str| format!("{whole}-{part}");
    match whole {
        NamedOrBlankNodeRef::NamedNode(node) => iri(&name(node.as_str())).into(),
        NamedOrBlankNodeRef::BlankNode(node) => {
            BlankNode::new_unchecked(name(node.as_str())).into()
        }
    }
}

pub(super) fn without_fragment(url: &str) -> &str {
    url.split('#').next().unwrap_or_default()
}

/// A number as `xsd:decimal`.
pub(crate) fn decimal(number: f64) -> String {
    let mut text = number.to_string();
    match text.find('.') {
        Some(point) => text.truncate(point + 1 + MAX_DECIMAL_PLACES),
        None => text.push_str(".0"),
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_iri_is_valid() {
        for (url, escaped) in [
            (
                "https://bo.example/?a={7}|^`&b=5%&c=%7E[]",
                "https://bo.example/?a=%7B7%7D%7C%5E%60&b=5%25&c=%7E%5B%5D",
            ),
            ("http://[::1]:81/a#b#c", "http://[::1]:81/a#b%23c"),
            ("mailto:zoë\"@bo.example", "mailto:zo%C3%AB%22@bo.example"),
        ] {
            assert_eq!(iri(url), NamedNode::new(escaped).unwrap());
        }
    }
}
