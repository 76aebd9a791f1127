//! The counters from which each lens's statistics are worked out.

use serde::{Deserialize, Serialize};

/// An amount to add to one counter, or the sum that it has reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub key: TallyKey,
    pub amount: i64,
}

/// Format 1 wrote these fields as an array, so their order must stay.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TallyKey {
    pub lens: String,
    /// The version of the lens's definition, as reports give it.
    pub version: String,
    /// The week's Monday, such as `2027-03-01`.
    pub week: String,
    /// A [`Counter::name`].
    pub counter: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    /// Reviews in which the lens could tell whether the work passed.
    Completed,
    /// Reviews in which it had a finding that reached the bar.
    Flagged,
    /// What it spent, in billionths of a dollar.
    Cost,
    /// Its findings that a person ruled on.
    Ruled,
    /// Its findings that a person confirmed.
    Confirmed,
    /// People's own findings under the lens, where it had none.
    Misses,
    /// Its findings on work that had a first look.
    BlindFindings,
    /// Its findings at places that the first look marked too.
    BlindAgreed,
    /// First looks' findings under the lens, where it had none.
    BlindMisses,
}

impl Counter {
    /// The name under which it is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Flagged => "flagged",
            Self::Cost => "cost",
            Self::Ruled => "ruled",
            Self::Confirmed => "confirmed",
            Self::Misses => "misses",
            Self::BlindFindings => "blind_findings",
            Self::BlindAgreed => "blind_agreed",
            Self::BlindMisses => "blind_misses",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_from_format_1_is_read() {
        let json = r#"{"key":["tone","v1","2027-03-01","ruled"],"amount":2}"#;
        let tally: Tally = serde_json::from_str(json).unwrap();
        let key = TallyKey {
            lens: "tone".into(),
            version: "v1".into(),
            week: "2027-03-01".into(),
            counter: "ruled".into(),
        };
        assert_eq!(tally, Tally { key, amount: 2 });
    }
}
