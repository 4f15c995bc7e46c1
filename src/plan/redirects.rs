//! Where a URL ends up, and what that means for a friend link to it.

use super::Answer;
use crate::address::Address;
use crate::extract::{Cause, Page, letters, names_differ};
use crate::store::{Outcome, Record};

pub(crate) struct RedirectChain<'u> {
    pub start: &'u Address,
    /// The target of each redirect.
    pub redirects: Vec<Address>,
    /// What is at the end.
    pub answer: Answer,
}

/// Whether a friend link leads on through its redirects. A lapsed domain often ends on a parking
/// page or a spam blog, which is not where its owner went.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RedirectPolicy {
    Follow,
    /// The target looks like a person's site, which is enough unless another friend's old address
    /// ends there too.
    FollowIfAlone,
    /// The person stays under the old address.
    Stay,
}

impl<'u> RedirectChain<'u> {
    pub fn unread(start: &'u Address) -> Self {
        Self {
            start,
            redirects: Vec::new(),
            answer: Answer::Missing,
        }
    }

    pub fn end(&self) -> &Address {
        self.redirects.last().unwrap_or(self.start)
    }

    /// The page that a claim with this chain is a claim to. A dead end leaves the address as it was
    /// written.
    pub fn claimed(&self) -> &Address {
        match self.page() {
            Some(_) => self.end(),
            None => self.start,
        }
    }

    pub fn record(&self) -> Option<&Record> {
        match &self.answer {
            Answer::Ready(record) => Some(record),
            Answer::Waiting | Answer::Missing => None,
        }
    }

    pub fn into_record(self) -> Option<Record> {
        match self.answer {
            Answer::Ready(record) => Some(record),
            Answer::Waiting | Answer::Missing => None,
        }
    }

    pub fn page(&self) -> Option<&Page> {
        self.record()?.page()
    }

    pub fn is_forgotten(&self) -> bool {
        self.record()
            .is_some_and(|record| record.outcome == Outcome::Forgotten)
    }

    /// Why there is no page at the end, if there is none.
    pub fn failure(&self) -> Option<Cause> {
        match self.record().map(|record| &record.outcome) {
            Some(Outcome::Page(_)) => None,
            Some(Outcome::Failed(cause)) => Some(cause.clone()),
            Some(Outcome::List(_)) => Some(Cause::NotHtml),
            _ => Some(Cause::NotFetched),
        }
    }

    pub fn policy(&self) -> RedirectPolicy {
        let Some(page) = self.page() else {
            return RedirectPolicy::Stay;
        };
        let (old, new) = (self.start, self.end());
        if self.redirects.is_empty() || is_surely_new_home(old, new, page) {
            RedirectPolicy::Follow
        } else if may_be_new_home(old, new, page) {
            RedirectPolicy::FollowIfAlone
        } else {
            RedirectPolicy::Stay
        }
    }

    /// Whether this chain, from a link on `parent`, ends at a page that can be the same person's
    /// subpage. `name_print` is that of the parent's owner.
    pub fn is_subpage_of(&self, parent: &Address, name_print: Option<&str>) -> bool {
        let Some(page) = self.page() else {
            return false;
        };
        self.end().is_under(parent) && !names_differ(name_print, page.name_print().as_deref())
    }

    /// Whether it ends at a page that calls itself a list, or at a webring.
    pub fn ends_at_blogroll_page(&self) -> bool {
        self.page()
            .is_some_and(|page| page.looks_like_blogroll(self.end()))
    }
}

fn is_surely_new_home(old: &Address, new: &Address, page: &Page) -> bool {
    let old_key = old.key();
    let is_same_site = new.key() == old_key || (old.is_folder() && new.is_inside(old));
    let has_personal_card = page
        .owner
        .as_ref()
        .is_some_and(|card| !card.is_organization());
    // Mastodon's `/users/ada` and `/web/@ada` lead to `/@ada`.
    let is_same_account = old.site() == new.site()
        && new
            .account()
            .is_some_and(|account| account.name.eq_ignore_ascii_case(old.handle()));
    is_same_site
        || is_same_account
        || has_personal_card
        || page.claims.iter().any(|claim| claim.key() == old_key)
}

fn may_be_new_home(old: &Address, new: &Address, page: &Page) -> bool {
    if !page.claims.is_empty() || !page.links.is_empty() {
        return true;
    }
    // A spam blog has a feed too, but not the old owner's handle.
    let handle = letters(old.handle());
    let (host_without_tld, _) = new.host().rsplit_once('.').unwrap_or_default();
    let has_handle =
        letters(&page.title).contains(&handle) || letters(host_without_tld).contains(&handle);
    !page.feeds.is_empty() && has_handle
}
