//! Telling an archive of pages from files that look like one.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use super::WARC_MAGIC;
use crate::fetch::decode::ZSTD_MAGIC;

pub(super) const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 8];
/// That of a frame, and that of the dictionary which a `.warc.zst` may start with.
const ZSTD_MAGICS: [&[u8]; 2] = [ZSTD_MAGIC, b"\x5d\x2a\x4d\x18"];
/// How much of a stream's start is looked at.
pub(super) const SNIFF_BYTES: usize = 16 << 10;

pub(super) fn check_start(start: &[u8]) -> io::Result<()> {
    let mut unpacked = Vec::new();
    let mut start = &start[..start.len().min(SNIFF_BYTES)];
    if start.starts_with(GZIP_MAGIC) {
        let _ = MultiGzDecoder::new(start)
            .take(SNIFF_BYTES as u64)
            .read_to_end(&mut unpacked);
        // A damaged first member says nothing either way.
        if unpacked.is_empty() {
            return Ok(());
        }
        start = &unpacked;
    }
    let has = |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some();
    // That is a request, a response, a resource or a revisit.
    let has_pages = has("\nWARC-Type: re");
    let problem = if start.starts_with(b"filedesc://") {
        "it is an ARC file; `warcio recompress` makes a WARC file of it"
    } else if ZSTD_MAGICS.iter().any(|magic| start.starts_with(magic)) {
        "it is packed with zstd; unpack it first"
    } else if !start.trim_ascii_start().starts_with(WARC_MAGIC) {
        "it is not a WARC file"
    } else if !has_pages && has("WARC-Type: conversion") {
        "it is a WET file, which has only the text of pages; import the WARC file"
    } else if !has_pages && has("WARC-Type: metadata") && has("\"Envelope\"") {
        "it is a WAT file, which has only data about pages; import the WARC file"
    } else {
        return Ok(());
    };
    Err(io::Error::other(problem))
}
