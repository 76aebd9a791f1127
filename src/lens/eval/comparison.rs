//! A changed lens's score beside the current one's, and the rule that says which is better.

use serde::Serialize;

use super::case::{Case, Said, Truth};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    pub lens: String,
    /// Cases that a person found at fault, and found clean.
    pub faulty: usize,
    pub clean: usize,
    /// For the current lens, then for the changed one.
    pub caught: [usize; 2],
    pub false_alarms: [usize; 2],
    pub newly_caught: Vec<Change>,
    pub newly_missed: Vec<Change>,
    pub new_false_alarms: Vec<Change>,
    pub newly_quiet: Vec<Change>,
    pub cost_usd: f64,
}

/// A case on which the two differ.
#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub job: String,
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
        let catches = self.newly_caught.len() as i64 - self.newly_missed.len() as i64;
        let net = catches + self.newly_quiet.len() as i64 - self.new_false_alarms.len() as i64;
        match net {
            _ if self.faulty + self.clean < fewest_cases => Judgement::TooFewCases,
            _ if catches < 0 => Judgement::Worse,
            ..0 => Judgement::Worse,
            0 => Judgement::Same,
            1.. => Judgement::Better,
        }
    }

    pub(super) fn count(&mut self, case: &Case, truth: &Truth, before: &Said, after: &Said) {
        let right = [before, after].map(|said| truth.bears_out(said));
        let (gained, lost) = if matches!(truth, Truth::Clean) {
            (self.clean, self.false_alarms) = (1, right.map(|right| usize::from(!right)));
            (&mut self.newly_quiet, &mut self.new_false_alarms)
        } else {
            (self.faulty, self.caught) = (1, right.map(usize::from));
            (&mut self.newly_caught, &mut self.newly_missed)
        };
        let says = |said: &Said| {
            let doubt = said
                .doubt
                .as_ref()
                .map(|why| format!("could not tell: {why}"));
            said.findings
                .first()
                .map(|finding| finding.says.clone())
                .or(doubt)
        };
        let task = &case.packet.task;
        let change = Change {
            job: task.job.to_string(),
            title: task.title.clone(),
            says: says(after).or_else(|| says(before)).unwrap_or_default(),
        };
        match right {
            [false, true] => gained.push(change),
            [true, false] => lost.push(change),
            _ => {}
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        self.lens = other.lens;
        self.faulty += other.faulty;
        self.clean += other.clean;
        for side in 0..2 {
            self.caught[side] += other.caught[side];
            self.false_alarms[side] += other.false_alarms[side];
        }
        self.newly_caught.extend(other.newly_caught);
        self.newly_missed.extend(other.newly_missed);
        self.new_false_alarms.extend(other.new_false_alarms);
        self.newly_quiet.extend(other.newly_quiet);
        self.cost_usd += other.cost_usd;
    }
}
