//! Routes about the service as a whole.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::request::Caller;
use crate::packet::{Event, LensReport, Me, ProblemCode, ServiceInfo};
use crate::server::app::App;
use crate::server::events::EventStream;
use crate::server::failure::{Failure, Result};
use crate::server::quality;
use crate::server::records::access;

/// A quiet stream is sent a comment this often, so that no proxy takes it for dead.
const KEEP_ALIVE_EVERY: Duration = Duration::from_secs(25);

/// Who the token is
#[utoipa::path(get, path = "/me", responses((status = 200, body = Me, description = "The caller")))]
pub async fn me(caller: Caller) -> Json<Me> {
    Json(caller.me)
}

/// List the services
#[utoipa::path(get, path = "/services", responses((status = 200, body = Vec<ServiceInfo>, description = "By name")))]
pub async fn services(caller: Caller) -> Json<Vec<ServiceInfo>> {
    let services = caller.app.services.iter().map(|service| ServiceInfo {
        name: service.name.clone(),
        steps: service.steps_line(),
        roles: service.roles().into_iter().map(Into::into).collect(),
        self_review: service.self_review,
    });
    Json(services.collect())
}

/// Each lens's statistics
#[utoipa::path(get, path = "/owner/lenses", responses((status = 200, body = LensReport, description = "By lens and version")))]
pub async fn owner_lenses(caller: Caller) -> Result<Json<LensReport>> {
    access::require_role(&caller.me, "owner")?;
    quality::report(&caller.app, &caller.me).await.map(Json)
}

/// Each lens's statistics, for reviewers too
///
/// Only an owner is told the costs.
#[utoipa::path(get, path = "/lenses", responses((status = 200, body = LensReport, description = "By lens and version")))]
pub async fn lenses(caller: Caller) -> Result<Json<LensReport>> {
    if !access::has_step_role(&caller.me) {
        access::require_role(&caller.me, "owner")?;
    }
    quality::report(&caller.app, &caller.me).await.map(Json)
}

/// Follow what happens
#[utoipa::path(get, path = "/events",
    params(("Last-Event-ID" = Option<i64>, Header, description = "Resume after this. With none, start from now")),
    responses((status = 200, body = Event, content_type = "text/event-stream", description = "Server-sent events")),
)]
pub async fn events(caller: Caller, headers: HeaderMap) -> Result<Response> {
    let after = last_event_id(&headers)?;
    let source = EventStream::open(caller.into_watcher(), after).await?;
    // A caller who resumes has a position already, and must not be sent its id twice.
    let greeting = match after {
        None => sse::Event::default().id(source.position.to_string()),
        Some(_) => sse::Event::default().comment("resumed"),
    };
    let events = stream::iter([greeting])
        .chain(stream::unfold(source, next_event))
        .map(Ok::<_, Infallible>);
    let body = Sse::new(events).keep_alive(KeepAlive::new().interval(KEEP_ALIVE_EVERY));
    // This header tells nginx to pass each event on at once.
    Ok(([("x-accel-buffering", "no")], body).into_response())
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<i64>> {
    let Some(header) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    let Some(number) = header.to_str().ok().and_then(|id| id.parse().ok()) else {
        let detail = "Last-Event-ID must be the `id` of an event, or 0 for all of them";
        return Err(Failure::refused(ProblemCode::BadEventId, detail));
    };
    Ok(Some(number))
}

/// Any failure ends the stream, and the caller learns of it when they resume.
async fn next_event(mut source: EventStream) -> Option<(sse::Event, EventStream)> {
    let Ok(Some(sent)) = source.next().await else {
        return None;
    };
    let event = sse::Event::default()
        .id(sent.number.to_string())
        .event(sent.name)
        .data(sent.data);
    Some((event, source))
}

/// Whether the service can reach its store
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, body = Object, description = "It can")))]
pub async fn health(State(app): State<Arc<App>>) -> Result<Json<serde_json::Value>> {
    app.store.poll().await?;
    Ok(Json(serde_json::json!({"status": "ok"})))
}
