//! Jobs and packets as one person is shown them. A review is sent as the very bytes that were kept.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::app::compute;
use super::blind::{withhold_from_job, withhold_from_packet};
use super::job::{StoredJob, read_files};
use super::queue::Lease;
use super::store::{Blobs, Store, dollars};
use super::{Failure, Result};
use crate::packet::{File, Job, JobState, Me, Packet};

/// JSON that is ready to send.
pub type Rendered = Box<RawValue>;

pub fn render(value: &impl Serialize) -> Result<Rendered> {
    Ok(serde_json::value::to_raw_value(value)?)
}

/// A job, with its reviews named by hash.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobView {
    pub head: Job,
    pub reviews: Vec<String>,
}

impl JobView {
    pub fn new(job: &StoredJob, me: &Me) -> Self {
        let body = &job.body;
        let task = body.task.as_ref().map(|open| &open.packet.task);
        let delivered = body
            .files
            .iter()
            .filter(|_| body.state.job_state == JobState::Done);
        let head = Job {
            id: body.id.clone().into(),
            service: body.service.clone(),
            title: body.title.clone(),
            key: body.key.clone(),
            state: body.state.job_state,
            why: body.state.why.clone(),
            cancelled_by: body
                .state
                .why
                .as_deref()
                .and_then(|why| why.strip_prefix("cancelled by "))
                .map(Into::into),
            tasks: task.iter().map(|task| task.id.clone()).collect(),
            record: body.record.clone(),
            digest: body.state.digest.clone(),
            unpassed: delivered
                .map(|file| &file.name)
                .filter(|name| !body.state.has_passed(name))
                .cloned()
                .collect(),
            reviews: Vec::new(),
            spent_usd: dollars(job.spent),
            charged_usd: body.state.charged_usd,
            task: task.map(|task| task.id.clone()),
        };
        if body.veil.hides_from(me) {
            let its_own = body
                .task
                .as_ref()
                .is_some_and(|open| open.lane.is_listed_for(me));
            let shown = task.is_some_and(|task| task.blind || its_own);
            return Self {
                head: withhold_from_job(head, shown),
                reviews: Vec::new(),
            };
        }
        Self {
            head,
            reviews: job.review_hashes(),
        }
    }

    pub fn render(&self, blobs: &Blobs) -> Result<Rendered> {
        render(&WithReviews::new(&self.head, &self.reviews, blobs)?)
    }

    pub async fn fetch(self, store: &Store, mut blobs: Blobs) -> Result<Rendered> {
        blobs
            .load(store, self.reviews.iter().map(String::as_str).collect())
            .await?;
        compute(blobs.size(), move || self.render(&blobs)).await
    }
}

#[derive(Serialize)]
struct WithReviews<'a> {
    #[serde(flatten)]
    head: Value,
    reviews: Vec<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    previous: Vec<File>,
}

impl<'a> WithReviews<'a> {
    fn new(head: &impl Serialize, reviews: &[String], blobs: &'a Blobs) -> Result<Self> {
        let mut head = serde_json::to_value(head)?;
        if let Value::Object(fields) = &mut head {
            fields.retain(|name, _| name != "reviews" && name != "files");
        }
        let reviews = reviews
            .iter()
            .map(|hash| blobs.json(hash))
            .collect::<Result<_>>()?;
        Ok(Self {
            head,
            reviews,
            files: None,
            previous: Vec::new(),
        })
    }
}

/// The packet of the job's task, as `viewer` is shown it, with the first look of the person named `looker`.
pub async fn packet(
    store: &Store,
    mut job: StoredJob,
    lease: &Lease,
    viewer: &Me,
    looker: &str,
) -> Result<Rendered> {
    let open = job
        .body
        .task
        .take()
        .ok_or_else(|| Failure::Internal("a task's job has no task".into()))?;
    let (mut packet, veil) = (open.packet, &job.body.veil);
    let hidden = veil.hides_task(viewer, &packet.task);
    packet.task = lease.show(veil.task(viewer, packet.task));
    let look = veil.looks.get(looker).cloned();
    if hidden {
        packet = withhold_from_packet(packet);
        job.body.reviews.clear();
        job.body.previous.clear();
    }
    let previous = job.body.changed_files();
    job.load(
        store,
        previous
            .iter()
            .map(|file| file.hash.clone())
            .chain(look.clone())
            .collect(),
    )
    .await?;
    compute(job.blobs.size(), move || {
        let reviews = job.review_hashes();
        if packet.attest.is_some() {
            packet.review_hashes = job
                .body
                .state
                .review_paths()
                .into_iter()
                .zip(reviews.clone())
                .collect();
        }
        let first_look = look.map(|hash| job.blobs.json(&hash)).transpose()?;
        let head = Packet {
            input: job.given()?.input,
            first_look,
            ..packet
        };
        render(&WithReviews {
            files: Some(read_files(&job.body.files, &job.blobs)?),
            previous: read_files(&previous, &job.blobs)?,
            ..WithReviews::new(&head, &reviews, &job.blobs)?
        })
    })
    .await
}
