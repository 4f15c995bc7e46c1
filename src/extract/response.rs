//! A response, from the web, an archive or the proxy.

use std::borrow::Cow;

use http::header::{self, AsHeaderName, HeaderMap};
use percent_encoding::{AsciiSet, percent_encode};
use serde::{Deserialize, Serialize};

use super::{Cause, is_challenge_url};
use crate::address::{Address, Zone};
use crate::parse::html;

/// A longer `ETag` or `Last-Modified` is not kept.
const MAX_VALIDATOR: usize = 256;

/// Real encodings that we cannot undo. Any other unknown name is taken for a server's mistake.
const UNSUPPORTED_ENCODINGS: [&str; 3] = ["zstd", "compress", "x-compress"];

pub(crate) struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// Decompressed. Empty if it was of a type that was not accepted.
    pub body: Vec<u8>,
    /// Why the body stops short, if it does.
    pub cut: Option<Cut>,
    /// Where the server is.
    pub zone: Zone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cut {
    Size,
    Deadline,
    Broken,
}

/// What a conditional request needs, to ask whether a stored body still holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub last_modified: Option<String>,
}

/// Which bodies are worth downloading.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AcceptedTypes {
    Html,
    /// HTML, XML, JSON and whatever else may be text.
    Text,
    /// Any type, since servers send robots.txt under all of them.
    Robots,
}

impl AcceptedTypes {
    pub fn includes(self, content_type: Option<&str>) -> bool {
        let content_type = content_type.unwrap_or_default();
        let media_type = content_type.split([';', ',']).next().unwrap_or_default();
        let media_type = media_type.trim().to_ascii_lowercase();
        if media_type.is_empty() {
            return true;
        }
        match self {
            Self::Html => matches!(&*media_type, "text/html" | "application/xhtml+xml"),
            Self::Text => may_be_text(&media_type),
            Self::Robots => true,
        }
    }
}

fn may_be_text(media_type: &str) -> bool {
    const SIGNS: [&str; 7] = ["text/", "xml", "xsl", "json", "opml", "rss", "octet-stream"];
    !media_type.starts_with("image/") && SIGNS.iter().any(|sign| media_type.contains(sign))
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

    pub fn is_permanent_redirect(&self) -> bool {
        matches!(self.status, 301 | 308)
    }

    pub fn has_unsupported_encoding(&self) -> bool {
        let encoding = self.header(header::CONTENT_ENCODING).unwrap_or_default();
        UNSUPPORTED_ENCODINGS
            .iter()
            .any(|name| encoding.eq_ignore_ascii_case(name))
    }

    /// The values of `X-Robots-Tag`.
    pub fn robots_headers(&self) -> impl Iterator<Item = &str> {
        self.headers_named("x-robots-tag")
    }

    pub fn headers_named(&self, name: &str) -> impl Iterator<Item = &str> {
        let values = self.headers.get_all(name).into_iter();
        values.filter_map(|value| value.to_str().ok())
    }

    pub fn text(&self) -> Cow<'_, str> {
        html::decode(&self.body, self.content_type())
    }

    /// A body that was cut has none, since it is not the one that they stand for.
    pub fn validators(&self) -> Validators {
        if self.cut.is_some() {
            return Validators::default();
        }
        let value = |name| {
            let value = self.header(name)?;
            (value.len() <= MAX_VALIDATOR).then(|| value.to_owned())
        };
        Validators {
            etag: value(header::ETAG),
            last_modified: value(header::LAST_MODIFIED),
        }
    }

    /// Where this response to a request for `url` redirects to, if it does.
    pub fn redirect(&self, url: &Address) -> Option<Result<Address, Cause>> {
        if !matches!(self.status, 300..=303 | 307 | 308) || self.is_challenge() {
            return None;
        }
        // Servers put raw UTF-8 and Latin-1 in this header.
        let location = self.headers.get(header::LOCATION)?;
        let escaped = percent_encode(location.as_bytes(), &AsciiSet::EMPTY).to_string();
        Some(match url.join(&escaped) {
            Some(target) if is_challenge_url(&target) => Err(Cause::Challenge),
            Some(target) => Ok(target),
            None => Err(Cause::BadRedirect),
        })
    }
}
