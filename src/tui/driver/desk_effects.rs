//! Carrying out the effects that go through the person's desk.

use std::sync::Arc;

use anyhow::Result;

use super::background::{Background, blocking, explain};
use super::drafts::{self, Drafts};
use super::files;
use crate::attest::Signer;
use crate::client::{Desk, Unsent};
use crate::config::Settings;
use crate::packet::TaskId;
use crate::reading::SigningRequest;
use crate::tui::effect::DeskEffect;
use crate::tui::event::{Event, KeyStep};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::done;

pub struct DeskEffects {
    desk: Desk,
    drafts: Drafts,
    background: Background,
    settings: Settings,
}

impl DeskEffects {
    pub fn new(desk: Desk, background: Background, settings: Settings) -> Result<Self> {
        Ok(Self {
            drafts: Drafts::start(desk.clone(), background.sender.clone())?,
            desk,
            background,
            settings,
        })
    }

    pub fn desk(&self) -> &Desk {
        &self.desk
    }

    /// Waits for the drafts to be saved.
    pub fn finish(self) {
        self.drafts.finish();
    }

    /// Returns the answer of an effect that is over at once. The others answer through the inbox.
    pub fn start(&mut self, effect: DeskEffect) -> Option<Event> {
        let desk = self.desk.clone();
        match effect {
            DeskEffect::Post(posting) => {
                let saved = desk.post(posting.task(), posting.decision());
                return Some(Event::Posted(posting, explain(saved)));
            }
            DeskEffect::Undo(verdict) => {
                let was_in_time = desk.undo(&verdict);
                return Some(Event::Undone(verdict, explain(was_in_time)));
            }
            DeskEffect::Retry(verdict) => {
                return Some(said(desk.retry(&verdict), "Sending it again"));
            }
            DeskEffect::Discard(verdict) => return Some(said(desk.discard(&verdict), "Discarded")),
            DeskEffect::Hold(task) if !self.drafts.lock(&task) => {
                return Some(Event::InAnotherWindow(task));
            }
            DeskEffect::Hold(task) => self.hold(task),
            DeskEffect::LetGo(task) => {
                self.drafts.unlock();
                desk.let_go(&task);
            }
            DeskEffect::Save {
                task,
                digest,
                saved,
            } => self.drafts.save(task, digest, saved),
            DeskEffect::Load(task) => {
                let wanted = task.clone();
                let load = async move {
                    let packet = desk.packet(&wanted).await?;
                    drafts::screen_with_draft(&desk, packet, None).await
                };
                self.background
                    .ask(load, |screen| Event::Loaded(task, screen));
            }
            DeskEffect::FirstLook(task, look) => {
                let looked_at = task.clone();
                let reveal = async move {
                    let packet = desk.first_look(&looked_at, &look).await?;
                    drafts::screen_with_draft(&desk, packet, None).await
                };
                self.background
                    .ask(reveal, |screen| Event::Revealed(task, screen));
            }
            DeskEffect::HandOff(task, hand_off) => {
                let handed = task.clone();
                let hand_off = async move {
                    desk.client().hand_off(&handed, &hand_off).await?;
                    Ok(())
                };
                self.background
                    .ask(hand_off, |outcome| Event::HandedOff(task, outcome));
            }
            DeskEffect::LoadQuality => {
                let load = async move { Ok(desk.client().lenses().await?) };
                self.background.ask(load, Event::Quality);
            }
            DeskEffect::LoadHistory(after) => {
                let load = async move { Ok(desk.client().decided(after.as_deref()).await?) };
                self.background.ask(load, Event::History);
            }
            DeskEffect::Reopen(task) => self.background.ask(reopen(desk, task), Event::Reopened),
            DeskEffect::Recover(unsent) => {
                let recovered = self.settings.data_dir.join("recovered");
                let folder = recovered.join(unsent.decision.id.as_str());
                self.background
                    .ask(recover(desk, unsent, folder), Event::Said);
            }
            DeskEffect::FindKey(verdict) => {
                let settings = self.settings.clone();
                let find = move || find_key(&desk, &settings);
                self.background
                    .compute(find, |step| Event::Signing(verdict, step));
            }
            DeskEffect::Sign {
                request,
                signer,
                passphrase,
            } => {
                let verdict = request.verdict().clone();
                let sign = move || sign(&desk, &request, signer, passphrase);
                self.background
                    .compute(sign, |step| Event::Signing(verdict, step));
            }
        }
        None
    }

    /// Takes the lease, and looks whether another window has left a newer draft.
    fn hold(&self, task: TaskId) {
        let desk = self.desk.clone();
        let held = task.clone();
        let lease = async move { Ok(desk.hold(&held).await?) };
        let leased = task.clone();
        self.background.run(lease, |result, sender| {
            if let Err(why) = explain(result) {
                sender.event(Event::NotHeld(leased, why));
            }
        });

        let window = self.drafts.window().to_owned();
        let stamp = saved_stamp(self.desk.clone(), task.clone());
        self.background.run(stamp, move |stamp, sender| {
            if let Ok(Some(stamp)) = stamp
                && !stamp.starts_with(&window)
            {
                sender.event(Event::DraftedElsewhere { task, stamp });
            }
        });
    }
}

fn said(result: crate::client::Result<()>, news: &str) -> Event {
    Event::Said(explain(result).map(|()| news.into()))
}

async fn saved_stamp(desk: Desk, task: TaskId) -> Result<Option<String>> {
    let packet = desk.packet(&task).await?;
    let saved = blocking(move || drafts::load(&desk, &packet)).await?;
    Ok(saved.map(|saved| saved.stamp))
}

/// A closed task's screen, and who decided what.
async fn reopen(desk: Desk, task: TaskId) -> Result<(Box<PacketScreen>, String)> {
    let reopened = desk.client().reopen(&task).await?;
    let done = match reopened.decision.attestation {
        Some(_) => "signed",
        None => done(reopened.decision.verdict),
    };
    let how = format!("{done} by {}", reopened.by);
    let screen = blocking(|| Box::new(PacketScreen::reopen(reopened))).await?;
    Ok((screen, how))
}

async fn recover(desk: Desk, unsent: Box<Unsent>, folder: std::path::PathBuf) -> Result<String> {
    let task = &unsent.task.id;
    // The verdict itself is saved even if its packet cannot be had, open or closed.
    let mut packet = desk.packet(task).await.ok();
    if packet.is_none() {
        let closed = desk.client().reopen(task).await.ok();
        packet = closed.map(|closed| Arc::new(closed.packet));
    }
    files::recover(&unsent, packet.as_deref(), &folder)?;
    Ok(format!("Saved in {}", folder.display()))
}

fn find_key(desk: &Desk, settings: &Settings) -> Result<KeyStep> {
    let chosen = settings.signing_key.as_deref();
    let registered = desk.me().key.as_deref();
    let found = Signer::find(chosen, &settings.config_dir, registered)?;
    Ok(found.map_or(KeyStep::NoKey, KeyStep::Found))
}

fn sign(
    desk: &Desk,
    request: &SigningRequest,
    mut signer: Signer,
    passphrase: Option<String>,
) -> Result<KeyStep> {
    if let Some(passphrase) = passphrase {
        signer = signer.unlock(&passphrase)?;
    }
    let name = &desk.me().name;
    let now = jiff::Timestamp::now();
    let attestation = signer.attest(request.packet(), name, request.not_shown(), now)?;
    Ok(KeyStep::Signed(signer, attestation))
}
