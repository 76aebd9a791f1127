//! What each command does.

use super::App;
use super::dialogs::{CHANGES, QUALITY};
use crate::packet::{Ruling, Verdict};
use crate::tui::command::{COMMANDS, Command, Scope};
use crate::tui::event::Effect;
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::overlay::{Prompt, Purpose, pages, quality};
use crate::tui::reading::{Answer, Reading};
use crate::tui::text::{Text, Tone};

impl App {
    /// `key` is the one that was pressed, if one was.
    pub(super) fn run(&mut self, command: Command, key: Option<Key>) {
        let answer = match command {
            Command::Quit => return self.quit(),
            Command::Back | Command::Cancel => return self.back(command == Command::Back),
            Command::Suspend => self.ask(Effect::Suspend),
            Command::Repaint => self.ask(Effect::Repaint),
            Command::Undo => self.undo(),
            Command::Outbox => self.list_unsent(),
            Command::Find => return self.open_finder(),
            Command::Help => {
                return self.show_page("Keys", pages::help(&self.keymap, self.scope()));
            }
            Command::History | Command::Quality if self.me.is_none() => {
                Err("The service has not answered yet".into())
            }
            Command::History if self.single => {
                Err("Your history is in the queue: run signoff with no command".into())
            }
            Command::History => self.ask(Effect::LoadHistory(None)),
            Command::Quality => {
                self.show_page(QUALITY, self.quality.as_ref().map_or_else(waiting, quality));
                self.ask(Effect::LoadQuality)
            }
            _ if self.open.is_none() => return self.run_in_queue(command),
            Command::Skip => return self.skip(),
            _ => self.run_in_packet(command, key),
        };
        self.tell(answer);
    }

    fn ask(&mut self, effect: Effect) -> Answer {
        self.effects.push(effect);
        Ok(None)
    }

    /// Takes off one layer. Only `q` takes off the last.
    fn back(&mut self, may_quit: bool) {
        if let Some(reading) = self.reading_mut() {
            if reading.end_selection()
                || !may_quit && (reading.end_search() || reading.clear_filters())
            {
                return;
            }
        }
        if self.open.is_some() && !self.single {
            self.leave();
        } else if may_quit {
            self.quit();
        } else {
            self.queue.set_filter("");
        }
    }

    fn run_in_queue(&mut self, command: Command) {
        let (cursor, page) = (self.queue.cursor, self.queue_rows);
        match command {
            Command::Down => self.queue.select(cursor + 1),
            Command::Up => self.queue.select(cursor.saturating_sub(1)),
            Command::PageDown => self.queue.select(cursor + page),
            Command::PageUp => self.queue.select(cursor.saturating_sub(page)),
            Command::Top => self.queue.select(0),
            Command::Bottom => self.queue.select(usize::MAX),
            Command::Sort => self.queue.next_sort(),
            Command::Filter => self.overlays.push(Prompt::open(
                Purpose::Filter,
                Field::new(&self.queue.filter),
            )),
            Command::Open if let Some(task) = self.queue.at(cursor) => {
                self.open_task(task.clone(), false)
            }
            _ => {}
        }
    }

    fn run_in_packet(&mut self, command: Command, key: Option<Key>) -> Answer {
        let nth_key = self
            .keymap
            .keys(command)
            .iter()
            .position(|known| Some(*known) == key);
        let elsewhere = self.open.as_ref().is_some_and(|open| open.elsewhere);
        let Some(reading) = self.reading_mut() else {
            return Ok(None);
        };
        let changes = matches!(
            COMMANDS[command as usize].group,
            "Fixing" | "Verdicts" | "Selecting"
        ) || matches!(
            command,
            Command::Confirm | Command::Dismiss | Command::ConfirmLens | Command::DismissLens
        ) || matches!(command, Command::Comment | Command::Select | Command::Move);
        if let Some(closed) = reading.closed.as_ref().filter(|_| changes) {
            return Err(format!("This was {closed}, and can only be read"));
        }
        if elsewhere && changes {
            return Err(
                "Go on in the other window, or leave the packet there and open it again here"
                    .into(),
            );
        }
        reading.mark_moved();
        match command {
            Command::Pass => self.open_sheet(Verdict::Pass, key),
            Command::SendBack => self.open_sheet(Verdict::Flagged, key),
            Command::Reject => self.open_sheet(Verdict::Rejected, key),
            Command::Order => {
                self.in_reading_order ^= true;
                self.readings
                    .values_mut()
                    .for_each(|reading| reading.set_reading_order(self.in_reading_order));
                Ok(Some(
                    if self.in_reading_order {
                        "In reading order"
                    } else {
                        "Lens by lens"
                    }
                    .into(),
                ))
            }
            Command::Lens => reading.show_lens(Some(nth_key.unwrap_or(0))),
            Command::Changes => {
                let effect =
                    Effect::Compute(reading.packet().task.id.to_string(), reading.compare());
                self.show_page(CHANGES, waiting());
                self.ask(effect)
            }
            Command::Details => {
                let lines = pages::details(reading);
                self.show_page("Details", lines);
                Ok(None)
            }
            Command::View => {
                let file = reading.file()?;
                self.ask(Effect::View(file))
            }
            Command::EditFile if !reading.document().editable && reading.begin_swap().is_ok() => {
                Err(
                    "This file cannot be edited here; amend it elsewhere, then :replace FILE"
                        .into(),
                )
            }
            Command::EditFile => self.replace_file(None),
            _ => match self.open_dialog(command)? {
                true => Ok(None),
                false => self
                    .reading_mut()
                    .map_or(Ok(None), |reading| run_in_reading(reading, command)),
            },
        }
    }

    pub(super) fn replace_file(&mut self, from: Option<std::path::PathBuf>) -> Answer {
        let Some(reading) = self.reading_mut() else {
            return Ok(None);
        };
        if reading.replacing {
            return Err("The last file is still being read".into());
        }
        let effect = Effect::Replace {
            task: reading.packet().task.id.to_string(),
            swap: reading.begin_swap()?,
            from,
        };
        reading.replacing = true;
        self.ask(effect)
    }

    /// Whether the finder should list it on this screen.
    pub(super) fn is_available(&self, scope: Scope) -> bool {
        scope == Scope::Anywhere || scope == self.scope()
    }
}

fn waiting() -> Vec<Text> {
    vec![Text::new("One moment…", Tone::Muted)]
}

fn run_in_reading(reading: &mut Reading, command: Command) -> Answer {
    use Command::*;
    let forward = matches!(
        command,
        Down | PageDown | Bottom | Next | NextLens | NextFile | Right | WordRight | GrowSelection
    );
    use crate::tui::screen::packet::Direction;
    let forward = if forward {
        Direction::Forward
    } else {
        Direction::Back
    };
    match command {
        Next | Previous if reading.is_searching() => return reading.step_match(forward),
        Next | Previous => return reading.step_finding(forward),
        Confirm => return reading.rule(Ruling::Confirmed),
        Dismiss => return reading.rule(Ruling::Dismissed),
        ConfirmLens => return reading.rule_lens(Ruling::Confirmed),
        DismissLens => return reading.rule_lens(Ruling::Dismissed),
        Take => return reading.take(),
        TakeLens => return reading.take_lens(),
        TakeAll => return reading.take_all(),
        AllLenses => return reading.show_lens(None),
        NextLens | PreviousLens => return reading.step_lens(forward),
        Down | Up => reading.step(forward),
        PageDown | PageUp => reading.page(forward),
        Top | Bottom => reading.go_to_end(forward),
        Left | Right => reading.step_column(forward),
        NextFile | PreviousFile => reading.step_file(forward),
        Severity => reading.next_floor(),
        Aside => reading.toggle_set_aside(),
        Fold => reading.toggle_fold(),
        Select => reading.select(),
        OtherSide => reading.select_other_side(),
        WordLeft | WordRight => reading.move_selection(forward),
        ShrinkSelection | GrowSelection => reading.resize_selection(forward),
        _ => {}
    }
    Ok(None)
}
