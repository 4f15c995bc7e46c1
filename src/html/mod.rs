//! Bytes to a flat tree of byte ranges, shaped as a browser would shape it.

mod build;
mod decode;
mod serialize;
mod tag;
mod text;
mod tokens;
mod tree;

pub use decode::decode;
pub(crate) use tag::Tag;
pub(crate) use text::squeeze;
pub use tree::Document;
pub(crate) use tree::{Element, Step};

#[cfg(test)]
mod tests;
