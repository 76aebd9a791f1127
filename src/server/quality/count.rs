//! What a review, a verdict or a first look adds to the lenses' counters.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::marks::Marks;
use crate::flow::Origin;
use crate::packet::{Decision, Finding, FirstLook, Review, ReviewKind, Ruling};
use crate::server::records::job::{Contents, JobBody};
use crate::server::records::tally::{Counter, Tally, TallyKey};
use crate::server::records::task::OpenTask;
use crate::server::units::billionths;
use crate::work::Work;

const LONGEST_NAME_CHARACTERS: usize = 200;
/// A cost that claims to be higher is cut to this, so that no sum overflows.
const HIGHEST_COST_USD: f64 = 1e6;

/// What the job's review at `index` adds.
pub fn of_review(job: &JobBody, index: usize, review: &Review) -> Vec<Tally> {
    let Some(source) = LensReview::new(job, index, review) else {
        return Vec::new();
    };
    let mut counts = Counts::default();
    if review.kind == ReviewKind::Adversarial {
        for (lens, signal) in &review.signals {
            counts.add_one_if(signal.is_some(), source, lens, Counter::Completed);
            counts.add_one_if(*signal == Some(true), source, lens, Counter::Flagged);
        }
    }
    if source.is_trusted {
        for (lens, usd) in &review.costs {
            let cost = billionths(usd.clamp(0.0, HIGHEST_COST_USD));
            counts.add(source, lens, Counter::Cost, cost);
        }
    }
    counts.into_tallies(job)
}

/// What a verdict on `task` adds. A finding counts only at the first ruling on it.
pub fn of_decision(
    job: &JobBody,
    task: &OpenTask,
    contents: &Contents,
    decision: &Decision,
) -> Vec<Tally> {
    let reviews = &contents.reviews;
    let mut ruled_before = HashSet::new();
    for (index, review) in reviews.iter().enumerate() {
        if job.state.origin(index) == Origin::Person {
            ruled_before.extend(review.rulings.keys());
        }
    }

    let mut counts = Counts::default();
    for source in LensReview::among(job, reviews, 0..reviews.len()) {
        for finding in source.findings_not_dismissed_earlier() {
            if !ruled_before.contains(&finding.id)
                && let Some(&ruling) = decision.rulings.get(&finding.id)
            {
                counts.add(source, &finding.lens, Counter::Ruled, 1);
                counts.add_one_if(
                    ruling == Ruling::Confirmed,
                    source,
                    &finding.lens,
                    Counter::Confirmed,
                );
            }
        }
    }

    let current = LensReview::among(job, reviews, task.packet.current.iter().copied());
    // Reading the work is slow, and most verdicts bring no finding of their own.
    if !decision.findings.is_empty() && !current.is_empty() {
        let work = Work::read(&contents.files);
        counts.add_misses(Counter::Misses, &current, &decision.findings, &work);
    }
    counts.into_tallies(job)
}

/// What a first look at `task` adds.
pub fn of_first_look(
    job: &JobBody,
    task: &OpenTask,
    contents: &Contents,
    look: &FirstLook,
) -> Vec<Tally> {
    let current = LensReview::among(job, &contents.reviews, task.packet.current.iter().copied());
    let work = Work::read(&contents.files);
    let own_findings: Vec<_> = look.findings.iter().collect();
    let own_marks = Marks::new(&own_findings, &work);

    let mut counts = Counts::default();
    for &source in &current {
        for finding in source.findings_not_dismissed_earlier() {
            counts.add(source, &finding.lens, Counter::BlindFindings, 1);
            counts.add_one_if(
                own_marks.include(finding),
                source,
                &finding.lens,
                Counter::BlindAgreed,
            );
        }
    }
    counts.add_misses(Counter::BlindMisses, &current, &look.findings, &work);
    counts.into_tallies(job)
}

/// A review that lenses made, here or before the order. It is neither a person's nor the sandbox's.
#[derive(Clone, Copy)]
struct LensReview<'a> {
    review: &'a Review,
    /// Whether its versions and costs are believed. At a shared service, a submitter could pass off their own lens as a
    /// version of the service's.
    is_trusted: bool,
}

impl<'a> LensReview<'a> {
    fn new(job: &JobBody, index: usize, review: &'a Review) -> Option<Self> {
        let origin = job.state.origin(index);
        if origin == Origin::Person || review.by.is_some() || review.simulated {
            return None;
        }
        Some(Self {
            review,
            is_trusted: origin == Origin::Lenses || job.embedded,
        })
    }

    /// Those of the job's `reviews`, at `indexes`, that lenses made.
    fn among(
        job: &JobBody,
        reviews: &'a [Review],
        indexes: impl Iterator<Item = usize>,
    ) -> Vec<Self> {
        indexes
            .filter_map(|index| Self::new(job, index, reviews.get(index)?))
            .collect()
    }

    /// Reports give an unknown version as empty text.
    fn version_of(self, lens: &str) -> &'a str {
        match self.review.versions.get(lens) {
            Some(version) if self.is_trusted => version,
            _ => "",
        }
    }

    fn findings_not_dismissed_earlier(self) -> impl Iterator<Item = &'a Finding> {
        self.review
            .findings
            .iter()
            .filter(|finding| !finding.dismissed_earlier)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CountKey<'a> {
    lens: &'a str,
    version: &'a str,
    counter: Counter,
}

/// The sums of what one change adds.
#[derive(Default)]
struct Counts<'a> {
    amounts: BTreeMap<CountKey<'a>, i64>,
}

impl<'a> Counts<'a> {
    fn add(&mut self, source: LensReview<'a>, lens: &'a str, counter: Counter, amount: i64) {
        if amount != 0 {
            let version = source.version_of(lens);
            *self
                .amounts
                .entry(CountKey {
                    lens,
                    version,
                    counter,
                })
                .or_default() += amount;
        }
    }

    fn add_one_if(
        &mut self,
        condition: bool,
        source: LensReview<'a>,
        lens: &'a str,
        counter: Counter,
    ) {
        self.add(source, lens, counter, i64::from(condition));
    }

    /// Counts each of a person's findings whose lens saw all of the work, and found nothing at that place.
    fn add_misses(
        &mut self,
        counter: Counter,
        reviews: &[LensReview<'a>],
        own: &'a [Finding],
        work: &Work,
    ) {
        // Each lens that could tell, with the first review in which it could, and what it found from then on.
        let mut completed: HashMap<&str, (LensReview, Vec<&Finding>)> = HashMap::new();
        for &source in reviews {
            for (lens, signal) in &source.review.signals {
                if signal.is_some() {
                    completed.entry(lens).or_insert((source, Vec::new()));
                }
            }
            for finding in &source.review.findings {
                if let Some((_, found)) = completed.get_mut(finding.lens.as_str()) {
                    found.push(finding);
                }
            }
        }
        let marks_by_lens: HashMap<_, _> = completed
            .into_iter()
            .map(|(lens, (source, found))| (lens, (source, Marks::new(&found, work))))
            .collect();
        for finding in own {
            if let Some((source, marks)) = marks_by_lens.get(finding.lens.as_str()) {
                self.add_one_if(!marks.include(finding), *source, &finding.lens, counter);
            }
        }
    }

    /// A sandbox job counts for nothing.
    fn into_tallies(self, job: &JobBody) -> Vec<Tally> {
        if job.state.is_sandbox() {
            return Vec::new();
        }
        let week = this_week();
        let tallies = self.amounts.into_iter().map(|(key, amount)| Tally {
            key: TallyKey {
                lens: storable_name(key.lens),
                version: storable_name(key.version),
                week: week.clone(),
                counter: key.counter.name().into(),
            },
            amount,
        });
        tallies.collect()
    }
}

/// The date of this week's Monday.
pub fn this_week() -> String {
    monday_of(Timestamp::now()).to_string()
}

/// The day on which the week of `time` began, in UTC.
fn monday_of(time: Timestamp) -> Date {
    let day = TimeZone::UTC.to_datetime(time).date();
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

/// Names come from outside and become part of a key, in which PostgreSQL takes no NUL and no long text.
fn storable_name(name: &str) -> String {
    let characters = name.chars().filter(|&character| character != '\0');
    characters.take(LONGEST_NAME_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_runs_from_monday_to_sunday_in_utc() {
        let monday = |time: &str| monday_of(time.parse().unwrap()).to_string();
        assert_eq!(monday("2027-03-01T00:00:00Z"), "2027-03-01");
        assert_eq!(monday("2027-03-07T23:59:59Z"), "2027-03-01");
        assert_eq!(monday("2027-03-01T00:30:00+01:00"), "2027-02-22");
    }

    #[test]
    fn a_name_loses_its_nuls_and_is_cut_between_characters() {
        assert_eq!(storable_name("to\0ne"), "tone");
        assert_eq!(storable_name(&"語".repeat(300)), "語".repeat(200));
    }
}
