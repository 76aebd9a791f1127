//! The HTTP interface. A handler reads its request, calls one function, and is documented where it stands.

mod body;
mod connections;
mod jobs;
mod openapi;
mod overview;
mod request;
mod response;
mod router;
mod spool;
mod stall;
mod tasks;

use std::sync::Arc;

use tokio::net::TcpListener;

use super::app::App;

/// Answers requests until the service stops.
pub async fn serve(listener: TcpListener, app: Arc<App>) {
    let stopping = app.stopping.clone();
    connections::serve(listener, router::router(app), stopping).await;
}
