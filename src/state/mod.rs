//! A state folder as its users see it, with a file for each thing that they do.
//!
//! This is the only place that makes a [`Fetcher`](crate::fetch::Fetcher).

mod calendar;
mod changes;
mod circles;
mod crawl;
mod crawl_files;
pub(crate) mod feeds;
mod forget;
pub(crate) mod harvest;
mod history;
mod import;
mod politeness;
mod query;
mod run_failure;
mod verify;

use std::path::{Path, PathBuf};

use crate::crawl::Event;
use crate::store::{Folder, StateError, Writer};
pub use changes::{Change, ChangeKind};
pub use crawl::{CrawlError, Report};
pub use crawl_files::Summary;
pub use import::{ImportError, ImportOptions, ImportProgress, ImportReport};
pub use query::{QueryAnswer, QueryError};
pub use verify::{Verification, VerifyError};

/// The folder where a crawl is kept. One process writes to it at a time, and any number may read.
#[derive(Clone, Debug)]
pub struct State {
    folder: Folder,
}

impl State {
    /// Names a folder, which is made when something is first stored.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: Folder::new(folder),
        }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Whether a process is writing to it now.
    pub fn is_in_use(&self) -> bool {
        self.folder.is_in_use()
    }

    /// Takes the right to write. A state from a newer version is refused before anything is
    /// touched.
    fn writer(&self, observe: &mut impl FnMut(Event)) -> Result<Writer, StateError> {
        if let Err(newer @ StateError::Newer { .. }) = self.saved_crawl() {
            return Err(newer);
        }
        let mut writer = Writer::open(&self.folder)?;
        for repair in &writer.repairs {
            observe(Event::Notice(repair));
        }
        self.upgrade_files()?;
        if self.has_unfinished_forget() {
            writer = self.finish_forget(writer)?;
            observe(Event::Notice("an interrupted `forget` was finished"));
        }
        Ok(writer)
    }
}
