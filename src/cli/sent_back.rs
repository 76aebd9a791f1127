//! The fixes that a person made to work before they sent it back, and merging them into what its
//! maker holds by now.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use super::ledger::Ledger;
use super::merge::{Conflict, merge_lines};
use super::order::Paths;
use super::outcome::some_of;
use super::output::say;
use super::submitted::Submitted;
use super::write_back::{self, NewBytes};
use crate::client::Client;
use crate::packet::{File, Job, JobId, JobState, sha256};
use crate::work::{self, Work};

/// The job's version of each file that has such fixes.
pub struct SentBackFixes {
    job: JobId,
    files: Vec<File>,
}

impl SentBackFixes {
    /// There are none unless the job waits for its next round.
    pub async fn fetch(client: &Client, job: &Job) -> Result<Self> {
        let names = fixed_names(job);
        let mut files = Vec::new();
        if job.state == JobState::Returned && !names.is_empty() {
            files = write_back::job_files(client, job).await?;
            files.retain(|file| names.contains(file.name.as_str()));
        }
        let job = job.id.clone();
        Ok(Self { job, files })
    }

    /// Leaves out those that have been written to these files once, whatever became of them since.
    pub fn not_taken_by(mut self, submitted: &Submitted) -> Self {
        self.files.retain(|file| {
            let sent = submitted.files.get(&file.name);
            sent.is_some_and(|sent| sent.sha256 != sha256(&file.bytes))
        });
        self
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn names(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.name.as_str()).collect()
    }

    /// Says how to get them, if there are any.
    pub fn offer(&self, submitted: &Submitted) {
        if self.is_empty() {
            return;
        }
        let id = &self.job;
        let paths = submitted.paths();
        let command = if self.files.iter().all(|file| paths.contains_key(&file.name)) {
            format!("signoff apply {id}")
        } else {
            format!("signoff export {id} DIR")
        };
        let files = some_of(&self.names());
        say(format_args!(
            "{id} was sent back with fixes to {files}. Get them with `{command}`"
        ));
    }

    /// Merges them into the `held` files, here and at their `paths`: into all or none. `sent`
    /// is what the person fixed, if it was submitted from here.
    pub fn merge_into(
        &self,
        held: &mut [File],
        paths: &Paths,
        ledger: &Ledger,
        sent: Option<&Submitted>,
    ) -> Result<()> {
        let mut writes = Vec::new();
        for file in held {
            let name = &file.name;
            let Some(fixed) = self.files.iter().find(|fixed| fixed.name == *name) else {
                continue;
            };
            if file.bytes == fixed.bytes {
                continue;
            }
            let path = paths.get(name);
            let path =
                path.with_context(|| format!("{name} was not read from a file of its own"))?;
            let held_hash = sha256(&file.bytes);
            let sent_file = sent.and_then(|sent| sent.files.get(name));
            let merged = if sent_file.is_some_and(|sent| sent.sha256 == held_hash) {
                fixed.bytes.clone()
            } else {
                let base = sent.and_then(|sent| ledger.copy_of(sent, name));
                let base = base.with_context(|| {
                    format!("this machine has no copy of {name} as it was submitted")
                })?;
                merge(&base, file, fixed)?
            };
            if merged != file.bytes {
                writes.push(NewBytes {
                    path: path.clone(),
                    old_hash: held_hash,
                    bytes: merged.clone(),
                });
                file.bytes = merged;
            }
        }
        write_back::replace_all(&writes)
    }

    /// Notes that `submitted`'s files have them now, so that taking one out again is respected.
    pub fn record_taken(&self, ledger: &Ledger, submitted: &Submitted) -> Result<()> {
        let fixed = self.files.iter();
        ledger.record_fixes(
            submitted,
            fixed.map(|file| (file.name.as_str(), &file.bytes)),
        )
    }
}

/// The files that people have edited since a maker last changed the work.
fn fixed_names(job: &Job) -> HashSet<&str> {
    let mut names = HashSet::new();
    let mut digest = Some(&job.digest);
    let by_people = job.reviews.iter().filter(|review| review.by.is_some());
    for review in by_people.rev() {
        let left = review.result_digest.as_ref().or(review.digest.as_ref());
        if left != digest {
            break;
        }
        names.extend(review.edits.iter().map(|edit| edit.file.as_str()));
        digest = review.digest.as_ref();
    }
    names
}

/// The lines of `base` with the changes of both `held` and `fixed`.
fn merge(base: &[u8], held: &File, fixed: &File) -> Result<Bytes> {
    let name = &held.name;
    let is_text = Work::read(std::slice::from_ref(held)).documents[0].editable;
    ensure!(is_text, "{name} has changed, and cannot be merged by lines");
    let merged = match merge_lines(base, &held.bytes, &fixed.bytes) {
        Ok(bytes) => File::new(name, bytes),
        Err(Conflict { line }) => {
            bail!("you and the reviewer both changed {name}, at line {line} as it was submitted")
        }
    };
    let is_sound =
        work::check_replacements(std::slice::from_ref(held), std::slice::from_ref(&merged));
    ensure!(
        is_sound.is_ok(),
        "{name} would not be readable with both your changes and the reviewer's"
    );
    Ok(merged.bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(name: &str, [base, held, fixed]: [&'static [u8]; 3]) -> Result<Bytes> {
        merge(base, &File::new(name, held), &File::new(name, fixed))
    }

    #[test]
    fn changes_that_break_the_file_together_are_refused() {
        let versions: [&[u8]; 3] = [b"[\n\n\n\n]", b"[\n1\n\n\n]", b"[\n\n\n2\n]"];
        assert!(merged("a.txt", versions).is_ok());
        assert!(merged("a.json", versions).is_err());
    }
}
