//! Why each change came about, as the circle now shows it.

use foldhash::HashMap;

use super::{Change, ChangeKind};
use crate::address::Address;
use crate::circle::{Circle, Person, Tie};
use crate::plan::Overrides;
use crate::state::history::Roster;

pub(super) fn explain(
    changes: &mut [Change],
    before: &Roster,
    circle: &Circle,
    overrides: &Overrides,
) {
    let mut listed_on = HashMap::default();
    for person in before
        .people()
        .filter(|person| person.find_in(circle).is_none())
    {
        listed_on.insert(person.home().to_string(), person.listed_on);
    }
    for change in changes {
        let Ok(home) = change.homepage.parse::<Address>() else {
            continue;
        };
        change.cause = match (&change.kind, circle.find(&home)) {
            (ChangeKind::Left, _) if overrides.blocks(&home) => Some("you blocked them".into()),
            (ChangeKind::Left, _) => {
                let page = listed_on.get(&change.homepage).and_then(Option::as_ref);
                page.map(|page| why_left(page, circle))
            }
            (kind, Some(person)) => cause(kind, person, circle),
            (_, None) => None,
        };
    }
}

/// `page` had the link that brought them in.
fn why_left(page: &Address, circle: &Circle) -> String {
    let lister = circle.view(crate::Audience::Private).find_at_place(page);
    match circle.find_above(page).or(lister) {
        Some(lister) if !lister.status().was_read() => {
            format!("{}, who listed them, cannot be read", lister.label())
        }
        Some(lister)
            if lister
                .hops()
                .is_some_and(|hops| hops >= circle.scope().depth) =>
        {
            format!("{}, who lists them, is now too far out", lister.label())
        }
        Some(lister) => format!("{} no longer lists them", lister.label()),
        None => format!("they were listed on {page}, which has left too"),
    }
}

fn cause(kind: &ChangeKind, person: Person, circle: &Circle) -> Option<String> {
    let claim_to = |page: &str| {
        let key = page.parse::<Address>().ok()?.key();
        let mut claims = person.profile().claims().into_iter();
        let claim = claims.find(|claim| {
            claim
                .redirects
                .iter()
                .chain([&claim.url])
                .any(|url| url.key() == key)
        })?;
        Some(format!("it {}", claim.reason))
    };
    Some(match kind {
        ChangeKind::Joined => {
            let tie = person.strongest_tie()?;
            format!("listed by {} {}", tie.from.label(), place_of(tie))
        }
        ChangeKind::Moved(old) if person.pages().any(|page| page.as_str() == old) => {
            "the two pages now claim each other".into()
        }
        ChangeKind::Moved(old) if person.old_addresses().iter().any(|url| url.as_str() == old) => {
            "the old address redirects".into()
        }
        ChangeKind::Moved(_) => "their profile now leads there".into(),
        ChangeKind::LostProfile(page) => {
            claim_to(page).unwrap_or("their site no longer links to it".into())
        }
        ChangeKind::NewProfile(page) => claim_to(page)?,
        ChangeKind::Died => person.cause()?,
        ChangeKind::CameBack => "their page can be read again".into(),
        ChangeKind::LinkedSeed(seed) => {
            let seed = circle.find(&seed.parse().ok()?)?;
            place_of(person.ties().find(|tie| tie.to == seed)?)
        }
        ChangeKind::UnlinkedSeed(_) => "the link is gone from their pages".into(),
        ChangeKind::Left => return None,
    })
}

fn place_of(tie: Tie) -> String {
    if tie.is_private {
        "in your --links".into()
    } else {
        format!("on {}", tie.page)
    }
}
