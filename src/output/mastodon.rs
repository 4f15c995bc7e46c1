//! Accounts to follow, as the CSV that Mastodon imports.

use std::io::{self, Write};

use super::Buffered;
use super::csv::write_row;
use crate::circle::{Person, View};

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    write_people(view.people(), out)
}

pub(crate) fn write_people<'c>(
    people: impl Iterator<Item = Person<'c>>,
    out: impl Write,
) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    write_row(&mut table, ["Account address", "Show boosts"])?;
    for person in people {
        for handle in person.profile().fediverse_handles() {
            write_row(&mut table, [&handle, "true"])?;
        }
    }
    table.flush()
}
