//! human.json, in which a site's owner vouches for other sites.

use serde_json::Value;

use super::{Content, Definition, Entry, Section};
use crate::address::Address;
use crate::extract::Ties;

pub(super) const DEFINITION: Definition = Definition {
    tie: Ties::VOUCH,
    is_announced_by: |link| link.has_rel("human-json"),
    read,
};

fn read(text: &str, _: &Address) -> Option<Content> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let file: Value = serde_json::from_str(text).ok()?;
    let entries = file["vouches"].as_array()?.iter().filter_map(entry);
    Some(vec![Section::ownerless(entries)].into())
}

/// A vouch is an object with a `url`, or the URL alone.
fn entry(vouch: &Value) -> Option<Entry> {
    let url = vouch["url"].as_str().or(vouch.as_str())?;
    Some(Entry {
        name: String::new(),
        site: Some(url.parse().ok()?),
        file: None,
    })
}
