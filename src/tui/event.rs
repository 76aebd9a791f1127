//! What reaches the app, and what it asks of the driver.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use super::reading::Reading;
use super::screen::packet::{Computation, Computed};
use crate::attest::Signer;
use crate::client::{Notice, Unsent};
use crate::packet::{
    Attestation, DecidedPage, Decision, File, FirstLook, HandOff, LensReport, Me, Packet, Task,
};
use crate::reading::{FileSwap, Saved, SwappedFile};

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
    Remark(super::Remark),
    Loaded(String, Outcome<Box<Reading>>),
    /// The open packet as the service now has it: `review`'s real task, or a blind one after its first look.
    Reloaded(Outcome<Box<Reading>>),
    NotHeld(String, String),
    InAnotherWindow(String),
    /// The draft on disk is another window's, or an earlier run's.
    DraftedElsewhere {
        task: String,
        stamp: String,
    },
    Posted(Outcome<()>),
    Undone(String, Outcome<bool>),
    HandedOff(String, Outcome<()>),
    /// A task's work with one file replaced; none if nothing changed.
    Replaced(String, Outcome<Option<Box<SwappedFile>>>),
    Computed(String, Computed),
    SignerFound(Outcome<Option<Signer>>),
    SignerMade(Outcome<Signer>),
    Signed(Outcome<(Signer, Attestation)>),
    Quality(Outcome<LensReport>),
    History(Outcome<DecidedPage>),
    Reopened(Outcome<Box<Reading>>),
    /// Something finished, or failed, that only needs saying.
    Said(Outcome<String>),
}

pub enum Effect {
    Quit,
    Suspend,
    Repaint,
    Ring,
    Load(String),
    Hold(String),
    LetGo(String),
    Save {
        task: String,
        digest: String,
        saved: Saved,
    },
    /// Answered before the next frame, so that no packet is painted ahead of the verdict reaching the disk.
    Post(Box<(Task, Decision)>),
    Undo(String),
    FirstLook(String, FirstLook),
    HandOff(String, HandOff),
    Discard(String),
    /// Write a refused verdict's note, findings and edited files where the person can get at them.
    Recover(Box<Unsent>),
    /// Replace `file` with the file at `from`, or else with what the person's editor makes of it.
    Replace {
        task: String,
        swap: FileSwap,
        from: Option<PathBuf>,
    },
    View(File),
    Compute(String, Computation),
    FindSigner,
    MakeSigner,
    Sign {
        signer: Signer,
        passphrase: Option<String>,
        packet: Arc<Packet>,
        not_shown: Vec<String>,
    },
    LoadQuality,
    LoadHistory(Option<String>),
    Reopen(String),
}
