//! Version 1 of a record, as release 0.1.0 wrote it. Its types are frozen.
//!
//! It has only the types whose shape has changed since, and those around them.

use std::time::SystemTime;

use serde::Deserialize;

use crate::address::{Address, Zone};
use crate::extract::lists::{Activity, Section};
use crate::extract::{
    self, Card, Cause, ExtractFlags, FailureV1, ListFormat, ListLink, Review, SubpageKind, Ties,
    Validators, is_challenge_url, is_comments_url,
};
use crate::store;

#[derive(Deserialize)]
pub(super) struct Record {
    fetched: SystemTime,
    zone: Zone,
    extractor: u16,
    flags: ExtractFlags,
    validators: Validators,
    outcome: Outcome,
}

#[derive(Deserialize)]
enum Outcome {
    Page(Box<Page>),
    List(List),
    Redirect(Address),
    Failed(FailureV1),
    Forgotten,
    Detour(Address, Box<Page>),
}

#[derive(Deserialize)]
struct Page {
    partial: bool,
    noindex: bool,
    nofollow: bool,
    title: String,
    owner: Option<Card>,
    hidden_name: Option<String>,
    other_cards: Vec<Card>,
    claims: Vec<Address>,
    links: Vec<Link>,
    blogroll: Vec<Link>,
    subpages: Vec<Subpage>,
    lists: Vec<(Address, Ties)>,
    feeds: Vec<Address>,
    reviews: Vec<Review>,
    events: Vec<Event>,
    statements: String,
}

#[derive(Deserialize)]
struct Link {
    to: Address,
    ties: Ties,
    text: String,
}

#[derive(Deserialize)]
struct Event {
    url: Option<String>,
    start: Option<String>,
    end: Option<String>,
    summary: Option<String>,
    location: Option<String>,
    description: Option<String>,
}

#[derive(Deserialize)]
struct Subpage {
    url: Address,
    is_blogroll: bool,
}

#[derive(Deserialize)]
enum List {
    People {
        tie: Ties,
        sections: Vec<Section>,
    },
    Feed {
        title: String,
        site: Option<Address>,
        blogroll: Option<Address>,
    },
}

impl From<Record> for store::Record {
    fn from(old: Record) -> Self {
        // `Store` decides whether the redirect or the page counts, which goes by the target.
        let mut failing = None;
        if let Outcome::Detour(target, _) = &old.outcome {
            failing = Some(Box::new(store::Failing {
                since: old.fetched,
                cause: Cause::LeadsElsewhere(target.clone()),
                loss_seen: None,
            }));
        }
        Self {
            fetched: old.fetched,
            zone: old.zone,
            extractor: old.extractor,
            flags: old.flags,
            validators: old.validators,
            outcome: old.outcome.into(),
            failing,
            obeys_robots: true,
            is_detour: false,
        }
    }
}

impl From<Outcome> for store::Outcome {
    fn from(old: Outcome) -> Self {
        match old {
            Outcome::Page(page) | Outcome::Detour(_, page) => Self::Page(Box::new((*page).into())),
            Outcome::List(list) => Self::List(list.into()),
            Outcome::Redirect(target) if is_challenge_url(&target) => {
                Self::Failed(Cause::Challenge)
            }
            Outcome::Redirect(target) => Self::Redirect(target),
            Outcome::Failed(failure) => Self::Failed(failure.into()),
            Outcome::Forgotten => Self::Forgotten,
        }
    }
}

impl From<Page> for extract::Page {
    fn from(old: Page) -> Self {
        let list_link = |(url, tie)| ListLink {
            url,
            format: format_of(tie),
        };
        let (comment_feeds, feeds) = old.feeds.into_iter().partition(is_comments_url);
        Self {
            partial: old.partial,
            noindex: old.noindex,
            nofollow: old.nofollow,
            title: old.title,
            owner: old.owner,
            hidden_name: old.hidden_name,
            author: None,
            site_name: None,
            other_cards: old.other_cards,
            claims: old.claims,
            links: old.links.into_iter().map(Into::into).collect(),
            blogroll: old.blogroll.into_iter().map(Into::into).collect(),
            subpages: old.subpages.into_iter().map(Into::into).collect(),
            lists: old.lists.into_iter().map(list_link).collect(),
            feeds,
            comment_feeds,
            profile_on: None,
            is_business: false,
            reviews: old.reviews,
            events: old.events.into_iter().map(Into::into).collect(),
            statements: old.statements,
        }
    }
}

impl From<Link> for extract::Link {
    fn from(old: Link) -> Self {
        Self::new(old.to, old.ties, old.text)
    }
}

impl From<Event> for extract::Event {
    fn from(old: Event) -> Self {
        Self {
            uid: None,
            url: old.url,
            start: old.start,
            end: old.end,
            summary: old.summary,
            location: old.location,
            description: old.description,
        }
    }
}

impl From<Subpage> for extract::Subpage {
    fn from(old: Subpage) -> Self {
        let kind = if old.is_blogroll {
            SubpageKind::List
        } else {
            SubpageKind::About
        };
        Self { url: old.url, kind }
    }
}

impl From<List> for extract::List {
    fn from(old: List) -> Self {
        match old {
            List::People { tie, sections } => Self::People {
                format: format_of(tie),
                sections,
                includes: Vec::new(),
            },
            List::Feed {
                title,
                site,
                blogroll,
            } => Self::Feed {
                title,
                site,
                blogroll,
                activity: Activity::default(),
            },
        }
    }
}

/// A list's format was known only by the tie that its entries give.
fn format_of(tie: Ties) -> ListFormat {
    match tie {
        Ties::FOAF => ListFormat::Foaf,
        Ties::VOUCH => ListFormat::HumanJson,
        _ => ListFormat::Opml,
    }
}
