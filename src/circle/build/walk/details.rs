//! What is kept of a member beside their links: cards, claims, posts and a feed.

use foldhash::HashSet;

use super::{MemberId, Walker};
use crate::address::{Address, Zone};
use crate::circle::build::judge;
use crate::circle::details::{Details, Feed, PageDetails, Post};
use crate::circle::tables::mailbox_hash;
use crate::extract::lists::Activity;
use crate::extract::{Field, names_differ};
use crate::plan::{FeedCheck, Lookup, PlannedPages, UrlId, check_feed, feed_of, feed_rank};
use crate::store::{Record, StateError};

impl Walker<'_> {
    pub(super) fn details(
        &self,
        member: MemberId,
        records: Vec<(UrlId, Record)>,
        pages: PlannedPages,
    ) -> Result<Details, StateError> {
        let claims = judge::claims(member, &records, self.members, pages)?;
        let mut details = self.feeds(member, &records, pages)?;
        for ((url, record), claims) in records.into_iter().zip(claims) {
            let Some(page) = record.into_page() else {
                continue;
            };
            details.is_business |= page.is_business;
            for (url, record) in pages.swept(pages.planner.urls.address(url))? {
                if let Some(post) = record.page()
                    && !page.has_opted_out()
                    && !names_differ(page.owner_name(), post.owner_name())
                {
                    details.posts.push(Post {
                        url,
                        content: post.into(),
                    });
                }
            }
            details.pages.push(PageDetails {
                url,
                content: (&page).into(),
                profile_on: page.profile_on,
                card: page.owner,
                claims,
            });
        }
        Ok(details)
    }

    /// Details with only their feed filled in.
    fn feeds(
        &self,
        member: MemberId,
        records: &[(UrlId, Record)],
        mut pages: PlannedPages,
    ) -> Result<Details, StateError> {
        let urls = &pages.planner.urls;
        let mut candidates = Vec::new();
        for (id, record) in records {
            let own = self.members.all[member]
                .pages
                .iter()
                .find(|own| own.url == *id);
            let url = urls.address(*id);
            if let (Some(page), Some(own)) = (record.page(), own)
                && let Some(rank) = feed_rank(page, url, own.role)
            {
                candidates.push((rank, page, url, record.zone));
            }
        }
        candidates.sort_by(|one, other| one.0.cmp(&other.0));
        let mut details = Details::default();
        for (_, page, page_url, least_zone) in candidates {
            if let Some((url, activity)) = feed_of(&mut pages, page, page_url, least_zone)? {
                let feed = Some(Feed {
                    url: url.clone(),
                    least_zone,
                    activity,
                    is_private: false,
                });
                if page.is_on_platform(page_url) {
                    details.profile_feed = feed;
                } else {
                    details.feed = feed;
                }
                break;
            }
        }
        Ok(details)
    }

    /// Keeps the first feed that a list gives for someone, unless it is known not to be one.
    pub(super) fn note_feed(
        &mut self,
        member: MemberId,
        url: &Address,
        least_zone: Zone,
        mut pages: PlannedPages,
    ) -> Result<(), StateError> {
        if self.graph.listed_feeds.contains_key(&member) {
            return Ok(());
        }
        let activity = match check_feed(&mut pages, url, least_zone)? {
            FeedCheck::Feed(activity) => activity,
            FeedCheck::Unknown if !url.is_site_root() => Activity::default(),
            FeedCheck::Unknown | FeedCheck::NoFeed => return Ok(()),
        };
        let feed = Feed {
            url: url.clone(),
            least_zone,
            activity,
            is_private: false,
        };
        self.graph.listed_feeds.insert(member, feed);
        Ok(())
    }

    pub(super) fn count_mailboxes(&mut self, details: &Details) {
        let cards = details.pages.iter().filter_map(|page| page.card.as_ref());
        let own: HashSet<u64> = cards
            .flat_map(|card| card.get(Field::Email))
            .map(mailbox_hash)
            .collect();
        for mailbox in own {
            if !self.mailboxes.insert(mailbox) {
                self.graph.shared_mailboxes.insert(mailbox);
            }
        }
    }
}
