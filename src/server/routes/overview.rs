//! Routes about the service as a whole.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use super::request::Caller;
use crate::packet::{Event, LensReport, Me, Problem, ProblemCode, ServiceInfo};
use crate::server::events::{Sent, Stream};
use crate::server::{App, Result, access, quality};

/// Who the token is
#[utoipa::path(get, path = "/me", responses((status = 200, body = Me, description = "The caller")))]
pub async fn me(caller: Caller) -> Json<Me> {
    Json(caller.me)
}

/// List the services
#[utoipa::path(get, path = "/services", responses((status = 200, body = Vec<ServiceInfo>, description = "By name")))]
pub async fn services(caller: Caller) -> Json<Vec<ServiceInfo>> {
    let services = caller.app.services.iter();
    let info = services.map(|service| ServiceInfo {
        name: service.name.clone(),
        steps: service.steps_line(),
        roles: service.roles().into_iter().map(Into::into).collect(),
        self_review: service.self_review,
    });
    Json(info.collect())
}

/// Each lens's statistics
#[utoipa::path(get, path = "/owner/lenses", responses((status = 200, body = LensReport, description = "By lens and version")))]
pub async fn owner_lenses(Caller { app, me, .. }: Caller) -> Result<Json<LensReport>> {
    if !access::owns(&me) {
        return Err(access::lacks_role(&me, "owner").into());
    }
    quality::report(&app, true).await.map(Json)
}

/// Each lens's statistics, for reviewers too
///
/// Only an owner is told the costs.
#[utoipa::path(get, path = "/lenses", responses((status = 200, body = LensReport, description = "By lens and version")))]
pub async fn lenses(Caller { app, me, .. }: Caller) -> Result<Json<LensReport>> {
    if !access::owns(&me) && me.step_roles().next().is_none() {
        return Err(access::lacks_role(&me, "owner").into());
    }
    quality::report(&app, access::owns(&me)).await.map(Json)
}

/// Follow what happens
#[utoipa::path(get, path = "/events",
    params(("Last-Event-ID" = Option<i64>, Header, description = "Resume after this. With none, start from now")),
    responses((status = 200, body = Event, content_type = "text/event-stream", description = "Server-sent events")),
)]
pub async fn events(caller: Caller, headers: HeaderMap) -> Result<Response> {
    let bad_id = || {
        Problem::new(
            ProblemCode::BadEventId,
            "Last-Event-ID must be the `id` of an event, or 0 for all of them",
        )
    };
    let after = headers.get("last-event-id").filter(|id| !id.is_empty());
    let after = after
        .map(|id| {
            id.to_str()
                .ok()
                .and_then(|id| id.parse().ok())
                .ok_or_else(bad_id)
        })
        .transpose()?;
    let stream = Stream::open(caller.watch(), after).await?;
    // A caller who resumes has a position already, and must not be sent its id twice.
    let first = match after {
        None => sse::Event::default().id(stream.position.to_string()),
        Some(_) => sse::Event::default().comment("resumed"),
    };
    // Any failure ends the stream, and the caller learns of it when they resume.
    let rest = stream::unfold(stream, |mut stream| async {
        let Sent { id, name, data } = stream.next().await.ok()??;
        Some((
            sse::Event::default()
                .id(id.to_string())
                .event(name)
                .data(data),
            stream,
        ))
    });
    let events = stream::iter([first])
        .chain(rest)
        .map(Ok::<_, std::convert::Infallible>);
    let sse = Sse::new(events).keep_alive(KeepAlive::new().interval(Duration::from_secs(25)));
    Ok(([("x-accel-buffering", "no")], sse).into_response())
}

/// Whether the service can reach its store
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, body = Object, description = "It can")))]
pub async fn health(State(app): State<Arc<App>>) -> Result<Json<serde_json::Value>> {
    app.store.poll().await?;
    Ok(Json(serde_json::json!({"status": "ok"})))
}
