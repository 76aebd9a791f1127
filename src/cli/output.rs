//! What commands print. Results go to standard output, and words for the person to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use unicode_width::UnicodeWidthStr;

use crate::printable;

/// Whether anyone still reads standard output. A reader that leaves, as `head` does, changes
/// neither what a command stores nor its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    Reading,
    Gone,
}

/// `text` must already be safe for a terminal.
pub fn print(text: &str) -> Result<Reader> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(text.as_bytes());
    match written.and_then(|()| stdout.flush()) {
        Ok(()) => Ok(Reader::Reading),
        Err(why) if why.kind() == ErrorKind::BrokenPipe => Ok(Reader::Gone),
        Err(why) => Err(why).context("cannot write to standard output"),
    }
}

pub fn print_line(text: &str) -> Result<Reader> {
    print(&format!("{}\n", printable::line(text)))
}

pub fn print_json(value: &serde_json::Value) -> Result<Reader> {
    print(&format!("{}\n", printable::json(&value.to_string())))
}

/// A failure is ignored: with the terminal gone, there is nobody to tell.
pub fn say(words: impl Display) {
    let words = words.to_string();
    writeln!(std::io::stderr(), "signoff: {}", printable::line(&words)).ok();
}

/// Lines up the cells of rows that may come a page at a time. Widths are in terminal cells.
pub struct Table<const COLUMNS: usize> {
    widths: [usize; COLUMNS],
    widest: usize,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    /// A value that is wider than `widest` pushes its own row along, and not every other.
    pub fn new(widest: usize) -> Self {
        Self {
            widths: [0; COLUMNS],
            widest,
        }
    }

    /// The rows as lines that are safe to print. Columns never get narrower than on earlier pages.
    pub fn lay_out(&mut self, rows: &[[impl AsRef<str>; COLUMNS]]) -> String {
        let rows: Vec<_> = rows
            .iter()
            .map(|row| row.each_ref().map(|cell| printable::line(cell.as_ref())))
            .collect();
        for row in &rows {
            for (width, cell) in self.widths.iter_mut().zip(row) {
                *width = cell.width().min(self.widest).max(*width);
            }
        }
        let mut text = String::new();
        for row in &rows {
            let (last, others) = row.split_last().expect("a table has a column");
            for (cell, width) in others.iter().zip(self.widths) {
                text.push_str(cell);
                let padding = width.saturating_sub(cell.width()) + 2;
                text.extend(std::iter::repeat_n(' ', padding));
            }
            text.push_str(last);
            text.push('\n');
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn columns_line_up_by_cells_and_a_long_value_moves_only_its_own_row() {
        let mut table = Table::new(5);
        let first_page = table.lay_out(&[["a", "1"], ["日本", "2"]]);
        assert_eq!(first_page, "a     1\n日本  2\n");
        let second_page = table.lay_out(&[["much too long", "3"], ["b", "4"]]);
        assert_eq!(second_page, "much too long  3\nb      4\n");
    }
}
