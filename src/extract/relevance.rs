//! Which of an archive's captures a circle can use. Most can be told by their URL alone.

use super::pipeline::Content;
use super::subpages::{has_topic, is_post};
use super::{Cause, Page};
use crate::address::{Address, stem};

/// A path with more segments, or a last one with more words, is an article's.
const MAX_DEPTH: usize = 3;
const MAX_WORDS: usize = 3;

/// What a URL says of whether its page can matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relevance {
    /// It is a front page or a profile, or is named like an about page, a list or a feed.
    Sure,
    /// It is short enough to be a home page or a subpage, and its content must tell.
    Possible,
    None,
}

impl Relevance {
    pub fn of(url: &Address) -> Self {
        let path = url.path();
        let query = &url.path_and_query()[path.len()..];
        let mut segments = path
            .split('/')
            .filter(|segment| !segment.is_empty() && stem(segment) != "index");
        let depth = segments.clone().count();
        let last = segments.next_back().unwrap_or_default();
        // `/p/name.html` and `?page_id=` are how Blogger and WordPress give pages that are no posts.
        let is_static_page = query.starts_with("?page_id=")
            || (depth == 2 && path.starts_with("/p/") && path.ends_with(".html"));
        if is_static_page {
            return Self::Sure;
        }
        if depth > MAX_DEPTH + 1 {
            return Self::None;
        }
        if url
            .site_of_file()
            .is_some_and(|site| Self::of(&site) != Self::None)
        {
            return Self::Sure;
        }
        let mut parameters = query
            .split(['?', '&'])
            .filter(|parameter| !parameter.is_empty() && !parameter.starts_with("utm_"));
        if let Some(first) = parameters.next() {
            // `?lang=en` and `?page=home` may be where a front page leads, and `?p=7` is not.
            let (_, value) = first.split_once('=').unwrap_or_default();
            let is_one_word =
                !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphabetic());
            let is_possible = is_one_word && depth < MAX_DEPTH && parameters.next().is_none();
            return if is_possible {
                Self::Possible
            } else {
                Self::None
            };
        }
        let is_home = depth == 0 || last.starts_with(['~', '@']) || url.account().is_some();
        if is_home || last.ends_with(".opml") || (!url.is_on_platform() && has_topic(url)) {
            return Self::Sure;
        }
        let words = stem(last).split(['-', '_', '+']).count();
        let has_serial_number = last
            .split(|c: char| !c.is_ascii_digit())
            .any(|digits| digits.len() > 2);
        let is_short = depth <= MAX_DEPTH && words <= MAX_WORDS && !has_serial_number;
        if is_short && url.may_be_page() && !is_post(path) && !url.is_on_platform() {
            Self::Possible
        } else {
            Self::None
        }
    }

    /// Whether to keep what the capture turned out to be.
    pub fn keeps(self, content: &Content) -> bool {
        match content {
            Content::Failed(Cause::NotHtml) => false,
            Content::List(_) | Content::Redirect(_) => true,
            Content::Page(page) => self == Self::Sure || is_personal(page),
            // It must take the place of an earlier capture, perhaps in another shard.
            Content::Failed(cause) => self == Self::Sure || cause.is_clear_no(),
        }
    }
}

fn is_personal(page: &Page) -> bool {
    page.owner.is_some()
        || page.profile_on.is_some()
        || !page.claims.is_empty()
        || !page.links.is_empty()
        || !page.blogroll.is_empty()
        || !page.lists.is_empty()
        || !page.feeds.is_empty()
        || !page.subpages.is_empty()
        || page.has_opted_out()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn articles_are_told_by_their_urls() {
        for (paths, relevance) in [
            (
                "/ /index.html /~ada/ /@ada /blog/friends/ /about.html /?page_id=7 /log/feed/ /a.opml",
                Relevance::Sure,
            ),
            ("/ada/ /?lang=en /people/ada/bees.html", Relevance::Possible),
            (
                "/2026/05/story /posts/bees /how-to-keep-bees /item-1234 /?p=7 /@ada/1134 /a.png /2026/story/feed/",
                Relevance::None,
            ),
        ] {
            for path in paths.split(' ') {
                let url = format!("host.example{path}").parse().unwrap();
                assert_eq!(Relevance::of(&url), relevance, "{path}");
            }
        }
    }
}
