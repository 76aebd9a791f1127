//! What stands left of a block's text: a sign for its findings, its number, a diff's sign, and its
//! key.

use ratatui::layout::Rect;

use super::inks::is_form_field;
use crate::packet::{Ruling, Severity};
use crate::tui::canvas::{Canvas, columns, inset};
use crate::tui::screen::packet::columns::SIGNS;
use crate::tui::screen::packet::layout::{Block, PartLayout};
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Tone, shape, tail};
use crate::work::{Kind, Layout};

/// No more of a key's end than this many bytes is measured.
const KEY_BYTES: usize = 400;

/// How much a finding asks of the person. A row's sign is that of its most pressing finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Dismissed,
    Confirmed(Severity),
    Unruled(Severity),
}

/// `area` is the block's first row of text.
pub fn draw(
    screen: &PacketScreen,
    layout: &PartLayout,
    canvas: &mut Canvas,
    area: Rect,
    block: &Block,
) {
    let mut put =
        |area: Rect, text: &str, tone: Tone| canvas.plain(area, text, canvas.theme.tone(tone));
    let first = block.segments.start;

    if let Some((sign, tone)) = sign(screen, layout, block) {
        put(inset(area, 1, 0), sign, tone);
    }

    let has_cursor = block.segments.contains(&screen.viewport.cursor().segment);
    put(
        inset(area, SIGNS as u16, 0),
        &number(layout, first),
        if has_cursor {
            Tone::Accent
        } else {
            Tone::Muted
        },
    );

    let kind = layout.document.segments[first].kind;
    let before_text = inset(area, layout.columns.work.start as u16 - 1, 0);
    if kind == Kind::Added {
        put(before_text, "+", Tone::Good);
    } else if kind == Kind::Removed {
        put(before_text, "-", Tone::Bad);
    }

    if let Some(span) = &layout.columns.key
        && let Some(key) = layout.document.key(first)
    {
        let is_sought = screen
            .search
            .as_ref()
            .is_some_and(|search| search.pattern().is_match(&key));
        let end = &key[key.floor_char_boundary(key.len().saturating_sub(KEY_BYTES))..];
        put(
            columns(area, span),
            &tail(end, span.len()),
            if is_sought {
                Tone::Keyword
            } else {
                Tone::Muted
            },
        );
    }
}

fn sign(screen: &PacketScreen, layout: &PartLayout, block: &Block) -> Option<(&'static str, Tone)> {
    let fixes = screen.reading.draft().fixes.get(&layout.part.document);
    let is_fixed = fixes.is_some_and(|fixes| fixes.range(block.segments.clone()).next().is_some());
    match urgency(screen, layout.part.document, block) {
        Some(Urgency::Unruled(severity)) => Some((shape(severity), severity.into())),
        _ if is_fixed => Some(("✎", Tone::Good)),
        Some(Urgency::Confirmed(severity)) => Some((shape(severity), severity.into())),
        Some(Urgency::Dismissed) => Some(("·", Tone::Muted)),
        None => sign_without_findings(layout, block),
    }
}

fn urgency(screen: &PacketScreen, document: usize, block: &Block) -> Option<Urgency> {
    let findings = screen.reading.findings();
    let of = |finding: usize| {
        let severity = findings.get(finding).severity;
        match screen.reading.ruling(finding) {
            None => Urgency::Unruled(severity),
            Some(Ruling::Confirmed) => Urgency::Confirmed(severity),
            Some(Ruling::Dismissed) => Urgency::Dismissed,
        }
    };
    let here = findings.on(document, block.segments.clone());
    here.filter(|&finding| screen.list.is_shown(finding))
        .map(of)
        .max()
}

fn sign_without_findings(layout: &PartLayout, block: &Block) -> Option<(&'static str, Tone)> {
    let document = layout.document;
    let first = block.segments.start;
    if matches!(
        document.segments[first].kind,
        Kind::Missing | Kind::Extra | Kind::Duplicate
    ) {
        return Some(("!", Tone::Warn));
    }
    if is_form_field(document, first) {
        return Some(("=", Tone::Type));
    }
    // Most strings have a note, and a sign on each would hide the signs that matter.
    let has_note = document.layout != Layout::Strings
        && block
            .segments
            .clone()
            .any(|segment| document.note(segment).is_some());
    has_note.then_some(("*", Tone::Keyword))
}

fn number(layout: &PartLayout, index: usize) -> String {
    let digits = layout.columns.digits;
    let segment = &layout.document.segments[index];
    match layout.document.layout {
        Layout::Diff if matches!(segment.kind, Kind::Heading | Kind::Meta | Kind::Hunk) => {
            String::new()
        }
        Layout::Diff => {
            // A line that only one side has is numbered 0 on the other.
            let side = |line: u32| {
                if line > 0 {
                    line.to_string()
                } else {
                    String::new()
                }
            };
            format!(
                "{:>digits$} {:>digits$}",
                side(segment.row),
                side(segment.line)
            )
        }
        Layout::Grid => format!("{:>digits$}", segment.row),
        Layout::Prose | Layout::Code | Layout::Strings => format!("{:>digits$}", index + 1),
    }
}
