//! A refusal, as `application/problem+json`.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    /// The HTTP status.
    pub status: u16,
    /// A stable name for the kind of refusal, for programs.
    #[schema(value_type = String)]
    pub code: ProblemCode,
    /// The cause and the next step, for people.
    pub detail: String,
}

impl Problem {
    pub fn new(code: ProblemCode, detail: impl Into<String>) -> Self {
        Self {
            status: code.status(),
            code,
            detail: detail.into(),
        }
    }
}

/// Declares each code once, with its name on the wire and its HTTP status.
macro_rules! problem_codes {
    ($($variant:ident = $name:literal, $status:literal;)*) => {
        /// Why a request was refused. Programs act on this, and never on the words of `detail`.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum ProblemCode {
            $($variant,)*
            /// A code from a newer service than this program.
            Unknown(String),
        }

        impl ProblemCode {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown(name) => name,
                }
            }

            fn status(&self) -> u16 {
                match self {
                    $(Self::$variant => $status,)*
                    Self::Unknown(_) => 500,
                }
            }
        }

        impl From<String> for ProblemCode {
            fn from(name: String) -> Self {
                match name.as_str() {
                    $($name => Self::$variant,)*
                    _ => Self::Unknown(name),
                }
            }
        }
    };
}

problem_codes! {
    BadJson = "bad_json", 400;
    BadQuery = "bad_query", 400;
    BadEventId = "bad_event_id", 400;
    Unauthorized = "unauthorized", 401;
    Forbidden = "forbidden", 403;
    SelfReview = "self_review", 403;
    NotFound = "not_found", 404;
    UnknownService = "unknown_service", 404;
    BadMethod = "bad_method", 405;
    TooSlow = "too_slow", 408;
    CutOff = "cut_off", 408;
    Held = "held", 409;
    TaskClosed = "task_closed", 409;
    StaleDigest = "stale_digest", 409;
    KeyReused = "key_reused", 409;
    IdReused = "id_reused", 409;
    NotReturned = "not_returned", 409;
    NotWorking = "not_working", 409;
    JobEnded = "job_ended", 409;
    FirstLookNeeded = "first_look_needed", 409;
    AlreadyLooked = "already_looked", 409;
    NotBlind = "not_blind", 409;
    TooLarge = "too_large", 413;
    BadBody = "bad_body", 422;
    TooDeep = "too_deep", 422;
    BadOrder = "bad_order", 422;
    BadName = "bad_name", 422;
    BadSource = "bad_source", 422;
    BadFindings = "bad_findings", 422;
    NoWork = "no_work", 422;
    OverMaxUsd = "over_max_usd", 422;
    NoSandbox = "no_sandbox", 422;
    BadSandbox = "bad_sandbox", 422;
    BadVerdict = "bad_verdict", 422;
    VerdictNotAllowed = "verdict_not_allowed", 422;
    EmptyFinding = "empty_finding", 422;
    UnknownFinding = "unknown_finding", 422;
    NothingToSendBack = "nothing_to_send_back", 422;
    NothingMade = "nothing_made", 422;
    ChecklistUnticked = "checklist_unticked", 422;
    NotEditable = "not_editable", 422;
    BadEdit = "bad_edit", 422;
    WrongResultDigest = "wrong_result_digest", 422;
    BadHandOff = "bad_hand_off", 422;
    AttestationMissing = "attestation_missing", 422;
    NoKey = "no_key", 422;
    WrongKey = "wrong_key", 422;
    BadSignature = "bad_signature", 422;
    WrongStatement = "wrong_statement", 422;
    TooManyStreams = "too_many_streams", 429;
    Internal = "internal", 500;
    StoreUnavailable = "store_unavailable", 503;
    Busy = "busy", 503;
}

impl From<ProblemCode> for String {
    fn from(code: ProblemCode) -> Self {
        code.as_str().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_from_a_newer_service_is_kept_as_it_came() {
        let json = r#"{"status":418,"code":"teapot","detail":"no coffee"}"#;
        let problem: Problem = serde_json::from_str(json).unwrap();
        assert_eq!(problem.code, ProblemCode::Unknown("teapot".into()));
        assert_eq!(serde_json::to_string(&problem).unwrap(), json);
    }

    #[test]
    fn a_known_code_is_written_by_its_name_with_its_status() {
        let problem = Problem::new(ProblemCode::TaskClosed, "closed");
        let json = r#"{"status":409,"code":"task_closed","detail":"closed"}"#;
        assert_eq!(serde_json::to_string(&problem).unwrap(), json);
    }
}
