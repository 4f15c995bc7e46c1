//! Crawling again, through outages, portals and real changes.

use std::io::Write;

use crate::product::*;
use crate::web::*;

const REFRESH: &str = "--max-age 0s";

fn chain() -> Web {
    let web = Web::new();
    web.page("ada", card("Ada") + &links("friend", "bo"))
        .page("bo", card("Bo") + &links("friend", "cy"))
        .page("cy", card("Cy"))
        .page("portal/login", "<title>Log in</title>");
    web
}

/// Answers that say nothing of the page that was asked for.
fn outages() -> Vec<Vec<u8>> {
    let refresh = |to| format!("<meta http-equiv=refresh content='0;{to}'>");
    vec![
        response(503, "", ""),
        response(403, "", card("Firewall")),
        response(202, "", card("Wait")),
        response(200, "SG-Captcha: challenge", ""),
        response(200, "", refresh("/.well-known/sgcaptcha/?y=ipr:192.0.2.7")),
        response(307, "Location: /.within.website/?redir=192.0.2.7", ""),
        response(200, "", "<script>sucuri_cloudproxy_js=''</script>"),
        response(200, "Content-Encoding: gzip", "not gzip"),
        response(200, "", "<title>Back soon</title>"),
        response(200, "Content-Type: text/plain", "Back soon"),
        response(302, "Location: http://portal.example/login", ""),
        response(200, "", refresh("http://portal.example/login")),
        response(302, "Location: /missing", ""),
    ]
}

#[test]
fn through_any_outage_a_person_is_stale_and_the_next_run_mends_it() {
    let product = Product::on(&chain());
    let healthy = product.crawl("");
    for (number, outage) in outages().into_iter().enumerate() {
        product.web.raw("bo", outage);
        let people = product.crawl(REFRESH);
        assert_eq!(people.each("status"), "ada=ok bo=stale cy=ok", "{number}");
        for field in ["cause", "last_seen", "failing_since"] {
            assert!(people.0["bo"][field].is_string(), "{number} {field}");
        }
        assert!(
            !product.holds("192.0.2.7") && !product.holds("login"),
            "{number}"
        );

        product.web.page("bo", card("Bo") + &links("friend", "cy"));
        assert_eq!(product.crawl(""), healthy, "{number}");
    }
}

#[test]
fn a_portal_does_not_replace_a_redirect_a_list_or_robots_rules() {
    let web = chain();
    let opml =
        "<opml><outline htmlUrl='http://old.example/'/><outline htmlUrl='http://dee.example/'/>";
    web.page("ada", "<link rel=blogroll href=/roll>")
        .file("ada/roll", "text/xml", opml)
        .raw("old", response(301, "Location: http://cy.example/", ""))
        .page("dee/robots.txt", "<title>Log in</title>");
    let product = Product::on(&web);
    product.crawl("");

    web.page("ada/roll", "Log in").page("old", "Log in");
    web.file("dee/robots.txt", "text/plain", "User-agent: *\nDisallow: /");
    assert_eq!(
        product.crawl(REFRESH).each("status"),
        "ada=ok cy=ok dee=robots"
    );
}

#[test]
fn a_move_behind_a_temporary_redirect_is_believed_at_once() {
    let product = Product::on(&chain());
    product.crawl("");
    product
        .web
        .raw("bo", response(302, "Location: /new/", ""))
        .page("bo/new/", card("Bo"));
    assert_eq!(product.crawl(REFRESH).each("status"), "ada=ok bo/new=ok");
}

#[test]
fn a_clear_no_erases_the_page_and_its_subpages_until_it_is_lifted() {
    let home = card("Bo Okafor") + "<a href=/about>About</a><a href=/links>Links</a>";
    let opt_out = |directive| response(200, &format!("ETag: 1\nX-Robots-Tag: {directive}"), &home);
    for no in [
        response(401, "", ""),
        response(404, "", ""),
        response(451, "", ""),
        opt_out("none"),
    ] {
        let web = chain();
        let whole = response(200, "ETag: 1", &home);
        let answer_whole = move |request: &Request, stream: &mut std::net::TcpStream| {
            if request.head.contains("if-none-match") {
                return stream.write_all(&response(304, "", ""));
            }
            stream.write_all(&whole)
        };
        web.handle("bo", answer_whole.clone())
            .page("bo/about", card("Bo Okafor"))
            .page("bo/links", links("", "cy"));
        let product = Product::on(&web);
        let healthy = product.crawl("");
        product.crawl("");

        web.raw("bo", no);
        assert_eq!(product.crawl(REFRESH).each("hops"), "ada=0 bo=1");
        assert!(!product.holds("Okafor") && !product.holds("bo.example/about"));

        web.handle("bo", answer_whole);
        assert_eq!(product.crawl(REFRESH), healthy);
    }
}

#[test]
fn a_robots_ban_that_is_lifted_ends_at_the_next_refresh() {
    let web = chain();
    web.file("bo/robots.txt", "text/plain", "User-agent: *\nDisallow: /");
    let product = Product::on(&web);
    assert_eq!(product.crawl("").each("status"), "ada=ok bo=robots");
    web.file("bo/robots.txt", "text/plain", "");
    assert_eq!(product.crawl(REFRESH).each("status"), "ada=ok bo=ok cy=ok");
}

fn capture(page: &str, year: u32, answer: &[u8]) -> Vec<u8> {
    let head = format!(
        "WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {}\r\n\
         WARC-Date: {year}-01-01T00:00:00Z\r\nContent-Length: {}\r\n\r\n",
        url(page),
        answer.len()
    );
    [head.as_bytes(), answer, b"\r\n\r\n"].concat()
}

#[test]
fn an_archive_does_not_outrank_robots_rules_good_pages_or_the_clock() {
    let web = chain();
    web.file("cy/robots.txt", "text/plain", "User-agent: *\nDisallow: /");
    let product = Product::on(&web);
    let bo = card("Bo Archived") + &links("friend", "cy");
    let captures = [
        capture("ada", 2999, &response(200, "", card("Ada Future"))),
        capture("bo", 2020, &response(200, "", bo)),
        capture(
            "bo",
            2021,
            &response(200, "Content-Encoding: zstd", b"\x28\xb5\x2f\xfdx"),
        ),
        capture(
            "bo",
            2022,
            &response(200, "Content-Encoding: gzip", &gzip("x")[..11]),
        ),
        capture("cy", 2020, &response(200, "", card("Cy"))),
    ];
    product.write("a.warc", captures.concat());
    product.run("import a.warc");
    let expected = "ada=Ada bo=Bo Archived cy=null";
    assert_eq!(product.crawl("--max-age 500y").each("name"), expected);

    product.write(
        "b.warc",
        capture("cy", 2999, &response(200, "", card("Cy"))),
    );
    product.run("import b.warc");
    assert_eq!(product.crawl("--max-age 500y").each("name"), expected);
}

#[test]
fn a_run_that_reads_no_seed_leaves_the_earlier_crawl() {
    let product = Product::on(&chain());
    let healthy = product.crawl("");
    assert!(
        product
            .fail("--seed http://aad.example --delay 0", 1)
            .contains("404")
    );
    assert_eq!(
        People::of(&product.run("resume --format json").out),
        healthy
    );

    product.web.raw("ada", response(503, "", ""));
    assert!(
        product
            .fail(&format!("{CRAWL} {REFRESH} --force"), 1)
            .contains("503")
    );
    assert_eq!(product.crawl("--offline").each("hops"), "ada=0 bo=1 cy=2");
}

/// Ada, and twenty friends on her page of links.
fn many_friends() -> (Product, Vec<String>) {
    let friends: Vec<String> = (0..20).map(|n| format!("f{n}")).collect();
    let web = Web::new();
    web.page("ada", card("Ada") + "<a href=/links>Links</a>")
        .page("ada/links", links("friend", &friends.join(" ")));
    for friend in &friends {
        web.page(friend, card(friend));
    }
    let product = Product::on(&web);
    product.run(&format!("{CRAWL} -o out"));
    (product, friends)
}

#[test]
fn a_run_that_loses_most_people_or_hosts_fails_until_it_is_forced() {
    for is_network_down in [false, true] {
        let (product, friends) = many_friends();
        let out = || std::fs::read(product.path("out")).unwrap();
        let good = out();
        let mut cause = "20 on http://ada.example/links";
        if is_network_down {
            cause = "11 of the 21 hosts";
            for friend in &friends[..11] {
                product.web.cut(friend, b"");
            }
        } else {
            product.web.raw("ada/links", response(404, "", ""));
        }
        let refresh = format!("{CRAWL} {REFRESH} -o out");
        for _ in 0..2 {
            assert!(product.fail(&refresh, 1).contains(cause));
        }
        assert!(out() == good && product.run("changes").out.is_empty());
        assert!(product.run("status").out.contains(cause));
        product.run(&format!("{refresh} --force"));
        assert!(out() != good);
        product.run(&refresh);
    }
}

#[test]
fn changes_outlasts_runs_that_change_nothing_or_are_of_another_circle() {
    let product = Product::on(&chain());
    let changes = || {
        let table = product.run("changes").out;
        let rows = table.lines().skip(1);
        rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
    };
    product.crawl("");
    product
        .web
        .page("bo", card("Bo") + &links("friend", "cy ada"))
        .raw("cy", response(410, "", ""));
    product.crawl(REFRESH);
    let expected = [
        "Bo http://bo.example/ now links to http://ada.example/ on http://bo.example/",
        "http://cy.example/ died HTTP 410 Gone",
    ];
    for flags in ["", "--max-pages 1", "--depth 0", REFRESH] {
        product.crawl(flags);
        product.crawl("");
        assert_eq!(changes(), expected, "{flags}");
    }
    product
        .web
        .page("bo", card("Bo") + &links("friend", "cy"))
        .page("cy", card("Cy"));
    product.crawl(REFRESH);
    let expected = [
        "Bo http://bo.example/ no longer links to http://ada.example/ the link is gone from their pages",
        "Cy http://cy.example/ came back their page can be read again",
    ];
    assert_eq!(changes(), expected);
}

#[test]
fn the_allow_list_has_only_sites_that_are_still_theirs() {
    let web = chain();
    web.page("ada", links("friend", "bo dead cut a.spam"))
        .cut("cut", b"");
    let product = Product::on(&web);
    let people = product.crawl("--exclude spam.example --depth 1");
    assert_eq!(people.0["a.spam"]["cause"], "excluded");
    assert_eq!(
        product.run("export --format sites").out,
        "http://ada.example/\nhttp://bo.example/\n"
    );
}

const PLACES: [&str; 10] = [
    "bo", "bo/about", "bo/links", "cy", "cy/about", "dee", "old", "s/@bo", "s/@cy", "eve",
];

/// Something that a page may really have become.
fn any_answer(random: &mut fastrand::Rng) -> Vec<u8> {
    let mut some = |most| -> String {
        let count = random.usize(..=most);
        let places: Vec<_> = (0..count)
            .map(|_| PLACES[random.usize(..PLACES.len())])
            .collect();
        places.join(" ")
    };
    let body = links("friend", &some(2)) + &links("me", &some(2)) + &links("", &some(3));
    let name = card(["Bo", "Cy", "Dee"][random.usize(..3)]);
    let moved = format!("Location: {}", url(PLACES[random.usize(..PLACES.len())]));
    match random.u8(..12) {
        0 => response(404, "", ""),
        1 => response(301, &moved, ""),
        2 => response(200, "", ""),
        3 => response(200, "X-Robots-Tag: noindex", name + &body),
        4 => response(200, "X-Robots-Tag: nofollow", name + &body),
        5..8 => response(200, "", body),
        _ => response(200, "", name + &body),
    }
}

#[test]
fn any_history_of_changes_and_outages_ends_in_the_circle_of_a_fresh_crawl() {
    let outages = outages();
    for seed in 0..12 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let web = chain();
        web.page("ada", links("friend", "bo cy old s/@cy"));
        let product = Product::on(&web);
        let mut truth = PLACES.map(|_| any_answer(random));
        for _ in 0..5 {
            for (place, answer) in PLACES.iter().zip(&mut truth) {
                match random.u8(..4) {
                    0 => *answer = any_answer(random),
                    1 => {
                        web.raw(place, outages[random.usize(..outages.len())].clone());
                        continue;
                    }
                    _ => {}
                }
                web.raw(place, answer.clone());
            }
            product.crawl(&format!("{REFRESH} --depth {}", random.u8(1..4)));
        }
        for (place, answer) in PLACES.iter().zip(truth) {
            web.raw(place, answer);
        }
        // `--force` stands in for the day that a page which is really empty is doubted for.
        let refreshed = product.crawl(&format!("{REFRESH} --depth 3 --force"));
        let fresh = Product::on(&web).crawl("--depth 3");
        assert_eq!(refreshed, fresh, "seed {seed}");
    }
}

#[test]
fn a_move_to_a_host_that_is_down_is_an_outage() {
    let product = Product::on(&chain());
    product.crawl("");
    product
        .web
        .raw("bo", response(301, "Location: http://new.example/", ""));
    product.web.raw("new", response(503, "", ""));
    assert_eq!(
        product.crawl(REFRESH).each("status"),
        "ada=ok bo=stale cy=ok"
    );
}

#[test]
fn a_first_visit_that_is_sent_to_a_challenge_is_made_again() {
    let product = Product::on(&chain());
    product.web.raw("bo", response(302, "Location: /check", ""));
    product.web.raw("bo/check", response(202, "", ""));
    assert_eq!(product.crawl("").each("status"), "ada=ok bo=unreachable");
    product.web.page("bo", card("Bo"));
    assert_eq!(product.crawl("").each("status"), "ada=ok bo=ok");
}

#[test]
fn a_run_that_read_no_seed_is_remembered_and_its_pages_are_not_trusted() {
    let product = Product::on(&chain());
    product.crawl("");
    product.web.raw("ada", response(404, "", ""));
    product.fail(&format!("{CRAWL} {REFRESH}"), 1);
    assert!(product.run("export").err.contains("the last run failed"));
    product
        .web
        .page("ada", card("Ada") + &links("friend", "bo"));
    assert_eq!(product.crawl("").each("status"), "ada=ok bo=ok cy=ok");
}

#[test]
fn a_challenge_page_is_neither_robots_rules_nor_a_page_to_extract() {
    let product = Product::on(&chain());
    let challenge = "<title>Just a moment...</title>";
    product.web.raw(
        "bo/robots.txt",
        response(403, "Content-Type: text/html", challenge),
    );
    assert_eq!(product.crawl("").each("status"), "ada=ok bo=unreachable");
    product.web.page("cy", challenge);
    assert!(
        product
            .fail("extract http://cy.example/", 1)
            .contains("challenge")
    );
}

#[test]
fn no_command_replaces_a_file_after_a_crawl_that_read_nobody() {
    let product = Product::on(&Web::new());
    product.fail(CRAWL, 1);
    for command in ["export --all -o out.csv", "query ASK{} -o out.json"] {
        assert!(
            product.fail(command, 1).contains("left as it is"),
            "{command}"
        );
    }
}
