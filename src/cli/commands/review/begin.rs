//! Behind the first frame: finding or submitting the job, and waiting for its task.

use std::sync::mpsc::Sender;

use anyhow::{Context, Result, bail};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::end::Begun;
use crate::cli::ledger::Ledger;
use crate::cli::order::Paths;
use crate::cli::outcome;
use crate::cli::submitted::Submitted;
use crate::cli::write_back::CurrentFiles;
use crate::client::{Client, Desk, JobQuery};
use crate::config::Settings;
use crate::packet::{Job, JobState, Order, Severity, TaskId, new_id, sha256};
use crate::tui::{Opening, Remark};
use crate::{lens, work};

/// The service whose one step is a person's review.
const PLAIN_REVIEW: &str = "review";

pub fn service_of(order: &Order) -> &str {
    order.service.as_deref().unwrap_or(PLAIN_REVIEW)
}

pub struct Request {
    pub order: Order,
    pub paths: Paths,
    pub lenses: Vec<String>,
    pub settings: Settings,
    pub progress: UnboundedSender<Remark>,
    /// Takes each job that was begun, so that its outcome is reported however the screen ends.
    pub report_job: Sender<Begun>,
    /// Cancelled once nobody waits for the job's task.
    pub abandoned: CancellationToken,
}

impl Request {
    pub async fn begin(mut self, desk: Desk) -> Result<Opening> {
        self.refuse_unless_self_review(&desk).await?;
        // An earlier run's verdict on these very bytes may be among them.
        desk.send_now().await;
        let submitted = Submitted::new("", &self.order.files, &self.paths);
        let mut earlier = None;
        if self.order.key.is_none() {
            let key = self.key(&desk.me().name, &submitted)?;
            earlier = unfinished(desk.client(), &self.ledger(&desk), &key).await?;
            self.order.key = Some(key);
            self.order.replace = true;
            // With a nonce it is not taken for a repeat of the order of a job that has ended.
            self.order
                .metadata
                .insert("review".into(), new_id("run").into());
        }
        let job = match earlier {
            Some(job) => job,
            None => {
                self = tokio::task::spawn_blocking(|| self.with_lenses()).await??;
                desk.client().submit(&self.order).await?
            }
        };
        let job = self.wait_for_rest(&desk, job, submitted.clone()).await?;
        Ok(match &job.task {
            Some(task) => Opening::Task(own_task(&desk, task).await?),
            None if outcome::passed(&job, &submitted) => Opening::Passed {
                ask_anyway: Box::pin(self.ask_anyway(desk, job, submitted)),
            },
            None => Opening::Nothing,
        })
    }

    /// The service's lenses passed the work while the person was judging it. What passed goes to
    /// a plain review, whose verdict then decides the exit code and what is written.
    async fn ask_anyway(
        mut self,
        desk: Desk,
        passed: Job,
        mut submitted: Submitted,
    ) -> Result<TaskId> {
        let client = desk.client();
        // `apply` must not write what the person may yet reject.
        submitted.job = passed.id.clone();
        self.ledger(&desk).close(&submitted)?;
        let current = CurrentFiles::fetch(client, &passed, &submitted).await?;
        for (name, bytes) in current.fixed() {
            if let Some(file) = self.order.files.iter_mut().find(|file| file.name == name) {
                file.bytes = bytes.clone();
            }
            // They were about the bytes from before.
            self.order.reviews.clear();
        }
        self.order.service = Some(PLAIN_REVIEW.into());
        if !self.order.replace {
            // A key of the person's own choosing names the job that passed.
            self.order.key = None;
        }
        let cannot = || {
            format!(
                "{} passed before you had decided, and your verdict cannot be recorded",
                passed.id
            )
        };
        self.refuse_unless_self_review(&desk)
            .await
            .with_context(cannot)?;
        let job = client.submit(&self.order).await.with_context(cannot)?;
        let job = self.wait_for_rest(&desk, job, submitted).await?;
        own_task(&desk, &job.task.with_context(cannot)?).await
    }

    async fn wait_for_rest(
        &self,
        desk: &Desk,
        mut job: Job,
        mut submitted: Submitted,
    ) -> Result<Job> {
        let ledger = self.ledger(desk);
        submitted.job = job.id.clone();
        ledger.add(&submitted, &self.order.files)?;
        if job.state == JobState::Working {
            let resting = desk.client().job_at_rest(&job.id);
            if let Some(at_rest) = self.abandoned.run_until_cancelled(resting).await {
                job = at_rest?;
            }
        }
        let begun = Begun {
            id: job.id.clone(),
            reviews_before: job.reviews.len(),
            submitted,
            ledger,
        };
        self.report_job.send(begun).ok();
        Ok(job)
    }

    fn ledger(&self, desk: &Desk) -> Ledger {
        Ledger::new(&self.settings, desk.me())
    }

    async fn refuse_unless_self_review(&self, desk: &Desk) -> Result<()> {
        if desk.me().embedded {
            return Ok(());
        }
        let name = service_of(&self.order);
        let services = desk.client().services().await?;
        if services
            .iter()
            .any(|service| service.name == name && !service.self_review)
        {
            bail!(
                "the service `{name}` at {} lets nobody review what they submitted. Use `signoff submit` for someone \
                 else to review it, or --service with one whose file says `self_review = true`",
                desk.client().url()
            );
        }
        Ok(())
    }

    /// The same for one person's same request about the same bytes in the same place.
    fn key(&self, person: &str, submitted: &Submitted) -> Result<String> {
        let files = self.order.files.iter();
        let roles: Vec<_> = files
            .map(|file| (&file.name, &file.source, file.reference))
            .collect();
        let rest = Order {
            files: Vec::new(),
            ..self.order.clone()
        };
        let request = serde_json::to_vec(&(person, submitted, roles, rest, &self.lenses))?;
        Ok(format!("review-{}", &sha256(&request)[..32]))
    }

    fn with_lenses(mut self) -> Result<Self> {
        let order = std::mem::take(&mut self.order);
        let mut intake = work::intake(order, Severity::default(), 1)?;
        let tell = |line: &str| _ = self.progress.send(Remark::Progress(line.into()));
        if !self.lenses.is_empty() {
            tell(&self.lenses.join(", "));
        }
        lens::review_order_with(&mut intake, &self.lenses, &self.settings, &tell)?;
        self.order = intake.order;
        Ok(self)
    }
}

async fn own_task(desk: &Desk, task: &TaskId) -> Result<TaskId> {
    let packet = desk.packet(task).await;
    packet.context("the job is queued, but its task is not yours to decide")?;
    Ok(task.clone())
}

/// The job with this key that is still under way, or whose verdict no run has yet reported.
async fn unfinished(client: &Client, ledger: &Ledger, key: &str) -> Result<Option<Job>> {
    let is_unreported = |job: &Job| {
        let has_a_persons_verdict = job.reviews.last().is_some_and(|last| last.by.is_some());
        has_a_persons_verdict && ledger.is_open(&job.id)
    };
    let mut query = JobQuery {
        key: Some(key.into()),
        ..JobQuery::default()
    };
    loop {
        let page = client.jobs(&query).await?;
        let mut jobs = page.jobs.into_iter();
        let found = jobs.find(|job| !outcome::is_settled(job) || is_unreported(job));
        query.after = page.next;
        if found.is_some() || query.after.is_none() {
            return Ok(found);
        }
    }
}
