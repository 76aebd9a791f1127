//! Where a segment's text goes in the work pane. A block is one segment, or one row of a grid.
//! Only the blocks on screen are ever laid out.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Reading, Reveal};
use crate::tui::glyph;
use crate::tui::text::Tone;
use crate::work::{Format, Kind, Layout, Position, Section};

/// The cursor's bar and a finding's sign.
pub const SIGNS: usize = 3;
pub const GAP: usize = 2;
const WIDEST_CELL: usize = 44;
/// Prose is hard to read in longer rows.
const MEASURE: usize = 110;
/// The rows of a longer text are remembered.
const LONG_TEXT: usize = 1024;
const WRAPS_KEPT: usize = 512;

/// A text's address and length, and the width that it was wrapped to.
type WrapKey = (usize, usize, usize);

#[derive(Default)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    /// What must be scrolled into view.
    pub reveal: Option<Reveal>,
    wraps: RefCell<HashMap<WrapKey, Arc<[usize]>>>,
}

impl Viewport {
    /// Texts are known by their address, so this must follow any change to them.
    pub fn forget_wraps(&mut self) {
        self.wraps.get_mut().clear();
    }

    fn wrap(&self, identity: &str, text: &str, width: usize) -> Arc<[usize]> {
        if text.len() < LONG_TEXT {
            return glyph::wrap(text, width).into();
        }
        let mut wraps = self.wraps.borrow_mut();
        if wraps.len() >= WRAPS_KEPT {
            wraps.clear();
        }
        let key = (identity.as_ptr().addr(), text.len(), width);
        wraps
            .entry(key)
            .or_insert_with(|| glyph::wrap(text, width).into())
            .clone()
    }
}

/// Cells from the pane's left edge.
pub type Span = Range<usize>;

/// The columns of the part on screen.
#[derive(Default)]
pub struct Columns {
    /// The digits of a line's number.
    pub digits: usize,
    pub key: Option<Span>,
    pub source: Option<Span>,
    pub work: Span,
    /// In a grid: each column on screen.
    pub cells: Vec<(usize, Span)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Work(Position),
    /// The source of this work segment.
    Source(Position),
    Remark(Tone),
}

pub struct Pane<'a> {
    pub content: Content,
    pub span: Span,
    /// Rows from the block's first.
    pub top: usize,
    pub text: Cow<'a, str>,
    pub starts: Arc<[usize]>,
    pub align_right: bool,
}

pub struct Block<'a> {
    pub segments: Range<usize>,
    /// When folded: how many segments are hidden above it. A row says so.
    pub hidden: usize,
    pub panes: Vec<Pane<'a>>,
    pub height: usize,
}

impl Block<'_> {
    pub fn first_row(&self) -> usize {
        usize::from(self.hidden > 0)
    }
}

impl Reading {
    pub fn sheet(&self) -> Option<&Section> {
        self.part()
            .section
            .map(|section| &self.document().sections[section])
    }

    /// Whether a row names the columns.
    pub fn has_column_names(&self) -> bool {
        self.sheet().is_some()
            || self.document().paired
            || self.document().layout == Layout::Strings
    }

    pub fn columns(&self) -> Columns {
        let (document, width) = (self.document(), self.viewport.width.saturating_sub(1));
        let last = self
            .part()
            .segments
            .end
            .checked_sub(1)
            .and_then(|last| document.segments.get(last));
        let largest = match document.layout {
            Layout::Grid => last.map_or(0, |cell| cell.row as usize),
            Layout::Diff => self.loaded.largest_lines[self.part().document],
            _ => document.len(),
        };
        let digits = (largest.max(10).ilog10() + 1) as usize;
        let numbers = if document.layout == Layout::Diff {
            2 * digits + 2
        } else {
            digits
        };
        let mut left = SIGNS
            + numbers
            + if document.layout == Layout::Diff {
                1
            } else {
                GAP
            };
        let mut columns = Columns {
            digits,
            ..Columns::default()
        };
        let mut take = |cells: usize| (left += cells + GAP, left - cells - GAP..left - GAP).1;
        let room = width.saturating_sub(SIGNS + numbers + GAP);
        let key = self.loaded.key_widths[self.part().document]
            .min(room / if document.paired { 5 } else { 3 });
        columns.key = (key > 0).then(|| take(key));
        let room = room.saturating_sub(if key > 0 { key + GAP } else { 0 });
        columns.source = (document.paired && self.sheet().is_none())
            .then(|| take(room.saturating_sub(GAP) * 12 / 25));
        // A PDF has broken its own lines, and a wide one is a table.
        let right = if document.layout == Layout::Prose && document.format() != Format::Pdf {
            width.min(left + MEASURE)
        } else {
            width
        };
        columns.work = left..right.max(left + 1);
        if let Some(sheet) = self.sheet() {
            columns.cells = cells(sheet, self.cursor.left, &columns.work);
        }
        columns
    }

    /// The segments of the block that holds `segment`.
    pub fn block_of(&self, segment: usize) -> Range<usize> {
        let Some(sheet) = self.sheet() else {
            return segment..segment + 1;
        };
        let cells = &self.document().segments[sheet.segments.clone()];
        let row = self.document().segments[segment].row;
        let end_of = |row| sheet.segments.start + cells.partition_point(|cell| cell.row < row);
        end_of(row)..end_of(row + 1)
    }

    /// The segments that stay in view when folded.
    fn kept(&self, within: Range<usize>, forward: bool) -> Option<usize> {
        fn end(
            mut segments: impl DoubleEndedIterator<Item = usize>,
            forward: bool,
        ) -> Option<usize> {
            if forward {
                segments.next()
            } else {
                segments.next_back()
            }
        }
        if !self.folded || within.is_empty() {
            return end(within, forward);
        }
        let document = self.part().document;
        let fixed = self
            .draft
            .fixes
            .get(&document)
            .and_then(|fixes| end(fixes.range(within.clone()).map(|fix| *fix.0), forward));
        let marked = end(self.findings.marked(document, within.clone()), forward);
        let kept = [
            fixed,
            marked,
            Some(self.cursor.segment).filter(|cursor| within.contains(cursor)),
        ]
        .into_iter()
        .flatten();
        if forward { kept.min() } else { kept.max() }
    }

    /// The first segment of the block after or before the one that holds `segment`.
    pub fn neighbour(&self, segment: usize, forward: bool) -> Option<usize> {
        let (block, part) = (self.block_of(segment), &self.part().segments);
        self.edge(
            if forward {
                block.end..part.end
            } else {
                part.start..block.start
            },
            forward,
        )
    }

    /// The first segment of the first or last block that is shown of `within`.
    pub fn edge(&self, within: Range<usize>, first: bool) -> Option<usize> {
        self.kept(within, first)
            .map(|segment| self.block_of(segment).start)
    }

    pub fn block(&self, columns: &Columns, segment: usize) -> Block<'_> {
        let (document, segments) = (self.document(), self.block_of(segment));
        let shown_before = self
            .neighbour(segment, false)
            .map(|before| self.block_of(before).end);
        let hidden = segments.start - shown_before.unwrap_or(self.part().segments.start);
        let mut block = Block {
            segments: segments.clone(),
            hidden,
            panes: Vec::new(),
            height: usize::from(hidden > 0) + 1,
        };
        let at = |segment| Position {
            document: self.part().document,
            segment,
        };
        let top = block.first_row();
        let is_title =
            segments.len() == 1 && document.segments[segments.start].kind == Kind::Heading;
        match self.sheet() {
            Some(sheet) if !is_title || sheet.header.contains(&segments.start) => {
                let row = &document.segments[segments.clone()];
                for (column, span) in &columns.cells {
                    if let Ok(cell) = row.binary_search_by_key(column, |cell| cell.column as usize)
                    {
                        self.add_work(
                            &mut block,
                            at(segments.start + cell),
                            span,
                            sheet.columns[*column].numeric,
                        );
                    }
                }
            }
            _ => self.add_work(&mut block, at(segments.start), &columns.work, false),
        }
        if let Some((span, source)) = columns
            .source
            .as_ref()
            .zip(self.work().source_text(at(segments.start)))
        {
            self.add(
                &mut block,
                Content::Source(at(segments.start)),
                span,
                top,
                source,
                source.into(),
            );
        }
        if segments.contains(&self.cursor.segment) {
            self.add_remarks(&mut block, columns, at(self.cursor.segment));
        }
        block
    }

    fn add_work<'a>(&'a self, block: &mut Block<'a>, at: Position, span: &Span, align_right: bool) {
        self.add(
            block,
            Content::Work(at),
            span,
            block.first_row(),
            self.work().text(at),
            self.text(at),
        );
        block
            .panes
            .last_mut()
            .into_iter()
            .for_each(|pane| pane.align_right = align_right);
    }

    /// What is said under the current row.
    fn add_remarks<'a>(&'a self, block: &mut Block<'a>, columns: &Columns, at: Position) {
        let source = self.work().source_of(at);
        let note = self
            .document()
            .note(at.segment)
            .or_else(|| self.work().documents[source?.document].note(source?.segment));
        let kind = match self.document().segments[at.segment].kind {
            Kind::Extra => Some("the source has no such key"),
            Kind::Duplicate => Some("this key is in the file more than once"),
            _ => None,
        };
        let remarks = [
            ("note: ", note, Tone::Muted),
            (
                "source: ",
                self.work()
                    .source_text(at)
                    .filter(|_| columns.source.is_none()),
                Tone::Muted,
            ),
            ("", kind, Tone::Warn),
            (
                "was: ",
                self.draft
                    .fix(at)
                    .map(|fix| fix.was.as_str())
                    .filter(|was| !was.is_empty()),
                Tone::Muted,
            ),
        ];
        let span = columns.source.as_ref().unwrap_or(&columns.work).start..columns.work.end;
        for (label, text, tone) in remarks {
            if let Some(text) = text {
                self.add(
                    block,
                    Content::Remark(tone),
                    &span,
                    block.height,
                    text,
                    format!("└ {label}{text}").into(),
                );
            }
        }
    }

    fn add<'a>(
        &self,
        block: &mut Block<'a>,
        content: Content,
        span: &Span,
        top: usize,
        identity: &str,
        text: Cow<'a, str>,
    ) {
        let starts = self.viewport.wrap(identity, &text, span.len().max(1));
        block.height = block.height.max(top + starts.len());
        block.panes.push(Pane {
            content,
            span: span.clone(),
            top,
            text,
            starts,
            align_right: false,
        });
    }
}

/// The first column stays in view, if it leaves room for the others.
fn cells(sheet: &Section, left: usize, room: &Span) -> Vec<(usize, Span)> {
    let (all, widest) = (sheet.columns.len(), WIDEST_CELL.min(room.len() / 2).max(1));
    let width = |column: usize| {
        sheet.columns[column].width.clamp(
            1,
            if column == 0 {
                widest.saturating_sub(GAP).max(1)
            } else {
                widest
            },
        )
    };
    // A table that nearly fits wraps its widest words, so that its labels do not scroll away from its figures.
    let few = 0..all.min(room.len());
    let over = few
        .clone()
        .map(|column| width(column) + GAP)
        .sum::<usize>()
        .saturating_sub(room.len() + GAP);
    let words = few
        .filter(|&column| !sheet.columns[column].numeric)
        .max_by_key(|&column| width(column));
    let narrowed = words.filter(|&column| over <= width(column) / 2);
    let left = if over == 0 || narrowed.is_some() {
        0
    } else {
        left
    };
    let is_frozen = left > 0 && room.len() > 30;
    let mut x = room.start;
    let place = |column: usize| {
        let span = x..x + width(column) - if narrowed == Some(column) { over } else { 0 };
        x = span.end + GAP;
        (span.end <= room.end).then_some((column, span))
    };
    is_frozen
        .then_some(0)
        .into_iter()
        .chain(left..all)
        .map_while(place)
        .collect()
}
