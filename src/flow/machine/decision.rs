//! Taking a person's verdict: checking it, keeping their review, and what follows.

use super::job::ChangingJob;
use super::making::{Delivery, take_delivery};
use super::persons_review::persons_review;
use super::task::{allowed_verdicts, role};
use super::turns::{finish_turn, send_back, start_effect, start_turn, stop};
use crate::attest::{self, SigningTask};
use crate::flow::change::Next;
use crate::flow::effect::Action;
use crate::flow::state::Origin;
use crate::packet::{
    Decision, DecisionRules, File, Me, Problem, ProblemCode, Review, TaskKind, ValidDecision,
    Verdict,
};
use crate::work;

pub fn take_verdict(job: &mut ChangingJob, by: &Me, decision: &Decision) -> Result<Next, Problem> {
    let ValidDecision { edited_files } = check_decision(job, decision)?;
    let kind = job.step().kind();
    let verdict = decision.verdict;
    if verdict == Verdict::Pass && kind == TaskKind::Make {
        let delivery = Delivery {
            files: edited_files,
            reviews: Vec::new(),
        };
        return Ok(take_delivery(job, delivery));
    }
    if verdict == Verdict::Pass && kind == TaskKind::Attest {
        job.attestation = check_attestation(job, by, decision)?;
    }

    let mut review = persons_review(job, &by.name, decision);
    let mut rechecks = Vec::new();
    if let Some(files) = edited_files {
        let is_replacement = decision.replaces_a_file(job.files());
        let has_changed = job.set_files(files);
        if has_changed && is_replacement {
            rechecks = reviews_owed_to_a_signer(job);
        }
        if has_changed {
            review.edits = decision.edits.clone();
            review.result_digest = Some(job.state.digest.clone());
        }
    }
    let to_merge = review.count_merged_offers();
    let kept = keep_persons_review(job, review);
    // Offers stay pending until they are merged, so that the person can rule again if that fails.
    if to_merge == 0 {
        job.close_current_reviews();
    }
    record_verdict(job, verdict, to_merge);

    Ok(match (verdict, kept) {
        (Verdict::Pass, Some(review)) if to_merge > 0 => {
            start_effect(job, Action::Merge { review })
        }
        (Verdict::Pass, _) if !rechecks.is_empty() => {
            job.state.plan.recheck(rechecks);
            start_turn(job)
        }
        (Verdict::Pass, _) => finish_turn(job),
        (Verdict::Flagged, _) => {
            job.state.pending.extend(kept);
            let maker = job.redo_maker().expect("sending back was allowed");
            send_back(job, maker)
        }
        (Verdict::Rejected, _) => stop(job, &format!("{} rejected it", by.name)),
    })
}

/// The automatic reviews that a signer who is ahead would rely on, and that will not run again by
/// themselves. After an affirmative task there are none: an adversarial review must follow it.
fn reviews_owed_to_a_signer(job: &ChangingJob) -> Vec<usize> {
    let steps = &job.service.steps;
    let planned: Vec<_> = job
        .state
        .plan
        .turns()
        .iter()
        .map(|turn| turn.step)
        .collect();
    let is_signed_later = planned
        .iter()
        .any(|&step| steps[step].kind() == TaskKind::Attest);
    if !is_signed_later || job.step().kind() != TaskKind::Adversarial {
        return Vec::new();
    }
    let is_owed = |&step: &usize| {
        steps[step].kind() == TaskKind::Adversarial
            && !steps[step].is_by_person()
            && job.state.progress[step].runs > 0
            && !planned.contains(&step)
    };
    (0..steps.len()).filter(is_owed).collect()
}

/// Runs the rules of `Packet::check`, and holds the edited files to an order's limits.
fn check_decision(job: &ChangingJob, decision: &Decision) -> Result<ValidDecision, Problem> {
    let step = job.step();
    let rules = DecisionRules {
        kind: step.kind(),
        digest: &job.state.digest,
        verdicts: &allowed_verdicts(job),
        editable: step.is_editable(),
        checklist: &step.checklist,
        output: step.output.as_deref(),
        files: job.files(),
        reviews: job.stored.reviews,
        current: &job.current(),
    };
    let valid = rules.check(decision).map_err(|mut problem| {
        // A packet lists the verdicts that it takes, but only the job knows why one is missing.
        let is_about_sending_back =
            problem.code == ProblemCode::VerdictNotAllowed && decision.verdict == Verdict::Flagged;
        if is_about_sending_back && job.redo_maker().is_err() {
            problem.detail.insert_str(0, "no redo can run, so ");
        }
        problem
    })?;
    if let Some(files) = &valid.edited_files {
        work::check_files(files)?;
        work::check_replacements(job.files(), files)?;
    }
    Ok(valid)
}

/// Gives the attestation's files, by their paths in the export.
fn check_attestation(
    job: &ChangingJob,
    by: &Me,
    decision: &Decision,
) -> Result<Vec<File>, Problem> {
    let Some(attestation) = &decision.attestation else {
        let detail = "a pass at this step is a signature; send it as `attestation`";
        return Err(Problem::new(ProblemCode::AttestationMissing, detail));
    };
    let step = job.step();
    let paths = job.state.review_paths().into_iter();
    let hashes = job.stored.review_hashes.iter().cloned();
    let task = SigningTask {
        job: job.stored.job,
        step: &step.name,
        role: role(job),
        sentence: step.attest.as_deref().unwrap_or_default(),
        checklist: &step.checklist,
        digest: &job.state.digest,
        files: job.files(),
        review_hashes: &paths.zip(hashes).collect(),
    };
    attest::accept(attestation, &task, by)
}

/// Gives the review's index, unless it is not kept: a bare signature or checklist adds nothing to
/// the reviews that it covers.
fn keep_persons_review(job: &mut ChangingJob, review: Review) -> Option<usize> {
    let says_nothing =
        review.note.is_none() && review.findings.is_empty() && review.rulings.is_empty();
    if says_nothing && review.verdict == Some(Verdict::Pass) && !job.step().is_editable() {
        return None;
    }
    let lists_dismissals = review.dismissed.is_some();
    let index = job.keep_review(review, job.step().name.clone(), Origin::Person);
    if lists_dismissals {
        job.state.dismissals_in = Some(index);
    }
    Some(index)
}

fn record_verdict(job: &mut ChangingJob, verdict: Verdict, merged_offers: usize) {
    let kind = job.step().kind();
    let turn = job.record_turn(Some(verdict));
    if kind == TaskKind::Affirmative && verdict == Verdict::Pass {
        turn.merged_offers = Some(merged_offers);
    }
    if kind == TaskKind::Adversarial {
        job.state.passed = job.passed_by(verdict);
        job.progress_mut().passed = job.passed_by(verdict);
    }
}
