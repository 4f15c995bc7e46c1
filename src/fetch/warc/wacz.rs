//! WACZ: a zip file with WARC files in it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use zip::ZipArchive;

const ZIP_MAGIC: [u8; 4] = *b"PK\x03\x04";

/// Leaves the file at its start.
pub(crate) fn is_zip(file: &mut File) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(ZIP_MAGIC.len() as u64).read_to_end(&mut start)?;
    file.rewind()?;
    Ok(start == ZIP_MAGIC)
}

/// Hands over each WARC file in a zip file.
pub(crate) fn each_member(
    file: File,
    mut read: impl FnMut(&mut dyn Read) -> io::Result<()>,
) -> io::Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(file))?;
    let mut has_any = false;
    for index in 0..zip.len() {
        let mut member = zip.by_index(index)?;
        let name = member.name_raw();
        // macOS adds a file of its own for each one that it packs.
        if (name.ends_with(b".warc") || name.ends_with(b".warc.gz"))
            && !name.starts_with(b"__MACOSX")
        {
            has_any = true;
            if member.size() > 0 {
                read(&mut member)?;
            }
        }
    }
    if !has_any {
        return Err(io::Error::other("it is a zip file with no WARC file in it"));
    }
    Ok(())
}
