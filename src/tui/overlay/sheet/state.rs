//! A sheet's life, from the verdict key to a confirmation, and the keys on the way.

use std::ops::Range;
use std::time::Instant;

use crossterm::event::KeyCode;

use super::wording::Wording;
use crate::packet::{ProblemCode, Verdict, VerdictId};
use crate::reading::{Confirmation, Reading, Refusal, Subject};
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::typing::{Doubt, Press, REPEAT, Typing};

/// What a confirmed sheet waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// The service's packet, in place of the early one.
    Service,
    /// The lenses' look at the person's own fixes.
    Recheck,
    FirstLook,
    Signature,
    Outbox,
}

pub(super) enum Stage {
    Asking,
    /// An Enter on this subject counts at this time, unless it turns out to be held down.
    EnterInDoubt(Box<Subject>, Instant),
    Confirmed(Box<Confirmation>, Wait),
    /// The packet changed while the note was being typed. The sheet can only be closed.
    Outdated,
}

/// How much of the sheet has reached the screen.
pub(super) enum Drawn {
    Nothing,
    /// The end of what the verdict means is below the sheet's last row.
    InPart,
    Whole(Subject),
}

/// Why the last Enter did not decide.
pub(super) enum Remark {
    NoteClosed,
    Complaint(String),
}

pub enum SheetReply {
    Stay,
    Close,
    Confirm,
}

pub struct Sheet {
    pub(super) verdict: Verdict,
    pub(super) wording: Wording,
    pub(super) stage: Stage,
    pub(super) drawn: Drawn,
    pub(super) remark: Option<Remark>,
    /// The rows of the wording that are scrolled out above.
    pub(super) scroll: usize,
    /// The rows of the wording that were last drawn.
    pub(super) shown_rows: Range<usize>,
    /// The checklist's item that has the focus. Past the last item, the note has it.
    pub(super) focus: usize,
    pub(super) note: Field,
    /// The note has been typed in since the last Enter, so the next one only closes it.
    pub(super) is_note_open: bool,
    /// The key that opened the sheet and the note as it then was, until another key is pressed.
    opener: Option<(Key, String)>,
}

impl Sheet {
    pub fn new(reading: &Reading, verdict: Verdict, wording: Wording, opener: Option<Key>) -> Self {
        let note = &reading.draft().note;
        let mut sheet = Self {
            verdict,
            wording,
            stage: Stage::Asking,
            drawn: Drawn::Nothing,
            remark: None,
            scroll: 0,
            shown_rows: 0..0,
            focus: 0,
            note: Field::new(note),
            is_note_open: false,
            opener: opener.map(|key| (key, note.clone())),
        };
        sheet.focus_first_unticked(reading);
        sheet
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Only a pass vouches for the checklist.
    pub(super) fn checklist<'a>(&self, reading: &'a Reading) -> &'a [String] {
        let task = &reading.packet().task;
        if self.verdict == Verdict::Pass && !task.blind {
            &task.checklist
        } else {
            &[]
        }
    }

    fn unticked(&self, reading: &Reading) -> impl Iterator<Item = usize> {
        let items = 0..self.checklist(reading).len();
        items.filter(|item| !reading.draft().ticked.contains(item))
    }

    fn focus_first_unticked(&mut self, reading: &Reading) {
        let first = self.unticked(reading).next();
        self.focus = first.unwrap_or(self.checklist(reading).len());
    }

    pub fn is_being_typed_in(&self) -> bool {
        self.is_note_open
    }

    pub fn outdate(&mut self) {
        self.stage = Stage::Outdated;
        self.drawn = Drawn::Nothing;
    }

    /// The sheet was not on the last frame.
    pub fn hide(&mut self) {
        self.drawn = Drawn::Nothing;
    }

    /// Takes new wording. An earlier Enter no longer counts if the sheet now warns of something
    /// new, which `news` explains, or if it would now send anything else.
    pub fn restate(&mut self, wording: Wording, reading: &Reading, news: &str) {
        let has_other_draft = match &self.stage {
            Stage::Confirmed(confirmation, _) => !confirmation.still_describes(reading),
            Stage::Asking | Stage::EnterInDoubt(..) | Stage::Outdated => {
                wording.sends_other_than(&self.wording)
            }
        };
        if wording.subject != self.wording.subject {
            self.outdate();
        } else if wording.warns_of_more_than(&self.wording) {
            self.ask_again(news.into());
        } else if has_other_draft {
            self.ask_again("This is no longer what you confirmed. Read it again".into());
        }
        // A draft from an earlier run may have brought its note.
        if self.note.text != reading.draft().note {
            self.note = Field::new(&reading.draft().note);
        }
        self.wording = wording;
    }

    pub fn ask_again(&mut self, why: String) {
        if !matches!(self.stage, Stage::Outdated) {
            self.stage = Stage::Asking;
            self.drawn = Drawn::Nothing;
            self.remark = Some(Remark::Complaint(why));
        }
    }

    /// Makes the value that posting and signing need, or says on the sheet why it cannot.
    pub fn confirm(&mut self, reading: &Reading) -> Option<Confirmation> {
        if let Stage::EnterInDoubt(subject, _) = &self.stage {
            // What counts is the frame that the Enter was pressed on, and not a later one.
            self.drawn = Drawn::Whole(Subject::clone(subject));
        }
        let confirmation = match &self.drawn {
            Drawn::Whole(subject) => Confirmation::new(subject.clone(), reading, self.verdict)
                .map_err(|refusal| self.explain(&refusal, reading)),
            Drawn::InPart => Err("Read to the end first, with PgDn".into()),
            Drawn::Nothing => Err("That Enter came before this was on the screen".into()),
        };
        self.stage = Stage::Asking;
        match confirmation {
            Ok(confirmation) => Some(confirmation),
            Err(why) => {
                self.remark = Some(Remark::Complaint(why));
                None
            }
        }
    }

    fn explain(&self, refusal: &Refusal, reading: &Reading) -> String {
        let Refusal::Invalid(problem) = refusal else {
            return refusal.to_string();
        };
        if problem.code == ProblemCode::ChecklistUnticked {
            let left = self.unticked(reading).count();
            format!("Tick every item first, with Space: {left} to go")
        } else if problem.code == ProblemCode::NothingToSendBack {
            "Say why in the note, or add a finding: there is nothing to act on".into()
        } else {
            format!("The service would refuse this: {problem}")
        }
    }

    pub fn wait_for(&mut self, wait: Wait, confirmation: Confirmation) {
        self.stage = Stage::Confirmed(Box::new(confirmation), wait);
    }

    /// Ends the wait, if it is for this, and gives the confirmation back.
    pub fn end_wait(&mut self, ended: Wait) -> Option<Confirmation> {
        match std::mem::replace(&mut self.stage, Stage::Asking) {
            Stage::Confirmed(confirmation, wait) if wait == ended => Some(*confirmation),
            other => {
                self.stage = other;
                None
            }
        }
    }

    /// Whether this very verdict has been confirmed here, and is still wanted.
    pub fn has_confirmed(&self, verdict: &VerdictId) -> bool {
        matches!(&self.stage, Stage::Confirmed(confirmation, _) if confirmation.id() == verdict)
    }

    /// When an Enter that is in doubt will count.
    pub fn enter_due(&self) -> Option<Instant> {
        match self.stage {
            Stage::EnterInDoubt(_, at) => Some(at),
            Stage::Asking | Stage::Confirmed(..) | Stage::Outdated => None,
        }
    }

    pub fn key(
        &mut self,
        key: Key,
        reading: &mut Reading,
        typing: &mut Typing,
        now: Instant,
    ) -> SheetReply {
        if key.code == KeyCode::Esc {
            return SheetReply::Close;
        }
        let is_enter = key.is(KeyCode::Enter);
        match self.stage {
            Stage::Confirmed(..) => return SheetReply::Stay,
            Stage::Outdated if is_enter => return SheetReply::Close,
            // The person has gone on, so the Enter was meant. This key was meant for a packet that
            // has not been painted yet, and must not act there.
            Stage::EnterInDoubt(..) if !is_enter && !typing.is_pasted() => {
                return SheetReply::Confirm;
            }
            Stage::EnterInDoubt(..) => self.stage = Stage::Asking,
            Stage::Asking | Stage::Outdated => {}
        }
        self.remark = None;
        if self
            .opener
            .as_ref()
            .is_some_and(|(opener, _)| *opener != key)
        {
            self.opener = None;
        }
        if is_enter {
            return self.enter(typing, now);
        }
        match &self.opener {
            // The verdict key is held down, and its first repeat was taken for the start of a note.
            Some((_, first_note)) if typing.is_repeat() => {
                self.note = Field::new(first_note);
                self.is_note_open = false;
                self.focus_first_unticked(reading);
                reading.set_note(&self.note.text);
            }
            Some(_) | None => self.edit(key, reading),
        }
        SheetReply::Stay
    }

    fn enter(&mut self, typing: &mut Typing, now: Instant) -> SheetReply {
        let closes_note = std::mem::take(&mut self.is_note_open);
        let complaint = match (typing.take_doubt(), typing.judge_enter()) {
            (_, Press::Accident) => "A pasted or held key decides nothing. Press Enter once",
            (Some(Doubt::StrayLetter), _) => {
                "That looked like typing meant for a finding. Esc goes back; Enter decides"
            }
            (Some(Doubt::Surprised), _) => {
                "The packet changed just as you opened this. Esc shows it; Enter decides"
            }
            (None, _) if closes_note => {
                self.remark = Some(Remark::NoteClosed);
                return SheetReply::Stay;
            }
            // An Enter that came before the sheet was drawn must not count once it has been.
            (None, Press::Unsure) if let Drawn::Whole(subject) = &self.drawn => {
                self.stage = Stage::EnterInDoubt(Box::new(subject.clone()), now + REPEAT);
                return SheetReply::Stay;
            }
            (None, Press::Unsure | Press::Meant) => return SheetReply::Confirm,
        };
        self.remark = Some(Remark::Complaint(complaint.into()));
        SheetReply::Stay
    }

    fn edit(&mut self, key: Key, reading: &mut Reading) {
        let items = self.checklist(reading).len();
        let stops = items + 1;
        match key.code {
            KeyCode::Char(' ') if self.focus < items => self.tick(self.focus, reading),
            KeyCode::Tab if key.shift => self.focus = (self.focus + items) % stops,
            KeyCode::Tab => self.focus = (self.focus + 1) % stops,
            KeyCode::Down if self.focus < items => self.focus += 1,
            KeyCode::Up if items > 0 => self.focus = self.focus.saturating_sub(1),
            // The next page counts from the one that was drawn, so that none is skipped unseen.
            KeyCode::PageDown => self.scroll = self.shown_rows.end,
            KeyCode::PageUp => self.scroll = self.scroll.saturating_sub(self.shown_rows.len()),
            KeyCode::Enter => {
                self.note.insert("\n");
                self.note_typed(reading);
            }
            _ if self.note.key(key) => self.note_typed(reading),
            _ => {}
        }
    }

    fn note_typed(&mut self, reading: &mut Reading) {
        self.focus = self.checklist(reading).len();
        self.is_note_open = true;
        reading.set_note(&self.note.text);
    }

    pub fn paste(&mut self, text: &str, reading: &mut Reading) {
        match self.stage {
            Stage::Confirmed(..) => return,
            Stage::EnterInDoubt(..) => self.stage = Stage::Asking,
            Stage::Asking | Stage::Outdated => {}
        }
        self.remark = None;
        self.note.paste(text);
        self.note_typed(reading);
    }

    pub fn tick(&mut self, item: usize, reading: &mut Reading) {
        if matches!(self.stage, Stage::Asking) {
            reading.toggle_tick(item);
            self.focus = item + 1;
        }
    }
}
