//! The lines of `show`'s page: outside text made safe and coloured, findings, and reviews.

use std::borrow::Cow;
use std::io::{Result, Write};

use crate::packet::{Checked, Finding, Review, Severity, Signal};
use crate::printable;

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Bold,
    Dim,
    Red,
    Green,
    Yellow,
}

impl Style {
    /// The number that selects it in a terminal's escape sequence.
    fn code(self) -> Option<u8> {
        match self {
            Self::Plain => None,
            Self::Bold => Some(1),
            Self::Dim => Some(2),
            Self::Red => Some(31),
            Self::Green => Some(32),
            Self::Yellow => Some(33),
        }
    }
}

/// One line of outside text, safe to print. Tabs become blanks, so that marks can be set under
/// words.
pub fn shown(text: &str) -> Cow<'_, str> {
    if text.contains('\t') {
        let with_blanks = text.replace('\t', "    ");
        Cow::Owned(printable::line(&with_blanks).into_owned())
    } else {
        printable::line(text)
    }
}

pub struct Writer<W> {
    pub out: W,
    pub has_colour: bool,
}

impl<W: Write> Writer<W> {
    /// `lead` is our own text, and is written as it is. `text` may come from anywhere.
    pub fn line(&mut self, lead: &str, style: Style, text: &str) -> Result<()> {
        let text = shown(text);
        if text.is_empty() {
            return writeln!(self.out, "{}", lead.trim_end());
        }
        match style.code() {
            Some(code) if self.has_colour => writeln!(self.out, "{lead}\x1b[{code}m{text}\x1b[m"),
            _ => writeln!(self.out, "{lead}{text}"),
        }
    }

    pub fn blank_line(&mut self) -> Result<()> {
        writeln!(self.out)
    }

    /// `place` says where the finding is, and is empty if the lines above already do.
    pub fn finding(&mut self, lead: &str, finding: &Finding, place: &str) -> Result<()> {
        let (sign, style) = if !finding.reaches(Severity::default()) {
            ('·', Style::Plain)
        } else if finding.severity == Severity::High {
            ('✗', Style::Red)
        } else {
            ('✗', Style::Yellow)
        };
        let mut text = format!("{sign} {}", finding.severity.name());
        if finding.suppressed {
            text += ", suppressed";
        }
        text += &format!(" {} {}: {}", finding.lens, finding.id, finding.says);
        if !place.is_empty() {
            text += &format!(" — {place}");
        }
        self.line(lead, style, &text)?;
        if let Some(fix) = fix_in_words(finding) {
            self.line(&format!("{lead}  try: "), Style::Green, fix)?;
        }
        Ok(())
    }

    pub fn review(&mut self, review: &Review) -> Result<()> {
        let verdict = review.verdict.map_or("", |verdict| verdict.name());
        let heading = if review.step.is_empty() {
            format!("Review: {verdict}")
        } else {
            format!("Review {}: {verdict}", review.step)
        };
        self.line("", Style::Bold, &heading)?;
        let mut counts = std::collections::HashMap::<&str, usize>::new();
        for finding in &review.findings {
            *counts.entry(&finding.lens).or_default() += 1;
        }
        for lens in &review.lenses {
            self.lens(review, lens, counts.get(lens.as_str()).copied())?;
        }
        for shortfall in review.shortfalls() {
            let line = format!("{}: {shortfall}", shortfall.file);
            self.line("  ", Style::Yellow, &line)?;
        }
        self.blank_line()
    }

    fn lens(&mut self, review: &Review, lens: &str, findings: Option<usize>) -> Result<()> {
        let (sign, style) = match review.signal(lens) {
            Signal::Flagged => ('✗', Style::Red),
            Signal::Clear => ('✓', Style::Green),
            Signal::Unsure => ('?', Style::Yellow),
            Signal::Silent => ('·', Style::Plain),
        };
        let mut text = format!("{sign} {lens}");
        if let Some(findings) = findings {
            text += &format!("  {findings}");
        }
        if let Some(why) = review.errors.get(lens) {
            text += &format!("  could not tell: {why}");
        }
        self.line("  ", style, &text)?;
        let checked = review.checked_by(lens);
        if !checked.is_empty() {
            self.line("    ", Style::Dim, &Checked::in_words(checked))?;
        }
        for unseen_part in review.cut.get(lens).into_iter().flatten() {
            self.line("    ", Style::Dim, unseen_part)?;
        }
        Ok(())
    }
}

fn fix_in_words(finding: &Finding) -> Option<&str> {
    match finding.suggest.as_deref() {
        Some("") => Some("deleting it"),
        Some(words) => Some(words),
        None => finding.wide_fix()?.says.as_deref(),
    }
}
