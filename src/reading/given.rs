//! What a packet puts before the person: findings, offers, and what each lens signalled.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::rows::with_rows_left;
use crate::packet::{File, Finding, Offer, Packet, Review, ReviewKind, Severity, Signal, Verdict};
use crate::work::Work;

#[derive(Clone)]
pub struct Lens {
    pub name: String,
    pub signal: Signal,
    /// Why it could not tell.
    pub error: Option<String>,
}

/// The current reviews' findings, then the standing ones, then the offers.
pub struct Given {
    pub findings: Vec<Finding>,
    /// Those that an earlier step passed. Whatever follows them is an offer.
    pub standing: Range<usize>,
}

pub fn given(packet: &Packet, work: &Work) -> Given {
    let mut findings = Vec::new();
    // A person's review repeats the findings that they did not dismiss, under the same ids.
    let mut seen = HashSet::new();
    for finding in packet.current_reviews().flat_map(|review| &review.findings) {
        let is_new = seen.insert(&finding.id);
        if is_new || finding.id.is_empty() {
            findings.push(finding.clone());
        }
    }

    let first_standing = findings.len();
    for finding in standing(packet, work) {
        if !seen.contains(&finding.id) {
            findings.push(finding);
        }
    }
    let standing = first_standing..findings.len();

    let offers = packet.current_reviews().flat_map(|review| &review.offers);
    findings.extend(
        offers
            .filter(|offer| offer.merged.is_none())
            .map(as_finding),
    );
    Given { findings, standing }
}

/// The reviews that are over, oldest first.
pub fn earlier_reviews(packet: &Packet) -> impl DoubleEndedIterator<Item = &Review> {
    let reviews = packet.reviews.iter().enumerate();
    reviews
        .filter(|(index, _)| !packet.current.contains(index))
        .map(|(_, review)| review)
}

/// The work as it was in the last round.
pub fn previous_work(packet: &Packet) -> Work {
    let earlier = |file: &File| {
        let previous = packet.previous.iter().find(|old| old.name == file.name);
        previous.unwrap_or(file).clone()
    };
    let files: Vec<_> = packet.files.iter().map(earlier).collect();
    Work::read(&files)
}

/// The findings that the last review passed, where their text is as it was then.
/// A pass closes a review, but whoever comes next must still see what it left in the work.
fn standing(packet: &Packet, work: &Work) -> Vec<Finding> {
    let last = earlier_reviews(packet).rfind(|review| review.kind == ReviewKind::Adversarial);
    let Some(review) = last.filter(|review| review.verdict == Some(Verdict::Pass)) else {
        return Vec::new();
    };
    let passed = review.findings.iter();
    let passed: Vec<_> = passed
        .filter(|finding| finding.reaches(Severity::Low))
        .collect();
    let work_has_changed = review.digest.as_ref() != Some(&packet.digest);
    if !work_has_changed || passed.is_empty() {
        return passed.into_iter().cloned().collect();
    }
    let previous = previous_work(packet);
    let as_it_stands = |finding: &Finding| {
        if finding.covers.is_some() {
            return with_rows_left(finding, work);
        }
        let text = text_under(finding, work)?;
        // The person who passed it may have written a string that was blank.
        let was_blank = finding.quote().is_none()
            && finding
                .placed
                .as_ref()
                .is_some_and(|placed| placed.end == 0);
        let is_unchanged = Some(text) == text_under(finding, &previous);
        (is_unchanged && (!was_blank || text.is_empty())).then(|| finding.clone())
    };
    passed.into_iter().filter_map(as_it_stands).collect()
}

fn text_under<'a>(finding: &Finding, work: &'a Work) -> Option<&'a str> {
    let spot = work.place(finding.at.as_ref()?)?;
    Some(work.text(spot.position()))
}

/// A person rules on an offer as on a finding.
fn as_finding(offer: &Offer) -> Finding {
    Finding {
        id: offer.id.clone(),
        lens: offer.lens.clone(),
        says: offer.says.clone(),
        suggest: Some(offer.text.clone()),
        severity: Severity::Low,
        ..Finding::default()
    }
}

/// The current reviews' lenses. One that is in several reviews keeps its weightiest signal.
pub fn lenses(packet: &Packet) -> Vec<Lens> {
    let mut lenses: Vec<Lens> = Vec::new();
    let mut indexes = HashMap::new();
    for review in packet.current_reviews() {
        for name in review.lenses.iter().chain(review.signals.keys()) {
            let lens = Lens {
                name: name.clone(),
                signal: review.signal(name),
                error: review.errors.get(name).cloned(),
            };
            let index = *indexes.entry(name).or_insert(lenses.len());
            let Some(known) = lenses.get_mut(index) else {
                lenses.push(lens);
                continue;
            };
            known.signal = known.signal.max(lens.signal);
            known.error = known.error.take().or(lens.error);
        }
    }
    lenses
}
