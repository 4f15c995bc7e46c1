//! Guarded, paced HTTP requests, and web archives as another source of responses.
//!
//! A request goes through these steps, which [`Fetcher`] ties together:
//!
//! 1. `robots_cache` gets the origin's rules, and `robots` matches the URL against them.
//! 2. `route` resolves the host, and the address guard checks the result.
//! 3. `hosts` waits for a turn, at the times that `pace`, `backoff` and `limiter` allow.
//! 4. `exchange` sends the request over a connection from `pool`, and `decode` decompresses.
//! 5. `retry` says whether to ask again.
//!
//! Failures are data. A redirect is a response like any other, except to `download`.

mod backoff;
mod decode;
mod exchange;
mod fetcher;
pub(crate) mod grddl;
mod hosts;
mod limiter;
mod pace;
mod pool;
mod redirects;
mod retry;
pub(crate) mod robots;
mod robots_cache;
mod route;
mod slot;
mod tls;
mod transport_error;
pub(crate) mod warc;

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;

use crate::address::{Address, Zone};
use crate::extract::{AcceptedTypes, Response, Validators};
pub(crate) use decode::decode_response;
pub use fetcher::BadNetwork;
pub(crate) use fetcher::Fetcher;
use robots::Robots;
pub(crate) use route::{Router, without_login};
pub(crate) use slot::Slot;
pub(crate) use tls::tls_config;

/// The most bytes that are kept of a body, after decompression.
pub(crate) const MAX_BODY: usize = 8 << 20;
pub(crate) const MAX_REDIRECTS: usize = 10;
/// The longest that a host can make us stay away, so that a typo does not lock it out for good.
const LONGEST_WAIT: Duration = Duration::from_secs(7 * 24 * 3600);

/// How requests are made. The default is polite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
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
        Self {
            delay: Duration::from_secs(1),
            per_host: 1,
            concurrency: 256,
            timeout: Duration::from_secs(30),
            retries: 2,
            proxy: None,
            contact: None,
        }
    }
}

/// Keeps what sites and the user have asked of us from one run to the next.
pub(crate) trait PolitenessStore: Send + Sync {
    /// An origin's rules, and when they were fetched.
    fn robots(&self, origin: &str) -> Option<(Robots, SystemTime)>;
    fn keep_robots(&self, origin: &str, robots: &Robots);
    /// Until when a host wants to be left alone.
    fn pause(&self, host: &str) -> Option<SystemTime>;
    fn keep_pause(&self, host: &str, until: SystemTime);
    /// The latest time at which an earlier run may have sent a request.
    fn last_active(&self) -> Option<SystemTime>;
    /// Called just before each request.
    fn note_request(&self);
    /// Whether the user has excluded a URL, or forgotten its owner.
    fn is_barred(&self, url: &Address) -> bool;
}

#[derive(Clone)]
pub(crate) struct Request {
    pub url: Address,
    /// The least public zone that the request may go to: that of the page that leads there.
    pub least_zone: Zone,
    pub accepted_types: AcceptedTypes,
    pub validators: Validators,
    /// Robots rules from before this are fetched again.
    pub rules_since: SystemTime,
}

impl Request {
    pub fn new(url: Address, least_zone: Zone, accepted_types: AcceptedTypes) -> Self {
        Self {
            url,
            least_zone,
            accepted_types,
            validators: Validators::default(),
            rules_since: SystemTime::UNIX_EPOCH,
        }
    }
}

/// A response whose body counts against the memory for bodies in flight, until it is dropped.
pub(crate) struct Fetched {
    pub response: Response,
    /// Only a large body has one.
    permit: Option<OwnedSemaphorePermit>,
}

impl Fetched {
    /// Stops counting the body. Whoever keeps it while making other requests must, or those could
    /// wait for its memory for ever.
    pub fn release(self) -> Response {
        self.response
    }
}

impl std::ops::Deref for Fetched {
    type Target = Response;

    fn deref(&self) -> &Response {
        &self.response
    }
}

/// Turns a number of seconds that a host asks for into a wait that we accept. `None` for NaN.
fn bounded_wait(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST_WAIT.as_secs_f64())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_that_was_not_saved_has_its_default() {
        let network: Network = serde_json::from_str(r#"{"retries": 7}"#).unwrap();
        let expected = Network {
            retries: 7,
            ..Network::default()
        };
        assert_eq!(network, expected);
    }
}
