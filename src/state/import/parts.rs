//! The kinds of input, and the parts that they are read in.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::Import;
use crate::fetch::warc::{Archive, part_starts, wacz};
use crate::store::{Folder, StateError, Store};

/// About how many bytes of a gzipped archive one core takes at a time.
const PART_SIZE: u64 = 32 << 20;

pub(super) struct Part<'p> {
    pub path: &'p Path,
    kind: Kind,
}

/// A `name` is the part's in the offsets.
enum Kind {
    Warc {
        name: String,
        bytes: Range<u64>,
    },
    Wacz {
        name: String,
        size: u64,
    },
    /// Stdin or a pipe.
    Stream,
    State {
        size: u64,
    },
}

impl Part<'_> {
    pub fn size(&self) -> u64 {
        match &self.kind {
            Kind::Warc { bytes, .. } => bytes.end - bytes.start,
            Kind::Wacz { size, .. } | Kind::State { size } => *size,
            Kind::Stream => 0,
        }
    }
}

impl Import<'_> {
    pub(super) fn parts_of<'p>(&self, path: &'p Path) -> io::Result<Vec<Part<'p>>> {
        let whole = |kind| Ok(vec![Part { path, kind }]);
        if path == "-" {
            return whole(Kind::Stream);
        }
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            let Ok(journal) = Folder::new(path).journal().metadata() else {
                return Err(io::Error::other(
                    "it is a folder, but no state; name the archives in it",
                ));
            };
            return whole(Kind::State {
                size: journal.len(),
            });
        }
        if !metadata.is_file() {
            return whole(Kind::Stream);
        }
        let mut file = File::open(path)?;
        let name = |start| self.name_in_offsets(path, &metadata, start);
        if wacz::is_zip(&mut file)? {
            return whole(Kind::Wacz {
                name: name(0),
                size: metadata.len(),
            });
        }
        // No part may be read of a file that is of another kind.
        Archive::open(&mut file, 0)?;
        let starts = part_starts(&mut file, PART_SIZE)?;
        let ends = starts.iter().skip(1).copied().chain([metadata.len()]);
        let part = |(&start, end)| Part {
            path,
            kind: Kind::Warc {
                name: name(start),
                bytes: start..end,
            },
        };
        Ok(starts.iter().zip(ends).map(part).collect())
    }

    pub(super) fn read_part(&self, part: &Part, workers: usize) -> Result<(), StateError> {
        let path = part.path;
        let read_whole = |source: &mut dyn Read| {
            self.read_archive(path, Archive::open(source, 0)?, workers, |_| Ok(()))
        };
        let result = match &part.kind {
            Kind::State { size } => return self.merge(path, *size),
            Kind::Warc { name, bytes } => self.read_range(path, name, bytes, workers),
            Kind::Wacz { name, size } if self.known_offset(name).is_some() => {
                self.bytes.fetch_add(*size, Relaxed);
                Ok(())
            }
            Kind::Wacz { name, size } => File::open(path)
                .and_then(|file| wacz::each_member(file, read_whole))
                .and_then(|()| self.note_offset(name, *size).map_err(io::Error::other)),
            Kind::Stream if path == "-" => read_whole(&mut io::stdin().lock()),
            Kind::Stream => File::open(path).and_then(|mut pipe| read_whole(&mut pipe)),
        };
        result.map_err(StateError::at(path))
    }

    fn read_range(
        &self,
        path: &Path,
        name: &str,
        bytes: &Range<u64>,
        workers: usize,
    ) -> io::Result<()> {
        let offset = self
            .known_offset(name)
            .unwrap_or(bytes.start)
            .clamp(bytes.start, bytes.end);
        self.bytes.fetch_add(offset - bytes.start, Relaxed);
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        let archive = Archive::open(file.take(bytes.end - offset), offset)?;
        self.read_archive(path, archive, workers, |offset| {
            self.note_offset(name, offset)
        })
    }

    /// Takes each page of another state as it would a capture. So a merge that is repeated or
    /// killed loses nothing.
    fn merge(&self, path: &Path, size: u64) -> Result<(), StateError> {
        let other = Store::open(&Folder::new(path))?;
        let mut stored = Ok(());
        other.each(|url, record| {
            if stored.is_ok() && !self.is_stopped.load(Relaxed) {
                self.captures.fetch_add(1, Relaxed);
                stored = self.keep_unless_older(&url, record);
            }
        })?;
        self.note_damage(path, other.is_damaged().into());
        self.bytes.fetch_add(size, Relaxed);
        stored
    }
}
