//! Which of a page's links lead to feeds, and which of those are for its posts.

use super::links::{LinkContext, media_type};
use crate::address::Address;
use crate::parse::html::Element;

const MAX_FEEDS: usize = 10;

/// How the word for "comments" starts, in the titles that blog software gives such a feed.
const COMMENTS: [&str; 14] = [
    "comments",
    "kommentar",
    "commentaires",
    "comentari",
    "comentário",
    "commenti",
    "reacties",
    "komentarz",
    "комментари",
    "评论",
    "評論",
    "留言",
    "コメント",
    "댓글",
];

/// Best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Feed,
    /// Its type is one that other files have too.
    MaybeFeed,
    Comments,
}

/// The feeds that a page announces.
#[derive(Default)]
pub(super) struct FeedLinks(Vec<(Rank, Address)>);

impl FeedLinks {
    /// Takes the link in, if it leads to a feed.
    pub fn offer(&mut self, context: &LinkContext, link: Element) {
        if self.0.len() == MAX_FEEDS || !(link.has_rel("alternate") || link.has_rel("feed")) {
            return;
        }
        let Some((mut rank, url)) = rank(context, link) else {
            return;
        };
        if is_comments_url(&url) || link.attribute("title").is_some_and(is_comments_title) {
            rank = Rank::Comments;
        }
        if self.0.iter().all(|(_, known)| *known != url) {
            self.0.push((rank, url));
        }
    }

    /// Those for posts, best first, and those for comments.
    pub fn into_posts_and_comments(mut self) -> (Vec<Address>, Vec<Address>) {
        self.0.sort_by_key(|&(rank, _)| rank);
        let for_posts = self.0.partition_point(|&(rank, _)| rank != Rank::Comments);
        let mut posts: Vec<Address> = self.0.into_iter().map(|(_, url)| url).collect();
        let comments = posts.split_off(for_posts);
        (posts, comments)
    }
}

fn rank(context: &LinkContext, link: Element) -> Option<(Rank, Address)> {
    let href = link.attribute("href")?;
    let rank = match &*media_type(link) {
        "application/rss+xml"
        | "application/atom+xml"
        | "application/feed+json"
        | "application/rdf+xml"
        | "application/x.atom+xml"
        | "application/x-atom+xml"
        | "application/rss"
        | "application/atom"
        | "text/rss+xml" => Rank::Feed,
        // APIs, such as WordPress's, are announced under this type too.
        "application/json" if href.contains("feed") => Rank::Feed,
        "application/xml" | "text/xml" if !href.contains("sitemap") && !href.contains("oembed") => {
            Rank::MaybeFeed
        }
        // With no type it may be a translation, or a page of posts in HTML.
        "" if context.target(link)?.site_of_file().is_some() => Rank::MaybeFeed,
        _ => return None,
    };
    Some((rank, context.target(link)?))
}

/// A blog in `/comments-on-bees/` is not meant.
pub(crate) fn is_comments_url(feed: &Address) -> bool {
    let names_comments = |part: &str| {
        let rest = part.trim_start_matches("wp-").strip_prefix("comments");
        rest.is_some_and(|rest| {
            matches!(
                rest.trim_start_matches(['-', '_']),
                "" | "rss" | "rss2" | "atom" | "feed"
            )
        })
    };
    feed.path_and_query()
        .split(['/', '?', '&', '=', '.'])
        .any(names_comments)
}

/// The blog's own name, which comes before the last separator, may hold the word too.
fn is_comments_title(title: &str) -> bool {
    let last_part = title.rsplit(['»', '|', '·', '–', '—']).next();
    let last_part = last_part.unwrap_or_default().to_lowercase();
    COMMENTS.iter().any(|word| last_part.contains(word))
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::home_page;

    #[test]
    fn posts_come_first_and_comments_stand_apart() {
        let page = home_page(
            "<link rel=alternate type=text/xml href=/maybe>
            <link rel=alternate type=text/xml href=/sitemap.xml>
            <link rel=alternate type=application/rss+xml href=/about/feed/
                  title='Ada » Kommentar-Feed'>
            <link rel=alternate type=application/atom+xml href=/feeds/1/comments/default>
            <link rel=alternate hreflang=sv href=/sv/><link rel=feed href=/notes/>
            <link rel=feed type=application/atom+xml href=/all title='No comments » Feed'>
            <a rel=alternate href=/comments-on-bees/index.xml></a>",
        );
        let paths = |feeds: &[crate::Address]| {
            feeds
                .iter()
                .map(|url| url.path())
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            paths(&page.feeds),
            "/all /maybe /comments-on-bees/index.xml"
        );
        assert_eq!(
            paths(&page.comment_feeds),
            "/about/feed/ /feeds/1/comments/default"
        );
    }
}
