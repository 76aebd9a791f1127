//! Regions as quotes, and fixes as suggestions.

use std::ops::Range;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::list;
use crate::packet::{Finding, GivenFix, Place, WideFix};
use crate::work::lookup::Joined;
use crate::work::names::Part;
use crate::work::{Document, Format, Kind, Layout, Spot, Work, text};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Region {
    start_line: Option<usize>,
    start_column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
    /// -1 means absent.
    char_offset: Option<i64>,
    char_length: usize,
    byte_offset: Option<i64>,
    byte_length: usize,
    snippet: Snippet,
}

#[derive(Default, Deserialize)]
struct Snippet {
    text: Option<String>,
}

impl Region {
    /// As much of a place as needs no file.
    pub fn lines(&self) -> Place {
        let line = self.start_line.filter(|&line| line > 0);
        Place {
            line,
            end_line: self
                .end_line
                .filter(|&end| line.is_some_and(|line| end > line)),
            ..Place::default()
        }
    }
}

pub struct Fix {
    says: Option<String>,
    /// None if it changes another file too, or is not text.
    replacements: Option<Vec<(Region, String)>>,
}

impl Fix {
    pub fn read(fix: &Value, is_same_file: impl Fn(&Value) -> bool) -> Self {
        let replacement = |replacement: &Value| {
            let (region, inserted) = (
                Region::deserialize(&replacement["deletedRegion"]).ok()?,
                &replacement["insertedContent"],
            );
            inserted["binary"].is_null().then(|| {
                (
                    region,
                    inserted["text"]
                        .as_str()
                        .unwrap_or_default()
                        .replace("\r\n", "\n"),
                )
            })
        };
        let changes = list(&fix["artifactChanges"]);
        let local = !changes.is_empty()
            && changes
                .iter()
                .all(|change| is_same_file(&change["artifactLocation"]));
        let replacements = changes
            .iter()
            .flat_map(|change| list(&change["replacements"]))
            .map(replacement);
        Self {
            says: fix["description"]["text"].as_str().map(Into::into),
            replacements: local.then(|| replacements.collect()).flatten(),
        }
    }
}

/// A line from 1, and a byte in it.
type Point = (usize, usize);

pub struct Regions<'a> {
    work: &'a Work,
    utf16: bool,
    /// For each document, its file's lines, with the characters before each.
    lines: HashMap<usize, Vec<(Range<usize>, usize)>>,
}

impl<'a> Regions<'a> {
    pub fn new(work: &'a Work, utf16: bool) -> Self {
        Self {
            work,
            utf16,
            lines: HashMap::default(),
        }
    }

    /// Sharpens a finding's place from lines to words. A fix that stays inside them becomes `suggest`; a wider one
    /// is kept as `fix`, with a place of its own.
    pub fn locate(
        &mut self,
        finding: &mut Finding,
        part: &Part,
        region: &Region,
        fix: Option<&Fix>,
    ) {
        let (document, utf16) = (&self.work.documents[part.document], self.utf16);
        let Some(at) = &mut finding.at else { return };
        let lines = self
            .lines
            .entry(part.document)
            .or_insert_with(|| file_lines(document, utf16));
        let file = Source {
            document,
            part,
            lines,
            utf16,
        };
        if let (Layout::Diff, Some(line)) = (document.layout, at.line) {
            let last = at
                .end_line
                .map_or(line, |end| end - usize::from(region.end_column == Some(1)));
            let added = |&segment: &u32| document.segments[segment as usize].kind == Kind::Added;
            finding.outside_change = !document
                .on_lines(&part.segments, line, last)
                .iter()
                .any(added);
        }
        let mut wider = fix.and_then(|fix| fix.says.clone()).map(|says| WideFix {
            says: Some(says),
            ..WideFix::default()
        });
        let (points, snippet) = (
            file.points(region),
            region
                .snippet
                .text
                .as_deref()
                .map(str::trim)
                .unwrap_or_default(),
        );
        let window = points.clone().and_then(|points| file.window(&points));
        let agrees = |window: &Window| {
            let (text, snippet) = (&window.joined.text, snippet.replace("\r\n", "\n"));
            text.contains(&snippet) || !text.trim().is_empty() && snippet.contains(text.trim())
        };
        match (points, window) {
            (Some(points), _) if matches!(document.layout, Layout::Strings | Layout::Grid) => {
                at.line = Some(points.start.0);
                *at = file
                    .inside_value(&points)
                    .map_or(at.clone(), |spot| self.work.describe(spot));
            }
            (Some(points), Some(window)) if agrees(&window) => {
                let words = window.words(&points);
                *at = window.place(at, words.clone());
                match fix.and_then(|fix| file.apply(fix, &points)) {
                    Some((window, _, new))
                        if at.quote.is_some() && window.narrowed(&points, &new).is_some() =>
                    {
                        finding.suggest = window.narrowed(&points, &new).map(Into::into);
                    }
                    Some((window, changed, new)) => {
                        let (changed, end) = (window.words_of(changed), window.joined.text.len());
                        let suggest = &new[changed.start..new.len() - (end - changed.end)];
                        let fix = wider.get_or_insert_default();
                        fix.at = Some(window.place(at, changed));
                        fix.suggest = Some(suggest.into());
                    }
                    None => {}
                }
            }
            // The file is not as the tool saw it, so its own words decide.
            _ if !snippet.is_empty() && !finding.outside_change => at.quote = Some(snippet.into()),
            _ => {}
        }
        finding.fix = wider.map(|fix| Box::new(GivenFix::Wide(fix)));
    }
}

fn width(c: char, utf16: bool) -> usize {
    if utf16 { c.len_utf16() } else { 1 }
}

fn file_lines(document: &Document, utf16: bool) -> Vec<(Range<usize>, usize)> {
    let file = if document.format == Format::Diff {
        ""
    } else {
        &document.buffer.file
    };
    let (mut counted, mut before) = (0, 0);
    let line = |line: Range<usize>| {
        before += file[counted..line.start]
            .chars()
            .map(|c| width(c, utf16))
            .sum::<usize>();
        counted = line.start;
        (line, before)
    };
    text::lines(file).map(line).collect()
}

/// A file as the tool saw it, so far as the work has it.
struct Source<'a> {
    document: &'a Document,
    part: &'a Part,
    lines: &'a [(Range<usize>, usize)],
    utf16: bool,
}

impl Source<'_> {
    fn line(&self, number: usize) -> Option<&str> {
        match self.document.format {
            Format::Diff => Some(
                self.document.text(
                    *self
                        .document
                        .on_lines(&self.part.segments, number, number)
                        .first()? as usize,
                ),
            ),
            _ => {
                Some(&self.document.buffer.file[self.lines.get(number.checked_sub(1)?)?.0.clone()])
            }
        }
    }

    /// The point after `count` characters of a line, or its end.
    fn after(&self, line: usize, count: usize) -> Option<Point> {
        let Some(text) = self.line(line) else {
            return (count == 0).then_some((line, 0));
        };
        if text.as_bytes().get(..count).is_some_and(<[u8]>::is_ascii) {
            return Some((line, count));
        }
        let mut seen = 0;
        let reached = text.char_indices().find(|&(_, c)| {
            seen += width(c, self.utf16);
            seen > count
        });
        Some((line, reached.map_or(text.len(), |(at, _)| at)))
    }

    fn points(&self, region: &Region) -> Option<Range<Point>> {
        let offset = |offset: Option<i64>| usize::try_from(offset?).ok();
        let (start, end) = if let Some(line) = region.lines().line {
            let column = |column: Option<usize>, default| {
                column.map_or(default, |column| column.saturating_sub(1))
            };
            let last = region.end_line.unwrap_or(line);
            (
                self.after(line, column(region.start_column, 0))?,
                self.after(last, column(region.end_column, usize::MAX))?,
            )
        } else if let Some(start) = offset(region.char_offset) {
            let point = |count: usize| {
                let line = self.lines.partition_point(|(_, before)| *before <= count);
                self.after(line, count - self.lines.get(line.checked_sub(1)?)?.1)
            };
            (
                point(start)?,
                point(start.checked_add(region.char_length)?)?,
            )
        } else {
            let start =
                offset(region.byte_offset).filter(|_| self.document.encoding().is_none())?;
            let point = |byte: usize| {
                let byte = byte.checked_sub(self.document.charset.mark)?;
                let line = self.lines.partition_point(|(line, _)| line.start <= byte);
                Some((
                    line,
                    self.line(line)?
                        .floor_char_boundary(byte - self.lines[line - 1].0.start),
                ))
            };
            (
                point(start)?,
                point(start.checked_add(region.byte_length)?)?,
            )
        };
        (start <= end).then_some(start..end)
    }

    /// The lines that `points` are on, if the work has all of them.
    fn window(&self, points: &Range<Point>) -> Option<Window> {
        let (first, last) = (points.start.0, points.end.0);
        let segments = self.document.on_lines(&self.part.segments, first, last);
        let whole =
            !segments.is_empty() && segments.len() + usize::from(points.end.1 == 0) > last - first;
        let by_lines = matches!(
            self.document.layout,
            Layout::Prose | Layout::Code | Layout::Diff
        );
        let starts_right = segments.first().is_some_and(|&segment| {
            self.document.segments[segment as usize].line as usize == first
        });
        let joined = || {
            Joined::new(
                self.document,
                segments.iter().map(|&segment| segment as usize),
            )
        };
        (whole && by_lines && starts_right && segments.len() <= last - first + 1).then(|| Window {
            first,
            joined: joined(),
        })
    }

    /// In a table, the words of the value that `points` are inside, if it is written as it reads.
    fn inside_value(&self, points: &Range<Point>) -> Option<Spot> {
        let byte = |(line, at): Point| Some(self.lines.get(line - 1)?.0.start + at);
        let (start, end) = (byte(points.start)?, byte(points.end)?);
        let bounds = |&segment: &u32| {
            let Range {
                start: from,
                end: to,
            } = self.document.segments[segment as usize].text;
            let (from, to, segment) = (from as usize, to as usize, segment as usize);
            // A region may take in the quotes around the value.
            let inside = from <= start + 1 && end <= to + 1 && start < to && from < end;
            inside.then(|| Spot {
                document: self.part.document,
                first: segment,
                start: start.max(from) - from,
                last: segment,
                end: end.min(to) - from,
            })
        };
        self.document
            .on_lines(&self.part.segments, points.start.0, points.start.0)
            .iter()
            .find_map(bounds)
    }

    /// The lines that hold both a finding and its fix, the bytes of them that the fix changes, and their new text.
    fn apply(&self, fix: &Fix, finding: &Range<Point>) -> Option<(Window, Range<usize>, String)> {
        let replacements = fix
            .replacements
            .as_ref()?
            .iter()
            .map(|(region, text)| Some((self.points(region)?, text)));
        let mut replacements: Vec<_> = replacements.collect::<Option<_>>()?;
        replacements.sort_by_key(|(points, _)| (points.start, points.end));
        let changed = replacements.first()?.0.start..replacements.last()?.0.end;
        let window =
            self.window(&(changed.start.min(finding.start)..changed.end.max(finding.end)))?;
        let (mut new, mut copied) = (String::new(), 0);
        for (points, text) in replacements {
            new.extend([
                window.joined.text.get(copied..window.byte(points.start))?,
                text,
            ]);
            copied = window.byte(points.end);
        }
        new += &window.joined.text[copied..];
        let changed = window.byte(changed.start)..copied;
        Some((window, changed, new))
    }
}

/// Lines that follow one another, each with its line feed.
struct Window {
    first: usize,
    joined: Joined,
}

impl Window {
    fn byte(&self, (line, at): Point) -> usize {
        self.joined.start_of(line - self.first) + at
    }

    fn words(&self, points: &Range<Point>) -> Range<usize> {
        self.byte(points.start)..self.byte(points.end)
    }

    /// `bytes`, grown until a quote can name them: to something in place of nothing, and clear of any earlier
    /// match of the same words.
    fn words_of(&self, mut bytes: Range<usize>) -> Range<usize> {
        let (text, line_start) = (
            &self.joined.text,
            bytes.start - self.joined.locate(bytes.start).1,
        );
        if bytes.is_empty() {
            bytes = line_start
                ..text[bytes.end..]
                    .find('\n')
                    .map_or(text.len(), |at| bytes.end + at);
        }
        if self.occurrence(&bytes).is_none() {
            bytes.start = line_start;
        }
        bytes
    }

    fn occurrence(&self, bytes: &Range<usize>) -> Option<usize> {
        let (text, column) = (&self.joined.text, self.joined.locate(bytes.start).1);
        let mut matches = memchr::memmem::find_iter(
            &text.as_bytes()[bytes.start - column..bytes.end],
            &text[bytes.clone()],
        );
        matches.position(|at| at == column).map(|nth| nth + 1)
    }

    /// With no quote if `bytes` are none, or cannot be told from an earlier match that overlaps them.
    fn place(&self, file: &Place, bytes: Range<usize>) -> Place {
        let line = |byte: usize| self.first + self.joined.locate(byte).0;
        let occurrence = self.occurrence(&bytes).filter(|_| !bytes.is_empty());
        Place {
            file: file.file.clone(),
            line: Some(line(bytes.start)),
            end_line: Some(line(bytes.end.saturating_sub(1)))
                .filter(|&end| end > line(bytes.start)),
            quote: occurrence.map(|_| self.joined.text[bytes].into()),
            occurrence: occurrence.filter(|&nth| nth > 1),
            ..Place::default()
        }
    }

    /// What takes the place of the words at `points` in `new`, if nothing else differs.
    fn narrowed<'n>(&self, points: &Range<Point>, new: &'n str) -> Option<&'n str> {
        let (text, words) = (&self.joined.text, self.words(points));
        new.strip_prefix(&text[..words.start])?
            .strip_suffix(&text[words.end..])
    }
}
