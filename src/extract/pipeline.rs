//! The steps from a response to what it says, in order.

use super::challenge::{is_challenge_page, is_challenge_url};
use super::rdf::describe_page;
use super::syntaxes::Graph;
use super::{AcceptedTypes, Cause, Directives, ExtractFlags, List, Page, Response, Syntax};
use super::{link_header, nature};
use crate::address::Address;
use crate::parse::html::Document;
use crate::parse::mf2::Microformats;

/// What a response turned out to be.
pub(crate) enum Content {
    Page(Box<Page>),
    List(List),
    Redirect(Address),
    Failed(Cause),
}

pub(crate) struct Extraction {
    pub content: Content,
    /// The flags under which the response would give nothing more than this.
    pub covers: ExtractFlags,
    /// A page's statements in the syntaxes other than microformats, if any were asked for.
    /// GRDDL's are not among them, since it makes requests.
    pub graph: Option<Graph>,
}

impl Extraction {
    /// For content that no flag would change.
    fn complete(content: Content) -> Self {
        Self {
            content,
            covers: ExtractFlags::all(),
            graph: None,
        }
    }

    fn failed(cause: Cause) -> Self {
        Self::complete(Content::Failed(cause))
    }
}

/// Reads the response to a request for `url`.
pub(crate) fn extract(url: &Address, response: &Response, flags: ExtractFlags) -> Extraction {
    match response.redirect(url) {
        Some(Ok(target)) => return Extraction::complete(Content::Redirect(target)),
        Some(Err(cause)) => return Extraction::failed(cause),
        None => {}
    }
    if response.is_challenge() {
        return Extraction::failed(Cause::Challenge);
    }
    if !response.is_success() {
        return Extraction::failed(Cause::Http(response.status));
    }

    let content_type = response.content_type();
    if !flags.accepted_types().includes(content_type) {
        // The body was not downloaded. If it is text, it may yet turn out to be a list.
        let mut extraction = Extraction::failed(Cause::NotHtml);
        if AcceptedTypes::Text.includes(content_type) {
            extraction.covers.remove(ExtractFlags::LIST);
        }
        return extraction;
    }

    if response.has_unsupported_encoding() {
        return Extraction::failed(Cause::UnaskedEncoding);
    }

    // Lists go first, because servers also send them as `text/html`.
    let text = response.text();
    if let Some(mut list) = List::read(&text, url) {
        // Its latest posts may be in the part that is missing.
        if let List::Feed { activity, .. } = &mut list
            && response.cut.is_some()
        {
            *activity = Default::default();
        }
        return Extraction::complete(Content::List(list));
    }
    if !AcceptedTypes::Html.includes(content_type) {
        return Extraction::failed(Cause::NotHtml);
    }
    extract_html(url, response, &text, flags)
}

fn extract_html(url: &Address, response: &Response, text: &str, flags: ExtractFlags) -> Extraction {
    let document = Document::parse(text);
    let microformats = Microformats::parse(&document, Some(url.as_str()));
    let directives = Directives::read(&microformats, url, response.robots_headers());
    let leads_to_challenge = directives.refresh.as_ref().is_some_and(is_challenge_url);
    if leads_to_challenge || is_challenge_page(&microformats) {
        return Extraction::failed(Cause::Challenge);
    }
    if let Some(target) = directives.refresh {
        return Extraction::complete(Content::Redirect(target));
    }

    let header = link_header::as_html(response.headers_named("link"));
    let mut page = Page::read_with_header(&microformats, &header, Some(url), flags);
    if nature::is_parked(&document, &page) {
        return Extraction::failed(Cause::Parked);
    }
    page.partial = response.cut.is_some();
    // It is known not to be a list, and a page that calls itself a blogroll was read as one.
    let mut covers = flags | ExtractFlags::LIST;
    if page.looks_like_blogroll(url) {
        covers |= ExtractFlags::BLOGROLL;
    }

    let mut graph = None;
    if flags.wants_statements() {
        let graph = graph.insert(Graph::new(url.as_str(), url.as_str()));
        graph.add_syntaxes(&microformats, flags, &mut page);
        page.statements = graph.to_ntriples();
    }
    page.obey(&directives);
    Extraction {
        content: Content::Page(page.into()),
        covers,
        graph,
    }
}

/// The feeds of a page that the user names, so that what it tells robots has no say.
pub(crate) fn feeds_announced(url: &Address, response: &Response) -> Vec<Address> {
    let text = response.text();
    let document = Document::parse(&text);
    let microformats = Microformats::parse(&document, Some(url.as_str()));
    let header = link_header::as_html(response.headers_named("link"));
    let page = Page::read_with_header(&microformats, &header, Some(url), ExtractFlags::empty());
    page.all_feeds().cloned().collect()
}

/// All that a document says in `syntaxes`, but for GRDDL.
///
/// This is for a document that the user names, so what it tells robots has no say. `url` need not
/// be on the web, and `name` tells apart documents that were given the same one.
pub(crate) fn extract_graph(text: &str, url: &str, name: &str, syntaxes: &[Syntax]) -> Graph {
    let document = Document::parse(text);
    let microformats = Microformats::parse(&document, Some(url));
    let address = Address::resolve(None, url);
    let flags = ExtractFlags::for_syntaxes(syntaxes);
    let mut page = Page::read(&microformats, address.as_ref(), flags);

    let mut graph = Graph::new(url, name);
    if syntaxes.contains(&Syntax::Microformats) {
        graph.add_mapped(|sink| describe_page(sink, url, &page, None));
        if microformats.is_cut_off() {
            graph.problems.push(VALUES_CUT_OFF.into());
        }
    }
    graph.add_syntaxes(&microformats, flags, &mut page);
    graph
}

/// What to tell the user of a document whose microformats are [cut off](Microformats::is_cut_off).
pub(crate) const VALUES_CUT_OFF: &str =
    "its values repeat one another past the limit, so later ones are left empty";
