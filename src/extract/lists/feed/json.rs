//! JSON Feed.

use serde_json::Value;

use super::{Feed, Post, date, name, without_markup};
use crate::address::Address;

pub(super) fn read(text: &str, url: &Address) -> Option<Feed> {
    let feed: Value = serde_json::from_str(text).ok()?;
    let items = feed["items"].as_array()?;
    let entries = items
        .iter()
        .filter(|item| item.is_object())
        .map(|item| post(item, url))
        .collect();
    let site = feed["home_page_url"].as_str();
    Some(Feed {
        title: name(feed["title"].as_str().unwrap_or_default()),
        site: site.and_then(|site| url.join(site)),
        blogroll: None,
        entries,
    })
}

fn post(item: &Value, url: &Address) -> Post {
    let plain_text = ["title", "summary", "content_text"]
        .iter()
        .filter_map(|key| item[key].as_str())
        .find(|text| !text.is_empty());
    let title = match plain_text {
        Some(text) => name(text),
        None => without_markup(item["content_html"].as_str().unwrap_or_default()),
    };
    let link = item["url"].as_str();
    let link = link.and_then(|link| url.to_url()?.join(link).ok());
    Post {
        title,
        url: link
            .as_ref()
            .map(url::Url::as_str)
            .or(item["id"].as_str())
            .and_then(Address::resolve_keeping_fragment),
        published: ["date_published", "date_modified"]
            .iter()
            .find_map(|key| date::parse(item[key].as_str()?)),
    }
}
