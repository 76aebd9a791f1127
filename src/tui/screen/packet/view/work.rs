//! The work pane: one renderer for every format, with the findings marked in place.

use ratatui::layout::Rect;

use super::context::Context;
use super::{gutter, inks};
use crate::tui::canvas::{Canvas, Hit, below, columns, inset, row};
use crate::tui::command::Act;
use crate::tui::glyph;
use crate::tui::screen::packet::columns::SIGNS;
use crate::tui::screen::packet::direction::Direction;
use crate::tui::screen::packet::layout::{Block, Content, PartLayout, Side, TextBox};
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, count};
use crate::work::{Kind, Layout, Position, Section, column_name};

pub fn draw(screen: &mut PacketScreen, context: &Context, canvas: &mut Canvas, area: Rect) {
    let document = screen.document();
    let has_header =
        screen.part().worksheet.is_some() || document.paired || document.layout == Layout::Strings;
    let body = below(area, u16::from(has_header));
    screen
        .viewport
        .resize(body.width.into(), body.height.into());
    screen.with_viewport(|viewport, scene| viewport.settle(scene));

    if screen.position().is_none() {
        let says = Text::new(why_empty(screen, context), Tone::Muted);
        canvas.paragraph(inset(below(area, 1), 3, 1), &says, 0);
        return;
    }
    let pane = WorkPane {
        screen,
        layout: screen.layout(),
    };
    match pane.layout.worksheet() {
        Some(worksheet) => pane.draw_worksheet_header(canvas, row(area, 0), worksheet),
        None if has_header => pane.draw_column_names(canvas, row(area, 0)),
        None => {}
    }
    canvas.frame.scrolls = Some(body);
    pane.draw_blocks(canvas, body);
}

fn why_empty(screen: &PacketScreen, context: &Context) -> String {
    if screen.document().layout == Layout::Strings {
        return "This file has no keys.".into();
    }
    if !screen.reading.can_edit(screen.document_index()) {
        return "There is no text to show in this file.".into();
    }
    format!(
        "This file is empty. {} writes in it, and {} opens your editor.",
        context.keymap.hint(Act::Edit),
        context.keymap.hint(Act::EditFile)
    )
}

struct WorkPane<'a> {
    screen: &'a PacketScreen,
    layout: PartLayout<'a>,
}

impl WorkPane<'_> {
    fn draw_column_names(&self, canvas: &mut Canvas, area: Rect) {
        let spans = &self.layout.columns;
        let mut name =
            |span, name: &str| canvas.line(columns(area, span), &Text::new(name, Tone::Muted));
        if let Some(span) = &spans.key {
            name(span, "key");
        }
        if let Some(span) = &spans.source {
            let documents = &self.screen.reading.work().documents;
            let file = self
                .layout
                .document
                .source
                .map_or("", |source| &documents[source].name);
            name(span, &format!("source  {file}"));
        }
        name(&spans.work, "work");
    }

    fn draw_worksheet_header(&self, canvas: &mut Canvas, area: Rect, worksheet: &Section) {
        let shown = &self.layout.columns.grid;
        for column in shown {
            let name = self.grid_column_name(worksheet, column.index);
            if worksheet.columns[column.index].numeric {
                canvas.right(columns(area, &column.span), &name);
            } else {
                canvas.line(columns(area, &column.span), &name);
            }
        }
        let accent = canvas.theme.tone(Tone::Key);
        let has_more_left = shown
            .iter()
            .enumerate()
            .any(|(place, column)| column.index != place);
        if has_more_left {
            canvas.plain(inset(area, 1, 0), "‹", accent);
        }
        let has_more_right = shown
            .last()
            .is_some_and(|last| last.index + 1 < worksheet.columns.len());
        if has_more_right {
            canvas.plain(inset(area, area.width - 1, 0), "›", accent);
        }
    }

    /// A column's letter, or its heading once the worksheet's own header has scrolled away.
    fn grid_column_name(&self, worksheet: &Section, column: usize) -> Text {
        let document = self.layout.document;
        let names_it = |&cell: &usize| {
            document.segments[cell].column as usize == column && !document.text(cell).is_empty()
        };
        if self.screen.viewport.cursor().top >= worksheet.header.end
            && let Some(cell) = worksheet.header.clone().rfind(names_it)
        {
            return Text::new(document.text(cell), Tone::Strong);
        }
        Text::new(column_name(column as u32), Tone::Muted)
    }

    fn draw_blocks(&self, canvas: &mut Canvas, area: Rect) {
        let cursor = self.screen.viewport.cursor();
        let mut rest = area;
        let mut segment = cursor.top;
        let mut skip = cursor.top_row;
        while !rest.is_empty() {
            let block = self.layout.block(segment);
            let height = (block.height - skip).min(rest.height.into()) as u16;
            self.draw_block(canvas, Rect { height, ..rest }, &block, skip);
            rest = below(rest, height);
            skip = 0;
            let Some(next) = self.layout.neighbour(segment, Direction::Forward) else {
                let hidden_at_end = self.layout.part.segments.end - block.segments.end;
                return self.draw_fold(canvas, row(rest, 0), hidden_at_end);
            };
            segment = next;
        }
    }

    fn draw_fold(&self, canvas: &mut Canvas, area: Rect, hidden: usize) {
        if hidden == 0 {
            return;
        }
        let noun = if self.layout.worksheet().is_some() {
            "cell"
        } else {
            "segment"
        };
        let says = Text::new(format!("⋯ {}", count(hidden, noun)), Tone::Muted);
        canvas.line(inset(area, SIGNS as u16, 0), &says);
    }

    /// Draws the block without its first `skip` rows, as far as `area` goes.
    fn draw_block(&self, canvas: &mut Canvas, area: Rect, block: &Block, skip: usize) {
        if skip == 0 {
            self.draw_fold(canvas, row(area, 0), block.hidden);
        }
        let body = below(area, block.first_row().saturating_sub(skip) as u16);
        self.draw_background(canvas, body, block);
        canvas.hit(
            body,
            Hit::Segment(self.layout.position(block.segments.start)),
        );
        if skip <= block.first_row() {
            gutter::draw(self.screen, &self.layout, canvas, row(body, 0), block);
        }
        for text_box in &block.boxes {
            self.draw_text_box(canvas, area, text_box, skip);
        }
    }

    fn draw_background(&self, canvas: &mut Canvas, area: Rect, block: &Block) {
        let kind = self.layout.document.segments[block.segments.start].kind;
        let is_diff = self.layout.document.layout == Layout::Diff;
        let tinted = inset(area, 1, 0);
        if kind == Kind::Added {
            canvas.fill(tinted, canvas.theme.added_line());
        } else if kind == Kind::Removed {
            canvas.fill(tinted, canvas.theme.removed_line());
        } else if kind == Kind::Heading && is_diff {
            canvas.fill(tinted, canvas.theme.cursor_row());
        }
        if block
            .segments
            .contains(&self.screen.viewport.cursor().segment)
        {
            // A diff's rows have tints of their own.
            canvas.cursor_bar(area, !is_diff);
        }
    }

    /// `block_area` holds the box's block without its first `skip` rows.
    fn draw_text_box(
        &self,
        canvas: &mut Canvas,
        block_area: Rect,
        text_box: &TextBox,
        skip: usize,
    ) {
        let TextBox {
            text,
            starts,
            span,
            top,
            ..
        } = text_box;
        let rows_above = top.saturating_sub(skip).min(block_area.height.into());
        let mut area = columns(below(block_area, rows_above as u16), span);
        let first = skip.saturating_sub(*top);
        let rows = first..starts.len().min(first + usize::from(area.height));
        if rows.is_empty() {
            return;
        }
        area.height = rows.len() as u16;

        if let Content::Segment(at, Side::Work) = text_box.content {
            if self.layout.worksheet().is_some() {
                self.draw_cell(canvas, area, at);
            }
            if text.is_empty() {
                self.draw_why_no_text(canvas, row(area, 0), at);
            }
        }
        let seen = starts[first]..glyph::row(text, starts, rows.end - 1).end;
        let layers = inks::layers(self.screen, &canvas.theme, text_box, seen);
        for (index, y) in rows.zip(0..) {
            let bytes = glyph::row(text, starts, index);
            let mut line = row(area, y);
            if text_box.align_right {
                let spare = span
                    .len()
                    .saturating_sub(glyph::width(&text[bytes.clone()]));
                line = inset(line, spare as u16, 0);
            }
            canvas.write(line, text, bytes, &layers);
        }
    }

    fn draw_cell(&self, canvas: &mut Canvas, area: Rect, at: Position) {
        canvas.hit(area, Hit::Segment(at));
        if self.screen.position() == Some(at) {
            canvas.fill(area, canvas.theme.selection());
        }
    }

    /// An empty line of prose needs no word.
    fn draw_why_no_text(&self, canvas: &mut Canvas, area: Rect, at: Position) {
        let document = self.layout.document;
        let (says, tone) = if self.screen.reading.draft().fix(at).is_some() {
            ("(removed)", Tone::Good)
        } else if document.segments[at.segment].kind == Kind::Missing {
            ("(missing)", Tone::Warn)
        } else if document.layout == Layout::Strings {
            ("(empty)", Tone::Warn)
        } else {
            return;
        };
        canvas.plain(area, says, canvas.theme.tone(tone));
    }
}
