//! `submit --wait`: waiting for verdicts, and saying what came of each.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::time::{sleep, timeout};

use crate::cli::exit::Exit;
use crate::cli::ledger::Ledger;
use crate::cli::outcome;
use crate::cli::output::{print_json, say};
use crate::cli::sent_back::SentBackFixes;
use crate::cli::submitted::Submitted;
use crate::cli::write_back::CurrentFiles;
use crate::client::Client;
use crate::packet::{Job, JobId};

pub struct Waiter<'a> {
    pub client: &'a Client,
    pub ledger: &'a Ledger,
    /// It is for all of the jobs together.
    pub deadline: Option<Instant>,
    /// Whether to print each whole job, in place of its last review.
    pub prints_jobs: bool,
}

impl Waiter<'_> {
    pub async fn wait_for_all(&self, jobs: &[Submitted]) -> Result<Exit> {
        let mut exit = Exit::Done;
        let mut passed = Vec::new();
        for submitted in jobs {
            let Some(job) = self.wait_for(&submitted.job).await? else {
                exit = exit.and(Exit::Pending);
                continue;
            };
            self.print(&job).await?;
            if outcome::passed(&job, submitted) {
                let current = CurrentFiles::fetch(self.client, &job, submitted).await?;
                passed.push((job, submitted, current));
            } else {
                let fixes = SentBackFixes::fetch(self.client, &job).await?;
                fixes.not_taken_by(submitted).offer(submitted);
                exit = exit.and(outcome::explain_no_pass(&job));
            }
        }
        // A file can change after its own pass, while another job is awaited.
        for (job, submitted, current) in passed {
            let held = outcome::compare_held(&job, &current);
            if held == Exit::Done {
                self.ledger.close(submitted)?;
            }
            exit = exit.and(held);
        }
        Ok(exit)
    }

    /// The job once it is settled, or as it stands at the deadline. None if it cannot be read then.
    async fn wait_for(&self, id: &JobId) -> Result<Option<Job>> {
        let until = |deadline: Instant| deadline.saturating_duration_since(Instant::now());
        let time_left = self.deadline.map_or(Duration::MAX, until);
        if let Ok(settled) = timeout(time_left, self.until_settled(id)).await {
            return settled.map(Some);
        }
        match self.client.job(id).await {
            Ok(job) => Ok(Some(job)),
            Err(why) if why.is_transient() => {
                say(format_args!("no verdict on {id} in time: {why}"));
                Ok(None)
            }
            Err(why) => Err(why.into()),
        }
    }

    /// A wait can last hours, so it outlasts restarts of the service and of the network.
    async fn until_settled(&self, id: &JobId) -> Result<Job> {
        let mut has_told_of_outage = false;
        loop {
            match self.client.wait_until_settled(id, 50).await {
                Ok(job) if outcome::is_settled(&job) => return Ok(job),
                Ok(_) => has_told_of_outage = false,
                Err(why) if why.is_transient() => {
                    if !has_told_of_outage {
                        say(format_args!("still waiting for {id}, though {why}"));
                        has_told_of_outage = true;
                    }
                    sleep(Duration::from_secs(1)).await;
                }
                Err(why) => return Err(why.into()),
            }
        }
    }

    async fn print(&self, job: &Job) -> Result<()> {
        if self.prints_jobs {
            print_json(&self.client.job_json(&job.id).await?)?;
        } else if outcome::is_settled(job) {
            outcome::print_last_review(self.client, job).await?;
        }
        Ok(())
    }
}
