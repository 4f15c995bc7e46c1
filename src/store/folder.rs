//! The files of a state folder, and the lock on it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

use super::frames::HEADER_LENGTH;
use super::{FORMAT, StateError};

pub(super) const JOURNAL: &str = "pages.journal";
const LOCK: &str = "writer.lock";
/// How the name of a file starts until it is whole.
const UNFINISHED: &str = ".xfn-crawl-unfinished-";

/// A reader that asks whether a crawl is running holds the lock for an instant, so a writer tries
/// several times.
const LOCK_TRIES: usize = 10;
const LOCK_WAIT: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

/// A JSON file of a state, with the format that it was written in.
#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub format: u32,
    #[serde(flatten)]
    pub content: T,
}

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn journal(&self) -> PathBuf {
        self.file(JOURNAL)
    }

    pub fn has_pages(&self) -> bool {
        self.journal().exists()
    }

    /// Differs whenever the journal does: its header, which holds its ID, its length and its time.
    pub fn journal_version(&self) -> Result<impl Serialize, StateError> {
        let path = self.journal();
        let read = || {
            let file = File::open(&path)?;
            let metadata = file.metadata()?;
            let mut header = Vec::new();
            file.take(HEADER_LENGTH as u64).read_to_end(&mut header)?;
            let modified = metadata.modified()?.duration_since(UNIX_EPOCH).ok();
            Ok((header, metadata.len(), modified))
        };
        read().map_err(|error| self.missing_or(&path, error))
    }

    pub fn missing(&self) -> StateError {
        StateError::Missing(self.0.clone())
    }

    /// The error for a file that every state has.
    pub(super) fn missing_or(&self, path: &Path, error: io::Error) -> StateError {
        if error.kind() == ErrorKind::NotFound {
            return self.missing();
        }
        StateError::at(path)(error)
    }

    /// Makes the folder if need be, and takes the right to write in it for as long as the returned
    /// file is open.
    pub(super) fn lock(&self) -> Result<File, StateError> {
        self.create()?;
        let path = self.file(LOCK);
        // Windows locks a file only if it is open for reading or writing, which appending is not.
        let lock = private_file().create(true).write(true).open(&path);
        let lock = lock.map_err(StateError::at(&self.0))?;
        for _ in 0..LOCK_TRIES {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_WAIT),
                Err(TryLockError::Error(error)) => return Err(StateError::at(&path)(error)),
            }
        }
        Err(StateError::InUse(self.0.clone()))
    }

    fn create(&self) -> Result<(), StateError> {
        if self.0.exists() && !self.0.is_dir() {
            return Err(StateError::Invalid {
                path: self.0.clone(),
                problem: "this is a file, and a state needs a folder".into(),
            });
        }
        create_private_folder(&self.0).map_err(StateError::at(&self.0))
    }

    /// A folder within this one, which is made when something is written to it.
    pub fn subfolder(&self, name: &str) -> Self {
        Self(self.file(name))
    }

    /// The names of its files, or none if it does not exist.
    pub fn names(&self) -> Result<Vec<String>, StateError> {
        let entries = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(StateError::at(&self.0))?,
        };
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        names
            .collect::<io::Result<_>>()
            .map_err(StateError::at(&self.0))
    }

    pub fn is_in_use(&self) -> bool {
        let Ok(lock) = File::open(self.file(LOCK)) else {
            return false;
        };
        matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// Deletes what a killed process left half written.
    pub fn remove_unfinished_files(&self) {
        let Ok(entries) = fs::read_dir(&self.0) else {
            return;
        };
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, StateError> {
        let path = self.file(name);
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            Err(error) => Err(StateError::at(&path)(error)),
        }
    }

    pub fn read_json<T: DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Option<Versioned<T>>, StateError> {
        let Some(bytes) = self.read(name)? else {
            return Ok(None);
        };
        let path = self.file(name);
        let damaged = |error| StateError::Invalid {
            path: path.clone(),
            problem: format!("damaged: {error}"),
        };
        // The format is read alone first, since a newer file may have any shape.
        let Versioned {
            format,
            content: (),
        } = serde_json::from_slice(&bytes).map_err(damaged)?;
        if format > FORMAT {
            return Err(StateError::Newer {
                path,
                found: format,
            });
        }
        let content = serde_json::from_slice(&bytes).map_err(damaged)?;
        Ok(Some(Versioned { format, content }))
    }

    pub fn write_json(&self, name: &str, content: &impl Serialize) -> Result<(), StateError> {
        let versioned = Versioned {
            format: FORMAT,
            content,
        };
        self.write(name, |file| {
            Ok(serde_json::to_writer_pretty(file, &versioned)?)
        })
    }

    pub fn write(
        &self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), StateError> {
        self.create()?;
        let path = self.file(name);
        let written = Replacement::private(&path).and_then(|mut file| {
            fill(&mut file)?;
            file.commit()
        });
        written.map_err(StateError::at(&path))
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&self, name: &str) -> Result<(), StateError> {
        let path = self.file(name);
        let removed = if path.is_dir() {
            fs::remove_dir_all(&path)
        } else {
            fs::remove_file(&path)
        };
        match removed {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(StateError::at(&path)(error)),
            _ => Ok(()),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Options that make a file readable by its owner alone.
pub(super) fn private_file() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// A new file that is deleted unless it is given a name of its own.
pub(super) fn unfinished_file(
    folder: &Path,
    mut options: OpenOptions,
) -> io::Result<NamedTempFile> {
    options.read(true).write(true).create_new(true);
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(UNFINISHED)
        .make_in(folder, |path| options.open(path))
}

/// Gives an unfinished file its name. On Windows `TempPath::persist` cannot replace a file that a
/// reader has open, and the standard library can.
pub(super) fn rename(mut unfinished: TempPath, path: &Path) -> io::Result<()> {
    fs::rename(&unfinished, path)?;
    unfinished.disable_cleanup(true);
    Ok(())
}

/// A file's next content. The old one stays until this is committed.
pub(super) struct Replacement {
    path: PathBuf,
    new: BufWriter<File>,
    new_path: TempPath,
}

impl Replacement {
    /// For a file of a state.
    pub fn private(path: &Path) -> io::Result<Self> {
        Self::begin(path, private_file())
    }

    /// For a file of the user's, whose permissions stay.
    fn like_old(path: &Path) -> io::Result<Self> {
        let replacement = Self::begin(path, File::options())?;
        if let Ok(old) = fs::metadata(path) {
            replacement
                .new
                .get_ref()
                .set_permissions(old.permissions())?;
        }
        Ok(replacement)
    }

    fn begin(path: &Path, options: OpenOptions) -> io::Result<Self> {
        let (new, new_path) = unfinished_file(folder_of(path), options)?.into_parts();
        Ok(Self {
            path: path.into(),
            new: BufWriter::with_capacity(1 << 16, new),
            new_path,
        })
    }

    pub fn commit(self) -> io::Result<()> {
        let new = self
            .new
            .into_inner()
            .map_err(io::IntoInnerError::into_error)?;
        new.sync_data()?;
        drop(new);
        rename(self.new_path, &self.path)?;
        // Not every system can sync a folder, and the rename is atomic without it.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Write for Replacement {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.new.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.new.flush()
    }
}

/// Replaces a file only once the new one is whole and on disk.
pub(crate) fn replace_file<T, E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let mut replacement = Replacement::like_old(path)?;
    let result = fill(&mut replacement)?;
    replacement.commit()?;
    Ok(result)
}
