//! What an h-card or hCard says of someone.

mod contact;
mod field;
mod publishing;
mod read;

use serde::{Deserialize, Serialize};

pub use field::Field;
pub(crate) use publishing::{has_contact_details, is_contact_url};

const MAX_FIELDS: usize = 100;
const MAX_ADDRESSES: usize = 10;

/// What sort of agent someone is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::FromRepr)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// They have a card, are a seed, or are the target of an XFN or FOAF link.
    Person,
    /// Their card's `org` is its name.
    Organization,
    /// They are known only from a list.
    Agent,
}

/// The details on one card.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Card {
    /// The full name.
    pub name: Option<String>,
    /// Everything but the name and addresses, in page order.
    pub fields: Vec<(Field, String)>,
    /// Postal addresses, each as its parts.
    pub addresses: Vec<Vec<(Field, String)>>,
}

impl Card {
    /// The values of one field.
    pub fn get(&self, field: Field) -> impl Iterator<Item = &str> {
        self.fields
            .iter()
            .filter(move |(known, _)| *known == field)
            .map(|(_, value)| value.as_str())
    }

    /// Whether this is the card of an organization, whose `org` is its name.
    pub fn is_organization(&self) -> bool {
        let name = self.name.as_deref();
        self.get(Field::Org).any(|org| Some(org) == name)
    }

    pub(crate) fn kind(&self) -> Kind {
        if self.is_organization() {
            Kind::Organization
        } else {
            Kind::Person
        }
    }

    /// Adds what `other` knows and this card does not.
    pub(crate) fn absorb(&mut self, other: &Self) {
        if self.name.is_none() {
            self.name = other.name.clone();
        }
        for field in &other.fields {
            push_unique(&mut self.fields, field.clone(), MAX_FIELDS);
        }
        for address in &other.addresses {
            push_unique(&mut self.addresses, address.clone(), MAX_ADDRESSES);
        }
    }
}

fn push_unique<T: PartialEq>(list: &mut Vec<T>, new: T, limit: usize) {
    if list.len() < limit && !list.contains(&new) {
        list.push(new);
    }
}
