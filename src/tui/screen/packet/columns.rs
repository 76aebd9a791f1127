//! How the work pane's width is shared among numbers, keys, source and work, or among a worksheet's
//! columns.

use std::ops::Range;

use crate::reading::{Loaded, Part};
use crate::work::{Layout, Section};

/// The cells that the cursor's bar and a finding's sign take.
pub const SIGNS: usize = 3;
/// The cells between two columns.
const GAP: usize = 2;
const NARROWEST_KEY: usize = 3;
const WIDEST_KEY: usize = 36;
const WIDEST_CELL: usize = 44;
/// Prose is hard to read in longer rows.
const WIDEST_PROSE: usize = 110;
/// In no more room than this, a worksheet's first column scrolls away with the others.
const TOO_NARROW_TO_FREEZE: usize = 30;

/// Cells, counted from the pane's left edge.
pub type Span = Range<usize>;

pub struct Columns {
    /// How many digits a line's number has.
    pub digits: usize,
    pub key: Option<Span>,
    pub source: Option<Span>,
    pub work: Span,
    /// In a worksheet, the columns that are on screen.
    pub grid: Vec<GridColumn>,
}

pub struct GridColumn {
    pub index: usize,
    pub span: Span,
}

impl Columns {
    /// `first_scrolling` is the worksheet's column that the person has scrolled to.
    pub fn new(loaded: &Loaded, part: &Part, pane_width: usize, first_scrolling: usize) -> Self {
        let document = &loaded.work.documents[part.document];
        let width = pane_width.saturating_sub(1);
        let digits = (largest_number(loaded, part).max(10).ilog10() + 1) as usize;
        // A diff has the old and the new number of each line, and then its sign.
        let (numbers, gap) = if document.layout == Layout::Diff {
            (2 * digits + 2, 1)
        } else {
            (digits, GAP)
        };
        let mut left = SIGNS + numbers + gap;
        let mut room = width.saturating_sub(SIGNS + numbers + GAP);

        let key_share = if document.paired { room / 5 } else { room / 3 };
        let longest_key = loaded.measures[part.document].longest_key;
        let key_width = longest_key.map_or(0, |longest| {
            longest.clamp(NARROWEST_KEY, WIDEST_KEY).min(key_share)
        });
        let mut key = None;
        if key_width > 0 {
            key = Some(left..left + key_width);
            left += key_width + GAP;
            room = room.saturating_sub(key_width + GAP);
        }

        let mut source = None;
        if document.paired && part.worksheet.is_none() {
            // The source gets a little under half, since a translation tends to be longer.
            let source_width = room.saturating_sub(GAP) * 12 / 25;
            source = Some(left..left + source_width);
            left += source_width + GAP;
        }

        // A printed page has broken its own lines, and a wide one is a table.
        let is_running_text =
            document.layout == Layout::Prose && !document.format().has_printed_lines();
        let right = if is_running_text {
            width.min(left + WIDEST_PROSE)
        } else {
            width
        };
        let work = left..right.max(left + 1);
        let grid = match part.worksheet {
            Some(worksheet) => grid_columns(&document.sections[worksheet], first_scrolling, &work),
            None => Vec::new(),
        };
        Self {
            digits,
            key,
            source,
            work,
            grid,
        }
    }
}

/// The largest number that the gutter will show.
fn largest_number(loaded: &Loaded, part: &Part) -> usize {
    let document = &loaded.work.documents[part.document];
    match document.layout {
        Layout::Grid => document.segments[..part.segments.end]
            .last()
            .map_or(0, |cell| cell.row as usize),
        Layout::Diff => loaded.measures[part.document].largest_line,
        Layout::Prose | Layout::Code | Layout::Strings => document.len(),
    }
}

/// The first column stays in view, if it leaves room for the others.
fn grid_columns(worksheet: &Section, first_scrolling: usize, room: &Span) -> Vec<GridColumn> {
    let widest = WIDEST_CELL.min(room.len() / 2).max(1);
    let width_of = |column: usize| {
        let limit = if column == 0 {
            widest.saturating_sub(GAP).max(1)
        } else {
            widest
        };
        worksheet.columns[column].width.clamp(1, limit)
    };

    // A table that nearly fits wraps its widest words, so that its labels do not scroll away from
    // its figures.
    let could_fit = 0..worksheet.columns.len().min(room.len());
    let wanted: usize = could_fit.clone().map(|column| width_of(column) + GAP).sum();
    let excess = wanted.saturating_sub(room.len() + GAP);
    let narrowed = could_fit
        .filter(|&column| !worksheet.columns[column].numeric)
        .max_by_key(|&column| width_of(column))
        .filter(|&column| excess <= width_of(column) / 2);

    let fits = excess == 0 || narrowed.is_some();
    let first = if fits { 0 } else { first_scrolling };
    let frozen = if first > 0 && room.len() > TOO_NARROW_TO_FREEZE {
        0..1
    } else {
        0..0
    };

    let mut columns = Vec::new();
    let mut left = room.start;
    for index in frozen.chain(first..worksheet.columns.len()) {
        let mut right = left + width_of(index);
        if narrowed == Some(index) {
            right -= excess;
        }
        if right > room.end {
            break;
        }
        columns.push(GridColumn {
            index,
            span: left..right,
        });
        left = right + GAP;
    }
    columns
}
