//! The list of findings, lens by lens, with the current one in full.

use ratatui::layout::Rect;

use super::context::Context;
use super::finding::FindingText;
use crate::packet::Signal;
use crate::tui::canvas::{Canvas, Hit, below, inset, row};
use crate::tui::command::Look;
use crate::tui::screen::packet::list::Row;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, head, signal};

/// Fewer rulings than this say nothing about a lens.
const ENOUGH_RULINGS: u64 = 10;
/// The keys 1 to 9 each filter by a lens.
const NUMBERED_LENSES: usize = 9;

/// Where the panel is, as seen from the work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Beside,
    Below,
}

pub fn draw(
    screen: &mut PacketScreen,
    context: &Context,
    canvas: &mut Canvas,
    area: Rect,
    placement: Placement,
) {
    let mut view = ListView {
        screen,
        context,
        placement,
        area,
        wraps_all: false,
    };
    view.wraps_all = placement == Placement::Beside && view.has_room_to_wrap_all();
    let top = view.top();
    view.draw(canvas, top);
    screen.list.set_top(top);
}

struct ListView<'a> {
    screen: &'a PacketScreen,
    context: &'a Context<'a>,
    placement: Placement,
    area: Rect,
    /// Every finding's title is wrapped. Otherwise each is cut to one row.
    wraps_all: bool,
}

impl ListView<'_> {
    fn rows(&self) -> &[Row] {
        self.screen.list.rows()
    }

    fn text_of(&self, finding: usize) -> FindingText<'_> {
        FindingText::new(self.screen, finding)
    }

    fn is_current(&self, finding: usize) -> bool {
        self.screen.list.current() == Some(finding)
    }

    fn title_width(&self) -> usize {
        usize::from(self.area.width).saturating_sub(3)
    }

    /// It does not depend on which finding is current, so that the list keeps its shape as one
    /// walks it.
    fn has_room_to_wrap_all(&self) -> bool {
        let height = |row: &Row| match *row {
            Row::Finding(finding) => self
                .text_of(finding)
                .summary()
                .rows(self.title_width())
                .len(),
            Row::Lens(_) | Row::SetAside => 2,
        };
        let room = usize::from(self.area.height);
        self.rows().len() <= room && self.rows().iter().map(height).sum::<usize>() <= room
    }

    /// The first row to draw. It scrolls as little as shows the current finding whole, and a little
    /// after it.
    fn top(&self) -> usize {
        let list = &self.screen.list;
        let Some(current) = list.current().and_then(|finding| list.row_of(finding)) else {
            let chosen_lens = list.filter().lens.map(Row::Lens);
            return chosen_lens
                .and_then(|lens| self.rows().iter().position(|row| *row == lens))
                .unwrap_or(0);
        };
        if self.placement == Placement::Below {
            return current;
        }
        let top = list.top().min(current.saturating_sub(1));
        let mut needed = 2;
        for index in (top..=current).rev() {
            needed += self.height(self.rows()[index]) + usize::from(self.has_gap_above(index));
            if needed > self.area.height.into() {
                return (index + 1).min(current);
            }
        }
        top
    }

    fn height(&self, item: Row) -> usize {
        let body_width = usize::from(self.area.width).saturating_sub(5);
        let body: usize = self
            .body(item)
            .iter()
            .map(|text| text.rows(body_width).len())
            .sum();
        match item {
            Row::Finding(finding) if self.wraps_all => {
                self.title(finding).rows(self.title_width()).len() + body
            }
            Row::Finding(_) | Row::Lens(_) | Row::SetAside => 1 + body,
        }
    }

    /// An empty row follows each lens's last finding.
    fn has_gap_above(&self, index: usize) -> bool {
        let is_finding = |index: usize| matches!(self.rows()[index], Row::Finding(_));
        self.placement == Placement::Beside
            && index > 0
            && is_finding(index - 1)
            && !is_finding(index)
    }

    fn draw(&self, canvas: &mut Canvas, top: usize) {
        let mut rest = self.area;
        for (index, &item) in self.rows().iter().enumerate().skip(top) {
            if index > top && self.has_gap_above(index) {
                rest = below(rest, 1);
            }
            if rest.is_empty() {
                return;
            }
            let height = self.height(item);
            let area = Rect {
                height: height.min(rest.height.into()) as u16,
                ..rest
            };
            let title_rows = self.draw_title(canvas, area, item);
            canvas.paragraphs(inset(below(rest, title_rows), 4, 1), &self.body(item));

            let is_cut_off = height > rest.height.into();
            if is_cut_off && rest.height > 1 && matches!(item, Row::Finding(_)) {
                let key = Text::new(self.context.keymap.hint(Look::Details), Tone::Key);
                canvas.caption_right(
                    row(rest, rest.height - 1),
                    &key.and(" for all of it", Tone::Muted),
                );
            }
            rest = below(rest, area.height);
        }
    }

    /// `area` is all that the item takes. Returns the rows of its title.
    fn draw_title(&self, canvas: &mut Canvas, area: Rect, item: Row) -> u16 {
        let line = inset(row(area, 0), 1, 1);
        match item {
            Row::Lens(lens) => {
                let rest = canvas.right(line, &self.precision(lens).unwrap_or_default());
                canvas.line(rest, &self.lens_title(lens));
                canvas.hit(area, Hit::Lens(lens));
            }
            Row::Finding(finding) => {
                if self.is_current(finding) {
                    canvas.cursor_bar(area, true);
                }
                canvas.hit(area, Hit::Finding(finding));
                if self.wraps_all {
                    return canvas.paragraph(inset(area, 2, 1), &self.title(finding), 0);
                }
                canvas.line(inset(line, 1, 0), &self.title(finding));
            }
            Row::SetAside => {
                canvas.line(line, &self.set_aside_title());
                canvas.hit(area, Hit::Command(Look::SetAside.into()));
            }
        }
        1
    }

    fn title(&self, finding: usize) -> Text {
        let text = self.text_of(finding);
        if !self.is_current(finding) {
            return text.summary();
        }
        let is_under_its_lens =
            self.placement == Placement::Beside && !self.screen.list.filter().in_reading_order;
        if is_under_its_lens {
            text.facts()
        } else {
            text.facts_with_lens()
        }
    }

    /// What is said under a row's title.
    fn body(&self, item: Row) -> Vec<Text> {
        match item {
            Row::Finding(finding) if self.is_current(finding) => {
                self.text_of(finding).body(self.context.keymap)
            }
            Row::Finding(_) | Row::SetAside => Vec::new(),
            Row::Lens(lens) => {
                let lens = &self.screen.reading.findings().lenses()[lens];
                if lens.signal != Signal::Unsure {
                    return Vec::new();
                }
                let why = lens.error.as_deref().unwrap_or("it gave no reason");
                vec![Text::new(
                    format!("could not tell: {}", head(why, 240)),
                    Tone::Warn,
                )]
            }
        }
    }

    fn set_aside_title(&self) -> Text {
        let action = if self.screen.list.filter().with_set_aside {
            "hide"
        } else {
            "show"
        };
        let number = self.screen.reading.findings().set_aside().len();
        Text::new(self.context.keymap.hint(Look::SetAside), Tone::Key).and(
            format!(" {action} {number} suppressed or outside the change"),
            Tone::Muted,
        )
    }

    fn lens_title(&self, index: usize) -> Text {
        let findings = self.screen.reading.findings();
        let lens = &findings.lenses()[index];
        let number = if index < NUMBERED_LENSES {
            format!("{} ", index + 1)
        } else {
            "  ".into()
        };
        let is_hidden = self
            .screen
            .list
            .filter()
            .lens
            .is_some_and(|only| only != index);
        let mut title = Text::new(number, Tone::Key);
        title.push(
            &lens.name,
            if is_hidden { Tone::Muted } else { Tone::Strong },
        );

        let (sign, tone) = signal(lens.signal);
        title.push(format!(" {sign}"), tone);
        if findings.count_of(index) > 0 {
            title.push(format!(" {}", findings.count_of(index)), Tone::Muted);
        }
        title
    }

    /// How often people have confirmed this lens, in the version that made these findings.
    fn precision(&self, index: usize) -> Option<Text> {
        let report = self.context.quality?;
        let name = &self.screen.reading.findings().lenses()[index].name;
        let version = self
            .screen
            .packet()
            .current_reviews()
            .find_map(|review| review.versions.get(name));
        let mut known = report.lenses.iter().filter(|lens| lens.lens == *name);
        let share = known
            .rfind(|lens| version.is_none_or(|version| *version == lens.version))?
            .precision;
        if share.of < ENOUGH_RULINGS {
            return None;
        }
        Some(Text::new(
            format!("{:.0}% confirmed", 100.0 * share.rate?),
            Tone::Muted,
        ))
    }
}
