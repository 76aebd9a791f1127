//! Drawing a sheet, which also records what it showed.

use ratatui::layout::Rect;

use super::state::{Drawn, Remark, Sheet, Stage, Wait};
use crate::reading::Reading;
use crate::tui::canvas::{Canvas, Hit, below, inset, row};
use crate::tui::overlay::dialog::{
    Dialog, Placement, draw_boxed_field, field_rows, inner_width, row_count,
};
use crate::tui::text::{Text, Tone};

/// The columns before the note's field, which hold its label.
const NOTE_LABEL: u16 = 6;
const MOST_NOTE_ROWS: usize = 4;
/// Where the wording and the checklist do not both fit, the checklist keeps this many rows.
const LEAST_CHECKLIST_ROWS: usize = 4;
/// The columns before a checklist's item, which hold the cursor.
const ITEM_INDENT: u16 = 2;

impl Sheet {
    pub fn draw(&mut self, reading: &Reading, canvas: &mut Canvas, screen: Rect) {
        let width = inner_width(screen, 84);
        let paragraphs = self.wording.paragraphs();
        let checklist = self.checklist_items(reading);
        let state = self.state();

        let note_width = width - usize::from(NOTE_LABEL) - 1;
        let note_rows = field_rows(&self.note, note_width)
            .len()
            .clamp(1, MOST_NOTE_ROWS) as u16;
        let foot_rows = note_rows + 2 + state.rows(width).len() as u16;
        let gap = usize::from(!checklist.is_empty());
        let checklist_rows = row_count(&checklist, width - usize::from(ITEM_INDENT)) + gap;
        let mut keys = vec![("Enter", self.enter_label())];
        if !checklist.is_empty() {
            keys.push(("Space", "tick"));
        }
        keys.push(("Esc", "not yet"));
        let dialog = Dialog {
            title: &self.wording.title,
            tone: self.verdict.into(),
            keys: &keys,
            inner_width: width,
            inner_height: row_count(&paragraphs, width) + checklist_rows + usize::from(foot_rows),
            placement: Placement::Centred,
        };
        let area = dialog.draw(canvas, screen);

        let upper = Rect {
            height: area.height.saturating_sub(foot_rows),
            ..area
        };
        // The wording keeps half of the rows, whatever the checklist wants.
        let kept_for_checklist =
            (checklist_rows.min(LEAST_CHECKLIST_ROWS) as u16).min(upper.height / 2);
        let wording = Rect {
            height: upper.height - kept_for_checklist,
            ..upper
        };
        let used = self.draw_wording(&paragraphs, canvas, wording);
        self.draw_checklist(&checklist, canvas, below(upper, used + 1));

        let foot = below(area, upper.height + 1);
        canvas.plain(row(foot, 0), "Note", canvas.theme.tone(Tone::Muted));
        let is_busy = matches!(self.stage, Stage::Confirmed(..));
        let is_closed = matches!(self.remark, Some(Remark::NoteClosed));
        let has_focus = self.focus >= checklist.len() && !is_busy && !is_closed;
        let note = Rect {
            height: note_rows.min(foot.height),
            ..inset(foot, NOTE_LABEL, 0)
        };
        draw_boxed_field(&mut self.note, canvas, note, &[], has_focus);
        canvas.paragraph(below(foot, note_rows + 1), &state, 0);
    }

    /// Returns the rows used.
    fn draw_wording(&mut self, paragraphs: &[Text], canvas: &mut Canvas, mut area: Rect) -> u16 {
        let width = usize::from(area.width);
        let all_rows = row_count(paragraphs, width);
        let used = area.height.min(all_rows as u16);
        self.scroll = self.scroll.min(all_rows - usize::from(used));
        let rows_below = all_rows - self.scroll - usize::from(used);
        if rows_below > 0 && area.height > 1 {
            area.height -= 1;
            let more = Text::new("PgDn", Tone::Key).and(" shows more", Tone::Warn);
            canvas.line(
                Rect {
                    y: area.bottom(),
                    height: 1,
                    ..area
                },
                &more,
            );
        }
        self.shown_rows = self.scroll..self.scroll + usize::from(area.height);

        let mut to_skip = self.scroll;
        let mut rest = area;
        for paragraph in paragraphs {
            let drawn = canvas.paragraph(rest, paragraph, to_skip);
            rest = below(rest, drawn);
            to_skip = to_skip.saturating_sub(paragraph.rows(width).len());
        }

        let essential_rows = row_count(&self.wording.essentials, width);
        let has_shown_essentials = !area.is_empty() && self.shown_rows.end >= essential_rows;
        if has_shown_essentials {
            self.drawn = Drawn::Whole(self.wording.subject.clone());
        } else if let Drawn::Nothing = self.drawn {
            self.drawn = Drawn::InPart;
        }
        used
    }

    fn checklist_items(&self, reading: &Reading) -> Vec<Text> {
        let items = self.checklist(reading).iter().enumerate();
        let line = |(index, item)| {
            let tick = if reading.draft().ticked.contains(&index) {
                Text::new("[✓] ", Tone::Good)
            } else {
                Text::new("[ ] ", Tone::Muted)
            };
            tick.hanging().and(item, Tone::Plain)
        };
        items.map(line).collect()
    }

    /// It scrolls just enough to show the item that has the focus.
    fn draw_checklist(&self, items: &[Text], canvas: &mut Canvas, mut area: Rect) {
        let width = usize::from(area.width - ITEM_INDENT);
        let last = self.focus.min(items.len().saturating_sub(1));
        let fits = |top: &usize| row_count(&items[*top..=last], width) <= area.height.into();
        let top = (0..last).find(fits).unwrap_or(last);
        for (index, item) in items.iter().enumerate().skip(top) {
            let height = (item.rows(width).len() as u16).min(area.height);
            let item_area = Rect { height, ..area };
            if index == self.focus {
                canvas.cursor_bar(item_area, true);
            }
            canvas.paragraph(inset(item_area, ITEM_INDENT, 0), item, 0);
            canvas.hit(item_area, Hit::Item(index));
            area = below(area, height);
        }
    }

    fn enter_label(&self) -> &str {
        match self.stage {
            Stage::Outdated => "see the work",
            _ if self.is_note_open => "end the note",
            Stage::Asking | Stage::EnterInDoubt(..) | Stage::Confirmed(..) => &self.wording.verb,
        }
    }

    /// The sheet's last line, which says what happens next.
    fn state(&self) -> Text {
        let verb = &self.wording.verb;
        match (&self.stage, &self.remark) {
            (Stage::Confirmed(_, wait), _) => Text::new(waiting_for(*wait), Tone::Strong),
            (Stage::Outdated, _) => Text::new(
                "! The packet changed as you typed. Your note is kept, and nothing is sent",
                Tone::Bad,
            ),
            (_, Some(Remark::Complaint(why))) => Text::new(format!("! {why}"), Tone::Bad),
            (_, Some(Remark::NoteClosed)) => Text::new(
                format!("Press Enter again to {verb} with this note. Esc goes back."),
                Tone::Strong,
            ),
            (_, None) if self.is_note_open => Text::new(
                "Enter ends the note. Nothing is sent until you press it again.",
                Tone::Muted,
            ),
            (_, None) => Text::new("Nothing is sent until you press Enter.", Tone::Muted),
        }
    }
}

fn waiting_for(wait: Wait) -> &'static str {
    match wait {
        Wait::Service => "Waiting for the lenses and the service…",
        Wait::Recheck => "Checking your fixes…",
        Wait::FirstLook => "Sending your first look…",
        Wait::Signature => "Signing…",
        Wait::Outbox => "Saving…",
    }
}
