//! Connections, kept for reuse within a bound.
//!
//! reqwest bounds idle connections for each host but not in all, and a crawl meets more hosts than
//! a process may have open files. So each connection has a client of its own, and dropping the
//! client closes it.

use std::fmt::Display;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use lru::LruCache;
use reqwest::Client;
use rustls::ClientConfig;

use super::route::{Route, Way};
use super::tls::tls_config;
use crate::address::Address;
use crate::extract::Cause;

const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Preload hints and content security policies take real sites past the usual limits.
const MAX_HEADERS: usize = 1000;
const MAX_HEADER_BYTES: u32 = 256 << 10;

pub(super) struct ConnectionPool {
    timeout: Duration,
    idle: Mutex<Idle<Client>>,
    /// The system's certificates take a while to load, so plain HTTP does without them.
    tls_without_certificates: OnceLock<Result<ClientConfig, rustls::Error>>,
    tls_with_certificates: OnceLock<Result<ClientConfig, rustls::Error>>,
}

impl ConnectionPool {
    pub fn new(capacity: usize, timeout: Duration) -> Self {
        Self {
            timeout,
            idle: Mutex::new(Idle::new(capacity)),
            tls_without_certificates: OnceLock::new(),
            tls_with_certificates: OnceLock::new(),
        }
    }

    pub fn take(&self, url: &Address, route: &Route) -> Result<Client, Cause> {
        let idle = self.idle.lock().unwrap().take(url.origin());
        match idle {
            Some(client) => Ok(client),
            None => self.open(url, route),
        }
    }

    pub fn give_back(&self, url: &Address, client: Client) {
        self.idle.lock().unwrap().put(url.origin(), client);
    }

    fn open(&self, url: &Address, route: &Route) -> Result<Client, Cause> {
        let builder = Client::builder()
            .tls_backend_preconfigured(self.tls_for(url, route)?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            // Another crate may turn reqwest's decoders on, and `decode` does that work.
            .no_decompression()
            .pool_max_idle_per_host(1)
            .pool_idle_timeout(IDLE_TIMEOUT)
            .tcp_keepalive(None)
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS)
            .http2_max_header_list_size(MAX_HEADER_BYTES)
            .no_proxy();
        let builder = match &route.way {
            Way::Direct(addresses) => {
                // The time is shared out among the addresses of one family, so that one which drops
                // packets is passed over.
                builder
                    .resolve_to_addrs(url.host(), addresses)
                    .connect_timeout(self.timeout)
            }
            Way::Proxy(upstream) => {
                let mut proxy =
                    reqwest::Proxy::all(upstream.uri().to_string()).map_err(setup_failed)?;
                if let Some(credentials) = upstream.basic_auth() {
                    proxy = proxy.custom_http_auth(credentials.clone());
                }
                builder.proxy(proxy)
            }
        };
        builder.build().map_err(setup_failed)
    }

    fn tls_for(&self, url: &Address, route: &Route) -> Result<ClientConfig, Cause> {
        let has_https_proxy = match &route.way {
            Way::Direct(_) => false,
            Way::Proxy(proxy) => proxy.uri().scheme_str() == Some("https"),
        };
        let needs_certificates = url.is_https() || has_https_proxy;
        let cell = if needs_certificates {
            &self.tls_with_certificates
        } else {
            &self.tls_without_certificates
        };
        let config = cell.get_or_init(|| tls_config(needs_certificates));
        config.clone().map_err(setup_failed)
    }
}

fn setup_failed(error: impl Display) -> Cause {
    Cause::Internal(format!("cannot set up connections: {error}"))
}

/// The connections that no request is using.
struct Idle<C> {
    /// Each list has its oldest connection first, and is never empty.
    by_origin: LruCache<String, Vec<C>>,
    count: usize,
    capacity: usize,
}

impl<C> Idle<C> {
    fn new(capacity: usize) -> Self {
        Self {
            // The bound is on connections, and the cache would count origins.
            by_origin: LruCache::unbounded(),
            count: 0,
            capacity,
        }
    }

    /// Takes the origin's newest connection, which is the likeliest to be open still.
    fn take(&mut self, origin: &str) -> Option<C> {
        let connections = self.by_origin.peek_mut(origin)?;
        let newest = connections.pop()?;
        if connections.is_empty() {
            self.by_origin.pop(origin);
        }
        self.count -= 1;
        Some(newest)
    }

    fn put(&mut self, origin: &str, connection: C) {
        let connections = self.by_origin.get_or_insert_mut_ref(origin, Vec::new);
        connections.push(connection);
        self.count += 1;
        if self.count > self.capacity {
            self.close_oldest();
        }
    }

    /// Closes the oldest connection of the origin that was used longest ago.
    fn close_oldest(&mut self) {
        let Some((origin, mut connections)) = self.by_origin.pop_lru() else {
            return;
        };
        connections.remove(0);
        self.count -= 1;
        if !connections.is_empty() {
            self.by_origin.put(origin.clone(), connections);
            self.by_origin.demote(&origin);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_connection_is_reused_and_the_oldest_is_closed() {
        let mut idle = Idle::new(3);
        idle.put("ada.example", 1);
        idle.put("ada.example", 2);
        idle.put("bo.example", 3);
        idle.put("cy.example", 4);
        idle.put("cy.example", 5);
        assert_eq!(idle.take("ada.example"), None);
        assert_eq!(idle.take("bo.example"), Some(3));
        assert_eq!(idle.take("cy.example"), Some(5));
        assert_eq!(idle.take("cy.example"), Some(4));
        assert!(idle.by_origin.is_empty() && idle.count == 0);
    }

    /// A listener whose queue is full drops packets, as a dead address does.
    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn an_address_that_drops_packets_is_passed_over() {
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        use tokio::net::{TcpListener, TcpSocket, TcpStream};

        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let full = socket.listen(0).unwrap();
        let _queued = TcpStream::connect(full.local_addr().unwrap()).await;
        let alive = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let route = Route {
            zone: crate::address::Zone::Loopback,
            way: Way::Direct([&full, &alive].map(|one| one.local_addr().unwrap()).into()),
        };
        tokio::spawn(async move {
            let (mut stream, _) = alive.accept().await?;
            let _request = stream.read(&mut [0; 1024]).await?;
            stream.write_all(b"HTTP/1.1 204 -\r\n\r\n").await
        });

        let url: Address = "http://ada.example/".parse().unwrap();
        let client = ConnectionPool::new(0, Duration::from_secs(4)).take(&url, &route);
        let response = client.unwrap().get(url.as_str()).send().await;
        assert_eq!(response.unwrap().status(), 204);
    }

    #[test]
    fn a_pool_with_no_room_keeps_nothing() {
        let mut idle = Idle::new(0);
        idle.put("ada.example", 1);
        assert_eq!(idle.take("ada.example"), None);
    }
}
