//! What one page holds, for users of the library.

use indexmap::IndexMap;

use super::{Card, Link, Page, Ties};
use crate::address::Address;

/// What one HTML page says of its owner and their friends, by the rules that a crawl uses.
///
/// Nothing is fetched. So claims are not verified, and lists in files of their own, such as OPML,
/// are not read. What the page tells robots (`noindex`, `nofollow`, a refresh) is not applied: as
/// with the `extract` command, you chose the page.
///
/// ```
/// use xfn_crawl::{PageInfo, Ties};
///
/// let html = r#"
///     <title>Ada's notes</title>
///     <link rel="alternate" type="application/atom+xml" href="/feed.xml">
///     <a class="h-card" href="/">Ada Lind</a>
///     <a rel="me" href="https://social.example/@ada">Elsewhere</a>
///     <a rel="friend met" href="https://bo.example/">Bo</a>"#;
/// let page = PageInfo::from_html(html, &"https://ada.example/".parse()?);
///
/// assert_eq!(page.title(), Some("Ada's notes"));
/// assert_eq!(page.owner().unwrap().name.as_deref(), Some("Ada Lind"));
/// assert_eq!(page.claims()[0].as_str(), "https://social.example/@ada");
/// assert_eq!(page.feeds()[0].as_str(), "https://ada.example/feed.xml");
///
/// let bo = &page.friends()[0];
/// assert_eq!(bo.address.as_str(), "https://bo.example/");
/// assert_eq!(bo.ties, Ties::FRIEND | Ties::MET);
/// assert_eq!(bo.name.as_deref(), Some("Bo"));
/// # Ok::<(), xfn_crawl::BadAddress>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PageInfo {
    title: Option<String>,
    name: Option<String>,
    owner: Option<Card>,
    claims: Vec<Address>,
    friends: Vec<Friend>,
    feeds: Vec<Address>,
}

/// Someone whom a page links to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Friend {
    /// Where the first link to them leads.
    pub address: Address,
    /// What the links to them say, taken together.
    pub ties: Ties,
    /// The first name that a link gives them.
    pub name: Option<String>,
}

impl PageInfo {
    /// Reads the page that is at `address`. For bytes, call [`html::decode`](crate::html::decode)
    /// first.
    pub fn from_html(html: &str, address: &Address) -> Self {
        let page = Page::from_html(html, Some(address));
        let name = page.best_name().map(String::from);
        let feeds = page.all_feeds().cloned().collect();
        // `blogroll` is empty unless the page's path or title says that it is one.
        let links = page.links.into_iter().chain(page.blogroll);
        Self {
            title: non_empty(page.title),
            name,
            owner: page.owner,
            claims: page.claims,
            friends: one_friend_per_page(links, address),
            feeds,
        }
    }

    /// The text of its `title` element.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// Its owner's name, from their card, else from author metadata, else as guessed from the title.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The representative h-card or hCard, if it has one.
    pub fn owner(&self) -> Option<&Card> {
        self.owner.as_ref()
    }

    /// The pages that it says are its owner's too: its `rel=me` links, and on a Bluesky profile,
    /// the domain that is the handle.
    pub fn claims(&self) -> &[Address] {
        &self.claims
    }

    /// The targets of its XFN links and follows, and the entries of its lists of people, each once.
    pub fn friends(&self) -> &[Friend] {
        &self.friends
    }

    /// The RSS, Atom and JSON feeds that it announces, those of its posts first.
    pub fn feeds(&self) -> &[Address] {
        &self.feeds
    }
}

/// Merges the links to each page, and leaves out those to the page itself.
fn one_friend_per_page(links: impl Iterator<Item = Link>, own_address: &Address) -> Vec<Friend> {
    let own_key = own_address.key();
    let mut friends = IndexMap::new();
    for link in links {
        let key = link.to.key();
        if key == own_key {
            continue;
        }
        let friend = friends.entry(key).or_insert(Friend {
            address: link.to,
            ties: Ties::empty(),
            name: None,
        });
        friend.ties |= link.ties;
        if friend.name.is_none() {
            friend.name = non_empty(link.text);
        }
    }
    friends.into_values().collect()
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::test_support::ada;

    const LINKS: &str = "<a rel=met href=//bo.example></a><a rel=friend href=//bo.example>Bo</a>
        <a href=//cy.example>Cy</a>";

    fn friends(html: &str, address: &str) -> Vec<String> {
        let page = PageInfo::from_html(html, &address.parse().unwrap());
        let describe = |friend: &Friend| {
            let name = friend.name.as_deref().unwrap_or_default();
            format!("{name} {}: {}", friend.address.short(), friend.ties)
        };
        page.friends().iter().map(describe).collect()
    }

    #[test]
    fn links_to_one_page_make_one_friend() {
        assert_eq!(friends(LINKS, "ada.example"), ["Bo bo.example: friend met"]);
    }

    #[test]
    fn plain_links_count_on_a_page_that_is_named_a_blogroll() {
        let expected = [
            "Bo bo.example: friend met blogroll",
            "Cy cy.example: blogroll",
        ];
        assert_eq!(friends(LINKS, "ada.example/blogroll"), expected);
        let titled = format!("<title>Blogs I read</title>{LINKS}");
        assert_eq!(friends(&titled, "ada.example/p/7"), expected);
    }

    #[test]
    fn a_page_is_not_its_own_friend() {
        assert!(friends("<a rel=friend href=/>Ada</a>", "ada.example").is_empty());
    }

    #[test]
    fn robots_directives_are_not_applied() {
        let html = format!("<meta name=robots content=none><title>Ada</title>{LINKS}");
        let page = PageInfo::from_html(&html, &ada());
        assert_eq!(page.title(), Some("Ada"));
        assert_eq!(page.friends().len(), 1);
    }

    #[test]
    fn an_empty_page_holds_nothing() {
        let page = PageInfo::from_html("", &ada());
        assert_eq!(page.title(), None);
        assert_eq!(page.owner(), None);
        assert_eq!(page.claims(), []);
        assert_eq!(page.friends(), []);
        assert_eq!(page.feeds(), []);
    }
}
