//! What the circle keeps of its members' pages, beyond who is who and who links to whom.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::claims::JudgedClaim;
use crate::address::{Address, Zone};
use crate::extract::lists::Activity;
use crate::extract::{Card, Cause, Event, Page, Review, Software};
use crate::plan::UrlId;
use crate::store::Record;

/// What one person's own pages say.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Details {
    /// Those that could be read, the home page first.
    pub pages: Vec<PageDetails>,
    /// The other pages of their site that a sweep read, less those that are somebody else's.
    pub posts: Vec<Post>,
    /// The one that their site announces.
    pub feed: Option<Feed>,
    /// The one that a profile of theirs does, which counts for less than one that a list gives.
    pub profile_feed: Option<Feed>,
    pub headed_lists: Vec<HeadedList>,
    /// When each page that has links of theirs was read.
    pub sources: Vec<(UrlId, SystemTime)>,
    pub is_business: bool,
    /// Only a seed has these.
    pub checked_links: Vec<CheckedLink>,
}

/// What became of one of a seed's links.
#[derive(Serialize, Deserialize)]
pub(super) struct CheckedLink {
    /// As it was linked.
    pub url: Address,
    /// The home page of whom it leads to.
    pub home: UrlId,
    pub failure: Option<Cause>,
    /// What the last try gave, if an earlier answer is kept.
    pub stale_through: Option<Cause>,
    pub moved_to: Option<Address>,
    pub last_seen: Option<SystemTime>,
    pub are_lists_read: bool,
}

/// The people under one heading on a page.
#[derive(Serialize, Deserialize)]
pub(super) struct HeadedList {
    pub page: Address,
    pub heading: String,
    /// Their home pages.
    pub people: Vec<UrlId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PageDetails {
    pub url: UrlId,
    /// The owner's card.
    pub card: Option<Card>,
    pub claims: Vec<JudgedClaim>,
    pub profile_on: Option<Software>,
    pub content: ReviewsAndEvents,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Post {
    pub url: Address,
    pub content: ReviewsAndEvents,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Feed {
    pub url: Address,
    /// The least public zone that fetching it may go to.
    pub least_zone: Zone,
    pub activity: Activity,
    /// Only the user's private links give it, so it may hold their token.
    pub is_private: bool,
}

impl Feed {
    pub fn unread(url: Address, least_zone: Zone) -> Self {
        Self {
            url,
            least_zone,
            activity: Activity::default(),
            is_private: false,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ReviewsAndEvents {
    pub reviews: Vec<Review>,
    pub events: Vec<Event>,
}

impl From<&Page> for ReviewsAndEvents {
    fn from(page: &Page) -> Self {
        Self {
            reviews: page.reviews.clone(),
            events: page.events.clone(),
        }
    }
}

/// Why a page is stale, and since when.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Staleness {
    /// What the last try gave.
    pub cause: String,
    /// When it was last read.
    pub last_seen: SystemTime,
    /// When it first could not be.
    pub failing_since: SystemTime,
}

impl Staleness {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let failing = record.failing.as_ref()?;
        Some(Self {
            cause: failing.cause.to_string(),
            last_seen: record.fetched,
            failing_since: failing.since,
        })
    }
}

/// What belongs to no one person.
#[derive(Serialize, Deserialize)]
pub(super) struct Overview {
    pub data_pages: Vec<DataPage>,
    /// Damaged records were met in the journal, and left out.
    pub is_damaged: bool,
}

/// A page that was read for its data alone, by `--read`.
#[derive(Serialize, Deserialize)]
pub(crate) struct DataPage {
    /// Where it is, after any redirects.
    pub url: Address,
    pub failure: Option<Cause>,
    pub content: ReviewsAndEvents,
}
