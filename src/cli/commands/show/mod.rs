//! `signoff show`: what the screen would show, printed.

mod json;
mod page;

use std::io::{BufWriter, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};

use crate::cli::exit::Exit;
use crate::cli::order::WorkArgs;
use crate::config::Settings;
use crate::packet::Severity;
use crate::{lens, work};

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
    let colour = std::io::stdout().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let (mut out, several) = (
        BufWriter::with_capacity(64 << 10, std::io::stdout().lock()),
        orders.len() > 1,
    );
    for (number, given) in (1..).zip(orders) {
        let intake = match given.work {
            Some(work) => work::intake_read(given.order, work, Severity::default(), 1),
            None => work::intake(given.order, Severity::default(), 1),
        };
        let mut intake = if several {
            intake.with_context(|| format!("order {number}"))?
        } else {
            intake?
        };
        lens::review_order(&mut intake, &args.work.lenses, &settings)?;
        let written = if args.json {
            json::write(&mut out, &intake)
        } else {
            page::write(&mut out, &intake, colour)
        };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written.context("cannot write the output")?,
        }
    }
    Ok(Exit::Done)
}
