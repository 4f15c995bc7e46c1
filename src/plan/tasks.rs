//! The work that the planner has left: nearest first, and set aside while it waits for pages.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::UrlId;
use crate::address::Zone;
use crate::collections::NearestFirst;

/// Each can be run again at any time, and gets further as more answers arrive.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Task {
    /// Find the pages of whoever a seed or friend link leads to.
    Explore(UrlId),
    /// Follow the friend links and lists of a person's page.
    Expand(UrlId),
    /// Read a page for its data.
    Read(UrlId),
    /// Find whom a URL means that the user gave as a seed.
    Seed(UrlId),
    /// The same for one that they gave as a link of their own.
    PrivateLink(UrlId),
    /// Read the feed that a person's page announces.
    Feed(UrlId),
    /// Read the feed that a list gives for a site, if the site announces none.
    ListedFeed {
        site: UrlId,
        feed: UrlId,
        least_zone: Zone,
    },
}

impl Task {
    pub fn url(self) -> UrlId {
        match self {
            Self::Explore(url)
            | Self::Expand(url)
            | Self::Read(url)
            | Self::Seed(url)
            | Self::PrivateLink(url)
            | Self::Feed(url)
            | Self::ListedFeed { site: url, .. } => url,
        }
    }
}

/// A task that waits for more pages than this is run again only each time their number halves.
/// Running it for every page would be quadratic.
const FEW_PAGES: u32 = 16;

#[derive(Default)]
pub(super) struct TaskQueue {
    ready: NearestFirst<Task>,
    /// Each task after a URL that it waits for.
    waiting: BTreeSet<(UrlId, Task)>,
    /// How many URLs each task waits for.
    awaited: HashMap<Task, u32>,
}

impl TaskQueue {
    pub fn push(&mut self, hops: u32, task: Task) {
        self.ready.push(hops, task);
    }

    pub fn pop(&mut self) -> Option<Task> {
        self.ready.pop().map(|(_, task)| task)
    }

    /// Whether no task is ready. Some may still be waiting.
    pub fn is_empty(&self) -> bool {
        self.ready.is_empty()
    }

    pub fn is_waiting(&self, task: Task) -> bool {
        self.awaited.contains_key(&task)
    }

    pub fn wait(&mut self, task: Task, url: UrlId) {
        if self.waiting.insert((url, task)) {
            *self.awaited.entry(task).or_default() += 1;
        }
    }

    /// The tasks that are worth running again now that `url` has arrived.
    pub fn wake(&mut self, url: UrlId) -> Vec<Task> {
        let least_task = Task::Explore(UrlId::from(0));
        let next_url = UrlId::from(usize::from(url) + 1);
        let waiting_for_url = (url, least_task)..(next_url, least_task);

        let mut due = Vec::new();
        for (_, task) in self.waiting.extract_if(waiting_for_url, |_| true) {
            let left = self.awaited.remove(&task).unwrap_or(1) - 1;
            if left > 0 {
                self.awaited.insert(task, left);
            }
            if left <= FEW_PAGES || left.is_power_of_two() {
                due.push(task);
            }
        }
        due
    }
}
