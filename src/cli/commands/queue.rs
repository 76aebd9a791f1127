//! `signoff`: the queue. Also the life cycle that every command with a screen shares.

use anyhow::Result;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;

use crate::cli::connect::{Connection, report_unsent, runtime};
use crate::cli::exit::Exit;
use crate::client::{Desk, Unsent};
use crate::config::Settings;
use crate::packet::{Packet, TaskId};
use crate::tui::{self, Connected, Launch};
use crate::work::Work;

pub fn run(settings: Settings) -> Result<Exit> {
    work_through(settings.clone(), async move {
        Connection::open(&settings).await
    })
}

/// Shows the queue of the service that `connection` reaches, until the person quits.
pub fn work_through(
    settings: Settings,
    connection: impl Future<Output = Result<Connection>> + Send + 'static,
) -> Result<Exit> {
    let runtime = runtime()?;
    sit(&runtime, settings, None, None, connection, |_| async {
        Ok(None)
    })?
    .close(&runtime)
}

/// What remains once the screen and the desk are closed.
pub struct Left {
    pub screen: Result<()>,
    pub connection: Connection,
    pub unsent: Vec<Unsent>,
}

impl Left {
    /// For a screen that showed the whole queue.
    pub fn close(self, runtime: &Runtime) -> Result<Exit> {
        runtime.block_on(self.connection.close());
        report_unsent(&self.unsent);
        self.screen.map(|()| {
            if self.unsent.is_empty() {
                Exit::Done
            } else {
                Exit::Pending
            }
        })
    }
}

/// Runs the screen. Behind its first frame it connects, opens the desk, and asks `find_task` for the one task to show.
/// However the screen ends, the desk is closed, which sends its verdicts.
pub fn sit<Task: Future<Output = Result<Option<TaskId>>> + Send>(
    runtime: &Runtime,
    settings: Settings,
    first: Option<(Packet, Work)>,
    remarks: Option<UnboundedReceiver<tui::Remark>>,
    connection: impl Future<Output = Result<Connection>> + Send + 'static,
    find_task: impl FnOnce(Desk) -> Task + Send + 'static,
) -> Result<Left> {
    let (opened, mut open) = oneshot::channel();
    let desk_settings = settings.clone();
    let connect = Box::pin(async move {
        let connection = connection.await?;
        let desk = Desk::open(connection.client.clone(), &desk_settings).await?;
        opened.send((connection, desk.clone())).ok();
        Ok(Connected {
            task: find_task(desk.clone()).await?,
            desk,
        })
    });
    let screen = tui::run(
        Launch {
            settings,
            first,
            connect,
            remarks,
        },
        runtime.handle(),
    )
    .map(drop);
    let Ok((connection, desk)) = open.try_recv() else {
        return Err(screen.err().unwrap_or_else(|| {
            anyhow::anyhow!("the screen closed before the service was reached")
        }));
    };
    Ok(Left {
        screen,
        connection,
        unsent: runtime.block_on(desk.close()),
    })
}
