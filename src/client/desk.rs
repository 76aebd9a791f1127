//! One person's place at one store. It is all that the UI uses, and it keeps working while the service is gone.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;

use super::disk::{self, aside};
use super::link::{self, Link};
use super::{
    Client, Result, Unsent, leases::Leases, lock, outbox::Outbox, packets::Packets,
    sending::Sending,
};
use crate::config::Settings;
use crate::packet::{Me, Task};

#[derive(Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "the large one is also the commonest"
)]
pub enum Notice {
    /// A page of a fresh listing, in rank order. `first` replaces what came before.
    Queue {
        tasks: Vec<Task>,
        first: bool,
        last: bool,
    },
    /// Opened, claimed or released.
    Task(Task),
    /// A task's id.
    Closed(String),
    Online(bool),
    /// After every change, and at the start.
    Outbox(Vec<Unsent>),
    Accepted {
        verdict: String,
        task: String,
    },
    LeaseLost {
        task: String,
        why: String,
    },
}

#[derive(Clone)]
pub struct Desk(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub client: Client,
    pub me: Me,
    pub folder: PathBuf,
    pub undo_time: Duration,
    pub link: Link,
    pub outbox: Outbox,
    pub sending: Sending,
    pub packets: Packets,
    pub leases: Leases,
    pub watching: Once,
    pub runtime: Handle,
    closed: CancellationToken,
    notices: UnboundedSender<Notice>,
    unread: Mutex<Option<UnboundedReceiver<Notice>>>,
}

impl Desk {
    /// Works offline where this address and token were seen before, and starts sending what is in the outbox.
    pub async fn open(client: Client, settings: &Settings) -> Result<Self> {
        let (me, trouble) = link::identify(&client, &settings.data_dir).await?;
        let folder =
            desks(&settings.data_dir).join(disk::file_name(&format!("{}\n{}", me.store, me.name)));
        let (notices, unread) = unbounded_channel();
        let outbox = Outbox::new(&folder, notices.clone());
        let outbox = aside(move || outbox.refresh().map(|()| outbox)).await?;
        outbox.announce();
        let desk = Self(Arc::new(Shared {
            packets: Packets::new((!me.embedded).then(|| folder.join("packets"))),
            undo_time: settings.undo_time(),
            link: Link::new(trouble),
            sending: Sending::default(),
            leases: Leases::default(),
            watching: Once::new(),
            runtime: Handle::current(),
            closed: CancellationToken::new(),
            unread: Mutex::new(Some(unread)),
            client,
            me,
            folder,
            outbox,
            notices,
        }));
        desk.notify(Notice::Online(desk.is_online()));
        desk.spawn(desk.clone().keep_reconnecting());
        desk.spawn(desk.clone().keep_sending());
        Ok(desk)
    }

    pub fn me(&self) -> &Me {
        &self.0.me
    }

    pub fn client(&self) -> &Client {
        &self.0.client
    }

    /// Everything since `open`. A second call gets a receiver that has ended.
    pub fn notices(&self) -> UnboundedReceiver<Notice> {
        lock(&self.0.unread)
            .take()
            .unwrap_or_else(|| unbounded_channel().1)
    }

    /// Sends at once, releases the leases, and gives what is left unsent.
    pub async fn close(&self) -> Vec<Unsent> {
        self.0.outbox.commit_all();
        self.send_now().await;
        self.release_all().await;
        self.0.closed.cancel();
        self.outbox()
    }

    pub(super) fn notify(&self, notice: Notice) {
        // A command with no screen drops the receiver.
        self.0.notices.send(notice).ok();
    }

    /// Runs `work` until it ends or the desk closes.
    pub(super) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0
            .runtime
            .spawn(self.0.closed.clone().run_until_cancelled_owned(work));
    }
}

/// Holds a folder for each store and person.
pub(super) fn desks(data_dir: &Path) -> PathBuf {
    data_dir.join("desks")
}
