//! The one way out to the web: robots rules, the address guard, pacing and retries around each
//! exchange.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use http::HeaderValue;
use tokio::sync::Semaphore;
use tracing::debug;

use super::exchange::Exchanger;
use super::hosts::{Host, Hosts, Origin};
use super::pace::RequestKind;
use super::pool::ConnectionPool;
use super::redirects::{Requester, follow_redirects};
use super::robots_cache::CachedRules;
use super::route::{Route, Router};
use super::{Fetched, Network, PolitenessStore, Request, Slot, retry};
use crate::address::{Address, Zone};
use crate::extract::{AcceptedTypes, Cause, Response};

/// Open files that are not connections: the state, the runtime and the standard streams.
const OTHER_FILES: usize = 64;
/// A connection being made may try IPv6 and IPv4 at once.
const FILES_PER_REQUEST: usize = 2;
/// The limit on open files that is assumed if the system does not tell.
const USUAL_FILE_LIMIT: usize = 1024;
const MAX_IDLE_CONNECTIONS: usize = 2048;
/// After this many URLs in a row with no answer, an origin's other URLs fail at once for a while.
const MAX_SILENCES: u32 = 5;

/// Network settings that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BadNetwork {
    /// The proxy is not an HTTP or HTTPS one.
    #[error("{0}, {1:?}, is not the URL of an HTTP or HTTPS proxy")]
    Proxy(&'static str, String),
    /// The proxy of a saved crawl needs a login, and none is ever saved.
    #[error(
        "the login for the proxy {0} is not saved; give --proxy again, or set it in https_proxy"
    )]
    ProxyLogin(String),
    /// The contact cannot stand in a header.
    #[error("the contact {0:?} cannot be sent in a header")]
    Contact(String),
}

type Observer = Box<dyn Fn(&Request, &Response) + Send + Sync>;

pub(crate) struct Fetcher {
    pub(super) hosts: Hosts,
    router: Router,
    pool: ConnectionPool,
    exchanger: Exchanger,
    slots: Arc<Semaphore>,
    timeout: Duration,
    retries: u32,
    /// Sees every response, those to robots.txt and those that are retried too.
    pub observer: Option<Observer>,
}

impl Fetcher {
    pub fn new(
        network: &Network,
        store: Option<Arc<dyn PolitenessStore>>,
    ) -> Result<Self, BadNetwork> {
        let user_agent = user_agent(network.contact.as_deref())?;
        let limits = ConnectionLimits::for_concurrency(network.concurrency);
        let per_host = network.per_host.clamp(1, limits.in_flight);
        Ok(Self {
            hosts: Hosts::new(network.delay, per_host, store),
            router: Router::new(network.proxy.as_deref())?,
            pool: ConnectionPool::new(limits.idle, network.timeout),
            exchanger: Exchanger::new(user_agent, network.timeout, limits.in_flight),
            slots: Arc::new(Semaphore::new(limits.in_flight)),
            timeout: network.timeout,
            retries: network.retries,
            observer: None,
        })
    }

    /// A slot that has no place yet.
    pub fn slot(&self) -> Slot {
        Slot::new(&self.slots)
    }

    /// The time between two requests to a host.
    pub fn interval(&self, host: &str) -> Duration {
        self.hosts.interval(host)
    }

    /// Fails unless the user and the URL's site both allow a request.
    pub async fn check_allowed(&self, request: &Request, slot: &mut Slot) -> Result<(), Cause> {
        let url = &request.url;
        if self.is_barred(url) {
            return Err(Cause::Excluded);
        }
        let host = self.hosts.get(url.host());
        let origin = host.origin(url.origin());
        let rules = self.rules(&origin, request, slot).await?;
        if !rules.allows(url.path_and_query()) {
            debug!(%url, "forbidden by robots.txt");
            return Err(Cause::RobotsForbid);
        }
        if let Some(crawl_delay) = rules.crawl_delay {
            self.hosts.slow_down(&host, crawl_delay);
        }
        Ok(())
    }

    /// Asks for one URL, if that is allowed. Any HTTP status is a response.
    pub async fn get(&self, request: &Request, slot: &mut Slot) -> Result<Fetched, Cause> {
        let url = &request.url;
        let host = self.hosts.get(url.host());
        let origin = host.origin(url.origin());
        self.check_allowed(request, slot).await?;

        let answer = self.send(request, slot).await;
        if let Err(cause) = &answer
            && cause.is_silence()
        {
            let silences = origin.silences.fetch_add(1, Relaxed) + 1;
            if silences >= MAX_SILENCES {
                debug!(origin = url.origin(), silences, "leaving a silent origin");
                let mut rules = slot.wait(origin.robots.lock()).await;
                *rules = Some(CachedRules::failure(cause.clone()));
            }
        } else {
            origin.silences.store(0, Relaxed);
        }
        answer
    }

    pub(super) fn is_barred(&self, url: &Address) -> bool {
        let store = self.hosts.store.as_ref();
        store.is_some_and(|store| store.is_barred(url))
    }

    /// Follows HTTP redirects, one checked hop at a time, to a wanted body and its URL.
    pub async fn download(
        &self,
        url: &Address,
        least_zone: Zone,
        accepted_types: AcceptedTypes,
    ) -> Result<(Address, Response), Cause> {
        let request = Request::new(url.clone(), least_zone, accepted_types);
        let mut requester = PageRequester {
            fetcher: self,
            slot: self.slot(),
        };
        let (url, response) = follow_redirects(request, &mut requester).await?;
        if response.shows_challenge() {
            return Err(Cause::Challenge);
        }
        if !response.is_success() {
            return Err(Cause::Http(response.status));
        }
        if !accepted_types.includes(response.content_type()) {
            return Err(Cause::NotHtml);
        }
        // Callers keep many of these while they wait for others, which must not starve for memory.
        Ok((url, response.release()))
    }

    /// Sends a request without asking the robots rules, and retries while that is worth it.
    pub(super) async fn send(&self, request: &Request, slot: &mut Slot) -> Result<Fetched, Cause> {
        let host = self.hosts.get(request.url.host());
        let mut attempt = 1;
        let mut last_status = None;
        loop {
            let answer = self.send_once(&host, request, attempt, slot).await;
            match (&answer, last_status) {
                // The retry cannot be made in this run, so the answer before it stands.
                (Err(Cause::LongWait), Some(status)) => return Err(Cause::Http(status)),
                (Err(cause), _) => debug!(url = %request.url, attempt, %cause, "request failed"),
                (Ok(response), _) if !response.is_success() => last_status = Some(response.status),
                (Ok(_), _) => {}
            }
            if attempt > self.retries || !retry::is_worth_retrying(&answer) {
                return answer;
            }
            // Its body must not take up memory during the wait.
            drop(answer);
            let wait = retry::backoff(attempt);
            debug!(url = %request.url, ?wait, "will retry");
            slot.sleep_until(Instant::now() + wait).await;
            attempt += 1;
        }
    }

    async fn send_once(
        &self,
        host: &Host,
        request: &Request,
        attempt: u32,
        slot: &mut Slot,
    ) -> Result<Fetched, Cause> {
        let url = &request.url;
        let origin = host.origin(url.origin());
        let route = self.route(&origin, url, slot).await?;
        // The address guard.
        if route.zone < request.least_zone {
            return Err(Cause::Refused(route.zone));
        }

        let queued = Instant::now();
        let kind = match request.accepted_types {
            AcceptedTypes::Robots => RequestKind::Robots,
            AcceptedTypes::Html | AcceptedTypes::Text => RequestKind::Page,
        };
        let _turn = self.hosts.turn(host, route, kind, slot).await?;
        let sent = Instant::now();
        let waited = sent - queued;
        debug!(%url, attempt, ?waited, proxied = route.is_proxied(), "sending request");
        let client = self.pool.take(url, route)?;
        let response = Box::pin(self.exchanger.exchange(&client, route, request)).await?;
        self.pool.give_back(url, client);
        debug!(
            %url,
            status = response.status,
            time = ?sent.elapsed(),
            bytes = response.body.len(),
            cut = response.cut.map(tracing::field::debug),
            "got response"
        );

        // This comes before the turn ends, so that the next request in line already waits.
        self.hosts.heed(host, &response, kind);
        if let Some(observe) = &self.observer {
            observe(request, &response);
        }
        Ok(response)
    }

    /// The origin's route, which is looked up once.
    async fn route<'o>(
        &self,
        origin: &'o Origin,
        url: &Address,
        slot: &mut Slot,
    ) -> Result<&'o Route, Cause> {
        // A DNS lookup counts as a request in flight.
        if !origin.route.initialized() {
            slot.fill().await;
        }
        let look_up = async || {
            let lookup = tokio::time::timeout(self.timeout, self.router.route(url));
            Box::pin(lookup).await.map_err(|_| Cause::TimedOut)?
        };
        origin.route.get_or_try_init(look_up).await
    }
}

/// Asks for each URL of a redirect chain only if its site allows.
struct PageRequester<'a> {
    fetcher: &'a Fetcher,
    slot: Slot,
}

impl Requester for PageRequester<'_> {
    type Stop = Cause;

    async fn request(&mut self, request: &Request) -> Result<Fetched, Cause> {
        self.fetcher.get(request, &mut self.slot).await
    }
}

fn user_agent(contact: Option<&str>) -> Result<HeaderValue, BadNetwork> {
    const PRODUCT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
    const DEFAULT_CONTACT: &str = concat!("https://crates.io/crates/", env!("CARGO_PKG_NAME"));
    let contact = contact.unwrap_or(DEFAULT_CONTACT);
    HeaderValue::try_from(format!("{PRODUCT} (+{contact})"))
        .map_err(|_| BadNetwork::Contact(contact.into()))
}

/// How many connections fit within the limit on open files.
struct ConnectionLimits {
    in_flight: usize,
    idle: usize,
}

impl ConnectionLimits {
    /// Raises the limit on open files as far as `concurrency` needs and the system allows.
    fn for_concurrency(concurrency: usize) -> Self {
        let wanted_files = concurrency
            .saturating_mul(FILES_PER_REQUEST)
            .saturating_add(MAX_IDLE_CONNECTIONS + OTHER_FILES);
        let file_limit = rlimit::increase_nofile_limit(wanted_files as u64)
            .map_or(USUAL_FILE_LIMIT, |limit| limit as usize);
        let files = file_limit.saturating_sub(OTHER_FILES);
        // Each request in flight leaves room for one idle connection.
        let in_flight = concurrency.min(files / (FILES_PER_REQUEST + 1)).max(1);
        let spare_files = files.saturating_sub(FILES_PER_REQUEST * in_flight);
        Self {
            in_flight,
            idle: spare_files.min(MAX_IDLE_CONNECTIONS),
        }
    }
}
