//! How good each lens is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LensReport {
    pub lenses: Vec<LensQuality>,
}

/// The figures for one version of one lens.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct LensQuality {
    pub lens: String,
    pub version: String,
    /// Reviews that it flagged, of those that it completed.
    pub find_rate: Share,
    /// Findings confirmed, of those ruled on.
    pub precision: Share,
    /// A person's own findings under this lens, where it had none.
    pub misses: u64,
    /// What it has spent, in US dollars.
    pub cost_usd: f64,
    /// Of its findings on work that had a blind first look, those that the person had marked by
    /// themselves.
    pub blind_agreement: Share,
    /// What first looks found under this lens, where it had nothing.
    pub blind_misses: u64,
    /// Oldest first.
    pub trend: Vec<Week>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Week {
    /// Its Monday, as `2027-03-01`.
    pub start: String,
    pub find_rate: Share,
    pub precision: Share,
}

/// A count out of a total, with how far the rate can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Share {
    pub count: u64,
    pub of: u64,
    /// Absent where `of` is 0.
    pub rate: Option<f64>,
    /// Wilson's 95% interval.
    pub interval: Option<[f64; 2]>,
}

impl Share {
    pub fn new(count: u64, of: u64) -> Self {
        if of == 0 {
            return Self::default();
        }
        let rate = count as f64 / of as f64;
        Self {
            count,
            of,
            rate: Some(rate),
            interval: Some(wilson_interval(rate, of as f64)),
        }
    }
}

/// The bounds within which the true rate lies, with 95% confidence, given `rate` in `trials`.
fn wilson_interval(rate: f64, trials: f64) -> [f64; 2] {
    /// The standard normal distribution has 95% of its mass within this distance of zero.
    const Z: f64 = 1.959_964;
    let centre = rate + Z * Z / (2.0 * trials);
    let spread = Z * (rate * (1.0 - rate) / trials + Z * Z / (4.0 * trials * trials)).sqrt();
    let scale = 1.0 + Z * Z / trials;
    [centre - spread, centre + spread].map(|bound| (bound / scale).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_has_wilsons_interval_unless_it_is_of_nothing() {
        let [low, high] = Share::new(8, 10).interval.unwrap();
        assert!((low - 0.4902).abs() < 1e-4, "{low}");
        assert!((high - 0.9433).abs() < 1e-4, "{high}");
        assert_eq!(Share::new(0, 0).rate, None);
    }
}
