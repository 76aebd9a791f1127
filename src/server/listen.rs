//! Connections: accepting them, limiting them, and letting them finish.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

const CONNECTIONS: usize = 4_096;
/// For a request's head, and for the next request on an idle connection.
const HEAD_TIME: Duration = Duration::from_secs(30);
/// For a caller to finish sending what will not be read.
const LINGER: Duration = Duration::from_secs(10);
/// For the requests in flight at a shutdown.
const GRACE: Duration = Duration::from_secs(10);

pub async fn serve(listener: TcpListener, router: Router, stopping: CancellationToken) {
    let (room, mut connections) = (Arc::new(Semaphore::new(CONNECTIONS)), JoinSet::new());
    let accepting = async {
        while let Ok(place) = room.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((socket, _)) => {
                    let answering = answer(socket, router.clone(), stopping.clone());
                    connections.spawn(async move {
                        answering.await;
                        drop(place);
                    });
                }
                // Such as too many open files: others must close first.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
            while connections.try_join_next().is_some() {}
        }
    };
    stopping.run_until_cancelled(accepting).await;
    drop(listener);
    tokio::time::timeout(GRACE, async {
        while connections.join_next().await.is_some() {}
    })
    .await
    .ok();
}

async fn answer(mut socket: TcpStream, router: Router, stopping: CancellationToken) {
    socket.set_nodelay(true).ok();
    converse(&mut socket, router, &stopping).await;
    // Closing on a body that was refused unread would reset the connection, and its sender would never see why.
    let mut discarded = tokio::io::sink();
    stopping
        .run_until_cancelled(tokio::time::timeout(
            LINGER,
            tokio::io::copy(&mut socket, &mut discarded),
        ))
        .await;
}

async fn converse(socket: &mut TcpStream, router: Router, stopping: &CancellationToken) {
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .serve_connection(TokioIo::new(socket), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    if stopping
        .run_until_cancelled(connection.as_mut())
        .await
        .is_none()
    {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
