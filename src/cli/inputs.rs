//! Files, folders, URLs and stdin as input, processed on all cores and given back in order.

use std::borrow::Cow;
use std::fmt;
use std::fs::{File, ReadDir};
use std::io::Read;
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use futures_util::{FutureExt, StreamExt, stream};

use super::terminal::Terminal;
use super::{Exit, NothingRead, usage};
use crate::address::{Address, Zone};
use crate::extract::AcceptedTypes;
use crate::fetch::Fetcher;

const MAX_FILE_SIZE: u64 = 64 << 20;

const HTML_EXTENSIONS: [&str; 4] = ["html", "htm", "xhtml", "shtml"];
/// A name that ends in one of these is not taken for a host either.
const OTHER_EXTENSIONS: [&str; 7] = ["xml", "rdf", "txt", "php", "json", "gz", "md"];

pub(super) enum Input {
    Stdin,
    File(PathBuf),
    Url(Address),
}

/// An input that has been read or fetched.
pub(super) struct Loaded {
    /// As the user would name it.
    pub name: String,
    pub bytes: Vec<u8>,
    pub content_type: Option<String>,
    /// Where it was fetched from in the end, if it was fetched.
    pub url: Option<Address>,
    /// The least public network zone that it may lead to.
    pub zone: Zone,
}

impl Loaded {
    fn local(name: String, bytes: Vec<u8>) -> Self {
        Self {
            name,
            bytes,
            content_type: None,
            url: None,
            zone: Zone::Public,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        crate::parse::html::decode(&self.bytes, self.content_type.as_deref())
    }
}

/// Reads a file that the user named, or stdin for `-`.
pub(super) fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    // One byte past the limit is enough to tell that there is too much.
    let read_limit = MAX_FILE_SIZE + 1;
    let mut bytes = Vec::new();
    if path == "-" {
        std::io::stdin().take(read_limit).read_to_end(&mut bytes)?;
    } else {
        // Asking for the size of a small file would cost a tenth of all the work on it.
        const SMALL: u64 = 16 << 10;
        let file = File::open(path)?;
        bytes.reserve(SMALL as usize);
        (&file).take(SMALL).read_to_end(&mut bytes)?;
        if bytes.len() as u64 == SMALL {
            let size = file.metadata()?.len();
            check_size(size)?;
            bytes.reserve(size.saturating_sub(SMALL) as usize + 1);
            file.take(read_limit - SMALL).read_to_end(&mut bytes)?;
        }
    }
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(size: u64) -> anyhow::Result<()> {
    if size > MAX_FILE_SIZE {
        bail!("it is larger than {} MiB", MAX_FILE_SIZE >> 20);
    }
    Ok(())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| {
        extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// `ada.example/about` is a URL, but `missing.html` is a file that is not there.
fn looks_like_url(text: &str) -> bool {
    let is_windows_path_or_glob = text.contains(['\\', '*']);
    if is_windows_path_or_glob {
        return false;
    }
    let first_segment = text.split('/').next().unwrap_or_default();
    let could_be_host = first_segment.contains(['.', ':']) && !first_segment.starts_with('.');
    let as_path = Path::new(first_segment);
    let is_file_name =
        has_extension(as_path, &HTML_EXTENSIONS) || has_extension(as_path, &OTHER_EXTENSIONS);
    could_be_host && !is_file_name && !as_path.exists()
}

/// Turns arguments into inputs. A folder stands for the HTML files in it.
pub(super) fn expand(arguments: &[PathBuf], terminal: Terminal) -> anyhow::Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in arguments {
        if path.as_os_str() == "-" {
            inputs.push(Input::Stdin);
        } else if let Some(text) = path.to_str()
            && !path.exists()
            && looks_like_url(text)
        {
            inputs.push(Input::Url(text.parse().map_err(usage)?));
        } else if let Ok(folder) = std::fs::read_dir(path) {
            let files = html_files(folder);
            if files.is_empty() {
                terminal.warn(format_args!("{} has no HTML files", path.display()));
            }
            inputs.extend(files.into_iter().map(Input::File));
        } else {
            inputs.push(Input::File(path.clone()));
        }
    }
    if inputs.is_empty() {
        bail!("there is nothing to read");
    }
    Ok(inputs)
}

pub(super) fn has_url(inputs: &[Input]) -> bool {
    inputs.iter().any(|input| matches!(input, Input::Url(_)))
}

/// The HTML files of a folder, sorted by name.
fn html_files(folder: ReadDir) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.flatten() {
        // macOS leaves a hidden `._name.html` beside each file that it copies.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if is_hidden || entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            continue;
        }
        let path = entry.path();
        if has_extension(&path, &HTML_EXTENSIONS) {
            files.push(path);
        }
    }
    files.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
    files
}

impl Input {
    async fn load(&self, fetcher: &Fetcher, terminal: Terminal) -> anyhow::Result<Loaded> {
        let name = self.to_string();
        let url = match self {
            Self::Stdin => return Ok(Loaded::local(name, read_file(Path::new("-"))?)),
            Self::File(path) => return Ok(Loaded::local(name, read_file(path)?)),
            Self::Url(url) => url,
        };
        // Boxed, so that a task that only reads files does not carry this large future.
        let download = Box::pin(fetcher.download(url, Zone::ANY, AcceptedTypes::Text));
        let (final_url, response) = download.await?;
        if response.cut.is_some() {
            let size = response.body.len();
            terminal.warn(format_args!(
                "{name}: only the first {size} bytes could be read"
            ));
        }
        Ok(Loaded {
            name,
            content_type: response.content_type().map(String::from),
            bytes: response.body,
            url: Some(final_url),
            zone: response.zone,
        })
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => formatter.write_str("-"),
            Self::File(path) => path.display().fmt(formatter),
            Self::Url(url) => url.fmt(formatter),
        }
    }
}

/// How the inputs are shared out among tasks.
struct Batching {
    inputs_per_task: usize,
    tasks_at_once: usize,
}

impl Batching {
    const URLS_AT_ONCE: usize = 1024;
    const MAX_FILES_PER_TASK: usize = 32;
    /// Batches stay small enough to give each core this many, so that the work is spread evenly.
    const MIN_TASKS_PER_CORE: usize = 64;
    const TASKS_AT_ONCE_PER_CORE: usize = 8;

    fn for_inputs(inputs: &[Input]) -> Self {
        // URLs mostly wait, so many are under way.
        if has_url(inputs) {
            return Self {
                inputs_per_task: 1,
                tasks_at_once: Self::URLS_AT_ONCE,
            };
        }
        // Files go in batches, since a task costs as much as a small file does.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let files_per_task = inputs.len() / (Self::MIN_TASKS_PER_CORE * cores);
        Self {
            inputs_per_task: files_per_task.clamp(1, Self::MAX_FILES_PER_TASK),
            tasks_at_once: Self::TASKS_AT_ONCE_PER_CORE * cores,
        }
    }
}

/// Runs `work` on each input, and hands the results to `take` in the order of the inputs.
///
/// An input that fails is named and the rest go on. This blocks, so that `take` can write to a
/// plain stream.
pub(super) fn process_in_order<
    T: Send + 'static,
    F: Future<Output = anyhow::Result<T>> + Send + 'static,
>(
    inputs: Vec<Input>,
    fetcher: &Arc<Fetcher>,
    terminal: Terminal,
    work: impl Fn(Loaded) -> F + Send + Sync + 'static,
    mut take: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<Exit> {
    let batching = Batching::for_inputs(&inputs);
    let work = Arc::new(work);
    let mut tasks = stream::iter(inputs)
        .chunks(batching.inputs_per_task)
        .map(|batch| {
            tokio::spawn(process_batch(
                batch,
                fetcher.clone(),
                terminal,
                work.clone(),
            ))
        })
        .buffered(batching.tasks_at_once);

    let take_all = async {
        let mut has_failed = false;
        let mut has_read_any = false;
        while let Some(results) = tasks.next().await {
            for result in results? {
                match result {
                    Ok(value) => {
                        take(value)?;
                        has_read_any = true;
                    }
                    Err(error) => {
                        terminal.error(format_args!("{error:#}"));
                        has_failed = true;
                    }
                }
            }
        }
        if !has_read_any {
            bail!(NothingRead);
        }
        Ok(Exit::failed_if(has_failed))
    };
    tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(take_all))
}

/// Gives a result for each input. A panic counts as the failure of that one input.
async fn process_batch<T, F: Future<Output = anyhow::Result<T>>>(
    batch: Vec<Input>,
    fetcher: Arc<Fetcher>,
    terminal: Terminal,
    work: Arc<impl Fn(Loaded) -> F>,
) -> Vec<anyhow::Result<T>> {
    let mut results = Vec::with_capacity(batch.len());
    for input in batch {
        let attempt = async {
            let loaded = input.load(&fetcher, terminal).await?;
            work(loaded).await
        };
        let result = match AssertUnwindSafe(attempt).catch_unwind().await {
            Ok(result) => result,
            Err(_panic) => Err(anyhow!("an internal error")),
        };
        results.push(result.with_context(|| input.to_string()));
    }
    results
}
