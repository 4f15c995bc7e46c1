//! Tokens to a tree, by the HTML standard's tree construction.
//!
//! Nodes are appended with just a parent. The few rules that move a node note its new rank among
//! its siblings, and [`order`] restores document order at the end.

mod active_formatting;
mod formatting;
mod order;
mod rules;
mod stack;
mod tables;

use std::ops::Range;

use foldhash::HashMap;

use super::tag::Tag;
use super::tokens::{Attribute, Span, Token, Tokenizer};
use super::tree::{AttributeRange, Document, Node, NodeId, Nodes};
use active_formatting::ActiveFormatting;
use order::Rank;
use stack::{Depth, OpenElement, Stack};

/// Elements deeper than this are kept, but empty: their content follows them as siblings.
const MAX_DEPTH: usize = 512;

/// `head` is made straight after the root.
const HEAD: NodeId = NodeId(1);

/// How much source to expect for each node and each attribute, when reserving room for them.
const BYTES_PER_NODE: usize = 16;
const BYTES_PER_ATTRIBUTE: usize = 64;

/// A page may copy this many formatting elements, and one more for each [`BYTES_PER_COPY`].
const FREE_COPIES: usize = 1000;
const BYTES_PER_COPY: usize = 16;

struct Builder<'a> {
    source: &'a str,
    nodes: Nodes,
    attributes: Vec<Attribute>,
    /// The ranks of the nodes that have moved.
    ranks: HashMap<NodeId, Rank>,
    open: Stack,
    formatting: ActiveFormatting,
    /// How many more formatting elements may be copied, so that the tree stays linear in the
    /// source.
    copies_left: usize,
    body: Option<NodeId>,
    /// The standard's form element pointer. Forms do not nest.
    form: Option<NodeId>,
    has_doctype: bool,
    /// Templates are inert, so they are left out with their content.
    open_templates: usize,
    /// The element that has just opened, if its content is one text up to its end tag.
    text_holder: Option<Tag>,
    in_noscript: bool,
}

pub(super) fn build(source: &str) -> Document<'_> {
    // Spans are 32 bits wide. Every caller's size limit is far lower.
    let source = &source[..source.floor_char_boundary(u32::MAX as usize)];
    let mut builder = Builder::new(source);
    builder.read(0..source.len());
    builder.open_body();
    let nodes = order::finish(builder.nodes, &builder.ranks);
    Document::new(source, nodes, builder.attributes)
}

// Reading tokens.
impl<'a> Builder<'a> {
    /// A builder with `html` and `head` open.
    fn new(source: &'a str) -> Self {
        let mut builder = Self {
            source,
            nodes: Nodes::with_capacity(source.len() / BYTES_PER_NODE + 8),
            attributes: Vec::with_capacity(source.len() / BYTES_PER_ATTRIBUTE),
            ranks: HashMap::default(),
            open: Stack::default(),
            formatting: ActiveFormatting::default(),
            copies_left: FREE_COPIES + source.len() / BYTES_PER_COPY,
            body: None,
            form: None,
            has_doctype: false,
            open_templates: 0,
            text_holder: None,
            in_noscript: false,
        };
        let root = builder.append_to(NodeId::ROOT, Node::new(Tag::Html, Span::default()));
        builder.enter(root);
        builder.open_implied(Tag::Head);
        builder
    }

    fn read(&mut self, range: Range<usize>) {
        let mut tokens = Tokenizer::new(self.source.as_bytes(), range);
        loop {
            let start = self.attributes.len() as u32;
            let Some(token) = tokens.next(&mut self.attributes) else {
                return;
            };
            match token {
                Token::Start { name, self_closing } => {
                    let mut element = Node::new(self.tag_named(name), name);
                    let end = self.attributes.len() as u32;
                    element.attributes = AttributeRange { start, end };
                    self.read_start_tag(element, self_closing, &mut tokens);
                }
                Token::End { name } => self.read_end_tag(name),
                _ if self.open_templates > 0 => {}
                Token::Text(span) => self.read_text(span),
                Token::Comment(span) => self.read_comment(span, &mut tokens),
                Token::Doctype => self.has_doctype |= self.body.is_none(),
            }
        }
    }

    #[inline(always)]
    fn tag_named(&self, name: Span) -> Tag {
        Tag::named(self.source.as_bytes(), name.range())
    }

    fn read_start_tag(&mut self, element: Node, self_closing: bool, tokens: &mut Tokenizer) {
        let tag = element.tag;
        if tag == Tag::Template {
            self.open_templates += 1;
        }
        if self.open_templates > 0 {
            // A tag in a script is not the template's end. `<style/>` is SVG's, and empty.
            if tag.holds_only_text() && !self_closing {
                tokens.text_of(tag);
            }
            return;
        }
        self.start_tag(element, self_closing);
        if let Some(holder) = self.text_holder.take() {
            self.read_text_of(holder, tokens.text_of(holder));
        }
    }

    fn read_text_of(&mut self, holder: Tag, mut text: Span) {
        if text.range().is_empty() {
            return;
        }
        if holder == Tag::Noscript && !self.in_noscript {
            self.read_noscript_content(text);
            return;
        }
        if holder == Tag::Textarea {
            text.start += leading_newline_length(&self.source.as_bytes()[text.range()]);
        }
        self.append(Node::new(Tag::Text, text));
    }

    fn read_comment(&mut self, comment: Span, tokens: &mut Tokenizer) {
        if self.open.current().foreign
            && let Some(section) = tokens.cdata_section(comment)
        {
            self.read_text(section);
        } else {
            self.append(Node::new(Tag::Comment, comment));
        }
    }

    fn read_end_tag(&mut self, name: Span) {
        let tag = self.tag_named(name);
        if self.open_templates > 0 {
            if tag == Tag::Template {
                self.open_templates -= 1;
            }
            return;
        }
        self.end_tag(tag, name);
    }

    #[inline]
    fn read_text(&mut self, mut span: Span) {
        let current = self.open.current();
        let text = &self.source.as_bytes()[span.range()];
        let is_first_child = current.id.next() == self.nodes.next_key();
        if is_first_child && matches!(current.tag, Tag::Pre | Tag::Listing) {
            span.start += leading_newline_length(text);
        }

        // White space alone neither starts the body nor is moved out of a table.
        let expects_no_text = self.body.is_none() || tables::holds_only_parts(current.tag);
        let is_mere_spacing = expects_no_text && text.trim_ascii_start().is_empty();
        if is_mere_spacing {
            self.append(Node::new(Tag::Text, span));
            return;
        }

        if self.body.is_none() {
            span.start = span.end - text.trim_ascii_start().len() as u32;
            self.open_body();
        }
        self.close_column_group();
        self.reconstruct_formatting();
        self.insert(Node::new(Tag::Text, span));
    }

    /// `noscript` ends where it does in a browser that runs scripts, which is what its author has
    /// seen. A script, frame or template that was left open inside ends there too.
    fn read_noscript_content(&mut self, content: Span) {
        self.in_noscript = true;
        self.read(content.range());
        self.in_noscript = false;
        self.open_templates = 0;
        let current = self.open.current().tag;
        if current.holds_only_text() && current != Tag::Noscript {
            self.close_current();
        }
    }
}

fn leading_newline_length(text: &[u8]) -> u32 {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\n', ..] => 1,
        _ => 0,
    }
}

// The steps that the rules are made of.
impl Builder<'_> {
    /// The names and values of an element's attributes, not decoded.
    fn written_attributes(&self, element: &Node) -> impl Iterator<Item = (&str, &str)> {
        let attributes = &self.attributes[element.attributes.range()];
        attributes.iter().map(|attribute| {
            let name = &self.source[attribute.name.range()];
            let value = &self.source[attribute.value.range()];
            (name, value)
        })
    }

    #[inline]
    fn append_to(&mut self, parent: NodeId, node: Node) -> NodeId {
        self.nodes.push_and_get_key(Node { parent, ..node })
    }

    /// Adds a node to the current element.
    fn append(&mut self, node: Node) -> NodeId {
        self.append_to(self.open.current().id, node)
    }

    /// Adds a node to the current element, or before the table if a table cannot hold it.
    #[inline]
    fn insert(&mut self, node: Node) -> NodeId {
        let current = self.open.current();
        let id = self.append_to(current.id, node);
        if tables::holds_only_parts(current.tag) {
            self.foster_parent(id);
        }
        id
    }

    /// Makes `id` the current element. Returns false if the limit on depth forbids that.
    #[inline]
    fn enter(&mut self, id: NodeId) -> bool {
        let Node { tag, foreign, .. } = self.nodes[id];
        if tag.holds_only_text() && !foreign {
            self.text_holder = Some(tag);
        } else if self.open.len() >= MAX_DEPTH {
            return false;
        }
        let element = OpenElement { id, tag, foreign };
        self.open.push(element);
        if element.is_marker() {
            self.formatting.push_marker();
        }
        true
    }

    /// Opens an element whose start tag was not written.
    fn open_implied(&mut self, tag: Tag) {
        let id = self.append(Node::new(tag, Span::default()));
        self.enter(id);
    }

    /// Ends the head and opens the body, unless that has been done. Returns the body.
    fn open_body(&mut self) -> NodeId {
        if let Some(body) = self.body {
            return body;
        }
        self.close_inside(Depth::ROOT);
        self.open_implied(Tag::Body);
        let body = self.open.current().id;
        self.body = Some(body);
        body
    }

    #[inline]
    fn close_current(&mut self) {
        if self.open.pop().is_marker() {
            self.formatting.clear_to_last_marker();
        }
    }

    /// Closes the open element at `depth` and all inside it.
    fn close_at(&mut self, depth: Depth) {
        while self.open.reaches(depth) {
            self.close_current();
        }
    }

    /// Closes all inside the open element at `depth`, which becomes the current one.
    fn close_inside(&mut self, depth: Depth) {
        self.close_at(depth.inner());
    }
}
