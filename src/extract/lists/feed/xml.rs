//! RSS and Atom, well-formed or not.

use url::Url;

use super::{Feed, Post, date, name, without_markup};
use crate::address::Address;
use crate::parse::xml::{self, Field};

const ENTRY_ELEMENTS: &[&str] = &["item", "entry"];
/// The elements around a feed's own fields.
const CHANNEL_ELEMENTS: &[&str] = &["rss", "RDF", "channel", "feed"];
/// Where an entry's date and title may be, best first, as [`Scope::rename`] names them.
const DATE_ELEMENTS: &[&str] = &[
    "pubdate",
    "published",
    "issued",
    "dc:date",
    "dc:issued",
    "created",
    "dc:created",
    "updated",
    "modified",
    "dc:modified",
];
const TITLE_ELEMENTS: &[&str] = &["title", "dc:title"];
const TEXT_ELEMENTS: &[&str] = &["description", "summary", "content", "content:encoded"];

/// A part of each namespace that is read, and the prefix that it has in the lists above.
const NAMESPACES: [(&str, &str); 7] = [
    ("w3.org/2005/atom", ""),
    ("purl.org/atom/ns", ""),
    ("purl.org/rss/1.0/modules/content", "content:"),
    ("purl.org/rss/1.0", ""),
    ("purl.org/dc/", "dc:"),
    ("source.scripting.com", "source:"),
    ("source.smallpict.com", "source:"),
];
/// A feed may declare any number of prefixes, and each element is compared with those kept.
const MAX_PREFIXES: usize = 16;
/// In bytes. The element around the entries starts within this much.
const MAX_HEAD: usize = 16 << 10;
/// In bytes. Each link is resolved against a copy of the base.
const MAX_BASE: usize = 2048;

/// What the elements around a field say of how to read it.
#[derive(Clone)]
struct Scope {
    base: Option<Url>,
    /// Each prefix as it is written, and as it is in the lists above.
    prefixes: Vec<(String, &'static str)>,
}

impl Scope {
    fn of(url: &Address) -> Self {
        // People leave out the declarations of the usual ones.
        let usual = [("atom", ""), ("dcterms", "dc:")];
        Self {
            base: url.to_url(),
            prefixes: usual.map(|(written, ours)| (written.into(), ours)).into(),
        }
    }

    /// Takes in what the containers among `fields` declare, and gives the rest their usual names.
    fn enter(&mut self, fields: &mut [Field]) {
        for field in fields {
            self.note_prefixes(field);
            if field.is_container {
                self.base = self.base_of(field);
            }
            self.rename(field);
        }
    }

    fn note_prefixes(&mut self, field: &Field) {
        for (prefix, namespace) in field.namespaces() {
            let namespace = namespace.to_ascii_lowercase();
            if let Some((_, ours)) = NAMESPACES.iter().find(|(part, _)| namespace.contains(part))
                && self.prefixes.len() < MAX_PREFIXES
            {
                self.prefixes.push((prefix.into(), ours));
            }
        }
    }

    fn rename(&self, field: &mut Field) {
        if let Some((prefix, local_name)) = field.name.split_once(':')
            && let Some((_, ours)) = self.prefixes.iter().rfind(|(written, _)| written == prefix)
        {
            field.name = format!("{ours}{local_name}");
        }
        field.name.make_ascii_lowercase();
    }

    fn base_of(&self, field: &Field) -> Option<Url> {
        let own = field.attribute("xml:base");
        let own = own.and_then(|base| Url::options().base_url(self.base.as_ref()).parse(base).ok());
        own.filter(|base| base.as_str().len() <= MAX_BASE)
            .or_else(|| self.base.clone())
    }

    fn resolve(&self, field: &Field, href: &str) -> Option<Url> {
        let base = self.base_of(field);
        // A site's settings may give its address with no scheme.
        let host = href.split('/').next().unwrap_or_default();
        let own_host = base.as_ref().and_then(Url::host_str);
        if host.starts_with("www.")
            || own_host.is_some_and(|own| own.trim_start_matches("www.") == host)
        {
            return base?.join(&format!("//{href}")).ok();
        }
        Url::options().base_url(base.as_ref()).parse(href).ok()
    }

    /// The link to the web page, which is an attribute in Atom and text in RSS.
    fn link(&self, fields: &[Field]) -> Option<Url> {
        let links = fields.iter().filter(|field| is_link_to_page(field));
        // An RSS feed's own link comes before one that it borrows from Atom.
        let as_text = links.clone().map(|link| (link, link.text.trim()));
        let as_attribute = links.filter_map(|link| Some((link, link.attribute("href")?.trim())));
        let (link, target) = as_text
            .chain(as_attribute)
            .find(|(_, target)| !target.is_empty())?;
        self.resolve(link, target)
    }
}

fn is_link_to_page(field: &Field) -> bool {
    let is_page = |media_type: &str| media_type.is_empty() || media_type.contains("html");
    field.name == "link"
        && field
            .attribute("rel")
            .is_none_or(|rel| rel.is_empty() || rel.eq_ignore_ascii_case("alternate"))
        && field.attribute("type").is_none_or(is_page)
}

pub(super) fn read(text: &str, url: &Address) -> Feed {
    // Each entry is read alone, so that a broken one cannot take the rest with it.
    let prefix = own_prefix(text).unwrap_or_default();
    let (item, entry) = (format!("{prefix}:item"), format!("{prefix}:entry"));
    let mut pieces = xml::split_before(text, &["item", "entry", &item, &entry]).into_iter();
    let mut channel = xml::fields(pieces.next().unwrap_or_default(), CHANNEL_ELEMENTS);
    let mut scope = Scope::of(url);
    scope.prefixes.push((prefix.into(), ""));
    scope.enter(&mut channel);

    let mut entries = Vec::new();
    for piece in pieces {
        let (entry, after_entry) = piece.split_at(entry_length(piece));
        entries.push(post(xml::fields(entry, ENTRY_ELEMENTS), scope.clone()));
        // The feed's own fields may also come between and after its entries.
        let mut more = xml::fields(after_entry, &[]);
        scope.enter(&mut more);
        channel.append(&mut more);
    }
    let blogroll = first_with_text(&channel, &["source:blogroll"]);
    let blogroll = blogroll.and_then(|field| scope.resolve(field, field.text.trim()));
    Feed {
        title: first_with_text(&channel, TITLE_ELEMENTS)
            .map(title)
            .unwrap_or_default(),
        site: scope.link(&channel).and_then(Address::from_url),
        blogroll: blogroll.and_then(Address::from_url),
        entries,
    }
}

/// The prefix that the feed's own elements have, if any.
fn own_prefix(text: &str) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(MAX_HEAD)];
    let names = head
        .split('<')
        .filter_map(|tag| tag.split(xml::AFTER_NAME).next());
    let mut names = names.map(|name| name.split_once(':').unwrap_or(("", name)));
    let (prefix, _) = names.find(|&(_, name)| name == "feed" || name == "channel")?;
    Some(prefix)
}

/// The length up to and with the entry's end tag, or of the whole piece if there is none.
fn entry_length(piece: &str) -> usize {
    let name = piece[1..].split(xml::AFTER_NAME).next().unwrap_or_default();
    let end_tag = format!("</{name}>");
    piece
        .rfind(&end_tag)
        .map_or(piece.len(), |start| start + end_tag.len())
}

fn post(mut fields: Vec<Field>, mut scope: Scope) -> Post {
    scope.enter(&mut fields);
    let title = match first_with_text(&fields, TITLE_ELEMENTS) {
        Some(field) => Some(title(field)),
        None => first_with_text(&fields, TEXT_ELEMENTS).map(|field| without_markup(&field.text)),
    };
    let link = scope.link(&fields);
    let link = link
        .as_ref()
        .map(Url::as_str)
        .or_else(|| permalink(&fields));
    Post {
        title: title.unwrap_or_default(),
        url: link.and_then(Address::resolve_keeping_fragment),
        published: DATE_ELEMENTS
            .iter()
            .find_map(|name| date::parse(&first_with_text(&fields, &[name])?.text)),
    }
}

/// Tries `names` in order.
fn first_with_text<'f>(fields: &'f [Field], names: &[&str]) -> Option<&'f Field> {
    names.iter().find_map(|name| {
        fields
            .iter()
            .find(|field| field.name == *name && !field.text.trim().is_empty())
    })
}

fn title(field: &Field) -> String {
    let is_html = match field.attribute("type") {
        Some(media_type) => matches!(media_type, "html" | "text/html"),
        // RSS does not say. An end tag is a sign that `a < b` and `Vec<u8>` do not give.
        None => field.text.contains("</"),
    };
    if is_html {
        without_markup(&field.text)
    } else {
        name(&htmlize::unescape_attribute(&field.text))
    }
}

/// RSS's `guid` is the post's URL unless it says otherwise, and Atom's `id` often is.
fn permalink(fields: &[Field]) -> Option<&str> {
    let id = first_with_text(fields, &["guid", "id"])?;
    (id.attribute("isPermaLink") != Some("false")).then(|| id.text.trim())
}
