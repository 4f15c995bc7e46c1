//! Events, from h-event and hCalendar.

use serde::{Deserialize, Serialize};

use super::{MAX_ITEMS, MAX_TEXT, When, clip};
use crate::address::Address;
use crate::mf2::{Item, Microformats};

/// Dates are in ISO 8601 where they could be read, and as written otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Event {
    pub url: Option<String>,
    pub start: Option<String>,
    pub end: Option<String>,
    pub summary: Option<String>,
    pub location: Option<String>,
    pub description: Option<String>,
}

pub(super) fn find(microformats: &Microformats) -> Vec<Event> {
    let mut events = Vec::new();
    microformats.each_item(|item, around| {
        // A citation is somebody else's event, and a résumé's are past jobs and schools.
        let is_own = || !around.iter().chain([&item]).any(|outer| outer.is("h-cite") || outer.is("h-resume"));
        if item.is("h-event") && events.len() < MAX_ITEMS && is_own() {
            events.extend(Some(read(microformats, item)).filter(|event| *event != Event::default()));
        }
    });
    events
}

fn read<'a>(microformats: &Microformats<'a>, item: &Item<'a>) -> Event {
    let text = |name| microformats.first_text(item, name).map(|text| clip(text, MAX_TEXT));
    Event {
        url: text("url").and_then(|url| Address::resolve_keeping_fragment(&url)),
        start: text("start").map(When::mend),
        end: text("end").map(When::mend),
        summary: text("name"),
        location: text("location"),
        description: text("description").or_else(|| text("content")).or_else(|| text("summary")),
    }
}
