//! Completing a review: its findings' ids and places, its lenses, their signals, and its verdict.

use foldhash::{HashMap, HashSet};

use super::Work;
use crate::packet::{Finding, FindingId, Review, Severity, Verdict};

/// The lens of a finding that names none.
const GENERAL: &str = "general";

/// Findings keep the ids that they have, and the others are numbered from `next_id`. A person's verdict stands.
pub fn settle(review: &mut Review, work: &Work, bar: Severity, next_id: &mut usize) {
    number(review.findings.iter_mut(), next_id);
    for finding in &mut review.findings {
        if finding.lens.trim().is_empty() {
            finding.lens = GENERAL.into();
        }
        finding.placed = finding
            .at
            .as_ref()
            .and_then(|at| work.place(at))
            .map(|spot| work.placed(spot));
    }
    signal(review, bar);
    let doubted = review.signals.values().any(|&signal| signal != Some(false));
    review.verdict = match review.verdict {
        Some(verdict) if review.by.is_some() || verdict == Verdict::Rejected => Some(verdict),
        Some(Verdict::Flagged) if review.findings.is_empty() => Some(Verdict::Flagged),
        _ => Some(if doubted {
            Verdict::Flagged
        } else {
            Verdict::Pass
        }),
    };
}

/// Settles the reviews that came with an order or a round, and gives the number of the next finding's id.
pub fn settle_all(
    reviews: &mut [Review],
    work: &Work,
    bar: Severity,
    first_finding: usize,
) -> usize {
    for finding in reviews.iter_mut().flat_map(|review| &mut review.findings) {
        // An earlier round may have used any id but those from `first_finding` on.
        if first_finding > 1 && number_of(&finding.id).is_none_or(|number| number < first_finding) {
            finding.id = FindingId::default();
        }
    }
    let mut next_id = first_finding.max(1);
    number(
        reviews.iter_mut().flat_map(|review| &mut review.findings),
        &mut next_id,
    );
    for review in reviews {
        settle(review, work, bar, &mut next_id);
    }
    next_id
}

/// The N of `fN`.
fn number_of(id: &str) -> Option<usize> {
    id.strip_prefix('f')?
        .parse::<u32>()
        .ok()
        .map(|number| number as usize)
}

/// Gives an id to each finding that has none, or has an earlier one's.
fn number<'a>(findings: impl Iterator<Item = &'a mut Finding>, next_id: &mut usize) {
    let (mut taken, mut unnamed) = (HashSet::default(), Vec::new());
    for finding in findings {
        if finding.id.is_empty() || !taken.insert(finding.id.clone()) {
            unnamed.push(finding);
        } else if let Some(number) = number_of(&finding.id) {
            *next_id = (*next_id).max(number + 1);
        }
    }
    for finding in unnamed {
        finding.id = format!("f{next_id}").into();
        *next_id += 1;
    }
}

fn signal(review: &mut Review, bar: Severity) {
    let mut reached = HashMap::<&str, bool>::default();
    for finding in &review.findings {
        *reached.entry(&finding.lens).or_default() |= finding.reaches(bar);
    }
    let named = review
        .lenses
        .iter()
        .chain(review.findings.iter().map(|finding| &finding.lens));
    let mut seen = HashSet::default();
    let named = named
        .chain(review.signals.keys())
        .chain(review.errors.keys())
        .filter(|lens| seen.insert(*lens));
    review.lenses = named.cloned().collect();
    for lens in &review.lenses {
        let doubt = match (reached.get(lens.as_str()), review.signals.get(lens)) {
            (Some(true), _) => {
                review.signals.insert(lens.clone(), Some(true));
                continue;
            }
            (None, Some(Some(true))) if review.by.is_none() => {
                Some("it signalled a problem, but gave no finding")
            }
            (_, Some(None)) => Some("it could not tell, and did not say why"),
            _ => None,
        };
        if let Some(why) = doubt {
            review
                .errors
                .entry(lens.clone())
                .or_insert_with(|| why.into());
        }
        review.signals.insert(
            lens.clone(),
            (!review.errors.contains_key(lens)).then_some(false),
        );
    }
}
