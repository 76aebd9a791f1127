//! How good each lens is, kept as counters that each commit adds to, so that a report reads no job.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::ToSpan;
use serde::{Deserialize, Serialize};

use super::job::{Body, Contents};
use super::store::{Tx, Value, billionths, dollars};
use super::{App, Result};
use crate::flow::Origin;
use crate::packet::{
    Decision, Finding, FirstLook, LensQuality, LensReport, Review, ReviewKind, Ruling, Share, Week,
};
use crate::work::{Position, Work};

const TREND_WEEKS: usize = 26;
const NAME_CHARACTERS: usize = 200;

/// An amount to add to one counter of one version of a lens.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tally {
    /// Lens, version, week and counter.
    key: [String; 4],
    amount: i64,
}

impl Tally {
    pub fn record(&self, tx: &mut Tx) {
        let upsert = "INSERT INTO tallies (lens, version, week, counter, amount) VALUES {} \
                      ON CONFLICT (lens, version, week, counter) DO UPDATE SET amount = tallies.amount + excluded.amount";
        tx.count(
            upsert,
            self.key.clone().map(Value::Text).into(),
            self.amount,
        );
    }
}

struct Counts<'a> {
    job: &'a Body,
    amounts: BTreeMap<(&'a str, &'a str, &'static str), i64>,
}

/// A review that no person made.
#[derive(Clone, Copy)]
struct Automatic<'a> {
    review: &'a Review,
    /// Whether its versions and costs are believed. At a shared service, a submitter's could pass for the service's own.
    believed: bool,
}

impl<'a> Automatic<'a> {
    fn new(job: &Body, index: usize, review: &'a Review) -> Option<Self> {
        let origin = job.state.origin(index);
        let automatic = origin != Origin::Person && review.by.is_none() && !review.simulated;
        automatic.then_some(Self {
            review,
            believed: origin == Origin::Lenses || job.embedded,
        })
    }

    /// Those that the job's open task is about.
    fn current(job: &Body, reviews: &'a [Review]) -> Vec<Self> {
        let indexes = job.task.iter().flat_map(|open| &open.packet.current);
        indexes
            .filter_map(|&index| Self::new(job, index, reviews.get(index)?))
            .collect()
    }
}

impl<'a> Counts<'a> {
    fn new(job: &'a Body) -> Self {
        Self {
            job,
            amounts: BTreeMap::new(),
        }
    }

    fn add(
        &mut self,
        from: Automatic<'a>,
        lens: &'a str,
        counter: &'static str,
        amount: impl Into<i64>,
    ) {
        let version = from
            .review
            .versions
            .get(lens)
            .filter(|_| from.believed)
            .map_or("", String::as_str);
        *self.amounts.entry((lens, version, counter)).or_default() += amount.into();
    }

    /// Counts each of a person's findings whose lens looked at all of the work, and found nothing at that place.
    fn add_misses(
        &mut self,
        counter: &'static str,
        current: &[Automatic<'a>],
        own: &'a [Finding],
        work: &Work,
    ) {
        let mut lenses: HashMap<&str, (Automatic, Vec<&Finding>)> = HashMap::new();
        for from in current {
            for (lens, _) in from
                .review
                .signals
                .iter()
                .filter(|(_, signal)| signal.is_some())
            {
                lenses.entry(lens).or_insert((*from, Vec::new()));
            }
            for finding in &from.review.findings {
                lenses
                    .entry(&finding.lens)
                    .and_modify(|(_, found)| found.push(finding));
            }
        }
        let lenses: HashMap<_, _> = lenses
            .into_iter()
            .map(|(lens, (from, found))| (lens, (from, Marks::new(found, work))))
            .collect();
        for finding in own {
            if let Some((from, marks)) = lenses.get(finding.lens.as_str()) {
                self.add(*from, &finding.lens, counter, !marks.meet(finding, work));
            }
        }
    }

    /// A sandbox job counts for nothing.
    fn tallies(self) -> Vec<Tally> {
        let today = jiff::tz::TimeZone::UTC
            .to_datetime(jiff::Timestamp::now())
            .date();
        let monday = today
            .saturating_sub(today.weekday().to_monday_zero_offset().days())
            .to_string();
        // Names come from outside, and are parts of a key in the database.
        let storable = |name: &str| {
            name.chars()
                .filter(|&c| c != '\0')
                .take(NAME_CHARACTERS)
                .collect()
        };
        let tally = |((lens, version, counter), amount): ((&str, &str, &str), i64)| Tally {
            key: [lens, version, &monday, counter].map(storable),
            amount,
        };
        self.amounts
            .into_iter()
            .filter(|(_, amount)| *amount != 0 && !self.job.state.is_sandbox())
            .map(tally)
            .collect()
    }
}

/// The segments that some findings are on.
struct Marks {
    /// By first segment, each with the furthest last segment so far.
    spans: Vec<(Position, Position)>,
    /// The lenses of all of them, placed or not.
    lenses: HashSet<String>,
}

impl Marks {
    fn span(finding: &Finding, work: &Work) -> Option<(Position, Position)> {
        let spot = work.place(finding.at.as_ref()?)?;
        let (first, last) = (
            spot.position(),
            Position {
                segment: spot.last,
                ..spot.position()
            },
        );
        // A source segment and its translation are one place.
        Some(
            work.beside(first)
                .filter(|_| first == last)
                .map_or((first, last), |beside| (beside, beside)),
        )
    }

    fn new(findings: Vec<&Finding>, work: &Work) -> Self {
        let mut spans: Vec<_> = findings
            .iter()
            .filter_map(|finding| Self::span(finding, work))
            .collect();
        spans.sort_unstable();
        for index in 1..spans.len() {
            spans[index].1 = spans[index].1.max(spans[index - 1].1);
        }
        Self {
            spans,
            lenses: findings
                .iter()
                .map(|finding| finding.lens.clone())
                .collect(),
        }
    }

    /// A finding with no place meets any under its lens.
    fn meet(&self, finding: &Finding, work: &Work) -> bool {
        let Some((first, last)) = Self::span(finding, work) else {
            return self.lenses.contains(&finding.lens);
        };
        let begun = &self.spans[..self.spans.partition_point(|span| span.0 <= last)];
        begun.last().is_some_and(|span| span.1 >= first)
    }
}

/// For the job's review at `index`.
pub fn of_review(job: &Body, index: usize, review: &Review) -> Vec<Tally> {
    let Some(from) = Automatic::new(job, index, review) else {
        return Vec::new();
    };
    let mut counts = Counts::new(job);
    for (lens, signal) in review
        .signals
        .iter()
        .filter(|_| review.kind == ReviewKind::Adversarial)
    {
        counts.add(from, lens, "completed", signal.is_some());
        counts.add(from, lens, "flagged", *signal == Some(true));
    }
    for (lens, usd) in review.costs.iter().filter(|_| from.believed) {
        counts.add(from, lens, "cost", billionths(usd.clamp(0.0, 1e6)));
    }
    counts.tallies()
}

/// A finding counts at its first ruling alone.
pub fn of_decision(job: &Body, contents: &Contents, decision: &Decision) -> Vec<Tally> {
    let (mut counts, reviews) = (Counts::new(job), contents.reviews.iter().enumerate());
    let by_people = reviews
        .clone()
        .filter(|(index, _)| job.state.origin(*index) == Origin::Person);
    let ruled: HashSet<_> = by_people
        .flat_map(|(_, review)| review.rulings.keys())
        .collect();
    for from in reviews.filter_map(|(index, review)| Automatic::new(job, index, review)) {
        for finding in from
            .review
            .findings
            .iter()
            .filter(|finding| !finding.dismissed_earlier && !ruled.contains(&finding.id))
        {
            if let Some(&ruling) = decision.rulings.get(&finding.id) {
                counts.add(from, &finding.lens, "ruled", 1);
                counts.add(
                    from,
                    &finding.lens,
                    "confirmed",
                    ruling == Ruling::Confirmed,
                );
            }
        }
    }
    let current = Automatic::current(job, &contents.reviews);
    if !decision.findings.is_empty() && !current.is_empty() {
        counts.add_misses(
            "misses",
            &current,
            &decision.findings,
            &Work::read(&contents.files),
        );
    }
    counts.tallies()
}

pub fn of_first_look(job: &Body, contents: &Contents, look: &FirstLook) -> Vec<Tally> {
    let (mut counts, current) = (Counts::new(job), Automatic::current(job, &contents.reviews));
    let work = Work::read(&contents.files);
    let marked = Marks::new(look.findings.iter().collect(), &work);
    for from in &current {
        for finding in from
            .review
            .findings
            .iter()
            .filter(|finding| !finding.dismissed_earlier)
        {
            counts.add(*from, &finding.lens, "blind_findings", 1);
            counts.add(
                *from,
                &finding.lens,
                "blind_agreed",
                marked.meet(finding, &work),
            );
        }
    }
    counts.add_misses("blind_misses", &current, &look.findings, &work);
    counts.tallies()
}

pub async fn report(app: &App, with_costs: bool) -> Result<LensReport> {
    type Counters = HashMap<String, i64>;
    let rows = sqlx::query_as::<_, (String, String, String, String, i64)>(
        "SELECT lens, version, week, counter, amount FROM tallies",
    );
    let mut lenses: BTreeMap<_, (Counters, BTreeMap<String, Counters>)> = BTreeMap::new();
    for (lens, version, week, counter, amount) in rows.fetch_all(&app.store.pool).await? {
        let (total, weeks) = lenses.entry((lens, version)).or_default();
        *total.entry(counter.clone()).or_default() += amount;
        weeks.entry(week).or_default().insert(counter, amount);
    }
    let get = |counters: &Counters, name: &str| counters.get(name).copied().unwrap_or_default();
    let share = |counters: &Counters, count, of| {
        Share::new(get(counters, count) as u64, get(counters, of) as u64)
    };
    let quality = |((lens, version), (total, weeks)): (_, (Counters, BTreeMap<_, _>))| {
        let older = weeks.len().saturating_sub(TREND_WEEKS);
        let week = |(start, week)| Week {
            start,
            find_rate: share(&week, "flagged", "completed"),
            precision: share(&week, "confirmed", "ruled"),
        };
        LensQuality {
            lens,
            version,
            find_rate: share(&total, "flagged", "completed"),
            precision: share(&total, "confirmed", "ruled"),
            misses: get(&total, "misses") as u64,
            cost_usd: if with_costs {
                dollars(get(&total, "cost"))
            } else {
                0.0
            },
            blind_agreement: share(&total, "blind_agreed", "blind_findings"),
            blind_misses: get(&total, "blind_misses") as u64,
            trend: weeks.into_iter().skip(older).map(week).collect(),
        }
    };
    Ok(LensReport {
        lenses: lenses.into_iter().map(quality).collect(),
    })
}
