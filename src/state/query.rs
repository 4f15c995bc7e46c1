//! Asking a state a SPARQL query.

use oxrdf::{Term, Triple};
use spareval::{QueryEvaluationError, QueryResults};

use super::State;
use crate::circle::{Audience, Circle};
use crate::output::query::{Dataset, DatasetBuilder, Needs, Query, on_large_stack};
use crate::store::{StateError, Store};

/// The answer to a query.
#[derive(Clone, Debug, PartialEq)]
pub enum QueryAnswer {
    /// Of `SELECT`.
    Rows {
        /// The names of the columns, without `?`.
        variables: Vec<String>,
        /// A value for each variable, or `None` where it is unbound.
        rows: Vec<Vec<Option<Term>>>,
    },
    /// Of `ASK`.
    Boolean(bool),
    /// Of `CONSTRUCT` and `DESCRIBE`.
    Statements(Vec<Triple>),
}

/// Why a query has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The state folder cannot be read.
    #[error(transparent)]
    State(#[from] StateError),
    /// The text is not a query that is answered here.
    #[error("{0}")]
    Invalid(String),
    /// Working out the answer failed.
    #[error("{0}")]
    Failed(String),
}

impl State {
    /// Answers a SPARQL 1.1 query. The default graph is the circle, and each stored page is a named
    /// graph. The usual prefixes, such as `foaf:` and `xfn:`, need no declaration.
    pub fn query(&self, sparql: &str) -> Result<QueryAnswer, QueryError> {
        let answer = on_large_stack(|| {
            let query =
                Query::parse(sparql).map_err(|error| QueryError::Invalid(error.to_string()))?;
            let dataset = self.dataset(&self.circle()?, Audience::Private, &query.needs)?;
            let answer = query.run(&dataset).and_then(QueryAnswer::collect);
            answer.map_err(|error| QueryError::Failed(error.to_string()))
        });
        answer.map_err(|error| QueryError::Failed(error.to_string()))?
    }

    /// The statements of this state's `circle` and pages that a query with these needs can match.
    pub(crate) fn dataset(
        &self,
        circle: &Circle,
        audience: Audience,
        needs: &Needs,
    ) -> Result<Dataset, StateError> {
        let view = circle.view(audience);
        let mut builder = DatasetBuilder::new(needs);
        builder.add_circle(view);
        // The pages hold all that the public circle leaves out.
        if needs.page_graphs && audience == Audience::Private {
            builder.add_pages(view, &Store::open(&self.folder)?, &self.overrides()?)?;
        }
        Ok(builder.finish())
    }
}

impl QueryAnswer {
    pub(crate) fn collect(results: QueryResults) -> Result<Self, QueryEvaluationError> {
        Ok(match results {
            QueryResults::Boolean(answer) => Self::Boolean(answer),
            QueryResults::Graph(triples) => Self::Statements(triples.collect::<Result<_, _>>()?),
            QueryResults::Solutions(solutions) => {
                let variables = solutions.variables().iter();
                let variables = variables.map(|variable| variable.as_str().into()).collect();
                let mut rows = Vec::new();
                for solution in solutions {
                    rows.push(solution?.values().to_vec());
                }
                Self::Rows { variables, rows }
            }
        })
    }
}
