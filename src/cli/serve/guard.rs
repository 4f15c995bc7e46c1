//! Keeps web pages in the user's browser from reading the circle.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const RESPONSE_HEADERS: [(&str, &str); 4] = [
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// What a client may call this server.
pub(crate) struct OwnHosts {
    pub listening: IpAddr,
    /// Beside `localhost`.
    pub names: Vec<String>,
}

pub(super) async fn guard(
    State(own): State<Arc<OwnHosts>>,
    request: Request,
    next: Next,
) -> Response {
    if let Some(refusal) = refusal(&request, &own) {
        return (StatusCode::FORBIDDEN, refusal).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in RESPONSE_HEADERS {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refusal(request: &Request, own: &OwnHosts) -> Option<&'static str> {
    let header = |name: &str| request.headers().get(name)?.to_str().ok();
    if !header("host").is_some_and(|host| own.contains(host)) {
        return Some(
            "The Host header must be localhost, this server's IP address, or a name in --allow-host.\n",
        );
    }
    // Another site could not read the answer, but it could time it or tell success from failure.
    let is_from_other_site = matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"));
    if is_from_other_site && request.uri().path() != "/" {
        return Some("Requests from other sites are refused.\n");
    }
    None
}

impl OwnHosts {
    /// A web page can point a name of its own at this machine, but cannot make a browser send an
    /// address as `Host`.
    fn contains(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else {
            return false;
        };
        let host = authority.host();
        let is_ours = |ip: IpAddr| {
            ip.is_loopback() || ip == self.listening || self.listening.is_unspecified()
        };
        host.trim_matches(['[', ']']).parse().is_ok_and(is_ours)
            || host.eq_ignore_ascii_case("localhost")
            || self
                .names
                .iter()
                .any(|name| host.eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machines_names_are_its_own() {
        let own = OwnHosts {
            listening: [127, 0, 0, 1].into(),
            names: vec!["circle".into()],
        };
        let is_own = |host| own.contains(host);
        assert!(
            ["localhost:7878", "Circle:80", "127.0.0.1", "[::1]:80"]
                .into_iter()
                .all(is_own)
        );
        assert!(
            !["eve.example", "localhost.eve.example:7878", "192.0.2.1", ""]
                .into_iter()
                .any(is_own)
        );
    }
}
