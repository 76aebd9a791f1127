//! `signoff jobs`: every job that the caller may read, a page at a time.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use unicode_width::UnicodeWidthStr;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::{print, say};
use crate::client::{Client, JobQuery};
use crate::config::Settings;
use crate::packet::JobState;
use crate::printable;

const PAGE: usize = 500;

/// List jobs, with each one's state and record
#[derive(clap::Args)]
pub struct Args {
    /// Only those in this state: working, waiting, returned, done or stopped
    #[arg(long, value_parser = state)]
    state: Option<JobState>,
    /// Only those with this key
    #[arg(long)]
    key: Option<String>,
    /// Print a JSON array, with each job's reviews
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct Page<Job> {
    jobs: Vec<Job>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Row {
    id: String,
    state: JobState,
    service: String,
    title: String,
    record: String,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let query = JobQuery {
        state: args.state,
        key: args.key,
        limit: Some(PAGE),
        after: None,
    };
    with_service(&settings, async |client| {
        if args.json {
            json(client, query).await
        } else {
            table(client, query).await
        }
    })?;
    Ok(Exit::Done)
}

fn state(text: &str) -> Result<JobState, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

async fn json(client: &Client, mut query: JobQuery) -> Result<()> {
    let mut between = "[";
    loop {
        let page: Page<Box<RawValue>> = client.jobs_as(&query).await?;
        let mut text = String::new();
        for job in page.jobs {
            text.extend([
                std::mem::replace(&mut between, ",\n"),
                &printable::json(job.get()),
            ]);
        }
        query.after = page.next;
        if query.after.is_none() {
            text.push_str(if between == "[" { "[]\n" } else { "]\n" });
        }
        if !print(&text)? || query.after.is_none() {
            return Ok(());
        }
    }
}

async fn table(client: &Client, mut query: JobQuery) -> Result<()> {
    // A longer value pushes its own row along, and not every other.
    const WIDEST: usize = 48;
    let mut widths = [0; 4];
    loop {
        let page: Page<Row> = client.jobs_as(&query).await?;
        let first = query.after.is_none();
        if first && page.jobs.is_empty() && page.next.is_none() {
            let filtered = query.state.is_some() || query.key.is_some();
            say(if filtered {
                "no job matches"
            } else {
                "there are no jobs; add one with `signoff submit FILE`"
            });
            return Ok(());
        }
        let rows = page.jobs.iter().map(|row| {
            [
                &row.id,
                row.state.name(),
                &row.service,
                &row.title,
                &row.record,
            ]
        });
        let header = first.then_some(["job", "state", "service", "title", "record"]);
        let rows: Vec<_> = header
            .into_iter()
            .chain(rows)
            .map(|row| row.map(printable::line))
            .collect();
        for row in &rows {
            widths
                .iter_mut()
                .zip(row)
                .for_each(|(width, cell)| *width = cell.width().min(WIDEST).max(*width));
        }
        let mut text = String::new();
        for row in &rows {
            for (cell, width) in row.iter().zip(widths) {
                text.push_str(cell);
                text.extend(std::iter::repeat_n(
                    ' ',
                    width.saturating_sub(cell.width()) + 2,
                ));
            }
            text.extend([&row[4], "\n"]);
        }
        query.after = page.next;
        if !print(&text)? || query.after.is_none() {
            return Ok(());
        }
    }
}
