//! What the app holds.

use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use crate::attest::Signer;
use crate::config::Settings;
use crate::packet::{LensReport, Me};
use crate::tui::canvas::Hit;
use crate::tui::command::Scope;
use crate::tui::effect::Effect;
use crate::tui::event::Now;
use crate::tui::keymap::Keymap;
use crate::tui::outbox::Outbox;
use crate::tui::overlay::Overlays;
use crate::tui::screen::packet::{Answer, PacketScreen};
use crate::tui::screen::queue::Queue;
use crate::tui::tasks::{Access, OpenPacket, Tasks};
use crate::tui::text::{Text, Tone};
use crate::tui::theme::Theme;
use crate::tui::typing::Typing;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Queue,
    /// There is one packet and no queue, as in `review`.
    OnePacket,
    /// The screen has closed, and only the draft is left to keep.
    Leaving,
}

/// The person's settings, and the choices that hold from one packet to the next.
pub(super) struct Preferences {
    pub keymap: Keymap,
    pub theme: Theme,
    pub undo_time: Duration,
    pub rings: bool,
    pub in_reading_order: bool,
}

/// What is known of the service, and of the person there.
pub(super) struct Account {
    /// None until the service has answered.
    pub me: Option<Me>,
    pub is_online: bool,
    pub quality: Option<LensReport>,
    /// A key that the service is known to take.
    pub signer: Option<Signer>,
}

impl Account {
    pub fn name(&self) -> &str {
        self.me.as_ref().map_or("", |me| &me.name)
    }
}

/// What the last frame held.
#[derive(Default)]
pub(super) struct LastFrame {
    pub hits: Vec<(Rect, Hit)>,
    /// It shows a time that passes.
    pub shows_time: bool,
    /// The pane had no room for anything but a request for more.
    pub was_too_small: bool,
}

pub struct App {
    pub(super) mode: Mode,
    pub(super) preferences: Preferences,
    pub(super) account: Account,
    pub(super) queue: Queue,
    pub(super) tasks: Tasks,
    pub(super) outbox: Outbox,
    pub(super) overlays: Overlays,
    pub(super) typing: Typing,
    /// Said until the next key.
    pub(super) message: Option<Text>,
    pub(super) last_frame: LastFrame,
    pub(super) now: Now,
    /// When the open packet's draft must next be saved.
    pub(super) save_at: Option<Instant>,
    pub(super) effects: Vec<Effect>,
}

impl App {
    /// With an `early` packet there is no queue. The error is a fault in the settings' keys.
    pub fn new(
        settings: &Settings,
        theme: Theme,
        early: Option<PacketScreen>,
        now: Now,
    ) -> Result<Self, String> {
        let mut tasks = Tasks::default();
        let mut mode = Mode::Queue;
        if let Some(screen) = early {
            let access = Access::Early {
                progress: None,
                has_begun: false,
            };
            tasks.open = Some(OpenPacket::new(Box::new(screen), access));
            mode = Mode::OnePacket;
        }
        Ok(Self {
            mode,
            preferences: Preferences {
                keymap: Keymap::new(&settings.keys)?,
                theme,
                undo_time: settings.undo_time(),
                rings: settings.bell.unwrap_or(true),
                in_reading_order: false,
            },
            account: Account {
                me: None,
                is_online: true,
                quality: None,
                signer: None,
            },
            queue: Queue::default(),
            tasks,
            outbox: Outbox::default(),
            overlays: Overlays::default(),
            typing: Typing::default(),
            message: None,
            last_frame: LastFrame::default(),
            now,
            save_at: None,
            effects: Vec::new(),
        })
    }

    pub(super) fn has_queue(&self) -> bool {
        self.mode == Mode::Queue
    }

    pub(super) fn scope(&self) -> Scope {
        if self.tasks.screen().is_some_and(PacketScreen::is_selecting) {
            Scope::Selection
        } else if self.tasks.open.is_some() {
            Scope::Packet
        } else {
            Scope::Queue
        }
    }

    pub(super) fn ask(&mut self, effect: impl Into<Effect>) {
        self.effects.push(effect.into());
    }

    pub(super) fn say(&mut self, news: impl AsRef<str>) {
        self.message = Some(Text::new(news, Tone::Strong));
    }

    pub(super) fn warn(&mut self, why: impl AsRef<str>) {
        self.message = Some(Text::new(format!("! {}", why.as_ref()), Tone::Warn));
    }

    pub(super) fn tell(&mut self, answer: Answer) {
        match answer {
            Ok(None) => {}
            Ok(Some(news)) => self.say(news),
            Err(why) => self.warn(why),
        }
    }
}
