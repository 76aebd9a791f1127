//! What reaches the app. An answer may come late, so each names the packet or verdict that asked.

use std::time::Instant;

use jiff::Timestamp;

use super::screen::packet::{Computed, PacketScreen};
use super::tasks::PacketId;
use crate::attest::Signer;
use crate::client::Notice;
use crate::packet::{Attestation, DecidedPage, LensReport, Me, TaskId, VerdictId};
use crate::reading::{Posting, SwappedFile};

/// When an event happened. The app reads no clock of its own.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub instant: Instant,
    pub wall: Timestamp,
}

/// The error is a message for the person.
pub type Outcome<T> = Result<T, String>;

pub enum Event {
    Terminal(crossterm::event::Event),
    /// The terminal's background colour.
    Background([u8; 3]),
    /// The time that `App::next_wake` asked for has come.
    Tick,
    Quit,
    Connected(Me),
    Notice(Box<Notice>),
    Remark(Remark),
    /// The service's own packet, which takes the early packet's place.
    Submitted(Box<PacketScreen>),
    /// The early packet's job passed with no task for a person.
    PassedUnasked,
    /// The early packet's job came to rest with no pass and no task.
    NoTask,
    Loaded(TaskId, Outcome<Box<PacketScreen>>),
    /// A blind task's packet after its first look, with the lenses' findings.
    Revealed(TaskId, Outcome<Box<PacketScreen>>),
    /// A task could not be held, for this reason.
    NotHeld(TaskId, String),
    InAnotherWindow(TaskId),
    /// The draft on disk is another window's, or an earlier run's.
    DraftedElsewhere {
        task: TaskId,
        stamp: String,
    },
    /// Whether the verdict reached the outbox.
    Posted(Box<Posting>, Outcome<()>),
    /// Whether the verdict was taken back in time.
    Undone(VerdictId, Outcome<bool>),
    HandedOff(TaskId, Outcome<()>),
    /// The file that takes another's place, or none if it is the same.
    Replaced(PacketId, Outcome<Option<SwappedFile>>),
    Computed(PacketId, Computed),
    /// One step towards the signature that this verdict waits for.
    Signing(VerdictId, Outcome<KeyStep>),
    Quality(Outcome<LensReport>),
    History(Outcome<DecidedPage>),
    /// A closed task, and who decided what.
    Reopened(Outcome<(Box<PacketScreen>, String)>),
    /// Something finished, or failed, that only needs saying.
    Said(Outcome<String>),
}

pub enum KeyStep {
    NoKey,
    /// A key was found or made.
    Found(Signer),
    /// The key is given back unlocked, so that its passphrase is asked once.
    Signed(Signer, Attestation),
}

/// A word from whatever runs beside the screen.
pub enum Remark {
    Warning(String),
    /// How far the lenses are with the early packet.
    Progress(String),
}
