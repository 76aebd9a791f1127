//! `signoff serve`: the job service, for a team.

use std::io::{BufWriter, Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

use crate::cli::exit::Exit;
use crate::cli::signal::stop_signal;
use crate::cli::store::StoreArgs;
use crate::config::Settings;
use crate::outbound::is_loopback;
use crate::server::{self, Options};

/// Run the job service
#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; with port 0, a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: String,
    /// A folder of service files [default: services/ in the config folder]
    #[arg(long, value_name = "DIR")]
    services: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArgs,
    /// Simulate AI steps and all lenses
    #[arg(long)]
    sandbox: bool,
    /// How long a person holds a task without renewing
    #[arg(long, value_name = "SECONDS", env = "SIGNOFF_LEASE_SECONDS", default_value = "60", value_parser = parse_lease)]
    lease_seconds: Duration,
}

fn parse_lease(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.05..=86_400.0).contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds from 0.05 to 86400"),
    }
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let defaults = args.store.options(&settings);
    let options = Options {
        listen: args.listen,
        services: args.services.or(defaults.services),
        sandbox: args.sandbox,
        lease: args.lease_seconds,
        ..defaults
    };
    let _flushes_the_log = start_log();
    let runtime = tokio::runtime::Runtime::new().context("cannot start threads")?;
    runtime.block_on(serve_until_stopped(options))?;
    Ok(Exit::Done)
}

async fn serve_until_stopped(options: Options) -> Result<()> {
    let stop = stop_signal()?;
    let sandbox = options.sandbox;
    let running = server::start(options).await?;
    // The service is of use even if nobody reads this.
    writeln!(std::io::stdout(), "listening on {}", running.url).ok();
    tracing::info!(url = running.url, sandbox, "listening");
    if !running.url.parse().is_ok_and(|url| is_loopback(&url)) {
        tracing::warn!(
            "this is plain HTTP, open to other machines; let only a proxy that adds TLS reach it"
        );
    }
    stop.await;
    tracing::info!("stopping");
    running.shutdown().await;
    Ok(())
}

/// The log is JSON lines on standard error. If nobody reads them they are dropped, so that they
/// never hold up a request.
fn start_log() -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(8_192)
        .finish(BufWriter::new(stderr()));
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(writer)
        .init();
    guard
}
