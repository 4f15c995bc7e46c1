//! Links that say what they are: claims, XFN, follows, and pointers to lists and feeds.

use std::ops::Range;

use super::feed_links::FeedLinks;
use super::friends::naming;
use super::{Link, ListFormat, ListLink, MAX_CLAIMS, MAX_LINKS, MAX_NAME, Page, Ties};
use super::{clip, is_or_is_in, platforms};
use crate::address::Address;
use crate::parse::html::{Document, Element};
use crate::parse::mf2::{Item, Microformats, Property};

const MAX_LISTS: usize = 8;

/// What it takes to read a page's links: its base URL, and where its citations and cards stand,
/// since links mean something else there.
pub(super) struct LinkContext<'m, 'a> {
    microformats: &'m Microformats<'a>,
    citations: Regions,
    cards: Regions,
}

impl<'m, 'a> LinkContext<'m, 'a> {
    pub fn new(microformats: &'m Microformats<'a>) -> Self {
        Self {
            microformats,
            citations: Regions::of_items(microformats, "h-cite"),
            cards: Regions::of_items(microformats, "h-card"),
        }
    }

    pub fn document(&self) -> &'a Document<'a> {
        self.microformats.document()
    }

    /// Whether the element is in an `h-cite`, and so in somebody else's words.
    pub fn is_cited(&self, element: Element) -> bool {
        self.citations.contains(element)
    }

    pub fn target(&self, link: Element) -> Option<Address> {
        self.resolve(link.attribute("href")?)
    }

    pub fn resolve(&self, href: &str) -> Option<Address> {
        Address::resolve(self.microformats.base(), href).map(Address::at_home_server)
    }

    pub fn has_items(&self) -> bool {
        !self.microformats.top_items().is_empty()
    }
}

/// What a link calls the person that it leads to. Empty if that is no name.
fn name_in(link: Element) -> String {
    let label = naming::label(link);
    if naming::is_name(&label) {
        label
    } else {
        String::new()
    }
}

/// Whether a link is a claim, or has XFN values or the like.
pub(super) fn says_what_it_is(link: Element) -> bool {
    link.has_rel("me") || !ties_of(link).is_empty()
}

/// Ranges of element positions, in order and with no overlap.
struct Regions(Vec<Range<u32>>);

impl Regions {
    /// Where the outermost items of one type stand.
    fn of_items(microformats: &Microformats, type_name: &str) -> Self {
        let mut ranges: Vec<Range<u32>> = Vec::new();
        microformats.each_item(|item, _| {
            let start = item.element.position();
            let is_outermost = ranges.last().is_none_or(|last| last.end <= start);
            if is_outermost && item.has_type(type_name) {
                ranges.push(start..start + item.element.size() as u32);
            }
        });
        Self(ranges)
    }

    fn contains(&self, element: Element) -> bool {
        let position = element.position();
        let next = self.0.partition_point(|range| range.end <= position);
        self.0
            .get(next)
            .is_some_and(|range| range.contains(&position))
    }
}

/// Fills in the page's claims, links, lists and feeds. `header` holds the links of its `Link`
/// header.
pub(super) fn read(context: &LinkContext, header: &str, url: Option<&Address>, page: &mut Page) {
    let mut feeds = FeedLinks::default();
    read_rels(context, url, page, &mut feeds);
    if !header.is_empty() {
        let document = Document::parse(header);
        let microformats = Microformats::parse(&document, url.map(Address::as_str));
        read_rels(&LinkContext::new(&microformats), url, page, &mut feeds);
    }
    (page.feeds, page.comment_feeds) = feeds.into_posts_and_comments();
    page.links.extend(follow_posts(context));
    add_if_room(&mut page.claims, MAX_CLAIMS, || {
        platforms::implied_claim(context.document(), url?)
    });
}

fn read_rels(context: &LinkContext, url: Option<&Address>, page: &mut Page, feeds: &mut FeedLinks) {
    for link in context.document().landmarks() {
        let has_rel = link.tag().is_hyperlink() && link.attribute("rel").is_some();
        if !has_rel || context.is_cited(link) {
            continue;
        }
        let ties = ties_of(link);
        if link.has_rel("me") {
            add_if_room(&mut page.claims, MAX_CLAIMS, || context.target(link));
        } else if !ties.is_empty() && !link.has_rel("blogroll") {
            if page.links.len() < MAX_LINKS
                && let Some(friend) = friend_link(context, url, link, ties)
            {
                page.links.push(friend);
            }
        } else if let Some(format) = ListFormat::announced_by(link) {
            add_if_room(&mut page.lists, MAX_LISTS, || {
                let url = context.target(link)?;
                Some(ListLink { url, format })
            });
        } else {
            feeds.offer(context, link);
        }
    }
}

/// Adds what `make` gives, unless it is there already. A full list spares the work of making it.
fn add_if_room<T: PartialEq>(list: &mut Vec<T>, limit: usize, make: impl FnOnce() -> Option<T>) {
    if list.len() < limit
        && let Some(new) = make()
        && !list.contains(&new)
    {
        list.push(new);
    }
}

fn ties_of(link: Element) -> Ties {
    let mut ties = Ties::empty();
    // People also separate values with commas.
    for value in link.words("rel").flat_map(|word| word.split(',')) {
        if let Some(tie) = xfn_value(value) {
            ties |= tie;
        } else if value.eq_ignore_ascii_case("following") {
            ties |= Ties::FOLLOW;
        }
    }
    ties
}

/// [`Ties::named`] also knows `xfn` and the kinds of list, which are not values of `rel`.
fn xfn_value(value: &str) -> Option<Ties> {
    Ties::named(value).filter(|&tie| tie != Ties::XFN && Ties::XFN.contains(tie))
}

/// `None` for a site's own navigation, such as `rel=contact` on a link to its contact form.
fn friend_link<'a>(
    context: &LinkContext<'_, 'a>,
    url: Option<&Address>,
    link: Element<'a>,
    ties: Ties,
) -> Option<Link> {
    let to = context.target(link)?;
    let is_navigation = Ties::NAVIGATION.contains(ties)
        && url.is_some_and(|url| url.site() == to.site())
        && !context.cards.contains(link);
    if is_navigation {
        return None;
    }
    Some(Link::new(to, ties, name_in(link)))
}

/// A link's `type`, in lower case and without parameters.
pub(super) fn media_type(link: Element) -> String {
    let written = link.attribute("type").unwrap_or_default();
    let media_type = written.split(';').next().unwrap_or_default();
    media_type.trim().to_ascii_lowercase()
}

/// The targets of `u-follow-of`, but for those in citations.
fn follow_posts(context: &LinkContext) -> Vec<Link> {
    let mut links = Vec::new();
    context.microformats.each_item(|item, ancestors| {
        for property in item.named("follow-of") {
            if !is_or_is_in(item, ancestors, "h-cite")
                && let Some(link) = follow_link(context, item, property)
            {
                links.push(link);
            }
        }
    });
    links
}

fn follow_link<'a>(
    context: &LinkContext<'_, 'a>,
    post: &Item<'a>,
    property: &Property<'a>,
) -> Option<Link> {
    let microformats = context.microformats;
    let to = Address::resolve(None, &microformats.value(post, property).into_text())?;
    let followed = post.item_of(property);
    let text = match followed.and_then(|card| microformats.first_text(card, "name")) {
        Some(name) => clip(name, MAX_NAME),
        None => name_in(property.element),
    };
    Some(Link::new(to, Ties::FOLLOW, text))
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::{home_page, targets};

    #[test]
    fn navigation_and_citations_are_not_friends() {
        let page = home_page(
            "<a rel=contact href=/mail></a><p class=h-card><a rel=child href=/jo></a></p>
            <a rel='friend,met' href=//bo.example></a>
            <p class=h-cite><a rel=me href=//eve.example></a><a rel=friend href=//eve.example></a>",
        );
        assert_eq!(targets(&page.links), ["ada.example/jo", "bo.example"]);
        assert_eq!(page.links[1].ties.to_string(), "friend met");
        assert_eq!(page.claims, []);
    }
}
