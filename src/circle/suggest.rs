//! People who are worth reading, and whom the user does not have yet.
//!
//! The user's list is their seed's links, or with several seeds, the seeds. Everyone on it
//! recommends whom they link to, with a voice that grows with how much their own list resembles the
//! user's. Someone further out has a voice only if two on the user's list link to them, so that
//! nobody can make voices for themselves.

use std::time::SystemTime;

use foldhash::HashMap;
use typed_index_collections::{TiVec, ti_vec};

use super::tables::Tables;
use super::{Person, PersonId, View};

/// Being on the user's list counts as this many links in common.
const CREDIT_FOR_BEING_LISTED: f64 = 2.0;
/// How many on the user's list must link to someone else, for that one to have a voice.
const VOUCHERS: u32 = 2;
/// What a link back multiplies a score by.
const LINK_BACK: f64 = 5.0;
/// How little it matters whether a candidate's own list resembles the user's.
const OWN_LIST_EXPONENT: f64 = 0.35;
/// How many people someone may bring in alone, before everyone else has had a turn.
const PICKS_IN_TURN: usize = 3;

/// Someone worth reading.
#[non_exhaustive]
pub struct Suggestion<'c> {
    /// Who it is.
    pub person: Person<'c>,
    /// Who links to them, those whose word counts most first.
    pub listed_by: Vec<Person<'c>>,
    /// Whether they link to a seed.
    pub links_back: bool,
    /// The date of the latest post in their feed.
    pub last_post: Option<SystemTime>,
}

impl Suggestion<'_> {
    /// Such as "listed by Bo, Cy and 4 more; links to you; posted 3 days ago".
    pub fn reason(&self, now: SystemTime) -> String {
        let mut reason = match &self.listed_by[..] {
            [] => "listed by nobody".into(),
            [only] => format!("listed by {}", only.label()),
            [one, other] => format!("listed by {} and {}", one.label(), other.label()),
            [one, other, more @ ..] => format!(
                "listed by {}, {} and {} more",
                one.label(),
                other.label(),
                more.len()
            ),
        };
        if self.links_back {
            let is_one = self.person.view.only_seed().is_some();
            reason += if is_one {
                "; links to you"
            } else {
                "; links to a seed"
            };
        }
        if let Some(last_post) = self.last_post {
            reason += &format!("; posted {}", time_ago(last_post, now));
        }
        reason
    }
}

pub(super) fn time_ago(time: SystemTime, now: SystemTime) -> String {
    match now.duration_since(time).unwrap_or_default().as_secs() / (24 * 3600) {
        0 => "today".into(),
        1 => "yesterday".into(),
        days @ ..60 => format!("{days} days ago"),
        days @ ..730 => format!("{} months ago", days / 30),
        days => format!("{} years ago", days / 365),
    }
}

/// What the links say of one person.
#[derive(Clone, Copy, Default)]
struct Standing {
    /// They are a seed, or on the user's list.
    is_known: bool,
    /// How many on the user's list link to them, and the last of those.
    vouchers: u32,
    voucher: Option<PersonId>,
    voice: f64,
    /// The sum of the voices for them.
    support: f64,
    /// What their own list multiplies that by.
    fit: f64,
}

type Standings = TiVec<PersonId, Standing>;

fn friends(tables: &Tables, person: PersonId) -> impl Iterator<Item = PersonId> {
    let by_friend = tables
        .edges(person)
        .chunk_by(|one, other| one.to == other.to);
    by_friend.map(|edges| edges[0].to)
}

impl<'c> View<'c> {
    pub fn suggest(self, top: usize, now: SystemTime) -> Vec<Suggestion<'c>> {
        let standings = self.standings();
        let is_candidate =
            |person: &Person| !standings[person.id].is_known && person.hops().is_some();
        let score = |id: PersonId| standings[id].support * standings[id].fit;
        let mut ranked: Vec<(f64, PersonId)> = self
            .people()
            .filter(is_candidate)
            .map(|person| (-score(person.id), person.id))
            .collect();
        ranked.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));

        // Each pick has a round, and the rounds follow one another.
        let mut picks: Vec<(Round, PersonId)> = Vec::new();
        let mut brought_in_alone = HashMap::<Option<PersonId>, usize>::default();
        let mut in_first_round = 0;
        for (_, id) in ranked {
            if in_first_round == top {
                break;
            }
            let person = self.person(id);
            if !person.may_be_alive() {
                continue;
            }
            let profile = person.profile();
            if profile.is_quiet(now) {
                continue;
            }
            let round = match standings[id].vouchers {
                _ if profile.is_business() => Round::Businesses,
                0 => Round::Strangers,
                1 => {
                    let earlier = brought_in_alone.entry(standings[id].voucher).or_default();
                    *earlier += 1;
                    Round::Turn((*earlier - 1) / PICKS_IN_TURN)
                }
                _ => Round::Turn(0),
            };
            in_first_round += usize::from(round == Round::Turn(0));
            picks.push((round, id));
        }
        picks.sort_by_key(|&(round, _)| round);
        let picks = picks.into_iter().take(top);
        picks
            .map(|(_, id)| self.suggestion(id, &standings))
            .collect()
    }

    fn standings(self) -> Standings {
        let tables = &self.drawing.tables;
        let mut standings: Standings = ti_vec![Standing::default(); tables.people().len()];
        let user = self.only_seed().map(Person::id);
        let list: Vec<PersonId> = match user {
            Some(user) => friends(tables, user).collect(),
            None => self.seeds().map(Person::id).collect(),
        };
        for &known in list.iter().chain(&user) {
            standings[known].is_known = true;
        }
        for &voucher in &list {
            for friend in friends(tables, voucher) {
                standings[friend].vouchers += 1;
                standings[friend].voucher = Some(voucher);
            }
        }

        // Sharing a link to someone whom few list says more than sharing one that all have.
        let rarity = |person: PersonId| (tables.linkers(person).len().max(1) as f64).sqrt().recip();
        for person in tables
            .people()
            .keys()
            .filter(|&person| Some(person) != user)
        {
            let Standing {
                is_known, vouchers, ..
            } = standings[person];
            let mut likeness = if is_known {
                CREDIT_FOR_BEING_LISTED * rarity(person)
            } else {
                0.0
            };
            let mut links = 0.0;
            let mut shared = 0.0_f64;
            for friend in friends(tables, person) {
                links += 1.0;
                if standings[friend].is_known {
                    shared += 1.0;
                    likeness += rarity(friend);
                }
            }
            standings[person].fit = ((shared + 1.0) / (links + 2.0)).powf(OWN_LIST_EXPONENT);
            if self.person(person).links_to_a_seed() {
                standings[person].fit *= LINK_BACK;
            }
            if is_known || vouchers >= VOUCHERS {
                // A long list has a small voice for each of its entries.
                let voice = likeness * likeness / (links + 1.0);
                standings[person].voice = voice;
                for friend in friends(tables, person) {
                    standings[friend].support += voice;
                }
            }
        }
        standings
    }

    fn suggestion(self, id: PersonId, standings: &Standings) -> Suggestion<'c> {
        let person = self.person(id);
        let mut listed_by: Vec<Person> = person.linked_by().collect();
        listed_by.sort_by(|one, other| {
            let (one, other) = (&standings[one.id], &standings[other.id]);
            other
                .is_known
                .cmp(&one.is_known)
                .then(other.voice.total_cmp(&one.voice))
        });
        Suggestion {
            person,
            listed_by,
            links_back: person.links_to_a_seed(),
            last_post: person.profile().last_post(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    Turn(usize),
    /// Nobody on the user's list links to them.
    Strangers,
    Businesses,
}
