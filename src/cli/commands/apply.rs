//! `signoff apply`: write passed fixes back to the files that were submitted from here.

use anyhow::{Context, Result};

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::outcome;
use crate::cli::output::say;
use crate::cli::submitted::{Ledger, Submitted};
use crate::cli::write_back::CurrentFiles;
use crate::client::Client;
use crate::config::Settings;
use crate::packet::{Job, JobId, JobState};
use crate::tui::count;

/// Write passed fixes back to the files that were submitted from here
///
/// A job's files are replaced all together or not at all, and never if one that has a fix has
/// changed since.
#[derive(clap::Args)]
pub struct Args {
    /// With none, every job whose fixes have not been written yet
    #[arg(value_name = "JOB")]
    jobs: Vec<JobId>,
    /// Write nothing, and leave these jobs out from now on unless they are named
    #[arg(long, requires = "jobs")]
    forget: bool,
}

#[derive(Default)]
struct Totals {
    jobs_applied: usize,
    files_written: usize,
    jobs_under_way: usize,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    with_service(&settings, async |client| {
        let ledger = Ledger::new(&settings, &client.me().await?);
        let jobs = chosen_jobs(&ledger, &args.jobs)?;
        if jobs.is_empty() {
            say("no job submitted from here has fixes left to write");
            return Ok(Exit::Done);
        }
        if args.forget {
            for job in &args.jobs {
                ledger.close(job)?;
            }
            return Ok(Exit::Done);
        }
        let mut applier = Applier {
            client,
            ledger,
            were_jobs_named: !args.jobs.is_empty(),
            totals: Totals::default(),
        };
        let mut exit = Exit::Done;
        for submitted in &jobs {
            exit = exit.and(applier.apply(submitted).await?);
        }
        applier.totals.report();
        Ok(exit)
    })
}

fn chosen_jobs(ledger: &Ledger, named: &[JobId]) -> Result<Vec<Submitted>> {
    if named.is_empty() {
        return ledger.all_open();
    }
    let find = |job| {
        ledger.find(job)?.with_context(|| {
            format!(
                "{job} was not submitted from files here; get its files with \
                 `signoff export {job} DIR`"
            )
        })
    };
    named.iter().map(find).collect()
}

struct Applier<'a> {
    client: &'a Client,
    ledger: Ledger,
    /// A job with no pass fails the command only if the person asked for that job.
    were_jobs_named: bool,
    totals: Totals,
}

impl Applier<'_> {
    async fn apply(&mut self, submitted: &Submitted) -> Result<Exit> {
        let job = self.client.job(&submitted.job).await?;
        if outcome::passed(&job, submitted) {
            return self.write_fixes(&job, submitted).await;
        }
        if self.were_jobs_named {
            return Ok(outcome::explain_no_pass(&job));
        }
        match job.state {
            JobState::Done | JobState::Stopped => {
                outcome::explain_no_pass(&job);
                self.ledger.close(&job.id)?;
            }
            JobState::Working | JobState::Waiting | JobState::Returned => {
                self.totals.jobs_under_way += 1;
            }
        }
        Ok(Exit::Done)
    }

    async fn write_fixes(&mut self, job: &Job, submitted: &Submitted) -> Result<Exit> {
        let id = &job.id;
        let current = CurrentFiles::fetch(self.client, job, submitted).await?;
        match current.write() {
            Ok(files) => {
                self.ledger.close(id)?;
                self.totals.jobs_applied += 1;
                self.totals.files_written += files;
                Ok(Exit::Done)
            }
            Err(why) => {
                say(format_args!(
                    "the fixes of {id} were not written: {why:#}. Get them with \
                     `signoff export {id} DIR`, or give them up with `signoff apply --forget {id}`"
                ));
                Ok(Exit::Failed)
            }
        }
    }
}

impl Totals {
    fn report(&self) {
        let mut parts = Vec::new();
        if self.jobs_applied > 0 {
            let jobs = count(self.jobs_applied, "job");
            let files = count(self.files_written, "file");
            parts.push(format!("{jobs} passed, {files} written"));
        }
        if self.jobs_under_way > 0 {
            let jobs = count(self.jobs_under_way, "job");
            parts.push(format!("{jobs} not passed yet"));
        }
        if !parts.is_empty() {
            say(parts.join("; "));
        }
    }
}
