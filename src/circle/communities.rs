//! Groups of people who link to each other more than to the rest.

use std::cmp::Reverse;

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig};

use super::{Person, PersonId};

/// The community of each of these people, by the links among them. They are numbered from 0, the
/// largest first, and the same people and links give the same numbers.
pub(crate) fn communities<'c>(people: impl Iterator<Item = Person<'c>> + Clone) -> Vec<u32> {
    let places: foldhash::HashMap<PersonId, usize> =
        people.clone().map(Person::id).zip(0..).collect();
    if places.is_empty() {
        return Vec::new();
    }
    let mut graph = GraphDataBuilder::new(places.len());
    for (from, person) in people.enumerate() {
        for (friend, _) in person.friends() {
            if let Some(&to) = places.get(&friend.id()) {
                graph
                    .add_edge(from, to, 1.0)
                    .expect("both are in the graph");
            }
        }
    }
    let config = LeidenConfig::builder().seed(1).build();
    let found = graph
        .build()
        .and_then(|graph| Leiden::new(config).run(&graph));
    numbered_by_size(found.expect("the graph is sound").partition.as_slice())
}

fn numbered_by_size(groups: &[usize]) -> Vec<u32> {
    let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
    let mut in_order = Vec::new();
    for &group in groups {
        if sizes[group] == 0 {
            in_order.push(group);
        }
        sizes[group] += 1;
    }
    in_order.sort_by_key(|&group| Reverse(sizes[group]));
    let mut numbers = vec![0; sizes.len()];
    for (number, group) in (0..).zip(in_order) {
        numbers[group] = number;
    }
    groups.iter().map(|&group| numbers[group]).collect()
}
