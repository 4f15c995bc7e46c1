//! The circle that a finished crawl saves.

use std::fs;
use std::time::SystemTime;

use crate::product::*;
use crate::web::*;

const SAVED: &str = ".xfn-crawl/circle.bin";

fn crawled() -> Product {
    let web = Web::new();
    web.page("ada", card("Ada") + &links("friend", "bo cy"))
        .page("bo", card("Bo Okafor") + &links("friend", "dee"))
        .page("cy", card("Cy"))
        .page("dee", card("Dee"));
    let product = Product::on(&web);
    product.crawl("");
    product
}

fn hops(product: &Product) -> String {
    People::of(&product.run("export --format json").out).each("hops")
}

fn modified(product: &Product, name: &str) -> SystemTime {
    product.path(name).metadata().unwrap().modified().unwrap()
}

#[test]
fn readers_answer_from_it_without_reading_a_page() {
    let product = crawled();
    let before = product.run("export --format nquads").out;

    // The journal keeps its header, length and time, and loses every page.
    let journal = ".xfn-crawl/pages.journal";
    let time = modified(&product, journal);
    let mut bytes = fs::read(product.path(journal)).unwrap();
    bytes[32..].fill(0);
    product.write(journal, bytes);
    let file = fs::File::options().write(true).open(product.path(journal));
    file.unwrap().set_modified(time).unwrap();

    assert_eq!(product.run("export --format nquads").out, before);
    assert!(product.run("why dee.example").out.contains("Bo Okafor"));
}

#[test]
fn it_is_built_again_when_the_overrides_settings_or_pages_change() {
    let product = crawled();
    assert_eq!(hops(&product), "ada=0 bo=1 cy=1 dee=2");

    product.write(
        ".xfn-crawl/overrides.txt",
        "same http://ada.example http://bo.example",
    );
    assert_eq!(hops(&product), "bo=0 cy=1 dee=1");
    // The reader has saved what it built.
    let saved = modified(&product, SAVED);
    assert_eq!(hops(&product), "bo=0 cy=1 dee=1");
    assert_eq!(modified(&product, SAVED), saved);
    product.write(".xfn-crawl/overrides.txt", "");

    let settings = fs::read_to_string(product.path(".xfn-crawl/crawl.json")).unwrap();
    product.write(
        ".xfn-crawl/crawl.json",
        settings.replace("\"depth\": 2", "\"depth\": 1"),
    );
    assert_eq!(hops(&product), "ada=0 bo=1 cy=1");

    product
        .web
        .page("ada", card("Ada") + &links("friend", "dee"));
    product.crawl("--state other --record new.warc");
    product.run("import new.warc");
    assert_eq!(hops(&product), "ada=0 dee=1");
}

#[test]
fn a_damaged_one_is_built_again() {
    let product = crawled();
    let before = product.run("export --format nquads").out;
    let whole = fs::read(product.path(SAVED)).unwrap();
    let mut damaged = vec![
        Vec::new(),
        whole[..whole.len() / 2].into(),
        whole[1..].into(),
    ];
    for place in (0..whole.len()).rev().step_by(41) {
        let mut flipped = whole.clone();
        flipped[place] ^= 1;
        damaged.push(flipped);
    }
    for bytes in damaged {
        product.write(SAVED, bytes);
        assert_eq!(product.run("export --format nquads").out, before);
        assert_eq!(fs::read(product.path(SAVED)).unwrap(), whole);
    }
}

#[test]
fn forget_removes_it() {
    let product = crawled();
    product.run("forget bo.example");
    assert!(!product.path(SAVED).exists());
    assert_eq!(hops(&product), "ada=0 cy=1");
    let saved = fs::read(product.path(SAVED)).unwrap();
    assert!(!String::from_utf8_lossy(&saved).contains("Okafor"));
}

#[test]
fn a_reader_that_cannot_save_it_still_answers() {
    let product = crawled();
    fs::remove_file(product.path(SAVED)).unwrap();
    fs::create_dir(product.path(SAVED)).unwrap();
    assert_eq!(hops(&product), "ada=0 bo=1 cy=1 dee=2");
}

#[test]
#[cfg(unix)]
fn a_reader_on_a_full_disk_still_answers() {
    let product = crawled();
    fs::remove_file(product.path(SAVED)).unwrap();
    let mut full_disk = product.program("sh");
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" export --format sites";
    full_disk.args(["-c", script, BINARY]);
    assert_eq!(product.expect(full_disk, 0).out.lines().count(), 4);
}
