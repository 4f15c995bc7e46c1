//! Each verified page on a line, for allow lists.

use std::io::{self, Write};

use super::Buffered;
use crate::circle::View;

pub(super) fn write(view: View, out: &mut Buffered) -> io::Result<()> {
    for person in view.people() {
        if person.is_lost() {
            continue;
        }
        for page in person.pages() {
            writeln!(out, "{page}")?;
        }
    }
    Ok(())
}
