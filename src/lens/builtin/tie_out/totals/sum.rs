//! Adds amounts up, and says whether and how a total differs from their sum.

use super::worksheet::{Amount, Worksheet};
use crate::lens::builtin::notes::Fault;
use crate::lens::builtin::tie_out::digits::write_like;
use crate::packet::Severity;

/// The share of a total that floats can lose in adding up to it.
const FLOAT_ERROR: f64 = 1e-13;

/// A total that could be checked.
pub struct CheckedTotal {
    pub segment: usize,
    /// `None` if it adds up.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub struct Sum {
    /// The sum of the amounts as they are written.
    pub stated: f64,
    /// The sum with any wrong subtotals put right.
    pub mended: f64,
    pub terms: usize,
    /// The fewest decimals that any of the amounts has.
    pub decimals: i32,
}

impl Sum {
    pub const EMPTY: Self = Self {
        stated: 0.0,
        mended: 0.0,
        terms: 0,
        decimals: i32::MAX,
    };

    pub fn add(&mut self, amount: &Amount) {
        self.stated += amount.value;
        self.mended += amount.mended;
        self.terms += 1;
        self.note_decimals(amount);
    }

    /// Takes an amount off, whichever sign it is written with.
    pub fn deduct(&mut self, amount: &Amount) {
        self.add(&Amount {
            value: -amount.value.abs(),
            mended: -amount.mended.abs(),
            ..*amount
        });
    }

    /// Even an amount that is left out shows how exact its column is.
    pub fn note_decimals(&mut self, amount: &Amount) {
        self.decimals = self.decimals.min(amount.decimals);
    }

    /// One figure that equals a total proves nothing about it.
    pub fn has_several_terms(&self) -> bool {
        self.terms >= 2
    }

    pub fn matches(&self, total: &Amount, sheet: &Worksheet) -> bool {
        let rounding = if sheet.rounded || total.percent {
            // Each term, and the total, may be off by half of the coarsest unit.
            let unit = 10f64.powi(-total.decimals.min(self.decimals));
            unit * (self.terms + 1) as f64 / 2.0
        } else {
            10f64.powi(-total.decimals) / 2.0
        };
        let slack = rounding.max(total.value.abs() * FLOAT_ERROR);
        (self.stated - total.value).abs() < slack || (self.mended - total.value).abs() < slack
    }

    /// The fault of a total that differs from this sum. `whereabouts` says where its parts are, such as "above".
    pub fn fault(
        &self,
        total: &Amount,
        sheet: &Worksheet,
        severity: Severity,
        whereabouts: &str,
    ) -> Fault {
        let cell = total.cell;
        let digits = cell
            .figure()
            .map_or(0..cell.text.len(), |figure| figure.range);
        let written = &cell.text[digits.clone()];
        let decimals = total.decimals.max(self.decimals);
        let size = |value: f64| write_like(value, decimals, written, sheet.mark);
        let sign = |value: f64| if value < 0.0 { "-" } else { "" };
        let says = format!(
            "the total is {}{written}, but the {} figures {whereabouts} add up to {}{}, a difference of {}",
            sign(total.value),
            self.terms,
            sign(self.stated),
            size(self.stated),
            size(self.stated - total.value)
        );
        // Either the total or one of its parts is wrong, so there is no one fix to suggest.
        Fault::new(severity, says).on(cell.locate(&digits))
    }
}
