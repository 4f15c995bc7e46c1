//! The circle as one audience may see it.
//!
//! Writers get a [`View`] and never the circle. Each person and profile that a view gives is
//! redacted already, by the rules here, so no writer has to remember them.

use super::{Circle, Drawing, Person, PersonId};
use crate::address::Address;
use crate::extract::{Card, Ties, has_contact_details, is_contact_url};
use crate::plan::Scope;

/// Who an export is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// Whoever ran the crawl. It has all that people published on their cards.
    #[default]
    Private,
    /// Anyone. The circle is drawn without private links and romantic ties, and has no mail address, phone number,
    /// street or birthday.
    Public,
}

impl Audience {
    /// What the circle is drawn from.
    pub(super) fn redact_scope(self, scope: &Scope) -> Scope {
        let mut scope = scope.clone();
        if self == Self::Public {
            scope.follow.remove(Ties::ROMANTIC);
            scope.links.clear();
        }
        scope
    }
}

#[derive(Clone, Copy)]
pub(crate) struct View<'c> {
    pub(super) drawing: &'c Drawing,
    pub(super) shows_contacts: bool,
}

impl Circle {
    pub(crate) fn view(&self, audience: Audience) -> View<'_> {
        match audience {
            Audience::Private => View::of(&self.private),
            Audience::Public => {
                View::of(self.public.as_ref().unwrap_or(&self.private)).without_contacts()
            }
        }
    }
}

impl<'c> View<'c> {
    pub(super) fn of(drawing: &'c Drawing) -> Self {
        Self {
            drawing,
            shows_contacts: true,
        }
    }

    /// The same people and ties, less their contact details.
    pub fn without_contacts(self) -> Self {
        Self {
            shows_contacts: false,
            ..self
        }
    }

    /// Everyone who is selected, most trusted first.
    pub fn people(self) -> impl ExactSizeIterator<Item = Person<'c>> + Clone {
        (0..self.drawing.len()).map(move |place| self.person(self.drawing.nth(place)))
    }

    /// [`Self::people`], for a writer that names each one's friends.
    pub fn people_with_friends(self) -> impl Iterator<Item = Person<'c>> {
        const BATCH: usize = 32;
        self.people().enumerate().map(move |(place, person)| {
            if place.is_multiple_of(BATCH) {
                let batch = place..self.drawing.len().min(place + BATCH);
                self.drawing
                    .tables
                    .preload(batch.map(|place| self.drawing.nth(place)));
            }
            person
        })
    }

    /// The person who has `url`, in any spelling, as a page or an old address.
    pub fn find(self, url: &Address) -> Option<Person<'c>> {
        self.if_selected(self.drawing.tables.owner(url)?)
    }

    /// The person whose page `url` is or lies under, as a post does. What lies under a site that
    /// is lost may be anybody's.
    pub fn find_above(self, url: &Address) -> Option<Person<'c>> {
        let url = url.as_servers_read_it();
        if self.drawing.overrides.blocks(&url) {
            return None;
        }
        if let Some(person) = self.find(&url) {
            return Some(person);
        }
        let (folder, owner) = url.folders().find_map(|folder| {
            let owner = self.drawing.tables.owner(&folder)?;
            Some((folder, owner))
        })?;
        let is_whole_platform = folder.is_on_platform() && folder.path() == "/";
        self.if_selected(owner)
            .filter(|owner| !is_whole_platform && !owner.is_lost())
    }

    /// The people at 0 hops.
    pub fn seeds(self) -> impl Iterator<Item = Person<'c>> + Clone {
        let everyone = self
            .drawing
            .tables
            .people()
            .keys()
            .map(move |id| self.person(id));
        everyone.take_while(|person| person.hops() == Some(0))
    }

    /// The seed, if there is just one.
    pub fn only_seed(self) -> Option<Person<'c>> {
        let mut seeds = self.seeds();
        seeds.next().filter(|_| seeds.next().is_none())
    }

    /// The most trusted person whose site or profile `url` lies in.
    pub fn find_at_place(self, url: &Address) -> Option<Person<'c>> {
        let mut people = self.drawing.tables.people_at_place(url);
        people.find_map(|person| self.if_selected(person))
    }

    pub fn shows_url(self, url: &Address) -> bool {
        self.shows_contacts || !is_contact_url(url)
    }

    pub(super) fn shows_text(self, text: &str) -> bool {
        self.shows_contacts || !has_contact_details(text)
    }

    pub(super) fn redact_card(self, card: Card) -> Card {
        if self.shows_contacts {
            return card;
        }
        card.for_publishing()
    }

    pub(super) fn person(self, id: PersonId) -> Person<'c> {
        Person { view: self, id }
    }

    pub(super) fn if_selected(self, id: PersonId) -> Option<Person<'c>> {
        self.drawing.is_selected(id).then(|| self.person(id))
    }
}
