//! A packet's screen, with where its task stands.

use std::sync::Arc;

use super::screen::packet::PacketScreen;
use crate::packet::{Packet, Reopened};
use crate::reading::{Loaded, Saved};

pub use super::screen::packet::Answer;

pub struct Reading {
    pub screen: PacketScreen,
    pub closed: Option<String>,
    pub replacing: bool,
}

impl Reading {
    fn of(screen: PacketScreen) -> Self {
        Self {
            screen,
            closed: None,
            replacing: false,
        }
    }

    pub fn new(loaded: Loaded, saved: Option<Saved>) -> Self {
        Self::of(PacketScreen::new(loaded, saved))
    }

    pub fn load(packet: Arc<Packet>, saved: Option<Saved>) -> Self {
        Self::of(PacketScreen::load(packet, saved))
    }

    pub fn reopen(reopened: Reopened) -> Self {
        let done = match reopened.decision.attestation {
            Some(_) => "signed",
            None => super::text::done(reopened.decision.verdict),
        };
        Self {
            closed: Some(format!("{done} by {}", reopened.by)),
            ..Self::of(PacketScreen::reopen(reopened))
        }
    }
}

impl std::ops::Deref for Reading {
    type Target = PacketScreen;

    fn deref(&self) -> &PacketScreen {
        &self.screen
    }
}

impl std::ops::DerefMut for Reading {
    fn deref_mut(&mut self) -> &mut PacketScreen {
        &mut self.screen
    }
}
