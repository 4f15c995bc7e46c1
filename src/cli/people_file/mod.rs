//! Files of people, as `--seeds` takes them: a list, CSV, or OPML.

mod cells;
mod rows;

use std::path::Path;

use anyhow::bail;

use super::inputs;
use crate::extract::List;
use crate::extract::lists::Entry;
use crate::parse::{html, xml};
use crate::{Address, Label};

/// How the files of spreadsheets and word processors start: as zip, or as an older Office file.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

pub(super) struct PeopleFile {
    pub people: Vec<(Address, Label)>,
    /// What it holds that is not used.
    pub warnings: Vec<String>,
}

pub(super) fn read(file: &Path) -> anyhow::Result<PeopleFile> {
    let bytes = inputs::read_file(file)?;
    if WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)) {
        bail!("it is a workbook or a zip file; save the list in it as CSV");
    }
    let text = html::decode(&bytes, None);
    let file = match List::outlines(&text) {
        Some(outlines) => PeopleFile {
            people: outlines.entries.into_iter().filter_map(person_of).collect(),
            warnings: outlines
                .includes
                .iter()
                .map(|list| {
                    format!("it includes {list}, which is not read; save that and give it too")
                })
                .collect(),
        },
        None if text.starts_with("{\\rtf") => bail!("it is rich text; save it as plain text"),
        None if text.trim_start().starts_with(['{', '[']) && text.contains('"') => {
            bail!("it is JSON, and not a list of URLs, CSV or OPML")
        }
        None if xml::root_name(&text).is_some() && text.contains("</") => {
            bail!("it is HTML or XML, and not a list of URLs, CSV or OPML")
        }
        None => PeopleFile {
            people: rows::read(&text)?,
            warnings: Vec::new(),
        },
    };
    if file.people.is_empty() {
        bail!("it holds no URL");
    }
    Ok(file)
}

fn person_of(entry: Entry) -> Option<(Address, Label)> {
    let url = entry.site.or_else(|| entry.file.clone())?;
    let label = Label {
        name: Some(entry.name).filter(|name| !name.is_empty()),
        feed: entry.file,
    };
    Some((url, label))
}
