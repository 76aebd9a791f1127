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
use crate::packet::{Job, JobState};
use crate::tui::count;

/// Write passed fixes back to the files that were submitted from here
///
/// A job's files are replaced all together or not at all, and never if one that has a fix has changed since.
#[derive(clap::Args)]
pub struct Args {
    /// With none, every job whose fixes have not been written yet
    #[arg(value_name = "JOB")]
    jobs: Vec<String>,
    /// Write nothing, and leave these jobs out from now on unless they are named
    #[arg(long, requires = "jobs")]
    forget: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    with_service(&settings, async |client| {
        let ledger = Ledger::new(&settings, &client.me().await?);
        let find = |job: &String| {
            ledger.find(job)?.with_context(|| {
                format!("{job} was not submitted from files here; get its files with `signoff export {job} DIR`")
            })
        };
        let named = !args.jobs.is_empty();
        let jobs = if named {
            args.jobs.iter().map(find).collect::<Result<_>>()?
        } else {
            ledger.all_open()?
        };
        if jobs.is_empty() {
            say("no job submitted from here has fixes left to write");
            return Ok(Exit::Done);
        }
        if args.forget {
            return jobs
                .iter()
                .try_for_each(|submitted| ledger.close(&submitted.job))
                .map(|()| Exit::Done);
        }
        let (mut exit, mut applied, mut written, mut under_way) = (Exit::Done, 0, 0, 0);
        for submitted in &jobs {
            let job = client.job(&submitted.job.as_str().into()).await?;
            let ended = matches!(job.state, JobState::Done | JobState::Stopped);
            if outcome::passed(&job, submitted) {
                match apply(client, &ledger, &job, submitted).await? {
                    Some(files) => (applied, written) = (applied + 1, written + files),
                    None => exit = exit.and(Exit::Failed),
                }
            } else if named {
                exit = exit.and(outcome::explain_no_pass(&job));
            } else if ended {
                outcome::explain_no_pass(&job);
                ledger.close(&job.id)?;
            } else {
                under_way += 1;
            }
        }
        let mut totals = Vec::new();
        totals.extend((applied > 0).then(|| {
            format!(
                "{} passed, {} written",
                count(applied, "job"),
                count(written, "file")
            )
        }));
        totals
            .extend((under_way > 0).then(|| format!("{} not passed yet", count(under_way, "job"))));
        if !totals.is_empty() {
            say(totals.join("; "));
        }
        Ok(exit)
    })
}

/// Gives how many files it wrote, or says why it wrote none of the fixes.
async fn apply(
    client: &Client,
    ledger: &Ledger,
    job: &Job,
    submitted: &Submitted,
) -> Result<Option<usize>> {
    let id = &job.id;
    match CurrentFiles::fetch(client, job, submitted).await?.write() {
        Ok(files) => ledger.close(id).map(|()| Some(files)),
        Err(why) => {
            say(format_args!(
                "the fixes of {id} were not written: {why:#}. \
                 Get them with `signoff export {id} DIR`, or give them up with `signoff apply --forget {id}`"
            ));
            Ok(None)
        }
    }
}
