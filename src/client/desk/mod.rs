//! One person's place at one store. It is all that the UI uses, and it keeps working while the
//! service is gone.
//!
//! `Desk` only joins its parts. Each part has its own state, and none of them knows the desk.

mod cache;
mod drafts;
mod leases;
mod link;
mod notice;
mod outbox;
mod packets;
mod patience;
mod queue;
mod sender;
mod threads;
mod unsent;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::sync::CancellationToken;

use self::cache::PacketCache;
pub use self::drafts::DraftLock;
use self::drafts::Drafts;
use self::leases::Leases;
use self::link::Link;
pub use self::notice::Notice;
use self::notice::Notifier;
use self::outbox::Outbox;
use self::packets::Packets;
use self::queue::QueueWatcher;
use self::sender::VerdictSender;
use self::threads::{lock, on_disk_thread};
pub use self::unsent::Unsent;
use super::disk;
use super::error::Result;
use super::http::Client;
use crate::config::Settings;
use crate::packet::{Decision, Digest, FirstLook, Me, Packet, Task, TaskId, VerdictId};

/// A handle, which is cheap to clone.
#[derive(Clone)]
pub struct Desk(Arc<Parts>);

struct Parts {
    link: Arc<Link>,
    outbox: Arc<Outbox>,
    sender: Arc<VerdictSender>,
    leases: Arc<Leases>,
    packets: Packets,
    drafts: Drafts,
    undo_time: Duration,
    runtime: Handle,
    closed: CancellationToken,
    /// It is here until `watch_queue` starts it.
    idle_watcher: Mutex<Option<QueueWatcher>>,
    /// It is here until `notices` gives it away.
    unread_notices: Mutex<Option<UnboundedReceiver<Notice>>>,
}

impl Desk {
    /// Opens the desk, and starts sending what is in its outbox. It opens offline too, if this
    /// address and token have been used before.
    pub async fn open(client: Client, settings: &Settings) -> Result<Self> {
        let (notifier, notices) = Notifier::channel();
        let link = Link::open(client, &settings.data_dir, notifier.clone()).await?;
        let parts = Parts::assemble(link, settings, &notifier, notices);
        let outbox = parts.outbox.clone();
        on_disk_thread(move || outbox.refresh()).await?;
        parts.outbox.announce();
        notifier.send(Notice::Online(parts.link.is_online()));
        parts.run_until_closed(parts.link.clone().keep_reconnecting());
        parts.run_until_closed(parts.sender.clone().keep_sending());
        Ok(Self(Arc::new(parts)))
    }

    /// Sends every verdict at once, releases the leases, and gives what is left unsent.
    pub async fn close(&self) -> Vec<Unsent> {
        self.0.outbox.end_undo_times();
        self.send_now().await;
        self.0.leases.release_all().await;
        self.0.closed.cancel();
        self.outbox()
    }

    pub fn me(&self) -> &Me {
        &self.0.link.me
    }

    pub fn client(&self) -> &Client {
        &self.0.link.client
    }

    /// Why the desk is offline, while it is.
    pub fn trouble(&self) -> Option<String> {
        self.0.link.trouble()
    }

    /// Every notice since `open`. A second call gets a receiver that has ended.
    pub fn notices(&self) -> UnboundedReceiver<Notice> {
        let unread = lock(&self.0.unread_notices).take();
        unread.unwrap_or_else(|| unbounded_channel().1)
    }

    /// Starts the notices about the queue. A second call does nothing.
    pub fn watch_queue(&self) {
        if let Some(watcher) = lock(&self.0.idle_watcher).take() {
            self.0.run_until_closed(watcher.keep_watching());
        }
    }

    /// Takes no lease, so fetching ahead keeps a task from nobody.
    pub async fn packet(&self, task: &TaskId) -> Result<Arc<Packet>> {
        self.0.packets.get(task).await
    }

    /// Posts a blind task's first look, and gives the whole packet.
    pub async fn first_look(&self, task: &TaskId, look: &FirstLook) -> Result<Arc<Packet>> {
        self.0.packets.after_first_look(task, look).await
    }

    /// Claims `task`, then renews its lease until `let_go` or until its verdict is answered.
    /// Offline it succeeds, and claims when the service is back.
    pub async fn hold(&self, task: &TaskId) -> Result<()> {
        self.0.leases.hold(task).await
    }

    /// Releases `task`. One whose verdict is on its way stays held until that is answered.
    pub fn let_go(&self, task: &TaskId) {
        if !self.0.outbox.has_verdict_on_its_way(task) {
            self.0.leases.release(task);
        }
    }

    /// Gives `None` if another window has the task's draft.
    pub fn lock_draft(&self, task: &TaskId) -> Result<Option<DraftLock>> {
        self.0.drafts.lock(task)
    }

    pub fn load_draft(&self, task: &TaskId, digest: &Digest) -> Option<Value> {
        self.0.drafts.load(task, digest)
    }

    pub fn save_draft(&self, task: &TaskId, digest: &Digest, draft: &Value) -> Result<()> {
        self.0.drafts.save(task, digest, draft)
    }

    /// Puts a verdict in the outbox, where it is durable on return. It leaves after the undo time,
    /// and its draft stays until the service accepts it.
    pub fn post(&self, task: &Task, decision: &Decision) -> Result<()> {
        self.0.outbox.add(task, decision, self.0.undo_time)?;
        self.0.sender.wake.notify_one();
        Ok(())
    }

    /// Takes a verdict back. Gives false if it has begun to leave.
    pub fn undo(&self, verdict: &VerdictId) -> Result<bool> {
        self.0.outbox.undo(verdict)
    }

    /// Sends a refused verdict again, as it is and with no undo time. The notices tell what comes
    /// of it. `Unsent::can_be_retried` says whether that is worth offering.
    pub fn retry(&self, verdict: &VerdictId) -> Result<()> {
        self.0.outbox.retry(verdict)?;
        self.0.sender.wake.notify_one();
        Ok(())
    }

    /// Drops a refused verdict.
    pub fn discard(&self, verdict: &VerdictId) -> Result<()> {
        self.0.outbox.discard(verdict)
    }

    /// The verdicts that the service has not accepted, oldest first.
    pub fn outbox(&self) -> Vec<Unsent> {
        self.0.outbox.list()
    }

    /// Sends what is due, with what other processes have left. It gives up once the service stays
    /// silent.
    pub async fn send_now(&self) {
        self.0.sender.send_now().await;
    }
}

impl Parts {
    fn assemble(
        link: Link,
        settings: &Settings,
        notifier: &Notifier,
        notices: UnboundedReceiver<Notice>,
    ) -> Self {
        let folder = desks_folder(settings).join(disk::folder_name(&link.me));
        let cache_folder = (!link.me.embedded).then(|| folder.join("packets"));
        let link = Arc::new(link);
        let cache = Arc::new(PacketCache::new(cache_folder));
        let outbox = Arc::new(Outbox::new(&folder, notifier.clone()));
        let leases = Arc::new(Leases::new(link.clone(), outbox.clone(), notifier.clone()));
        let drafts = Drafts::new(&folder);
        let sender = VerdictSender {
            link: link.clone(),
            outbox: outbox.clone(),
            leases: leases.clone(),
            cache: cache.clone(),
            drafts: drafts.clone(),
            notifier: notifier.clone(),
            runtime: Handle::current(),
            wake: Default::default(),
            round: Default::default(),
        };
        let watcher = QueueWatcher {
            link: link.clone(),
            leases: leases.clone(),
            cache: cache.clone(),
            notifier: notifier.clone(),
        };
        let packets = Packets {
            link: link.clone(),
            cache,
            runtime: Handle::current(),
        };
        Self {
            link,
            outbox,
            sender: Arc::new(sender),
            leases,
            packets,
            drafts,
            undo_time: settings.undo_time(),
            runtime: Handle::current(),
            closed: CancellationToken::new(),
            idle_watcher: Mutex::new(Some(watcher)),
            unread_notices: Mutex::new(Some(notices)),
        }
    }

    fn run_until_closed(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.runtime
            .spawn(self.closed.clone().run_until_cancelled_owned(work));
    }
}

/// Sends what earlier runs left for this store and person, and gives what is still unsent. With
/// nothing in any outbox, it makes no request.
pub async fn send_unsent(client: &Client, settings: &Settings) -> Result<Vec<Unsent>> {
    for folder in disk::list(&desks_folder(settings))? {
        if folder.is_dir() && Outbox::has_verdicts(&folder)? {
            let desk = Desk::open(client.clone(), settings).await?;
            return Ok(desk.close().await);
        }
    }
    Ok(Vec::new())
}

/// Holds a folder for each store and person.
fn desks_folder(settings: &Settings) -> PathBuf {
    settings.data_dir.join("desks")
}
