//! `suggest`.

use std::time::SystemTime;

use clap::Args;
use serde::Serialize;

use crate::cli::Exit;
use crate::cli::context::Context;
use crate::cli::output::{FormatSet, Output, OutputFormat};
use crate::cli::table::Table;
use crate::output::trouble::rfc_3339;
use crate::output::{mastodon, opml};
use crate::{Address, Suggestion};

pub(in crate::cli) struct Suggestions;

impl FormatSet for Suggestions {
    const ALL: &[OutputFormat] = {
        use OutputFormat::*;
        &[Table, Json, Csv, Opml, Mastodon]
    };
    const HELP: &str = "The format [default: by the extension of -o, else table]";
}

#[derive(Args)]
pub(in crate::cli) struct Suggest {
    /// How many people to suggest
    #[arg(long, value_name = "N", default_value_t = 20)]
    top: usize,
    #[command(flatten)]
    output: Output<Suggestions>,
}

#[derive(Serialize)]
struct Record<'c> {
    homepage: &'c Address,
    name: Option<&'c str>,
    feed: Option<Address>,
    last_post: Option<String>,
    listed_by: Vec<&'c Address>,
    links_back: bool,
    reason: String,
}

#[derive(Serialize)]
struct Records<'c> {
    people: Vec<Record<'c>>,
}

const COLUMNS: [&str; 7] = [
    "homepage",
    "name",
    "feed",
    "last_post",
    "listed_by",
    "links_back",
    "reason",
];

impl<'c> Record<'c> {
    fn of(suggestion: &Suggestion<'c>) -> Self {
        let person = suggestion.person;
        Self {
            homepage: person.home(),
            name: person.name(),
            feed: person.profile().feed().cloned(),
            last_post: suggestion.last_post.and_then(rfc_3339),
            listed_by: suggestion
                .listed_by
                .iter()
                .map(|lister| lister.home())
                .collect(),
            links_back: suggestion.links_back,
            reason: suggestion.reason(SystemTime::now()),
        }
    }

    fn into_cells(self) -> [String; COLUMNS.len()] {
        let listed_by: Vec<&str> = self.listed_by.into_iter().map(Address::as_str).collect();
        [
            self.homepage.to_string(),
            self.name.unwrap_or_default().into(),
            self.feed.map(|feed| feed.to_string()).unwrap_or_default(),
            self.last_post.unwrap_or_default(),
            listed_by.join(" "),
            self.links_back.to_string(),
            self.reason,
        ]
    }
}

impl Suggest {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        context.state.settings()?;
        let circle = context.circle_for(&self.output)?;
        let suggestions = circle.suggest(self.top);
        let records = suggestions.iter().map(Record::of);
        let people = suggestions.iter().map(|suggestion| suggestion.person);
        let output = &self.output;
        match output.format() {
            OutputFormat::Json => output.write_json(&Records {
                people: records.collect(),
            })?,
            OutputFormat::Csv => output.write_csv(COLUMNS, records.map(Record::into_cells))?,
            OutputFormat::Opml => {
                output.write(|out| Ok(opml::write_people("Suggestions", people, out)?))?
            }
            OutputFormat::Mastodon => {
                output.write(|out| Ok(mastodon::write_people(people, out)?))?
            }
            _ => output.write_table(&table(&suggestions))?,
        }
        if suggestions.is_empty() && self.top > 0 {
            context.terminal.say(
                "Nobody new was found. Suggestions come from your friends' own lists, so they need \
                 --depth 2, and --links FILE helps if your site lists few.",
            );
        }
        Ok(Exit::Done)
    }
}

pub(super) fn table(suggestions: &[Suggestion]) -> Table {
    let mut table = Table::new(["Name", "Home page", "Why"]);
    for suggestion in suggestions {
        let person = suggestion.person;
        table.add([
            person.name().unwrap_or("-"),
            person.home().short(),
            &suggestion.reason(SystemTime::now()),
        ]);
    }
    table
}
