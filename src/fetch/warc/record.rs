//! Reading one WARC record: a head of named fields, a block, and blank lines.

use std::io::{self, BufRead, ErrorKind, Read};
use std::time::SystemTime;

use super::capture::{Capture, Content, Revisit};
use super::{FAILURE_FIELD, MAX_HEAD, WARC_MAGIC};
use crate::address::Address;
use crate::fetch::MAX_BODY;

/// The most bytes that are kept of a block.
const MAX_BLOCK: u64 = (MAX_HEAD + MAX_BODY) as u64;

fn damage() -> io::Error {
    ErrorKind::InvalidData.into()
}

/// `None` for a sound record of no use here.
pub(super) fn read_record(
    input: &mut impl BufRead,
    is_wanted: fn(&Address) -> bool,
) -> io::Result<Option<Capture>> {
    let head = read_head(input)?;
    let head = String::from_utf8_lossy(&head);
    let fields = Fields::parse(&head);
    let length: u64 = fields.parsed("Content-Length").ok_or_else(damage)?;
    let wanted = fields
        .content()
        .and_then(|content| Some((fields.target().filter(is_wanted)?, content)));
    let Some((url, content)) = wanted else {
        read_block(input, length, 0)?;
        return Ok(None);
    };
    let block = read_block(input, length, MAX_BLOCK)?;
    // Other programs write metadata records too.
    if matches!(content, Content::Failure) && !block.starts_with(FAILURE_FIELD.as_bytes()) {
        return Ok(None);
    }
    let date: jiff::Timestamp = fields.parsed("WARC-Date").ok_or_else(damage)?;
    Ok(Some(Capture {
        url,
        time: system_time(date),
        digest: fields.get("WARC-Payload-Digest").map(Box::from),
        block,
        content,
        is_truncated: length > MAX_BLOCK || fields.get("WARC-Truncated").is_some(),
        ip: fields.parsed("WARC-IP-Address"),
    }))
}

/// WARC 1.0 allows angle brackets around it.
fn address(uri: &str) -> Option<Address> {
    Address::resolve(None, uri.trim_matches(['<', '>']))
}

fn system_time(date: jiff::Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + date.as_duration().unsigned_abs()
}

/// Reads up to and including the first blank line.
fn read_head(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut head = Vec::with_capacity(1024);
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        let room = (MAX_HEAD - head.len()) as u64;
        let line_length = input.take(room).read_until(b'\n', &mut head)?;
        if line_length == 0 || !head.starts_with(WARC_MAGIC) {
            return Err(damage());
        }
    }
    Ok(head)
}

/// Reads a block of `length` bytes and the blank lines after it, and keeps at most `max_kept`.
fn read_block(input: &mut impl BufRead, length: u64, max_kept: u64) -> io::Result<Vec<u8>> {
    let kept = length.min(max_kept);
    let mut block = Vec::with_capacity(kept as usize);
    input.take(kept).read_to_end(&mut block)?;
    let skipped = skip(input, length - kept)?;
    let is_whole = block.len() as u64 + skipped == length;

    let mut has_line_end = false;
    while let Some(b'\r' | b'\n') = input.fill_buf()?.first() {
        input.consume(1);
        has_line_end = true;
    }
    // If anything else follows the block, its length was wrong.
    let ends_here = has_line_end || input.fill_buf()?.is_empty();
    if !is_whole || !ends_here {
        return Err(damage());
    }
    Ok(block)
}

/// Returns how many bytes there were to skip.
fn skip(input: &mut impl BufRead, length: u64) -> io::Result<u64> {
    let mut skipped = 0;
    while skipped < length {
        let step = (length - skipped).min(input.fill_buf()?.len() as u64);
        if step == 0 {
            break;
        }
        input.consume(step as usize);
        skipped += step;
    }
    Ok(skipped)
}

/// The names and values in a record's head.
struct Fields<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    fn parse(head: &'a str) -> Self {
        let fields = head.lines().filter_map(|line| line.split_once(':'));
        Self(fields.collect())
    }

    fn get(&self, wanted: &str) -> Option<&'a str> {
        let mut fields = self.0.iter();
        let (_, value) = fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some(value.trim())
    }

    fn parsed<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    fn target(&self) -> Option<Address> {
        address(self.get("WARC-Target-URI")?)
    }

    fn content(&self) -> Option<Content> {
        match self.get("WARC-Type")? {
            "response" => Some(Content::HttpResponse),
            "resource" => Some(Content::BareBody {
                media_type: self.get("Content-Type").unwrap_or_default().into(),
            }),
            "revisit" => {
                let original = self.get("WARC-Refers-To-Target-URI").and_then(address);
                Some(Content::Revisit(Revisit {
                    url: original.or_else(|| self.target())?,
                    time: self.parsed("WARC-Refers-To-Date").map(system_time),
                }))
            }
            "metadata" => Some(Content::Failure),
            _ => None,
        }
    }
}
