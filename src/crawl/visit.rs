//! Fetching one URL and storing what it says.

use std::sync::Arc;
use std::time::SystemTime;

use super::Settings;
use crate::address::Address;
use crate::circle::Need;
use crate::fetch::{Agent, Failure, Request, Slot, Status, Validators};
use crate::page::EXTRACTOR_VERSION;
use crate::store::{Record, Store};

pub(super) struct Visitor {
    pub agent: Agent,
    store: Arc<Store>,
}

pub(super) struct Visited {
    pub failure: Option<Failure>,
    /// It failed, and what was stored before stays.
    pub is_kept: bool,
}

impl Visitor {
    pub fn new(agent: Agent, store: Arc<Store>, _: &Settings) -> Self {
        Self { agent, store }
    }

    pub async fn visit(&self, url: Address, need: Need, mut slot: Slot) -> Visited {
        let old = self.store.get(&url);
        let mut request = Request::new(url, need.floor, need.reading.wanted());
        if let Some(old) =
            old.as_ref().filter(|old| old.extractor == EXTRACTOR_VERSION && old.reading.contains(need.reading))
        {
            request.validators = old.validators.clone();
        }
        let answer = self.agent.get(&request, &mut slot).await;
        let (new, old) = match (answer, old) {
            (Ok(response), Some(old)) if response.status == 304 && request.validators != Validators::default() => {
                (Record { fetched: SystemTime::now(), space: response.space, ..old }, None)
            }
            (Ok(response), old) => (Record::of_response(&request.url, &response, need.reading, |_| String::new()), old),
            (Err(failure), old) => (Record::of_failure(failure), old),
        };
        self.keep(&request.url, new, old)
    }

    /// Records that reading a page panicked, so that a fault of ours costs only that page.
    pub fn give_up(&self, url: &Address) -> Visited {
        self.keep(url, Record::of_failure(Failure::unreachable("an internal error")), self.store.get(url))
    }

    fn keep(&self, url: &Address, new: Record, old: Option<Record>) -> Visited {
        let visited =
            Visited { failure: new.failure().cloned(), is_kept: old.is_some_and(|old| new.is_outage_after(&old)) };
        if !visited.is_kept && !new.has_failed(Status::Pending) {
            self.store.put(url, new);
        }
        visited
    }
}
