//! Why a page could not be read.

mod v1;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::address::{Address, Zone};
pub(crate) use v1::FailureV1;

/// How reading a page went. A person has the first of these that any of their pages has.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Status {
    /// It was read.
    Ok,
    /// It was read up to the size limit or the deadline.
    Partial,
    /// It cannot be had now, and what it said before is kept.
    Stale,
    /// It has not been fetched yet.
    Pending,
    /// robots.txt forbids it.
    Robots,
    /// It is parked, or redirects to a page that does not seem to be its owner's.
    Elsewhere,
    /// It is not a web page.
    NotHtml,
    /// The server says 404 or 410.
    Gone,
    /// There was no usable answer.
    Unreachable,
    /// It is at a less public address than the page that leads to it.
    Refused,
}

impl Status {
    /// The name that all output uses, such as `not-html`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the page was read, in whole or in part, now or before.
    pub fn was_read(self) -> bool {
        matches!(self, Self::Ok | Self::Partial | Self::Stale)
    }
}

/// The reason for a status other than `ok`.
///
/// Rules go by the variant and never by its words. The journal stores a variant's position and
/// recorded archives its name, so a new one goes last and none is renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    #[error("{}", HttpStatus(*.0))]
    Http(u16),
    #[error("a bot filter's challenge")]
    Challenge,
    #[error("not a web page")]
    NotHtml,
    #[error("too many redirects")]
    TooManyRedirects,
    #[error("redirect to something that is not a web address")]
    BadRedirect,
    #[error("redirects to {0}")]
    LeadsElsewhere(Address),

    #[error("forbidden by robots.txt")]
    RobotsForbid,
    #[error("{} for robots.txt", HttpStatus(*.0))]
    RobotsHttp(u16),
    #[error("robots.txt broke off")]
    RobotsBrokeOff,
    /// The address guard keeps the request out of this zone.
    #[error("a link from outside to {0}")]
    Refused(Zone),
    #[error("the host asks for a long wait")]
    LongWait,
    #[error("not fetched")]
    NotFetched,

    #[error("host name not found")]
    NoSuchHost,
    #[error("timed out")]
    TimedOut,
    #[error("no connection")]
    NoConnection,
    #[error("no connection through the proxy")]
    NoConnectionThroughProxy,
    #[error("connection refused")]
    ConnectionRefused,
    #[error("connection closed without a valid answer")]
    ConnectionClosed,
    #[error("bad TLS certificate")]
    BadCertificate,
    #[error("TLS handshake failed")]
    TlsFailed,
    #[error("a content encoding that was not asked for")]
    UnaskedEncoding,
    #[error("broken response body")]
    BrokenBody,

    /// A fault on our side, in its own words.
    #[error("{0}")]
    Internal(String),

    #[error("excluded")]
    Excluded,
    #[error("cut short by the size limit, the deadline or the server")]
    CutShort,
    #[error("all that it held is suddenly missing")]
    SuddenLoss,
    #[error("a login page")]
    Login,
    #[error("the server does not send its intermediate TLS certificate, or the issuer is unknown")]
    UnknownIssuer,
    #[error("a parking or for-sale page")]
    Parked,
}

impl Cause {
    pub fn status(&self) -> Status {
        match self {
            Self::LongWait | Self::NotFetched | Self::Excluded => Status::Pending,
            Self::CutShort => Status::Partial,
            Self::SuddenLoss => Status::Stale,
            Self::RobotsForbid => Status::Robots,
            Self::LeadsElsewhere(_) | Self::Parked => Status::Elsewhere,
            Self::NotHtml => Status::NotHtml,
            Self::Http(404 | 410) => Status::Gone,
            Self::Refused(_) => Status::Refused,
            Self::Http(_)
            | Self::Challenge
            | Self::TooManyRedirects
            | Self::BadRedirect
            | Self::RobotsHttp(_)
            | Self::RobotsBrokeOff
            | Self::NoSuchHost
            | Self::TimedOut
            | Self::NoConnection
            | Self::NoConnectionThroughProxy
            | Self::ConnectionRefused
            | Self::ConnectionClosed
            | Self::Login
            | Self::UnknownIssuer
            | Self::BadCertificate
            | Self::TlsFailed
            | Self::UnaskedEncoding
            | Self::BrokenBody
            | Self::Internal(_) => Status::Unreachable,
        }
    }

    /// Whether the site has said that the page is not, or no longer, for us.
    pub fn is_clear_no(&self) -> bool {
        matches!(self, Self::Http(401 | 404 | 410 | 451) | Self::RobotsForbid)
    }

    /// Whether this says nothing of the page, but only that it could not be had just then.
    pub fn is_outage(&self) -> bool {
        matches!(self.status(), Status::Unreachable | Status::Refused) && !self.is_clear_no()
    }

    /// Whether the site turns robots away, and may be well for people.
    pub fn is_bot_filter(&self) -> bool {
        matches!(
            self,
            Self::Challenge | Self::Http(403 | 406 | 418 | 429 | 999) | Self::RobotsHttp(403 | 429)
        )
    }

    /// Whether no answer came at all, as when our own network is down.
    pub fn is_silence(&self) -> bool {
        matches!(
            self,
            Self::NoSuchHost
                | Self::TimedOut
                | Self::NoConnection
                | Self::NoConnectionThroughProxy
                | Self::ConnectionRefused
                | Self::ConnectionClosed
        )
    }
}

/// Shows as `HTTP 404 Not Found`.
struct HttpStatus(u16);

impl fmt::Display for HttpStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let code = http::StatusCode::from_u16(self.0).ok();
        match code.and_then(|code| code.canonical_reason()) {
            Some(reason) => write!(formatter, "HTTP {} {reason}", self.0),
            None => write!(formatter, "HTTP {}", self.0),
        }
    }
}
