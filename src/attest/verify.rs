//! Checking an export's attestations, offline.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use super::{AllowedSigners, Signed};
use crate::packet::{digest_of_hashes, sha256};

/// The export is good if there are no `faults`.
#[derive(Debug, Default)]
pub struct Verified {
    /// Those whose signature is good and whose signer is known.
    pub signed: Vec<Signed>,
    pub faults: Vec<String>,
    /// Reviews from after the signatures, such as a signer's own note.
    pub unsigned: Vec<String>,
}

/// By path in the export. A link or a device has no hash, so it matches nothing.
type Hashes = BTreeMap<String, Option<String>>;

pub fn verify(export: &Path, signers: &AllowedSigners) -> Result<Verified> {
    std::fs::read_dir(export)
        .with_context(|| format!("cannot read the folder {}", export.display()))?;
    let mut hashes = Hashes::new();
    for folder in ["work", "review", "attestation"]
        .into_iter()
        .filter(|folder| export.join(folder).is_dir())
    {
        hash_folder(export, folder, &mut hashes)
            .with_context(|| format!("cannot read {folder} in {}", export.display()))?;
    }
    let mut verified = Verified::default();
    let names = under(&hashes, "attestation/");
    let steps = names.filter_map(|name| {
        [".json", ".json.sig", ".txt"]
            .iter()
            .find_map(|end| name.strip_suffix(end))
    });
    let steps: std::collections::BTreeSet<_> = steps.collect();
    if steps.is_empty() {
        verified
            .faults
            .push("there is no attestation: nobody has signed this job".into());
    }
    for stem in steps {
        match open(export, stem, signers) {
            Ok(signed) => {
                verified
                    .faults
                    .extend(differences(export, stem, &signed, &hashes));
                verified.signed.push(signed);
            }
            Err(fault) => verified.faults.push(fault),
        }
    }
    if verified.faults.is_empty() {
        check_other_reviews(&hashes, &mut verified);
    }
    let mut seen = HashSet::new();
    verified.faults.retain(|fault| seen.insert(fault.clone()));
    Ok(verified)
}

fn under<'a>(hashes: &'a Hashes, folder: &'a str) -> impl Iterator<Item = &'a str> {
    hashes
        .keys()
        .map(String::as_str)
        .filter(move |name| name.starts_with(folder))
}

fn hash_folder(export: &Path, folder: &str, hashes: &mut Hashes) -> std::io::Result<()> {
    for entry in std::fs::read_dir(export.join(folder))? {
        let entry = entry?;
        let (name, kind) = (
            format!("{folder}/{}", entry.file_name().to_string_lossy()),
            entry.file_type()?,
        );
        if kind.is_dir() {
            hash_folder(export, &name, hashes)?;
        } else {
            let bytes = kind
                .is_file()
                .then(|| std::fs::read(entry.path()))
                .transpose()?;
            hashes.insert(name, bytes.map(|bytes| sha256(&bytes)));
        }
    }
    Ok(())
}

/// `stem` is the attestation's path, without an extension.
fn open(export: &Path, stem: &str, signers: &AllowedSigners) -> Result<Signed, String> {
    let read = |name: String| {
        let path = Some(export.join(&name))
            .filter(|path| path.is_file())
            .ok_or(format!("{name} is missing"))?;
        std::fs::read(path).map_err(|why| format!("{name} cannot be read: {why}"))
    };
    let (statement, signature) = (
        read(format!("{stem}.json"))?,
        read(format!("{stem}.json.sig"))?,
    );
    let signed =
        Signed::open(&statement, &signature).map_err(|why| format!("{stem}.json {why}"))?;
    signers.refusal(&signed).map_or(Ok(signed), Err)
}

/// How the export differs from what was signed.
fn differences(export: &Path, stem: &str, signed: &Signed, hashes: &Hashes) -> Vec<String> {
    let predicate = &signed.statement.predicate;
    if let Some(job) = exported_job(export, hashes).filter(|job| predicate.job != job.as_str()) {
        return vec![format!(
            "{stem}.json was signed for another job: {}, and this is {job}",
            predicate.job
        )];
    }
    let mut faults = Vec::new();
    if stem != format!("attestation/{}", predicate.step) {
        faults.push(format!(
            "{stem}.json was signed for another step, {}",
            predicate.step
        ));
    }
    for (name, hash) in signed.statement.subjects() {
        match hashes.get(name) {
            None => faults.push(format!("{name} is missing")),
            Some(found) if found.as_deref() != Some(hash) => {
                faults.push(format!("{name} has changed since it was signed"))
            }
            Some(_) => {}
        }
    }
    let covered: HashSet<_> = signed.statement.subjects().map(|(name, _)| name).collect();
    let added = under(hashes, "work/").filter(|name| !covered.contains(name));
    faults.extend(added.map(|name| format!("{name} was added after the signature")));
    let work = signed
        .statement
        .subjects()
        .filter_map(|(name, hash)| Some((name.strip_prefix("work/")?, hash)));
    if digest_of_hashes(work) != predicate.digest {
        faults.push(format!(
            "{stem}.json names a digest that is not that of its files"
        ));
    }
    let receipt = hashes.get(&format!("{stem}.txt"));
    if receipt.is_some_and(|found| *found != Some(sha256(signed.receipt().as_bytes()))) {
        faults.push(format!(
            "{stem}.txt has changed: it does not say what was signed"
        ));
    }
    faults
}

/// The job that the export says it is of: in `job.json`, or else in one of its reviews.
fn exported_job(export: &Path, hashes: &Hashes) -> Option<String> {
    let field = |name: &str, field: &str| {
        let bytes = std::fs::read(Some(export.join(name)).filter(|path| path.is_file())?).ok()?;
        let json: serde_json::Value = serde_json::from_slice(&bytes).ok()?;
        json[field]
            .as_str()
            .filter(|id| id.starts_with("job_"))
            .map(String::from)
    };
    field("job.json", "id").or_else(|| under(hashes, "review/").find_map(|name| field(name, "job")))
}

/// `review/<step>.json` is signed by being a copy of its step's last round.
fn check_other_reviews(hashes: &Hashes, verified: &mut Verified) {
    let covered: HashSet<_> = verified
        .signed
        .iter()
        .flat_map(|signed| signed.statement.subjects())
        .map(|(name, _)| name)
        .collect();
    let step_and_round = |name: &str| {
        let (step, round) = name.strip_suffix(".json")?.rsplit_once('.')?;
        Some((format!("{step}.json"), round.parse::<u32>().ok()?))
    };
    let mut last_rounds = BTreeMap::new();
    for name in under(hashes, "review/") {
        let Some((copy, round)) = step_and_round(name) else {
            continue;
        };
        let last = last_rounds.entry(copy).or_insert((round, name));
        *last = (round, name).max(*last);
    }
    let signers: HashSet<_> = verified
        .signed
        .iter()
        .map(|signed| format!("review/{}.json", signed.statement.predicate.step))
        .collect();
    let signed_steps: HashSet<_> = covered
        .iter()
        .filter_map(|name| Some(step_and_round(name)?.0))
        .collect();
    for name in under(hashes, "review/").filter(|name| !covered.contains(name)) {
        match (last_rounds.get(name), step_and_round(name)) {
            (Some((_, last)), _) if hashes[name] == hashes[*last] => {}
            (Some((_, last)), _) => verified
                .faults
                .push(format!("{name} has changed: it is not a copy of {last}")),
            (None, Some((copy, _))) if signers.contains(&copy) || !signed_steps.contains(&copy) => {
                verified.unsigned.push(name.into());
            }
            (None, _) => verified
                .faults
                .push(format!("{name} was added after the signature")),
        }
    }
}
