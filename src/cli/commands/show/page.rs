//! `show` for a person: each file, with findings under the words that they are about. Lines are
//! never wrapped or cut, so the output can be searched.

use std::collections::BTreeMap;
use std::io::{Result, Write};
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::worksheet::{self, Cell};
use super::writer::{Style, Writer, shown};
use crate::packet::{FileRole, Finding};
use crate::work::{Document, Intake, Kind, Layout, Position, Section, Spot, Work, column_name};

/// In terminal cells. A longer line would wrap, and leave the marks under the wrong words.
const WIDEST_MARKED_LINE: usize = 100;
/// A text of this many bytes is taken to be too wide, and is not measured.
const LONGEST_MEASURED_TEXT: usize = 1000;

struct Placed<'a> {
    finding: &'a Finding,
    spot: Spot,
}

/// The findings that are not printed yet, by the segment that they go under.
type PlacedFindings<'a> = BTreeMap<Position, Vec<Placed<'a>>>;

/// `unchecked` are the work files that no lens checked.
pub fn write(
    out: &mut impl Write,
    intake: &Intake,
    unchecked: &[&str],
    has_colour: bool,
) -> Result<()> {
    let Intake { order, work, .. } = intake;
    let mut placed = PlacedFindings::new();
    let mut unplaced = Vec::new();
    let mut outside = Vec::new();
    for finding in order.reviews.iter().flat_map(|review| &review.findings) {
        if finding.outside_change {
            outside.push(finding);
        } else if let Some(spot) = finding.at.as_ref().and_then(|at| work.place(at)) {
            let under = work.beside(spot.position()).unwrap_or(spot.position());
            let here = placed.entry(under).or_default();
            here.push(Placed { finding, spot });
        } else {
            unplaced.push(finding);
        }
    }

    let out = &mut Writer { out, has_colour };
    if let Some(title) = &order.title {
        out.line("", Style::Bold, title)?;
        out.blank_line()?;
    }
    for (index, document) in work.documents.iter().enumerate() {
        let mut page = DocumentPage {
            out,
            work,
            index,
            document,
            digits: digits_of_numbers(document),
            placed: &mut placed,
        };
        page.write()?;
    }
    list_findings(out, "Findings with no place in the work", &unplaced)?;
    let title = "Findings outside the change, which flag nothing";
    list_findings(out, title, &outside)?;
    for review in &order.reviews {
        out.review(review)?;
    }
    if !unchecked.is_empty() {
        let line = format!("No lens has checked {}", unchecked.join(", "));
        out.line("", Style::Dim, &line)?;
        out.blank_line()?;
    }
    Ok(())
}

fn list_findings(out: &mut Writer<impl Write>, title: &str, findings: &[&Finding]) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    out.line("", Style::Bold, &format!("{title}: {}", findings.len()))?;
    for finding in findings {
        out.finding("  ", finding, &claimed_place(finding))?;
    }
    out.blank_line()
}

fn claimed_place(finding: &Finding) -> String {
    let Some(at) = &finding.at else {
        return String::new();
    };
    let parts = [
        at.file.clone(),
        at.line.map(|line| format!("line {line}")),
        at.key.clone(),
        finding.quote().map(quoted),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    format!("“{text}”")
}

/// How wide the column of line, row or segment numbers is.
fn digits_of_numbers(document: &Document) -> usize {
    let segments = document.segments.iter();
    let numbers = segments.map(|segment| segment.line.max(segment.row) as usize);
    let largest = numbers.fold(document.len(), usize::max);
    largest.to_string().len().max(3)
}

/// One document's part of the page.
struct DocumentPage<'a, 'f, W> {
    out: &'a mut Writer<W>,
    work: &'a Work,
    /// The document's place in `work`.
    index: usize,
    document: &'a Document,
    digits: usize,
    placed: &'a mut PlacedFindings<'f>,
}

impl<W: Write> DocumentPage<'_, '_, W> {
    fn write(&mut self) -> Result<()> {
        let document = self.document;
        let is_beside_work = (0..document.len()).any(|segment| self.is_beside_work(segment));
        // Of a source, only what does not already stand beside the work is printed.
        let segments: Vec<_> = (0..document.len())
            .filter(|&segment| !is_beside_work || self.is_left_to_print(segment))
            .collect();
        let has_warnings = !document.not_shown.is_empty() || !document.notices.is_empty();
        if is_beside_work && segments.is_empty() && !has_warnings {
            return Ok(());
        }
        let heading = self.heading(is_beside_work);
        self.out.line("── ", Style::Bold, &heading)?;
        self.warnings()?;
        if document.layout == Layout::Diff {
            self.files_of_diff()?;
        }
        if document.layout == Layout::Grid {
            for sheet in &document.sections {
                self.sheet(sheet)?;
            }
        } else {
            for segment in segments {
                self.segment(segment)?;
            }
        }
        self.out.blank_line()
    }

    fn position(&self, segment: usize) -> Position {
        Position {
            document: self.index,
            segment,
        }
    }

    fn is_beside_work(&self, segment: usize) -> bool {
        // A sheet has no room for its source beside it.
        self.document.layout != Layout::Grid && self.work.beside(self.position(segment)).is_some()
    }

    fn is_left_to_print(&self, segment: usize) -> bool {
        let is_unseen = !self.is_beside_work(segment) && !self.document.text(segment).is_empty();
        is_unseen || self.placed.contains_key(&self.position(segment))
    }

    fn heading(&self, is_beside_work: bool) -> String {
        let document = self.document;
        let mut parts = vec![document.name.clone(), document.format().label().into()];
        if let Some(encoding) = document.encoding() {
            parts.push(encoding.into());
        }
        if let Some(source) = document.source {
            let name = &self.work.documents[source].name;
            parts.push(if document.paired {
                format!("beside {name}")
            } else {
                format!("made from {name}, which does not line up with it")
            });
        }
        let remark = match document.role {
            FileRole::Source if is_beside_work => Some("source: what is not beside the work"),
            FileRole::Source => Some("source"),
            FileRole::Reference => Some("reference"),
            FileRole::Work if document.is_empty() && document.not_shown.is_empty() => Some("empty"),
            FileRole::Work => None,
        };
        parts.extend(remark.map(String::from));
        parts.join(" · ")
    }

    fn warnings(&mut self) -> Result<()> {
        for part in &self.document.not_shown {
            let warning = format!("Not shown: {part}");
            self.out.line("! ", Style::Yellow, &warning)?;
        }
        for notice in &self.document.notices {
            self.out.line("! ", Style::Yellow, notice)?;
        }
        Ok(())
    }

    fn files_of_diff(&mut self) -> Result<()> {
        let document = self.document;
        for file in &document.sections {
            if file.name == document.name {
                continue;
            }
            let lines = &document.segments[file.segments.clone()];
            let count = |kind| lines.iter().filter(|line| line.kind == kind).count();
            let added = count(Kind::Added);
            let removed = count(Kind::Removed);
            let mut text = format!("{}  +{added} -{removed}", file.name);
            if let Some(remark) = &file.remark {
                text += &format!(", {remark}");
            }
            self.out.line("   ", Style::Plain, &text)?;
        }
        Ok(())
    }

    /// A segment takes up to three lines: its key, its source and its text. The first is numbered.
    fn segment(&mut self, index: usize) -> Result<()> {
        let document = self.document;
        let text = document.text(index);
        let key = document.key(index);
        let mut lead = self.number(index);
        let margin = " ".repeat(lead.len());
        if let Some(key) = &key {
            let remark = remark_on_key(document.segments[index].kind, text);
            if document.layout == Layout::Strings {
                self.out
                    .line(&lead, Style::Bold, &format!("{key}{remark}"))?;
            } else {
                let field = format!("field {key}{remark}");
                self.out.line(&lead, Style::Dim, &field)?;
            }
            lead.clone_from(&margin);
        }
        let position = self.position(index);
        // A string that is still its source may be untranslated, but a clause that is has simply
        // not changed.
        if let Some(source) = self.work.source_text(position)
            && !source.is_empty()
            && (source != text || document.layout == Layout::Strings)
        {
            self.out
                .line(&format!("{lead}source  "), Style::Dim, source)?;
            lead = format!("{margin}work    ");
        }
        if document.revised && self.work.source_of(position).is_none() && !text.trim().is_empty() {
            lead += "new     ";
        }
        if key.is_none() || !text.is_empty() {
            let style = style_of(document.segments[index].kind);
            self.out.line(&lead, style, text)?;
        }
        match document.note(index) {
            Some(note) => {
                for line in note.lines() {
                    self.out
                        .line(&format!("{margin}note    "), Style::Dim, line)?;
                }
            }
            // Marks make sense only right under their words.
            None => self.mark_quoted_words(index, lead.len())?,
        }
        self.findings_under(index, &margin)
    }

    /// A diff's line has its old number, its new number and its sign.
    fn number(&self, index: usize) -> String {
        let digits = self.digits;
        if self.document.layout != Layout::Diff {
            return format!("{:>digits$}  ", index + 1);
        }
        let segment = &self.document.segments[index];
        let unless_zero = |number: u32| match number {
            0 => String::new(),
            number => number.to_string(),
        };
        let old = unless_zero(segment.row);
        let new = unless_zero(segment.line);
        format!("{old:>digits$} {new:>digits$} {}", sign_of(segment.kind))
    }

    /// `indent` is where the segment's text starts on the line above.
    fn mark_quoted_words(&mut self, index: usize, indent: usize) -> Result<()> {
        let position = self.position(index);
        let Some(findings) = self.placed.get(&position) else {
            return Ok(());
        };
        let text = self.document.text(index);
        if text.len() >= LONGEST_MEASURED_TEXT || shown(text).width() > WIDEST_MARKED_LINE {
            return Ok(());
        }
        let mut marks = Vec::new();
        for Placed { finding, spot } in findings {
            let is_within_segment = spot.position() == position && spot.last == spot.first;
            if is_within_segment && finding.quote().is_some() {
                let start = shown(&text[..spot.start]).width();
                let end = shown(&text[..spot.end]).width().max(start);
                marks.resize(marks.len().max(end), ' ');
                marks[start..end].fill('^');
            }
        }
        if marks.is_empty() {
            return Ok(());
        }
        let marks = String::from_iter(marks);
        self.out.line(&" ".repeat(indent), Style::Red, &marks)
    }

    fn findings_under(&mut self, index: usize, margin: &str) -> Result<()> {
        let findings = self.placed.remove(&self.position(index));
        for Placed { finding, spot } in findings.unwrap_or_default() {
            let mut place = Vec::new();
            if self.document.layout == Layout::Grid {
                place.extend(self.document.key(index).map(String::from));
            }
            if spot.document != self.index {
                place.push("in the source".into());
            }
            place.extend(finding.quote().map(quoted));
            if let Some(covers) = &finding.covers {
                place.push(format!("rows {}", covers.in_words()));
            }
            self.out.finding(margin, finding, &place.join(" "))?;
        }
        Ok(())
    }

    fn sheet(&mut self, sheet: &Section) -> Result<()> {
        if sheet.name != self.document.name {
            if sheet.segments.start > 0 {
                self.out.blank_line()?;
            }
            let heading = match &sheet.remark {
                Some(remark) => format!("Sheet {} ({remark})", sheet.name),
                None => format!("Sheet {}", sheet.name),
            };
            self.out.line("", Style::Bold, &heading)?;
        }
        let margin = " ".repeat(self.digits + 2);
        if let Some(letters) = worksheet::column_letters(sheet) {
            self.out.line(&margin, Style::Dim, &letters)?;
        }
        for row in self.document.rows(sheet) {
            self.row(sheet, row, &margin)?;
        }
        Ok(())
    }

    fn row(&mut self, sheet: &Section, segments: Range<usize>, margin: &str) -> Result<()> {
        let document = self.document;
        let filled = segments
            .clone()
            .filter(|&index| !document.text(index).trim().is_empty());
        let cells = filled.map(|index| Cell {
            column: document.segments[index].column,
            text: shown(document.text(index)),
        });
        let first = &document.segments[segments.start];
        let style = if first.kind == Kind::Heading {
            Style::Bold
        } else {
            Style::Plain
        };
        let number = format!("{:>digits$}  ", first.row, digits = self.digits);
        self.out
            .line(&number, style, &worksheet::row(sheet, cells))?;
        for index in segments {
            if let Some(note) = document.note(index) {
                let cell = &document.segments[index];
                let text = format!("note on {}{}: {note}", column_name(cell.column), cell.row);
                self.out.line(margin, Style::Dim, &text)?;
            }
            self.findings_under(index, margin)?;
        }
        Ok(())
    }
}

fn sign_of(kind: Kind) -> char {
    if kind == Kind::Added {
        '+'
    } else if kind == Kind::Removed {
        '-'
    } else {
        ' '
    }
}

fn style_of(kind: Kind) -> Style {
    match kind {
        Kind::Added => Style::Green,
        Kind::Removed => Style::Red,
        Kind::Heading => Style::Bold,
        Kind::Meta | Kind::Hunk => Style::Dim,
        Kind::Plain | Kind::Missing | Kind::Extra | Kind::Duplicate => Style::Plain,
    }
}

fn remark_on_key(kind: Kind, text: &str) -> &'static str {
    match kind {
        Kind::Missing => "  (missing)",
        Kind::Extra => "  (not in the source)",
        Kind::Duplicate => "  (duplicate)",
        Kind::Plain if text.is_empty() => "  (empty)",
        Kind::Plain | Kind::Added | Kind::Removed | Kind::Heading | Kind::Meta | Kind::Hunk => "",
    }
}
