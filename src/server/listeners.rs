//! Counting the callers who wait for the store to change. An embedded service stays idle while there are none.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::packet::{Problem, ProblemCode};

const MOST_STREAMS: usize = 1_000;
const MOST_STREAMS_PER_PERSON: usize = 64;

/// Its holder is counted until it is dropped.
pub struct Ticket {
    _share: Arc<()>,
}

/// How many of its tickets exist.
#[derive(Default)]
struct TicketCount(Arc<()>);

impl TicketCount {
    fn issue(&self) -> Ticket {
        Ticket {
            _share: self.0.clone(),
        }
    }

    fn get(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }
}

#[derive(Default)]
pub struct Listeners {
    waiting: TicketCount,
    arrival: Notify,
    /// Open event streams, by their person's name.
    streams: Mutex<HashMap<String, TicketCount>>,
}

impl Listeners {
    pub fn any(&self) -> bool {
        self.waiting.get() > 0
    }

    pub fn join(&self) -> Ticket {
        let ticket = self.waiting.issue();
        self.arrival.notify_one();
        ticket
    }

    /// Waits until someone joins. It ends at once if someone has joined since the last call.
    pub async fn next_arrival(&self) {
        self.arrival.notified().await;
    }

    /// Counts one more event stream for `person`, unless that would pass a limit.
    pub fn admit_stream(&self, person: &str) -> Result<Ticket, Problem> {
        let mut streams = self.streams.lock().expect("nothing panics with this lock");
        streams.retain(|_, count| count.get() > 0);
        let all: usize = streams.values().map(TicketCount::get).sum();
        let own = streams.entry(person.to_owned()).or_default();
        if all >= MOST_STREAMS || own.get() >= MOST_STREAMS_PER_PERSON {
            let detail = format!(
                "at most {MOST_STREAMS_PER_PERSON} streams a person, and {MOST_STREAMS} in all, may be open; close one"
            );
            return Err(Problem::new(ProblemCode::TooManyStreams, detail));
        }
        Ok(own.issue())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_persons_streams_are_limited_until_one_closes() {
        let listeners = Listeners::default();
        let mut open: Vec<_> = (0..64)
            .map(|_| listeners.admit_stream("rita").unwrap())
            .collect();
        assert!(listeners.admit_stream("rita").is_err());
        assert!(listeners.admit_stream("rob").is_ok());
        open.pop();
        assert!(listeners.admit_stream("rita").is_ok());
    }

    #[test]
    fn a_listener_counts_until_its_ticket_is_dropped() {
        let listeners = Listeners::default();
        let ticket = listeners.join();
        assert!(listeners.any());
        drop(ticket);
        assert!(!listeners.any());
    }
}
