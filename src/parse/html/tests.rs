use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn by_us(source: &str) -> String {
    Document::parse(source)
        .root()
        .inner_html(|_, value| value.into())
}

fn by_html5ever(source: &str) -> String {
    scraper::Html::parse_document(source)
        .root_element()
        .inner_html()
}

/// The name, attributes and own text of each element.
type Outline = Vec<(String, BTreeMap<String, String>, String)>;

fn outline_by_us(source: &str) -> Outline {
    let describe = |element: Element| {
        let mut attributes = BTreeMap::new();
        for (name, value) in element.attributes() {
            let first = attributes.entry(name.to_ascii_lowercase());
            first.or_insert(value.into());
        }
        let own_text = element.steps().filter_map(|step| match step {
            Step::Text(text) if text.parent == element => Some(text.decoded()),
            _ => None,
        });
        (element.name().into(), attributes, own_text.collect())
    };
    Document::parse(source).elements().map(describe).collect()
}

fn outline_by_html5ever(source: &str) -> Outline {
    let describe = |element: scraper::ElementRef| {
        let attributes = element.value().attrs();
        let own_text = element.children().filter_map(|node| node.value().as_text());
        (
            element.value().name().into(),
            attributes
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            own_text.map(|text| &**text).collect(),
        )
    };
    let document = scraper::Html::parse_document(source);
    document
        .root_element()
        .descendent_elements()
        .map(describe)
        .collect()
}

fn body(source: &str) -> String {
    let html = by_us(source);
    let (_, body) = html.split_once("<body>").unwrap();
    body.strip_suffix("</body>").unwrap().to_owned()
}

const BLOCKS_AND_LISTS: &[&str] = &[
    "div", "p", "ul", "ol", "li", "dl", "dt", "dd", "h1", "h2", "span", "x-y", "br", "hr", "img",
    "address", "section", "button", "form", "pre", "object",
];
const FORMATTING: &[&str] = &["a", "b", "i", "em", "div", "p", "li", "span", "br"];
const TABLES: &[&str] = &[
    "table", "tr", "td", "th", "tbody", "thead", "caption", "col", "div", "p", "span", "a", "b",
    "form", "img",
];
const CONTENT: &[&str] = &["x", "y z", "&amp;", "<!--c-->", "<script>a<b</script>"];
/// A pattern for text made of the pieces that change the state of the parser.
const MARKUP_PIECES: &str =
    r#"(<|>|/|!|-|=|"|'| |&|é|a|svg|noscript|template|title|select|table|\[CDATA\[)*"#;

/// The same for the tokenizer, in markup whose tree is plain.
const TOKEN_PIECES: &str = concat!(
    r#"(<|>|/|!|\?|-|--|=|"|'| |\n|é|x|0123456789abcdef|<span|</span|<!--|-->|<!DocType|"#,
    r#"<!\[CDATA\[|<script>|<SCRIPT|</script|<style>|</Style|<title>|</title|<textarea>|</textarea)*"#,
);

/// Start tags, end tags and text in any order, so that most end tags are omitted or stray.
fn tag_soup(names: &'static [&'static str]) -> impl Strategy<Value = String> {
    let name = || prop::sample::select(names);
    let token = prop_oneof![
        2 => name().prop_map(|name| format!("<{name}>")),
        2 => (name(), 0..3).prop_map(|(name, n)| format!("<{name} class=c{n}>")),
        3 => name().prop_map(|name| format!("</{name}>")),
        3 => prop::sample::select(CONTENT).prop_map(String::from),
    ];
    let doctype = prop::sample::select(&["", "<!doctype html>"][..]);
    (doctype, prop::collection::vec(token, 0..40))
        .prop_map(|(doctype, tokens)| format!("{doctype}<body>{}", tokens.concat()))
}

fn same_cases_every_run() -> ProptestConfig {
    ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(same_cases_every_run())]

    #[test]
    fn blocks_and_lists_match_html5ever(source in tag_soup(BLOCKS_AND_LISTS)) {
        prop_assert_eq!(by_us(&source), by_html5ever(&source));
    }

    #[test]
    fn misnested_formatting_matches_html5ever(source in tag_soup(FORMATTING)) {
        prop_assert_eq!(by_us(&source), by_html5ever(&source));
    }

    #[test]
    fn tables_match_html5ever(source in tag_soup(TABLES)) {
        prop_assert_eq!(by_us(&source), by_html5ever(&source));
    }

    #[test]
    fn tokens_match_html5ever(source in TOKEN_PIECES) {
        let source = format!("<body>{source}");
        prop_assert_eq!(outline_by_us(&source), outline_by_html5ever(&source));
    }

    #[test]
    fn any_text_parses(source in MARKUP_PIECES) {
        let document = Document::parse(&source);
        prop_assert_eq!(document.root().size(), document.nodes.len());
        document.root().inner_html(|_, value| value.into());
    }
}

#[test]
fn an_id_finds_the_first_element_that_has_it() {
    let document = Document::parse("<p id='a&amp;b'>one<p id='a&b'>two");
    assert_eq!(document.element_by_id("a&b").unwrap().text(), "one");
    assert!(document.element_by_id("c").is_none());
}

#[test]
fn noscript_is_markup_and_template_is_inert() {
    assert_eq!(
        body("x<noscript><a href=y>z</a></noscript>"),
        "x<noscript><a href=\"y\">z</a></noscript>"
    );
    assert_eq!(
        body("x<template><template></template><a>y</a></template>z"),
        "xz"
    );
}

#[test]
fn what_is_left_open_in_noscript_ends_with_it() {
    assert_eq!(
        body("x<noscript><iframe src=y /></noscript><p>z"),
        "x<noscript><iframe src=\"y\"></iframe></noscript><p>z</p>"
    );
}

#[test]
fn cdata_is_text_only_in_svg() {
    let text = |source| Document::parse(source).root().text().into_owned();
    assert_eq!(text("<svg><![CDATA[a><b]]></svg>c"), "<![CDATA[a><b]]>c");
    assert_eq!(text("<p><![CDATA[a>b]]>"), "b]]>");
}

#[test]
fn svg_closes_itself_and_ends_at_html() {
    assert_eq!(
        body("<svg><path/><g><p>x"),
        "<svg><path></path><g></g></svg><p>x</p>"
    );
    assert_eq!(
        body("<svg/><script>'<a>'</script>x"),
        "<svg></svg><script>'<a>'</script>x"
    );
}

#[test]
fn a_tag_that_is_cut_short_is_dropped() {
    assert_eq!(body("x<a href=\"https://bo.exa"), "x");
}

#[test]
fn nesting_stops_at_the_limit_and_keeps_the_content() {
    let source = format!("{}deep", "<div>".repeat(2000));
    let document = Document::parse(&source);
    let depths = document
        .elements()
        .map(|element| element.ancestry().count());
    assert_eq!(depths.max(), Some(513));
    assert_eq!(document.root().text(), "deep");
}

#[test]
fn reopened_formatting_cannot_multiply_the_tree() {
    let opened: String = (0..30).map(|n| format!("<b id={n}>")).collect();
    let source = format!("<p>{opened}{}", "<p>x".repeat(50_000));
    assert!(Document::parse(&source).nodes.len() < 120_000);
}

#[test]
fn encodings_come_from_the_header_then_the_page_then_a_guess() {
    let latin1 = Some("text/html; charset=\"latin1\"");
    assert_eq!(
        decode(b"<meta charset=utf-8>\xe9", latin1),
        "<meta charset=utf-8>é"
    );
    let cyrillic = b"<meta content='text/html;charset=windows-1251'>\xc0";
    assert!(decode(cyrillic, Some("text/html")).ends_with('А'));
    assert!(decode(b"<?xml version='1.0' encoding='koi8-r'?>\xe1", None).ends_with('А'));
    assert_eq!(decode(b"\xff\xfeZ\0o\0\xeb\0", None), "Zoë");
    assert_eq!(decode(b"Un caf\xe9 cr\xe8me", None), "Un café crème");
}

#[test]
fn readable_text_breaks_at_blocks_and_holds_no_controls() {
    let text = |source| Document::parse(source).root().readable_text();
    assert_eq!(
        text("<p>Ada\u{7}<br>Li<b>nd</b></p><p>\u{202e}Bee<style>x</style>"),
        "Ada Lind Bee"
    );
    assert_eq!(text("<img alt=' Ada '>"), "Ada");
}
