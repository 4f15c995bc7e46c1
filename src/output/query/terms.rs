//! RDF terms as numbers.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term, TermRef};

use super::quads::TermId;
use crate::collections::IdTable;

/// All terms lie end to end in one string, since a million people have tens of millions.
#[derive(Default)]
pub(super) struct Terms {
    text: String,
    /// Where each term ends in the text.
    ends: Vec<usize>,
    ids: IdTable<TermId>,
}

// A term's text starts with its kind. A language or a datatype comes next, and then a space, which
// neither can hold.
const IRI: &str = "I";
const BLANK: &str = "B";
const STRING: &str = "S";
const IN_LANGUAGE: &str = "L";
const TYPED: &str = "T";

fn encode(term: TermRef, text: &mut String) {
    match term {
        TermRef::NamedNode(node) => text.extend([IRI, node.as_str()]),
        TermRef::BlankNode(node) => text.extend([BLANK, node.as_str()]),
        TermRef::Literal(literal) => {
            match literal.language() {
                Some(language) => text.extend([IN_LANGUAGE, language, " "]),
                None if literal.datatype() == xsd::STRING => text.push_str(STRING),
                None => text.extend([TYPED, literal.datatype().as_str(), " "]),
            }
            text.push_str(literal.value());
        }
    }
}

fn decode(text: &str) -> Term {
    let (kind, rest) = text.split_at(1);
    match (kind, rest.split_once(' ')) {
        (IRI, _) => NamedNode::new_unchecked(rest).into(),
        (BLANK, _) => BlankNode::new_unchecked(rest).into(),
        (IN_LANGUAGE, Some((language, value))) => {
            Literal::new_language_tagged_literal_unchecked(value, language).into()
        }
        (TYPED, Some((datatype, value))) => {
            Literal::new_typed_literal(value, NamedNode::new_unchecked(datatype)).into()
        }
        _ => Literal::new_simple_literal(rest).into(),
    }
}

impl Terms {
    pub fn intern(&mut self, term: TermRef) -> TermId {
        // It is written where it would stay, and taken back if it is known.
        let start = self.text.len();
        encode(term, &mut self.text);
        let text = &self.text[start..];
        match self.ids.find(text, |id| self.text_of(id) == text) {
            Ok(known) => {
                self.text.truncate(start);
                known
            }
            Err(vacancy) => {
                let id = TermId(self.ends.len() as u32);
                self.ends.push(self.text.len());
                self.ids.insert(vacancy, id);
                id
            }
        }
    }

    pub fn find(&self, term: TermRef) -> Option<TermId> {
        let mut text = String::new();
        encode(term, &mut text);
        self.ids.find(&text, |id| self.text_of(id) == text).ok()
    }

    pub fn iris(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len())
            .filter_map(|number| self.text_of(TermId(number as u32)).strip_prefix(IRI))
    }

    pub fn get(&self, id: TermId) -> Term {
        decode(self.text_of(id))
    }

    fn text_of(&self, TermId(number): TermId) -> &str {
        let number = number as usize;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number]]
    }
}
