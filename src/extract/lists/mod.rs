//! Lists of people in files of their own, and feeds, which point to sites and blogrolls.
//!
//! Each format has a file here and a variant of [`ListFormat`]. All are read leniently, so that one
//! bad entry costs that entry at most.

pub(crate) mod feed;
mod foaf;
mod human_json;
mod opml;

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{MAX_LINKS, MAX_NAME, Ties, clip};
use crate::address::Address;
use crate::parse::html::{Element, collapse_whitespace};
use crate::parse::xml;
pub(crate) use feed::Activity;
use feed::Feed;

/// The formats are tried in this order. The journal stores their positions, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumIter)]
pub(crate) enum ListFormat {
    Opml,
    HumanJson,
    Foaf,
}

/// All that the rest of the program knows of a format.
struct Definition {
    /// What an entry says of the person that it names.
    tie: Ties,
    /// Whether a link on a page leads to such a list.
    is_announced_by: fn(Element) -> bool,
    /// `None` if the text is not in this format.
    read: fn(text: &str, url: &Address) -> Option<Content>,
}

/// What a list's file holds.
#[derive(Debug, PartialEq)]
struct Content {
    sections: Vec<Section>,
    includes: Vec<Address>,
}

impl From<Vec<Section>> for Content {
    fn from(sections: Vec<Section>) -> Self {
        Self {
            sections,
            includes: Vec::new(),
        }
    }
}

impl ListFormat {
    fn definition(self) -> Definition {
        match self {
            Self::Opml => opml::DEFINITION,
            Self::HumanJson => human_json::DEFINITION,
            Self::Foaf => foaf::DEFINITION,
        }
    }

    /// The format of the list that a link leads to, if it leads to one.
    pub(super) fn announced_by(link: Element) -> Option<Self> {
        Self::iter().find(|format| (format.definition().is_announced_by)(link))
    }

    pub fn tie(self) -> Ties {
        self.definition().tie
    }
}

/// A page's link to a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ListLink {
    pub url: Address,
    /// What the link says it is. What it turns out to be goes by its content.
    pub format: ListFormat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum List {
    People {
        format: ListFormat,
        /// One for each person whose list the file holds. The file's own subject is first, if it
        /// has one.
        sections: Vec<Section>,
        /// Other files whose entries count as this one's.
        includes: Vec<Address>,
    },
    Feed {
        title: String,
        site: Option<Address>,
        blogroll: Option<Address>,
        activity: Activity,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Section {
    /// The pages of the person whose list this is.
    pub owner: Vec<Address>,
    /// Whether it speaks for whoever links to the file, when no section names their page.
    pub is_default: bool,
    pub entries: Vec<Entry>,
}

/// At least one of `site` and `file` is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub site: Option<Address>,
    /// Their feed, or in FOAF their own FOAF file.
    pub file: Option<Address>,
}

impl Section {
    /// The one section of a file that does not say whose it is.
    fn ownerless(entries: impl Iterator<Item = Entry>) -> Self {
        Self {
            owner: Vec::new(),
            is_default: true,
            entries: entries.take(MAX_LINKS).collect(),
        }
    }
}

impl List {
    /// Goes by the content, since these files are served under every media type.
    pub fn read(text: &str, url: &Address) -> Option<Self> {
        let text = xml::without_noise(text);
        if let Some(feed) = Feed::read(text, url) {
            return Some(Self::Feed {
                site: feed.named_site(url),
                activity: feed.activity(),
                title: feed.title,
                blogroll: feed.blogroll,
            });
        }
        ListFormat::iter().find_map(|format| {
            let Content { sections, includes } = (format.definition().read)(text, url)?;
            Some(Self::People {
                format,
                sections,
                includes,
            })
        })
    }

    /// What an OPML file holds that was not fetched from anywhere. `None` if it is not OPML.
    pub fn outlines(text: &str) -> Option<opml::Outlines> {
        if xml::root_name(text) != Some("opml") {
            return None;
        }
        Some(opml::Outlines::read(text, None))
    }

    /// The site of whoever a feed or a FOAF file is about, if it says.
    pub fn site(&self) -> Option<&Address> {
        match self {
            Self::Feed { site, .. } => site.as_ref(),
            Self::People { sections, .. } => {
                let subject = sections.iter().find(|section| section.is_default)?;
                subject.owner.first()
            }
        }
    }

    /// The entries that speak for the owner of `page`.
    pub fn entries_of(&self, page: &Address) -> &[Entry] {
        let Self::People { sections, .. } = self else {
            return &[];
        };
        let key = page.key();
        let names_page = |section: &&Section| section.owner.iter().any(|url| url.key() == key);
        let own = sections.iter().find(names_page);
        let default = sections.iter().find(|section| section.is_default);
        own.or(default).map_or(&[], |section| &section.entries)
    }
}

/// An entry's or a feed's name, on one line and within the limit.
fn name(text: &str) -> String {
    clip(collapse_whitespace(text), MAX_NAME)
}
