//! Which handler takes which request, and what is done around every one.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use tower_http::catch_panic::CatchPanicLayer;

use super::request::CallerName;
use super::{jobs, openapi, overview, spool, tasks};
use crate::packet::ProblemCode;
use crate::room::Room;
use crate::server::app::App;
use crate::server::failure::Failure;

pub fn router(app: Arc<App>) -> Router {
    let on_panic = |_| Failure::Internal("a request panicked".into()).into_response();
    Router::new()
        .route("/jobs", get(jobs::list_jobs).post(jobs::order))
        .route("/{service}", post(jobs::order_from).fallback(no_such_route))
        .route("/jobs/check", post(jobs::check))
        .route("/jobs/{id}", get(jobs::job))
        .route("/jobs/{id}/work", post(jobs::next_round))
        .route("/jobs/{id}/cancel", post(jobs::cancel))
        .route("/owner/jobs/{id}/export", get(jobs::export))
        .route("/tasks", get(tasks::list_tasks))
        .route("/tasks/claim", post(tasks::claim))
        .route("/tasks/{id}", get(tasks::packet))
        .route("/tasks/{id}/verdict", post(tasks::verdict))
        .route("/tasks/{id}/first-look", post(tasks::first_look))
        .route("/tasks/{id}/renew", post(tasks::renew))
        .route("/tasks/{id}/release", post(tasks::release))
        .route("/tasks/{id}/hand-off", post(tasks::hand_off))
        .route("/decided", get(tasks::decided))
        .route("/decided/{task}", get(tasks::reopen))
        .route("/me", get(overview::me))
        .route("/services", get(overview::services))
        .route("/lenses", get(overview::lenses))
        .route("/owner/lenses", get(overview::owner_lenses))
        .route("/events", get(overview::events))
        .route("/healthz", get(overview::health))
        .route("/openapi.json", get(openapi::document))
        .fallback(no_such_route)
        .method_not_allowed_fallback(wrong_method)
        .layer(CatchPanicLayer::custom(on_panic))
        .layer(from_fn_with_state(app.room.clone(), answer_in_room))
        .layer(from_fn(log_and_forbid_caching))
        .with_state(app)
}

async fn no_such_route() -> Failure {
    Failure::refused(
        ProblemCode::NotFound,
        "there is no such route; see /openapi.json",
    )
}

async fn wrong_method() -> Failure {
    Failure::refused(
        ProblemCode::BadMethod,
        "this path takes another method; see /openapi.json",
    )
}

/// A request holds its room until its answer is ready, and not while the caller reads that.
async fn answer_in_room(State(room): State<Room>, request: Request, next: Next) -> Response {
    room.host(async { spool::set_aside(next.run(request).await).await })
        .await
}

async fn log_and_forbid_caching(mut request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = request.method().clone();
    let uri = request.uri().clone();
    let caller = CallerName::default();
    request.extensions_mut().insert(caller.clone());

    let mut response = next.run(request).await;
    let no_store = HeaderValue::from_static("no-store");
    response
        .headers_mut()
        .insert(header::CACHE_CONTROL, no_store);

    let status = response.status().as_u16();
    let microseconds = started.elapsed().as_micros() as u64;
    tracing::info!(%method, path = uri.path(), status, microseconds, by = caller.get(), "request");
    response
}
