//! RDF terms as numbers.

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, Literal, NamedNode, Term, TermRef};

use super::quads::TermId;
use crate::collections::{IdTable, Vacancy};

#[derive(Default)]
pub(super) struct Terms {
    all: TermList,
    ids: IdTable<TermId>,
}

/// Terms end to end in one string, since a million people have tens of millions.
#[derive(Default)]
pub(super) struct TermList {
    text: String,
    /// Where each term ends in the text.
    ends: Vec<usize>,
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
    /// The IDs of a batch of terms, which it empties.
    pub fn intern(&mut self, batch: &mut TermList) -> Vec<TermId> {
        // The known ones are found in a loop of their own, where their waits for memory overlap.
        let known: Vec<_> = batch
            .texts()
            .map(|text| self.find_text(text).ok())
            .collect();
        let mut ids = Vec::with_capacity(known.len());
        for (text, id) in batch.texts().zip(known) {
            ids.push(id.unwrap_or_else(|| self.intern_text(text)));
        }
        batch.text.clear();
        batch.ends.clear();
        ids
    }

    fn intern_text(&mut self, text: &str) -> TermId {
        self.find_text(text).unwrap_or_else(|vacancy| {
            let id = TermId(self.all.len() as u32);
            self.all.text.push_str(text);
            self.all.ends.push(self.all.text.len());
            self.ids.insert(vacancy, id);
            id
        })
    }

    fn find_text(&self, text: &str) -> Result<TermId, Vacancy> {
        self.ids
            .find(text, |id| self.all.text_of(id.0 as usize) == text)
    }

    pub fn find(&self, term: TermRef) -> Option<TermId> {
        let mut text = String::new();
        encode(term, &mut text);
        self.find_text(&text).ok()
    }

    pub fn iris(&self) -> impl Iterator<Item = &str> {
        self.all.texts().filter_map(|text| text.strip_prefix(IRI))
    }

    pub fn get(&self, id: TermId) -> Term {
        decode(self.all.text_of(id.0 as usize))
    }
}

impl TermList {
    pub fn push(&mut self, term: TermRef) {
        encode(term, &mut self.text);
        self.ends.push(self.text.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.text_of(number))
    }

    fn text_of(&self, number: usize) -> &str {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[number]]
    }
}
