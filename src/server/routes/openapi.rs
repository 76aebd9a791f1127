//! The OpenAPI document, made when it is asked for, so that no start pays for it.

use axum::Json;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{self, Content, Ref, ResponseBuilder};

use super::{jobs, overview, tasks};
use crate::packet::Problem;

#[derive(OpenApi)]
#[openapi(
    info(title = "signoff"),
    security(("token" = [])),
    components(schemas(Problem)),
    paths(
        jobs::order, jobs::check, jobs::order_from, jobs::list_jobs, jobs::job, jobs::next_round, jobs::cancel, jobs::export,
        tasks::list_tasks, tasks::packet, tasks::claim, tasks::renew, tasks::release, tasks::verdict,
        tasks::first_look, tasks::hand_off, tasks::decided, tasks::reopen,
        overview::me, overview::services, overview::owner_lenses, overview::lenses, overview::events,
        overview::health, document,
    )
)]
struct Api;

/// This document
#[utoipa::path(get, path = "/openapi.json", tag = "overview", security(()), responses(
    (status = 200, body = Object, description = "OpenAPI 3.1"),
))]
pub async fn document() -> Json<openapi::OpenApi> {
    let mut api = Api::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components
        .get_or_insert_default()
        .add_security_scheme("token", bearer);
    let problem = Content::new(Some(Ref::from_schema_name("Problem")));
    let refusal = ResponseBuilder::new()
        .description("A refusal")
        .content("application/problem+json", problem)
        .build();
    // Any route may refuse, so that is said here once and not on every handler.
    for path in api.paths.paths.values_mut() {
        for operation in path.get.iter_mut().chain(&mut path.post) {
            let responses = &mut operation.responses.responses;
            responses.insert("default".into(), refusal.clone().into());
        }
    }
    Json(api)
}
