//! `--sweep`.

use std::time::{Duration, Instant};

use crate::product::*;
use crate::web::*;

const CRAWL_DELAY: Duration = Duration::from_millis(200);

fn plain_links(hrefs: &str) -> String {
    hrefs
        .split_whitespace()
        .map(|href| format!("<a href='{href}'></a>"))
        .collect()
}

/// Ada's home page, with these links.
fn site(hrefs: &str) -> Web {
    let web = Web::new();
    web.page("ada", card("Ada") + &plain_links(hrefs));
    web
}

fn blog() -> Web {
    let posts = "/2026/1 /2026/2 /2026/3 /2026/4 /2026/5 /2026/6";
    let web = site(&format!("{posts} /secret /~bo/ //eve.example/ /tag/bees"));
    let robots = format!(
        "User-agent: *\nDisallow: /secret\nCrawl-delay: {}",
        CRAWL_DELAY.as_secs_f32()
    );
    web.file("ada/robots.txt", "text/plain", &robots);
    web.page(
        "ada/2026/6",
        links("friend", "cy") + "<p class=h-event><b class=p-name>Fair</b>",
    );
    web.page("cy", card("Cy") + &plain_links("/post"));
    web.page("cy/post", links("kin", "dee"));
    web
}

/// The paths that were asked of Ada's host, in order, but for the home page and robots.txt.
fn swept_paths(web: &Web) -> Vec<String> {
    web.log()
        .iter()
        .filter_map(|request| request.url.strip_prefix("http://ada.example"))
        .filter(|path| !matches!(*path, "/" | "/robots.txt"))
        .map(String::from)
        .collect()
}

#[test]
fn a_sweep_finds_friends_in_posts_within_robots_rules_and_pacing() {
    let web = blog();
    let began = Instant::now();
    let product = Product::on(&web);
    let people = product.crawl("--sweep 4");
    assert_eq!(people.each("hops"), "ada=0 cy=1 dee=2");
    assert!(product.run("events").out.contains("Fair"));
    // `/secret` takes the first of the four places, though robots.txt forbids it.
    assert_eq!(swept_paths(&web), ["/2026/6", "/2026/5", "/2026/4"]);
    assert_eq!(web.hits("eve"), 0);
    let (_, requests_to_ada) = web.span("ada");
    let last_request = &web.requests("ada/2026/4")[0];
    assert!(last_request.time - began >= (requests_to_ada - 1) * CRAWL_DELAY);

    let requests = web.log().len();
    assert_eq!(product.crawl("--sweep 4"), people);
    assert_eq!(web.log().len(), requests);
    assert_eq!(product.crawl("").each("hops"), "ada=0");
}

#[test]
#[cfg(unix)]
fn an_interrupted_sweep_goes_on_where_it_was() {
    let product = Product::on(&blog());
    let running = product.start(&format!("{CRAWL} --sweep 7"));
    wait_until(|| product.web.hits("ada/2026/4") > 0);
    assert_eq!(running.interrupt(), Some(130));
    assert_eq!(
        product.crawl("--sweep 7"),
        Product::on(&blog()).crawl("--sweep 7")
    );
    assert_eq!(product.web.hits("ada/2026/6"), 1);
}

#[test]
fn a_killed_sweep_goes_on_where_it_was() {
    let product = Product::on(&blog());
    let running = product.start(&format!("{CRAWL} --sweep 7"));
    wait_until(|| product.web.hits("ada/2026/3") > 0);
    drop(running);
    assert_eq!(product.crawl("--sweep 7").each("hops"), "ada=0 cy=1 dee=2");
    assert_eq!(product.web.hits("ada/2026/6"), 1);
    assert_eq!(product.web.hits("ada/2026/1"), 1);
}

#[test]
fn the_nearest_pages_come_first_then_posts_then_the_newest() {
    let web = site("/2024/a /tag/bees /2025/b");
    web.page("ada/2025/b", plain_links("/ /2024/a /2025/b /2026/c d"));
    web.page("ada/tag/bees", plain_links("/2027/e"));
    Product::on(&web).crawl("--sweep 5");
    assert_eq!(
        swept_paths(&web),
        ["/2025/b", "/2024/a", "/tag/bees", "/2026/c", "/2025/d"]
    );
}

#[test]
fn spider_makes_no_request_of_its_own() {
    let web = site("/post");
    web.page("ada/post", plain_links("/beyond-the-limit"));
    Product::on(&web).crawl("--sweep 1");
    assert_eq!(swept_paths(&web), ["/post"]);
    assert_eq!(web.hits("ada/robots.txt"), 1);
    for request in web.log() {
        assert!(request.head.contains("user-agent: xfn-crawl"));
    }
}

/// With a limit this large, a step has more pages than spider gets at once.
#[test]
fn a_large_sweep_reads_each_page_once() {
    let mut paths: Vec<String> = (0..40).map(|number| format!("/post?id={number}")).collect();
    let web = site(&paths.join(" "));
    for number in 0..40 {
        let reply = format!("/reply/{number}");
        web.page(&format!("ada/post?id={number}"), plain_links(&reply));
        paths.push(reply);
    }
    Product::on(&web).crawl("--sweep 1000");
    let mut swept = swept_paths(&web);
    swept.sort();
    paths.sort();
    assert_eq!(swept, paths);
}

#[test]
fn paths_that_differ_only_in_case_are_both_read() {
    let web = site("/a /b");
    web.page("ada/a", plain_links("/Bees"));
    web.page("ada/b", plain_links("/bees"));
    Product::on(&web).crawl("--sweep 100");
    assert_eq!([web.hits("ada/Bees"), web.hits("ada/bees")], [1, 1]);
}

#[test]
fn a_sweep_stays_under_the_home_page() {
    let web = site("");
    web.page("ada", card("Ada") + &links("friend", "host/bo/"));
    let hrefs = "post /cy/post / /bo/index.html //eve.example/bo/post";
    web.page("host/bo/", card("Bo") + &plain_links(hrefs));
    Product::on(&web).crawl("--sweep 9");
    assert_eq!(web.hits("host/bo/post"), 1);
    for page in ["host/cy/post", "host", "host/bo/index.html", "eve/bo/post"] {
        assert_eq!(web.hits(page), 0, "{page}");
    }
}

#[test]
fn excluded_forgotten_and_very_deep_pages_take_no_place() {
    let deep = "/x".repeat(26);
    let web = site(&format!("/a /drafts/b /guest/c {deep}"));
    let product = Product::on(&web);
    product.crawl("");
    product.fail("forget ada.example/guest/c", 1);
    product.crawl("--sweep 1 --exclude '*/drafts/*'");
    assert_eq!(swept_paths(&web), ["/a"]);
}

#[test]
fn no_link_is_followed_from_a_nofollow_page_or_an_error_page() {
    let web = site("/meta /header /gone");
    let link = plain_links("/hidden");
    web.page(
        "ada/meta",
        format!("<meta name=robots content=nofollow>{link}"),
    );
    web.raw("ada/header", response(200, "X-Robots-Tag: nofollow", &link));
    web.raw("ada/gone", response(404, "", &link));
    Product::on(&web).crawl("--sweep 9");
    assert_eq!(swept_paths(&web), ["/meta", "/header", "/gone"]);
}

#[test]
fn a_redirect_is_followed_within_the_site() {
    let web = site("/post /out");
    web.raw("ada/post", response(301, "Location: /post/", ""));
    web.raw("ada/out", response(302, "Location: //eve.example/", ""));
    web.page("ada/post/", links("friend", "cy"));
    let people = Product::on(&web).crawl("--sweep 9");
    assert_eq!(people.each("hops"), "ada=0 cy=1");
    assert_eq!(swept_paths(&web), ["/post", "/out", "/post/"]);
    assert_eq!(web.hits("eve"), 0);
}

#[test]
fn a_silent_host_leaves_the_step_for_the_next_run() {
    let web = site("/1 /2 /3");
    web.handle("ada/2", |_, _| Ok(()));
    let product = Product::on(&web);
    product.crawl("--sweep 9 --timeout 1");
    assert_eq!(swept_paths(&web), ["/3", "/2"]);

    web.page("ada/2", links("friend", "cy"));
    assert_eq!(product.crawl("--sweep 9").each("hops"), "ada=0 cy=1");
    assert_eq!(swept_paths(&web), ["/3", "/2", "/2", "/1"]);
}

#[test]
fn a_host_that_puts_us_off_leaves_the_step_for_the_next_run() {
    let web = site("/1 /2 /3");
    web.raw("ada/3", response(429, "Retry-After: 3600", ""));
    let product = Product::on(&web);
    for _ in 0..2 {
        let told = product.run(&format!("{CRAWL} --sweep 9 --verbose")).err;
        assert!(told.contains(&url("ada/2")), "{told}");
        assert!(!told.contains(&url("ada/1")), "{told}");
    }
    assert_eq!(swept_paths(&web), ["/3"]);
}

/// A limit on the size of files fails writes part way, as a full disk does.
#[test]
#[cfg(unix)]
fn a_full_disk_stops_the_sweep_and_the_same_command_resumes() {
    let paths: Vec<String> = (0..200).map(|number| format!("/{number}")).collect();
    let web = site(&paths.join(" "));
    web.page("ada/0", links("friend", "cy"));
    let product = Product::on(&web);
    let script = format!("trap '' XFSZ; ulimit -f 40; exec {BINARY} {CRAWL} --sweep 200");
    let mut limited = product.program("sh");
    limited.args(["-c", &script]);
    assert!(product.expect(limited, 1).err.contains("pages.journal"));
    assert_eq!(product.crawl("--sweep 200").each("hops"), "ada=0 cy=1");
}
