//! A job as it is stored: a small body that names its files and reviews by hash.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::access::Parties;
use super::blind::Blindness;
use super::blobs::{BlobHash, Blobs};
use super::tally::Tally;
use super::task::{OpenTask, QueuedTask};
use crate::flow::{Effect, State};
use crate::packet::limits::REQUEST_VALUES;
use crate::packet::{Extra, File, JobId, JobState, JsonOutline, Me, Review, TaskId};
use crate::room;
use crate::server::failure::Result;

/// A job that was read from the store, or is about to be written to it.
#[derive(Clone)]
pub struct StoredJob {
    pub body: JobBody,
    /// How many commits have changed it. A commit succeeds only if the store still has this version.
    pub version: i64,
    /// Billionths of a dollar, reservations included.
    pub spent: i64,
    /// Those of its blobs that have been loaded or added.
    pub blobs: Blobs,
}

/// One job at one version. A job has at most one step to run at a version, so this also names that step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobVersion {
    pub job: JobId,
    pub version: i64,
}

/// The part of a job that is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobBody {
    pub id: JobId,
    pub service: String,
    /// The service file that it started under, and keeps to.
    pub service_file: BlobHash,
    pub title: String,
    /// The submitter's name for the job, which makes ordering it twice safe.
    pub key: Option<String>,
    /// In a job with a key, this tells a repeat of its order from another order.
    pub order_hash: Option<String>,
    pub parties: Parties,
    /// Whether it was ordered at the embedded service.
    pub embedded: bool,
    pub created: Timestamp,
    pub due: Option<Timestamp>,
    /// Its [`OrderValues`], unless those are empty.
    #[serde(alias = "given")]
    pub order_values: Option<BlobHash>,
    pub state: State,
    /// Its path through its steps so far, in words.
    pub record: String,
    pub files: Vec<KeptFile>,
    /// All of the files, as they were in the last round.
    pub previous: Vec<KeptFile>,
    /// Attestations and first looks, named by their paths in the export.
    pub evidence: Vec<KeptFile>,
    /// Oldest first.
    pub reviews: Vec<KeptReview>,
    /// The open tasks, in the order in which they were opened.
    #[serde(default)]
    pub tasks: Vec<OpenTask>,
    /// The step that a runner is to carry out.
    pub effect: Option<Effect>,
    /// A release that knows only format 1 requires this field by its name there, `veil`. So one that is still running
    /// fails on a newer body, and cannot mistake it for a job with no task.
    #[serde(alias = "veil")]
    pub blindness: Blindness,
    /// What is not in the statistics yet. It waits here while the job is blind, since a count that moved would tell.
    pub tallies: Vec<Tally>,
    /// Who cancelled it, if anyone did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cancelled_by: Option<String>,
    /// Format 1's one open task. [`JobBody::from_json`] moves it to `tasks`.
    #[serde(default, rename = "task", skip_serializing)]
    pub format_1_task: Option<Box<OpenTask>>,
}

impl JobBody {
    /// Reads a body of any format.
    pub fn from_json(json: &str) -> Result<Self> {
        let mut body: Self = serde_json::from_str(json)?;
        if let Some(task) = body.format_1_task.take() {
            body.tasks.push(*task);
        }
        // Format 1 kept who cancelled a job only in these words.
        if body.cancelled_by.is_none() && body.state.job_state == JobState::Stopped {
            let why = body.state.why.as_deref().unwrap_or_default();
            body.cancelled_by = why.strip_prefix("cancelled by ").map(str::to_owned);
        }
        Ok(body)
    }

    pub fn open_task(&self, id: &TaskId) -> Option<&OpenTask> {
        self.tasks.iter().find(|task| task.id() == id)
    }

    /// One of this job's tasks, in the form that the queue holds.
    pub fn queued(&self, task: &OpenTask) -> QueuedTask {
        QueuedTask {
            task: task.packet.task.clone(),
            lane: task.lane.clone(),
            blindness: self.blindness.clone(),
        }
    }

    pub fn queued_tasks(&self) -> Vec<QueuedTask> {
        self.tasks.iter().map(|task| self.queued(task)).collect()
    }

    /// Whether `me` has a part in the job, or has one of its tasks in their queue.
    pub fn is_known_to(&self, me: &Me) -> bool {
        self.parties.may_read(me) || self.tasks.iter().any(|task| task.lane.is_listed_for(me))
    }

    /// The last round's files that have changed or gone, as they were then.
    pub fn changed_files(&self) -> Vec<KeptFile> {
        let current: HashMap<_, _> = self
            .files
            .iter()
            .map(|file| (&file.name, &file.hash))
            .collect();
        self.previous
            .iter()
            .filter(|file| current.get(&file.name) != Some(&&file.hash))
            .cloned()
            .collect()
    }

    pub fn review_hashes(&self) -> Vec<BlobHash> {
        self.reviews
            .iter()
            .map(|review| review.hash.clone())
            .collect()
    }

    /// The blobs that [`StoredJob::contents`] reads.
    pub fn content_hashes(&self) -> Vec<&BlobHash> {
        let files = self.files.iter().map(|file| &file.hash);
        let reviews = self.reviews.iter().map(|review| &review.hash);
        files.chain(reviews).chain(&self.order_values).collect()
    }
}

/// What the order gave for the steps to use.
#[derive(Default, Serialize, Deserialize)]
pub struct OrderValues {
    pub input: Extra,
    pub metadata: Extra,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptReview {
    pub hash: BlobHash,
    /// The length of its JSON.
    pub bytes: usize,
}

/// A [`File`] whose bytes are a blob.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeptFile {
    pub name: String,
    pub hash: BlobHash,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reference: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

impl KeptFile {
    /// A file that has only a name and bytes.
    pub fn plain(name: String, hash: BlobHash) -> Self {
        Self {
            name,
            hash,
            source: None,
            reference: false,
            read_only: false,
        }
    }

    pub fn keep(file: File, blobs: &mut Blobs) -> Self {
        // Every field is named, so that one which is added to `File` cannot be lost here unnoticed.
        let File {
            name,
            bytes,
            source,
            reference,
            read_only,
        } = file;
        Self {
            name,
            hash: blobs.add(bytes),
            source,
            reference,
            read_only,
        }
    }

    pub fn read(&self, blobs: &Blobs) -> Result<File> {
        Ok(File {
            name: self.name.clone(),
            bytes: blobs.get(&self.hash)?.clone(),
            source: self.source.clone(),
            reference: self.reference,
            read_only: self.read_only,
        })
    }
}

pub fn read_files(files: &[KeptFile], blobs: &Blobs) -> Result<Vec<File>> {
    files.iter().map(|file| file.read(blobs)).collect()
}

/// What the step machine and the lenses read of a job.
#[derive(Default)]
pub struct Contents {
    pub files: Vec<File>,
    pub reviews: Vec<Review>,
    /// The order's.
    pub input: Extra,
}

impl StoredJob {
    /// A job that has no version in the store: a new one, or a copy of how one used to be.
    pub fn new(body: JobBody, blobs: Blobs) -> Self {
        Self {
            body,
            version: 0,
            spent: 0,
            blobs,
        }
    }

    pub fn is_new(&self) -> bool {
        self.version == 0
    }

    /// Parses the job's blobs, which must have been loaded. That is slow for a large job.
    pub fn contents(&self) -> Result<Contents> {
        let reviews = self.body.reviews.iter();
        Ok(Contents {
            files: read_files(&self.body.files, &self.blobs)?,
            reviews: reviews
                .map(|review| parse_in_room(self.blobs.get(&review.hash)?))
                .collect::<Result<_>>()?,
            input: self.input()?,
        })
    }

    /// The order's `input`, whose blob must have been loaded.
    pub fn input(&self) -> Result<Extra> {
        #[derive(Deserialize)]
        struct Unparsed<'a> {
            #[serde(borrow)]
            input: &'a RawValue,
        }

        let Some(hash) = &self.body.order_values else {
            return Ok(Extra::new());
        };
        parse_input(self.blobs.json::<Unparsed>(hash)?.input.get())
    }
}

/// Format 1 stored inputs of any size. One that no request could bring now has its values as the text of their JSON.
fn parse_input(json: &str) -> Result<Extra> {
    if JsonOutline::of(json.as_bytes()).values <= REQUEST_VALUES {
        return parse_in_room(json.as_bytes());
    }
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json)?;
    let as_text = |json: &str| serde_json::from_str::<String>(json).unwrap_or_else(|_| json.into());
    let fields = fields.into_iter();
    Ok(fields
        .map(|(name, value)| (name, as_text(value.get()).into()))
        .collect())
}

fn parse_in_room<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    room::take_blocking(JsonOutline::of(json).parsed_bytes());
    Ok(serde_json::from_slice(json)?)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn format_1_body(state: Value, task: Value) -> JobBody {
        let body = json!({
            "id": "job_1", "service": "review", "service_file": "aa", "title": "a.txt", "key": null,
            "order_hash": null, "parties": {"submitter": "sam"}, "embedded": false,
            "created": "2027-01-01T00:00:00Z", "due": null, "given": "bb", "state": state, "record": "",
            "files": [{"name": "same", "hash": "1"}, {"name": "edited", "hash": "3"}],
            "previous": [{"name": "same", "hash": "1"}, {"name": "edited", "hash": "2"}, {"name": "gone", "hash": "4"}],
            "evidence": [], "reviews": [], "task": task, "effect": null,
            "veil": {"roles": ["reviewer"], "looks": {"rita": "cc"}}, "tallies": [],
        });
        JobBody::from_json(&body.to_string()).unwrap()
    }

    fn waiting() -> JobBody {
        let lane = json!({"role": "reviewer", "barred": "sam"});
        let task = json!({"lane": lane, "packet": {"task": {"id": "task_1"}}});
        format_1_body(json!({"job_state": "waiting"}), task)
    }

    #[test]
    fn a_format_1_body_is_read_whole_and_survives_being_written() {
        let written = serde_json::to_string(&waiting()).unwrap();
        let body = JobBody::from_json(&written).unwrap();
        let tasks: Vec<_> = body.tasks.iter().map(|task| task.id().as_str()).collect();
        assert_eq!(tasks, ["task_1"]);
        assert_eq!(body.order_values, Some(BlobHash("bb".into())));
        assert_eq!(body.blindness.first_looks["rita"], BlobHash("cc".into()));
    }

    #[test]
    fn a_body_is_written_without_a_field_that_format_1_requires() {
        let written = serde_json::to_value(waiting()).unwrap();
        assert_eq!(written.get("veil"), None);
    }

    #[test]
    fn a_job_that_was_cancelled_in_format_1_says_by_whom() {
        let stopped = |why| format_1_body(json!({"job_state": "stopped", "why": why}), Value::Null);
        assert_eq!(
            stopped("cancelled by Sam Lee").cancelled_by.as_deref(),
            Some("Sam Lee")
        );
        assert_eq!(stopped("replaced by job_2").cancelled_by, None);
    }

    #[test]
    fn an_input_past_the_limit_is_kept_as_text() {
        let numbers = format!("[{}0]", "0,".repeat(REQUEST_VALUES));
        let input = parse_input(&format!(r#"{{"to":"de","all":{numbers}}}"#)).unwrap();
        assert_eq!(input["to"], "de");
        assert!(input["all"] == numbers);
    }

    #[test]
    fn changed_files_are_those_edited_or_gone() {
        let changed = waiting().changed_files();
        let names: Vec<_> = changed.iter().map(|file| &file.name).collect();
        assert_eq!(names, ["edited", "gone"]);
    }
}
