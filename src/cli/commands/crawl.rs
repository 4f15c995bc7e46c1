//! The crawl itself, `resume` and `demo`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{health, suggest};
use crate::cli::args::{NetworkFlags, time};
use crate::cli::circle_output::CircleOutput;
use crate::cli::context::Context;
use crate::cli::display::{self, ProgressDisplay};
use crate::cli::signals::interruption;
use crate::cli::terminal::{Terminal, count};
use crate::cli::{Exit, demo, people_file, usage};
use crate::{
    Address, Circle, Label, LinkState, Network, Person, Scope, Settings, State, Status, Summary,
    Ties, Verdict,
};

/// How many unread pages get a warning.
const MAX_WARNINGS: usize = 20;

const FORCE_HELP: &str = "Believe pages that are suddenly empty, and accept a run in which \
                          most hosts fail or most people leave";

const MAX_TIME_HELP: &str =
    "Stop after this long, such as 10m, with the circle so far; the next run continues";

/// How many suggestions the demo shows.
const DEMO_SUGGESTIONS: usize = 4;

/// `xfn` for all its values, and then each other tie.
fn link_kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(
        ["xfn"]
            .into_iter()
            .chain(Ties::ALL.difference(Ties::XFN).names()),
    )
}

#[derive(Args)]
#[command(next_help_heading = "Crawl")]
pub(in crate::cli) struct Crawl {
    /// A home page to start from, or its feed
    #[arg(long, value_name = "URL", num_args = 1..)]
    seed: Vec<Address>,
    /// A file of seeds: a list of URLs with # comments, CSV or OPML; - is stdin
    #[arg(long, value_name = "FILE")]
    seeds: Vec<PathBuf>,
    /// The first seed's own links, kept private: OPML, Mastodon's follows, CSV or a list
    #[arg(long, value_name = "FILE")]
    links: Vec<PathBuf>,
    /// How many friend links away to go
    #[arg(
        long,
        value_name = "N",
        default_value_t = 2,
        allow_negative_numbers = true
    )]
    depth: u16,
    /// The kinds of link to follow [default: all]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = link_kinds())]
    follow: Vec<String>,
    /// Leave unfetched a host with its subdomains, a page with all under it, or the URLs that match
    /// a pattern with *
    #[arg(long, value_name = "WHAT")]
    exclude: Vec<String>,
    /// Stop after this many URLs, stored ones included; a larger number continues
    #[arg(long, value_name = "N")]
    max_pages: Option<usize>,
    #[arg(long, value_name = "DURATION", value_parser = time, help = MAX_TIME_HELP)]
    max_time: Option<Duration>,
    /// Revalidate stored pages older than this; 0s means all
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = time)]
    max_age: Duration,
    /// Read a page for its reviews and events, without adding its owner to the circle
    #[arg(long, value_name = "URL")]
    read: Vec<Address>,
    /// Read up to this many more pages of each member's own site; needs the Cargo feature `sweep`
    #[arg(long, value_name = "N", conflicts_with = "max_pages")]
    sweep: Option<u16>,
    /// Use only stored pages, and make no request
    #[arg(long)]
    offline: bool,
    /// Append every response to this WARC file; stored pages are fetched again
    #[arg(long, value_name = "WARC", conflicts_with = "offline")]
    record: Option<PathBuf>,
    /// What to keep of each page for `query`
    #[arg(
        long,
        value_name = "S",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "microformats"
    )]
    syntax: Vec<crate::Syntax>,
    #[arg(long, help = FORCE_HELP)]
    force: bool,
    #[command(flatten)]
    output: CircleOutput,
    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(Args)]
pub(in crate::cli) struct Resume {
    /// A new limit on URLs
    #[arg(long, value_name = "N")]
    max_pages: Option<usize>,
    #[arg(long, value_name = "DURATION", value_parser = time, help = MAX_TIME_HELP)]
    max_time: Option<Duration>,
    #[arg(long, help = FORCE_HELP)]
    force: bool,
    #[command(flatten)]
    output: CircleOutput,
    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(Args)]
pub(in crate::cli) struct Demo {
    #[command(flatten)]
    output: CircleOutput,
}

impl Crawl {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        let mut labels = BTreeMap::new();
        let mut seeds = self.seed.clone();
        seeds.extend(read_people(&self.seeds, &mut labels, context.terminal)?);
        if seeds.is_empty() {
            return Err(usage(
                "give a home page to start from, as in `xfn-crawl --seed ada.example`, \
                 or try `xfn-crawl demo`",
            ));
        }
        let scope = Scope {
            seeds,
            links: read_people(&self.links, &mut labels, context.terminal)?,
            labels,
            depth: self.depth.into(),
            follow: self.followed_ties(),
            exclude: self.exclude,
            max_pages: self.max_pages,
            read: self.read,
            sweep: self.sweep.unwrap_or(0).into(),
            offline: self.offline,
        };
        let settings = Settings {
            scope,
            network: self.network.over(Network::default()),
            max_age: self.max_age,
            syntaxes: self.syntax,
            record: self.record.map(std::path::absolute).transpose()?,
            force: self.force,
            is_demo: false,
        };
        if settings.scope.followed_links() != settings.scope.links {
            context.terminal.warn(
                "--links needs a --depth of 1 or more, and `follow` among the kinds in --follow",
            );
        }
        crawl(context, &settings, self.max_time, &self.output).await
    }

    fn followed_ties(&self) -> Ties {
        if self.follow.is_empty() {
            return Ties::ALL;
        }
        self.follow
            .iter()
            .filter_map(|kind| Ties::named(kind))
            .collect()
    }
}

/// The people in some files. What else those say of them goes into `labels`.
fn read_people(
    files: &[PathBuf],
    labels: &mut BTreeMap<Address, Label>,
    terminal: Terminal,
) -> anyhow::Result<Vec<Address>> {
    let mut people = Vec::new();
    for path in files {
        let file = people_file::read(path)
            .map_err(|error| usage(format!("{}: {error:#}", path.display())))?;
        for warning in file.warnings {
            terminal.warn(format_args!("{}: {warning}", path.display()));
        }
        for (url, label) in file.people {
            if label != Label::default() {
                labels.entry(url.clone()).or_insert(label);
            }
            people.push(url);
        }
    }
    Ok(people)
}

impl Resume {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        let mut settings = context.state.settings()?;
        settings.network = context.network_of_crawl(&settings, &self.network).await?;
        settings.scope.max_pages = self.max_pages.or(settings.scope.max_pages);
        settings.force = self.force;
        crawl(context, &settings, self.max_time, &self.output).await
    }
}

impl Demo {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        let scratch = tempfile::tempdir()?;
        let state = context.state.path().display();
        let next_step = if context.is_state_named {
            if context
                .state
                .settings()
                .is_ok_and(|settings| !settings.is_demo)
            {
                bail!("{state} holds a real crawl, so give the demo another folder");
            }
            format!("Next: xfn-crawl why ivo.example --state {state}")
        } else {
            context.state = State::new(scratch.path());
            "These people are invented. \
             Next: xfn-crawl --seed YOUR-HOME-PAGE, or keep the demo with --state demo"
                .into()
        };
        let web = demo::Web::start().await?;
        let exit = crawl(context, &web.settings(), None, &self.output).await?;
        if exit == Exit::Done {
            show_weekly_jobs(&context.circle()?, context.terminal)?;
        }
        context.terminal.say(next_step);
        Ok(exit)
    }
}

fn show_weekly_jobs(circle: &Circle, terminal: Terminal) -> anyhow::Result<()> {
    let mut links = circle.health();
    links.retain(|link| link.state != LinkState::Ok);
    for (heading, table) in [
        (
            "`xfn-crawl suggest` finds new people to read:",
            suggest::table(&circle.suggest(DEMO_SUGGESTIONS)),
        ),
        (
            "`xfn-crawl health` finds the links to mend:",
            health::table(&links),
        ),
    ] {
        let mut text = Vec::new();
        table.write(&mut text, None)?;
        terminal.say(format_args!(
            "\n{heading}\n{}",
            String::from_utf8_lossy(&text).trim_end()
        ));
    }
    terminal.say("");
    Ok(())
}

async fn crawl(
    context: &Context,
    settings: &Settings,
    max_time: Option<Duration>,
    output: &CircleOutput,
) -> anyhow::Result<Exit> {
    output.check()?;
    let terminal = context.terminal;
    let mut display = ProgressDisplay::new(terminal);
    let interrupted = interruption()?;
    let mut is_out_of_time = false;
    let stop = async {
        tokio::select! {
            () = interrupted => {}
            () = tokio::time::sleep(max_time.unwrap_or(Duration::MAX)) => is_out_of_time = true,
        }
    };
    let report = context
        .state
        .crawl(settings, |event| display.observe(event), stop)
        .await?;
    drop(display);

    if report.circle.is_none() && is_out_of_time {
        if !report.summary.progress.has_read_seed {
            bail!("--max-time passed before any seed was read");
        }
        output.print(output.part.of_state(&context.state)?, None)?;
        say_summary(&report.summary, terminal);
        terminal.say("Reached --max-time. This is the circle so far, and the next run continues.");
        return Ok(Exit::Done);
    }

    let Some(circle) = report.circle else {
        let is_resumable = context
            .state
            .settings()
            .is_ok_and(|saved| saved.scope == settings.scope);
        if is_resumable && output.destination.terminal_width().is_some() {
            output.print(context.state.circle()?, None)?;
        }
        say_summary(&report.summary, terminal);
        terminal.say(if is_resumable {
            "Interrupted. The same command continues, and so does `xfn-crawl resume`."
        } else {
            "Interrupted before any seed was read, so the earlier crawl stays."
        });
        return Ok(Exit::Interrupted);
    };
    if let Some(failure) = &report.summary.failure {
        bail!("{failure}");
    }

    let warnings = unread_pages(&circle);
    let advice = advice(&circle, &settings.scope);
    if output.part.wants_everyone {
        output.print(context.everyone()?, None)?;
    } else {
        output.print(circle, None)?;
    }
    say_summary(&report.summary, terminal);
    for warning in warnings {
        terminal.warn(warning);
    }
    if let Some(advice) = advice {
        terminal.say(advice);
    }
    Ok(Exit::Done)
}

/// What to tell a user whose seeds have no friends.
fn advice(circle: &Circle, scope: &Scope) -> Option<String> {
    let has_friends = circle.seeds().count() < circle.people().len();
    if has_friends || scope.depth == 0 {
        return None;
    }
    Some(why_no_friends(circle.seeds().next()?, scope.follow))
}

fn say_summary(summary: &Summary, terminal: Terminal) {
    for line in display::summary(summary) {
        terminal.say(line);
    }
}

/// A warning for each, but only of those that the user named.
fn unread_pages(circle: &Circle) -> Vec<String> {
    let unread_seeds = circle
        .seeds()
        .filter(|seed| seed.status() > Status::Partial);
    let seeds = unread_seeds.filter_map(|seed| Some((seed.home(), seed.cause()?)));
    let pages = circle.data_pages().iter();
    let pages = pages.filter_map(|page| Some((&page.url, page.failure.as_ref()?.to_string())));
    let warning = |(url, cause)| format!("{url} could not be read: {cause}");
    seeds.chain(pages).take(MAX_WARNINGS).map(warning).collect()
}

/// Says what was found, so that the user can tell that the page was understood.
fn why_no_friends(seed: Person, follow: Ties) -> String {
    let profile = seed.profile();
    let claims = profile.claims();
    let verified = claims
        .iter()
        .filter(|claim| claim.verdict == Verdict::Verified)
        .count();
    let card = match profile.cards().next() {
        Some(_) => format!("a card for {}", seed.label()),
        None => "no card of its owner".into(),
    };
    let kinds = if follow == Ties::ALL {
        ""
    } else {
        " of the kinds in --follow"
    };
    let pages: Vec<&str> = seed.pages().map(Address::as_str).collect();
    format!(
        "No friend links{kinds} were found. {} has {card} and {} ({verified} verified).\n\
         These pages were read:\n  {}\n\
         `xfn-crawl extract URL --format friends` shows which links on a page count, and why.\n\
         If your list is on another page, give that as a seed too. A list counts under a heading \
         such as \"Friends\" or \"Blogroll\", and any link does with rel=\"friend\". \
         A list that a script adds is not seen. With no list at all, give your feed reader's OPML as --links.",
        seed.home(),
        count(claims.len(), "rel=me claim"),
        pages.join("\n  "),
    )
}
