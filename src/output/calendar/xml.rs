//! A plain XML list: `<events>` holds an `<event>` for each, with an element for each field.

use std::io::{self, Write};

use anyhow::{Context, bail};
use quick_xml::Writer;
use roxmltree::Node;

use super::Entry;
use crate::extract::Event;
use crate::output::xml;
use crate::parse::html::collapse_whitespace;

pub(crate) fn write_xml(entries: &[Entry], out: impl Write) -> io::Result<()> {
    xml::document(out, |document| {
        xml::element(document, "events", &[], |events| {
            for entry in entries {
                xml::element(events, "event", &[], |event| {
                    write_fields(event, &entry.event)
                })?;
            }
            Ok(())
        })
    })
}

fn write_fields(writer: &mut Writer<impl Write>, event: &Event) -> io::Result<()> {
    // No `..`, so that a new field cannot be forgotten.
    let Event {
        uid,
        url,
        start,
        end,
        summary,
        location,
        description,
    } = event;
    for (name, text) in [
        ("url", url),
        ("start", start),
        ("end", end),
        ("summary", summary),
        ("location", location),
        ("description", description),
        ("uid", uid),
    ] {
        if let Some(text) = text {
            xml::text_element(writer, name, &[], text)?;
        }
    }
    Ok(())
}

/// Reads what [`write_xml`] writes.
pub(crate) fn read_xml(text: &str) -> anyhow::Result<Vec<Event>> {
    let repaired = crate::parse::xml::repair(text)?;
    let document = roxmltree::Document::parse(&repaired).context("malformed XML")?;
    let elements = document.root_element().children().filter(Node::is_element);
    let mut events = Vec::new();
    for (number, element) in (1..).zip(elements) {
        events.push(read_event(element).with_context(|| format!("event {number}"))?);
    }
    Ok(events)
}

fn read_event(element: Node) -> anyhow::Result<Event> {
    let mut event = Event::default();
    for field in element.children().filter(Node::is_element) {
        let text = text_of(field);
        match field.tag_name().name() {
            "url" => event.url = text.map(read_url).transpose()?,
            "uid" => event.uid = text,
            "start" => event.start = text,
            "end" => event.end = text,
            "summary" => event.summary = text,
            "location" => event.location = text,
            "description" => event.description = text,
            other => {
                bail!(
                    "<{other}> is not one of url, start, end, summary, location, description and uid"
                )
            }
        }
    }
    Ok(event.with_dates_mended(None))
}

fn read_url(url: String) -> anyhow::Result<String> {
    Event::link(url.clone()).with_context(|| format!("{url:?} is not an http or https URL"))
}

/// All the text inside an element, with its whitespace collapsed. `None` if nothing is left.
fn text_of(element: Node) -> Option<String> {
    let text: String = element
        .descendants()
        .filter(Node::is_text)
        .filter_map(|node| node.text())
        .collect();
    let text = collapse_whitespace(&text);
    if text.is_empty() { None } else { Some(text) }
}
