//! Dates as people write them.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Span};
use regex::{Captures, Regex};

/// No time zone is further from UTC.
const MAX_OFFSET_HOURS: i8 = 14;

/// A date, then perhaps a time, then perhaps a zone.
static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let date = concat!(
        r"(?<year>\d{4})",
        // 2027-3-6
        r"(?:[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)",
        // 20270306
        r"|-?(?<packed_month>\d\d)-?(?<packed_day>\d\d)",
        // 2027-065
        r"|-(?<day_of_year>\d{3}))",
    );
    let time = concat!(
        r"(?<hour>\d\d?)(?::?(?<minute>\d\d)(?::?(?<second>\d\d)(?:[.,]\d+)?)?)?",
        r" ?(?:(?<am_pm>[ap])\.?m\.?)?",
    );
    let zone = concat!(
        r"(?<utc>z|utc|gmt)?",
        r"(?:(?<sign>[+-])(?<offset_hours>\d\d?):?(?<offset_minutes>\d\d)?)?",
    );
    Regex::new(&format!("(?i-u)^{date}(?:[t ]+{time} ?{zone})?$")).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Day(Date),
    /// With no offset, the time is local to wherever the event is.
    Moment(DateTime, Option<Offset>),
}

impl When {
    /// Reads year, month and day in that order, mending a missing zero or dash. Any other order
    /// would be a guess.
    pub fn parse(text: &str) -> Option<Self> {
        let parts = Parts(PATTERN.captures(text.trim())?);
        let date = parts.date()?;
        let Some(hour) = parts.hour() else {
            return Some(Self::Day(date));
        };
        let minute = parts.number("minute").unwrap_or(0);
        let second = parts.number("second").unwrap_or(0);
        let local = match (hour, minute, second) {
            (24, 0, 0) => date.tomorrow().ok()?.into(),
            _ => date.to_datetime(Time::new(hour, minute, second, 0).ok()?),
        };
        let offset = if parts.text("sign").is_some() {
            Some(parts.numeric_offset()?)
        } else if parts.text("utc").is_some() {
            Some(Offset::UTC)
        } else {
            None
        };
        Some(Self::Moment(local, offset))
    }

    /// The text in ISO 8601 if it can be read, else as it is.
    pub(super) fn mend(text: String) -> String {
        Self::parse(&text).map_or(text, |when| when.to_string())
    }

    /// The time on the clock where it happens. A day counts as its start.
    pub fn local(self) -> DateTime {
        match self {
            Self::Day(date) => date.into(),
            Self::Moment(local, _) => local,
        }
    }

    pub(super) fn plus(self, span: Span) -> Option<Self> {
        let later = self.local().checked_add(span).ok()?;
        if later.year() < 0 {
            return None;
        }
        Some(match self {
            Self::Day(_) if later.time() == Time::midnight() => Self::Day(later.date()),
            Self::Day(_) => Self::Moment(later, None),
            Self::Moment(_, offset) => Self::Moment(later, offset),
        })
    }

    /// Takes the day after an event to its last day, which is not before `start`.
    pub(super) fn to_inclusive_end(self, start: Self) -> Self {
        match self {
            Self::Day(after) if after > start.local().date() => {
                after.yesterday().map_or(self, Self::Day)
            }
            _ => self,
        }
    }

    /// The month and day of a date with no year, such as `--03-07` or `--0307`.
    pub fn day_of_any_year(text: &str) -> Option<(i8, i8)> {
        const LEAP_YEAR: &str = "2000";
        let date = Self::parse(&format!("{LEAP_YEAR}-{}", text.trim().strip_prefix("--")?))?;
        Some((date.local().month(), date.local().day()))
    }

    /// The time in UTC, for ordering. A day counts as its start, and a local time as UTC.
    pub fn instant(self) -> DateTime {
        let Self::Moment(local, Some(offset)) = self else {
            return self.local();
        };
        local.saturating_sub(SignedDuration::from_secs(offset.seconds().into()))
    }
}

impl fmt::Display for When {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Day(date) => write!(formatter, "{date}"),
            Self::Moment(local, None) => write!(formatter, "{local}"),
            Self::Moment(local, Some(Offset::UTC)) => write!(formatter, "{local}Z"),
            Self::Moment(local, Some(offset)) => {
                let sign = if offset.is_negative() { '-' } else { '+' };
                let total_minutes = offset.seconds().abs() / 60;
                let hours = total_minutes / 60;
                let minutes = total_minutes % 60;
                write!(formatter, "{local}{sign}{hours:02}:{minutes:02}")
            }
        }
    }
}

/// What [`PATTERN`] matched.
struct Parts<'t>(Captures<'t>);

impl Parts<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        Some(self.0.name(name)?.as_str())
    }

    fn number(&self, name: &str) -> Option<i8> {
        self.text(name)?.parse().ok()
    }

    fn date(&self) -> Option<Date> {
        let year = self.text("year")?.parse().ok()?;
        if let Some(day) = self.text("day_of_year") {
            let new_year = Date::new(year, 1, 1).ok()?;
            return new_year.with().day_of_year(day.parse().ok()?).build().ok();
        }
        let month = self.number("month").or(self.number("packed_month"))?;
        let day = self.number("day").or(self.number("packed_day"))?;
        Date::new(year, month, day).ok()
    }

    /// On the 24-hour clock.
    fn hour(&self) -> Option<i8> {
        let hour = self.number("hour")?;
        Some(match self.text("am_pm") {
            Some("p" | "P") => hour % 12 + 12,
            Some(_) => hour % 12,
            None => hour,
        })
    }

    fn numeric_offset(&self) -> Option<Offset> {
        let hours = self.number("offset_hours")?;
        if hours > MAX_OFFSET_HOURS {
            return None;
        }
        let minutes = self.number("offset_minutes").unwrap_or(0);
        let seconds = 3600 * i32::from(hours) + 60 * i32::from(minutes);
        let is_west = self.text("sign") == Some("-");
        Offset::from_seconds(if is_west { -seconds } else { seconds }).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_mended_but_never_guessed() {
        for (written, mended) in [
            ("20270309", "2027-03-09"),
            ("2027-03-6", "2027-03-06"),
            ("2027-0306", "2027-03-06"),
            ("2027-034", "2027-02-03"),
            ("20270309T1930Z", "2027-03-09T19:30:00Z"),
            ("2027-03-09 7:30pm -0330", "2027-03-09T19:30:00-03:30"),
            ("03/06/2027", "03/06/2027"),
            ("2027-02-30", "2027-02-30"),
        ] {
            assert_eq!(When::mend(written.into()), mended);
        }
        assert_eq!(When::parse("2027-02-30"), None);
    }
}
