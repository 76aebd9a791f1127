//! A glance at the selected packet: its lenses and worst findings, or else its first rows.

use ratatui::layout::Rect;

use crate::packet::Severity;
use crate::reading::Reading;
use crate::tui::describe;
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::{Text, Tone, head, shape, signal};
use crate::work::Spot;

/// With more rows than this, the preview has a heading and gaps.
const CRAMPED: u16 = 12;
const MOST_LENSES: usize = 12;
const MOST_FILES: usize = 3;
/// The bytes of text that are shown on each side of a finding's words.
const CONTEXT: usize = 24;

pub fn lines(screen: &PacketScreen, area: Rect) -> Vec<Text> {
    let reading = screen.reading();
    let packet = screen.packet();
    let is_roomy = area.height > CRAMPED;
    let gap = || is_roomy.then(Text::default);
    let mut lines = Vec::new();
    if is_roomy {
        lines.push(Text::default());
        lines.push(Text::new(&packet.task.title, Tone::Strong));
        lines.push(describe::path(packet, area.width.into()));
        lines.push(Text::default());
    }
    let above_lenses = lines.len();
    if !reading.findings().lenses().is_empty() {
        lines.push(lens_signals(reading));
    }
    if let Some(line) = describe::unchecked(&reading.loaded().coverage, MOST_FILES) {
        lines.push(Text::new(line, Tone::Muted));
    }
    if lines.len() > above_lenses {
        lines.extend(gap());
    }
    if let Some(sentence) = &packet.attest {
        lines.push(Text::new("To sign: ", Tone::Muted).and(format!("“{sentence}”"), Tone::Plain));
    }
    if reading.findings().is_empty() {
        if packet.attest.is_some() {
            lines.extend(gap());
        }
        let room = usize::from(area.height).saturating_sub(lines.len());
        lines.extend(screen.opening_lines(room));
    }
    for index in worst_first(reading).take(usize::from(area.height) / 2) {
        let placed = reading.findings().get(index);
        let sign = Text::new(format!("{} ", shape(placed.severity)), placed.severity);
        let says = head(&reading.finding(index).says, 160);
        lines.push(sign.hanging().and(says, Tone::Plain));
        lines.extend(placed.spot.map(|spot| words_in_context(reading, spot)));
        lines.extend(gap());
    }
    lines
}

fn lens_signals(reading: &Reading) -> Text {
    let findings = reading.findings();
    let mut signals = Text::default();
    // No-break spaces keep a lens, its sign and its count on one row.
    for (index, lens) in findings.lenses().iter().enumerate().take(MOST_LENSES) {
        let (sign, tone) = signal(lens.signal);
        signals.push(format!("{}\u{a0}", lens.name), Tone::Plain);
        signals.push(sign, tone);
        match findings.count_of(index) {
            0 => signals.push("   ", Tone::Muted),
            found => signals.push(format!("\u{a0}{found}   "), Tone::Muted),
        }
    }
    signals
}

fn worst_first(reading: &Reading) -> impl Iterator<Item = usize> {
    Severity::ALL.into_iter().rev().flat_map(|severity| {
        let all = reading.findings().iter().enumerate();
        all.filter(move |(_, placed)| placed.severity == severity && !placed.is_set_aside)
            .map(|(index, _)| index)
    })
}

fn words_in_context(reading: &Reading, spot: Spot) -> Text {
    let text = reading.work().text(spot.position());
    let end = if spot.last == spot.first {
        spot.end
    } else {
        text.len()
    };
    let mut from = text.ceil_char_boundary(spot.start.saturating_sub(CONTEXT));
    let mut line = Text::new("  ", Tone::Plain).hanging();
    if from > 0 {
        // The text starts at a whole word, where one is near.
        from += text[from..spot.start].find(' ').unwrap_or(0);
        line.push("…", Tone::Muted);
    }
    line.and(text[from..spot.start].trim_start(), Tone::Muted)
        .and(head(&text[spot.start..end], 100), Tone::Quote)
        .and(head(&text[end..], CONTEXT), Tone::Muted)
}
