//! Why a call failed. Only `Refused` is the service's last word: after the others, a request may or
//! may not have acted.

use std::path::{Path, PathBuf};

use crate::packet::{Problem, ProblemCode};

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
    /// The refusal, if this error is one.
    pub fn problem(&self) -> Option<&Problem> {
        if let Self::Refused(problem) = self {
            Some(problem)
        } else {
            None
        }
    }

    /// Whether the same call may work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Failed(_))
    }

    /// Whether the service refused the token, which says nothing about the request itself.
    pub(super) fn is_bad_token(&self) -> bool {
        matches!(self, Self::Refused(problem) if problem.code == ProblemCode::Unauthorized)
    }

    /// For `map_err`: says what was being done, and to which file.
    pub(super) fn disk(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |why| Self::Disk {
            action,
            path: path.into(),
            why,
        }
    }
}
