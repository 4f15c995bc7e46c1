//! Names for people who give none: what most links call them.

use std::cmp::Reverse;

use super::{MemberId, Walker};

/// How many people's links call someone by one name.
pub(super) struct Votes {
    count: u32,
    /// Orders names by when they were first used, which is nearest the seeds.
    first_used: usize,
    last_voter: MemberId,
}

impl Walker<'_> {
    pub(super) fn vote(&mut self, voter: MemberId, member: MemberId, name: &str) {
        let first_used = self.votes.len();
        let votes = self.votes.entry((member, name.into())).or_insert(Votes {
            count: 1,
            first_used,
            last_voter: voter,
        });
        // One person who repeats a name does not outvote the others.
        if votes.last_voter != voter {
            votes.last_voter = voter;
            votes.count += 1;
        }
    }

    pub(super) fn elect_names(&mut self) {
        let mut names: Vec<_> = self.votes.drain().collect();
        names.sort_unstable_by_key(|(_, votes)| (Reverse(votes.count), votes.first_used));
        for ((member, name), _) in names {
            self.graph.linked_names.entry(member).or_insert(name);
        }
    }
}
