//! The in-toto statement that a person signs.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::packet::{Digest, File, JobId, Packet, sha256};

/// The SSH namespace of our signatures. It keeps a signature that was made for something else,
/// such as a commit, from passing for one of ours.
pub const NAMESPACE: &str = "signoff";

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
pub(super) const PREDICATE_TYPE: &str = "urn:signoff:attestation:v1";

/// What a signer is asked to sign: the parts of a packet that go into a statement.
#[derive(Clone, Copy, Debug)]
pub struct SigningTask<'a> {
    pub job: &'a JobId,
    pub step: &'a str,
    pub role: &'a str,
    /// The sentence that is attested.
    pub sentence: &'a str,
    pub checklist: &'a [String],
    pub digest: &'a Digest,
    pub files: &'a [File],
    /// The SHA-256 of each of the job's reviews, by its path in the export.
    pub review_hashes: &'a BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    /// The files that are signed.
    subject: Vec<Subject>,
    #[serde(rename = "predicateType")]
    pub(super) predicate_type: String,
    pub predicate: Predicate,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Subject {
    /// Its path in the export.
    name: String,
    digest: SubjectDigest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct SubjectDigest {
    sha256: String,
}

/// What the signer says of the files.
/// A field that we do not know would be signed and yet be in no receipt, so it is refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predicate {
    /// The signer's name.
    pub name: String,
    pub role: String,
    /// When it was signed, by the signer's own clock.
    pub time: Timestamp,
    /// The sentence that is attested.
    pub attests: String,
    /// The items that were ticked, which must be all of them.
    pub checklist: Vec<String>,
    /// The parts of the files that the signer's screen could not show.
    pub not_shown: Vec<String>,
    pub job: JobId,
    pub step: String,
    pub digest: Digest,
}

impl Statement {
    /// What the person of this `name` says by signing `packet`.
    pub fn new(packet: &Packet, name: &str, not_shown: &[String], now: Timestamp) -> Self {
        let task = SigningTask {
            job: &packet.task.job,
            step: &packet.task.step,
            role: &packet.task.role,
            sentence: packet.attest.as_deref().unwrap_or_default(),
            checklist: &packet.task.checklist,
            digest: &packet.digest,
            files: &packet.files,
            review_hashes: &packet.review_hashes,
        };
        Self::for_task(&task, name, not_shown, now)
    }

    pub(super) fn for_task(
        task: &SigningTask,
        name: &str,
        not_shown: &[String],
        now: Timestamp,
    ) -> Self {
        let mut hashes = BTreeMap::new();
        for file in task.files {
            hashes.insert(format!("work/{}", file.name), sha256(&file.bytes));
        }
        hashes.extend(task.review_hashes.clone());
        let subjects = hashes.into_iter().map(|(name, sha256)| Subject {
            name,
            digest: SubjectDigest { sha256 },
        });
        let whole_seconds = Timestamp::from_second(now.as_second()).unwrap_or(now);
        Self {
            kind: STATEMENT_TYPE.into(),
            subject: subjects.collect(),
            predicate_type: PREDICATE_TYPE.into(),
            predicate: Predicate {
                name: name.into(),
                role: task.role.into(),
                time: whole_seconds,
                attests: task.sentence.into(),
                checklist: task.checklist.into(),
                not_shown: not_shown.into(),
                job: task.job.clone(),
                step: task.step.into(),
                digest: task.digest.clone(),
            },
        }
    }

    /// The exact text to sign.
    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a statement is plain data") + "\n"
    }

    /// Each signed file's path in the export, and its SHA-256.
    pub fn subjects(&self) -> impl Iterator<Item = (&str, &str)> {
        self.subject
            .iter()
            .map(|subject| (subject.name.as_str(), subject.digest.sha256.as_str()))
    }

    pub(super) fn is_of_known_type(&self) -> bool {
        self.kind == STATEMENT_TYPE && self.predicate_type == PREDICATE_TYPE
    }
}
