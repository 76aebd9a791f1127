//! `submit --wait`: waiting for verdicts, and saying what came of each.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep, timeout};

use crate::cli::exit::Exit;
use crate::cli::outcome;
use crate::cli::output::{print_json, say};
use crate::cli::submitted::{Ledger, Submitted};
use crate::cli::write_back::CurrentFiles;
use crate::client::Client;
use crate::packet::{Job, JobId};

pub struct Waiter<'a> {
    pub client: &'a Client,
    pub ledger: &'a Ledger,
    /// It is for all of the jobs together.
    pub time_limit: Option<Duration>,
    /// Whether to print each whole job, in place of its last review.
    pub prints_jobs: bool,
}

impl Waiter<'_> {
    pub async fn wait_for_all(&self, jobs: &[Submitted]) -> Result<Exit> {
        let start = Instant::now();
        let time_limit = self.time_limit.unwrap_or(Duration::MAX);
        let mut exit = Exit::Done;
        for submitted in jobs {
            let time_left = time_limit.saturating_sub(start.elapsed());
            exit = exit.and(self.wait_for(submitted, time_left).await?);
        }
        Ok(exit)
    }

    async fn wait_for(&self, submitted: &Submitted, time_left: Duration) -> Result<Exit> {
        let id = &submitted.job;
        if let Ok(settled) = timeout(time_left, self.until_settled(id)).await {
            return self.report(&settled?, submitted).await;
        }
        match self.client.job(id).await {
            Ok(job) => self.report(&job, submitted).await,
            Err(why) if why.is_transient() => {
                say(format_args!("no verdict on {id} in time: {why}"));
                Ok(Exit::Pending)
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

    async fn report(&self, job: &Job, submitted: &Submitted) -> Result<Exit> {
        if self.prints_jobs {
            print_json(&self.client.job_json(&job.id).await?)?;
        } else if outcome::is_settled(job) {
            outcome::print_last_review(self.client, job).await?;
        }
        if !outcome::passed(job, submitted) {
            return Ok(outcome::explain_no_pass(job));
        }
        let current = CurrentFiles::fetch(self.client, job, submitted).await?;
        let exit = outcome::compare_held(job, &current);
        if exit == Exit::Done {
            self.ledger.close(&job.id)?;
        }
        Ok(exit)
    }
}
