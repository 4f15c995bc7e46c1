//! `import`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use futures_util::FutureExt;

use crate::cli::Exit;
use crate::cli::context::Context;
use crate::cli::display::ProgressDisplay;
use crate::cli::signals::interruption;
use crate::cli::terminal::{count, duration};
use crate::{ImportOptions, ImportProgress, Syntax};

const BAR_WIDTH: usize = 30;

#[derive(Args)]
pub(in crate::cli) struct Import {
    /// A WARC file, plain or gzipped; a WACZ file; - for stdin; or another state's folder, to merge it
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// Keep only home pages, profiles, their subpages, lists and feeds, which is much quicker
    #[arg(long)]
    people: bool,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N")]
    jobs: Option<std::num::NonZero<usize>>,
    /// What to keep of each page for `query`; not grddl, which makes requests
    #[arg(
        long,
        value_name = "S",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "microformats"
    )]
    syntax: Vec<Syntax>,
}

impl Import {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let terminal = context.terminal;
        let began = Instant::now();
        let mut display = ProgressDisplay::new(terminal);
        let mut interrupted = std::pin::pin!(interruption()?.fuse());
        let options = ImportOptions {
            syntaxes: self.syntax,
            only_people: self.people,
            jobs: self.jobs,
        };
        let report = context.state.import(&self.input, &options, |progress| {
            show(progress, began.elapsed(), &mut display);
            match interrupted.as_mut().now_or_never() {
                Some(()) => ControlFlow::Break(()),
                None => ControlFlow::Continue(()),
            }
        })?;
        drop(display);

        for notice in &report.notices {
            terminal.warn(notice);
        }
        for (input, records) in &report.damaged {
            terminal.warn(format_args!(
                "{}: {}",
                input.display(),
                count(*records, "damaged record")
            ));
        }
        if report.lost_revisits > 0 {
            terminal.warn(format_args!(
                "these archives lack the page of {}; import them together with the earlier ones",
                count(report.lost_revisits, "revisit record")
            ));
        }
        for failure in &report.failures {
            terminal.error(failure);
        }
        let ImportProgress {
            captures, damaged, ..
        } = report.progress;
        terminal.say(format_args!(
            "Read {} in {}, and skipped {}.",
            count(captures, "capture"),
            duration(began.elapsed()),
            count(damaged, "damaged record")
        ));
        if report.was_stopped {
            terminal.say("Interrupted. The same command continues.");
            return Ok(Exit::Interrupted);
        }
        if !report.failures.is_empty() {
            return Ok(Exit::Failed);
        }
        let nothing_new = if captures + damaged == 0 {
            "There was nothing new to import. "
        } else {
            ""
        };
        terminal.say(format_args!(
            "{nothing_new}Next: xfn-crawl --offline --seed URL, or xfn-crawl export --all"
        ));
        Ok(Exit::Done)
    }
}

fn show(progress: &ImportProgress, elapsed: Duration, display: &mut ProgressDisplay) {
    if progress.total_bytes == 0 {
        return display.show(count(progress.captures, "capture"), String::new());
    }
    let share = (progress.bytes as f64 / progress.total_bytes.max(1) as f64).min(1.0);
    let bar = "=".repeat((share * BAR_WIDTH as f64) as usize);
    let captures = count(progress.captures, "capture");
    // With nothing read yet, there is no telling.
    let left = match Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / share) {
        Ok(left) => format!("about {} left", duration(left)),
        Err(_) => String::new(),
    };
    display.show(
        format!("[{bar:BAR_WIDTH$}] {:.0}%, {captures}", 100.0 * share),
        left,
    );
}
