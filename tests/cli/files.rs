//! Seeds, lists, feeds and calendars as people and their programs write them.

use crate::product::*;
use crate::web::*;

const RSS: &str = "application/rss+xml";

fn rss(site: &str) -> String {
    format!(
        "<rss><channel><title>Notes</title><link>{site}</link><item><pubDate>5 May 2024</pubDate></item>"
    )
}

fn seeded(product: &Product, file: &str) -> People {
    product.write("seeds", file);
    People::of(
        &product
            .run("--seeds seeds --depth 0 --delay 0 --retries 0 --format json")
            .out,
    )
}

#[test]
fn a_feed_or_a_foaf_file_stands_for_its_site() {
    let web = Web::new();
    for name in ["ada", "bo", "cy", "dee", "eve"] {
        web.page(name, "");
    }
    let foaf = "<#me> <http://xmlns.com/foaf/0.1/homepage> <http://dee.example/> .";
    web.file("burner/Ada", RSS, &rss("http://ada.example/"))
        .file("bo/atom.xml", RSS, &rss("http://example.com/"))
        .file("cy/feed/", RSS, &rss("https://cy.example/feed"))
        .file("pods/dee/card", "text/turtle", foaf);
    let files = [
        "burner/Ada",
        "bo/atom.xml",
        "cy/feed/",
        "pods/dee/card#me",
        "eve/gone.rss",
    ];
    let people = seeded(&Product::on(&web), &files.map(url).join("\n"));
    assert_eq!(
        people.each("name"),
        "ada=Notes bo=Notes cy=Notes dee=null eve=null"
    );
    assert_eq!(people.0["ada"]["feed"], url("burner/Ada"));
    assert_eq!(people.0["ada"]["last_post"], "2024-05-05T00:00:00Z");
    assert_eq!(web.hits("bo/atom.xml"), 1);

    let outlines = files.map(|file| format!("<outline xmlUrl='{}'/>", url(file)));
    web.page("ada", "<link rel=blogroll href=/a.opml>")
        .page("ada/a.opml", "<opml><outline type=include url=b.opml />")
        .page(
            "ada/b.opml",
            format!(
                "<opml><outline type=include url=a.opml />{}",
                outlines.concat()
            ),
        );
    assert_eq!(
        Product::on(&web).crawl("").each("hops"),
        "ada=0 bo=1 cy=1 dee=1 eve=1"
    );
}

#[test]
fn seeds_keep_their_names_and_feeds_through_our_own_exports() {
    let web = Web::new();
    web.page("ada", "").file("burner/Ada", RSS, &rss(""));
    let first = Product::on(&web);
    let opml = "<opml><outline text='Ada, \"A\"' htmlUrl='http://ada.example/' xmlUrl='http://burner.example/Ada'/>";
    let people = seeded(&first, opml);
    assert_eq!(people.each("name"), r#"ada=Ada, \"A\"#);
    assert_eq!(people.each("last_post"), "ada=2024-05-05T00:00:00Z");
    for format in ["csv", "opml"] {
        let exported = first.run(&format!("export --format {format}")).out;
        assert_eq!(seeded(&Product::on(&web), &exported), people, "{format}");
    }
    first.run("forget ada.example");
    assert!(
        !first
            .files(".xfn-crawl")
            .values()
            .any(|bytes| bytes.windows(4).any(|text| text == b"Ada,"))
    );
}

#[test]
fn a_persons_feed_is_the_first_that_is_one() {
    let web = Web::new();
    let header =
        "Link: </all>; rel=feed; type=\"application/atom+xml\", <//cy.example>; rel=friend";
    let gone = "<link rel=alternate type=application/rss+xml href=/gone>";
    web.raw("ada", response(200, header, gone))
        .file("ada/all", RSS, &rss("/"))
        .page("cy", "<link rel=alternate type=text/xml href=/about>")
        .page("cy/about", "<p>Cy");
    assert_eq!(
        Product::on(&web).crawl("").each("feed"),
        "ada=http://ada.example/all cy=null"
    );
}

#[test]
fn a_file_of_another_kind_is_refused_by_name() {
    let product = Product::on(&Web::new());
    for (content, cause) in [
        ("PK\x03\x04…", "workbook"),
        ("<html><a></a>", "HTML"),
        ("[\"a\"]", "JSON"),
    ] {
        product.write("seeds", content);
        assert!(product.fail("--seeds seeds", 2).contains(cause));
    }
}

#[test]
fn an_event_keeps_its_last_day_and_its_uid() {
    let product = Product::on(&Web::new());
    let lines = |days: &[u8], text: &str, name: &str| {
        let event = |day| {
            format!(
                "<p class=h-event><a class='p-name u-url' href=http://ada.example/fair>{text}</a>
            <i class=dt-start>2027-03-0{day}</i><i class=dt-end>2027-03-09</i></p>"
            )
        };
        product.write("a.html", days.iter().map(event).collect::<String>());
        let ics = product.run("events a.html --format ics").out;
        ics.lines()
            .filter(|line| line.starts_with(name))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    assert_eq!(lines(&[7], "Fair", "DTEND"), ["DTEND;VALUE=DATE:20270310"]);
    assert_eq!(lines(&[7], "Fiar", "UID"), lines(&[8], "Fair", "UID"));
    let series = lines(&[7, 8], "Fair", "UID");
    assert_ne!(series[0], series[1]);
}

#[test]
fn cards_get_only_the_terms_that_fit_them() {
    let web = Web::new();
    let ada = "<p class=h-card><b class=p-name>Ada</b><i class=dt-bday>--03-07</i></p>";
    let coop = "<p class=h-card><b class='p-name p-org'>Coop</b><img class=u-photo src=/a.png></p>";
    web.page("ada", ada.to_owned() + &links("contact", "coop"))
        .page("coop", coop.to_owned() + &links("colleague", "ada"));
    let product = Product::on(&web);
    product.crawl("");
    assert!(
        product
            .run("export --format vcf")
            .out
            .contains("BDAY:--0307")
    );
    let turtle = product.run("export --format turtle").out;
    for (term, is_there) in [
        ("gMonthDay", true),
        ("hasPhoto", true),
        ("xfn:contact", true),
        ("foaf:img", false),
        ("foaf:knows", false),
    ] {
        assert_eq!(turtle.contains(term), is_there, "{term}");
    }
}
