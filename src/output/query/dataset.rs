//! The statements that a query runs on, in the form that the evaluator asks for.

use std::convert::Infallible;
use std::rc::Rc;

use oxrdf::{Term, TermRef, TripleRef};
use spareval::{InternalQuad, QueryableDataset};

use super::quads::{Quads, TermId};
use super::terms::{TermList, Terms};

/// Fills the graph position of the default graph's quads, where it is never read.
const NO_GRAPH: TermId = TermId(0);
/// No stored term has this id, so a pattern with it matches nothing.
const NOT_STORED: TermId = TermId(u32::MAX);

const BATCH: usize = 256;

#[derive(Default)]
pub(crate) struct Dataset {
    terms: Terms,
    default_graph: Quads,
    named_graphs: Quads,
    /// The statements that wait for a whole batch.
    waiting_terms: TermList,
    waiting_has_graph: Vec<bool>,
}

impl Dataset {
    pub(super) fn insert(&mut self, triple: TripleRef, graph: Option<TermRef>) {
        self.waiting_terms.push(triple.subject.into());
        self.waiting_terms.push(triple.predicate.into());
        self.waiting_terms.push(triple.object);
        if let Some(graph) = graph {
            self.waiting_terms.push(graph);
        }
        self.waiting_has_graph.push(graph.is_some());
        if self.waiting_has_graph.len() == BATCH {
            self.insert_waiting();
        }
    }

    fn insert_waiting(&mut self) {
        let mut ids = self.terms.intern(&mut self.waiting_terms).into_iter();
        let mut next = || ids.next().expect("each term has an ID");
        for has_graph in self.waiting_has_graph.drain(..) {
            if has_graph {
                self.named_graphs.push([next(), next(), next(), next()]);
            } else {
                self.default_graph.push([next(), next(), next(), NO_GRAPH]);
            }
        }
    }

    pub(super) fn has_iri(&self, iri: &str) -> bool {
        self.terms
            .find(oxrdf::NamedNodeRef::new_unchecked(iri).into())
            .is_some()
    }

    pub(super) fn iris(&self) -> impl Iterator<Item = &str> {
        self.terms.iris()
    }

    /// Makes it ready for queries, after the last [`Self::insert`].
    pub(super) fn finish(mut self) -> Self {
        self.insert_waiting();
        self.default_graph.finish();
        self.named_graphs.finish();
        self
    }
}

/// A term of the dataset, or one that only the query has.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum TermHandle {
    Stored(TermId),
    QueryOnly(Rc<Term>),
}

impl TermHandle {
    fn id(&self) -> TermId {
        match self {
            Self::Stored(id) => *id,
            Self::QueryOnly(_) => NOT_STORED,
        }
    }
}

impl<'d> QueryableDataset<'d> for &'d Dataset {
    type InternalTerm = TermHandle;
    type Error = Infallible;

    /// The trait gives `graph` as `Some(None)` for the default graph, and `None` for any named one.
    fn internal_quads_for_pattern(
        &self,
        subject: Option<&TermHandle>,
        predicate: Option<&TermHandle>,
        object: Option<&TermHandle>,
        graph: Option<Option<&TermHandle>>,
    ) -> impl Iterator<Item = Result<InternalQuad<TermHandle>, Infallible>> + use<'d> {
        let is_default_graph = graph == Some(None);
        let quads = if is_default_graph {
            &self.default_graph
        } else {
            &self.named_graphs
        };
        let handles = [subject, predicate, object, graph.flatten()];
        let pattern = handles.map(|handle| handle.map(TermHandle::id));
        quads.matching(pattern).map(move |quad| {
            let [subject, predicate, object, graph] = quad.map(TermHandle::Stored);
            Ok(InternalQuad {
                subject,
                predicate,
                object,
                graph_name: if is_default_graph { None } else { Some(graph) },
            })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<TermHandle, Infallible> {
        Ok(match self.terms.find(term.as_ref()) {
            Some(id) => TermHandle::Stored(id),
            None => TermHandle::QueryOnly(term.into()),
        })
    }

    fn externalize_term(&self, handle: TermHandle) -> Result<Term, Infallible> {
        Ok(match handle {
            TermHandle::Stored(id) => self.terms.get(id),
            TermHandle::QueryOnly(term) => Rc::unwrap_or_clone(term),
        })
    }
}
