//! Reading one archive, while workers extract and store its captures.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};

use super::{Import, join};
use crate::extract::Relevance;
use crate::fetch::warc::{Archive, Capture};
use crate::store::StateError;

/// How many bytes of captures go to a worker at once.
const BATCH_BYTES: usize = 1 << 20;
/// What a capture weighs in a batch beyond its block, so that empty ones fill it too.
const CAPTURE_OVERHEAD: usize = 256;
/// How much of an archive is read between two notes of how far it has got.
const STRIDE: u64 = 64 << 20;

impl Import<'_> {
    /// `on_safe` gets each offset up to which all is on the disk.
    pub(super) fn read_archive(
        &self,
        path: &Path,
        mut archive: Archive<impl Read>,
        workers: usize,
        on_safe: impl Fn(u64) -> Result<(), StateError>,
    ) -> io::Result<()> {
        if self.only_people {
            archive.is_wanted = |url| Relevance::of(url) != Relevance::None;
        }
        while !archive.is_at_end()? {
            let start = archive.offset();
            let reached = self.import_stride(path, &mut archive, start, workers);
            self.writer.sync().map_err(io::Error::other)?;
            self.note_damage(path, std::mem::take(&mut archive.damaged));
            on_safe(reached?).map_err(io::Error::other)?;
        }
        Ok(())
    }

    /// Reads a stride of the archive while workers store it. When it returns an offset, all before
    /// that has been put in the store.
    fn import_stride(
        &self,
        path: &Path,
        archive: &mut Archive<impl Read>,
        start: u64,
        workers: usize,
    ) -> io::Result<u64> {
        if workers == 1 {
            let store = |batch| self.store_batch(path, batch).map_err(io::Error::other);
            return self.read_stride(archive, start, store);
        }
        let (sender, batches) = mpsc::sync_channel(workers);
        // The last worker to end drops the receiver, so the reader never waits for none.
        let batches = Arc::new(Mutex::new(batches));
        std::thread::scope(|scope| {
            let threads: Vec<_> = std::iter::repeat_n(batches, workers)
                .map(|batches| scope.spawn(move || self.store_batches(path, &batches)))
                .collect();
            let reached = self.read_stride(archive, start, move |batch| {
                sender.send(batch).map_err(io::Error::other)
            });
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
        hand_over: impl Fn(Vec<Capture>) -> io::Result<()>,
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
                hand_over(std::mem::take(&mut batch))?;
            }
            Ok(())
        };
        let mut offset = start;
        while offset - start < STRIDE && archive.advance(&mut take)? {
            if self.is_stopped.load(Relaxed) {
                return Err(io::Error::other("it was stopped"));
            }
            let reached = archive.offset();
            self.bytes.fetch_add(reached - offset, Relaxed);
            offset = reached;
        }
        hand_over(batch)?;
        Ok(offset)
    }

    fn store_batches(
        &self,
        path: &Path,
        batches: &Mutex<Receiver<Vec<Capture>>>,
    ) -> Result<(), StateError> {
        loop {
            let Ok(batch) = batches.lock().unwrap().recv() else {
                return Ok(());
            };
            self.store_batch(path, batch)?;
        }
    }

    fn store_batch(&self, path: &Path, batch: Vec<Capture>) -> Result<(), StateError> {
        for capture in batch {
            let is_sound = self.store_capture(capture)?;
            self.note_damage(path, usize::from(!is_sound));
        }
        Ok(())
    }
}
