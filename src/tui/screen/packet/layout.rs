//! Where a segment's text goes in the work pane.
//!
//! A block is one segment, or one row of a worksheet, and is known by its first segment.
//! Only the blocks on screen are ever laid out.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::columns::{Columns, Span};
use super::direction::Direction;
use super::list::FindingList;
use crate::reading::{Cursor, Part, Reading};
use crate::tui::glyph;
use crate::tui::text::Tone;
use crate::work::{Document, Kind, Position, Section};

/// The rows of a text of at least this many bytes are remembered.
const LONG_TEXT: usize = 1024;
const WRAPS_KEPT: usize = 512;

/// Remembers where long texts wrap. Texts are known by their address, so any change to them must
/// clear it.
#[derive(Default)]
pub struct Wraps(RefCell<HashMap<WrapKey, Arc<[usize]>>>);

#[derive(PartialEq, Eq, Hash)]
struct WrapKey {
    address: usize,
    length: usize,
    width: usize,
}

impl Wraps {
    /// `original` is the lasting text that `text` was made from.
    fn row_starts(&self, original: &str, text: &str, width: usize) -> Arc<[usize]> {
        if text.len() < LONG_TEXT {
            return glyph::wrap(text, width).into();
        }
        let mut wraps = self.0.borrow_mut();
        if wraps.len() >= WRAPS_KEPT {
            wraps.clear();
        }
        let key = WrapKey {
            address: original.as_ptr().addr(),
            length: text.len(),
            width,
        };
        wraps
            .entry(key)
            .or_insert_with(|| glyph::wrap(text, width).into())
            .clone()
    }
}

/// What there is to lay out, wherever the cursor may be.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub reading: &'a Reading,
    pub list: &'a FindingList,
    pub wraps: &'a Wraps,
}

/// The two texts of a segment's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Source,
    Work,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// The text of a work segment, or of its source.
    Segment(Position, Side),
    /// Something that is said under the cursor's row.
    Remark(Tone),
}

/// One wrapped text within a block.
pub struct TextBox<'a> {
    pub content: Content,
    pub span: Span,
    /// How many of the block's rows are above it.
    pub top: usize,
    pub text: Cow<'a, str>,
    /// The byte at which each of its rows starts.
    pub starts: Arc<[usize]>,
    pub align_right: bool,
}

pub struct Block<'a> {
    pub segments: Range<usize>,
    /// How many segments are folded away above it. If there are any, its first row says so.
    pub hidden: usize,
    pub boxes: Vec<TextBox<'a>>,
    pub height: usize,
}

impl<'a> Block<'a> {
    /// The row at which its text starts.
    pub fn first_row(&self) -> usize {
        usize::from(self.hidden > 0)
    }

    fn add(&mut self, text_box: TextBox<'a>) {
        self.height = self.height.max(text_box.top + text_box.starts.len());
        self.boxes.push(text_box);
    }
}

/// The cursor's part, laid out for one width. The cursor's block is taller for its remarks, so a
/// layout holds only until the cursor moves to another segment.
pub struct PartLayout<'a> {
    scene: Scene<'a>,
    pub part: &'a Part,
    pub document: &'a Document,
    pub columns: Columns,
    cursor_segment: usize,
    is_folded: bool,
}

impl<'a> PartLayout<'a> {
    pub fn new(scene: Scene<'a>, cursor: Cursor, width: usize, is_folded: bool) -> Self {
        let loaded = scene.reading.loaded();
        let part = &loaded.parts[cursor.part];
        Self {
            scene,
            part,
            document: &loaded.work.documents[part.document],
            columns: Columns::new(loaded, part, width, cursor.left),
            cursor_segment: cursor.segment,
            is_folded,
        }
    }

    pub fn worksheet(&self) -> Option<&'a Section> {
        Some(&self.document.sections[self.part.worksheet?])
    }

    pub fn position(&self, segment: usize) -> Position {
        Position {
            document: self.part.document,
            segment,
        }
    }

    /// The segments of the block that holds `segment`.
    pub fn block_of(&self, segment: usize) -> Range<usize> {
        let Some(worksheet) = self.worksheet() else {
            return segment..segment + 1;
        };
        let cells = &self.document.segments[worksheet.segments.clone()];
        let start_of =
            |row| worksheet.segments.start + cells.partition_point(|cell| cell.row < row);
        let row = self.document.segments[segment].row;
        start_of(row)..start_of(row + 1)
    }

    /// The next block that is shown, after or before the one that holds `segment`.
    pub fn neighbour(&self, segment: usize, direction: Direction) -> Option<usize> {
        let block = self.block_of(segment);
        let beyond = match direction {
            Direction::Forward => block.end..self.part.segments.end,
            Direction::Back => self.part.segments.start..block.start,
        };
        self.first_shown(beyond, direction)
    }

    /// The first block that is shown, going through `segments` in this direction.
    pub fn first_shown(&self, segments: Range<usize>, direction: Direction) -> Option<usize> {
        let segment = if self.is_folded && !segments.is_empty() {
            self.first_unfolded(segments, direction)
        } else {
            direction.first_of(segments)
        };
        Some(self.block_of(segment?).start)
    }

    /// A fold leaves in view the cursor's segment, and those with a fix or a shown finding.
    fn first_unfolded(&self, segments: Range<usize>, direction: Direction) -> Option<usize> {
        let Scene { reading, list, .. } = self.scene;
        let document = self.part.document;
        let fixes = reading.draft().fixes.get(&document);
        let fixed = fixes.and_then(|fixes| direction.first_of(fixes.range(segments.clone())));
        let marks = reading.findings().marks(document, &segments).iter();
        let marked = direction.first_of(marks.filter(|mark| list.is_shown(mark.finding)));
        let findings = reading.findings();
        let with_many_rows = findings.with_many_rows(document);
        let shown = with_many_rows.filter(|&finding| list.is_shown(finding));
        let nearest_rows = shown.map(|finding| {
            let runs = findings.get(finding).rows_among(segments.clone());
            direction.first_of(runs.flatten())
        });
        let candidates = [
            fixed.map(|(&segment, _)| segment),
            marked.map(|mark| mark.at.segment),
            segments
                .contains(&self.cursor_segment)
                .then_some(self.cursor_segment),
        ];
        let candidates = candidates.into_iter().chain(nearest_rows).flatten();
        match direction {
            Direction::Forward => candidates.min(),
            Direction::Back => candidates.max(),
        }
    }

    /// Lays out the block that holds `segment`.
    pub fn block(&self, segment: usize) -> Block<'a> {
        let segments = self.block_of(segment);
        let shown_until = match self.neighbour(segment, Direction::Back) {
            Some(before) => self.block_of(before).end,
            None => self.part.segments.start,
        };
        let hidden = segments.start - shown_until;
        let mut block = Block {
            segments,
            hidden,
            boxes: Vec::new(),
            height: usize::from(hidden > 0) + 1,
        };

        let first = self.position(block.segments.start);
        let top = block.first_row();
        match self.worksheet() {
            Some(worksheet) if !self.is_title(worksheet, &block) => {
                self.add_cells(&mut block, worksheet)
            }
            _ => block.add(self.work_box(first, &self.columns.work, top)),
        }
        if let Some(span) = &self.columns.source
            && let Some(source) = self.scene.reading.work().source_text(first)
        {
            block.add(self.text_box(
                Content::Segment(first, Side::Source),
                span,
                top,
                source,
                source.into(),
            ));
        }
        if block.segments.contains(&self.cursor_segment) {
            self.add_remarks(&mut block);
        }
        block
    }

    /// A heading that is alone in its row may run across all of the columns.
    fn is_title(&self, worksheet: &Section, block: &Block) -> bool {
        let first = block.segments.start;
        block.segments.len() == 1
            && self.document.segments[first].kind == Kind::Heading
            && !worksheet.header.contains(&first)
    }

    fn add_cells(&self, block: &mut Block<'a>, worksheet: &Section) {
        let row = &self.document.segments[block.segments.clone()];
        for column in &self.columns.grid {
            let Ok(cell) = row.binary_search_by_key(&column.index, |cell| cell.column as usize)
            else {
                continue;
            };
            let at = self.position(block.segments.start + cell);
            let mut text_box = self.work_box(at, &column.span, block.first_row());
            text_box.align_right = worksheet.columns[column.index].numeric;
            block.add(text_box);
        }
    }

    fn add_remarks(&self, block: &mut Block<'a>) {
        let columns = &self.columns;
        let span = columns.source.as_ref().unwrap_or(&columns.work).start..columns.work.end;
        let mut remark = |label: &str, words: &str, tone| {
            let text = format!("└ {label}{words}").into();
            block.add(self.text_box(Content::Remark(tone), &span, block.height, words, text));
        };

        let reading = self.scene.reading;
        let work = reading.work();
        let at = self.position(self.cursor_segment);
        let note_of = |at: Position| work.documents[at.document].note(at.segment);
        if let Some(note) = note_of(at).or_else(|| note_of(work.source_of(at)?)) {
            remark("note: ", note, Tone::Muted);
        }
        if columns.source.is_none()
            && let Some(source) = work.source_text(at)
        {
            remark("source: ", source, Tone::Muted);
        }
        let kind = self.document.segments[at.segment].kind;
        if kind == Kind::Extra {
            remark("", "the source has no such key", Tone::Warn);
        } else if kind == Kind::Duplicate {
            remark("", "this key is in the file more than once", Tone::Warn);
        }
        if let Some(fix) = reading.draft().fix(at)
            && !fix.was.is_empty()
        {
            remark("was: ", &fix.was, Tone::Muted);
        }
    }

    fn work_box(&self, at: Position, span: &Span, top: usize) -> TextBox<'a> {
        let reading = self.scene.reading;
        self.text_box(
            Content::Segment(at, Side::Work),
            span,
            top,
            reading.work().text(at),
            reading.text(at),
        )
    }

    fn text_box(
        &self,
        content: Content,
        span: &Span,
        top: usize,
        original: &str,
        text: Cow<'a, str>,
    ) -> TextBox<'a> {
        TextBox {
            content,
            span: span.clone(),
            top,
            starts: self
                .scene
                .wraps
                .row_starts(original, &text, span.len().max(1)),
            text,
            align_right: false,
        }
    }
}
