//! Undoing `Content-Encoding`, for live responses, archives and the proxy alike.

use std::io::Read;

use brotli_decompressor::{BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};
use flate2::{Decompress, FlushDecompress};
use http::header::{self, HeaderMap, HeaderValue};
use ruzstd::decoding::StreamingDecoder;

use super::MAX_BODY;
use crate::address::Zone;
use crate::extract::{Cut, Response};

/// The encodings that [`Decoder`] knows.
pub(super) const ACCEPT_ENCODING: HeaderValue = HeaderValue::from_static("gzip,deflate,br");
/// How many bytes are decompressed at a time.
const STEP: usize = 16 << 10;
/// The largest window of the gzip format.
const GZIP_WINDOW_BITS: u8 = 15;
const GZIP_FIRST_BYTE: u8 = 0x1f;
pub(super) const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

/// Decodes one body as its pieces arrive, and never further than it is asked to.
pub(super) struct Decoder {
    /// `None` for a body that is not encoded, or not in a way that we know.
    codec: Option<Codec>,
    position: Position,
}

/// Where a decoder is in the compressed stream.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Start,
    Middle,
    End,
    /// Something else follows the stream, such as a comment that a cache appends. It is ignored.
    PastEnd,
}

/// The bytes are not what `Content-Encoding` says.
#[derive(Debug)]
pub(super) struct Corrupt;

impl Decoder {
    /// Chooses the decoder for a response, and makes `headers` describe the decoded body.
    pub fn for_body(headers: &mut HeaderMap) -> Self {
        let encoding = headers.get(header::CONTENT_ENCODING);
        let codec = encoding.and_then(|name| Codec::named(name.as_bytes()));
        if codec.is_some() {
            headers.remove(header::CONTENT_ENCODING);
            headers.remove(header::CONTENT_LENGTH);
        }
        Self {
            codec,
            position: Position::Start,
        }
    }

    /// Decodes from the front of `input` onto `body`, until the input is used up or the body has
    /// `max_length` bytes. In the second case, another call with more room goes on from there.
    ///
    /// After an error, `body` has all that came before the damage.
    pub fn decode(
        &mut self,
        input: &mut &[u8],
        body: &mut Vec<u8>,
        max_length: usize,
    ) -> Result<(), Corrupt> {
        let Some(codec) = &mut self.codec else {
            let (copied, rest) = input.split_at(input.len().min(max_length - body.len()));
            body.extend_from_slice(copied);
            *input = rest;
            return Ok(());
        };
        while body.len() < max_length {
            match self.position {
                Position::Start | Position::End if input.is_empty() => break,
                // In the middle, a codec may hold output that needs no more input.
                Position::Start | Position::Middle => {}
                Position::End if codec.is_next_member(input) => *codec = Codec::gzip(),
                Position::End | Position::PastEnd => {
                    self.position = Position::PastEnd;
                    break;
                }
            }
            let length = body.len();
            let room = STEP.min(max_length - length);
            body.resize(length + room, 0);
            let step = codec.step(input, &mut body[length..]);
            body.truncate(length + step.written);
            *input = &input[step.read..];
            self.position = step.position?;
            if input.is_empty() && step.written < room {
                break;
            }
        }
        Ok(())
    }

    /// Whether a body that ended here would be cut short. One with no bytes at all is just empty.
    pub fn expects_more(&self) -> bool {
        self.position == Position::Middle
    }

    /// Whether all further input would be ignored.
    pub fn is_past_end(&self) -> bool {
        self.position == Position::PastEnd
    }
}

type Brotli = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

enum Codec {
    Gzip(Decompress),
    /// HTTP calls this format `deflate`.
    Zlib(Decompress),
    Brotli(Box<Brotli>),
}

/// What one call of a codec did.
struct Step {
    read: usize,
    written: usize,
    position: Result<Position, Corrupt>,
}

impl Codec {
    fn named(encoding: &[u8]) -> Option<Self> {
        let is = |name: &str| encoding.eq_ignore_ascii_case(name.as_bytes());
        if is("gzip") || is("x-gzip") {
            Some(Self::gzip())
        } else if is("deflate") {
            Some(Self::Zlib(Decompress::new(true)))
        } else if is("br") {
            // Strict, because the "large window" extension lets a body claim 1 GiB of memory.
            let heap = StandardAlloc::default();
            Some(Self::Brotli(Box::new(Brotli::new_strict(heap, heap, heap))))
        } else {
            None
        }
    }

    fn gzip() -> Self {
        Self::Gzip(Decompress::new_gzip(GZIP_WINDOW_BITS))
    }

    /// Only gzip allows one compressed stream to follow another.
    fn is_next_member(&self, input: &[u8]) -> bool {
        matches!(self, Self::Gzip(_)) && input.starts_with(&[GZIP_FIRST_BYTE])
    }

    fn step(&mut self, input: &[u8], output: &mut [u8]) -> Step {
        match self {
            Self::Gzip(state) | Self::Zlib(state) => inflate_step(state, input, output),
            Self::Brotli(state) => brotli_step(state, input, output),
        }
    }
}

fn inflate_step(state: &mut Decompress, input: &[u8], output: &mut [u8]) -> Step {
    let read_before = state.total_in();
    let written_before = state.total_out();
    let position = match state.decompress(input, output, FlushDecompress::None) {
        Ok(flate2::Status::StreamEnd) => Ok(Position::End),
        Ok(flate2::Status::Ok | flate2::Status::BufError) => Ok(Position::Middle),
        Err(_) => Err(Corrupt),
    };
    Step {
        read: (state.total_in() - read_before) as usize,
        written: (state.total_out() - written_before) as usize,
        position,
    }
}

fn brotli_step(state: &mut Brotli, input: &[u8], output: &mut [u8]) -> Step {
    let mut read = 0;
    let mut written = 0;
    let mut total_written = 0;
    let result = BrotliDecompressStream(
        &mut input.len(),
        &mut read,
        input,
        &mut output.len(),
        &mut written,
        output,
        &mut total_written,
        state,
    );
    let position = match result {
        BrotliResult::ResultSuccess => Ok(Position::End),
        BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => Ok(Position::Middle),
        BrotliResult::ResultFailure => Err(Corrupt),
    };
    Step {
        // The count means nothing after a failure.
        read: read.min(input.len()),
        written,
        position,
    }
}

/// Makes a response of a body that is all there, and still as the server encoded it.
pub(crate) fn decode_response(
    status: u16,
    mut headers: HeaderMap,
    raw: Vec<u8>,
    zone: Zone,
) -> Response {
    let mut decoder = Decoder::for_body(&mut headers);
    let mut body = raw;
    let mut cut = None;
    if decoder.codec.is_some() {
        let mut decoded = Vec::new();
        let result = decoder.decode(&mut &body[..], &mut decoded, MAX_BODY + 1);
        let is_broken = result.is_err() || decoder.expects_more();
        // Some archivers decode the body and leave the header.
        let was_not_encoded =
            decoded.is_empty() && (is_broken || decoder.is_past_end()) && starts_like_text(&body);
        if !was_not_encoded {
            body = decoded;
            cut = is_broken.then_some(Cut::Broken);
        }
    }
    // We do not ask for zstd, but the browsers that make archives do.
    let encoding = headers.get(header::CONTENT_ENCODING);
    if encoding.is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"zstd")) {
        headers.remove(header::CONTENT_ENCODING);
        headers.remove(header::CONTENT_LENGTH);
        if body.starts_with(ZSTD_MAGIC) || !starts_like_text(&body) {
            let mut decoded = Vec::new();
            cut = unpack_zstd(&body, &mut decoded).err().map(|_| Cut::Broken);
            body = decoded;
        }
    }
    if body.len() > MAX_BODY {
        body.truncate(MAX_BODY);
        cut = Some(Cut::Size);
    }
    Response {
        status,
        headers,
        body,
        cut,
        zone,
    }
}

/// Unpacks frame after frame, to one byte past the limit at most.
fn unpack_zstd(mut frames: &[u8], body: &mut Vec<u8>) -> Result<(), Corrupt> {
    while !frames.is_empty() && body.len() <= MAX_BODY {
        let frame = StreamingDecoder::new(&mut frames).map_err(|_| Corrupt)?;
        let room = (MAX_BODY + 1 - body.len()) as u64;
        frame.take(room).read_to_end(body).map_err(|_| Corrupt)?;
    }
    Ok(())
}

fn starts_like_text(body: &[u8]) -> bool {
    const SAMPLE: usize = 256;
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    !body.iter().take(SAMPLE).any(is_binary)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::{GzEncoder, ZlibEncoder};

    use super::*;

    fn read_all(mut reader: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn gzip(text: &[u8]) -> Vec<u8> {
        read_all(GzEncoder::new(text, Compression::fast()))
    }

    /// One uncompressed meta-block of up to 64 KiB, and an empty last one (RFC 7932, section 9).
    fn brotli(text: &[u8]) -> Vec<u8> {
        let header = ((text.len() as u32 - 1) << 4) | (1 << 20);
        [&header.to_le_bytes()[..3], text, &[3]].concat()
    }

    fn page() -> Vec<u8> {
        let lines = (0..3000).map(|number| format!("<p>Ada {number}</p>"));
        lines.collect::<String>().into_bytes()
    }

    fn page_in_each_encoding() -> [(&'static str, Vec<u8>); 5] {
        let page = page();
        let zlib = read_all(ZlibEncoder::new(&page[..], Compression::fast()));
        [
            ("gzip", gzip(&page)),
            ("X-Gzip", gzip(&page)),
            ("gzip", [gzip(&page[..100]), gzip(&page[100..])].concat()),
            ("deflate", zlib),
            ("br", brotli(&page)),
        ]
    }

    fn headers(encoding: &'static str) -> HeaderMap {
        HeaderMap::from_iter([
            (header::CONTENT_ENCODING, HeaderValue::from_static(encoding)),
            (header::CONTENT_LENGTH, HeaderValue::from(1)),
        ])
    }

    fn decoded(encoding: &'static str, raw: &[u8]) -> Response {
        decode_response(200, headers(encoding), raw.to_vec(), Zone::Public)
    }

    #[test]
    fn each_encoding_is_undone_and_leaves_the_headers() {
        for (encoding, raw) in page_in_each_encoding() {
            let response = decoded(encoding, &raw);
            assert!(response.body == page(), "{encoding}");
            assert_eq!(response.cut, None);
            assert!(response.headers.is_empty());
        }
    }

    #[test]
    fn a_body_can_come_in_any_pieces_and_be_taken_in_any_pieces() {
        let mut samples = page_in_each_encoding().to_vec();
        samples.push(("identity", page()));
        for (encoding, raw) in samples {
            for (piece, room) in [(1, 1), (1, 5000), (5000, 1), (777, 333)] {
                let mut decoder = Decoder::for_body(&mut headers(encoding));
                let mut body = Vec::new();
                for mut input in raw.chunks(piece) {
                    loop {
                        let max_length = body.len() + room;
                        decoder.decode(&mut input, &mut body, max_length).unwrap();
                        assert!(body.len() <= max_length);
                        if body.len() < max_length {
                            break;
                        }
                    }
                }
                assert!(body == page(), "{encoding} {piece} {room}");
                assert!(!decoder.expects_more());
            }
        }
    }

    #[test]
    fn a_broken_body_is_used_as_far_as_it_goes() {
        for (encoding, raw) in page_in_each_encoding() {
            let half = decoded(encoding, &raw[..raw.len() / 2]);
            assert_eq!(half.cut, Some(Cut::Broken), "{encoding}");
            assert!(half.body.len() > 10_000 && page().starts_with(&half.body));
        }
    }

    #[test]
    fn junk_after_a_whole_stream_is_ignored() {
        for (encoding, raw) in page_in_each_encoding() {
            let with_junk = decoded(encoding, &[&raw[..], b"junk"].concat());
            assert_eq!(with_junk.cut, None, "{encoding}");
            assert!(with_junk.body == page());
        }
    }

    #[test]
    fn an_archived_body_may_be_in_zstd() {
        use ruzstd::encoding::{CompressionLevel, compress_to_vec};
        let frame = compress_to_vec(&page()[..], CompressionLevel::Fastest);
        let response = decoded("zstd", &frame.repeat(2));
        assert!(response.body == page().repeat(2) && response.headers.is_empty());
        assert_eq!(decoded("zstd", &frame[..100]).cut, Some(Cut::Broken));
        assert_eq!(decoded("zstd", &frame.repeat(500)).cut, Some(Cut::Size));
    }

    #[test]
    fn a_bomb_is_decoded_only_up_to_the_limit() {
        let bomb = gzip(&vec![b' '; MAX_BODY]).repeat(100);
        let response = decoded("gzip", &bomb);
        assert_eq!(response.body.len(), MAX_BODY);
        assert_eq!(response.cut, Some(Cut::Size));

        let mut input = &bomb[..];
        let mut decoder = Decoder::for_body(&mut headers("gzip"));
        decoder.decode(&mut input, &mut Vec::new(), 1000).unwrap();
        assert!(bomb.len() - input.len() < 1000);
    }

    #[test]
    fn an_archived_body_may_have_been_decoded_already() {
        for encoding in ["gzip", "deflate", "br", "zstd"] {
            for raw in [&b"<!DOCTYPE html><p>Ada"[..], b"; Ada", b""] {
                let response = decoded(encoding, raw);
                assert_eq!(response.body, raw, "{encoding}");
                assert_eq!(response.cut, None);
            }
        }
    }
}
