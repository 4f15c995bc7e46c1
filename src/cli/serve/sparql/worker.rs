//! The process that answers queries, one at a time, until the server closes its stdin.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use axum::http::StatusCode;

use super::{Job, Message, Refusal, Results, accept};
use crate::State;
use crate::cli::circle_output::Part;
use crate::output::query::{self, Dataset, Needs};

pub(super) const FLAG: &str = "--query-worker";
pub(super) const OUT_OF_MEMORY: i32 = 3;
/// A query may take this much memory, or as much as the data does if that is more.
const QUERY_MEMORY: usize = 512 << 20;
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// In bytes, for the whole process.
static MEMORY_LIMIT: AtomicUsize = AtomicUsize::new(QUERY_MEMORY);

/// Does a worker's work if this process is one.
pub(crate) fn answer_queries_if_asked() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != FLAG {
        return None;
    }
    let mut worker = Worker {
        state: State::new(arguments.next()?),
        part: serde_json::from_str(arguments.next()?.to_str()?).ok()?,
        loaded: None,
    };
    std::thread::spawn(watch_memory);
    Some(match query::on_large_stack(|| worker.answer_all()) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}

fn memory_in_use() -> usize {
    memory_stats::memory_stats().map_or(0, |memory| memory.physical_mem)
}

fn watch_memory() {
    while memory_in_use() <= MEMORY_LIMIT.load(Relaxed) {
        std::thread::sleep(MEMORY_CHECK_INTERVAL);
    }
    std::process::exit(OUT_OF_MEMORY);
}

/// A thread of its own reads them, so that the process ends in mid-query if the server is killed.
fn jobs() -> impl Iterator<Item = String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        for line in io::stdin().lines().map_while(Result::ok) {
            let _ = sender.send(line);
        }
        std::process::exit(0);
    });
    lines.into_iter()
}

fn send(message: &Message, body: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{}", serde_json::to_string(message)?)?;
    out.write_all(body)?;
    out.flush()
}

struct Worker {
    state: State,
    part: Part,
    loaded: Option<Loaded>,
}

/// The whole default graph, for any query.
struct Loaded {
    dataset: Dataset,
    has_page_graphs: bool,
}

impl Worker {
    fn answer_all(&mut self) -> io::Result<()> {
        for line in jobs() {
            match self.answer(&serde_json::from_str(&line)?) {
                Ok(Results {
                    media_type,
                    body,
                    hint,
                }) => {
                    let length = body.len();
                    send(
                        &Message::Results {
                            media_type,
                            length,
                            hint,
                        },
                        &body,
                    )?;
                }
                Err(refusal) => send(&Message::Refusal(refusal), &[])?,
            }
            mimalloc::collect(true);
        }
        Ok(())
    }

    fn answer(&mut self, job: &Job) -> Result<Results, Refusal> {
        let query = job.request.query()?;
        let Some(offer) = accept::negotiate(&job.request.accept, query.gives_graph()) else {
            return Err(Refusal::new(
                StatusCode::NOT_ACCEPTABLE,
                "no format in Accept suits this kind of query",
            ));
        };
        let dataset = self
            .dataset(query.needs.page_graphs)
            .map_err(Refusal::internal)?;
        let results = query.run(dataset).map_err(Refusal::bad_request)?;
        let mut body = Vec::new();
        query::write_results(results, offer.format, job.max_rows, &mut body)
            .map_err(Refusal::bad_request)?;
        Ok(Results {
            media_type: offer.media_type.into(),
            body,
            hint: query.hint(dataset),
        })
    }

    fn dataset(&mut self, page_graphs: bool) -> anyhow::Result<&Dataset> {
        // The smaller one goes before the larger is made.
        let usable = self
            .loaded
            .take()
            .filter(|loaded| loaded.has_page_graphs || !page_graphs);
        let loaded = match usable {
            Some(loaded) => loaded,
            None => self.load(page_graphs)?,
        };
        Ok(&self.loaded.insert(loaded).dataset)
    }

    fn load(&self, page_graphs: bool) -> anyhow::Result<Loaded> {
        send(&Message::Loading, &[])?;
        MEMORY_LIMIT.store(usize::MAX, Relaxed);
        let needs = Needs {
            predicates: None,
            page_graphs: page_graphs && !self.part.leaves_people_out(),
        };
        let dataset = self
            .part
            .of_state(&self.state)
            .and_then(|circle| self.state.dataset(&circle, self.part.audience(), &needs));
        let data = memory_in_use();
        MEMORY_LIMIT.store(data + data.max(QUERY_MEMORY), Relaxed);
        send(&Message::Loaded, &[])?;
        Ok(Loaded {
            dataset: dataset?,
            has_page_graphs: page_graphs,
        })
    }
}
