//! A finding's lasting key: what makes it the same finding in another version of the work.
//!
//! The key is a hash of the finding's lens, its concern, and its words in context. The context is
//! the file, the segment's name if it has one, and the text and source of the segments that the
//! words are in. No line number, id, severity or other segment has a part in it, so the key
//! survives moved lines, edits elsewhere and a new round.
//!
//! Keys are stored in reviews, so what goes into one must not change.
//!
//! Make an [`Identity`] for each finding with [`FindingKeys`]. To ask what became of a finding,
//! collect those of the other version into [`Identities`] and ask for its [`Likeness`].

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

pub use crate::packet::FindingKey;
use crate::packet::{Digest, FileRole, Finding, sha256};
use crate::work::{Document, Layout, Position, Spot, Work};

/// How many hex digits of the hash make a key.
const KEY_DIGITS: usize = 24;

/// Makes the keys of findings on one version of the work.
/// Keep one for all of those findings: it reads each segment once, however many are on it.
pub struct FindingKeys<'a> {
    work: &'a Work,
    digest: &'a Digest,
    /// The hash of the text and source of each run of segments, by its first and last.
    text_hashes: HashMap<(Position, usize), String>,
}

/// All that is needed to recognise a finding in another version of the work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub key: FindingKey,
    /// A hash of the lens, the place, the quote and the concern, without the text around them.
    concern: u64,
    /// A hash of the lens and the place, if anything tells that place from others in its file.
    place: Option<u64>,
}

/// How close a finding comes to any of the findings on another version. Closer is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Unrelated,
    /// The same lens flags this place, but the words there, or what it says of them, have changed.
    /// A place is a named segment such as a string, or else the quoted words or the whole line.
    SamePlace,
    /// The same lens says the same of the same words, but the rest of their segment has changed.
    SameConcern,
    /// The keys are equal. Only this carries a dismissal into another round.
    Same,
}

/// The findings on one version of the work. Collect it from their identities.
#[derive(Clone, Debug, Default)]
pub struct Identities {
    keys: HashSet<FindingKey>,
    concerns: HashSet<u64>,
    places: HashSet<u64>,
}

impl<'a> FindingKeys<'a> {
    /// `digest` is that of the files that `work` was read from.
    pub fn new(work: &'a Work, digest: &'a Digest) -> Self {
        Self {
            work,
            digest,
            text_hashes: HashMap::new(),
        }
    }

    pub fn identify(&mut self, finding: &Finding) -> Identity {
        self.identify_at(finding, self.place(finding))
    }

    /// `identify`, for a caller that has already placed the finding.
    pub fn identify_at(&mut self, finding: &Finding, spot: Option<Spot>) -> Identity {
        let Some(spot) = spot else {
            return self.identify_unplaced(finding);
        };
        let name = self.segment_name(spot.position());
        let key = self.placed_key(finding, spot, name.as_deref());
        let document = &self.work.documents[spot.document];
        let lens_in_file = (finding.lens.as_str(), Some(document.name.as_str()));
        let concern = quick_hash((lens_in_file, name.as_deref(), claim(finding)));
        // In a diff the name is that of a whole changed file, and so is not enough for a place.
        let is_named = name.is_some() && document.layout != Layout::Diff;
        let words = match finding.quote() {
            _ if is_named => None,
            Some(quote) => Some(quote),
            None => Some(self.text_hash(spot.position(), spot.last)),
        };
        let place = Some(quick_hash((lens_in_file, name.as_deref(), words)));
        Identity {
            key,
            concern,
            place,
        }
    }

    /// Each key that a stored review may list this finding under. The first is the one to store.
    ///
    /// Store format 1 named a cell by its address and did not name the files of a diff, so a
    /// finding in either has a second key.
    pub fn stored_keys(&mut self, finding: &Finding) -> Vec<FindingKey> {
        let Some(spot) = self.place(finding) else {
            return vec![self.unplaced_key(finding)];
        };
        let name = self.segment_name(spot.position());
        let mut keys = vec![self.placed_key(finding, spot, name.as_deref())];
        let format_1_name = self.work.documents[spot.document].key(spot.first);
        if format_1_name.as_deref() != name.as_deref() {
            keys.push(self.placed_key(finding, spot, format_1_name.as_deref()));
        }
        keys
    }

    fn place(&self, finding: &Finding) -> Option<Spot> {
        self.work.place(finding.at.as_ref()?)
    }

    fn placed_key(&mut self, finding: &Finding, spot: Spot, name: Option<&str>) -> FindingKey {
        let file = &self.work.documents[spot.document].name;
        // It stands for rows that its own words say nothing of, so any edit makes it another finding.
        if finding.covers.is_some() {
            return key_in_context(finding, json!([file, self.digest]));
        }
        let text = self.text_hash(spot.position(), spot.last);
        key_in_context(finding, json!([file, name, text, spot.start, spot.end]))
    }

    /// A finding with no place is about all of the work, so any edit makes it another finding.
    fn unplaced_key(&self, finding: &Finding) -> FindingKey {
        key_in_context(finding, json!([self.digest, finding.at]))
    }

    /// Goes by where the finding says that it is, since its words cannot be found.
    fn identify_unplaced(&self, finding: &Finding) -> Identity {
        let at = finding.at.as_ref();
        let name = at.and_then(|at| at.key.as_deref());
        let file = at.and_then(|at| at.file.as_deref());
        let lens_in_file = (
            finding.lens.as_str(),
            file.or_else(|| self.only_work_file()),
        );
        let words = if name.is_some() {
            None
        } else {
            finding.quote()
        };
        let has_place = name.is_some() || words.is_some();
        Identity {
            key: self.unplaced_key(finding),
            concern: quick_hash((lens_in_file, name, claim(finding))),
            place: has_place.then(|| quick_hash((lens_in_file, name, words))),
        }
    }

    fn only_work_file(&self) -> Option<&'a str> {
        let documents = self.work.documents.iter();
        let mut work_files = documents.filter(|document| document.role == FileRole::Work);
        match (work_files.next(), work_files.next()) {
            (Some(only), None) => Some(&only.name),
            _ => None,
        }
    }

    /// What a segment is called, in a way that stays when it moves. A line of text has no name.
    fn segment_name(&mut self, at: Position) -> Option<String> {
        let document = &self.work.documents[at.document];
        match document.layout {
            Layout::Prose | Layout::Code | Layout::Strings => {
                document.key(at.segment).map(Into::into)
            }
            Layout::Diff => Some(document.section_of(at.segment)?.name.clone()),
            Layout::Grid => self.cell_name(document, at),
        }
    }

    /// A cell's address changes when a row is added above it, so its row goes by its first cell.
    fn cell_name(&mut self, document: &Document, at: Position) -> Option<String> {
        let sheet = document.section_of(at.segment)?;
        let cell = &document.segments[at.segment];
        let cells = &document.segments[sheet.segments.clone()];
        let first_in_row = Position {
            segment: sheet.segments.start + cells.partition_point(|other| other.row < cell.row),
            ..at
        };
        let row = self.text_hash(first_in_row, first_in_row.segment);
        Some(format!("{}!{}:{row}", sheet.name, cell.column))
    }

    fn text_hash(&mut self, first: Position, last: usize) -> &str {
        let work = self.work;
        self.text_hashes.entry((first, last)).or_insert_with(|| {
            let segments = (first.segment..=last).map(|segment| Position { segment, ..first });
            let texts: Vec<_> = segments
                .map(|at| (work.text(at), work.source_text(at)))
                .collect();
            sha256(json!(texts).to_string().as_bytes())
        })
    }
}

fn key_in_context(finding: &Finding, context: Value) -> FindingKey {
    let parts = json!([finding.lens, concern(finding), context]);
    sha256(parts.to_string().as_bytes())[..KEY_DIGITS].into()
}

/// What the finding says is wrong. A model words that differently each time that it picks a
/// segment, so there the lens alone stands for the concern.
fn concern(finding: &Finding) -> Option<&str> {
    let is_a_models_pick = finding.probability.is_some() && finding.at.is_some();
    (!is_a_models_pick).then_some(&finding.says)
}

/// The quote and the concern. With no quote, even a model's wording is all that there is to go by.
fn claim(finding: &Finding) -> (Option<&str>, Option<&str>) {
    match finding.quote() {
        Some(quote) => (Some(quote), concern(finding)),
        None => (None, Some(&finding.says)),
    }
}

/// For comparisons within this process. It is never stored.
fn quick_hash(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

impl Identities {
    /// How close `finding` comes to the closest of these.
    pub fn likeness(&self, finding: &Identity) -> Likeness {
        let is_flagged = |place| self.places.contains(&place);
        if self.keys.contains(&finding.key) {
            Likeness::Same
        } else if self.concerns.contains(&finding.concern) {
            Likeness::SameConcern
        } else if finding.place.is_some_and(is_flagged) {
            Likeness::SamePlace
        } else {
            Likeness::Unrelated
        }
    }
}

impl FromIterator<Identity> for Identities {
    fn from_iter<I: IntoIterator<Item = Identity>>(identities: I) -> Self {
        let mut all = Self::default();
        for identity in identities {
            all.keys.insert(identity.key);
            all.concerns.insert(identity.concern);
            all.places.extend(identity.place);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::{File, digest};

    fn with_keys<T>(files: &[File], ask: impl FnOnce(&mut FindingKeys) -> T) -> T {
        ask(&mut FindingKeys::new(&Work::read(files), &digest(files)))
    }

    fn finding(at: Value) -> Finding {
        serde_json::from_value(json!({"lens": "tone", "says": "too blunt", "at": at})).unwrap()
    }

    fn identity(name: &str, text: &'static str, finding: &Finding) -> Identity {
        with_keys(&[File::new(name, text)], |keys| keys.identify(finding))
    }

    fn likeness(earlier: Identity, later: Identity) -> Likeness {
        Identities::from_iter([later]).likeness(&earlier)
    }

    #[test]
    fn a_key_survives_moved_lines_and_edits_elsewhere_but_not_an_edit_of_its_line() {
        let earlier = finding(json!({"line": 2, "quote": "No"}));
        let earlier = identity("a.txt", "Hello\nNo refunds\n", &earlier);
        let mut later = finding(json!({"file": "a.txt", "line": 3, "quote": "No"}));
        later.id = "f9".into();
        let after = |text| likeness(earlier.clone(), identity("a.txt", text, &later));
        assert_eq!(after("Title\nGood day\nNo refunds\n"), Likeness::Same);
        assert_eq!(after("Title\nHello\nNo returns\n"), Likeness::SameConcern);
    }

    #[test]
    fn a_string_whose_words_changed_is_the_same_place_for_the_same_lens_alone() {
        let earlier = finding(json!({"key": "bye", "quote": "Weg"}));
        let earlier = identity("de.json", r#"{"bye": "Weg"}"#, &earlier);
        let table = r#"{"hi": "Raus", "bye": "Raus"}"#;
        let after = |later| likeness(earlier.clone(), identity("de.json", table, &later));
        let reworded = finding(json!({"key": "bye", "quote": "Raus"}));
        assert_eq!(after(reworded.clone()), Likeness::SamePlace);

        let other_string = finding(json!({"key": "hi", "quote": "Raus"}));
        assert_eq!(after(other_string), Likeness::Unrelated);
        let other_lens = Finding {
            lens: "terms".into(),
            ..reworded
        };
        assert_eq!(after(other_lens), Likeness::Unrelated);
    }

    #[test]
    fn only_a_model_may_word_the_same_finding_differently() {
        let worded = |says: &str, probability| {
            let finding = Finding {
                says: says.into(),
                probability,
                ..finding(json!({"line": 1}))
            };
            identity("a.txt", "No refunds\n", &finding)
        };
        let by_model = likeness(worded("blunt", Some(0.9)), worded("rude", Some(0.7)));
        assert_eq!(by_model, Likeness::Same);
        let by_program = likeness(worded("blunt", None), worded("rude", None));
        assert_eq!(by_program, Likeness::SamePlace);
    }

    #[test]
    fn a_changed_source_makes_another_finding() {
        let translated = |source: &'static str| {
            let work = File {
                source: Some("en.json".into()),
                ..File::new("de.json", r#"{"bye": "Weg"}"#)
            };
            let finding = finding(json!({"file": "de.json", "key": "bye"}));
            let files = [work, File::new("en.json", source)];
            with_keys(&files, |keys| keys.identify(&finding))
        };
        let earlier = translated(r#"{"bye": "Away"}"#);
        let later = translated(r#"{"bye": "Goodbye"}"#);
        assert_eq!(likeness(earlier, later), Likeness::SameConcern);
    }

    #[test]
    fn a_cell_goes_with_its_row() {
        let cell = |text, key| identity("a.csv", text, &finding(json!({"key": key})));
        let earlier = cell("item,cost\nrent,400\n", "B2");
        let longer = "item,cost\nfood,400\nrent,400\n";
        assert_eq!(earlier.key, cell(longer, "B3").key);
        assert_eq!(likeness(earlier, cell(longer, "B2")), Likeness::Unrelated);
    }

    #[test]
    fn a_finding_with_no_place_is_about_all_of_the_work() {
        let whole = |text| identity("a.txt", text, &finding(Value::Null));
        assert_eq!(likeness(whole("one"), whole("one")), Likeness::Same);
        assert_eq!(likeness(whole("one"), whole("two")), Likeness::SameConcern);
    }

    #[test]
    fn a_long_line_is_read_once_for_all_of_its_findings() {
        const FINDINGS: usize = 50_000;
        let finding = finding(json!({"line": 1, "quote": "word"}));
        with_keys(&[File::new("a.txt", "word ".repeat(FINDINGS))], |keys| {
            let spots = (0..FINDINGS).map(|nth| Spot {
                start: nth * 5,
                end: nth * 5 + 4,
                ..Spot::default()
            });
            let all: Identities = spots
                .map(|spot| keys.identify_at(&finding, Some(spot)))
                .collect();
            assert_eq!(all.keys.len(), FINDINGS);
            assert_eq!(keys.text_hashes.len(), 1);
        });
    }
}
