//! Which step may start beside those that are running.

use crate::server::records::job::JobVersion;

/// How many steps of one lane run at once. Lanes share no cap, so a slow one holds up no other.
pub const STEPS_PER_LANE: usize = 32;
/// A step that has died this often stops its job.
pub const MOST_DEATHS: i64 = 3;

/// One attempt at a step.
#[derive(Clone, PartialEq)]
pub struct Attempt {
    pub step: JobVersion,
    /// Names the service, and its step.
    pub lane: String,
    /// How many earlier attempts ended with the process that made them.
    pub deaths: i64,
}

impl Attempt {
    fn is_last(&self) -> bool {
        self.deaths == MOST_DEATHS - 1
    }

    fn is_suspect(&self) -> bool {
        (1..MOST_DEATHS).contains(&self.deaths)
    }

    /// A process takes all of its steps with it. So a last attempt runs beside no other step that has died, and only
    /// the step that is at fault dies again.
    pub fn may_join(&self, running: &[&Self]) -> bool {
        let clashes = |other: &&Self| {
            self.is_suspect() && other.is_suspect() && (self.is_last() || other.is_last())
        };
        !is_full(&self.lane, running) && !running.iter().any(clashes)
    }
}

pub fn full_lanes(running: &[&Attempt]) -> Vec<String> {
    let mut lanes: Vec<_> = running.iter().map(|attempt| &attempt.lane).collect();
    lanes.sort_unstable();
    lanes.dedup();
    lanes.retain(|lane| is_full(lane, running));
    lanes.into_iter().cloned().collect()
}

fn is_full(lane: &str, running: &[&Attempt]) -> bool {
    running.iter().filter(|other| other.lane == lane).count() >= STEPS_PER_LANE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_attempt_runs_only_beside_steps_that_never_died() {
        let after = |deaths| Attempt {
            step: JobVersion {
                job: "job_1".into(),
                version: 1,
            },
            lane: "review 1".into(),
            deaths,
        };
        let joins = |(own, other)| after(own).may_join(&[&after(other)]);
        assert_eq!([(1, 1), (2, 0), (0, 2), (3, 2)].map(joins), [true; 4]);
        assert_eq!([(2, 2), (2, 1), (1, 2)].map(joins), [false; 3]);
    }
}
