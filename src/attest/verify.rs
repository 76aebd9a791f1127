//! Checking an export's attestations, offline.
//!
//! An attestation is three files with one *stem*, such as `attestation/sign`: the statement
//! (`.json`), its signature (`.json.sig`) and the receipt (`.txt`).

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use anyhow::Result;

use super::allowed_signers::AllowedSigners;
use super::export::ExportFolder;
use super::signed::Signed;
use super::statement::Statement;
use crate::packet::{digest_of_hashes, sha256};

/// The export is good if there are no `faults`.
#[derive(Debug, Default)]
pub struct Verified {
    /// The attestations whose signature is good and whose signer is known.
    pub signed: Vec<Signed>,
    pub faults: Vec<String>,
    /// The paths of reviews from after the signatures, such as a signer's own note.
    pub unsigned: Vec<String>,
    /// The paths of blind first looks, which no signature covers.
    pub first_looks: Vec<String>,
    /// The paths of files that a system left, such as `.DS_Store`, and that nobody signed.
    pub ignored: Vec<String>,
}

pub fn verify(export: &Path, signers: &AllowedSigners) -> Result<Verified> {
    let export = ExportFolder::open(export)?;
    let mut verified = Verified::default();
    let stems: BTreeSet<_> = export
        .names_under("attestation/")
        .filter_map(stem)
        .collect();
    if stems.is_empty() {
        let fault = "there is no attestation: nobody has signed this job";
        verified.faults.push(fault.into());
    }
    for stem in stems {
        match open_attestation(&export, stem, signers) {
            Ok(signed) => {
                verified.faults.extend(differences(&export, stem, &signed));
                verified.signed.push(signed);
            }
            Err(fault) => verified.faults.push(fault),
        }
    }
    if verified.faults.is_empty() {
        check_uncovered_reviews(&export, &mut verified);
    }
    let first_looks = export.names_under("first-look/");
    verified.first_looks = first_looks.map(Into::into).collect();
    let covered = covered_names(&verified.signed);
    let ignored = export.litter().filter(|name| !covered.contains(name));
    verified.ignored = ignored.map(Into::into).collect();
    // Each of several signatures finds the same changed file.
    let mut seen = HashSet::new();
    verified.faults.retain(|fault| seen.insert(fault.clone()));
    Ok(verified)
}

/// The paths of all files that one of the signatures lists.
fn covered_names(signed: &[Signed]) -> HashSet<&str> {
    let subjects = signed.iter().flat_map(|signed| signed.statement.subjects());
    subjects.map(|(name, _)| name).collect()
}

fn stem(name: &str) -> Option<&str> {
    let mut endings = [".json", ".json.sig", ".txt"].into_iter();
    endings.find_map(|ending| name.strip_suffix(ending))
}

fn open_attestation(
    export: &ExportFolder,
    stem: &str,
    signers: &AllowedSigners,
) -> Result<Signed, String> {
    let statement = export.read(&format!("{stem}.json"))?;
    let signature = export.read(&format!("{stem}.json.sig"))?;
    let signed =
        Signed::open(&statement, &signature).map_err(|why| format!("{stem}.json {why}"))?;
    match signers.refusal(&signed) {
        Some(refusal) => Err(refusal),
        None => Ok(signed),
    }
}

/// Each way in which the export differs from what was signed.
fn differences(export: &ExportFolder, stem: &str, signed: &Signed) -> Vec<String> {
    let said = &signed.statement.predicate;
    if let Some(job) = export.job()
        && job != said.job
    {
        let other = &said.job;
        return vec![format!(
            "{stem}.json was signed for another job: {other}, and this is {job}"
        )];
    }
    let mut faults = Vec::new();
    if stem != format!("attestation/{}", said.step) {
        faults.push(format!(
            "{stem}.json was signed for another step, {}",
            said.step
        ));
    }
    faults.extend(differences_in_files(export, &signed.statement));
    let subjects = signed.statement.subjects();
    let work = subjects.filter_map(|(name, hash)| Some((name.strip_prefix("work/")?, hash)));
    if digest_of_hashes(work) != said.digest {
        faults.push(format!(
            "{stem}.json names a digest that is not that of its files"
        ));
    }
    if let Some(receipt) = export.get(&format!("{stem}.txt"))
        && !receipt.has_hash(&sha256(signed.receipt().as_bytes()))
    {
        faults.push(format!(
            "{stem}.txt has changed: it does not say what was signed"
        ));
    }
    faults
}

fn differences_in_files(export: &ExportFolder, statement: &Statement) -> Vec<String> {
    let mut faults = Vec::new();
    let mut covered = HashSet::new();
    for (name, hash) in statement.subjects() {
        covered.insert(name);
        match export.get(name) {
            Some(found) if found.has_hash(hash) => {}
            Some(_) => faults.push(format!("{name} has changed since it was signed")),
            None => faults.push(format!("{name} is missing")),
        }
    }
    for name in export.names_under("work/") {
        if !covered.contains(name) {
            faults.push(added_later(name));
        }
    }
    faults
}

fn added_later(name: &str) -> String {
    format!("{name} was added after the signature")
}

/// The file of one round of a step's review, such as `review/qa.2.json`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ReviewRound<'a> {
    /// The part before the round, such as `review/qa`.
    step: &'a str,
    round: u32,
    name: &'a str,
}

impl<'a> ReviewRound<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (step, round) = name.strip_suffix(".json")?.rsplit_once('.')?;
        let round = round.parse().ok()?;
        Some(Self { step, round, name })
    }
}

/// Judges the reviews that no signature lists. `review/STEP.json` must be a copy of its step's last
/// round. Another round is harmless only if it cannot pass for a later word from a signed review:
/// if it is a signer's own, or of a step that no signature covers.
fn check_uncovered_reviews(export: &ExportFolder, verified: &mut Verified) {
    let covered = covered_names(&verified.signed);
    let mut signers_steps = HashSet::new();
    for Signed { statement, .. } in &verified.signed {
        signers_steps.insert(format!("review/{}", statement.predicate.step));
    }
    let covered_rounds = covered.iter().copied().filter_map(ReviewRound::parse);
    let covered_steps: HashSet<_> = covered_rounds.map(|file| file.step).collect();
    let may_be_unsigned =
        |file: ReviewRound| signers_steps.contains(file.step) || !covered_steps.contains(file.step);
    let originals = last_rounds_by_copy(export);

    for name in export.names_under("review/") {
        if covered.contains(name) {
            continue;
        }
        if let Some(original) = originals.get(name) {
            if export.get(name) != export.get(original) {
                let fault = format!("{name} has changed: it is not a copy of {original}");
                verified.faults.push(fault);
            }
        } else if ReviewRound::parse(name).is_some_and(may_be_unsigned) {
            verified.unsigned.push(name.into());
        } else {
            verified.faults.push(added_later(name));
        }
    }
}

/// The path of each step's last round, by the path that its copy has.
fn last_rounds_by_copy<'a>(export: &'a ExportFolder) -> BTreeMap<String, &'a str> {
    let names = export.names_under("review/");
    let mut rounds: Vec<_> = names.filter_map(ReviewRound::parse).collect();
    rounds.sort_unstable();
    let mut last_rounds = BTreeMap::new();
    for file in rounds {
        // A later round replaces an earlier one.
        last_rounds.insert(format!("{}.json", file.step), file.name);
    }
    last_rounds
}
