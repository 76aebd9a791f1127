//! What reaches the app, and what it asks of the driver.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use regex::Regex;

use super::colour::{Chunk, colour};
use super::reading::{Draft, Fault, Loaded, Match, Reading, Saved, compare, recheck, search};
use super::text::Text;
use crate::attest::Signer;
use crate::client::{Notice, Unsent};
use crate::packet::{
    Attestation, DecidedPage, Decision, File, FirstLook, HandOff, LensReport, Me, Packet, Task,
};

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
    Replaced(String, Outcome<Option<(File, Arc<Loaded>)>>),
    Coloured(Arc<Loaded>, Chunk),
    Found(String, Vec<Match>),
    Compared(Vec<Text>),
    Rechecked(String, Vec<Fault>),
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
        loaded: Arc<Loaded>,
        file: File,
        from: Option<PathBuf>,
    },
    View(File),
    Compute(Computation),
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

/// Work that needs no I/O, but may take longer than a key should.
pub enum Computation {
    Colour {
        loaded: Arc<Loaded>,
        document: usize,
        chunk: usize,
    },
    Search {
        loaded: Arc<Loaded>,
        draft: Arc<Draft>,
        query: String,
        pattern: Regex,
    },
    Compare {
        loaded: Arc<Loaded>,
        draft: Arc<Draft>,
    },
    Recheck {
        loaded: Arc<Loaded>,
        draft: Arc<Draft>,
    },
}

impl Computation {
    /// A search gives up, with no answer, once a newer one has made it stale.
    pub fn run(self, is_stale: impl Fn() -> bool) -> Option<Event> {
        Some(match self {
            Self::Colour {
                loaded,
                document,
                chunk,
            } => Event::Coloured(loaded.clone(), colour(&loaded.work, document, chunk)),
            Self::Search {
                loaded,
                draft,
                query,
                pattern,
            } => Event::Found(query, search(&loaded, &draft, &pattern, is_stale)?),
            Self::Recheck { loaded, draft } => {
                Event::Rechecked(loaded.packet.task.id.to_string(), recheck(&loaded, &draft))
            }
            Self::Compare { loaded, draft } => Event::Compared(compare(&loaded, &draft)),
        })
    }
}
