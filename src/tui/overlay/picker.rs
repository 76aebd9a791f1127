//! A list to pick from: numbered if it is short, and otherwise filtered as one types.

use crossterm::event::KeyCode;
use ratatui::layout::Rect;

use super::dialog::{Dialog, Placement, draw_boxed_field, inner_width, row_count};
use crate::client::Unsent;
use crate::packet::{Place, TaskId, VerdictId};
use crate::reading::Confirmation;
use crate::tui::canvas::{Canvas, Hit, below, inset, row};
use crate::tui::command::{Act, AppCommand, Command, Motion, Scope};
use crate::tui::field::Field;
use crate::tui::fuzzy;
use crate::tui::key::Key;
use crate::tui::keymap::Keymap;
use crate::tui::text::{Text, Tone};
use crate::tui::typing::Typing;

const MOST_NUMBERED: usize = 9;
const MOST_ROWS: usize = 18;
const PAGE: isize = 10;

#[derive(Clone)]
pub enum Choice {
    Run(Command),
    /// A row of the file list.
    File(usize),
    /// The lens that a comment goes under.
    Lens(String),
    HandOff(String),
    Move {
        finding: usize,
        to: Place,
    },
    MakeKey(Box<Confirmation>),
    Reopen(TaskId),
    /// The history's page after this cursor.
    Older(String),
    Inspect(Box<Unsent>),
    Retry(Box<Unsent>),
    Recover(Box<Unsent>),
    Discard(VerdictId),
}

pub struct Item {
    pub label: Text,
    /// Stands at the right of the row.
    pub detail: Text,
    pub choice: Choice,
}

impl Item {
    pub fn new(label: impl AsRef<str>, choice: Choice) -> Self {
        Self {
            label: Text::new(label, Tone::Plain),
            detail: Text::default(),
            choice,
        }
    }
}

#[expect(
    clippy::large_enum_variant,
    reason = "it lives for the length of one key"
)]
pub enum PickerReply {
    Stay,
    Close,
    Chosen(Choice),
}

pub struct Picker {
    title: &'static str,
    intro: Vec<Text>,
    items: Vec<Item>,
    /// None in a numbered menu.
    filter: Option<Field>,
    /// The indexes of the items that are listed, best first.
    matching: Vec<usize>,
    cursor: usize,
}

impl Picker {
    /// Numbered, unless it has too many items for that.
    pub fn menu(title: &'static str, intro: Vec<Text>, items: Vec<Item>) -> Self {
        Self {
            title,
            intro,
            filter: (items.len() > MOST_NUMBERED).then(Field::default),
            matching: (0..items.len()).collect(),
            items,
            cursor: 0,
        }
    }

    /// Filtered, however short.
    pub fn list(title: &'static str, items: Vec<Item>) -> Self {
        Self {
            filter: Some(Field::default()),
            ..Self::menu(title, Vec::new(), items)
        }
    }

    pub fn has_field(&self) -> bool {
        self.filter.is_some()
    }

    fn runs_commands(&self) -> bool {
        matches!(
            self.items.first(),
            Some(Item {
                choice: Choice::Run(_),
                ..
            })
        )
    }

    pub fn moves_a_finding(&self) -> bool {
        matches!(
            self.items.first(),
            Some(Item {
                choice: Choice::Move { .. },
                ..
            })
        )
    }

    fn query(&self) -> &str {
        self.filter.as_ref().map_or("", |field| field.text.trim())
    }

    pub fn key(&mut self, key: Key, keymap: &Keymap, typing: &mut Typing) -> PickerReply {
        let is_menu = !self.has_field();
        match key.code {
            KeyCode::Enter if typing.is_repeat() => {}
            KeyCode::Enter => return self.pick(self.cursor),
            KeyCode::Char('0') if is_menu => return PickerReply::Close,
            KeyCode::Char(digit @ '1'..='9') if is_menu => {
                return self.pick(digit as usize - '1' as usize);
            }
            // `:replace FILE` is typed in one go.
            KeyCode::Char(' ') if self.runs_commands() && self.query() == name_of_replace() => {
                return self.pick(0);
            }
            KeyCode::Tab => self.step(if key.shift { -1 } else { 1 }),
            KeyCode::PageDown => self.step(PAGE),
            KeyCode::PageUp => self.step(-PAGE),
            _ => return self.other_key(key, keymap, typing),
        }
        PickerReply::Stay
    }

    fn other_key(&mut self, key: Key, keymap: &Keymap, typing: &mut Typing) -> PickerReply {
        let is_text = self.has_field() && key.typed().is_some();
        let command = if is_text {
            None
        } else {
            keymap.command(Scope::Anywhere, key)
        };
        if let Some(Command::App(AppCommand::Cancel | AppCommand::Back)) = command {
            return PickerReply::Close;
        }
        if command == Some(Motion::Down.into()) {
            self.step(1);
        } else if command == Some(Motion::Up.into()) {
            self.step(-1);
        } else if self.filter.as_mut().is_some_and(|field| field.key(key)) {
            self.refilter();
        } else {
            typing.note_unused();
        }
        PickerReply::Stay
    }

    pub fn paste(&mut self, text: &str) {
        if let Some(field) = &mut self.filter {
            field.paste(text.trim_end());
            self.refilter();
        }
    }

    fn refilter(&mut self) {
        let query = self.query();
        let labels: Vec<_> = self
            .items
            .iter()
            .map(|item| item.label.text.as_str())
            .collect();
        let mut matching: Vec<_> = if query.is_empty() {
            (0..labels.len()).collect()
        } else {
            fuzzy::matching(query, &labels).collect()
        };
        // A command's exact name must run that command, whatever else holds the same letters.
        matching.sort_by_key(|&item| labels[item].split(' ').next() != Some(query));
        self.matching = matching;
        self.cursor = 0;
    }

    pub fn step(&mut self, rows: isize) {
        let last = self.matching.len().saturating_sub(1);
        self.cursor = self.cursor.saturating_add_signed(rows).min(last);
    }

    pub fn pick(&self, row: usize) -> PickerReply {
        // `:q` is in everybody's fingers.
        if self.runs_commands() && self.query() == "q" {
            return PickerReply::Chosen(Choice::Run(AppCommand::Back.into()));
        }
        match self.matching.get(row) {
            Some(&item) => PickerReply::Chosen(self.items[item].choice.clone()),
            None => PickerReply::Stay,
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        const FIELD_ROWS: u16 = 2;
        let is_menu = !self.has_field();
        let width = inner_width(screen, if is_menu { 80 } else { 100 });
        let gap = usize::from(!self.intro.is_empty());
        let field_rows = if is_menu { 0 } else { usize::from(FIELD_ROWS) };
        let head_rows = row_count(&self.intro, width) + gap + field_rows;
        // A menu ends with a row that declines.
        let list_rows = (self.items.len() + usize::from(is_menu)).min(MOST_ROWS);
        let choose = if is_menu { "1-9" } else { "↑↓" };
        let dialog = Dialog {
            title: self.title,
            tone: Tone::Accent,
            keys: &[(choose, "choose"), ("Enter", "go"), ("Esc", "back")],
            inner_width: width,
            inner_height: head_rows + list_rows,
            placement: Placement::Centred,
        };
        let area = dialog.draw(canvas, screen);
        let head_rows = (head_rows as u16).min(area.height.saturating_sub(2));
        canvas.paragraphs(
            Rect {
                height: head_rows,
                ..area
            },
            &self.intro,
        );
        if let Some(filter) = &mut self.filter {
            let field = row(area, head_rows.saturating_sub(FIELD_ROWS));
            draw_boxed_field(filter, canvas, field, &[], true);
        }
        self.draw_items(canvas, below(area, head_rows));
    }

    fn draw_items(&self, canvas: &mut Canvas, area: Rect) {
        let is_menu = !self.has_field();
        let top = (self.cursor + 1).saturating_sub(area.height.into());
        let mut y = 0;
        for place in (top..self.matching.len()).take(area.height.into()) {
            let item = &self.items[self.matching[place]];
            let line = row(area, y);
            if place == self.cursor {
                canvas.cursor_bar(line, true);
            }
            let number = if is_menu {
                format!("{} ", place + 1)
            } else {
                String::new()
            };
            let rest = canvas.right(inset(line, 2, 1), &item.detail);
            let used = canvas.plain(rest, &number, canvas.theme.tone(Tone::Key));
            canvas.line(inset(rest, used, 0), &item.label);
            canvas.hit(line, Hit::Item(place));
            y += 1;
        }
        let after = inset(row(area, y), 2, 0);
        if is_menu {
            canvas.line(
                after,
                &Text::new("0 ", Tone::Key).and("None of these", Tone::Muted),
            );
        } else if self.matching.is_empty() {
            canvas.line(after, &Text::new("Nothing matches", Tone::Muted));
        }
    }
}

fn name_of_replace() -> &'static str {
    Command::from(Act::Replace).name()
}
