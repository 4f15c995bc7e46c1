//! A circle as plain arrays. They are the same bytes in memory and in the saved circle, so opening
//! one decodes nothing, and a question touches only the rows that it needs.

use std::hint::black_box;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use typed_index_collections::TiSlice;

use super::details::{Details, Feed, Overview, Staleness};
use crate::address::Address;
use crate::collections::index_type;
use crate::extract::Cause;
use crate::plan::UrlId;
use crate::store::columns::{ColumnWriter, Columns};

/// In the order in which they are written. If the public circle differs, all of them follow again
/// for that.
#[derive(Clone, Copy)]
pub(super) enum Column {
    /// Each person's [`Details`], encoded.
    Details,
    /// Chunks of addresses, encoded.
    Urls,
    /// The offset of each chunk.
    UrlChunks,
    /// An [`IndexRow`] for the key of each page and old address.
    KeyIndex,
    /// An [`IndexRow`] for the place of each site and profile.
    PlaceIndex,
    Pages,
    /// Each person's [`Label`], and then the feed that a list gives for them, encoded.
    Labels,
    Edges,
    /// For each person, who links to them, the most trusted first.
    Linkers,
    People,
    /// The hashes of the mail addresses that more than one person gives, sorted.
    SharedMailboxes,
    /// The [`Overview`], encoded.
    Overview,
}

pub(super) const COLUMNS: usize = Column::Overview as usize + 1;

impl Column {
    /// Ends this column, which must be the one that is being written.
    pub fn end(self, out: &mut ColumnWriter) {
        assert_eq!(out.end_column() % COLUMNS, self as usize);
    }
}

/// The public API lends out addresses, so they are decoded once, this many at a time.
pub(super) const URLS_IN_CHUNK: usize = 64;
pub(super) const NO_HOPS: u32 = u32::MAX;

index_type! {
    /// A person, by their rank in the whole circle.
    pub(crate) struct PersonId;
}

/// Some rows of another column.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(rows: Range<usize>) -> Self {
        let row = |index: usize| {
            index
                .try_into()
                .expect("memory runs out before an index does")
        };
        Self {
            start: row(rows.start),
            end: row(rows.end),
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PersonRow {
    pub trust: f64,
    /// Offsets in the columns of these names.
    pub details: u64,
    pub label: u64,
    /// The home page first, and old addresses last.
    pub pages: Span,
    /// Those to one friend are together.
    pub edges: Span,
    pub linkers: Span,
    pub hops: u32,
    /// Who makes the last link of their strongest chain. With no chain, it is themselves.
    pub via: PersonId,
    /// Which of that person's edges it is.
    pub via_edge: u32,
    pub kind: u16,
    pub status: u16,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct PageRole(u32);

impl PageRole {
    /// A site or a profile.
    pub const MAIN: Self = Self(0);
    pub const SUBPAGE: Self = Self(1);
    pub const OLD_ADDRESS: Self = Self(2);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct PageRow {
    pub url: UrlId,
    pub role: PageRole,
}

/// Set beside the ties of a link that the user gave.
pub(super) const IS_PRIVATE: u32 = 1 << 31;

/// The ties that one page gives from one person to another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct EdgeRow {
    pub to: PersonId,
    pub ties: u32,
    pub page: UrlId,
}

/// An index is sorted. Hashes may collide, so the URL says whether a row is the one sought.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct IndexRow {
    pub hash: u32,
    pub person: PersonId,
    pub url: UrlId,
}

/// The texts that are shown of a person without their details.
#[derive(Serialize, Deserialize)]
pub(super) struct Label<'a> {
    pub name: Option<&'a str>,
    pub problem: Option<&'a str>,
    pub cause: Option<Cause>,
    /// Of their home page.
    pub staleness: Option<Staleness>,
}

pub(super) fn index_hash(text: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32
}

pub(super) fn mailbox_hash(mailbox: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(mailbox.to_lowercase().as_bytes())
}

pub(super) struct Tables {
    columns: ColumnSet,
    url_chunks: Box<[OnceLock<Box<[Address]>>]>,
    pub overview: Overview,
}

/// The columns of one circle, among those of the private and the public one.
struct ColumnSet {
    all: Arc<Columns>,
    first: usize,
}

impl ColumnSet {
    fn get<T: Pod>(&self, column: Column) -> &[T] {
        self.all.get(self.first + column as usize)
    }
}

fn decode<'c, T: Deserialize<'c>>(columns: &'c ColumnSet, column: Column, offset: u64) -> T {
    let bytes = &columns.get(column)[offset as usize..];
    postcard::from_bytes(bytes).expect("the stamp and the checksum vouch for these bytes")
}

impl Tables {
    /// The private circle's, and the public one's if that differs.
    pub fn both(columns: Columns) -> (Self, Option<Self>) {
        let all = Arc::new(columns);
        let public = (all.len() > COLUMNS).then(|| Self::new(all.clone(), COLUMNS));
        (Self::new(all, 0), public)
    }

    fn new(all: Arc<Columns>, first: usize) -> Self {
        let columns = ColumnSet { all, first };
        let chunks: &[u64] = columns.get(Column::UrlChunks);
        Self {
            url_chunks: chunks.iter().map(|_| OnceLock::new()).collect(),
            overview: decode(&columns, Column::Overview, 0),
            columns,
        }
    }

    fn column<T: Pod>(&self, column: Column) -> &[T] {
        self.columns.get(column)
    }

    pub fn people(&self) -> &TiSlice<PersonId, PersonRow> {
        TiSlice::from_ref(self.column(Column::People))
    }

    pub fn pages(&self, person: PersonId) -> &[PageRow] {
        &self.column(Column::Pages)[self.people()[person].pages.range()]
    }

    pub fn edges(&self, person: PersonId) -> &[EdgeRow] {
        &self.column(Column::Edges)[self.people()[person].edges.range()]
    }

    pub fn linkers(&self, person: PersonId) -> &[PersonId] {
        &self.column(Column::Linkers)[self.people()[person].linkers.range()]
    }

    pub fn label(&self, person: PersonId) -> Label<'_> {
        decode(&self.columns, Column::Labels, self.people()[person].label)
    }

    pub fn listed_feed(&self, person: PersonId) -> Option<Feed> {
        let offset = self.people()[person].label;
        let (_, feed): (Label, _) = decode(&self.columns, Column::Labels, offset);
        feed
    }

    pub fn details(&self, person: PersonId) -> Details {
        decode(
            &self.columns,
            Column::Details,
            self.people()[person].details,
        )
    }

    pub fn address(&self, url: UrlId) -> &Address {
        let chunk = usize::from(url) / URLS_IN_CHUNK;
        let addresses = self.url_chunks[chunk].get_or_init(|| {
            let offset = self.column(Column::UrlChunks)[chunk];
            decode(&self.columns, Column::Urls, offset)
        });
        &addresses[usize::from(url) % URLS_IN_CHUNK]
    }

    /// Brings these people's details, and their friends' home pages, into the processor's cache.
    ///
    /// In a large circle each step from a link to its URL waits for memory. Taking one step for
    /// many links at a time lets those waits overlap.
    pub fn preload(&self, batch: impl Iterator<Item = PersonId>) {
        let (people, pages) = (self.people(), self.column::<PageRow>(Column::Pages));
        let details: &[u8] = self.column(Column::Details);
        let mut linked = Vec::new();
        for person in batch {
            black_box(details[people[person].details as usize]);
            linked.push(person);
            linked.extend(self.edges(person).iter().map(|edge| edge.to));
        }
        let rows: Vec<u32> = linked.iter().map(|&id| people[id].pages.start).collect();
        let urls: Vec<UrlId> = rows.iter().map(|&row| pages[row as usize].url).collect();
        let homes: Vec<&str> = urls.iter().map(|&url| self.address(url).as_str()).collect();
        for home in homes {
            black_box(home.bytes().next());
        }
    }

    /// Whose page or old address `url` is, in any spelling.
    pub fn owner(&self, url: &Address) -> Option<PersonId> {
        self.search(Column::KeyIndex, url, Address::key).next()
    }

    /// Who has a site or profile at the place of `url`, the most trusted first.
    pub fn people_at_place(&self, url: &Address) -> impl Iterator<Item = PersonId> + use<'_> {
        self.search(Column::PlaceIndex, url, Address::place)
    }

    fn search(
        &self,
        index: Column,
        url: &Address,
        text_of: fn(&Address) -> String,
    ) -> impl Iterator<Item = PersonId> + use<'_> {
        let text = text_of(url);
        let hash = index_hash(&text);
        let rows: &[IndexRow] = self.column(index);
        let from_first = rows[rows.partition_point(|row| row.hash < hash)..].iter();
        from_first
            .take_while(move |row| row.hash == hash)
            .filter(move |row| text_of(self.address(row.url)) == text)
            .map(|row| row.person)
    }

    pub fn is_shared_mailbox(&self, mailbox: &str) -> bool {
        let shared: &[u64] = self.column(Column::SharedMailboxes);
        shared.binary_search(&mailbox_hash(mailbox)).is_ok()
    }
}
