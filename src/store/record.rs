//! What is stored for one URL.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Failing;
use super::codec::append;
use crate::address::{Address, Zone};
use crate::extract::pipeline::Content;
use crate::extract::{
    Cause, Directives, EXTRACTOR_VERSION, ExtractFlags, List, Page, Response, Status, Validators,
};

/// See [`codec`](super::codec) before changing this, or any type in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub fetched: SystemTime,
    /// Where the answer came from, which is the least zone for all that it leads to.
    pub zone: Zone,
    /// The version of the extractor that read it.
    pub extractor: u16,
    /// What the record can answer for.
    pub flags: ExtractFlags,
    pub validators: Validators,
    pub outcome: Outcome,
    /// Set while the outcome cannot be confirmed. `fetched` is then when it last was.
    pub failing: Option<Box<Failing>>,
    /// We asked for it ourselves, or have checked since that robots.txt would let us.
    pub obeys_robots: bool,
    /// It is a redirect that does not say that the page has moved for good.
    pub is_detour: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    Page(Box<Page>),
    List(List),
    Redirect(Address),
    Failed(Cause),
    /// It redirects to someone who is to be forgotten.
    Forgotten,
}

impl Record {
    pub fn new(outcome: Outcome, zone: Zone) -> Self {
        Self {
            fetched: SystemTime::now(),
            zone,
            extractor: EXTRACTOR_VERSION,
            flags: ExtractFlags::all(),
            validators: Validators::default(),
            outcome,
            failing: None,
            obeys_robots: true,
            is_detour: false,
        }
    }

    /// For a request that got no response.
    pub fn of_failure(cause: Cause) -> Self {
        let zone = match cause {
            Cause::Refused(zone) => zone,
            _ => Zone::Public,
        };
        Self::new(Outcome::Failed(cause), zone)
    }

    /// For a response, and what the pipeline made of it.
    pub fn of_response(response: &Response, content: Content, covers: ExtractFlags) -> Self {
        let (outcome, validators) = match content {
            Content::Page(page) => (Outcome::Page(page), response.validators()),
            Content::List(list) => (Outcome::List(list), response.validators()),
            Content::Redirect(target) => (Outcome::Redirect(target), Validators::default()),
            Content::Failed(cause) => (Outcome::Failed(cause), Validators::default()),
        };
        Self {
            flags: covers,
            // A refresh is the only redirect that many static hosts can give.
            is_detour: matches!(outcome, Outcome::Redirect(_))
                && !response.is_permanent_redirect()
                && !response.is_success(),
            validators,
            ..Self::new(outcome, response.zone)
        }
    }

    /// The same record as of now, after a 304.
    pub fn revalidated(&self, response: &Response) -> Self {
        let mut record = Self {
            fetched: SystemTime::now(),
            zone: response.zone,
            failing: None,
            obeys_robots: true,
            ..self.clone()
        };
        if let Outcome::Page(page) = &mut record.outcome {
            page.obey(&Directives::of_headers(response.robots_headers()));
        }
        record
    }

    pub fn redirect(&self) -> Option<&Address> {
        match &self.outcome {
            Outcome::Redirect(target) => Some(target),
            _ => None,
        }
    }

    pub fn page(&self) -> Option<&Page> {
        match &self.outcome {
            Outcome::Page(page) => Some(page),
            _ => None,
        }
    }

    pub fn into_page(self) -> Option<Page> {
        match self.outcome {
            Outcome::Page(page) => Some(*page),
            _ => None,
        }
    }

    pub fn failure(&self) -> Option<&Cause> {
        match &self.outcome {
            Outcome::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    pub fn has_failed(&self, status: Status) -> bool {
        self.failure().map(Cause::status) == Some(status)
    }

    /// Whether it was refused for a link from further out, and would not be for one whose least
    /// zone is this.
    pub fn was_refused_needlessly(&self, least_zone: Zone) -> bool {
        self.has_failed(Status::Refused) && least_zone <= self.zone
    }

    /// Whether this says nothing of the page, but only that it could not be had just then.
    pub fn is_outage(&self) -> bool {
        self.failure().is_some_and(Cause::is_outage)
    }

    pub fn is_stale(&self) -> bool {
        self.failing.is_some()
    }

    /// Whether the site has said that it wants the page, or some of it, left alone.
    pub fn is_clear_no(&self) -> bool {
        self.failure().is_some_and(Cause::is_clear_no)
            || self.page().is_some_and(Page::has_opted_out)
    }

    /// Whether it is a page that says something of its owner, a list with entries, or a feed.
    pub fn has_substance(&self) -> bool {
        match &self.outcome {
            Outcome::Page(page) => page.has_substance(),
            Outcome::List(List::People { sections, .. }) => {
                sections.iter().any(|section| !section.entries.is_empty())
            }
            Outcome::List(List::Feed { .. }) => true,
            Outcome::Redirect(_) | Outcome::Failed(_) | Outcome::Forgotten => false,
        }
    }

    /// Whether this is a clear no that takes away something which `old` has.
    pub fn withdraws(&self, old: &Self) -> bool {
        if !self.is_clear_no() || old.failure().is_some() {
            return false;
        }
        match (self.page(), old.page()) {
            (Some(new), Some(old)) => {
                (new.noindex && !old.noindex)
                    || (new.nofollow && !old.nofollow)
                    || !old.subpages.is_empty()
            }
            _ => true,
        }
    }

    /// Whether this is a clear no where nothing good was stored, and yet pages under it may be.
    /// They may have outlasted an outage of this one, or have come from an archive.
    pub fn may_orphan_pages(&self, url: &Address, old: Option<&Self>) -> bool {
        self.is_clear_no()
            && match old {
                Some(old) => !old.is_clear_no() && old.failure().is_some(),
                None => url.key() == url.place(),
            }
    }

    /// Whether robots.txt forbade it to a crawl of ours. Nobody else's copy may then stand in.
    pub fn is_forbidden(&self) -> bool {
        self.obeys_robots && self.failure() == Some(&Cause::RobotsForbid)
    }

    /// Whether this capture from an archive takes the place of `old`.
    ///
    /// Any order of import must leave the same winner: the newest, but an outage replaces no answer,
    /// and nothing replaces what robots.txt forbade to a crawl of ours.
    pub fn outranks(&self, old: &Self) -> bool {
        // A date in the future came from a wrong clock.
        let now = SystemTime::now();
        let rank = |record: &Self| {
            (
                record.is_forbidden(),
                !record.is_outage(),
                record.fetched <= now,
                record.fetched,
            )
        };
        if rank(self) != rank(old) {
            return rank(self) > rank(old);
        }
        // Any rule will do, so long as it does not go by which came first.
        self.to_bytes() > old.to_bytes()
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        append(self, &mut bytes);
        bytes
    }
}
