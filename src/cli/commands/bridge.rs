//! `signoff bridge`, and `signoff --langgraph`, which is the bridge behind the queue.

use std::time::Duration;

use anyhow::Result;
use tokio::sync::mpsc::unbounded_channel;
use tokio::sync::oneshot;

use crate::bridge::langgraph::{self, Ending, Options, Report};
use crate::cli::connect::{Connection, runtime, with_service};
use crate::cli::exit::Exit;
use crate::cli::output::{print_line, say};
use crate::cli::screen::Screen;
use crate::cli::signal::stop_signal;
use crate::cli::times;
use crate::config::Settings;
use crate::tui::{Opening, Remark};

const SERVICE: &str = "review";
const EVERY: Duration = Duration::from_secs(1);
const SHORTEST_EVERY: Duration = Duration::from_millis(50);

/// Bring another system's waiting work into the queue
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    system: System,
}

#[derive(clap::Subcommand)]
enum System {
    /// Make a job of each run that is paused for a person, and resume the run with the verdict
    #[command(
        after_help = "An API key is read from LANGGRAPH_API_KEY, LANGSMITH_API_KEY or LANGCHAIN_API_KEY."
    )]
    Langgraph {
        /// The LangGraph server's address
        #[arg(value_name = "URL")]
        address: String,
        /// Only the threads of this graph
        #[arg(long, value_name = "NAME")]
        graph: Option<String>,
        /// The service that reviews the tool calls
        #[arg(long, value_name = "NAME", default_value = SERVICE)]
        service: String,
        /// The time between looks for paused runs [default: 1s]
        #[arg(long, value_name = "TIME", value_parser = times::duration)]
        every: Option<Duration>,
    },
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let System::Langgraph {
        address,
        graph,
        service,
        every,
    } = args.system;
    let every = every.unwrap_or(EVERY).max(SHORTEST_EVERY);
    let data_dir = settings.data_dir.clone();
    let options = Options {
        url: address.clone(),
        graph,
        service,
        every,
        decides: false,
        data_dir,
    };
    with_service(&settings, async |client| {
        let stop = stop_signal()?;
        let running = langgraph::start(client.clone(), options, print_report).await?;
        say(format_args!("watching {address}"));
        running.until(stop).await.map(exit)
    })
}

fn print_report(report: Report) {
    match report {
        Report::Did(line) | Report::LeftAlone(line) => {
            // The bridge is of use even if nobody reads what it did.
            print_line(&line).ok();
        }
        Report::Trouble(line) => say(line),
    }
}

/// What the person should know is shown on the screen for a moment, and said again once it has closed.
pub fn with_queue(url: String, settings: Settings) -> Result<Exit> {
    let data_dir = settings.data_dir.clone();
    let options = Options {
        url,
        graph: None,
        service: SERVICE.into(),
        every: EVERY,
        decides: true,
        data_dir,
    };
    let (show, remarks) = unbounded_channel();
    let (keep, kept) = std::sync::mpsc::channel();
    let report = move |report| {
        if let Report::LeftAlone(line) | Report::Trouble(line) = report {
            show.send(Remark::Warning(line.clone())).ok();
            keep.send(line).ok();
        }
    };
    let screen = Screen {
        remarks: Some(remarks),
        ..Screen::of_queue(settings.clone())
    };
    let runtime = runtime()?;
    let connection = async move { Connection::open(&settings).await };
    let (started, mut running) = oneshot::channel();
    let closed = screen.show(&runtime, connection, |desk| async move {
        let bridge = langgraph::start(desk.client().clone(), options, report).await?;
        started.send(bridge).ok();
        Ok(Opening::Queue)
    })?;
    let ending = match running.try_recv() {
        Ok(bridge) => runtime.block_on(bridge.until(async {})),
        Err(_) => Ok(Ending::PostedAll),
    };
    kept.try_iter().for_each(say);
    Ok(closed.finish(&runtime)?.and(exit(ending?)))
}

fn exit(ending: Ending) -> Exit {
    match ending {
        Ending::PostedAll => Exit::Done,
        Ending::VerdictMayBeLeft => {
            say(
                "a verdict may not have reached LangGraph yet; it is taken up when the bridge \
                 next runs",
            );
            Exit::Pending
        }
    }
}
