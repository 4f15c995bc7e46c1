//! How the rules ask for pages.

use super::RedirectChain;
use crate::address::{Address, Zone};
use crate::extract::{Cause, ExtractFlags};
use crate::fetch::MAX_REDIRECTS;
use crate::store::{Record, StateError};

pub(crate) enum Answer {
    Ready(Record),
    /// It is being fetched.
    Waiting,
    /// It is not stored, and this run will not fetch it.
    Missing,
}

impl Answer {
    pub fn from_stored(record: Option<Record>) -> Self {
        record.map_or(Self::Missing, Self::Ready)
    }

    fn failed(cause: Cause) -> Self {
        Self::Ready(Record::of_failure(cause))
    }
}

/// What a URL is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Purpose {
    /// The zone of the page that leads to it.
    pub least_zone: Zone,
    pub flags: ExtractFlags,
    /// It is wanted only to see whether it returns a claim.
    pub is_check: bool,
}

impl Purpose {
    pub fn page(least_zone: Zone) -> Self {
        Self {
            least_zone,
            flags: ExtractFlags::empty(),
            is_check: false,
        }
    }

    pub fn with_flags(self, flags: ExtractFlags) -> Self {
        Self { flags, ..self }
    }

    /// A purpose that serves both.
    pub fn merge(self, other: Self) -> Self {
        Self {
            least_zone: self.least_zone.min(other.least_zone),
            flags: self.flags | other.flags,
            is_check: self.is_check && other.is_check,
        }
    }

    /// Whether a fetch for this purpose gives all that one for `other` would.
    pub fn covers(self, other: Self) -> bool {
        self.least_zone <= other.least_zone && self.flags.contains(other.flags)
    }
}

/// The pages, as the rules see them.
pub(crate) trait Lookup {
    fn get(&mut self, url: &Address, purpose: Purpose) -> Result<Answer, StateError>;

    /// The pages that a sweep from `home` read.
    fn swept(&self, home: &Address) -> Result<Vec<(Address, Record)>, StateError>;

    fn is_blocked(&self, url: &Address) -> bool;

    /// Looks a URL up through its redirects.
    fn follow<'u>(
        &mut self,
        start: &'u Address,
        mut purpose: Purpose,
    ) -> Result<RedirectChain<'u>, StateError> {
        let mut chain = RedirectChain::unread(start);
        while self.step(&mut chain, &mut purpose)? {}
        Ok(chain)
    }

    /// Looks up the end of a chain. Returns whether that was a redirect, which made it longer.
    fn step(
        &mut self,
        chain: &mut RedirectChain,
        purpose: &mut Purpose,
    ) -> Result<bool, StateError> {
        chain.answer = match self.get(chain.end(), *purpose)? {
            // It was stored for a link from further in, and this one may not see it.
            Answer::Ready(record) if record.zone < purpose.least_zone => {
                Answer::failed(Cause::Refused(record.zone))
            }
            Answer::Ready(record) => match record.redirect() {
                Some(_) if chain.redirects.len() == MAX_REDIRECTS => {
                    Answer::failed(Cause::TooManyRedirects)
                }
                Some(target) => {
                    purpose.least_zone = record.zone;
                    chain.redirects.push(target.clone());
                    return Ok(true);
                }
                None => Answer::Ready(record),
            },
            unread => unread,
        };
        Ok(false)
    }
}
