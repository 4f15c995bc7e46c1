//! Events among statements, in the iCalendar vocabularies or in schema.org's.

use foldhash::HashMap;
use oxrdf::vocab::rdf;
use oxrdf::{Term, TermRef, Triple};

use crate::address::Address;
use crate::extract::{Event, MAX_ITEMS, MAX_TEXT, When, clip};
use crate::parse::html::collapse_whitespace;

const VOCABULARIES: [&str; 4] = [
    "http://www.w3.org/2002/12/cal/ical#",
    "http://www.w3.org/2002/12/cal/icaltzd#",
    "http://schema.org/",
    "https://schema.org/",
];

pub(super) fn find<'t>(triples: impl Iterator<Item = &'t Triple>) -> Vec<Event> {
    let mut values = Values::default();
    let mut event_nodes = Vec::new();
    for triple in triples {
        let subject = TermRef::from(triple.subject.as_ref());
        if let Some(property) = local_name(triple.predicate.as_str()) {
            values
                .0
                .entry((subject, property))
                .or_insert(&triple.object);
        } else if triple.predicate == rdf::TYPE && is_event_class(&triple.object) {
            event_nodes.push(subject);
        }
    }
    event_nodes
        .into_iter()
        .map(|node| values.event(node))
        .filter(|event| *event != Event::default())
        .take(MAX_ITEMS)
        .collect()
}

fn local_name(iri: &str) -> Option<&str> {
    VOCABULARIES
        .iter()
        .find_map(|vocabulary| iri.strip_prefix(vocabulary))
}

/// schema.org has many kinds, such as `MusicEvent`.
fn is_event_class(class: &Term) -> bool {
    let Term::NamedNode(class) = class else {
        return false;
    };
    local_name(class.as_str()).is_some_and(|name| name == "Vevent" || name.ends_with("Event"))
}

/// The first object for each subject and local name of a property.
#[derive(Default)]
struct Values<'t>(HashMap<(TermRef<'t>, &'t str), &'t Term>);

impl<'t> Values<'t> {
    fn event(&self, node: TermRef<'t>) -> Event {
        let url = self.get(node, "url").and_then(text_of);
        let mut event = Event {
            uid: self.text(node, &["uid"]),
            url: url.and_then(|url| Address::resolve_keeping_fragment(&url)),
            start: self.text(node, &["dtstart", "startDate"]),
            end: self.text(node, &["dtend", "endDate"]),
            summary: self.text(node, &["summary", "name"]),
            location: self.text(node, &["location"]),
            description: self.text(node, &["description"]),
        };
        // iCalendar's end is the day after, and schema.org's is the last day.
        if self.get(node, "dtend").is_some()
            && let Some(start) = event.start.as_deref().and_then(When::parse)
            && let Some(end) = event.end.as_deref().and_then(When::parse)
        {
            event.end = Some(end.to_inclusive_end(start).to_string());
        }
        event.with_dates_mended(self.text(node, &["duration"]).as_deref())
    }

    fn get(&self, subject: TermRef<'t>, property: &'t str) -> Option<&'t Term> {
        self.0.get(&(subject, property)).copied()
    }

    /// The value of the first of `properties` that the subject has.
    fn text(&self, subject: TermRef<'t>, properties: &[&'t str]) -> Option<String> {
        let value = properties
            .iter()
            .find_map(|property| self.get(subject, property))?;
        // A place is often a node with a name of its own.
        let name = self.get(value.as_ref(), "name");
        text_of(name.unwrap_or(value))
    }
}

fn text_of(term: &Term) -> Option<String> {
    match term {
        Term::Literal(literal) => Some(clip(collapse_whitespace(literal.value()), MAX_TEXT)),
        Term::NamedNode(node) => Some(node.as_str().into()),
        _ => None,
    }
}
