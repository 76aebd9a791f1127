//! Running work away from the UI thread. Work that fails or panics still answers, so the app never
//! waits for good.

use anyhow::{Context, Result};
use tokio::runtime::Handle;

use super::inbox::Sender;
use crate::tui::event::{Event, Outcome};

const PANICKED: &str = "a fault in signoff stopped this";

#[derive(Clone)]
pub struct Background {
    pub runtime: Handle,
    pub sender: Sender,
}

/// An error as the message that a person reads.
pub fn explain<T>(result: Result<T, impl Into<anyhow::Error>>) -> Outcome<T> {
    result.map_err(|error| format!("{:#}", error.into()))
}

/// Runs work that computes or touches the disk, where it holds up no other task.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.context(PANICKED)
}

impl Background {
    /// Gives `work`'s result to `then`, or an error if it panics.
    pub fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        then: impl FnOnce(Result<T>, &Sender) + Send + 'static,
    ) {
        let running = self.runtime.spawn(work);
        let sender = self.sender.clone();
        self.runtime.spawn(async move {
            let result = running.await.context(PANICKED).flatten();
            then(result, &sender);
        });
    }

    /// Sends the event that `answer` makes of `work`'s outcome.
    pub fn ask<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
        answer: impl FnOnce(Outcome<T>) -> Event + Send + 'static,
    ) {
        self.run(work, |result, sender| sender.event(answer(explain(result))));
    }

    /// The same, for work that blocks.
    pub fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T> + Send + 'static,
        answer: impl FnOnce(Outcome<T>) -> Event + Send + 'static,
    ) {
        self.ask(async { blocking(work).await? }, answer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::driver::inbox::{self, Message};

    #[test]
    fn work_that_panics_still_answers() {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (sender, inbox) = inbox::channel();
        let background = Background {
            runtime: runtime.handle().clone(),
            sender,
        };
        background.ask(async { panic!("in a task") }, Event::Said);
        background.compute(|| panic!("on a thread"), Event::Said);
        for (message, _) in inbox.iter().take(2) {
            let Message::Event(Event::Said(Err(why))) = message else {
                panic!("the answer is no failure");
            };
            assert!(why.starts_with(PANICKED), "{why}");
        }
    }
}
