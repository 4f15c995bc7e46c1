//! Generated webs of friends on loopback, whose servers count what they are asked for.

use std::convert::Infallible;
use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::body::{Body, Bytes};
use http::{Request, Response, header};
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use super::pages;

const PAGE_SIZE: usize = 30_000;
const ROBOTS: &str = "User-agent: *\nDisallow: /admin/\n";
const ETAG: &str = "\"1\"";

pub struct Web {
    pub seed: String,
    pub people: usize,
    /// The root certificate, in PEM.
    pub root: Option<String>,
    counts: Arc<Counts>,
    _servers: Runtime,
}

#[derive(Default)]
struct Counts {
    pages: AtomicUsize,
    unchanged: AtomicUsize,
    robots: AtomicUsize,
    others: AtomicUsize,
}

#[derive(Debug, Default, PartialEq)]
pub struct Requests {
    pub pages: usize,
    /// Answered with 304.
    pub unchanged: usize,
    pub robots: usize,
    /// Answered with 404.
    pub others: usize,
}

impl Web {
    /// One host, in HTTP/1.1 with keep-alive and no compression.
    pub fn one_host(people: usize) -> Self {
        let servers = runtime();
        let listener = servers.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let seed = format!("http://{}/p0.html", listener.local_addr().unwrap());
        let page = |person| home(person, people, |friend| format!("/p{friend}.html")).into();
        let pages: Arc<[Bytes]> = (0..people).map(page).collect();
        let counts = Arc::<Counts>::default();

        let counter = counts.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let file = request.uri().path().strip_prefix("/p");
            let person = file.and_then(|file| file.strip_suffix(".html")?.parse().ok());
            let page = person.and_then(|person: usize| pages.get(person));
            std::future::ready(counter.answer(&request, page, None))
        });
        servers.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let stream = TokioIo::new(stream);
                tokio::spawn(http1::Builder::new().serve_connection(stream, service.clone()));
            }
        });
        Self {
            seed,
            people,
            root: None,
            counts,
            _servers: servers,
        }
    }

    /// A host for each person, with TLS 1.3, HTTP/2 and gzip. The chain is like Let's Encrypt's: a
    /// P-256 certificate for each host, under a P-384 intermediate and a P-384 root.
    pub fn tls_hosts(people: usize) -> Self {
        rlimit::increase_nofile_limit(4 * people as u64).unwrap();
        let servers = runtime();
        let listen = |person| {
            let ip = Ipv4Addr::from_bits(Ipv4Addr::new(127, 1, 0, 1).to_bits() + person as u32);
            servers.block_on(TcpListener::bind((ip, 0))).unwrap()
        };
        let listeners: Vec<TcpListener> = (0..people).map(listen).collect();
        let address_of = |person: usize| listeners[person].local_addr().unwrap();
        let addresses: Vec<SocketAddr> = (0..people).map(address_of).collect();
        let url_of = |person: usize| format!("https://{}/", addresses[person]);

        let new_key = || KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap();
        let root = CertifiedIssuer::self_signed(authority("Root"), new_key()).unwrap();
        let middle = CertifiedIssuer::signed_by(authority("Middle"), new_key(), &root).unwrap();
        let counts = Arc::<Counts>::default();
        for (person, listener) in listeners.into_iter().enumerate() {
            let acceptor = acceptor(addresses[person], &middle);
            let page = gzip(&home(person, people, url_of));
            servers.spawn(serve_tls(listener, acceptor, page, counts.clone()));
        }
        Self {
            seed: url_of(0),
            people,
            root: Some(root.pem()),
            counts,
            _servers: servers,
        }
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Requests {
        Requests {
            pages: self.counts.pages.swap(0, Relaxed),
            unchanged: self.counts.unchanged.swap(0, Relaxed),
            robots: self.counts.robots.swap(0, Relaxed),
            others: self.counts.others.swap(0, Relaxed),
        }
    }
}

impl Counts {
    fn answer(
        &self,
        request: &Request<Incoming>,
        page: Option<&Bytes>,
        encoding: Option<&str>,
    ) -> Result<Response<Body>, Infallible> {
        let mut response = Response::builder();
        let (count, body) = if request.uri().path() == "/robots.txt" {
            response = response.header(header::CONTENT_TYPE, "text/plain");
            (&self.robots, ROBOTS.into())
        } else if page.is_some() && request.headers().contains_key(header::IF_NONE_MATCH) {
            response = response.status(304).header(header::ETAG, ETAG);
            (&self.unchanged, Body::empty())
        } else if let Some(page) = page {
            response = response
                .header(header::CONTENT_TYPE, "text/html; charset=utf-8")
                .header(header::ETAG, ETAG);
            if let Some(encoding) = encoding {
                response = response.header(header::CONTENT_ENCODING, encoding);
            }
            (&self.pages, page.clone().into())
        } else {
            response = response.status(404);
            (&self.others, Body::empty())
        };
        count.fetch_add(1, Relaxed);
        Ok(response.body(body).unwrap())
    }
}

async fn serve_tls(listener: TcpListener, acceptor: TlsAcceptor, page: Bytes, counts: Arc<Counts>) {
    let service = service_fn(move |request: Request<Incoming>| {
        let page = (request.uri().path() == "/").then_some(&page);
        std::future::ready(counts.answer(&request, page, Some("gzip")))
    });
    while let Ok((stream, _)) = listener.accept().await {
        stream.set_nodelay(true).unwrap();
        let (handshake, service) = (acceptor.accept(stream), service.clone());
        tokio::spawn(async move {
            let stream = TokioIo::new(handshake.await.unwrap());
            let server = http2::Builder::new(TokioExecutor::new());
            server.serve_connection(stream, service).await
        });
    }
}

fn runtime() -> Runtime {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(1).enable_all().build().unwrap()
}

/// A page whose only links are its card's and ten friends'.
fn home(person: usize, people: usize, url_of: impl Fn(usize) -> String) -> String {
    let random = &mut fastrand::Rng::with_seed(person as u64);
    // The first two links make a tree, so that everyone is reached.
    let friends = [2 * person + 1, 2 * person + 2]
        .into_iter()
        .chain((0..8).map(|_| random.usize(..people)));
    let mut top = pages::card(&url_of(person), &format!("Person {person}")) + "<ul>";
    for friend in friends {
        let url = url_of(friend % people);
        top += &format!("<li><a rel=\"friend met\" href=\"{url}\">Person {friend}</a>");
    }
    pages::home_without_links(person as u64, PAGE_SIZE, &(top + "</ul>"))
}

fn gzip(page: &str) -> Bytes {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(page.as_bytes()).unwrap();
    encoder.finish().unwrap().into()
}

fn authority(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    params
}

fn acceptor(address: SocketAddr, issuer: &CertifiedIssuer<KeyPair>) -> TlsAcceptor {
    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let params = CertificateParams::new([address.ip().to_string()]).unwrap();
    let leaf = params.signed_by(&key, issuer).unwrap();
    let chain = vec![leaf.der().clone(), issuer.der().clone()];
    let secret = PrivatePkcs8KeyDer::from(key.serialize_der());
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let mut provider = rustls::crypto::ring::default_provider();
    // The usual choice of servers, and the cheapest for every client.
    provider
        .kx_groups
        .retain(|group| group.name() == rustls::NamedGroup::X25519);
    let builder = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .unwrap()
        .with_no_client_auth();
    let mut config = builder.with_single_cert(chain, secret.into()).unwrap();
    config.alpn_protocols = vec![b"h2".into()];
    TlsAcceptor::from(Arc::new(config))
}
