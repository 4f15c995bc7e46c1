//! The commands, and the flags that several of them share.

use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::commands::{
    changes, crawl, events, export, extract, feeds, forget, health, import, proxy, query, scrape,
    serve, status, suggest, verify, why,
};
use crate::Network;

const EXAMPLES: &str = "\
Examples:
  xfn-crawl demo                                   Try it on a small built-in web
  xfn-crawl --seed ada.example                     Crawl, then print the circle; repeat it to refresh
  xfn-crawl --seed ada.example --links feeds.opml  The same, with your subscriptions as private links
  xfn-crawl suggest -o new.opml                    New blogs to read, for a feed reader
  xfn-crawl health                                 Your dead, parked and moved links
  xfn-crawl export --min-listed 2 -o allow.txt     An allow list

Exit status: 0 done, 1 failed, 2 bad usage, 130 interrupted.";

/// The heading of each group of commands in the help, with the first command of the group.
const GROUPS: [(&str, &str); 4] = [
    ("Week by week", "demo"),
    ("Look closer", "status"),
    ("Archives and single pages", "import"),
    ("Setup", "completions"),
];

/// Crawls the personal web around a home page, works out which pages are one person, and exports
/// that trust circle
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 120)]
#[command(
    override_usage = "xfn-crawl --seed <URL>... [OPTIONS]\n       xfn-crawl <COMMAND> [OPTIONS]"
)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub crawl: crawl::Crawl,
    /// Where a crawl is kept [default: .xfn-crawl]
    #[arg(long, global = true, value_name = "DIR", help_heading = "General")]
    pub state: Option<PathBuf>,
    /// Print only data and errors
    #[arg(
        short,
        long,
        global = true,
        help_heading = "General",
        conflicts_with = "verbose"
    )]
    pub quiet: bool,
    /// Print each URL as it is fetched; twice, also each request, retry and pause
    #[arg(short, long, global = true, help_heading = "General", action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Crawl a small built-in web, with no network; its state is kept only with --state
    Demo(crawl::Demo),
    /// Continue or refresh the last crawl with its settings
    Resume(crawl::Resume),
    /// Show people worth reading whom you do not have yet
    Suggest(suggest::Suggest),
    /// Show which of your links are dead, parked, moved or quiet, and who links back
    Health(health::Health),
    /// Show who joined, left, moved or died since the crawl before, and why
    Changes(changes::Changes),
    /// Write the circle as a blogroll, a feed list, an allow list, a map or RDF
    Export(export::Export),
    /// Show the latest posts of the circle or of one site, also as one feed
    Feeds(feeds::Feeds),
    /// Show the circle in a browser, with a SPARQL endpoint and a lookup API
    Serve(serve::Serve),
    /// Show the last crawl's counts, and its failures by cause
    Status(status::Status),
    /// Show how someone is in the circle, and what joins their pages
    Why(why::Why),
    /// Check each rel=me claim of a page; needs no earlier crawl
    Verify(verify::Verify),
    /// Remove a person from the state, and never fetch their pages again
    Forget(forget::Forget),
    /// Ask the circle and the stored pages a SPARQL query
    Query(query::Query),
    /// Store the pages of web archives, or merge other states, for --offline and --all
    Import(import::Import),
    /// Print the microformats of pages as JSON, or all that they say as RDF, by GRDDL too
    Extract(extract::Extract),
    /// Make a table from pages with XPath expressions
    Scrape(scrape::Scrape),
    /// Be a browser's HTTP proxy, and store the public pages that pass
    Proxy(proxy::Proxy),
    /// Show the circle's calendar, or the events on given pages
    Events(events::Events),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

impl Cli {
    /// Ends the process if the arguments are wrong, or ask for help.
    pub fn from_process() -> Self {
        let mut command = with_grouped_help(Self::command());
        let matches = command.get_matches_mut();
        if let Some(name) = matches.subcommand_name()
            && let Some(flag) = command
                .get_arguments()
                .find(|arg| is_crawl_flag_given(arg, &matches))
        {
            let problem =
                format!("'{flag}' stands before '{name}'; a command's flags come after its name\n");
            clap::Error::raw(ErrorKind::ArgumentConflict, problem).exit();
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// clap lists commands under one heading, so the list is written here.
fn with_grouped_help(command: clap::Command) -> clap::Command {
    let styles = command.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut list = String::new();
    for subcommand in command.get_subcommands() {
        let name = subcommand.get_name();
        if let Some((heading, _)) = GROUPS.iter().find(|(_, first)| *first == name) {
            list += &format!("\n{header}{heading}:{header:#}\n");
        }
        let about = subcommand.get_about().unwrap_or_default();
        list += &format!("  {literal}{name:12}{literal:#} {about}\n");
    }
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{{all-args}}{{after-help}}");
    // Hidden ones are still suggested for a typo.
    command
        .mut_subcommands(|subcommand| subcommand.hide(true))
        .help_template(template)
}

/// The crawl's flags stand before any command's name, where clap would take them and ignore them.
fn is_crawl_flag_given(arg: &Arg, matches: &ArgMatches) -> bool {
    // Asking after `--help` or `--version` would panic.
    let has_value =
        arg.get_action().takes_values() || matches!(arg.get_action(), ArgAction::SetTrue);
    has_value
        && !arg.is_global_set()
        && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
}

#[derive(Args)]
#[command(next_help_heading = "Network")]
pub(super) struct NetworkFlags {
    /// Least time between the starts of two requests to one host; 0 turns pacing off [default: 1]
    #[arg(long, value_name = "SECONDS", value_parser = up_to_a_day, allow_negative_numbers = true)]
    delay: Option<Duration>,
    /// Requests in flight to one host [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    per_host: Option<u16>,
    /// Requests in flight in all [default: 256]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: Option<u16>,
    /// Deadline for one whole request [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = time_limit, allow_negative_numbers = true)]
    timeout: Option<Duration>,
    /// How often a failed request is repeated, after about 1 s, then 2 s [default: 2]
    #[arg(long, value_name = "N")]
    retries: Option<u8>,
    /// An HTTP proxy for all requests [default: http_proxy and https_proxy]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Where site owners can reach you; it goes into User-Agent
    #[arg(long, value_name = "URL")]
    contact: Option<String>,
}

impl NetworkFlags {
    /// `base`, but for the flags that were given.
    pub fn over(&self, base: Network) -> Network {
        Network {
            delay: self.delay.unwrap_or(base.delay),
            per_host: self.per_host.map_or(base.per_host, usize::from),
            concurrency: self.concurrency.map_or(base.concurrency, usize::from),
            timeout: self.timeout.unwrap_or(base.timeout),
            retries: self.retries.map_or(base.retries, u32::from),
            proxy: self.proxy.clone().or(base.proxy),
            contact: self.contact.clone().or(base.contact),
        }
    }
}

/// A number of seconds, or a time with units such as `500ms`, `24h` or `7d`.
pub(super) fn time(text: &str) -> Result<Duration, String> {
    let parsed = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    parsed.ok_or_else(|| "expected seconds, or a time such as 500ms, 24h or 7d".into())
}

fn up_to_a_day(text: &str) -> Result<Duration, String> {
    let time = time(text)?;
    if time.as_secs() > 24 * 3600 {
        return Err("it must be a day at most".into());
    }
    Ok(time)
}

pub(super) fn time_limit(text: &str) -> Result<Duration, String> {
    let time = up_to_a_day(text)?;
    if time.is_zero() {
        return Err("it must be more than 0".into());
    }
    Ok(time)
}
