//! The verdicts that the service has not accepted, as this window last heard of them.

use std::collections::HashSet;

use crate::client::Unsent;
use crate::packet::VerdictId;

#[derive(Default)]
pub struct Outbox {
    unsent: Vec<Unsent>,
    /// News of the outbox may be older than an undo, and must not bring these back.
    undone: HashSet<VerdictId>,
}

impl Outbox {
    pub fn all(&self) -> &[Unsent] {
        &self.unsent
    }

    pub fn refused_count(&self) -> usize {
        let refused = self.unsent.iter().filter(|unsent| unsent.refused.is_some());
        refused.count()
    }

    pub fn waiting_count(&self) -> usize {
        self.unsent.len() - self.refused_count()
    }

    /// Takes a new listing, and gives the refusals in it that the person has not been told of.
    pub fn update(&mut self, mut listing: Vec<Unsent>) -> Vec<Unsent> {
        listing.retain(|unsent| !self.undone.contains(&unsent.decision.id));
        let refused = listing.iter().filter(|unsent| unsent.refused.is_some());
        let news = refused
            .filter(|unsent| !self.was_refused(&unsent.decision.id))
            .cloned()
            .collect();
        self.unsent = listing;
        news
    }

    fn was_refused(&self, verdict: &VerdictId) -> bool {
        let mut known = self.unsent.iter();
        known.any(|unsent| unsent.decision.id == *verdict && unsent.refused.is_some())
    }

    pub fn note_undone(&mut self, verdict: VerdictId) {
        self.unsent.retain(|unsent| unsent.decision.id != verdict);
        self.undone.insert(verdict);
    }
}
