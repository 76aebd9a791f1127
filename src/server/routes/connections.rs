//! Connections: accepting them, limiting them, and letting them finish.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::stall::StallGuard;

const MOST_CONNECTIONS: usize = 4_096;
/// How long a request's head may take, and how long an idle connection waits for its next request.
const HEAD_TIME: Duration = Duration::from_secs(30);
/// How long a caller may take nothing of an answer or a stream.
const STALL_TIME: Duration = Duration::from_secs(30);
/// How long a caller may go on sending a body that will not be read.
const DRAIN_TIME: Duration = Duration::from_secs(10);
/// How long a shutdown waits for the requests in flight.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

pub async fn serve(listener: TcpListener, router: Router, stopping: CancellationToken) {
    let mut connections = JoinSet::new();
    let accepting = accept(listener, router, &stopping, &mut connections);
    stopping.run_until_cancelled(accepting).await;

    let finishing = async { while connections.join_next().await.is_some() {} };
    timeout(SHUTDOWN_GRACE, finishing).await.ok();
}

/// It never ends by itself. Dropping it closes the listener.
async fn accept(
    listener: TcpListener,
    router: Router,
    stopping: &CancellationToken,
    connections: &mut JoinSet<()>,
) {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((socket, _)) => {
                let handling = handle(socket, router.clone(), stopping.clone());
                connections.spawn(async move {
                    handling.await;
                    drop(place);
                });
            }
            // The usual cause is too many open files, and then others must close first.
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(PAUSE_AFTER_FAILURE).await;
            }
        }
        // The set keeps a connection that has ended until it is joined.
        while connections.try_join_next().is_some() {}
    }
}

async fn handle(mut socket: TcpStream, router: Router, stopping: CancellationToken) {
    socket.set_nodelay(true).ok();
    answer_requests(&mut socket, router, &stopping).await;

    // Closing on a body that was refused unread would reset the connection, and its sender would never see why.
    let mut discarded = tokio::io::sink();
    let draining = timeout(DRAIN_TIME, tokio::io::copy(&mut socket, &mut discarded));
    stopping.run_until_cancelled(draining).await;
}

async fn answer_requests(socket: &mut TcpStream, router: Router, stopping: &CancellationToken) {
    let socket = StallGuard::new(socket, STALL_TIME);
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .serve_connection(TokioIo::new(socket), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    let ended = stopping.run_until_cancelled(connection.as_mut()).await;
    if ended.is_none() {
        // The service is stopping: the request in flight is finished, and no other is taken.
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
