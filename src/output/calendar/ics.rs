//! iCalendar (RFC 5545).

use std::io::{self, Write};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::{Entry, Owner};
use crate::extract::{Event, When};
use crate::output::content_lines::{escape, line};

const PRODUCT_ID: &str = concat!("-//", env!("CARGO_PKG_NAME"), "//EN");

/// A page does not say when an event last changed. A fixed stamp keeps the output stable.
const STAMP: &str = "19700101T000000Z";

/// Leaves out events whose start cannot be read, which RFC 5545 has no room for.
pub(crate) fn write_ics(entries: &[Entry], mut out: impl Write) -> io::Result<()> {
    line(&mut out, "BEGIN", "VCALENDAR")?;
    line(&mut out, "VERSION", "2.0")?;
    line(&mut out, "PRODID", PRODUCT_ID)?;
    for (entry, uid) in entries.iter().zip(uids(entries)) {
        if let Some(start) = entry.event.start.as_deref().and_then(When::parse) {
            write_event(&mut out, entry, uid, start)?;
        }
    }
    line(&mut out, "END", "VCALENDAR")
}

fn write_event(out: &mut impl Write, entry: &Entry, uid: u128, start: When) -> io::Result<()> {
    let event = &entry.event;
    line(out, "BEGIN", "VEVENT")?;
    line(out, "UID", &format!("{uid:032x}"))?;
    line(out, "DTSTAMP", STAMP)?;
    write_time(out, "DTSTART", start)?;
    if let Some(end) = valid_end(event, start) {
        write_time(out, "DTEND", end)?;
    }
    for (name, text) in [
        ("SUMMARY", &event.summary),
        ("LOCATION", &event.location),
        ("DESCRIPTION", &event.description),
    ] {
        if let Some(text) = text {
            line(out, name, &escape(text))?;
        }
    }
    // A relative URL would lead nowhere from a calendar.
    if let Some(url) = &event.url
        && url.starts_with("http")
    {
        line(out, "URL", url)?;
    }
    if let Some(Owner { name, home }) = &entry.owner {
        line(out, "CONTACT", &escape(&format!("{name}, {home}")))?;
    }
    line(out, "END", "VEVENT")
}

type TieBreaker = fn(&Event) -> [&Option<String>; 2];

/// Each event's UID, which outlasts an edit: a hash of its own `uid`, else of its URL, else of its
/// name and start. The owner is hashed too, so that nobody's page can replace another's event.
fn uids(entries: &[Entry]) -> Vec<u128> {
    let hash = |parts: &[&Option<String>], seed: u128| {
        let parts = parts.iter().map(|part| part.as_deref().unwrap_or_default());
        xxh3_128(format!("{seed}\n{}", parts.collect::<Vec<_>>().join("\n")).as_bytes())
    };
    let own_uid = |Entry { event, owner }: &Entry| {
        let home = owner.as_ref().map(|owner| owner.home.key());
        match (&event.uid, &event.url) {
            (id @ Some(_), _) | (None, id @ Some(_)) => hash(&[&home, id], 0),
            (None, None) => hash(&[&home, &event.summary, &event.start], 0),
        }
    };
    let mut uids: Vec<u128> = entries.iter().map(own_uid).collect();
    // The dates of a series share a URL, and so may the talks of one hour.
    let tie_breakers: [TieBreaker; 3] = [
        |event| [&event.start, &None],
        |event| [&event.summary, &event.location],
        |event| [&event.end, &event.description],
    ];
    for tie_breaker in tie_breakers {
        let mut uses = HashMap::<u128, usize>::default();
        for &uid in &uids {
            *uses.entry(uid).or_default() += 1;
        }
        for (uid, entry) in uids.iter_mut().zip(entries) {
            if uses[uid] > 1 {
                *uid = hash(&tie_breaker(&entry.event), *uid);
            }
        }
    }
    uids
}

/// An end must be of the same kind as the start, and later than it.
fn valid_end(event: &Event, start: When) -> Option<When> {
    let end = convert_to_kind_of_start(start, event.exclusive_end()?)?;
    (end.instant() > start.instant()).then_some(end)
}

/// The kinds are a day, a local time, and a time with a zone.
fn convert_to_kind_of_start(start: When, end: When) -> Option<When> {
    use When::{Day, Moment};
    Some(match (start, end) {
        (Day(_), Day(_)) => end,
        // The day of an end is not part of the event.
        (Day(_), Moment(time, _)) => Day(time.date().tomorrow().ok()?),
        (Moment(_, start_zone), Day(day)) => Moment(day.into(), start_zone),
        (Moment(_, None), Moment(time, _)) => Moment(time, None),
        (Moment(_, start_zone), Moment(time, end_zone)) => Moment(time, end_zone.or(start_zone)),
    })
}

fn write_time(out: &mut impl Write, name: &str, when: When) -> io::Result<()> {
    match when {
        When::Day(day) => {
            let date = day.strftime("%Y%m%d").to_string();
            line(out, &format!("{name};VALUE=DATE"), &date)
        }
        When::Moment(_, zone) => {
            let time = when.instant().strftime("%Y%m%dT%H%M%S");
            let utc_mark = if zone.is_some() { "Z" } else { "" };
            line(out, name, &format!("{time}{utc_mark}"))
        }
    }
}
