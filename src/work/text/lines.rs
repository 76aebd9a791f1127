//! The lines of a text, whichever way they end.

use std::ops::Range;

/// The bytes of each line, without its end.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let bytes = text.as_bytes();
    let terminator = terminator(text);
    let last_is_unended = bytes.last().is_some_and(|&last| last != terminator);
    let ends = memchr::memchr_iter(terminator, bytes).chain(last_is_unended.then_some(bytes.len()));
    let mut next_start = 0;
    ends.map(move |end| {
        let start = next_start;
        next_start = end + 1;
        let ends_with_crlf = end < bytes.len() && bytes[start..end].ends_with(b"\r");
        start..end - usize::from(ends_with_crlf)
    })
}

/// How many ranges `lines` gives. Counting bytes is many times as fast as walking the lines.
pub fn line_count(text: &str) -> usize {
    let bytes = text.as_bytes();
    let terminator = terminator(text);
    let last_is_unended = bytes.last().is_some_and(|&last| last != terminator);
    memchr::memchr_iter(terminator, bytes).count() + usize::from(last_is_unended)
}

/// The byte that ends lines: a line feed, except in the files of old Macs.
fn terminator(text: &str) -> u8 {
    let has = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    if !has(b'\n') && has(b'\r') {
        b'\r'
    } else {
        b'\n'
    }
}

/// How the first line of `text` ends.
pub fn line_end(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

/// The blanks before byte `at`, if nothing else is before it on its line.
pub fn indent_at(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
    starts_line.then(|| &text[before.len()..at])
}

/// Names lines or pages for a person, as in `pages 1-3, 7`. The numbers must be in order.
pub fn numbered(unit: &str, numbers: &[usize]) -> String {
    let name_run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = numbers.chunk_by(|a, b| a + 1 == *b).map(name_run).collect();
    let plural = if numbers.len() == 1 { "" } else { "s" };
    format!("{unit}{plural} {}", runs.join(", "))
}

/// Gives line numbers for byte offsets. Each answer costs the distance from the previous one.
pub struct LineCounter<'a> {
    bytes: &'a [u8],
    terminator: u8,
    /// The offset that was last asked about, which is on `line`.
    at: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            terminator: terminator(text),
            at: 0,
            line: 1,
        }
    }

    /// The line that byte `at` is on, counting from 1.
    pub fn line_of(&mut self, at: usize) -> u32 {
        let at = at.min(self.bytes.len());
        let ends_in = |bytes| memchr::memchr_iter(self.terminator, bytes).count();
        if at < self.at {
            self.line -= ends_in(&self.bytes[at..self.at]);
        } else {
            self.line += ends_in(&self.bytes[self.at..at]);
        }
        self.at = at;
        self.line as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_as_they_are_walked() {
        for text in ["", "a", "a\n", "a\r\nb", "a\rb\r", "\n\n", "a\rb\nc"] {
            assert_eq!(line_count(text), lines(text).count(), "{text:?}");
        }
    }

    fn split(text: &str) -> Vec<&str> {
        lines(text).map(|line| &text[line]).collect()
    }

    #[test]
    fn every_kind_of_line_end_is_left_out() {
        assert_eq!(split("a\r\nb\n\nc"), ["a", "b", "", "c"]);
        assert_eq!(split("a\rb\r"), ["a", "b"]);
        assert_eq!(split("a\rb\n"), ["a\rb"]);
        assert!(split("").is_empty());
    }

    #[test]
    fn lines_are_counted_forwards_and_backwards() {
        let mut counter = LineCounter::new("a\nb\nc");
        assert_eq!([4, 0, 2, 99].map(|at| counter.line_of(at)), [3, 1, 2, 3]);
    }

    #[test]
    fn neighbouring_numbers_become_a_run() {
        assert_eq!(numbered("page", &[1, 2, 3, 7]), "pages 1-3, 7");
        assert_eq!(numbered("line", &[4]), "line 4");
    }
}
