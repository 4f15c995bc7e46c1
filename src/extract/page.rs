//! What one HTML page says. The journal stores these types: see `store::codec` before changing one.

use serde::{Deserialize, Serialize};

use super::friends::{Finder, Group, Verdict, links_of};
use super::links::LinkContext;
use super::{
    Card, Directives, Event, ExtractFlags, ListLink, MAX_LINKS, MAX_NAME, Review, Software, Ties,
};
use super::{author, clip, events, links, names, nature, owner, platforms, reviews, subpages};
use crate::address::Address;
use crate::parse::html::{Document, Tag};
use crate::parse::mf2::Microformats;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Page {
    /// The body was cut short by the size limit or the deadline.
    pub partial: bool,
    /// It asks robots not to keep what it says.
    pub noindex: bool,
    /// It asks robots not to follow its links.
    pub nofollow: bool,
    pub title: String,
    pub owner: Option<Card>,
    /// Under `noindex`, the fingerprint of the owner's name. See [`Self::name_print`].
    pub hidden_name: Option<String>,
    /// The name in its author metadata, if no card gives one.
    pub author: Option<String>,
    /// What its title or copyright line calls the site or its owner, if nothing else names them.
    pub site_name: Option<String>,
    pub other_cards: Vec<Card>,
    /// The pages that it says are its owner's too, as with `rel=me`.
    pub claims: Vec<Address>,
    /// XFN links, follows, and the entries of lists that count on any page.
    pub links: Vec<Link>,
    /// The entries of lists that count only if this page was reached as a list.
    pub blogroll: Vec<Link>,
    pub subpages: Vec<Subpage>,
    pub lists: Vec<ListLink>,
    /// The feeds of its posts, best first.
    pub feeds: Vec<Address>,
    pub comment_feeds: Vec<Address>,
    /// What serves it, if its markup shows it to be somebody's profile.
    pub profile_on: Option<Software>,
    /// It is the front page of a shop or a news site.
    pub is_business: bool,
    pub reviews: Vec<Review>,
    pub events: Vec<Event>,
    /// N-Triples from the syntaxes other than microformats.
    pub statements: String,
}

/// A link to another person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Link {
    pub to: Address,
    pub ties: Ties,
    /// What the link calls them.
    pub text: String,
    /// The heading of the list that it stands in, if any.
    pub heading: String,
}

impl Link {
    pub fn new(to: Address, ties: Ties, text: String) -> Self {
        Self {
            to,
            ties,
            text,
            heading: String::new(),
        }
    }
}

/// Another page of the site, which is its owner's too if it lies under their home page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Subpage {
    pub url: Address,
    pub kind: SubpageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum SubpageKind {
    /// It is about the owner or the site.
    About,
    /// A blogroll, a page of links or the like.
    List,
    /// What a splash page leads to, or a frame. It stands for the home page.
    Entrance,
}

impl Page {
    /// Reads everything that a page says. With no `url`, nothing on it can be known to be its
    /// owner's.
    pub fn read(microformats: &Microformats, url: Option<&Address>, flags: ExtractFlags) -> Self {
        Self::read_with_header(microformats, "", url, flags)
    }

    /// `header` holds the links of its `Link` header, as HTML.
    pub(super) fn read_with_header(
        microformats: &Microformats,
        header: &str,
        url: Option<&Address>,
        flags: ExtractFlags,
    ) -> Self {
        let mut page = Self {
            title: title(microformats.document()),
            ..Self::default()
        };

        let context = LinkContext::new(microformats);
        links::read(&context, header, url, &mut page);
        let cards = owner::find(microformats, url, &page.claims);
        page.owner = cards.owner;
        page.other_cards = cards.others;
        if let Some(url) = url
            && page.owner_name().is_none()
        {
            page.author = author::stated(context.document());
            if page.author.is_none() {
                page.site_name = author::guessed(context.document(), &page.title, url);
            }
        }

        if let Some(url) = url {
            page.profile_on = platforms::profile_software(context.document(), url);
            page.is_business = nature::is_business(context.document(), url);
            page.subpages = subpages::find(&context, url);
            let groups = page.list_finder(&context, url, flags).likely_groups();
            page.links.extend(links_of(&groups, Verdict::Counts));
            page.blogroll = links_of(&groups, Verdict::CountsOnListPage).collect();
        }
        page.links.truncate(MAX_LINKS);
        page.blogroll.truncate(MAX_LINKS - page.links.len());

        page.reviews = reviews::find(microformats);
        page.events = events::find(microformats);
        page
    }

    fn list_finder<'f, 'a>(
        &'f self,
        context: &'f LinkContext<'f, 'a>,
        url: &'f Address,
        flags: ExtractFlags,
    ) -> Finder<'f, 'a> {
        let mut kind = subpages::list_kind(url, &self.title);
        // An import reads every page as one that a link may call a list, but no link calls a site that.
        if kind.is_some() || (flags.contains(ExtractFlags::BLOGROLL) && !url.is_site_root()) {
            kind = kind.max(Some(subpages::list_kind_by_heading(context.document())));
        }
        Finder {
            context,
            url,
            claims: &self.claims,
            owner_name: self.best_name(),
            page: kind,
        }
    }

    /// Every group of outside links on this page, with what is made of it and why.
    pub fn explain_lists(&self, microformats: &Microformats, url: &Address) -> Vec<Group> {
        let context = LinkContext::new(microformats);
        self.list_finder(&context, url, ExtractFlags::empty())
            .all_groups()
    }

    pub fn from_html(html: &str, url: Option<&Address>) -> Self {
        let document = Document::parse(html);
        let microformats = Microformats::parse(&document, url.map(Address::as_str));
        Self::read(&microformats, url, ExtractFlags::empty())
    }

    /// Whether its path or title says that it is a blogroll.
    ///
    /// Such a page is always read as one, so that it need not be fetched again when a link calls
    /// it one.
    pub fn looks_like_blogroll(&self, url: &Address) -> bool {
        subpages::list_kind(url, &self.title).is_some()
    }

    pub fn owner_name(&self) -> Option<&str> {
        self.owner.as_ref()?.name.as_deref()
    }

    /// The card's name, or else a guess.
    pub fn best_name(&self) -> Option<&str> {
        self.owner_name()
            .or(self.author.as_deref())
            .or(self.site_name.as_deref())
    }

    /// A fingerprint of the owner's name: a short hash of each word.
    ///
    /// A `noindex` page keeps this in place of the name. [`names::names_differ`] works on two
    /// fingerprints as it does on two names, so two people are still not taken for one.
    pub fn name_print(&self) -> Option<String> {
        match self.owner_name() {
            Some(name) => Some(names::fingerprint(name)),
            None => self.hidden_name.clone(),
        }
    }

    /// Whether it says anything of its owner, or leads to anything of theirs. A captive portal or a
    /// maintenance page does not.
    pub fn has_substance(&self) -> bool {
        self.owner.is_some()
            || !self.other_cards.is_empty()
            || !self.claims.is_empty()
            || !self.links.is_empty()
            || !self.blogroll.is_empty()
            || !self.subpages.is_empty()
            || !self.lists.is_empty()
            || !self.feeds.is_empty()
            || !self.comment_feeds.is_empty()
    }

    /// The feeds and lists that it announces.
    pub fn files(&self) -> impl Iterator<Item = &Address> {
        self.all_feeds()
            .chain(self.lists.iter().map(|list| &list.url))
    }

    /// Its feeds, those of its posts first.
    pub fn all_feeds(&self) -> impl Iterator<Item = &Address> {
        self.feeds.iter().chain(&self.comment_feeds)
    }

    /// Whether it is somebody's profile or a platform's own page, and not a site.
    pub fn is_on_platform(&self, url: &Address) -> bool {
        self.profile_on.is_some() || url.is_on_platform()
    }

    /// Whether it asks for a login, in place of what was linked.
    pub fn is_login(&self, url: &Address) -> bool {
        const WORDS: [&str; 7] = [
            "login", "log in", "signin", "sign in", "sign_in", "sign-in", "authwall",
        ];
        let title = self.title.to_lowercase();
        let mut parts = title
            .split(['|', '·', '•', '–', '—', '-', ':'])
            .chain(url.path().split(['/', '.']));
        let is_login_word = |part: &str| WORDS.contains(&part.trim().trim_start_matches("wp-"));
        self.owner.is_none() && parts.any(is_login_word)
    }

    pub fn has_opted_out(&self) -> bool {
        self.noindex || self.nofollow
    }

    /// Drops what the page asks robots not to use.
    pub fn obey(&mut self, directives: &Directives) {
        // Its word holds for its subpages too, which often do not repeat it.
        if directives.noindex || directives.nofollow {
            self.subpages = Vec::new();
        }
        if directives.noindex {
            self.noindex = true;
            self.hidden_name = self.name_print();
            self.title = String::new();
            self.owner = None;
            self.author = None;
            self.site_name = None;
            self.other_cards = Vec::new();
            self.reviews = Vec::new();
            self.events = Vec::new();
            self.statements = String::new();
        }
        if directives.nofollow {
            self.nofollow = true;
            self.links = Vec::new();
            self.blogroll = Vec::new();
            self.lists = Vec::new();
            self.feeds = Vec::new();
            self.comment_feeds = Vec::new();
        }
    }
}

fn title(document: &Document) -> String {
    // SVG has a `title` element too.
    let element = document
        .landmarks()
        .find(|element| element.tag() == Tag::Title && !element.is_foreign());
    match element {
        Some(element) => clip(element.readable_text(), MAX_NAME),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::MAX_CLAIMS;
    use crate::extract::test_support::home_page;

    #[test]
    fn caps_keep_what_comes_first() {
        let links = |rel| -> String {
            (0..10_050)
                .map(|number| format!("<a rel={rel} href=//p{number}.example></a>"))
                .collect()
        };
        let page = home_page(&(links("me") + &links("friend")));
        assert_eq!(page.claims.len(), MAX_CLAIMS);
        assert_eq!(page.links.len(), MAX_LINKS);
        assert_eq!(page.links[MAX_LINKS - 1].to.short(), "p9999.example");
    }
}
