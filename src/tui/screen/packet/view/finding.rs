//! The words for one finding in the list: a summary, or for the current one its facts and its body.

use crate::packet::{Finding, Place, Ruling};
use crate::reading::Reading;
use crate::tui::command::Look;
use crate::tui::keymap::Keymap;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, count, head, shape};
use crate::tui::words::merged;
use crate::work::Position;

/// A finding that says fewer bytes than this is told from its neighbours only by its quote.
const TERSE: usize = 32;
const RUNNERS_UP_NAMED: usize = 4;

pub struct FindingText<'a> {
    screen: &'a PacketScreen,
    reading: &'a Reading,
    index: usize,
    finding: &'a Finding,
    is_offer: bool,
    /// The ruling that a person gave. Some findings take none.
    ruling: Option<Ruling>,
}

impl<'a> FindingText<'a> {
    pub fn new(screen: &'a PacketScreen, index: usize) -> Self {
        let reading = &screen.reading;
        Self {
            screen,
            reading,
            index,
            finding: reading.finding(index),
            is_offer: reading.loaded().is_offer(index),
            ruling: if reading.takes_ruling(index) {
                reading.ruling(index)
            } else {
                None
            },
        }
    }

    pub fn summary(&self) -> Text {
        let mut line = self.sign();
        if !self.is_offer {
            line.push(format!("{} ", self.place()), Tone::Muted);
        }
        let says = head(self.finding.says.lines().next().unwrap_or_default(), 240);
        line.push(
            &says,
            if self.ruling.is_some() {
                Tone::Muted
            } else {
                Tone::Plain
            },
        );
        if let Some(quote) = self.finding.quote()
            && says.len() < TERSE
            && !says.contains(quote)
        {
            line.push(format!(" “{}”", head(quote.trim(), 80)), Tone::Muted);
        }
        line
    }

    /// Its severity, place and state.
    pub fn facts(&self) -> Text {
        self.facts_naming(None)
    }

    pub fn facts_with_lens(&self) -> Text {
        self.facts_naming(Some(&self.finding.lens))
    }

    fn facts_naming(&self, lens: Option<&str>) -> Text {
        let mut line = self.sign();
        if self.is_offer {
            line.push("offer", Tone::Type);
        } else {
            line.push(self.finding.severity.name(), self.finding.severity);
        }
        if let Some(lens) = lens {
            line.item(lens, Tone::Muted);
        }
        if !self.is_offer {
            line.item(self.place(), Tone::Muted);
        }
        if let Some(state) = self.state() {
            line.item(state, Tone::Muted);
        }
        line
    }

    fn sign(&self) -> Text {
        let severity = self.finding.severity;
        let sign = match self.ruling {
            Some(Ruling::Confirmed) => Text::new("✓ ", Tone::Good),
            Some(Ruling::Dismissed) => Text::new("✗ ", Tone::Muted),
            None if self.is_offer => Text::new("+ ", Tone::Type),
            None => Text::new(format!("{} ", shape(severity)), severity),
        };
        sign.hanging()
    }

    fn state(&self) -> Option<&'static str> {
        match self.ruling {
            Some(Ruling::Confirmed) if self.is_offer => Some("to merge"),
            Some(Ruling::Confirmed) => Some("confirmed"),
            Some(Ruling::Dismissed) if self.finding.dismissed_earlier => Some("dismissed earlier"),
            Some(Ruling::Dismissed) => Some("dismissed"),
            None if self.reading.is_own(self.index) => Some("yours"),
            None if self.reading.loaded().is_standing(self.index) => Some("passed earlier"),
            None if self.finding.suppressed => Some("suppressed"),
            None => None,
        }
    }

    fn place(&self) -> String {
        let placed = self.reading.findings().get(self.index);
        let more_rows = placed.rows.as_ref().map_or(0, |rows| rows.count - 1);
        match placed.anchor {
            Some(at) if more_rows > 0 => format!("{} +{more_rows}", self.full_place_name(at)),
            Some(at) => self.full_place_name(at),
            None if self.finding.at.is_some() => "unplaced".into(),
            None => "general".into(),
        }
    }

    /// A segment's name, after that of its file or worksheet if the cursor is in another.
    fn full_place_name(&self, at: Position) -> String {
        let document = &self.reading.work().documents[at.document];
        let section = document.section_of(at.segment);
        let cursor = self.screen.viewport.cursor().segment;
        let is_here = at.document == self.screen.document_index()
            && section.is_none_or(|section| section.segments.contains(&cursor));
        if is_here {
            return self.reading.place_name(at);
        }
        let path = section.map_or(&document.name, |section| &section.name);
        let name = path.rsplit('/').next().unwrap_or(path);
        format!("{} {}", head(name, 20), self.reading.place_name(at))
    }

    /// All that it says, with its fix and how sure its lens was.
    pub fn body(&self, keymap: &Keymap) -> Vec<Text> {
        let finding = self.finding;
        let mut body = vec![Text::new(head(&finding.says, 2000), Tone::Plain)];
        body.extend(self.progress_through_rows(keymap));
        if let Some(place) = &finding.at
            && self.reading.findings().get(self.index).spot.is_none()
        {
            let label = if finding.outside_change {
                "outside the change:"
            } else {
                "not found:"
            };
            body.push(labelled(label, &claimed_place(place), Tone::Warn));
        }
        if let Some(says) = finding.wide_fix().and_then(|fix| fix.says.as_deref()) {
            body.push(labelled("fix:", says, Tone::Plain));
        }
        body.extend(self.suggestion());
        if self.reading.is_marked_by_both(self.index) {
            let other = if self.reading.is_own(self.index) {
                "a lens"
            } else {
                "you"
            };
            body.push(Text::new(format!("{other} marked this too"), Tone::Keyword));
        }
        if let Some(probability) = finding.probability {
            body.push(Text::new(
                format!("the blind check was {:.0}% sure", 100.0 * probability),
                Tone::Muted,
            ));
        }
        body.extend(self.runners_up());
        body
    }

    /// For a finding that stands for many rows: which of them the cursor is on, and how to go on.
    fn progress_through_rows(&self, keymap: &Keymap) -> Option<Text> {
        let placed = self.reading.findings().get(self.index);
        let rows = placed.rows.as_ref()?.count;
        let mut line = match self.screen.position().filter(|&at| placed.has_row(at)) {
            Some(at) => {
                let so_far = placed.rows_among(0..at.segment + 1);
                let number: usize = so_far.map(|run| run.len()).sum();
                Text::new(format!("row {number} of {rows}"), Tone::Muted)
            }
            None => Text::new(count(rows, "row"), Tone::Muted),
        };
        let fixes = self.reading.draft().fixes.get(&placed.spot?.document);
        let fixed = fixes.into_iter().flat_map(|fixes| fixes.keys());
        let fixed = fixed.filter(|&&row| placed.rows_among(row..row + 1).next().is_some());
        match fixed.count() {
            0 => {}
            fixed => line.item(format!("{fixed} fixed"), Tone::Good),
        }
        line.item(keymap.hint(Look::NextRow), Tone::Key);
        Some(line.and(" next", Tone::Muted))
    }

    fn suggestion(&self) -> Option<Text> {
        let words = self.reading.suggestion(self.index)?;
        if self.is_offer {
            return Some(labelled("adds:", words, Tone::Good));
        }
        // A fix of other words than the marked ones must show what it replaces.
        if let Some(replaced) = self.reading.suggested_spot(self.index)
            && Some(replaced) != self.reading.findings().get(self.index).spot
        {
            let old = self.reading.work().words(replaced);
            let mut line = labelled("try:", "", Tone::Plain);
            line.append(&merged(
                head(&old, 400).trim_end(),
                head(words, 400).trim_end(),
            ));
            return Some(line);
        }
        let words = if words.is_empty() {
            "removing these words"
        } else {
            words
        };
        Some(labelled("try:", words, Tone::Good))
    }

    fn runners_up(&self) -> Option<Text> {
        let named = self.finding.runners_up.iter().filter_map(|other| {
            let at = self.reading.work().place(&other.at)?.position();
            Some(format!(
                "{} {:.0}%",
                self.reading.place_name(at),
                100.0 * other.probability
            ))
        });
        let named: Vec<_> = named.take(RUNNERS_UP_NAMED).collect();
        (!named.is_empty()).then(|| labelled("or at:", &named.join(", "), Tone::Muted))
    }
}

fn labelled(label: &str, words: &str, tone: Tone) -> Text {
    Text::new(format!("{label} "), Tone::Muted)
        .hanging()
        .and(head(words, 1200), tone)
}

/// Where a finding says that it is.
fn claimed_place(place: &Place) -> String {
    let parts = [
        place.file.clone(),
        place.line.map(|line| format!("line {line}")),
        place.key.clone(),
        place.quote.as_ref().map(|quote| format!("“{quote}”")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
