//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::Tag;
use super::tokens::{Attribute, Token, Tokenizer};

/// How far into a document its own declaration is looked for.
const DECLARATION_WINDOW: usize = 4096;

/// Decodes HTML or XML by its byte order mark, else the charset in `content_type`, else its own
/// declaration, else a guess.
pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>) -> Cow<'a, str> {
    let (text, _, _) = choose_encoding(bytes, content_type).decode(bytes);
    text
}

/// The encoding to use unless there is a byte order mark, which `Encoding::decode` looks for.
fn choose_encoding(bytes: &[u8], content_type: Option<&str>) -> &'static Encoding {
    if let Some(header) = content_type
        && let Some(encoding) = encoding_after(header.as_bytes(), b"charset")
    {
        return encoding;
    }
    // Text that needs no decoding need not be searched for a declaration.
    let is_plain_ascii = Encoding::iso_2022_jp_ascii_valid_up_to(bytes) == bytes.len();
    if is_plain_ascii {
        return UTF_8;
    }
    match declared(bytes) {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        Some(encoding) => encoding.output_encoding(),
        None => guess(bytes),
    }
}

/// The first encoding that an XML declaration or a `meta` element names.
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let window = 0..bytes.len().min(DECLARATION_WINDOW);
    let mut tokens = Tokenizer::new(bytes, window);
    let mut attributes = Vec::new();
    loop {
        attributes.clear();
        let found = match tokens.next(&mut attributes)? {
            // To an HTML tokenizer, an XML declaration is a comment.
            Token::Comment(span) if bytes[span.range()].starts_with(b"<?xml") => {
                encoding_after(&bytes[span.range()], b"encoding")
            }
            Token::Start { name, .. } => match Tag::named(bytes, name.range()) {
                Tag::Meta => attributes
                    .iter()
                    .find_map(|attribute| declared_by_meta_attribute(bytes, attribute)),
                tag if tag.holds_only_text() => {
                    tokens.text_of(tag);
                    None
                }
                _ => None,
            },
            _ => None,
        };
        if found.is_some() {
            return found;
        }
    }
}

/// Reads both `charset="…"` and `content="text/html; charset=…"`.
fn declared_by_meta_attribute(bytes: &[u8], attribute: &Attribute) -> Option<&'static Encoding> {
    let name = &bytes[attribute.name.range()];
    let value = &bytes[attribute.value.range()];
    if name.eq_ignore_ascii_case(b"charset") {
        Encoding::for_label(value)
    } else {
        encoding_after(value, b"charset")
    }
}

/// The encoding in `key=label`, quoted or not.
fn encoding_after(text: &[u8], key: &[u8]) -> Option<&'static Encoding> {
    let key_start = text
        .windows(key.len())
        .position(|window| window.eq_ignore_ascii_case(key))?;
    let after_key = &text[key_start + key.len()..];
    let value = after_key.trim_ascii_start().strip_prefix(b"=")?;
    let label = value
        .split(|byte| b" \t\"';,".contains(byte))
        .find(|word| !word.is_empty())?;
    Encoding::for_label(label)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector gives the same answer for valid UTF-8, but takes longer than the whole parse.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Not marked as the end, because a page cut off inside a character is still in its encoding.
    let is_end = false;
    detector.feed(bytes, is_end);
    detector.guess(None, Utf8Detection::Allow)
}
