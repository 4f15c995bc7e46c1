//! What differs between two finished circles.

mod causes;

use std::fmt;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::State;
use super::history::{History, Listed, Roster, Which};
use crate::address::Address;
use crate::circle::Circle;
use crate::extract::Status;
use crate::store::StateError;

/// One difference between two circles.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Change {
    /// What happened.
    #[serde(flatten)]
    pub kind: ChangeKind,
    /// The person's home page.
    pub homepage: String,
    /// Their name, which may be empty.
    pub name: String,
    /// How far from a seed they are, or were.
    pub hops: Option<u32>,
    /// What brought it about, as a phrase, if that is known.
    pub cause: Option<String>,
}

/// What happened to someone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "change", content = "page", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// They are new in the circle.
    Joined,
    /// They are no longer in it.
    Left,
    /// Their home page was this one before.
    Moved(String),
    /// This page is no longer verified as theirs.
    LostProfile(String),
    /// This page is newly verified as theirs.
    NewProfile(String),
    /// Their site is gone, unreachable or somebody else's now.
    Died,
    /// Their site can be read again.
    CameBack,
    /// They now link to the seed with this home page.
    LinkedSeed(String),
    /// They no longer link to the seed with this home page.
    UnlinkedSeed(String),
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Joined => write!(formatter, "joined"),
            Self::Left => write!(formatter, "left"),
            Self::Moved(from) => write!(formatter, "moved from {from}"),
            Self::LostProfile(page) => write!(formatter, "lost the verified profile {page}"),
            Self::NewProfile(page) => write!(formatter, "verified the profile {page}"),
            Self::Died => write!(formatter, "died"),
            Self::CameBack => write!(formatter, "came back"),
            Self::LinkedSeed(seed) => write!(formatter, "now links to {seed}"),
            Self::UnlinkedSeed(seed) => write!(formatter, "no longer links to {seed}"),
        }
    }
}

impl State {
    /// What differs between the last two finished circles that differ at all, of those with the last
    /// crawl's seeds and depth. The nearest people come first. `None` until two such crawls have finished.
    pub fn changes(&self) -> Result<Option<Vec<Change>>, StateError> {
        let history = History::new(&self.folder, &self.settings()?.scope);
        match (history.read(Which::Previous)?, history.read(Which::Latest)?) {
            (Some(before), Some(after)) => {
                let mut changes = compare(&before, &after);
                causes::explain(&mut changes, &before, &self.circle()?, &self.overrides()?);
                changes.sort_by_key(|change| change.hops.unwrap_or(u32::MAX));
                Ok(Some(changes))
            }
            _ => Ok(None),
        }
    }
}

/// Keeps who is in the circle of a finished crawl. `latest` is what the history had so far.
pub(super) fn note(
    history: &History,
    latest: Option<&Roster>,
    circle: &Circle,
    settings: &str,
) -> Result<(), StateError> {
    if let Some(latest) = latest
        && (!history.has(Which::Previous) || differs(latest, circle))
    {
        history.keep(Which::Previous, latest)?;
    }
    history.keep_latest(circle, settings)
}

/// Whether [`compare`] would find anything.
fn differs(before: &Roster, after: &Circle) -> bool {
    let mut stayed = HashSet::default();
    for old in before.people() {
        let Some(new) = old.find_in(after) else {
            return true;
        };
        if !changes_to(&old, &Listed::of(new)).is_empty() {
            return true;
        }
        stayed.insert(new.id());
    }
    stayed.len() < after.people().len()
}

/// Someone before and someone after are one person if they share any address.
fn compare(before: &Roster, after: &Roster) -> Vec<Change> {
    let after: Vec<Listed> = after.people().collect();
    let mut owners: HashMap<String, &Listed> = HashMap::default();
    for person in &after {
        owners.extend(person.addresses().map(|url| (url.key(), person)));
    }

    let mut changes = Vec::new();
    let mut stayed = HashSet::default();
    for old in before.people() {
        let Some(&new) = old.addresses().find_map(|url| owners.get(&url.key())) else {
            changes.push(change(&old, ChangeKind::Left));
            continue;
        };
        stayed.insert(new.home());
        changes.extend(
            changes_to(&old, new)
                .into_iter()
                .map(|kind| change(new, kind)),
        );
    }
    for new in &after {
        if !stayed.contains(new.home()) {
            changes.push(change(new, ChangeKind::Joined));
        }
    }
    changes.sort();
    changes.dedup();
    changes
}

fn change(person: &Listed, kind: ChangeKind) -> Change {
    Change {
        kind,
        homepage: person.home().to_string(),
        name: person.name.clone(),
        hops: person.hops,
        cause: None,
    }
}

/// What has happened to someone who is in both circles.
fn changes_to(old: &Listed, new: &Listed) -> Vec<ChangeKind> {
    // All that their page said goes and comes with it, which is no news of its own.
    if is_alive(old) && is_dead(new) {
        return vec![ChangeKind::Died];
    }
    if is_dead(old) && is_alive(new) {
        return vec![ChangeKind::CameBack];
    }

    let mut changes = Vec::new();
    if old.home().key() != new.home().key() {
        changes.push(ChangeKind::Moved(old.home().to_string()));
    }
    changes.extend(missing(old.profiles(), new.addresses()).map(ChangeKind::LostProfile));
    changes.extend(missing(new.profiles(), old.addresses()).map(ChangeKind::NewProfile));
    if is_alive(old) && is_alive(new) {
        let (before, after) = (&old.linked_seeds, &new.linked_seeds);
        changes.extend(missing(after, before.iter()).map(ChangeKind::LinkedSeed));
        changes.extend(missing(before, after.iter()).map(ChangeKind::UnlinkedSeed));
    }
    changes
}

fn is_alive(person: &Listed) -> bool {
    person.status.is_some_and(Status::was_read)
}

fn is_dead(person: &Listed) -> bool {
    matches!(
        person.status,
        Some(Status::Gone | Status::Unreachable | Status::Elsewhere)
    )
}

/// Those of `urls` that are not among `others` in any spelling.
fn missing<'a>(
    urls: &[Address],
    others: impl Iterator<Item = &'a Address>,
) -> impl Iterator<Item = String> {
    let keys: HashSet<String> = others.map(Address::key).collect();
    let missing = urls.iter().filter(move |url| !keys.contains(&url.key()));
    missing.map(Address::to_string)
}
