//! The lines of the page that says what changed since the last round, and what the person has
//! changed.

use crate::packet::Finding;
use crate::reading::compare::{Comparison, Fate, FileChange, SegmentChange};
use crate::tui::text::{Text, Tone, count, shape};
use crate::tui::words;

pub fn page(comparison: &Comparison) -> Vec<Text> {
    let fates = comparison
        .findings
        .iter()
        .map(|(fate, finding)| fate_line(*fate, finding));
    let sections = [
        (
            "Since the last round",
            file_lines(&comparison.since_last_round),
        ),
        ("The last round's findings", fates.collect()),
        ("Your fixes", file_lines(&comparison.own_fixes)),
    ];
    let mut page = Vec::new();
    for (title, lines) in sections {
        if lines.is_empty() {
            continue;
        }
        if !page.is_empty() {
            page.push(Text::default());
        }
        page.push(Text::new(title, Tone::Key));
        page.extend(lines);
    }
    if page.is_empty() {
        page.push(Text::new(
            "No earlier round differs from this one, and you have fixed nothing yet.",
            Tone::Muted,
        ));
    }
    page
}

fn file_lines(changes: &[FileChange]) -> Vec<Text> {
    let mut lines = Vec::new();
    for change in changes {
        match change {
            FileChange::Gone { name } => {
                lines.push(Text::new(name, Tone::Strong).and("  is gone", Tone::Bad))
            }
            FileChange::Changed { name, segments } => {
                let what = match segments.len() {
                    0 => "only what is not shown".into(),
                    changed => count(changed, "segment"),
                };
                lines.push(
                    Text::new(name, Tone::Strong).and(format!("  {what} changed"), Tone::Muted),
                );
                lines.extend(segments.iter().map(segment_line));
            }
        }
    }
    lines
}

fn segment_line(change: &SegmentChange) -> Text {
    let mut line = Text::new(format!("{:>5}  ", change.number), Tone::Muted).hanging();
    if let Some(key) = &change.key {
        line.push(format!("{key:<16}  "), Tone::Muted);
    }
    line.append(&words::merged(&change.old, &change.new));
    line
}

fn fate_line(fate: Fate, finding: &Finding) -> Text {
    let (label, tone) = match fate {
        Fate::StillHere => ("✗ still here", Tone::Bad),
        Fate::Changed => ("~ changed", Tone::Warn),
        Fate::Unchecked => ("? unchecked", Tone::Warn),
        Fate::Gone => ("✓ gone", Tone::Good),
        Fate::New => ("+ new", Tone::Warn),
    };
    Text::new(format!("  {label:<13}"), tone)
        .and(format!("{} ", shape(finding.severity)), finding.severity)
        .hanging()
        .and(format!("{}  ", finding.lens), Tone::Muted)
        .and(&finding.says, Tone::Plain)
}
