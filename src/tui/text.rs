//! A paragraph whose parts have tones, which the theme turns into styles.

use std::borrow::Cow;
use std::ops::Range;

use super::glyph;
use crate::packet::{Severity, Signal, Verdict};

/// What a piece of text is, and so how it looks. Those from `Keyword` on are for the syntax of
/// code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Muted,
    Faint,
    Accent,
    /// A key to press, or a heading.
    Key,
    Good,
    Warn,
    Bad,
    Inserted,
    Deleted,
    Quote,
    Keyword,
    String,
    Comment,
    Constant,
    Function,
    Type,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Low => Self::Accent,
            Severity::Medium => Self::Warn,
            Severity::High => Self::Bad,
        }
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Good,
            Verdict::Flagged => Self::Warn,
            Verdict::Rejected => Self::Bad,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: String,
    /// Bytes of `text`, in order. Together they cover all of it.
    pub tones: Vec<(Range<usize>, Tone)>,
    /// How many bytes at its start are a lead, such as a bullet. Later rows are indented past it.
    lead: usize,
}

impl Text {
    pub fn new(text: impl AsRef<str>, tone: impl Into<Tone>) -> Self {
        Self::default().and(text, tone)
    }

    pub fn and(mut self, text: impl AsRef<str>, tone: impl Into<Tone>) -> Self {
        self.push(text, tone);
        self
    }

    pub fn push(&mut self, text: impl AsRef<str>, tone: impl Into<Tone>) {
        let start = self.text.len();
        self.text.push_str(text.as_ref());
        self.tones.push((start..self.text.len(), tone.into()));
    }

    pub fn append(&mut self, other: &Self) {
        for (range, tone) in &other.tones {
            self.push(&other.text[range.clone()], *tone);
        }
    }

    /// Adds an item to a list of them, with a dot between.
    pub fn item(&mut self, text: impl AsRef<str>, tone: impl Into<Tone>) {
        if !self.text.is_empty() {
            self.push(" · ", Tone::Faint);
        }
        self.push(text, tone);
    }

    /// What is added from here on wraps under itself.
    pub fn hanging(mut self) -> Self {
        self.lead = self.text.len();
        self
    }

    pub fn width(&self) -> usize {
        glyph::width(&self.text)
    }

    /// The lead in bytes and in cells. One that would leave too little room does not hang.
    pub fn indent(&self, width: usize) -> (usize, usize) {
        let cells = glyph::width(&self.text[..self.lead]);
        if 2 * cells > width {
            (0, 0)
        } else {
            (self.lead, cells)
        }
    }

    /// The byte at which each row starts, when it is wrapped to `width` cells.
    pub fn rows(&self, width: usize) -> Vec<usize> {
        let (lead, indent) = self.indent(width);
        let mut starts = glyph::wrap(&self.text[lead..], (width - indent).max(1));
        for start in &mut starts[1..] {
            *start += lead;
        }
        starts
    }
}

/// A severity's shape, so that colour is never its only sign.
pub fn shape(severity: Severity) -> &'static str {
    match severity {
        Severity::Low => "○",
        Severity::Medium => "●",
        Severity::High => "▲",
    }
}

/// A lens's signal, as a sign and its tone.
pub fn signal(signal: Signal) -> (&'static str, Tone) {
    match signal {
        Signal::Flagged => ("✗", Tone::Bad),
        Signal::Clear => ("✓", Tone::Good),
        Signal::Unsure => ("?", Tone::Warn),
        Signal::Silent => ("", Tone::Plain),
    }
}

/// A verdict in the past tense, such as "sent back".
pub fn done(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "passed",
        Verdict::Flagged => "sent back",
        Verdict::Rejected => "rejected",
    }
}

/// A verdict in the past tense with the work as its object, such as "sent it back".
pub fn done_to_it(verdict: Verdict) -> String {
    if verdict == Verdict::Flagged {
        "sent it back".into()
    } else {
        format!("{} it", done(verdict))
    }
}

/// A number with its noun, such as "1 fix" or "2 fixes".
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        format!("1 {noun}")
    } else if noun.ends_with(['x', 'h', 's']) {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

/// A length of time, rounded to minutes, hours or days.
pub fn span(seconds: i64) -> String {
    const HOUR: i64 = 60;
    const DAY: i64 = 24 * HOUR;
    let minutes = seconds.abs() / 60;
    if minutes < 100 {
        format!("{minutes} min")
    } else if minutes < 2 * DAY {
        format!("{} h", (minutes + HOUR / 2) / HOUR)
    } else {
        format!("{} days", (minutes + DAY / 2) / DAY)
    }
}

/// The start of `text`, for places that show one line or two of something that may be huge.
pub fn head(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
    }
}

/// The end of `text` that fits in `width` cells. It says more of a key or a path than the start
/// does.
pub fn tail(text: &str, width: usize) -> Cow<'_, str> {
    let whole = glyph::width(text);
    if whole <= width {
        return text.into();
    }
    // The ellipsis takes a cell too.
    let mut excess = whole - width + 1;
    for glyph in glyph::glyphs(text, 0..text.len()) {
        if excess == 0 {
            return format!("…{}", &text[glyph.at..]).into();
        }
        excess = excess.saturating_sub(glyph.width);
    }
    "…".into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_text_says_so_and_keeps_whole_characters() {
        assert_eq!(head("grün", 3), "gr…");
        assert_eq!(tail("cart.total", 6), "…total");
        assert_eq!(tail("日本語", 4), "…語");
        assert_eq!(tail("total", 5), "total");
    }

    #[test]
    fn later_rows_hang_under_the_text_after_the_lead() {
        let text = Text::new("- ", Tone::Muted)
            .hanging()
            .and("one two three", Tone::Plain);
        assert_eq!(text.rows(9), [0, 10]);
        assert_eq!(text.indent(9), (2, 2));
        assert_eq!(text.indent(3), (0, 0));
    }

    #[test]
    fn a_span_is_in_the_unit_that_matters() {
        assert_eq!(span(-99 * 60), "99 min");
        assert_eq!(span(100 * 60), "2 h");
        assert_eq!(span(60 * 3600), "3 days");
    }
}
