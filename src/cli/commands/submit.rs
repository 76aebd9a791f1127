//! `signoff submit`: queue jobs, or a returned job's next round, and maybe wait for the verdicts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::order::{GivenOrder, WorkArgs};
use crate::cli::outcome;
use crate::cli::output::{print_json, print_line, say};
use crate::cli::submitted::{Ledger, Submitted};
use crate::cli::times;
use crate::cli::write_back::CurrentFiles;
use crate::client::Client;
use crate::config::Settings;
use crate::packet::{Job, JobId, JobState, NextRound, Order, Severity, new_id};
use crate::{lens, work};

/// Queue work for review, and print each job's id
#[derive(clap::Args)]
#[command(after_help = "Examples:
  signoff submit de.json --source en.json --due 2h
  signoff submit locales/*.json --source locales/en.json --each
  signoff submit --order orders.jsonl
  git diff | signoff submit - --wait --timeout 1h")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
    /// The service whose steps the job goes through [default: review]
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// One job for each file
    #[arg(long, conflicts_with = "order")]
    each: bool,
    /// What the queue calls it
    #[arg(long)]
    title: Option<String>,
    /// When the verdict is needed: 2h, 3d, 2027-03-01 or 2027-03-01T12:00:00Z
    #[arg(long, value_name = "WHEN", value_parser = times::deadline)]
    due: Option<Timestamp>,
    /// Your name for the job, which makes submitting it twice safe
    #[arg(long)]
    key: Option<String>,
    /// Stop the older job with this key
    #[arg(long)]
    replace: bool,
    /// Bring the next round of a job that was sent back
    #[arg(long, value_name = "ID", conflicts_with_all = ["service", "each", "title", "due", "key", "replace"])]
    job: Option<String>,
    /// Wait until the job is done, stopped or sent back, and print its last review. Exit 0 only for a pass of the
    /// bytes that you hold
    #[arg(long)]
    wait: bool,
    /// Stop waiting after this long, such as 90s or 2h, and exit 3
    #[arg(long, value_name = "TIME", requires = "wait", value_parser = times::duration)]
    timeout: Option<Duration>,
    /// Print each job as a line of JSON, in place of its id and review
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let orders = args.orders(&settings)?;
    with_service(&settings, async |client| {
        let me = client.me().await?;
        let ledger = Ledger::new(&settings, &me);
        let count = orders.len();
        if count > 1 {
            for (index, given) in orders.iter().enumerate() {
                client
                    .check(&given.order)
                    .await
                    .with_context(|| refusal(index, count))?;
            }
        }
        let earlier = args
            .job
            .as_ref()
            .map(|job| ledger.find(job))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let (mut jobs, mut working) = (Vec::new(), Vec::new());
        for (index, mut given) in orders.into_iter().enumerate() {
            let job = match &args.job {
                Some(job) => next_round(client, job, &mut given, &earlier).await?,
                None if index == 0 => client.submit(&given.order).await?,
                None => client.submit(&given.order).await.with_context(|| {
                    format!(
                        "the first {index} of {count} orders are queued, and the next one failed"
                    )
                })?,
            };
            let submitted =
                Submitted::new(&job.id, &given.order.files, &given.paths).after(&earlier);
            let recorded = if given.paths.is_empty() && args.job.is_none() {
                Ok(())
            } else {
                ledger.add(&submitted)
            };
            match (args.json, args.wait) {
                (false, _) => drop(print_line(&job.id)?),
                (true, false) => drop(print_json(&client.job_json(&job.id).await?)?),
                (true, true) => say(format_args!("waiting for {}", job.id)),
            }
            recorded.with_context(|| {
                format!("{} is queued, but `apply` will not know its files", job.id)
            })?;
            working.extend((job.state == JobState::Working).then_some(job.id));
            jobs.push(submitted);
        }
        if args.wait {
            return args.wait_for(client, &ledger, &jobs).await;
        }
        if me.embedded {
            run_steps(client, &working).await?;
        }
        Ok(Exit::Done)
    })
}

impl Args {
    /// Each has been checked, and seen by the lenses that were asked for.
    fn orders(&self, settings: &Settings) -> Result<Vec<GivenOrder>> {
        let mut orders = if self.each {
            self.work.read_each()?
        } else {
            self.work.read()?
        };
        let count = orders.len();
        ensure!(
            count == 1 || self.job.is_none(),
            "--job takes one order, and there are {count}"
        );
        ensure!(
            count == 1 || self.each || self.key.is_none(),
            "--key names one job; give each order a `key` of its own"
        );
        for (index, given) in orders.iter_mut().enumerate() {
            given.work = None;
            self.fill_in(&mut given.order);
            ensure!(
                !self.replace || given.order.key.is_some(),
                "--replace stops the job with the same key; add --key"
            );
            let checked = work::check_files(&given.order.files);
            if count > 1 {
                checked.with_context(|| refusal(index, count))?
            } else {
                checked?
            }
        }
        let mut by_key = HashMap::new();
        for (index, GivenOrder { order, .. }) in orders
            .iter()
            .enumerate()
            .filter(|(_, given)| !given.order.replace)
        {
            if let Some(key) = &order.key
                && by_key
                    .insert(key, order)
                    .is_some_and(|earlier| earlier != order)
            {
                bail!(
                    "{}: an earlier order has the key {key:?} too; give each its own",
                    refusal(index, count)
                );
            }
        }
        if !self.work.lenses.is_empty() {
            for given in &mut orders {
                let mut intake =
                    work::intake(std::mem::take(&mut given.order), Severity::default(), 1)?;
                lens::review_order(&mut intake, &self.work.lenses, settings)?;
                given.order = intake.order;
            }
        }
        Ok(orders)
    }

    fn fill_in(&self, order: &mut Order) {
        let file = order
            .files
            .first()
            .filter(|_| self.each)
            .map(|file| file.name.clone());
        let own = |name: &Option<String>, between: &str| {
            name.as_ref().map(|name| {
                file.as_ref()
                    .map_or(name.clone(), |file| format!("{name}{between}{file}"))
            })
        };
        order.key = own(&self.key, "/").or(order.key.take());
        order.title = own(&self.title, ": ").or(order.title.take());
        order.service = self.service.clone().or(order.service.take());
        order.due = self.due.or(order.due);
        order.replace |= self.replace;
    }

    async fn wait_for(&self, client: &Client, ledger: &Ledger, jobs: &[Submitted]) -> Result<Exit> {
        let start = tokio::time::Instant::now();
        let mut exit = Exit::Done;
        for submitted in jobs {
            let left = self
                .timeout
                .unwrap_or(Duration::MAX)
                .saturating_sub(start.elapsed());
            let job = match tokio::time::timeout(left, settled(client, &submitted.job)).await {
                Ok(job) => job?,
                Err(_) => match client.job(&submitted.job.as_str().into()).await {
                    Err(why) if why.is_transient() => {
                        say(format_args!(
                            "no verdict on {} in time: {why}",
                            submitted.job
                        ));
                        exit = exit.and(Exit::Pending);
                        continue;
                    }
                    job => job?,
                },
            };
            if self.json {
                print_json(&client.job_json(&job.id).await?)?;
            } else if outcome::is_settled(&job) {
                outcome::print_last_review(client, &job).await?;
            }
            let this = match outcome::passed(&job, submitted) {
                true => outcome::compare_held(
                    &job,
                    &CurrentFiles::fetch(client, &job, submitted).await?,
                ),
                false => outcome::explain_no_pass(&job),
            };
            if this == Exit::Done {
                ledger.close(&job.id)?;
            }
            exit = exit.and(this);
        }
        Ok(exit)
    }
}

fn refusal(index: usize, count: usize) -> String {
    format!(
        "nothing was submitted, because of order {} of {count}",
        index + 1
    )
}

async fn next_round(
    client: &Client,
    job: &str,
    given: &mut GivenOrder,
    earlier: &Submitted,
) -> Result<Job> {
    keep_names(given, earlier);
    let Order { files, reviews, .. } = given.order.clone();
    let round = NextRound {
        id: new_id("round"),
        digest: client.job(&job.into()).await?.digest,
        files,
        reviews,
    };
    Ok(client.next_round(&job.into(), &round).await?)
}

/// A file keeps its name in the job, from whichever folder its next round is submitted.
fn keep_names(given: &mut GivenOrder, earlier: &Submitted) {
    let real = |path: Option<PathBuf>| path?.canonicalize().ok();
    let known: HashMap<_, _> = earlier
        .ever_sent()
        .filter_map(|(name, sent)| Some((real(sent.path())?, name)))
        .collect();
    let renamed = given
        .paths
        .iter()
        .filter_map(|(name, path)| Some((name.clone(), *known.get(&real(Some(path.clone()))?)?)));
    let renamed: HashMap<_, _> = renamed.collect();
    let rename =
        |name: &mut String| *name = renamed.get(name).map_or(name.clone(), |&old| old.clone());
    for file in &mut given.order.files {
        rename(&mut file.name);
        file.source.iter_mut().for_each(rename);
    }
    let findings = given
        .order
        .reviews
        .iter_mut()
        .flat_map(|review| &mut review.findings);
    findings
        .filter_map(|finding| finding.at.as_mut()?.file.as_mut())
        .for_each(rename);
    let mut paths: Vec<_> = std::mem::take(&mut given.paths).into_iter().collect();
    paths.iter_mut().for_each(|(name, _)| rename(name));
    given.paths.extend(paths);
}

/// A wait can last hours, so it outlasts restarts of the service and of the network.
async fn settled(client: &Client, job: &str) -> Result<Job> {
    let mut reached = true;
    loop {
        match client.wait_until_settled(&job.into(), 50).await {
            Ok(job) if outcome::is_settled(&job) => return Ok(job),
            Ok(_) => reached = true,
            Err(why) if why.is_transient() => {
                if std::mem::replace(&mut reached, false) {
                    say(format_args!("still waiting for {job}, though {why}"));
                }
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            Err(why) => return Err(why.into()),
        }
    }
}

/// The embedded service ends with this process, so its automatic steps have nowhere else to run.
async fn run_steps(client: &Client, jobs: &[JobId]) -> Result<()> {
    for job in jobs {
        if client.wait_for_job(job, 2).await?.state == JobState::Working {
            say(format_args!(
                "running the steps of {job}. If you stop this, they go on when signoff next runs"
            ));
            client.job_at_rest(job).await?;
        }
    }
    Ok(())
}
