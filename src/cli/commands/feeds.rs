//! `feeds`.

use anyhow::bail;
use clap::Args;
use console::Style;
use futures_util::StreamExt;

use crate::Address;
use crate::circle::Feed;
use crate::cli::Exit;
use crate::cli::args::NetworkFlags;
use crate::cli::context::Context;
use crate::cli::display::ProgressDisplay;
use crate::cli::output::{Output, OutputFormat, Reports};
use crate::cli::table::Table;
use crate::cli::terminal::Terminal;
use crate::state::feeds::{FeedOrSite, FeedReader, LatestPosts, feeds_of};

const ENTRIES_FOR_SITE: usize = 10;
const ENTRIES_FOR_CIRCLE: usize = 3;

#[derive(Args)]
pub(in crate::cli) struct Feeds {
    /// A site or a feed; with none, the feeds of the whole circle, most trusted first
    url: Option<Address>,
    /// How many of each feed's latest entries to show [default: 10, or 3 for the circle]
    #[arg(long, value_name = "N")]
    entries: Option<usize>,
    /// Only this many feeds
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    output: Output<Reports>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Feeds {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        self.output.check()?;
        let (reader, wanted) = match &self.url {
            Some(url) => {
                let network = context.network(&self.network).await?;
                let entries = self.entries.unwrap_or(ENTRIES_FOR_SITE);
                let reader = context.state.feed_reader(&network, entries)?;
                match reader.discover(url).await? {
                    FeedOrSite::Feed(posts) => return self.print(&[posts]).map(|()| Exit::Done),
                    FeedOrSite::Site(feeds) => (reader, feeds),
                }
            }
            None => {
                let circle = context.circle()?;
                let settings = context.state.settings()?;
                let network = context.network_of_crawl(&settings, &self.network).await?;
                let entries = self.entries.unwrap_or(ENTRIES_FOR_CIRCLE);
                let feeds = feeds_of(&circle).take(self.top.unwrap_or(usize::MAX));
                (
                    context.state.feed_reader(&network, entries)?,
                    feeds.collect(),
                )
            }
        };
        let wanted = &wanted[..wanted.len().min(self.top.unwrap_or(usize::MAX))];
        if wanted.is_empty() {
            if self.output.is_to_file() {
                bail!("no feeds were found");
            }
            context.terminal.say("No feeds were found.");
        }
        let read = read_all(&reader, wanted, context.terminal).await;
        if read.is_empty() && !wanted.is_empty() {
            bail!("no feed could be read");
        }
        self.print(&read)?;
        Ok(Exit::Done)
    }

    fn print(&self, feeds: &[LatestPosts]) -> anyhow::Result<()> {
        match self.output.format() {
            OutputFormat::Json => self.output.write_json(&feeds),
            _ => self.output.write_table(&table(feeds)),
        }
    }
}

/// A feed that cannot be read gets a warning, and the rest go on.
async fn read_all(reader: &FeedReader, feeds: &[Feed], terminal: Terminal) -> Vec<LatestPosts> {
    let mut display = ProgressDisplay::new(terminal);
    let mut answers = reader.read_all(feeds).enumerate();
    let mut read = Vec::new();
    while let Some((before, answer)) = answers.next().await {
        match answer {
            Ok(posts) => read.push(posts),
            Err(error) => display.aside(|terminal| terminal.warn(error)),
        }
        display.show(
            format!("{} of {} feeds", before + 1, feeds.len()),
            String::new(),
        );
    }
    read
}

fn table(feeds: &[LatestPosts]) -> Table {
    let mut table = Table::new(["Date", "Title", "URL"]);
    for feed in feeds {
        table.add_styled(
            ["feed", &feed.title, feed.url.as_str()],
            Style::new().cyan(),
        );
        for post in &feed.entries {
            let date = post
                .published
                .map(|time| time.strftime("%Y-%m-%d").to_string());
            let url = post.url.as_deref().unwrap_or_default();
            table.add([date.as_deref().unwrap_or_default(), &post.title, url]);
        }
    }
    table
}
