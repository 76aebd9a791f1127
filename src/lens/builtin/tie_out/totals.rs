//! Totals that do not add up. Tables do not say which rows a total covers, so that is learned from the columns
//! in which it does add up, and guessed from the layout only where there is none.

use std::collections::{BTreeMap, HashSet};

use super::figure::{Figure, written_like};
use super::table::{Cell, Table, is_total};
use crate::lens::builtin::Fault;
use crate::packet::Severity::{self, High, Medium};

/// How far a total may reach back past the rows since the last one, and a total column across.
const REACH: usize = 64;
/// Rows and columns that are in another unit than those around them, or that no one adds up.
const APART: [&str; 14] = [
    "shares",
    "per share",
    "%",
    "percent",
    "rate",
    "ratio",
    "average",
    "price",
    "of which",
    "davon",
    "preis",
    "year",
    "balance",
    "margin %",
];
/// Heads of columns whose figures name things.
const NUMBERINGS: [&str; 9] = [
    "line", "no", "nr", "#", "id", "code", "account", "note", "notes",
];
const DEDUCTED: [&str; 5] = ["less", "minus", "discount", "abzüglich", "rabatt"];

/// Each total that could be checked, by its segment, with what is wrong with it.
pub type Checked = Vec<(usize, Option<Fault>)>;

pub fn check(table: &Table) -> Checked {
    let mut only = [false; 2];
    for figure in table
        .rows
        .iter()
        .flatten()
        .filter(|cell| cell.text.contains(['.', ',', '٫']))
        .filter_map(Cell::figure)
    {
        only[0] |= figure.readings[1].is_none();
        only[1] |= figure.readings[0].is_none();
    }
    let faults = |checked: &Checked| checked.iter().filter(|(_, fault)| fault.is_some()).count();
    let checked = Sheet::new(table, usize::from(only[1] && !only[0])).check();
    // Where every figure is like 1.234, the reading in which the table adds up is the right one.
    if only == [false; 2] && faults(&checked) > 0 {
        let other = Sheet::new(table, 1).check();
        return if faults(&other) < faults(&checked) && other.len() >= checked.len() {
            other
        } else {
            checked
        };
    }
    checked
}

#[derive(Clone, Copy)]
struct Amount<'a> {
    cell: &'a Cell<'a>,
    value: f64,
    /// For a total that is wrong, what it should be, so that one mistake is not reported again in the totals above it.
    mended: f64,
    decimals: i32,
    percent: bool,
}

struct Row<'a> {
    label: String,
    /// In order of column.
    amounts: Vec<Amount<'a>>,
    total: bool,
    apart: bool,
    deducted: bool,
}

impl<'a> Row<'a> {
    fn at(&self, column: usize) -> Option<&Amount<'a>> {
        self.amounts
            .binary_search_by_key(&column, |amount| amount.cell.column)
            .ok()
            .map(|at| &self.amounts[at])
    }
}

/// One way to read the rows above a total.
#[derive(Clone, Copy, Default)]
struct Rule {
    skip_apart: bool,
    deduct: bool,
}

impl Rule {
    const ALL: [Self; 3] = [
        Self {
            skip_apart: false,
            deduct: false,
        },
        Self {
            skip_apart: true,
            deduct: false,
        },
        Self {
            skip_apart: true,
            deduct: true,
        },
    ];

    fn share(self, row: &Row, value: f64) -> Option<f64> {
        (!(self.skip_apart && row.apart)).then_some(if self.deduct && row.deducted {
            -value.abs()
        } else {
            value
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    stated: f64,
    mended: f64,
    terms: usize,
    decimals: i32,
}

struct Sheet<'a> {
    rows: Vec<Row<'a>>,
    /// The text above each column's first figure, in lower case.
    heads: BTreeMap<usize, String>,
    point: char,
    /// The table says that its figures are rounded.
    rounded: bool,
    checked: Checked,
}

fn is_apart(label: &str) -> bool {
    let has = |word: &&str| {
        label.match_indices(word).any(|(at, _)| {
            *word == "%" || !label[..at].ends_with(char::is_alphabetic) || *word == "preis"
        })
    };
    APART.iter().filter(|word| label.contains(**word)).any(has)
}

impl<'a> Sheet<'a> {
    fn new(table: &'a Table<'a>, reading: usize) -> Self {
        let mut sheet = Self {
            rows: Vec::new(),
            heads: BTreeMap::new(),
            point: ['.', ','][reading],
            rounded: false,
            checked: Vec::new(),
        };
        let mut started = false;
        for cells in &table.rows {
            let (mut label, mut amounts) = (None, Vec::new());
            for cell in cells {
                match cell.figure() {
                    Some(figure) => amounts.extend(amount(cell, &figure, reading)),
                    None if is_total(&cell.text)
                        && cells.last().is_some_and(|last| last.figure().is_some()) =>
                    {
                        // A figure to the left of a total's label is the number of its line or account.
                        amounts.clear();
                        label = Some(&*cell.text);
                    }
                    None => {
                        sheet.rounded |=
                            cell.text.contains("ounding") || cell.text.contains("Rundung");
                        label = label
                            .filter(|_| !is_total(&cell.text) || !amounts.is_empty())
                            .or(Some(&*cell.text));
                    }
                }
            }
            let is_year = |amount: &Amount| {
                amount.cell.text.len() == 4 && (1990.0..2100.0).contains(&amount.value)
            };
            let mut years = amounts
                .windows(2)
                .map(|pair| (pair[0].value - pair[1].value).abs());
            let is_header = !started
                && amounts.iter().all(is_year)
                && years.all(|step| step == 1.0)
                && (amounts.len() != 1 || sheet.rows.is_empty());
            if is_header {
                amounts.clear();
                sheet.heads.extend(
                    cells
                        .iter()
                        .map(|cell| (cell.column, cell.text.to_lowercase())),
                );
            }
            started |= !is_header;
            let label = label.unwrap_or_default().trim().to_lowercase();
            let deducted = DEDUCTED.iter().any(|word| label.starts_with(word));
            sheet.rows.push(Row {
                total: is_total(&label),
                apart: is_apart(&label),
                deducted,
                label,
                amounts,
            });
        }
        sheet
    }

    fn check(mut self) -> Checked {
        // The rows that no total has covered yet, and how many of the last of them follow one another.
        let (mut open, mut run) = (Vec::new(), 0);
        for index in 0..self.rows.len() {
            if self.rows[index].amounts.is_empty() {
                run = if self.rows[index].label.is_empty() {
                    run
                } else {
                    0
                };
                continue;
            }
            if self.rows[index].total {
                let covered = self.total(index, &open, run);
                open.truncate(open.len() - covered);
                run = 0;
            } else {
                run += 1;
            }
            open.push(index);
        }
        self.total_columns();
        self.checked
    }

    fn adds_up(&self, sum: Sum, total: &Amount) -> bool {
        let unit = 10f64.powi(-total.decimals.min(sum.decimals));
        let slack = if self.rounded || total.percent {
            unit * (sum.terms + 1) as f64 / 2.0
        } else {
            10f64.powi(-total.decimals) / 2.0
        };
        [sum.stated, sum.mended]
            .iter()
            .any(|sum| (sum - total.value).abs() < slack.max(total.value.abs() * 1e-13))
    }

    /// Checks the total in row `index`, and gives how many of the `open` rows it covers.
    fn total(&mut self, index: usize, open: &[usize], run: usize) -> usize {
        let totals = &self.rows[index].amounts;
        let mut best: Option<(usize, usize, Vec<Sum>)> = None;
        let mut by_layout: Option<(f64, Vec<Sum>)> = None;
        // With one row or none of its own, a total adds up the totals before it.
        let subtotals = open
            .iter()
            .rev()
            .skip(run)
            .take(REACH)
            .take_while(|&&row| self.rows[row].total)
            .count();
        let after_subtotal = self.rows[index].label.starts_with("grand")
            || subtotals > 0
                && self.rows[open[open.len() - run - 1]]
                    .label
                    .contains("subtotal")
                && !self.rows[index].label.contains("subtotal");
        let natural = if run >= 2 && !after_subtotal {
            run
        } else {
            run + subtotals
        };
        for rule in Rule::ALL {
            let mut sums = vec![
                Sum {
                    decimals: i32::MAX,
                    ..Sum::default()
                };
                totals.len()
            ];
            for (row, count) in open
                .iter()
                .rev()
                .take(run + REACH)
                .map(|&row| &self.rows[row])
                .zip(1..)
            {
                for (sum, amount) in sums
                    .iter_mut()
                    .zip(totals)
                    .filter_map(|(sum, total)| Some((sum, row.at(total.cell.column)?)))
                {
                    sum.stated += rule.share(row, amount.value).unwrap_or(0.0);
                    sum.mended += rule.share(row, amount.mended).unwrap_or(0.0);
                    sum.terms += usize::from(rule.share(row, amount.value).is_some());
                    sum.decimals = sum.decimals.min(amount.decimals);
                }
                let agrees = |(sum, total): &(&Sum, &Amount)| {
                    total.value != 0.0 && self.adds_up(**sum, total)
                };
                let agreeing = sums.iter().zip(totals).filter(agrees).count();
                let proves = agreeing == totals.len()
                    || sums
                        .iter()
                        .zip(totals)
                        .filter(agrees)
                        .any(|(sum, _)| sum.terms >= 2);
                // Of two readings that agree as well, the one that the layout suggests.
                if proves
                    && best.as_ref().is_none_or(|&(most, ..)| {
                        agreeing > most
                            || agreeing == most
                                && count == natural
                                && rule.share(row, 0.0).is_some()
                                && !rule.skip_apart
                    })
                {
                    best = Some((agreeing, count, sums.clone()));
                }
                // Of the rules for the rows that the layout suggests, the one that comes nearest.
                if count == natural && sums.iter().any(|sum| sum.terms >= 2) {
                    let off: f64 = sums
                        .iter()
                        .zip(totals)
                        .map(|(sum, total)| (sum.stated - total.value).abs())
                        .sum();
                    by_layout = by_layout
                        .filter(|(least, _)| *least <= off)
                        .or_else(|| Some((off, sums.clone())));
                }
            }
        }
        let (severity, count, sums) = match (best, by_layout) {
            (Some((_, count, sums)), _) => (High, count, sums),
            (None, Some((_, sums))) if self.is_plain_total(index, &sums) => (Medium, natural, sums),
            _ => return 0,
        };
        for (at, sum) in sums.into_iter().enumerate() {
            let total = self.rows[index].amounts[at];
            let is_no_sum =
                |head: &String| is_apart(head) || NUMBERINGS.contains(&head.trim_end_matches('.'));
            let additive =
                !total.percent && !self.heads.get(&total.cell.column).is_some_and(is_no_sum);
            if self.adds_up(sum, &total) {
                self.checked.push((total.cell.segment, None));
            } else if additive && sum.terms >= 2 {
                self.rows[index].amounts[at].mended = sum.stated;
                self.checked.push((
                    total.cell.segment,
                    Some(self.fault(severity, &total, sum, "above")),
                ));
            }
        }
        count
    }

    /// Whether a total that adds up in no column is meant as the sum of the rows above it all the same.
    /// Statements also list totals whose parts are elsewhere, and those are seldom near the sum.
    fn is_plain_total(&self, index: usize, sums: &[Sum]) -> bool {
        let row = &self.rows[index];
        let bare = row.label.split_whitespace().count() == 1 || row.label.starts_with("grand");
        let last = self.rows[index + 1..]
            .iter()
            .all(|row| row.amounts.is_empty());
        let near =
            |(sum, total): (&Sum, &Amount)| (0.5..=2.0).contains(&(sum.stated / total.value));
        !row.apart && (bare && last || sums.iter().zip(&row.amounts).all(near))
    }

    /// A column that is headed as a total, against those to its left. Most rows must bear the reading out.
    fn total_columns(&mut self) {
        let columns: Vec<_> = self
            .heads
            .iter()
            .filter(|(_, head)| is_total(head))
            .map(|(&column, _)| column)
            .collect();
        let faulted: HashSet<_> = self
            .checked
            .iter()
            .filter(|(_, fault)| fault.is_some())
            .map(|(segment, _)| *segment)
            .collect();
        for column in columns {
            let across = |row: &Row<'a>, from: usize| {
                let [start, end] = [from, column]
                    .map(|bound| row.amounts.partition_point(|it| it.cell.column < bound));
                let parts = row.amounts[start..end].iter();
                let sum = parts.fold(
                    Sum {
                        decimals: i32::MAX,
                        ..Sum::default()
                    },
                    |sum, amount| Sum {
                        stated: sum.stated + amount.value,
                        mended: sum.mended + amount.mended,
                        terms: sum.terms + 1,
                        decimals: sum.decimals.min(amount.decimals),
                    },
                );
                Some((sum, *row.at(column)?))
                    .filter(|(sum, total)| sum.terms >= 2 && !total.percent && !row.apart)
            };
            let agreeing = |from: usize| {
                let sample = self
                    .rows
                    .iter()
                    .filter_map(|row| across(row, from))
                    .take(4 * REACH);
                sample.fold((0, 0), |(good, all), (sum, total)| {
                    (good + usize::from(self.adds_up(sum, &total)), all + 1)
                })
            };
            let readings =
                (column.saturating_sub(REACH)..column).map(|from| (agreeing(from), from));
            let Some((_, from)) = readings
                .filter(|&((good, all), _)| good > 0 && 2 * good >= all)
                .max_by_key(|&((good, _), _)| good)
            else {
                continue;
            };
            let rows = self
                .rows
                .iter()
                .filter_map(|row| across(row, from))
                .filter(|(_, total)| !faulted.contains(&total.cell.segment));
            let checked: Checked = rows
                .map(|(sum, total)| {
                    (
                        total.cell.segment,
                        (!self.adds_up(sum, &total))
                            .then(|| self.fault(High, &total, sum, "to its left")),
                    )
                })
                .collect();
            self.checked.extend(checked);
        }
    }

    fn fault(&self, severity: Severity, total: &Amount, sum: Sum, side: &str) -> Fault {
        let digits = total
            .cell
            .figure()
            .map_or(0..total.cell.text.len(), |figure| figure.range);
        let written = &total.cell.text[digits.clone()];
        let like =
            |value: f64| written_like(value, total.decimals.max(sum.decimals), written, self.point);
        let sign = |value: f64| if value < 0.0 { "-" } else { "" };
        let says = format!(
            "the total is {}{written}, but the {} figures {side} add up to {}{}, a difference of {}",
            sign(total.value),
            sum.terms,
            sign(sum.stated),
            like(sum.stated),
            like(sum.stated - total.value)
        );
        // Either the total or one of its parts is wrong, so there is no one fix to suggest.
        Fault::new(severity, says).on(total.cell.words(&digits))
    }
}

fn amount<'a>(cell: &'a Cell<'a>, figure: &Figure, reading: usize) -> Option<Amount<'a>> {
    let reading = figure.readings[reading].or(figure.readings[1 - reading])?;
    let negative = figure.minus || figure.bracketed || cell.text.trim_end().ends_with('-');
    let value = if negative {
        -reading.size
    } else {
        reading.size
    };
    Some(Amount {
        cell,
        value,
        mended: value,
        decimals: reading.decimals,
        percent: figure.percent,
    })
}
