//! The pages of a site that are about its owner or their friends, known by their paths and the
//! links' texts.

use percent_encoding::percent_decode_str;

use super::links::LinkContext;
use super::words::{Meaning, Phrase, count_words};
use super::{Subpage, SubpageKind};
use crate::address::{Address, stem};
use crate::parse::html::{Document, Element, Tag};

const MAX_SUBPAGES: usize = 8;
/// How many are kept to choose those from.
const MAX_FOUND: usize = 32;
/// Link texts and path segments with more bytes than this are titles of posts.
const MAX_LABEL_BYTES: usize = 48;
/// A label this short may have any words beside the one that says "friends".
const MAX_LOOSE_WORDS: usize = 3;
/// The text of a link that holds more nodes than this is not looked at.
const MAX_LINK_NODES: usize = 16;
/// A page with more nodes than this is no splash page.
const MAX_SPLASH_NODES: usize = 300;

/// What a page that is a list says that it lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ListKind {
    /// It may be anything, as on a page called "Links".
    Links,
    People,
}

/// What a label says that a page is about. Where a link's path and text disagree, the later variant
/// wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    /// It leads to the site's other pages, as a colophon does.
    Index,
    Entrance,
    /// Who they are, where else to find them, or their reviews or events.
    Owner,
    List(ListKind),
}

struct Found {
    url: Address,
    topic: Topic,
}

/// They may lie anywhere in the site, since this page may be a subpage itself.
pub(super) fn find(context: &LinkContext, url: &Address) -> Vec<Subpage> {
    if url.is_on_platform() || is_picked_by_query(url) {
        return Vec::new();
    }
    let document = context.document();
    let host = url.host().trim_start_matches("www.");
    let mut found = Vec::new();
    for link in document.landmarks() {
        if let Some(href) = href_of(link)
            && may_be_on_host(href, host)
            && let Some(topic) = topic_of_link(link, href)
            && let Some(to) = context.resolve(href)
            && !context.is_cited(link)
        {
            add(&mut found, Found { url: to, topic }, url);
        }
    }
    if found.is_empty()
        && let Some(only) = only_way_in(context, url)
    {
        add(&mut found, only, url);
    }

    // Those that only lead to others are worth a request while no list is in sight.
    let has_list = found
        .iter()
        .any(|page| matches!(page.topic, Topic::List(_)));
    if has_list {
        found.retain(|page| page.topic != Topic::Index);
    }
    if found.len() > MAX_SUBPAGES {
        found.sort_by_key(|page| (!page.url.is_under(url), std::cmp::Reverse(page.topic)));
        found.truncate(MAX_SUBPAGES);
    }
    let subpage = |page: Found| Subpage {
        url: page.url,
        kind: match page.topic {
            Topic::Owner | Topic::Index => SubpageKind::About,
            Topic::Entrance => SubpageKind::Entrance,
            Topic::List(_) => SubpageKind::List,
        },
    };
    found.into_iter().map(subpage).collect()
}

fn href_of(element: Element<'_>) -> Option<&str> {
    match element.tag() {
        Tag::A | Tag::Area => element.attribute("href"),
        Tag::Frame | Tag::Iframe => element.attribute("src"),
        _ => None,
    }
}

fn add(found: &mut Vec<Found>, new: Found, linked_from: &Address) {
    let is_list = matches!(new.topic, Topic::List(_));
    // Every page links "Home", which is no way in.
    let is_way_back = new.topic == Topic::Entrance && !new.url.is_under(linked_from);
    if new.url.site() != linked_from.site()
        || !new.url.may_be_page()
        || is_way_back
        || new.url.is_site_root()
        || (is_list && is_tag_archive(&new.url))
        || new.url.place() != linked_from.place()
    {
        return;
    }
    let key = new.url.key();
    if let Some(known) = found.iter_mut().find(|known| known.url.key() == key) {
        known.topic = known.topic.max(new.topic);
    } else if found.len() < MAX_FOUND && key != linked_from.key() {
        found.push(new);
    }
}

/// The one page that a splash page links to, whatever it calls it.
fn only_way_in(context: &LinkContext, url: &Address) -> Option<Found> {
    let document = context.document();
    if document.root().size() > MAX_SPLASH_NODES || context.has_items() {
        return None;
    }
    let host = url.host().trim_start_matches("www.");
    let mut only: Option<Address> = None;
    for link in document.landmarks() {
        if link.attribute("rel").is_none()
            && let Some(href) = href_of(link)
            && may_be_on_host(href, host)
            && let Some(to) = context.resolve(href)
            && to.is_under(url)
            && to.key() != url.key()
            && to.may_be_page()
        {
            if only.as_ref().is_some_and(|only| only.key() != to.key()) || is_post(href) {
                return None;
            }
            only = Some(to);
        }
    }
    Some(Found {
        url: only?,
        topic: Topic::Entrance,
    })
}

/// What a page's path, or any part of its title, says that it lists.
pub(super) fn list_kind(url: &Address, title: &str) -> Option<ListKind> {
    // Only a ring calls itself one on its front page.
    if url.is_site_root() {
        let title = title.to_lowercase();
        let is_ring = title.contains("webring")
            || title.contains("web ring")
            || title.ends_with(" ring")
            || (url.site().contains("ring")
                && title.contains("ring")
                && Phrase::new(&format!("{} {title}", url.site()))
                    .meanings()
                    .contains(Meaning::RING));
        return is_ring.then_some(ListKind::People);
    }
    let is_shallow = !is_post(url.path());
    let parts = title.split(['|', '-', '–', '—', '·', ':', '/']);
    let by_title = parts
        .map(|part| topic_of_label(part.trim(), false))
        .max()
        .flatten();
    match topic_of_path(url.path(), is_shallow).max(by_title) {
        Some(Topic::List(kind)) => Some(kind),
        _ => None,
    }
}

/// What the first headings of a page that is known to be a list say that it lists.
pub(super) fn list_kind_by_heading(document: &Document) -> ListKind {
    let headings = document
        .elements()
        .filter(|element| element.tag() == Tag::H1);
    let names_people = headings.take(2).any(|heading| {
        heading.size() <= MAX_LINK_NODES
            && topic_of_label(heading.text().trim(), true) == Some(Topic::List(ListKind::People))
    });
    if names_people {
        ListKind::People
    } else {
        ListKind::Links
    }
}

/// Whether its path alone would make it a subpage.
pub(super) fn has_topic(url: &Address) -> bool {
    !is_tag_archive(url) && topic_of_path(url.path(), !is_post(url.path())).is_some()
}

/// A page that a query picks out has no folder of its own.
fn is_picked_by_query(url: &Address) -> bool {
    // The first test only spares making the key.
    url.as_str().contains('?') && url.key().contains('?')
}

/// `/tag/links` holds posts, and is no blogroll.
fn is_tag_archive(url: &Address) -> bool {
    let mut segments = url.path().split('/');
    segments.any(|segment| matches!(segment, "tag" | "tags" | "category" | "categories"))
}

/// Whether a link looks like one to a post, whose title may have any words.
pub(super) fn is_post(href: &str) -> bool {
    let is_dated = |segment: &str| segment.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    let mut segments = href.trim_end_matches('/').rsplit('/');
    segments.next().is_some_and(is_dated)
        || segments.any(|folder| {
            is_dated(folder)
                || matches!(
                    folder,
                    "post" | "posts" | "blog" | "p" | "archives" | "notes"
                )
        })
}

/// Rules most links out before their words are looked at, which costs more than parsing them did.
fn may_be_on_host(href: &str, host: &str) -> bool {
    let after_scheme = ["https://", "http://", "//"]
        .iter()
        .find_map(|scheme| href.strip_prefix(scheme));
    let Some(rest) = after_scheme else {
        return !href.starts_with('#');
    };
    let rest = rest.strip_prefix("www.").unwrap_or(rest);
    let may_match = rest
        .get(..host.len())
        .is_none_or(|start| start.eq_ignore_ascii_case(host));
    // A link may spell an international host in Unicode.
    may_match || host.contains("xn--")
}

fn topic_of_link(link: Element, href: &str) -> Option<Topic> {
    let is_post = is_post(href);
    let by_path = topic_of_path(href, !is_post);
    if matches!(link.tag(), Tag::Frame | Tag::Iframe) {
        return by_path.max(Some(Topic::Entrance));
    }
    if link.size() > MAX_LINK_NODES {
        return by_path;
    }
    let text = link.text();
    let label = match text.trim() {
        "" => alt_text(link).unwrap_or_default(),
        text => text,
    };
    if is_post && label.split(' ').count() > MAX_LOOSE_WORDS {
        return by_path;
    }
    // "Read more" under a post leads to no index.
    let by_label =
        topic_of_label(label, !is_post).filter(|&topic| !is_post || topic >= Topic::Owner);
    by_path.max(by_label)
}

fn alt_text(link: Element<'_>) -> Option<&str> {
    let mut elements = std::iter::once(link).chain(link.descendants());
    elements.find_map(|element| element.attribute("alt").or(element.attribute("title")))
}

/// Goes by the last segment that says anything.
fn topic_of_path(href: &str, is_loose: bool) -> Option<Topic> {
    let end = memchr::memchr2(b'?', b'#', href.as_bytes()).unwrap_or(href.len());
    let last = href[..end]
        .rsplit(['/'])
        .map(stem)
        .find(|&segment| !segment.is_empty() && segment != "index")?;
    // Dates and numbers are the commonest ends of a path.
    if last.starts_with(|c: char| c.is_ascii_digit()) && !last.starts_with("88x31") {
        return None;
    }
    topic_of_label(&percent_decode_str(last).decode_utf8_lossy(), is_loose)
}

/// `is_loose` lets a short label have other words beside one for people, which a post's may not.
fn topic_of_label(label: &str, is_loose: bool) -> Option<Topic> {
    if label.len() > MAX_LABEL_BYTES {
        return None;
    }
    let phrase = Phrase::new(label);
    let meanings = phrase.meanings();
    if meanings.is_empty() {
        return None;
    }
    let is_only =
        |wanted| meanings.intersects(wanted) && phrase.is_made_of(wanted | Meaning::FILLER);
    let lists = Meaning::PEOPLE | Meaning::LINKS | Meaning::RING;
    let is_list =
        meanings.intersects(lists) && is_only(lists | Meaning::SITES | Meaning::NOT_PEOPLE);
    let is_short = || is_loose && count_words(&label.replace(['-', '_'], " ")) <= MAX_LOOSE_WORDS;

    if meanings.contains(Meaning::PEOPLE) && (is_list || is_short()) {
        Some(Topic::List(ListKind::People))
    } else if is_list {
        Some(Topic::List(ListKind::Links))
    } else if is_only(Meaning::ABOUT) || (phrase.starts_with("about") && is_short()) {
        Some(Topic::Owner)
    } else if is_only(Meaning::ENTRANCE) {
        Some(Topic::Entrance)
    } else if is_only(Meaning::INDEX) {
        Some(Topic::Index)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::home_page;

    fn subpages(html: &str) -> Vec<String> {
        let describe =
            |page: &crate::extract::Subpage| format!("{} {:?}", page.url.path(), page.kind);
        home_page(html).subpages.iter().map(describe).collect()
    }

    #[test]
    fn subpages_are_known_by_path_or_text() {
        let html = "<a href=/ueber-mich/>x</a><a href=/p/7>My Blogroll</a><a href=/tag/links>links</a>
            <a href=/2020/links-are-fragile>Links are fragile</a><a href=/posts/old-friends>Old friends</a>
            <a href=/n.html><img alt=Neighbours></a><a href=/colophon>x</a><a href=/blogroll.opml>x</a>
            <a href=/~bo/about>About</a><a href=//bo.example/about>x</a>";
        assert_eq!(
            subpages(html),
            ["/ueber-mich/ About", "/p/7 List", "/n.html List"]
        );
    }

    #[test]
    fn a_splash_page_leads_in_only_if_the_way_is_plain() {
        assert_eq!(subpages("<a href=/x/><img></a>"), ["/x/ Entrance"]);
        assert_eq!(
            subpages("<a href=/x/>Enter</a><a href=/y/>Art</a>"),
            ["/x/ Entrance"]
        );
        assert_eq!(
            subpages("<iframe src=side.html></iframe>"),
            ["/side.html Entrance"]
        );
        assert!(subpages("<a href=/bo/>Bo</a><a href=/cy/>Cy</a>").is_empty());
        assert!(subpages("<a href=/2020/moss>Moss</a>").is_empty());
    }
}
