//! The life cycle that every command with a screen shares.

use anyhow::{Result, anyhow};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::connect::{Connection, report_unsent};
use super::exit::Exit;
use crate::client::{Desk, Unsent};
use crate::config::Settings;
use crate::packet::Packet;
use crate::tui::{self, Connected, Launch, Opening, Remark};
use crate::work::Work;

pub struct Screen {
    pub settings: Settings,
    /// For `review`: the packet that is painted before the service has the work.
    pub early: Option<(Packet, Work)>,
    pub remarks: Option<UnboundedReceiver<Remark>>,
    /// Cancelled if the person leaves the early packet with nothing to keep.
    pub abandoned: CancellationToken,
}

/// What remains once the screen and the desk are closed.
pub struct Closed {
    /// Whether the screen ended as it should.
    pub ended: Result<()>,
    pub connection: Connection,
    pub unsent: Vec<Unsent>,
}

impl Screen {
    pub fn of_queue(settings: Settings) -> Self {
        Self {
            settings,
            early: None,
            remarks: None,
            abandoned: CancellationToken::new(),
        }
    }

    /// Runs the screen. Behind its first frame it connects, opens the desk, and asks `choose` what
    /// to show. However the screen ends, the desk is closed, which sends its verdicts.
    pub fn show<Choice: Future<Output = Result<Opening>> + Send>(
        self,
        runtime: &Runtime,
        connection: impl Future<Output = Result<Connection>> + Send + 'static,
        choose: impl FnOnce(Desk) -> Choice + Send + 'static,
    ) -> Result<Closed> {
        let (opened, mut open) = oneshot::channel();
        let settings = self.settings.clone();
        let connect = Box::pin(async move {
            let connection = connection.await?;
            let desk = Desk::open(connection.client.clone(), &settings).await?;
            opened.send((connection, desk.clone())).ok();
            let opening = choose(desk.clone()).await?;
            Ok(Connected { desk, opening })
        });
        let launch = Launch {
            settings: self.settings,
            early: self.early,
            connect,
            remarks: self.remarks,
            abandoned: self.abandoned,
        };
        let ended = tui::run(launch, runtime.handle());
        let Ok((connection, desk)) = open.try_recv() else {
            ended?;
            return Err(anyhow!("the screen closed before the service was reached"));
        };
        let unsent = runtime.block_on(desk.close());
        Ok(Closed {
            ended,
            connection,
            unsent,
        })
    }
}

impl Closed {
    /// For a screen that showed the whole queue.
    pub fn finish(self, runtime: &Runtime) -> Result<Exit> {
        runtime.block_on(self.connection.close());
        report_unsent(&self.unsent);
        self.ended?;
        Ok(if self.unsent.is_empty() {
            Exit::Done
        } else {
            Exit::Pending
        })
    }
}
