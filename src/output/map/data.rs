//! What the page's script works from. Its shape is `Data` in `script/types.d.ts`.

use std::time::SystemTime;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::layout::rings::{Node, NodeId, Ring};
use super::layout::{Point, discs, rings};
use crate::address::Address;
use crate::circle::{
    LinkHealth, LinkState, Person, PersonId, Suggestion, Verdict, View, communities,
};
use crate::extract::{Card, Field, Ties};
use crate::output::trouble::rfc_3339;

/// The page shows this many people at most: the suggested and the most trusted, and those on
/// their chains.
const MAX_PEOPLE: usize = 5000;

const MAX_SUGGESTIONS: usize = 100;

/// The fields of a card that are listed beside a person.
const FACTS: [Field; 7] = [
    Field::Nickname,
    Field::JobTitle,
    Field::Role,
    Field::Org,
    Field::Email,
    Field::Tel,
    Field::Birthday,
];

/// The people on the map, each after whoever leads to them. The script knows them by their places.
struct Shown<'c>(IndexMap<PersonId, Person<'c>>);

impl<'c> Shown<'c> {
    fn choose(view: View<'c>, suggestions: &[Suggestion<'c>]) -> Self {
        let mut shown = IndexMap::new();
        let seeds = view
            .people()
            .take_while(|person| person.hops() == Some(0))
            .take(MAX_PEOPLE / 2);
        let suggested = suggestions.iter().map(|suggestion| suggestion.person);
        for person in seeds.chain(suggested).chain(view.people()) {
            let inward = std::iter::successors(Some(person), |other| other.reached_through());
            let is_missing = |other: &Person| {
                other.is_selected()
                    && view.shows_url(other.home())
                    && !shown.contains_key(&other.id())
            };
            let missing: Vec<Person> = inward.take_while(is_missing).collect();
            if shown.len() + missing.len() > MAX_PEOPLE {
                break;
            }
            shown.extend(
                missing
                    .into_iter()
                    .rev()
                    .map(|person| (person.id(), person)),
            );
        }
        Self(shown)
    }

    fn people(&self) -> impl Iterator<Item = Person<'c>> + Clone {
        self.0.values().copied()
    }

    fn place(&self, person: Person) -> Option<usize> {
        self.0.get_index_of(&person.id())
    }
}

pub(crate) fn data(view: View) -> Value {
    let now = SystemTime::now();
    let suggestions = view.suggest(MAX_SUGGESTIONS, now);
    let shown = Shown::choose(view, &suggestions);
    let (rings, discs, communities) = lay_out(&shown);
    let describe = |(place, person): (usize, Person)| {
        let mut described = describe(person, &shown);
        described["community"] = communities[place].into();
        described["at"] =
            json!({"communities": whole(discs.points[place]), "rings": whole(rings.points[place])});
        described
    };
    let disc = |(disc, members): (&discs::Disc, &Vec<usize>)| json!({"centre": whole(disc.centre), "radius": disc.radius.round(), "members": members});
    let ring = |ring: &Ring| json!({"hops": ring.hops, "radius": ring.radius.round(), "width": ring.width.round()});
    let suggestion = |suggestion: &Suggestion| {
        let listed_by: Vec<usize> = suggestion
            .listed_by
            .iter()
            .filter_map(|&lister| shown.place(lister))
            .collect();
        Some(
            json!({"person": shown.place(suggestion.person)?, "listedBy": listed_by, "linksBack": suggestion.links_back}),
        )
    };
    let health = view.health(now);
    let mut data = links(&shown);
    data["people"] = shown.people().enumerate().map(describe).collect();
    data["communities"] = discs.discs.iter().zip(&discs.members).map(disc).collect();
    data["rings"] = rings.rings.iter().map(ring).collect();
    data["suggestions"] = suggestions.iter().filter_map(suggestion).collect();
    data["health"] = health
        .iter()
        .filter_map(|link| describe_health(link, &shown))
        .collect();
    data["total"] = view.people().len().into();
    data
}

fn whole(point: Point) -> [i32; 2] {
    point.map(|axis| axis.round() as i32)
}

/// Also gives each person's community.
fn lay_out(shown: &Shown) -> (rings::Layout, discs::Layout, Vec<u32>) {
    let node = |person: Person| Node {
        hops: person.hops(),
        parent: person
            .reached_through()
            .and_then(|parent| shown.place(parent))
            .map(NodeId),
    };
    let mut pairs = Vec::new();
    for (from, person) in shown.people().enumerate() {
        pairs.extend(
            person
                .friends()
                .filter_map(|(friend, _)| Some([from, shown.place(friend)?])),
        );
    }
    let communities = communities(shown.people());
    let nodes: Vec<Node> = shown.people().map(node).collect();
    (
        rings::lay_out(&nodes),
        discs::lay_out(&communities, &pairs),
        communities,
    )
}

/// Links point into lists of the sets of ties and of the pages, since few of those occur.
fn links(shown: &Shown) -> Value {
    let mut tie_sets = IndexSet::<Ties>::new();
    let mut pages = IndexSet::<Option<&Address>>::new();
    let mut links = Vec::new();
    for (from, person) in shown.people().enumerate() {
        for tie in person.ties() {
            if let Some(to) = shown.place(tie.to) {
                let (tie_set, _) = tie_sets.insert_full(tie.ties);
                let (page, _) = pages.insert_full((!tie.is_private).then_some(tie.page));
                links.push([from, to, tie_set, page]);
            }
        }
    }
    let ties: Vec<Vec<&str>> = tie_sets.iter().map(|ties| ties.names().collect()).collect();
    json!({"links": links, "ties": ties, "sources": Vec::from_iter(pages)})
}

fn describe(person: Person, shown: &Shown) -> Value {
    let profile = person.profile();
    let card = profile.card();
    let mut open_claims = Vec::new();
    for claim in profile.claims() {
        if claim.verdict != Verdict::Verified {
            open_claims.push(json!([claim.url, claim.reason]));
        }
    }
    json!({
        "name": person.label(),
        "pages": person.main_pages().collect::<Vec<_>>(),
        "oldAddresses": person.old_addresses(),
        "hops": person.hops(),
        "listed": person.times_listed(),
        "status": person.status(),
        "problem": person.cause(),
        "parent": person.reached_through().and_then(|parent| shown.place(parent)),
        "feed": profile.feed(),
        "lastPost": profile.last_post().and_then(rfc_3339),
        "photo": card.get(Field::Photo).next(),
        "note": card.get(Field::Note).next(),
        "facts": facts(&card),
        "claims": open_claims,
    })
}

fn describe_health(link: &LinkHealth, shown: &Shown) -> Option<Value> {
    // Any other time of fetching would make equal circles give other bytes.
    let last_seen = link.last_seen.filter(|_| link.state == LinkState::Failing);
    Some(json!({
        "person": shown.place(link.person)?,
        "url": link.url,
        "state": link.state,
        "cause": link.cause,
        "movedTo": link.moved_to,
        "lastSeen": last_seen.and_then(rfc_3339),
        "linksBack": link.links_back,
    }))
}

/// Each after its name.
fn facts(card: &Card) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    for field in FACTS {
        for value in card.get(field) {
            facts.push((field.name(), value.trim_start_matches("mailto:").into()));
        }
    }
    for address in &card.addresses {
        let parts: Vec<&str> = address.iter().map(|(_, part)| part.as_str()).collect();
        facts.push(("address", parts.join(", ")));
    }
    facts
}
