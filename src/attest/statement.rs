//! The in-toto statement that is signed, the server's check of it, and its readable receipt.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ssh_key::{HashAlg, PublicKey, SshSig};

use super::NAMESPACE;
use crate::packet::{Attestation, Digest, File, JobId, Packet, Problem, ProblemCode, sha256};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:signoff:attestation:v1";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Subject>,
    #[serde(rename = "predicateType")]
    predicate_type: String,
    pub predicate: Predicate,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Subject {
    /// Its path in the export.
    name: String,
    digest: Hashes,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Hashes {
    sha256: String,
}

/// A field that we do not know would be signed and yet be in no receipt, so it is refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predicate {
    pub name: String,
    pub role: String,
    /// By the signer's clock.
    pub time: Timestamp,
    pub attests: String,
    /// The items that were ticked, which must be all of them.
    pub checklist: Vec<String>,
    pub not_shown: Vec<String>,
    pub job: JobId,
    pub step: String,
    pub digest: Digest,
}

impl Statement {
    /// What `name` says by signing `packet`.
    pub fn new(packet: &Packet, name: &str, not_shown: &[String], now: Timestamp) -> Self {
        let files = packet
            .files
            .iter()
            .map(|file| (format!("work/{}", file.name), sha256(&file.bytes)));
        let subjects: BTreeMap<_, _> = files.chain(packet.review_hashes.clone()).collect();
        let predicate = Predicate {
            name: name.into(),
            role: packet.task.role.clone(),
            time: Timestamp::from_second(now.as_second()).unwrap_or(now),
            attests: packet.attest.clone().unwrap_or_default(),
            checklist: packet.task.checklist.clone(),
            not_shown: not_shown.into(),
            job: packet.task.job.clone(),
            step: packet.task.step.clone(),
            digest: packet.digest.clone(),
        };
        Self {
            kind: STATEMENT_TYPE.into(),
            subject: subjects
                .into_iter()
                .map(|(name, sha256)| Subject {
                    name,
                    digest: Hashes { sha256 },
                })
                .collect(),
            predicate_type: PREDICATE_TYPE.into(),
            predicate,
        }
    }

    pub fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("a statement is plain data") + "\n"
    }

    /// Each path in the export, and its SHA-256.
    pub fn subjects(&self) -> impl Iterator<Item = (&str, &str)> {
        self.subject
            .iter()
            .map(|subject| (subject.name.as_str(), subject.digest.sha256.as_str()))
    }
}

/// A statement whose signature is good. Whose key that is, is for the caller to judge.
#[derive(Clone, Debug)]
pub struct Signed {
    pub statement: Statement,
    pub key: PublicKey,
}

impl Signed {
    /// The error completes "the attestation…".
    pub fn open(statement: &[u8], signature: &[u8]) -> Result<Self, String> {
        let signature = SshSig::from_pem(signature.trim_ascii())
            .map_err(|why| format!("has no SSH signature ({why})"))?;
        if signature.namespace() != NAMESPACE {
            return Err(format!(
                "was signed for `{}`, not for `{NAMESPACE}`",
                signature.namespace()
            ));
        }
        let key = PublicKey::from(signature.public_key().clone());
        key.verify(NAMESPACE, statement, &signature)
            .map_err(|_| "does not match its signature: it was changed, or the signature is another statement's")?;
        let statement: Statement = serde_json::from_slice(statement)
            .map_err(|why| format!("is not a statement that this release knows ({why})"))?;
        if statement.kind != STATEMENT_TYPE || statement.predicate_type != PREDICATE_TYPE {
            return Err(format!(
                "is of type {}, and this release knows {PREDICATE_TYPE}",
                statement.predicate_type
            ));
        }
        Ok(Self { statement, key })
    }

    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// `verify` makes this again and compares, so its wording belongs to the predicate's version and cannot change.
    pub fn receipt(&self) -> String {
        let Predicate {
            name,
            role,
            time,
            attests,
            checklist,
            not_shown,
            job,
            step,
            digest,
        } = &self.statement.predicate;
        let mut lines = vec![
            "Attestation".into(),
            String::new(),
            format!("Signed by  {name}, as {role}"),
            format!("Time       {time}"),
            format!("Meaning    {attests}"),
            format!("Job        {job}, step {step}"),
            format!("Work       {digest}"),
            format!("Key        {}", self.fingerprint()),
        ];
        let mut section = |title: &str, items: Vec<String>| {
            if !items.is_empty() {
                lines.extend([String::new(), title.into()].into_iter().chain(items));
            }
        };
        section(
            "Checklist",
            checklist
                .iter()
                .map(|item| format!("  [x] {item}"))
                .collect(),
        );
        section(
            "Not shown to the signer",
            not_shown.iter().map(|part| format!("  {part}")).collect(),
        );
        section(
            "Files, by SHA-256",
            self.statement
                .subjects()
                .map(|(name, hash)| format!("{hash}  {name}"))
                .collect(),
        );
        lines.extend([
            String::new(),
            format!("This is a reading of attestation/{step}.json, which is what was signed."),
        ]);
        // Nobody's text may start a line of its own, or reorder one.
        let misleads = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        lines
            .iter()
            .map(|line| line.replace(misleads, " ") + "\n")
            .collect()
    }
}

/// Checks the bytes as received against what `name` was asked to sign, and against their registered `key`; with no
/// key, any will do. Gives the statement, the signature and the receipt, by their paths in the export.
pub fn accept(
    attestation: &Attestation,
    packet: &Packet,
    name: &str,
    key: Option<&str>,
) -> Result<Vec<File>, Problem> {
    let Attestation {
        statement,
        signature,
    } = attestation;
    let signed = Signed::open(statement.as_bytes(), signature.as_bytes())
        .map_err(|why| Problem::new(ProblemCode::BadSignature, format!("the attestation {why}")))?;
    if key.is_some_and(|key| {
        !PublicKey::from_openssh(key).is_ok_and(|key| key.key_data() == signed.key.key_data())
    }) {
        let detail = format!(
            "{} is not the key that is registered for {name}; sign with that one",
            signed.fingerprint()
        );
        return Err(Problem::new(ProblemCode::WrongKey, detail));
    }
    let given = &signed.statement.predicate;
    let asked = Statement::new(packet, name, &given.not_shown, given.time);
    if given.checklist != asked.predicate.checklist {
        return Err(Problem::new(
            ProblemCode::ChecklistUnticked,
            "the signed statement must list every checklist item, in order",
        ));
    }
    let mut subjects = signed.statement.subject.clone();
    subjects.sort();
    let agrees = [
        ("job", given.job == asked.predicate.job),
        ("step", given.step == asked.predicate.step),
        ("name", given.name == name),
        ("role", given.role == asked.predicate.role),
        ("attests", given.attests == asked.predicate.attests),
        ("digest", given.digest == asked.predicate.digest),
        ("subject", subjects == asked.subject),
    ];
    if let Some((field, _)) = agrees.iter().find(|(_, agrees)| !agrees) {
        let detail = format!(
            "the signed statement's `{field}` is not this task's; sign the packet as it is now"
        );
        return Err(Problem::new(ProblemCode::WrongStatement, detail));
    }
    let file = |extension: &str, text: String| {
        File::new(format!("attestation/{}.{extension}", given.step), text)
    };
    let signature = format!("{}\n", signature.trim_ascii().replace("\r\n", "\n"));
    Ok(vec![
        file("json", statement.clone()),
        file("json.sig", signature),
        file("txt", signed.receipt()),
    ])
}
