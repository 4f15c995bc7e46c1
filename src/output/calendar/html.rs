//! A web page whose events are marked up both as hCalendar and as h-event.

use std::io::{self, Write};

use htmlize::{escape_attribute, escape_text};

use super::{Entry, Owner};

const PAGE_START: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Events</title>
<h1>Events</h1>"#;

pub(crate) fn write_html(entries: &[Entry], mut out: impl Write) -> io::Result<()> {
    writeln!(out, "{PAGE_START}")?;
    for entry in entries {
        write_event(&mut out, entry)?;
    }
    Ok(())
}

fn write_event(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let event = &entry.event;
    writeln!(out, r#"<div class="vevent h-event">"#)?;
    // The name is there even when empty, or a parser would make one up from all the text.
    let summary = escape_text(event.summary.as_deref().unwrap_or_default());
    writeln!(out, r#"  <h2 class="summary p-name">{summary}</h2>"#)?;
    if let Some(start) = &event.start {
        write_time(out, "From", "dtstart dt-start", start)?;
    }
    if let Some(end) = &event.end {
        write_time(out, "Until", "dtend dt-end", end)?;
    }
    if let Some(location) = &event.location {
        write_paragraph(out, "location p-location", location)?;
    }
    if let Some(description) = &event.description {
        write_paragraph(out, "description p-description", description)?;
    }
    if let Some(url) = &event.url {
        let href = escape_attribute(url);
        let text = escape_text(url);
        writeln!(
            out,
            r#"  <p><a class="url u-url" href="{href}">{text}</a></p>"#
        )?;
    }
    if let Some(uid) = &event.uid {
        let uid = escape_attribute(uid);
        writeln!(out, r#"  <data class="uid p-uid" value="{uid}"></data>"#)?;
    }
    if let Some(Owner { name, home }) = &entry.owner {
        let href = escape_attribute(home.as_str());
        let name = escape_text(name);
        writeln!(
            out,
            r#"  <p>From the calendar of <a href="{href}">{name}</a></p>"#
        )?;
    }
    writeln!(out, "</div>")
}

fn write_time(out: &mut impl Write, label: &str, classes: &str, time: &str) -> io::Result<()> {
    let title = escape_attribute(time);
    let text = escape_text(time);
    writeln!(
        out,
        r#"  <p>{label} <abbr class="{classes}" title="{title}">{text}</abbr></p>"#
    )
}

fn write_paragraph(out: &mut impl Write, classes: &str, text: &str) -> io::Result<()> {
    writeln!(out, r#"  <p class="{classes}">{}</p>"#, escape_text(text))
}
