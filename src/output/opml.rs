//! OPML, for subscribing to everyone's feed.

use std::io::{self, Write};

use quick_xml::Writer;

use super::{Buffered, xml};
use crate::circle::{Person, View};

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    let title = match view.people().next() {
        Some(seed) => format!("The circle around {}", seed.label()),
        None => "Feeds".into(),
    };
    write_people(&title, view.people(), out)
}

pub(crate) fn write_people<'c>(
    title: &str,
    people: impl Iterator<Item = Person<'c>>,
    out: impl Write,
) -> io::Result<()> {
    xml::document(out, |document| {
        xml::element(document, "opml", &[("version", "2.0")], |opml| {
            xml::element(opml, "head", &[], |head| {
                xml::text_element(head, "title", &[], title)
            })?;
            xml::element(opml, "body", &[], |body| write_outlines(people, body))
        })
    })
}

fn write_outlines<'c>(
    people: impl Iterator<Item = Person<'c>>,
    body: &mut Writer<impl Write>,
) -> io::Result<()> {
    for person in people {
        if let Some(feed) = person.profile().feed() {
            let attributes = [
                ("type", "rss"),
                ("text", person.label()),
                ("title", person.label()),
                ("xmlUrl", feed.as_str()),
                ("htmlUrl", person.home().as_str()),
            ];
            xml::empty_element(body, "outline", &attributes)?;
        }
    }
    Ok(())
}
