//! The state of a reading. Every change to it goes through this file, which keeps the rest of it in
//! step.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::change::Change;
use super::draft::{Draft, HalfEdit};
use super::findings::Findings;
use super::loaded::Loaded;
use super::recheck::{Fault, Recheck, RecheckAnswer, RecheckRequest, RecheckStatus};
use crate::packet::{Decision, File, Finding, Packet, Reopened, Verdict};
use crate::work::{Layout, Position, Work, column_name};

/// A person's work on one packet.
pub struct Reading {
    loaded: Arc<Loaded>,
    /// It is shared with work on other threads, and copied if it changes meanwhile.
    draft: Arc<Draft>,
    findings: Findings,
    /// For each step that was made, the changes that take it back.
    undo: Vec<Vec<Change>>,
    /// The part that the person is in.
    open_part: usize,
    /// The other parts that have been on screen.
    opened: BTreeSet<usize>,
    recheck: Recheck,
    revision: Revision,
    is_unsaved: bool,
}

/// Counts the changes to a reading, so that whatever is worked out from it can tell when it is out
/// of date.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Revision {
    /// Changes to the text of the work.
    pub text: u64,
    /// Changes to which findings there are, or to where they are.
    pub findings: u64,
}

/// What an undo took back.
pub struct Undone {
    pub has_ruling: bool,
    /// One of the segments whose fix it changed.
    pub fixed: Option<Position>,
}

impl Reading {
    pub fn new(loaded: Arc<Loaded>, mut draft: Arc<Draft>) -> Self {
        Arc::make_mut(&mut draft).keep_what_fits(&loaded);
        let mut recheck = Recheck::default();
        recheck.work_changed(&draft);
        Self {
            findings: Findings::new(&loaded, &draft),
            loaded,
            draft,
            undo: Vec::new(),
            open_part: 0,
            opened: BTreeSet::new(),
            recheck,
            revision: Revision::default(),
            is_unsaved: false,
        }
    }

    /// A closed task, with its decision in place of a draft. This reads the files, which can be
    /// slow.
    pub fn reopen(reopened: Reopened) -> Self {
        let draft = Draft::of_decision(&reopened.packet, reopened.decision);
        let loaded = Loaded::read(Arc::new(reopened.packet), &draft.replaced);
        Self {
            // Its fixes have been sent, so it is too late to warn about them.
            recheck: Recheck::default(),
            ..Self::new(Arc::new(loaded), Arc::new(draft))
        }
    }

    pub fn loaded(&self) -> &Arc<Loaded> {
        &self.loaded
    }

    pub fn packet(&self) -> &Packet {
        &self.loaded.packet
    }

    /// The work without the person's fixes.
    pub fn work(&self) -> &Work {
        &self.loaded.work
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// The draft as it is at this moment, for another thread or for the disk.
    pub fn draft_snapshot(&self) -> Arc<Draft> {
        self.draft.clone()
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn finding(&self, index: usize) -> &Finding {
        match self.own_index(index) {
            Some(own) => &self.draft.own[own],
            None => &self.loaded.given[index],
        }
    }

    /// Which of the person's own findings it is, if it is theirs.
    pub(super) fn own_index(&self, finding: usize) -> Option<usize> {
        finding.checked_sub(self.loaded.given.len())
    }

    pub fn is_own(&self, finding: usize) -> bool {
        self.own_index(finding).is_some()
    }

    /// A segment's text, with the person's fix.
    pub fn text(&self, at: Position) -> Cow<'_, str> {
        self.draft.text(self.work(), at)
    }

    /// The bytes of `self.text(at)` that a finding is about.
    pub fn quoted(&self, finding: usize, at: Position) -> Option<Range<usize>> {
        let placed = self.findings.get(finding);
        let spot = placed.spot?;
        if placed.has_row(at) && at != spot.position() {
            return Some(0..self.text(at).len());
        }
        if spot.document != at.document || !(spot.first..=spot.last).contains(&at.segment) {
            return None;
        }
        let bytes = spot.within(at.segment, self.work().text(at).len());
        match self.draft.fix(at) {
            Some(fix) => Some(fix.follow(&bytes)),
            None => Some(bytes),
        }
    }

    /// The rows of a finding that stands for many, without those that the person has fixed.
    pub fn unfixed_rows(&self, finding: usize) -> impl Iterator<Item = Position> {
        let placed = self.findings.get(finding);
        let document = placed.spot.map_or(0, |spot| spot.document);
        let segments = placed.rows_among(0..usize::MAX).flatten();
        segments
            .map(move |segment| Position { document, segment })
            .filter(|&at| self.draft.fix(at).is_none())
    }

    /// A segment as a person would point at it: a cell's name, or a line's number.
    pub fn place_name(&self, at: Position) -> String {
        let document = &self.work().documents[at.document];
        let segment = &document.segments[at.segment];
        match document.layout {
            Layout::Grid => format!("{}{}", column_name(segment.column), segment.row),
            Layout::Diff if segment.line > 0 => format!("#{}", segment.line),
            // A line that a diff removes has only its old number.
            Layout::Diff => format!("#{}", segment.row),
            Layout::Prose | Layout::Code | Layout::Strings => format!("#{}", at.segment + 1),
        }
    }

    /// A document's file, with the person's fixes.
    pub fn file(&self, document: usize) -> Result<File, String> {
        let mut files = self.draft.files(&self.loaded)?;
        Ok(files.swap_remove(document))
    }

    pub fn decision(&self, verdict: Verdict) -> Result<Decision, String> {
        self.draft.decision(&self.loaded, verdict)
    }

    pub fn set_open_part(&mut self, part: usize) {
        self.open_part = part;
    }

    /// Records that a part has been on screen.
    pub fn mark_opened(&mut self, part: usize) {
        self.opened.insert(part);
    }

    pub fn is_opened(&self, part: usize) -> bool {
        part == self.open_part || self.opened.contains(&part)
    }

    /// Whether the draft has changed since it was last saved.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    pub fn mark_saved(&mut self) {
        self.is_unsaved = false;
    }

    pub fn set_note(&mut self, note: &str) {
        self.draft_mut().note = note.into();
    }

    pub fn toggle_tick(&mut self, item: usize) {
        let ticked = &mut self.draft_mut().ticked;
        let was_ticked = ticked.remove(&item);
        if !was_ticked {
            ticked.insert(item);
        }
    }

    pub fn set_half_comment(&mut self, text: &str) {
        self.draft_mut().half_comment = text.into();
    }

    pub fn set_half_edit(&mut self, edit: Option<HalfEdit>) {
        self.draft_mut().half_edit = edit;
    }

    /// For what undo leaves alone: the note, the ticks and half-written text.
    fn draft_mut(&mut self) -> &mut Draft {
        self.is_unsaved = true;
        Arc::make_mut(&mut self.draft)
    }

    /// Starts again from `draft`, which is not yet saved.
    pub(super) fn restart(&mut self, loaded: Arc<Loaded>, draft: Draft) {
        *self = Self {
            open_part: self.open_part,
            opened: std::mem::take(&mut self.opened),
            revision: Revision {
                text: self.revision.text + 1,
                findings: self.revision.findings + 1,
            },
            is_unsaved: true,
            ..Self::new(loaded, Arc::new(draft))
        };
    }

    /// Makes `changes` as one step that can be undone.
    pub(super) fn make_step(&mut self, changes: Vec<Change>) {
        let inverse = self.make(changes);
        self.undo.push(inverse);
    }

    /// How many steps can be undone.
    pub fn steps(&self) -> usize {
        self.undo.len()
    }

    /// Takes back the last step, if there is one.
    pub fn undo(&mut self) -> Option<Undone> {
        let changes = self.undo.pop()?;
        let mut undone = Undone {
            has_ruling: false,
            fixed: None,
        };
        for change in &changes {
            undone.has_ruling |= matches!(change, Change::Rule(..));
            if let Change::Fix(at, _) = change {
                undone.fixed.get_or_insert(*at);
            }
        }
        self.make(changes);
        Some(undone)
    }

    /// Returns the changes that take these back.
    fn make(&mut self, changes: Vec<Change>) -> Vec<Change> {
        let moves_findings = changes.iter().any(Change::moves_findings);
        let changes_text = changes.iter().any(Change::changes_text);

        let draft = Arc::make_mut(&mut self.draft);
        let mut inverse: Vec<_> = changes
            .into_iter()
            .map(|change| change.make(draft, &mut self.loaded))
            .collect();
        inverse.reverse();

        self.is_unsaved = true;
        if moves_findings {
            self.findings = Findings::new(&self.loaded, &self.draft);
            self.revision.findings += 1;
        }
        if changes_text {
            self.recheck.work_changed(&self.draft);
            self.revision.text += 1;
        }
        inverse
    }

    /// The recheck of the person's fixes that should start now, if any.
    pub fn start_recheck(&mut self) -> Option<RecheckRequest> {
        self.recheck.start(&self.loaded, &self.draft)
    }

    /// Returns whether the answer was about the work as it stands. If not, it is dropped.
    pub fn finish_recheck(&mut self, answer: RecheckAnswer) -> bool {
        self.recheck.finish(answer)
    }

    pub fn recheck_status(&self) -> RecheckStatus {
        self.recheck.status()
    }

    pub(super) fn faults(&self) -> &[Fault] {
        self.recheck.faults()
    }
}
