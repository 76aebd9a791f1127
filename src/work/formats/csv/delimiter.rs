//! Telling which delimiter a file uses. Sniffing libraries are misled by title rows above decimal commas.

use super::fields::{DELIMITERS, Dialect, is_quoted};
use crate::work::text::{extension, lines};

/// How many bytes at the start of a file are looked at.
const SAMPLE: usize = 16 << 10;

/// The delimiter that the file or its name states, or else the one that cuts the most rows into
/// the same number of fields. Of those that fit equally well, the last in [`DELIMITERS`] is taken.
pub fn detect(name: &str, text: &str) -> u8 {
    let sample = &text[..text.floor_char_boundary(SAMPLE)];
    if let Some(stated) = sample
        .strip_prefix("sep=")
        .and_then(|rest| rest.bytes().next())
        && DELIMITERS.contains(&stated)
    {
        return stated;
    }
    if extension(name) == "tsv" && sample.contains('\t') {
        return b'\t';
    }
    let present = DELIMITERS
        .iter()
        .copied()
        .filter(|&delimiter| sample.contains(char::from(delimiter)));
    let fitting = present.filter_map(|delimiter| Some((delimiter, fit(delimiter, sample)?)));
    fitting
        .max_by_key(|&(_, fit)| fit)
        .map_or(b',', |(delimiter, _)| delimiter)
}

/// How many rows have one number of fields. A greater fit is a better one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    without_stray_quotes: usize,
    all: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    fields: u32,
    has_stray_quote: bool,
}

/// The fit of the commonest number of fields. None if over three rows in four are a single field.
fn fit(delimiter: u8, sample: &str) -> Option<Fit> {
    let mut rows = rows(delimiter, sample);
    let count = rows.len();
    rows.retain(|row| row.fields > 1);
    if rows.len() * 4 < count {
        return None;
    }
    rows.sort_unstable();
    let fit_of = |even: &[Row]| Fit {
        without_stray_quotes: even.partition_point(|row| !row.has_stray_quote),
        all: even.len(),
    };
    rows.chunk_by(|a, b| a.fields == b.fields).map(fit_of).max()
}

fn rows(delimiter: u8, mut sample: &str) -> Vec<Row> {
    let dialect = Dialect::new(delimiter, sample);
    let mut rows = Vec::<Row>::new();
    while !sample.is_empty() {
        let scanned = dialect.fields(sample, |raw, cell| {
            let field = &sample[raw];
            let has_stray_quote = field.contains('"') && !is_quoted(field);
            match rows.last_mut() {
                Some(row) if cell.column > 0 => {
                    row.fields += 1;
                    row.has_stray_quote |= has_stray_quote;
                }
                _ => rows.push(Row {
                    fields: 1,
                    has_stray_quote,
                }),
            }
        });
        // The rows after a fault count too, or a broken file would be read with whichever delimiter hides it.
        let next_line = scanned
            .err()
            .and_then(|fault| lines(sample).nth(fault.line));
        sample = next_line.map_or("", |line| &sample[line.start..]);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delimiter_is_the_one_that_cuts_rows_evenly() {
        assert_eq!(detect("a.csv", "Costs, 2026\nrent;1,5\nfood;2\n"), b';');
        assert_eq!(detect("a.csv", "a,b;c\nd,e\n"), b',');
        assert_eq!(detect("a.csv", "sep=|\na,b\nc,d\n"), b'|');
        assert_eq!(detect("a.csv", "one\ntwo\n"), b',');
    }
}
