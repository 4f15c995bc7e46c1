//! RSS, Atom and JSON Feed, as far as titles, links and dates go.

mod date;
mod json;
mod xml;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::name;
use crate::address::Address;
use crate::parse::html::Document;
use crate::parse::xml::{root_name, without_noise};

/// A post may seem this far ahead because its time zone is missing.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_hours(24);

/// A feed is busy if it has had this many posts in this time.
const BUSY_POSTS: usize = 10;
const BUSY_TIME: SignedDuration = SignedDuration::from_hours(30);

#[derive(Debug, Default)]
pub(crate) struct Feed {
    pub title: String,
    /// Its link to its site, whatever that is worth.
    pub site: Option<Address>,
    pub blogroll: Option<Address>,
    pub entries: Vec<Post>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Post {
    /// The start of the text, for a note that has no title.
    pub title: String,
    /// A web URL. It keeps its fragment, since several notes may share a page.
    pub url: Option<String>,
    pub published: Option<Timestamp>,
}

/// How a feed is kept up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub last_post: Option<Timestamp>,
    /// It posts as often as a news site does.
    pub is_busy: bool,
}

impl Post {
    /// A date in the future is a mistake, and 1970 or earlier is what a generator writes for a page
    /// with none.
    pub fn believable_date(&self) -> Option<Timestamp> {
        let believable = Timestamp::UNIX_EPOCH + CLOCK_SLACK..Timestamp::now() + CLOCK_SLACK;
        self.published.filter(|date| believable.contains(date))
    }
}

impl Feed {
    /// `None` if the text is not a feed.
    pub fn read(text: &str, url: &Address) -> Option<Self> {
        let text = without_noise(text);
        match root_name(text) {
            Some("rss" | "feed") => Some(xml::read(text, url)),
            Some("RDF") if text.contains("<channel") || text.contains(":channel") => {
                Some(xml::read(text, url))
            }
            Some(_) => None,
            None => json::read(text, url),
        }
    }

    pub fn activity(&self) -> Activity {
        let mut dates: Vec<Timestamp> = self
            .entries
            .iter()
            .filter_map(Post::believable_date)
            .collect();
        // A generator may give all its pages the time of the build.
        dates.sort_unstable();
        dates.dedup_by_key(|date| date.as_second() / 60);
        let is_busy = match dates.last_chunk::<BUSY_POSTS>() {
            Some([first, .., last]) => last.duration_since(*first) < BUSY_TIME,
            None => false,
        };
        Activity {
            last_post: dates.pop(),
            is_busy,
        }
    }

    /// The site that it names, or else the one that all its posts are on. `None` if its own address
    /// says more than either.
    pub fn named_site(&self, url: &Address) -> Option<Address> {
        let of_posts = self.site_of_posts();
        let is_in_a_site = url.site_of_file().is_some();
        let has_own_posts = of_posts
            .as_ref()
            .is_some_and(|site| site.site() == url.site());
        if let Some(site) = &self.site
            && site.may_be_site_of(url)
        {
            // People move, and forget this link.
            let is_left_over = is_in_a_site && has_own_posts && site.site() != url.site();
            return (!is_left_over).then(|| site.clone());
        }
        // In a site, it may be a list of links.
        of_posts.filter(|site| {
            !is_in_a_site && !has_own_posts && !site.is_on_platform() && site.may_be_site_of(url)
        })
    }

    /// The front page of the host that all its posts are on.
    fn site_of_posts(&self) -> Option<Address> {
        let links = self.entries.iter().filter_map(|post| post.url.as_deref());
        let mut pages = links.filter_map(|link| Address::resolve(None, link));
        let first = pages.next()?;
        if pages.any(|other| other.site() != first.site()) {
            return None;
        }
        first.join("/")
    }
}

fn without_markup(html: &str) -> String {
    name(&Document::parse(html).root().readable_text())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::List;
    use crate::extract::test_support::{ada, saved, saved_lists};

    #[test]
    fn a_bad_feed_entry_costs_only_itself() {
        let rss = r#"<rss><channel><image><title>Logo</title></image><title>Bees & wax</title>
            <item><title x=">Lost</item>
            <item><description>&lt;p>A note</description>
            <pubDate>Mon, 02 Jan 2027 10:00:00 +0100</pubDate></item>
            <link>/blog</link><source:blogroll>/roll.opml</source:blogroll></channel></rss>"#;
        let feed = Feed::read(rss, &ada()).unwrap();
        assert_eq!(feed.title, "Bees & wax");
        assert_eq!(feed.site.unwrap().path(), "/blog");
        assert_eq!(feed.blogroll.unwrap().path(), "/roll.opml");
        let note = &feed.entries[1];
        assert_eq!(note.title, "A note");
        assert_eq!(note.published.unwrap().to_string(), "2027-01-02T09:00:00Z");
    }

    fn links(text: &str) -> Vec<String> {
        let entries = Feed::read(text, &ada()).unwrap().entries.into_iter();
        entries.filter_map(|post| post.url).collect()
    }

    #[test]
    fn links_follow_bases_and_prefixes_and_keep_their_fragments() {
        let atom = r#"Warning: <b>theme.php</b><br/>
            <?xml version="1.0"?><a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="log/">
            <a:entry xml:base="2026/"><a:link xml:base="05/" href="day#2"/></a:entry>
            <a:entry><a:link type="image/png" href="a.png"/><a:link href="b"/></a:entry>
            <a:entry><m:link>no</m:link><a:id>https://ada.example/c</a:id></a:entry>
            <a:entry><a:id>tag:ada.example,2026:d</a:id></a:entry></a:feed>"#;
        let expected = ["log/2026/05/day#2", "log/b", "c"];
        assert_eq!(links(atom), expected.map(|path| format!("{}{path}", ada())));
    }

    #[test]
    fn the_last_post_is_neither_undated_nor_in_the_future() {
        let last_post = |years: &[&str]| {
            let item = |year| format!("<item><pubdate>1 Jan {year}</pubdate></item>");
            let items: String = years.iter().map(item).collect();
            let feed = Feed::read(&format!("<rss>{items}"), &ada()).unwrap();
            feed.activity().last_post.map(|date| date.to_string())
        };
        assert_eq!(
            last_post(&["2019", "2999", "2021"]).unwrap(),
            "2021-01-01T00:00:00Z"
        );
        assert_eq!(last_post(&["0001", "1970"]), None);
    }

    #[test]
    fn a_hosted_feed_with_no_site_goes_by_its_posts() {
        let rss = "<rss><link>http://example.com/</link><item><link>https://bo.example/1</link>";
        let site_at = |url: &str| {
            let url = url.parse().unwrap();
            Feed::read(rss, &url).unwrap().named_site(&url)
        };
        assert_eq!(site_at("burner.example/Bo"), "bo.example".parse().ok());
        assert_eq!(site_at("ada.example/links.xml"), None);
    }

    #[test]
    fn a_wrong_link_to_the_site_does_not_count() {
        for (feed, link, site) in [
            ("bo.example/feed", "bo.example/log", Some("bo.example/log")),
            ("bo.example/feed", "https://lapsed.example/", None),
            ("bo.example/~cy/feed.xml", "/", None),
        ] {
            let rss = format!("<rss><link>{link}</link><item><link>/1</link></item>");
            let url = feed.parse().unwrap();
            let named = Feed::read(&rss, &url).unwrap().named_site(&url);
            assert_eq!(named.as_ref().map(Address::short), site, "{link}");
        }
    }

    #[test]
    #[ignore = "needs XFN_CRAWL_DATA"]
    fn saved_feeds_give_the_entries_that_they_hold() {
        for path in ["rss", "atom", "jsonfeed"]
            .into_iter()
            .flat_map(saved_lists)
        {
            let text = saved(&path);
            assert!(List::read(&text, &ada()).is_some(), "{path}");
            let feed = Feed::read(&text, &ada()).unwrap();
            assert!(!feed.title.is_empty(), "{path}");
            assert!(feed.site.is_some(), "{path}");

            let entry_marks = ["<item>", "<entry>", "<entry ", "\"id\""];
            let counts = entry_marks.map(|mark| text.matches(mark).count());
            assert!(counts.contains(&feed.entries.len()), "{path}");
            let is_complete = |post: &Post| post.published.is_some() && !post.title.is_empty();
            assert!(feed.entries.iter().any(is_complete), "{path}");
        }
    }
}
