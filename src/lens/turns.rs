//! The caps on programs that run at once. Each has its own, so a slow one holds up no other.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::Semaphore;

/// How many runs of one service's program may be under way.
const MOST_AT_ONCE: usize = 8;

/// A service's name, and a command of its.
type Program = (String, Vec<String>);

#[derive(Default)]
pub struct ProgramTurns(Mutex<HashMap<Program, Arc<Semaphore>>>);

impl ProgramTurns {
    pub fn of(&self, service: &str, words: &[String]) -> Arc<Semaphore> {
        let mut all = self.0.lock().unwrap();
        let turns = all.entry((service.into(), words.into()));
        turns
            .or_insert_with(|| Arc::new(Semaphore::new(MOST_AT_ONCE)))
            .clone()
    }
}
