//! A job as it is stored: a small body that names its files and reviews by hash.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Result;
use super::access::{Lane, Parties};
use super::blind::Veil;
use super::failure::not_found;
use super::quality::Tally;
use super::store::{Blobs, Store};
use crate::flow::{Effect, State};
use crate::packet::{Extra, File, Me, Packet, Review};

#[derive(Clone, Serialize, Deserialize)]
pub struct Body {
    pub id: String,
    pub service: String,
    /// The hash of the service file that it started under.
    pub service_file: String,
    pub title: String,
    pub key: Option<String>,
    /// With a key: tells a repeat from another order.
    pub order_hash: Option<String>,
    pub parties: Parties,
    /// It was ordered at the embedded service.
    pub embedded: bool,
    pub created: Timestamp,
    pub due: Option<Timestamp>,
    /// The hash of its `Given`, unless that is empty.
    pub given: Option<String>,
    pub state: State,
    pub record: String,
    pub files: Vec<KeptFile>,
    /// All of the files, as they were in the last round.
    pub previous: Vec<KeptFile>,
    /// Attestations and first looks, by their paths in the export.
    pub evidence: Vec<KeptFile>,
    pub reviews: Vec<KeptReview>,
    pub task: Option<OpenTask>,
    pub effect: Option<Effect>,
    pub veil: Veil,
    /// Kept out of the statistics while the veil is drawn, since a count that moves would tell.
    pub tallies: Vec<Tally>,
}

impl Body {
    /// The last round's files that are now different, or gone.
    pub fn changed_files(&self) -> Vec<KeptFile> {
        let now: HashMap<_, _> = self
            .files
            .iter()
            .map(|file| (&file.name, &file.hash))
            .collect();
        self.previous
            .iter()
            .filter(|file| now.get(&file.name) != Some(&&file.hash))
            .cloned()
            .collect()
    }
}

/// What the order gave for the steps to use.
#[derive(Default, Serialize, Deserialize)]
pub struct Given {
    pub input: Extra,
    pub metadata: Extra,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTask {
    pub lane: Lane,
    /// With no files, reviews or input.
    pub packet: Packet,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptReview {
    pub hash: String,
    pub bytes: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KeptFile {
    pub name: String,
    pub hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reference: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

impl KeptFile {
    pub fn keep(file: File, blobs: &mut Blobs) -> Self {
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
        let Self {
            name,
            hash,
            source,
            reference,
            read_only,
        } = self.clone();
        Ok(File {
            name,
            bytes: blobs.get(&hash)?.clone(),
            source,
            reference,
            read_only,
        })
    }
}

pub fn read_files<'a>(
    files: impl IntoIterator<Item = &'a KeptFile>,
    blobs: &Blobs,
) -> Result<Vec<File>> {
    files.into_iter().map(|file| file.read(blobs)).collect()
}

/// What the step machine and the lenses read of a job.
pub struct Contents {
    pub files: Vec<File>,
    pub reviews: Vec<Review>,
    pub given: Given,
}

#[derive(Clone)]
pub struct StoredJob {
    pub body: Body,
    /// Rises with every change. 0 for a job that is not stored yet.
    pub version: i64,
    /// Billionths of a dollar, reservations included.
    pub spent: i64,
    pub blobs: Blobs,
}

impl StoredJob {
    pub fn from_row((version, spent, body): (i64, i64, String)) -> Result<Self> {
        Ok(Self {
            body: serde_json::from_str(&body)?,
            version,
            spent,
            blobs: Blobs::default(),
        })
    }

    pub async fn find(store: &Store, id: &str) -> Result<Self> {
        let row = sqlx::query_as("SELECT version, spent, body FROM jobs WHERE id = $1").bind(id);
        Self::from_row(
            row.fetch_optional(&store.pool)
                .await?
                .ok_or_else(|| not_found("job with that id"))?,
        )
    }

    /// One that `me` has a part in, or whose task is in their queue.
    pub async fn find_for(store: &Store, id: &str, me: &Me) -> Result<Self> {
        let job = Self::find(store, id).await?;
        let queued = job
            .body
            .task
            .as_ref()
            .is_some_and(|task| task.lane.is_listed_for(me));
        if queued || job.body.parties.may_read(me) {
            Ok(job)
        } else {
            Err(not_found("job with that id").into())
        }
    }

    /// Fetches what `contents` needs, and `also`.
    pub async fn load(&mut self, store: &Store, also: Vec<String>) -> Result<()> {
        let Body {
            files,
            reviews,
            given,
            ..
        } = &self.body;
        let hashes = files
            .iter()
            .map(|file| &file.hash)
            .chain(reviews.iter().map(|review| &review.hash));
        self.blobs
            .load(
                store,
                hashes
                    .chain(given)
                    .chain(&also)
                    .map(String::as_str)
                    .collect(),
            )
            .await
    }

    pub fn contents(&self) -> Result<Contents> {
        Ok(Contents {
            files: read_files(&self.body.files, &self.blobs)?,
            reviews: self
                .body
                .reviews
                .iter()
                .map(|review| self.blobs.json(&review.hash))
                .collect::<Result<_>>()?,
            given: self.given()?,
        })
    }

    pub fn given(&self) -> Result<Given> {
        self.body
            .given
            .as_ref()
            .map_or_else(|| Ok(Given::default()), |hash| self.blobs.json(hash))
    }

    pub fn review_hashes(&self) -> Vec<String> {
        self.body
            .reviews
            .iter()
            .map(|review| review.hash.clone())
            .collect()
    }
}
