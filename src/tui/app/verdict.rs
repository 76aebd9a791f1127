//! From a verdict key to the outbox: the sheet, what it waits for, signing, and undo.

use super::state::App;
use crate::attest::Signer;
use crate::packet::{Attestation, Verdict, VerdictId};
use crate::reading::{Confirmation, Posting, RecheckStatus, Route};
use crate::tui::effect::{DeskEffect, Effect, LocalEffect};
use crate::tui::event::{KeyStep, Outcome};
use crate::tui::key::Key;
use crate::tui::overlay::menus;
use crate::tui::overlay::page::{Page, Topic};
use crate::tui::overlay::prompt::{Prompt, Purpose};
use crate::tui::overlay::sheet::{Sheet, Wait, Wording};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::tasks::{Access, Undo};
use crate::tui::text::{Text, Tone, count, done, head};

impl App {
    pub(super) fn open_sheet(&mut self, verdict: Verdict, key: Option<Key>) {
        if let Some(why) = self.why_no_sheet(verdict) {
            return self.warn(why);
        }
        if let Some((screen, wording)) = self.tasks.screen().zip(self.wording(verdict)) {
            self.overlays
                .open(Sheet::new(screen.reading(), verdict, wording, key));
            self.typing.note_sheet_opened(self.now.instant);
        }
    }

    fn why_no_sheet(&self, verdict: Verdict) -> Option<String> {
        let content = &self.tasks.open.as_ref()?.content;
        let packet = content.screen()?.packet();
        if content.is_swapping() {
            Some("The changed file is still being read".into())
        } else if packet.task.blind || packet.verdicts.contains(&verdict) {
            None
        } else if verdict == Verdict::Flagged {
            Some(
                "It cannot be sent back, as no redo can run. Fix it and pass it, or reject it"
                    .into(),
            )
        } else {
            Some(format!("It cannot be {} at this step", done(verdict)))
        }
    }

    fn wording(&self, verdict: Verdict) -> Option<Wording> {
        let open = self.tasks.open.as_ref()?;
        let reading = open.content.screen()?.reading();
        Some(Wording::new(
            reading,
            verdict,
            self.account.name(),
            open.warning.as_deref(),
        ))
    }

    /// Leaves the sheet open, saying why its verdict was not sent.
    pub(super) fn ask_again(&mut self, why: String) {
        match self.overlays.sheet_mut() {
            Some(sheet) => sheet.ask_again(why),
            None => self.warn(why),
        }
    }

    pub(super) fn confirm_sheet(&mut self) {
        if let Some((sheet, screen)) = self.overlays.sheet_mut().zip(self.tasks.screen())
            && let Some(confirmation) = sheet.confirm(screen.reading())
        {
            self.proceed(confirmation);
        }
    }

    /// Takes a confirmed verdict as far as it can go now.
    fn proceed(&mut self, confirmation: Confirmation) {
        let Some(open) = &self.tasks.open else { return };
        let Some(screen) = open.content.screen() else {
            return;
        };
        if let Access::Early { .. } = open.access {
            return self.wait_for(Wait::Service, confirmation);
        }
        let passes = self
            .overlays
            .sheet()
            .is_some_and(|sheet| sheet.verdict() == Verdict::Pass);
        if passes && is_rechecking(screen) {
            return self.wait_for(Wait::Recheck, confirmation);
        }
        match confirmation.route() {
            Route::Post => self.post(confirmation, None),
            Route::Sign => self.sign(confirmation, None),
            Route::FirstLook => match confirmation.first_look(screen.packet()) {
                Ok(look) => {
                    self.ask(DeskEffect::FirstLook(open.task.id.clone(), look));
                    self.wait_for(Wait::FirstLook, confirmation);
                }
                Err(refusal) => self.ask_again(refusal.to_string()),
            },
        }
    }

    fn wait_for(&mut self, wait: Wait, confirmation: Confirmation) {
        if let Some(sheet) = self.overlays.sheet_mut() {
            sheet.wait_for(wait, confirmation);
        }
    }

    /// The service's packet has the early one's subject, but its lenses may have more to say.
    pub(super) fn service_agreed(&mut self) {
        let found = self
            .tasks
            .screen()
            .map_or(0, |screen| screen.reading().loaded().given.len());
        let found = count(found, "finding");
        self.resume(
            Wait::Service,
            &format!("The lenses have just finished, with {found}. Esc shows them"),
        );
    }

    pub(super) fn recheck_may_have_ended(&mut self) {
        if self
            .tasks
            .screen()
            .is_some_and(|screen| !is_rechecking(screen))
        {
            self.resume(
                Wait::Recheck,
                "The lenses have just checked your fixes. Read the warning",
            );
        }
    }

    /// Brings an open sheet up to date. A verdict that waited goes on only if the sheet warns of
    /// nothing new, and would send the same; otherwise the person is told the `news` and asked again.
    fn resume(&mut self, ended: Wait, news: &str) {
        let verdict = self.overlays.sheet().map(Sheet::verdict);
        let Some(wording) = verdict.and_then(|verdict| self.wording(verdict)) else {
            return;
        };
        let Some((sheet, screen)) = self.overlays.sheet_mut().zip(self.tasks.screen()) else {
            return;
        };
        sheet.restate(wording, screen.reading(), news);
        if let Some(confirmation) = sheet.end_wait(ended) {
            self.proceed(confirmation);
        }
    }

    fn post(&mut self, confirmation: Confirmation, attestation: Option<Attestation>) {
        let Some(screen) = self.tasks.screen() else {
            return;
        };
        match confirmation.posting(screen.packet(), attestation) {
            Ok(posting) => {
                self.ask(DeskEffect::Post(Box::new(posting)));
                self.wait_for(Wait::Outbox, confirmation);
            }
            Err(refusal) => self.ask_again(refusal.to_string()),
        }
    }

    pub(super) fn posted(&mut self, posting: &Posting, outcome: Outcome<()>) {
        if let Err(why) = outcome {
            return self.ask_again(format!(
                "The verdict could not be saved, and was not sent: {why}"
            ));
        }
        let task = posting.task();
        let decision = posting.decision();
        let done = if decision.attestation.is_some() {
            "signed"
        } else {
            done(decision.verdict)
        };
        let undo = Undo {
            says: Text::new(format!("You {done} "), decision.verdict)
                .and(format!("“{}”", head(&task.title, 40)), Tone::Plain),
            until: self.now.instant + self.preferences.undo_time,
        };
        self.queue.remove(&task.id);
        self.tasks.decide(task, &decision.id, Some(undo));
        self.advance();
    }

    pub(super) fn undo(&mut self) {
        let is_held = |access: &Access| matches!(access, Access::Held | Access::Early { .. });
        if let Some(open) = self
            .tasks
            .open
            .as_mut()
            .filter(|open| is_held(&open.access))
            && open.content.screen_mut().is_some_and(PacketScreen::undo)
        {
            return self.say("Undone");
        }
        match self.tasks.undoable(self.now.instant) {
            Some((verdict, _)) => self.ask(DeskEffect::Undo(verdict.clone())),
            None => self.warn("There is nothing to undo"),
        }
    }

    pub(super) fn undone(&mut self, verdict: VerdictId, outcome: Outcome<bool>) {
        match outcome {
            Ok(true) => {
                if let Some(task) = self.tasks.take_back(&verdict) {
                    self.queue.put(task.clone());
                    self.open_task(task, false);
                }
                self.outbox.note_undone(verdict);
                self.say("The verdict is undone, and was not sent");
            }
            Ok(false) => self.warn("Too late: the verdict has been sent"),
            Err(why) => self.warn(why),
        }
    }

    pub(super) fn sign(&mut self, confirmation: Confirmation, passphrase: Option<String>) {
        let Some(screen) = self.tasks.screen() else {
            return;
        };
        let request = match confirmation.signing_request(screen.reading()) {
            Ok(request) => request,
            Err(refusal) => return self.ask_again(refusal.to_string()),
        };
        let effect: Effect = match self.account.signer.clone() {
            None => DeskEffect::FindKey(confirmation.id().clone()).into(),
            Some(signer) if signer.needs_passphrase() && passphrase.is_none() => {
                let purpose = Purpose::Passphrase(Box::new(confirmation));
                return self.overlays.open(Prompt::new(purpose, ""));
            }
            Some(signer) => DeskEffect::Sign {
                request,
                signer,
                passphrase,
            }
            .into(),
        };
        self.ask(effect);
        self.wait_for(Wait::Signature, confirmation);
    }

    pub(super) fn make_key(&mut self, confirmation: Confirmation) {
        self.ask(LocalEffect::MakeKey(confirmation.id().clone()));
        self.wait_for(Wait::Signature, confirmation);
    }

    pub(super) fn signing_progressed(&mut self, verdict: &VerdictId, step: Outcome<KeyStep>) {
        // The person may have closed that sheet since, and confirmed another.
        let sheet = self
            .overlays
            .sheet_mut()
            .filter(|sheet| sheet.has_confirmed(verdict));
        let Some(confirmation) = sheet.and_then(|sheet| sheet.end_wait(Wait::Signature)) else {
            return;
        };
        match step {
            Ok(KeyStep::NoKey) => self.overlays.open(menus::no_signing_key(confirmation)),
            Ok(KeyStep::Found(signer)) if self.service_takes(&signer) => {
                self.account.signer = Some(signer);
                self.sign(confirmation, None);
            }
            Ok(KeyStep::Found(signer)) => self.show_unknown_key(&signer),
            Ok(KeyStep::Signed(signer, attestation)) => {
                self.account.signer = Some(signer);
                self.post(confirmation, Some(attestation));
            }
            Err(why) => self.ask_again(why),
        }
    }

    /// A shared service takes only the key that it has for this person.
    fn service_takes(&self, signer: &Signer) -> bool {
        fn key_data(line: &str) -> Option<&str> {
            line.split_whitespace().nth(1)
        }
        let Some(me) = &self.account.me else {
            return false;
        };
        let is_registered = |key: &String| key_data(key) == key_data(&signer.public());
        me.embedded || me.key.as_ref().is_some_and(is_registered)
    }

    fn show_unknown_key(&mut self, signer: &Signer) {
        let advice = format!(
            "Nothing was signed. The service does not know this key as yours. Send this line to \
             its owner, who registers it with `signoff token key {} FILE.pub`; `signoff login` \
             prints it too.",
            self.account.name()
        );
        let lines = vec![
            Text::new(advice, Tone::Plain),
            Text::default(),
            Text::new(signer.public(), Tone::Strong),
        ];
        self.overlays.open(Page::new(Topic::SigningKey, lines));
    }
}

fn is_rechecking(screen: &PacketScreen) -> bool {
    matches!(screen.reading().recheck_status(), RecheckStatus::Checking)
}
