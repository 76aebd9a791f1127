//! Paragraphs to read and scroll.

use crate::tui::text::Text;

const WIDEST: usize = 106;

#[derive(Default)]
pub struct Page {
    pub title: &'static str,
    pub lines: Vec<Text>,
    /// The first paragraph on screen, and how many of its rows are above that.
    pub top: (usize, usize),
    pub wanted_width: u16,
    /// As last drawn.
    pub size: (usize, usize),
}

impl Page {
    pub fn new(title: &'static str, lines: Vec<Text>) -> Self {
        let width = |line: &Text| {
            if line.text.len() > 4 * WIDEST {
                WIDEST
            } else {
                line.width()
            }
        };
        let widest = lines.iter().take(1000).map(width).max().unwrap_or(0);
        Self {
            title,
            wanted_width: widest.clamp(60, WIDEST) as u16,
            lines,
            ..Self::default()
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        let last_top = self.walk((self.lines.len(), 0), -(self.size.1 as isize));
        self.top = if rows == isize::MAX {
            last_top
        } else {
            self.walk(self.top, rows).min(last_top)
        };
    }

    fn walk(&self, (mut line, row): (usize, usize), rows: isize) -> (usize, usize) {
        let height = |line: usize| self.lines[line].rows(self.size.0).len() as isize;
        let mut row = row as isize + rows;
        while row < 0 && line > 0 {
            line -= 1;
            row += height(line);
        }
        while line < self.lines.len() && row >= height(line) {
            row -= height(line);
            line += 1;
        }
        (line, row.max(0) as usize)
    }
}
