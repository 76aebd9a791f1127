//! Storing one change to a job, across all of the tables that it touches, in one transaction.

use super::database::Store;
use super::transaction::Transaction;
use super::{blobs, decisions, deliveries, events, jobs, replies, tallies, tasks};
use crate::server::failure::Result;
use crate::server::records::commit::Commit;
use crate::server::records::tally::Tally;

/// A commit whose job has been turned to JSON, so that the one writer does not spend its time on that.
struct Prepared {
    commit: Commit,
    body: String,
    /// What the statistics gain. A blind job's tallies stay in its body.
    tallies: Vec<Tally>,
}

impl Store {
    /// Stores `commit`, or fails with `Raced` and changes nothing. A step that is to be run is offered to `runner` first.
    ///
    /// The write is queued at once, and goes on even if the future is dropped.
    pub fn commit(&self, commit: Commit, runner: &str) -> impl Future<Output = Result<()>> + use<> {
        let writing = prepare_all(commit).map(|commits| {
            let data = (commits, runner.to_owned());
            self.writer.write(data, |tx, (commits, runner)| {
                Box::pin(write_all(tx, commits, runner))
            })
        });
        async move { writing?.await }
    }
}

fn prepare_all(mut commit: Commit) -> Result<Vec<Prepared>> {
    let mut commits = Vec::new();
    if let Some(replaced) = commit.replaces.take() {
        commits.push(prepare(*replaced)?);
    }
    commits.push(prepare(commit)?);
    Ok(commits)
}

fn prepare(mut commit: Commit) -> Result<Prepared> {
    let job = &mut commit.job.body;
    let tallies = if job.blindness.is_in_force() {
        Vec::new()
    } else {
        std::mem::take(&mut job.tallies)
    };
    let body = serde_json::to_string(job)?;
    Ok(Prepared {
        commit,
        body,
        tallies,
    })
}

/// Only the first commit can lose a race. Once it has freed the key, nothing stands in the second's way.
async fn write_all(tx: &mut Transaction, commits: &[Prepared], runner: &str) -> Result<()> {
    for prepared in commits {
        write(tx, prepared, runner).await?;
    }
    Ok(())
}

async fn write(tx: &mut Transaction, prepared: &Prepared, runner: &str) -> Result<()> {
    let commit = &prepared.commit;
    // This is the only part that can refuse, so it comes before any other change.
    jobs::write(tx, commit, &prepared.body, runner).await?;

    blobs::insert_unsaved(tx, &commit.job.blobs);
    for task in &commit.closed_tasks {
        tasks::close(tx, task).await?;
    }
    for task in &commit.revised_tasks {
        tasks::revise(tx, task, commit.first_look_by.as_deref()).await?;
    }
    for task in &commit.opened_tasks {
        tasks::open(tx, task)?;
    }
    for event in &commit.events {
        events::insert(tx, event)?;
    }
    deliveries::insert(tx, &commit.job.body.id, &commit.deliveries).await?;
    if let Some(verdict) = &commit.verdict {
        decisions::insert(tx, verdict)?;
    }
    for tally in &prepared.tallies {
        tallies::add(tx, tally);
    }
    if let Some(reply) = &commit.reply {
        replies::insert(tx, reply);
    }
    Ok(())
}
