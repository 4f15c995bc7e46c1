//! How far each part of an archive has been imported, so that an import resumes.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use super::Import;
use crate::plan::Overrides;
use crate::store::{Folder, StateError};

const FILE: &str = "imports.json";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Offsets {
    offsets: BTreeMap<String, u64>,
}

impl Offsets {
    pub fn read(folder: &Folder) -> Self {
        let file = folder.read_json(FILE).ok().flatten();
        file.map(|file| file.content).unwrap_or_default()
    }
}

impl Import<'_> {
    /// A hash of the file's path, size and time, and of all that decides what is kept of it.
    pub(super) fn name_in_offsets(&self, path: &Path, file: &Metadata, start: u64) -> String {
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let time = file
            .modified()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let overrides = self.writer.folder.read(Overrides::FILE).ok();
        let kept = (self.flags, self.only_people, overrides);
        let identity = (
            path.as_os_str().as_encoded_bytes(),
            file.len(),
            time,
            start,
            kept,
        );
        let bytes = postcard::to_stdvec(&identity).expect("memory takes any write");
        format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes))
    }

    pub(super) fn known_offset(&self, name: &str) -> Option<u64> {
        self.offsets.lock().unwrap().offsets.get(name).copied()
    }

    /// All before `offset` must be on the disk.
    pub(super) fn note_offset(&self, name: &str, offset: u64) -> Result<(), StateError> {
        self.offsets
            .lock()
            .unwrap()
            .offsets
            .insert(name.into(), offset);
        self.save_offsets()
    }

    /// An import that is stopped must come to the revisits that wait again.
    pub(super) fn save_offsets(&self) -> Result<(), StateError> {
        let offsets = self.offsets.lock().unwrap();
        if offsets.offsets.is_empty() || !self.revisits.lock().unwrap().is_empty() {
            return Ok(());
        }
        self.writer.folder.write_json(FILE, &*offsets)
    }
}
