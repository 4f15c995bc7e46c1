//! Cards and ties in FOAF, vCard, XFN and SIOC.

use oxrdf::vocab::rdf;
use oxrdf::{NamedNodeRef, NamedOrBlankNodeRef};

use super::vocabulary::term;
use super::{Sink, part_of};
use crate::extract::{Field, Kind, Ties};

/// To a reasoner, these would make an organization a `foaf:Person`.
const ONLY_OF_PEOPLE: [NamedNodeRef; 2] = [term!(foaf "img"), term!(foaf "familyName")];

/// What sort of object a field's value becomes.
enum Object {
    Text,
    Link,
    /// A link if the value is an absolute URI, as an identifier or a key may be.
    LinkOrText,
    Date,
}

/// The sort of object and the predicates that a field is written with.
fn mapping(field: Field) -> (Object, &'static [NamedNodeRef<'static>]) {
    macro_rules! terms {
        ($($prefix:ident $name:literal),+) => { const { &[$(term!($prefix $name)),+] } };
    }
    use Object::*;
    match field {
        Field::Nickname => (Text, terms![foaf "nick", vcard "nickname"]),
        Field::Photo => (Link, terms![foaf "img", vcard "hasPhoto"]),
        Field::Logo => (Link, terms![vcard "hasLogo"]),
        Field::Url => (Link, terms![vcard "hasURL"]),
        Field::Uid => (LinkOrText, terms![vcard "hasUID"]),
        Field::Email => (Link, terms![vcard "hasEmail"]),
        Field::Tel => (Link, terms![vcard "hasTelephone"]),
        Field::Impp => (LinkOrText, terms![vcard "hasInstantMessage"]),
        Field::Org => (Text, terms![vcard "organization-name"]),
        Field::OrgUnit => (Text, terms![vcard "organization-unit"]),
        Field::JobTitle => (Text, terms![vcard "title"]),
        Field::Role => (Text, terms![vcard "role"]),
        Field::Note => (Text, terms![vcard "note"]),
        Field::Category => (Text, terms![vcard "category"]),
        Field::Birthday => (Date, terms![vcard "bday"]),
        Field::Anniversary => (Date, terms![vcard "anniversary"]),
        Field::Key => (LinkOrText, terms![vcard "hasKey"]),
        Field::Sound => (Link, terms![vcard "hasSound"]),
        Field::Sex => (LinkOrText, terms![vcard "hasGender"]),
        Field::GenderIdentity => (Text, terms![foaf "gender"]),
        Field::TimeZone => (Text, terms![vcard "tz"]),
        Field::Geo => (Link, terms![vcard "hasGeo"]),
        Field::Revised => (Date, terms![vcard "rev"]),
        Field::HonorificPrefix => (Text, terms![vcard "honorific-prefix"]),
        Field::GivenName => (Text, terms![foaf "givenName", vcard "given-name"]),
        Field::AdditionalName => (Text, terms![vcard "additional-name"]),
        Field::FamilyName => (Text, terms![foaf "familyName", vcard "family-name"]),
        Field::HonorificSuffix => (Text, terms![vcard "honorific-suffix"]),
        Field::SortString => (Text, terms![vcard "sort-string"]),
        Field::Label => (Text, terms![vcard "label"]),
        Field::PostOfficeBox => (Text, terms![vcard "post-office-box"]),
        Field::ExtendedAddress => (Text, terms![vcard "extended-address"]),
        Field::Street => (Text, terms![vcard "street-address"]),
        Field::Locality => (Text, terms![vcard "locality"]),
        Field::Region => (Text, terms![vcard "region"]),
        Field::PostalCode => (Text, terms![vcard "postal-code"]),
        Field::Country => (Text, terms![vcard "country-name"]),
    }
}

impl Sink<'_> {
    pub(crate) fn kind(&mut self, subject: NamedOrBlankNodeRef, kind: Kind) {
        let classes: &[_] = match kind {
            Kind::Person => &[term!(foaf "Person"), term!(vcard "Individual")],
            Kind::Organization => &[term!(foaf "Organization"), term!(vcard "Organization")],
            Kind::Agent => &[term!(foaf "Agent")],
        };
        for &class in classes {
            self.add(subject, rdf::TYPE, class);
        }
    }

    pub(crate) fn name(&mut self, subject: NamedOrBlankNodeRef, name: &str) {
        self.text(subject, term!(foaf "name"), name);
        self.text(subject, term!(vcard "fn"), name);
    }

    pub(crate) fn fields(
        &mut self,
        subject: NamedOrBlankNodeRef,
        kind: Kind,
        fields: &[(Field, String)],
    ) {
        for (field, value) in fields {
            let (object, predicates) = mapping(*field);
            for &predicate in predicates {
                if kind == Kind::Organization && ONLY_OF_PEOPLE.contains(&predicate) {
                    continue;
                }
                match object {
                    Object::Date => self.date(subject, predicate, value),
                    Object::Link | Object::LinkOrText if let Some(uri) = field.uri(value) => {
                        self.link(subject, predicate, &uri)
                    }
                    _ => self.text(subject, predicate, value),
                }
            }
        }
    }

    /// `number` tells a person's addresses apart.
    pub(crate) fn address(
        &mut self,
        subject: NamedOrBlankNodeRef,
        number: usize,
        parts: &[(Field, String)],
    ) {
        let node = part_of(subject, &format!("address-{number}"));
        self.add(subject, term!(vcard "hasAddress"), &node);
        self.add(&node, rdf::TYPE, term!(vcard "Address"));
        self.fields(node.as_ref(), Kind::Agent, parts);
    }

    /// `ends` are the kinds of those two. FOAF lets only people know and be known.
    pub(crate) fn ties(
        &mut self,
        from: NamedOrBlankNodeRef,
        to: NamedOrBlankNodeRef,
        ends: [Kind; 2],
        ties: Ties,
    ) {
        let is_of_organization = ends.contains(&Kind::Organization);
        // Such a link in a FOAF file has no XFN value to go by, so it is kept as a follow.
        let (knows, follows) = if is_of_organization {
            (Ties::empty(), Ties::FOLLOWS | Ties::FOAF)
        } else {
            (Ties::KNOWS, Ties::FOLLOWS)
        };
        for (kinds, predicate) in [
            (knows, term!(foaf "knows")),
            (follows, term!(sioc "follows")),
            (Ties::VOUCH, term!(circle "vouchesFor")),
        ] {
            if ties.intersects(kinds) {
                self.add(from, predicate, to);
            }
        }
        for value in (ties & Ties::XFN).names() {
            let predicate = [term!(xfn), value].concat();
            self.add(from, NamedNodeRef::new_unchecked(&predicate), to);
        }
    }
}
