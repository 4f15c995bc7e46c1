//! The command line. This is the only place that prints.

mod args;
mod circle_output;
mod commands;
mod context;
pub mod demo;
mod display;
mod explain;
mod inputs;
mod output;
mod people_file;
mod proxy;
mod scrape;
mod serve;
mod signals;
mod table;
mod terminal;

use std::io;
use std::process::ExitCode;

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::{BadNetwork, CrawlError, ImportError};
use args::Cli;
use terminal::Terminal;

/// For each thread that reads pages, since the parsers recurse as deep as their limits allow.
const STACK_SIZE: usize = 16 << 20;

/// What is wrong lies in the command as it was typed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Every input has failed, and has been named. As an error, it keeps `-o` from being replaced.
#[derive(Debug, thiserror::Error)]
#[error("nothing could be read")]
struct NothingRead;

fn usage(problem: impl ToString) -> anyhow::Error {
    Usage(problem.to_string()).into()
}

/// How a command ends when it has said all there is to say.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadUsage = 2,
    Interrupted = 130,
}

impl Exit {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Done }
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    if let Some(code) = crate::fetch::grddl::xslt::serve_if_asked() {
        return code;
    }
    if let Some(code) = serve::answer_queries_if_asked() {
        return code;
    }
    // The main thread's stack is not ours to choose, and is only 1 MiB on Windows.
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    let running = thread
        .spawn(run_and_report)
        .expect("a thread can be started");
    running
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run_and_report() -> ExitCode {
    let cli = Cli::from_process();
    let terminal = Terminal::new(cli.quiet, cli.verbose > 0);
    if cli.verbose > 1 {
        print_debug_events();
    }
    let exit = run(cli, terminal).unwrap_or_else(|error| report(&error, terminal));
    ExitCode::from(exit as u8)
}

fn run(cli: Cli, terminal: Terminal) -> anyhow::Result<Exit> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let outcome = runtime.block_on(commands::run(cli, terminal));
    // A DNS lookup cannot be cancelled, and is not worth waiting for.
    runtime.shutdown_background();
    outcome
}

/// Only our own. Those of libraries may hold a proxy's password.
fn print_debug_events() {
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), LevelFilter::DEBUG);
    let lines = fmt::layer()
        .with_writer(io::stderr)
        .with_timer(fmt::time::uptime())
        .with_level(false)
        .with_target(false);
    tracing_subscriber::registry()
        .with(lines.with_filter(ours))
        .init();
}

fn report(error: &anyhow::Error, terminal: Terminal) -> Exit {
    // Whoever reads the output, such as `head`, has all that they want.
    if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) {
        return Exit::Done;
    }
    if error.is::<NothingRead>() {
        return Exit::Failed;
    }
    terminal.error(format_args!("{error:#}"));
    if is_bad_usage(error) {
        Exit::BadUsage
    } else {
        Exit::Failed
    }
}

fn is_bad_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<BadNetwork>()
        || matches!(
            error.downcast_ref(),
            Some(CrawlError::Network(_) | CrawlError::NoSweep)
        )
        || matches!(error.downcast_ref(), Some(ImportError::Grddl))
}
