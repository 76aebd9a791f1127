//! Taking new work from its maker, and deciding whether a redo came to anything.

use super::brought::keep_brought_reviews;
use super::files::changed_names;
use super::job::ChangingJob;
use super::turns::{finish_turn, start_effect, start_turn};
use crate::flow::change::Next;
use crate::flow::effect::Action;
use crate::flow::plan::Turn;
use crate::flow::step::Actor;
use crate::packet::{File, Review};

/// What a maker of any kind hands in.
pub struct Delivery {
    /// All of the job's files as they are to be, or none if the maker touched nothing.
    pub files: Option<Vec<File>>,
    /// The reviews that came with the work. Only a submitter brings any.
    pub reviews: Vec<Review>,
}

/// Ends the turn of the maker in hand.
pub fn take_delivery(job: &mut ChangingJob, delivery: Delivery) -> Next {
    let round = job.round();
    job.record_turn(None);
    let mut has_changed = false;
    if let Some(files) = delivery.files {
        if let Some(unpassed) = &mut job.state.changed_since_pass {
            unpassed.extend(changed_names(job.stored.files, &files));
        }
        has_changed = job.set_files(files);
    }
    if !job.turn().redo {
        keep_brought_reviews(job, delivery.reviews, round);
        return finish_turn(job);
    }

    job.new_round = true;
    if !has_changed {
        if !delivery.reviews.is_empty() {
            job.state.pending.clear();
            keep_brought_reviews(job, delivery.reviews, round);
        }
        return return_unchanged(job, "the redo changed nothing".into());
    }
    if may_be_going_in_circles(job) {
        return start_effect(job, Action::Compare);
    }
    accept_redo(job, delivery.reviews)
}

/// Whether the lenses have sent a model's work back more than once, with no person watching.
fn may_be_going_in_circles(job: &ChangingJob) -> bool {
    let sender = sender(job).step;
    job.step().actor() == Actor::Ai
        && !job.state.is_sandbox()
        && !job.service.steps[sender].is_by_person()
        && job.state.progress[sender].redos > 1
}

/// The redo in hand, which is on the record, has answered every pending review.
pub fn accept_redo(job: &mut ChangingJob, brought: Vec<Review>) -> Next {
    job.state.pending.clear();
    let round = job.round() - 1;
    keep_brought_reviews(job, brought, round);
    finish_turn(job)
}

/// The redo in hand left the bytes as they were. The steps between have seen those, so the work
/// goes straight to whoever sent it back.
pub fn return_unchanged(job: &mut ChangingJob, why: String) -> Next {
    let sender = sender(job).clone();
    job.state.plan.finish_turn();
    job.state.plan.tell_sender(&sender, why);
    job.state.plan.skip_to(&sender);
    start_turn(job)
}

/// The redo in hand changed the bytes, but nothing that matters. The steps between run again on
/// the new bytes, and then whoever sent the work back is told.
pub fn return_stalled(job: &mut ChangingJob) -> Next {
    let sender = sender(job).clone();
    job.state.plan.finish_turn();
    let why = "the redo made no progress".into();
    job.state.plan.tell_sender(&sender, why);
    start_turn(job)
}

fn sender<'a>(job: &'a ChangingJob) -> &'a Turn {
    let sender = job.state.sent_back_by.as_ref();
    sender.expect("a redo has a sender")
}
