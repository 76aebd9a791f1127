//! `signoff lenses`: the service's statistics, a row for each version of each lens.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::{print, print_json, say};
use crate::config::Settings;
use crate::packet::{LensQuality, Share};
use crate::printable;

const HEADS: [&str; 9] = [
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
        let rows: Vec<_> = std::iter::once(HEADS.map(String::from))
            .chain(report.lenses.iter().map(row))
            .collect();
        let widths: [usize; 9] = std::array::from_fn(|column| {
            rows.iter()
                .map(|row| row[column].width())
                .max()
                .unwrap_or(0)
        });
        let line = |row: &[String; 9]| {
            let cells = row
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
            format!("{}\n", cells.collect::<String>().trim_end())
        };
        print(&rows.iter().map(line).collect::<String>())?;
    }
    Ok(Exit::Done)
}

fn row(lens: &LensQuality) -> [String; 9] {
    let share = |share: Share| {
        share.rate.map_or("-".into(), |rate| {
            format!("{:.0}% ({}/{})", rate * 100.0, share.count, share.of)
        })
    };
    let interval = |[low, high]: [f64; 2]| format!("{:.0}–{:.0}%", low * 100.0, high * 100.0);
    [
        printable::line(&lens.lens).into(),
        printable::line(if lens.version.is_empty() {
            "-"
        } else {
            &lens.version
        })
        .into(),
        share(lens.find_rate),
        share(lens.precision),
        lens.precision.interval.map_or("-".into(), interval),
        lens.misses.to_string(),
        share(lens.blind_agreement),
        lens.blind_misses.to_string(),
        // Only an owner is told the cost, so none may not mean free.
        match lens.cost_usd {
            0.0 => "-".into(),
            usd => format!("${usd:.*}", if usd < 0.1 { 4 } else { 2 }),
        },
    ]
}
