//! Stopping, being killed, running again, and forgetting.

use std::io::Write;
use std::time::Duration;

use crate::product::*;
use crate::web::*;

/// `KILLS=200` makes this the long test.
fn kills() -> usize {
    std::env::var("KILLS").map_or(12, |kills| kills.parse().unwrap())
}

#[test]
fn kills_at_random_moments_give_the_same_bytes() {
    let web = Web::society(120, Duration::from_millis(10));
    let crawl = format!("{CRAWL} --depth 9 --concurrency 4");
    let (unbroken, random) = (Product::on(&web), &mut fastrand::Rng::with_seed(1));
    let began = std::time::Instant::now();
    let (whole, time) = (unbroken.run(&crawl).out, began.elapsed());
    unbroken.run("forget p4.example");
    let without = unbroken.run(&crawl).out;
    assert!(whole.contains("Person 4\"") && !without.contains("Person 4\""));

    // Each round kills a first crawl, a refresh that ends in compaction, and `forget`, twice each.
    for _ in 0..kills().div_ceil(6) {
        let product = Product::on(&web);
        let mut kill = |line: &str, within: Duration| {
            let _running = product.start(line);
            std::thread::sleep(within.mul_f32(random.f32().powi(2)));
        };
        (0..2).for_each(|_| kill(&crawl, time / 2));
        assert_eq!(product.run(&crawl).out, whole);
        (0..2).for_each(|_| kill(&format!("{crawl} --max-age 0s"), time));
        assert_eq!(product.run(&crawl).out, whole);
        (0..2).for_each(|_| kill("forget p4.example", time / 4));
        let either = product.run(&crawl).out;
        assert!(either == whole || either == without);
        product.run("forget p4.example");
        assert_eq!(product.run(&crawl).out, without);
    }
}

#[test]
#[cfg(unix)]
fn readers_work_during_a_crawl_and_ctrl_c_loses_nothing() {
    let web = Web::new();
    web.page("ada", card("Ada") + &links("friend", "bo"))
        .handle("bo", |_, _| Ok(()));
    let product = Product::on(&web);
    let running = product.start(CRAWL);
    wait_until(|| web.hits("bo") > 0 && product.run("export --format json").out.contains("Ada"));
    assert!(
        product.run("status").out.contains("is running")
            && product.fail(CRAWL, 1).contains("in use")
    );
    assert_eq!(running.interrupt(), Some(130));
    assert_eq!(
        People::of(&product.run("export --format json").out).each("status"),
        "ada=ok bo=pending"
    );
    web.page("bo", card("Bo"));
    assert_eq!(
        People::of(&product.run("resume --format json").out).each("name"),
        "ada=Ada bo=Bo"
    );
    assert_eq!(web.hits("ada"), 1);
}

#[test]
fn a_budget_counts_stored_pages_and_a_larger_one_continues() {
    let web = Web::new();
    web.page("ada", links("friend", "bo cy dee eve"));
    let product = Product::on(&web);
    for _ in 0..2 {
        let done = product.run(&format!("{CRAWL} --max-pages 3 --exclude '*//bo.*'"));
        assert_eq!(
            People::of(&done.out).each("status"),
            "ada=ok bo=pending cy=gone dee=gone eve=pending"
        );
        assert!(done.err.contains("--max-pages"));
    }
    assert_eq!(
        product
            .crawl("--max-pages 5")
            .each("status")
            .matches("gone")
            .count(),
        4
    );
    assert_eq!(web.log().len(), 10);
}

#[test]
fn a_refresh_is_conditional_and_changes_tells_what_differs() {
    let web = Web::new();
    web.page("ada", links("friend", "bo cy dee eve"))
        .page("bo", card("Bo") + &links("me", "social/@bo"))
        .page("social/@bo", links("me", "bo"));
    web.handle("cy", |request, stream| {
        stream.write_all(&response(
            if request.head.contains("if-none-match: \"1\"") {
                304
            } else {
                200
            },
            "ETag: \"1\"",
            if request.head.contains("if-none") {
                String::new()
            } else {
                card("Cy")
            },
        ))
    });
    web.page("dee", card("Dee")).page("eve", card("Eve"));
    let product = Product::on(&web);
    product.crawl("");
    web.page("ada", links("friend", "bo cy dee flo"))
        .page("social/@bo", card("Bo"))
        .raw("dee", response(301, "Location: http://new.example/", ""))
        .page("new", card("Dee"));
    assert_eq!(
        product.crawl("--max-age 0s").each("name"),
        "ada=null bo=Bo cy=Cy flo=null new=Dee"
    );
    assert!(web.requests("cy")[1].head.contains("if-none-match"));
    let changes: Vec<serde_json::Value> =
        serde_json::from_str(&product.run("changes --format json").out).unwrap();
    let told: Vec<_> = changes
        .iter()
        .map(|change| format!("{} {}", change["change"], change["homepage"]).replace('"', ""))
        .collect();
    assert_eq!(
        told,
        [
            "joined http://flo.example/",
            "left http://eve.example/",
            "moved http://new.example/",
            "lost-profile http://bo.example/"
        ]
    );
}

#[test]
fn forget_leaves_no_trace_in_any_file() {
    let web = Web::new();
    web.page(
        "ada",
        "<a rel=friend href=http://old.example/>Bo Okafor</a><link rel=blogroll href=/roll>",
    );
    web.file(
        "ada/roll",
        "text/xml",
        "<opml><outline text=Okafor htmlUrl='http://bo.example/'/><outline htmlUrl='http://cy.example/'/>",
    );
    web.raw("old", response(301, "Location: http://bo.example/", ""))
        .page("social/@okafor", links("me", "bo"));
    web.page(
        "bo",
        card("Bo Okafor")
            + &links("me", "social/@okafor")
            + "<link rel=alternate type=application/rss+xml href=/rss>",
    );
    let product = Product::on(&web);
    product.write(
        ".xfn-crawl/overrides.txt",
        "different bo.example cy.example\ndifferent ada.example cy.example\n",
    );
    product.crawl("");
    product.crawl("--seed http://bo.example/");
    product.run("forget social.example/@Okafor");
    for _ in 0..2 {
        for (file, bytes) in product.files(".") {
            let text = String::from_utf8_lossy(&bytes).to_lowercase();
            assert!(
                !["okafor", "bo.example", "old.example"]
                    .iter()
                    .any(|trace| text.contains(trace)),
                "{file:?}"
            );
        }
        assert_eq!(product.crawl("--max-age 0s").each("hops"), "ada=0 cy=1");
    }
    assert_eq!(web.hits("bo"), 1);
}

#[test]
fn forget_takes_their_posts_and_feeds_and_spares_their_neighbours() {
    let web = Web::new();
    web.page(
        "ada",
        links("friend", "host host/cy/ host/post") + "<link rel=blogroll href=/roll>",
    )
    .page("host", card("Bo"))
    .page("host/cy/", card("Cy"));
    web.file(
        "ada/roll",
        "text/xml",
        "<opml><outline text=Okafor xmlUrl='http://feeds.example/1'/>",
    );
    web.file(
        "feeds/1",
        "text/xml",
        "<rss><channel><link>http://host.example/</link></channel></rss>",
    );
    let product = Product::on(&web);
    product.crawl("");
    product.run("forget host.example");
    assert!(
        !product
            .files(".")
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains("Okafor"))
    );
    assert_eq!(product.crawl("").each("hops"), "ada=0 host/cy=1");
    assert!(
        product
            .fail("verify http://host.example", 1)
            .contains("forgotten")
            && web.hits("host") == 1
    );
}
