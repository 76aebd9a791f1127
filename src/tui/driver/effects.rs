//! Carrying out effects away from the UI thread. Each answers with an event.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Handle;

use super::drafts::{self, Drafts};
use super::{Events, Message, files};
use crate::attest::Signer;
use crate::client::Desk;
use crate::config::Settings;
use crate::packet::{Me, Packet};
use crate::reading::{FileSwap, Loaded};
use crate::tui::event::Outcome;
use crate::tui::reading::Reading;
use crate::tui::{Connected, Effect, Event, Remark};

pub struct Effects {
    settings: Settings,
    runtime: Handle,
    events: Events,
    desk: Option<Desk>,
    drafts: Option<Drafts>,
    /// Copies that a viewer may still be reading.
    viewed: Vec<tempfile::TempDir>,
}

fn explain<T>(result: Result<T, impl Into<anyhow::Error>>) -> Outcome<T> {
    result.map_err(|error| format!("{:#}", error.into()))
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .context("a fault in signoff stopped this")
}

impl Effects {
    pub fn new(settings: Settings, runtime: Handle, events: Events) -> Self {
        Self {
            settings,
            runtime,
            events,
            desk: None,
            drafts: None,
            viewed: Vec::new(),
        }
    }

    pub fn connect(
        &self,
        connect: Pin<Box<dyn Future<Output = Result<Connected>> + Send>>,
        in_hand: Option<Arc<Loaded>>,
    ) {
        let (events, connecting) = (self.events.clone(), self.runtime.spawn(connect));
        self.runtime.spawn(async move {
            let Connected { desk, task } = match connecting
                .await
                .context("a fault in signoff stopped it from starting")
            {
                Ok(Ok(connected)) => connected,
                Ok(Err(error)) | Err(error) => {
                    return events.post(Message::Connected(Err(error)), Instant::now());
                }
            };
            let mut notices = desk.notices();
            events.post(Message::Connected(Ok(desk.clone())), Instant::now());
            match task {
                Some(task) => {
                    let reading = async { read(&desk, desk.packet(&task).await?, in_hand).await };
                    events.send(Event::Reloaded(explain(reading.await)));
                }
                None => desk.watch_queue(),
            }
            drop(desk);
            while let Some(notice) = notices.recv().await {
                events.send(Event::Notice(Box::new(notice)));
            }
        });
    }

    pub fn relay(&self, mut remarks: tokio::sync::mpsc::UnboundedReceiver<Remark>) {
        let events = self.events.clone();
        self.runtime.spawn(async move {
            while let Some(remark) = remarks.recv().await {
                events.send(Event::Remark(remark));
            }
        });
    }

    pub fn connected(&mut self, desk: Result<Desk>) -> Result<Me> {
        let desk = self.desk.insert(desk?);
        self.drafts = Some(Drafts::start(desk.clone(), self.events.clone())?);
        Ok(desk.me().clone())
    }

    /// Waits for the drafts to be saved, and for the connection if the person left before it was made.
    pub fn finish(&mut self, inbox: &Receiver<(Message, Instant)>) -> Result<Desk> {
        if let Some(drafts) = self.drafts.take() {
            drafts.finish();
        }
        let connected = || {
            inbox.iter().find_map(|(message, _)| {
                if let Message::Connected(desk) = message {
                    Some(desk)
                } else {
                    None
                }
            })
        };
        self.desk
            .take()
            .map(Ok)
            .or_else(connected)
            .unwrap_or_else(|| Err(anyhow!("the service never answered")))
    }

    fn spawn(&self, work: impl Future<Output = Option<Event>> + Send + 'static) {
        let events = self.events.clone();
        self.runtime
            .spawn(async move { work.await.map(|event| events.send(event)) });
    }

    fn compute(&self, work: impl FnOnce() -> Event + Send + 'static) {
        self.spawn(async {
            Some(
                blocking(work)
                    .await
                    .unwrap_or_else(|fault| Event::Said(explain(Err(fault)))),
            )
        });
    }

    pub fn replace(
        &self,
        task: String,
        swap: FileSwap,
        bytes: impl FnOnce() -> Result<Vec<u8>> + Send + 'static,
    ) {
        self.compute(move || {
            Event::Replaced(
                task,
                explain(bytes().map(|bytes| swap.read(bytes).map(Box::new))),
            )
        });
    }

    /// Returns the answer of an effect that is over at once.
    pub fn start(&mut self, effect: Effect) -> Option<Event> {
        let (key, folder) = (
            self.settings.signing_key.clone(),
            self.settings.config_dir.clone(),
        );
        match effect {
            Effect::Replace {
                task,
                swap,
                from: Some(path),
            } => self.replace(task, swap, move || files::read_typed(&path)),
            Effect::View(file) => {
                let opened = files::view(&file).map(|folder| self.viewed.push(folder));
                return Some(Event::Said(explain(
                    opened.map(|()| format!("Opened a copy of {}", file.name)),
                )));
            }
            Effect::Compute(task, computation) => {
                self.compute(|| Event::Computed(task, computation.run()))
            }
            Effect::MakeSigner => {
                self.compute(move || Event::SignerMade(explain(Signer::create(&folder))))
            }
            Effect::FindSigner => {
                let registered = self.desk.as_ref().and_then(|desk| desk.me().key.clone());
                self.compute(move || {
                    Event::SignerFound(explain(Signer::find(
                        key.as_deref(),
                        &folder,
                        registered.as_deref(),
                    )))
                });
            }
            Effect::Save {
                task,
                digest,
                saved,
            } => self.drafts.as_mut()?.save(task, digest, saved),
            effect => return self.start_at_desk(self.desk.clone()?, effect),
        }
        None
    }

    fn hold(&mut self, desk: Desk, task: String) -> Option<Event> {
        let drafts = self.drafts.as_mut()?;
        if !drafts.take(&task) {
            return Some(Event::InAnotherWindow(task));
        }
        let (window, leasing, leased) = (drafts.window.clone(), desk.clone(), task.clone());
        self.spawn(async move {
            explain(leasing.hold(&leased).await)
                .err()
                .map(|why| Event::NotHeld(leased, why))
        });
        self.spawn(async move {
            let packet = desk.packet(&task).await.ok()?;
            let saved = blocking(move || drafts::load(&desk, &packet.task.id, &packet.digest))
                .await
                .ok()??;
            (!saved.stamp.starts_with(&window)).then(|| Event::DraftedElsewhere {
                task,
                stamp: saved.stamp,
            })
        });
        None
    }

    fn start_at_desk(&mut self, desk: Desk, effect: Effect) -> Option<Event> {
        match effect {
            Effect::Post(verdict) => {
                return Some(Event::Posted(explain(desk.post(&verdict.0, &verdict.1))));
            }
            Effect::Undo(verdict) => {
                return Some(Event::Undone(verdict.clone(), explain(desk.undo(&verdict))));
            }
            Effect::Discard(verdict) => {
                return Some(Event::Said(explain(
                    desk.discard(&verdict).map(|()| "Discarded".into()),
                )));
            }
            Effect::LetGo(task) => {
                self.drafts.as_mut()?.leave();
                desk.let_go(&task);
            }
            Effect::Hold(task) => return self.hold(desk, task),
            Effect::Load(task) => self.spawn(async move {
                let reading = async { read(&desk, desk.packet(&task).await?, None).await }.await;
                Some(Event::Loaded(task, explain(reading)))
            }),
            Effect::FirstLook(task, look) => self.spawn(async move {
                Some(Event::Reloaded(explain(
                    async { read(&desk, desk.first_look(&task, &look).await?, None).await }.await,
                )))
            }),
            Effect::HandOff(task, hand_off) => self.spawn(async move {
                let handed = desk.client().hand_off(&task, &hand_off).await.map(drop);
                Some(Event::HandedOff(task, explain(handed)))
            }),
            Effect::LoadQuality => self
                .spawn(async move { Some(Event::Quality(explain(desk.client().lenses().await))) }),
            Effect::LoadHistory(after) => self.spawn(async move {
                Some(Event::History(explain(
                    desk.client().decided(after.as_deref()).await,
                )))
            }),
            Effect::Reopen(task) => self.spawn(async move {
                let reading = async {
                    let reopened = desk.client().reopen(&task).await?;
                    blocking(|| Box::new(Reading::reopen(reopened))).await
                };
                Some(Event::Reopened(explain(reading.await)))
            }),
            Effect::Recover(unsent) => {
                let folder = self
                    .settings
                    .data_dir
                    .join("recovered")
                    .join(unsent.decision.id.as_str());
                self.spawn(async move {
                    let packet = match desk.packet(&unsent.task.id).await {
                        Ok(packet) => Some(packet),
                        Err(_) => desk
                            .client()
                            .reopen(&unsent.task.id)
                            .await
                            .ok()
                            .map(|closed| Arc::new(closed.packet)),
                    };
                    let saved = files::recover(&unsent, packet.as_deref(), &folder);
                    Some(Event::Said(explain(
                        saved.map(|()| format!("Saved in {}", folder.display())),
                    )))
                });
            }
            Effect::Sign {
                signer,
                passphrase,
                packet,
                not_shown,
            } => self.compute(move || {
                let sign = || -> Result<_> {
                    let signer = passphrase
                        .map_or(Ok(signer.clone()), |passphrase| signer.unlock(&passphrase))?;
                    let attestation = signer.attest(
                        &packet,
                        &desk.me().name,
                        &not_shown,
                        jiff::Timestamp::now(),
                    )?;
                    Ok((signer, attestation))
                };
                Event::Signed(explain(sign()))
            }),
            _ => {}
        }
        None
    }
}

/// The packet with its draft. Work that is `in_hand` is not read a second time.
async fn read(
    desk: &Desk,
    packet: Arc<Packet>,
    in_hand: Option<Arc<Loaded>>,
) -> Result<Box<Reading>> {
    let desk = desk.clone();
    blocking(move || {
        let saved = drafts::load(&desk, &packet.task.id, &packet.digest);
        let is_as_sent = saved
            .as_ref()
            .is_none_or(|saved| saved.draft.replaced.is_empty());
        Box::new(
            match in_hand.filter(|known| is_as_sent && known.files == packet.files) {
                Some(known) => Reading::new(
                    Loaded::new(packet, known.files.clone(), known.work.clone()),
                    saved,
                ),
                None => Reading::load(packet, saved),
            },
        )
    })
    .await
}
