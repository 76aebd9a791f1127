//! What changed since the last round, and what the person has changed in this one. It is too slow
//! for the UI thread.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use super::draft::Draft;
use super::given::{earlier_reviews, previous_work};
use super::loaded::Loaded;
use super::rows::kind_of_many;
use crate::packet::{File, Finding, Signal};
use crate::work::{Document, FindingKeys, Identities, Layout, Likeness, Work};

/// A comparison that takes longer than this gives an answer that is coarser, and still right.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Comparison {
    pub since_last_round: Vec<FileChange>,
    /// The last round's findings, then those that are new.
    pub findings: Vec<(Fate, Finding)>,
    pub own_fixes: Vec<FileChange>,
}

pub enum FileChange {
    Gone {
        name: String,
    },
    /// With no segments, the change is in a part of the file that is not shown.
    Changed {
        name: String,
        segments: Vec<SegmentChange>,
    },
}

/// A segment that was added has an empty `old`, and one that was removed an empty `new`.
#[derive(Debug, PartialEq, Eq)]
pub struct SegmentChange {
    /// Counted from 1.
    pub number: usize,
    pub key: Option<String>,
    pub old: String,
    pub new: String,
}

/// What became of a finding between two rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    StillHere,
    /// Its lens flags the same place for something else.
    Changed,
    /// Its lens has not looked again, or could not tell.
    Unchecked,
    Gone,
    New,
}

pub fn compare(loaded: &Loaded, draft: &Draft) -> Result<Comparison, String> {
    let packet = &loaded.packet;
    Ok(Comparison {
        since_last_round: file_changes(&packet.previous, &packet.files),
        findings: fates(loaded),
        own_fixes: file_changes(&packet.files, &draft.files(loaded)?),
    })
}

fn file_changes(before: &[File], after: &[File]) -> Vec<FileChange> {
    let read_alone = |file: &File| Work::read(&[File::new(&file.name, file.bytes.clone())]);
    let mut changes = Vec::new();
    for old in before {
        let name = old.name.clone();
        match after.iter().find(|new| new.name == old.name) {
            None => changes.push(FileChange::Gone { name }),
            Some(new) if new.bytes == old.bytes => {}
            Some(new) => {
                let segments =
                    segment_changes(&read_alone(old).documents[0], &read_alone(new).documents[0]);
                changes.push(FileChange::Changed { name, segments });
            }
        }
    }
    changes
}

/// The steps that turn one document's segments into another's. A string is equal only to one with
/// its key.
pub(super) fn align(old: &Document, new: &Document) -> Vec<DiffOp> {
    let [before, after] = [old, new].map(|document| {
        let segments = 0..document.len();
        segments
            .map(|segment| (string_key(document, segment), document.text(segment)))
            .collect::<Vec<_>>()
    });
    let deadline = Some(Instant::now() + PATIENCE);
    similar::capture_diff_slices_deadline(Algorithm::Myers, &before, &after, deadline)
}

fn string_key(document: &Document, segment: usize) -> Option<std::borrow::Cow<'_, str>> {
    if document.layout == Layout::Strings {
        document.key(segment)
    } else {
        None
    }
}

fn segment_changes(old: &Document, new: &Document) -> Vec<SegmentChange> {
    let change = |document: &Document, segment: usize, old: &str, new: &str| SegmentChange {
        number: segment + 1,
        key: document.key(segment).map(Into::into),
        old: old.into(),
        new: new.into(),
    };
    let mut changes = Vec::new();
    for step in align(old, new)
        .iter()
        .filter(|step| step.tag() != DiffTag::Equal)
    {
        let mut added = step.new_range().peekable();
        for was in step.old_range() {
            let successor = added.next_if(|&now| string_key(old, was) == string_key(new, now));
            changes.push(match successor {
                Some(now) => change(new, now, old.text(was), new.text(now)),
                None => change(old, was, old.text(was), ""),
            });
        }
        changes.extend(added.map(|now| change(new, now, "", new.text(now))));
    }
    changes
}

fn fates(loaded: &Loaded) -> Vec<(Fate, Finding)> {
    let packet = &loaded.packet;
    let Some(last) = earlier_reviews(packet).rfind(|review| !review.findings.is_empty()) else {
        return Vec::new();
    };
    let previous = previous_work(packet);
    let mut keys_then = FindingKeys::new(&previous, last.digest.as_ref().unwrap_or(&packet.digest));
    let mut keys_now = FindingKeys::new(&loaded.work, &packet.digest);
    let earlier: Vec<_> = last
        .findings
        .iter()
        .map(|finding| keys_then.identify(finding))
        .collect();
    let current: Vec<_> = loaded
        .given
        .iter()
        .map(|finding| keys_now.identify(finding))
        .collect();
    let all_earlier: Identities = earlier.iter().cloned().collect();
    let all_current: Identities = current.iter().cloned().collect();

    let has_looked = |name: &str| {
        loaded
            .lenses
            .iter()
            .any(|lens| lens.name == name && matches!(lens.signal, Signal::Clear | Signal::Flagged))
    };
    let kinds_then: HashSet<_> = last.findings.iter().filter_map(kind_of_many).collect();
    let kinds_now: HashSet<_> = loaded.given.iter().filter_map(kind_of_many).collect();
    let only_its_count_differs = |finding| {
        kind_of_many(finding)
            .is_some_and(|kind| kinds_then.contains(&kind) && kinds_now.contains(&kind))
    };
    let mut fates = Vec::new();
    for (finding, identity) in last.findings.iter().zip(&earlier) {
        let fate = match all_current.likeness(identity) {
            Likeness::Same | Likeness::SameConcern => Fate::StillHere,
            _ if only_its_count_differs(finding) => Fate::StillHere,
            Likeness::SamePlace => Fate::Changed,
            Likeness::Unrelated if has_looked(&finding.lens) => Fate::Gone,
            Likeness::Unrelated => Fate::Unchecked,
        };
        fates.push((fate, finding.clone()));
    }
    for (finding, identity) in loaded.given.iter().zip(&current) {
        if all_earlier.likeness(identity) < Likeness::SameConcern
            && !only_its_count_differs(finding)
        {
            fates.push((Fate::New, finding.clone()));
        }
    }
    fates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::{Covers, Review};
    use crate::reading::samples::{finding, packet, reading};

    #[test]
    fn strings_pair_only_under_the_same_key() {
        let old = Work::read(&[File::new("de.json", r#"{"a": "eins", "b": "zwei"}"#)]);
        let new = Work::read(&[File::new("de.json", r#"{"a": "ein", "c": "drei"}"#)]);
        let changes = segment_changes(&old.documents[0], &new.documents[0]);
        let texts: Vec<_> = changes
            .iter()
            .map(|change| [&change.old, &change.new])
            .collect();
        assert_eq!(texts, [["eins", "ein"], ["zwei", ""], ["", "drei"]]);
    }

    fn fates_when_the_lens_signals(signal: Option<bool>) -> Vec<Fate> {
        let current = vec![
            finding("f3", "a.txt", "two"),
            finding("f4", "a.txt", "zero"),
        ];
        let mut packet = packet(&[("a.txt", "zero\n1\ntwo\n")], current);
        packet.reviews[0].signals.insert("check".into(), signal);
        let findings = vec![finding("f1", "a.txt", "one"), finding("f2", "a.txt", "two")];
        packet.reviews.insert(
            0,
            Review {
                findings,
                ..Review::default()
            },
        );
        packet.current = vec![1];
        packet.previous = vec![File::new("a.txt", "one\ntwo\n")];
        fates(reading(packet).loaded())
            .into_iter()
            .map(|(fate, _)| fate)
            .collect()
    }

    #[test]
    fn a_finding_on_many_rows_is_still_here_when_its_count_falls() {
        let many = |id, quote, count| Finding {
            says: format!("{count} strings are empty"),
            covers: Some(Covers::default()),
            ..finding(id, "a.txt", quote)
        };
        let mut packet = packet(&[("a.txt", "1\ntwo\n")], vec![many("f1", "one", 312)]);
        packet.reviews.push(Review {
            findings: vec![many("f2", "two", 40)],
            ..Review::default()
        });
        packet.current = vec![1];
        packet.previous = vec![File::new("a.txt", "one\ntwo\n")];
        let fates = fates(reading(packet).loaded());
        let fates: Vec<_> = fates.iter().map(|(fate, _)| *fate).collect();
        assert_eq!(fates, [Fate::StillHere]);
    }

    #[test]
    fn a_finding_is_gone_only_if_its_lens_could_tell() {
        assert_eq!(
            fates_when_the_lens_signals(Some(true)),
            [Fate::Gone, Fate::StillHere, Fate::New]
        );
        assert_eq!(
            fates_when_the_lens_signals(None),
            [Fate::Unchecked, Fate::StillHere, Fate::New]
        );
    }
}
