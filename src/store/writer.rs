//! The one process that may write to a state.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::SystemTime;

use super::checkpoints::Checkpoints;
use super::codec::{self, Entry, Pause, Table, Withdrawal};
use super::folder::{JOURNAL, Replacement};
use super::journal::Journal;
use super::sled_index::{self, SledIndex};
use super::{
    FORMAT, Folder, Forgotten, FrontierChanges, FrontierEntry, StateError, Store, Sweep, frames,
    pacing, privacy, saved_circle,
};
use crate::address::Address;

/// The journal is compacted when more than one byte in this many is stale.
const STALE_SHARE: u64 = 5;

pub(crate) struct Writer {
    pub store: Arc<Store>,
    pub folder: Folder,
    /// What had to be mended to open the state, for the user to hear of.
    pub repairs: Vec<String>,
    /// Whether the journal held nothing when it was opened.
    pub was_empty: bool,
    /// The frontier that the last run left, until it is taken.
    frontier: Vec<FrontierEntry>,
    checkpoints: Checkpoints,
    /// Last, so that it is released after the last checkpoint.
    lock: Arc<File>,
}

impl Writer {
    /// Opens a state, making it if need be and mending what a crash or a bad disk left.
    pub fn open(folder: &Folder) -> Result<Self, StateError> {
        Self::open_locked(folder, folder.lock()?.into())
    }

    fn open_locked(folder: &Folder, lock: Arc<File>) -> Result<Self, StateError> {
        let path = folder.journal();
        if !folder.has_pages() {
            let header = frames::header(fastrand::u64(..));
            folder.write(JOURNAL, |file| file.write_all(&header))?;
        }
        let file = File::options().read(true).write(true).open(&path);
        let file = file.map_err(StateError::at(&path))?;
        let metadata = file.metadata().map_err(StateError::at(&path))?;
        let mut journal = Journal::open(Box::new(file), &path)?;
        folder.remove_unfinished_files();

        if journal.format.is_some_and(|format| format < FORMAT) {
            // An earlier release would take new values for damage, so it is told before any comes.
            folder.remove(sled_index::FOLDER)?;
            journal.write_header()?;
        }

        let mut repairs = Vec::new();
        if let Err(error) = privacy::make_private(folder) {
            repairs.push(format!("others may be able to read the state: {error}"));
        }
        pacing::compact(folder)?;
        let (sled, frontier) = match resume_from_sled(folder, &mut journal, metadata.len()) {
            Some((sled, frontier)) => (Some(sled), frontier),
            None => {
                if folder.file(sled_index::FOLDER).exists() {
                    repairs.push(format!(
                        "{} could not be used, and was rebuilt from the journal",
                        sled_index::FOLDER
                    ));
                }
                folder.remove(sled_index::FOLDER)?;
                journal.clear_index();
                (SledIndex::open(folder, journal.id), Vec::new())
            }
        };

        // Only what sled does not know of is read.
        journal.start_segments();
        let torn = journal.scan()?;
        if torn > 0 {
            journal.cut_torn_end()?;
            repairs.push(format!(
                "the journal ended in {torn} damaged bytes, which were dropped; \
                 their pages will be fetched again"
            ));
        }

        let was_empty = journal.is_empty();
        let store = Arc::new(Store {
            journal,
            forgotten: Forgotten::read(folder)?,
        });
        Ok(Self {
            checkpoints: Checkpoints::start(store.clone(), sled),
            store,
            folder: folder.clone(),
            repairs,
            was_empty,
            frontier,
            lock,
        })
    }

    /// What the last run had found and not yet visited. sled keeps it until it is replaced.
    pub fn take_frontier(&mut self) -> Vec<FrontierEntry> {
        std::mem::take(&mut self.frontier)
    }

    /// Tells sled at the next checkpoint. Fails if an earlier checkpoint did.
    pub fn update_frontier(&self, changes: FrontierChanges) -> Result<(), StateError> {
        self.checkpoints.add(changes);
        self.check()
    }

    /// Fails if any checkpoint has.
    pub fn check(&self) -> Result<(), StateError> {
        self.store.journal.check()
    }

    /// Makes all that was stored safe from a power cut, now.
    pub fn sync(&self) -> Result<(), StateError> {
        self.store.journal.flush()?;
        self.store.journal.sync()
    }

    /// Puts everything on disk, and compacts the journal if it is damaged, if much of it is stale,
    /// or if it holds what a site has withdrawn.
    pub fn compact_if_due(self) -> Result<Self, StateError> {
        self.sync()?;
        let journal = &self.store.journal;
        let is_bloated = journal.stale_bytes() > journal.length() / STALE_SHARE;
        let holds_withdrawn = journal.get::<Withdrawal>(Withdrawal::ANY)?.is_some();
        if journal.is_damaged() || is_bloated || holds_withdrawn {
            return self.rewrite(&Forgotten::default());
        }
        Ok(self)
    }

    pub fn close(self) -> Result<(), StateError> {
        let mut writer = self.compact_if_due()?;
        writer.checkpoints.stop();
        writer.check()
    }

    /// Writes the journal and sled anew, with only the values that count and with nothing about
    /// the `forgotten`.
    pub fn rewrite(mut self, forgotten: &Forgotten) -> Result<Self, StateError> {
        let sled = self.checkpoints.stop();
        self.check()?;
        let frontier = sled.and_then(|sled| sled.read_frontier());

        // sled keeps deleted bytes, and its locations are about to be wrong.
        self.folder.remove(sled_index::FOLDER)?;
        let journal = self.write_journal_anew(forgotten)?;

        // The old journal is closed first, since not every file system can replace an open file.
        let (folder, lock) = (self.folder.clone(), self.lock.clone());
        drop(self);
        journal
            .commit()
            .map_err(StateError::at(&folder.journal()))?;
        saved_circle::remove(&folder)?;

        let mut writer = Self::open_locked(&folder, lock)?;
        writer.frontier = frontier.unwrap_or_default();
        writer
            .frontier
            .retain(|entry| !forgotten.contains(&entry.url));
        let keys = (0..).map(Into::into);
        writer.update_frontier(FrontierChanges {
            found: keys.zip(writer.frontier.iter().cloned()).collect(),
            ..FrontierChanges::default()
        })?;
        Ok(writer)
    }

    fn write_journal_anew(&self, forgotten: &Forgotten) -> Result<Replacement, StateError> {
        let path = self.folder.journal();
        let mut file = Replacement::private(&path).map_err(StateError::at(&path))?;
        let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(StateError::at(&path));
        write(&frames::header(fastrand::u64(..)))?;
        self.store
            .journal
            .each(|entry| match rewritten(&entry, &self.store, forgotten)? {
                Some(frame) => write(&frame),
                None => Ok(()),
            })?;
        Ok(file)
    }
}

/// Takes the journal's index from the visited set, and returns sled with its frontier.
fn resume_from_sled(
    folder: &Folder,
    journal: &mut Journal,
    file_length: u64,
) -> Option<(SledIndex, Vec<FrontierEntry>)> {
    let sled = SledIndex::open(folder, journal.id)?;
    if !sled.read_visited(|segment| journal.adopt(segment, file_length)) {
        return None;
    }
    let frontier = sled.read_frontier()?;
    Some((sled, frontier))
}

/// The frame that an entry of `store` gets in a new journal, if any.
fn rewritten(
    entry: &Entry,
    store: &Store,
    forgotten: &Forgotten,
) -> Result<Option<Vec<u8>>, StateError> {
    let has_ended = |pause: Pause| pause.until < SystemTime::now();
    let is_spent = match entry.table {
        Table::Pauses => entry.value().is_none_or(has_ended),
        Table::Withdrawals => entry.key == Withdrawal::ANY,
        Table::Pages | Table::Robots | Table::Sweeps => false,
    };
    if is_spent {
        return Ok(None);
    }
    if forgotten.is_empty() {
        return Ok(Some(entry.to_frame()));
    }
    let url = entry.key.parse::<Address>().ok();
    if url.is_none_or(|url| forgotten.contains(&url)) {
        return Ok(None);
    }
    Ok(match entry.table {
        Table::Pages => store.decode(entry)?.map(|mut record| {
            forgotten.scrub(&mut record);
            codec::frame(entry.key, &record)
        }),
        Table::Sweeps => entry.value().map(|mut sweep: Sweep| {
            sweep.pages.retain(|url| !forgotten.contains(url));
            sweep.queue.retain(|url| !forgotten.contains(url));
            codec::frame(entry.key, &sweep)
        }),
        // Rules can name a forgotten person's folder, and are cheap to fetch again.
        Table::Robots => None,
        Table::Pauses | Table::Withdrawals => Some(entry.to_frame()),
    })
}
