//! `signoff`: the queue.

use anyhow::Result;

use crate::cli::connect::{Connection, runtime};
use crate::cli::exit::Exit;
use crate::cli::screen::Screen;
use crate::config::Settings;
use crate::tui::Opening;

pub fn run(settings: Settings) -> Result<Exit> {
    let service = settings.clone();
    work_through(settings, async move { Connection::open(&service).await })
}

/// Shows the queue of the service that `connection` reaches, until the person quits.
pub fn work_through(
    settings: Settings,
    connection: impl Future<Output = Result<Connection>> + Send + 'static,
) -> Result<Exit> {
    let runtime = runtime()?;
    let screen = Screen::of_queue(settings);
    let closed = screen.show(&runtime, connection, |_| async { Ok(Opening::Queue) })?;
    closed.finish(&runtime)
}
