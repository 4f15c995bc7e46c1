//! The file that holds the last circle, so that a question about it needs no pass over the pages.
//!
//! It is used only if its stamp and its checksum both hold, and losing it costs only time. So any
//! process may write it, and it is never synced.

use std::fs::File;
use std::io;

use memmap2::{Mmap, MmapOptions};

use super::columns::{ColumnWriter, Columns, Stamp};
use super::folder::{private_file, rename, unfinished_file};
use super::{Folder, StateError};

const FILE: &str = "circle.bin";

/// Writes a circle's columns. It is called again if the first place for them fails.
type Fill<'a> = &'a dyn Fn(&mut ColumnWriter) -> Result<(), StateError>;

/// `None` if there is none, or if it is damaged or was built from something else.
pub(crate) fn load(folder: &Folder, stamp: Stamp) -> Option<Columns> {
    let file = File::open(folder.file(FILE)).ok()?;
    let columns = Columns::mapped(map(&file).ok()?)?;
    (columns.stamp() == stamp && columns.is_intact()).then_some(columns)
}

/// Builds the columns, and keeps them as the saved circle if the folder can take them.
pub(crate) fn save(folder: &Folder, stamp: Stamp, fill: Fill) -> Result<Columns, StateError> {
    if let Ok(file) = unfinished_file(folder.path(), private_file())
        && let Some(columns) = write(file.as_file(), stamp, fill)?
    {
        let _ = rename(file.into_temp_path(), &folder.file(FILE));
        return Ok(columns);
    }
    Columns::in_memory(fill)
}

/// Builds columns that are not kept. They go to a file with no name, since memory may not hold
/// both them and what they are built from.
pub(crate) fn unsaved(folder: &Folder, fill: Fill) -> Result<Columns, StateError> {
    if let Ok(file) = tempfile::tempfile_in(folder.path())
        && let Some(columns) = write(&file, Stamp::default(), fill)?
    {
        return Ok(columns);
    }
    Columns::in_memory(fill)
}

pub(crate) fn remove(folder: &Folder) -> Result<(), StateError> {
    folder.remove(FILE)
}

/// `None` if the file cannot take them, as on a full disk.
fn write(mut file: &File, stamp: Stamp, fill: Fill) -> Result<Option<Columns>, StateError> {
    let mut writer = ColumnWriter::new(&mut file);
    fill(&mut writer)?;
    let mapped = writer.finish(stamp).and_then(|()| map(file));
    Ok(mapped.ok().and_then(Columns::mapped))
}

#[cfg(not(windows))]
#[expect(
    unsafe_code,
    reason = "reading a large circle into memory takes several times as long"
)]
fn map(file: &File) -> io::Result<Mmap> {
    // SAFETY: the bytes must not change while they are mapped. This file is written once, before
    // it has its name, and is then only ever replaced or deleted, which leaves a mapping as it is.
    unsafe { MmapOptions::new().map(file) }
}

/// A copy, because Windows may refuse to replace or delete a file that anyone has mapped.
#[cfg(windows)]
fn map(file: &File) -> io::Result<Mmap> {
    use super::medium::Medium;
    let mut copy = MmapOptions::new().len(file.length()? as usize).map_anon()?;
    file.read(0, &mut copy)?;
    copy.make_read_only()
}
