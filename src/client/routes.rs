//! A method for each of the service's routes.

use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use reqwest::{Method, Response, StatusCode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::Result;
use super::http::Client;
use crate::packet::{
    DecidedPage, Decision, Event, Export, FirstLook, HandOff, Job, JobId, JobPage, JobState,
    LensReport, Me, NextRound, Order, Packet, Reopened, ServiceInfo, Task, TaskId, TaskPage,
};

/// The service sends a comment every 25 s, so a stream that is silent for this long has been cut.
const DEAD_STREAM: Duration = Duration::from_secs(60);

/// Which jobs to list.
#[derive(Clone, Debug, Default, Serialize)]
pub struct JobQuery {
    /// The `next` of the page before.
    pub after: Option<String>,
    pub limit: Option<usize>,
    pub state: Option<JobState>,
    pub key: Option<String>,
}

/// A page of jobs, each read as a `Row`.
#[derive(Deserialize)]
pub struct JobsPage<Row> {
    pub jobs: Vec<Row>,
    /// It is the next page's `after`. The last page has none.
    pub next: Option<String>,
}

/// Whether a job in this state has its outcome, as `Client::wait_until_settled` means it.
pub fn is_settled(state: JobState) -> bool {
    match state {
        JobState::Working | JobState::Waiting => false,
        JobState::Returned | JobState::Done | JobState::Stopped => true,
    }
}

/// One message of the event stream. The first has a position and no event.
#[derive(Clone, Debug)]
pub struct Streamed {
    /// The position to resume from.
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

    /// Refuses what `submit` would refuse, and stores nothing.
    pub async fn check(&self, order: &Order) -> Result<()> {
        self.post_ignoring_answer(&["jobs", "check"], order).await
    }

    pub async fn job(&self, job: &JobId) -> Result<Job> {
        self.get(&["jobs", job], &()).await
    }

    /// The job with every field that the service sent, also those that this program does not know.
    pub async fn job_json(&self, job: &JobId) -> Result<serde_json::Value> {
        self.get(&["jobs", job], &()).await
    }

    /// The job, once it is no longer `working`, however long that takes.
    pub async fn job_at_rest(&self, job: &JobId) -> Result<Job> {
        loop {
            let job = self.wait_for_job(job, 50).await?;
            if job.state != JobState::Working {
                return Ok(job);
            }
        }
    }

    /// The job, once it is no longer `working` or after `seconds`.
    pub async fn wait_for_job(&self, job: &JobId, seconds: u64) -> Result<Job> {
        self.wait(job, seconds, None).await
    }

    /// The job, once it is done, stopped or returned, or after `seconds`.
    pub async fn wait_until_settled(&self, job: &JobId, seconds: u64) -> Result<Job> {
        self.wait(job, seconds, Some("settled")).await
    }

    async fn wait(&self, job: &JobId, seconds: u64, until: Option<&str>) -> Result<Job> {
        let request = self
            .request(Method::GET, &["jobs", job])
            .query(&(("wait", seconds), ("until", until)));
        let response = self.send(request, Duration::from_secs(seconds)).await?;
        self.parse(response).await
    }

    pub async fn jobs(&self, query: &JobQuery) -> Result<JobPage> {
        self.get(&["jobs"], query).await
    }

    /// A page of jobs, with each read as any type: one that keeps the service's own bytes, or one
    /// that skips what it does not need.
    pub async fn jobs_as<Row: DeserializeOwned>(&self, query: &JobQuery) -> Result<JobsPage<Row>> {
        self.get(&["jobs"], query).await
    }

    pub async fn next_round(&self, job: &JobId, round: &NextRound) -> Result<Job> {
        self.post(&["jobs", job, "work"], round).await
    }

    pub async fn cancel(&self, job: &JobId) -> Result<Job> {
        self.post(&["jobs", job, "cancel"], &json!({})).await
    }

    pub async fn export(&self, job: &JobId) -> Result<Export> {
        self.get(&["owner", "jobs", job, "export"], &()).await
    }

    pub async fn tasks(&self, after: Option<&str>, limit: usize) -> Result<TaskPage> {
        self.get(&["tasks"], &(("after", after), ("limit", limit)))
            .await
    }

    /// Reads a task's packet, and takes no lease.
    pub async fn packet(&self, task: &TaskId) -> Result<Packet> {
        self.get(&["tasks", task], &()).await
    }

    /// Leases this task, or else the most urgent one that nobody holds, if there is one.
    pub async fn claim(&self, task: Option<&TaskId>) -> Result<Option<Packet>> {
        let body = match task {
            Some(task) => json!({ "task": task }),
            None => json!({}),
        };
        let response = self.send_json(&["tasks", "claim"], &body).await?;
        if response.status() == StatusCode::NO_CONTENT {
            return Ok(None);
        }
        self.parse(response).await.map(Some)
    }

    /// Extends the lease, or takes it if nobody has it.
    pub async fn renew(&self, task: &TaskId) -> Result<Task> {
        self.post(&["tasks", task, "renew"], &json!({})).await
    }

    pub async fn release(&self, task: &TaskId) -> Result<()> {
        self.post_ignoring_answer(&["tasks", task, "release"], &json!({}))
            .await
    }

    pub async fn verdict(&self, task: &TaskId, decision: &Decision) -> Result<Job> {
        let job: Job = self.post(&["tasks", task, "verdict"], decision).await?;
        // Any JSON object reads as a job, and only the service's own answer may take a verdict out
        // of the outbox.
        if job.id.is_empty() {
            return Err(self.not_a_service());
        }
        Ok(job)
    }

    pub async fn first_look(&self, task: &TaskId, look: &FirstLook) -> Result<Packet> {
        self.post(&["tasks", task, "first-look"], look).await
    }

    pub async fn hand_off(&self, task: &TaskId, hand_off: &HandOff) -> Result<Job> {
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

    /// A decided task's packet, with its verdict.
    pub async fn reopen(&self, task: &TaskId) -> Result<Reopened> {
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
        let client = self.clone();
        let messages = sse_stream::SseStream::from_bytes_stream(chunks_until_silent(response));
        let streamed = messages.map(move |message| {
            let message = message.map_err(|why| client.unreachable(why))?;
            read_message(message).map_err(|why| client.unreachable(why))
        });
        Ok(streamed.boxed())
    }
}

fn chunks_until_silent(response: Response) -> impl Stream<Item = std::io::Result<bytes::Bytes>> {
    stream::try_unfold(response, async |mut response| {
        let chunk = tokio::time::timeout(DEAD_STREAM, response.chunk())
            .await?
            .map_err(std::io::Error::other)?;
        Ok(chunk.map(|chunk| (chunk, response)))
    })
}

fn read_message(message: sse_stream::Sse) -> serde_json::Result<Streamed> {
    let event = match message.data.as_deref() {
        None | Some("") => None,
        Some(data) => Some(serde_json::from_str(data)?),
    };
    Ok(Streamed {
        id: message.id,
        event,
    })
}
