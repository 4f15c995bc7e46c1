//! Pure decisions about what may be fetched and when. Time is passed in.

mod pace;
mod retry;
mod robots;

pub(crate) use pace::{Interval, Pace};
pub(crate) use retry::{backoff, is_transient, retry_after};
pub(crate) use robots::{MAX_ROBOTS_BYTES, Robots};

/// The longest that a host can make us stay away, so that a slip of the pen does not lock it out for good.
const LONGEST_WAIT: std::time::Duration = std::time::Duration::from_secs(7 * 24 * 3600);
