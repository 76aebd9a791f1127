//! Background tasks that each work on one thing, so that a loop does not start a second task for it.

use std::collections::HashMap;

use tokio::task::{Id, JoinSet};

/// `S` is what a task works on: its subject.
pub struct Workers<S> {
    tasks: JoinSet<()>,
    subjects: HashMap<Id, S>,
}

impl<S: PartialEq> Workers<S> {
    pub fn new() -> Self {
        Self {
            tasks: JoinSet::new(),
            subjects: HashMap::new(),
        }
    }

    /// A task that has ended counts until `next_ended` has given it.
    pub fn count(&self) -> usize {
        self.tasks.len()
    }

    pub fn is_working_on(&self, subject: &S) -> bool {
        self.subjects.values().any(|other| other == subject)
    }

    pub fn subjects(&self) -> Vec<&S> {
        self.subjects.values().collect()
    }

    pub fn spawn(&mut self, subject: S, work: impl Future<Output = ()> + Send + 'static) {
        let id = self.tasks.spawn(work).id();
        self.subjects.insert(id, subject);
    }

    /// Waits for a task to end or panic, and gives its subject. Gives nothing, at once, if there is no task.
    pub async fn next_ended(&mut self) -> Option<S> {
        let id = match self.tasks.join_next_with_id().await? {
            Ok((id, ())) => id,
            Err(error) => error.id(),
        };
        self.subjects.remove(&id)
    }

    /// Waits for every task to end.
    pub async fn finish(&mut self) {
        while self.next_ended().await.is_some() {}
    }

    /// Cuts every task short, and gives their subjects.
    pub async fn abort(mut self) -> Vec<S> {
        self.tasks.shutdown().await;
        self.subjects.into_values().collect()
    }
}
