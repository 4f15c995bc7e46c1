//! From an archived record to the response that it holds.

use std::net::IpAddr;
use std::time::SystemTime;

use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use memchr::{memchr, memmem};

use super::{FAILURE_FIELD, MAX_HEAD};
use crate::address::{Address, Zone};
use crate::extract::{AcceptedTypes, Cause, Cut, FailureV1, Response};
use crate::fetch::decode_response;

const MAX_HEADERS: usize = 1000;

/// What an archive has for one URL at one time.
#[derive(Clone)]
pub(crate) struct Capture {
    pub url: Address,
    pub time: SystemTime,
    pub block: Vec<u8>,
    pub(super) content: Content,
    pub(super) digest: Option<Box<str>>,
    pub(super) is_truncated: bool,
    pub(super) ip: Option<IpAddr>,
}

/// What a record's block holds.
#[derive(Clone)]
pub(super) enum Content {
    HttpResponse,
    BareBody {
        media_type: String,
    },
    /// Why a crawl of ours got no response.
    Failure,
    /// At most the head of a response, since its body is that of another capture.
    Revisit(Revisit),
}

/// The capture that a revisit record refers to.
#[derive(Clone)]
pub(crate) struct Revisit {
    pub url: Address,
    pub time: Option<SystemTime>,
}

impl Capture {
    /// Which capture has its body, if it is a revisit and that body would be read.
    pub fn original(&self) -> Option<&Revisit> {
        let Content::Revisit(original) = &self.content else {
            return None;
        };
        let needs_body = HttpHead::parse(&self.block).is_none_or(|head| {
            let media_type = head.headers.get(header::CONTENT_TYPE);
            let is_text =
                AcceptedTypes::Text.includes(media_type.and_then(|value| value.to_str().ok()));
            matches!(head.status, 200..300 | 304) && is_text
        });
        needs_body.then_some(original)
    }

    /// The response that this revisit stands for, if `other` has its body.
    pub fn with_body_of(&self, other: &Self) -> Option<Self> {
        let original = self.original()?;
        let is_same_body = match (&self.digest, &other.digest) {
            (Some(own), Some(others)) => own == others,
            _ => original.time.is_none_or(|time| time == other.time),
        };
        let has_body = matches!(
            other.content,
            Content::HttpResponse | Content::BareBody { .. }
        );
        (is_same_body && has_body && original.url == other.url).then(|| Self {
            url: self.url.clone(),
            time: self.time,
            ip: self.ip,
            ..other.clone()
        })
    }

    /// The response, or the failure that a crawl recorded in its place. `None` if the block is
    /// neither.
    pub fn into_response(self) -> Option<Result<Response, Cause>> {
        let head = match &self.content {
            Content::HttpResponse | Content::Revisit(_) => HttpHead::parse(&self.block)?,
            Content::BareBody { media_type } => HttpHead::for_bare_body(media_type),
            Content::Failure => return Some(Err(parse_failure(&self.block)?)),
        };
        let zone = self.zone();
        let mut body = self.block;
        body.drain(..head.length);
        // Some archivers undo the chunks and leave the header.
        if head.is_chunked()
            && let Some(joined) = join_chunks(&body)
        {
            body = joined;
        }
        let mut response = decode_response(head.status, head.headers, body, zone);
        if self.is_truncated {
            response.cut = Some(Cut::Size);
        }
        if response.cut == Some(Cut::Broken) && response.is_success() {
            return Some(Err(Cause::BrokenBody));
        }
        Some(Ok(response))
    }

    fn zone(&self) -> Zone {
        match self.ip.map(Zone::of) {
            // A loopback address for a public name is the archiver's proxy.
            Some(Zone::Loopback) | None => Zone::of_name(self.url.host()),
            Some(zone) => zone,
        }
    }
}

fn parse_failure(block: &[u8]) -> Option<Cause> {
    let json = block.get(FAILURE_FIELD.len() + ":".len()..)?;
    if let Ok(cause) = serde_json::from_slice(json) {
        return Some(cause);
    }
    let from_version_0_1: FailureV1 = serde_json::from_slice(json).ok()?;
    Some(from_version_0_1.into())
}

struct HttpHead {
    status: u16,
    headers: HeaderMap,
    /// How many bytes of the block come before the body.
    length: usize,
}

impl HttpHead {
    /// Lenient, because archives hold `HTTP/2 200` and headers that no strict parser takes.
    fn parse(block: &[u8]) -> Option<Self> {
        let length = head_length(block)?;
        let mut lines = block[..length].split(|&byte| byte == b'\n');
        Some(Self {
            status: parse_status(lines.next()?)?,
            headers: lines.filter_map(parse_header).take(MAX_HEADERS).collect(),
            length,
        })
    }

    fn for_bare_body(media_type: &str) -> Self {
        let mut headers = HeaderMap::new();
        if let Ok(value) = HeaderValue::from_str(media_type) {
            headers.insert(header::CONTENT_TYPE, value);
        }
        Self {
            status: 200,
            headers,
            length: 0,
        }
    }

    fn is_chunked(&self) -> bool {
        let encoding = self.headers.get(header::TRANSFER_ENCODING);
        encoding.is_some_and(|value| value.as_bytes().eq_ignore_ascii_case(b"chunked"))
    }
}

/// The bytes up to and including the first blank line.
fn head_length(block: &[u8]) -> Option<usize> {
    let start = &block[..block.len().min(MAX_HEAD)];
    let end_of = |blank_line: &[u8]| Some(memmem::find(start, blank_line)? + blank_line.len());
    let ends = [end_of(b"\n\r\n"), end_of(b"\n\n")];
    ends.into_iter().flatten().min()
}

fn parse_status(line: &[u8]) -> Option<u16> {
    let mut words = line.strip_prefix(b"HTTP/")?.split(u8::is_ascii_whitespace);
    str::from_utf8(words.nth(1)?).ok()?.parse().ok()
}

fn parse_header(line: &[u8]) -> Option<(HeaderName, HeaderValue)> {
    let colon = memchr(b':', line)?;
    let name = HeaderName::from_bytes(line[..colon].trim_ascii()).ok()?;
    let value = HeaderValue::from_bytes(line[colon + 1..].trim_ascii()).ok()?;
    Some((name, value))
}

/// Undoes `Transfer-Encoding: chunked` as far as it goes. `None` if there is not even one chunk.
fn join_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = None;
    while let Ok(httparse::Status::Complete((start, size))) = httparse::parse_chunk_size(rest)
        && size > 0
    {
        rest = &rest[start..];
        let (chunk, after) = rest.split_at(rest.len().min(size as usize));
        body.get_or_insert_with(Vec::new).extend_from_slice(chunk);
        rest = after.trim_ascii_start();
    }
    body
}
