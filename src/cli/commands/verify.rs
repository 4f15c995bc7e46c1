//! `verify`.

use std::io::{self, Write};

use clap::Args;
use console::Style;

use crate::cli::Exit;
use crate::cli::args::NetworkFlags;
use crate::cli::context::Context;
use crate::cli::display::ProgressDisplay;
use crate::cli::output::{Output, OutputFormat, Reports};
use crate::cli::signals::interruption;
use crate::cli::terminal::count;
use crate::{Address, Claim, Verdict, Verification, VerifyError};

#[derive(Args)]
pub(in crate::cli) struct Verify {
    /// The page whose claims to check
    url: Address,
    #[command(flatten)]
    output: Output<Reports>,
    #[command(flatten)]
    network: NetworkFlags,
}

impl Verify {
    pub async fn run(self, context: &mut Context) -> anyhow::Result<Exit> {
        self.output.check()?;
        let network = context.network(&self.network).await?;
        let mut display = ProgressDisplay::new(context.terminal);
        let verifying = context.state.verify(
            &self.url,
            &network,
            |event| display.observe(event),
            interruption()?,
        );
        let Verification { page, claims } = match verifying.await {
            Err(VerifyError::Stopped) => return Ok(Exit::Interrupted),
            // Its kind says whether it is bad usage.
            Err(VerifyError::Crawl(error)) => return Err(error.into()),
            verification => verification?,
        };
        drop(display);

        if self.output.format() == OutputFormat::Json {
            self.output.write_json(&claims)?;
        } else {
            let is_coloured = self.output.terminal_width().is_some();
            self.output.write(|out| {
                for claim in &claims {
                    write_claim(claim, &page, is_coloured, out)?;
                }
                Ok(())
            })?;
        }

        let verified = claims
            .iter()
            .filter(|claim| claim.verdict == Verdict::Verified)
            .count();
        context.terminal.say(match claims.len() {
            0 => format!(
                "{page} has no rel=me links. \
                 One looks like <a rel=\"me\" href=\"https://social.example/@you\">."
            ),
            all => format!("{verified} of {} on {page} verified.", count(all, "claim")),
        });
        Ok(Exit::failed_if(verified < claims.len()))
    }
}

fn write_claim(
    claim: &Claim,
    page: &Address,
    is_coloured: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let style = match claim.verdict {
        _ if !is_coloured => Style::new(),
        Verdict::Verified => Style::new().green(),
        Verdict::OneWay | Verdict::Shared => Style::new().red(),
        Verdict::Unchecked(_) => Style::new().yellow(),
    };
    writeln!(
        out,
        "{:11}  {}",
        style.apply_to(claim.verdict.name()),
        claim.url
    )?;

    let mut write_detail = |detail: std::fmt::Arguments| writeln!(out, "{:11}    {detail}", "");
    if claim.page.key() != page.key() {
        write_detail(format_args!("is claimed on {}", claim.page))?;
    }
    for target in &claim.redirects {
        write_detail(format_args!("redirects to {target}"))?;
    }
    write_detail(format_args!("{}", claim.reason))?;
    if let (Some(advice), Some(fix)) = (claim.advice, &claim.fix) {
        write_detail(format_args!("to fix it, {advice}: {fix}"))?;
    }
    Ok(())
}
