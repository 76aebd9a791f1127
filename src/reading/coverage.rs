//! What the lenses vouch for in a packet's work as it stands, and what they found to be missing.

use std::collections::HashSet;

use crate::packet::{Packet, Review, ReviewKind, Shortfall, TaskKind, unchecked_files, work_names};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The work files that no lens has checked as they now are.
    pub unchecked: Vec<String>,
    /// A lens did check an earlier version of one of them.
    pub is_outdated: bool,
    /// Another tool looked at the work, and did not say at which files.
    pub has_other_tool: bool,
    /// The work files that were checked only on the word of a review that came with them.
    pub claimed: Vec<String>,
    /// At most one for each file.
    pub missing: Vec<Shortfall>,
}

impl Coverage {
    pub fn of(packet: &Packet) -> Self {
        // An early packet has no task, and its lenses are still to come. A blind one hides theirs.
        let task = &packet.task;
        if task.id.is_empty() || task.blind || task.kind == TaskKind::Make {
            return Self::default();
        }
        let reviews = reviews_of_this_version(packet);
        let is_services_own = |review: &Review| review.job.as_ref() == Some(&task.job);
        let mut by_service = HashSet::new();
        let mut by_submitter = HashSet::new();
        let mut coverage = Self::default();
        let mut counted = HashSet::new();
        for (review, edited) in &reviews {
            let by_lens = review.checked.iter().flat_map(|by_lens| by_lens.values());
            let files = by_lens.flatten().map(|checked| checked.file.as_str());
            let unchanged = files.filter(|file| !edited.contains(file));
            if is_services_own(review) {
                by_service.extend(unchanged);
            } else {
                by_submitter.extend(unchanged);
            }
            coverage.has_other_tool |=
                review.checked.is_none() && !is_services_own(review) && !review.signals.is_empty();
            for shortfall in review.shortfalls() {
                let file = shortfall.file.as_str();
                if !edited.contains(file) && counted.insert(file) {
                    coverage.missing.push(shortfall.clone());
                }
            }
        }

        // Where the service's own lenses have looked, a submitter's word adds nothing.
        let service_has_looked = reviews.iter().any(|(review, _)| is_services_own(review));
        for file in work_names(&packet.files).filter(|file| !by_service.contains(file)) {
            if by_submitter.contains(file) && !service_has_looked {
                coverage.claimed.push(file.into());
            } else {
                coverage.unchecked.push(file.into());
            }
        }
        let unchecked = coverage.unchecked.iter().map(String::as_str);
        let earlier = packet.reviews.iter();
        let earlier = earlier.filter(|review| packet.is_of_another_version(review));
        coverage.is_outdated = unchecked_files(unchecked, earlier).len() < coverage.unchecked.len();
        coverage
    }
}

/// The lenses' reviews of faults that are about the packet's files, newest first. Each comes with
/// the files that people have edited since, of which it says nothing.
fn reviews_of_this_version(packet: &Packet) -> Vec<(&Review, HashSet<&str>)> {
    let mut reviews = Vec::new();
    let mut digest = &packet.digest;
    let mut edited = HashSet::new();
    for review in packet.reviews.iter().rev() {
        let seen = review.digest.as_ref().unwrap_or(digest);
        if review.by.is_some() && review.result_digest.as_ref() == Some(digest) {
            edited.extend(review.edits.iter().map(|edit| edit.file.as_str()));
            digest = seen;
        } else if review.by.is_none() && review.kind == ReviewKind::Adversarial && seen == digest {
            reviews.push((review, edited.clone()));
        }
    }
    reviews
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::reading::samples::packet;

    /// A lens's review of the version `digest`. `job` marks it as the service's own.
    fn checking(files: &[&str], digest: &str, job: Option<&str>) -> Value {
        let checked = |file| json!({"file": file, "with": []});
        let files: Vec<_> = files.iter().map(checked).collect();
        let mut review = json!({"findings": [], "digest": digest, "checked": {"l": files}});
        if let Some(job) = job {
            review["job"] = job.into();
        }
        review
    }

    fn coverage(reviews: Value) -> Coverage {
        let mut packet = packet(&[("a", "1"), ("b", "2")], Vec::new());
        packet.task.id = "task_1".into();
        packet.task.job = "job_1".into();
        packet.digest = "now".into();
        packet.reviews = serde_json::from_value(reviews).unwrap();
        Coverage::of(&packet)
    }

    #[test]
    fn a_submitters_word_is_told_apart_and_never_outweighs_the_services_lenses() {
        let brought = checking(&["a", "b"], "now", None);
        assert_eq!(coverage(json!([brought])).claimed, ["a", "b"]);
        let both = coverage(json!([brought, checking(&["a"], "now", Some("job_1"))]));
        assert_eq!(both.unchecked, ["b"]);
        assert!(both.claimed.is_empty() && !both.is_outdated);
    }

    #[test]
    fn a_check_lapses_for_the_file_that_was_edited_and_for_all_of_another_round() {
        let check = checking(&["a", "b"], "then", Some("job_1"));
        assert_eq!(coverage(json!([check])).unchecked, ["a", "b"]);
        let fix = json!({
            "findings": [], "by": "pat", "digest": "then", "result_digest": "now",
            "edits": [{"file": "b", "start": 0, "end": 1, "text": "2"}],
        });
        let fixed = coverage(json!([check, fix]));
        assert_eq!(fixed.unchecked, ["b"]);
        assert!(fixed.is_outdated);
    }
}
