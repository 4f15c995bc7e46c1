//! What the targets in `.fuzz/` run. Each feeds any bytes to a parser of ours, and asserts what must
//! always hold.

use oxrdfio::{RdfFormat, RdfParser};

use crate::extract::pipeline::extract_graph;
use crate::extract::{ExtractFlags, List, Page, Syntax};
use crate::fetch::robots::Robots;
use crate::parse::html::{Document, decode};
use crate::parse::mf2::Microformats;

const URL: &str = "https://ada.example/";

pub fn html(bytes: &[u8]) {
    let text = decode(bytes, None);
    let document = Document::parse(&text);
    for element in document.elements() {
        assert!(
            element
                .parent()
                .is_none_or(|parent| parent.contains(element))
        );
    }
    document.root().inner_html(|_, value| value.into());
}

/// Also all that the crawl reads from a page or a list.
pub fn microformats(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let url = URL.parse().unwrap();
    let document = Document::parse(&text);
    let microformats = Microformats::parse(&document, Some(URL));
    serde_json::to_vec(&microformats).unwrap();
    Page::read(&microformats, Some(&url), ExtractFlags::BLOGROLL);
    assert_valid_rdf(&text, &[Syntax::Microformats]);
    List::read(&text, &url);
}

pub fn foaf(bytes: &[u8]) {
    read_list(
        "@prefix : <http://xmlns.com/foaf/0.1/> . <#me> :knows ",
        bytes,
    );
    read_list(
        r#"<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
            xmlns="http://xmlns.com/foaf/0.1/"><Person><knows>"#,
        bytes,
    );
}

pub fn opml(bytes: &[u8]) {
    read_list("<opml><outline xmlUrl=", bytes);
}

pub fn feeds(bytes: &[u8]) {
    for start in [
        "<rss><channel><item><pubDate>",
        "<feed><entry><updated>",
        r#"{"version": "https://jsonfeed.org/version/1", "items": ["#,
    ] {
        read_list(start, bytes);
    }
}

/// Reads the bytes alone, and after a start that leads them deep into one format.
fn read_list(start: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let url = URL.parse().unwrap();
    for text in [&*text, &format!("{start}{text}")] {
        let Some(list) = List::read(text, &url) else {
            continue;
        };
        for entry in list.entries_of(&url) {
            assert!(entry.site.is_some() || entry.file.is_some());
            assert!(!entry.name.contains(char::is_control));
        }
    }
}

/// The first line is the path.
pub fn robots(bytes: &[u8]) {
    let first_line = bytes.split(|&byte| byte == b'\n').next();
    let path = String::from_utf8_lossy(first_line.unwrap_or_default());
    let rules = Robots::parse(bytes, "xfn-crawl");
    rules.allows(&path);
    assert!(rules.allows("/robots.txt"));
}

/// The bytes stand between two sound records, which must both be found.
pub fn journal(bytes: &[u8]) {
    assert_eq!(crate::store::survivors_around(bytes), 2);
}

/// Also the other syntaxes that need no request.
pub fn erdf(bytes: &[u8]) {
    let text = format!(
        "<head profile=http://purl.org/NET/erdf/profile><link rel=schema.a href=a:>{}",
        String::from_utf8_lossy(bytes)
    );
    assert_valid_rdf(
        &text,
        &[Syntax::Meta, Syntax::Erdf, Syntax::Rdfa, Syntax::Jsonld],
    );
}

fn assert_valid_rdf(html: &str, syntaxes: &[Syntax]) {
    let ntriples = extract_graph(html, URL, URL, syntaxes).to_ntriples();
    for statement in RdfParser::from_format(RdfFormat::NTriples).for_slice(&ntriples) {
        statement.expect(&ntriples);
    }
}
