use std::fs;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::checkpoints::Checkpoints;
use super::codec::Table;
use super::frames::HEADER_LENGTH;
use super::medium::{Medium, Memory};
use super::sled_index::SledIndex;
use super::*;
use crate::extract::{ExtractFlags, Page};

const PAGES: usize = 4;

fn url(number: usize) -> Address {
    format!("p{number}.example").parse().unwrap()
}

fn record(number: usize) -> Record {
    let html = format!("<a rel=friend href={}>Person {number}</a>", url(number + 1));
    let page = Page::from_html(&html, Some(&url(number)));
    Record {
        fetched: SystemTime::UNIX_EPOCH,
        ..Record::new(Outcome::Page(page.into()), Zone::Public)
    }
}

fn put_all(store: &Store) {
    for number in 0..PAGES {
        store.put(&url(number), record(number)).unwrap();
    }
}

/// Which pages are there. Each that is must be right.
fn present(store: &Store) -> Vec<bool> {
    let is_present = |number| {
        let found = store.get(&url(number)).unwrap();
        found
            .inspect(|found| assert_eq!(*found, record(number)))
            .is_some()
    };
    (0..PAGES).map(is_present).collect()
}

struct Scratch {
    folder: Folder,
    /// The length of the journal after each page.
    ends: Vec<usize>,
    _directory: tempfile::TempDir,
}

impl Scratch {
    fn empty() -> Self {
        let directory = tempfile::tempdir().unwrap();
        Self {
            folder: Folder::new(directory.path()),
            ends: Vec::new(),
            _directory: directory,
        }
    }

    fn filled() -> Self {
        let mut scratch = Self::empty();
        let writer = scratch.writer();
        for number in 0..PAGES {
            writer.store.put(&url(number), record(number)).unwrap();
            writer.sync().unwrap();
            scratch.ends.push(writer.store.journal.length() as usize);
        }
        writer.close().unwrap();
        scratch
    }

    fn writer(&self) -> Writer {
        Writer::open(&self.folder).unwrap()
    }

    fn reader(&self) -> Store {
        Store::open(&self.folder).unwrap()
    }

    fn journal(&self) -> Vec<u8> {
        fs::read(self.folder.journal()).unwrap()
    }

    fn set_journal(&self, bytes: &[u8]) {
        fs::write(self.folder.journal(), bytes).unwrap();
    }

    /// The pages in sled's frontier and in its visited set, read from sled alone.
    fn sled(&self) -> (Vec<usize>, Vec<usize>) {
        let journal = self.reader().journal;
        // sled's own threads hold its lock for a moment after it is closed.
        let open = |_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            SledIndex::open(&self.folder, journal.id)
        };
        let sled = (0..500).find_map(open).unwrap();
        let mut keys = Vec::new();
        assert!(sled.read_visited(|segment| {
            keys.extend(segment.frames.iter().map(|(key, _)| *key));
            true
        }));
        let is_visited =
            |&number: &usize| keys.contains(&journal.hash(Table::Pages, url(number).as_str()));
        let frontier = sled.read_frontier().unwrap();
        let queued = frontier.iter().map(|entry| entry.hops as usize).collect();
        (queued, (0..10).filter(is_visited).collect())
    }
}

/// Each entry has its page's number for its hops.
fn found(numbers: impl IntoIterator<Item = usize>) -> FrontierChanges {
    let entry = |number| FrontierEntry {
        url: url(number),
        hops: number as u32,
        least_zone: Zone::Public,
        flags: ExtractFlags::empty(),
        is_check: false,
    };
    FrontierChanges {
        found: numbers
            .into_iter()
            .map(|number| (number.into(), entry(number)))
            .collect(),
        ..FrontierChanges::default()
    }
}

fn visit(writer: &Writer, numbers: impl IntoIterator<Item = usize>) {
    let mut changes = FrontierChanges::default();
    for number in numbers {
        writer.store.put(&url(number), record(number)).unwrap();
        changes.visited.push(number.into());
    }
    writer.update_frontier(changes).unwrap();
}

#[test]
fn a_journal_cut_at_any_byte_keeps_all_before_the_cut() {
    let scratch = Scratch::filled();
    let whole = scratch.journal();
    for cut in (0..whole.len()).rev() {
        scratch.set_journal(&whole[..cut]);
        let expected: Vec<_> = scratch.ends.iter().map(|&end| end <= cut).collect();
        assert_eq!(present(&scratch.reader()), expected);
        if cut % 29 == 0 {
            let writer = scratch.writer();
            assert_eq!(present(&writer.store), expected);
            put_all(&writer.store);
            writer.close().unwrap();
            assert_eq!(present(&scratch.reader()), [true; PAGES]);
        }
    }
}

#[test]
fn a_flipped_bit_costs_one_page_at_most() {
    let scratch = Scratch::filled();
    let whole = scratch.journal();
    for bit in 0..whole.len() * 8 {
        let byte = bit / 8;
        let mut bytes = whole.clone();
        bytes[byte] ^= 1 << (bit % 8);
        scratch.set_journal(&bytes);

        let mut expected = [true; PAGES];
        if byte >= HEADER_LENGTH {
            expected[scratch.ends.partition_point(|&end| end <= byte)] = false;
        }
        assert_eq!(present(&scratch.reader()), expected);
    }
}

#[test]
fn a_torn_frame_that_the_next_marker_completes_does_not_hide_that_frame() {
    for tail in [&[0xff][..], &[0xff, 0xc0], &[0xff, 0xc0, 0xfe]] {
        let torn = frames::frame(|payload| payload.extend([b"torn", tail].concat()));
        assert_eq!(survivors_around(&torn[..torn.len() - tail.len()]), 2);
    }
}

#[test]
fn refreshing_does_not_grow_the_journal() {
    let scratch = Scratch::filled();
    for _ in 0..3 {
        let writer = scratch.writer();
        assert_eq!(writer.repairs, [""; 0]);
        put_all(&writer.store);
        writer.close().unwrap();
    }
    assert_eq!(scratch.journal().len(), scratch.ends[PAGES - 1]);
}

#[test]
fn one_process_writes_at_a_time() {
    let scratch = Scratch::filled();
    let writer = scratch.writer().rewrite(&Forgotten::default()).unwrap();
    assert!(scratch.folder.is_in_use());
    assert!(matches!(
        Writer::open(&scratch.folder),
        Err(StateError::InUse(_))
    ));
    drop(writer);
    assert!(!scratch.folder.is_in_use());
}

#[test]
fn a_newer_journal_is_refused_and_left_alone() {
    let scratch = Scratch::filled();
    let mut bytes = scratch.journal();
    bytes[16] += 1;
    let (content, checksum) = bytes[..HEADER_LENGTH].split_last_chunk_mut().unwrap();
    *checksum = crc32fast::hash(content).to_le_bytes();
    scratch.set_journal(&bytes);

    let refusal = Writer::open(&scratch.folder);
    assert!(matches!(refusal, Err(StateError::Newer { found, .. }) if found == FORMAT + 1));
    assert!(matches!(
        Store::open(&scratch.folder),
        Err(StateError::Newer { .. })
    ));
    assert_eq!(scratch.journal(), bytes);
}

#[test]
fn a_url_moves_from_sleds_frontier_to_its_visited_set() {
    let scratch = Scratch::empty();
    let writer = scratch.writer();
    writer.update_frontier(found(0..6)).unwrap();
    visit(&writer, [1, 4]);
    writer.update_frontier(found([6, 7])).unwrap();
    visit(&writer, [6, 7]);
    writer.close().unwrap();
    assert_eq!(scratch.sled(), (vec![0, 2, 3, 5], vec![1, 4, 6, 7]));

    // The next run starts from just that, and puts its own in its place.
    let mut writer = scratch.writer();
    let urls: Vec<Address> = writer
        .take_frontier()
        .into_iter()
        .map(|entry| entry.url)
        .collect();
    assert_eq!(urls, [0, 2, 3, 5].map(url));
    let own = FrontierChanges {
        replaces_all: true,
        ..found([3, 8])
    };
    writer.update_frontier(own).unwrap();
    visit(&writer, [3]);
    writer.close().unwrap();
    assert_eq!(scratch.sled(), (vec![8], vec![1, 3, 4, 6, 7]));
}

#[test]
fn a_frontier_of_many_batches_is_exact() {
    let scratch = Scratch::empty();
    let writer = scratch.writer();
    writer.update_frontier(found(0..10_000)).unwrap();
    let is_left = |number: &usize| *number > 5000 && number.is_multiple_of(7);
    let visited = (0..10_000)
        .filter(|number| !is_left(number))
        .map(Into::into)
        .collect();
    writer
        .update_frontier(FrontierChanges {
            visited,
            ..FrontierChanges::default()
        })
        .unwrap();
    writer.close().unwrap();
    assert_eq!(
        scratch.sled().0,
        (0..10_000).filter(is_left).collect::<Vec<_>>()
    );
}

#[test]
fn a_writer_takes_the_visited_set_from_sled_and_does_not_read_the_journal() {
    let scratch = Scratch::filled();
    let mut bytes = scratch.journal();
    bytes[HEADER_LENGTH] ^= 1;
    scratch.set_journal(&bytes);
    assert!(scratch.reader().is_damaged());

    let writer = scratch.writer();
    assert!(!writer.store.is_damaged());
    assert_eq!(present(&writer.store), [false, true, true, true]);
    assert!(writer.store.is_damaged());
}

#[test]
fn sled_survives_the_compaction_after_a_refresh() {
    let scratch = Scratch::filled();
    let before = scratch.reader().journal.id;
    let writer = scratch.writer();
    writer.update_frontier(found(0..6)).unwrap();
    visit(&writer, 0..PAGES);
    writer.close().unwrap();
    assert_ne!(scratch.reader().journal.id, before);
    assert_eq!(scratch.sled(), (vec![4, 5], vec![0, 1, 2, 3]));
}

#[test]
fn forgetting_takes_a_url_out_of_sled() {
    let scratch = Scratch::filled();
    let writer = scratch.writer();
    writer.update_frontier(found([5, 6])).unwrap();
    let mut forgotten = Forgotten::default();
    forgotten.add_page(&url(0));
    forgotten.add_page(&url(5));
    writer.rewrite(&forgotten).unwrap().close().unwrap();
    assert_eq!(scratch.sled(), (vec![6], vec![1, 2, 3]));
}

#[test]
fn a_damaged_or_missing_sled_is_rebuilt_from_the_journal() {
    for damaged in [Some("conf"), Some("db"), None] {
        let scratch = Scratch::filled();
        let sled = scratch.folder.file(sled_index::FOLDER);
        match damaged {
            Some(name) => fs::write(sled.join(name), [0xa5; 9000]).unwrap(),
            None => fs::remove_dir_all(sled).unwrap(),
        }
        let writer = scratch.writer();
        assert_eq!(present(&writer.store), [true; PAGES]);
        writer.close().unwrap();
        assert_eq!(scratch.sled().1, [0, 1, 2, 3]);
    }
}

/// A disk on which one kind of call fails, once it is told to.
struct BadDisk {
    memory: Memory,
    failing_call: &'static str,
    is_failing: Arc<AtomicBool>,
}

impl BadDisk {
    /// A store with all the pages on such a disk, which fails from now on.
    fn store(failing_call: &'static str) -> Store {
        let is_failing = Arc::new(AtomicBool::new(false));
        let store = Store::on(Box::new(Self {
            memory: Memory::holding(frames::header(1)),
            failing_call,
            is_failing: is_failing.clone(),
        }));
        put_all(&store);
        store.journal.flush().unwrap();
        is_failing.store(true, Relaxed);
        store
    }

    fn call(&self, name: &str) -> io::Result<&Memory> {
        if name == self.failing_call && self.is_failing.load(Relaxed) {
            return Err(io::Error::other(format!("{name} failed")));
        }
        Ok(&self.memory)
    }
}

impl Medium for BadDisk {
    fn length(&self) -> io::Result<u64> {
        self.memory.length()
    }

    fn read(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.call("read")?.read(offset, buffer)
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.call("write")?.write(offset, bytes)
    }

    fn truncate(&self, length: u64) -> io::Result<()> {
        self.memory.truncate(length)
    }

    fn sync(&self) -> io::Result<()> {
        self.call("sync")?.sync()
    }
}

#[test]
fn a_failed_read_is_an_error_and_not_a_missing_page() {
    let store = BadDisk::store("read");
    assert_eq!(
        store.get(&url(0)).unwrap_err().to_string(),
        "memory: read failed"
    );
    assert!(!store.is_damaged());
}

#[test]
fn nothing_is_stored_after_a_failed_checkpoint() {
    for call in ["write", "sync"] {
        let store = Arc::new(BadDisk::store(call));
        store.put(&url(8), record(8)).unwrap();
        drop(Checkpoints::start(store.clone(), None));
        let error = store.put(&url(9), record(9)).unwrap_err();
        assert_eq!(error.to_string(), format!("memory: {call} failed"));
    }
}
