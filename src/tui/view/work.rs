//! The work pane: one renderer for every format, with the findings marked in place.

use std::borrow::Cow;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::canvas::{Canvas, Layer, below, inset, row};
use crate::packet::Ruling;
use crate::tui::app::Hit;
use crate::tui::command::{Command, Keymap};
use crate::tui::glyph;
use crate::tui::reading::Reading;
use crate::tui::reading::layout::{Block, Columns, Content, Pane, SIGNS, Span};
use crate::tui::text::{Text, Tone, count, shape};
use crate::work::{Document, Kind, Layout, Position, Section, column_name};

pub fn draw(reading: &mut Reading, keymap: &Keymap, canvas: &mut Canvas, area: Rect) {
    let body = below(area, u16::from(reading.has_column_names()));
    reading.resize(body.width.into(), body.height.into());
    reading.settle();
    if reading.position().is_none() {
        let says = match reading.can_edit(reading.part().document) {
            _ if reading.document().layout == Layout::Strings => "This file has no keys.".into(),
            true => format!(
                "This file is empty. {} writes in it, and {} opens your editor.",
                keymap.hint(Command::Edit),
                keymap.hint(Command::EditFile)
            ),
            false => "There is no text to show in this file.".into(),
        };
        canvas.paragraph(
            inset(below(area, 1), 3, 1),
            &Text::new(says, Tone::Muted),
            0,
        );
        return;
    }
    let pane = WorkPane {
        reading,
        columns: reading.columns(),
    };
    if reading.has_column_names() {
        pane.column_names(canvas, row(area, 0));
    }
    canvas.frame.scrolls = Some(body);
    let (mut rest, mut skip, mut next) = (body, reading.cursor.top_row, Some(reading.cursor.top));
    while let Some(segment) = next.filter(|_| !rest.is_empty()) {
        let block = reading.block(&pane.columns, segment);
        let height = (block.height - skip).min(rest.height.into()) as u16;
        pane.block(canvas, Rect { height, ..rest }, &block, skip);
        (rest, skip, next) = (below(rest, height), 0, reading.neighbour(segment, true));
        if next.is_none() {
            pane.fold(
                canvas,
                row(rest, 0),
                reading.part().segments.end - block.segments.end,
            );
        }
    }
}

/// The end of `text`, which says more of a key or a path than its start does.
pub fn tail(text: &str, width: usize) -> Cow<'_, str> {
    let mut extra = glyph::width(text).saturating_sub(width);
    if extra == 0 {
        return text.into();
    }
    extra += 1;
    let kept = glyph::glyphs(text, 0..text.len())
        .find(|glyph| (extra == 0, extra = extra.saturating_sub(glyph.width)).0);
    format!("…{}", &text[kept.map_or(text.len(), |glyph| glyph.at)..]).into()
}

/// The value of a form's field, among the words that are printed around it.
fn is_field(document: &Document, segment: usize) -> bool {
    document.layout == Layout::Prose && document.key(segment).is_some()
}

fn cells(area: Rect, span: &Span) -> Rect {
    Rect {
        x: area.x + span.start as u16,
        width: span.len() as u16,
        ..area
    }
    .intersection(area)
}

struct WorkPane<'a> {
    reading: &'a Reading,
    columns: Columns,
}

impl WorkPane<'_> {
    fn column_names(&self, canvas: &mut Canvas, area: Rect) {
        let (reading, columns) = (self.reading, &self.columns);
        if let Some(sheet) = reading.sheet() {
            return self.sheet_header(canvas, area, sheet);
        }
        let source = reading
            .document()
            .source
            .map(|source| reading.work().documents[source].name.as_str());
        let source = format!("source  {}", source.unwrap_or_default());
        for (span, name) in [
            (columns.key.as_ref(), "key"),
            (columns.source.as_ref(), &source),
            (Some(&columns.work), "work"),
        ] {
            span.map(|span| canvas.line(cells(area, span), &Text::new(name, Tone::Muted)));
        }
    }

    /// The columns' letters, or once the header has scrolled away its words.
    fn sheet_header(&self, canvas: &mut Canvas, area: Rect, sheet: &Section) {
        let document = self.reading.document();
        let is_frozen = !sheet.header.is_empty() && self.reading.cursor.top >= sheet.header.end;
        for (column, span) in &self.columns.cells {
            let is_named = |cell: &usize| {
                document.segments[*cell].column as usize == *column
                    && !document.text(*cell).is_empty()
            };
            let name = match sheet
                .header
                .clone()
                .rev()
                .find(is_named)
                .filter(|_| is_frozen)
            {
                Some(cell) => Text::new(document.text(cell), Tone::Strong),
                None => Text::new(column_name(*column as u32), Tone::Muted),
            };
            match sheet.columns[*column].numeric {
                true => drop(canvas.right(cells(area, span), &name)),
                false => drop(canvas.line(cells(area, span), &name)),
            }
        }
        let accent = canvas.theme.tone(Tone::Key);
        if self
            .columns
            .cells
            .iter()
            .zip(0..)
            .any(|((column, _), place)| *column != place)
        {
            canvas.plain(inset(area, 1, 0), "‹", accent);
        }
        if self
            .columns
            .cells
            .last()
            .is_some_and(|(last, _)| last + 1 < sheet.columns.len())
        {
            canvas.plain(inset(area, area.width - 1, 0), "›", accent);
        }
    }

    fn fold(&self, canvas: &mut Canvas, area: Rect, hidden: usize) {
        if hidden > 0 {
            let noun = if self.reading.sheet().is_some() {
                "cell"
            } else {
                "segment"
            };
            canvas.line(
                inset(area, SIGNS as u16, 0),
                &Text::new(format!("⋯ {}", count(hidden, noun)), Tone::Muted),
            );
        }
    }

    /// Draws the block's rows from `skip` on, as far as `area` goes.
    fn block(&self, canvas: &mut Canvas, area: Rect, block: &Block, skip: usize) {
        let (reading, document) = (self.reading, self.reading.document());
        let at = Position {
            document: reading.part().document,
            segment: block.segments.start,
        };
        let (kind, is_current) = (
            document.segments[at.segment].kind,
            block.segments.contains(&reading.cursor.segment),
        );
        if skip == 0 {
            self.fold(canvas, row(area, 0), block.hidden);
        }
        let body = below(area, block.first_row().saturating_sub(skip) as u16);
        match kind {
            Kind::Added | Kind::Removed => canvas.fill(
                inset(body, 1, 0),
                canvas.theme.changed_line(kind == Kind::Added),
            ),
            Kind::Heading if document.layout == Layout::Diff => {
                canvas.fill(inset(body, 1, 0), canvas.theme.cursor_row())
            }
            _ => {}
        }
        if is_current {
            // A diff's rows have tints of their own.
            canvas.cursor_bar(body, document.layout != Layout::Diff);
        }
        canvas.hit(body, Hit::Segment(at));
        if skip <= block.first_row() {
            self.gutter(canvas, row(body, 0), block, at, is_current);
        }
        for pane in &block.panes {
            self.pane(canvas, area, pane, skip);
        }
    }

    fn gutter(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        block: &Block,
        at: Position,
        is_current: bool,
    ) {
        let (reading, document, digits) =
            (self.reading, self.reading.document(), self.columns.digits);
        let segment = &document.segments[at.segment];
        let found = reading.findings.on(at.document, block.segments.clone());
        let worst = found.map(|entry| {
            (
                reading.ruling(entry),
                reading.findings.entries[entry].severity,
            )
        });
        let worst = worst.max_by_key(|(ruling, severity)| {
            (
                ruling.is_none(),
                *ruling == Some(Ruling::Confirmed),
                *severity,
            )
        });
        let is_fixed = reading
            .draft
            .fixes
            .get(&at.document)
            .is_some_and(|fixes| fixes.range(block.segments.clone()).next().is_some());
        let has_note = |segment| document.note(segment).is_some();
        let (sign, tone) = match (worst, segment.kind) {
            (Some((None, severity)), _) => (shape(severity), severity.into()),
            _ if is_fixed => ("✎", Tone::Good),
            (Some((Some(Ruling::Confirmed), severity)), _) => (shape(severity), severity.into()),
            (Some(_), _) => ("·", Tone::Muted),
            (None, Kind::Missing | Kind::Extra | Kind::Duplicate) => ("!", Tone::Warn),
            (None, _) if is_field(document, at.segment) => ("=", Tone::Type),
            // Most strings have a note, and a sign on each would hide those that matter.
            (None, _)
                if document.layout != Layout::Strings && block.segments.clone().any(has_note) =>
            {
                ("*", Tone::Keyword)
            }
            (None, _) => ("", Tone::Plain),
        };
        canvas.plain(inset(area, 1, 0), sign, canvas.theme.tone(tone));
        let side = |line: u32| {
            if line > 0 {
                line.to_string()
            } else {
                String::new()
            }
        };
        let number = match document.layout {
            Layout::Diff if matches!(segment.kind, Kind::Heading | Kind::Meta | Kind::Hunk) => {
                String::new()
            }
            Layout::Diff => format!(
                "{:>digits$} {:>digits$}",
                side(segment.row),
                side(segment.line)
            ),
            Layout::Grid => format!("{:>digits$}", segment.row),
            _ => format!("{:>digits$}", at.segment + 1),
        };
        canvas.plain(
            inset(area, SIGNS as u16, 0),
            &number,
            canvas.theme.tone(if is_current {
                Tone::Accent
            } else {
                Tone::Muted
            }),
        );
        if let Kind::Added | Kind::Removed = segment.kind {
            let (sign, tone) = if segment.kind == Kind::Added {
                ("+", Tone::Good)
            } else {
                ("-", Tone::Bad)
            };
            canvas.plain(
                inset(area, self.columns.work.start as u16 - 1, 0),
                sign,
                canvas.theme.tone(tone),
            );
        }
        if let Some((span, key)) = self.columns.key.as_ref().zip(document.key(at.segment)) {
            let is_sought = reading
                .search
                .as_ref()
                .is_some_and(|search| search.pattern.is_match(&key));
            let style = canvas.theme.tone(if is_sought {
                Tone::Keyword
            } else {
                Tone::Muted
            });
            canvas.plain(
                cells(area, span),
                &tail(
                    &key[key.floor_char_boundary(key.len().saturating_sub(400))..],
                    span.len(),
                ),
                style,
            );
        }
    }

    fn pane(&self, canvas: &mut Canvas, area: Rect, pane: &Pane, skip: usize) {
        let reading = self.reading;
        let first = skip.saturating_sub(pane.top);
        let area = cells(
            below(
                area,
                pane.top.saturating_sub(skip).min(area.height.into()) as u16,
            ),
            &pane.span,
        );
        let rows = (first..pane.starts.len()).zip(0..area.height);
        let Some((last, _)) = rows.clone().next_back() else {
            return;
        };
        let seen = pane.starts[first]..glyph::row(&pane.text, &pane.starts, last).end;
        let mut layers = match pane.content {
            Content::Remark(tone) => vec![(0..usize::MAX, canvas.theme.tone(tone))],
            Content::Source(at) => {
                let marks = reading
                    .work()
                    .source_of(at)
                    .map(|source| self.marks(canvas, source))
                    .unwrap_or_default();
                let dropped = reading
                    .colours
                    .get(at.document, at.segment)
                    .into_iter()
                    .flat_map(|inks| &inks.dropped);
                dropped
                    .map(|range| (range.clone(), canvas.theme.changed_words(false)))
                    .chain(marks)
                    .chain(
                        reading
                            .selected(at, true)
                            .map(|bytes| (bytes, canvas.theme.selection())),
                    )
                    .collect()
            }
            Content::Work(at) => {
                if reading.sheet().is_some() {
                    canvas.hit(
                        Rect {
                            height: rows.len() as u16,
                            ..area
                        },
                        Hit::Segment(at),
                    );
                    if reading.position() == Some(at) {
                        canvas.fill(
                            Rect {
                                height: rows.len() as u16,
                                ..area
                            },
                            canvas.theme.selection(),
                        );
                    }
                }
                if pane.text.is_empty() {
                    self.nothing(canvas, row(area, 0), at);
                }
                self.inks(canvas, at)
            }
        };
        if let Some(search) = &reading.search {
            // From a little before the rows on screen, for a match that runs into them.
            let from = pane
                .text
                .floor_char_boundary(seen.start.saturating_sub(4 * search.query.len()));
            let to = pane
                .text
                .ceil_char_boundary(seen.end + 4 * search.query.len());
            let found = search.pattern.find_iter(&pane.text[from..to]);
            layers.extend(found.map(|found| {
                (
                    from + found.start()..from + found.end(),
                    canvas.theme.found(),
                )
            }));
        }
        layers.retain(|(range, _)| range.start < seen.end && seen.start < range.end);
        for (index, y) in rows {
            let bytes = glyph::row(&pane.text, &pane.starts, index);
            let spare = if pane.align_right {
                pane.span
                    .len()
                    .saturating_sub(glyph::width(&pane.text[bytes.clone()]))
            } else {
                0
            };
            canvas.write(
                inset(row(area, y), spare as u16, 0),
                &pane.text,
                bytes,
                &layers,
            );
        }
    }

    /// Says why a segment has no text, where that is not plain to see.
    fn nothing(&self, canvas: &mut Canvas, area: Rect, at: Position) {
        let document = self.reading.document();
        let (says, tone) = match self.reading.draft.fix(at) {
            Some(_) => ("(removed)", Tone::Good),
            None if document.segments[at.segment].kind == Kind::Missing => {
                ("(missing)", Tone::Warn)
            }
            None if document.layout == Layout::Strings => ("(empty)", Tone::Warn),
            None => return,
        };
        canvas.plain(area, says, canvas.theme.tone(tone));
    }

    fn inks(&self, canvas: &Canvas, at: Position) -> Vec<Layer> {
        let (reading, document, theme) = (self.reading, self.reading.document(), &canvas.theme);
        let kind = document.segments[at.segment].kind;
        let tone = match kind {
            Kind::Heading => Some(Tone::Strong),
            Kind::Meta => Some(Tone::Muted),
            Kind::Hunk => Some(Tone::Accent),
            _ => is_field(document, at.segment).then_some(Tone::Type),
        };
        let mut layers = Vec::from_iter(tone.map(|tone| (0..usize::MAX, theme.tone(tone))));
        let fix = reading.draft.fix(at);
        if let Some(inks) = reading
            .colours
            .get(at.document, at.segment)
            .filter(|_| fix.is_none())
        {
            layers.extend(
                inks.changed
                    .iter()
                    .map(|range| (range.clone(), theme.changed_words(kind != Kind::Removed))),
            );
            layers.extend(
                inks.syntax
                    .iter()
                    .map(|(range, tone)| (range.clone(), theme.tone(*tone))),
            );
        }
        let tracked = document.tracked(at.segment).iter();
        layers.extend(tracked.map(|change| {
            (
                change.range.clone(),
                theme.tone(if change.inserted {
                    Tone::Inserted
                } else {
                    Tone::Deleted
                }),
            )
        }));
        layers.extend(self.marks(canvas, at));
        let inserted = fix.into_iter().flat_map(|fix| fix.inserted());
        layers.extend(
            inserted.map(|range| (range, Style::reset().patch(theme.tone(Tone::Inserted)))),
        );
        layers.extend(
            reading
                .selected(at, false)
                .map(|bytes| (bytes, theme.selection())),
        );
        layers
    }

    /// The quoted words, with the worse findings over the lesser and the current one over all.
    fn marks(&self, canvas: &Canvas, at: Position) -> Vec<Layer> {
        let reading = self.reading;
        let is_current =
            |entry| reading.findings.current == Some(entry) && reading.selection.is_none();
        let mut found: Vec<_> = reading
            .findings
            .at(at)
            .map(|entry| {
                (
                    is_current(entry),
                    reading.findings.entries[entry].severity,
                    entry,
                )
            })
            .collect();
        found.sort_unstable();
        let mark = |(is_current, severity, entry)| {
            let is_settled = reading.ruling(entry) == Some(Ruling::Dismissed)
                || reading.ruling(entry).is_some() && reading.draft.fix(at).is_some();
            (is_current || !is_settled).then_some((
                reading.quoted(entry, at)?,
                canvas.theme.quoted(severity, is_current),
            ))
        };
        found.into_iter().filter_map(mark).collect()
    }
}
