//! WARC in and out.

use std::time::Duration;

use crate::product::*;
use crate::web::*;

fn record(short: &str, date: &str, http: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <{}>\r\nWARC-Date: {date}T00:00:00Z\r\nContent-Length: {}\r\n\r\n",
        url(short),
        http.len()
    );
    [head.as_bytes(), http, b"\r\n\r\n"].concat()
}

fn page(short: &str, date: &str, html: &str) -> Vec<u8> {
    record(short, date, &response(200, "", html))
}

#[test]
fn a_recording_replays_to_the_same_circle() {
    let web = Web::society(60, Duration::ZERO);
    web.file("p5/robots.txt", "text/plain", "User-agent: *\nDisallow: /")
        .cut("p6", b"")
        .file("p7", "image/png", "x");
    let (live, replay) = (Product::on(&web), Product::on(&web));
    live.crawl("--depth 1");
    let people = live.crawl("--depth 9 --record crawl.warc.gz");
    assert!(
        ["robots", "unreachable", "not-html", "gone"]
            .iter()
            .all(|status| people.each("status").contains(status))
    );
    let requests = web.log().len();
    replay.run(&format!("import {}", live.path("crawl.warc.gz").display()));
    assert_eq!(
        (replay.crawl("--depth 9 --offline"), web.log().len()),
        (people, requests)
    );
}

#[test]
#[ignore = "needs wget"]
fn an_archive_from_wget_gives_the_circle_of_a_live_crawl() {
    let web = Web::society(40, Duration::ZERO);
    let (live, replay) = (Product::on(&web), Product::on(&web));
    let people = live.crawl("--depth 9");
    replay
        .program("wget")
        .args("-q -r -H -l 99 --delete-after --warc-file=web http://ada.example/".split(' '))
        .status()
        .unwrap();
    replay.run("import web.warc.gz");
    assert_eq!(replay.crawl("--depth 9 --offline"), people);
}

#[test]
fn the_newest_capture_wins_in_any_order() {
    let body = gzip(card("New") + &links("friend", "https://www.bo.example/"));
    let chunked = [
        format!("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n{:x}\r\n", body.len())
            .as_bytes(),
        &body,
        b"\r\n0\r\n\r\n",
    ]
    .concat();
    for order in ["old.warc new.warc.gz", "new.warc.gz old.warc"] {
        let product = Product::on(&Web::new());
        product.write(
            "old.warc",
            [
                page("ada", "2020-01-01", &card("Old")),
                page("bo", "2020-01-01", &card("Bo")),
                page("cy", "2020-01-01", &card("Cy")),
            ]
            .concat(),
        );
        product.write(
            "new.warc.gz",
            gzip(
                [
                    record("ada", "2025-01-01", &chunked),
                    record("ada", "2026-01-01", &response(503, "", "")),
                ]
                .concat(),
            ),
        );
        order
            .split(' ')
            .for_each(|archive| drop(product.run(&format!("import {archive}"))));
        assert_eq!(
            People::of(&product.run("export --all --format json").out).each("name"),
            "ada=New bo=Bo cy=Cy"
        );
        assert_eq!(product.crawl("--offline").each("hops"), "ada=0 bo=1");
        assert!(
            product
                .run(&format!("import {order}"))
                .err
                .contains("nothing new")
        );
    }
}

#[test]
fn a_damaged_record_is_counted_and_skipped() {
    let records = ["ada", "bo", "cy"].map(|name| page(name, "2026-01-01", &card(name)));
    let (mut plain, mut zipped) = (records.clone(), records.map(gzip));
    plain[1] = String::from_utf8_lossy(&plain[1])
        .replacen("Content-Length: ", "Content-Length: 1", 1)
        .into();
    zipped[1][40] ^= 0xff;
    for archive in [plain, zipped] {
        let product = Product::on(&Web::new());
        product.write("web.warc", archive.concat());
        product.write("page.html", "<p>");
        let said = product.fail("import page.html web.warc", 1);
        assert!(
            said.contains("skipped 1 damaged record")
                && said.contains("page.html: it is not a WARC file"),
            "{said}"
        );
        assert_eq!(
            People::of(&product.run("export --all --format json").out).each("hops"),
            "ada=null cy=null"
        );
    }
}

#[test]
fn a_revisit_gets_its_body_from_any_archive_and_its_links_from_its_own_url() {
    let revisit = |short: &str, original: &str| {
        let fields = format!("revisit\r\nWARC-Refers-To-Target-URI: {}", url(original));
        let record = String::from_utf8(page(short, "2026-02-01", "")).unwrap();
        record.replacen("response", &fields, 1)
    };
    let mut wacz = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    wacz.start_file(
        "archive/data.warc",
        zip::write::SimpleFileOptions::default(),
    )
    .unwrap();
    let original = page(
        "old/home",
        "2026-01-01",
        &(card("Ada") + "<a rel=friend href=~bo></a>"),
    );
    std::io::Write::write_all(&mut wacz, &original).unwrap();

    let product = Product::on(&Web::new());
    product.write("a.wacz", wacz.finish().unwrap().into_inner());
    product.write(
        "b.warc",
        revisit("ada", "old/home") + &revisit("cy", "lost"),
    );
    assert!(
        product
            .run("import a.wacz b.warc")
            .err
            .contains("1 revisit record")
    );
    assert_eq!(
        product.crawl("--offline").each("name"),
        "ada=Ada ada/~bo=null"
    );
}
