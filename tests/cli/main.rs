//! The real binary, in a scratch folder, against servers that the tests start on loopback.

mod product;
mod web;

mod archives;
mod crawling;
mod docs;
mod extracting;
mod faults;
mod files;
mod friends;
mod lists;
mod platforms;
mod politeness;
mod privacy;
mod querying;
mod refreshing;
mod resuming;
mod saved_circle;
mod servers;
#[cfg(feature = "sweep")]
mod sweeping;
mod transport;
mod upgrading;
mod weekly;
