//! The review that is made of a person's decision.

use std::collections::HashSet;

use super::job::ChangingJob;
use super::task::role;
use crate::packet::{Decision, Finding, Offer, Review, Ruling, TaskKind, Verdict};
use crate::work::{self, FindingKeys, Work};

/// The findings that the person did not dismiss, and then their own.
/// It is about the bytes from before their edits. `by` is their name.
pub fn persons_review(job: &mut ChangingJob, by: &str, decision: &Decision) -> Review {
    let own = own_findings(job, decision);
    let current = job.current_reviews();
    let given = current.iter().flat_map(|review| &review.findings);
    let (dismissed, upheld): (Vec<_>, Vec<_>) =
        given.partition(|finding| decision.dismisses(finding));
    let upheld = upheld
        .into_iter()
        .map(|finding| as_ruled(finding, decision));
    let looked = lenses_that_looked(&current);
    let mut review = Review {
        findings: upheld.chain(own).collect(),
        offers: ruled_offers(job, &current, decision),
        lenses: looked.clone(),
        verdict: Some(decision.verdict),
        by: Some(by.into()),
        note: decision.written_note().map(Into::into),
        rulings: decision.rulings.clone(),
        ..Review::default()
    };
    job.stamp(&mut review);

    let may_be_reviewed_again =
        decision.verdict == Verdict::Flagged || job.state.plan.turns().len() > 1;
    let has_dismissals = !dismissed.is_empty() || job.state.dismissals_in.is_some();
    let lists_dismissals = may_be_reviewed_again && has_dismissals;
    let has_places = review.findings.iter().any(|finding| finding.at.is_some());
    // Reading the files is the slow part of a verdict, so it is done only where it is needed.
    let work = if lists_dismissals || has_places {
        Work::read(job.files())
    } else {
        Work::default()
    };
    // A finding that is in two of the current reviews needs a second id, within this review alone.
    let mut next_finding = job.state.next_finding;
    work::settle(&mut review, &work, job.bar(), &mut next_finding);
    // A lens that a small finding merely names has not passed the work.
    let looked: HashSet<_> = looked.into_iter().collect();
    let is_earned =
        |lens: &String, signal: &mut Option<bool>| *signal == Some(true) || looked.contains(lens);
    review.signals.retain(is_earned);
    if lists_dismissals {
        let mut keys = FindingKeys::new(&work, &job.state.digest);
        let mut dismissals = job.dismissals();
        dismissals.update(&dismissed, &review.findings, &mut keys);
        review.dismissed = Some(dismissals.into_list());
    }
    review
}

/// The lenses that saw all of the work. One that could not tell is left out: the person has looked
/// in its place, and their review must not say that the lens did.
fn lenses_that_looked(reviews: &[&Review]) -> Vec<String> {
    let mut names = Vec::new();
    for review in reviews {
        let has_looked = |lens: &&String| {
            let has_signal = review.signals.get(*lens).is_some_and(Option::is_some);
            has_signal && !review.errors.contains_key(*lens)
        };
        names.extend(review.lenses.iter().filter(has_looked).cloned());
    }
    names
}

/// Each gets one of the job's ids, and the person's role as its lens if it names none.
fn own_findings(job: &mut ChangingJob, decision: &Decision) -> Vec<Finding> {
    let mut findings = Vec::new();
    for finding in &decision.findings {
        let mut finding = as_ruled(finding, decision);
        finding.id = job.state.new_finding_id();
        if finding.lens.is_empty() {
            finding.lens = role(job).into();
        }
        findings.push(finding);
    }
    findings
}

/// A finding that stands, at the place that the person moved it to if they did.
fn as_ruled(finding: &Finding, decision: &Decision) -> Finding {
    let mut finding = finding.clone();
    finding.dismissed_earlier = false;
    if let Some(place) = decision.moved.get(&finding.id) {
        finding.at = Some(place.clone());
        finding.runners_up.clear();
        finding.covers = None;
    }
    finding
}

/// The offers that are not yet in the work. A pass at an affirmative task merges the confirmed.
fn ruled_offers(job: &ChangingJob, current: &[&Review], decision: &Decision) -> Vec<Offer> {
    let merges = decision.verdict == Verdict::Pass && job.step().kind() == TaskKind::Affirmative;
    let rule = |offer: &Offer| {
        let is_confirmed = decision.rulings.get(&offer.id) == Some(&Ruling::Confirmed);
        Offer {
            merged: Some(merges && is_confirmed),
            ..offer.clone()
        }
    };
    let offers = current.iter().flat_map(|review| &review.offers);
    let unmerged = offers.filter(|offer| offer.merged != Some(true));
    unmerged.map(rule).collect()
}
