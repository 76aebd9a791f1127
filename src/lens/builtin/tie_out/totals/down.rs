//! Checks each row of totals against the rows above it.
//!
//! A table does not say which rows a total covers. That is learned from the columns in which the
//! total does add up, and guessed from the layout only where there is no such column.

use super::sum::{CheckedTotal, Sum};
use super::worksheet::{Amount, Row, Worksheet};
use crate::packet::Severity::{self, High, Medium};

/// How many rows a total may reach back beyond those that lead straight up to it.
const REACH: usize = 64;

/// One way to add up the rows above a total. They are tried in this order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    AddAll,
    /// Rows in another unit are left out.
    SkipApart,
    /// Those are left out, and rows such as a discount are taken off.
    SkipAndDeduct,
}

impl Rule {
    const ALL: [Self; 3] = [Self::AddAll, Self::SkipApart, Self::SkipAndDeduct];

    /// Brings `row` into the sum for each of `totals`.
    fn apply(self, row: &Row, totals: &[Amount], sums: &mut [Sum]) {
        for (sum, total) in sums.iter_mut().zip(totals) {
            let Some(amount) = row.at(total.cell.column) else {
                continue;
            };
            if row.is_apart && self != Self::AddAll {
                sum.note_decimals(amount);
            } else if row.is_deducted && self == Self::SkipAndDeduct {
                sum.deduct(amount);
            } else {
                sum.add(amount);
            }
        }
    }
}

/// The rows that no total has covered yet. A total takes the place of those that it covers.
#[derive(Default)]
struct OpenRows {
    /// Indexes of the sheet's rows, in order.
    rows: Vec<usize>,
    /// How many of the last of them have come since the last total or heading.
    run: usize,
}

/// A view of which rows a total covers.
struct Cover {
    /// How many of the last open rows it covers.
    rows: usize,
    /// One for each of the total's amounts.
    sums: Vec<Sum>,
    /// How grave a difference is: less so where the cover is only a guess.
    severity: Severity,
}

/// Also notes in the sheet what each wrong total should be.
pub fn check(sheet: &mut Worksheet) -> Vec<CheckedTotal> {
    let mut checked = Vec::new();
    let mut open = OpenRows::default();
    for index in 0..sheet.rows.len() {
        let row = &sheet.rows[index];
        if row.amounts.is_empty() {
            let is_heading = !row.label.is_empty();
            if is_heading {
                open.run = 0;
            }
            continue;
        }
        if row.is_total {
            if let Some(cover) = find_cover(sheet, index, &open) {
                open.rows.truncate(open.rows.len() - cover.rows);
                judge(sheet, index, &cover, &mut checked);
            }
            open.run = 0;
        } else {
            open.run += 1;
        }
        open.rows.push(index);
    }
    checked
}

/// Tries every rule on every number of rows, for the total in row `index`.
fn find_cover(sheet: &Worksheet, index: usize, open: &OpenRows) -> Option<Cover> {
    let totals = &sheet.rows[index].amounts;
    let expected_rows = rows_by_layout(sheet, &sheet.rows[index], open);
    // The cover that adds up in the most columns.
    let mut proven = None;
    let mut most_agreeing = 0;
    // The cover of the expected rows that comes nearest.
    let mut guessed = None;
    let mut least_distance = 0.0;
    for rule in Rule::ALL {
        let mut sums = vec![Sum::EMPTY; totals.len()];
        let upwards = open.rows.iter().rev().take(open.run + REACH);
        for (rows, &row) in (1..).zip(upwards) {
            rule.apply(&sheet.rows[row], totals, &mut sums);
            let as_expected = rows == expected_rows;
            if let Some(agreeing) = proving_columns(sheet, totals, &sums) {
                let wins_tie = as_expected && rule == Rule::AddAll;
                if agreeing > most_agreeing || (agreeing == most_agreeing && wins_tie) {
                    most_agreeing = agreeing;
                    proven = Some(Cover {
                        rows,
                        sums: sums.clone(),
                        severity: High,
                    });
                }
            }
            if as_expected && sums.iter().any(Sum::has_several_terms) {
                let distance = distance(totals, &sums);
                if guessed.is_none() || distance < least_distance {
                    least_distance = distance;
                    guessed = Some(Cover {
                        rows,
                        sums: sums.clone(),
                        severity: Medium,
                    });
                }
            }
        }
    }
    proven.or_else(|| guessed.filter(|cover| is_meant_as_sum(sheet, index, &cover.sums)))
}

/// How many of the open rows the layout suggests that `total` covers.
fn rows_by_layout(sheet: &Worksheet, total: &Row, open: &OpenRows) -> usize {
    let before_run = open.rows.iter().rev().skip(open.run).take(REACH);
    let mut earlier_totals = before_run
        .map(|&row| &sheet.rows[row])
        .take_while(|row| row.is_total)
        .peekable();
    let is_subtotal = |row: &Row| row.label.contains("subtotal");
    let follows_subtotal =
        earlier_totals.peek().is_some_and(|row| is_subtotal(row)) && !is_subtotal(total);
    // With one row or none of its own, a total adds up the totals before it.
    if open.run < 2 || follows_subtotal || total.label.starts_with("grand") {
        open.run + earlier_totals.count()
    } else {
        open.run
    }
}

/// How many columns add up, if that is proof of a cover: all of them do, or one with several terms does.
fn proving_columns(sheet: &Worksheet, totals: &[Amount], sums: &[Sum]) -> Option<usize> {
    let mut agreeing = 0;
    let mut any_real_sum = false;
    for (sum, total) in sums.iter().zip(totals) {
        if total.value != 0.0 && sum.matches(total, sheet) {
            agreeing += 1;
            any_real_sum |= sum.has_several_terms();
        }
    }
    (any_real_sum || agreeing == totals.len()).then_some(agreeing)
}

fn distance(totals: &[Amount], sums: &[Sum]) -> f64 {
    sums.iter()
        .zip(totals)
        .map(|(sum, total)| (sum.stated - total.value).abs())
        .sum()
}

/// Whether a total that adds up in no column is meant as the sum of the rows above it all the same.
/// Statements also list totals whose parts are elsewhere, and those are seldom near the sum.
fn is_meant_as_sum(sheet: &Worksheet, index: usize, sums: &[Sum]) -> bool {
    let row = &sheet.rows[index];
    let is_bare = row.label.split_whitespace().count() == 1 || row.label.starts_with("grand");
    let is_last = sheet.rows[index + 1..]
        .iter()
        .all(|row| row.amounts.is_empty());
    let is_near = sums
        .iter()
        .zip(&row.amounts)
        .all(|(sum, total)| (0.5..=2.0).contains(&(sum.stated / total.value)));
    !row.is_apart && (is_near || (is_bare && is_last))
}

/// Compares each amount of the total in row `index` with its sum.
fn judge(sheet: &mut Worksheet, index: usize, cover: &Cover, checked: &mut Vec<CheckedTotal>) {
    for (nth, sum) in cover.sums.iter().enumerate() {
        let total = sheet.rows[index].amounts[nth];
        let segment = total.cell.segment;
        if sum.matches(&total, sheet) {
            checked.push(CheckedTotal {
                segment,
                fault: None,
            });
        } else if sum.has_several_terms() && sheet.is_additive(&total) {
            sheet.rows[index].amounts[nth].mended = sum.stated;
            let fault = Some(sum.fault(&total, sheet, cover.severity, "above"));
            checked.push(CheckedTotal { segment, fault });
        }
    }
}
