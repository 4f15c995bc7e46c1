//! A blogroll to publish: one page with no script, marked up so that a crawl reads it back.

use std::io::{self, Write};

use htmlize::{escape_attribute, escape_text};

use super::Buffered;
use crate::circle::{Person, View};
use crate::extract::{Field, Status, Ties};

const STYLE: &str = include_str!("style.css");
/// In characters. A longer note is cut at a word.
const MAX_NOTE: usize = 140;

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    let view = view.without_contacts();
    let owner = view.only_seed();
    let is_listed = |person: &Person| {
        // One that is no page may be a private feed whose site is unknown.
        let is_page = person.status() != Status::NotHtml;
        Some(*person) != owner && is_page && person.may_be_alive() && view.shows_url(person.home())
    };
    let mut people: Vec<Person> = view.people().filter(is_listed).collect();
    people.sort_by_cached_key(|person| person.label().to_lowercase());

    let sites = if people.len() == 1 { "site" } else { "sites" };
    let whose = match owner {
        Some(owner) => format!(
            r#", gathered by <a href="{}" dir="auto">{}</a>"#,
            escape_attribute(owner.home().as_str()),
            escape_text(owner.label())
        ),
        None => String::new(),
    };
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Blogroll</title>
<style>
{STYLE}</style>
<header>
<h1>Blogroll</h1>
<p>{} {sites} worth a visit{whose}.</p>
</header>
<main>
<ul class="blogroll">
"#,
        people.len()
    )?;
    // The page will speak for the seed, so it has only the seed's own XFN values.
    let own_ties: foldhash::HashMap<_, _> = owner
        .iter()
        .flat_map(|owner| owner.friends())
        .map(|(friend, ties)| (friend.id(), ties & Ties::XFN))
        .collect();
    for person in people {
        write_entry(
            person,
            own_ties.get(&person.id()).copied().unwrap_or_default(),
            out,
        )?;
    }
    writeln!(out, "</ul>\n</main>")
}

fn write_entry(person: Person, ties: Ties, out: &mut Buffered) -> io::Result<()> {
    let profile = person.profile();
    let home = person.home();
    let hue = xxhash_rust::xxh3::xxh3_64(home.key().as_bytes()) % 360;
    let initial = person
        .label()
        .chars()
        .find(|c| c.is_alphanumeric())
        .unwrap_or('·');
    writeln!(
        out,
        r#"<li class="h-card" style="--hue:{hue}" data-initial="{}">"#,
        initial.to_uppercase()
    )?;

    let rel = if ties.is_empty() {
        String::new()
    } else {
        format!(r#" rel="{ties}""#)
    };
    let href = escape_attribute(home.as_str());
    let name = escape_text(person.label());
    writeln!(
        out,
        r#"<a class="p-name u-url" href="{href}"{rel} dir="auto">{name}</a>"#
    )?;
    if let Some(note) = profile.card().get(Field::Note).next() {
        writeln!(
            out,
            r#"<p class="p-note" dir="auto">{}</p>"#,
            escape_text(shortened(note))
        )?;
    }

    let site = escape_text(home.short().trim_start_matches("www."));
    writeln!(out, "<small>{site}</small>")?;
    let mut facts = Vec::new();
    if let Some(time) = profile
        .last_post()
        .and_then(|time| jiff::Timestamp::try_from(time).ok())
    {
        facts.push(format!(
            r#"<time datetime="{}">posted {}</time>"#,
            time.strftime("%Y-%m-%d"),
            time.strftime("%b %Y")
        ));
    }
    if let Some(feed) = profile.feed() {
        facts.push(format!(
            r#"<a href="{}" type="application/rss+xml">feed</a>"#,
            escape_attribute(feed.as_str())
        ));
    }
    writeln!(out, "<small>{}</small>\n</li>", facts.join(" · "))
}

fn shortened(note: &str) -> String {
    let Some((end, _)) = note.char_indices().nth(MAX_NOTE) else {
        return note.into();
    };
    let start = &note[..end];
    format!(
        "{}…",
        start.rsplit_once(' ').map_or(start, |(words, _)| words)
    )
}
