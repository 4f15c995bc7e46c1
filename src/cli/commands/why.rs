//! `why`.

use std::io::{self, Write};

use anyhow::bail;
use clap::Args;
use console::Style;

use crate::cli::Exit;
use crate::cli::context::Context;
use crate::cli::terminal::count;
use crate::{Address, Audience, Circle, Person};

/// How many of the others who link to someone are named.
const LINKERS_NAMED: usize = 5;

#[derive(Args)]
pub(in crate::cli) struct Why {
    /// Any page or post of theirs
    url: Address,
    /// Look among everyone in the state, whether or not the seeds lead to them
    #[arg(long)]
    all: bool,
}

impl Why {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let circle = if self.all {
            context.everyone()?
        } else {
            context.circle()?
        };
        let Some(person) = circle.find_above(&self.url) else {
            let hint = same_site_hint(&circle, &self.url);
            bail!("nobody in the circle has the page {}{hint}", self.url);
        };
        let out = &mut io::stdout().lock();
        write_chain(person, out)?;
        write_other_linkers(person, out)?;
        if let Some(cause) = person
            .staleness()
            .map(|stale| stale.cause)
            .or(person.cause())
        {
            let status = person.home_status();
            writeln!(out, "\nTheir page has the status {status}: {cause}.")?;
        }
        write_pages(person, out)?;
        Ok(Exit::Done)
    }
}

/// The end of a message about a URL that is nobody's.
pub(super) fn same_site_hint(circle: &Circle, url: &Address) -> String {
    match circle.view(Audience::Private).find_at_place(url) {
        Some(near) => format!("; the same site has {} ({})", near.label(), near.home()),
        None => String::new(),
    }
}

fn write_chain(person: Person, out: &mut dyn Write) -> io::Result<()> {
    let chain = person.chain();
    let place = match person.hops() {
        None => "not reached from any seed".into(),
        Some(0) => "a seed".into(),
        Some(hops) => format!("{} from a seed", count(hops as usize, "hop")),
    };
    let name = Style::new().bold().apply_to(person.label());
    writeln!(
        out,
        "{name} is {place}, and listed by {}.\n",
        count(person.times_listed(), "person")
    )?;
    for step in &chain {
        write_person(step.from, out)?;
        for tie in step.from.ties().filter(|tie| tie.to == step.to) {
            if tie.is_private {
                writeln!(out, "  ↓ {}, in your --links", tie.ties)?;
                continue;
            }
            let under = tie.heading().map(|heading| format!(", under “{heading}”"));
            writeln!(
                out,
                "  ↓ {}, on {}{}",
                tie.ties,
                tie.page,
                under.unwrap_or_default()
            )?;
        }
    }
    write_person(person, out)
}

fn write_person(person: Person, out: &mut dyn Write) -> io::Result<()> {
    let name = Style::new().bold().apply_to(person.label());
    let home = Style::new().dim().apply_to(person.home());
    writeln!(out, "{name}  {home}")
}

fn write_other_linkers(person: Person, out: &mut dyn Write) -> io::Result<()> {
    let on_chain = person.reached_through();
    let mut others = person.linked_by().filter(|&other| Some(other) != on_chain);
    let named: Vec<&str> = others
        .by_ref()
        .take(LINKERS_NAMED)
        .map(Person::label)
        .collect();
    if named.is_empty() {
        return Ok(());
    }
    match others.count() {
        0 => writeln!(out, "\nAlso linked by {}.", named.join(", ")),
        more => writeln!(
            out,
            "\nAlso linked by {} and {more} more.",
            named.join(", ")
        ),
    }
}

/// Says what makes each page theirs, and what became of their other claims.
fn write_pages(person: Person, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = Vec::new();
    for old in person.old_addresses() {
        facts.push(format!("{old} is an old address, which redirects to them"));
    }
    for page in person.subpages() {
        facts.push(format!("{page} is a subpage that their site links to"));
    }
    for claim in person.profile().claims() {
        let verdict = claim.verdict.name();
        facts.push(format!(
            "{} claims {}: {verdict}, {}",
            claim.page, claim.url, claim.reason
        ));
    }
    if !facts.is_empty() {
        writeln!(out, "\nTheir pages:\n  {}", facts.join("\n  "))?;
    }
    Ok(())
}
