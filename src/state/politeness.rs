//! What a state knows of how to behave, for every command that fetches.

use std::sync::Arc;
use std::time::SystemTime;

use super::{CrawlError, State};
use crate::address::Address;
use crate::fetch::robots::Robots;
use crate::fetch::{Fetcher, Network, PolitenessStore};
use crate::plan::{Exclusions, Scope};
use crate::store::{PacingFile, StateError, Store};

pub(super) struct Politeness {
    /// A reader's keeps new robots rules only in memory.
    store: Arc<Store>,
    pacing: PacingFile,
    exclusions: Exclusions,
}

impl State {
    /// For the commands that fetch without storing pages. The state need not exist.
    pub(crate) fn fetcher(&self, network: &Network) -> Result<Fetcher, CrawlError> {
        Ok(Fetcher::new(network, self.politeness_for_reader()?)?)
    }

    /// `None` if there is no state.
    pub(super) fn politeness_for_reader(
        &self,
    ) -> Result<Option<Arc<dyn PolitenessStore>>, StateError> {
        if !self.folder.has_pages() {
            return Ok(None);
        }
        let scope = self.scope()?;
        self.politeness(Store::open(&self.folder)?.into(), &scope)
            .map(Some)
    }

    pub(super) fn politeness(
        &self,
        store: Arc<Store>,
        scope: &Scope,
    ) -> Result<Arc<dyn PolitenessStore>, StateError> {
        Ok(Arc::new(Politeness {
            store,
            pacing: PacingFile::open(&self.folder)?,
            exclusions: Exclusions::of(scope, &self.overrides()?),
        }))
    }
}

impl PolitenessStore for Politeness {
    fn robots(&self, origin: &str) -> Option<(Robots, SystemTime)> {
        self.store.robots(origin)
    }

    fn keep_robots(&self, origin: &str, robots: &Robots) {
        self.store.keep_robots(origin, robots);
    }

    fn pause(&self, host: &str) -> Option<SystemTime> {
        self.pacing.pause(host).max(self.store.pause(host))
    }

    fn keep_pause(&self, host: &str, until: SystemTime) {
        self.pacing.keep_pause(host, until);
    }

    fn last_active(&self) -> Option<SystemTime> {
        self.pacing.last_active
    }

    fn note_request(&self) {
        self.pacing.note_request();
    }

    fn is_barred(&self, url: &Address) -> bool {
        self.exclusions.contains(url) || self.store.is_forgotten(url)
    }
}
