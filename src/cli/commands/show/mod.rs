//! `signoff show`: what the screen would show, printed.

mod json;
mod page;
mod worksheet;
mod writer;

use std::io::{BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};

use crate::cli::exit::Exit;
use crate::cli::order::{GivenOrder, WorkArgs};
use crate::config::Settings;
use crate::lens;
use crate::packet::{Severity, unchecked_files, work_names};
use crate::work::{self, Intake};

/// Print work and its findings as the screen would show them, and store nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
    /// Print one line of JSON for each order: its files as segments, and its reviews
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let orders = args.work.read()?;
    let is_batch = orders.len() > 1;
    let has_colour = wants_colour();
    let mut out = BufWriter::with_capacity(64 << 10, std::io::stdout().lock());
    for (number, given) in (1..).zip(orders) {
        let mut intake = if is_batch {
            take_in(given).with_context(|| format!("order {number}"))?
        } else {
            take_in(given)?
        };
        let brought = intake.order.reviews.len();
        lens::review_order(&mut intake, &args.work.lenses, &settings)?;
        // What an order's own reviews claim to have checked is not believed.
        let own_reviews = &intake.order.reviews[brought..];
        let unchecked = unchecked_files(work_names(&intake.order.files), own_reviews);
        let written = if args.json {
            json::write(&mut out, &intake, &unchecked)
        } else {
            page::write(&mut out, &intake, &unchecked, has_colour)
        };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written.context("cannot write the output")?,
        }
    }
    Ok(Exit::Done)
}

fn wants_colour() -> bool {
    let is_switched_off = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    std::io::stdout().is_terminal() && !is_switched_off
}

/// Files that were already read as segments are not read again.
fn take_in(given: GivenOrder) -> Result<Intake> {
    let intake = match given.work {
        Some(work) => work::intake_read(given.order, work, Severity::default(), 1)?,
        None => work::intake(given.order, Severity::default(), 1)?,
    };
    Ok(intake)
}
