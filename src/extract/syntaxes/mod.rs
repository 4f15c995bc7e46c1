//! The RDF that a page offers in syntaxes other than microformats.

pub(crate) mod erdf;
mod events;
pub(crate) mod graph;
mod jsonld;
mod jsonld_cost;
pub(crate) mod meta;
pub(crate) mod rdfa;

use super::{Event, ExtractFlags, Page};
use crate::parse::mf2::Microformats;
pub(crate) use graph::{Graph, size_of_triple};

impl Graph {
    /// Adds the syntaxes in `flags` that need no request. Events in eRDF and RDFa are also added
    /// to `page`.
    pub fn add_syntaxes(
        &mut self,
        microformats: &Microformats,
        flags: ExtractFlags,
        page: &mut Page,
    ) {
        let document = microformats.document();
        let base = microformats.base();

        let earlier_triples = self.triples.len();
        if flags.contains(ExtractFlags::ERDF) && erdf::is_declared(document) {
            erdf::read(document, base, self);
        }
        if flags.contains(ExtractFlags::RDFA) {
            rdfa::read(document, base, self);
        }
        for event in events::find(self.triples.iter().skip(earlier_triples)) {
            if !page.events.iter().any(|known| is_same_event(known, &event)) {
                page.events.push(event);
            }
        }

        if flags.contains(ExtractFlags::META) {
            let feeds: Vec<_> = page.all_feeds().cloned().collect();
            meta::read(document, base, &feeds, self);
        }
        if flags.contains(ExtractFlags::JSONLD) {
            jsonld::read(document, base, self);
        }
    }
}

/// A page may mark one event up in several syntaxes.
fn is_same_event(one: &Event, other: &Event) -> bool {
    one.summary == other.summary && one.start == other.start
}

#[cfg(test)]
mod test_support;
