//! Friends in lists, feeds and subpages.

use crate::product::*;
use crate::web::*;

fn ties(people: &People) -> String {
    let links = people.0["ada"]["links"].as_array().unwrap().iter();
    let mut ties: Vec<_> = links
        .map(|link| {
            format!(
                "{}:{}",
                link["to"]
                    .as_str()
                    .unwrap()
                    .split(['/', '.'])
                    .nth(2)
                    .unwrap(),
                link["ties"][0].as_str().unwrap()
            )
        })
        .collect();
    ties.sort();
    ties.join(" ")
}

fn every_kind() -> Web {
    let web = Web::new();
    web.page(
        "ada",
        "<link rel=alternate type=application/rss+xml href=/rss><link rel=human-json href=/human.json>
         <link rel=meta type=text/turtle href=/foaf.ttl><a href=/p/7>Blogroll</a><a rel=following href=//flo.example></a>",
    );
    web.file(
        "ada/rss",
        "application/rss+xml",
        "<rss><channel><source:blogroll>/roll</source:blogroll></channel></rss>",
    );
    web.file(
        "ada/roll",
        "application/octet-stream",
        "<opml><outline xmlUrl='http://feeds.example/bo'/></opml>",
    );
    web.file(
        "feeds/bo",
        "application/json",
        r#"{"title": "Bo", "home_page_url": "http://bo.example/", "items": []}"#,
    );
    web.file(
        "ada/human.json",
        "application/json",
        r#"{"vouches": [{"url": "http://cy.example"}, {"url": 7}]}"#,
    );
    web.file(
        "ada/foaf.ttl",
        "text/turtle",
        "<#me> <http://xmlns.com/foaf/0.1/knows> <http://dee.example/#me> .",
    );
    web.page(
        "ada/p/7",
        "<nav><a href=//shop.example></a></nav><a href=//eve.example>Eve</a>",
    );
    web
}

#[test]
fn each_kind_of_list_keeps_its_meaning() {
    let product = Product::on(&every_kind());
    let people = product.crawl("");
    assert_eq!(
        ties(&people),
        "bo:opml cy:vouch dee:foaf eve:blogroll flo:follow"
    );
    assert_eq!(
        people.each("kind"),
        "ada=person bo=agent cy=agent dee=person eve=agent flo=agent"
    );
    assert!(
        product
            .run("export --format opml")
            .out
            .contains(r#"xmlUrl="http://feeds.example/bo" htmlUrl="http://bo.example/""#)
    );
}

#[test]
fn lists_are_fetched_only_if_they_are_followed() {
    let web = every_kind();
    assert_eq!(Product::on(&web).crawl("--depth 0").each("hops"), "ada=0");
    assert_eq!(
        ties(&Product::on(&web).crawl("--follow vouch,follow")),
        "cy:vouch flo:follow"
    );
    assert_eq!(
        ["ada/roll", "ada/foaf.ttl", "ada/human.json"].map(|list| web.hits(list)),
        [0, 0, 1]
    );
}

#[test]
fn a_stored_page_is_read_again_when_it_turns_out_to_be_a_blogroll() {
    let product = Product::on(&every_kind());
    product.run("--seed http://ada.example/p/7 --delay 0");
    assert_eq!(ties(&product.crawl("--follow blogroll")), "eve:blogroll");
}

#[test]
fn platforms_that_never_link_back_are_not_asked() {
    let web = Web::new();
    web.page("ada", links("me", "http://twitter.com/ada_example"));
    assert_eq!(
        Product::on(&web).crawl("").0["ada"]["claims"][0],
        "http://twitter.com/ada_example"
    );
    assert_eq!(web.log().len(), 2);
}

#[test]
fn feeds_shows_the_latest_first() {
    let web = every_kind();
    let item = |day| {
        format!("<item><title>Day {day}</title><pubDate>{day} Dec 2026 10:00 GMT</pubDate></item>")
    };
    web.file(
        "ada/rss",
        "text/xml",
        &format!(
            "<rss><channel><title>Bees</title>{}{}{}</channel></rss>",
            item(1),
            item(3),
            item(2)
        ),
    );
    let feeds: serde_json::Value = serde_json::from_str(
        &Product::on(&web)
            .run("feeds http://ada.example --entries 2 --delay 0 --format json")
            .out,
    )
    .unwrap();
    assert_eq!(
        [
            &feeds[0]["title"],
            &feeds[0]["entries"][0]["title"],
            &feeds[0]["entries"][1]["title"]
        ],
        ["Bees", "Day 3", "Day 2"]
    );
}
