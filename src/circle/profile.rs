//! What a person's own pages say.

use std::time::{Duration, SystemTime};

use foldhash::HashSet;
use sha1::{Digest, Sha1};

use super::details::{Details, PageDetails};
use super::{Claim, Feed, Person, ReviewsAndEvents, Verdict, View};
use crate::address::{Account, Address};
use crate::extract::{Card, Field, Kind, Software};

/// What a person's own pages say.
pub struct Profile<'c> {
    person: Person<'c>,
    details: Details,
    feed: Option<Feed>,
}

/// A mail address, as far as the view shows it.
pub(crate) enum Mailbox<'p> {
    /// A `mailto:` URI.
    Address(&'p str),
    /// The SHA-1 of one, in hexadecimal.
    Hashed(String),
}

impl<'c> Person<'c> {
    /// Reads what their pages say.
    pub fn profile(self) -> Profile<'c> {
        let mut details = self.tables().details(self.id);
        let feed = details.feed.take().or_else(|| {
            self.tables()
                .listed_feed(self.id)
                .filter(|feed| self.view.shows_contacts || !feed.is_private)
        });
        let feed = feed.or_else(|| details.profile_feed.take());
        for page in &mut details.pages {
            page.claims.retain_mut(|claim| claim.redact(self.view));
        }
        Profile {
            person: self,
            feed: feed.filter(|feed| self.view.shows_url(&feed.url)),
            details,
        }
    }
}

impl<'c> Profile<'c> {
    pub(crate) fn person(&self) -> Person<'c> {
        self.person
    }

    fn view(&self) -> View<'c> {
        self.person.view
    }

    /// Each page that could be read, after its address.
    fn pages(&self) -> impl Iterator<Item = (&'c Address, &PageDetails)> {
        let tables = self.person.tables();
        self.details
            .pages
            .iter()
            .map(|page| (tables.address(page.url), page))
    }

    fn unredacted_cards(&self) -> impl Iterator<Item = (&'c Address, &Card)> {
        self.pages()
            .filter_map(|(url, page)| Some((url, page.card.as_ref()?)))
    }

    pub(crate) fn was_read(&self, page: &Address) -> bool {
        self.pages().any(|(url, _)| url == page)
    }

    /// Their own cards as one, with the home page's details first.
    pub fn card(&self) -> Card {
        let mut merged = Card::default();
        for (_, card) in self.unredacted_cards() {
            merged.absorb(card);
        }
        self.view().redact_card(merged)
    }

    /// Each card of theirs, after the page that it is on.
    pub(crate) fn cards(&self) -> impl Iterator<Item = (&'c Address, Card)> {
        let redact = |(url, card): (_, &Card)| (url, self.view().redact_card(card.clone()));
        self.unredacted_cards().map(redact)
    }

    /// Whether this is the name on a card of theirs, and the view leaves it out.
    pub(super) fn hides_name(&self, name: &str) -> bool {
        self.unredacted_cards().any(|(_, card)| {
            card.name.as_deref() == Some(name)
                && self.view().redact_card(card.clone()).name.is_none()
        })
    }

    /// The first page whose card gives their name.
    pub(crate) fn name_source(&self) -> Option<&'c Address> {
        let (url, _) = self
            .unredacted_cards()
            .find(|(_, card)| card.name.is_some())?;
        Some(url)
    }

    /// The mail addresses that identify them, since nobody else in the circle gives them: those on
    /// one page, or on any.
    pub(crate) fn unique_mailboxes(&self, page: Option<&Address>) -> Vec<Mailbox<'_>> {
        let mut addresses = Vec::new();
        for (url, card) in self.unredacted_cards() {
            if page.is_some_and(|page| page != url) {
                continue;
            }
            for address in card.get(Field::Email) {
                if !addresses.contains(&address) && !self.person.shares_mailbox(address) {
                    addresses.push(address);
                }
            }
        }
        let show = |address| {
            if self.view().shows_contacts {
                return Mailbox::Address(address);
            }
            Mailbox::Hashed(data_encoding::HEXLOWER.encode(&Sha1::digest(address)))
        };
        addresses.into_iter().map(show).collect()
    }

    /// The feed of their posts: the one that their site announces, else the one that a list gives
    /// for them, else a profile's.
    pub fn feed(&self) -> Option<&Address> {
        self.feed.as_ref().map(|feed| &feed.url)
    }

    /// The date of the latest post in their feed, if that was read and has dates.
    pub fn last_post(&self) -> Option<SystemTime> {
        self.feed.as_ref()?.activity.last_post?.try_into().ok()
    }

    /// Whether their feed has had no post for two years.
    pub(super) fn is_quiet(&self, now: SystemTime) -> bool {
        const TWO_YEARS: Duration = Duration::from_secs(2 * 365 * 24 * 3600);
        let age = self
            .last_post()
            .and_then(|last| now.duration_since(last).ok());
        age.is_some_and(|age| age > TWO_YEARS)
    }

    /// Whether their site seems to be a shop, a news site or an organization's.
    pub(super) fn is_business(&self) -> bool {
        let is_busy = self.feed.as_ref().is_some_and(|feed| feed.activity.is_busy);
        self.details.is_business || is_busy || self.person.kind() == Kind::Organization
    }

    /// `bo@social.example` for each verified profile that speaks ActivityPub.
    pub fn fediverse_handles(&self) -> impl Iterator<Item = String> {
        let accounts = self
            .accounts()
            .filter(|(url, _)| self.software_of(url) == Some(Software::Fediverse));
        accounts.map(|(_, account)| format!("{}@{}", account.name, account.service))
    }

    /// Each verified page that is a profile, with its account.
    pub fn accounts(&self) -> impl Iterator<Item = (&'c Address, Account)> {
        self.person.pages().filter_map(|url| {
            let by_markup = || {
                self.software_of(url)?;
                Some(Account {
                    service: url.site().into(),
                    name: url.last_name()?.into(),
                })
            };
            Some((url, url.account().or_else(by_markup)?))
        })
    }

    fn software_of(&self, page: &Address) -> Option<Software> {
        let (_, details) = self.pages().find(|(url, _)| *url == page)?;
        details.profile_on
    }

    pub(crate) fn into_feed(self) -> Option<Feed> {
        self.feed
    }

    /// Every claim on every page of theirs.
    pub fn claims(&self) -> Vec<Claim> {
        let home = self.person.home();
        let mut claims = Vec::new();
        for (url, page) in self.pages() {
            claims.extend(page.claims.iter().map(|claim| claim.explain(url, home)));
        }
        claims
    }

    /// Each page that they claim and that is not verified, once, after the page that claims it.
    pub(crate) fn unverified(&self) -> Vec<(&'c Address, &Address)> {
        let mut keys = HashSet::default();
        let mut unverified = Vec::new();
        for (url, page) in self.pages() {
            for claim in &page.claims {
                if claim.verdict() != Verdict::Verified
                    && !self.person.pages().any(|own| *own == claim.url)
                    && keys.insert(claim.url.key())
                {
                    unverified.push((url, &claim.url));
                }
            }
        }
        unverified
    }

    /// The pages of their site that a sweep read, and that are not somebody's verified page.
    pub(crate) fn posts(&self) -> impl Iterator<Item = (&Address, &ReviewsAndEvents)> {
        let posts = self
            .details
            .posts
            .iter()
            .map(|post| (&post.url, &post.content));
        posts.filter(|(url, _)| self.person.view.find(url).is_none())
    }

    /// The reviews and events on each of their verified pages, and then on each post.
    pub(crate) fn reviews_and_events(&self) -> impl Iterator<Item = (&Address, &ReviewsAndEvents)> {
        let verified = self
            .pages()
            .map(|(url, page)| (url as &Address, &page.content));
        verified.chain(self.posts())
    }
}
