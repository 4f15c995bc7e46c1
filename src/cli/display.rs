//! A crawl's progress while it runs, and its summary after.

use std::cmp::Reverse;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::terminal::{Terminal, count, duration};
use crate::{Event, Progress, Status, Summary};

/// How often a log file gets a line.
const PLAIN_INTERVAL: Duration = Duration::from_secs(10);
/// A wait shorter than this is not worth explaining.
const NOTABLE_WAIT: Duration = Duration::from_secs(5);

/// Two lines that are redrawn on a terminal, and a plain line now and then elsewhere.
pub(super) struct ProgressDisplay {
    terminal: Terminal,
    bar: Option<ProgressBar>,
    last_plain_line: Instant,
}

impl ProgressDisplay {
    pub fn new(terminal: Terminal) -> Self {
        Self {
            terminal,
            bar: progress_bar(terminal),
            last_plain_line: Instant::now(),
        }
    }

    pub fn show(&mut self, counts: String, detail: String) {
        if let Some(bar) = &self.bar {
            bar.set_prefix(counts);
            bar.set_message(detail);
            bar.tick();
        } else if self.last_plain_line.elapsed() >= PLAIN_INTERVAL {
            let line = format!("{counts}; {detail}");
            self.terminal.say(line.trim_end_matches("; "));
            self.last_plain_line = Instant::now();
        }
    }

    /// Prints above the lines that are redrawn.
    pub fn aside(&self, print: impl FnOnce(Terminal)) {
        match &self.bar {
            Some(bar) => bar.suspend(|| print(self.terminal)),
            None => print(self.terminal),
        }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Notice(notice) => self.aside(|terminal| terminal.warn(notice)),
            Event::Visited { url, failure } if self.terminal.is_verbose => {
                self.aside(|terminal| match failure {
                    Some(failure) => {
                        terminal.say(format_args!("{:11} {url} ({failure})", failure.status))
                    }
                    None => terminal.say(format_args!("{:11} {url}", Status::Ok)),
                })
            }
            Event::Visited { .. } => {}
            // The allocator would keep that memory for a while, beside the circle as it is read.
            Event::CircleBuilt => mimalloc::collect(true),
            Event::Progress(progress) => self.show(counts(progress), waiting(progress)),
        }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

/// `None` if the user wants quiet, or if stderr cannot be redrawn.
fn progress_bar(terminal: Terminal) -> Option<ProgressBar> {
    if terminal.is_quiet || !std::io::stderr().is_terminal() {
        return None;
    }
    let style = ProgressStyle::with_template("{spinner:.cyan} {prefix}\n  {wide_msg:.dim}")
        .expect("the template is valid");
    let bar = ProgressBar::new_spinner().with_style(style);
    if bar.is_hidden() { None } else { Some(bar) }
}

/// The first line of the progress: how far the crawl has come.
pub(super) fn counts(progress: &Progress) -> String {
    let pages = count(progress.fetched + progress.reused, "page");
    let people = count(progress.people, "person");
    let queued = progress.queued;
    let rate = progress.fetched as f64 / progress.elapsed.as_secs_f64().max(1.0);
    let elapsed = duration(progress.elapsed);
    format!("{pages}, {people}, {queued} queued, {rate:.1} pages/s, {elapsed}")
}

/// The second line of the progress: which host the crawl waits for, if any.
pub(super) fn waiting(progress: &Progress) -> String {
    let Some(slowest) = &progress.bottleneck else {
        return String::new();
    };
    let host = &slowest.host;
    let pages = count(slowest.pages, "page");
    let time = duration(slowest.time);
    if slowest.time < NOTABLE_WAIT {
        format!("waiting for {host}")
    } else if progress.queued_checks == progress.queued {
        let people = count(progress.people, "person");
        let checks = count(progress.queued_checks, "profile");
        format!(
            "only profile checks are left, about {time}; Ctrl-C leaves all {people}, with {checks} unverified, most at {host}"
        )
    } else if slowest.pages == progress.queued {
        format!("only {host} is left: politeness needs about {time} for its {pages}")
    } else {
        format!("waiting for {host}: {pages}, about {time}")
    }
}

/// The lines that sum up a run.
pub(super) fn summary(summary: &Summary) -> Vec<String> {
    let progress = &summary.progress;
    let people = people_found(summary);
    let pages = pages_read(progress);
    let mut lines = vec![format!("{people}. {pages}.")];

    let failures = failure_lines(progress);
    if !failures.is_empty() {
        lines.push("Pages that could not be read:".into());
        lines.extend(failures);
    }
    if progress.kept > 0 {
        let kept = progress.kept;
        lines.push(format!(
            "For {kept} of those, what was stored before is kept."
        ));
    }
    let has_pages_to_retry = progress.failures.contains_key(&Status::Unreachable)
        || progress.failures.contains_key(&Status::Pending)
        || progress.kept > 0;
    if summary.is_finished && has_pages_to_retry {
        lines.push("The next run tries the stale, unreachable and pending ones again.".into());
    }
    if progress.over_budget > 0 {
        let left = count(progress.over_budget, "page");
        lines.push(format!(
            "Reached --max-pages with {left} left. A larger number continues."
        ));
    }
    lines
}

fn people_found(summary: &Summary) -> String {
    let people = count(summary.progress.people, "person");
    if !summary.is_finished {
        let queued = count(summary.progress.queued, "page");
        return format!("About {people} so far, with {queued} queued");
    }
    if summary.people.is_empty() {
        return people;
    }
    let by_status: Vec<String> = summary
        .people
        .iter()
        .map(|(status, number)| format!("{number} {status}"))
        .collect();
    format!("{people}: {}", by_status.join(", "))
}

fn pages_read(progress: &Progress) -> String {
    let fetched = count(progress.fetched, "page");
    let reused = progress.reused;
    let elapsed = duration(progress.elapsed);
    format!("{fetched} fetched and {reused} reused in {elapsed}")
}

/// A line for each cause of failure, the most common first.
fn failure_lines(progress: &Progress) -> Vec<String> {
    let mut counted_lines = Vec::new();
    for (status, causes) in &progress.failures {
        for (cause, &pages) in causes {
            counted_lines.push((pages, format!("{pages:6}  {status:11}  {cause}")));
        }
    }
    counted_lines.sort_by_key(|&(pages, _)| Reverse(pages));
    counted_lines.into_iter().map(|(_, line)| line).collect()
}
