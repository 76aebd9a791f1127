//! Compares a sheet with a reference that lists the same things, row by row and in any order.

use std::collections::{HashMap, HashSet, VecDeque};

use super::currency;
use super::digits::is_digit;
use super::figure::figures;
use super::ledger::{Entry, Ledger, Row, Value};
use super::table::is_total;
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::High;
use crate::work::Document;

/// How many characters of a missing row are quoted.
const MOST_QUOTED: usize = 120;

pub struct Reconciled<'a> {
    /// Each with the segment that it is in.
    pub faults: Vec<(usize, Fault)>,
    /// The segments that were compared.
    pub cells: Vec<usize>,
    /// The references that they were compared with.
    pub with: Vec<&'a Document>,
    /// Whether a row that was lost, doubled or changed would have shown.
    pub is_whole: bool,
}

/// One of our columns, and the reference's column that holds the same.
#[derive(Clone, Copy)]
struct Link {
    ours: usize,
    theirs: usize,
    has_amounts: bool,
    /// We have most of what is in their column.
    covers_theirs: bool,
}

/// Compares `ours` with the reference that it has most columns in common with, if it pairs with any.
/// `summed` are the cells of its totals, which a reference need not have.
pub fn reconcile<'a>(
    ours: &Ledger,
    references: &[Ledger<'a>],
    summed: &HashSet<usize>,
) -> Option<Reconciled<'a>> {
    let linked = references
        .iter()
        .map(|theirs| (theirs, links(ours, theirs)));
    let (theirs, links) = linked
        .filter(|(theirs, links)| is_same_list(theirs, links))
        .max_by_key(|(_, links)| links.len())?;
    let mut with: Vec<_> = theirs.rows.iter().map(|row| row.document).collect();
    with.dedup_by_key(|document| std::ptr::from_ref(*document));
    let mut result = Reconciled {
        faults: Vec::new(),
        cells: Vec::new(),
        is_whole: is_whole(ours, theirs, &links),
        with,
    };
    let (pairs, is_taken) = pair_rows(ours, theirs, &links);
    let mut seen = HashSet::new();
    for (row, pair) in ours.rows.iter().zip(pairs) {
        let is_repeat = !seen.insert(key(row, links.iter().map(|link| link.ours)));
        if let Some(pair) = pair {
            let pair = &theirs.rows[pair];
            let faults = links.iter().filter_map(|link| difference(row, pair, link));
            result.faults.extend(faults);
        } else if row.segments.clone().any(|cell| summed.contains(&cell)) {
            continue;
        } else {
            let name = &result.with[0].name;
            let says = if is_repeat {
                format!("this row is here more often than in {name}")
            } else {
                format!("this row is not in {name}")
            };
            let first = row.entries[0].segment;
            result.faults.push((first, Fault::new(High, says)));
        }
        let compared = links.iter().filter_map(|link| row.entry(link.ours));
        result.cells.extend(compared.map(|entry| entry.segment));
    }
    let last = ours.rows.last()?.entries[0].segment;
    for (row, _) in theirs.rows.iter().zip(is_taken).filter(|(_, taken)| !taken) {
        let texts: Vec<_> = row.entries.iter().map(|entry| row.text(entry)).collect();
        if texts.iter().any(|text| is_total(text)) {
            // It may be a total that was left out, or a payee with such a name.
            result.is_whole = false;
            continue;
        }
        let quote: String = texts.join(", ").chars().take(MOST_QUOTED).collect();
        let says = format!("a row of {} is missing: {quote}", row.document.name);
        result.faults.push((last, Fault::new(High, says)));
    }
    Some(result)
}

/// For each value, the columns that hold it, as bits.
fn columns_by_value<'a>(ledger: &'a Ledger) -> HashMap<&'a Value, u64> {
    let mut columns = HashMap::new();
    for entry in ledger.entries() {
        *columns.entry(&entry.value).or_default() |= 1 << entry.column;
    }
    columns
}

/// For each column of `ledger`, the share of its cells that each column of `other` holds too.
fn shares(ledger: &Ledger, other: &Ledger) -> Vec<Vec<f64>> {
    let in_other = columns_by_value(other);
    let mut counts = vec![vec![0.0; other.headings.len()]; ledger.headings.len()];
    let mut filled = vec![0.0; ledger.headings.len()];
    for entry in ledger.entries() {
        filled[entry.column] += 1.0;
        let mut columns = in_other.get(&entry.value).copied().unwrap_or(0);
        while columns != 0 {
            counts[entry.column][columns.trailing_zeros() as usize] += 1.0;
            columns &= columns - 1;
        }
    }
    for (counts, filled) in counts.iter_mut().zip(filled) {
        for count in counts {
            *count /= f64::max(filled, 1.0);
        }
    }
    counts
}

/// Two columns are linked if each has most of the other's cells. Under the same heading, ours may be
/// a part of theirs.
fn links(ours: &Ledger, theirs: &Ledger) -> Vec<Link> {
    let of_ours = shares(ours, theirs);
    let of_theirs = shares(theirs, ours);
    let mut candidates = Vec::new();
    for (our, heading) in ours.headings.iter().enumerate() {
        for (their, their_heading) in theirs.headings.iter().enumerate() {
            let (found, covered) = (of_ours[our][their], of_theirs[their][our]);
            let is_named = !heading.is_empty() && heading == their_heading;
            if found > 0.5 && (is_named || covered > 0.5) {
                let likeness = found + covered + if is_named { 2.0 } else { 0.0 };
                candidates.push((likeness, our, their));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut links = Vec::<Link>::new();
    for (_, our, their) in candidates {
        if links.iter().all(|it| it.ours != our && it.theirs != their) {
            let cells = || ours.entries().filter(|entry| entry.column == our);
            let amounts = cells().filter(|entry| matches!(entry.value, Value::Amount(_)));
            links.push(Link {
                ours: our,
                theirs: their,
                has_amounts: 2 * amounts.count() > cells().count(),
                covers_theirs: of_theirs[their][our] > 0.5,
            });
        }
    }
    links
}

fn has_all_their_columns(theirs: &Ledger, links: &[Link]) -> bool {
    let is_linked = |entry: &Entry| links.iter().any(|link| link.theirs == entry.column);
    theirs.entries().all(is_linked)
}

/// A summary that takes a few figures from a long table is not a copy with rows missing.
fn is_same_list(theirs: &Ledger, links: &[Link]) -> bool {
    let has_all = has_all_their_columns(theirs, links);
    let mut amounts = links.iter().filter(|link| link.has_amounts);
    amounts.any(|link| has_all || link.covers_theirs)
}

/// Rows need words to be known by. We may leave out columns, or add some that hold no figures.
fn is_whole(ours: &Ledger, theirs: &Ledger, links: &[Link]) -> bool {
    let may_add = has_all_their_columns(theirs, links);
    let is_covered = |entry: &Entry| {
        let is_words = matches!(&entry.value, Value::Words(words) if !words.contains(is_digit));
        links.iter().any(|link| link.ours == entry.column) || (may_add && is_words)
    };
    links.iter().any(|link| !link.has_amounts) && ours.entries().all(is_covered)
}

type Key<'a> = Vec<Option<(&'a Value, bool)>>;

fn key<'a>(row: &'a Row, columns: impl Iterator<Item = usize>) -> Key<'a> {
    let entries = columns.map(|column| row.entry(column));
    entries.map(|entry| entry.map(signed)).collect()
}

fn signed(entry: &Entry) -> (&Value, bool) {
    (&entry.value, entry.is_negative)
}

/// Each of our rows' pair, and whether each of theirs has one. Rows pair by all their cells, or else
/// by their words, or else by their amounts.
fn pair_rows(ours: &Ledger, theirs: &Ledger, links: &[Link]) -> (Vec<Option<usize>>, Vec<bool>) {
    let mut pairs = vec![None; ours.rows.len()];
    let mut is_taken = vec![false; theirs.rows.len()];
    let (amounts, words): (Vec<Link>, Vec<Link>) = links.iter().partition(|it| it.has_amounts);
    for by in [links, &words, &amounts] {
        if by.is_empty() {
            continue;
        }
        let mut free = HashMap::<Key, VecDeque<usize>>::new();
        for (index, row) in theirs.rows.iter().enumerate() {
            if !is_taken[index] {
                let key = key(row, by.iter().map(|link| link.theirs));
                free.entry(key).or_default().push_back(index);
            }
        }
        for (row, pair) in ours.rows.iter().zip(&mut pairs) {
            if pair.is_none()
                && let Some(same) = free.get_mut(&key(row, by.iter().map(|link| link.ours)))
                && let Some(found) = same.pop_front()
            {
                *pair = Some(found);
                is_taken[found] = true;
            }
        }
    }
    (pairs, is_taken)
}

fn difference(row: &Row, pair: &Row, link: &Link) -> Option<(usize, Fault)> {
    let name = &pair.document.name;
    let (ours, theirs) = (row.entry(link.ours), pair.entry(link.theirs));
    let says = match (ours, theirs) {
        (None, None) => return None,
        (None, Some(theirs)) => format!("this row lacks the {} of {name}", pair.text(theirs)),
        (Some(ours), None) => format!("{} is not in this row of {name}", row.text(ours)),
        (Some(ours), Some(theirs)) => {
            let (text, was) = (row.text(ours), pair.text(theirs));
            if ours.value != theirs.value || currency::is_replaced(text, was, &figures(was)) {
                format!("this row has {was} in {name}")
            } else if ours.is_negative == theirs.is_negative {
                return None;
            } else if theirs.is_negative {
                format!("{text} is negative in {name}")
            } else {
                format!("{text} is positive in {name}")
            }
        }
    };
    let segment = ours.unwrap_or(&row.entries[0]).segment;
    Some((segment, Fault::new(High, says)))
}
