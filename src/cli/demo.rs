//! A small built-in web of invented people, for trying things without a network.

use std::ffi::OsStr;
use std::io;
use std::net::SocketAddr;
use std::sync::LazyLock;
use std::time::Duration;

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use include_dir::{Dir, File, include_dir};
use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use regex::{Captures, Regex};

use crate::parse::regex;
use crate::{Network, Scope, Settings};

/// A folder for each host. `NAME.redirect` holds the URL that `NAME` has moved to.
static SITES: Dir = include_dir!("$CARGO_MANIFEST_DIR/seeds/demo");
const SEED: &str = "http://ada.example/";
const SHOP: &str = "http://guitars.example/model-12";

/// A proxy on loopback that answers for every host itself. It stops when dropped.
pub struct Web {
    address: SocketAddr,
    server: tokio::task::AbortHandle,
}

impl Web {
    /// Starts serving on a free port.
    pub async fn start() -> io::Result<Self> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let server =
            tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future())
                .abort_handle();
        Ok(Self { address, server })
    }

    /// Network settings that lead to this web. They are still paced, but ten times as fast as by
    /// default.
    pub fn network(&self) -> Network {
        Network {
            proxy: Some(format!("http://{}", self.address)),
            delay: Duration::from_millis(100),
            retries: 0,
            ..Network::default()
        }
    }

    /// Settings that crawl this web.
    pub fn settings(&self) -> Settings {
        let address = |url: &str| url.parse().expect("the demo's URLs are valid");
        Settings {
            scope: Scope {
                seeds: vec![address(SEED)],
                read: vec![address(SHOP)],
                ..Scope::default()
            },
            network: self.network(),
            is_demo: true,
            ..Settings::default()
        }
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(uri: Uri) -> Response {
    let Some(file) = find_file(&uri) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let content_type = match file.path().extension().and_then(OsStr::to_str) {
        Some("redirect") => {
            let target = file.contents_utf8().unwrap_or_default().trim();
            return (StatusCode::MOVED_PERMANENTLY, [(header::LOCATION, target)]).into_response();
        }
        Some("html") => "text/html; charset=utf-8",
        Some("json") => "application/json",
        Some("txt") => "text/plain",
        _ => "application/xml",
    };
    ([(header::CONTENT_TYPE, content_type)], with_dates(file)).into_response()
}

/// Turns `{3 days ago}` into a date, so that the demo's blogs never go quiet by themselves.
fn with_dates(file: &File) -> String {
    static DAYS_AGO: LazyLock<Regex> = LazyLock::new(|| regex(r"\{([0-9]+) days ago\}"));
    let today = Offset::UTC.to_datetime(Timestamp::now()).date();
    let date = |found: &Captures| {
        let days: i32 = found[1].parse().expect("the demo's numbers are small");
        today.saturating_sub(Span::new().days(days)).to_string()
    };
    DAYS_AGO
        .replace_all(file.contents_utf8().unwrap_or_default(), date)
        .into()
}

fn find_file(uri: &Uri) -> Option<&'static File<'static>> {
    let mut name = format!("{}{}", uri.host()?, uri.path());
    if name.ends_with('/') {
        name.push_str("index");
    }
    let extensions = ["", ".html", ".redirect"];
    extensions
        .iter()
        .find_map(|extension| SITES.get_file(format!("{name}{extension}")))
}
