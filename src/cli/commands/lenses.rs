//! `signoff lenses`: the service's statistics, a row for each version of each lens.

use anyhow::Result;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::{Table, print, print_json, say};
use crate::config::Settings;
use crate::packet::{LensQuality, Share};

const HEADINGS: [&str; 9] = [
    "lens",
    "version",
    "find rate",
    "precision",
    "95% interval",
    "misses",
    "blind agreed",
    "blind misses",
    "cost",
];

/// Show how good each lens is, by what people have ruled
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON, with the trend by week
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let report = with_service(&settings, async |client| Ok(client.lenses().await?))?;
    if args.json {
        print_json(&serde_json::to_value(&report)?)?;
    } else if report.lenses.is_empty() {
        say("no lens has reviewed anything yet; try `signoff review FILE`");
    } else {
        let mut rows = vec![HEADINGS.map(String::from)];
        rows.extend(report.lenses.iter().map(row));
        print(&Table::new(usize::MAX).lay_out(&rows))?;
    }
    Ok(Exit::Done)
}

/// Stands in a cell that has no figure.
const NOTHING: &str = "-";

fn row(lens: &LensQuality) -> [String; 9] {
    let version = if lens.version.is_empty() {
        NOTHING
    } else {
        &lens.version
    };
    [
        lens.lens.clone(),
        version.into(),
        percentage(lens.find_rate),
        percentage(lens.precision),
        interval(lens.precision),
        lens.misses.to_string(),
        percentage(lens.blind_agreement),
        lens.blind_misses.to_string(),
        cost(lens.cost_usd),
    ]
}

fn percentage(share: Share) -> String {
    match share.rate {
        Some(rate) => format!("{:.0}% ({}/{})", rate * 100.0, share.count, share.of),
        None => NOTHING.into(),
    }
}

fn interval(share: Share) -> String {
    match share.interval {
        Some([low, high]) => format!("{:.0}–{:.0}%", low * 100.0, high * 100.0),
        None => NOTHING.into(),
    }
}

/// Only an owner is told the cost, so a cost of zero may not mean that the lens is free.
fn cost(usd: f64) -> String {
    if usd == 0.0 {
        NOTHING.into()
    } else if usd < 0.1 {
        format!("${usd:.4}")
    } else {
        format!("${usd:.2}")
    }
}
