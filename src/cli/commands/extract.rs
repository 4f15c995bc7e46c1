//! `extract`.

use std::path::PathBuf;

use clap::Args;

use super::Context;
use crate::cli::Exit;
use crate::cli::args::NetworkFlags;
use crate::cli::inputs::{self, Loaded};
use crate::cli::output::{Output, Shape, Shapes};
use crate::cli::terminal::Terminal;
use crate::html::Document;
use crate::mf2::Microformats;

pub(in crate::cli) struct Extracts;

impl Shapes for Extracts {
    const ALL: &[Shape] = &[Shape::Mf2];
    const HELP: &str = "The format [default: by the extension of -o, else mf2, which is a line of JSON for each input]";
}

#[derive(Args)]
pub(in crate::cli) struct Extract {
    /// A file, a folder of HTML files, a URL, or - for stdin
    #[arg(required = true)]
    input: Vec<PathBuf>,
    /// The URL that relative links resolve against
    #[arg(long, value_name = "URL", value_parser = base)]
    base: Option<String>,
    #[command(flatten)]
    output: Output<Extracts>,
    #[command(flatten)]
    network: NetworkFlags,
}

/// It is kept as typed where it can be, since results repeat it.
fn base(text: &str) -> Result<String, crate::BadAddress> {
    match url::Url::parse(text) {
        Ok(url) if !url.cannot_be_a_base() => Ok(text.into()),
        _ => text.parse::<crate::Address>().map(|url| url.to_string()),
    }
}

impl Extract {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        let (terminal, agent) = (context.terminal, context.agent(&self.network).await?);
        let (inputs, base) = (inputs::expand(&self.input, terminal)?, self.base);
        let mut exit = Exit::Done;
        self.output.write(|out| {
            let work = move |page| std::future::ready(json_line(&page, base.as_deref(), terminal));
            exit = inputs::each(inputs, &agent, terminal, work, |line| Ok(out.write_all(&line)?))?;
            Ok(())
        })?;
        Ok(exit)
    }
}

fn json_line(page: &Loaded, base: Option<&str>, terminal: Terminal) -> anyhow::Result<Vec<u8>> {
    let text = page.text();
    let document = Document::parse(&text);
    let microformats = Microformats::parse(&document, base.or(page.url.as_ref().map(crate::Address::as_str)));
    let mut line = Vec::with_capacity(1024 + text.len() / 8);
    serde_json::to_writer(&mut line, &microformats)?;
    line.push(b'\n');
    if microformats.is_cut_off() {
        terminal.warn(format_args!(
            "{}: its values repeat one another past the limit, so later ones are left empty",
            page.name
        ));
    }
    Ok(line)
}
