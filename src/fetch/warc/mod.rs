//! Web archives (ISO 28500), read and written.

mod capture;
mod input;
mod kind;
mod member;
mod read;
mod record;
mod split;
#[cfg(test)]
mod tests;
pub(crate) mod wacz;
mod write;

pub(crate) use capture::Capture;
pub(crate) use read::Archive;
pub(crate) use split::part_starts;
pub(crate) use write::Recorder;

/// In a `metadata` record, this field says why a URL has no response. Replay needs it to give the
/// same statuses.
const FAILURE_FIELD: &str = "xfn-crawl-failure";
/// How every record of WARC 1.0 and 1.1 starts.
const WARC_MAGIC: &[u8] = b"WARC/1.";
/// The most bytes in the head of a record, and in that of the HTTP response inside it.
const MAX_HEAD: usize = 256 << 10;
