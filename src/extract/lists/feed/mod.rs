//! RSS, Atom and JSON Feed, as far as titles, links and dates go.

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::Offset;
use serde::Serialize;
use serde_json::Value;

use super::name;
use crate::address::Address;
use crate::extract::When;
use crate::parse::html::Document;
use crate::parse::xml::{self, Field};

const ENTRY_ELEMENTS: &[&str] = &["item", "entry"];
/// The elements around a feed's own fields.
const CHANNEL_ELEMENTS: &[&str] = &["rss", "RDF", "channel", "feed"];
/// Where an entry's date and title may be, best first.
const DATE_ELEMENTS: &[&str] = &["pubDate", "published", "dc:date", "updated", "issued"];
const TITLE_ELEMENTS: &[&str] = &[
    "title",
    "description",
    "summary",
    "content",
    "content:encoded",
];

#[derive(Debug, Default)]
pub(crate) struct Feed {
    pub title: String,
    pub site: Option<Address>,
    pub blogroll: Option<Address>,
    pub entries: Vec<Post>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Post {
    /// The start of the text, for a note that has no title.
    pub title: String,
    pub url: Option<Address>,
    pub published: Option<Timestamp>,
}

impl Feed {
    /// `None` if the text is not a feed.
    pub fn read(text: &str, url: &Address) -> Option<Self> {
        match xml::root_name(text) {
            Some("rss" | "feed") => Some(from_xml(text, url)),
            Some("RDF") if text.contains("<channel") => Some(from_xml(text, url)),
            Some(_) => None,
            None => from_json(&serde_json::from_str(text).ok()?, url),
        }
    }
}

fn from_xml(text: &str, url: &Address) -> Feed {
    // Each entry is read alone, so that a broken one cannot take the rest with it.
    let mut pieces = xml::split_before(text, ENTRY_ELEMENTS).into_iter();
    let before_entries = pieces.next().unwrap_or_default();
    let mut channel = xml::fields(before_entries, CHANNEL_ELEMENTS);
    let mut entries = Vec::new();
    for piece in pieces {
        let (entry, after_entry) = piece.split_at(entry_length(piece));
        entries.push(xml_post(&xml::fields(entry, ENTRY_ELEMENTS), url));
        // The feed's own fields may also come between and after its entries.
        channel.extend(xml::fields(after_entry, &[]));
    }
    let blogroll = first_with_text(&channel, &["source:blogroll"]);
    Feed {
        title: title(&channel, &["title"]),
        site: alternate_link(&channel, url),
        blogroll: blogroll.and_then(|field| url.join(&field.text)),
        entries,
    }
}

/// The length up to and with the entry's end tag, or of the whole piece if there is none.
fn entry_length(piece: &str) -> usize {
    for end_tag in ["</item>", "</entry>"] {
        if let Some(start) = piece.rfind(end_tag) {
            return start + end_tag.len();
        }
    }
    piece.len()
}

fn xml_post(fields: &[Field], url: &Address) -> Post {
    let date = first_with_text(fields, DATE_ELEMENTS);
    Post {
        title: title(fields, TITLE_ELEMENTS),
        url: alternate_link(fields, url).or_else(|| permalink(fields)),
        published: date.and_then(|date| timestamp(&date.text)),
    }
}

/// Tries `names` in order.
fn first_with_text<'f>(fields: &'f [Field], names: &[&str]) -> Option<&'f Field> {
    names.iter().find_map(|name| {
        fields
            .iter()
            .find(|field| field.name == *name && !field.text.trim().is_empty())
    })
}

fn title(fields: &[Field], names: &[&str]) -> String {
    let Some(field) = first_with_text(fields, names) else {
        return String::new();
    };
    // A title is text unless it says otherwise. What stands in for one is HTML.
    let is_html = field.name != "title" || field.attribute("type") == Some("html");
    if is_html {
        without_markup(&field.text)
    } else {
        name(&htmlize::unescape_attribute(&field.text))
    }
}

fn without_markup(html: &str) -> String {
    name(&Document::parse(html).root().readable_text())
}

/// The link to the web page, which is an attribute in Atom and text in RSS.
fn alternate_link(fields: &[Field], base: &Address) -> Option<Address> {
    let target = fields
        .iter()
        .filter(|field| field.name == "link")
        .filter(|link| link.attribute("rel").is_none_or(|rel| rel == "alternate"))
        .map(|link| link.attribute("href").unwrap_or(&link.text).trim())
        .find(|target| !target.is_empty())?;
    base.join(target)
}

/// RSS's `guid` is the post's URL unless it says otherwise.
fn permalink(fields: &[Field]) -> Option<Address> {
    let guid = first_with_text(fields, &["guid"])?;
    if guid.attribute("isPermaLink") == Some("false") {
        return None;
    }
    Address::resolve(None, guid.text.trim())
}

/// Reads a date as mail has it, or in ISO 8601.
fn timestamp(text: &str) -> Option<Timestamp> {
    let mail_parser = DateTimeParser::new().relaxed_weekday(true);
    if let Ok(timestamp) = mail_parser.parse_timestamp(text.trim()) {
        return Some(timestamp);
    }
    Offset::UTC.to_timestamp(When::parse(text)?.instant()).ok()
}

fn from_json(feed: &Value, url: &Address) -> Option<Feed> {
    let items = feed["items"].as_array()?;
    let entries = items
        .iter()
        .filter(|item| item.is_object())
        .map(|item| json_post(item, url))
        .collect();
    let site = feed["home_page_url"].as_str();
    Some(Feed {
        title: name(feed["title"].as_str().unwrap_or_default()),
        site: site.and_then(|site| url.join(site)),
        blogroll: None,
        entries,
    })
}

fn json_post(item: &Value, url: &Address) -> Post {
    let plain_text = ["title", "summary", "content_text"]
        .iter()
        .filter_map(|key| item[key].as_str())
        .find(|text| !text.is_empty());
    let title = match plain_text {
        Some(text) => name(text),
        None => without_markup(item["content_html"].as_str().unwrap_or_default()),
    };
    let date = item["date_published"]
        .as_str()
        .or(item["date_modified"].as_str());
    Post {
        title,
        url: item["url"].as_str().and_then(|link| url.join(link)),
        published: date.and_then(timestamp),
    }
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
