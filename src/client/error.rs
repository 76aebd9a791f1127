//! Why a call failed. Only `Refused` is the service's last word: after the others, a request may or may not have acted.

use std::path::{Path, PathBuf};

use crate::packet::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Problem),
    /// No answer came, or one that is not the service's.
    #[error(
        "cannot reach the service at {url}: {why}. Check the address, and that the service is running"
    )]
    Unreachable { url: String, why: String },
    /// The service answered that it could not do it now.
    #[error("the service failed: {0}")]
    Failed(Problem),
    /// The address, the token or a stored file cannot be used.
    #[error("{0}")]
    Unusable(String),
    #[error("cannot {action} {}: {why}", path.display())]
    Disk {
        action: &'static str,
        path: PathBuf,
        why: std::io::Error,
    },
}

impl Error {
    /// The refusal, if it is one.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Refused(problem) => Some(problem),
            _ => None,
        }
    }

    /// Whether the same call may work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Failed(_))
    }

    pub(super) fn disk(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |why| Self::Disk {
            action,
            path: path.into(),
            why,
        }
    }
}
