//! One packet as a person reads it: where they are, and what they have decided so far.

mod compare;
mod draft;
mod findings;
mod fixing;
pub mod layout;
mod loaded;
mod recheck;
mod ruling;
mod scroll;
mod search;
mod selection;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use compare::compare;
pub use draft::{Change, Draft, Saved};
pub use findings::{Findings, OWN_LENS, Row};
pub use loaded::{Loaded, Part};
pub use recheck::{Fault, recheck};
pub use scroll::{Cursor, Reveal};
pub use search::{Match, Search, search};
pub use selection::Selection;

use super::colour::Colours;
use crate::packet::{File, Finding, Packet, Reopened, Ruling, apply_edits};
use crate::work::{Document, Layout, Position, Work, column_name};

/// A command's answer: something to tell the person, or why it did nothing.
pub type Answer = Result<Option<String>, String>;

pub struct Reading {
    pub loaded: Arc<Loaded>,
    pub draft: Arc<Draft>,
    /// Each step is the changes that take one command back.
    undo: Vec<(Option<usize>, Vec<Change>)>,
    pub findings: Findings,
    pub cursor: Cursor,
    /// Where the cursor was in each part that it has left.
    left_at: BTreeMap<usize, Cursor>,
    pub folded: bool,
    pub search: Option<Search>,
    pub selection: Option<Selection>,
    pub colours: Colours,
    pub viewport: layout::Viewport,
    /// For a verdict that is being looked at again: who decided what.
    pub closed: Option<String>,
    /// A file is being swapped, so the work on screen is about to change.
    pub replacing: bool,
    /// The draft or the cursor has changed since it was saved.
    pub unsaved: bool,
    /// The draft has.
    pub drafted: bool,
    /// Of the saved draft that it started from.
    pub stamp: String,
    recheck: recheck::Recheck,
}

impl Reading {
    pub fn new(loaded: Loaded, saved: Option<Saved>) -> Self {
        let Saved {
            mut draft,
            cursor,
            left_at,
            current,
            stamp,
        } = saved.unwrap_or_default();
        Arc::make_mut(&mut draft).keep_what_fits(&loaded);
        let mut reading = Self {
            findings: Findings::new(&loaded, &draft),
            cursor: Cursor::start(&loaded, 0),
            left_at,
            loaded: Arc::new(loaded),
            draft,
            undo: Vec::new(),
            folded: false,
            search: None,
            selection: None,
            colours: Colours::default(),
            viewport: layout::Viewport::default(),
            closed: None,
            replacing: false,
            unsaved: false,
            drafted: false,
            stamp,
            recheck: recheck::Recheck::default(),
        };
        reading.recheck.due = reading.draft.changes_work();
        match cursor.filter(|cursor| cursor.fits(&reading.loaded)) {
            Some(cursor) => {
                reading.cursor = cursor;
                reading.findings.current =
                    current.filter(|&current| current < reading.findings.entries.len());
            }
            None => reading.open_first_finding(),
        }
        reading
    }

    /// Reads the packet's files, which can be slow.
    pub fn load(packet: Arc<Packet>, saved: Option<Saved>) -> Self {
        let replaced = |name: &str| saved.as_ref()?.draft.replaced.get(name);
        let mut files: Vec<_> = packet
            .files
            .iter()
            .map(|file| replaced(&file.name).unwrap_or(file).clone())
            .collect();
        // A job may be all input and no file. It is shown as one with nothing in it.
        if files.is_empty() {
            files.push(File {
                read_only: true,
                ..File::new("no files", "")
            });
        }
        let work = Arc::new(Work::read(&files));
        Self::new(Loaded::new(packet, files, work), saved)
    }

    /// A closed task, with its decision in place of a draft.
    pub fn reopen(
        Reopened {
            packet,
            by,
            decision,
        }: Reopened,
    ) -> Self {
        let edited = apply_edits(&packet.files, &decision.edits).unwrap_or_default();
        let changed = edited
            .into_iter()
            .zip(&packet.files)
            .filter(|(after, before)| after != *before);
        let draft = Draft {
            replaced: changed.map(|(file, _)| (file.name.clone(), file)).collect(),
            rulings: decision.rulings,
            own: decision.findings,
            moved: decision.moved,
            note: decision.note.unwrap_or_default(),
            ..Draft::default()
        };
        let done = if decision.attestation.is_some() {
            "signed"
        } else {
            super::text::done(decision.verdict)
        };
        let saved = Saved {
            draft: Arc::new(draft),
            ..Saved::default()
        };
        Self {
            closed: Some(format!("{done} by {by}")),
            ..Self::load(Arc::new(packet), Some(saved))
        }
    }

    /// Takes over from `older`, the same work before the service had its say, keeping what the person did there.
    pub fn succeed(&mut self, older: Self) {
        let has_moved = older.unsaved || older.cursor.top > 0;
        if !older.draft.is_untouched()
            && (self.draft.is_untouched() || older.packet().task.id == self.packet().task.id)
        {
            let files = older.loaded.files.clone();
            self.loaded = Arc::new(Loaded::new(
                self.loaded.packet.clone(),
                files,
                older.loaded.work.clone(),
            ));
            self.draft = older.draft.clone();
            Arc::make_mut(&mut self.draft).keep_what_fits(&self.loaded);
            self.findings = Findings::new(&self.loaded, &self.draft);
            (self.unsaved, self.drafted, self.recheck.due) = (true, true, true);
            self.open_first_finding();
        }
        if has_moved && !older.packet().task.blind && older.cursor.fits(&self.loaded) {
            self.cursor = older.cursor;
            self.viewport.reveal = None;
            self.follow_cursor();
        }
        if Arc::ptr_eq(&self.loaded.work, &older.loaded.work) {
            (self.colours, self.search, self.selection) =
                (older.colours, older.search, older.selection);
        }
        self.left_at.extend(older.left_at);
        self.folded = older.folded;
        self.order(older.findings.in_reading_order);
    }

    pub fn saved(&self) -> Saved {
        Saved {
            draft: self.draft.clone(),
            cursor: Some(self.cursor),
            left_at: self.left_at.clone(),
            current: self.findings.current,
            stamp: String::new(),
        }
    }

    pub fn packet(&self) -> &Packet {
        &self.loaded.packet
    }

    pub fn work(&self) -> &Work {
        &self.loaded.work
    }

    pub fn part(&self) -> &Part {
        &self.loaded.parts[self.cursor.part]
    }

    pub fn document(&self) -> &Document {
        &self.work().documents[self.part().document]
    }

    /// The segment under the cursor. An empty file has none.
    pub fn position(&self) -> Option<Position> {
        let part = self.part();
        (!part.segments.is_empty()).then_some(Position {
            document: part.document,
            segment: self.cursor.segment,
        })
    }

    /// A segment as a person would point at it: a cell's name, or a line's number.
    pub fn place_name(&self, at: Position) -> String {
        let document = &self.work().documents[at.document];
        let segment = &document.segments[at.segment];
        match document.layout {
            Layout::Grid => format!("{}{}", column_name(segment.column), segment.row),
            Layout::Diff => format!(
                "#{}",
                if segment.line > 0 {
                    segment.line
                } else {
                    segment.row
                }
            ),
            _ => format!("#{}", at.segment + 1),
        }
    }

    /// The same, after its file's or sheet's name if that is not the one on screen.
    pub fn full_place_name(&self, at: Position) -> String {
        let document = &self.work().documents[at.document];
        let section = document.section_of(at.segment);
        let is_here = at.document == self.part().document
            && section.is_none_or(|section| section.segments.contains(&self.cursor.segment));
        let path = section.map_or(&document.name, |section| &section.name);
        let name = super::text::head(path.rsplit('/').next().unwrap_or(path), 20);
        if is_here {
            self.place_name(at)
        } else {
            format!("{name} {}", self.place_name(at))
        }
    }

    /// A segment's text, with the person's fixes.
    pub fn text(&self, at: Position) -> Cow<'_, str> {
        self.draft.text(self.work(), at)
    }

    /// Entries count the packet's findings, then the person's own.
    pub fn finding(&self, entry: usize) -> &Finding {
        findings::finding(&self.loaded, &self.draft, entry)
    }

    pub fn is_own(&self, entry: usize) -> bool {
        entry >= self.loaded.given.len()
    }

    pub fn ruling(&self, entry: usize) -> Option<Ruling> {
        let finding = self.finding(entry);
        let carried = finding.dismissed_earlier.then_some(Ruling::Dismissed);
        if self.is_own(entry) || self.loaded.standing.contains(&entry) {
            Some(Ruling::Confirmed)
        } else {
            self.draft.rulings.get(&finding.id).copied().or(carried)
        }
    }

    /// For what is not undone: the note, ticks, and text that is half written.
    pub fn jot(&mut self) -> &mut Draft {
        (self.unsaved, self.drafted) = (true, true);
        Arc::make_mut(&mut self.draft)
    }

    /// Makes `changes` as one step that can be undone.
    pub fn change(&mut self, changes: Vec<Change>) {
        let current = self.findings.current;
        let inverse = self.make(changes);
        self.undo.push((current, inverse));
    }

    /// Whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        let Some((current, changes)) = self.undo.pop() else {
            return false;
        };
        let fixed = changes.iter().find_map(|change| {
            if let Change::Fix(at, _) = change {
                Some(*at)
            } else {
                None
            }
        });
        let was_a_ruling = changes
            .iter()
            .any(|change| matches!(change, Change::Rule(..)));
        self.make(changes);
        match (
            current.filter(|&entry| was_a_ruling && entry < self.findings.entries.len()),
            fixed,
        ) {
            (Some(entry), _) => self.go_to_finding(entry),
            (None, Some(at)) => self.go_to(at, Reveal::at(0, false)),
            (None, None) => {}
        }
        true
    }

    fn make(&mut self, changes: Vec<Change>) -> Vec<Change> {
        let moves_findings = changes.iter().any(Change::moves_findings);
        self.recheck.due |= changes
            .iter()
            .any(|change| matches!(change, Change::Fix(..) | Change::Replace(..)));
        let work = self.loaded.work.clone();
        let draft = Arc::make_mut(&mut self.draft);
        let mut inverse: Vec<_> = changes
            .into_iter()
            .map(|change| change.make(draft, &mut self.loaded))
            .collect();
        inverse.reverse();
        if !Arc::ptr_eq(&work, &self.loaded.work) {
            (self.colours, self.search, self.selection) = Default::default();
            self.cursor = self.cursor.nearest(&self.loaded);
            self.viewport.reveal = Some(Reveal::at(0, false));
        }
        if moves_findings {
            self.findings.rebuild(&self.loaded, &self.draft);
        }
        self.viewport.forget_wraps();
        (self.unsaved, self.drafted) = (true, true);
        inverse
    }
}
