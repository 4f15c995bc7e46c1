//! URLs: the form that is fetched, the key that is compared, network zones and known platforms.

mod domain;
mod file;
mod folder;
mod from_str;
mod key;
mod platform;
mod zone;

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use domain::registrable_domain;
pub(crate) use folder::stem;
pub use from_str::BadAddress;
pub(crate) use key::{canonical_escapes, escaped_byte, is_uri, is_uri_byte};
pub use platform::Account;
pub(crate) use platform::LinkBack;
pub(crate) use zone::Zone;

/// Longer links are dropped. No home page needs more, and servers commonly refuse them.
const MAX_LENGTH: usize = 2048;

/// An `http` or `https` URL as it is fetched: normalised by the WHATWG rules, with no fragment and
/// no credentials.
///
/// It parses from what a person types, where a missing scheme means `https`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address(Box<str>);

fn is_web_url(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

impl Address {
    /// Gives nothing if the URL is not on the web, or is too long.
    pub(crate) fn from_url(mut url: Url) -> Option<Self> {
        if !is_web_url(&url) {
            return None;
        }
        url.set_fragment(None);
        if !url.username().is_empty() || url.password().is_some() {
            url.set_password(None).ok()?;
            url.set_username("").ok()?;
        }
        if url.as_str().len() > MAX_LENGTH {
            return None;
        }
        Some(Self(String::from(url).into()))
    }

    /// Where a link leads, if that is on the web.
    pub(crate) fn resolve(base: Option<&Url>, href: &str) -> Option<Self> {
        Self::from_url(Url::options().base_url(base).parse(href).ok()?)
    }

    /// A web URL that names a thing rather than a page to fetch, so that its fragment matters.
    pub(crate) fn resolve_keeping_fragment(absolute: &str) -> Option<String> {
        let url = Url::parse(absolute).ok()?;
        let fragment = url
            .fragment()
            .map(|fragment| format!("#{fragment}"))
            .unwrap_or_default();
        let page = Self::from_url(url)?;
        let whole = format!("{page}{fragment}");
        if whole.len() > MAX_LENGTH {
            return None;
        }
        Some(whole)
    }

    /// Where a link on this page leads, if that is on the web.
    pub(crate) fn join(&self, href: &str) -> Option<Self> {
        Self::resolve(self.to_url().as_ref(), href)
    }

    pub(crate) fn to_url(&self) -> Option<Url> {
        Url::parse(&self.0).ok()
    }

    /// The whole URL.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_https(&self) -> bool {
        self.0.starts_with("https:")
    }

    /// Where the host starts.
    fn authority_start(&self) -> usize {
        if self.is_https() {
            "https://".len()
        } else {
            "http://".len()
        }
    }

    /// The scheme, host and port.
    pub(crate) fn origin(&self) -> &str {
        let start = self.authority_start();
        match self.0.bytes().skip(start).position(|byte| byte == b'/') {
            Some(length) => &self.0[..start + length],
            None => &self.0,
        }
    }

    pub(crate) fn path_and_query(&self) -> &str {
        &self.0[self.origin().len()..]
    }

    pub(crate) fn path(&self) -> &str {
        self.path_and_query()
            .split(['?'])
            .next()
            .unwrap_or_default()
    }

    /// The host and port.
    fn authority(&self) -> &str {
        let start = self.authority_start();
        self.origin().get(start..).unwrap_or_default()
    }

    /// The host without the port. An IPv6 address keeps its brackets.
    pub(crate) fn host(&self) -> &str {
        let authority = self.authority();
        match authority.rsplit_once([':']) {
            // A colon inside brackets is part of an IPv6 address.
            Some((host, port)) if !port.ends_with(']') => host,
            _ => authority,
        }
    }

    /// The host and port as they are compared, without `www.`.
    pub(crate) fn site(&self) -> &str {
        let authority = self.authority().trim_end_matches('.');
        match authority.strip_prefix("www.") {
            // In `www.example`, `www` is the site's own name.
            Some(rest) if rest.contains('.') => rest,
            _ => authority,
        }
    }

    /// The URL without its scheme or a lone slash, for people to read.
    pub(crate) fn short(&self) -> &str {
        let rest = self.0.split_once("://").map_or(&*self.0, |(_, rest)| rest);
        if self.path_and_query() == "/" {
            rest.trim_end_matches('/')
        } else {
            rest
        }
    }

    /// Orders spellings of one page, best first: https, then the shortest, then alphabetical.
    pub(crate) fn preference(&self) -> impl Ord + '_ {
        (!self.is_https(), self.0.len(), &self.0)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests;
