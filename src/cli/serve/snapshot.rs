//! The circle as the server has it, built anew when the state changes.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::sparql::Workers;
use crate::circle::View;
use crate::cli::circle_output::Part;
use crate::output::map;
use crate::output::trouble::rfc_3339;
use crate::store::columns::Stamp;
use crate::{Audience, Circle, State, StateError, Status};

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// The wait after building a circle, as a multiple of the time that took, so that a running crawl
/// keeps most of the machine.
const REST: u32 = 4;

pub(super) struct Snapshot {
    circle: Circle,
    pub part: Part,
    /// Tells a page whether it shows this snapshot.
    pub version: String,
    map: OnceLock<Value>,
    statuses: OnceLock<BTreeMap<Status, usize>>,
    /// They have loaded the state as it was at this snapshot, or later.
    pub workers: Workers,
}

impl Snapshot {
    fn of(state: &State, part: Part) -> Result<Arc<Self>, StateError> {
        Ok(Arc::new(Self {
            circle: part.of_state(state)?,
            part,
            version: format!("{:x}", fastrand::u64(..)),
            map: OnceLock::new(),
            statuses: OnceLock::new(),
            workers: Workers::new(state.path(), part),
        }))
    }

    pub fn view(&self) -> View<'_> {
        self.circle.view(self.part.audience())
    }

    pub fn map(&self) -> &Value {
        self.map.get_or_init(|| map::data(self.view()))
    }

    pub fn statuses(&self) -> &BTreeMap<Status, usize> {
        self.statuses.get_or_init(|| {
            let mut statuses = BTreeMap::new();
            for person in self.view().people() {
                *statuses.entry(person.status()).or_default() += 1;
            }
            statuses
        })
    }
}

struct Latest {
    snapshot: Arc<Snapshot>,
    /// Why the state cannot be read now, so that the snapshot is out of date.
    problem: Option<String>,
}

/// Keeps the newest snapshot of a state, until it is dropped.
pub(crate) struct Follower {
    state: State,
    latest: Arc<Mutex<Latest>>,
}

impl Follower {
    /// If the state later cannot be read, `complain` hears why and the last snapshot stays.
    pub fn start(
        state: State,
        part: Part,
        complain: impl Fn(&str) + Send + 'static,
    ) -> Result<Self, StateError> {
        let stamp = state.stamp().ok();
        let latest = Arc::new(Mutex::new(Latest {
            snapshot: Snapshot::of(&state, part)?,
            problem: None,
        }));
        let (followed, shared) = (state.clone(), Arc::downgrade(&latest));
        std::thread::spawn(move || follow(&followed, part, stamp, &shared, complain));
        Ok(Self { state, latest })
    }

    pub(super) fn current(&self) -> Arc<Snapshot> {
        self.latest.lock().unwrap().snapshot.clone()
    }

    /// How the crawls stand. The public is told that something is wrong, but not what, since that
    /// may name files and people.
    pub(super) fn state_status(&self) -> Value {
        let is_public = self.current().part.audience() == Audience::Public;
        let told = |cause: String| {
            if is_public {
                "see the server's log".into()
            } else {
                cause
            }
        };
        let summary = self.state.summary().ok();
        let is_running = self.state.is_in_use();
        let last_finished = self.state.last_finished().ok().flatten();
        json!({
            "running": is_running,
            "interrupted": !is_running && summary.as_ref().is_some_and(|summary| !summary.is_finished),
            "last_finished": last_finished.and_then(rfc_3339),
            "failed": summary.and_then(|summary| summary.failure).map(told),
            "problem": self.latest.lock().unwrap().problem.clone().map(told),
        })
    }
}

fn follow(
    state: &State,
    part: Part,
    mut stamp: Option<Stamp>,
    shared: &Weak<Mutex<Latest>>,
    complain: impl Fn(&str),
) {
    while let Some(latest) = shared.upgrade() {
        let began = Instant::now();
        let new_stamp = state.stamp().ok();
        if new_stamp != stamp {
            stamp = new_stamp;
            match Snapshot::of(state, part) {
                Ok(snapshot) => {
                    let new = Latest {
                        snapshot,
                        problem: None,
                    };
                    // Freeing a large snapshot takes a while, so the lock is released first.
                    let old = std::mem::replace(&mut *latest.lock().unwrap(), new);
                    drop(old);
                }
                Err(error) => {
                    complain(&error.to_string());
                    latest.lock().unwrap().problem = Some(error.to_string());
                }
            }
        }
        let rest = if state.is_in_use() {
            began.elapsed() * REST
        } else {
            Duration::ZERO
        };
        std::thread::sleep(LOOK_INTERVAL.max(rest));
    }
}
