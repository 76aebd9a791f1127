//! The lenses' statistics, from their counters.

use std::collections::{BTreeMap, HashMap};

use super::count::this_week;
use crate::packet::{LensQuality, LensReport, Me, Share, Week};
use crate::server::app::App;
use crate::server::failure::Result;
use crate::server::records::access;
use crate::server::records::tally::{Counter, Tally};
use crate::server::units::dollars;

const TREND_WEEKS: usize = 26;

/// Only an owner is told the costs.
pub async fn report(app: &App, me: &Me) -> Result<LensReport> {
    let mut report = summarize(app.store.tallies().await?, &this_week());
    if !access::is_owner(me) {
        for lens in &mut report.lenses {
            lens.cost_usd = 0.0;
        }
    }
    Ok(report)
}

fn summarize(tallies: Vec<Tally>, this_week: &str) -> LensReport {
    let mut histories: BTreeMap<(String, String), History> = BTreeMap::new();
    for Tally { key, amount } in tallies {
        let history = histories.entry((key.lens, key.version)).or_default();
        history.total.add(&key.counter, amount);
        // What was counted by a clock that had jumped forward belongs to no known week.
        if key.week.as_str() <= this_week {
            let week = history.weeks.entry(key.week).or_default();
            week.add(&key.counter, amount);
        }
    }
    let lenses = histories
        .into_iter()
        .map(|((lens, version), history)| history.into_quality(lens, version));
    LensReport {
        lenses: lenses.collect(),
    }
}

/// Sums, by their counter's name.
#[derive(Default)]
struct Sums(HashMap<String, i64>);

impl Sums {
    fn add(&mut self, counter: &str, amount: i64) {
        *self.0.entry(counter.to_owned()).or_default() += amount;
    }

    fn get(&self, counter: Counter) -> i64 {
        self.0.get(counter.name()).copied().unwrap_or(0)
    }

    fn share(&self, part: Counter, whole: Counter) -> Share {
        Share::new(self.get(part) as u64, self.get(whole) as u64)
    }

    fn find_rate(&self) -> Share {
        self.share(Counter::Flagged, Counter::Completed)
    }

    fn precision(&self) -> Share {
        self.share(Counter::Confirmed, Counter::Ruled)
    }
}

/// The counters of one version of one lens.
#[derive(Default)]
struct History {
    total: Sums,
    /// By the date of their Monday, which sorts oldest first.
    weeks: BTreeMap<String, Sums>,
}

impl History {
    fn into_quality(self, lens: String, version: String) -> LensQuality {
        let too_old = self.weeks.len().saturating_sub(TREND_WEEKS);
        let trend = self
            .weeks
            .into_iter()
            .skip(too_old)
            .map(|(start, sums)| Week {
                start,
                find_rate: sums.find_rate(),
                precision: sums.precision(),
            });
        let total = self.total;
        LensQuality {
            lens,
            version,
            find_rate: total.find_rate(),
            precision: total.precision(),
            misses: total.get(Counter::Misses) as u64,
            cost_usd: dollars(total.get(Counter::Cost)),
            blind_agreement: total.share(Counter::BlindAgreed, Counter::BlindFindings),
            blind_misses: total.get(Counter::BlindMisses) as u64,
            trend: trend.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::records::tally::TallyKey;

    fn tally(version: &str, week: usize, counter: Counter, amount: i64) -> Tally {
        let key = TallyKey {
            lens: "tone".into(),
            version: version.into(),
            week: format!("{week:02}"),
            counter: counter.name().into(),
        };
        Tally { key, amount }
    }

    #[test]
    fn totals_cover_every_week_of_one_version_and_the_trend_only_the_latest() {
        let mut tallies: Vec<_> = (1..=30)
            .map(|week| tally("v1", week, Counter::Ruled, 2))
            .collect();
        tallies.push(tally("v1", 1, Counter::Confirmed, 1));
        tallies.push(tally("v2", 1, Counter::Cost, 500_000_000));
        let lenses = summarize(tallies, "30").lenses;
        assert_eq!(lenses[0].precision, Share::new(1, 60));
        assert_eq!(lenses[0].trend.len(), 26);
        assert_eq!(lenses[0].trend[0].start, "05");
        assert_eq!(lenses[0].cost_usd, 0.0);
        assert_eq!(lenses[1].cost_usd, 0.5);
    }

    #[test]
    fn a_week_in_the_future_counts_in_the_totals_and_is_not_in_the_trend() {
        let tallies = [7, 60].map(|week| tally("v1", week, Counter::Ruled, 2));
        let lenses = summarize(tallies.into(), "07").lenses;
        assert_eq!(lenses[0].precision, Share::new(0, 4));
        let weeks: Vec<_> = lenses[0].trend.iter().map(|week| &week.start).collect();
        assert_eq!(weeks, ["07"]);
    }
}
