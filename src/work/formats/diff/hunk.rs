//! Numbering the lines of one hunk.

use std::ops::Range;

use crate::work::model::{Kind, Segment, span};

/// The old or the new side of a hunk.
#[derive(Default)]
struct Side {
    /// The number of its next line, or 0 if the header gave none.
    next: u32,
    /// How many more lines the header promises.
    left: u32,
}

impl Side {
    /// Reads the range after `sign` in `@@ -1,2 +1,3 @@`.
    fn parse(header: &str, sign: char) -> Option<Self> {
        let mut ranges = header
            .split(' ')
            .skip(1)
            .take_while(|word| !word.starts_with('@'));
        let range = ranges.find_map(|word| word.strip_prefix(sign))?;
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        Some(Self {
            next: start.parse().ok()?,
            left: count.parse().ok()?,
        })
    }

    /// Counts a line, and gives its number.
    fn advance(&mut self) -> u32 {
        let number = self.next;
        if number > 0 {
            self.next = number.saturating_add(1);
        }
        self.left = self.left.saturating_sub(1);
        number
    }
}

pub struct Hunk {
    old: Side,
    new: Side,
    /// How many columns of signs start each line. A merge's diff has more than one.
    sign_columns: usize,
}

impl Hunk {
    /// Starts a hunk from its `@@` line.
    pub fn parse(header: &str) -> Self {
        Self {
            old: Side::parse(header, '-').unwrap_or_default(),
            new: Side::parse(header, '+').unwrap_or_default(),
            sign_columns: header.bytes().take_while(|&byte| byte == b'@').count() - 1,
        }
    }

    /// Whether it has had all the lines that its header promised.
    pub fn is_complete(&self) -> bool {
        self.old.left == 0 && self.new.left == 0
    }

    /// Whether the header promises a line on each side.
    pub fn expects_both_sides(&self) -> bool {
        self.old.left > 0 && self.new.left > 0
    }

    /// Whether the header promises exactly one more line on each side.
    pub fn expects_last_pair(&self) -> bool {
        self.old.left == 1 && self.new.left == 1
    }

    /// The segment of the next line, which is at these bytes of the file.
    pub fn segment(&mut self, line: &str, range: Range<usize>) -> Segment {
        let is_sign = |byte: &u8| matches!(byte, b'+' | b'-' | b' ');
        let width = line
            .bytes()
            .take(self.sign_columns)
            .take_while(is_sign)
            .count();
        let kind = match line.bytes().take(width).find(|&sign| sign != b' ') {
            Some(b'+') => Kind::Added,
            Some(_) => Kind::Removed,
            None => Kind::Plain,
        };
        let mut segment = Segment {
            text: span(range.start + width..range.end),
            kind,
            ..Segment::default()
        };
        if kind != Kind::Added {
            segment.row = self.old.advance();
        }
        if kind != Kind::Removed {
            segment.line = self.new.advance();
        }
        segment
    }
}
