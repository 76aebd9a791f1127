//! `show` for a person: each file, with findings under the words that they are about. Lines are never wrapped or cut,
//! so the output can be searched.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{Result, Write};

use unicode_width::UnicodeWidthStr;

use crate::packet::{FileRole, Finding, Review, Severity};
use crate::printable;
use crate::work::{Document, Intake, Kind, Layout, Position, Section, Spot, Work, column_name};

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";
const YELLOW: &str = "33";
/// Cells. A longer line would wrap, and leave the marks under the wrong words.
const UNDERLINED_WIDTH: usize = 100;
const COLUMN_WIDTH: usize = 48;
/// Wider sheets are listed cell by cell.
const COLUMNS: usize = 64;

struct Page<'a, W> {
    out: W,
    work: &'a Work,
    colour: bool,
    /// Those not yet printed, by the segment that they go under.
    placed: BTreeMap<Position, Vec<(&'a Finding, Spot)>>,
}

pub fn write(
    out: &mut impl Write,
    Intake { order, work, .. }: &Intake,
    colour: bool,
) -> Result<()> {
    let mut page = Page {
        out,
        work,
        colour,
        placed: BTreeMap::new(),
    };
    let (mut unplaced, mut outside) = (Vec::new(), Vec::new());
    for finding in order.reviews.iter().flat_map(|review| &review.findings) {
        match finding.at.as_ref().and_then(|at| work.place(at)) {
            _ if finding.outside_change => outside.push(finding),
            Some(spot) => {
                let under = work.beside(spot.position()).unwrap_or(spot.position());
                page.placed.entry(under).or_default().push((finding, spot));
            }
            None => unplaced.push(finding),
        }
    }
    if let Some(title) = &order.title {
        page.line("", BOLD, title)?;
        writeln!(page.out)?;
    }
    for (index, document) in work.documents.iter().enumerate() {
        page.document(index, document)?;
    }
    for (title, findings) in [
        ("Findings with no place in the work", unplaced),
        ("Findings outside the change, which flag nothing", outside),
    ] {
        if !findings.is_empty() {
            page.line("", BOLD, &format!("{title}: {}", findings.len()))?;
            findings
                .iter()
                .try_for_each(|finding| page.finding("  ", finding, &claimed_place(finding)))?;
            writeln!(page.out)?;
        }
    }
    order
        .reviews
        .iter()
        .try_for_each(|review| page.review(review))
}

/// One line of outside text. Tabs are blanks, so that marks can be set under words.
fn shown(text: &str) -> Cow<'_, str> {
    if text.contains('\t') {
        printable::line(&text.replace('\t', "    "))
            .into_owned()
            .into()
    } else {
        printable::line(text)
    }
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

impl<W: Write> Page<'_, W> {
    /// `lead` is ours, and `text` is not.
    fn line(&mut self, lead: &str, style: &str, text: &str) -> Result<()> {
        match shown(text) {
            text if text.is_empty() => writeln!(self.out, "{}", lead.trim_end()),
            text if self.colour && !style.is_empty() => {
                writeln!(self.out, "{lead}\x1b[{style}m{text}\x1b[m")
            }
            text => writeln!(self.out, "{lead}{text}"),
        }
    }

    fn document(&mut self, index: usize, document: &Document) -> Result<()> {
        let at = |segment| Position {
            document: index,
            segment,
        };
        // Of a source, only what does not already stand beside the work.
        let is_left = |&segment: &usize| {
            self.work.beside(at(segment)).is_none() && !document.text(segment).is_empty()
        };
        let is_beside = (0..document.len()).any(|segment| self.work.beside(at(segment)).is_some());
        let left = (0..document.len()).filter(|segment| {
            !is_beside || is_left(segment) || self.placed.contains_key(&at(*segment))
        });
        let segments: Vec<_> = left.collect();
        if is_beside
            && segments.is_empty()
            && document.not_shown.is_empty()
            && document.notices.is_empty()
        {
            return Ok(());
        }
        self.heading(document, is_beside)?;
        let largest = document
            .segments
            .iter()
            .map(|segment| segment.line.max(segment.row) as usize)
            .max()
            .unwrap_or(0);
        let digits = largest.max(document.len()).to_string().len().max(3);
        if document.layout == Layout::Grid {
            document
                .sections
                .iter()
                .try_for_each(|sheet| self.sheet(index, document, sheet, digits))?;
        } else {
            segments
                .into_iter()
                .try_for_each(|segment| self.segment(at(segment), document, digits))?;
        }
        writeln!(self.out)
    }

    fn heading(&mut self, document: &Document, is_beside: bool) -> Result<()> {
        let mut about = vec![
            document.name.clone(),
            document.format().name().trim_start_matches("a ").into(),
        ];
        about.extend(document.encoding().map(Into::into));
        about.extend(document.source.map(|source| {
            let name = &self.work.documents[source].name;
            if document.paired {
                format!("beside {name}")
            } else {
                format!("made from {name}, which does not line up with it")
            }
        }));
        about.extend(match document.role {
            FileRole::Source if is_beside => Some("source: what is not beside the work".into()),
            FileRole::Source => Some("source".into()),
            FileRole::Reference => Some("reference".into()),
            FileRole::Work => {
                (document.is_empty() && document.not_shown.is_empty()).then(|| "empty".into())
            }
        });
        self.line("── ", BOLD, &about.join(" · "))?;
        document
            .not_shown
            .iter()
            .try_for_each(|part| self.line("! ", YELLOW, &format!("Not shown: {part}")))?;
        document
            .notices
            .iter()
            .try_for_each(|notice| self.line("! ", YELLOW, notice))?;
        let files = document
            .sections
            .iter()
            .filter(|file| document.layout == Layout::Diff && file.name != document.name);
        for file in files {
            let count = |kind| {
                document.segments[file.segments.clone()]
                    .iter()
                    .filter(|line| line.kind == kind)
                    .count()
            };
            let remark = file
                .remark
                .as_ref()
                .map_or(String::new(), |remark| format!(", {remark}"));
            self.line(
                "   ",
                "",
                &format!(
                    "{}  +{} -{}{remark}",
                    file.name,
                    count(Kind::Added),
                    count(Kind::Removed)
                ),
            )?;
        }
        Ok(())
    }

    fn segment(&mut self, at: Position, document: &Document, digits: usize) -> Result<()> {
        let (segment, text) = (&document.segments[at.segment], document.text(at.segment));
        let (sign, style, remark) = match segment.kind {
            Kind::Added => ('+', GREEN, ""),
            Kind::Removed => ('-', RED, ""),
            Kind::Heading => (' ', BOLD, ""),
            Kind::Meta | Kind::Hunk => (' ', DIM, ""),
            Kind::Missing => (' ', "", "  (missing)"),
            Kind::Extra => (' ', "", "  (not in the source)"),
            Kind::Duplicate => (' ', "", "  (duplicate)"),
            Kind::Plain => (' ', "", if text.is_empty() { "  (empty)" } else { "" }),
        };
        let number = |number: u32| {
            if number == 0 {
                String::new()
            } else {
                number.to_string()
            }
        };
        let mut lead = match document.layout {
            Layout::Diff => format!(
                "{:>digits$} {:>digits$} {sign}",
                number(segment.row),
                number(segment.line)
            ),
            _ => format!("{:>digits$}  ", at.segment + 1),
        };
        let blank = " ".repeat(lead.len());
        // A string that is still its source may be untranslated, but a clause that is has simply not changed.
        let tells = |source: &&str| {
            !source.is_empty() && (*source != text || document.layout == Layout::Strings)
        };
        let (key, source) = (
            document.key(at.segment),
            self.work.source_text(at).filter(tells),
        );
        if let Some(key) = &key {
            let (label, style) = if document.layout == Layout::Strings {
                ("", BOLD)
            } else {
                ("field ", DIM)
            };
            self.line(
                &std::mem::replace(&mut lead, blank.clone()),
                style,
                &format!("{label}{key}{remark}"),
            )?;
        }
        if let Some(source) = source {
            self.line(
                &(std::mem::replace(&mut lead, blank.clone()) + "source  "),
                DIM,
                source,
            )?;
            lead += "work    ";
        }
        if document.revised && self.work.source_of(at).is_none() && !text.trim().is_empty() {
            lead += "new     ";
        }
        if key.is_none() || !text.is_empty() {
            self.line(&lead, style, text)?;
        }
        for note in document.note(at.segment).into_iter().flat_map(str::lines) {
            self.line(&format!("{blank}note    "), DIM, note)?;
        }
        self.findings_under(at, &blank, Some(lead.len()))
    }

    /// `indent` is where the segment's text starts, if it is the line just above.
    fn findings_under(&mut self, at: Position, lead: &str, indent: Option<usize>) -> Result<()> {
        let Some(findings) = self.placed.remove(&at) else {
            return Ok(());
        };
        let (document, text) = (&self.work.documents[at.document], self.work.text(at));
        let here = |spot: &Spot| spot.position() == at && spot.last == spot.first;
        let indent = indent.filter(|_| {
            document.note(at.segment).is_none()
                && text.len() < 1000
                && shown(text).width() <= UNDERLINED_WIDTH
        });
        let mut marks = Vec::new();
        for (_, spot) in findings
            .iter()
            .filter(|(finding, spot)| indent.is_some() && here(spot) && finding.quote().is_some())
        {
            let [start, end] = [spot.start, spot.end].map(|byte| shown(&text[..byte]).width());
            marks.resize(marks.len().max(end).max(start), ' ');
            marks[start..end.max(start)].fill('^');
        }
        if let Some(indent) = indent.filter(|_| !marks.is_empty()) {
            self.line(&" ".repeat(indent), RED, &String::from_iter(marks))?;
        }
        for (finding, spot) in findings {
            let cell = document
                .key(at.segment)
                .filter(|_| document.layout == Layout::Grid)
                .map(Into::into);
            let elsewhere = (spot.document != at.document).then(|| "in the source".into());
            let place: Vec<String> = [cell, elsewhere, finding.quote().map(quoted)]
                .into_iter()
                .flatten()
                .collect();
            self.finding(lead, finding, &place.join(" "))?;
        }
        Ok(())
    }

    fn finding(&mut self, lead: &str, finding: &Finding, place: &str) -> Result<()> {
        let (sign, style) = match finding.severity {
            _ if !finding.reaches(Severity::default()) => ('·', ""),
            Severity::High => ('✗', RED),
            _ => ('✗', YELLOW),
        };
        let Finding { id, lens, says, .. } = finding;
        let suppressed = if finding.suppressed {
            ", suppressed"
        } else {
            ""
        };
        let place = if place.is_empty() {
            String::new()
        } else {
            format!(" — {place}")
        };
        self.line(
            lead,
            style,
            &format!(
                "{sign} {}{suppressed} {lens} {id}: {says}{place}",
                finding.severity.name()
            ),
        )?;
        let suggestion = finding.suggest.as_ref().map(|words| {
            if words.is_empty() {
                "deleting it"
            } else {
                words
            }
        });
        let fix = suggestion.or_else(|| finding.wide_fix()?.says.as_deref());
        fix.map_or(Ok(()), |fix| {
            self.line(&format!("{lead}  try: "), GREEN, fix)
        })
    }

    fn sheet(
        &mut self,
        index: usize,
        document: &Document,
        sheet: &Section,
        digits: usize,
    ) -> Result<()> {
        if sheet.name != document.name {
            let remark = sheet
                .remark
                .as_ref()
                .map_or(String::new(), |remark| format!(" ({remark})"));
            self.line(
                if sheet.segments.start > 0 { "\n" } else { "" },
                BOLD,
                &format!("Sheet {}{remark}", sheet.name),
            )?;
        }
        let lay_out = |cells: &mut dyn Iterator<Item = (u32, Cow<str>)>| {
            let (mut row, mut width, mut edge, mut next) = (String::new(), 0, 0, 0);
            for (column, text) in cells {
                if sheet.columns.len() > COLUMNS {
                    row += &format!("{}: {text}  ", column_name(column));
                    continue;
                }
                let room = |column: usize| sheet.columns[column].width.clamp(2, COLUMN_WIDTH);
                edge += (next..column as usize)
                    .map(|passed| room(passed) + 2)
                    .sum::<usize>();
                next = column as usize;
                let start = edge
                    + if sheet.columns[next].numeric {
                        room(next).saturating_sub(text.width())
                    } else {
                        0
                    };
                let gap = start
                    .saturating_sub(width)
                    .max(if row.is_empty() { 0 } else { 2 });
                row.extend(std::iter::repeat_n(' ', gap));
                row += &text;
                width += gap + text.width();
            }
            row
        };
        let blank = " ".repeat(digits + 2);
        if sheet.columns.len() <= COLUMNS {
            self.line(
                &blank,
                DIM,
                &lay_out(
                    &mut (0..sheet.columns.len() as u32).map(|at| (at, column_name(at).into())),
                ),
            )?;
        }
        for segments in document.rows(sheet) {
            let row = &document.segments[segments.clone()];
            let filled = segments
                .clone()
                .zip(row)
                .filter(|(segment, _)| !document.text(*segment).trim().is_empty());
            let text = lay_out(
                &mut filled.map(|(segment, cell)| (cell.column, shown(document.text(segment)))),
            );
            self.line(
                &format!("{:>digits$}  ", row[0].row),
                if row[0].kind == Kind::Heading {
                    BOLD
                } else {
                    ""
                },
                &text,
            )?;
            for (segment, cell) in segments.zip(row) {
                if let Some(note) = document.note(segment) {
                    self.line(
                        &blank,
                        DIM,
                        &format!("note on {}{}: {note}", column_name(cell.column), cell.row),
                    )?;
                }
                self.findings_under(
                    Position {
                        document: index,
                        segment,
                    },
                    &blank,
                    None,
                )?;
            }
        }
        Ok(())
    }

    fn review(&mut self, review: &Review) -> Result<()> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for finding in &review.findings {
            *counts.entry(&finding.lens).or_default() += 1;
        }
        let name = if review.step.is_empty() {
            String::new()
        } else {
            format!(" {}", review.step)
        };
        let verdict = review.verdict.map_or("", |verdict| verdict.name());
        self.line("", BOLD, &format!("Review{name}: {verdict}"))?;
        for lens in &review.lenses {
            let count = counts
                .get(lens.as_str())
                .map_or(String::new(), |count| format!("  {count}"));
            let why = review
                .errors
                .get(lens)
                .map_or(String::new(), |why| format!("  could not tell: {why}"));
            let (sign, style) = match review.signals.get(lens) {
                Some(Some(true)) => ('✗', RED),
                Some(Some(false)) => ('✓', GREEN),
                _ => ('?', YELLOW),
            };
            self.line("  ", style, &format!("{sign} {lens}{count}{why}"))?;
            review
                .cut
                .get(lens)
                .into_iter()
                .flatten()
                .try_for_each(|cut| self.line("    ", DIM, cut))?;
        }
        writeln!(self.out)
    }
}
