//! A file for each command, with its arguments and what it prints.

pub(super) mod changes;
pub(super) mod crawl;
pub(super) mod events;
pub(super) mod export;
pub(super) mod extract;
pub(super) mod feeds;
pub(super) mod forget;
pub(super) mod health;
pub(super) mod import;
mod manual;
pub(super) mod proxy;
pub(super) mod query;
pub(super) mod scrape;
pub(super) mod serve;
pub(super) mod status;
pub(super) mod suggest;
pub(super) mod verify;
pub(super) mod why;

use super::Exit;
use super::args::{Cli, Command};
use super::context::Context;
use super::terminal::Terminal;

pub(super) async fn run(cli: Cli, terminal: Terminal) -> anyhow::Result<Exit> {
    let context = &mut Context::new(cli.state, terminal);
    let Some(command) = cli.command else {
        return cli.crawl.run(context).await;
    };
    match command {
        Command::Demo(command) => command.run(context).await,
        Command::Resume(command) => command.run(context).await,
        Command::Status(command) => command.run(context),
        Command::Suggest(command) => command.run(context),
        Command::Health(command) => command.run(context),
        Command::Export(command) => command.run(context),
        Command::Why(command) => command.run(context),
        Command::Verify(command) => command.run(context).await,
        Command::Changes(command) => command.run(context),
        Command::Forget(command) => command.run(context),
        Command::Query(command) => command.run(context),
        Command::Events(command) => command.run(context).await,
        Command::Feeds(command) => command.run(context).await,
        Command::Serve(command) => command.run(context).await,
        Command::Extract(command) => command.run(context).await,
        Command::Scrape(command) => command.run(context).await,
        Command::Proxy(command) => command.run(context).await,
        Command::Import(command) => command.run(context),
        Command::Completions { shell } => manual::print_completions(shell),
        Command::Man => manual::print_manual(),
    }
}
