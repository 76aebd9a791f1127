//! What one round of a review step found and decided.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::checked::{Checked, Shortfall};
use super::digest::Digest;
use super::edit::Edit;
use super::finding::{Finding, Ruling};
use super::id::{FindingId, FindingKey, JobId};
use super::wire::{Extra, is_false, take_last_field};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ReviewKind {
    /// It looks for what is wrong, and gives findings.
    #[default]
    Adversarial,
    /// It looks for what could be added, and gives offers.
    Affirmative,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Let the work go on.
    Pass,
    /// Send it back.
    Flagged,
    /// Stop the job.
    Rejected,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Pass, Self::Flagged, Self::Rejected];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Flagged => "flagged",
            Self::Rejected => "rejected",
        }
    }
}

/// One round of one step's review, by lenses or by a person. The maps are by the name of a lens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(remote = "Self")]
pub struct Review {
    #[serde(default)]
    pub step: String,
    /// The step whose work was reviewed.
    #[serde(default)]
    pub of: String,
    #[serde(default)]
    pub kind: ReviewKind,
    /// How many times the step had run before.
    #[serde(default)]
    pub round: u32,
    #[serde(default)]
    pub lenses: Vec<String>,
    pub findings: Vec<Finding>,
    /// True if a finding of the lens reaches the bar. False if the lens saw all of the work and
    /// has no such finding. Null if it could not tell.
    #[serde(default)]
    pub signals: BTreeMap<String, Option<bool>>,
    /// Why a lens could not tell.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub errors: BTreeMap<String, String>,
    /// The version of each lens's definition, by which its statistics are kept.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, String>,
    /// What each lens spent, in US dollars.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub costs: BTreeMap<String, f64>,
    /// The model that answered for each model lens.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub models: BTreeMap<String, String>,
    /// What each lens was not shown in one piece, and where it stopped looking for more.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cut: BTreeMap<String, Vec<String>>,
    /// The sandbox made it up.
    #[serde(default, skip_serializing_if = "is_false")]
    pub simulated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The digest of the files that were reviewed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    /// In an affirmative review, the additions that the lenses offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Offer>,
    /// In a person's review, their name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rulings: BTreeMap<FindingId, Ruling>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// If the review changed the files, their digest afterwards, which the verdict is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_digest: Option<Digest>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    pub extra: Extra,
    // The rest are written after `extra`, and are read from its end: see `deserialize`.
    /// The work files that each lens vouches for having checked, whatever it found in them. A
    /// built-in lens lists those that it compared with something, which may be none. A model or a
    /// program was chosen for the work, so it lists every work file if it finished, and else none.
    /// Findings that come from another tool list nothing.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub checked: Option<BTreeMap<String, Vec<Checked>>>,
    /// The string tables in which `complete` found strings to be missing.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub missing: Option<Vec<Shortfall>>,
    /// In a step's own review, the job. A signature covers the reviews, so this ties it to its job
    /// even where another job has the same files.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub job: Option<JobId>,
    /// In a person's review, the lasting key of each finding that people have dismissed so far.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>)]
    pub dismissed: Option<Vec<FindingKey>>,
}

impl Review {
    pub fn count_merged_offers(&self) -> usize {
        let offers = self.offers.iter();
        offers.filter(|offer| offer.merged == Some(true)).count()
    }

    /// The files that one lens checked.
    pub fn checked_by(&self, lens: &str) -> &[Checked] {
        let files = self.checked.as_ref().and_then(|checked| checked.get(lens));
        files.map_or(&[], Vec::as_slice)
    }

    pub fn shortfalls(&self) -> &[Shortfall] {
        self.missing.as_deref().unwrap_or_default()
    }
}

/// Those of `work_files` that no lens of these reviews checked, in their order. The caller chooses
/// the reviews that are about the present files, and that it trusts.
pub fn unchecked_files<'a, 'r>(
    work_files: impl IntoIterator<Item = &'a str>,
    reviews: impl IntoIterator<Item = &'r Review>,
) -> Vec<&'a str> {
    let by_lens = reviews.into_iter().flat_map(|review| &review.checked);
    let files = by_lens.flat_map(BTreeMap::values).flatten();
    let checked: HashSet<_> = files.map(|checked| checked.file.as_str()).collect();
    let work_files = work_files.into_iter();
    work_files.filter(|file| !checked.contains(file)).collect()
}

impl Serialize for Review {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // `remote = "Self"` derives this as an inherent function.
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Review {
    /// A review that comes with an order may use names such as `job` for ends of its own, and a
    /// kept review must be written again byte for byte. So these fields are taken as ours only in
    /// the shape and the place that we write them. Anywhere else they stay in `extra`.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut review = Self::deserialize(deserializer)?;
        review.dismissed = take_last_field(&mut review.extra, "dismissed");
        review.job = take_last_field(&mut review.extra, "job");
        review.missing = take_last_field(&mut review.extra, "missing");
        review.checked = take_last_field(&mut review.extra, "checked");
        Ok(review)
    }
}

/// One lens's addition to the work.
/// A person rules on it by its `id`, as on a finding, and `confirmed` merges it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Offer {
    pub id: FindingId,
    pub lens: String,
    /// Its author's reason.
    pub says: String,
    pub file: String,
    /// The words to add.
    pub text: String,
    /// The number of the segment that they follow; the file's last if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<usize>,
    /// Whether it goes into the work. Absent until it has been attacked or ruled on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged: Option<bool>,
    /// The objection that kept it out of the work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub objection: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads a review that ends with `fields`, and sees that it is written as it was read.
    fn read_back(fields: &str) -> Review {
        let head = r#""step":"s","of":"","kind":"adversarial","round":0,"lenses":[]"#;
        let json = format!(r#"{{{head},"findings":[],"signals":{{}},{fields}}}"#);
        let review = serde_json::from_str(&json).unwrap();
        assert_eq!(serde_json::to_string(&review).unwrap(), json);
        review
    }

    #[test]
    fn a_kept_reviews_job_and_dismissals_are_typed_and_keep_their_bytes() {
        let review = read_back(r#""by":"pat","job":"job_1","dismissed":["ab","cd"]"#);
        assert_eq!(review.job, Some("job_1".into()));
        assert_eq!(review.dismissed, Some(vec!["ab".into(), "cd".into()]));
        assert!(review.extra.is_empty());
        let review = read_back(r#""job":"job_1","dismissed":[]"#);
        assert_eq!(review.dismissed, Some(Vec::new()));
    }

    #[test]
    fn a_file_is_unchecked_unless_a_lens_lists_it() {
        let checked = r#""checked":{"hidden":[],"terms":[{"file":"de","with":["en"]}]}"#;
        let reviews = [read_back(checked), read_back(r#""checked":true"#)];
        assert_eq!(unchecked_files(["de", "fr"], &reviews), ["fr"]);
    }

    #[test]
    fn another_tools_fields_of_those_names_are_kept_as_they_came() {
        for fields in [
            r#""dismissed":3"#,
            r#""dismissed":null"#,
            r#""dismissed":[{"id":1}],"job":17"#,
            r#""job":"nightly","dismissed":["a"],"own":true"#,
        ] {
            let review = read_back(fields);
            assert_eq!((review.job, review.dismissed), (None, None), "{fields}");
        }
    }
}
