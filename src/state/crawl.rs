//! Crawling into a state, or resuming the crawl that it holds.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use foldhash::HashSet;

use super::crawl_files::SavedCrawl;
use super::history::{self, History, Which};
use super::{State, Summary, changes, run_failure};
use crate::address::Address;
use crate::circle::Circle;
use crate::crawl::{Crawl, Event, Freshness, Progress, Settings, Worker};
use crate::fetch::{BadNetwork, Fetcher, PolitenessStore};
use crate::plan::Scope;
use crate::store::{FrontierEntry, StateError, Store, Writer};

const SUMMARY_INTERVAL: Duration = Duration::from_secs(1);

/// Why a crawl could not run. What sites do is never an error.
#[derive(Debug, thiserror::Error)]
pub enum CrawlError {
    /// The state folder cannot be used.
    #[error(transparent)]
    State(#[from] StateError),
    /// The network settings cannot be used.
    #[error(transparent)]
    Network(#[from] BadNetwork),
    /// A sweep was asked of a build that cannot do one.
    #[error(
        "this build has no --sweep; get one with `cargo install xfn-crawl --features sweep`, \
         or add `--features sweep` to your build"
    )]
    NoSweep,
}

/// What a run of a crawl leaves.
pub struct Report {
    /// How far it got, and whether it [failed](Summary::failure).
    pub summary: Summary,
    /// `None` if it was stopped. [`State::circle`] then gives the circle so far.
    pub circle: Option<Circle>,
}

/// One run of a crawl.
struct Run<'a> {
    state: &'a State,
    crawl: SavedCrawl,
    /// Whether it has become the state's last crawl. It takes the place of an earlier one only when
    /// it has read a seed, so that a mistyped seed or proxy costs nothing.
    is_saved: bool,
    /// It has the scope of the state's last crawl.
    is_repeat: bool,
    last_summary: Instant,
}

impl State {
    /// Crawls until nothing is left or `stop` is ready. The same settings again resume an
    /// unfinished crawl.
    pub async fn crawl(
        &self,
        settings: &Settings,
        observe: impl FnMut(Event),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, CrawlError> {
        self.crawl_obeying(None, settings, observe, stop).await
    }

    /// `politeness` is another state's, which then counts in place of this one's.
    pub(super) async fn crawl_obeying(
        &self,
        politeness: Option<Arc<dyn PolitenessStore>>,
        settings: &Settings,
        mut observe: impl FnMut(Event),
        stop: impl Future<Output = ()>,
    ) -> Result<Report, CrawlError> {
        // Bad settings are found out before a folder is made for them.
        Fetcher::new(&settings.network, None)?;
        if settings.scope.sweep > 0 && !settings.scope.offline && !cfg!(feature = "sweep") {
            return Err(CrawlError::NoSweep);
        }

        let mut writer = self.writer(&mut observe)?;
        let mut settings = settings.clone();
        leave_out_forgotten(&mut settings.scope, &writer.store, &mut observe);
        let politeness = match politeness {
            Some(politeness) => politeness,
            None => self.politeness(writer.store.clone(), &settings.scope)?,
        };
        let fetcher = Fetcher::new(&settings.network, Some(politeness))?;
        let (mut run, frontier) = Run::new(self, settings, writer.take_frontier());
        let mut summary = run
            .fetch(&writer, fetcher, frontier, &mut observe, stop)
            .await?;

        if writer.store.is_damaged() {
            observe(Event::Notice(
                "the journal had damaged records; they were dropped, and their pages fetched again",
            ));
        }
        // The circle is saved under a stamp of the journal, so that must have its last shape first.
        let writer = writer.compact_if_due()?;
        let mut circle = None;
        if summary.is_finished {
            circle = Some(run.finish(&writer.store, &mut summary, &mut observe)?);
        }
        if run.is_saved || (run.is_repeat && summary.is_finished) {
            self.save_summary(&summary)?;
        }
        writer.close()?;
        Ok(Report { summary, circle })
    }

    /// A name may have come from a page that has now said no.
    fn erase_names_at(&self, withdrawn: &[Address]) -> Result<(), StateError> {
        let places: HashSet<String> = withdrawn.iter().map(Address::place).collect();
        if places.is_empty() {
            return Ok(());
        }
        history::edit(&self.folder, |mut person| {
            if person.addresses().any(|url| places.contains(&url.place())) {
                person.name.clear();
            }
            Some(person)
        })
    }
}

impl<'a> Run<'a> {
    /// Also returns as much of the last run's frontier as this one starts from.
    fn new(
        state: &'a State,
        settings: Settings,
        mut frontier: Vec<FrontierEntry>,
    ) -> (Self, Vec<FrontierEntry>) {
        let last = state.saved_crawl().ok().flatten();
        let last_finished = last.as_ref().and_then(|last| last.last_finished);
        let mut started = SystemTime::now();
        let mut is_saved = last.is_none();
        let is_repeat = last
            .as_ref()
            .is_some_and(|last| last.settings.scope == settings.scope);
        match last {
            Some(last) if !last.is_finished && last.settings.is_same_crawl(&settings) => {
                started = last.started;
                is_saved = true;
            }
            // What a slow host put off goes first this time, so that all its pages get a turn.
            Some(last) if last.is_finished && is_repeat => {
                for entry in &mut frontier {
                    entry.hops = 0;
                }
            }
            _ => frontier.clear(),
        }
        let run = Self {
            state,
            crawl: SavedCrawl {
                settings,
                started,
                is_finished: false,
                last_finished,
            },
            is_saved,
            is_repeat,
            last_summary: Instant::now(),
        };
        (run, frontier)
    }

    fn save(&mut self) -> Result<(), StateError> {
        self.state.save_crawl(&self.crawl)?;
        self.is_saved = true;
        self.state.remove_summary()
    }

    async fn fetch(
        &mut self,
        writer: &Writer,
        fetcher: Fetcher,
        frontier: Vec<FrontierEntry>,
        observe: &mut impl FnMut(Event),
        stop: impl Future<Output = ()>,
    ) -> Result<Summary, StateError> {
        let settings = &self.crawl.settings;
        let mut freshness = Freshness::new(settings, self.crawl.started);
        // What a failed run stored may have come from a portal.
        if self.is_repeat && self.state.summary()?.failure.is_some() {
            freshness = freshness.only_from_now();
        }
        let worker = Worker::new(fetcher, writer.store.clone(), settings, freshness)?;
        let mut crawl = Crawl::new(writer, worker, settings, self.state.overrides()?, frontier)?;
        if self.is_saved {
            self.save()?;
        }

        let mut observe_and_save = |event: Event| {
            if let Event::Progress(progress) = event {
                // It is tried again, and a disk that is full will stop the journal too.
                let _ = self.save_progress(progress);
            }
            observe(event);
        };
        let is_finished = crawl.run(&mut observe_and_save, stop).await?;

        if is_finished && !self.crawl.settings.scope.offline {
            let withdrawn = crawl.remove_withdrawn()?;
            self.state.erase_names_at(&withdrawn)?;
            for url in &withdrawn {
                writer.store.end_withdrawal(url)?;
            }
        }
        Ok(Summary {
            is_finished,
            progress: crawl.progress(),
            ..Summary::default()
        })
    }

    fn save_progress(&mut self, progress: &Progress) -> Result<(), StateError> {
        if !self.is_saved && progress.has_read_seed {
            self.save()?;
        }
        if !self.is_saved || self.last_summary.elapsed() < SUMMARY_INTERVAL {
            return Ok(());
        }
        self.last_summary = Instant::now();
        self.state.save_summary(&Summary {
            progress: progress.clone(),
            ..Summary::default()
        })
    }

    /// Builds the circle, and judges the run by it.
    fn finish(
        &mut self,
        store: &Store,
        summary: &mut Summary,
        observe: &mut impl FnMut(Event),
    ) -> Result<Circle, StateError> {
        let scope = self.crawl.settings.scope.clone();
        let circle = if self.is_saved {
            self.state.save_circle(store)?
        } else {
            self.state
                .unsaved_circle(self.state.inputs(store, scope.clone())?)?
        };
        observe(Event::CircleBuilt);
        summary.progress.people = circle.people().len();
        for person in circle.people() {
            *summary.people.entry(person.status()).or_default() += 1;
        }

        summary.failure = run_failure::no_seed_read(&circle, scope.offline);
        if summary.failure.is_some() && !self.is_saved {
            return Ok(circle);
        }
        // A run that the page budget cut short has no say in who left.
        if summary.failure.is_none() && summary.progress.over_budget == 0 {
            summary.failure = self.compare_with_last(&circle)?;
            if summary.failure.is_none() {
                self.crawl.last_finished = Some(SystemTime::now());
            }
        }
        self.crawl.is_finished = true;
        self.save()?;
        Ok(circle)
    }

    /// Returns why the run has failed, or else keeps its circle for `changes`.
    fn compare_with_last(&self, circle: &Circle) -> Result<Option<String>, StateError> {
        let Settings { scope, force, .. } = &self.crawl.settings;
        let history = History::new(&self.state.folder, scope);
        let settings = self.state.settings_hash(scope)?;
        let latest = history.read(Which::Latest)?;
        if let Some(latest) = &latest
            && !force
            && !scope.offline
        {
            let mut failure = run_failure::most_hosts_failed(latest, circle);
            if failure.is_none() && latest.settings() == Some(&settings) {
                failure = run_failure::most_people_lost(latest, circle);
            }
            if failure.is_some() {
                return Ok(failure);
            }
        }
        changes::note(&history, latest.as_ref(), circle, &settings)?;
        Ok(None)
    }
}

fn leave_out_forgotten(scope: &mut Scope, store: &Store, observe: &mut impl FnMut(Event)) {
    let mut left_out = BTreeSet::new();
    for urls in [&mut scope.seeds, &mut scope.links, &mut scope.read] {
        left_out.extend(urls.extract_if(.., |url| store.is_forgotten(url)));
    }
    scope.drop_unused_labels();
    for url in left_out {
        observe(Event::Notice(&format!(
            "{url} was forgotten, and is left out"
        )));
    }
}
