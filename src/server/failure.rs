//! Why a request was not carried out.

use crate::packet::{Problem, ProblemCode};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The request is wrong, or is not allowed.
    #[error(transparent)]
    Refused(#[from] Problem),
    /// Someone else changed the job first. The caller should read it again, and decide again.
    #[error("the job kept changing")]
    Raced,
    /// The database failed. The same request may work later.
    #[error("{0}")]
    Store(String),
    /// A bug in the service, or a damaged store.
    #[error("{0}")]
    Internal(String),
}

impl Failure {
    pub fn refused(code: ProblemCode, detail: impl Into<String>) -> Self {
        Self::Refused(Problem::new(code, detail))
    }

    /// Also the answer about something that exists but is someone else's, so that ids cannot be probed.
    pub fn not_found(what: &str) -> Self {
        let detail = format!("there is no {what} that you may read; check the id and your token");
        Self::refused(ProblemCode::NotFound, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::refused(ProblemCode::Forbidden, detail)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(format!("a stored value cannot be read: {error}"))
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}

/// Repeats `attempt`, which reads, decides and commits, for as long as someone else commits first.
pub async fn retry_races<T, F>(mut attempt: impl FnMut() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    const MOST_ATTEMPTS: usize = 20;
    for _ in 0..MOST_ATTEMPTS {
        let outcome = attempt().await;
        if !matches!(outcome, Err(Failure::Raced)) {
            return outcome;
        }
    }
    Err(Failure::Raced)
}
