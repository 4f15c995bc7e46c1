//! Helpers that the tests of this folder share.

use super::lists::Entry;
use super::{Link, List, Page};
use crate::address::Address;
use crate::parse::html;

pub(super) fn ada() -> Address {
    "ada.example".parse().unwrap()
}

/// Reads `html` as Ada's home page.
pub(super) fn home_page(html: &str) -> Page {
    Page::from_html(html, Some(&ada()))
}

pub(super) fn targets(links: &[Link]) -> Vec<&str> {
    links.iter().map(|link| link.to.short()).collect()
}

/// The name and address of each entry that a list has for Ada.
pub(super) fn list_entries(text: &str) -> Vec<String> {
    let describe = |entry: &Entry| {
        let address = entry.site.as_ref().or(entry.file.as_ref()).unwrap();
        format!("{} {}", entry.name, address.short())
    };
    let list = List::read(text, &ada()).unwrap();
    list.entries_of(&ada()).iter().map(describe).collect()
}

/// The text of a file under `XFN_CRAWL_DATA`.
pub(super) fn saved(path: &str) -> String {
    let folder = std::env::var("XFN_CRAWL_DATA").unwrap();
    let bytes = std::fs::read(format!("{folder}/{path}")).unwrap();
    html::decode(&bytes, None).into_owned()
}

/// The paths of the saved lists and feeds in one folder, such as `opml`.
pub(super) fn saved_lists(folder: &str) -> Vec<String> {
    let index = saved("feeds/INDEX.tsv");
    let files = index.lines().filter_map(|line| line.split('\t').next());
    let paths: Vec<_> = files
        .filter(|file| file.split('/').next() == Some(folder))
        .map(|file| format!("feeds/{file}"))
        .collect();
    assert!(!paths.is_empty(), "nothing is saved in {folder}");
    paths
}
