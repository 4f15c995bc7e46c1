//! One person in a circle.

use std::time::SystemTime;

use super::tables::{EdgeRow, IS_PRIVATE, NO_HOPS, PageRole, PersonRow, Tables};
use super::{PersonId, Staleness, View};
use crate::address::Address;
use crate::extract::{Cause, Kind, Status, Ties};

/// Someone in a [`Circle`](super::Circle).
#[derive(Clone, Copy)]
pub struct Person<'c> {
    pub(super) view: View<'c>,
    pub(super) id: PersonId,
}

impl PartialEq for Person<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// The links on one page from one person to another.
#[derive(Clone, Copy)]
pub struct Tie<'c> {
    /// Who makes them.
    pub from: Person<'c>,
    /// Whom they lead to.
    pub to: Person<'c>,
    /// What they say.
    pub ties: Ties,
    /// The page or list that they stand on.
    pub page: &'c Address,
    /// They are among the user's [private links](crate::Scope::links), and `page` is the seed's home.
    pub is_private: bool,
}

impl Tie<'_> {
    /// The heading of the list that they stand in, if it has one.
    pub fn heading(&self) -> Option<String> {
        let tables = self.from.tables();
        let home = tables.pages(self.to.id)[0].url;
        let mut lists = tables.details(self.from.id).headed_lists.into_iter();
        let list = lists.find(|list| list.page == *self.page && list.people.contains(&home))?;
        self.from
            .view
            .shows_text(&list.heading)
            .then_some(list.heading)
    }
}

impl<'c> Person<'c> {
    pub(super) fn tables(self) -> &'c Tables {
        &self.view.drawing.tables
    }

    fn row(self) -> &'c PersonRow {
        &self.tables().people()[self.id]
    }

    pub(crate) fn id(self) -> PersonId {
        self.id
    }

    /// False for someone on a selected person's chain who is not selected themselves.
    pub(crate) fn is_selected(self) -> bool {
        self.view.drawing.is_selected(self.id)
    }

    /// The best of their verified pages.
    pub fn home(self) -> &'c Address {
        self.tables().address(self.tables().pages(self.id)[0].url)
    }

    /// Their verified pages, the home page first.
    pub fn pages(self) -> impl Iterator<Item = &'c Address> {
        self.addresses(&[PageRole::MAIN, PageRole::SUBPAGE])
    }

    /// Their verified pages but for subpages: their sites and profiles.
    pub fn main_pages(self) -> impl Iterator<Item = &'c Address> {
        self.addresses(&[PageRole::MAIN])
    }

    pub(crate) fn subpages(self) -> impl Iterator<Item = &'c Address> {
        self.addresses(&[PageRole::SUBPAGE])
    }

    /// The addresses that were linked and that redirect to one of their pages.
    pub fn old_addresses(self) -> Vec<&'c Address> {
        self.addresses(&[PageRole::OLD_ADDRESS]).collect()
    }

    fn addresses(self, roles: &'static [PageRole]) -> impl Iterator<Item = &'c Address> {
        let tables = self.tables();
        let pages = tables
            .pages(self.id)
            .iter()
            .filter(|page| roles.contains(&page.role));
        let urls = pages.map(|page| tables.address(page.url));
        urls.filter(move |&url| self.view.shows_url(url) || url == self.home())
    }

    /// The name on their own card, else in their author metadata, else what links most often call
    /// them, else what their site's title gives.
    pub fn name(self) -> Option<&'c str> {
        let name = self.tables().label(self.id).name;
        // An implied name is all of a card's text, which may hold a marked-up street or birthday.
        let is_redacted =
            |name: &&str| !self.view.shows_contacts && self.profile().hides_name(name);
        name.filter(|name| self.view.shows_text(name) && !is_redacted(name))
    }

    /// Their name, else their home page.
    pub fn label(self) -> &'c str {
        self.name().unwrap_or_else(|| self.home().short())
    }

    /// What sort of agent they are.
    pub fn kind(self) -> Kind {
        Kind::from_repr(self.row().kind.into()).expect("a kind was written")
    }

    /// How reading their pages went.
    pub fn status(self) -> Status {
        Status::from_repr(self.row().status.into()).expect("a status was written")
    }

    /// Why none of their pages could be read.
    pub fn problem(self) -> Option<&'c str> {
        let problem = self.tables().label(self.id).problem?;
        // It may name where they redirect to.
        Some(if self.view.shows_text(problem) {
            problem
        } else {
            self.status().name()
        })
    }

    /// Why their home page is stale, if it is. Their status is another if other pages of theirs can
    /// be read.
    pub fn staleness(self) -> Option<Staleness> {
        self.tables().label(self.id).staleness
    }

    /// How reading their home page went.
    pub(crate) fn home_status(self) -> Status {
        match self.staleness() {
            Some(_) => Status::Stale,
            None => self.status(),
        }
    }

    /// Why their status is not `ok`.
    pub fn cause(self) -> Option<String> {
        match self.status() {
            Status::Ok => None,
            Status::Partial => Some(Cause::CutShort.to_string()),
            Status::Stale => Some(self.staleness()?.cause),
            _ => self.problem().map(String::from),
        }
    }

    /// Whether somebody else in the circle gives one of their mail addresses too.
    pub(crate) fn shares_mailbox(self, mailbox: &str) -> bool {
        self.tables().is_shared_mailbox(mailbox)
    }

    /// Whether their address can no longer be relied on, or is excluded. Anyone may register a lapsed
    /// domain.
    pub(crate) fn is_lost(self) -> bool {
        match self.status() {
            Status::Elsewhere | Status::Gone | Status::Unreachable | Status::Refused => true,
            Status::Pending => self.tables().label(self.id).cause == Some(Cause::Excluded),
            _ => false,
        }
    }

    /// Whether a visitor would find their site, as far as is known.
    pub(crate) fn may_be_alive(self) -> bool {
        let is_filtered = || {
            self.tables()
                .label(self.id)
                .cause
                .is_some_and(|cause| cause.is_bot_filter())
        };
        !self.is_lost() || is_filtered()
    }

    pub(super) fn links_to_a_seed(self) -> bool {
        let people = self.tables().people();
        self.tables()
            .edges(self.id)
            .iter()
            .any(|edge| people[edge.to].hops == 0)
    }

    /// How many people in the whole circle link to them.
    pub fn times_listed(self) -> usize {
        self.tables().linkers(self.id).len()
    }

    /// The fewest friend links from a seed. It is `None` only in the circle of everyone in a state,
    /// for those whom no seed leads to.
    pub fn hops(self) -> Option<u32> {
        Some(self.row().hops).filter(|&hops| hops != NO_HOPS)
    }

    /// 1 for a seed, and less for everyone else.
    pub fn trust(self) -> f64 {
        self.row().trust
    }

    /// Their links to others in the circle, page by page.
    pub fn ties(self) -> impl Iterator<Item = Tie<'c>> {
        let edges = self.tables().edges(self.id).iter();
        edges.filter_map(move |edge| {
            self.view.if_selected(edge.to)?;
            Some(self.tie(edge))
        })
    }

    /// [`Self::ties`], each with when its page was read.
    pub(crate) fn dated_ties(self) -> impl Iterator<Item = (Tie<'c>, Option<SystemTime>)> {
        let sources = self.tables().details(self.id).sources;
        self.tables().edges(self.id).iter().filter_map(move |edge| {
            self.view.if_selected(edge.to)?;
            let tie = self.tie(edge);
            let source = sources
                .iter()
                .find(|&&(page, _)| page == edge.page && !tie.is_private);
            Some((tie, source.map(|&(_, time)| time)))
        })
    }

    /// Each person in the circle that they link to, once, with all that the links say.
    pub fn friends(self) -> impl Iterator<Item = (Self, Ties)> {
        let by_friend = self
            .tables()
            .edges(self.id)
            .chunk_by(|one, other| one.to == other.to);
        by_friend.filter_map(move |edges| {
            let friend = self.view.if_selected(edges[0].to)?;
            Some((friend, ties_of(edges)))
        })
    }

    /// All that their links to `friend` say.
    pub(crate) fn ties_to(self, friend: Self) -> Ties {
        let edges = self.tables().edges(self.id).iter();
        let to_friend = edges.filter(|edge| edge.to == friend.id);
        ties_of(to_friend)
    }

    /// Everyone in the circle who links to them, the most trusted first.
    pub(crate) fn linked_by(self) -> impl Iterator<Item = Self> + Clone {
        let linkers = self.tables().linkers(self.id).iter();
        linkers.filter_map(move |&linker| self.view.if_selected(linker))
    }

    /// Who makes the last link of [`Self::chain`].
    pub(crate) fn reached_through(self) -> Option<Self> {
        let via = self.row().via;
        (via != self.id).then(|| self.view.person(via))
    }

    /// The last link of [`Self::chain`].
    pub(crate) fn strongest_tie(self) -> Option<Tie<'c>> {
        let from = self.reached_through()?;
        Some(from.tie(&self.tables().edges(from.id)[self.row().via_edge as usize]))
    }

    /// The chain of links from a seed that brings them the most trust. It is empty for a seed.
    pub fn chain(self) -> Vec<Tie<'c>> {
        let inward = std::iter::successors(self.strongest_tie(), |tie| tie.from.strongest_tie());
        let mut chain: Vec<_> = inward.collect();
        chain.reverse();
        chain
    }

    /// One of their pages, or their home page in its place if this audience may not see its URL.
    pub(crate) fn as_source<'u>(self, page: &'u Address) -> &'u Address
    where
        'c: 'u,
    {
        if self.view.shows_url(page) {
            page
        } else {
            self.home()
        }
    }

    fn tie(self, edge: &EdgeRow) -> Tie<'c> {
        Tie {
            from: self,
            to: self.view.person(edge.to),
            ties: ties_of([edge]),
            is_private: edge.ties & IS_PRIVATE != 0,
            page: self.as_source(self.tables().address(edge.page)),
        }
    }
}

/// All that these edges say.
fn ties_of<'e>(edges: impl IntoIterator<Item = &'e EdgeRow>) -> Ties {
    let ties = edges
        .into_iter()
        .map(|edge| Ties::from_bits_truncate(edge.ties));
    ties.collect()
}
