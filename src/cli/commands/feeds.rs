//! `feeds`.

use anyhow::bail;
use clap::Args;
use console::Style;
use foldhash::HashMap;
use futures_util::StreamExt;

use crate::circle::Feed;
use crate::cli::Exit;
use crate::cli::args::NetworkFlags;
use crate::cli::context::Context;
use crate::cli::display::ProgressDisplay;
use crate::cli::output::{FormatSet, Output, OutputFormat};
use crate::cli::table::Table;
use crate::cli::terminal::Terminal;
use crate::extract::lists::feed::Post;
use crate::output::atom::{self, Item};
use crate::state::feeds::{FeedOrSite, FeedReader, LatestPosts, feeds_of};
use crate::{Address, Audience};

const ENTRIES_FOR_SITE: usize = 10;
const ENTRIES_FOR_CIRCLE: usize = 3;

pub(in crate::cli) struct Posts;

impl FormatSet for Posts {
    const ALL: &[OutputFormat] = &[OutputFormat::Table, OutputFormat::Json, OutputFormat::Atom];
    const HELP: &str = "The format [default: by the extension of -o, else table]";
}

#[derive(Args)]
pub(in crate::cli) struct Feeds {
    /// A site or a feed; with none, the feeds of the whole circle
    url: Option<Address>,
    /// How many of each feed's latest entries to show [default: 10, or 3 for the circle]
    #[arg(long, value_name = "N")]
    entries: Option<usize>,
    /// Only this many feeds, those of the most trusted
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// For publishing: only the feeds of the circle without --links and romantic ties
    #[arg(long, conflicts_with = "url")]
    public: bool,
    #[command(flatten)]
    output: Output<Posts>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Feeds {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        self.output.check()?;
        let mut title = "The latest posts".to_owned();
        let mut authors = HashMap::default();
        let (reader, wanted) = match &self.url {
            Some(url) => {
                let network = context.network(&self.network).await?;
                let entries = self.entries.unwrap_or(ENTRIES_FOR_SITE);
                let reader = context.state.feed_reader(&network, entries)?;
                match reader.discover(url).await? {
                    FeedOrSite::Feed(posts) => {
                        return self.print(&title, &[posts]).map(|()| Exit::Done);
                    }
                    FeedOrSite::Site(feeds) => (reader, feeds),
                }
            }
            None => {
                let circle = context.circle()?;
                let settings = context.state.settings()?;
                let network = context.network_of_crawl(&settings, &self.network).await?;
                let entries = self.entries.unwrap_or(ENTRIES_FOR_CIRCLE);
                let view = circle.view(if self.public {
                    Audience::Public
                } else {
                    Audience::Private
                });
                if let Some(seed) = view.only_seed() {
                    title = format!("The latest posts around {}", seed.label());
                }
                let feeds =
                    feeds_of(view)
                        .take(self.top.unwrap_or(usize::MAX))
                        .map(|(person, feed)| {
                            authors.insert(feed.url.clone(), person.label().to_owned());
                            feed
                        });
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
        let mut read = read_all(&reader, wanted, context.terminal).await;
        if read.is_empty() && !wanted.is_empty() {
            bail!("no feed could be read");
        }
        for feed in &mut read {
            feed.author = authors.remove(&feed.url);
        }
        self.print(&title, &read)?;
        Ok(Exit::Done)
    }

    fn print(&self, title: &str, feeds: &[LatestPosts]) -> anyhow::Result<()> {
        match self.output.format() {
            OutputFormat::Json => self.output.write_json(&feeds),
            OutputFormat::Atom => self
                .output
                .write(|out| Ok(atom::write(title, &merged(feeds), out)?)),
            _ if self.url.is_none() => self.output.write_table(&merged_table(feeds)),
            _ => self.output.write_table(&table_by_feed(feeds)),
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

/// The posts of all feeds, newest first.
fn merged(feeds: &[LatestPosts]) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    for feed in feeds {
        let author = feed.author.as_ref().unwrap_or(&feed.title);
        items.extend(feed.entries.iter().map(|post| Item {
            post,
            author,
            feed: &feed.url,
        }));
    }
    items.sort_by_cached_key(|item| std::cmp::Reverse(item.post.believable_date()));
    items
}

fn day_of(post: &Post) -> String {
    post.published
        .map(|time| time.strftime("%Y-%m-%d").to_string())
        .unwrap_or_default()
}

fn merged_table(feeds: &[LatestPosts]) -> Table {
    let mut table = Table::new(["Date", "By", "Title", "URL"]);
    for Item { post, author, .. } in merged(feeds) {
        table.add([
            &day_of(post),
            author,
            &post.title,
            post.url.as_deref().unwrap_or_default(),
        ]);
    }
    table
}

fn table_by_feed(feeds: &[LatestPosts]) -> Table {
    let mut table = Table::new(["Date", "Title", "URL"]);
    for feed in feeds {
        table.add_styled(
            ["feed", &feed.title, feed.url.as_str()],
            Style::new().cyan(),
        );
        for post in &feed.entries {
            table.add([
                &day_of(post),
                &post.title,
                post.url.as_deref().unwrap_or_default(),
            ]);
        }
    }
    table
}
