//! One response to what it says: its owner's card, claims, friend links, lists, reviews and events.
//!
//! The crawl, `import`, `proxy` and the `extract` command all go through [`pipeline`]. The other
//! files are its steps, and the types that it gives.

mod author;
mod card;
mod challenge;
mod directives;
mod events;
mod failure;
mod feed_links;
mod flags;
pub(crate) mod friends;
mod geo;
mod info;
mod link_header;
mod links;
pub(crate) mod lists;
mod names;
mod nature;
mod owner;
mod page;
pub(crate) mod pipeline;
mod platforms;
pub(crate) mod rdf;
mod relevance;
mod response;
mod reviews;
mod subpages;
pub(crate) mod syntaxes;
mod tables;
mod ties;
mod when;
mod words;

pub use card::{Card, Field, Kind};
pub(crate) use card::{has_contact_details, is_contact_url};
pub(crate) use challenge::is_challenge_url;
pub(crate) use directives::Directives;
pub(crate) use events::Event;
pub use failure::Status;
pub(crate) use failure::{Cause, FailureV1};
pub(crate) use feed_links::is_comments_url;
pub(crate) use flags::ExtractFlags;
pub use flags::Syntax;
pub use info::{Friend, PageInfo};
pub(crate) use lists::{List, ListFormat, ListLink};
pub(crate) use names::{letters, names_differ};
pub(crate) use page::{Link, Page, Subpage, SubpageKind};
pub(crate) use platforms::Software;
pub(crate) use relevance::Relevance;
pub(crate) use response::{AcceptedTypes, Cut, Response, Validators};
pub(crate) use reviews::Review;
pub use ties::Ties;
pub(crate) use when::When;

use crate::parse::mf2::Item;

/// Raise this when the same document would be read differently, so that stored pages are fetched
/// whole again.
pub(crate) const EXTRACTOR_VERSION: u16 = 4;

const MAX_LINKS: usize = 10_000;
const MAX_CLAIMS: usize = 100;
/// The most cards, reviews or events kept from one page.
const MAX_ITEMS: usize = 1000;
/// In bytes, for a name, a title or the text of a link.
const MAX_NAME: usize = 200;
/// In bytes, for any other text.
const MAX_TEXT: usize = 10_000;

/// Cuts a text to at most `bytes`, between characters.
fn clip(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate(text.floor_char_boundary(bytes));
        text.shrink_to_fit();
    }
    text
}

/// Whether an item, or any item around it, has this type.
fn is_or_is_in(item: &Item, ancestors: &[&Item], type_name: &str) -> bool {
    item.has_type(type_name) || ancestors.iter().any(|outer| outer.has_type(type_name))
}

#[cfg(test)]
mod test_support;
