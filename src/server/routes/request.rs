//! Reading the parts of a request. Whatever is wrong with one is answered as a problem.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH};
use axum::http::request::Parts;
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use crate::packet::limits::{MIB, NESTING, ORDER_BYTES};
use crate::packet::{Me, Problem, ProblemCode, sha256};
use crate::server::app::compute;
use crate::server::events::Watch;
use crate::server::failure::not_found;
use crate::server::{App, Failure, Result, people};

/// An order at its limit, with room for base64 and JSON's escapes.
const BODY_BYTES: usize = ORDER_BYTES / 2 * 3;
const BODY_TIME: Duration = Duration::from_secs(300);
/// An answer sets what was sent this much deeper, and must itself be within the limit on nesting.
const LEVELS_ADDED: usize = 4;

pub struct Caller {
    pub app: Arc<App>,
    pub me: Me,
    token_hash: String,
}

impl Caller {
    pub fn watch(self) -> Watch {
        Watch::new(self.app, self.me, self.token_hash)
    }
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let header = parts
            .headers
            .get(AUTHORIZATION)
            .and_then(|header| header.to_str().ok()?.split_once(' '));
        let Some((_, token)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            let detail = "this service needs a token: send `Authorization: Bearer TOKEN`, or run `signoff login URL`";
            return Err(Problem::new(ProblemCode::Unauthorized, detail).into());
        };
        let token_hash = sha256(token.trim().as_bytes());
        let me = people::identify(app, &token_hash).await?;
        if let Some(who) = parts.extensions.get::<super::Who>() {
            who.get_or_init(|| me.name.clone());
        }
        Ok(Self {
            app: app.clone(),
            me,
            token_hash,
        })
    }
}

/// The one variable part of a path.
pub struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match Path::<String>::from_request_parts(parts, state).await {
            Ok(Path(id)) => Ok(Self(storable(id)?)),
            Err(_) => Err(not_found("such path").into()),
        }
    }
}

/// PostgreSQL takes no NUL in text, and nothing of ours is named with one.
pub fn storable(name: String) -> Result<String> {
    if name.contains('\0') {
        Err(not_found("such name").into())
    } else {
        Ok(name)
    }
}

pub struct Params<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = Query::try_from_uri(&parts.uri)
            .map_err(|error| Problem::new(ProblemCode::BadQuery, error.body_text()))?;
        Ok(Self(query.0))
    }
}

/// Read only when it is asked for, which is after the caller's role has been checked.
pub struct Json(Request);

impl<S: Sync> FromRequest<S> for Json {
    type Rejection = std::convert::Infallible;

    async fn from_request(request: Request, _: &S) -> Result<Self, Self::Rejection> {
        Ok(Self(request))
    }
}

impl Json {
    /// Also gives its size. An empty body is `{}`.
    pub async fn read<T: DeserializeOwned + Send + 'static>(self) -> Result<(T, usize)> {
        let slow = |_| {
            Problem::new(
                ProblemCode::TooSlow,
                format!("the body did not arrive within {} s", BODY_TIME.as_secs()),
            )
        };
        let body = tokio::time::timeout(BODY_TIME, self.bytes())
            .await
            .map_err(slow)??;
        compute(body.len(), move || {
            let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
            if nesting(json) + LEVELS_ADDED >= NESTING {
                let detail =
                    format!("the JSON is past the limit on nesting: {NESTING}, with the levels that answers add");
                return Err(Problem::new(ProblemCode::TooDeep, detail).into());
            }
            let value =
                serde_json::from_slice(if json.trim_ascii().is_empty() { b"{}" } else { json }).map_err(|error| {
                    let (code, what) = if error.is_data() {
                        (ProblemCode::BadBody, "what this route takes")
                    } else {
                        (ProblemCode::BadJson, "JSON")
                    };
                    Problem::new(code, format!("the body is not {what}: {error}"))
                })?;
            Ok((value, body.len()))
        })
        .await
    }

    async fn bytes(self) -> Result<Bytes, Problem> {
        let limit = format!(
            "{} MiB ({} MiB as JSON)",
            ORDER_BYTES / MIB,
            BODY_BYTES / MIB
        );
        let too_large = || {
            Problem::new(
                ProblemCode::TooLarge,
                format!("the request is past the limit of {limit}; split it into several jobs"),
            )
        };
        let declared = self
            .0
            .headers()
            .get(CONTENT_LENGTH)
            .and_then(|length| length.to_str().ok()?.parse().ok());
        if declared > Some(BODY_BYTES) {
            return Err(too_large());
        }
        let (mut body, mut chunks) = (
            BytesMut::with_capacity(declared.unwrap_or(0)),
            self.0.into_body().into_data_stream(),
        );
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|error| {
                Problem::new(
                    ProblemCode::CutOff,
                    format!("the body was cut off: {error}"),
                )
            })?;
            if body.len() + chunk.len() > BODY_BYTES {
                return Err(too_large());
            }
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    }
}

/// The parser has a limit of its own, which cannot be lowered.
fn nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string, mut bytes) = (0_usize, 0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !in_string => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}
