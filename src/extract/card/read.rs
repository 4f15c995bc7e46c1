//! From a parsed h-card to a [`Card`].

use super::{Card, Field, MAX_ADDRESSES, MAX_FIELDS, contact, push_unique};
use crate::address::Address;
use crate::extract::geo::Coordinates;
use crate::extract::{MAX_NAME, MAX_TEXT, clip, platforms};
use crate::parse::mf2::{Item, Microformats, Property};

/// How many of an item's properties are looked at.
const MAX_PROPERTIES: usize = 10 * MAX_FIELDS;

impl Card {
    pub(in crate::extract) fn read<'a>(microformats: &Microformats<'a>, item: &Item<'a>) -> Self {
        let mut card = Self::default();
        card.add_properties(microformats, item);
        card.name = microformats
            .first_text(item, "name")
            .filter(|name| is_name(name))
            .or_else(|| card.name_from_parts());
        card
    }

    fn name_from_parts(&self) -> Option<String> {
        let parts: Vec<_> = [Field::GivenName, Field::FamilyName]
            .into_iter()
            .filter_map(|part| self.get(part).next())
            .collect();
        let name = parts.join(" ");
        is_name(&name).then_some(name)
    }

    fn add_properties<'a>(&mut self, microformats: &Microformats<'a>, item: &Item<'a>) {
        let mut address = Vec::new();
        for property in item.properties.iter().take(MAX_PROPERTIES) {
            if let Some(place) = nested_place(item, property) {
                self.add_place(microformats, place);
                continue;
            }
            let Some(field) = field_of(item, property) else {
                continue;
            };
            let Some(value) = value_of(microformats, item, property, field) else {
                continue;
            };
            if field.is_address_part() {
                push_unique(&mut address, (field, value), MAX_FIELDS);
            } else {
                push_unique(&mut self.fields, (field, value), MAX_FIELDS);
            }
        }
        if !address.is_empty() {
            push_unique(&mut self.addresses, address, MAX_ADDRESSES);
        }
        if let Some(place) = latitude_and_longitude(microformats, item) {
            push_unique(&mut self.fields, (Field::Geo, place.to_uri()), MAX_FIELDS);
        }
    }

    /// Only a place's address and coordinates say anything of the card's owner.
    fn add_place<'a>(&mut self, microformats: &Microformats<'a>, place: &Item<'a>) {
        let mut inner = Self::default();
        inner.add_properties(microformats, place);
        inner.fields.retain(|(field, _)| *field == Field::Geo);
        self.absorb(&inner);
    }
}

/// A card with no marked name implies all of its text, which is no name if it runs long.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.len() <= MAX_NAME
}

/// The item that an `adr` or `geo` property is, if it has more than a name.
fn nested_place<'i, 'a>(item: &'i Item<'a>, property: &Property<'a>) -> Option<&'i Item<'a>> {
    if !matches!(property.name, "adr" | "geo") {
        return None;
    }
    let place = item.item_of(property)?;
    let has_parts = place.properties.iter().any(|part| part.name != "name");
    has_parts.then_some(place)
}

fn field_of(item: &Item, property: &Property) -> Option<Field> {
    match property.name {
        // The parts in the card itself say the same better.
        "adr" if item.properties.iter().any(|part| part.name == "locality") => None,
        "adr" => Some(Field::Label),
        "label" if platforms::is_clock(property.element) => None,
        "organization-name" => Some(Field::Org),
        name => name.parse().ok(),
    }
}

/// The value in the form that its field calls for: a web URL, a `mailto:` or `geo:` URI, or text.
fn value_of<'a>(
    microformats: &Microformats<'a>,
    item: &Item<'a>,
    property: &Property<'a>,
    field: Field,
) -> Option<String> {
    let mut text = microformats.readable(item, property);
    // A `u-` property that is plain text comes back resolved against the page.
    if matches!(field, Field::Email | Field::Tel) && text.starts_with("http") {
        text = microformats.readable_text(property.element);
    }

    let base = microformats.base();
    // An element with no link and no text resolves to the page itself.
    let is_page_itself = || base.is_some_and(|base| base.as_str() == text);
    match field {
        Field::Photo | Field::Logo | Field::Sound if is_page_itself() => None,
        Field::Photo | Field::Logo | Field::Sound | Field::Url => {
            Some(Address::resolve(base, &text)?.to_string())
        }
        Field::Email => contact::mailto_uri(&text),
        Field::Tel => contact::phone_number(&text),
        Field::Geo => Some(Coordinates::parse(&text)?.to_uri()),
        _ if text.is_empty() => None,
        _ => Some(clip(text, MAX_TEXT)),
    }
}

fn latitude_and_longitude<'a>(
    microformats: &Microformats<'a>,
    item: &Item<'a>,
) -> Option<Coordinates> {
    let latitude = microformats.first_text(item, "latitude");
    let longitude = microformats.first_text(item, "longitude");
    Coordinates::parse(&format!("{},{}", latitude?, longitude?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extract::test_support::home_page;

    #[test]
    fn card_values_take_the_form_of_their_field() {
        let html = "<div class=vcard><b class=fn><img src=a.png> Ada\n Lind</b>
            <i class=email>ada@ADA.example</i>
            <a class=email href='mailto:b@ada.example?subject=x'></a>
            <img class=photo src='data:image/png,x'>
            <abbr class=geo title='63.8;20.2'></abbr><p class=adr><i class=locality>Umeå</i>";
        let card = home_page(html).owner.unwrap();
        assert_eq!(card.name.as_deref(), Some("Ada Lind"));
        let values: Vec<_> = card.fields.iter().map(|(_, value)| value).collect();
        assert_eq!(
            values,
            [
                "mailto:ada@ada.example",
                "mailto:b@ada.example",
                "geo:63.8,20.2"
            ]
        );
        assert_eq!(card.addresses, [[(Field::Locality, "Umeå".into())]]);
    }
}
