//! vCard 4, for address books.

use std::io;

use super::Buffered;
use super::content_lines::{escape, line};
use crate::circle::{Person, View};
use crate::extract::rdf::{iri, iri_of};
use crate::extract::{Card, Field, Kind, Ties, When};

const NAME_PARTS: [Field; 5] = [
    Field::FamilyName,
    Field::GivenName,
    Field::AdditionalName,
    Field::HonorificPrefix,
    Field::HonorificSuffix,
];
const ADDRESS_PARTS: [Field; 7] = [
    Field::PostOfficeBox,
    Field::ExtendedAddress,
    Field::Street,
    Field::Locality,
    Field::Region,
    Field::PostalCode,
    Field::Country,
];

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    for person in view.people_with_friends() {
        let card = person.profile().card();
        let kind = match person.kind() {
            Kind::Organization => "org",
            Kind::Person | Kind::Agent => "individual",
        };
        line(out, "BEGIN", "VCARD")?;
        line(out, "VERSION", "4.0")?;
        line(out, "KIND", kind)?;
        line(out, "UID", iri_of(person.home()).as_str())?;
        line(out, "FN", &escape(person.label()))?;
        if card
            .fields
            .iter()
            .any(|(field, _)| NAME_PARTS.contains(field))
        {
            line(out, "N", &structured(&card.fields, &NAME_PARTS))?;
        }
        for page in person.main_pages() {
            line(out, "URL", iri(page.as_str()).as_str())?;
        }
        write_fields(&card, out)?;
        for parts in &card.addresses {
            line(out, "ADR", &address(parts))?;
        }
        write_relations(person, out)?;
        line(out, "END", "VCARD")?;
    }
    Ok(())
}

fn write_fields(card: &Card, out: &mut Buffered) -> io::Result<()> {
    for (place, (field, value)) in card.fields.iter().enumerate() {
        let is_allowed_once = matches!(field, Field::Birthday | Field::Anniversary);
        if is_allowed_once
            && card.fields[..place]
                .iter()
                .any(|(earlier, _)| earlier == field)
        {
            continue;
        }
        if let Some((name, value)) = property(*field, value) {
            line(out, name, &value)?;
        }
    }
    Ok(())
}

fn write_relations(person: Person, out: &mut Buffered) -> io::Result<()> {
    for (friend, ties) in person.friends() {
        let types: Vec<&str> = (ties & Ties::XFN).names().collect();
        if !types.is_empty() {
            let name = format!("RELATED;TYPE={}", types.join(","));
            line(out, &name, iri_of(friend.home()).as_str())?;
        }
    }
    Ok(())
}

fn address(parts: &[(Field, String)]) -> String {
    match parts {
        // An address that was given in one piece goes where the street would.
        [(Field::Label, whole)] => structured(&[(Field::Street, whole.clone())], &ADDRESS_PARTS),
        _ => structured(parts, &ADDRESS_PARTS),
    }
}

/// The values of each part between commas, and the parts between semicolons.
fn structured(values: &[(Field, String)], parts: &[Field]) -> String {
    let component = |part: &Field| {
        let of_part = values.iter().filter(|(field, _)| field == part);
        of_part
            .map(|(_, value)| escape(value))
            .collect::<Vec<_>>()
            .join(",")
    };
    parts.iter().map(component).collect::<Vec<_>>().join(";")
}

/// The name and value of a field's line, if it has a line of its own.
fn property(field: Field, value: &str) -> Option<(&'static str, String)> {
    let text = |name| Some((name, escape(value)));
    let uri = |name| Some((name, iri(&field.uri(value)?).into_string()));
    let date = |name| {
        if let Some((month, day)) = When::day_of_any_year(value) {
            return Some((name, format!("--{month:02}{day:02}")));
        }
        Some((
            name,
            When::parse(value)?.local().strftime("%Y%m%d").to_string(),
        ))
    };
    match field {
        Field::Nickname => text("NICKNAME"),
        Field::Email => Some(("EMAIL", escape(value.trim_start_matches("mailto:")))),
        Field::Tel => text("TEL"),
        Field::Org => text("ORG"),
        Field::JobTitle => text("TITLE"),
        Field::Role => text("ROLE"),
        Field::Note => text("NOTE"),
        Field::Category => text("CATEGORIES"),
        Field::TimeZone => text("TZ"),
        Field::Photo => uri("PHOTO"),
        Field::Logo => uri("LOGO"),
        Field::Sound => uri("SOUND"),
        Field::Impp => uri("IMPP"),
        Field::Geo => uri("GEO"),
        Field::Key => uri("KEY").or_else(|| text("KEY;VALUE=text")),
        Field::Birthday => date("BDAY").or_else(|| text("BDAY;VALUE=text")),
        Field::Anniversary => date("ANNIVERSARY").or_else(|| text("ANNIVERSARY;VALUE=text")),
        _ => None,
    }
}
