//! Keeping the lenses' reviews, and acting on them.

use super::job::{ChangingJob, NoRedo};
use super::task::open_task;
use super::turns::{exhaust_review, finish_turn, send_back};
use crate::flow::change::Next;
use crate::flow::state::Origin;
use crate::flow::step::Step;
use crate::packet::{
    File, Review, Severity, TaskKind, Verdict, first_and_more, unchecked_files, work_names,
};

const COULD_NOT_TELL: &str = "a lens could not tell";
const OBJECTED: &str = "a review that came with it did not pass it";

/// What a set of adversarial reviews comes to.
#[derive(Debug, PartialEq, Eq)]
enum Judgement {
    Passed,
    /// The lenses were chosen for the work, and none checked these files. No redo can cure that.
    Unchecked(String),
    /// A lens could not tell. This is its name, with its reason.
    Doubted(String),
    /// A model saw a problem, and could not say where. A person does better with that than a maker.
    FlaggedWithNoPlace,
    Flagged,
    /// No finding reaches the bar, but a review withholds its pass all the same.
    Objected,
}

impl Judgement {
    fn of(reviews: &[&Review], bar: Severity) -> Self {
        if let Some(doubt) = reviews.iter().find_map(|review| first_doubt(review)) {
            return Self::Doubted(doubt);
        }
        let findings = reviews.iter().flat_map(|review| &review.findings);
        let flagging: Vec<_> = findings.filter(|finding| finding.reaches(bar)).collect();
        let mut by_models = flagging
            .iter()
            .filter(|finding| finding.probability.is_some());
        if by_models.any(|finding| finding.at.is_none()) {
            Self::FlaggedWithNoPlace
        } else if !flagging.is_empty() {
            Self::Flagged
        } else if reviews.iter().any(|review| review.objects_outright(bar)) {
            Self::Objected
        } else {
            Self::Passed
        }
    }

    fn verdict(&self) -> Verdict {
        match self {
            Self::Passed => Verdict::Pass,
            Self::Unchecked(_)
            | Self::Doubted(_)
            | Self::FlaggedWithNoPlace
            | Self::Flagged
            | Self::Objected => Verdict::Flagged,
        }
    }
}

/// The first lens that could not tell, and its reason.
fn first_doubt(review: &Review) -> Option<String> {
    let (lens, _) = review.signals.iter().find(|(_, signal)| signal.is_none())?;
    Some(match review.errors.get(lens) {
        Some(why) => format!("{lens}: {why}"),
        None => lens.clone(),
    })
}

/// Where the lenses were chosen for the work, names the work files that none of them checked.
/// Only the step's own `review` is believed. One that failed altogether has its doubt to tell.
fn unchecked_work(job: &ChangingJob, review: &Review) -> Option<String> {
    let has_failed = review.checked.is_none() && first_doubt(review).is_some();
    if !job.step().builtin || has_failed {
        return None;
    }
    first_and_more(&unchecked_files(work_names(job.files()), [review]))
}

/// A review in which none of the step's lenses could tell, for this reason.
pub fn failed_review(step: &Step, why: &str) -> Review {
    let lenses = if step.builtin {
        vec!["built-in".into()]
    } else {
        step.lens_names()
    };
    let mut review = Review::default();
    for lens in lenses {
        review.signals.insert(lens.clone(), None);
        review.errors.insert(lens.clone(), why.into());
        review.lenses.push(lens);
    }
    review
}

/// Acts on an automatic adversarial review, together with those that came with the work.
pub fn judge_adversarial(job: &mut ChangingJob, mut review: Review) -> Next {
    if review.signals.is_empty() {
        review = Review {
            findings: review.findings,
            ..failed_review(job.step(), "no lens suits these files")
        };
    }
    job.carry_dismissals(std::slice::from_mut(&mut review), job.bar());
    if job.turn().rechecks {
        return judge_replacement(job, review);
    }
    let mut judged = pending_brought_reviews(job);
    judged.push(&review);
    let judgement = match unchecked_work(job, &review) {
        Some(files) => Judgement::Unchecked(files),
        None => Judgement::of(&judged, job.bar()),
    };
    let doubt = first_doubt(&review);

    let verdict = judgement.verdict();
    review.verdict = Some(verdict);
    let index = keep_lenses_review(job, review, job.step().name.clone());
    job.state.pending.push(index);
    job.record_turn(Some(verdict));
    job.state.passed = job.passed_by(verdict);
    act_on(job, judgement, doubt.as_deref())
}

/// They are judged whatever kind they claim to be, so that no objection is passed over.
fn pending_brought_reviews<'a>(job: &'a ChangingJob) -> Vec<&'a Review> {
    let pending = job.state.pending.iter().copied();
    let brought = pending.filter(|&index| job.state.origin(index) == Origin::Order);
    brought.map(|index| job.review(index)).collect()
}

/// Acts on the lenses' second look, at files that a person put in place of those that they saw.
/// That person's pass stands, so a fault goes back to them, and never to a maker who would write
/// over their file. Whoever comes next sees the review in any case.
fn judge_replacement(job: &mut ChangingJob, mut review: Review) -> Next {
    let bar = job.bar();
    let has_faults = review.findings.iter().any(|finding| finding.reaches(bar));
    let verdict = Judgement::of(&[&review], bar).verdict();
    review.verdict = Some(verdict);
    let index = keep_lenses_review(job, review, job.step().name.clone());
    job.state.pending.push(index);
    job.record_turn(Some(verdict));
    if has_faults {
        let why = "the lenses flagged a file that was replaced".into();
        job.state.plan.tell_replacer(why);
    }
    finish_turn(job)
}

/// `own_doubt` is that of the step's own lenses, which may say why they checked nothing.
fn act_on(job: &mut ChangingJob, judgement: Judgement, own_doubt: Option<&str>) -> Next {
    let is_audited = job
        .step()
        .audit
        .is_some_and(|share| job.stored.dice < share);
    let has_stand_in = job.service.has_stand_in(job.turn().step);
    match judgement {
        Judgement::Passed if is_audited => exhaust_review(job, "it was picked for an audit", None),
        Judgement::Passed => finish_turn(job),
        Judgement::Unchecked(files) => {
            exhaust_review(job, &format!("no lens checked {files}"), own_doubt)
        }
        Judgement::Objected if job.redo_maker() == Err(NoRedo::NotAllowed) => {
            exhaust_review(job, OBJECTED, None)
        }
        Judgement::Doubted(doubt) => exhaust_review(job, COULD_NOT_TELL, Some(&doubt)),
        Judgement::FlaggedWithNoPlace if has_stand_in => {
            exhaust_review(job, "a lens saw a problem that it could not place", None)
        }
        Judgement::FlaggedWithNoPlace | Judgement::Flagged | Judgement::Objected => {
            match job.redo_maker() {
                Ok(maker) => send_back(job, maker),
                Err(no_redo) => exhaust_review(job, no_redo.why(), None),
            }
        }
    }
}

/// Acts on an automatic affirmative review. `merged` is all of the files, with its offers in them.
pub fn judge_affirmative(
    job: &mut ChangingJob,
    mut review: Review,
    merged: Option<Vec<File>>,
) -> Next {
    let doubt = first_doubt(&review);
    let verdict = match doubt {
        Some(_) => Verdict::Flagged,
        None => Verdict::Pass,
    };
    review.verdict = Some(verdict);
    let merged_offers = review.count_merged_offers();
    let index = keep_lenses_review(job, review, job.step().name.clone());
    job.record_turn(Some(verdict)).merged_offers = Some(merged_offers);
    if let Some(files) = merged {
        let has_changed = job.set_files(files);
        if has_changed {
            let kept = job.new_reviews.last_mut().expect("it was just kept");
            kept.result_digest = Some(job.state.digest.clone());
        }
    }
    if let Some(doubt) = doubt {
        job.state.pending.push(index);
        return exhaust_review(job, COULD_NOT_TELL, Some(&doubt));
    }
    let brought = Judgement::of(&pending_brought_reviews(job), job.bar());
    if brought != Judgement::Passed && !is_judged_later(job) {
        return exhaust_review(job, OBJECTED, None);
    }
    finish_turn(job)
}

/// Whether a later step will weigh the reviews that came with the work.
fn is_judged_later(job: &ChangingJob) -> bool {
    let ahead = job.state.plan.turns().iter().skip(1);
    let mut steps = ahead.map(|turn| &job.service.steps[turn.step]);
    steps.any(|step| step.kind() == TaskKind::Adversarial || step.is_by_person())
}

/// Puts the lenses' offers before the person whose turn it is.
pub fn take_offers(job: &mut ChangingJob, mut review: Review) -> Next {
    review.verdict = None;
    let index = keep_lenses_review(job, review, format!("{}.offers", job.step().name));
    job.state.pending.push(index);
    open_task(job)
}

/// Keeps a review under its `name` in the export, and gives its index. It supersedes the last
/// round of the same lenses and what a person said about that, so those are no longer pending.
fn keep_lenses_review(job: &mut ChangingJob, mut review: Review, name: String) -> usize {
    job.stamp(&mut review);
    for finding in &mut review.findings {
        finding.id = job.state.new_finding_id();
    }
    job.state.pending.retain(|&index| {
        let label = &job.state.reviews[index];
        label.name != name && label.origin != Origin::Person
    });
    job.keep_review(review, name, Origin::Lenses)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn judgement(reviews: Value) -> Judgement {
        let reviews: Vec<Review> = serde_json::from_value(reviews).unwrap();
        Judgement::of(&reviews.iter().collect::<Vec<_>>(), Severity::Medium)
    }

    #[test]
    fn findings_are_held_against_the_bar_and_an_objection_needs_none() {
        let low = json!({"says": "x", "severity": "low"});
        let below = json!([{"findings": [low], "verdict": "pass"}]);
        assert_eq!(judgement(below), Judgement::Passed);
        let reaching = json!([{"findings": [{"says": "x"}], "verdict": "pass"}]);
        assert_eq!(judgement(reaching), Judgement::Flagged);
        for verdict in ["flagged", "rejected"] {
            let outright = json!([{"findings": [low], "verdict": verdict}]);
            assert_eq!(judgement(outright), Judgement::Objected);
        }
    }

    #[test]
    fn doubt_in_any_review_outweighs_every_finding() {
        let unplaced = json!({"findings": [{"says": "x", "probability": 0.9}]});
        assert_eq!(judgement(json!([unplaced])), Judgement::FlaggedWithNoPlace);
        let unsure = json!({"findings": [], "signals": {"l": null}, "errors": {"l": "timed out"}});
        let doubted = Judgement::Doubted("l: timed out".into());
        assert_eq!(judgement(json!([unplaced, unsure])), doubted);
    }
}
