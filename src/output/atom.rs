//! The latest posts of many feeds as one.

use std::io::{self, Write};

use jiff::Timestamp;
use quick_xml::Writer;

use super::xml;
use crate::address::Address;
use crate::extract::lists::feed::Post;

const NAMESPACE: &str = "http://www.w3.org/2005/Atom";

/// A post, with the feed that it is from.
pub(crate) struct Item<'a> {
    pub post: &'a Post,
    pub author: &'a str,
    pub feed: &'a Address,
}

/// `items` are newest first. Atom has no room for one with no date, so those are left out.
pub(crate) fn write(title: &str, items: &[Item], out: impl Write) -> io::Result<()> {
    let dated = items
        .iter()
        .filter_map(|item| Some((item, item.post.believable_date()?)));
    let updated = dated
        .clone()
        .next()
        .map_or(Timestamp::UNIX_EPOCH, |(_, date)| date);
    xml::document(out, |document| {
        xml::element(document, "feed", &[("xmlns", NAMESPACE)], |feed| {
            xml::text_element(feed, "id", &[], &id_for(title))?;
            xml::text_element(feed, "title", &[], title)?;
            xml::text_element(feed, "updated", &[], &updated.to_string())?;
            for (item, date) in dated {
                xml::element(feed, "entry", &[], |entry| write_entry(entry, item, date))?;
            }
            Ok(())
        })
    })
}

fn write_entry(entry: &mut Writer<impl Write>, item: &Item, date: Timestamp) -> io::Result<()> {
    let post = item.post;
    // With the feed's URL in it, nobody's entry can take the place of another's in a reader.
    let id = match &post.url {
        Some(url) => format!("{} {url}", item.feed),
        None => format!("{} {date} {}", item.feed, post.title),
    };
    xml::text_element(entry, "id", &[], &id_for(&id))?;
    xml::text_element(entry, "title", &[], &post.title)?;
    xml::empty_element(
        entry,
        "link",
        &[("href", post.url.as_deref().unwrap_or(item.feed.as_str()))],
    )?;
    xml::text_element(entry, "updated", &[], &date.to_string())?;
    xml::element(entry, "author", &[], |author| {
        xml::text_element(author, "name", &[], item.author)
    })
}

fn id_for(text: &str) -> String {
    let hash = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
    uuid::Builder::from_custom_bytes(hash.to_le_bytes())
        .into_uuid()
        .urn()
        .to_string()
}
