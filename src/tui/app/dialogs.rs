//! Opening prompts, pickers and pages, and what their keys do.

use crossterm::event::KeyCode;

use super::App;
use crate::packet::{HandOff, Severity};
use crate::reading::OWN_LENS;
use crate::tui::command::{COMMANDS, Command, Scope};
use crate::tui::event::Effect;
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::overlay::{Choice, Item, Overlay, Picker, Prompt, Purpose};
use crate::tui::reading::{Answer, Reading};
use crate::tui::text::{Text, Tone, count, head};

pub const CHANGES: &str = "What changed";
pub const QUALITY: &str = "Lenses";
const FINDER: &str = "Commands";

impl App {
    /// Whether `command` is one that opens a dialog. Those that take typing are never refused,
    /// since what was typed next would run as commands.
    pub(super) fn open_dialog(&mut self, command: Command) -> Result<bool, String> {
        let Some(reading) = self.reading() else {
            return Ok(false);
        };
        let overlay = match command {
            Command::Search => Prompt::open(Purpose::Search, Field::default()),
            Command::Replace => Prompt::open(Purpose::Replace, Field::default()),
            Command::Comment | Command::CommentSelection => {
                let purpose = Purpose::Comment {
                    spot: reading.selected_spot(),
                    severity: Severity::Medium,
                    lens: reading.own_lens(),
                };
                Prompt::open(purpose, Field::new(&reading.reading().draft().half_comment))
            }
            Command::Edit => editor(reading),
            Command::Files => Overlay::Picker(files(reading)),
            Command::Move => Overlay::Picker(destinations(reading)?),
            Command::HandOff if reading.packet().hand_off.is_empty() => {
                return Err("This step has no role to hand off to".into());
            }
            Command::HandOff => {
                let roles = reading.packet().hand_off.iter().map(|role| {
                    Item::new(Text::new(role, Tone::Plain), Choice::Role(role.clone()))
                });
                Overlay::Picker(Picker::menu("Hand off to", Vec::new(), roles.collect()))
            }
            _ => return Ok(false),
        };
        self.overlays.push(overlay);
        Ok(true)
    }

    pub(super) fn open_finder(&mut self) {
        let items = COMMANDS
            .iter()
            .filter(|spec| self.is_available(spec.scope) && spec.command != Command::Find)
            .map(|spec| Item {
                label: Text::new(format!("{:<14} ", spec.name), Tone::Strong)
                    .and(spec.help, Tone::Muted),
                detail: Text::new(
                    self.keymap
                        .keys(spec.command)
                        .first()
                        .map(Key::to_string)
                        .unwrap_or_default(),
                    Tone::Key,
                ),
                choice: Choice::Run(spec.command),
            });
        self.overlays
            .push(Overlay::Picker(Picker::list(FINDER, items.collect())));
    }

    pub(super) fn page_key(&mut self, key: Key) {
        let command = self.keymap.command(Scope::Packet, key);
        let Some(Overlay::Page(page)) = self.overlays.last_mut() else {
            return;
        };
        let rows = page.size.1.saturating_sub(1).max(1) as isize;
        match command {
            Some(Command::Down) => page.scroll(1),
            Some(Command::Up) => page.scroll(-1),
            Some(Command::PageDown) => page.scroll(rows),
            Some(Command::PageUp) => page.scroll(-rows),
            Some(Command::Top) => page.top = (0, 0),
            Some(Command::Bottom) => page.scroll(isize::MAX),
            Some(
                Command::Back
                | Command::Cancel
                | Command::Help
                | Command::Changes
                | Command::Details
                | Command::Quality,
            ) => {
                self.overlays.pop();
            }
            _ if key.is(KeyCode::Enter) && !self.pace.is_repeat() => _ = self.overlays.pop(),
            _ => {}
        }
    }

    pub(super) fn picker_key(&mut self, key: Key) {
        let command = self.keymap.command(Scope::Anywhere, key);
        let Some(Overlay::Picker(picker)) = self.overlays.last_mut() else {
            return;
        };
        let (is_menu, cursor) = (picker.filter.is_none(), picker.cursor);
        match (
            key.code,
            command.filter(|_| is_menu || key.typed().is_none()),
        ) {
            (KeyCode::Enter, _) if self.pace.is_repeat() => {}
            (KeyCode::Enter, _) => self.pick(cursor),
            (KeyCode::Char('0'), _) if is_menu => _ = self.overlays.pop(),
            (KeyCode::Char(digit @ '1'..='9'), _) if is_menu => {
                self.pick(digit as usize - '1' as usize)
            }
            (_, Some(Command::Cancel | Command::Back)) => _ = self.overlays.pop(),
            (KeyCode::Tab, _) => picker.step(if key.shift { -1 } else { 1 }),
            (_, Some(Command::Down)) => picker.step(1),
            (_, Some(Command::Up)) => picker.step(-1),
            (KeyCode::PageDown, _) => picker.step(10),
            (KeyCode::PageUp, _) => picker.step(-10),
            // `:replace FILE` is typed in one go.
            (KeyCode::Char(' '), _) if picker.title == FINDER && picker.query() == "replace" => {
                self.pick(0)
            }
            _ => {
                if picker.filter.as_mut().is_some_and(|field| field.key(key)) {
                    picker.refilter();
                }
            }
        }
    }

    pub(super) fn pick(&mut self, row: usize) {
        let Some(Overlay::Picker(picker)) = self.overlays.last() else {
            return;
        };
        // `:q` is in everybody's fingers.
        let quit =
            (picker.title == FINDER && picker.query() == "q").then_some(Choice::Run(Command::Back));
        let Some(choice) = quit.or_else(|| picker.choice(row)) else {
            return;
        };
        self.overlays.pop();
        match choice {
            Choice::Run(command) => self.run(command, None),
            Choice::File(index) => self.with_reading(|reading| reading.go_to_listed(index)),
            Choice::Role(role) => self
                .overlays
                .push(Prompt::open(Purpose::HandOff(role), Field::default())),
            Choice::Move(entry, place) => {
                self.with_reading(|reading| reading.move_finding(entry, place))
            }
            Choice::Lens(chosen) => {
                if let Some(Overlay::Prompt(Prompt {
                    purpose: Purpose::Comment { lens, .. },
                    ..
                })) = self.overlays.last_mut()
                {
                    *lens = chosen;
                }
            }
            Choice::MakeKey => self.effects.push(Effect::MakeSigner),
            Choice::Reopen(task) => self.effects.push(Effect::Reopen(task)),
            Choice::Older(after) => self.effects.push(Effect::LoadHistory(Some(after))),
            Choice::Inspect(unsent) => self.inspect(*unsent),
            Choice::Recover(unsent) => self.effects.push(Effect::Recover(unsent)),
            Choice::Discard(verdict) => self.effects.push(Effect::Discard(verdict)),
        }
    }

    pub(super) fn prompt_key(&mut self, key: Key) {
        let Some(Overlay::Prompt(prompt)) = self.overlays.last_mut() else {
            return;
        };
        prompt.complaint = None;
        let takes_lines = prompt.takes_lines();
        match (key.code, &mut prompt.purpose) {
            (KeyCode::Esc, _) => self.close_prompt(),
            // A terminal that does not mark its pastes sends their line ends as Enter. Were it to close the field,
            // the rest of the paste would run as commands.
            (KeyCode::Enter, _) if !(key.alt || takes_lines && self.pace.is_pasted()) => {
                self.submit_prompt()
            }
            (KeyCode::Tab, Purpose::Comment { .. }) if key.shift => self.choose_lens(),
            (KeyCode::Tab, Purpose::Comment { severity, .. }) => {
                *severity = Severity::ALL[(*severity as usize + 1) % 3]
            }
            (KeyCode::Down, Purpose::Filter) => self.queue.select(self.queue.cursor + 1),
            (KeyCode::Up, Purpose::Filter) => {
                self.queue.select(self.queue.cursor.saturating_sub(1))
            }
            (KeyCode::Enter | KeyCode::Tab, _) if takes_lines => {
                prompt
                    .field
                    .insert(if key.code == KeyCode::Tab { "\t" } else { "\n" });
                self.prompt_changed();
            }
            _ if prompt.field.key(key) => self.prompt_changed(),
            _ => {}
        }
    }

    /// Filters and searches follow the typing, and half-written text is kept in the draft.
    pub(super) fn prompt_changed(&mut self) {
        let Some(Overlay::Prompt(prompt)) = self.overlays.last() else {
            return;
        };
        let (purpose, text) = (prompt.purpose.clone(), prompt.field.text.clone());
        match (purpose, self.reading_mut()) {
            (Purpose::Filter, _) => self.queue.set_filter(&text),
            (Purpose::Comment { .. }, Some(reading)) => {
                reading.reading_mut().set_half_comment(&text)
            }
            (Purpose::Edit(at), Some(reading)) => reading.keep_half_edit(Some(at), &text),
            (Purpose::Write, Some(reading)) => reading.keep_half_edit(None, &text),
            (Purpose::Search, Some(reading)) => reading.search(&text),
            _ => {}
        }
    }

    fn close_prompt(&mut self) {
        let Some(Overlay::Prompt(prompt)) = self.overlays.pop() else {
            return;
        };
        let kept = |key| Ok(Some(format!("Your text is kept: {key} brings it back")));
        let (comment, edit) = (
            self.keymap.hint(Command::Comment),
            self.keymap.hint(Command::Edit),
        );
        match (prompt.purpose, self.reading_mut()) {
            (Purpose::Filter, _) => self.queue.set_filter(""),
            (Purpose::Search, Some(reading)) => _ = reading.end_search(),
            (Purpose::Comment { .. }, _) if !prompt.field.text.is_empty() => {
                self.tell(kept(comment))
            }
            (Purpose::Edit(_) | Purpose::Write, Some(reading))
                if reading.reading().draft().half_edit.is_some() =>
            {
                self.tell(kept(edit))
            }
            _ => {}
        }
    }

    fn submit_prompt(&mut self) {
        let Some(Overlay::Prompt(mut prompt)) = self.overlays.pop() else {
            return;
        };
        match self.accept(prompt.purpose.clone(), &prompt.field.text) {
            Err(why) => {
                prompt.complaint = Some(why);
                self.overlays.push(Overlay::Prompt(prompt));
            }
            answer => self.tell(answer),
        }
    }

    fn accept(&mut self, purpose: Purpose, text: &str) -> Answer {
        let Some(reading) = self.reading_mut() else {
            return Ok(None);
        };
        match purpose {
            Purpose::Filter | Purpose::Search => {}
            Purpose::Comment {
                spot,
                severity,
                lens,
            } => return reading.comment(spot, severity, lens, text),
            Purpose::Edit(at) => return reading.edit(at, text),
            Purpose::Write => return reading.write(text),
            Purpose::Replace if text.trim().is_empty() => {
                return Err("Type the path of the amended file".into());
            }
            Purpose::Replace => return self.replace_file(Some(text.trim().into())),
            Purpose::HandOff(role) => {
                let task = reading.packet().task.id.clone();
                self.effects.push(Effect::HandOff(
                    task.into(),
                    HandOff {
                        role,
                        note: text.trim().into(),
                    },
                ));
            }
            Purpose::Passphrase => self.sign(Some(text.into())),
        }
        Ok(None)
    }

    fn choose_lens(&mut self) {
        let Some(reading) = self.reading() else {
            return;
        };
        let names = reading
            .reading()
            .findings()
            .lenses()
            .iter()
            .map(|lens| lens.name.as_str())
            .filter(|name| *name != OWN_LENS);
        let items = names
            .chain([OWN_LENS])
            .map(|name| Item::new(Text::new(name, Tone::Plain), Choice::Lens(name.into())));
        let intro = vec![Text::new(
            "Which lens should have found it? That counts as its miss.",
            Tone::Muted,
        )];
        self.overlays.push(Overlay::Picker(Picker::menu(
            "Lens",
            intro,
            items.collect(),
        )));
    }
}

fn editor(reading: &Reading) -> Overlay {
    let at = reading.position();
    let half = reading.half_edit().map(Field::new);
    let Some(at) = at else {
        return Prompt::open(Purpose::Write, half.unwrap_or_default());
    };
    let mut field = Field::new(reading.reading().text(at));
    if let Some(quote) = reading
        .current_at(at)
        .and_then(|entry| reading.reading().quoted(entry, at))
    {
        field.cursor = field.text.floor_char_boundary(quote.start);
    }
    Prompt::open(Purpose::Edit(at), half.unwrap_or(field))
}

fn files(reading: &Reading) -> Picker {
    let items = reading
        .file_rows()
        .into_iter()
        .enumerate()
        .map(|(index, file)| Item {
            label: file.label,
            detail: if file.findings > 0 {
                Text::new(count(file.findings, "finding"), Tone::Warn)
            } else {
                Text::default()
            },
            choice: Choice::File(index),
        });
    Picker {
        cursor: reading.listed_index(),
        ..Picker::list("Files", items.collect())
    }
}

fn destinations(reading: &Reading) -> Result<Picker, String> {
    let (entry, work) = (reading.require_current()?, reading.reading().work());
    if reading.reading().loaded().is_offer(entry) {
        return Err("An offer has no place in the work yet".into());
    }
    let words =
        |spot: crate::work::Spot| Text::new(head(work.text(spot.position()), 200), Tone::Plain);
    let runners_up = reading
        .reading()
        .finding(entry)
        .runners_up
        .iter()
        .filter_map(|other| {
            let detail = Text::new(format!("{:.0}%", 100.0 * other.probability), Tone::Muted);
            Some(Item {
                label: words(work.place(&other.at)?),
                detail,
                choice: Choice::Move(entry, other.at.clone()),
            })
        });
    let here = reading.selected_spot().map(|spot| Item {
        label: words(spot),
        detail: Text::new("at the cursor", Tone::Muted),
        choice: Choice::Move(entry, work.describe(spot)),
    });
    let intro = vec![Text::new(
        head(&reading.reading().finding(entry).says, 300),
        Tone::Muted,
    )];
    Ok(Picker::menu(
        "Move the finding to",
        intro,
        runners_up.take(8).chain(here).collect(),
    ))
}
