//! Checking the rel=me claims of one page.

use foldhash::HashSet;

use super::{CrawlError, State};
use crate::address::Address;
use crate::circle::{Claim, Person};
use crate::crawl::{Event, Settings};
use crate::extract::Status;
use crate::fetch::Network;
use crate::plan::{Overrides, Scope};
use crate::store::{Forgotten, StateError};

/// What became of a page's claims.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The page, after any redirects.
    pub page: Address,
    /// Each claim on it or on its subpages, once.
    pub claims: Vec<Claim>,
}

/// Why a page's claims could not be checked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// The crawl around the page could not run.
    #[error(transparent)]
    Crawl(#[from] CrawlError),
    /// The page is one that [`State::forget`] removed.
    #[error("the page is one that was forgotten")]
    Forgotten,
    /// The page itself could not be read.
    #[error("{url} could not be read: {cause}")]
    Unread {
        /// The page.
        url: Address,
        /// Why not.
        cause: String,
    },
    /// It was told to stop first.
    #[error("it was stopped")]
    Stopped,
}

impl From<StateError> for VerifyError {
    fn from(error: StateError) -> Self {
        Self::Crawl(error.into())
    }
}

impl State {
    /// Checks each rel=me claim of a page, unless `stop` is ready first.
    ///
    /// Whoever asks has often just changed a page, so everything is fetched anew, and nothing is
    /// stored. The state need not exist. If it does, its overrides, exclusions, forgotten people, robots
    /// rules and pauses count.
    pub async fn verify(
        &self,
        url: &Address,
        network: &Network,
        mut observe: impl FnMut(Event),
        stop: impl Future<Output = ()>,
    ) -> Result<Verification, VerifyError> {
        let folder = tempfile::tempdir().map_err(StateError::at(&std::env::temp_dir()))?;
        let scratch = State::new(folder.path());
        // A mistake in the overrides is reported in the user's file, and not in the copy.
        self.overrides()?;
        for name in [Overrides::FILE, Forgotten::FILE] {
            if let Some(bytes) = self.folder.read(name)? {
                scratch.folder.write(name, |file| file.write_all(&bytes))?;
            }
        }

        let settings = Settings {
            scope: Scope {
                seeds: vec![url.clone()],
                depth: 0,
                // The circle says where such a page ends up.
                read: vec![url.clone()],
                exclude: self.scope()?.exclude,
                ..Scope::default()
            },
            network: network.clone(),
            ..Settings::default()
        };
        // Nothing is stored of a page that was put off, so the circle cannot say why it was.
        let mut put_off = None;
        let observe = |event: Event| {
            if let Event::Visited {
                failure: Some(failure),
                ..
            } = event
                && failure.status == Status::Pending
            {
                put_off = Some(failure.cause.clone());
            }
            observe(event);
        };
        let politeness = self.politeness_for_reader()?;
        let report = scratch
            .crawl_obeying(politeness, &settings, observe, stop)
            .await?;
        let circle = report.circle.ok_or(VerifyError::Stopped)?;
        let person = circle.seeds().next().ok_or(VerifyError::Forgotten)?;
        if let Some(cause) = person.problem() {
            return Err(VerifyError::Unread {
                url: url.clone(),
                cause: put_off.unwrap_or_else(|| cause.into()),
            });
        }
        let page = match &circle.data_pages()[0] {
            given if given.failure.is_none() => given.url.clone(),
            // It was a feed or the like, which stands for its site.
            _ => person.home().clone(),
        };
        let claims = claims_of(person, &page);
        Ok(Verification { page, claims })
    }
}

/// The claims on `page` and its subpages, and not those on the person's other pages.
fn claims_of(person: Person, page: &Address) -> Vec<Claim> {
    let is_subpage = |url: &Address| url.is_under(page) && person.subpages().any(|own| own == url);
    let mut seen = HashSet::default();
    let mut claims = person.profile().claims();
    claims.retain(|claim| claim.page.key() == page.key() || is_subpage(&claim.page));
    claims.retain(|claim| seen.insert(claim.url.clone()));
    claims
}
