//! CSV, with a row for each person and no cell that a spreadsheet would run.

use std::borrow::Cow;
use std::io::{self, Write};

use super::Buffered;
use super::trouble::{Trouble, rfc_3339};
use crate::address::Address;
use crate::circle::{View, communities};
use crate::extract::Field;

const COLUMNS: [&str; 7] = [
    "homepage", "name", "hops", "trust", "status", "pages", "feed",
];
/// The first value of each of these follows.
const CARD_COLUMNS: [Field; 6] = [
    Field::Nickname,
    Field::Email,
    Field::Org,
    Field::JobTitle,
    Field::Photo,
    Field::Note,
];

const LAST_COLUMNS: [&str; 6] = [
    "cause",
    "last_seen",
    "failing_since",
    "last_post",
    "times_listed",
    "community",
];

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    let columns = COLUMNS.into_iter().chain(CARD_COLUMNS.map(Field::name));
    write_row(&mut table, columns.chain(LAST_COLUMNS))?;
    for (person, community) in view.people().zip(communities(view.people())) {
        let profile = person.profile();
        let hops = person.hops().map(|hops| hops.to_string());
        let pages: Vec<&str> = person.pages().map(Address::as_str).collect();
        let cells: [&str; COLUMNS.len()] = [
            person.home().as_str(),
            person.name().unwrap_or_default(),
            hops.as_deref().unwrap_or_default(),
            &person.trust().to_string(),
            person.status().name(),
            &pages.join(" "),
            profile.feed().map_or("", Address::as_str),
        ];
        let card = profile.card();
        let card_cells = CARD_COLUMNS.map(|field| {
            let value = card.get(field).next().unwrap_or_default();
            value.trim_start_matches("mailto:")
        });
        let trouble = Trouble::of(person);
        let last_post = profile.last_post().and_then(rfc_3339);
        let times_listed = Some(person.times_listed().to_string());
        let community = Some(community.to_string());
        let last_cells = [
            &trouble.cause,
            &trouble.last_seen,
            &trouble.failing_since,
            &last_post,
            &times_listed,
            &community,
        ]
        .map(|cell| cell.as_deref().unwrap_or_default());
        write_row(
            &mut table,
            cells.into_iter().chain(card_cells).chain(last_cells),
        )?;
    }
    table.flush()
}

pub(crate) fn write_row<'c>(
    table: &mut csv::Writer<impl Write>,
    cells: impl IntoIterator<Item = &'c str>,
) -> io::Result<()> {
    for cell in cells {
        table
            .write_field(&*escape_formula(cell))
            .map_err(io_error)?;
    }
    table.write_record(None::<&[u8]>).map_err(io_error)
}

/// Keeps an I/O error's kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// A leading apostrophe makes a spreadsheet take a formula for text.
pub(crate) fn escape_formula(cell: &str) -> Cow<'_, str> {
    let starts_like_formula = cell
        .trim_start_matches(' ')
        .starts_with(['=', '+', '-', '@', '\t', '\r']);
    if starts_like_formula && cell.parse::<f64>().is_err() {
        return format!("'{cell}").into();
    }
    cell.into()
}
