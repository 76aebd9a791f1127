//! `submit --job`: the next round of a job that was sent back.

use std::collections::HashMap;

use anyhow::{Context, Result};

use crate::cli::ledger::Ledger;
use crate::cli::order::GivenOrder;
use crate::cli::sent_back::SentBackFixes;
use crate::cli::submitted::Submitted;
use crate::client::Client;
use crate::packet::{Job, JobId, NextRound, Order, new_id};

/// Merges the fixes that the job was sent back with into the given files, which would otherwise
/// take their place.
pub async fn keep_fixes(
    client: &Client,
    ledger: &Ledger,
    job: &JobId,
    given: &mut GivenOrder,
    last_round: Option<&Submitted>,
) -> Result<()> {
    let mut fixes = SentBackFixes::fetch(client, &client.job(job).await?).await?;
    let this_round = Submitted::new(job, &given.order.files, &given.paths);
    if let Some(own) = last_round.filter(|last| last.shares_checkout(&this_round)) {
        fixes = fixes.not_taken_by(own);
    }
    let merged = fixes.merge_into(&mut given.order.files, &given.paths, ledger, last_round);
    merged.with_context(|| {
        format!(
            "nothing was submitted, so that the reviewer's fixes are not lost. Take those that you \
             want from `signoff export {job} DIR`, and add --as-is. They cannot be merged"
        )
    })
}

pub async fn send(client: &Client, job: &JobId, order: &Order) -> Result<Job> {
    let round = NextRound {
        id: new_id("round"),
        digest: client.job(job).await?.digest,
        files: order.files.clone(),
        reviews: order.reviews.clone(),
    };
    Ok(client.next_round(job, &round).await?)
}

/// A file keeps its name in the job, from whichever folder its next round is submitted.
pub fn keep_names(given: &mut GivenOrder, last_round: &Submitted) {
    let names_in_job = names_in_job(given, last_round);
    let rename = |name: &mut String| {
        if let Some(&name_in_job) = names_in_job.get(name) {
            name.clone_from(name_in_job);
        }
    };
    for file in &mut given.order.files {
        rename(&mut file.name);
        if let Some(source) = &mut file.source {
            rename(source);
        }
    }
    for review in &mut given.order.reviews {
        for finding in &mut review.findings {
            if let Some(file) = finding.at.as_mut().and_then(|at| at.file.as_mut()) {
                rename(file);
            }
        }
    }
    for (mut name, path) in std::mem::take(&mut given.paths) {
        rename(&mut name);
        given.paths.insert(name, path);
    }
}

/// The name that each given file had when it was sent before, by the name that it has now.
fn names_in_job<'a>(given: &GivenOrder, last_round: &'a Submitted) -> HashMap<String, &'a String> {
    let mut name_by_real_path = HashMap::new();
    for (name, sent) in last_round.ever_sent() {
        if let Some(real_path) = sent.path().and_then(|path| path.canonicalize().ok()) {
            name_by_real_path.insert(real_path, name);
        }
    }
    let mut names = HashMap::new();
    for (name, path) in &given.paths {
        if let Ok(real_path) = path.canonicalize()
            && let Some(&name_in_job) = name_by_real_path.get(&real_path)
        {
            names.insert(name.clone(), name_in_job);
        }
    }
    names
}
