//! Events, from h-event and hCalendar.

use serde::{Deserialize, Serialize};
use url::{ParseError, Url};

use super::{MAX_ITEMS, MAX_TEXT, When, clip, is_or_is_in};
use crate::address::Address;
use crate::parse::mf2::{Item, Microformats};

/// Dates are in ISO 8601 where they could be read, and as written otherwise. An end with no time
/// is the event's last day.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Event {
    pub uid: Option<String>,
    pub url: Option<String>,
    pub start: Option<String>,
    pub end: Option<String>,
    pub summary: Option<String>,
    pub location: Option<String>,
    pub description: Option<String>,
}

pub(super) fn find(microformats: &Microformats) -> Vec<Event> {
    let mut events = Vec::new();
    microformats.each_item(|item, ancestors| {
        if !item.has_type("h-event") || events.len() >= MAX_ITEMS {
            return;
        }
        // A citation is somebody else's event, and a résumé's are past jobs and schools.
        if is_or_is_in(item, ancestors, "h-cite") || is_or_is_in(item, ancestors, "h-resume") {
            return;
        }
        let event = read(microformats, item);
        if event != Event::default() {
            events.push(event);
        }
    });
    events
}

fn read<'a>(microformats: &Microformats<'a>, item: &Item<'a>) -> Event {
    let text = |name| Some(clip(microformats.first_text(item, name)?, MAX_TEXT));
    let event = Event {
        uid: text("uid"),
        url: text("url").and_then(Event::link),
        start: text("start"),
        end: text("end"),
        summary: text("name"),
        location: text("location"),
        description: text("description")
            .or_else(|| text("content"))
            .or_else(|| text("summary")),
    };
    event.with_dates_mended(text("duration").as_deref())
}

impl Event {
    /// A web URL, or a relative one from a file that has no address to resolve it against.
    pub fn link(url: String) -> Option<String> {
        if let Some(absolute) = Address::resolve_keeping_fragment(&url) {
            return Some(absolute);
        }
        let is_relative = Url::parse(&url) == Err(ParseError::RelativeUrlWithoutBase);
        is_relative.then_some(url)
    }

    /// Its end as iCalendar has it, where the day of an end is not part of the event.
    pub fn exclusive_end(&self) -> Option<When> {
        match When::parse(self.end.as_deref()?)? {
            When::Day(last) => last.tomorrow().ok().map(When::Day),
            moment => Some(moment),
        }
    }

    /// Puts its dates in ISO 8601, and works out an end that is given as a time of day or a
    /// duration.
    pub fn with_dates_mended(mut self, duration: Option<&str>) -> Self {
        let Some(start) = self.start.as_deref().and_then(When::parse) else {
            self.end = self.end.map(When::mend);
            return self;
        };
        self.start = Some(start.to_string());
        if let Some(end) = end_of(start, self.end.as_deref(), duration) {
            self.end = Some(end.to_string());
        }
        self
    }
}

fn end_of(start: When, written_end: Option<&str>, duration: Option<&str>) -> Option<When> {
    let end = match written_end {
        Some(end) => When::parse(end).or_else(|| time_on_day_of(start, end))?,
        None => start.plus(duration?.parse().ok()?)?.to_inclusive_end(start),
    };
    if runs_past_midnight(start, end) {
        return end.plus(jiff::Span::new().days(1));
    }
    Some(end)
}

/// Reads a time such as `22:30` or `10pm`. A bare number is not taken for one.
fn time_on_day_of(start: When, time: &str) -> Option<When> {
    if !time.contains([':', 'm']) {
        return None;
    }
    When::parse(&format!("{} {time}", start.local().date()))
}

/// An evening that ends at an earlier hour of the same day runs past midnight.
fn runs_past_midnight(start: When, end: When) -> bool {
    let When::Moment(local_end, _) = end else {
        return false;
    };
    let is_same_day = local_end.date() == start.local().date();
    is_same_day && local_end < start.local() && end.instant() < start.instant()
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::home_page;

    #[test]
    fn days_last_as_long_however_they_are_given() {
        for given in ["<i class=dt-end>2027-03-08", "<i class=dt-duration>P3D"] {
            let html = format!("<p class=h-event><i class=dt-start>2027-03-06</i>{given}");
            let end = home_page(&html).events[0].exclusive_end().unwrap();
            assert_eq!(end.to_string(), "2027-03-09");
        }
    }

    #[test]
    fn an_end_may_be_a_time_or_a_duration() {
        for (given, end) in [
            ("<i class=dt-end>01:00", "2027-03-07T01:00:00"),
            ("<i class=dt-duration>PT90M", "2027-03-06T23:30:00"),
            ("<i class=dt-end>late", "late"),
        ] {
            let html = format!("<p class=h-event><i class=dt-start>2027-03-06 22:00</i>{given}");
            assert_eq!(home_page(&html).events[0].end.as_deref(), Some(end));
        }
    }
}
