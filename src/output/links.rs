//! CSV with a row for each link and the page that it stands on.

use std::io;

use super::Buffered;
use super::csv::write_row;
use super::trouble::rfc_3339;
use crate::circle::View;

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    write_row(&mut table, ["source", "target", "ties", "page", "seen"])?;
    for person in view.people_with_friends() {
        for (tie, seen) in person.dated_ties() {
            let page = if tie.is_private {
                ""
            } else {
                tie.page.as_str()
            };
            let seen = seen.and_then(rfc_3339).unwrap_or_default();
            write_row(
                &mut table,
                [
                    person.home().as_str(),
                    tie.to.home().as_str(),
                    &tie.ties.to_string(),
                    page,
                    &seen,
                ],
            )?;
        }
    }
    table.flush()
}
