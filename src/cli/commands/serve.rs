//! `signoff serve`: the job service, for a team.

use std::io::{BufWriter, Write, stderr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

use crate::cli::exit::Exit;
use crate::config::Settings;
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
    #[arg(long, value_name = "SECONDS", env = "SIGNOFF_LEASE_SECONDS", default_value = "60", value_parser = lease)]
    lease_seconds: Duration,
}

#[derive(clap::Args)]
pub struct StoreArgs {
    /// postgres://…, or a SQLite file [default: SIGNOFF_DATABASE_URL, or signoff.db in the data folder]
    #[arg(long, value_name = "URL", global = true)]
    database: Option<String>,
}

impl StoreArgs {
    pub fn options(self, settings: &Settings) -> Options {
        let options = Options::shared(settings);
        Options {
            database: self.database.or(options.database),
            ..options
        }
    }
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.05..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds from 0.05 to 86400")
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let options = args.store.options(&settings);
    let services = args.services.or(options.services);
    let options = Options {
        listen: args.listen,
        services,
        sandbox: args.sandbox,
        lease: args.lease_seconds,
        ..options
    };
    let _log = start_log();
    tokio::runtime::Runtime::new().context("cannot start threads")?.block_on(async {
        let stop = stop_signal()?;
        let running = server::start(options).await?;
        // The service is of use even if nobody reads this.
        writeln!(std::io::stdout(), "listening on {}", running.url).ok();
        tracing::info!(url = running.url, sandbox = args.sandbox, "listening");
        if !running.url.parse().is_ok_and(|url| crate::outbound::is_loopback(&url)) {
            tracing::warn!("this is plain HTTP, open to other machines; let only a proxy that adds TLS reach it");
        }
        stop.await;
        tracing::info!("stopping");
        running.shutdown().await;
        anyhow::Ok(())
    })?;
    Ok(Exit::Done)
}

#[cfg(unix)]
pub(super) fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(super) fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// JSON lines on standard error. If nobody reads them they are dropped, so that they never hold up a request.
fn start_log() -> WorkerGuard {
    let (lines, flushes) = NonBlockingBuilder::default()
        .buffered_lines_limit(8_192)
        .finish(BufWriter::new(stderr()));
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        .with_writer(lines)
        .init();
    flushes
}
