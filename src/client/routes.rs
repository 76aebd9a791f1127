//! A method for each of the service's routes.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Client, Result};
use crate::packet::{
    DecidedPage, Decision, Event, Export, FirstLook, HandOff, Job, JobPage, JobState, LensReport,
};
use crate::packet::{Me, NextRound, Order, Packet, Reopened, ServiceInfo, Task, TaskPage};

/// The service sends a comment every 25 s, so a stream that is silent for this long has been cut somewhere.
const DEAD_STREAM: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, Serialize)]
pub struct JobQuery {
    pub after: Option<String>,
    pub limit: Option<usize>,
    pub state: Option<JobState>,
    pub key: Option<String>,
}

/// One message of the event stream. The first has a position and no event.
#[derive(Clone, Debug)]
pub struct Streamed {
    /// Where to resume from.
    pub id: Option<String>,
    pub event: Option<Event>,
}

impl Client {
    pub async fn me(&self) -> Result<Me> {
        self.get(&["me"], &()).await
    }

    pub async fn services(&self) -> Result<Vec<ServiceInfo>> {
        self.get(&["services"], &()).await
    }

    pub async fn submit(&self, order: &Order) -> Result<Job> {
        self.post(&["jobs"], order).await
    }

    /// Refuses what `submit` would, and stores nothing.
    pub async fn check(&self, order: &Order) -> Result<()> {
        self.body(self.send_json(&["jobs", "check"], order).await?)
            .await
            .map(drop)
    }

    /// With every field that the service sent.
    pub async fn job_json(&self, job: &str) -> Result<serde_json::Value> {
        self.get(&["jobs", job], &()).await
    }

    /// The job, once it is no longer `working`, however long that takes.
    pub async fn job_at_rest(&self, job: &str) -> Result<Job> {
        loop {
            let job = self.wait_for_job(job, 50).await?;
            if job.state != JobState::Working {
                return Ok(job);
            }
        }
    }

    pub async fn job(&self, job: &str) -> Result<Job> {
        self.get(&["jobs", job], &()).await
    }

    /// The job, once it is no longer `working` or after `seconds`.
    pub async fn wait_for_job(&self, job: &str, seconds: u64) -> Result<Job> {
        self.wait(job, seconds, None).await
    }

    /// The job, once it is done, stopped or returned, or after `seconds`.
    pub async fn wait_until_settled(&self, job: &str, seconds: u64) -> Result<Job> {
        self.wait(job, seconds, Some("settled")).await
    }

    async fn wait(&self, job: &str, seconds: u64, until: Option<&str>) -> Result<Job> {
        let request = self
            .request(Method::GET, &["jobs", job])
            .query(&(("wait", seconds), ("until", until)));
        self.parse(self.send(request, Duration::from_secs(seconds)).await?)
            .await
    }

    pub async fn jobs(&self, query: &JobQuery) -> Result<JobPage> {
        self.jobs_as(query).await
    }

    /// A page of jobs, read as any type: one that keeps the service's own bytes, or skips what it does not need.
    pub async fn jobs_as<Page: DeserializeOwned>(&self, query: &JobQuery) -> Result<Page> {
        self.get(&["jobs"], query).await
    }

    pub async fn next_round(&self, job: &str, round: &NextRound) -> Result<Job> {
        self.post(&["jobs", job, "work"], round).await
    }

    pub async fn cancel(&self, job: &str) -> Result<Job> {
        self.post(&["jobs", job, "cancel"], &json!({})).await
    }

    pub async fn export(&self, job: &str) -> Result<Export> {
        self.get(&["owner", "jobs", job, "export"], &()).await
    }

    pub async fn tasks(&self, after: Option<&str>, limit: usize) -> Result<TaskPage> {
        self.get(&["tasks"], &(("after", after), ("limit", limit)))
            .await
    }

    /// With no lease.
    pub async fn packet(&self, task: &str) -> Result<Packet> {
        self.get(&["tasks", task], &()).await
    }

    /// Leases this task, or else the most urgent one that nobody holds, if there is one.
    pub async fn claim(&self, task: Option<&str>) -> Result<Option<Packet>> {
        let body = task.map_or(json!({}), |task| json!({ "task": task }));
        let response = self.send_json(&["tasks", "claim"], &body).await?;
        if response.status() == StatusCode::NO_CONTENT {
            Ok(None)
        } else {
            self.parse(response).await.map(Some)
        }
    }

    /// Extends the lease, or takes it if nobody has it.
    pub async fn renew(&self, task: &str) -> Result<Task> {
        self.post(&["tasks", task, "renew"], &json!({})).await
    }

    pub async fn release(&self, task: &str) -> Result<()> {
        self.body(
            self.send_json(&["tasks", task, "release"], &json!({}))
                .await?,
        )
        .await
        .map(drop)
    }

    pub async fn verdict(&self, task: &str, decision: &Decision) -> Result<Job> {
        let job: Job = self.post(&["tasks", task, "verdict"], decision).await?;
        // Any JSON object reads as a job, and only the service's own answer may take a verdict out of the outbox.
        if job.id.is_empty() {
            Err(self.unreachable("its answer is not a signoff service's"))
        } else {
            Ok(job)
        }
    }

    pub async fn first_look(&self, task: &str, look: &FirstLook) -> Result<Packet> {
        self.post(&["tasks", task, "first-look"], look).await
    }

    pub async fn hand_off(&self, task: &str, hand_off: &HandOff) -> Result<Job> {
        self.post(&["tasks", task, "hand-off"], hand_off).await
    }

    /// The caller's verdicts, newest first.
    pub async fn decided(&self, after: Option<&str>) -> Result<DecidedPage> {
        self.get(&["decided"], &[("after", after)]).await
    }

    /// Everyone's verdicts, for an owner.
    pub async fn decided_by_all(&self, after: Option<&str>) -> Result<DecidedPage> {
        self.get(&["decided"], &(("after", after), ("all", true)))
            .await
    }

    pub async fn reopen(&self, task: &str) -> Result<Reopened> {
        self.get(&["decided", task], &()).await
    }

    pub async fn lenses(&self) -> Result<LensReport> {
        self.get(&["lenses"], &()).await
    }

    /// What has happened since the position `after`, or from now on.
    pub async fn events(
        &self,
        after: Option<&str>,
    ) -> Result<BoxStream<'static, Result<Streamed>>> {
        let mut request = self.request(Method::GET, &["events"]);
        if let Some(after) = after {
            request = request.header("last-event-id", after);
        }
        let response = self.send(request, Duration::ZERO).await?;
        let bytes = stream::try_unfold(response, async |mut response| {
            let chunk = tokio::time::timeout(DEAD_STREAM, response.chunk())
                .await?
                .map_err(std::io::Error::other)?;
            Ok::<_, std::io::Error>(chunk.map(|chunk| (chunk, response)))
        });
        let client = self.clone();
        let messages = sse_stream::SseStream::from_bytes_stream(bytes).map(move |message| {
            let message = message.map_err(|why| client.unreachable(why))?;
            let event = message
                .data
                .filter(|data| !data.is_empty())
                .map(|data| serde_json::from_str(&data));
            Ok(Streamed {
                id: message.id,
                event: event.transpose().map_err(|why| client.unreachable(why))?,
            })
        });
        Ok(messages.boxed())
    }
}
