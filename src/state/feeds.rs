//! The latest entries of a site's feeds, or of everyone's in a circle.

use std::cmp::Reverse;

use foldhash::HashSet;
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

use super::{CrawlError, State};
use crate::address::{Address, Zone};
use crate::circle::{self, Person, View};
use crate::extract::lists::feed::{Feed, Post};
use crate::extract::pipeline::feeds_announced;
use crate::extract::{AcceptedTypes, Cause};
use crate::fetch::{Fetcher, Network};

const FEEDS_AT_ONCE: usize = 1024;

#[derive(Serialize)]
pub(crate) struct LatestPosts {
    pub url: Address,
    pub title: String,
    /// Whose it is, if it was found through the circle.
    #[serde(skip)]
    pub author: Option<String>,
    /// The newest first.
    pub entries: Vec<Post>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum FeedError {
    #[error("{0}: {1}")]
    Unread(Address, Cause),
    #[error("{0}: not a feed")]
    NotAFeed(Address),
}

/// What a URL that the user gave turns out to be.
pub(crate) enum FeedOrSite {
    Feed(LatestPosts),
    /// A page, with the feeds that it announces.
    Site(Vec<circle::Feed>),
}

pub(crate) struct FeedReader {
    fetcher: Fetcher,
    entries_per_feed: usize,
}

impl State {
    pub(crate) fn feed_reader(
        &self,
        network: &Network,
        entries_per_feed: usize,
    ) -> Result<FeedReader, CrawlError> {
        Ok(FeedReader {
            fetcher: self.fetcher(network)?,
            entries_per_feed,
        })
    }
}

/// Each person's main feed, once, the most trusted first.
pub(crate) fn feeds_of(view: View<'_>) -> impl Iterator<Item = (Person<'_>, circle::Feed)> {
    let mut seen = HashSet::default();
    let feeds = view
        .people()
        .filter_map(|person| Some((person, person.profile().into_feed()?)));
    feeds.filter(move |(_, feed)| seen.insert(feed.url.clone()))
}

impl FeedReader {
    pub async fn discover(&self, url: &Address) -> Result<FeedOrSite, FeedError> {
        let download = self
            .fetcher
            .download(url, Zone::ANY, AcceptedTypes::Text)
            .await;
        let (location, response) =
            download.map_err(|cause| FeedError::Unread(url.clone(), cause))?;
        let text = response.text();
        if let Some(feed) = Feed::read(&text, &location) {
            return Ok(FeedOrSite::Feed(self.latest(location, feed)));
        }
        let least_zone = response.zone;
        let announced = feeds_announced(&location, &response).into_iter();
        Ok(FeedOrSite::Site(
            announced
                .map(|url| circle::Feed::unread(url, least_zone))
                .collect(),
        ))
    }

    /// Reads many at once, and gives them in order.
    pub fn read_all(
        &self,
        feeds: &[circle::Feed],
    ) -> impl Stream<Item = Result<LatestPosts, FeedError>> {
        stream::iter(feeds)
            .map(|feed| self.read(feed))
            .buffered(FEEDS_AT_ONCE)
    }

    async fn read(&self, feed: &circle::Feed) -> Result<LatestPosts, FeedError> {
        let url = feed.url.clone();
        let download = self
            .fetcher
            .download(&url, feed.least_zone, AcceptedTypes::Text)
            .await;
        match download {
            Err(cause) => Err(FeedError::Unread(url, cause)),
            Ok((location, response)) => match Feed::read(&response.text(), &location) {
                Some(feed) => Ok(self.latest(url, feed)),
                None => Err(FeedError::NotAFeed(url)),
            },
        }
    }

    fn latest(&self, url: Address, feed: Feed) -> LatestPosts {
        let mut entries = feed.entries;
        entries.sort_by_cached_key(|post| Reverse(post.believable_date()));
        entries.truncate(self.entries_per_feed);
        LatestPosts {
            url,
            title: feed.title,
            author: None,
            entries,
        }
    }
}
