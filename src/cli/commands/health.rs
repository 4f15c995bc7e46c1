//! `health`.

use std::time::SystemTime;

use clap::Args;
use console::Style;
use serde::Serialize;

use crate::cli::Exit;
use crate::cli::context::Context;
use crate::cli::output::{FormatSet, Output, OutputFormat};
use crate::cli::table::Table;
use crate::cli::terminal::count;
use crate::output::trouble::rfc_3339;
use crate::{Address, LinkHealth, LinkState};

pub(in crate::cli) struct Links;

impl FormatSet for Links {
    const ALL: &[OutputFormat] = &[OutputFormat::Table, OutputFormat::Json, OutputFormat::Csv];
    const HELP: &str = "The format [default: by the extension of -o, else table]";
}

#[derive(Args)]
pub(in crate::cli) struct Health {
    #[command(flatten)]
    output: Output<Links>,
}

#[derive(Serialize)]
struct Record<'a> {
    url: &'a Address,
    name: Option<&'a str>,
    state: LinkState,
    cause: Option<&'a str>,
    moved_to: Option<&'a str>,
    last_seen: Option<String>,
    last_post: Option<String>,
    links_back: Option<bool>,
}

const COLUMNS: [&str; 8] = [
    "url",
    "name",
    "state",
    "cause",
    "moved_to",
    "last_seen",
    "last_post",
    "links_back",
];

impl<'a> Record<'a> {
    fn of(link: &'a LinkHealth) -> Self {
        Self {
            url: &link.url,
            name: link.person.name(),
            state: link.state,
            cause: link.cause.as_deref(),
            moved_to: link.moved_to.as_ref().map(Address::as_str),
            last_seen: link.last_seen.and_then(rfc_3339),
            last_post: link.last_post.and_then(rfc_3339),
            links_back: link.links_back,
        }
    }

    fn into_cells(self) -> [String; COLUMNS.len()] {
        [
            self.url.to_string(),
            self.name.unwrap_or_default().into(),
            self.state.to_string(),
            self.cause.unwrap_or_default().into(),
            self.moved_to.unwrap_or_default().into(),
            self.last_seen.unwrap_or_default(),
            self.last_post.unwrap_or_default(),
            self.links_back
                .map(|does| does.to_string())
                .unwrap_or_default(),
        ]
    }
}

impl Health {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        context.state.settings()?;
        let circle = context.circle_for(&self.output)?;
        let links = circle.health();
        let records = links.iter().map(Record::of);
        match self.output.format() {
            OutputFormat::Json => self.output.write_json(&records.collect::<Vec<_>>())?,
            OutputFormat::Csv => self
                .output
                .write_csv(COLUMNS, records.map(Record::into_cells))?,
            _ => self.output.write_table(&table(&links))?,
        }
        context.terminal.say(summary(&links));
        Ok(Exit::Done)
    }
}

fn summary(links: &[LinkHealth]) -> String {
    if links.is_empty() {
        return "The seeds have no links. To check a list of sites, crawl with --links FILE."
            .into();
    }
    let by_state = links.chunk_by(|one, other| one.state == other.state);
    let counts: Vec<String> = by_state
        .map(|same| format!("{} {}", same.len(), same[0].state))
        .collect();
    let linking_back = links
        .iter()
        .filter(|link| link.links_back == Some(true))
        .count();
    format!(
        "{}: {}. Linking back: {linking_back}.",
        count(links.len(), "link"),
        counts.join(", ")
    )
}

pub(super) fn table(links: &[LinkHealth]) -> Table {
    let mut table = Table::new(["State", "Name", "Link", "Links back", "Detail"]);
    let now = SystemTime::now();
    for link in links {
        let style = match link.state {
            LinkState::Dead | LinkState::Parked => Style::new().red(),
            LinkState::Failing | LinkState::Moved => Style::new().yellow(),
            _ => Style::new(),
        };
        let links_back = match link.links_back {
            Some(true) => "yes",
            Some(false) => "no",
            None => "?",
        };
        let name = link.person.name().unwrap_or("-");
        table.add_styled(
            [
                &link.state.to_string(),
                name,
                link.url.short(),
                links_back,
                &link.detail(now),
            ],
            style,
        );
    }
    table
}
