//! Pairing a string table with its source by key, and giving it rows for the strings that it lacks.

use foldhash::{HashMap, HashSet};

use crate::packet::FileRole;
use crate::work::formats;
use crate::work::model::{Document, Kind, Meter, Segment, Step, TableString, UNTRANSLATABLE};

/// Each string's pair in the source.
pub fn pair(work: &mut Document, source: &Document) -> Vec<Option<u32>> {
    let mut pairs = match_keys(work, source);
    // A source with a source of its own gains no rows, since others count on its numbering.
    if work.role == FileRole::Work {
        let missing = find_missing(work, source);
        let originals = missing.iter().map(|row| &source.strings[row.original]);
        if !work.meter.admits(originals.map(weight_when_missing).sum()) {
            return Vec::new();
        }
        if !missing.is_empty() {
            pairs = insert_missing(work, source, pairs, &missing);
        }
    }
    for (index, pair) in pairs.iter().enumerate() {
        let segment = &mut work.segments[index];
        if let Some(pair) = pair {
            let string = &mut work.strings[index];
            let own_weight = string.weight();
            inherit(string, &source.strings[*pair as usize]);
            if !work.meter.admits(string.weight() - own_weight) {
                return Vec::new();
            }
        } else if segment.kind == Kind::Plain {
            segment.kind = Kind::Extra;
        }
    }
    pairs
}

/// A missing string also keeps each step of its path, which may be as long as its key.
fn weight_when_missing(original: &TableString) -> usize {
    let steps = original.key.split('.').count();
    original.weight() + steps + Meter::units_of(original.key.len())
}

fn match_keys(work: &Document, source: &Document) -> Vec<Option<u32>> {
    let numbered = source.strings.iter().zip(0..source.len() as u32);
    let keys: HashMap<_, _> = numbered
        .map(|(string, index)| (string.identity(), index))
        .collect();
    let general_forms = general_forms(source);
    let pair = |string: &TableString| {
        let same_key = keys.get(&string.identity());
        same_key
            .or_else(|| general_forms.get(string.plural_group()?))
            .copied()
    };
    work.strings.iter().map(pair).collect()
}

/// For each plural message, its form `other`, or else its last form. Each language has its own
/// forms, and one that the source lacks is translated from this one.
fn general_forms(source: &Document) -> HashMap<&str, u32> {
    let mut forms = HashMap::default();
    for (string, index) in source.strings.iter().zip(0_u32..) {
        let Some(plural) = &string.plural else {
            continue;
        };
        let known = forms.entry(plural.group.as_str()).or_insert(index);
        if plural.is_other() || source.plural(*known as usize) != Some("other") {
            *known = index;
        }
    }
    forms
}

/// Gives a string the note, limit and flags that only its source states.
fn inherit(string: &mut TableString, original: &TableString) {
    if string.note.is_empty() {
        string.note.clone_from(&original.note);
    }
    string.max_length = string.max_length.or(original.max_length);
    for flag in &original.flags {
        let carries_over = flag == UNTRANSLATABLE || flag.ends_with("-format");
        if carries_over && !string.has_flag(flag) {
            string.flags.push(flag.clone());
        }
    }
}

/// A string that only the source has.
struct Missing {
    /// Its index in the source.
    original: usize,
    /// How many of the work's own rows go before it. It follows the string that it follows in the source.
    rows_before: usize,
}

/// The strings that the work should have and does not, in the source's order.
fn find_missing(work: &Document, source: &Document) -> Vec<Missing> {
    let numbered = work.strings.iter().zip(1..);
    let row_of: HashMap<_, usize> = numbered
        .map(|(string, row)| (string.identity(), row))
        .collect();
    let plural_groups: HashSet<_> = work
        .strings
        .iter()
        .filter_map(TableString::plural_group)
        .collect();
    let mut seen = HashSet::default();
    let mut missing = Vec::new();
    let mut rows_before = 0;
    for (original, string) in source.strings.iter().enumerate() {
        if let Some(&row) = row_of.get(&string.identity()) {
            rows_before = row;
            continue;
        }
        // The work's language may have no use for a plural form, unless it is `other`.
        let is_optional_form = string.plural.as_ref().is_some_and(|plural| {
            !plural.is_other() && plural_groups.contains(plural.group.as_str())
        });
        if is_optional_form || string.has_flag(UNTRANSLATABLE) {
            continue;
        }
        let is_first_with_its_key = seen.insert(string.identity());
        if is_first_with_its_key {
            missing.push(Missing {
                original,
                rows_before,
            });
        }
    }
    missing
}

/// One row of the work, while the rows are put in order.
struct Row {
    /// The work's own rows count from 1, and a missing row has the number of the row before it.
    number: usize,
    segment: Segment,
    string: TableString,
    pair: Option<u32>,
}

/// Gives the work a row for each missing string, and returns the pairs of all of its rows.
fn insert_missing(
    work: &mut Document,
    source: &Document,
    pairs: Vec<Option<u32>>,
    missing: &[Missing],
) -> Vec<Option<u32>> {
    let mut rows = Vec::with_capacity(pairs.len() + missing.len());
    let own = work.segments.drain(..).zip(work.strings.drain(..));
    for (index, (segment, string)) in own.enumerate() {
        rows.push(Row {
            number: index + 1,
            segment,
            string,
            pair: pairs[index],
        });
    }
    let originals: Vec<_> = missing.iter().map(|missing| missing.original).collect();
    let mut paths = formats::key_paths(source, &originals).into_iter();
    for missing in missing {
        let original = &source.strings[missing.original];
        rows.push(Row {
            number: missing.rows_before,
            segment: Segment {
                kind: Kind::Missing,
                ..Segment::default()
            },
            string: unwritten_copy(original, paths.next().unwrap_or_default()),
            pair: Some(missing.original as u32),
        });
    }
    // The sort is stable, so a missing row stays after the row whose number it has.
    rows.sort_by_key(|row| row.number);
    let mut pairs = Vec::with_capacity(rows.len());
    work.segments.reserve_exact(rows.len());
    work.strings.reserve_exact(rows.len());
    for row in rows {
        work.segments.push(row.segment);
        work.strings.push(row.string);
        pairs.push(row.pair);
    }
    pairs
}

/// A source's string as one that has no place in the work's file.
fn unwritten_copy(original: &TableString, path: Vec<Step>) -> TableString {
    TableString {
        raw: None,
        slot: None,
        whole: 0..0,
        lines: 0..0,
        path,
        ..original.clone()
    }
}
