//! Checks each column that is headed as a total against the columns to its left.

use std::collections::HashSet;

use super::sum::{CheckedTotal, Sum};
use super::worksheet::{Amount, Row, Worksheet};
use crate::lens::builtin::tie_out::table::is_total;
use crate::packet::Severity::High;

/// How many columns to its left a total may cover.
const REACH: usize = 64;
/// How many rows are tried to learn which columns a total covers.
const SAMPLED_ROWS: usize = 256;

/// A cell that has a fault in `earlier` is not faulted again.
pub fn check(sheet: &Worksheet, earlier: &[CheckedTotal]) -> Vec<CheckedTotal> {
    let faulted: HashSet<_> = earlier
        .iter()
        .filter(|total| total.fault.is_some())
        .map(|total| total.segment)
        .collect();
    let mut checked = Vec::new();
    for (&column, _) in sheet
        .headings
        .iter()
        .filter(|(_, heading)| is_total(heading))
    {
        let Some(first) = first_covered_column(sheet, column) else {
            continue;
        };
        for (sum, total) in row_sums(sheet, first, column) {
            let segment = total.cell.segment;
            if faulted.contains(&segment) {
                continue;
            }
            let is_wrong = !sum.matches(total, sheet);
            let fault = is_wrong.then(|| sum.fault(total, sheet, High, "to its left"));
            checked.push(CheckedTotal { segment, fault });
        }
    }
    checked
}

/// The column from which the most rows add up to `total_column`. At least half of them must.
fn first_covered_column(sheet: &Worksheet, total_column: usize) -> Option<usize> {
    let mut best = None;
    // A start that no row bears out is never taken, and of two that are as good, the nearer is.
    let mut most_agreeing = 1;
    for first in total_column.saturating_sub(REACH)..total_column {
        let mut sampled = 0;
        let mut agreeing = 0;
        for (sum, total) in row_sums(sheet, first, total_column).take(SAMPLED_ROWS) {
            sampled += 1;
            agreeing += usize::from(sum.matches(total, sheet));
        }
        if agreeing >= most_agreeing && 2 * agreeing >= sampled {
            most_agreeing = agreeing;
            best = Some(first);
        }
    }
    best
}

/// For each row that can be added up, the sum from the column `first` on, and the total that it states.
fn row_sums<'a>(
    sheet: &'a Worksheet,
    first: usize,
    total_column: usize,
) -> impl Iterator<Item = (Sum, &'a Amount<'a>)> {
    sheet
        .rows
        .iter()
        .filter(|row| !row.is_apart)
        .filter_map(move |row| {
            let total = row.at(total_column)?;
            let sum = sum_between(row, first, total_column);
            (sum.has_several_terms() && !total.percent).then_some((sum, total))
        })
}

/// The sum of a row from the column `first` up to the column `end`, which is left out.
fn sum_between(row: &Row, first: usize, end: usize) -> Sum {
    let index_of = |column| {
        row.amounts
            .partition_point(|amount| amount.cell.column < column)
    };
    let mut sum = Sum::EMPTY;
    for amount in &row.amounts[index_of(first)..index_of(end)] {
        sum.add(amount);
    }
    sum
}
