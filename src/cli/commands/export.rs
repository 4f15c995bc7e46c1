//! `export`.

use anyhow::bail;
use clap::Args;

use crate::cli::Exit;
use crate::cli::circle_output::CircleOutput;
use crate::cli::context::Context;

#[derive(Args)]
pub(in crate::cli) struct Export {
    /// Only people within this many hops
    #[arg(long, value_name = "N", help_heading = "Selection")]
    depth: Option<u32>,
    #[command(flatten)]
    output: CircleOutput,
}

impl Export {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        if self.output.part.wants_everyone {
            self.output.check()?;
            self.output
                .print(context.everyone_for(&self.output.destination)?, self.depth)?;
            return Ok(Exit::Done);
        }
        let circle = context.circle_for(&self.output.destination)?;
        if context.state.settings().is_err() {
            let state = context.state.path().display();
            bail!("{state} holds pages but no crawl; use --all, or crawl with --offline");
        }
        self.output.print(circle, self.depth)?;
        Ok(Exit::Done)
    }
}
