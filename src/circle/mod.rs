//! Stored pages to people: identities, hops, trust and the reasons for each.
//!
//! [`build`] runs the rules, once. What it gives is a plain value, the [`tables`], and everything
//! else here only reads those.

mod build;
mod claims;
mod communities;
mod details;
mod health;
mod identity;
mod person;
mod profile;
mod reviews;
mod suggest;
mod tables;
mod view;

use std::time::SystemTime;

use typed_index_collections::{TiVec, ti_vec};

use crate::address::Address;
use crate::plan::{Overrides, Scope};
use crate::store::columns::Columns;
pub(crate) use build::{Inputs, RULES_VERSION};
pub use claims::{Claim, Verdict};
pub(crate) use communities::communities;
pub use details::Staleness;
pub(crate) use details::{DataPage, Feed, ReviewsAndEvents};
pub use health::{LinkHealth, LinkState};
pub use person::{Person, Tie};
pub(crate) use profile::Mailbox;
pub use profile::Profile;
pub use suggest::Suggestion;
pub(crate) use tables::PersonId;
use tables::Tables;
pub use view::Audience;
pub(crate) use view::View;

/// The people around some seeds. It is a pure function of the scope and the stored pages.
pub struct Circle {
    private: Drawing,
    /// `None` if the private one has no link that the public may not see.
    public: Option<Drawing>,
    scope: Scope,
}

/// The circle as it is drawn for one audience.
struct Drawing {
    tables: Tables,
    /// `None` for everyone.
    selected: Option<Selected>,
    overrides: Overrides,
}

struct Selected {
    /// The most trusted first.
    people: Vec<PersonId>,
    contains: TiVec<PersonId, bool>,
}

/// A part of a circle. The default is all of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    /// Only people within this many hops.
    pub depth: Option<u32>,
    /// Only people with at least this trust.
    pub min_trust: Option<f64>,
    /// Only the seeds, and people whom at least this many in the circle link to.
    pub min_listed: Option<usize>,
    /// Only this many of the most trusted.
    pub top: Option<usize>,
}

impl Selection {
    fn is_within_depth(self, person: Person) -> bool {
        match self.depth {
            Some(depth) => person.hops().is_some_and(|hops| hops <= depth),
            None => true,
        }
    }

    fn is_listed_enough(self, person: Person) -> bool {
        person.hops() == Some(0)
            || self
                .min_listed
                .is_none_or(|least| person.times_listed() >= least)
    }

    fn is_trusted_enough(self, person: Person) -> bool {
        self.min_trust.is_none_or(|least| person.trust() >= least)
    }
}

impl Circle {
    /// Takes the columns that [`Inputs::build`] wrote for this scope.
    pub(crate) fn new(columns: Columns, scope: Scope, overrides: Overrides) -> Self {
        let drawing = |tables| Drawing {
            tables,
            selected: None,
            overrides: overrides.clone(),
        };
        let (private, public) = Tables::both(columns);
        Self {
            private: drawing(private),
            public: public.map(drawing),
            scope,
        }
    }

    /// Everyone, most trusted first.
    pub fn people(&self) -> impl ExactSizeIterator<Item = Person<'_>> + Clone {
        self.view(Audience::Private).people()
    }

    /// The person who has `url`, in any spelling, as a page or an old address.
    pub fn find(&self, url: &Address) -> Option<Person<'_>> {
        self.view(Audience::Private).find(url)
    }

    /// The person whose page `url` is or lies under, such as the author of a post.
    pub fn find_above(&self, url: &Address) -> Option<Person<'_>> {
        self.view(Audience::Private).find_above(url)
    }

    /// Up to `top` people who are worth reading and are new to the seeds, best first.
    pub fn suggest(&self, top: usize) -> Vec<Suggestion<'_>> {
        self.view(Audience::Private).suggest(top, SystemTime::now())
    }

    /// The state of each of the seeds' links, the worst first.
    pub fn health(&self) -> Vec<LinkHealth<'_>> {
        self.view(Audience::Private).health(SystemTime::now())
    }

    /// What the circle was built from.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Leaves out everyone who is not selected, and all ties to them. Hops and trust stay as they
    /// were.
    pub fn retain(&mut self, selection: Selection) {
        self.private.retain(selection);
        if let Some(public) = &mut self.public {
            public.retain(selection);
        }
    }

    /// The pages that were read for their data alone.
    pub(crate) fn data_pages(&self) -> &[DataPage] {
        &self.private.tables.overview.data_pages
    }

    /// Whether damaged records were met in the journal, and left out.
    pub(crate) fn lacks_damaged_pages(&self) -> bool {
        self.private.tables.overview.is_damaged
    }

    /// The people at 0 hops.
    pub(crate) fn seeds(&self) -> impl Iterator<Item = Person<'_>> {
        self.people().take_while(|person| person.hops() == Some(0))
    }
}

impl Drawing {
    fn retain(&mut self, selection: Selection) {
        let people: Vec<PersonId> = View::of(self)
            .people()
            .take_while(|&person| selection.is_trusted_enough(person))
            .filter(|&person| {
                selection.is_within_depth(person) && selection.is_listed_enough(person)
            })
            .take(selection.top.unwrap_or(usize::MAX))
            .map(Person::id)
            .collect();
        let mut contains: TiVec<PersonId, bool> = ti_vec![false; self.tables.people().len()];
        for &person in &people {
            contains[person] = true;
        }
        self.selected = Some(Selected { people, contains });
    }

    fn len(&self) -> usize {
        match &self.selected {
            Some(selected) => selected.people.len(),
            None => self.tables.people().len(),
        }
    }

    /// The person at this place among those who are selected.
    fn nth(&self, place: usize) -> PersonId {
        match &self.selected {
            Some(selected) => selected.people[place],
            None => PersonId::from(place),
        }
    }

    fn is_selected(&self, person: PersonId) -> bool {
        self.selected
            .as_ref()
            .is_none_or(|selected| selected.contains[person])
    }
}

#[cfg(test)]
pub(crate) mod tests;
