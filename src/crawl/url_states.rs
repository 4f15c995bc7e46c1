//! For each URL that the planner wants: use what is stored, fetch it, or leave it.

use typed_index_collections::TiVec;

use super::frontier::Frontier;
use super::{FetchReport, Freshness, Progress, Settings};
use crate::address::Zone;
use crate::extract::ExtractFlags;
use crate::plan::{
    Answer, Exclusions, Overrides, PageRequest, PageSource, Purpose, UrlId, Urls, stored_record,
};
use crate::store::{FrontierChanges, FrontierEntry, FrontierKey, Record, StateError, Store};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    New,
    /// Its stored record is used.
    Reused,
    Queued,
    Fetching,
    Fetched,
    /// The page budget was spent before its turn.
    OverBudget,
}

#[derive(Clone, Copy)]
struct UrlState {
    stage: Stage,
    /// All that it has been queued for.
    purpose: Purpose,
    counts_against_budget: bool,
    /// sled has it in the frontier, or is about to be told to.
    is_in_stored_frontier: bool,
}

impl UrlState {
    const NEW: Self = Self {
        stage: Stage::New,
        // Merging this with any purpose gives that purpose.
        purpose: Purpose {
            least_zone: Zone::Public,
            flags: ExtractFlags::empty(),
            is_check: true,
        },
        counts_against_budget: false,
        is_in_stored_frontier: false,
    };
}

/// How the frontier differs from what sled was last told.
struct Unsaved {
    /// sled still has the frontier of the run before.
    is_first: bool,
    visited: Vec<UrlId>,
    /// Each with its hops.
    found: Vec<(UrlId, u32)>,
}

pub(super) struct UrlStates<'a> {
    pub frontier: Frontier,
    pub progress: Progress,
    store: &'a Store,
    states: TiVec<UrlId, UrlState>,
    exclusions: Exclusions,
    freshness: Freshness,
    offline: bool,
    /// How many more URLs may be read.
    budget: usize,
    unsaved: Unsaved,
}

impl<'a> UrlStates<'a> {
    pub fn new(
        store: &'a Store,
        settings: &Settings,
        overrides: &Overrides,
        freshness: Freshness,
    ) -> Self {
        Self {
            frontier: Frontier::new(settings.network.per_host),
            progress: Progress::default(),
            store,
            states: TiVec::new(),
            exclusions: Exclusions::of(&settings.scope, overrides),
            freshness,
            offline: settings.scope.offline,
            budget: settings.scope.max_pages.unwrap_or(usize::MAX),
            unsaved: Unsaved {
                is_first: true,
                visited: Vec::new(),
                found: Vec::new(),
            },
        }
    }

    /// Queues a URL that an earlier run had queued, unless its answer was stored just before a
    /// kill.
    pub fn restore(&mut self, request: PageRequest) -> Result<(), StateError> {
        if self.state(request.id).stage == Stage::New && !self.is_barred(request) {
            let record = self.store.get(request.url)?;
            if self.needs_fetch(request, record.as_ref()) {
                self.queue(request);
            }
        }
        Ok(())
    }

    /// What a claimed URL is to be fetched for. `None` if the budget is spent.
    pub fn begin_fetch(&mut self, id: UrlId) -> Option<Purpose> {
        if !self.spend_budget(id) {
            self.uncount_check(id);
            return None;
        }
        self.states[id].stage = Stage::Fetching;
        Some(self.states[id].purpose)
    }

    pub fn end_fetch(&mut self, id: UrlId, report: &FetchReport) {
        self.states[id].stage = Stage::Fetched;
        self.uncount_check(id);
        self.progress.count_fetch(report);
        // A URL that its host put off was not visited, and so stays in sled's frontier.
        if !report.is_put_off() {
            self.states[id].is_in_stored_frontier = false;
            self.unsaved.visited.push(id);
        }
    }

    pub fn take_frontier_changes(&mut self, urls: &Urls) -> FrontierChanges {
        let key = |id: UrlId| FrontierKey::from(usize::from(id));
        let mut changes = FrontierChanges {
            replaces_all: std::mem::take(&mut self.unsaved.is_first),
            visited: self.unsaved.visited.drain(..).map(key).collect(),
            found: Vec::new(),
        };
        // A URL may have been found, visited and found again since the last time.
        let mut is_new = foldhash::HashSet::default();
        for (id, hops) in self.unsaved.found.drain(..) {
            let UrlState {
                purpose,
                is_in_stored_frontier,
                ..
            } = self.states[id];
            if is_in_stored_frontier && is_new.insert(id) {
                let entry = FrontierEntry {
                    url: urls.address(id).clone(),
                    hops,
                    least_zone: purpose.least_zone,
                    flags: purpose.flags,
                    is_check: purpose.is_check,
                };
                changes.found.push((key(id), entry));
            }
        }
        changes
    }

    fn state(&mut self, id: UrlId) -> UrlState {
        if id >= self.states.next_key() {
            self.states.resize(usize::from(id) + 1, UrlState::NEW);
        }
        self.states[id]
    }

    fn is_barred(&self, request: PageRequest) -> bool {
        self.exclusions.contains(request.url) || self.store.is_forgotten(request.url)
    }

    fn needs_fetch(&self, request: PageRequest, record: Option<&Record>) -> bool {
        let state = self.states[request.id];
        let was_tried = state.stage == Stage::Fetched && state.purpose.covers(request.purpose);
        if self.offline || was_tried {
            return false;
        }
        let Some(record) = record else {
            return true;
        };
        let is_usable = || {
            self.freshness.holds_for(record) && record.obeys_robots && !self.leads_to_outage(record)
        };
        (state.stage == Stage::New && !is_usable())
            || !record.flags.contains(request.purpose.flags)
            || record.was_refused_needlessly(request.purpose.least_zone)
    }

    /// Such a redirect may be part of the outage, as one to a challenge is.
    fn leads_to_outage(&self, record: &Record) -> bool {
        // An error in reading comes up again when the planner follows the redirect.
        record.redirect().is_some()
            && self
                .store
                .end_of(record)
                .is_ok_and(|end| end.is_some_and(|end| end.is_outage()))
    }

    fn queue(&mut self, request: PageRequest) {
        let state = &mut self.states[request.id];
        state.stage = Stage::Queued;
        state.purpose = state.purpose.merge(request.purpose);
        if state.purpose.is_check {
            self.progress.queued_checks += 1;
        }
        if !state.is_in_stored_frontier {
            state.is_in_stored_frontier = true;
            self.unsaved.found.push((request.id, request.hops));
        }
        self.frontier.add(request.id, request.hops);
    }

    /// Widens what a queued URL will be fetched for.
    fn add_purpose(&mut self, request: PageRequest) {
        if !request.purpose.is_check {
            self.uncount_check(request.id);
        }
        let purpose = &mut self.states[request.id].purpose;
        *purpose = purpose.merge(request.purpose);
    }

    fn uncount_check(&mut self, id: UrlId) {
        if self.states[id].purpose.is_check {
            self.progress.queued_checks -= 1;
        }
    }

    /// Counts a URL against the page budget, once. If there is none left, the URL is left unread.
    fn spend_budget(&mut self, id: UrlId) -> bool {
        let state = &mut self.states[id];
        if state.counts_against_budget {
            return true;
        }
        if self.budget == 0 {
            state.stage = Stage::OverBudget;
            self.progress.over_budget += 1;
            return false;
        }
        state.counts_against_budget = true;
        self.budget -= 1;
        true
    }
}

impl PageSource for UrlStates<'_> {
    fn get(&mut self, request: PageRequest) -> Result<Answer, StateError> {
        let stage = self.state(request.id).stage;
        match stage {
            Stage::New if self.is_barred(request) => return Ok(Answer::Missing),
            Stage::OverBudget => return Ok(Answer::Missing),
            Stage::Fetching => return Ok(Answer::Waiting),
            Stage::Queued => {
                self.add_purpose(request);
                return Ok(Answer::Waiting);
            }
            Stage::New | Stage::Reused | Stage::Fetched => {}
        }

        let record = stored_record(self.store, request.url, self.offline)?;
        if self.needs_fetch(request, record.as_ref()) {
            self.queue(request);
            return Ok(Answer::Waiting);
        }
        let Some(record) = record else {
            return Ok(Answer::Missing);
        };
        if !self.spend_budget(request.id) {
            return Ok(Answer::Missing);
        }
        if stage == Stage::New {
            self.states[request.id].stage = Stage::Reused;
            self.progress.count_reuse(record.failure());
        }
        Ok(Answer::Ready(record))
    }

    fn store(&self) -> &Store {
        self.store
    }
}
