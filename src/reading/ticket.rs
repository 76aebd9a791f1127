//! Telling whether the answer of work on another thread is still wanted.

use std::sync::{Arc, Weak};

/// Kept by whoever waits for an answer. Dropping it withdraws the question.
#[derive(Default)]
pub struct Ticket(Arc<()>);

/// Goes with the work, and comes back with its answer.
#[derive(Clone)]
pub struct Receipt(Weak<()>);

impl Ticket {
    pub fn receipt(&self) -> Receipt {
        Receipt(Arc::downgrade(&self.0))
    }

    pub fn matches(&self, receipt: &Receipt) -> bool {
        Arc::as_ptr(&self.0) == receipt.0.as_ptr()
    }
}

impl Receipt {
    /// Whether nobody waits for the answer any more, so that the work may stop.
    pub fn is_withdrawn(&self) -> bool {
        self.0.strong_count() == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_receipt_matches_only_its_own_ticket() {
        let ticket = Ticket::default();
        let receipt = ticket.receipt();
        assert!(ticket.matches(&receipt));
        assert!(!receipt.is_withdrawn());

        drop(ticket);
        assert!(receipt.is_withdrawn());
        assert!(!Ticket::default().matches(&receipt));
    }
}
