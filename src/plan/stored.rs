//! The stored pages: as a source for the planner, and then as far as the planner read them.

use foldhash::HashSet;

use super::{
    Answer, Exclusions, Lookup, Overrides, PageRequest, PageSource, Planner, Purpose,
    RedirectChain, Scope, UrlId,
};
use crate::address::{Address, Zone};
use crate::store::{Record, StateError, Store};

/// With no network to redirect from it, another spelling stands in for a URL that is not stored.
pub(crate) fn stored_record(
    store: &Store,
    url: &Address,
    offline: bool,
) -> Result<Option<Record>, StateError> {
    if offline {
        store.get_in_any_spelling(url)
    } else {
        store.get(url)
    }
}

/// A source that fetches nothing.
pub(crate) struct StoredPages<'a> {
    store: &'a Store,
    offline: bool,
    exclusions: Exclusions,
    max_pages: Option<usize>,
    /// The URLs that count against `max_pages`.
    counted: HashSet<UrlId>,
}

impl<'a> StoredPages<'a> {
    pub fn new(store: &'a Store, scope: &Scope, overrides: &Overrides) -> Self {
        Self {
            store,
            offline: scope.offline,
            exclusions: Exclusions::of(scope, overrides),
            max_pages: scope.max_pages,
            counted: HashSet::default(),
        }
    }

    /// Counts a URL against the page budget, once. Returns false if there is none left.
    fn spend_budget(&mut self, id: UrlId) -> bool {
        let Some(max_pages) = self.max_pages else {
            return true;
        };
        if self.counted.len() < max_pages {
            self.counted.insert(id);
        }
        self.counted.contains(&id)
    }
}

impl PageSource for StoredPages<'_> {
    fn get(&mut self, request: PageRequest) -> Result<Answer, StateError> {
        if !self.exclusions.contains(request.url)
            && let Some(record) = stored_record(self.store, request.url, self.offline)?
            && !record.was_refused_needlessly(request.purpose.least_zone)
            && self.spend_budget(request.id)
        {
            return Ok(Answer::Ready(record));
        }
        Ok(Answer::Missing)
    }

    fn store(&self) -> &Store {
        self.store
    }
}

/// The pages that a finished planner read. No other stored page counts, so that an earlier and
/// wider crawl changes nothing.
#[derive(Clone, Copy)]
pub(crate) struct PlannedPages<'a> {
    pub planner: &'a Planner,
    pub store: &'a Store,
}

impl<'a> PlannedPages<'a> {
    /// The record of a URL, if the planner took it for a person's own page.
    pub fn own_page(self, id: UrlId) -> Result<Option<Record>, StateError> {
        if self.planner.facts[id].role.is_none() {
            return Ok(None);
        }
        self.store.get(self.planner.urls.address(id))
    }

    /// Where the seeds and friend links to a URL end up.
    pub fn follow_link(mut self, id: UrlId) -> Result<RedirectChain<'a>, StateError> {
        let least_zone = self.planner.facts[id].linked.unwrap_or(Zone::ANY);
        self.follow(self.planner.urls.address(id), Purpose::page(least_zone))
    }
}

impl Lookup for PlannedPages<'_> {
    fn get(&mut self, url: &Address, _: Purpose) -> Result<Answer, StateError> {
        let id = self.planner.urls.find(url);
        if !id.is_some_and(|id| self.planner.facts[id].was_read) {
            return Ok(Answer::Missing);
        }
        stored_record(self.store, url, self.planner.offline).map(Answer::from_stored)
    }

    fn is_blocked(&self, url: &Address) -> bool {
        self.planner.overrides.blocks(url)
    }

    fn swept(&self, home: &Address) -> Result<Vec<(Address, Record)>, StateError> {
        let mut pages = self.store.swept(home, self.planner.sweep)?;
        pages.retain(|(url, _)| !self.is_blocked(url));
        Ok(pages)
    }
}
