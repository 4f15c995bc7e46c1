//! The two JSON files that say what the last crawl was told, and how far it got.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::State;
use super::history::History;
use crate::address::Address;
use crate::crawl::{Progress, Settings};
use crate::extract::Status;
use crate::fetch::without_login;
use crate::plan::Scope;
use crate::store::StateError;

const CRAWL: &str = "crawl.json";
const SUMMARY: &str = "status.json";

/// A field that is added here, or to anything in it, needs a `#[serde(default)]`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedCrawl {
    pub settings: Settings,
    /// When it first began, which for a resumed crawl was in an earlier run.
    pub started: SystemTime,
    pub is_finished: bool,
    /// When a run last came to its end and did not fail.
    #[serde(default)]
    pub last_finished: Option<SystemTime>,
}

/// How far the last crawl got.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// Whether it ran to its end.
    pub is_finished: bool,
    /// The counts of its last run.
    pub progress: Progress,
    /// How many people have each status. Empty until it is finished.
    pub people: BTreeMap<Status, usize>,
    /// Why the run failed, if it did. Its circle is then not to be relied on.
    pub failure: Option<String>,
}

impl State {
    /// The settings of the last crawl.
    pub fn settings(&self) -> Result<Settings, StateError> {
        Ok(self.last_crawl()?.settings)
    }

    /// The counts of the last crawl, at most a second old if it is running.
    pub fn summary(&self) -> Result<Summary, StateError> {
        let is_finished = self.last_crawl()?.is_finished;
        // The next run writes the counts again, so their loss is no error.
        let counts = match self.folder.read_json(SUMMARY) {
            Ok(Some(file)) => file.content,
            Ok(None) | Err(_) => Summary::default(),
        };
        Ok(Summary {
            is_finished,
            ..counts
        })
    }

    /// When a crawl last ran to its end without failing, if one has.
    pub fn last_finished(&self) -> Result<Option<SystemTime>, StateError> {
        Ok(self.saved_crawl()?.and_then(|saved| saved.last_finished))
    }

    fn last_crawl(&self) -> Result<SavedCrawl, StateError> {
        self.saved_crawl()?.ok_or_else(|| self.folder.missing())
    }

    /// `None` if pages were only imported or harvested, or if there is no state.
    pub(super) fn saved_crawl(&self) -> Result<Option<SavedCrawl>, StateError> {
        let Some(file) = self.folder.read_json::<SavedCrawl>(CRAWL)? else {
            return Ok(None);
        };
        let mut saved = file.content;
        if file.format == 1 {
            saved.settings.is_demo = was_demo_in_format_1(&saved.settings.scope);
        }
        Ok(Some(saved))
    }

    pub(super) fn save_crawl(&self, saved: &SavedCrawl) -> Result<(), StateError> {
        let mut saved = saved.clone();
        let proxy = &mut saved.settings.network.proxy;
        *proxy = proxy.as_deref().map(without_login);
        self.folder.write_json(CRAWL, &saved)
    }

    /// Brings what format 1 kept beside the journal up to date.
    pub(super) fn upgrade_files(&self) -> Result<(), StateError> {
        // A damaged file is about to be replaced.
        let Ok(Some(saved)) = self.saved_crawl() else {
            return Ok(());
        };
        let proxy = saved.settings.network.proxy.as_deref();
        if proxy.is_some_and(|proxy| proxy != without_login(proxy)) {
            self.save_crawl(&saved)?;
        }
        History::new(&self.folder, &saved.settings.scope).adopt_format_1()
    }

    pub(super) fn save_summary(&self, summary: &Summary) -> Result<(), StateError> {
        self.folder.write_json(SUMMARY, summary)
    }

    pub(super) fn remove_summary(&self) -> Result<(), StateError> {
        self.folder.remove(SUMMARY)
    }
}

/// Format 1 did not say. This is the scope that the demo had then.
fn was_demo_in_format_1(scope: &Scope) -> bool {
    let is_only = |urls: &[Address], only| matches!(urls, [url] if url.as_str() == only);
    is_only(&scope.seeds, "http://ada.example/")
        && is_only(&scope.read, "http://guitars.example/model-12")
}
