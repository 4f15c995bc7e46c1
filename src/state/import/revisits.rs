//! `revisit` records, which say that a URL gave the same body as another capture.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use super::Import;
use crate::address::Address;
use crate::fetch::warc::{Archive, Capture, wacz};
use crate::store::{Record, StateError};

impl Import<'_> {
    /// A revisit of the page that is stored only makes that newer. Any other waits for the end of
    /// the import, since the same body at another URL has other links.
    pub(super) fn store_revisit(&self, revisit: Capture) -> Result<(), StateError> {
        if let Some(original) = revisit.original()
            && original.url == revisit.url
            && let Some(stored) = self.writer.store.get(&revisit.url)?
            && original.time == Some(stored.fetched)
        {
            return self.confirm(&revisit, stored);
        }
        self.revisits.lock().unwrap().push(revisit);
        Ok(())
    }

    fn confirm(&self, revisit: &Capture, stored: Record) -> Result<(), StateError> {
        self.captures.fetch_add(1, Relaxed);
        let record = Record {
            fetched: revisit.time,
            obeys_robots: false,
            ..stored
        };
        self.keep_unless_older(&revisit.url, record)
    }

    /// Reads the archives again for the bodies that are wanted. Returns how many are not there.
    pub(super) fn find_originals(&self, archives: &[PathBuf]) -> Result<usize, StateError> {
        let revisits = std::mem::take(&mut *self.revisits.lock().unwrap());
        if revisits.is_empty() {
            return Ok(0);
        }
        let mut by_original = HashMap::<Address, Vec<Capture>>::default();
        for revisit in revisits {
            if let Some(original) = revisit.original() {
                by_original
                    .entry(original.url.clone())
                    .or_default()
                    .push(revisit);
            }
        }
        let mut stored = Ok(());
        for path in archives.iter().filter(|path| path.is_file()) {
            // An archive that cannot be read has been named already.
            let _ = each_capture(path, &mut |capture| {
                if self.is_stopped.load(Relaxed) || stored.is_err() {
                    return Err(io::Error::other("it was stopped"));
                }
                if let Some(waiting) = by_original.get_mut(&capture.url) {
                    waiting.retain(|revisit| match revisit.with_body_of(&capture) {
                        Some(whole) if stored.is_ok() => {
                            stored = self.store_capture(whole).map(drop);
                            false
                        }
                        _ => true,
                    });
                }
                Ok(())
            });
        }
        stored?;

        let mut lost = 0;
        for (original, revisits) in by_original {
            for revisit in revisits {
                match self.writer.store.get(&original)? {
                    // An earlier import had the page, perhaps in another spelling.
                    Some(stored)
                        if stored.failure().is_none()
                            && stored.redirect().is_none()
                            && original.key() == revisit.url.key() =>
                    {
                        self.confirm(&revisit, stored)?;
                    }
                    _ => lost += 1,
                }
            }
        }
        Ok(lost)
    }
}

fn each_capture(path: &Path, visit: &mut dyn FnMut(Capture) -> io::Result<()>) -> io::Result<()> {
    let mut read = |source: &mut dyn Read| {
        let mut archive = Archive::open(source, 0)?;
        while archive.advance(visit)? {}
        Ok(())
    };
    let mut file = File::open(path)?;
    if wacz::is_zip(&mut file)? {
        return wacz::each_member(file, read);
    }
    read(&mut file)
}
