//! `tests/fixtures/values` has a file for each version of each table, with the same samples as the
//! release of that version wrote them.

use std::fmt::Debug;
use std::path::PathBuf;
use std::time::Duration;

use super::*;
use crate::address::Zone;
use crate::extract::{Cause, ExtractFlags, Link, List, Page, Ties, Validators};
use crate::parse::html::Document;
use crate::parse::mf2::Microformats;
use crate::store::{Failing, Outcome};

/// It gives every field of a page a value.
const PAGE: &str = "<title>Ada</title>
    <link rel=blogroll href=/roll.opml><link rel=human-json href=/human.json>
    <link rel=meta title=FOAF href=/foaf.rdf><link rel=alternate type=application/rss+xml href=/rss>
    <div class=h-card><a class='p-name u-url u-uid' href=/>Ada Lind</a>
      <i class=p-nickname>ada</i><i class=p-country-name>Sweden</i></div>
    <a class=h-card rel='friend met' href=//bo.example>Bo</a>
    <a rel=me href=//social.example/@ada></a><a href=/links>Links</a>
    <div class=h-event><a class='p-name u-url' href=/fair>Fair</a><i class=p-location>Porto</i>
      <i class=dt-start>2027-03-06</i><i class=dt-end>2027-03-07</i>
      <i class=p-description>Bees</i></div>
    <div class=h-review><b class=p-name>Good</b><a class='p-author h-card' href=//cy.example>Cy</a>
      <p class='p-item h-product'><a class='p-name u-url' href=//shop.example/1>Hive</a>
        <img class=u-photo src=/hive.png><i class=p-brand>Acme</i><i class=p-price>9</i></p>
      <i class=p-rating>4</i><i class=p-best>5</i><i class=p-worst>1</i>
      <i class=e-content>Dry.</i><i class=dt-published>2027-01-01</i></div>";

const OPML: &str = "<opml><outline text=Bo htmlUrl='//bo.example' xmlUrl='//bo.example/rss'/>";
const HUMAN_JSON: &str = r#"{"vouches": [{"url": "https://bo.example"}]}"#;
const FOAF: &str = "@prefix : <http://xmlns.com/foaf/0.1/> .
    <#me> :homepage </>; :knows [ :name 'Bo'; :homepage <https://bo.example/> ] .";
const FEED: &str = "<rss><channel><title>Bees</title><link>/</link>
    <source:blogroll>/roll.opml</source:blogroll></channel></rss>";

fn ada() -> Address {
    "ada.example".parse().unwrap()
}

fn time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(1_800_000_000, 7)
}

fn page(version: u8) -> Box<Page> {
    let (document, url) = (Document::parse(PAGE), ada());
    let microformats = Microformats::parse(&document, Some(url.as_str()));
    let mut page = Box::new(Page {
        partial: true,
        nofollow: true,
        hidden_name: Some("1a2b ".into()),
        statements: "<a:> <b:> <c:> .\n".into(),
        ..Page::read(&microformats, Some(&url), ExtractFlags::BLOGROLL)
    });
    // They are written out, so that the samples do not change with the rules for lists.
    let entries = [
        ("bo.example", "Bo"),
        ("cy.example", "Cy"),
        ("shop.example/1", "Hive"),
    ];
    page.blogroll = entries
        .map(|(to, text)| Link {
            to: format!("https://{to}").parse().unwrap(),
            ties: Ties::BLOGROLL,
            text: text.into(),
            heading: String::new(),
        })
        .into();
    if version >= 2 {
        page.blogroll[0].heading = "Friends".into();
        page.author = Some("A. Lind".into());
        page.site_name = Some("Bees".into());
        page.profile_on = Some(crate::extract::Software::Forge);
        page.is_business = true;
        page.comment_feeds = vec![ada()];
        page.events[0].uid = Some("7".into());
    }
    page
}

fn records(version: u8) -> Vec<Record> {
    let list = |text| Outcome::List(List::read(text, &ada().join("list").unwrap()).unwrap());
    let outcomes = [
        Outcome::Page(page(version)),
        list(OPML),
        list(HUMAN_JSON),
        list(FOAF),
        list(FEED),
        Outcome::Redirect(ada()),
        Outcome::Failed(Cause::Http(404)),
        Outcome::Failed(Cause::Refused(Zone::Loopback)),
        Outcome::Failed(Cause::Internal("an internal error".into())),
        Outcome::Forgotten,
        Outcome::Page(page(version)),
    ];
    let record = |outcome| Record {
        fetched: time(),
        zone: Zone::Private,
        extractor: 1,
        flags: ExtractFlags::LIST | ExtractFlags::GRDDL,
        validators: Validators {
            etag: Some("\"1\"".into()),
            last_modified: Some("then".into()),
        },
        outcome,
        failing: None,
        obeys_robots: true,
        is_detour: version >= 2,
    };
    let mut records = outcomes.map(record);
    records[records.len() - 1].failing = Some(Box::new(Failing {
        since: time(),
        cause: Cause::LeadsElsewhere(ada()),
        loss_seen: None,
    }));
    records.into()
}

/// A line of hexadecimal for each payload.
fn fixture(table: Table, version: u8) -> PathBuf {
    let name = format!("tests/fixtures/values/{table:?}-{version}.hex").to_lowercase();
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn check<V: Value + Debug + PartialEq>(samples_of: impl Fn(u8) -> Vec<V>) {
    let samples = samples_of(V::VERSION);
    let line =
        |sample| data_encoding::HEXLOWER.encode(frames::payload(&frame("key", sample)).unwrap());
    let lines: Vec<String> = samples.iter().map(line).collect();
    let present = fixture(V::TABLE, V::VERSION);
    // A version that has a fixture may have been released, so that is never written again.
    if std::env::var_os("UPDATE_FIXTURES").is_some() && !present.exists() {
        std::fs::write(&present, lines.join("\n") + "\n").unwrap();
    }

    for version in 1..=V::VERSION {
        let text = std::fs::read_to_string(fixture(V::TABLE, version)).unwrap();
        let read = |line: &str| {
            let payload = data_encoding::HEXLOWER.decode(line.as_bytes()).unwrap();
            let entry = Entry::parse(&payload).unwrap();
            assert_eq!(
                (entry.table, entry.key, entry.version),
                (V::TABLE, "key", version)
            );
            entry
                .value()
                .expect("its shape has changed, so it needs a new version")
        };
        assert_eq!(
            text.lines().map(read).collect::<Vec<V>>(),
            samples_of(version),
            "version {version}"
        );
    }
}

#[test]
fn every_version_of_a_record_reads_as_what_was_written() {
    check(records);
}

#[test]
fn every_version_of_the_other_values_reads_as_what_was_written() {
    let file = b"User-agent: *\nDisallow: /a\nAllow: /a/b\nCrawl-delay: 2";
    check(|_| {
        vec![RobotsRules {
            rules: Robots::parse(file, "xfn-crawl"),
            fetched: time(),
        }]
    });
    check(|_| vec![Pause { until: time() }]);
    check(|_| vec![Withdrawal]);
    check(|_| {
        vec![Sweep {
            limit: 3,
            time: time(),
            pages: vec![ada()],
            queue: vec![ada(), ada()],
        }]
    });
}

#[test]
fn a_value_of_an_unknown_version_is_not_guessed_at() {
    let mut payload = Vec::new();
    append_head(Table::Pauses, "key", Pause::VERSION + 1, &mut payload);
    append(&Pause { until: time() }, &mut payload);
    assert_eq!(Entry::parse(&payload).unwrap().value::<Pause>(), None);
}
