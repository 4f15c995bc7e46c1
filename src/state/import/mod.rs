//! Storing the pages of web archives, as a crawl would have.
//!
//! Reader threads take an archive each and unpack it. Each hands batches of captures to workers of
//! its own, which extract and store them.

mod revisits;

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::ScopedJoinHandle;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::State;
use crate::address::Address;
use crate::crawl::Event;
use crate::extract::{ExtractFlags, Syntax, pipeline};
use crate::fetch::warc::{Archive, Capture, wacz};
use crate::store::{Record, StateError, Writer};

const OFFSETS: &str = "imports.json";
/// How many bytes of captures go to a worker at once.
const BATCH_BYTES: usize = 1 << 20;
/// What a capture weighs in a batch beyond its block, so that empty ones fill it too.
const CAPTURE_OVERHEAD: usize = 256;
/// How much of an archive is read between two notes of how far it has got.
const STRIDE: u64 = 64 << 20;
/// Unpacking is about a third of the work, and only one thread can do it for one archive.
const CORES_PER_READER: usize = 3;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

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
    /// Stores the pages of WARC and WACZ files, on all cores, and keeps `syntaxes` of each for queries.
    ///
    /// It blocks until it is done. `observe` is called many times a second, and can stop it.
    pub fn import(
        &self,
        archives: &[PathBuf],
        syntaxes: &[Syntax],
        mut observe: impl FnMut(&ImportProgress) -> ControlFlow<()>,
    ) -> Result<ImportReport, ImportError> {
        if syntaxes.contains(&Syntax::Grddl) {
            return Err(ImportError::Grddl);
        }
        let mut notices = Vec::new();
        let writer = self.writer(&mut |event| {
            if let Event::Notice(notice) = event {
                notices.push(notice.to_owned());
            }
        })?;
        let import = Import::new(&writer, archives, syntaxes, notices.is_empty());

        let (failures, lost_revisits) = std::thread::scope(|scope| {
            let (running, ended) = mpsc::channel::<()>();
            let work = scope.spawn(|| {
                let _running = running;
                let mut failures = import.read_archives(archives);
                let lost_revisits = import.finish(archives).unwrap_or_else(|error| {
                    failures.push(error);
                    0
                });
                (failures, lost_revisits)
            });
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if observe(&import.progress()).is_break() {
                    import.is_stopped.store(true, Relaxed);
                }
            }
            join(work)
        });
        let report = ImportReport {
            progress: import.progress(),
            was_stopped: import.is_stopped.load(Relaxed),
            failures,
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

/// How far each archive has been imported, by a hash of its path, size and time and of the flags.
#[derive(Default, Serialize, Deserialize)]
struct Offsets {
    offsets: BTreeMap<String, u64>,
}

struct Import<'w> {
    writer: &'w Writer,
    flags: ExtractFlags,
    offsets: Mutex<Offsets>,
    /// Makes comparing a record with the stored one, and replacing that, one step.
    storing: Mutex<()>,
    /// Those whose original has yet to be found.
    revisits: Mutex<Vec<Capture>>,
    total_bytes: u64,
    bytes: AtomicU64,
    captures: AtomicUsize,
    damaged: AtomicUsize,
    is_stopped: AtomicBool,
}

/// What one capture comes to.
enum Extracted {
    Record(Box<Record>),
    /// A 304 says nothing without the capture that it confirms.
    Nothing,
    Damaged,
}

impl<'w> Import<'w> {
    fn new(
        writer: &'w Writer,
        archives: &[PathBuf],
        syntaxes: &[Syntax],
        needed_no_repair: bool,
    ) -> Self {
        // If the journal has lost pages since, what was imported is no longer all there.
        let is_intact = needed_no_repair && !writer.store.is_damaged() && !writer.was_empty;
        let offsets = match writer.folder.read_json(OFFSETS) {
            Ok(Some(file)) if is_intact => file.content,
            _ => Offsets::default(),
        };
        // Which pages are blogrolls is known only when the circle is built, and by then they cannot
        // be read again.
        let flags =
            ExtractFlags::for_syntaxes(syntaxes) | ExtractFlags::LIST | ExtractFlags::BLOGROLL;
        let sizes = archives
            .iter()
            .filter_map(|path| Some(path.metadata().ok()?.len()));
        Self {
            writer,
            flags,
            offsets: offsets.into(),
            storing: Mutex::default(),
            revisits: Mutex::default(),
            total_bytes: sizes.sum(),
            bytes: AtomicU64::default(),
            captures: AtomicUsize::default(),
            damaged: AtomicUsize::default(),
            is_stopped: AtomicBool::default(),
        }
    }

    fn progress(&self) -> ImportProgress {
        ImportProgress {
            bytes: self.bytes.load(Relaxed),
            total_bytes: self.total_bytes,
            captures: self.captures.load(Relaxed),
            damaged: self.damaged.load(Relaxed),
        }
    }

    /// Returns the errors of the archives that could not be read.
    fn read_archives(&self, paths: &[PathBuf]) -> Vec<StateError> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let readers = cores.div_ceil(CORES_PER_READER).min(paths.len()).max(1);
        let workers = cores.div_ceil(readers);
        let next_path = AtomicUsize::new(0);
        let read = || {
            let mut failures = Vec::new();
            while let Some(path) = paths.get(next_path.fetch_add(1, Relaxed)) {
                if let Err(error) = self.read_archive(path, workers)
                    && !self.is_stopped.load(Relaxed)
                {
                    failures.push(StateError::at(path)(error));
                }
            }
            failures
        };
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..readers).map(|_| scope.spawn(read)).collect();
            threads.into_iter().flat_map(join).collect()
        })
    }

    fn read_archive(&self, path: &Path, workers: usize) -> io::Result<()> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let name = self.name_in_offsets(path, &metadata);
        let known = self.offsets.lock().unwrap().offsets.get(&name).copied();
        let offset = known.unwrap_or(0);
        self.bytes.fetch_add(offset, Relaxed);
        if offset > 0 && offset == metadata.len() {
            return Ok(());
        }
        if metadata.is_file() && wacz::is_zip(&mut file)? {
            wacz::each_member(file, |member| {
                self.read_strides(Archive::open(member, 0)?, workers, |_| Ok(()))
            })?;
            return self.note_offset(&name, metadata.len());
        }
        if offset > 0 {
            file.seek(SeekFrom::Start(offset))?;
        }
        let note = |offset| {
            if metadata.is_file() {
                self.note_offset(&name, offset)
            } else {
                Ok(())
            }
        };
        self.read_strides(Archive::open(file, offset)?, workers, note)
    }

    /// `on_safe` gets each offset up to which all is on the disk.
    fn read_strides(
        &self,
        mut archive: Archive<impl Read>,
        workers: usize,
        on_safe: impl Fn(u64) -> io::Result<()>,
    ) -> io::Result<()> {
        loop {
            let start = archive.offset();
            let reached = self.import_stride(&mut archive, start, workers);
            self.writer.sync().map_err(io::Error::other)?;
            self.damaged
                .fetch_add(std::mem::take(&mut archive.damaged), Relaxed);
            match reached? {
                reached if reached > start => on_safe(reached)?,
                _ => return Ok(()),
            }
        }
    }

    fn note_offset(&self, name: &str, offset: u64) -> io::Result<()> {
        self.offsets
            .lock()
            .unwrap()
            .offsets
            .insert(name.into(), offset);
        self.save_offsets().map_err(io::Error::other)
    }

    /// An import that is stopped must come to the revisits that wait again.
    fn save_offsets(&self) -> Result<(), StateError> {
        let offsets = self.offsets.lock().unwrap();
        if !self.revisits.lock().unwrap().is_empty() {
            return Ok(());
        }
        self.writer.folder.write_json(OFFSETS, &*offsets)
    }

    /// Returns how many revisits are lost.
    fn finish(&self, archives: &[PathBuf]) -> Result<usize, StateError> {
        let revisits = std::mem::take(&mut *self.revisits.lock().unwrap());
        if revisits.is_empty() {
            return Ok(0);
        }
        let lost = self.find_originals(revisits, archives)?;
        self.writer.sync()?;
        // Those that are lost are looked for again when more archives are given.
        if lost == 0 && !self.is_stopped.load(Relaxed) {
            self.save_offsets()?;
        }
        Ok(lost)
    }

    fn name_in_offsets(&self, path: &Path, file: &Metadata) -> String {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let time = file
            .modified()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let identity = (
            path.as_os_str().as_encoded_bytes(),
            file.len(),
            time,
            self.flags,
        );
        let bytes = postcard::to_stdvec(&identity).expect("memory takes any write");
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes))
    }

    /// Reads a stride of the archive while workers store it. When it returns an offset, all before
    /// that has been put in the store.
    fn import_stride(
        &self,
        archive: &mut Archive<impl Read>,
        start: u64,
        workers: usize,
    ) -> io::Result<u64> {
        let (sender, batches) = mpsc::sync_channel(workers);
        // The last worker to end drops the receiver, so the reader never waits for none.
        let batches = Arc::new(Mutex::new(batches));
        std::thread::scope(|scope| {
            let threads: Vec<_> = std::iter::repeat_n(batches, workers)
                .map(|batches| scope.spawn(move || self.store_batches(&batches)))
                .collect();
            let reached = self.read_stride(archive, start, sender);
            for thread in threads {
                join(thread).map_err(io::Error::other)?;
            }
            reached
        })
    }

    fn read_stride(
        &self,
        archive: &mut Archive<impl Read>,
        start: u64,
        workers: SyncSender<Vec<Capture>>,
    ) -> io::Result<u64> {
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        let mut take = |capture: Capture| {
            if self.is_stopped.load(Relaxed) {
                return Err(io::Error::other("it was stopped"));
            }
            batch_bytes += capture.block.len() + CAPTURE_OVERHEAD;
            batch.push(capture);
            if batch_bytes >= BATCH_BYTES {
                batch_bytes = 0;
                workers
                    .send(std::mem::take(&mut batch))
                    .map_err(io::Error::other)?;
            }
            Ok(())
        };
        let mut offset = start;
        while offset - start < STRIDE && archive.advance(&mut take)? {
            let reached = archive.offset();
            self.bytes.fetch_add(reached - offset, Relaxed);
            offset = reached;
        }
        workers.send(batch).map_err(io::Error::other)?;
        Ok(offset)
    }

    fn store_batches(&self, batches: &Mutex<Receiver<Vec<Capture>>>) -> Result<(), StateError> {
        loop {
            let Ok(batch) = batches.lock().unwrap().recv() else {
                return Ok(());
            };
            for capture in batch {
                self.store_capture(capture)?;
            }
        }
    }

    fn store_capture(&self, capture: Capture) -> Result<(), StateError> {
        let url = capture.url.clone();
        if url.path_and_query() == "/robots.txt" {
            return Ok(());
        }
        if capture.original().is_some() {
            return self.store_revisit(capture);
        }
        // A fault of ours in reading a page costs only that page.
        let extracted = catch_unwind(AssertUnwindSafe(|| self.extract(&url, capture)));
        match extracted.unwrap_or(Extracted::Damaged) {
            Extracted::Record(record) => {
                self.captures.fetch_add(1, Relaxed);
                self.keep_unless_older(&url, *record)?;
            }
            Extracted::Damaged => {
                self.damaged.fetch_add(1, Relaxed);
            }
            Extracted::Nothing => {}
        }
        Ok(())
    }

    fn extract(&self, url: &Address, capture: Capture) -> Extracted {
        let fetched = capture.time;
        let record = match capture.into_response() {
            None => return Extracted::Damaged,
            Some(Ok(response)) if response.status == 304 => return Extracted::Nothing,
            Some(Ok(response)) => {
                let extraction = pipeline::extract(url, &response, self.flags);
                Record::of_response(&response, extraction.content, extraction.covers)
            }
            Some(Err(cause)) => Record::of_failure(cause),
        };
        Extracted::Record(Box::new(Record {
            fetched,
            obeys_robots: false,
            ..record
        }))
    }

    fn keep_unless_older(&self, url: &Address, record: Record) -> Result<(), StateError> {
        let store = &self.writer.store;
        let _alone = self.storing.lock();
        if let Some(old) = store.get(url)? {
            if !record.outranks(&old) {
                return Ok(());
            }
            if record.withdraws(&old) {
                store.erase_replaced()?;
            }
        }
        if record.page().is_some_and(|page| page.has_opted_out()) {
            store.begin_withdrawal(url)?;
        }
        store.put(url, record)
    }
}
