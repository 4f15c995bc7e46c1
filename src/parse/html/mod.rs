//! Bytes to a flat tree of byte ranges, shaped as a browser would shape it.
//!
//! [`decode()`] turns bytes into text, and [`Document::parse`] turns text into a tree.

mod build;
mod decode;
mod element;
mod serialize;
mod tag;
mod tag_names;
mod text;
mod tokens;
mod tree;

pub use decode::decode;
pub(crate) use element::{Element, Step};
pub(crate) use tag::Tag;
pub(crate) use text::collapse_whitespace;
pub use tree::Document;

/// Whether this is the name of one of HTML's more usual elements, or of a custom element.
pub(crate) fn is_element_name(name: &str) -> bool {
    Tag::named(name.as_bytes(), 0..name.len()) != Tag::Other
        || matches!(name, "label" | "cite" | "picture" | "q" | "mark")
        || name.contains('-')
}

#[cfg(test)]
mod tests;
