//! `signoff submit`: queue jobs, or a returned job's next round, and maybe wait for the verdicts.

mod next_round;
mod time_limit;
mod wait;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use self::wait::Waiter;
use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::ledger::Ledger;
use crate::cli::order::{GivenOrder, WorkArgs};
use crate::cli::output::{print_json, print_line, say};
use crate::cli::submitted::Submitted;
use crate::cli::times;
use crate::client::Client;
use crate::config::Settings;
use crate::packet::{Job, JobId, JobState, Order, Severity};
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
    job: Option<JobId>,
    /// Send the next round's files as they are, without the fixes that the job was sent back with
    #[arg(long, requires = "job")]
    as_is: bool,
    /// Wait until the job is done, stopped or sent back, and print its last review. Exit 0 only
    /// for a pass of the bytes that you hold
    #[arg(long)]
    wait: bool,
    /// Stop this long after the start, such as 90s or 2h, and exit 3
    #[arg(long, value_name = "TIME", requires = "wait", value_parser = times::duration)]
    timeout: Option<Duration>,
    /// Print each job as a line of JSON, in place of its id and review
    #[arg(long)]
    json: bool,
}

/// The jobs that one command has queued.
#[derive(Default)]
struct Queued {
    all: Vec<Submitted>,
    /// Those whose automatic steps had not ended when the service answered.
    working: Vec<JobId>,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let deadline = args.timeout.and_then(time_limit::start);
    let mut orders = args.read_orders()?;
    let last_round = match &args.job {
        Some(job) => args.prepare_next_round(job, &mut orders[0], &settings)?,
        None => None,
    };
    args.run_lenses(&mut orders, &settings)?;
    with_service(&settings, async |client| {
        let me = client.me().await?;
        let ledger = Ledger::new(&settings, &me);
        check_batch(client, &orders).await?;
        let queued = args.queue_all(client, &ledger, orders, last_round).await?;
        if args.wait {
            let waiter = Waiter {
                client,
                ledger: &ledger,
                deadline,
                prints_jobs: args.json,
            };
            return waiter.wait_for_all(&queued.all).await;
        }
        if me.embedded {
            finish_steps(client, &queued.working).await?;
        }
        Ok(Exit::Done)
    })
}

impl Args {
    /// Reads the orders, and checks them.
    fn read_orders(&self) -> Result<Vec<GivenOrder>> {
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
            // The segments were needed only to read findings, and they can be large.
            given.work = None;
            self.fill_in(&mut given.order);
            ensure!(
                !self.replace || given.order.key.is_some(),
                "--replace stops the job with the same key; add --key"
            );
            let checked = work::check_files(&given.order.files);
            if count > 1 {
                checked.with_context(|| batch_refusal(index, count))?;
            } else {
                checked?;
            }
        }
        ensure_keys_are_distinct(&orders)?;
        Ok(orders)
    }

    /// Gives what was sent for the last round, if that was from this machine.
    fn prepare_next_round(
        &self,
        job: &JobId,
        given: &mut GivenOrder,
        settings: &Settings,
    ) -> Result<Option<Submitted>> {
        with_service(settings, async |client| {
            let ledger = Ledger::new(settings, &client.me().await?);
            let last_round = ledger.find(job)?.into_iter().next();
            if let Some(last_round) = &last_round {
                next_round::keep_names(given, last_round);
            }
            if !self.as_is {
                next_round::keep_fixes(client, &ledger, job, given, last_round.as_ref()).await?;
            }
            Ok(last_round)
        })
    }

    fn run_lenses(&self, orders: &mut [GivenOrder], settings: &Settings) -> Result<()> {
        if self.work.lenses.is_empty() {
            return Ok(());
        }
        for given in orders {
            let order = std::mem::take(&mut given.order);
            let mut intake = work::intake(order, Severity::default(), 1)?;
            lens::review_order(&mut intake, &self.work.lenses, settings)?;
            given.order = intake.order;
        }
        Ok(())
    }

    /// A flag comes before what the order itself says.
    fn fill_in(&self, order: &mut Order) {
        if let Some(key) = &self.key {
            order.key = Some(self.for_this_order(key, "/", order));
        }
        if let Some(title) = &self.title {
            order.title = Some(self.for_this_order(title, ": ", order));
        }
        if let Some(service) = &self.service {
            order.service = Some(service.clone());
        }
        order.due = self.due.or(order.due);
        order.replace |= self.replace;
    }

    /// With `--each`, the work file's name tells one job's key or title from the others'.
    fn for_this_order(&self, name: &str, separator: &str, order: &Order) -> String {
        match order.files.first() {
            Some(file) if self.each => format!("{name}{separator}{}", file.name),
            _ => name.into(),
        }
    }

    async fn queue_all(
        &self,
        client: &Client,
        ledger: &Ledger,
        orders: Vec<GivenOrder>,
        last_round: Option<Submitted>,
    ) -> Result<Queued> {
        let count = orders.len();
        let mut queued = Queued::default();
        for (index, given) in orders.into_iter().enumerate() {
            let job = self.send(client, &given.order, index, count).await?;
            let mut submitted = Submitted::new(&job.id, &given.order.files, &given.paths);
            if let Some(last_round) = &last_round {
                submitted.carry_over(last_round);
            }
            // A next round is recorded even with no paths, since it outdates the last round's.
            let recorded = if given.paths.is_empty() && self.job.is_none() {
                Ok(())
            } else {
                ledger.add(&submitted, &given.order.files)
            };
            // The job is queued whether or not it was recorded, so its id comes before that error.
            self.announce(client, &job.id).await?;
            recorded.with_context(|| {
                format!("{} is queued, but `apply` will not know its files", job.id)
            })?;
            if job.state == JobState::Working {
                queued.working.push(job.id);
            }
            queued.all.push(submitted);
        }
        Ok(queued)
    }

    async fn send(
        &self,
        client: &Client,
        order: &Order,
        index: usize,
        count: usize,
    ) -> Result<Job> {
        if let Some(job) = &self.job {
            return next_round::send(client, job, order).await;
        }
        let job = client.submit(order).await;
        if index == 0 {
            return Ok(job?);
        }
        job.with_context(|| {
            format!("the first {index} of {count} orders are queued, and the next one failed")
        })
    }

    async fn announce(&self, client: &Client, job: &JobId) -> Result<()> {
        if !self.json {
            print_line(job)?;
        } else if self.wait {
            say(format_args!("waiting for {job}"));
        } else {
            print_json(&client.job_json(job).await?)?;
        }
        Ok(())
    }
}

/// The service would refuse the second of two different orders with one key, but only after it had
/// stored the first.
fn ensure_keys_are_distinct(orders: &[GivenOrder]) -> Result<()> {
    let mut by_key = HashMap::new();
    for (index, GivenOrder { order, .. }) in orders.iter().enumerate() {
        if let Some(key) = &order.key
            && !order.replace
        {
            let earlier = by_key.insert(key, order);
            ensure!(
                earlier.is_none_or(|earlier| earlier == order),
                "{}: an earlier order has the key {key:?} too; give each its own",
                batch_refusal(index, orders.len())
            );
        }
    }
    Ok(())
}

/// Has the service check every order of a batch before it stores any.
async fn check_batch(client: &Client, orders: &[GivenOrder]) -> Result<()> {
    if orders.len() > 1 {
        for (index, given) in orders.iter().enumerate() {
            let checked = client.check(&given.order).await;
            checked.with_context(|| batch_refusal(index, orders.len()))?;
        }
    }
    Ok(())
}

fn batch_refusal(index: usize, count: usize) -> String {
    let number = index + 1;
    format!("nothing was submitted, because of order {number} of {count}")
}

/// The embedded service ends with this process, so its automatic steps have nowhere else to run.
async fn finish_steps(client: &Client, jobs: &[JobId]) -> Result<()> {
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
