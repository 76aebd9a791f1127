//! `signoff jobs`: every job that the caller may read, a page at a time.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::{Reader, Table, print, say};
use crate::client::{Client, JobQuery};
use crate::config::Settings;
use crate::packet::{JobId, JobState};
use crate::printable;

const JOBS_A_PAGE: usize = 500;
/// In terminal cells.
const WIDEST_COLUMN: usize = 48;

/// List jobs, with each one's state and record
#[derive(clap::Args)]
pub struct Args {
    /// Only those in this state: working, waiting, returned, done or stopped
    #[arg(long, value_parser = parse_state)]
    state: Option<JobState>,
    /// Only those with this key
    #[arg(long)]
    key: Option<String>,
    /// Print a JSON array, with each job's reviews
    #[arg(long)]
    json: bool,
}

/// A job, with only the fields that the table shows.
#[derive(Deserialize)]
struct Row {
    id: JobId,
    state: JobState,
    service: String,
    title: String,
    record: String,
}

impl Row {
    const HEADINGS: [&str; 5] = ["job", "state", "service", "title", "record"];

    fn cells(&self) -> [&str; 5] {
        let state = self.state.name();
        [&self.id, state, &self.service, &self.title, &self.record]
    }
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let query = JobQuery {
        state: args.state,
        key: args.key,
        limit: Some(JOBS_A_PAGE),
        after: None,
    };
    with_service(&settings, async |client| {
        if args.json {
            print_as_json(client, query).await
        } else {
            print_as_table(client, query).await
        }
    })?;
    Ok(Exit::Done)
}

fn parse_state(text: &str) -> Result<JobState, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

/// Prints one array, with each job as the service wrote it.
async fn print_as_json(client: &Client, mut query: JobQuery) -> Result<()> {
    let mut text = String::from("[");
    let mut separator = "";
    loop {
        let page = client.jobs_as::<Box<RawValue>>(&query).await?;
        for job in page.jobs {
            text.push_str(separator);
            text.push_str(&printable::json(job.get()));
            separator = ",\n";
        }
        let is_last = page.next.is_none();
        if is_last {
            text.push_str("]\n");
        }
        let reader = print(&text)?;
        if is_last || reader == Reader::Gone {
            return Ok(());
        }
        text.clear();
        query.after = page.next;
    }
}

async fn print_as_table(client: &Client, mut query: JobQuery) -> Result<()> {
    let mut table = Table::new(WIDEST_COLUMN);
    loop {
        let page = client.jobs_as::<Row>(&query).await?;
        let is_first = query.after.is_none();
        let is_last = page.next.is_none();
        if is_first && is_last && page.jobs.is_empty() {
            say(why_none(&query));
            return Ok(());
        }
        let mut rows = Vec::new();
        if is_first {
            rows.push(Row::HEADINGS);
        }
        rows.extend(page.jobs.iter().map(Row::cells));
        let reader = print(&table.lay_out(&rows))?;
        if is_last || reader == Reader::Gone {
            return Ok(());
        }
        query.after = page.next;
    }
}

fn why_none(query: &JobQuery) -> &'static str {
    if query.state.is_some() || query.key.is_some() {
        "no job matches"
    } else {
        "there are no jobs; add one with `signoff submit FILE`"
    }
}
