//! Strangers' XML: reading it leniently, and bounding it before a strict parser sees it.

mod limits;
mod repair;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::parse::html;
pub(crate) use limits::MAX_DEPTH;
pub(crate) use repair::repair;

/// The characters that may follow the name in a start tag.
pub(crate) const AFTER_NAME: [char; 5] = [' ', '\t', '\r', '\n', '>'];

/// A reader that lets mismatched end tags and stray ampersands pass.
fn lenient_reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    reader
}

/// The local name of the first element, if the text starts as XML does.
pub(crate) fn root_name(text: &str) -> Option<&str> {
    local_name(from_root_name(text)?)
}

/// The text from where a feed or a list starts, if a script has printed its warnings before that.
pub(crate) fn without_noise(text: &str) -> &str {
    const MAX_NOISE: usize = 8 << 10;
    const STARTS: [&str; 5] = ["<?xml ", "<rss ", "<feed ", "<opml ", "<rdf:RDF "];
    const SIGNS_OF_PAGE: [&str; 5] = ["<!doctype", "<html", "<head", "<body", "<title"];
    if text.trim_start().starts_with('{') {
        return text;
    }
    let head = &text.as_bytes()[..text.len().min(MAX_NOISE)];
    for offset in memchr::memchr_iter(b'<', head) {
        let rest = &text[offset..];
        if STARTS.iter().any(|start| rest.starts_with(start)) {
            return rest;
        }
        if SIGNS_OF_PAGE
            .iter()
            .any(|sign| starts_in_any_case(rest, sign))
        {
            break;
        }
    }
    text
}

fn starts_in_any_case(text: &str, start: &str) -> bool {
    text.get(..start.len())
        .is_some_and(|written| written.eq_ignore_ascii_case(start))
}

/// The text from just after the `<` of the first start tag.
fn from_root_name(text: &str) -> Option<&str> {
    if !text.trim_start().starts_with('<') {
        return None;
    }
    let mut reader = lenient_reader(text);
    loop {
        let event_start = reader.buffer_position() as usize;
        match reader.read_event().ok()? {
            Event::Start(_) | Event::Empty(_) => {
                let (_, from_name) = text.get(event_start..)?.split_once('<')?;
                return Some(from_name);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The element name that the text starts with, without its prefix.
fn local_name(from_name: &str) -> Option<&str> {
    let qualified = from_name.split(AFTER_NAME).next()?.trim_end_matches('/');
    let name = qualified.rsplit(':').next()?;
    // `<https://…>` is no tag. It starts a line of Turtle.
    if name.is_empty() || name.contains(['/', '#']) {
        return None;
    }
    Some(name)
}

/// Whether this is XML of some other kind than XHTML.
pub(crate) fn is_other_than_html(text: &str) -> bool {
    let Some(root) = root_name(text) else {
        return false;
    };
    if root.eq_ignore_ascii_case("html") || starts_in_any_case(text.trim_start(), "<!doctype html")
    {
        return false;
    }
    // A fragment of HTML has no declaration and no namespace.
    let has_declaration = text.trim_start().starts_with("<?xml");
    let root_offset = root.as_ptr().addr() - text.as_ptr().addr();
    let start_tag = text[root_offset..].split('>').next().unwrap_or_default();
    has_declaration || start_tag.contains("xmlns") || !html::is_element_name(root)
}

/// A kind of section in which `<` starts no tag.
struct Section {
    opener: &'static str,
    closer: &'static str,
}

const COMMENT: Section = Section {
    opener: "<!--",
    closer: "-->",
};
const CDATA: Section = Section {
    opener: "<![CDATA[",
    closer: "]]>",
};

/// Cuts the text before each start tag with one of these names, outside comments and CDATA.
pub(crate) fn split_before<'t>(text: &'t str, names: &[&str]) -> Vec<&'t str> {
    let mut pieces = Vec::new();
    let mut piece_start = 0;
    let mut sections = vec![COMMENT, CDATA];
    let mut section_end = 0;
    for offset in memchr::memchr_iter(b'<', text.as_bytes()) {
        if offset < section_end {
            continue;
        }
        let rest = &text[offset..];
        let opens_here = |section: &Section| rest.starts_with(section.opener);
        if let Some(kind) = sections.iter().position(opens_here) {
            if let Some(length) = rest.find(sections[kind].closer) {
                section_end = offset + length;
            } else {
                // No later one is closed either, and searching for each would be quadratic.
                sections.remove(kind);
            }
        } else if names.iter().any(|name| starts_with_tag(rest, name)) {
            pieces.push(&text[piece_start..offset]);
            piece_start = offset;
        }
    }
    pieces.push(&text[piece_start..]);
    pieces
}

fn starts_with_tag(text: &str, name: &str) -> bool {
    text.strip_prefix('<')
        .and_then(|from_name| from_name.strip_prefix(name))
        .is_some_and(|after_name| after_name.starts_with(AFTER_NAME))
}

/// An element with all the text inside it.
pub(crate) struct Field {
    /// As written, with its prefix.
    pub name: String,
    attributes: Vec<Attribute>,
    pub text: String,
    /// The fields after it are inside it, and it has no text of its own.
    pub is_container: bool,
}

struct Attribute {
    name: String,
    value: String,
}

impl Field {
    fn new(tag: &BytesStart) -> Self {
        let attributes = tag
            .html_attributes()
            .with_checks(false)
            .flatten()
            .map(|attribute| Attribute {
                name: attribute.key.as_ref().to_owned(),
                value: htmlize::unescape_attribute(attribute.value).into_owned(),
            })
            .collect();
        Self {
            name: tag.name().as_ref().to_owned(),
            attributes,
            text: String::new(),
            is_container: false,
        }
    }

    /// Each prefix that it declares, with its namespace.
    pub fn namespaces(&self) -> impl Iterator<Item = (&str, &str)> {
        let attributes = self.attributes.iter();
        attributes.filter_map(|xmlns| Some((xmlns.name.strip_prefix("xmlns:")?, &*xmlns.value)))
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|attribute| attribute.name == name)
            .map(|attribute| attribute.value.as_str())
    }
}

/// The `containers` and the outermost other elements, up to the first error.
pub(crate) fn fields(text: &str, containers: &[&str]) -> Vec<Field> {
    let mut reader = lenient_reader(text);
    let mut fields = Vec::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if !containers.contains(&tag.local_name().as_ref()) => {
                match read_field(&mut reader, &tag) {
                    Some(field) => fields.push(field),
                    None => return fields,
                }
            }
            Ok(Event::Start(tag)) => fields.push(Field {
                is_container: true,
                ..Field::new(&tag)
            }),
            Ok(Event::Empty(tag)) => fields.push(Field::new(&tag)),
            Ok(Event::Eof) | Err(_) => return fields,
            Ok(_) => {}
        }
    }
}

/// Reads up to the first end tag with the name of `start_tag`. Gives nothing if there is none.
fn read_field(reader: &mut Reader<&[u8]>, start_tag: &BytesStart) -> Option<Field> {
    let mut field = Field::new(start_tag);
    loop {
        match reader.read_event().ok()? {
            Event::End(tag) if tag.name().as_ref() == field.name => return Some(field),
            Event::Text(text) => field.text += &text,
            Event::CData(text) => field.text += &text,
            Event::GeneralRef(name) => {
                let reference = format!("&{};", &*name);
                field.text += &htmlize::unescape_attribute(reference);
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_found_past_the_prolog() {
        let rdf = "\n<?xml version='1.0'?><!-- <a> --><rdf:RDF\nx='y'>";
        assert_eq!(root_name(rdf), Some("RDF"));
        assert_eq!(root_name("{}"), None);
        assert_eq!(root_name("<https://ada.example/#me> a <b> ."), None);
    }

    #[test]
    fn only_real_start_tags_split_the_text() {
        let text = "<items><item>a<!--<item>--><![CDATA[<item>]]><!--<item >b";
        assert_eq!(
            split_before(text, &["item"]),
            [
                "<items>",
                "<item>a<!--<item>--><![CDATA[<item>]]><!--",
                "<item >b"
            ]
        );
    }

    #[test]
    fn fields_hold_their_inner_text_and_an_unclosed_one_is_dropped() {
        let text = "<item><title>A <b>&amp;</b> B</title><link href='x'/><open>y";
        let [_item, title, link] = &fields(text, &["item"])[..] else {
            panic!("there are three fields");
        };
        assert_eq!(title.text, "A & B");
        assert_eq!(link.attribute("href"), Some("x"));
    }
}
