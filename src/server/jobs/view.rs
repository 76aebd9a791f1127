//! A job as one person is shown it.
//!
//! Reviews are sent as the very bytes that were kept, because signatures cover their hashes.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::packet::{File, Job, JobState, Me, TaskId};
use crate::server::compute::compute;
use crate::server::failure::Result;
use crate::server::records::blind::withhold_from_job;
use crate::server::records::blobs::{BlobHash, Blobs};
use crate::server::records::job::{JobBody, StoredJob};
use crate::server::store::Store;
use crate::server::units::dollars;

/// JSON that is ready to send.
pub type Rendered = Box<RawValue>;

pub fn render(value: &impl Serialize) -> Result<Rendered> {
    Ok(serde_json::value::to_raw_value(value)?)
}

/// A job, with its reviews named by hash. A repeatable request's answer is stored in this form.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobView {
    /// All of the job but its reviews.
    pub head: Job,
    pub reviews: Vec<BlobHash>,
}

impl JobView {
    pub fn new(job: &StoredJob, me: &Me) -> Self {
        let body = &job.body;
        if body.blindness.hides_from(me) {
            return Self {
                head: withhold_from_job(head(job), tasks_known_while_blind(body, me)),
                reviews: Vec::new(),
            };
        }
        Self {
            head: head(job),
            reviews: body.review_hashes(),
        }
    }

    /// `blobs` must have its reviews.
    pub fn render(&self, blobs: &Blobs) -> Result<Rendered> {
        render(&WithKeptReviews::new(&self.head, &self.reviews, blobs)?)
    }

    /// Loads those of its reviews that `blobs` lacks, and renders it.
    pub async fn load_and_render(self, store: &Store, mut blobs: Blobs) -> Result<Rendered> {
        store
            .load_blobs(&mut blobs, self.reviews.iter().collect())
            .await?;
        compute(blobs.total_bytes(), move || self.render(&blobs)).await
    }
}

/// The job as `me` may see it.
pub async fn show(store: &Store, job: StoredJob, me: &Me) -> Result<Rendered> {
    JobView::new(&job, me)
        .load_and_render(store, job.blobs)
        .await
}

fn head(job: &StoredJob) -> Job {
    let body = &job.body;
    let tasks: Vec<TaskId> = body.tasks.iter().map(|task| task.id().clone()).collect();
    Job {
        id: body.id.clone(),
        service: body.service.clone(),
        title: body.title.clone(),
        key: body.key.clone(),
        state: body.state.job_state,
        why: body.state.why.clone(),
        cancelled_by: body.cancelled_by.clone(),
        record: body.record.clone(),
        digest: body.state.digest.clone(),
        unpassed: unpassed_files(body),
        reviews: Vec::new(),
        spent_usd: dollars(job.spent),
        charged_usd: body.state.charged_usd,
        task: tasks.first().cloned(),
        tasks,
    }
}

/// The names of the files that were delivered with no step's pass.
fn unpassed_files(job: &JobBody) -> Vec<String> {
    if job.state.job_state != JobState::Done {
        return Vec::new();
    }
    let names = job.files.iter().map(|file| &file.name);
    names
        .filter(|name| !job.state.has_passed(name))
        .cloned()
        .collect()
}

/// A blind step's tasks, and those in `me`'s own queue. Any other task would tell that the job was escalated.
fn tasks_known_while_blind(job: &JobBody, me: &Me) -> Vec<TaskId> {
    job.tasks
        .iter()
        .filter(|task| task.packet.task.blind || task.lane.is_listed_for(me))
        .map(|task| task.id().clone())
        .collect()
}

/// A job or a packet, with its large parts put in from blobs.
#[derive(Serialize)]
pub struct WithKeptReviews<'a> {
    #[serde(flatten)]
    head: Value,
    reviews: Vec<&'a RawValue>,
    /// Only a packet has files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<File>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub previous: Vec<File>,
}

impl<'a> WithKeptReviews<'a> {
    pub fn new(head: &impl Serialize, reviews: &[BlobHash], blobs: &'a Blobs) -> Result<Self> {
        let mut head = serde_json::to_value(head)?;
        if let Value::Object(fields) = &mut head {
            fields.retain(|name, _| name != "reviews" && name != "files");
        }
        Ok(Self {
            head,
            reviews: reviews
                .iter()
                .map(|hash| blobs.json(hash))
                .collect::<Result<_>>()?,
            files: None,
            previous: Vec::new(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_review_is_sent_once_and_byte_for_byte() {
        let review = r#"{"findings":[],  "cost":1.50}"#;
        let mut blobs = Blobs::default();
        let view = JobView {
            head: Job::default(),
            reviews: vec![blobs.add(review)],
        };
        let json = view.render(&blobs).unwrap().to_string();
        assert!(
            json.ends_with(&format!(r#""reviews":[{review}]}}"#)),
            "{json}"
        );
        assert_eq!(json.matches("\"reviews\"").count(), 1);
    }
}
