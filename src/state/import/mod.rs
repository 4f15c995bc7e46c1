//! Storing the pages of web archives as a crawl would have, and merging other states.
//!
//! The inputs are cut into parts, and each core takes one at a time. With fewer parts than cores, a
//! part's reader hands its captures to workers.

mod offsets;
mod parts;
mod reading;
mod revisits;
mod storing;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::ScopedJoinHandle;
use std::time::Duration;

use super::State;
use crate::crawl::Event;
use crate::extract::{ExtractFlags, Syntax};
use crate::fetch::warc::Capture;
use crate::plan::Overrides;
use crate::store::{StateError, Writer};
use offsets::Offsets;
use parts::Part;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

/// What an import keeps. Start from the default, since fields may be added.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// What is kept of each page for queries. Microformats always are.
    pub syntaxes: Vec<Syntax>,
    /// Keep only what a circle can use: home pages, profiles, their subpages, lists and feeds.
    pub only_people: bool,
    /// How many cores to use. `None` for all.
    pub jobs: Option<NonZero<usize>>,
}

/// The counts of an import.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ImportProgress {
    /// How far it has got in the archives, with what earlier imports had read of them.
    pub bytes: u64,
    /// The size of all the archives.
    pub total_bytes: u64,
    /// The captures that were read.
    pub captures: usize,
    /// The records that were skipped as damaged.
    pub damaged: usize,
}

/// What an import leaves.
#[derive(Debug)]
#[non_exhaustive]
pub struct ImportReport {
    /// Its last counts.
    pub progress: ImportProgress,
    /// Whether it was told to stop. The same import again continues.
    pub was_stopped: bool,
    /// Why each archive that could not be read could not. The others were.
    pub failures: Vec<StateError>,
    /// Each input that has damaged records, with how many were skipped.
    pub damaged: Vec<(PathBuf, usize)>,
    /// What had to be mended to open the state.
    pub notices: Vec<String>,
    /// The `revisit` records whose page is in none of the archives, and not in the state.
    pub lost_revisits: usize,
}

/// Why an import could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The state folder cannot be used.
    #[error(transparent)]
    State(#[from] StateError),
    /// [`Syntax::Grddl`] was asked for.
    #[error("\"grddl\" makes requests, and an import makes none")]
    Grddl,
}

impl State {
    /// Stores the pages of WARC and WACZ files, and merges other states' folders, on all cores. An
    /// input that is `-` is read from stdin.
    ///
    /// It blocks until it is done. `observe` is called many times a second, and can stop it.
    pub fn import(
        &self,
        inputs: &[PathBuf],
        options: &ImportOptions,
        mut observe: impl FnMut(&ImportProgress) -> ControlFlow<()>,
    ) -> Result<ImportReport, ImportError> {
        if options.syntaxes.contains(&Syntax::Grddl) {
            return Err(ImportError::Grddl);
        }
        let mut notices = Vec::new();
        let writer = self.writer(&mut |event| {
            if let Event::Notice(notice) = event {
                notices.push(notice.to_owned());
            }
        })?;
        let import = Import::new(&writer, options, self.overrides()?, notices.is_empty());

        let lost_revisits = std::thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let work = scope.spawn(|| {
                let _running = running;
                import.run(inputs, options.jobs)
            });
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if observe(&import.progress()).is_break() {
                    import.is_stopped.store(true, Relaxed);
                }
            }
            join(work)
        })?;
        let report = ImportReport {
            progress: import.progress(),
            was_stopped: import.is_stopped.load(Relaxed),
            failures: import
                .failures
                .into_inner()
                .unwrap()
                .into_values()
                .collect(),
            damaged: import.damaged.into_inner().unwrap().into_iter().collect(),
            notices,
            lost_revisits,
        };
        writer.close()?;
        Ok(report)
    }
}

/// Passes a thread's panic on, so that the work which it lost cannot count as done.
fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

struct Import<'w> {
    writer: &'w Writer,
    flags: ExtractFlags,
    only_people: bool,
    overrides: Overrides,
    offsets: Mutex<Offsets>,
    /// Makes comparing a record with the stored one, and replacing that, one step.
    storing: Mutex<()>,
    /// Those whose original has yet to be found.
    revisits: Mutex<Vec<Capture>>,
    /// The first error of each input.
    failures: Mutex<BTreeMap<PathBuf, StateError>>,
    /// How many damaged records each input has, if any.
    damaged: Mutex<BTreeMap<PathBuf, usize>>,
    total_bytes: AtomicU64,
    bytes: AtomicU64,
    captures: AtomicUsize,
    is_stopped: AtomicBool,
}

impl<'w> Import<'w> {
    fn new(
        writer: &'w Writer,
        options: &ImportOptions,
        overrides: Overrides,
        needed_no_repair: bool,
    ) -> Self {
        // If the journal has lost pages since, what was imported is no longer all there.
        let is_intact = needed_no_repair && !writer.store.is_damaged() && !writer.was_empty;
        let offsets = if is_intact {
            Offsets::read(&writer.folder)
        } else {
            Offsets::default()
        };
        // Which pages are blogrolls is known only when the circle is built, and by then they cannot
        // be read again.
        let flags = ExtractFlags::for_syntaxes(&options.syntaxes)
            | ExtractFlags::LIST
            | ExtractFlags::BLOGROLL;
        Self {
            writer,
            flags,
            only_people: options.only_people,
            overrides,
            offsets: offsets.into(),
            storing: Mutex::default(),
            revisits: Mutex::default(),
            failures: Mutex::default(),
            damaged: Mutex::default(),
            total_bytes: AtomicU64::default(),
            bytes: AtomicU64::default(),
            captures: AtomicUsize::default(),
            is_stopped: AtomicBool::default(),
        }
    }

    fn progress(&self) -> ImportProgress {
        ImportProgress {
            bytes: self.bytes.load(Relaxed),
            total_bytes: self.total_bytes.load(Relaxed),
            captures: self.captures.load(Relaxed),
            damaged: self.damaged.lock().unwrap().values().sum(),
        }
    }

    /// Returns how many revisits are lost.
    fn run(&self, inputs: &[PathBuf], jobs: Option<NonZero<usize>>) -> Result<usize, StateError> {
        let mut parts = Vec::new();
        for path in inputs {
            match self.parts_of(path) {
                Ok(more) => parts.extend(more),
                Err(error) => self.note_failure(path, StateError::at(path)(error)),
            }
        }
        self.total_bytes
            .store(parts.iter().map(Part::size).sum(), Relaxed);

        let cores = jobs
            .or(std::thread::available_parallelism().ok())
            .map_or(1, usize::from);
        let readers = cores.min(parts.len()).max(1);
        let next_part = AtomicUsize::new(0);
        let read = || {
            while let Some(part) = parts.get(next_part.fetch_add(1, Relaxed))
                && !self.is_stopped.load(Relaxed)
            {
                if let Err(error) = self.read_part(part, cores.div_ceil(readers)) {
                    self.note_failure(part.path, error);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..readers {
                scope.spawn(read);
            }
        });

        let lost = self.find_originals(inputs)?;
        self.writer.sync()?;
        // Those that are lost are looked for again when more archives are given.
        if lost == 0 && !self.is_stopped.load(Relaxed) {
            self.save_offsets()?;
        }
        Ok(lost)
    }

    fn note_failure(&self, input: &Path, error: StateError) {
        if !self.is_stopped.load(Relaxed) {
            self.failures
                .lock()
                .unwrap()
                .entry(input.into())
                .or_insert(error);
        }
    }

    fn note_damage(&self, input: &Path, records: usize) {
        if records > 0 {
            *self
                .damaged
                .lock()
                .unwrap()
                .entry(input.into())
                .or_default() += records;
        }
    }
}
