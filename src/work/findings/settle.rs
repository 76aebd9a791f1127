//! Completing a review: its findings' ids and places, its lenses, their signals, and its verdict.

use foldhash::{HashMap, HashSet};

use crate::packet::{Finding, FindingId, Review, Severity, Verdict};
use crate::work::model::Work;

/// The lens of a finding that names none.
const GENERAL: &str = "general";

/// Completes one review. Findings keep the ids that they have, and the others are numbered from
/// `next_id`. A person's verdict stands.
pub fn settle(review: &mut Review, work: &Work, bar: Severity, next_id: &mut usize) {
    give_ids(review.findings.iter_mut(), next_id);
    for finding in &mut review.findings {
        if finding.lens.trim().is_empty() {
            finding.lens = GENERAL.into();
        }
        let spot = finding.at.as_ref().and_then(|at| work.place(at));
        finding.placed = spot.map(|spot| work.placed(spot));
        let segments = spot.map_or(0, |spot| work.documents[spot.document].len());
        finding.covers.take_if(|covers| !covers.fits(segments));
    }
    review.lenses = every_lens(review);
    set_signals(review, bar);
    review.verdict = Some(verdict(review, bar));
}

/// Settles the reviews that came with an order or a round, and gives the number of the next finding's id.
pub fn settle_all(
    reviews: &mut [Review],
    work: &Work,
    bar: Severity,
    first_finding: usize,
) -> usize {
    if first_finding > 1 {
        // An earlier round may have used any id but those from `first_finding` on.
        for finding in findings_of(reviews) {
            if number_of(&finding.id).is_none_or(|number| number < first_finding) {
                finding.id = FindingId::default();
            }
        }
    }
    let mut next_id = first_finding.max(1);
    give_ids(findings_of(reviews), &mut next_id);
    for review in reviews {
        settle(review, work, bar, &mut next_id);
    }
    next_id
}

fn findings_of(reviews: &mut [Review]) -> impl Iterator<Item = &mut Finding> {
    reviews.iter_mut().flat_map(|review| &mut review.findings)
}

/// The 12 of `f12`.
fn number_of(id: &FindingId) -> Option<usize> {
    let number: u32 = id.as_str().strip_prefix('f')?.parse().ok()?;
    Some(number as usize)
}

/// Gives an id to each finding that has none, or has an earlier one's.
fn give_ids<'a>(findings: impl Iterator<Item = &'a mut Finding>, next_id: &mut usize) {
    let mut taken = HashSet::default();
    let mut unnamed = Vec::new();
    for finding in findings {
        if finding.id.as_str().is_empty() || taken.contains(&finding.id) {
            unnamed.push(finding);
            continue;
        }
        taken.insert(finding.id.clone());
        if let Some(number) = number_of(&finding.id) {
            *next_id = (*next_id).max(number + 1);
        }
    }
    for finding in unnamed {
        finding.id = FindingId::from(format!("f{next_id}"));
        *next_id += 1;
    }
}

/// Each lens that the review mentions anywhere, once, in the order of first mention.
fn every_lens(review: &Review) -> Vec<String> {
    let of_findings = review.findings.iter().map(|finding| &finding.lens);
    let mentioned = review
        .lenses
        .iter()
        .chain(of_findings)
        .chain(review.signals.keys())
        .chain(review.errors.keys());
    let mut seen = HashSet::default();
    mentioned
        .filter(|lens| seen.insert(*lens))
        .cloned()
        .collect()
}

/// A lens signals true if one of its findings reaches the bar. Otherwise it signals false, unless
/// it failed or contradicts itself: then it has no signal, and an error says why.
fn set_signals(review: &mut Review, bar: Severity) {
    let mut reaches_bar = HashMap::<&str, bool>::default();
    for finding in &review.findings {
        *reaches_bar.entry(&finding.lens).or_default() |= finding.reaches(bar);
    }
    for lens in &review.lenses {
        if reaches_bar.get(lens.as_str()) == Some(&true) {
            review.signals.insert(lens.clone(), Some(true));
            continue;
        }
        let has_findings = reaches_bar.contains_key(lens.as_str());
        let doubt = match review.signals.get(lens) {
            Some(Some(true)) if !has_findings && review.by.is_none() => {
                Some("it signalled a problem, but gave no finding")
            }
            Some(None) => Some("it could not tell, and did not say why"),
            _ => None,
        };
        if let Some(why) = doubt {
            review
                .errors
                .entry(lens.clone())
                .or_insert_with(|| why.into());
        }
        let signal = if review.errors.contains_key(lens) {
            None
        } else {
            Some(false)
        };
        review.signals.insert(lens.clone(), signal);
    }
}

/// A stated verdict stands if it is a person's, a rejection, or a flag that no findings could
/// explain. Otherwise the signals decide.
fn verdict(review: &Review, bar: Severity) -> Verdict {
    let all_clear = review.signals.values().all(|&signal| signal == Some(false));
    match review.verdict {
        Some(verdict) if review.by.is_some() || review.objects_outright(bar) => verdict,
        _ if all_clear => Verdict::Pass,
        _ => Verdict::Flagged,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_ids_follow_the_highest_that_was_given() {
        let mut findings = ["", "f7", "own", "f7"].map(|id| Finding {
            id: id.into(),
            ..Finding::default()
        });
        let mut next_id = 1;
        give_ids(findings.iter_mut(), &mut next_id);
        assert_eq!(
            findings.map(|finding| finding.id),
            ["f8", "f7", "own", "f9"]
        );
        assert_eq!(next_id, 10);
    }

    #[test]
    fn a_slight_finding_does_not_explain_a_stated_flag_away() {
        let verdict_with = |severity| {
            let finding = Finding {
                severity,
                ..Finding::default()
            };
            let mut review = Review {
                verdict: Some(Verdict::Flagged),
                findings: vec![finding],
                ..Review::default()
            };
            settle(&mut review, &Work::default(), Severity::High, &mut 1);
            review.verdict
        };
        assert_eq!(verdict_with(Severity::Low), Some(Verdict::Flagged));
        assert_eq!(verdict_with(Severity::Medium), Some(Verdict::Pass));
    }

    #[test]
    fn a_signal_with_no_finding_is_not_a_pass() {
        let mut review = Review::default();
        review.signals.insert("tone".into(), Some(true));
        settle(&mut review, &Work::default(), Severity::Medium, &mut 1);
        assert_eq!(review.signals["tone"], None);
        assert_eq!(review.verdict, Some(Verdict::Flagged));
    }
}
