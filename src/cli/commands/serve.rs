//! `serve`.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::Context as _;
use clap::Args;
use tokio::net::TcpListener;

use crate::Audience;
use crate::cli::Exit;
use crate::cli::args::time_limit;
use crate::cli::circle_output::Part;
use crate::cli::context::Context;
use crate::cli::serve::{self, Follower, Limits, OwnHosts};
use crate::cli::signals::interruption;

#[derive(Args)]
pub(in crate::cli) struct Serve {
    /// The address, or just the port, to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = socket)]
    listen: SocketAddr,
    /// Also answer to this host name, as a service in another container would call this one
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// How long a query may take
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = time_limit)]
    time_limit: Duration,
    /// How many rows or statements a result may have
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    result_limit: usize,
    #[command(flatten)]
    part: Part,
}

/// The port makes no difference.
fn host_name(text: &str) -> Result<String, &'static str> {
    let url = text
        .parse::<crate::Address>()
        .ok()
        .filter(|_| !text.contains('*'));
    Ok(url
        .ok_or("expected a host name, such as circle")?
        .host()
        .into())
}

pub(super) fn socket(text: &str) -> Result<SocketAddr, &'static str> {
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    // `localhost` may resolve to IPv6 first, where not every client looks.
    let addresses = text.replace("localhost:", "127.0.0.1:").to_socket_addrs();
    let first = addresses.ok().and_then(|mut addresses| addresses.next());
    first.ok_or("expected a port, or an address such as 127.0.0.1:7878")
}

pub(super) async fn listen(address: SocketAddr) -> anyhow::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

impl Serve {
    pub async fn run(self, context: &Context) -> anyhow::Result<Exit> {
        let terminal = context.terminal;
        let follower = Follower::start(context.state.clone(), self.part, move |error| {
            terminal.warn(error)
        })?;
        let stop = interruption()?;
        let (listener, address) = listen(self.listen).await?;
        if !address.ip().is_loopback() && self.part.audience() == Audience::Private {
            terminal
                .warn("anyone who can reach this address can read the whole circle; see --public");
        }
        terminal.say(format_args!(
            "Serving http://{address}/ with /sparql, /api/status and /api/lookup?url=. Ctrl-C stops."
        ));
        let router = serve::router(
            follower,
            Limits {
                time: self.time_limit,
                rows: self.result_limit,
            },
            OwnHosts {
                listening: address.ip(),
                names: self.allow_host,
            },
        );
        tokio::select! {
            () = stop => Ok(Exit::Interrupted),
            ended = axum::serve(listener, router) => Ok(ended.map(|()| Exit::Done)?),
        }
    }
}
