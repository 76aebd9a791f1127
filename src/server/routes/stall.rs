//! Giving up on a reader that has stalled, so that what it was being sent can be freed.

use std::io::{self, ErrorKind, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at};

/// How often a write that waits is tried again, before its patience runs out.
const TRIES: u32 = 10;

/// A socket on which a write fails once the reader has taken nothing for `patience`.
pub struct StallGuard<'a> {
    socket: &'a mut TcpStream,
    patience: Duration,
    /// There is none while writes go through.
    stall: Option<Stall>,
}

struct Stall {
    tries: Interval,
    tries_left: u32,
}

impl Stall {
    fn starting_now(patience: Duration) -> Self {
        let pause = patience / TRIES;
        let mut tries = interval_at(Instant::now() + pause, pause);
        // Time in which this process did not run is not the reader's fault.
        tries.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            tries,
            tries_left: TRIES,
        }
    }
}

impl<'a> StallGuard<'a> {
    pub fn new(socket: &'a mut TcpStream, patience: Duration) -> Self {
        Self {
            socket,
            patience,
            stall: None,
        }
    }

    /// The system calls a socket writable only once much of its buffer is free, which takes a slow reader minutes. It
    /// accepts a write as soon as any is free, so trying one tells a slow reader from a stalled one.
    fn poll_retry(&mut self, context: &mut Context, parts: &[IoSlice]) -> Poll<io::Result<usize>> {
        let socket = SockRef::from(&*self.socket);
        let stall = self
            .stall
            .get_or_insert_with(|| Stall::starting_now(self.patience));
        while stall.tries_left > 0 {
            ready!(stall.tries.poll_tick(context));
            match socket.send_vectored(parts) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => stall.tries_left -= 1,
                written => return Poll::Ready(written),
            }
        }
        tracing::warn!("a reader stalled, and was cut off");
        // Closing now drops what the system still holds for the reader, too.
        socket.set_linger(Some(Duration::ZERO))?;
        Poll::Ready(Err(ErrorKind::TimedOut.into()))
    }
}

impl AsyncWrite for StallGuard<'_> {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        let written = match Pin::new(&mut *self.socket).poll_write_vectored(context, parts) {
            Poll::Ready(written) => written,
            Poll::Pending => ready!(self.poll_retry(context, parts)),
        };
        self.stall = None;
        Poll::Ready(written)
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.socket).poll_shutdown(context)
    }
}

impl AsyncRead for StallGuard<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.socket).poll_read(context, buffer)
    }
}
