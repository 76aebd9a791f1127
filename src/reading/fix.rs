//! A person's changes to one segment's text. Offsets are bytes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::words;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fix {
    /// The text that the splices were made on.
    pub was: String,
    /// Bytes of `was`, and what replaces them. They are in order, and none overlaps another.
    pub splices: Vec<(Range<usize>, String)>,
    /// Whether the line end after the segment is removed.
    pub joins_next: bool,
}

impl Fix {
    /// A fix of `was` that changes nothing yet.
    pub fn of(was: &str) -> Self {
        Self {
            was: was.into(),
            ..Self::default()
        }
    }

    /// The fix that turns `was` into `text`, word by word.
    pub fn between(was: &str, text: &str) -> Self {
        let differences = words::differences(was, text).into_iter();
        let splices =
            differences.map(|difference| (difference.old, text[difference.new].to_owned()));
        Self {
            splices: splices.collect(),
            ..Self::of(was)
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.splices.is_empty() && !self.joins_next
    }

    /// The segment's text once it is fixed.
    pub fn text(&self) -> String {
        let mut text = self.was.clone();
        for (range, new) in self.splices.iter().rev() {
            text.replace_range(range.clone(), new);
        }
        text
    }

    /// Where bytes of the old text are in the new one.
    /// A range that touches changed words takes in all that replaced them.
    pub fn follow(&self, range: &Range<usize>) -> Range<usize> {
        let mut start = range.start;
        let mut end = range.end;
        for ((old, _), new) in self.splices.iter().zip(self.inserted()) {
            let shifted = |offset: usize| offset - old.end + new.end;
            if old.start <= range.start {
                let starts_inside = range.start < old.end || old == range;
                start = if starts_inside {
                    new.start
                } else {
                    shifted(range.start)
                };
            }
            if old.start < range.end || old == range {
                let ends_inside = range.end < old.end;
                end = if ends_inside {
                    new.end
                } else {
                    shifted(range.end)
                };
            }
        }
        start..end.max(start)
    }

    /// Where each splice's words are in the new text.
    pub fn inserted(&self) -> impl Iterator<Item = Range<usize>> {
        let mut old_end = 0;
        let mut new_end = 0;
        self.splices.iter().map(move |(old, text)| {
            let start = new_end + old.start - old_end;
            old_end = old.end;
            new_end = start + text.len();
            start..new_end
        })
    }

    /// Whether any of these bytes of the old text are changed.
    pub fn touches(&self, range: &Range<usize>) -> bool {
        let overlaps = |other: &Range<usize>| {
            other == range || other.start < range.end && range.start < other.end
        };
        self.splices.iter().any(|(other, _)| overlaps(other))
    }

    /// Puts `text` in place of `range`. Returns false if those words have been changed in another
    /// way.
    pub fn add(&mut self, range: Range<usize>, text: &str) -> bool {
        if self.touches(&range) {
            // Words that another fix removed may only have moved, so removing them again is not the
            // same fix.
            return !text.is_empty() && self.splices.contains(&(range, text.into()));
        }
        let is_before = |other: &Range<usize>| (other.start, other.end) < (range.start, range.end);
        let index = self.splices.partition_point(|(other, _)| is_before(other));
        self.splices.insert(index, (range, text.into()));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_followed_through_the_splices() {
        let fix = Fix::between("one two three", "one 2 three");
        assert_eq!(fix.text(), "one 2 three");
        assert_eq!(fix.follow(&(0..3)), 0..3);
        assert_eq!(fix.follow(&(5..6)), 4..5);
        assert_eq!(fix.follow(&(8..13)), 6..11);
    }

    #[test]
    fn changed_words_take_the_same_fix_again_and_no_other() {
        let mut fix = Fix::of("one two");
        assert!(fix.add(4..7, "2"));
        assert!(fix.add(4..7, "2"));
        assert!(!fix.add(2..5, "x"));
        assert!(fix.add(0..3, "1"));
        assert_eq!(fix.text(), "1 2");
    }
}
