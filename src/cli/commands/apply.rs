//! `signoff apply`: write a job's fixes back to the files that were submitted from here.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::ledger::Ledger;
use crate::cli::outcome;
use crate::cli::output::say;
use crate::cli::sent_back::SentBackFixes;
use crate::cli::submitted::Submitted;
use crate::cli::write_back::{CurrentFiles, read_held};
use crate::client::{self, Client};
use crate::config::Settings;
use crate::packet::{File, Job, JobId, JobState};
use crate::tui::count;

/// Write passed fixes back to the files that were submitted from here
///
/// A job's files are replaced all together or not at all, and never if one that has a fix has
/// changed since. Name a job that was sent back to merge its fixes into your files.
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
        let mut exit = Exit::Done;
        let mut jobs = Vec::new();
        for chosen in chosen_jobs(&ledger, &args.jobs)? {
            match chosen {
                Ok(submitted) => jobs.push(submitted),
                Err(why) => {
                    say(format_args!("{why:#}"));
                    exit = Exit::Error;
                }
            }
        }
        if jobs.is_empty() && exit == Exit::Done {
            say("no job submitted from here has fixes left to write");
        }
        if args.forget {
            for submitted in &jobs {
                ledger.close(submitted)?;
            }
            return Ok(exit);
        }
        let applier = Applier {
            client,
            ledger,
            were_jobs_named: !args.jobs.is_empty(),
            applied: Vec::new(),
            totals: Totals::default(),
        };
        Ok(exit.and(applier.apply_all(&jobs).await?))
    })
}

/// A job that cannot be found stands in the list as its error, so that it stops no other.
fn chosen_jobs(ledger: &Ledger, named: &[JobId]) -> Result<Vec<Result<Submitted>>> {
    if named.is_empty() {
        return ledger.all_open();
    }
    let find = |job| {
        let found = ledger.find(job)?;
        ensure!(
            !found.is_empty(),
            "{job} was not submitted from files here; get its files with `signoff export {job} DIR`"
        );
        Ok(found)
    };
    let mut chosen = Vec::new();
    for job in named {
        match find(job) {
            Ok(found) => chosen.extend(found.into_iter().map(Ok)),
            Err(why) => chosen.push(Err(why)),
        }
    }
    Ok(chosen)
}

struct Applier<'a> {
    client: &'a Client,
    ledger: Ledger,
    /// A job with no pass fails the command only if the person asked for that job.
    were_jobs_named: bool,
    /// Each passed job whose fixes are in place, by its index among the chosen.
    applied: Vec<(usize, CurrentFiles<'a>)>,
    totals: Totals,
}

impl<'a> Applier<'a> {
    async fn apply_all(mut self, jobs: &'a [Submitted]) -> Result<Exit> {
        let mut exit = Exit::Done;
        for (index, submitted) in jobs.iter().enumerate() {
            let outcome = match self.apply(index, submitted).await {
                Ok(outcome) => outcome,
                Err(why) if is_unreachable(&why) => return Err(why),
                Err(why) => {
                    let id = &submitted.job;
                    say(format_args!(
                        "{id} was passed over: {why:#}. If it is gone for good, run \
                         `signoff apply --forget {id}`"
                    ));
                    Exit::Failed
                }
            };
            exit = exit.and(outcome);
        }
        // This comes last, since one job's fixes may change a file that another job passed.
        exit = exit.and(self.check_held(jobs)?);
        self.totals.report();
        Ok(exit)
    }

    async fn apply(&mut self, index: usize, submitted: &'a Submitted) -> Result<Exit> {
        let job = self.client.job(&submitted.job).await?;
        if outcome::passed(&job, submitted) {
            let current = CurrentFiles::fetch(self.client, &job, submitted).await?;
            return Ok(match current.write() {
                Ok(files) => {
                    self.totals.jobs_applied += 1;
                    self.totals.files_written += files;
                    self.applied.push((index, current));
                    Exit::Done
                }
                Err(why) => explain_unwritten(&job, &why),
            });
        }
        let fixes = SentBackFixes::fetch(self.client, &job).await?;
        let fixes = fixes.not_taken_by(submitted);
        if self.were_jobs_named {
            if !fixes.is_empty()
                && let Err(why) = self.merge(&fixes, submitted)
            {
                explain_unwritten(&job, &why);
            }
            return Ok(outcome::explain_no_pass(&job));
        }
        fixes.offer(submitted);
        match job.state {
            JobState::Done | JobState::Stopped => {
                outcome::explain_no_pass(&job);
                self.ledger.close(submitted)?;
            }
            JobState::Working | JobState::Waiting | JobState::Returned => {
                self.totals.jobs_under_way += 1;
            }
        }
        Ok(Exit::Done)
    }

    fn merge(&self, fixes: &SentBackFixes, submitted: &Submitted) -> Result<()> {
        let paths = submitted.paths();
        let mut held = Vec::new();
        for name in fixes.names() {
            let path = paths.get(name);
            let path =
                path.with_context(|| format!("{name} was not read from a file of its own"))?;
            held.push(File::new(name, read_held(path)?));
        }
        fixes.merge_into(&mut held, &paths, &self.ledger, Some(submitted))?;
        fixes.record_taken(&self.ledger, submitted)
    }

    /// Closes the applied jobs, and fails if a file is no longer what one of them passed. A file
    /// that was submitted again since is the later job's concern.
    fn check_held(&self, jobs: &[Submitted]) -> Result<Exit> {
        let mut exit = Exit::Done;
        for (index, current) in &self.applied {
            let submitted = &jobs[*index];
            let mut changed = current.differing();
            if !changed.is_empty() && !self.were_jobs_named {
                let later = jobs[index + 1..].iter();
                let again: HashSet<PathBuf> =
                    later.flat_map(|job| job.paths().into_values()).collect();
                let paths = submitted.paths();
                changed.retain(|&name| !paths.get(name).is_some_and(|path| again.contains(path)));
            }
            if !changed.is_empty() {
                let id = &submitted.job;
                let files = outcome::some_of(&changed);
                say(format_args!(
                    "{id} passed, but you now hold other bytes of {files}. Submit them, or get \
                     those that passed with `signoff export {id} DIR`"
                ));
                exit = Exit::Failed;
            }
            self.ledger.close(submitted)?;
        }
        Ok(exit)
    }
}

/// With the service gone, every other job would only wait as long and fail in the same way.
fn is_unreachable(why: &anyhow::Error) -> bool {
    matches!(why.downcast_ref(), Some(client::Error::Unreachable { .. }))
}

fn explain_unwritten(job: &Job, why: &anyhow::Error) -> Exit {
    let id = &job.id;
    say(format_args!(
        "the fixes of {id} were not written: {why:#}. Get them with \
         `signoff export {id} DIR`, or give them up with `signoff apply --forget {id}`"
    ));
    Exit::Failed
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
