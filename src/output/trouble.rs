//! What `json` and `csv` say of someone who is not `ok`.
//!
//! They hold no other time of fetching, so that a healthy circle gives equal bytes in every run.

use std::time::SystemTime;

use serde::Serialize;

use crate::circle::Person;
use crate::extract::Status;

#[derive(Default, Serialize)]
pub(super) struct Trouble {
    pub cause: Option<String>,
    pub last_seen: Option<String>,
    pub failing_since: Option<String>,
}

impl Trouble {
    pub fn of(person: Person) -> Self {
        let mut trouble = Self {
            cause: person.cause(),
            ..Self::default()
        };
        if person.status() == Status::Stale
            && let Some(staleness) = person.staleness()
        {
            trouble.last_seen = rfc_3339(staleness.last_seen);
            trouble.failing_since = rfc_3339(staleness.failing_since);
        }
        trouble
    }
}

pub(crate) fn rfc_3339(time: SystemTime) -> Option<String> {
    let time = jiff::Timestamp::try_from(time).ok()?;
    Some(format!("{time:.0}"))
}
