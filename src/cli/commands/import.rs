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
use crate::{ImportProgress, Syntax};

const BAR_WIDTH: usize = 30;

#[derive(Args)]
pub(in crate::cli) struct Import {
    /// WARC 1.0 or 1.1, plain or gzipped, or WACZ
    #[arg(required = true)]
    warc: Vec<PathBuf>,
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
        let report = context.state.import(&self.warc, &self.syntax, |progress| {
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
