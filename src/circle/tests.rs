use std::collections::BTreeSet;

use super::*;
use crate::address::Zone;
use crate::extract::{Page, Status};
use crate::plan::Overrides;
use crate::store::{Outcome, Record, Store};

/// `bo/x` is `https://bo.example/x`.
pub fn url(short: &str) -> Address {
    let (host, path) = short.split_once('/').unwrap_or((short, ""));
    format!("{host}.example/{path}").parse().unwrap()
}

fn short(url: &Address) -> String {
    url.short().replace(".example", "")
}

/// A page is written as words: `=to` claims, `>to` is a friend link, `*to` is a crush, `+to` is a
/// plain link, `->to` redirects, and the rest is a name.
fn record(at: &Address, words: &str) -> Record {
    let mut html = String::new();
    let mut name = Vec::new();
    for word in words.split_whitespace() {
        match word.split_at(1) {
            ("-", to) => return Record::new(Outcome::Redirect(url(&to[1..])), Zone::Public),
            ("=", to) => html += &format!("<a rel=me href={}></a>", url(to)),
            (">", to) => html += &format!("<a rel=friend href={}></a>", url(to)),
            ("*", to) => html += &format!("<a rel=crush href={}></a>", url(to)),
            ("+", to) => html += &format!("<a href={}></a>", url(to)),
            _ => name.push(word),
        }
    }
    if !name.is_empty() {
        html += &format!("<p class=h-card>{}", name.join(" "));
    }
    Record::new(
        Outcome::Page(Page::from_html(&html, Some(at)).into()),
        Zone::Public,
    )
}

pub fn store(pages: &[(impl AsRef<str>, impl AsRef<str>)]) -> Store {
    let store = Store::in_memory();
    for (at, words) in pages {
        let at = url(at.as_ref());
        let record = Record {
            fetched: std::time::UNIX_EPOCH,
            ..record(&at, words.as_ref())
        };
        store.put(&at, record).unwrap();
    }
    store
}

pub fn scope(depth: u32) -> Scope {
    Scope {
        seeds: vec![url("ada")],
        depth,
        ..Scope::default()
    }
}

pub fn build(inputs: Inputs) -> Circle {
    Circle::new(
        Columns::in_memory(|out| inputs.build(out)).unwrap(),
        inputs.scope,
        inputs.overrides,
    )
}

fn circle_of(pages: &[(&str, &str)], overrides: &str) -> Circle {
    let overrides = Overrides::parse(overrides.as_bytes()).unwrap();
    build(Inputs::new(&store(pages), scope(3), overrides))
}

/// Each person as their hops and pages.
fn people(circle: &Circle) -> BTreeSet<String> {
    let describe = |person: Person| {
        format!(
            "{} {}",
            person.hops().unwrap(),
            person.pages().map(short).collect::<Vec<_>>().join(" ")
        )
    };
    circle.people().map(describe).collect()
}

#[track_caller]
fn check(pages: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(
        people(&circle_of(pages, "")),
        expected.iter().map(|person| person.to_string()).collect()
    );
}

#[test]
fn cycles_merge_and_one_way_claims_do_not() {
    check(
        &[
            ("ada", "=s/@a =bo"),
            ("s/@a", "=c/a >cy"),
            ("c/a", "=ada"),
            ("bo", ">dee"),
        ],
        &["0 ada c/a s/@a", "1 cy"],
    );
}

#[test]
fn claims_are_followed_three_pages_out() {
    let mut ring = vec![
        ("ada", "=a/1"),
        ("a/1", "=a/2"),
        ("a/2", "=a/3"),
        ("a/3", "=ada"),
    ];
    check(&ring, &["0 ada a/1 a/2 a/3"]);
    ring.extend([("a/3", "=a/4"), ("a/4", "=ada")]);
    check(&ring, &["0 ada"]);
}

#[test]
fn a_claim_on_an_about_page_verifies_from_either_end() {
    let pages = [
        ("ada", ">s/@bo"),
        ("s/@bo", "=bo"),
        ("bo", "+bo/about"),
        ("bo/about", "=s/@bo >cy"),
    ];
    check(&pages, &["0 ada", "1 bo s/@bo bo/about", "2 cy"]);
}

#[test]
fn a_subpage_with_another_name_or_two_owners_is_not_theirs() {
    check(
        &[("ada", "Ada +ada/about"), ("ada/about", "Bo >cy")],
        &["0 ada"],
    );
    check(
        &[
            ("ada", "+ada/about-bo +ada/about-cy"),
            ("ada/about-bo", "Bo"),
            ("ada/about-cy", "Cy >dee"),
        ],
        &["0 ada"],
    );
    check(
        &[
            ("ada", ">h/?u=bo"),
            ("h/?u=bo", "+h/about"),
            ("h/about", ">eve"),
        ],
        &["0 ada", "1 h/?u=bo"],
    );
    let host = [
        ("ada", ">h/bo.html >h/cy.html"),
        ("h/bo.html", "+h/about"),
        ("h/cy.html", "+h/about"),
        ("h/about", ">eve"),
    ];
    check(&host, &["0 ada", "1 h/bo.html", "1 h/cy.html"]);
}

#[test]
fn subpages_that_link_to_one_another_are_still_one_persons() {
    let menu = "+bo/about.html +bo/links.html";
    let pages = [
        ("ada", ">bo >bo/about.html >bo/links.html"),
        ("bo", menu),
        ("bo/about.html", menu),
        ("bo/links.html", menu),
    ];
    check(&pages, &["0 ada", "1 bo bo/about.html bo/links.html"]);
}

#[test]
fn a_team_page_joins_nobody_and_says_why() {
    let pages = [
        ("ada", "Ada =t/team"),
        ("t/team", "=ada =b/o =c/y"),
        ("b/o", "Bo =t/team"),
        ("c/y", "Cy =t/team"),
    ];
    check(&pages, &["0 ada"]);
    let claims = circle_of(&pages, "")
        .people()
        .next()
        .unwrap()
        .profile()
        .claims();
    assert!(
        claims[0].verdict == Verdict::Shared && claims[0].reason.contains("team page"),
        "{claims:?}"
    );
}

#[test]
fn a_members_list_joins_nobody() {
    let mut pages = vec![
        ("ada", ">s/@a >s/@b"),
        ("club/members", "=s/@a =s/@b =s/@c =s/@d =s/@e"),
    ];
    pages.extend(["s/@a", "s/@b", "s/@c", "s/@d", "s/@e"].map(|at| (at, "=club/members")));
    check(&pages, &["0 ada", "1 s/@a", "1 s/@b"]);
}

#[test]
fn a_joint_account_leaves_each_their_own_sites() {
    let pages = [
        ("ada", "Ada Lind =band =bees >bo"),
        ("bees", "Ada =ada"),
        ("band", "The Band =ada =bo"),
        ("bo", "Bo Lind =band =s/@bo"),
        ("s/@bo", "=bo"),
    ];
    check(&pages, &["0 ada bees", "1 bo s/@bo"]);
}

#[test]
fn a_redirect_passes_only_to_a_plausible_new_home() {
    check(
        &[("ada", ">old"), ("old", "->new"), ("new", "Bo")],
        &["0 ada", "1 new"],
    );
    check(
        &[("ada", ">old"), ("old", "->new"), ("new", ">cy")],
        &["0 ada", "1 new", "2 cy"],
    );
    check(
        &[
            ("ada", ">old >older"),
            ("old", "->new"),
            ("older", "->new"),
            ("new", ">cy"),
        ],
        &["0 ada", "1 old", "1 older"],
    );
    let parked = circle_of(&[("ada", ">old"), ("old", "->new"), ("new", "")], "");
    assert_eq!(
        parked.find(&url("old")).unwrap().status(),
        Status::Elsewhere
    );
}

#[test]
fn a_public_page_cannot_see_what_was_stored_from_this_machine() {
    let store = store(&[("ada", ">inner")]);
    store
        .put(
            &url("inner"),
            Record {
                zone: Zone::Loopback,
                ..record(&url("inner"), "Secret >cy")
            },
        )
        .unwrap();
    let circle = build(Inputs::new(&store, scope(2), Overrides::default()));
    let inner = circle.find(&url("inner")).unwrap();
    assert_eq!(
        (inner.status(), inner.name(), circle.people().len()),
        (Status::Refused, None, 2)
    );
}

#[test]
fn overrides_join_and_part() {
    let pages = [
        ("ada", "=s/@a =s/@b >dead"),
        ("s/@a", "=ada"),
        ("s/@b", "=ada"),
        ("bo", ">cy"),
    ];
    let said = "different ada.example s.example/@b\r\n\
                Same bo.example s.example/@a # mine\r\n\
                same ada.example dead.example";
    assert_eq!(
        people(&circle_of(&pages, said)),
        ["0 bo ada s/@a dead", "1 cy"].map(String::from).into()
    );
    assert!(
        Overrides::parse(b"\nsame ada.example")
            .err()
            .unwrap()
            .starts_with("line 2")
    );
}

#[test]
fn trust_flows_outward_and_puppets_gain_nothing() {
    let circle = circle_of(
        &[
            ("ada", ">bo >eve"),
            ("bo", ">cy"),
            ("eve", ">p1 >p2 >cy"),
            ("p1", ">eve >p2 >p3"),
            ("p2", ">eve >p3"),
        ],
        "",
    );
    let trust = |name| circle.find(&url(name)).unwrap().trust();
    assert_eq!(
        ["ada", "bo", "eve", "cy", "p1", "p3"].map(trust),
        [1.0, 0.25, 0.25, 0.166667, 0.0416667, 0.0416667]
    );
    let chain = circle.find(&url("cy")).unwrap().chain();
    assert_eq!(
        chain.iter().map(|tie| short(tie.page)).collect::<Vec<_>>(),
        ["ada", "bo"]
    );
}

#[test]
fn everyone_includes_people_that_no_seed_leads_to_but_not_their_posts() {
    let store = store(&[
        ("ada", "Ada"),
        ("bo", "Bo >cy"),
        ("bo/post", "Bo =bo"),
        ("shop", ""),
    ]);
    let circle = build(
        Inputs::new(&store, scope(0), Overrides::default())
            .with_everyone()
            .unwrap(),
    );
    let found: Vec<_> = circle
        .people()
        .map(|person| (short(person.home()), person.hops()))
        .collect();
    assert_eq!(
        found,
        [
            ("ada".into(), Some(0)),
            ("bo".into(), None),
            ("cy".into(), None)
        ]
    );
}

#[test]
fn a_selection_hides_people_from_every_question() {
    let mut circle = circle_of(
        &[("ada", ">bo >cy"), ("bo", ">cy >dee"), ("dee", ">cy")],
        "",
    );
    let linkers = |circle: &Circle| {
        let cy = circle.find(&url("cy")).unwrap();
        cy.linked_by()
            .map(|person| short(person.home()))
            .collect::<Vec<_>>()
    };
    assert_eq!(linkers(&circle), ["ada", "bo", "dee"]);

    circle.retain(Selection {
        depth: Some(1),
        ..Selection::default()
    });
    assert_eq!(linkers(&circle), ["ada", "bo"]);
    assert!(circle.find(&url("dee")).is_none());
    assert_eq!(circle.find(&url("bo")).unwrap().friends().count(), 1);
}

#[test]
fn the_public_circle_is_drawn_as_if_no_romantic_tie_were_there() {
    let others = [
        ("bo", "Bo bo@mail.example >dee"),
        ("cy", ">bo"),
        ("eve", ">flo"),
    ];
    let public = |ada: &str| {
        let mut circle = circle_of(&[&[("ada", ada)], &others[..]].concat(), "");
        circle.retain(Selection {
            top: Some(3),
            ..Selection::default()
        });
        let mut quads = Vec::new();
        circle
            .export(crate::Format::NQuads, Audience::Public, &mut quads)
            .unwrap();
        String::from_utf8(quads).unwrap()
    };
    let quads = public("*bo *cy >cy *eve");
    assert_eq!(quads, public(">cy"));
    assert!(quads.contains("bo.example") && !quads.contains("mail.example"));
}

/// A saved circle is trusted as long as `RULES_VERSION` is the same.
#[test]
#[cfg(target_endian = "little")]
fn other_tables_for_the_same_pages_need_another_rules_version() {
    let store = store(&[
        ("ada", "Ada +ada/about =s/@a =t/x =gone >old *cy"),
        ("ada/about", ">dee"),
        ("s/@a", "=ada >cy"),
        ("t/x", "=bo"),
        ("old", "->bo"),
        ("bo", "Bo >ada >eve"),
    ]);
    let mut bytes = Vec::new();
    let mut writer = crate::store::columns::ColumnWriter::new(&mut bytes);
    Inputs::new(&store, scope(3), Overrides::default())
        .build(&mut writer)
        .unwrap();
    writer.finish(Default::default()).unwrap();
    assert_eq!(
        (RULES_VERSION, xxhash_rust::xxh3::xxh3_64(&bytes)),
        (5, 14203514267085303678)
    );
}

#[test]
fn planted_groups_are_found_as_communities() {
    const GROUPS: usize = 12;
    const PEOPLE: usize = 1200;
    let random = &mut fastrand::Rng::with_seed(3);
    let name = |number| {
        if number == 0 {
            "ada".into()
        } else {
            format!("p{number}")
        }
    };
    let page = |number: usize| {
        let link = |_| {
            let other = random.usize(..PEOPLE);
            let is_inside = random.f32() < 0.67;
            format!(
                ">{} ",
                name(if is_inside {
                    other - other % GROUPS + number % GROUPS
                } else {
                    other
                })
            )
        };
        (name(number), (0..12).map(link).collect::<String>())
    };
    let pages: Vec<_> = (0..PEOPLE).map(page).collect();
    let circle = build(Inputs::new(&store(&pages), scope(9), Overrides::default()));
    let found = communities(circle.people());
    assert_eq!(found, communities(circle.people()));

    let planted = |person: Person| short(person.home())[1..].parse().unwrap_or(0) % GROUPS;
    let both: Vec<_> = circle.people().map(planted).zip(found).collect();
    // How many pairs are together in neither, one, the other, and both.
    let mut pairs = [[0.0; 2]; 2];
    for (place, one) in both.iter().enumerate() {
        for other in &both[..place] {
            pairs[usize::from(one.0 == other.0)][usize::from(one.1 == other.1)] += 1.0;
        }
    }
    let [[n, f], [p, b]] = pairs;
    let adjusted_rand_index = 2.0 * (n * b - f * p) / ((n + f) * (f + b) + (n + p) * (p + b));
    assert!(adjusted_rand_index > 0.95, "{adjusted_rand_index}");
}
