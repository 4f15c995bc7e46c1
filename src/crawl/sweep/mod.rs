//! Reading more of each member's own site.
//!
//! Sweeps go in rounds. A round starts when the crawl has nothing else to do, and takes the members
//! whose sites have not been swept.

#[cfg(feature = "sweep")]
mod reader;
#[cfg(feature = "sweep")]
mod site;

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use foldhash::HashSet;
use futures_util::FutureExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;

use super::{FetchReport, Worker};
use crate::address::{Address, Zone};
use crate::circle::{Circle, Inputs};
use crate::plan::{Exclusions, Overrides, Scope};
use crate::store::columns::Columns;
use crate::store::{StateError, Sweep};

const SITES_AT_ONCE: usize = 1024;
const SHUTDOWN_POLL: Duration = Duration::from_millis(1);

#[cfg_attr(
    not(feature = "sweep"),
    expect(dead_code, reason = "no site is walked")
)]
pub(super) enum SweepNews {
    Fetched(Address, FetchReport),
    /// The site with this home page has been read as far as it will be in this run.
    SiteDone(Address),
}

/// What the walks of all sites share.
#[cfg_attr(
    not(feature = "sweep"),
    expect(dead_code, reason = "no site is walked")
)]
struct Shared {
    worker: Arc<Worker>,
    exclusions: Exclusions,
    news: UnboundedSender<SweepNews>,
}

#[cfg_attr(
    not(feature = "sweep"),
    expect(dead_code, reason = "no site is walked")
)]
struct Site {
    home: Address,
    least_zone: Zone,
    sweep: Sweep,
}

#[cfg(not(feature = "sweep"))]
impl Site {
    async fn walk(self, _: Arc<Shared>) -> Result<(), StateError> {
        unreachable!("a build without the feature refuses to start a crawl that sweeps")
    }
}

pub(super) struct Sweeps {
    shared: Arc<Shared>,
    scope: Scope,
    overrides: Overrides,
    /// The home pages that this run has looked at.
    seen: HashSet<Address>,
    waiting: VecDeque<Site>,
    /// Each gives its site's home page when it ends.
    walks: JoinSet<Result<Address, StateError>>,
    news: UnboundedReceiver<SweepNews>,
}

impl Sweeps {
    pub fn new(worker: Arc<Worker>, scope: &Scope, overrides: Overrides) -> Self {
        let (sender, news) = unbounded_channel();
        Self {
            shared: Arc::new(Shared {
                worker,
                exclusions: Exclusions::of(scope, &overrides),
                news: sender,
            }),
            scope: scope.clone(),
            overrides,
            seen: HashSet::default(),
            waiting: VecDeque::new(),
            walks: JoinSet::new(),
            news,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.walks.is_empty() && self.news.is_empty()
    }

    /// Starts on the sites that are left, the most trusted member's first.
    pub fn start_round(&mut self) -> Result<(), StateError> {
        if self.scope.sweep == 0 || self.scope.offline {
            return Ok(());
        }
        let inputs = Inputs::new(
            &self.shared.worker.store,
            self.scope.clone(),
            self.overrides.clone(),
        );
        let circle = Circle::new(
            Columns::in_memory(|out| inputs.build(out))?,
            inputs.scope,
            inputs.overrides,
        );
        for person in circle.people() {
            let home = person.home();
            if person.problem().is_none()
                && !home.is_on_platform()
                && self.seen.insert(home.clone())
                && let Some(site) = self.unfinished_site(home)?
            {
                self.waiting.push_back(site);
            }
        }
        self.start_walks();
        Ok(())
    }

    /// `None` at once if it is idle. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Result<SweepNews, StateError>> {
        if self.is_idle() {
            return None;
        }
        tokio::select! {
            biased;
            news = self.news.recv() => news.map(Ok),
            Some(joined) = self.walks.join_next() => {
                self.start_walks();
                let walked = joined.expect("a walk catches its panics");
                Some(walked.map(SweepNews::SiteDone))
            }
        }
    }

    pub async fn shut_down(&mut self) {
        self.walks.shutdown().await;
        // spider fetches in tasks of its own, which are now cancelled, but one may still be storing
        // an answer. Each holds `shared` until it ends.
        while Arc::strong_count(&self.shared) > 1 {
            tokio::time::sleep(SHUTDOWN_POLL).await;
        }
    }

    fn unfinished_site(&self, home: &Address) -> Result<Option<Site>, StateError> {
        let store = &self.shared.worker.store;
        let Some(record) = store.get(home)? else {
            return Ok(None);
        };
        if record.is_clear_no() || record.is_stale() {
            return Ok(None);
        }
        let freshness = self.shared.worker.freshness;
        let sweep = match store.sweep(home)? {
            Some(sweep) if sweep.limit == self.scope.sweep && freshness.is_recent(sweep.time) => {
                sweep
            }
            _ => Sweep {
                limit: self.scope.sweep,
                time: SystemTime::now(),
                pages: Vec::new(),
                queue: vec![home.clone()],
            },
        };
        if sweep.queue.is_empty() {
            return Ok(None);
        }
        Ok(Some(Site {
            home: home.clone(),
            least_zone: record.zone,
            sweep,
        }))
    }

    fn start_walks(&mut self) {
        while self.walks.len() < SITES_AT_ONCE
            && let Some(site) = self.waiting.pop_front()
        {
            let home = site.home.clone();
            // A fault of ours or spider's costs only the rest of that site.
            let walk = AssertUnwindSafe(site.walk(self.shared.clone())).catch_unwind();
            self.walks.spawn(async move {
                walk.await.unwrap_or(Ok(()))?;
                Ok(home)
            });
        }
    }
}
