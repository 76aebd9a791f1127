//! The styles that lie over a text in the work pane: syntax, changes, findings, fixes, the
//! selection and matches.

use std::ops::Range;

use ratatui::style::Style;

use crate::packet::Ruling;
use crate::tui::canvas::Layer;
use crate::tui::screen::packet::layout::{Content, Side, TextBox};
use crate::tui::screen::packet::search::Search;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::Tone;
use crate::tui::theme::Theme;
use crate::work::{Document, Kind, Layout, Position};

const ALL: Range<usize> = 0..usize::MAX;

/// Whether a segment is the value of a form's field, among the words that are printed around it.
pub fn is_form_field(document: &Document, segment: usize) -> bool {
    document.layout == Layout::Prose && document.key(segment).is_some()
}

/// The layers over the bytes of a text that are on screen. Later layers lie on top.
pub fn layers(
    screen: &PacketScreen,
    theme: &Theme,
    text_box: &TextBox,
    seen: Range<usize>,
) -> Vec<Layer> {
    let mut inker = Inker {
        screen,
        theme,
        layers: Vec::new(),
    };
    match text_box.content {
        Content::Remark(tone) => inker.tone(ALL, tone),
        Content::Segment(at, Side::Source) => inker.source(at),
        Content::Segment(at, Side::Work) => inker.work(at),
    }
    if let Some(search) = &screen.search {
        inker.matches(search, &text_box.text, &seen);
    }
    let mut layers = inker.layers;
    layers.retain(|(bytes, _)| bytes.start < seen.end && seen.start < bytes.end);
    layers
}

struct Inker<'a> {
    screen: &'a PacketScreen,
    theme: &'a Theme,
    layers: Vec<Layer>,
}

impl Inker<'_> {
    fn tone(&mut self, bytes: Range<usize>, tone: Tone) {
        self.layers.push((bytes, self.theme.tone(tone)));
    }

    fn each(&mut self, ranges: impl IntoIterator<Item = Range<usize>>, style: Style) {
        self.layers
            .extend(ranges.into_iter().map(|bytes| (bytes, style)));
    }

    fn source(&mut self, at: Position) {
        let screen = self.screen;
        if let Some(inks) = screen.colours.get(at) {
            self.each(inks.dropped.iter().cloned(), self.theme.removed_words());
        }
        if let Some(source) = screen.reading.work().source_of(at) {
            self.quotes(source);
        }
        self.selection(at, Side::Source);
    }

    fn work(&mut self, at: Position) {
        let screen = self.screen;
        let document = screen.document();
        let kind = document.segments[at.segment].kind;
        if kind == Kind::Heading {
            self.tone(ALL, Tone::Strong);
        } else if kind == Kind::Meta {
            self.tone(ALL, Tone::Muted);
        } else if kind == Kind::Hunk {
            self.tone(ALL, Tone::Accent);
        } else if is_form_field(document, at.segment) {
            self.tone(ALL, Tone::Type);
        }

        // The colours were worked out for the text before any fix.
        let fix = screen.reading.draft().fix(at);
        if fix.is_none() {
            self.colours(at, kind);
        }
        for change in document.tracked(at.segment) {
            self.tone(
                change.range.clone(),
                if change.inserted {
                    Tone::Inserted
                } else {
                    Tone::Deleted
                },
            );
        }
        self.quotes(at);
        if let Some(fix) = fix {
            self.each(
                fix.inserted(),
                Style::reset().patch(self.theme.tone(Tone::Inserted)),
            );
        }
        self.selection(at, Side::Work);
    }

    fn colours(&mut self, at: Position, kind: Kind) {
        let Some(inks) = self.screen.colours.get(at) else {
            return;
        };
        if !inks.changed.is_empty() {
            let style = if kind == Kind::Removed {
                self.theme.removed_words()
            } else {
                self.theme.added_words()
            };
            self.each(inks.changed.iter().cloned(), style);
        }
        for (bytes, tone) in &inks.syntax {
            self.tone(bytes.clone(), *tone);
        }
    }

    /// The findings' words, with the worse over the lesser and the current one over all.
    fn quotes(&mut self, at: Position) {
        let screen = self.screen;
        let reading = &screen.reading;
        // The current finding's mark would hide a selection that starts on its words.
        let current = if screen.is_selecting() {
            None
        } else {
            screen.list.current()
        };
        let severity = |finding| reading.findings().get(finding).severity;
        let mut findings: Vec<_> = screen.list.shown_at(reading.findings(), at).collect();
        findings.sort_unstable_by_key(|&finding| {
            (Some(finding) == current, severity(finding), finding)
        });

        for finding in findings {
            let is_settled = match reading.ruling(finding) {
                Some(Ruling::Dismissed) => true,
                Some(Ruling::Confirmed) => reading.draft().fix(at).is_some(),
                None => false,
            };
            // Of many rows, only the cursor's stands out, so that the eye can follow a walk.
            let is_another_row =
                reading.findings().get(finding).has_row(at) && screen.position() != Some(at);
            if Some(finding) == current && !is_another_row {
                self.each(
                    reading.quoted(finding, at),
                    self.theme.badge(severity(finding).into()),
                );
            } else if !is_settled {
                self.each(
                    reading.quoted(finding, at),
                    self.theme.quoted(severity(finding)),
                );
            }
        }
    }

    fn selection(&mut self, at: Position, side: Side) {
        if let Some(selection) = &self.screen.selection {
            let cursor = self.screen.viewport.cursor().segment;
            self.each(selection.bytes_in(at, side, cursor), self.theme.selection());
        }
    }

    fn matches(&mut self, search: &Search, text: &str, seen: &Range<usize>) {
        // A match may run into the rows on screen from outside them. In another case it can be
        // longer than the query.
        let reach = 4 * search.query().len();
        let from = text.floor_char_boundary(seen.start.saturating_sub(reach));
        let to = text.ceil_char_boundary(seen.end + reach);
        let found = search.pattern().find_iter(&text[from..to]);
        self.each(
            found.map(|found| from + found.start()..from + found.end()),
            self.theme.found(),
        );
    }
}
