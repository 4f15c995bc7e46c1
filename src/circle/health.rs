//! The state of each of the seeds' links.

use std::time::SystemTime;

use foldhash::HashSet;
use serde::Serialize;

use super::details::CheckedLink;
use super::suggest::time_ago;
use super::{Person, View};
use crate::address::Address;
use crate::extract::{Cause, Status};

/// What has become of a link, the worst first. It has the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum LinkState {
    /// The page is gone or unreachable.
    Dead,
    /// It leads to somebody else's page, or to a parking page.
    Parked,
    /// It could be read before, and cannot be now.
    Failing,
    /// It redirects for good to another page.
    Moved,
    /// Their feed has had no post for two years.
    Quiet,
    /// Robots rules or a bot filter keep us out, or it was not fetched.
    Unchecked,
    /// Nothing is wrong with it.
    Ok,
}

/// One link of a seed's.
#[non_exhaustive]
pub struct LinkHealth<'c> {
    /// As it is linked.
    pub url: Address,
    /// Whom it leads to.
    pub person: Person<'c>,
    /// What has become of it.
    pub state: LinkState,
    /// Why its page cannot be read.
    pub cause: Option<String>,
    /// Where its permanent redirects end.
    pub moved_to: Option<Address>,
    /// When its page was last read, if what it said is still kept.
    pub last_seen: Option<SystemTime>,
    /// The date of the latest post in their feed.
    pub last_post: Option<SystemTime>,
    /// Whether they link to a seed. `None` if their lists were not read.
    pub links_back: Option<bool>,
}

impl LinkHealth<'_> {
    /// What there is to know beyond its state, such as where it has moved to.
    pub fn detail(&self, now: SystemTime) -> String {
        let ago = |time| time_ago(time, now);
        let facts = [
            self.moved_to.as_ref().map(|new| format!("now at {new}")),
            self.cause.clone(),
            self.last_seen
                .filter(|_| self.state == LinkState::Failing)
                .map(|time| format!("last seen {}", ago(time))),
            self.last_post.map(|time| format!("posted {}", ago(time))),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

impl<'c> View<'c> {
    pub fn health(self, now: SystemTime) -> Vec<LinkHealth<'c>> {
        let tables = &self.drawing.tables;
        let mut seen = HashSet::default();
        let mut links = Vec::new();
        for seed in self.seeds() {
            for mut link in tables.details(seed.id).checked_links {
                // A feed's query may be the user's token.
                if !self.shows_contacts && link.url.path() != link.url.path_and_query() {
                    link.url = tables.address(link.home).clone();
                }
                if self.shows_url(&link.url)
                    && seen.insert(link.url.clone())
                    && let Some(person) = self.find(tables.address(link.home))
                {
                    links.push(health_of(link, person, now));
                }
            }
        }
        links.sort_unstable_by(|one, other| {
            (one.state, one.url.short(), &one.url).cmp(&(
                other.state,
                other.url.short(),
                &other.url,
            ))
        });
        links
    }
}

fn health_of(link: CheckedLink, person: Person, now: SystemTime) -> LinkHealth {
    let profile = person.profile();
    let by_failure = link.failure.as_ref().map(state_after);
    let states = [
        by_failure,
        link.stale_through.as_ref().map(|_| LinkState::Failing),
        link.moved_to.as_ref().map(|_| LinkState::Moved),
        profile.is_quiet(now).then_some(LinkState::Quiet),
    ];
    let state = states.into_iter().flatten().min().unwrap_or(LinkState::Ok);
    let cause = link
        .failure
        .or(link.stale_through)
        .map(|cause| cause.to_string());
    let links_back = person.links_to_a_seed();
    LinkHealth {
        url: link.url,
        person,
        state,
        cause: cause.filter(|cause| person.view.shows_text(cause)),
        moved_to: link
            .moved_to
            .filter(|url| state >= LinkState::Failing && person.view.shows_url(url)),
        last_seen: link.last_seen,
        last_post: profile.last_post(),
        links_back: (links_back || link.are_lists_read).then_some(links_back),
    }
}

fn state_after(failure: &Cause) -> LinkState {
    match failure.status() {
        _ if failure.is_bot_filter() => LinkState::Unchecked,
        Status::Gone | Status::Unreachable => LinkState::Dead,
        Status::Elsewhere => LinkState::Parked,
        Status::NotHtml => LinkState::Ok,
        _ => LinkState::Unchecked,
    }
}
