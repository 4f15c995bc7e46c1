//! `changes`.

use clap::Args;

use crate::cli::Exit;
use crate::cli::context::Context;
use crate::cli::output::{Output, OutputFormat, Reports};
use crate::cli::table::Table;

#[derive(Args)]
pub(in crate::cli) struct Changes {
    #[command(flatten)]
    output: Output<Reports>,
}

impl Changes {
    pub fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let changes = context.state.changes()?;
        match changes.as_deref() {
            None => context.terminal.say(
                "Two finished crawls with these seeds and this depth are needed. \
                 `--max-age 0s` makes the next one look at every page again.",
            ),
            Some([]) => context
                .terminal
                .say("Nothing changed between the last two finished crawls."),
            Some(_) => {}
        }

        let changes = changes.unwrap_or_default();
        if self.output.format() == OutputFormat::Json {
            self.output.write_json(&changes)?;
        } else if changes.is_empty() {
            // A file must not go on showing earlier changes.
            self.output.write(|_| Ok(()))?;
        } else {
            let mut table = Table::new(["Name", "Home page", "Change", "Cause"]);
            for change in &changes {
                let cause = change.cause.as_deref().unwrap_or_default();
                table.add([
                    &change.name,
                    &change.homepage,
                    &change.kind.to_string(),
                    cause,
                ]);
            }
            self.output.write_table(&table)?;
        }
        Ok(Exit::Done)
    }
}
