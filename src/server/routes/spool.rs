//! Keeping large bodies on disk while they cross the network, so that a slow caller holds no room in memory.
//!
//! The files have no name, and are gone once they are closed.

use std::io::{self, Read, Seek, Write};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::CONTENT_LENGTH;
use axum::response::{IntoResponse, Response};
use tokio::task::spawn_blocking;
use tokio_util::io::ReaderStream;

use crate::packet::limits::MIB;
use crate::server::failure::Failure;

/// The most of one body that is kept in memory.
const MOST_IN_MEMORY: usize = MIB;
/// How much of an answer is read from its file at a time.
const PIECE_BYTES: usize = MIB / 4;

/// A request's body, as far as it has arrived.
#[derive(Default)]
pub struct Arriving {
    /// The bytes before `latest`, if there are any.
    file: Option<std::fs::File>,
    latest: Vec<u8>,
    length: usize,
}

impl Arriving {
    pub fn length(&self) -> usize {
        self.length
    }

    pub async fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.latest.extend_from_slice(chunk);
        self.length += chunk.len();
        if self.latest.len() > MOST_IN_MEMORY {
            let latest = std::mem::take(&mut self.latest);
            self.file = Some(append(self.file.take(), latest.into()).await?);
        }
        Ok(())
    }

    /// It blocks if the body is large.
    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        let Some(mut file) = self.file else {
            return Ok(self.latest);
        };
        let mut bytes = Vec::with_capacity(self.length);
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        bytes.extend_from_slice(&self.latest);
        Ok(bytes)
    }
}

/// Moves a large answer's body to a file, from which it is sent.
pub async fn set_aside(response: Response) -> Response {
    let length = response.body().size_hint().exact().unwrap_or(0);
    if length <= MOST_IN_MEMORY as u64 {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let bytes = match axum::body::to_bytes(body, usize::MAX).await {
        Ok(bytes) => bytes,
        Err(error) => return Failure::Internal(error.to_string()).into_response(),
    };
    head.headers.insert(CONTENT_LENGTH, length.into());
    // The request has been carried out, so a full disk must not cost the caller its answer.
    let body = from_file(bytes.clone()).await.unwrap_or(bytes.into());
    Response::from_parts(head, body)
}

async fn from_file(bytes: Bytes) -> io::Result<Body> {
    let mut file = append(None, bytes).await?;
    file.rewind()?;
    let pieces = ReaderStream::with_capacity(tokio::fs::File::from_std(file), PIECE_BYTES);
    Ok(Body::from_stream(pieces))
}

/// With no file, it makes one.
async fn append(file: Option<std::fs::File>, bytes: Bytes) -> io::Result<std::fs::File> {
    let appending = spawn_blocking(move || {
        let mut file = file.map_or_else(tempfile::tempfile, Ok)?;
        file.write_all(&bytes)?;
        Ok(file)
    });
    appending.await?
}
