//! Keeping a person's work when another packet takes the place of the one that they were reading.
//!
//! That happens when the service's packet follows the one that `review` painted early, and after a
//! blind first look. The new packet's bytes are always the ones that are shown. What the person did
//! is kept only where it is still about the same words.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use similar::{DiffOp, DiffTag};

use super::compare::align;
use super::draft::{Draft, HalfEdit};
use super::findings::OWN_LENS;
use super::fix::Fix;
use super::fixing::SUGGESTED_WORDING;
use super::loaded::{Loaded, files_to_show};
use super::state::Reading;
use crate::packet::{File, Finding, FindingId, FindingKey, Packet, Place};
use crate::work::{FindingKeys, Position, Spot};

/// How much of a person's work did not fit the new packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dropped {
    /// Rulings on findings that the new packet lacks, and moves of them.
    pub rulings: usize,
    /// Fixes that cannot be made in the new packet. They are kept, as findings.
    pub fixes_as_findings: usize,
    pub half_edits: usize,
    /// Files that they had replaced.
    pub files: usize,
    pub ticks: usize,
    /// Comments whose words have changed. They are kept, with no place.
    pub comment_places: usize,
}

impl Dropped {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Reading {
    /// Takes over what the person did in `older`, on top of any draft that was saved for this
    /// packet.
    pub fn carry_over_from(&mut self, older: &Self) -> Dropped {
        let mut dropped = Dropped::default();
        // A blind task is the same task after its first look, so its saved draft is only an older
        // copy.
        let supersedes = older.packet().task.blind;
        if supersedes || !older.draft().is_untouched() {
            let mut draft = if supersedes {
                Draft::default()
            } else {
                self.draft().clone()
            };
            dropped.files = carry_replaced_files(older, self.packet(), &mut draft);
            let loaded = self.loaded_with(&draft, older.loaded());

            let mut carrier = Carrier {
                older,
                newer: &loaded,
                draft,
                dropped,
                alignments: HashMap::new(),
            };
            carrier.rulings();
            carrier.own_findings();
            carrier.fixes();
            carrier.half_written_text();
            carrier.ticks();
            carrier.note();
            dropped = carrier.dropped;
            let draft = carrier.draft;
            self.restart(loaded, draft);
        }
        for part in (0..older.loaded().parts.len()).filter(|&part| older.is_opened(part)) {
            if let Some(same) = older.loaded().same_part_in(self.loaded(), part) {
                self.mark_opened(same);
            }
        }
        dropped
    }

    /// This packet with the draft's replaced files. Work that has been read already is not read
    /// again.
    fn loaded_with(&self, draft: &Draft, older: &Loaded) -> Arc<Loaded> {
        let packet = self.loaded().packet.clone();
        let files = files_to_show(&packet, &draft.replaced);
        if files == self.loaded().files {
            self.loaded().clone()
        } else if files == older.files {
            Arc::new(Loaded::new(packet, files, older.work.clone()))
        } else {
            Arc::new(Loaded::read(packet, &draft.replaced))
        }
    }
}

fn file_named<'a>(packet: &'a Packet, name: &str) -> Option<&'a File> {
    packet.files.iter().find(|file| file.name == name)
}

/// Returns how many were dropped.
fn carry_replaced_files(older: &Reading, packet: &Packet, draft: &mut Draft) -> usize {
    let mut dropped = 0;
    for (name, file) in &older.draft().replaced {
        let document = packet
            .files
            .iter()
            .position(|new| Some(new) == file_named(older.packet(), name));
        match document {
            Some(document) if packet.editable => {
                draft.fixes.remove(&document);
                draft.replaced.insert(name.clone(), file.clone());
            }
            _ => dropped += 1,
        }
    }
    dropped
}

/// Builds the new packet's draft.
struct Carrier<'a> {
    older: &'a Reading,
    newer: &'a Loaded,
    draft: Draft,
    dropped: Dropped,
    /// For each older document that a place has been followed in, how its segments became the newer
    /// one's.
    alignments: HashMap<usize, Vec<DiffOp>>,
}

impl Carrier<'_> {
    fn rulings(&mut self) {
        let old = self.older.draft();
        if old.rulings.is_empty() && old.moved.is_empty() {
            return;
        }
        let new_ids = same_findings(self.older.loaded(), self.newer);
        for (id, &ruling) in &old.rulings {
            match new_ids.get(id) {
                Some(&new_id) => _ = self.draft.rulings.insert(new_id.clone(), ruling),
                None => self.dropped.rulings += 1,
            }
        }
        for (id, place) in &old.moved {
            match new_ids.get(id).zip(self.follow(place)) {
                Some((&new_id, place)) => _ = self.draft.moved.insert(new_id.clone(), place),
                None => self.dropped.rulings += 1,
            }
        }
    }

    fn own_findings(&mut self) {
        let saved = self.draft.own.clone();
        for finding in &self.older.draft().own {
            let at = finding.at.as_ref().and_then(|place| self.follow(place));
            let lost_its_place = finding.at.is_some() && at.is_none();
            self.dropped.comment_places += usize::from(lost_its_place);
            let mut carried = Finding {
                at,
                ..finding.clone()
            };
            if lost_its_place {
                carried = as_comment(carried, finding.quote().unwrap_or_default());
            }
            if !saved.contains(&carried) {
                self.draft.own.push(carried);
            }
        }
    }

    /// The same words in the newer work, if the segments that hold them have not changed.
    /// Searching for the quote instead could find the same word in another sentence.
    fn follow(&mut self, place: &Place) -> Option<Place> {
        let older = self.older.loaded();
        let Some(spot) = older.work.place(place) else {
            return self
                .newer
                .work
                .place(place)
                .is_none()
                .then(|| place.clone());
        };
        let document = self
            .newer
            .document_named(&older.files[spot.document].name)?;
        let same_spot = Spot { document, ..spot };
        let is_unchanged = older.same_document_in(self.newer, spot.document).is_some();
        if is_unchanged && self.newer.work.place(place) == Some(same_spot) {
            return Some(place.clone());
        }
        let spot = self.follow_spot(spot)?;
        Some(self.newer.work.describe(spot))
    }

    fn follow_spot(&mut self, spot: Spot) -> Option<Spot> {
        let older = self.older.loaded();
        let document = self
            .newer
            .document_named(&older.files[spot.document].name)?;
        let steps = self.alignments.entry(spot.document).or_insert_with(|| {
            align(
                &older.work.documents[spot.document],
                &self.newer.work.documents[document],
            )
        });
        let run = steps.iter().find(|step| {
            let segments = step.old_range();
            step.tag() == DiffTag::Equal
                && segments.contains(&spot.first)
                && segments.contains(&spot.last)
        })?;
        let moved = |segment: usize| segment - run.old_range().start + run.new_range().start;
        Some(Spot {
            document,
            first: moved(spot.first),
            last: moved(spot.last),
            ..spot
        })
    }

    /// The same segment in the newer work, if its text has not changed.
    fn follow_segment(&mut self, at: Position) -> Option<Position> {
        self.same_segment(at).or_else(|| {
            let work = self.older.work();
            // An empty file has no segment to follow.
            work.documents[at.document].segments.get(at.segment)?;
            Some(self.follow_spot(Spot::whole(work, at))?.position())
        })
    }

    fn fixes(&mut self) {
        for (&document, fixes) in &self.older.draft().fixes {
            for (&segment, fix) in fixes {
                let at = Position { document, segment };
                let before = segment.checked_sub(1).and_then(|before| fixes.get(&before));
                // A fix that joins segments is right only as a whole, so it needs the same file.
                let joins = fix.joins_next || before.is_some_and(|before| before.joins_next);
                let followed = if joins {
                    self.same_segment(at)
                } else {
                    self.follow_segment(at)
                };
                match followed {
                    Some(at) if self.can_edit(at.document) => {
                        let fixes = self.draft.fixes.entry(at.document).or_default();
                        fixes.insert(at.segment, fix.clone());
                    }
                    Some(_) | None => self.keep_as_finding(fix, followed),
                }
            }
        }
    }

    /// What the person typed is not lost with the fix that cannot be made.
    fn keep_as_finding(&mut self, fix: &Fix, at: Option<Position>) {
        let work = &self.newer.work;
        let suggestion = Finding {
            lens: OWN_LENS.into(),
            says: SUGGESTED_WORDING.into(),
            suggest: Some(fix.text()),
            at: at.map(|at| work.describe(Spot::whole(work, at))),
            ..Finding::default()
        };
        self.dropped.fixes_as_findings += 1;
        self.draft.own.push(match at {
            Some(_) => suggestion,
            None => as_comment(suggestion, &fix.was),
        });
    }

    fn can_edit(&self, document: usize) -> bool {
        self.newer.packet.editable && self.newer.work.documents[document].editable
    }

    /// The same segment of a file whose bytes have not changed.
    fn same_segment(&self, at: Position) -> Option<Position> {
        let older = self.older.loaded();
        let document = older.same_document_in(self.newer, at.document)?;
        let old = &older.work.documents[at.document];
        let new = &self.newer.work.documents[document];
        // A string table has a segment for each key that only its source has, so a changed source
        // can shift them.
        let is_in_place = old.len() == new.len()
            && (old.is_empty() || old.key(at.segment) == new.key(at.segment));
        is_in_place.then_some(Position { document, ..at })
    }

    fn half_written_text(&mut self) {
        let old = self.older.draft();
        if !old.half_comment.is_empty() {
            self.draft.half_comment.clone_from(&old.half_comment);
        }
        let Some(edit) = &old.half_edit else { return };
        match self.follow_segment(Position {
            document: edit.document,
            segment: edit.segment,
        }) {
            Some(at) => {
                self.draft.half_edit = Some(HalfEdit {
                    document: at.document,
                    segment: at.segment,
                    ..edit.clone()
                })
            }
            None => self.dropped.half_edits += 1,
        }
    }

    fn ticks(&mut self) {
        let ticked = &self.older.draft().ticked;
        if self.older.packet().task.checklist == self.newer.packet.task.checklist {
            self.draft.ticked.extend(ticked);
        } else {
            self.dropped.ticks = ticked.len();
        }
    }

    fn note(&mut self) {
        let typed = &self.older.draft().note;
        let note = &mut self.draft.note;
        if note.contains(typed) {
            return;
        }
        if !note.is_empty() {
            note.push('\n');
        }
        note.push_str(typed);
    }
}

/// A suggestion needs a place. With none, it is said in the finding's words.
fn as_comment(mut finding: Finding, replaced: &str) -> Finding {
    if let Some(suggestion) = finding.suggest.take() {
        finding.says = format!("{}: “{suggestion}” for “{replaced}”", finding.says);
    }
    finding
}

/// For each finding of `older` that `newer` has too, its id there. An id alone says nothing: an
/// early packet numbers its findings by itself.
fn same_findings<'a>(
    older: &'a Loaded,
    newer: &'a Loaded,
) -> HashMap<&'a FindingId, &'a FindingId> {
    let mut unmatched: HashMap<_, VecDeque<_>> = HashMap::new();
    for (key, id) in ruling_keys(newer) {
        unmatched.entry(key).or_default().push_back(id);
    }
    let mut new_ids = HashMap::new();
    for (key, old_id) in ruling_keys(older) {
        if let Some(new_id) = unmatched.get_mut(&key).and_then(VecDeque::pop_front) {
            new_ids.insert(old_id, new_id);
        }
    }
    new_ids
}

/// What a ruling is about.
#[derive(PartialEq, Eq, Hash)]
struct RulingKey<'a> {
    finding: FindingKey,
    /// Confirming an offer merges its text, which its key does not cover.
    offered_text: Option<&'a str>,
}

/// Each finding that takes a ruling, with its id.
fn ruling_keys(loaded: &Loaded) -> Vec<(RulingKey<'_>, &FindingId)> {
    let mut keys = FindingKeys::new(&loaded.work, &loaded.packet.digest);
    let mut all = Vec::new();
    for (index, finding) in loaded.given.iter().enumerate() {
        if loaded.is_standing(index) {
            continue;
        }
        let key = RulingKey {
            finding: keys.identify_at(finding, loaded.spots[index]).key,
            offered_text: if loaded.is_offer(index) {
                finding.suggest.as_deref()
            } else {
                None
            },
        };
        all.push((key, &finding.id));
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::{Ruling, Verdict};
    use crate::reading::samples::{FIRST_LINE, finding, packet, reading};

    fn text(text: &str) -> Reading {
        reading(packet(&[("a.txt", text)], Vec::new()))
    }

    fn comment(reading: &mut Reading, line: usize, quote: &str) {
        let mut comment = finding("", "a.txt", quote);
        comment.at.as_mut().unwrap().line = Some(line);
        reading.add_finding(comment);
    }

    fn edit(reading: &mut Reading, document: usize, text: &str) {
        let at = Position {
            document,
            segment: 0,
        };
        reading.edit(at, text, None, "reviewer".into()).unwrap();
    }

    #[test]
    fn the_new_bytes_are_shown_and_a_comment_does_not_land_on_other_words() {
        let mut older = text("pay 400\nin room 400\n");
        comment(&mut older, 1, "400");
        older.set_note("Check the sum");
        let mut newer = text("pay 900\nin room 400\n");

        let dropped = newer.carry_over_from(&older);
        assert_eq!(newer.text(FIRST_LINE), "pay 900");
        assert_eq!(
            dropped,
            Dropped {
                comment_places: 1,
                ..Dropped::default()
            }
        );
        let decision = newer.decision(Verdict::Flagged).unwrap();
        assert_eq!(decision.findings[0].at, None);
        assert_eq!(decision.note.as_deref(), Some("Check the sum"));
        assert!(decision.edits.is_empty());
    }

    #[test]
    fn a_comment_that_was_saved_too_is_kept_once() {
        let mut older = text("pay 400\n");
        comment(&mut older, 1, "400");
        let mut newer = text("pay 400\n");
        comment(&mut newer, 1, "400");
        newer.carry_over_from(&older);
        assert_eq!(newer.draft().own.len(), 1);
    }

    #[test]
    fn a_comment_follows_its_line() {
        let mut older = text("pay 400\n");
        comment(&mut older, 1, "400");
        let mut newer = text("room 400\npay 400\n");
        assert!(newer.carry_over_from(&older).is_empty());
        assert_eq!(newer.findings().get(0).spot.unwrap().first, 1);
    }

    #[test]
    fn a_ruling_goes_with_its_finding_and_not_with_its_id() {
        let with_findings = |first, second| {
            let findings = vec![
                finding("f1", "a.txt", first),
                finding("f2", "a.txt", second),
            ];
            reading(packet(&[("a.txt", "one two three\n")], findings))
        };
        let mut older = with_findings("one", "two");
        older.rule(&[0], Ruling::Dismissed);
        older.rule(&[1], Ruling::Confirmed);
        let mut newer = with_findings("three", "one");

        assert_eq!(newer.carry_over_from(&older).rulings, 1);
        assert_eq!(newer.ruling(0), None);
        assert_eq!(newer.ruling(1), Some(Ruling::Dismissed));
    }

    #[test]
    fn a_fix_follows_a_line_that_has_not_changed() {
        let mut older = reading(packet(&[("a.txt", "a\n"), ("b.txt", "b\n")], Vec::new()));
        edit(&mut older, 0, "A");
        edit(&mut older, 1, "B");
        let mut newer = reading(packet(
            &[("b.txt", "b\n"), ("a.txt", "more\na\n")],
            Vec::new(),
        ));
        assert!(newer.carry_over_from(&older).is_empty());
        assert_eq!(newer.file(0).unwrap().bytes, "B\n");
        assert_eq!(newer.file(1).unwrap().bytes, "more\nA\n");
    }

    #[test]
    fn a_fix_that_cannot_be_made_is_kept_as_a_finding() {
        let mut older = text("pay 400\n");
        edit(&mut older, 0, "pay 450");
        let mut changed = text("pay 900\n");
        assert_eq!(changed.carry_over_from(&older).fixes_as_findings, 1);
        assert_eq!(changed.file(0).unwrap().bytes, "pay 900\n");
        assert_eq!(
            changed.draft().own[0].says,
            "Suggested wording: “pay 450” for “pay 400”"
        );

        let mut to_sign = packet(&[("a.txt", "pay 400\n")], Vec::new());
        to_sign.editable = false;
        let mut to_sign = reading(to_sign);
        to_sign.carry_over_from(&older);
        let suggestion = &to_sign.draft().own[0];
        assert_eq!(suggestion.suggest.as_deref(), Some("pay 450"));
        assert!(to_sign.findings().get(0).spot.is_some());
    }

    #[test]
    fn a_replaced_file_is_kept_only_over_the_bytes_that_it_replaced() {
        let mut older = reading(packet(&[("a.txt", "a\n"), ("b.txt", "b\n")], Vec::new()));
        older.write(0, "A").unwrap();
        older.write(1, "B").unwrap();
        let mut newer = reading(packet(&[("a.txt", "a\n"), ("b.txt", "new\n")], Vec::new()));

        assert_eq!(newer.carry_over_from(&older).files, 1);
        assert_eq!(newer.file(0).unwrap().bytes, "A\n");
        assert_eq!(newer.file(1).unwrap().bytes, "new\n");
    }

    #[test]
    fn ticks_are_kept_only_for_the_same_checklist() {
        let with_item = |item: &str| {
            let mut packet = packet(&[("a.txt", "a\n")], Vec::new());
            packet.task.checklist = vec![item.into()];
            reading(packet)
        };
        let mut older = with_item("The sums agree");
        older.toggle_tick(0);

        let mut same = with_item("The sums agree");
        assert!(same.carry_over_from(&older).is_empty());
        assert!(same.draft().ticked.contains(&0));
        let mut other = with_item("The client agrees");
        assert_eq!(other.carry_over_from(&older).ticks, 1);
        assert!(other.draft().ticked.is_empty());
    }

    #[test]
    fn a_file_that_changed_has_not_been_opened() {
        let with_last = |text| {
            reading(packet(
                &[("a.txt", "a\n"), ("b.txt", "b\n"), ("c.txt", text)],
                Vec::new(),
            ))
        };
        let mut older = with_last("old\n");
        older.mark_opened(1);
        older.mark_opened(2);
        let mut newer = with_last("new\n");
        newer.carry_over_from(&older);
        assert_eq!(newer.summary().unopened, ["c.txt"]);
    }

    #[test]
    fn a_saved_draft_is_added_to_unless_it_is_a_copy_of_a_blind_one() {
        for (blind, comments) in [(false, 2), (true, 1)] {
            let mut first = packet(&[("a.txt", "pay 400\n")], Vec::new());
            first.task.blind = blind;
            let mut older = reading(first);
            comment(&mut older, 1, "400");
            let mut newer = text("pay 400\n");
            comment(&mut newer, 1, "pay");
            newer.carry_over_from(&older);
            assert_eq!(newer.draft().own.len(), comments);
        }
    }
}
