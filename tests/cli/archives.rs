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

#[test]
fn shards_merge_to_one_import_less_what_the_target_refuses() {
    let records = [
        page("ada", "2020-01-01", &card("Old")),
        page(
            "ada",
            "2026-01-01",
            &(card("Ada") + "<a href=/roll>Blogroll</a>"),
        ),
        page("ada/roll", "2025-01-01", "<a href=//bo.example>Bo</a>"),
        page("bo", "2026-01-01", &card("Bo")),
        page("news/2026/05/a-story", "2026-01-01", &card("Reporter")),
        page("news/weather", "2026-01-01", "<title>Rain</title>"),
    ];
    let product = Product::on(&Web::new());
    product.write("all.warc", records.concat());
    product.run("import all.warc --state whole");
    for (shard, record) in records.iter().enumerate() {
        product.write("part", gzip(record));
        let mut import = product.command(&format!("import - --people --state s{shard}"));
        import.stdin(std::fs::File::open(product.path("part")).unwrap());
        product.expect(import, 0);
    }
    let links = |state: &str| {
        product
            .run(&format!("export --all --format links --state {state}"))
            .out
    };
    let row = "http://ada.example/,http://bo.example/,blogroll,http://ada.example/roll,2025-01-01T00:00:00Z";
    assert_eq!(
        links("whole"),
        format!("source,target,ties,page,seen\n{row}\n")
    );
    for (state, shards) in [("a", "s0 s1 s2 s3 s4 s5"), ("b", "s3 s2 s1 s0 s1 a")] {
        product.run(&format!("import {shards} --state {state}"));
        assert_eq!(links(state), links("whole"));
    }
    let holds = |state, text: &[u8]| {
        product
            .files(state)
            .values()
            .any(|bytes| memchr::memmem::find(bytes, text).is_some())
    };
    assert!(holds("whole", b"news.example") && !holds("a", b"news.example"));
    assert!(
        product
            .run("why --all bo.example --state a")
            .out
            .contains("listed by 1 person")
    );

    product.write("c/overrides.txt", "block ada.example");
    product.run("import s3 --state c");
    product.run("forget bo.example --state c");
    product.run("import a --state c");
    assert!(!holds("c", b"Ada") && !holds("c", b"bo.example"));
}

#[test]
fn files_with_no_pages_and_newer_states_are_refused_by_name() {
    let product = Product::on(&Web::new());
    let of_type = |kind, block| {
        String::from_utf8(record("ada", "2026-01-01", block))
            .unwrap()
            .replacen("response", kind, 1)
    };
    let info = gzip(of_type("warcinfo", b""));
    product.write(
        "wat",
        [
            info.clone(),
            gzip(of_type("metadata", br#"{"Envelope":{}}"#)),
        ]
        .concat(),
    );
    product.write("wet", [info, gzip(of_type("conversion", b"Text"))].concat());
    product.write("arc", "filedesc://a.arc 0.0.0.0");
    product.write("a.warc", page("ada", "2026-01-01", ""));
    product.run("import a.warc --state newer");
    let mut journal = std::fs::read(product.path("newer/pages.journal")).unwrap();
    let format = journal.iter().position(|&byte| byte == 2).unwrap();
    journal[format] = 99;
    // The format and an ID end the header, before its checksum.
    let end = format + 12;
    let checksum = crc32fast::hash(&journal[..end]);
    journal[end..end + 4].copy_from_slice(&checksum.to_le_bytes());
    product.write("newer/pages.journal", journal);
    let said = product.fail("import wat wet arc newer", 1);
    for cause in [
        "wat: it is a WAT",
        "wet: it is a WET",
        "arc: it is an ARC",
        "format 99",
    ] {
        assert!(said.contains(cause), "{said}");
    }
}
