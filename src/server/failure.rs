//! Why a request was not carried out, and how that is answered.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::packet::{Problem, ProblemCode};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Problem),
    /// Someone else changed the job first: read it again, and decide again.
    #[error("the job kept changing")]
    Raced,
    #[error("{0}")]
    Store(String),
    /// A fault of ours, or a damaged store.
    #[error("{0}")]
    Internal(String),
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(error.to_string())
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

pub fn not_found(what: &str) -> Problem {
    Problem::new(
        ProblemCode::NotFound,
        format!("there is no {what} that you may read; check the id and your token"),
    )
}

pub fn forbidden(detail: impl Into<String>) -> Problem {
    Problem::new(ProblemCode::Forbidden, detail)
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let problem = match self {
            Self::Refused(problem) => problem,
            Self::Raced => Problem::new(
                ProblemCode::Busy,
                "others kept changing the job; send the request again",
            ),
            Self::Store(cause) => {
                tracing::error!(cause, "the store failed");
                Problem::new(
                    ProblemCode::StoreUnavailable,
                    format!("the service's store failed ({cause}); try again later"),
                )
            }
            Self::Internal(cause) => {
                tracing::error!(cause, "a request failed");
                Problem::new(
                    ProblemCode::Internal,
                    format!("the service failed ({cause}); please report this"),
                )
            }
        };
        let status =
            StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let Problem { code, detail, .. } = problem;
        let title = status.canonical_reason();
        let body = serde_json::json!({"status": status.as_u16(), "title": title, "code": code, "detail": detail});
        let mut response = (
            status,
            [(header::CONTENT_TYPE, "application/problem+json")],
            body.to_string(),
        )
            .into_response();
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
