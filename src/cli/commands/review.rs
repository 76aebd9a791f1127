//! `signoff review`: paint the bytes in hand at once, submit behind that, and on leaving write the fixes back.

use anyhow::{Context, Result, bail};
use tokio::sync::{mpsc, oneshot};

use super::queue;
use crate::cli::connect::{Connection, report_unsent, runtime};
use crate::cli::exit::Exit;
use crate::cli::order::{GivenOrder, Paths, WorkArgs};
use crate::cli::outcome;
use crate::cli::output::say;
use crate::cli::submitted::{Ledger, Submitted};
use crate::cli::write_back::CurrentFiles;
use crate::client::{Client, Desk, JobQuery, Unsent};
use crate::config::Settings;
use crate::lens;
use crate::packet::{Job, JobState, Order, Packet, Severity, Task, Verdict, new_id, sha256};
use crate::tui::Remark;
use crate::work::{self, Work};

/// Review files now. On leaving, write your fixes to them and print the review as JSON
///
/// Exits 0 only if the service has accepted a pass of the very bytes that you then hold; 1 if the work was sent back or
/// rejected, or its fixes could not be written; 3 with no verdict yet. Run it again on the same bytes to go on where
/// you left off.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  signoff review de.json --source en.json
  git diff | signoff review - --findings ruff.sarif")]
pub struct Args {
    #[command(flatten)]
    work: WorkArgs,
    /// The service whose steps the job goes through [default: review]
    #[arg(long, value_name = "NAME")]
    service: Option<String>,
    /// What the queue and the history call it
    #[arg(long)]
    title: Option<String>,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let GivenOrder {
        mut order,
        paths,
        work,
    } = match <[_; 1]>::try_from(args.work.read()?) {
        Ok([given]) => given,
        Err(orders) => bail!(
            "`review` takes one order, and there are {}; queue them with `signoff submit --order`, then run `signoff`",
            orders.len()
        ),
    };
    order.service = args.service.or(order.service);
    order.title = args.title.or(order.title);
    work::check_files(&order.files)?;
    let work = work.unwrap_or_else(|| Work::read(&order.files));
    let first = first_packet(&order, &work);

    let runtime = runtime()?;
    let (found, mut begun) = oneshot::channel();
    let (progress, remarks) = mpsc::unbounded_channel();
    let request = Request {
        order,
        paths,
        progress,
        lenses: args.work.lenses,
        settings: settings.clone(),
    };
    let service = settings.clone();
    let connection = async move { Connection::open(&service).await };
    let left = queue::sit(
        &runtime,
        settings,
        Some((first, work)),
        Some(remarks),
        connection,
        |desk| async move {
            let begun = request.begin(&desk).await?;
            let task = begun.job.task.clone();
            found.send(begun).ok();
            let task = task.ok_or(NothingToDecide)?;
            desk.packet(&task)
                .await
                .context("the job is queued, but its task is not yours to decide")?;
            Ok(Some(task))
        },
    )?;
    runtime.block_on(async {
        let exit = match (left.screen, begun.try_recv()) {
            (Err(why), _) if !why.is::<NothingToDecide>() => Err(why),
            (_, Ok(begun)) => begun.end(&left.connection.client, &left.unsent).await,
            (_, Err(_)) => Ok(Exit::Pending),
        };
        left.connection.close().await;
        exit
    })
}

/// The job came to rest with no task, which closes the screen.
#[derive(Debug, thiserror::Error)]
#[error("the job needs no verdict")]
struct NothingToDecide;

/// Stands in for the service's packet, and has the same finding ids.
fn first_packet(order: &Order, work: &Work) -> Packet {
    let mut reviews = order.reviews.clone();
    work::settle_all(&mut reviews, work, Severity::default(), 1);
    let title = order
        .title
        .clone()
        .or_else(|| Some(order.files.first()?.name.clone()))
        .unwrap_or_default();
    Packet {
        task: Task {
            title,
            service: service_of(order).into(),
            ..Task::default()
        },
        files: order.files.clone(),
        current: (0..reviews.len()).collect(),
        reviews,
        verdicts: vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected],
        editable: true,
        ..Packet::default()
    }
}

fn service_of(order: &Order) -> &str {
    order.service.as_deref().unwrap_or("review")
}

struct Request {
    order: Order,
    paths: Paths,
    lenses: Vec<String>,
    progress: mpsc::UnboundedSender<Remark>,
    settings: Settings,
}

/// A job as it stood before the person saw it.
struct Begun {
    job: Job,
    submitted: Submitted,
    ledger: Ledger,
}

impl Request {
    async fn begin(mut self, desk: &Desk) -> Result<Begun> {
        let client = desk.client();
        if !desk.me().embedded {
            self.refuse_unless_self_review(client).await?;
        }
        // An earlier run's verdict on these very bytes may be among them.
        desk.send_now().await;
        let ledger = Ledger::new(&self.settings, desk.me());
        let mut submitted = Submitted::new("", &self.order.files, &self.paths);
        let mut earlier = None;
        if self.order.key.is_none() {
            let key = self.key(&desk.me().name, &submitted)?;
            earlier = unfinished(client, &ledger, &key).await?;
            // With a nonce it is not taken for a repeat of the order of a job that has ended.
            self.order
                .metadata
                .insert("review".into(), new_id("run").into());
            (self.order.key, self.order.replace) = (Some(key), true);
        }
        let mut job = match earlier {
            Some(job) => job,
            None => {
                client
                    .submit(&tokio::task::spawn_blocking(|| self.with_lenses()).await??)
                    .await?
            }
        };
        submitted.job = job.id.to_string();
        ledger.add(&submitted)?;
        if job.state == JobState::Working {
            job = client.job_at_rest(&job.id).await?;
        }
        Ok(Begun {
            job,
            submitted,
            ledger,
        })
    }

    async fn refuse_unless_self_review(&self, client: &Client) -> Result<()> {
        let name = service_of(&self.order);
        if client
            .services()
            .await?
            .iter()
            .any(|service| service.name == name && !service.self_review)
        {
            bail!(
                "the service `{name}` at {} lets nobody review what they submitted. Use `signoff submit` for someone \
                 else to review it, or --service with one whose file says `self_review = true`",
                client.url()
            );
        }
        Ok(())
    }

    /// The same for one person's same request about the same bytes in the same place.
    fn key(&self, person: &str, submitted: &Submitted) -> Result<String> {
        let roles: Vec<_> = self
            .order
            .files
            .iter()
            .map(|file| (&file.name, &file.source, file.reference))
            .collect();
        let rest = Order {
            files: Vec::new(),
            ..self.order.clone()
        };
        let request = serde_json::to_vec(&(person, submitted, roles, rest, &self.lenses))?;
        Ok(format!("review-{}", &sha256(&request)[..32]))
    }

    fn with_lenses(self) -> Result<Order> {
        let mut intake = work::intake(self.order, Severity::default(), 1)?;
        let tell = |line: &str| _ = self.progress.send(Remark::Progress(line.into()));
        if !self.lenses.is_empty() {
            tell(&self.lenses.join(", "));
        }
        lens::review_order_with(&mut intake, &self.lenses, &self.settings, &tell)?;
        Ok(intake.order)
    }
}

/// The job with this key that is still under way, or whose verdict no run has yet reported.
async fn unfinished(client: &Client, ledger: &Ledger, key: &str) -> Result<Option<Job>> {
    let mut query = JobQuery {
        key: Some(key.into()),
        ..JobQuery::default()
    };
    loop {
        let page = client.jobs(&query).await?;
        let unreported = |job: &Job| {
            ledger.is_open(&job.id) && job.reviews.last().is_some_and(|last| last.by.is_some())
        };
        let found = page
            .jobs
            .into_iter()
            .find(|job| !outcome::is_settled(job) || unreported(job));
        query.after = page.next;
        if found.is_some() || query.after.is_none() {
            return Ok(found);
        }
    }
}

impl Begun {
    async fn end(self, client: &Client, unsent: &[Unsent]) -> Result<Exit> {
        let id = &self.job.id;
        report_unsent(unsent);
        if unsent
            .iter()
            .any(|unsent| &unsent.task.job == id && unsent.refused.is_none())
        {
            say("no file was changed. Run the same command again to send it and get its fixes");
            return Ok(Exit::Pending);
        }
        let job = match client.job_at_rest(id).await {
            Err(why) if why.is_transient() => {
                say(format_args!(
                    "{why}. Run the same command again to learn where {id} stands"
                ));
                return Ok(Exit::Pending);
            }
            job => job?,
        };
        if !outcome::is_settled(&job) && job.reviews.len() == self.job.reviews.len() {
            say(format_args!(
                "{id} has no verdict yet. Run the same command again to go on where you left off"
            ));
            return Ok(Exit::Pending);
        }
        let current = CurrentFiles::fetch(client, &job, &self.submitted).await?;
        let passed = outcome::passed(&job, &self.submitted);
        // Short of a pass, only what a person changed is written, and nothing that a later step made of it.
        let theirs = job.reviews.last().is_some_and(|last| {
            last.by.is_some() && last.result_digest.as_ref() == Some(&job.digest)
        });
        let written = if passed || theirs {
            current.write()
        } else {
            Ok(0)
        };
        if let Err(why) = &written {
            say(format_args!(
                "the fixes were not written: {why:#}. They are in `signoff export {id} DIR`"
            ));
        }
        outcome::print_last_review(client, &job).await?;
        if written.is_ok() && outcome::is_settled(&job) {
            self.ledger.close(id)?;
        }
        Ok(if passed {
            outcome::compare_held(&job, &current)
        } else {
            outcome::explain_no_pass(&job)
        })
    }
}
