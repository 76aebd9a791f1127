//! Where each task stands in this window, from being fetched to having its verdict accepted.
//!
//! ```text
//! Waiting(Wanted → Fetching → Ready or Unreadable) ⇄ open on screen → Decided → forgotten
//!    ↑                                                                   │
//!    └──────────────────────── undone or refused ────────────────────────┘
//! ```

use std::collections::HashMap;
use std::time::Instant;

use super::screen::packet::PacketScreen;
use super::text::Text;
use crate::packet::{Task, TaskId, VerdictId};

/// How many packets after the one on screen are fetched ahead.
pub const AHEAD: usize = 3;
const KEPT_BYTES: usize = 48 << 20;
const KEPT_PACKETS: usize = 24;

/// The packet that asked for some background work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PacketId {
    /// The one that `review` paints before the service has the work.
    Early,
    Task(TaskId),
}

/// How much of a task's packet is at hand.
#[derive(Default)]
pub enum Content {
    #[default]
    Wanted,
    Fetching,
    /// It could not be fetched, for this reason.
    Unreadable(String),
    Ready {
        screen: Box<PacketScreen>,
        /// A file is being swapped, so the work is about to change.
        is_swapping: bool,
    },
}

impl Content {
    pub fn ready(screen: Box<PacketScreen>) -> Self {
        Self::Ready {
            screen,
            is_swapping: false,
        }
    }

    pub fn screen(&self) -> Option<&PacketScreen> {
        match self {
            Self::Ready { screen, .. } => Some(screen),
            Self::Wanted | Self::Fetching | Self::Unreadable(_) => None,
        }
    }

    pub fn screen_mut(&mut self) -> Option<&mut PacketScreen> {
        match self {
            Self::Ready { screen, .. } => Some(screen),
            Self::Wanted | Self::Fetching | Self::Unreadable(_) => None,
        }
    }

    pub fn is_swapping(&self) -> bool {
        matches!(
            self,
            Self::Ready {
                is_swapping: true,
                ..
            }
        )
    }

    pub fn set_swapping(&mut self, swapping: bool) {
        if let Self::Ready { is_swapping, .. } = self {
            *is_swapping = swapping;
        }
    }

    /// Gives a packet that could not be fetched another try.
    pub fn retry(&mut self) {
        if let Self::Unreadable(_) = self {
            *self = Self::Wanted;
        }
    }

    /// Says whether the caller must now fetch the packet.
    fn start_fetching(&mut self) -> bool {
        let is_wanted = matches!(self, Self::Wanted);
        if is_wanted {
            *self = Self::Fetching;
        }
        is_wanted
    }
}

/// What the person may do with the packet on screen.
pub enum Access {
    /// The service does not have the work yet, so a verdict must wait and a draft cannot be saved.
    Early {
        /// The lenses' latest word.
        progress: Option<String>,
        /// The person has done more than read.
        has_begun: bool,
    },
    Held,
    InAnotherWindow,
    /// It has been decided, as this says: "passed by sam".
    Closed(String),
}

/// The packet on screen.
pub struct OpenPacket {
    pub task: Task,
    pub content: Content,
    pub access: Access,
    /// What the person must know before they decide.
    pub warning: Option<String>,
    /// It came up by itself, so it may give way to the next if another person has it.
    pub came_unasked: bool,
}

impl OpenPacket {
    pub fn new(screen: Box<PacketScreen>, access: Access) -> Self {
        Self {
            task: screen.packet().task.clone(),
            content: Content::ready(screen),
            access,
            warning: None,
            came_unasked: false,
        }
    }

    pub fn id(&self) -> PacketId {
        match self.task_id() {
            Some(task) => PacketId::Task(task.clone()),
            None => PacketId::Early,
        }
    }

    pub fn task_id(&self) -> Option<&TaskId> {
        match self.access {
            Access::Early { .. } => None,
            Access::Held | Access::InAnotherWindow | Access::Closed(_) => Some(&self.task.id),
        }
    }

    /// The screen, for a command that changes the draft or decides the task.
    pub fn begin_acting(&mut self) -> Result<Option<&mut PacketScreen>, String> {
        match &mut self.access {
            Access::Closed(how) => return Err(format!("This was {how}, and can only be read")),
            Access::InAnotherWindow => {
                let advice =
                    "Go on in the other window, or leave the packet there and open it again here";
                return Err(advice.into());
            }
            Access::Early { has_begun, .. } => *has_begun = true,
            Access::Held => {}
        }
        Ok(self.content.screen_mut())
    }
}

/// The way back from a verdict that was given in this window.
pub struct Undo {
    /// What was done, such as "You passed “Checkout strings”".
    pub says: Text,
    pub until: Instant,
}

/// A task that is not on screen.
enum Life {
    Waiting(Content),
    /// Its verdict has not been accepted yet, and it is kept out of the queue meanwhile.
    Decided {
        task: Box<Task>,
        verdict: VerdictId,
        content: Content,
        undo: Option<Undo>,
    },
}

impl Life {
    fn content(&self) -> &Content {
        let (Self::Waiting(content) | Self::Decided { content, .. }) = self;
        content
    }

    fn content_mut(&mut self) -> &mut Content {
        let (Self::Waiting(content) | Self::Decided { content, .. }) = self;
        content
    }
}

#[derive(Default)]
pub struct Tasks {
    pub open: Option<OpenPacket>,
    /// A task that is only listed in the queue has no entry.
    lives: HashMap<TaskId, Life>,
}

impl Tasks {
    pub fn screen(&self) -> Option<&PacketScreen> {
        self.open.as_ref()?.content.screen()
    }

    pub fn screen_mut(&mut self) -> Option<&mut PacketScreen> {
        self.open.as_mut()?.content.screen_mut()
    }

    pub fn is_open(&self, task: &TaskId) -> bool {
        self.open.as_ref().and_then(OpenPacket::task_id) == Some(task)
    }

    /// The packet on screen, if it is this task's.
    pub fn opened(&mut self, task: &TaskId) -> Option<&mut OpenPacket> {
        self.open
            .as_mut()
            .filter(|open| open.task_id() == Some(task))
    }

    /// The content of a task that is not on screen.
    pub fn kept(&self, task: &TaskId) -> Option<&Content> {
        self.lives.get(task).map(Life::content)
    }

    /// Where an answer for this packet goes. `review` has one packet, so what the early one asked
    /// for goes to the service's that took its place.
    pub fn content_mut(&mut self, packet: &PacketId) -> Option<&mut Content> {
        match packet {
            PacketId::Task(task) if !self.is_open(task) => {
                self.lives.get_mut(task).map(Life::content_mut)
            }
            PacketId::Task(_) | PacketId::Early => Some(&mut self.open.as_mut()?.content),
        }
    }

    pub fn is_on_screen(&self, packet: &PacketId) -> bool {
        match packet {
            PacketId::Task(task) => self.is_open(task),
            PacketId::Early => self.open.is_some(),
        }
    }

    /// Puts a task on screen. The last one must have been left.
    pub fn open_task(&mut self, task: Task, came_unasked: bool) {
        let kept = self.lives.get_mut(&task.id).map(Life::content_mut);
        let mut content = kept.map(std::mem::take).unwrap_or_default();
        content.retry();
        self.open = Some(OpenPacket {
            task,
            content,
            access: Access::Held,
            warning: None,
            came_unasked,
        });
    }

    /// Takes the packet off the screen, and gives the task if this window held it.
    pub fn leave(&mut self) -> Option<TaskId> {
        let open = self.open.take()?;
        match open.access {
            Access::Held => {
                *self.life_mut(&open.task.id).content_mut() = open.content;
                Some(open.task.id)
            }
            // Another window goes on with the draft, so this one's copy would grow stale.
            Access::Early { .. } | Access::InAnotherWindow | Access::Closed(_) => None,
        }
    }

    fn life_mut(&mut self, task: &TaskId) -> &mut Life {
        let life = self.lives.entry(task.clone());
        life.or_insert(Life::Waiting(Content::Wanted))
    }

    /// Records a verdict that is in the outbox. One that is known already keeps its undo time.
    pub fn decide(&mut self, task: &Task, verdict: &VerdictId, undo: Option<Undo>) {
        let life = self.life_mut(&task.id);
        if matches!(life, Life::Decided { verdict: known, .. } if known == verdict) {
            return;
        }
        *life = Life::Decided {
            task: Box::new(task.clone()),
            verdict: verdict.clone(),
            content: std::mem::take(life.content_mut()),
            undo,
        };
    }

    /// Takes news of a task. It is given back, for the queue, unless it has been decided here.
    pub fn hear_of(&mut self, news: Task) -> Option<Task> {
        match self.lives.get_mut(&news.id) {
            Some(Life::Decided { task, .. }) => {
                **task = news;
                None
            }
            Some(Life::Waiting(_)) | None => Some(news),
        }
    }

    /// The verdict was undone or refused. Gives its task, which waits again.
    pub fn take_back(&mut self, withdrawn: &VerdictId) -> Option<Task> {
        for life in self.lives.values_mut() {
            if let Life::Decided {
                task,
                verdict,
                content,
                ..
            } = life
                && verdict == withdrawn
            {
                let task = Task::clone(task);
                *life = Life::Waiting(std::mem::take(content));
                return Some(task);
            }
        }
        None
    }

    pub fn forget(&mut self, task: &TaskId) {
        self.lives.remove(task);
    }

    /// Drops every packet that is not on screen, so that each is fetched again when it is wanted.
    pub fn drop_kept_packets(&mut self) {
        for life in self.lives.values_mut() {
            *life.content_mut() = Content::Wanted;
        }
    }

    /// The latest verdict that can still be undone.
    pub fn undoable(&self, now: Instant) -> Option<(&VerdictId, &Undo)> {
        let given = self.lives.values().filter_map(|life| match life {
            Life::Decided { verdict, undo, .. } => Some((verdict, undo.as_ref()?)),
            Life::Waiting(_) => None,
        });
        given
            .filter(|(_, undo)| undo.until > now)
            .max_by_key(|(_, undo)| undo.until)
    }

    /// Gives those of `wanted` that must be fetched now. The packet on screen never waits its turn.
    pub fn start_fetching(&mut self, wanted: &[TaskId]) -> Vec<TaskId> {
        let mut started = Vec::new();
        if let Some(open) = &mut self.open
            && open.content.start_fetching()
        {
            started.push(open.task.id.clone());
        }
        let contents = self.lives.values().map(Life::content);
        let mut in_flight = contents
            .filter(|content| matches!(content, Content::Fetching))
            .count();
        for task in wanted {
            let has_room = in_flight < AHEAD;
            if has_room && !self.is_open(task) && self.life_mut(task).content_mut().start_fetching()
            {
                in_flight += 1;
                started.push(task.clone());
            }
        }
        started
    }

    /// The service can be reached again.
    pub fn retry_unreadable(&mut self) {
        let kept = self.lives.values_mut().map(Life::content_mut);
        let shown = self.open.iter_mut().map(|open| &mut open.content);
        kept.chain(shown).for_each(Content::retry);
    }

    /// Once too many packets are kept, drops those that will not be needed soon.
    pub fn trim(&mut self, wanted: &[TaskId], now: Instant) {
        let mut packets = 0;
        let mut bytes = 0;
        for screen in self
            .lives
            .values()
            .filter_map(|life| life.content().screen())
        {
            packets += 1;
            bytes += screen.reading().loaded().bytes();
        }
        if packets <= KEPT_PACKETS && bytes <= KEPT_BYTES {
            return;
        }
        self.lives.retain(|task, life| match life {
            Life::Waiting(content) => wanted.contains(task) || content.is_swapping(),
            Life::Decided { content, undo, .. } => {
                if undo.as_ref().is_none_or(|undo| undo.until <= now) {
                    *content = Content::Wanted;
                }
                true
            }
        });
    }

    pub fn screens_mut(&mut self) -> impl Iterator<Item = &mut PacketScreen> {
        let kept = self.lives.values_mut().map(Life::content_mut);
        let shown = self.open.iter_mut().map(|open| &mut open.content);
        kept.chain(shown).filter_map(Content::screen_mut)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn task(id: &str) -> Task {
        Task {
            id: id.into(),
            ..Task::default()
        }
    }

    #[test]
    fn a_decided_task_stays_out_of_the_queue_until_its_verdict_is_taken_back() {
        let mut tasks = Tasks::default();
        tasks.decide(&task("t1"), &"v1".into(), None);
        let renamed = Task {
            title: "newer".into(),
            ..task("t1")
        };
        assert_eq!(tasks.hear_of(renamed.clone()), None);
        assert_eq!(tasks.take_back(&"another".into()), None);
        assert_eq!(tasks.take_back(&"v1".into()), Some(renamed.clone()));
        assert_eq!(tasks.hear_of(renamed.clone()), Some(renamed));
    }

    #[test]
    fn news_of_the_outbox_does_not_end_a_verdicts_undo_time() {
        let now = Instant::now();
        let until = now + Duration::from_secs(5);
        let says = Text::default();
        let mut tasks = Tasks::default();
        tasks.decide(&task("t1"), &"v1".into(), Some(Undo { says, until }));
        tasks.decide(&task("t1"), &"v1".into(), None);
        assert_eq!(*tasks.undoable(now).unwrap().0, "v1");
        assert!(tasks.undoable(until).is_none());
    }

    #[test]
    fn the_open_packet_is_fetched_at_once_and_only_a_few_ahead() {
        let wanted = ["t1", "t2", "t3", "t4", "t5"].map(TaskId::from);
        let mut tasks = Tasks::default();
        assert_eq!(tasks.start_fetching(&wanted), ["t1", "t2", "t3"]);
        tasks.open_task(task("t5"), false);
        assert_eq!(tasks.start_fetching(&wanted), ["t5"]);
        assert!(tasks.start_fetching(&wanted).is_empty());
    }
}
