//! JSON, with a record for each person.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::Buffered;
use super::trouble::{Trouble, rfc_3339};
use crate::address::Address;
use crate::circle::{Profile, View, communities};
use crate::extract::{Field, Kind, Status, Ties};

/// A person as the JSON export and the lookup API give them.
#[derive(Serialize)]
pub(crate) struct PersonRecord<'a> {
    homepage: &'a Address,
    name: Option<&'a str>,
    kind: Kind,
    hops: Option<u32>,
    trust: f64,
    times_listed: usize,
    /// It takes the whole circle to find, so a lookup has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    community: Option<u32>,
    status: Status,
    #[serde(flatten)]
    trouble: Trouble,
    pages: Vec<&'a Address>,
    old_addresses: Vec<&'a Address>,
    claims: Vec<&'a Address>,
    feed: Option<&'a Address>,
    last_post: Option<String>,
    /// Values by their microformats2 names.
    card: BTreeMap<&'static str, Vec<String>>,
    addresses: Vec<BTreeMap<&'static str, String>>,
    links: Vec<Link<'a>>,
}

#[derive(Serialize)]
struct Link<'a> {
    to: &'a Address,
    #[serde(serialize_with = "Ties::serialize_names")]
    ties: Ties,
}

impl<'a> PersonRecord<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let person = profile.person();
        let card = profile.card();
        let mut fields = BTreeMap::<_, Vec<_>>::new();
        for (field, value) in card.fields {
            fields.entry(field.name()).or_default().push(value);
        }
        let links = person.friends().map(|(friend, ties)| Link {
            to: friend.home(),
            ties,
        });
        Self {
            homepage: person.home(),
            name: person.name(),
            kind: person.kind(),
            hops: person.hops(),
            trust: person.trust(),
            times_listed: person.times_listed(),
            community: None,
            status: person.status(),
            trouble: Trouble::of(person),
            pages: person.pages().collect(),
            old_addresses: person.old_addresses(),
            claims: profile
                .unverified()
                .into_iter()
                .map(|(_, claim)| claim)
                .collect(),
            feed: profile.feed(),
            last_post: profile.last_post().and_then(rfc_3339),
            card: fields,
            addresses: card.addresses.into_iter().map(parts_by_name).collect(),
            links: links.collect(),
        }
    }
}

fn parts_by_name(address: Vec<(Field, String)>) -> BTreeMap<&'static str, String> {
    let parts = address.into_iter();
    parts.map(|(part, value)| (part.name(), value)).collect()
}

/// Each person is on a line of their own.
pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    write!(out, "{{\"people\": [")?;
    let mut separator = "\n";
    for (person, community) in view.people_with_friends().zip(communities(view.people())) {
        out.write_all(separator.as_bytes())?;
        let profile = person.profile();
        let record = PersonRecord {
            community: Some(community),
            ..PersonRecord::new(&profile)
        };
        serde_json::to_writer(&mut *out, &record)?;
        separator = ",\n";
    }
    writeln!(out, "\n]}}")
}
