//! OPML subscription lists.

use url::Url;

use super::{Content, Definition, Entry, Section, name};
use crate::address::Address;
use crate::extract::Ties;
use crate::parse::html::{Document, Element};
use crate::parse::xml;

pub(super) const DEFINITION: Definition = Definition {
    tie: Ties::OPML,
    is_announced_by: |link| link.has_rel("blogroll"),
    read,
};

/// How many other lists one may include.
const MAX_INCLUDES: usize = 4;

fn read(text: &str, url: &Address) -> Option<Content> {
    if xml::root_name(text) != Some("opml") {
        return None;
    }
    let mut outlines = Outlines::read(text, url.to_url().as_ref());
    outlines.includes.truncate(MAX_INCLUDES);
    Some(Content {
        sections: vec![Section::ownerless(outlines.entries.into_iter())],
        includes: outlines.includes,
    })
}

#[derive(Default)]
pub(crate) struct Outlines {
    pub entries: Vec<Entry>,
    pub includes: Vec<Address>,
}

impl Outlines {
    /// Each outline is read alone and as HTML, which forgives stray quotes, ampersands and HTML's
    /// entities. The HTML parser puts the names of attributes in lower case.
    pub(super) fn read(text: &str, base: Option<&Url>) -> Self {
        let mut outlines = Self::default();
        // How many outlines are open in one that is commented out, itself included.
        let mut commented: usize = 0;
        for source in xml::split_before(text, &["outline"]).into_iter().skip(1) {
            let document = Document::parse(source);
            let mut elements = document.elements();
            let Some(outline) = elements.find(|element| element.name() == "outline") else {
                continue;
            };
            if commented > 0 || has_value(outline, "iscomment", "true") {
                commented += usize::from(!source.contains("/>"));
                commented = commented.saturating_sub(source.matches("</outline").count());
            } else if let Some(list) = included_list(outline, base) {
                outlines.includes.push(list);
            } else if let Some(entry) = entry(outline, base) {
                outlines.entries.push(entry);
            }
        }
        outlines
    }
}

fn has_value(outline: Element, attribute: &str, value: &str) -> bool {
    let written = outline.attribute(attribute);
    written.is_some_and(|written| written.trim().eq_ignore_ascii_case(value))
}

/// Before there was `include`, a `link` to an `.opml` file meant the same.
fn included_list(outline: Element, base: Option<&Url>) -> Option<Address> {
    let url = address(outline, "url", base)?;
    let is_link_to_list = has_value(outline, "type", "link") && url.path().ends_with(".opml");
    (is_link_to_list || has_value(outline, "type", "include")).then_some(url)
}

fn entry(outline: Element, base: Option<&Url>) -> Option<Entry> {
    let feed = address(outline, "xmlurl", base);
    let mut site = address(outline, "htmlurl", base);
    if site.is_none() && has_value(outline, "type", "link") {
        site = address(outline, "url", base);
    }
    if site.is_none() && feed.is_none() {
        return None;
    }
    // Exporters copy the feed's own link to its site, however wrong.
    if let Some(feed) = &feed {
        site.take_if(|site| !site.may_be_site_of(feed));
    }
    Some(Entry {
        name: label(outline).unwrap_or_default(),
        site,
        file: feed,
    })
}

fn address(outline: Element, attribute: &str, base: Option<&Url>) -> Option<Address> {
    let written = outline.attribute(attribute)?.trim();
    if written.is_empty() {
        None
    } else if let Some(rest) = written.strip_prefix("feed:") {
        rest.trim_start_matches('/').parse().ok()
    } else if written.starts_with("www.") {
        written.parse().ok()
    } else {
        Address::resolve(base, written)
    }
}

fn label(outline: Element) -> Option<String> {
    ["text", "title"]
        .iter()
        .filter_map(|attribute| outline.attribute(attribute))
        .map(name)
        .find(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use crate::extract::test_support::{list_entries, saved, saved_lists};

    #[test]
    fn a_bad_outline_costs_only_itself() {
        let opml = r#"<opml><head><title/></head><body>
            <outline text="Bo & co" htmlUrl="//bo.example?a&copy=1"/>
            <outline text="broken xmlUrl=x/><!-- <outline htmlUrl="//no.example"/> -->
            <outline title='Cy' xmlUrl="feed://cy.example/rss"/>"#;
        assert_eq!(
            list_entries(opml),
            ["Bo & co bo.example/?a&copy=1", "Cy cy.example/rss"]
        );
    }

    #[test]
    fn a_comment_holds_for_all_that_is_in_it() {
        let opml = r#"<opml><outline text="Old" isComment="true">
              <outline text="Folder"><outline htmlUrl="//a.example"/></outline>
              <outline htmlUrl="//b.example"></outline><outline htmlUrl="//c.example"/>
            </outline>
            <outline isComment="true" htmlUrl="//d.example"/>
            <outline text="Bo" isComment="false" htmlUrl="//bo.example"/>"#;
        assert_eq!(list_entries(opml), ["Bo bo.example"]);
    }

    #[test]
    #[ignore = "needs XFN_CRAWL_DATA"]
    fn saved_files_give_the_entries_that_they_hold() {
        for path in saved_lists("opml") {
            let text = saved(&path);
            let expected = text.matches("xmlUrl=").count();
            assert_eq!(list_entries(&text).len(), expected, "{path}");
        }
    }
}
