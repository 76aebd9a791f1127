//! The bottom row: the keys that matter most here.

use ratatui::layout::Rect;

use crate::packet::{TaskKind, Verdict};
use crate::tui::canvas::{Canvas, Hit, inset};
use crate::tui::command::{Act, AppCommand, Command, Look, Motion, QueueCommand};
use crate::tui::keymap::Keymap;
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone};

struct Hint {
    command: Command,
    label: &'static str,
    /// Where the row is too short, the highest rank is left out first.
    rank: u8,
}

#[derive(Default)]
pub struct Hints(Vec<Hint>);

/// A key and what it does, as every hint is written.
pub fn key_hint(key: &str, label: &str) -> Text {
    Text::new(key, Tone::Key).and(format!(" {label}  "), Tone::Muted)
}

impl Hints {
    fn add(&mut self, command: impl Into<Command>, label: &'static str, rank: u8) {
        self.0.push(Hint {
            command: command.into(),
            label,
            rank,
        });
    }

    pub fn for_queue(is_empty: bool) -> Self {
        let mut hints = Self::default();
        if !is_empty {
            hints.add(QueueCommand::Open, "open", 0);
            hints.add(QueueCommand::Filter, "filter", 1);
            hints.add(QueueCommand::Sort, "sort", 1);
        }
        hints.add(AppCommand::History, "history", 2);
        hints.add(AppCommand::Quality, "lenses", 3);
        hints.add(AppCommand::Back, "quit", 0);
        hints
    }

    pub fn for_selection() -> Self {
        let mut hints = Self::default();
        hints.add(Act::WordRight, "next word", 1);
        hints.add(Act::GrowSelection, "more words", 1);
        hints.add(Motion::Down, "more segments", 2);
        hints.add(Act::OtherSide, "source or work", 3);
        hints.add(Act::CommentSelection, "comment", 0);
        hints.add(AppCommand::Cancel, "cancel", 0);
        hints
    }

    pub fn for_closed_packet() -> Self {
        let mut hints = Self::default();
        hints.add(Look::Next, "next", 1);
        hints.add(Look::Details, "details", 1);
        hints.add(AppCommand::Back, "back", 0);
        hints
    }

    pub fn for_missing_packet() -> Self {
        let mut hints = Self::default();
        hints.add(AppCommand::Skip, "skip", 1);
        hints.add(AppCommand::Back, "back", 0);
        hints
    }

    pub fn for_packet(screen: &PacketScreen, has_queue: bool) -> Self {
        let mut hints = Self::default();
        if screen.is_searching() {
            hints.add(Look::Next, "next match", 0);
            hints.add(AppCommand::Cancel, "end search", 0);
        } else if screen.reading().findings().len() > 1 {
            hints.add(Look::Next, "next", 3);
        }
        hints.add_for_finding(screen);
        hints.add_for_work(screen);
        hints.add_for_verdicts(screen);
        if screen.document().format().opens_in_viewer() {
            hints.add(Look::View, "open", 5);
        }
        hints.add(Look::Details, "details", 7);
        if has_queue {
            hints.add(AppCommand::Skip, "skip", 8);
            hints.add(AppCommand::Back, "queue", 9);
        } else {
            hints.add(AppCommand::Back, "quit", 5);
        }
        hints
    }

    fn add_for_finding(&mut self, screen: &PacketScreen) {
        let Some(index) = screen.current_finding() else {
            return;
        };
        let reading = screen.reading();
        let is_offer = reading.loaded().is_offer(index);
        if reading.takes_ruling(index) {
            self.add(Act::Confirm, if is_offer { "merge" } else { "confirm" }, 1);
            self.add(Act::Dismiss, "dismiss", 1);
        } else if reading.is_own(index) {
            self.add(Act::Dismiss, "remove", 1);
        }
        if reading.findings().get(index).rows.is_some() {
            self.add(Look::NextRow, "next row", 1);
        }
        if !is_offer && reading.suggestion(index).is_some() {
            self.add(Act::Take, "take fix", 1);
        }
        if !reading.finding(index).runners_up.is_empty() {
            self.add(Act::Move, "move", 4);
        }
    }

    fn add_for_work(&mut self, screen: &PacketScreen) {
        let reading = screen.reading();
        let can_edit = reading.can_edit(screen.document_index());
        self.add(Act::Edit, if can_edit { "edit" } else { "suggest" }, 2);
        let comment_rank = if screen.current_finding().is_some() {
            3
        } else {
            1
        };
        self.add(Act::Comment, "comment", comment_rank);
        if !screen.packet().previous.is_empty() {
            self.add(Look::Changes, "changes", 5);
        }
        if reading.loaded().listed_count() > 1 {
            self.add(Look::NextFile, "file", 6);
        }
    }

    fn add_for_verdicts(&mut self, screen: &PacketScreen) {
        let packet = screen.packet();
        let is_blind = packet.task.blind;
        let takes = |verdict| is_blind || packet.verdicts.contains(&verdict);
        if takes(Verdict::Pass) {
            let label = match packet.task.kind {
                _ if is_blind => "looks right",
                TaskKind::Attest => "sign",
                TaskKind::Make => "hand in",
                TaskKind::Adversarial | TaskKind::Affirmative | TaskKind::Checklist => "pass",
            };
            self.add(Act::Pass, label, 0);
        }
        if takes(Verdict::Flagged) {
            self.add(
                Act::SendBack,
                if is_blind { "needs work" } else { "send back" },
                0,
            );
        }
        if takes(Verdict::Rejected) {
            self.add(
                Act::Reject,
                "reject",
                if takes(Verdict::Flagged) { 4 } else { 0 },
            );
        }
        if !packet.hand_off.is_empty() {
            self.add(Act::HandOff, "hand off", 6);
        }
    }

    pub fn draw(mut self, keymap: &Keymap, canvas: &mut Canvas, area: Rect) {
        self.add(AppCommand::Help, "help", 0);
        let mut shown: Vec<_> = self
            .0
            .iter()
            .map(|hint| (hint, key_hint(&keymap.hint(hint.command), hint.label)))
            .collect();
        let mut width: usize = shown.iter().map(|(_, text)| text.width()).sum();
        // The spaces after the last hint need no room.
        while width > usize::from(area.width) + 1
            && let Some(least_needed) = (0..shown.len()).max_by_key(|&index| shown[index].0.rank)
        {
            let (_, text) = shown.remove(least_needed);
            width -= text.width();
        }
        let mut area = inset(area, 1, 0);
        for (hint, text) in shown {
            let layers = canvas.layers(&text);
            let (used, _) = canvas.write(area, &text.text, 0..text.text.len(), &layers);
            canvas.hit(
                Rect {
                    width: used,
                    ..area
                },
                Hit::Command(hint.command),
            );
            area = inset(area, used, 0);
        }
    }
}
