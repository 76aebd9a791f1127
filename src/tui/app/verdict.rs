//! From a verdict key to the outbox: the sheet's keys, signing, first looks, and undo.

use crossterm::event::KeyCode;

use super::{App, Given};
use crate::attest::Signer;
use crate::packet::{Attestation, FirstLook, TaskKind, Verdict};
use crate::tui::event::{Effect, Outcome};
use crate::tui::field::Field;
use crate::tui::key::Key;
use crate::tui::overlay::{Choice, Item, Overlay, Picker, Prompt, Purpose, Sheet};
use crate::tui::pace::{Press, REPEAT};
use crate::tui::reading::{Answer, Reading};
use crate::tui::text::{Text, Tone, count, done};

const SIGNING: &str = "Signing…";

impl App {
    pub(super) fn sheet(&mut self) -> Option<&mut Sheet> {
        self.sheet_and_reading().map(|(sheet, _)| sheet)
    }

    fn sheet_and_reading(&mut self) -> Option<(&mut Sheet, &mut Reading)> {
        let Some(Overlay::Sheet(sheet)) = self.overlays.last_mut() else {
            return None;
        };
        Some((
            sheet,
            self.readings
                .get_mut(self.open.as_ref()?.task.id.as_str())?,
        ))
    }

    pub(super) fn open_sheet(&mut self, verdict: Verdict, key: Option<Key>) -> Answer {
        let Some((reading, open)) = self.reading().zip(self.open.as_ref()) else {
            return Ok(None);
        };
        if reading.replacing {
            return Err("The changed file is still being read".into());
        }
        if !reading.packet().verdicts.contains(&verdict) && !reading.packet().task.blind {
            return Err(match verdict {
                Verdict::Flagged => {
                    "It cannot be sent back, as no redo can run. Fix it and pass it, or reject it"
                        .into()
                }
                _ => format!("It cannot be {} at this step", done(verdict)),
            });
        }
        let sheet = Sheet::new(reading, verdict, self.name(), open.warning.as_deref());
        self.overlays.push(Overlay::Sheet(Sheet {
            opener: key,
            in_prose: self.pace.is_prose(),
            ..sheet
        }));
        Ok(None)
    }

    /// Brings what an open sheet says up to date.
    pub(super) fn restate_sheet(&mut self) {
        let (name, warning) = (
            self.name().to_owned(),
            self.open.as_ref().and_then(|open| open.warning.clone()),
        );
        if let Some((sheet, reading)) = self.sheet_and_reading() {
            sheet.summary = Sheet::new(reading, sheet.verdict, &name, warning.as_deref()).summary;
        }
    }

    /// A key has come while an Enter was in doubt. Returns whether that key is used up.
    pub(super) fn settle_unsure_enter(&mut self, key: Key) -> bool {
        let is_pasted = self.pace.is_pasted();
        if self
            .sheet()
            .and_then(|sheet| sheet.enter_at.take())
            .is_none()
        {
            return false;
        }
        // The packet that the key was meant for has not been painted, so it must not act there.
        let was_meant = !key.is(KeyCode::Enter) && !key.is(KeyCode::Esc) && !is_pasted;
        if was_meant {
            self.decide();
        }
        was_meant
    }

    pub(super) fn sheet_key(&mut self, key: Key) {
        let (press, is_repeat, is_prose, now) = (
            self.pace.enter(),
            self.pace.is_repeat(),
            self.pace.is_prose(),
            self.now.instant,
        );
        let Some((sheet, reading)) = self.sheet_and_reading() else {
            return;
        };
        let (items, focus) = (Sheet::checklist(reading, sheet.verdict).len(), sheet.focus);
        let opener = sheet.opener.take().filter(|opener| *opener == key);
        sheet.in_prose &= is_prose;
        sheet.complaint = None;
        match (key.code, opener) {
            (KeyCode::Esc, _) => _ = self.overlays.pop(),
            _ if sheet.busy.is_some() => {}
            (KeyCode::Enter, _) if !key.alt => match press {
                _ if std::mem::take(&mut sheet.in_prose) && sheet.note.text != sheet.first_note => {
                    sheet.complaint = Some(
                        "That looked like typing meant for a finding. Esc goes back; Enter decides"
                            .into(),
                    );
                }
                Press::Accident => {
                    sheet.complaint =
                        Some("A pasted or held key decides nothing. Press Enter once".into())
                }
                Press::Unsure => sheet.enter_at = Some(now + REPEAT),
                Press::Meant => self.decide(),
            },
            // The verdict key is being held down, and its first repeat was taken for the start of a note.
            (_, Some(_)) if is_repeat => {
                (sheet.note, sheet.opener) = (Field::new(&sheet.first_note), opener);
                sheet.focus = (0..items)
                    .find(|item| !reading.reading().draft().ticked.contains(item))
                    .unwrap_or(items);
                self.keep_note();
            }
            (KeyCode::Char(' '), _) if focus < items => self.toggle_item(focus),
            (KeyCode::Tab, _) => {
                sheet.focus = (focus + if key.shift { items } else { 1 }) % (items + 1)
            }
            (KeyCode::Down, _) if focus < items => sheet.focus += 1,
            (KeyCode::Up, _) if items > 0 => sheet.focus = focus.saturating_sub(1),
            _ => {
                if sheet.note.key(key) {
                    (sheet.focus, sheet.opener) = (items, opener);
                    self.keep_note();
                }
            }
        }
    }

    pub(super) fn toggle_item(&mut self, item: usize) {
        let Some((sheet, reading)) = self
            .sheet_and_reading()
            .filter(|(sheet, _)| sheet.busy.is_none())
        else {
            return;
        };
        reading.reading_mut().toggle_tick(item);
        sheet.focus = item + 1;
    }

    pub(super) fn keep_note(&mut self) {
        if let Some((sheet, reading)) = self.sheet_and_reading() {
            reading.reading_mut().set_note(&sheet.note.text);
        }
    }

    /// The sheet has been confirmed.
    pub(super) fn decide(&mut self) {
        let Some((sheet, reading)) = self.sheet_and_reading() else {
            return;
        };
        let packet = reading.packet();
        if let Some(obstacle) = sheet.obstacle(reading) {
            sheet.complaint = Some(obstacle);
        } else if packet.task.id.is_empty() {
            sheet.busy = Some("Waiting for the lenses and the service…");
        } else if packet.task.blind {
            sheet.busy = Some("Sending your first look…");
            let look = FirstLook {
                digest: packet.digest.clone(),
                verdict: sheet.verdict,
                findings: reading.reading().draft().own.clone(),
            };
            let effect = Effect::FirstLook(packet.task.id.to_string(), look);
            self.effects.push(effect);
        } else if packet.task.kind == TaskKind::Attest && sheet.verdict == Verdict::Pass {
            self.sign(None);
        } else {
            self.post(None);
        }
    }

    /// Leaves the sheet open, saying why it was not sent.
    pub(super) fn refuse(&mut self, why: String) {
        match self.sheet() {
            Some(sheet) => (sheet.busy, sheet.complaint) = (None, Some(why)),
            None => self.tell(Err(why)),
        }
    }

    /// A sheet speaks of the packet that it was opened on. It stands only if the new one holds nothing unseen.
    pub(super) fn packet_changed_under_sheet(
        &mut self,
        was_blind: bool,
        is_as_seen: bool,
        found: usize,
    ) {
        let sheet = self
            .sheet()
            .map(|sheet| (sheet.verdict, sheet.busy.take().is_some()));
        if was_blind {
            self.overlays
                .retain(|overlay| !matches!(overlay, Overlay::Sheet(_)));
            self.tell(Ok(Some(format!(
                "Your first look is kept. The lenses made {}; now decide",
                count(found, "finding")
            ))));
        } else if let Some((_, true)) = sheet.filter(|_| is_as_seen) {
            self.decide();
        } else if let Some((verdict, _)) = sheet.filter(|_| !is_as_seen) {
            self.overlays.pop();
            let answer = self.open_sheet(verdict, None);
            self.tell(answer);
            self.refuse(format!(
                "The lenses have just finished, with {}. Esc shows them",
                count(found, "finding")
            ));
        }
    }

    fn post(&mut self, attestation: Option<Attestation>) {
        let until = self.now.instant + self.undo_time;
        let Some((sheet, reading)) = self.sheet_and_reading() else {
            return;
        };
        let decision = match reading.reading().decision(sheet.verdict) {
            Ok(decision) => crate::packet::Decision {
                attestation,
                ..decision
            },
            Err(why) => return self.refuse(why),
        };
        let task = reading.packet().task.clone();
        let done = if decision.attestation.is_some() {
            "signed"
        } else {
            done(sheet.verdict)
        };
        let says = Text::new(format!("You {done} "), sheet.verdict).and(
            format!("“{}”", crate::tui::text::head(&task.title, 40)),
            Tone::Plain,
        );
        self.given.retain(|given| given.until > self.now.instant);
        self.given.push(Given {
            task: task.clone(),
            id: decision.id.clone(),
            says,
            until,
        });
        self.effects.push(Effect::Post(Box::new((task, decision))));
    }

    pub(super) fn posted(&mut self, outcome: Outcome<()>) {
        match (outcome, self.given.last().map(|given| given.task.clone())) {
            (Ok(()), Some(task)) => {
                self.park(task);
                self.advance();
            }
            (outcome, _) => {
                self.given.pop();
                self.refuse(format!(
                    "The verdict could not be saved, and was not sent: {}",
                    outcome.err().unwrap_or_default()
                ));
            }
        }
    }

    pub(in crate::tui) fn undoable(&self) -> Option<&Given> {
        self.given
            .last()
            .filter(|given| given.until > self.now.instant)
    }

    pub(super) fn undo(&mut self) -> Answer {
        if self.reading_mut().is_some_and(|reading| reading.undo()) {
            return Ok(Some("Undone".into()));
        }
        let verdict = self
            .undoable()
            .ok_or("There is nothing to undo")?
            .id
            .clone();
        self.effects.push(Effect::Undo(verdict.into()));
        Ok(None)
    }

    pub(super) fn undone(&mut self, verdict: String, outcome: Outcome<bool>) {
        let given = self
            .given
            .pop_if(|given| given.id == *verdict && outcome.is_ok());
        match (outcome, given) {
            (Ok(true), Some(given)) => {
                self.outbox.retain(|unsent| unsent.decision.id != *verdict);
                self.undone.insert(verdict);
                self.unpark(&given.task.id);
                self.open_task(given.task, false);
                self.tell(Ok(Some("The verdict is undone, and was not sent".into())));
            }
            (outcome, _) => {
                self.tell(outcome.and(Err("Too late: the verdict has been sent".into())))
            }
        }
    }

    pub(super) fn sign(&mut self, passphrase: Option<String>) {
        let signer = self.signer.clone();
        if passphrase.is_none() && signer.as_ref().is_some_and(Signer::needs_passphrase) {
            return self
                .overlays
                .push(Prompt::open(Purpose::Passphrase, Field::default()));
        }
        let Some((sheet, reading)) = self.sheet_and_reading() else {
            return;
        };
        sheet.busy = Some(SIGNING);
        let (packet, not_shown) = (
            reading.reading().loaded().packet.clone(),
            reading.reading().work().not_shown(),
        );
        self.effects
            .push(signer.map_or(Effect::FindSigner, |signer| Effect::Sign {
                signer,
                passphrase,
                packet,
                not_shown,
            }));
    }

    /// Whether a confirmed signing sheet is still open. If so it is no longer waiting.
    fn resume_signing(&mut self) -> bool {
        self.sheet()
            .is_some_and(|sheet| sheet.busy.take_if(|busy| *busy == SIGNING).is_some())
    }

    pub(super) fn signer_found(&mut self, signer: Outcome<Option<Signer>>) {
        match signer {
            _ if !self.resume_signing() => {}
            Ok(Some(signer)) => self.sign_with(signer),
            Ok(None) => {
                let intro = Text::new(
                    "A signature is made with an SSH key that only you hold, and none was found.",
                    Tone::Plain,
                );
                let make = Item::new(
                    Text::new("Make a signing key for me", Tone::Plain),
                    Choice::MakeKey,
                );
                self.overlays.push(Overlay::Picker(Picker::menu(
                    "No signing key",
                    vec![intro],
                    vec![make],
                )));
            }
            Err(why) => self.refuse(why),
        }
    }

    pub(super) fn signer_made(&mut self, signer: Outcome<Signer>) {
        match signer {
            Ok(signer)
                if self
                    .sheet()
                    .is_some_and(|sheet| sheet.verdict == Verdict::Pass) =>
            {
                self.sign_with(signer)
            }
            Ok(_) => {}
            Err(why) => self.refuse(why),
        }
    }

    /// A shared service takes only the key that it has for this person, so any other is stopped here.
    fn sign_with(&mut self, signer: Signer) {
        let public = signer.public();
        let is_registered =
            |key: &String| key.split_whitespace().nth(1) == public.split_whitespace().nth(1);
        if self
            .me
            .as_ref()
            .is_some_and(|me| me.embedded || me.key.as_ref().is_some_and(is_registered))
        {
            self.signer = Some(signer);
            return self.sign(None);
        }
        let advice = format!(
            "Nothing was signed. The service does not know this key as yours. Send this line to its owner, who \
             registers it with `signoff token key {} FILE.pub`; `signoff login` prints it too.",
            self.name()
        );
        self.show_page(
            "Your signing key",
            vec![
                Text::new(advice, Tone::Plain),
                Text::default(),
                Text::new(public, Tone::Strong),
            ],
        );
    }

    pub(super) fn signed(&mut self, outcome: Outcome<(Signer, Attestation)>) {
        match outcome {
            _ if !self.resume_signing() => {}
            Ok((signer, attestation)) => {
                self.signer = Some(signer);
                self.post(Some(attestation));
            }
            Err(why) => self.refuse(why),
        }
    }
}
