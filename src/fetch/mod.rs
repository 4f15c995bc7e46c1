//! Guarded, paced HTTP requests. Redirects are not followed here, and failures are data.

mod agent;
mod exchange;
mod failure;
mod hosts;
mod lines;
mod route;
mod rules;
mod slot;

use std::time::{Duration, SystemTime};

use reqwest::header::{self, AsHeaderName, HeaderMap};
use serde::{Deserialize, Serialize};

use crate::address::{Address, Space};
use crate::polite::Robots;
pub(crate) use agent::Agent;
pub use agent::BadNetwork;
pub use failure::{Failure, Status};
pub(crate) use slot::Slot;

pub(crate) const MAX_BODY: usize = 8 << 20;
pub(crate) const MAX_REDIRECTS: usize = 10;

/// How requests are made. The default is polite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The least time between the starts of two requests to one host. Zero turns pacing off.
    pub delay: Duration,
    /// The most requests in flight to one host.
    pub per_host: usize,
    /// The most requests in flight in all.
    pub concurrency: usize,
    /// The deadline for one whole request.
    pub timeout: Duration,
    /// How often a request that may yet succeed is repeated.
    pub retries: u32,
    /// A proxy for all requests, in place of those that the environment names.
    pub proxy: Option<String>,
    /// Where site owners can reach whoever runs the crawl. It goes into `User-Agent`.
    pub contact: Option<String>,
}

impl Default for Network {
    fn default() -> Self {
        let (delay, timeout) = (Duration::from_secs(1), Duration::from_secs(30));
        Self { delay, per_host: 1, concurrency: 256, timeout, retries: 2, proxy: None, contact: None }
    }
}

/// What politeness needs to outlast a run.
pub(crate) trait Memory: Send + Sync {
    /// An origin's rules, and when they were fetched.
    fn robots(&self, origin: &str) -> Option<(Robots, SystemTime)>;
    fn keep_robots(&self, origin: &str, robots: &Robots);
    fn pause(&self, host: &str) -> Option<SystemTime>;
    fn keep_pause(&self, host: &str, until: SystemTime);
    /// The latest time at which an earlier run may have sent a request.
    fn last_active(&self) -> Option<SystemTime>;
}

#[derive(Clone)]
pub(crate) struct Request {
    pub url: Address,
    /// The least public space that the request may go to: that of the page that leads there.
    pub floor: Space,
    pub wanted: Wanted,
    pub validators: Validators,
}

impl Request {
    pub fn new(url: Address, floor: Space, wanted: Wanted) -> Self {
        Self { url, floor, wanted, validators: Validators::default() }
    }
}

/// Which bodies are worth downloading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    Html,
    /// HTML, XML, JSON and whatever else may be text.
    Text,
    Robots,
}

impl Wanted {
    pub fn includes(self, content_type: Option<&str>) -> bool {
        let media_type =
            content_type.unwrap_or_default().split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase();
        match self {
            Self::Html => matches!(&*media_type, "" | "text/html" | "application/xhtml+xml"),
            Self::Text => {
                media_type.is_empty()
                    || !media_type.starts_with("image/")
                        && ["text/", "xml", "xsl", "json", "opml", "rss", "octet-stream"]
                            .iter()
                            .any(|part| media_type.contains(part))
            }
            Self::Robots => true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

pub(crate) struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// Decompressed. Empty if it was of a type that was not wanted.
    pub body: Vec<u8>,
    /// Why the body stops short, if it does.
    pub cut: Option<Cut>,
    pub space: Space,
    /// Held for as long as a large body is in memory.
    pub room: Option<tokio::sync::OwnedSemaphorePermit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cut {
    Size,
    Deadline,
    Broken,
}

impl Response {
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    pub fn content_type(&self) -> Option<&str> {
        self.header(header::CONTENT_TYPE)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether Cloudflare says that this is its challenge, and not the site's answer.
    pub fn is_challenge(&self) -> bool {
        self.header("cf-mitigated") == Some("challenge")
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        crate::html::decode(&self.body, self.content_type())
    }

    pub fn validators(&self) -> Validators {
        let value = |name| self.header(name).filter(|value| value.len() <= 256).map(String::from);
        Validators { etag: value(header::ETAG), last_modified: value(header::LAST_MODIFIED) }
    }

    /// Where this response to a request for `url` redirects to, if it does.
    pub fn redirect(&self, url: &Address) -> Option<Result<Address, Failure>> {
        let location = self.headers.get(header::LOCATION).filter(|_| matches!(self.status, 300..=303 | 307 | 308))?;
        let escaped =
            percent_encoding::percent_encode(location.as_bytes(), &percent_encoding::AsciiSet::EMPTY).to_string();
        Some(url.join(&escaped).ok_or_else(|| Failure::unreachable("redirect to something that is not a web address")))
    }
}
