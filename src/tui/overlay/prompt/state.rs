//! A prompt's text and its keys.

use crossterm::event::KeyCode;

use crate::packet::Severity;
use crate::reading::{Confirmation, Draft, OWN_LENS};
use crate::tui::command::Motion;
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::screen::packet::PacketScreen;
use crate::tui::typing::Typing;
use crate::work::{Position, Spot};

#[derive(Clone)]
pub enum Purpose {
    Filter,
    Search,
    Comment {
        /// With none, the finding is about the work as a whole.
        spot: Option<Spot>,
        severity: Severity,
        lens: String,
    },
    Edit(Position),
    /// The whole of a file that is still empty.
    Write,
    /// The path of a file to swap in.
    Replace,
    /// The note for this role.
    HandOff(String),
    Passphrase(Box<Confirmation>),
}

pub enum PromptReply {
    Stay,
    TextChanged,
    Submit,
    Close,
    ChooseLens,
    MoveInQueue(Motion),
}

pub struct Prompt {
    pub(super) purpose: Purpose,
    pub(super) field: Field,
    /// Why the last Enter was refused.
    pub(super) complaint: Option<String>,
}

impl Prompt {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self {
            purpose,
            field: Field::new(text),
            complaint: None,
        }
    }

    /// For a new finding on the selection. It starts with what was half written before.
    pub fn comment(screen: &PacketScreen) -> Self {
        let purpose = Purpose::Comment {
            spot: screen.selected_spot(),
            severity: Severity::Medium,
            lens: screen.own_lens(),
        };
        Self::new(purpose, &screen.reading().draft().half_comment)
    }

    /// For the segment under the cursor, with the text's cursor on the current finding's words.
    pub fn editor(screen: &PacketScreen) -> Self {
        let Some(at) = screen.position() else {
            return Self::new(Purpose::Write, screen.half_edit().unwrap_or_default());
        };
        if let Some(half_written) = screen.half_edit() {
            return Self::new(Purpose::Edit(at), half_written);
        }
        let reading = screen.reading();
        let mut prompt = Self::new(Purpose::Edit(at), &reading.text(at));
        if let Some(quote) = screen
            .current_at(at)
            .and_then(|index| reading.quoted(index, at))
        {
            prompt.field.cursor = prompt.field.text.floor_char_boundary(quote.start);
        }
        prompt
    }

    pub fn purpose(&self) -> &Purpose {
        &self.purpose
    }

    pub fn text(&self) -> &str {
        &self.field.text
    }

    pub fn is_for_signing(&self) -> bool {
        matches!(self.purpose, Purpose::Passphrase(_))
    }

    pub(super) fn takes_lines(&self) -> bool {
        match self.purpose {
            Purpose::Comment { .. } | Purpose::Edit(_) | Purpose::Write | Purpose::HandOff(_) => {
                true
            }
            Purpose::Filter | Purpose::Search | Purpose::Replace | Purpose::Passphrase(_) => false,
        }
    }

    pub fn complain(&mut self, why: String) {
        self.complaint = Some(why);
    }

    pub fn choose_lens(&mut self, chosen: String) {
        if let Purpose::Comment { lens, .. } = &mut self.purpose {
            *lens = chosen;
        }
    }

    /// The work has other bytes, so the words that this was about may be gone. An edit goes where
    /// the draft has kept it. Otherwise what was typed stays, as a finding about the whole work.
    pub fn follow_new_work(&mut self, draft: &Draft) {
        let kept = draft
            .half_edit
            .as_ref()
            .filter(|edit| edit.text == self.field.text);
        match &mut self.purpose {
            Purpose::Edit(at) if let Some(kept) = kept => {
                at.document = kept.document;
                at.segment = kept.segment;
                return;
            }
            Purpose::Comment { spot, .. } => *spot = None,
            Purpose::Edit(_) | Purpose::Write => {
                self.purpose = Purpose::Comment {
                    spot: None,
                    severity: Severity::Medium,
                    lens: OWN_LENS.into(),
                };
            }
            Purpose::Filter
            | Purpose::Search
            | Purpose::Replace
            | Purpose::HandOff(_)
            | Purpose::Passphrase(_) => return,
        }
        self.complain("The work changed as you typed, so this is now about all of it".into());
    }

    pub fn key(&mut self, key: Key, typing: &Typing) -> PromptReply {
        self.complaint = None;
        let takes_lines = self.takes_lines();
        // A terminal that does not mark its pastes sends their line ends as Enter. Were that to
        // close the field, the rest of the paste would run as commands.
        let is_line_end = key.alt || key.shift || typing.is_pasted();
        match (key.code, &mut self.purpose) {
            (KeyCode::Esc, _) => PromptReply::Close,
            (KeyCode::Enter, _) if takes_lines && is_line_end => self.insert("\n"),
            (KeyCode::Enter, _) => PromptReply::Submit,
            (KeyCode::Tab, Purpose::Comment { .. }) if key.shift => PromptReply::ChooseLens,
            (KeyCode::Tab, Purpose::Comment { severity, .. }) => {
                *severity = next_severity(*severity);
                PromptReply::Stay
            }
            (KeyCode::Tab, _) if takes_lines => self.insert("\t"),
            (KeyCode::Down, Purpose::Filter) => PromptReply::MoveInQueue(Motion::Down),
            (KeyCode::Up, Purpose::Filter) => PromptReply::MoveInQueue(Motion::Up),
            _ if self.field.key(key) => PromptReply::TextChanged,
            _ => PromptReply::Stay,
        }
    }

    fn insert(&mut self, text: &str) -> PromptReply {
        self.field.insert(text);
        PromptReply::TextChanged
    }

    pub fn paste(&mut self, mut text: &str) {
        if !self.takes_lines() {
            text = text.trim_end_matches(['\r', '\n']);
        }
        self.field.paste(text);
    }
}

fn next_severity(severity: Severity) -> Severity {
    match severity {
        Severity::Low => Severity::Medium,
        Severity::Medium => Severity::High,
        Severity::High => Severity::Low,
    }
}
