//! Which pages the stored ones lead to. The planner asks a [`PageSource`] for pages, and does no
//! I/O itself.
//!
//! **The invariant:** the plan only grows. A URL that is wanted stays wanted, hops only fall, and
//! groups only merge. So it ends the same in whatever order answers come, and the crawl can follow
//! it as they arrive, without waiting for one level to finish. The circle runs the same planner
//! over the store, and alone applies the rules that can take a page away from someone.
//!
//! For example, at depth 2, Ada links to Bo and to Cy's profile, and Bo links to Cy's site. If Bo
//! answers first, Cy's site is at 2 hops, so its friends are not followed. Then the profile answers
//! and proves to be Cy's. The two groups merge at 1 hop, and the site's friends are followed after
//! all, just as if the profile had answered first.

mod budget;
mod exclusions;
mod explore;
mod files;
mod groups;
mod links;
mod lookup;
mod overrides;
mod redirects;
mod scope;
mod stored;
mod subpages;
mod tasks;
mod urls;

use std::collections::BTreeMap;

use typed_index_collections::TiVec;

use crate::address::{Address, Zone};
use crate::extract::Ties;
use crate::store::{Record, StateError, Store};
use budget::RequestBudget;
pub(crate) use exclusions::Exclusions;
use explore::OwnPage;
pub(crate) use files::{FeedCheck, check_feed, feed_of, feed_rank, resolve_given};
pub(crate) use groups::Groups;
pub(crate) use links::{LinkReader, OutgoingLink, Role};
pub(crate) use lookup::{Answer, Lookup, Purpose};
pub(crate) use overrides::Overrides;
pub(crate) use redirects::{RedirectChain, RedirectPolicy};
pub use scope::{Label, Scope};
pub(crate) use stored::{PlannedPages, StoredPages, stored_record};
use tasks::{Task, TaskQueue};
pub(crate) use urls::{KeyId, UrlId, Urls};

/// Where the planner gets pages: from the store, or from the store and the web.
pub(crate) trait PageSource {
    fn get(&mut self, request: PageRequest) -> Result<Answer, StateError>;
    fn store(&self) -> &Store;
}

#[derive(Clone, Copy)]
pub(crate) struct PageRequest<'a> {
    pub id: UrlId,
    pub url: &'a Address,
    pub purpose: Purpose,
    /// How far from a seed the person is whom it is wanted for.
    pub hops: u32,
}

/// What the planner has learnt of one URL.
#[derive(Clone, Copy, Default)]
pub(crate) struct UrlFacts {
    /// The planner read its record, so the circle may too.
    pub was_read: bool,
    pub is_seed: bool,
    /// If a seed or a friend link leads here, the least zone that any of those allows.
    pub linked: Option<Zone>,
    /// Its answer is a redirect.
    pub has_moved: bool,
    /// If it may be a person's own page, in what role.
    pub role: Option<Role>,
    is_explored: bool,
    /// Its feed has been asked for.
    gives_feed: bool,
    /// Whether its friend links have been looked at since it got that role.
    is_expanded: bool,
}

pub(crate) struct Planner {
    pub urls: Urls,
    pub facts: TiVec<UrlId, UrlFacts>,
    pub groups: Groups,
    pub overrides: Overrides,
    /// Whether any seed has led to a page that is not stale.
    pub has_read_seed: bool,
    tasks: TaskQueue,
    depth: u32,
    follow: Ties,
    labels: BTreeMap<Address, Label>,
    sweep: usize,
    offline: bool,
}

impl Planner {
    pub fn new(scope: &Scope, overrides: Overrides) -> Self {
        let mut planner = Self {
            urls: Urls::default(),
            facts: TiVec::new(),
            groups: Groups::default(),
            overrides,
            has_read_seed: false,
            tasks: TaskQueue::default(),
            depth: scope.depth,
            follow: scope.follow,
            labels: scope.labels.clone(),
            sweep: scope.sweep,
            offline: scope.offline,
        };
        for seed in &scope.seeds {
            let id = planner.intern(seed);
            planner.tasks.push(0, Task::Seed(id));
        }
        for link in scope.followed_links() {
            let id = planner.intern(link);
            planner.tasks.push(1, Task::PrivateLink(id));
        }
        for page in &scope.read {
            let id = planner.intern(page);
            planner.tasks.push(0, Task::Read(id));
        }
        planner
    }

    /// About how many people there are so far. Some that are one here will turn out to be two.
    pub fn people(&self) -> usize {
        self.groups.reached()
    }

    /// Whether it can get further without any new answer.
    pub fn has_work(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// Runs up to `limit` tasks.
    pub fn advance(&mut self, source: &mut dyn PageSource, limit: usize) -> Result<(), StateError> {
        for _ in 0..limit {
            let Some(task) = self.tasks.pop() else { break };
            self.run(task, source)?;
        }
        Ok(())
    }

    /// Says that a URL which was [`Answer::Waiting`] no longer is.
    pub fn arrived(&mut self, url: UrlId) {
        for task in self.tasks.wake(url) {
            self.schedule(task);
        }
    }

    /// Says that a person's page leads to more than it did, as after a sweep.
    pub fn expand_again(&mut self, url: &Address) {
        let id = self.intern(url);
        self.schedule(Task::Expand(id));
    }

    /// The ID of a URL, which it gets now if it has none.
    pub fn intern(&mut self, url: &Address) -> UrlId {
        let id = self.urls.intern(url);
        if id == self.facts.next_key() {
            self.facts.push(UrlFacts::default());
            self.groups.add(id);
        }
        id
    }

    /// Notes a seed or a friend link that leads to `url`, which is then `hops` from a seed at most.
    pub fn add_link(&mut self, url: &Address, least_zone: Zone, hops: u32) -> UrlId {
        let id = self.intern(url);
        self.join(id, self.urls.key(id).first_url());
        let nearer = self.groups.lower_hops(id, hops);
        self.expand_nearer(nearer);

        // A link from further in may be allowed where the earlier ones were refused.
        let linked = &mut self.facts[id].linked;
        if linked.is_none_or(|known| least_zone < known) {
            *linked = Some(least_zone);
            self.tasks.push(hops, Task::Explore(id));
        }
        id
    }

    fn run(&mut self, task: Task, source: &mut dyn PageSource) -> Result<(), StateError> {
        let url = self.urls.address(task.url()).clone();
        let purpose = Purpose::page(Zone::ANY);
        match task {
            Task::Explore(id) => self.explore(id, &url, source)?,
            Task::Expand(id) => {
                if let Answer::Ready(record) = self.lookup(task, source).get(&url, purpose)? {
                    self.expand(id, &record, source)?;
                }
            }
            Task::Read(_) => {
                self.lookup(task, source).follow(&url, purpose)?;
            }
            Task::Seed(_) | Task::PrivateLink(_) => self.add_given(task, &url, source)?,
            Task::Feed(_) => {
                let mut lookup = self.lookup(task, source);
                if let Answer::Ready(record) = lookup.get(&url, purpose)?
                    && let Some(page) = record.page()
                    && !page.has_opted_out()
                {
                    feed_of(&mut lookup, page, &url, record.zone)?;
                }
            }
            Task::ListedFeed {
                feed, least_zone, ..
            } => {
                let feed = self.urls.address(feed).clone();
                let mut lookup = self.lookup(task, source);
                let chain = lookup.follow(&url, Purpose::page(least_zone))?;
                if chain
                    .page()
                    .is_some_and(|page| page.feeds.is_empty() && !page.has_opted_out())
                {
                    check_feed(&mut lookup, &feed, least_zone)?;
                }
            }
        }
        Ok(())
    }

    /// Adds a seed or a private link.
    fn add_given(
        &mut self,
        task: Task,
        url: &Address,
        source: &mut dyn PageSource,
    ) -> Result<(), StateError> {
        let feed = self.labels.get(url).and_then(|label| label.feed.clone());
        let is_feed = feed.as_ref() == Some(url);
        let Some(given) = resolve_given(&mut self.lookup(task, source), url, Zone::ANY, is_feed)?
        else {
            return Ok(());
        };
        let id = self.add_link(&given.site, given.least_zone, self.hops_of(task));
        // A friend link may have led there first, and a seed is followed further.
        if matches!(task, Task::Seed(_))
            && !std::mem::replace(&mut self.facts[id].is_seed, true)
            && self.facts[id].is_explored
        {
            self.tasks.push(0, Task::Explore(id));
        }
        if let Some(feed) = feed {
            self.add_listed_feed(id, &feed, given.least_zone);
        }
        Ok(())
    }

    fn add_listed_feed(&mut self, site: UrlId, feed: &Address, least_zone: Zone) {
        let feed = self.intern(feed);
        self.schedule(Task::ListedFeed {
            site,
            feed,
            least_zone,
        });
    }

    /// Finds the pages of whoever a seed or friend link leads to, and puts them in its group.
    fn explore(
        &mut self,
        id: UrlId,
        url: &Address,
        source: &mut dyn PageSource,
    ) -> Result<(), StateError> {
        let facts = self.facts[id];
        let purpose = Purpose::page(facts.linked.unwrap_or(Zone::Public));
        let overrides = self.overrides.clone();
        let mut lookup = self.lookup(Task::Explore(id), source);
        let chain = lookup.follow(url, purpose)?;

        let has_moved = !chain.redirects.is_empty();
        let is_seed_blogroll = facts.is_seed && chain.ends_at_blogroll_page();
        let leads_on = facts.is_seed || chain.policy() != RedirectPolicy::Stay;
        let is_read = chain.page().is_some() && !chain.record().is_some_and(Record::is_stale);
        let budget = RequestBudget::after(&chain, facts.is_seed);
        let mut pages = if matches!(chain.answer, Answer::Waiting) {
            Vec::new()
        } else if chain.page().is_some() && leads_on {
            let start = chain.end().clone();
            explore::own_pages(&mut lookup, &overrides, budget, start, chain.into_record())?
        } else {
            explore::own_pages(&mut lookup, &overrides, budget, url.clone(), None)?
        };

        self.facts[id].is_explored = true;
        self.facts[id].has_moved = has_moved;
        self.has_read_seed |= facts.is_seed && is_read;
        if let Some(start) = pages.first_mut() {
            start.role.is_blogroll |= is_seed_blogroll;
        }
        let is_complete = !self.tasks.is_waiting(Task::Explore(id));
        let feed_page = page_with_feed(&pages, is_complete).map(|url| self.intern(url));
        for page in pages {
            self.add_own_page(id, page, source)?;
        }
        if let Some(page) = feed_page
            && !std::mem::replace(&mut self.facts[page].gives_feed, true)
        {
            self.schedule(Task::Feed(page));
        }
        Ok(())
    }

    /// Adds a page to the group of `link`, and follows its friends if that has not been done.
    fn add_own_page(
        &mut self,
        link: UrlId,
        page: OwnPage,
        source: &mut dyn PageSource,
    ) -> Result<(), StateError> {
        let id = self.intern(&page.url);
        self.join(link, id);
        self.join(link, self.urls.key(id).first_url());

        let facts = &mut self.facts[id];
        let Some(record) = page.record else {
            // It could not be read, so the circle will look for the cause as it does for a link.
            facts.linked.get_or_insert(Zone::ANY);
            return Ok(());
        };
        let role = facts.role.map_or(page.role, |known| known.merge(page.role));
        if facts.role != Some(role) {
            facts.role = Some(role);
            facts.is_expanded = false;
        }
        if !facts.is_expanded {
            self.expand(id, &record, source)?;
        }
        Ok(())
    }

    /// Follows the friend links and lists of a person's page, unless they are at the last hop.
    fn expand(
        &mut self,
        id: UrlId,
        record: &Record,
        source: &mut dyn PageSource,
    ) -> Result<(), StateError> {
        self.facts[id].is_expanded = true;
        let hops = self.groups.hops(id);
        let Some(role) = self.facts[id].role else {
            return Ok(());
        };
        if hops >= self.depth {
            return Ok(());
        }

        let url = self.urls.address(id).clone();
        let mut friends = Vec::new();
        let mut reader = LinkReader {
            follow: self.follow,
            reads_lists: true,
            lookup: &mut self.lookup(Task::Expand(id), source),
            emit: |link: OutgoingLink| {
                friends.push((link.to.clone(), link.feed.cloned(), link.least_zone))
            },
        };
        reader.read(&url, record, role)?;
        for (friend, feed, least_zone) in friends {
            let site = self.add_link(&friend, least_zone, hops + 1);
            if let Some(feed) = feed {
                self.add_listed_feed(site, &feed, least_zone);
            }
        }
        Ok(())
    }

    fn join(&mut self, one: UrlId, other: UrlId) {
        let nearer = self.groups.join(one, other);
        self.expand_nearer(nearer);
    }

    /// When pages come nearer to a seed, so do their friends.
    fn expand_nearer(&mut self, nearer: Vec<UrlId>) {
        for id in nearer {
            if self.facts[id].role.is_some() {
                self.schedule(Task::Expand(id));
            }
        }
    }

    fn schedule(&mut self, task: Task) {
        self.tasks.push(self.hops_of(task), task);
    }

    fn hops_of(&self, task: Task) -> u32 {
        match task {
            Task::Read(_) | Task::Seed(_) => 0,
            Task::PrivateLink(_) => 1,
            _ => self.groups.hops(task.url()),
        }
    }

    fn lookup<'a>(&'a mut self, task: Task, source: &'a mut dyn PageSource) -> TaskLookup<'a> {
        TaskLookup {
            hops: self.hops_of(task),
            planner: self,
            source,
            task,
        }
    }
}

/// The page whose feed is the person's. A profile's is read only when they prove to have no other,
/// which spares the few big hosts that a crawl waits for.
fn page_with_feed(pages: &[OwnPage], are_all_known: bool) -> Option<&Address> {
    let candidates = pages.iter().filter_map(|own| {
        let page = own.record.as_ref()?.page()?;
        let rank = feed_rank(page, &own.url, own.role)?;
        (are_all_known || !page.is_on_platform(&own.url)).then_some((rank, &own.url))
    });
    Some(candidates.min()?.1)
}

/// Looks pages up for one task, and notes which it has read and which it waits for.
struct TaskLookup<'a> {
    planner: &'a mut Planner,
    source: &'a mut dyn PageSource,
    task: Task,
    hops: u32,
}

impl Lookup for TaskLookup<'_> {
    fn get(&mut self, url: &Address, purpose: Purpose) -> Result<Answer, StateError> {
        let id = self.planner.intern(url);
        let hops = self.hops;
        let answer = self.source.get(PageRequest {
            id,
            url,
            purpose,
            hops,
        })?;
        match answer {
            Answer::Ready(_) => self.planner.facts[id].was_read = true,
            Answer::Waiting => self.planner.tasks.wait(self.task, id),
            Answer::Missing => {}
        }
        Ok(answer)
    }

    fn is_blocked(&self, url: &Address) -> bool {
        self.planner.overrides.blocks(url)
    }

    fn swept(&self, home: &Address) -> Result<Vec<(Address, Record)>, StateError> {
        self.source.store().swept(home, self.planner.sweep)
    }
}
