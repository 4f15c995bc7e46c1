//! The real scheduler on a store in memory, with the test in the place of the workers.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::scheduler::Job;
use super::*;
use crate::address::Address;
use crate::circle::tests::{build, scope, store, url};
use crate::circle::{Audience, Inputs};
use crate::extract::{Cause, Status};
use crate::output::Format;
use crate::store::{FrontierChanges, FrontierKey, Record, Store};

/// A crawl in which chance decides which answer comes next.
struct Run<'a> {
    web: &'a Store,
    store: &'a Store,
    scheduler: Scheduler<'a>,
    in_flight: Vec<Job>,
    fetched: BTreeSet<Address>,
    /// What sled would hold.
    stored_frontier: BTreeMap<FrontierKey, FrontierEntry>,
}

fn new_scheduler(store: &Store, depth: u32) -> Scheduler<'_> {
    let settings = Settings {
        scope: scope(depth),
        ..Settings::default()
    };
    Scheduler::new(
        store,
        &settings,
        Overrides::default(),
        Freshness::new(&settings, SystemTime::now()),
    )
}

impl<'a> Run<'a> {
    fn new(web: &'a Store, store: &'a Store, depth: u32) -> Self {
        Self {
            web,
            store,
            scheduler: new_scheduler(store, depth),
            in_flight: Vec::new(),
            fetched: BTreeSet::new(),
            stored_frontier: BTreeMap::new(),
        }
    }

    /// Plans a little, starts all that can start, and answers one of those in flight.
    fn step(&mut self, random: &mut fastrand::Rng) {
        self.scheduler.plan(random.usize(1..5)).unwrap();
        self.in_flight
            .extend(std::iter::from_fn(|| self.scheduler.next_job()));
        if !self.in_flight.is_empty() {
            let job = self
                .in_flight
                .swap_remove(random.usize(..self.in_flight.len()));
            self.answer(job);
        }
    }

    fn answer(&mut self, job: Job) {
        let record = self.web.get(&job.url).unwrap();
        let mut record = record.unwrap_or(Record::of_failure(Cause::Http(404)));
        record.fetched = SystemTime::now();
        self.store.put(&job.url, record).unwrap();
        self.scheduler.complete(job.id, &FetchReport::default());
        assert!(self.fetched.insert(job.url), "a URL was fetched twice");
    }

    fn checkpoint(&mut self) {
        let FrontierChanges {
            replaces_all,
            visited,
            found,
        } = self.scheduler.take_frontier_changes();
        if replaces_all {
            self.stored_frontier.clear();
        }
        self.stored_frontier.retain(|key, _| !visited.contains(key));
        self.stored_frontier.extend(found);
        assert_eq!(self.stored_frontier.len(), self.scheduler.progress().queued);
    }

    /// Loses all but the store and the last checkpoint.
    fn kill_and_resume(&mut self, depth: u32) {
        self.in_flight.clear();
        self.scheduler = new_scheduler(self.store, depth);
        let frontier = self.stored_frontier.values().cloned().collect();
        self.scheduler.restore(frontier).unwrap();
    }
}

/// The pages that were fetched, and the circle in full.
fn crawl_shuffled(web: &Store, depth: u32, seed: u64, kills: usize) -> (BTreeSet<Address>, String) {
    let random = &mut fastrand::Rng::with_seed(seed);
    let store = Store::in_memory();
    let mut run = Run::new(web, &store, depth);
    let mut kills_left = kills;
    while !run.scheduler.is_done() {
        run.step(random);
        match random.u8(..8) {
            0..4 => run.checkpoint(),
            4 if kills_left > 0 => {
                run.kill_and_resume(depth);
                kills_left -= 1;
            }
            _ => {}
        }
    }

    let circle = build(Inputs::new(&store, scope(depth), Overrides::default()));
    assert!(
        circle
            .people()
            .all(|person| person.status() != Status::Pending)
    );
    let mut quads = Vec::new();
    circle
        .export(Format::NQuads, Audience::Private, &mut quads)
        .unwrap();
    (run.fetched, String::from_utf8(quads).unwrap())
}

const PLACES: [&str; 16] = [
    "ada",
    "www.ada",
    "ada/about",
    "bo",
    "bo/about",
    "bo/links",
    "cy",
    "cy/index.html",
    "dee",
    "eve",
    "old",
    "s/@a",
    "s/@b",
    "s/@c",
    "t/x.html",
    "t/about",
];

/// In the words that [`store`] reads.
fn any_page() -> impl Strategy<Value = String> {
    let link = (select(&["=", "=", ">", ">", "+"][..]), select(&PLACES[..]));
    let links = prop::collection::vec(link.prop_map(|(kind, to)| format!(" {kind}{to}")), 0..5);
    let name = select(&["", "", "Ada", "Bo", "Cy"][..]);
    let page = (name, links).prop_map(|(name, links)| format!("{name}{}", links.concat()));
    let redirect = select(&PLACES[..]).prop_map(|to| format!("->{to}"));
    prop_oneof![6 => page, 1 => redirect]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn neither_the_order_of_answers_nor_kills_change_anything(
        pages in prop::collection::vec(any_page(), PLACES.len()),
        depth in 0..4u32,
        seed: u64,
        kills in 0..4usize,
    ) {
        let web = store(&PLACES.iter().zip(pages).collect::<Vec<_>>());
        let unbroken = crawl_shuffled(&web, depth, 0, 0);
        prop_assert_eq!(unbroken, crawl_shuffled(&web, depth, seed, kills));
    }
}

#[test]
fn a_resumed_crawl_fetches_from_the_stored_frontier_before_any_planning() {
    let web = store(&[("ada", ">bo >cy >dee")]);
    let store = Store::in_memory();
    let mut run = Run::new(&web, &store, 2);
    run.step(&mut fastrand::Rng::with_seed(0));
    run.scheduler.plan(usize::MAX).unwrap();
    run.checkpoint();
    // This answer is stored after the last checkpoint, so sled still has it queued.
    let job = run.scheduler.next_job().unwrap();
    run.answer(job);

    run.kill_and_resume(2);
    let jobs = std::iter::from_fn(|| run.scheduler.next_job());
    assert_eq!(
        jobs.map(|job| job.url).collect::<Vec<_>>(),
        ["cy", "dee"].map(url)
    );
}

#[test]
fn a_url_that_its_host_puts_off_stays_in_the_stored_frontier() {
    let store = Store::in_memory();
    let mut scheduler = new_scheduler(&store, 2);
    scheduler.plan(usize::MAX).unwrap();
    let job = scheduler.next_job().unwrap();
    let put_off = FetchReport {
        failure: Some(Cause::LongWait),
        ..FetchReport::default()
    };
    scheduler.complete(job.id, &put_off);
    scheduler.plan(usize::MAX).unwrap();

    assert!(scheduler.is_done());
    assert_eq!(scheduler.take_frontier_changes().found[0].1.url, url("ada"));
}
