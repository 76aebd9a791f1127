//! Totals that do not add up, at the foot of a column or at the end of a row.

mod across;
mod down;
mod sum;
mod worksheet;

pub use sum::CheckedTotal;
use worksheet::Worksheet;

use super::digits::DecimalMark;
use super::table::{Cell, Table};

/// Checks each total in the table whose parts can be told.
pub fn check(table: &Table) -> Vec<CheckedTotal> {
    if let Some(mark) = decimal_mark(table) {
        return check_with(table, mark);
    }
    // Where every figure is like 1.234, the reading in which the table adds up is the right one.
    let with_point = check_with(table, DecimalMark::Point);
    if count_faults(&with_point) == 0 {
        return with_point;
    }
    let with_comma = check_with(table, DecimalMark::Comma);
    let comma_is_better = count_faults(&with_comma) < count_faults(&with_point)
        && with_comma.len() >= with_point.len();
    if comma_is_better {
        with_comma
    } else {
        with_point
    }
}

/// The decimal mark, if some figure can be read in only one way. Where figures disagree, it is the point.
fn decimal_mark(table: &Table) -> Option<DecimalMark> {
    let marked = table
        .rows
        .iter()
        .flatten()
        .filter(|cell| cell.text.contains(['.', ',', '٫']));
    let mut mark = None;
    for figure in marked.filter_map(Cell::figure) {
        if figure.readings.with_comma.is_none() {
            return Some(DecimalMark::Point);
        }
        if figure.readings.with_point.is_none() {
            mark = Some(DecimalMark::Comma);
        }
    }
    mark
}

fn check_with(table: &Table, mark: DecimalMark) -> Vec<CheckedTotal> {
    let mut sheet = Worksheet::read(table, mark);
    let mut checked = down::check(&mut sheet);
    checked.extend(across::check(&sheet, &checked));
    checked
}

fn count_faults(checked: &[CheckedTotal]) -> usize {
    checked.iter().filter(|total| total.fault.is_some()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lens::builtin::tie_out::table::tables;
    use crate::packet::File;
    use crate::work::Work;

    fn said(csv: &'static str) -> Vec<String> {
        let work = Work::read(&[File::new("a.csv", csv)]);
        let checked = check(&tables(&work.documents[0]).unwrap()[0]);
        assert!(!checked.is_empty());
        checked
            .into_iter()
            .filter_map(|total| Some(total.fault?.says))
            .collect()
    }

    #[test]
    fn a_wrong_subtotal_is_not_reported_again_in_the_total() {
        let csv = "Item,A,B\na,1,10\nb,2,20\nSubtotal,3,31\nc,4,40\nTotal,7,70\n";
        assert_eq!(
            said(csv),
            ["the total is 31, but the 2 figures above add up to 30, a difference of 1"]
        );
    }

    #[test]
    fn a_discount_is_taken_off() {
        assert!(said("Item,Cost\na,100\nb,50\nLess discount,20\nTotal,130\n").is_empty());
    }

    #[test]
    fn a_column_of_totals_is_checked_across() {
        let csv = "Item,A,B,Total\na,1,2,3\nb,4,5,9\nc,6,7,14\n";
        assert_eq!(
            said(csv),
            ["the total is 14, but the 2 figures to its left add up to 13, a difference of 1"]
        );
    }
}
