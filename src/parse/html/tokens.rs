//! Markup to tokens, by the HTML standard's tokenization.
//!
//! A token is only byte ranges: nothing is copied, decoded or put in lower case until it is asked
//! for. As in the standard, the tree builder says where an element holds only text.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2_iter, memmem};

use super::Tag;

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    fn new(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Attribute {
    pub name: Span,
    pub value: Span,
}

pub(super) enum Token {
    Start {
        name: Span,
        self_closing: bool,
    },
    End {
        name: Span,
    },
    Text(Span),
    /// With its delimiters.
    Comment(Span),
    Doctype,
}

pub(super) struct Tokenizer<'a> {
    source: &'a [u8],
    position: usize,
}

impl<'a> Tokenizer<'a> {
    /// Reads `source[range]`. Spans count from the start of `source`.
    pub fn new(source: &'a [u8], range: Range<usize>) -> Self {
        Self {
            source: &source[..range.end],
            position: range.start,
        }
    }

    /// The next token. A tag's attributes are appended to `attributes`, and a tag that the input
    /// cuts short is dropped.
    #[inline(always)]
    pub fn next(&mut self, attributes: &mut Vec<Attribute>) -> Option<Token> {
        loop {
            let start = self.position;
            return match self.rest() {
                [] => None,
                [b'<', first, ..] if first.is_ascii_alphabetic() => {
                    let name = self.tag_name(start + "<".len());
                    let self_closing = self.rest_of_tag(attributes)?;
                    Some(Token::Start { name, self_closing })
                }
                [b'<', b'/', first, ..] if first.is_ascii_alphabetic() => {
                    let name = self.tag_name(start + "</".len());
                    self.rest_of_tag(attributes)?;
                    Some(Token::End { name })
                }
                [b'<', b'/', b'>', ..] => {
                    self.position += "</>".len();
                    continue;
                }
                [b'<', b'!', b'-', b'-', ..] => Some(self.comment()),
                [b'<', b'!' | b'?', ..] | [b'<', b'/', _, ..] => Some(self.declaration()),
                _ => Some(self.text()),
            };
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.source[self.position..]
    }

    /// Moves on by `length` bytes, or to the end if there is none, and gives what it passed.
    fn take(&mut self, length: Option<usize>) -> Span {
        let start = self.position;
        self.position = length.map_or(self.source.len(), |length| start + length);
        Span::new(start..self.position)
    }

    #[inline(always)]
    fn take_until(&mut self, is_end: impl Fn(u8) -> bool) -> Span {
        self.take(self.rest().iter().position(|&byte| is_end(byte)))
    }

    #[inline(always)]
    fn skip_whitespace(&mut self) {
        self.take_until(|byte| !byte.is_ascii_whitespace());
    }

    /// Up to the next `<` that starts markup. The first byte is text, whatever it is.
    #[inline(always)]
    fn text(&mut self) -> Token {
        let rest = self.rest();
        let mut length = 1;
        let end = loop {
            let Some(offset) = find(b'<', &rest[length..]) else {
                break None;
            };
            length += offset;
            match rest[length + 1..] {
                [b'a'..=b'z' | b'A'..=b'Z' | b'!' | b'?', ..] | [b'/', _, ..] => {
                    break Some(length);
                }
                _ => length += 1,
            }
        };
        Token::Text(self.take(end))
    }

    #[inline(always)]
    fn tag_name(&mut self, start: usize) -> Span {
        self.position = start;
        self.take_until(ends_tag_name)
    }

    /// Reads attributes up to the `>`, and says whether that was `/>`.
    #[inline(always)]
    fn rest_of_tag(&mut self, attributes: &mut Vec<Attribute>) -> Option<bool> {
        loop {
            match self.rest() {
                [] => return None,
                [b'>', ..] => {
                    self.position += ">".len();
                    return Some(false);
                }
                [b'/', b'>', ..] => {
                    self.position += "/>".len();
                    return Some(true);
                }
                [first, ..] if ends_tag_name(*first) => self.position += 1,
                _ => attributes.push(self.attribute()?),
            }
        }
    }

    #[inline(always)]
    fn attribute(&mut self) -> Option<Attribute> {
        // The first byte is part of the name even if it is `=`.
        self.position += 1;
        let mut name = self.take_until(|byte| byte == b'=' || ends_tag_name(byte));
        name.start -= 1;
        self.skip_whitespace();
        let mut value = Span::default();
        if self.rest().first() == Some(&b'=') {
            self.position += 1;
            self.skip_whitespace();
            value = self.attribute_value()?;
        }
        Some(Attribute { name, value })
    }

    #[inline(always)]
    fn attribute_value(&mut self) -> Option<Span> {
        let [quote @ (b'"' | b'\''), quoted @ ..] = self.rest() else {
            return Some(self.take_until(|byte| byte == b'>' || byte.is_ascii_whitespace()));
        };
        let start = self.position + 1;
        let end = start + find(*quote, quoted)?;
        self.position = end + 1;
        Some(Span::new(start..end))
    }

    fn comment(&mut self) -> Token {
        let content = &self.rest()["<!--".len()..];
        let is_end = |&length: &usize| {
            matches!(
                content[..length],
                [] | [b'-'] | [.., b'-', b'-'] | [.., b'-', b'-', b'!']
            )
        };
        let length = memchr_iter(b'>', content).find(is_end);
        Token::Comment(self.take(length.map(|length| "<!--".len() + length + ">".len())))
    }

    /// A doctype, or the standard's "bogus comment", such as `<?xml …?>`.
    fn declaration(&mut self) -> Token {
        let is_doctype = starts_in_any_case(self.rest(), b"<!doctype");
        let span = self.take(memchr(b'>', self.rest()).map(|offset| offset + 1));
        if is_doctype {
            Token::Doctype
        } else {
            Token::Comment(span)
        }
    }

    /// Reads the last comment again as a CDATA section, as it is in SVG, if it starts as one.
    pub fn cdata_section(&mut self, comment: Span) -> Option<Span> {
        if !self.source[comment.range()].starts_with(b"<![CDATA[") {
            return None;
        }
        self.position = comment.start as usize;
        let length = memmem::find(self.rest(), b"]]>");
        Some(self.take(length.map(|length| length + "]]>".len())))
    }

    /// The content of an element that has just opened and holds only text, up to its end tag.
    pub fn text_of(&mut self, tag: Tag) -> Span {
        let rest = self.rest();
        let length = match (tag, tag.name()) {
            (Tag::Script, _) => script_length(rest),
            (Tag::Plaintext, _) | (_, None) => None,
            (_, Some(name)) => memchr_iter(b'<', rest).find(|&at| is_tag(&rest[at..], "</", name)),
        };
        self.take(length)
    }
}

/// Most texts and values are so short that looking at eight bytes at once beats a call to `memchr`.
#[inline(always)]
fn find(wanted: u8, bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const SHORT: usize = 16;
    let Some((short, rest)) = bytes.split_first_chunk::<SHORT>() else {
        return bytes.iter().position(|&byte| byte == wanted);
    };
    for (number, &word) in short.as_chunks::<8>().0.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ (ONES * u64::from(wanted));
        // The lowest bit that is set here lies in the first byte that is zero.
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return Some(8 * number + zeros.trailing_zeros() as usize / 8);
        }
    }
    Some(SHORT + memchr(wanted, rest)?)
}

#[inline(always)]
fn ends_tag_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>')
}

fn starts_in_any_case(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len())
        .is_some_and(|written| written.eq_ignore_ascii_case(start))
}

/// Whether the text starts with `opener` and then the whole name of a tag.
fn is_tag(text: &[u8], opener: &str, name: &str) -> bool {
    let Some(text) = text.strip_prefix(opener.as_bytes()) else {
        return false;
    };
    starts_in_any_case(text, name.as_bytes())
        && text.get(name.len()).copied().is_some_and(ends_tag_name)
}

/// Where a script's end tag starts. Between `<!--` and `-->`, one that closes an inner `<script>`
/// does not count.
fn script_length(script: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    let mut is_in_inner_script = false;
    for offset in memchr2_iter(b'<', b'>', script) {
        let (before, rest) = script.split_at(offset);
        if rest.starts_with(b">") {
            if before.ends_with(b"--") {
                is_escaped = false;
                is_in_inner_script = false;
            }
        } else if is_tag(rest, "</", "script") {
            if !is_in_inner_script {
                return Some(offset);
            }
            is_in_inner_script = false;
        } else if rest.starts_with(b"<!--") {
            is_escaped = true;
        } else if is_escaped && is_tag(rest, "<", "script") {
            is_in_inner_script = true;
        }
    }
    None
}
