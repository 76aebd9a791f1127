//! A changed lens's score beside the current one's, and the rule that says which is better.

use serde::Serialize;

use super::truth::{Answer, Truth};
use crate::packet::{JobId, Task};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    pub lens: String,
    /// How many cases a person found at fault.
    pub faulty: usize,
    /// How many cases a person found clean.
    pub clean: usize,
    /// How many of the faulty cases were caught, by the current lens and then by the changed one.
    pub caught: [usize; 2],
    /// How many of the clean cases were not passed, in the same order.
    pub false_alarms: [usize; 2],
    pub newly_caught: Vec<Change>,
    pub newly_missed: Vec<Change>,
    pub new_false_alarms: Vec<Change>,
    pub newly_quiet: Vec<Change>,
    pub cost_usd: f64,
}

/// A case on which the two lenses differ.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub job: JobId,
    pub title: String,
    /// The finding that came or went, or why the lens could not tell.
    pub says: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    Better,
    Same,
    Worse,
    TooFewCases,
}

impl Comparison {
    /// Fewer false alarms do not make up for fewer catches.
    pub fn judgement(&self, fewest_cases: usize) -> Judgement {
        let gains = self.newly_caught.len() + self.newly_quiet.len();
        let losses = self.newly_missed.len() + self.new_false_alarms.len();
        if self.faulty + self.clean < fewest_cases {
            Judgement::TooFewCases
        } else if self.newly_caught.len() < self.newly_missed.len() || gains < losses {
            Judgement::Worse
        } else if gains == losses {
            Judgement::Same
        } else {
            Judgement::Better
        }
    }

    /// Counts one case, with the answers of the current lens and of the changed one.
    pub(super) fn count(&mut self, task: &Task, truth: &Truth, before: &Answer, after: &Answer) {
        let was_right = truth.bears_out(before);
        let is_right = truth.bears_out(after);
        let changes = match truth {
            Truth::Clean => {
                self.clean += 1;
                add_each(
                    &mut self.false_alarms,
                    [!was_right, !is_right].map(usize::from),
                );
                if is_right {
                    &mut self.newly_quiet
                } else {
                    &mut self.new_false_alarms
                }
            }
            Truth::Faulty { .. } => {
                self.faulty += 1;
                add_each(&mut self.caught, [was_right, is_right].map(usize::from));
                if is_right {
                    &mut self.newly_caught
                } else {
                    &mut self.newly_missed
                }
            }
        };
        if was_right != is_right {
            let says = after
                .summary()
                .or_else(|| before.summary())
                .unwrap_or_default();
            changes.push(Change {
                job: task.job.clone(),
                title: task.title.clone(),
                says,
            });
        }
    }

    /// Adds the same lens's results on other cases.
    pub(super) fn absorb(&mut self, other: Self) {
        self.lens = other.lens;
        self.faulty += other.faulty;
        self.clean += other.clean;
        add_each(&mut self.caught, other.caught);
        add_each(&mut self.false_alarms, other.false_alarms);
        self.newly_caught.extend(other.newly_caught);
        self.newly_missed.extend(other.newly_missed);
        self.new_false_alarms.extend(other.new_false_alarms);
        self.newly_quiet.extend(other.newly_quiet);
        self.cost_usd += other.cost_usd;
    }
}

fn add_each(counts: &mut [usize; 2], more: [usize; 2]) {
    counts[0] += more[0];
    counts[1] += more[1];
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(count: usize) -> Vec<Change> {
        vec![
            Change {
                job: "job_1".into(),
                title: "A title".into(),
                says: "A fault".into()
            };
            count
        ]
    }

    #[test]
    fn fewer_false_alarms_do_not_make_up_for_a_miss() {
        let mut comparison = Comparison {
            faulty: 5,
            clean: 5,
            newly_quiet: changes(3),
            ..Comparison::default()
        };
        assert_eq!(comparison.judgement(10), Judgement::Better);
        assert_eq!(comparison.judgement(11), Judgement::TooFewCases);
        comparison.newly_missed = changes(1);
        assert_eq!(comparison.judgement(10), Judgement::Worse);
    }
}
