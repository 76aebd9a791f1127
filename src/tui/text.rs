//! A paragraph whose parts have tones, which the theme turns into styles.

use std::borrow::Cow;
use std::ops::Range;

use super::glyph;
use crate::packet::{Severity, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Muted,
    Faint,
    Accent,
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
    pub tones: Vec<(Range<usize>, Tone)>,
    /// The bytes at its start that later rows are indented past.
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

    /// Where each row starts, when it is wrapped.
    pub fn rows(&self, width: usize) -> Vec<usize> {
        let (lead, indent) = self.indent(width);
        let mut starts = glyph::wrap(&self.text[lead..], (width - indent).max(1));
        starts.iter_mut().skip(1).for_each(|start| *start += lead);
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
pub fn signal(signal: Option<bool>) -> (&'static str, Tone) {
    match signal {
        Some(true) => ("✗", Tone::Bad),
        Some(false) => ("✓", Tone::Good),
        None => ("?", Tone::Warn),
    }
}

/// A verdict as what was done.
pub fn done(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "passed",
        Verdict::Flagged => "sent back",
        Verdict::Rejected => "rejected",
    }
}

/// The same, as it is said of the work.
pub fn done_to_it(verdict: Verdict) -> String {
    if verdict == Verdict::Flagged {
        "sent it back".into()
    } else {
        format!("{} it", done(verdict))
    }
}

pub fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with(['x', 'h', 's']) {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

/// A length of time, to the nearest unit that matters.
pub fn span(seconds: i64) -> String {
    match seconds.abs() / 60 {
        minutes @ ..100 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h", (minutes + 30) / 60),
        minutes => format!("{} days", (minutes + 720) / 1440),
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

/// The end of `text` that fits in `width` cells. It says more of a key or a path than the start does.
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
