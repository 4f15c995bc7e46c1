//! Printing a circle: as a table for people, or in one of the export formats.

use clap::Args;
use console::Style;
use serde::{Deserialize, Serialize};

use super::output::{FormatSet, Output, OutputFormat};
use super::table::Table;
use super::terminal::count;
use crate::{Audience, Circle, Person, Selection, State, StateError};

/// More rows than this would only scroll the most trusted off the screen.
const ROWS_ON_SCREEN: usize = 200;

pub(super) struct Circles;

impl FormatSet for Circles {
    const ALL: &[OutputFormat] = {
        use OutputFormat::*;
        &[
            Table, Turtle, NTriples, NQuads, TriG, RdfXml, JsonLd, Json, Csv, Vcf, Opml, GraphMl,
            Sites, Html, Blogroll, Mastodon, Links,
        ]
    };
    const HELP: &str = "The format [default: by the extension of -o, \
                        else table on a terminal and turtle on a pipe]";
    const PIPED: OutputFormat = OutputFormat::Turtle;
}

/// Which part of a circle is shown, and for whom.
#[derive(Args, Clone, Copy, Default, Serialize, Deserialize)]
#[command(next_help_heading = "Selection")]
pub(crate) struct Part {
    /// Only this many of the most trusted
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Only the seeds, and people whom at least this many in the circle list
    #[arg(long, value_name = "N")]
    min_listed: Option<usize>,
    /// Only people with at least this trust, from 0 to 1
    #[arg(long, value_name = "X", value_parser = trust, allow_negative_numbers = true)]
    min_trust: Option<f64>,
    /// For publishing: drawn without --links and romantic ties, and with no contact details
    #[arg(long)]
    public: bool,
    /// Everyone in the state, whether or not the seeds lead to them
    #[arg(long = "all")]
    pub wants_everyone: bool,
}

impl Part {
    pub fn audience(self) -> Audience {
        if self.public {
            Audience::Public
        } else {
            Audience::Private
        }
    }

    pub fn leaves_people_out(self) -> bool {
        self.top.is_some() || self.min_listed.is_some() || self.min_trust.is_some()
    }

    pub fn of_state(self, state: &State) -> Result<Circle, StateError> {
        let mut circle = if self.wants_everyone {
            state.everyone()?
        } else {
            state.circle()?
        };
        self.select(&mut circle, None);
        Ok(circle)
    }

    fn select(self, circle: &mut Circle, depth: Option<u32>) {
        if depth.is_some() || self.leaves_people_out() {
            circle.retain(Selection {
                depth,
                min_trust: self.min_trust,
                min_listed: self.min_listed,
                top: self.top,
            });
        }
    }
}

#[derive(Args)]
pub(super) struct CircleOutput {
    #[command(flatten)]
    pub part: Part,
    #[command(flatten)]
    pub destination: Output<Circles>,
}

fn trust(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(trust @ 0.0..=1.0) => Ok(trust),
        _ => Err("expected a number from 0 to 1"),
    }
}

impl CircleOutput {
    pub fn check(&self) -> anyhow::Result<()> {
        self.destination.check()
    }

    /// Writes those who are selected, and within `depth` hops if that is given.
    pub fn print(&self, mut circle: Circle, depth: Option<u32>) -> anyhow::Result<()> {
        self.part.select(&mut circle, depth);
        print_circle(&circle, self.part.audience(), &self.destination)
    }
}

fn print_circle(
    circle: &Circle,
    audience: Audience,
    output: &Output<Circles>,
) -> anyhow::Result<()> {
    if let Some(format) = output.format().export_format() {
        return output.write(|out| Ok(circle.export(format, audience, out)?));
    }
    let max_rows = match output.requested_format() {
        Some(_) => usize::MAX,
        None => ROWS_ON_SCREEN,
    };
    let people = circle.view(audience).people();
    let left_out = people.len().saturating_sub(max_rows);
    let mut table = Table::new(["Name", "Home page", "Hops", "Listed by", "Status", "Via"]);
    for person in people.take(max_rows) {
        add_row(&mut table, person);
    }
    output.write(|out| {
        table.write(out, output.terminal_width())?;
        if left_out > 0 {
            let people = count(left_out, "person");
            writeln!(
                out,
                "… and {people} less trusted; `xfn-crawl export --format table` shows all"
            )?;
        }
        Ok(())
    })
}

fn add_row(table: &mut Table, person: Person) {
    let home = match person.main_pages().count() {
        1 => person.home().short().to_owned(),
        pages => format!("{} +{}", person.home().short(), pages - 1),
    };
    let hops = person.hops().map_or("-".into(), |hops| hops.to_string());
    let via = match person.strongest_tie() {
        Some(tie) => format!("{} ({})", tie.from.label(), tie.ties),
        None => String::new(),
    };
    let style = if person.status().was_read() {
        Style::new()
    } else {
        Style::new().dim()
    };
    let name = person.name().unwrap_or("-");
    let listed = person.times_listed().to_string();
    table.add_styled(
        [name, &home, &hops, &listed, person.status().name(), &via],
        style,
    );
}
