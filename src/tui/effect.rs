//! What the app asks of the driver. Effects are grouped by what carries them out.

use std::path::PathBuf;

use super::screen::packet::Computation;
use super::tasks::PacketId;
use crate::attest::Signer;
use crate::client::Unsent;
use crate::packet::{Digest, File, FirstLook, HandOff, TaskId, VerdictId};
use crate::reading::{FileSwap, Posting, Saved, SigningRequest};

pub enum Effect {
    Terminal(TerminalEffect),
    Local(LocalEffect),
    Desk(DeskEffect),
}

/// Needs the terminal, so the UI thread carries it out.
pub enum TerminalEffect {
    Quit,
    Suspend,
    Repaint,
    Ring,
    /// Lends the terminal to the person's editor.
    Edit(PacketId, FileSwap),
}

/// Needs no service.
pub enum LocalEffect {
    /// Work with no I/O that may take longer than a key should.
    Compute(PacketId, Computation),
    /// Swaps in the file at this path.
    Replace(PacketId, FileSwap, PathBuf),
    View(File),
    /// Makes a signing key, for the verdict that waits for one.
    MakeKey(VerdictId),
    /// Gets a task for the early packet, though its job passed with none.
    AskForTask,
}

/// Goes through the person's desk.
pub enum DeskEffect {
    Load(TaskId),
    Hold(TaskId),
    LetGo(TaskId),
    Save {
        task: TaskId,
        digest: Digest,
        saved: Saved,
    },
    /// Answered before any other event, so that no packet is painted ahead of the verdict reaching
    /// the disk.
    Post(Box<Posting>),
    Undo(VerdictId),
    Retry(VerdictId),
    Discard(VerdictId),
    /// Writes a verdict's note, findings and fixed files where the person can get at them.
    Recover(Box<Unsent>),
    FirstLook(TaskId, FirstLook),
    HandOff(TaskId, HandOff),
    /// Looks for a signing key, for the verdict that waits for one.
    FindKey(VerdictId),
    Sign {
        request: SigningRequest,
        signer: Signer,
        passphrase: Option<String>,
    },
    LoadQuality,
    /// Fetches the page of the person's history after this cursor, or else the first.
    LoadHistory(Option<String>),
    Reopen(TaskId),
}

impl From<TerminalEffect> for Effect {
    fn from(effect: TerminalEffect) -> Self {
        Self::Terminal(effect)
    }
}

impl From<LocalEffect> for Effect {
    fn from(effect: LocalEffect) -> Self {
        Self::Local(effect)
    }
}

impl From<DeskEffect> for Effect {
    fn from(effect: DeskEffect) -> Self {
        Self::Desk(effect)
    }
}
