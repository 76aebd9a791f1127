//! A file as the tool saw it, so far as the work has it. Of a file in a diff, that is only some lines.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::log::ColumnKind;
use super::region::{Fix, Region};
use super::window::{Point, Window};
use crate::work::model::{Document, Layout, Part, Spot};
use crate::work::text;

/// How many characters of a long line are between two of its marks.
const MARK_DISTANCE: usize = 1024;

/// One line of a file's text.
pub struct FileLine {
    bytes: Range<usize>,
    /// How many characters the file has before it, as the tool counts them.
    characters_before: usize,
}

/// The lines of a document's file. A diff has none, since its own lines are not those that the tool saw.
pub fn file_lines(document: &Document, columns: ColumnKind) -> Vec<FileLine> {
    if document.layout == Layout::Diff {
        return Vec::new();
    }
    let file = &document.buffer.file;
    let mut lines = Vec::new();
    let mut counted = 0;
    let mut characters_before = 0;
    for bytes in text::lines(file) {
        let passed = file[counted..bytes.start].chars();
        characters_before += passed.map(|c| columns.width(c)).sum::<usize>();
        counted = bytes.start;
        lines.push(FileLine {
            bytes,
            characters_before,
        });
    }
    lines
}

/// What is kept of one document's long lines, so that each finding on one does not read all of it again.
#[derive(Default)]
pub struct LongLines {
    /// By the first segment of the line's file, and the line's number.
    marks: HashMap<(usize, usize), Vec<Mark>>,
    /// The window that was last asked for, with its segments.
    window: Option<(Vec<u32>, Rc<Window>)>,
}

/// A place in a line from which its characters can be counted on.
#[derive(Clone, Copy, Default)]
struct Mark {
    byte: usize,
    characters_before: usize,
}

pub struct Source<'a> {
    pub long_lines: &'a RefCell<LongLines>,
    pub document: &'a Document,
    pub part: &'a Part,
    pub lines: &'a [FileLine],
    pub columns: ColumnKind,
}

/// What a fix does to the lines that hold both it and its finding.
pub struct Applied {
    pub before: Rc<Window>,
    /// The bytes of `before` that the fix changes.
    pub changed: Range<usize>,
    pub after: String,
}

impl Source<'_> {
    pub fn segments_on(&self, first: usize, last: usize) -> &[u32] {
        self.document.on_lines(&self.part.segments, first, last)
    }

    fn line(&self, number: usize) -> Option<&str> {
        if self.document.layout == Layout::Diff {
            let segment = *self.segments_on(number, number).first()?;
            return Some(self.document.text(segment as usize));
        }
        let line = self.lines.get(number.checked_sub(1)?)?;
        Some(&self.document.buffer.file[line.bytes.clone()])
    }

    /// Where a region starts and ends.
    pub fn points(&self, region: &Region) -> Option<Range<Point>> {
        let points = if let Some(line) = region.start_line() {
            // Columns count from 1, and a region without them is whole lines.
            let before_start = region
                .start_column
                .map_or(0, |column| column.saturating_sub(1));
            let before_end = region
                .end_column
                .map_or(usize::MAX, |column| column.saturating_sub(1));
            let last_line = region.end_line.unwrap_or(line);
            self.in_line(line, before_start)?..self.in_line(last_line, before_end)?
        } else if let Some(start) = region.char_offset() {
            self.at_character(start)?..self.at_character(start.checked_add(region.char_length)?)?
        } else {
            let start = region.byte_offset()?;
            self.at_byte(start)?..self.at_byte(start.checked_add(region.byte_length)?)?
        };
        (points.start <= points.end).then_some(points)
    }

    /// The point after `count` characters of a line, or at its end if it has fewer.
    fn in_line(&self, line: usize, count: usize) -> Option<Point> {
        let Some(text) = self.line(line) else {
            // A region may end at the very start of a line that the work does not have.
            return (count == 0).then_some(Point { line, byte: 0 });
        };
        let mark = self.mark_before(line, text, count);
        let mut seen = mark.characters_before;
        for (past_mark, c) in text[mark.byte..].char_indices() {
            seen += self.columns.width(c);
            if seen > count {
                let byte = mark.byte + past_mark;
                return Some(Point { line, byte });
            }
        }
        Some(Point {
            line,
            byte: text.len(),
        })
    }

    /// The last mark of a line that has at most `count` characters before it.
    fn mark_before(&self, line: usize, text: &str, count: usize) -> Mark {
        if text.len() <= MARK_DISTANCE {
            return Mark::default();
        }
        let mut long_lines = self.long_lines.borrow_mut();
        let marks = long_lines.marks.entry((self.part.segments.start, line));
        let marks = marks.or_insert_with(|| {
            let mut marks = Vec::new();
            let mut characters_before = 0;
            for (nth, (byte, c)) in text.char_indices().enumerate() {
                if nth % MARK_DISTANCE == 0 {
                    marks.push(Mark {
                        byte,
                        characters_before,
                    });
                }
                characters_before += self.columns.width(c);
            }
            marks
        });
        marks[marks.partition_point(|mark| mark.characters_before <= count) - 1]
    }

    fn at_character(&self, offset: usize) -> Option<Point> {
        let number = self
            .lines
            .partition_point(|line| line.characters_before <= offset);
        let line = self.lines.get(number.checked_sub(1)?)?;
        self.in_line(number, offset - line.characters_before)
    }

    fn at_byte(&self, offset: usize) -> Option<Point> {
        // Only in UTF-8 are the file's bytes those of its text.
        if self.document.encoding().is_some() {
            return None;
        }
        let offset = offset.checked_sub(self.document.charset.mark)?;
        let line = self
            .lines
            .partition_point(|line| line.bytes.start <= offset);
        let text = self.line(line)?;
        let byte = text.floor_char_boundary(offset - self.lines[line - 1].bytes.start);
        Some(Point { line, byte })
    }

    /// The lines that `points` are on, if each is a segment of the work.
    pub fn window(&self, points: &Range<Point>) -> Option<Rc<Window>> {
        if !matches!(
            self.document.layout,
            Layout::Prose | Layout::Code | Layout::Diff
        ) {
            return None;
        }
        let first_line = points.start.line;
        let segments = self.segments_on(first_line, points.end.line);
        let first_segment = &self.document.segments[*segments.first()? as usize];
        let spanned = points.end.line - first_line + 1;
        // The last line need not be there if none of it is taken in.
        let needed = spanned - usize::from(points.end.byte == 0);
        if first_segment.line as usize != first_line
            || !(needed..=spanned).contains(&segments.len())
        {
            return None;
        }
        let last_asked = &mut self.long_lines.borrow_mut().window;
        last_asked.take_if(|(known, _)| known.as_slice() != segments);
        let (_, window) = last_asked.get_or_insert_with(|| {
            let joined = self
                .document
                .join(segments.iter().map(|&segment| segment as usize));
            (segments.to_vec(), Rc::new(Window { first_line, joined }))
        });
        Some(window.clone())
    }

    /// In a table, the words of the value that `points` are inside, if it is written as it reads.
    pub fn inside_value(&self, points: &Range<Point>) -> Option<Spot> {
        let in_file = |point: Point| Some(self.lines.get(point.line - 1)?.bytes.start + point.byte);
        let start = in_file(points.start)?;
        let end = in_file(points.end)?;
        for &segment in self.segments_on(points.start.line, points.start.line) {
            let segment = segment as usize;
            let value = self.document.segments[segment].bytes();
            let overlaps = start < value.end && value.start < end;
            // A region may take in the quotes around the value.
            let stays_inside = value.start <= start + 1 && end <= value.end + 1;
            if overlaps && stays_inside {
                return Some(Spot {
                    document: self.part.document,
                    first: segment,
                    start: start.max(value.start) - value.start,
                    last: segment,
                    end: end.min(value.end) - value.start,
                });
            }
        }
        None
    }

    /// Carries out a fix on a copy of its lines. None if the work lacks some, or its replacements overlap.
    pub fn apply(&self, fix: &Fix, finding: &Range<Point>) -> Option<Applied> {
        let mut replacements = Vec::new();
        for replacement in fix.replacements.as_ref()? {
            replacements.push((self.points(&replacement.region)?, &replacement.text));
        }
        replacements.sort_by_key(|(points, _)| (points.start, points.end));
        let (first, _) = replacements.first()?;
        let (last, _) = replacements.last()?;
        let before = self.window(&(first.start.min(finding.start)..last.end.max(finding.end)))?;
        let mut after = String::new();
        let mut copied = 0;
        for (points, text) in &replacements {
            after += before.text().get(copied..before.byte(points.start))?;
            after += text;
            copied = before.byte(points.end);
        }
        after += &before.text()[copied..];
        let changed = before.byte(first.start)..copied;
        Some(Applied {
            before,
            changed,
            after,
        })
    }
}
