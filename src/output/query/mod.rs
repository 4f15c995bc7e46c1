//! SPARQL over a circle and the stored pages.

mod algebra;
mod dataset;
mod graphs;
mod hints;
mod quads;
mod results;
mod syntax;
mod terms;

use std::io;

use oxrdf::NamedNode;
use spareval::{QueryEvaluationError, QueryEvaluator, QueryResults};
use spargebra::algebra::QueryDataset;

pub(crate) use algebra::Needs;
pub(crate) use dataset::Dataset;
pub(crate) use graphs::DatasetBuilder;
pub(crate) use results::{ResultFormat, write_results};
pub(crate) use syntax::deepest_nesting;
use syntax::{MAX_LENGTH, MAX_NESTING};

/// The stack size, in bytes, for a thread that parses and runs a query. Both steps recurse.
const STACK_SIZE: usize = 512 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadQuery {
    #[error("{0}")]
    Syntax(String),
    #[error(
        "the query is longer than {} KiB, or nests more than {MAX_NESTING} deep",
        MAX_LENGTH >> 10
    )]
    TooLarge,
    #[error("updates are refused: the circle is computed from pages, and can only be read")]
    Update,
    #[error("SERVICE is refused: a query never makes a request")]
    Service,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ResultsError {
    #[error(transparent)]
    Evaluation(#[from] QueryEvaluationError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the result has more than {0} rows; add a LIMIT")]
    TooManyRows(usize),
    #[error("RDF/XML has no way to write the predicate {0}; use another format")]
    Unwritable(NamedNode),
}

/// Runs `work` on a thread with a stack of [`STACK_SIZE`], and waits for it.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        let joined = thread.spawn_scoped(scope, work)?.join();
        Ok(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// A query that has been parsed and checked.
pub(crate) struct Query {
    text: String,
    algebra: spargebra::Query,
    pub needs: Needs,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self, BadQuery> {
        let mut algebra = syntax::parse(text)?;
        let needs = algebra::prepare(&mut algebra)?;
        Ok(Self {
            text: text.into(),
            algebra,
            needs,
        })
    }

    /// Names a term that may be misspelt. `dataset` must be whole, and not only what the query needs.
    pub fn hint(&self, dataset: &Dataset) -> Option<String> {
        hints::unused_term(&self.text, dataset)
    }

    /// Whether the result is statements, and not rows or a truth value.
    pub fn gives_graph(&self) -> bool {
        matches!(
            self.algebra,
            spargebra::Query::Construct { .. } | spargebra::Query::Describe { .. }
        )
    }

    /// Takes the graphs that the SPARQL Protocol names in place of `FROM` and `FROM NAMED`.
    pub fn set_graphs(&mut self, default: Vec<NamedNode>, named: Vec<NamedNode>) {
        let clauses = algebra::Clauses::of(&mut self.algebra);
        *clauses.dataset = Some(QueryDataset {
            default,
            named: Some(named),
        });
        self.needs.page_graphs = true;
    }

    pub fn run<'d>(&self, dataset: &'d Dataset) -> Result<QueryResults<'d>, QueryEvaluationError> {
        let evaluator =
            QueryEvaluator::new().with_custom_function(algebra::INSTANT.into(), algebra::instant);
        evaluator.prepare(&self.algebra).execute(dataset)
    }
}
