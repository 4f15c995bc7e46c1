//! The dates in feeds, which follow no one standard.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::fmt::rfc2822::DateTimeParser;
use jiff::tz::Offset;
use regex::Regex;

use crate::extract::When;
use crate::parse::regex;

/// In bytes. No date is longer.
const MAX_LENGTH: usize = 80;

/// How each month's name starts. A template often writes it in its site's language.
const MONTHS: [&[&str]; 12] = [
    &["jan", "ene", "gen", "jän"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz", "mrt", "maa"],
    &["apr", "avr", "abr"],
    &["may", "mai", "mag", "mei", "maj"],
    &["jun", "juin", "giu"],
    &["jul", "juil", "lug"],
    &["aug", "aoû", "aou", "ago"],
    &["sep", "set"],
    &["oct", "okt", "ott", "out"],
    &["nov"],
    &["dec", "dez", "déc", "dic"],
];

/// A time of day, and the offset if one follows.
static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:\.[0-9]+)?)?",
        r" *(?:(?<am_pm>[ap])\.?m\b\.?)? *(?:gmt|utc?)? *",
        r"(?:(?<sign>[+-])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?\b)?",
    ))
});

/// A time with no zone counts as UTC. A date that is all numbers must start with the year, since
/// any other order would be a guess.
pub(super) fn parse(text: &str) -> Option<Timestamp> {
    let text = text.trim();
    let mail_parser = DateTimeParser::new().relaxed_weekday(true);
    // It would take a zone that it does not know for UTC.
    let has_plain_zone = text.ends_with(|c: char| c.is_ascii_digit()) || text.ends_with("GMT");
    if has_plain_zone && let Ok(timestamp) = mail_parser.parse_timestamp(text) {
        return Some(timestamp);
    }
    let timestamp = match When::parse(text) {
        Some(when) => Offset::UTC.to_timestamp(when.instant()).ok()?,
        None if text.len() <= MAX_LENGTH => parse_words(&text.to_lowercase())?,
        None => return None,
    };
    Some(timestamp)
}

/// Takes out the time, and looks for the rest in whatever order it stands.
fn parse_words(text: &str) -> Option<Timestamp> {
    let Some(clock) = CLOCK.captures(text) else {
        return Offset::UTC.to_timestamp(day_in(text)?.into()).ok();
    };
    let number = |name| clock.name(name).and_then(|part| part.as_str().parse().ok());
    let hour: i8 = match (number("hour")?, clock.name("am_pm")) {
        (hour, Some(half)) if half.as_str() == "p" => hour % 12 + 12,
        (hour, Some(_)) => hour % 12,
        (hour, None) => hour,
    };
    // 60 is a leap second.
    let second = number("second").unwrap_or(0).min(59);
    let time = Time::new(hour, number("minute")?, second, 0).ok()?;

    let (before, after) = (
        &text[..clock.get_match().start()],
        &text[clock.get_match().end()..],
    );
    let minutes_east = match clock.name("sign") {
        Some(sign) => {
            let minutes =
                60 * i32::from(number("hours")?) + i32::from(number("minutes").unwrap_or(0));
            if sign.as_str() == "-" {
                -minutes
            } else {
                minutes
            }
        }
        None => words(after).find_map(named_zone).unwrap_or(0),
    };
    let day = day_in(&format!("{before} {after}"))?;
    let offset = Offset::from_seconds(60 * minutes_east).ok()?;
    offset.to_timestamp(day.to_datetime(time)).ok()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
}

fn day_in(text: &str) -> Option<Date> {
    let mut numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|number| !number.is_empty());
    let (first, second) = (numbers.next()?, numbers.next()?);
    let is_year_first = first.len() == 4;
    // From the end, since Tuesday is `mar` in French, Italian and Spanish.
    let (year, month, day) = match words(text).rev().find_map(named_month) {
        Some(month) if is_year_first => (first, month, second),
        Some(month) => (second, month, first),
        None if is_year_first => (first, second.parse().ok()?, numbers.next()?),
        None => return None,
    };
    let year = match (year.len(), year.parse().ok()?) {
        (4, year) => year,
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    Date::new(year, month, day.parse().ok()?).ok()
}

fn named_month(word: &str) -> Option<i8> {
    let is_named = |starts: &&[&str]| starts.iter().any(|start| word.starts_with(start));
    Some(MONTHS.iter().position(is_named)? as i8 + 1)
}

/// In minutes east of UTC. A name that several zones share, such as IST, is not here.
fn named_zone(name: &str) -> Option<i32> {
    let hours = match name {
        "hst" => -10,
        "akst" => -9,
        "pst" | "pt" | "akdt" => -8,
        "mst" | "mt" | "pdt" => -7,
        "cst" | "ct" | "mdt" => -6,
        "est" | "et" | "cdt" => -5,
        "ast" | "edt" => -4,
        "adt" | "brt" => -3,
        "bst" | "cet" | "mez" | "west" => 1,
        "cest" | "mesz" | "eet" | "sast" => 2,
        "eest" | "msk" => 3,
        "awst" | "hkt" | "sgt" => 8,
        "jst" | "kst" => 9,
        "aest" => 10,
        "aedt" => 11,
        "nzst" => 12,
        "nzdt" => 13,
        _ => return None,
    };
    Some(60 * hours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_is_read_however_it_is_written() {
        for written in [
            "Tue, 15 Sep 2026 12:00:00 GMT",
            "Tue, 15 Sept 2026 12:00:00 +0000",
            "Tue, 15 Sep 2026 14:00:00 CEST",
            "Tue, Sep 15 2026 12:00:00",
            "Tuesday, 15 September 2026 14:00 CEST",
            "Tue, 15 Sep 2026 13:00:00 +01:00",
            "Tue,15 Sep 26 7:00:00 GMT-5",
            "September 15th, 2026 at 5:30 p.m. +0530",
            "Tue Sep 15 12:00:00 UTC 2026",
            "Tue Sep 15 2026 14:00:00 GMT+0200 (Central European Summer Time)",
            "Tuesday, 15-Sep-26 08:00:00 EDT",
            "mar., 15 sept. 2026 12:00:00 +0000",
            "2026-09-15 12:00:00 +0000 UTC",
            "2026-09-15T12:00:00.123Z",
            "Tue, 2026-09-15 21:00 JST",
            "2026年9月15日 12:00",
        ] {
            let read = parse(written).map(|time| time.to_string());
            assert_eq!(read.as_deref(), Some("2026-09-15T12:00:00Z"), "{written}");
        }
        assert_eq!(parse("15 Sep 2026"), "2026-09-15T00:00:00Z".parse().ok());
    }

    #[test]
    fn nothing_is_guessed() {
        for written in ["03/06/2027", "31 Feb 2027", "Sep 2026", "soon", "12:00", ""] {
            assert_eq!(parse(written), None, "{written}");
        }
    }
}
