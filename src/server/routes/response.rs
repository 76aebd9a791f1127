//! Answers: JSON for a request that was carried out, and a problem for one that was not.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use crate::packet::{Problem, ProblemCode};
use crate::server::failure::Failure;
use crate::server::jobs::view::Rendered;

pub fn ok(json: Rendered) -> Response {
    with_status(StatusCode::OK, json)
}

pub fn with_status(status: StatusCode, json: Rendered) -> Response {
    let body = String::from(Box::<str>::from(json));
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
}

pub fn no_content() -> Response {
    StatusCode::NO_CONTENT.into_response()
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let problem = log_and_explain(self);
        let status =
            StatusCode::from_u16(problem.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let body = json!({
            "status": status.as_u16(),
            "title": status.canonical_reason(),
            "code": problem.code,
            "detail": problem.detail,
        });
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (status, content_type, body.to_string()).into_response();
        if status == StatusCode::UNAUTHORIZED {
            let scheme = HeaderValue::from_static("Bearer");
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, scheme);
        }
        response
    }
}

/// What the caller is told. Only the service's own failures are logged.
fn log_and_explain(failure: Failure) -> Problem {
    match failure {
        Failure::Refused(problem) => problem,
        Failure::Raced => {
            let detail = "others kept changing the job; send the request again";
            Problem::new(ProblemCode::Busy, detail)
        }
        Failure::Store(cause) => {
            tracing::error!(cause, "the store failed");
            let detail = format!("the service's store failed ({cause}); try again later");
            Problem::new(ProblemCode::StoreUnavailable, detail)
        }
        Failure::Internal(cause) => {
            tracing::error!(cause, "a request failed");
            let detail = format!("the service failed ({cause}); please report this");
            Problem::new(ProblemCode::Internal, detail)
        }
    }
}
