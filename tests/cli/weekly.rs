//! What people do with a circle week after week.

use serde_json::Value;

use crate::product::*;
use crate::servers::{listening, text};
use crate::web::*;

/// A site with a feed whose posts are so many hours old.
fn blog(web: &Web, name: &str, body: &str, hours: &[i64]) {
    let post = |&hours: &i64| {
        let date = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours);
        format!("<item><title>By {name} &lt;&amp;</title><pubDate>{date}</pubDate></item>")
    };
    let posts: String = hours.iter().map(post).collect();
    let feed = "<link rel=alternate type=application/rss+xml href=/rss>";
    web.page(name, format!("{feed}{}{body}", card(name))).file(
        &format!("{name}/rss"),
        "text/xml",
        &format!("<rss>{posts}"),
    );
}

fn friends(names: &str) -> String {
    links("friend", names)
}

/// One field of each record that a command gives as JSON.
fn column(product: &Product, command: &str, field: &str) -> String {
    let json: Value =
        serde_json::from_str(&product.run(&format!("{command} --format json")).out).unwrap();
    let records = json.get("people").unwrap_or(&json).as_array().unwrap();
    let show = |record: &Value| {
        record[field]
            .to_string()
            .replace(['"'], "")
            .replace("http://", "")
            .replace(".example/", "")
    };
    records.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn suggestions_are_alive_and_businesses_go_last() {
    let web = Web::new();
    let both = "shop news quiet dead sold walled dee";
    blog(&web, "ada", &friends("bo cy"), &[1]);
    blog(&web, "bo", &friends(&format!("cy eve {both}")), &[1]);
    blog(&web, "cy", &friends(both), &[1]);
    blog(&web, "dee", &friends("ada"), &[73]);
    blog(&web, "eve", "", &[1]);
    blog(&web, "quiet", "", &[20_000]);
    blog(&web, "news", "", &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    web.page("shop", "<a href=/cart></a>")
        .page("sold", "<h1>Buy this domain")
        .raw("walled", response(403, "", ""));
    let product = Product::on(&web);
    product.crawl("");
    assert_eq!(
        column(&product, "suggest", "homepage"),
        "dee walled eve news shop"
    );
    assert_eq!(
        column(&product, "suggest --top 1", "reason"),
        "listed by bo and cy; links to you; posted 3 days ago"
    );
    assert_eq!(
        column(&product, "export --min-listed 2 --top 3", "homepage"),
        "ada cy dead"
    );
}

#[test]
fn a_ring_of_puppets_gets_three_places() {
    let names = |prefix: &str| (0..30).map(|n| format!("{prefix}{n} ")).collect::<String>();
    let (puppets, honest) = (names("puppet"), names("honest"));
    let web = Web::new();
    web.page("ada", friends("eve f0 f1 f2 f3 f4 f5"))
        .page("eve", friends(&format!("ada f0 f1 f2 f3 f4 f5 {puppets}")));
    for puppet in puppets.split_whitespace() {
        web.page(
            puppet,
            friends(&format!("ada eve f0 f1 f2 f3 f4 f5 {puppets}")),
        );
    }
    for (n, some) in honest
        .split_whitespace()
        .collect::<Vec<_>>()
        .chunks(5)
        .enumerate()
    {
        web.page(&format!("f{n}"), friends(&some.join(" ")));
        for name in some {
            web.page(name, "");
        }
    }
    let product = Product::on(&web);
    product.crawl("");
    assert_eq!(
        column(&product, "suggest", "homepage")
            .matches("puppet")
            .count(),
        3
    );
}

#[test]
fn health_goes_by_the_linked_page() {
    let web = Web::new();
    web.page("ada", friends("bo dead old away sold walled flaky quiet"))
        .page("bo", friends("ada"))
        .raw("old", response(301, "Location: http://new.example/", ""))
        .page("new", card("New"))
        .raw("away", response(302, "Location: /en/", ""))
        .page("away/en/", "")
        .page("sold", "<title>sold.example is for sale</title>")
        .raw("walled", response(202, "", ""))
        .page("flaky", card("Flaky"));
    blog(&web, "quiet", "", &[20_000]);
    let product = Product::on(&web);
    product.crawl("");
    web.raw("flaky", response(503, "", ""));
    product.crawl("--max-age 0s");
    let health = |field| column(&product, "health", field);
    assert_eq!(health("url"), "dead sold flaky old quiet walled away bo");
    assert_eq!(
        health("state"),
        "dead parked failing moved quiet unchecked ok ok"
    );
    assert_eq!(health("moved_to"), "null null null new null null null null");
    assert_eq!(
        health("links_back"),
        "null null false false false null false true"
    );
    product.crawl("--depth 1");
    assert_eq!(
        health("links_back"),
        "null null null null null null null true"
    );
}

#[test]
fn private_links_count_but_are_never_public() {
    let web = Web::new();
    let actor = "<link rel=alternate type=application/activity+json href=/users/cy>";
    web.page("ada", friends("dee"))
        .page("dee", "")
        .page("social/@cy", links("me", "cy") + actor);
    blog(&web, "bo", "", &[1]);
    blog(&web, "cy", &links("me", "social/@cy"), &[2]);
    let product = Product::on(&web);
    product.write(
        "mine",
        "http://bo.example/rss\nhttp://social.example/@cy\nhttp://dee.example/",
    );
    assert_eq!(
        product.crawl("--links mine").each("hops"),
        "ada=0 bo=1 cy=1 dee=1"
    );
    assert_eq!(column(&product, "export --public", "homepage"), "ada dee");
    assert!(
        !product
            .run("export --public --format turtle")
            .out
            .contains("sioc:follows")
    );
    assert!(
        product
            .run("why http://bo.example/2026/post")
            .out
            .contains("in your --links")
    );
    assert_eq!(
        product.run("export --format mastodon").out,
        "Account address,Show boosts\ncy@social.example,true\n"
    );
    let atom = product.run("feeds --format atom").out;
    assert!(atom.find("By bo &lt;&amp;").unwrap() < atom.find("<name>cy</name>").unwrap());
    assert!(
        !product
            .run("feeds --public --format atom")
            .out
            .contains("<entry>")
    );

    let (_server, address) = listening(&product, "serve --public --allow-host circle");
    let get = |path: &str| text(&address, &format!("GET {path}"), "Host: circle:80\r\n", "");
    let everything = "/sparql?query=SELECT*%7B%7B%3Fs%20%3Fp%20%3Fo%7DUNION%7BGRAPH%20%3Fg%7B%3Fs%20%3Fp%20%3Fo%7D%7D%7D";
    for path in ["/", everything, "/api/lookup?url=ada.example"] {
        let answer = get(path);
        assert!(
            answer.contains("dee.example") && !answer.contains("bo.example"),
            "{path}"
        );
    }
    let status = get("/api/status");
    assert!(
        status.contains(r#""people":2"#) && status.contains(r#""last_finished":"2"#),
        "{status}"
    );
}

#[test]
fn a_private_feed_stays_out_of_pages_to_pass_on() {
    let web = Web::new();
    web.page("ada", "").page("bo", "").file(
        "bo/f?key=Secret",
        "text/xml",
        "<rss><title>For Secret</title><link>/</link>",
    );
    let product = Product::on(&web);
    product.write("mine", "http://bo.example/f?key=Secret");
    product.crawl("--links mine");
    for (format, has_it) in [("opml", true), ("blogroll", false), ("html", false)] {
        assert_eq!(
            product
                .run(&format!("export --format {format}"))
                .out
                .contains("Secret"),
            has_it,
            "{format}"
        );
    }
}

#[test]
fn a_block_acts_at_once_and_can_be_lifted() {
    let web = Web::new();
    web.page("ada", friends("bo a.spam old") + &links("me", "spam/ada"))
        .page("bo", card("Bo"))
        .page("a.spam", friends("eve"))
        .raw("old", response(301, "Location: http://spam.example/", ""))
        .page("spam", card("Casino"));
    let product = Product::on(&web);
    let before = product.crawl("");
    let (_server, address) = listening(&product, "serve");
    let is_allowed =
        |url: &str| text(&address, &format!("GET /api/lookup?url={url}"), "", "").contains(" 200 ");
    assert!(is_allowed("a.spam.example/post") && is_allowed("bo.example/ads/1"));
    assert!(!is_allowed("bo.example/~eve/post") && !is_allowed("eve.example/post"));

    product.write(
        ".xfn-crawl/overrides.txt",
        "block *.spam.example\nblock bo.example/ads",
    );
    wait_until(|| !is_allowed("a.spam.example/post"));
    assert!(is_allowed("bo.example/2026/1") && !is_allowed("bo.example//ads/1"));
    assert!(!is_allowed("bo.example/users/eve/statuses/1"));
    assert!(
        !product
            .run("export --all --format json")
            .out
            .contains("spam")
    );
    assert_eq!(product.crawl("--max-age 0s").each("hops"), "ada=0 bo=1");
    assert_eq!(web.hits("a.spam"), 1);
    assert!(column(&product, "changes", "cause").starts_with("you blocked them"));
    product.write(".xfn-crawl/overrides.txt", "");
    assert_eq!(product.crawl(""), before);
}

#[test]
fn changes_have_causes_and_the_nearest_come_first() {
    let web = Web::new();
    web.page("ada", friends("bo zoe"))
        .page("bo", card("Bo") + &friends("cy"))
        .page("zoe", card("Zoe"));
    let product = Product::on(&web);
    product.crawl("");
    web.page("bo", card("Bo") + &friends("dee"))
        .raw("zoe", response(410, "", ""));
    product.crawl("--max-age 0s");
    assert_eq!(column(&product, "changes", "homepage"), "zoe dee cy");
    assert_eq!(
        column(&product, "changes", "cause"),
        "HTTP 410 Gone listed by Bo on bo Bo no longer lists them"
    );
}

#[test]
fn a_published_blogroll_and_foaf_file_read_back() {
    let web = Web::new();
    web.page(
        "ada",
        links("friend met", "bo dead") + &links("following", "cy"),
    );
    blog(&web, "bo", &friends("dee"), &[1]);
    web.page("cy", card("Cy &lt;i>")).page("dee", "");
    let product = Product::on(&web);
    product.crawl("");
    let page = product.run("export --depth 1 --format blogroll").out;
    let foaf = product.run("export --depth 1 --public --format rdfxml").out;
    assert!(foaf.contains(r#"<foaf:PersonalProfileDocument rdf:about="">"#));
    for (home, file, names) in [
        (
            "<a href=/file>Blogroll</a>",
            page,
            "ada=null bo=bo cy=Cy <i>",
        ),
        (
            "<link rel=meta title=FOAF href=/file>",
            foaf,
            "ada=null bo=bo dead=null",
        ),
    ] {
        let product = Product::on(Web::new().page("ada", home).page("ada/file", file));
        assert_eq!(product.crawl("").each("name"), names);
    }
}

#[test]
fn a_run_that_is_out_of_time_gives_the_circle_so_far() {
    let web = Web::new();
    web.page("ada", friends("bo")).handle("bo", |_, stream| {
        std::io::Read::read(stream, &mut [0]).map(drop)
    });
    let product = Product::on(&web);
    assert_eq!(
        product.crawl("--max-time 3s").each("status"),
        "ada=ok bo=pending"
    );
    web.page("bo", "");
    assert_eq!(
        product.crawl("--max-time 1h").each("status"),
        "ada=ok bo=ok"
    );
    assert_eq!(web.hits("ada"), 1);
}
