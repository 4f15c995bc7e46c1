//! `query`.

use std::path::PathBuf;

use clap::Args;
use oxrdf::Term;
use sparesults::QueryResultsFormat;

use crate::QueryAnswer;
use crate::cli::context::Context;
use crate::cli::output::{FormatSet, Output, OutputFormat};
use crate::cli::table::Table;
use crate::cli::{Exit, inputs, usage};
use crate::output::query::{self, ResultFormat, ResultsError};
use crate::parse::html;

pub(in crate::cli) struct Results;

impl FormatSet for Results {
    const ALL: &[OutputFormat] = {
        use OutputFormat::*;
        &[
            Table, Json, Xml, Csv, Tsv, Turtle, NTriples, NQuads, TriG, RdfXml, JsonLd,
        ]
    };
    const HELP: &str = "The format [default: by the extension of -o, else table on a terminal \
                        and csv on a pipe; turtle for CONSTRUCT and DESCRIBE]";
    const PIPED: OutputFormat = OutputFormat::Csv;
}

#[derive(Args)]
pub(in crate::cli) struct Query {
    /// The query; foaf:, xfn:, rev:, cal: and the other usual prefixes need no declaration
    #[arg(value_name = "SPARQL", required_unless_present = "query_file")]
    sparql: Option<String>,
    /// Read the query from this file; - is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "sparql")]
    query_file: Option<PathBuf>,
    /// Ask about everyone in the state, whether or not the seeds lead to them
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output<Results>,
}

impl Query {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        self.output.check()?;
        query::on_large_stack(|| self.answer(context))??;
        Ok(Exit::Done)
    }

    fn answer(&self, context: &Context) -> anyhow::Result<()> {
        let query = query::Query::parse(&self.text()?).map_err(usage)?;
        let format = self.result_format(query.gives_graph())?;
        let circle = if self.all {
            context.everyone_for(&self.output)?
        } else {
            context.circle_for(&self.output)?
        };
        let dataset = context
            .state
            .dataset(&circle, crate::Audience::Private, &query.needs)?;
        let results = query.run(&dataset)?;
        let Some(format) = format else {
            return self.print_for_people(QueryAnswer::collect(results)?);
        };
        self.output.write(
            |out| match query::write_results(results, format, usize::MAX, out) {
                // As itself, so that a closed pipe is known for one.
                Err(ResultsError::Io(error)) => Err(error.into()),
                written => Ok(written?),
            },
        )
    }

    fn text(&self) -> anyhow::Result<String> {
        let Some(file) = &self.query_file else {
            return Ok(self.sparql.clone().unwrap_or_default());
        };
        let bytes = inputs::read_file(file)
            .map_err(|error| usage(format!("{}: {error}", file.display())))?;
        let text = html::decode(&bytes, None);
        if text.trim().is_empty() {
            return Err(usage(format!("{}: it is empty", file.display())));
        }
        Ok(text.into_owned())
    }

    /// `None` for a table.
    fn result_format(&self, gives_graph: bool) -> anyhow::Result<Option<ResultFormat>> {
        let format = if gives_graph {
            self.output
                .requested_format()
                .unwrap_or(OutputFormat::Turtle)
        } else {
            self.output.format()
        };
        if format == OutputFormat::Table {
            return Ok(None);
        }
        let name = format.name();
        if gives_graph {
            let problem = || {
                usage(format!(
                    "{name:?} cannot hold statements; use an RDF format such as turtle"
                ))
            };
            return Ok(Some(ResultFormat::Graph(format.rdf().ok_or_else(problem)?)));
        }
        Ok(Some(ResultFormat::Solutions(match format {
            OutputFormat::Json => QueryResultsFormat::Json,
            OutputFormat::Xml => QueryResultsFormat::Xml,
            OutputFormat::Csv => QueryResultsFormat::Csv,
            OutputFormat::Tsv => QueryResultsFormat::Tsv,
            _ => {
                return Err(usage(format!(
                    "{name:?} cannot hold rows; use table, json, xml, csv or tsv"
                )));
            }
        })))
    }

    fn print_for_people(&self, answer: QueryAnswer) -> anyhow::Result<()> {
        match answer {
            QueryAnswer::Boolean(answer) => self.output.write(|out| Ok(writeln!(out, "{answer}")?)),
            QueryAnswer::Rows { variables, rows } => {
                let mut table = Table::new(variables);
                for row in rows {
                    table.add(
                        row.into_iter()
                            .map(|term| term.map(cell).unwrap_or_default()),
                    );
                }
                self.output.write_table(&table)
            }
            QueryAnswer::Statements(triples) => {
                let mut table = Table::new(["subject", "predicate", "object"]);
                for triple in triples {
                    table.add(
                        [
                            triple.subject.into(),
                            triple.predicate.into(),
                            triple.object,
                        ]
                        .map(cell),
                    );
                }
                self.output.write_table(&table)
            }
        }
    }
}

/// A term without its quotes, brackets or type.
fn cell(term: Term) -> String {
    match term {
        Term::Literal(literal) => literal.value().into(),
        Term::NamedNode(node) => node.into_string(),
        other => other.to_string(),
    }
}
