//! The people that a page leads to, by its own links and through its lists. The planner and the
//! circle both use this.

use super::files::{FEEDS_READ, file_purpose, resolve_given};
use super::{Lookup, Purpose};
use crate::address::{Address, Zone};
use crate::extract::lists::Entry;
use crate::extract::{ExtractFlags, Link, List, ListLink, Page, Ties, names_differ};
use crate::store::{Outcome, Record, StateError};

pub(crate) struct OutgoingLink<'a> {
    pub to: &'a Address,
    /// As it is written, which may be their feed.
    pub written: &'a Address,
    pub ties: Ties,
    /// What the link calls them.
    pub text: &'a str,
    /// The heading of the list that it stands in. Empty if there is none.
    pub heading: &'a str,
    /// The page or list that holds the link.
    pub source: &'a Address,
    /// The zone of that page or list.
    pub least_zone: Zone,
    /// Their feed, if a list gives it.
    pub feed: Option<&'a Address>,
}

/// How a page is its owner's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Role {
    pub is_subpage: bool,
    /// Its plain outside links count as friends.
    pub is_blogroll: bool,
    /// The budget of requests ran out before its lists and feeds.
    pub skips_lists: bool,
}

impl Role {
    /// The role of a page that was reached in both ways: whichever lets it lead to more.
    pub fn merge(self, other: Self) -> Self {
        Self {
            is_subpage: self.is_subpage && other.is_subpage,
            is_blogroll: self.is_blogroll || other.is_blogroll,
            skips_lists: self.skips_lists && other.skips_lists,
        }
    }
}

/// How many lists are read for one page because its lists include them.
const INCLUDES_READ: usize = 4;

pub(crate) struct LinkReader<'a, L, E> {
    pub lookup: &'a mut L,
    /// The kinds of link that count.
    pub follow: Ties,
    /// False at the last hop, where lists are not fetched.
    pub reads_lists: bool,
    pub emit: E,
}

impl<L: Lookup, E: FnMut(OutgoingLink)> LinkReader<'_, L, E> {
    /// Emits every link of a person's own page.
    pub fn read(&mut self, url: &Address, record: &Record, role: Role) -> Result<(), StateError> {
        let Some(page) = record.page() else {
            return Ok(());
        };
        self.emit_links(&page.links, url, record.zone);
        if role.is_blogroll {
            self.emit_links(&page.blogroll, url, record.zone);
        }
        for (post_url, post_record) in self.lookup.swept(url)? {
            if let Some(post) = post_record.page()
                && !page.has_opted_out()
                && !names_differ(page.owner_name(), post.owner_name())
            {
                self.emit_links(&post.links, &post_url, post_record.zone);
            }
        }
        if !self.reads_lists || role.skips_lists {
            return Ok(());
        }

        let mut includes_left = INCLUDES_READ;
        for list in &page.lists {
            if self.follow.intersects(possible_ties(list)) {
                self.read_list(&list.url, record.zone, url, &mut includes_left)?;
            }
        }
        if self.follow.contains(Ties::OPML) {
            for feed in feeds_to_search(page, url, role) {
                self.read_blogroll_of_feed(feed, record.zone, url, &mut includes_left)?;
            }
        }
        Ok(())
    }

    fn emit_links(&mut self, links: &[Link], source: &Address, least_zone: Zone) {
        for link in links {
            let ties = link.ties & self.follow;
            if !ties.is_empty() {
                (self.emit)(OutgoingLink {
                    to: &link.to,
                    written: &link.to,
                    ties,
                    text: &link.text,
                    heading: &link.heading,
                    source,
                    least_zone,
                    feed: None,
                });
            }
        }
    }

    /// Reads the list that a feed names as `source:blogroll`.
    fn read_blogroll_of_feed(
        &mut self,
        feed: &Address,
        least_zone: Zone,
        owner: &Address,
        includes_left: &mut usize,
    ) -> Result<(), StateError> {
        let chain = self.lookup.follow(feed, file_purpose(least_zone))?;
        if let Some(record) = chain.record()
            && let Outcome::List(List::Feed {
                blogroll: Some(list),
                ..
            }) = &record.outcome
        {
            self.read_list(list, record.zone, owner, includes_left)?;
        }
        Ok(())
    }

    /// `owner` is the page that leads to the list.
    fn read_list(
        &mut self,
        url: &Address,
        least_zone: Zone,
        owner: &Address,
        includes_left: &mut usize,
    ) -> Result<(), StateError> {
        let flags = ExtractFlags::LIST | ExtractFlags::BLOGROLL;
        let chain = self
            .lookup
            .follow(url, Purpose::page(least_zone).with_flags(flags))?;
        let Some(record) = chain.record() else {
            return Ok(());
        };
        let source = chain.end();
        match &record.outcome {
            Outcome::List(
                list @ List::People {
                    format, includes, ..
                },
            ) if self.follow.intersects(format.tie()) => {
                for entry in list.entries_of(owner) {
                    self.read_entry(entry, format.tie(), source, record.zone)?;
                }
                for included in includes {
                    if *includes_left > 0 {
                        *includes_left -= 1;
                        self.read_list(included, record.zone, owner, includes_left)?;
                    }
                }
            }
            // A missing file is often answered with some other page, so only one that says it is a
            // blogroll counts.
            Outcome::Page(page) if source.is_under(owner) && page.looks_like_blogroll(source) => {
                self.emit_links(&page.blogroll, source, record.zone);
            }
            _ => {}
        }
        Ok(())
    }

    fn read_entry(
        &mut self,
        entry: &Entry,
        ties: Ties,
        source: &Address,
        least_zone: Zone,
    ) -> Result<(), StateError> {
        let Some(to) = entry.site.as_ref().or(entry.file.as_ref()) else {
            return Ok(());
        };
        let link = OutgoingLink {
            to,
            written: to,
            ties,
            text: &entry.name,
            heading: "",
            source,
            least_zone,
            feed: if ties == Ties::OPML {
                entry.file.as_ref()
            } else {
                None
            },
        };
        if entry.site.is_some() && to.site_of_file().is_none() {
            (self.emit)(link);
            return Ok(());
        }
        // A WebID may well be a page.
        let is_file = entry.site.is_none() && ties == Ties::OPML;
        let Some(given) = resolve_given(self.lookup, to, least_zone, is_file)? else {
            return Ok(());
        };
        let mut link = OutgoingLink {
            to: &given.site,
            least_zone: given.least_zone,
            ..link
        };
        if let Some(title) = &given.feed_title {
            link.feed = Some(to);
            if link.text.is_empty() {
                link.text = title;
            }
        }
        (self.emit)(link);
        Ok(())
    }
}

/// The feeds that may name a blogroll which the page itself does not.
fn feeds_to_search<'p>(
    page: &'p Page,
    url: &Address,
    role: Role,
) -> impl Iterator<Item = &'p Address> + use<'p> {
    let names_opml = page
        .lists
        .iter()
        .any(|list| list.format.tie() == Ties::OPML);
    let is_site = !role.is_subpage && !page.is_on_platform(url);
    let limit = if is_site && !names_opml {
        FEEDS_READ
    } else {
        0
    };
    page.feeds.iter().take(limit)
}

/// The lists and feeds that reading a page's links may ask for.
pub(super) fn files_read_for<'p>(
    page: &'p Page,
    url: &Address,
    role: Role,
) -> impl Iterator<Item = &'p Address> + use<'p> {
    let lists = page.lists.iter().map(|list| &list.url);
    // A subpage's feed is read only in place of the home page's.
    let has_own_feeds = !role.is_subpage && !page.is_on_platform(url);
    lists.chain(
        page.feeds
            .iter()
            .take(if has_own_feeds { FEEDS_READ } else { 0 }),
    )
}

/// The ties that following a link to a list may give.
fn possible_ties(list: &ListLink) -> Ties {
    match list.format.tie() {
        // `rel=blogroll` may lead to a page as well as to OPML.
        Ties::OPML => Ties::OPML | Ties::BLOGROLL,
        tie => tie,
    }
}
