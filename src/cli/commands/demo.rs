//! `signoff demo`: the queue, on a throw-away service with sample jobs.

use std::path::Path;

use anyhow::{Context, Result, bail};
use futures_util::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::queue;
use crate::attest::Signer;
use crate::cli::connect::Connection;
use crate::cli::exit::Exit;
use crate::client::Client;
use crate::config::Settings;
use crate::packet::{File, JobState, NextRound, Order, Review, new_id};
use crate::server;

const SERVICES: [&str; 5] = [
    include_str!("../../../assets/demo/services/contract.toml"),
    include_str!("../../../assets/demo/services/listing.toml"),
    include_str!("../../../assets/demo/services/localization.toml"),
    include_str!("../../../assets/demo/services/summary.toml"),
    include_str!("../../../assets/demo/services/tax.toml"),
];

const SAMPLES: [&str; 7] = [
    include_str!("../../../assets/demo/jobs/rounds.toml"),
    include_str!("../../../assets/demo/jobs/strings.toml"),
    include_str!("../../../assets/demo/jobs/contract.toml"),
    include_str!("../../../assets/demo/jobs/code.toml"),
    include_str!("../../../assets/demo/jobs/blind.toml"),
    include_str!("../../../assets/demo/jobs/tax.toml"),
    include_str!("../../../assets/demo/jobs/listing.toml"),
];

/// Try the queue on sample jobs. It needs no key or network, and keeps nothing
#[derive(clap::Args)]
pub struct Args {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    due_minutes: i64,
    order: Order,
    /// What its submitter sends each time that the job comes back.
    #[serde(default)]
    redo: Vec<Redo>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Redo {
    files: Vec<File>,
    reviews: Vec<Review>,
}

pub fn run(_args: Args, settings: Settings) -> Result<Exit> {
    let folder = tempfile::Builder::new()
        .prefix("signoff-demo-")
        .tempdir()
        .context("cannot make a folder for the demo")?;
    let settings = demo_settings(settings, folder.path());
    write_services_and_key(folder.path()).context("cannot set up the demo")?;
    let options = server::Options::embedded(&settings);
    queue::work_through(settings, async {
        let connection = Connection::embed(options).await?;
        try_join_all(SAMPLES.map(|sample| submit(&connection.client, sample))).await?;
        Ok(connection)
    })
}

/// Only the person's taste carries over: none of their services, stores, models or keys.
fn demo_settings(own: Settings, folder: &Path) -> Settings {
    Settings {
        undo_seconds: own.undo_seconds,
        theme: own.theme,
        mouse: own.mouse,
        bell: own.bell,
        keys: own.keys,
        config_dir: folder.into(),
        data_dir: folder.into(),
        ..Settings::default()
    }
}

fn write_services_and_key(config_dir: &Path) -> Result<()> {
    let services = config_dir.join("services");
    std::fs::create_dir(&services)?;
    for (index, text) in SERVICES.iter().enumerate() {
        std::fs::write(services.join(format!("{index}.toml")), text)?;
    }
    Signer::create(config_dir)?;
    Ok(())
}

/// Plays the submitter's part until the job waits for a person.
async fn submit(client: &Client, sample: &str) -> Result<()> {
    let mut sample: Sample = toml::from_str(sample)?;
    sample.order.due = Some(Timestamp::now() + SignedDuration::from_mins(sample.due_minutes));
    let mut job = client.submit(&sample.order).await?;
    let mut redos = sample.redo.into_iter();
    loop {
        job = match job.state {
            JobState::Waiting => return Ok(()),
            JobState::Done | JobState::Stopped => bail!("{} ended too soon", job.title),
            JobState::Working => client.wait_for_job(&job.id, 30).await?,
            JobState::Returned => {
                let Some(redo) = redos.next() else {
                    bail!("{} has no more rounds", job.title);
                };
                let round = NextRound {
                    id: new_id("round"),
                    digest: job.digest,
                    files: redo.files,
                    reviews: redo.reviews,
                };
                client.next_round(&job.id, &round).await?
            }
        };
    }
}
