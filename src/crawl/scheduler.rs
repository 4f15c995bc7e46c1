//! What to fetch next. It makes no request, so tests can run it in any order.

use super::url_states::UrlStates;
use super::{FetchReport, Freshness, Progress, Settings};
use crate::address::Address;
use crate::plan::{Overrides, PageRequest, Planner, Purpose, UrlId};
use crate::store::{FrontierChanges, FrontierEntry, StateError, Store};

/// A URL to fetch now.
pub(super) struct Job {
    pub id: UrlId,
    pub url: Address,
    pub purpose: Purpose,
}

pub(super) struct Scheduler<'a> {
    planner: Planner,
    urls: UrlStates<'a>,
    has_page_budget: bool,
}

impl<'a> Scheduler<'a> {
    pub fn new(
        store: &'a Store,
        settings: &Settings,
        overrides: Overrides,
        freshness: Freshness,
    ) -> Self {
        Self {
            urls: UrlStates::new(store, settings, &overrides, freshness),
            planner: Planner::new(&settings.scope, overrides),
            has_page_budget: settings.scope.max_pages.is_some(),
        }
    }

    /// Takes up the frontier that an earlier run left, so that fetching starts at once. The planner
    /// catches up meanwhile, over the stored pages.
    pub fn restore(&mut self, frontier: Vec<FrontierEntry>) -> Result<(), StateError> {
        // A budget goes to URLs in the planner's order, so there it must find them all again.
        if self.has_page_budget {
            return Ok(());
        }
        for entry in frontier {
            self.urls.restore(PageRequest {
                id: self.planner.intern(&entry.url),
                url: &entry.url,
                purpose: Purpose {
                    least_zone: entry.least_zone,
                    flags: entry.flags,
                    is_check: entry.is_check,
                },
                hops: entry.hops,
            })?;
        }
        Ok(())
    }

    /// Runs up to `limit` of the planner's tasks, which queue the URLs that they need.
    pub fn plan(&mut self, limit: usize) -> Result<(), StateError> {
        self.planner.advance(&mut self.urls, limit)
    }

    /// Whether planning can get further without any new answer.
    pub fn has_planning(&self) -> bool {
        self.planner.has_work()
    }

    pub fn is_done(&self) -> bool {
        !self.has_planning() && self.urls.frontier.is_empty()
    }

    /// False if [`Self::next_job`] is sure to find nothing.
    pub fn may_have_job(&self) -> bool {
        // With a budget, stored pages are all counted before any of it is spent on new ones.
        let must_plan_first = self.has_page_budget && self.has_planning();
        !must_plan_first && self.urls.frontier.may_have_ready()
    }

    /// The nearest URL whose host has room for it. [`Self::complete`] must follow.
    pub fn next_job(&mut self) -> Option<Job> {
        while self.may_have_job() {
            let id = self.urls.frontier.claim(&self.planner.urls)?;
            let url = self.planner.urls.address(id);
            if let Some(purpose) = self.urls.begin_fetch(id) {
                return Some(Job {
                    id,
                    url: url.clone(),
                    purpose,
                });
            }
            // The budget is spent, so whatever waits for this URL must go on without it.
            self.urls.frontier.complete(url);
            self.planner.arrived(id);
        }
        None
    }

    /// Says that a job's answer is in the store, if it had one worth storing.
    pub fn complete(&mut self, id: UrlId, report: &FetchReport) {
        self.urls.frontier.complete(self.planner.urls.address(id));
        self.urls.end_fetch(id, report);
        self.planner.arrived(id);
    }

    /// Counts a fetch that was not one of its jobs.
    pub fn count(&mut self, report: &FetchReport) {
        self.urls.progress.count_fetch(report);
    }

    /// Says that a person's page leads to more than it did.
    pub fn expand_again(&mut self, url: &Address) {
        self.planner.expand_again(url);
    }

    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub fn address(&self, id: UrlId) -> &Address {
        self.planner.urls.address(id)
    }

    pub fn take_frontier_changes(&mut self) -> FrontierChanges {
        self.urls.take_frontier_changes(&self.planner.urls)
    }

    pub fn busiest_hosts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.urls.frontier.busiest_hosts()
    }

    pub fn progress(&self) -> Progress {
        Progress {
            people: self.planner.people(),
            has_read_seed: self.planner.has_read_seed,
            queued: self.urls.frontier.len(),
            ..self.urls.progress.clone()
        }
    }
}
