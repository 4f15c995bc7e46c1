//! Crawls the personal web around a home page, works out which pages are one person, and gives that
//! trust circle.
//!
//! | Features | What the crate has |
//! |---|---|
//! | none | the parsers: [`html`], [`mf2`], and [`PageInfo`] for what one page says, with no I/O |
//! | `crawl` | also `State`, which crawls, verifies, imports and queries, and `Circle` |
//! | `cli`, the default | also the `xfn-crawl` command, and the `demo` web |
//! | `sweep` | lets a crawl read more of each member's site |
//!
//! A `State` is a folder of what each page said. `State::crawl` fills it, and a `Circle` is
//! computed from it.
//!
#![cfg_attr(feature = "cli", doc = "```")]
#![cfg_attr(not(feature = "cli"), doc = "```ignore")]
//! use xfn_crawl::{Audience, Format, State, demo};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! // For the real web, start from `Settings::default()` and set `scope.seeds`.
//! let web = demo::Web::start().await?;
//! let state = State::new(folder.path());
//! let report = state.crawl(&web.settings(), |_event| {}, std::future::pending()).await?;
//! let circle = report.circle.expect("nothing stopped the crawl");
//!
//! let bo = circle.find(&"social.example/@bo".parse()?).expect("the profile is verified");
//! assert_eq!((bo.name(), bo.hops()), (Some("Bo Okafor"), Some(1)));
//! circle.export(Format::Turtle, Audience::Public, std::io::stdout())?;
//! # Ok(()) }
//! ```
#![warn(missing_docs)]
#![deny(unsafe_code)]
// The early stages hold things that only the later ones use.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The stages, in order. Each uses only those above it.
mod address;

mod parse;

mod extract;

#[cfg(feature = "crawl")]
mod collections;

#[cfg(feature = "crawl")]
mod fetch;

#[cfg(feature = "crawl")]
mod store;

#[cfg(feature = "crawl")]
mod plan;

#[cfg(feature = "crawl")]
mod circle;

#[cfg(feature = "crawl")]
mod crawl;

#[cfg(feature = "crawl")]
mod output;

#[cfg(feature = "crawl")]
mod state;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(all(fuzzing, feature = "crawl"))]
#[doc(hidden)]
pub mod fuzzing;

pub use address::{Account, Address, BadAddress};
pub use extract::{Card, Field, Friend, Kind, PageInfo, Status, Syntax, Ties};
pub use parse::{html, mf2};

#[cfg(feature = "crawl")]
pub use {
    circle::{
        Audience, Circle, Claim, LinkHealth, LinkState, Person, Profile, Selection, Staleness,
        Suggestion, Tie, Verdict,
    },
    crawl::{Bottleneck, Event, Failure, Progress, Settings},
    fetch::{BadNetwork, Network},
    output::Format,
    plan::{Label, Scope},
    state::{
        Change, ChangeKind, CrawlError, ImportError, ImportOptions, ImportProgress, ImportReport,
        QueryAnswer, QueryError, Report, State, Summary, Verification, VerifyError,
    },
    store::StateError,
};

/// The RDF terms in a [`QueryAnswer`].
#[cfg(feature = "crawl")]
pub use oxrdf;

#[cfg(feature = "cli")]
#[doc(inline)]
pub use cli::demo;
