//! The people whom the user gives: seeds, and private links.

use super::{Found, MemberId, Walker};
use crate::address::{Address, Zone};
use crate::extract::Ties;
use crate::plan::{OutgoingLink, PlannedPages, resolve_given};
use crate::store::StateError;

impl Walker<'_> {
    pub(super) fn admit_seed(
        &mut self,
        seed: &Address,
        mut pages: PlannedPages,
    ) -> Result<(), StateError> {
        let label = self
            .inputs
            .scope
            .labels
            .get(seed)
            .cloned()
            .unwrap_or_default();
        let is_feed = label.feed.as_ref() == Some(seed);
        let Some(given) = resolve_given(&mut pages, seed, Zone::ANY, is_feed)? else {
            return Ok(());
        };
        let Some(member) = self.members.owner(&pages.planner.urls, &given.site) else {
            return Ok(());
        };
        self.admit(member, Some(0));
        self.graph.nodes[member].is_called_person = true;
        if given.feed_title.is_some() {
            self.note_feed(member, seed, Zone::ANY, pages)?;
        } else if let Some(feed) = &label.feed {
            self.note_feed(member, feed, Zone::ANY, pages)?;
        }
        if let Some(name) = label.name {
            self.graph.linked_names.entry(member).or_insert(name.into());
        } else if let Some(title) = given.feed_title.filter(|title| !title.is_empty()) {
            self.vote(member, member, &title);
        }
        Ok(())
    }

    pub(super) fn note_private_links(
        &mut self,
        seed: MemberId,
        found: &mut Found,
        mut pages: PlannedPages,
    ) -> Result<(), StateError> {
        let home = pages
            .planner
            .urls
            .address(self.members.all[seed].pages[0].url);
        let first_private = found.links.len();
        for url in self.scope.followed_links() {
            let label = self.scope.labels.get(url).cloned().unwrap_or_default();
            let is_feed = label.feed.as_ref() == Some(url);
            let Some(given) = resolve_given(&mut pages, url, Zone::ANY, is_feed)? else {
                continue;
            };
            // A feed with a query may be made for the user, and have their name in its title.
            let title = given
                .feed_title
                .as_ref()
                .filter(|_| url.path() == url.path_and_query());
            let link = OutgoingLink {
                to: &given.site,
                written: url,
                ties: Ties::FOLLOW,
                text: label.name.as_ref().or(title).map_or("", String::as_str),
                heading: "",
                source: home,
                least_zone: given.least_zone,
                feed: given
                    .feed_title
                    .as_ref()
                    .map(|_| url)
                    .or(label.feed.as_ref()),
            };
            let known_feeds = self.graph.listed_feeds.len();
            self.note_link(seed, &link, found, pages)?;
            if self.graph.listed_feeds.len() > known_feeds
                && let Some(last) = found.links.last()
                && let Some(feed) = self.graph.listed_feeds.get_mut(&last.to)
            {
                feed.is_private = true;
            }
            self.graph.has_private_links = true;
        }
        for link in &mut found.links[first_private..] {
            link.is_private = true;
        }
        Ok(())
    }
}
