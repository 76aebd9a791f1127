//! How good each lens is.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LensReport {
    pub lenses: Vec<LensQuality>,
}

/// One version of one lens.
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
    pub cost_usd: f64,
    /// Of its findings on work that had a blind first look, those that the person had marked by themselves.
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
        const Z: f64 = 1.959_964;
        let (n, rate) = (of as f64, count as f64 / of as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let spread = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let interval = [centre - spread, centre + spread]
            .map(|bound| (bound / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        Self {
            count,
            of,
            rate: Some(rate),
            interval: Some(interval),
        }
    }
}
