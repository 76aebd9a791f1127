//! A job's path, its reviews and its findings as lines of text, for any screen or page that shows
//! them.

use super::text::{Text, Tone, count, done, shape, signal, tail};
use crate::packet::{
    Checked, Finding, Offer, Packet, Review, Ruling, Signal, Verdict, Visit, When,
};
use crate::reading::{Coverage, Dropped};

/// In cells. Of a longer name, a line of several names keeps the end.
const LONGEST_NAME: usize = 36;

/// The job's steps, without as many of the earliest as it takes to fit `width`. The current one
/// always stays.
pub fn path(packet: &Packet, width: usize) -> Text {
    let history = &packet.history;
    let current = history
        .iter()
        .position(|visit| visit.when == When::Now)
        .unwrap_or(0);
    let mut longer_paths = (0..current).map(|first| path_from(history, first));
    longer_paths
        .find(|path| path.width() <= width)
        .unwrap_or_else(|| path_from(history, current))
}

fn path_from(history: &[Visit], first: usize) -> Text {
    let mut path = Text::new(if first > 0 { "…" } else { "" }, Tone::Faint);
    for (index, visit) in history.iter().enumerate().skip(first) {
        if index > 0 {
            path.push(" → ", Tone::Faint);
        }
        if visit.when == When::Now {
            path.push(format!("[{}]", visit.step), Tone::Key);
        } else if visit.redo {
            path.push(format!("{} redo", visit.step), Tone::Muted);
        } else {
            path.push(&visit.step, Tone::Muted);
        }
        match visit.verdict {
            Some(Verdict::Pass) => path.push(" ✓", Tone::Good),
            Some(Verdict::Flagged | Verdict::Rejected) => path.push(" ✗", Tone::Bad),
            None => {}
        }
    }
    path
}

/// A row of a table of facts.
pub fn labelled(label: &str, value: impl AsRef<str>) -> Text {
    Text::new(format!("  {label:<10} "), Tone::Muted)
        .hanging()
        .and(value, Tone::Plain)
}

/// Such as "a.txt, b.txt and 2 more", with `most` of them named.
pub fn some_of(names: &[String], most: usize) -> String {
    let (named, rest) = names.split_at(names.len().min(most));
    let named: Vec<_> = named.iter().map(|name| tail(name, LONGEST_NAME)).collect();
    match rest.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// Says which files no lens has checked, with `most` of them named.
pub fn unchecked(coverage: &Coverage, most: usize) -> Option<String> {
    if coverage.unchecked.is_empty() {
        return None;
    }
    let version = if coverage.is_outdated {
        "this version of "
    } else {
        ""
    };
    let files = some_of(&coverage.unchecked, most);
    // Another tool's findings are listed under lenses too.
    let whose = if coverage.has_other_tool {
        " of ours"
    } else {
        ""
    };
    Some(format!("No lens{whose} has checked {version}{files}"))
}

pub fn review_title(review: &Review, packet: &Packet) -> Text {
    let mut title = Text::new(&review.step, Tone::Key);
    title.item(format!("round {}", review.round), Tone::Muted);
    match (review.verdict, &review.by) {
        (Some(verdict), Some(by)) => title.item(format!("{} by {by}", done(verdict)), verdict),
        (Some(verdict), None) => title.item(verdict.name(), verdict),
        (None, _) => {}
    }
    // A person's verdict covers their own edits.
    if packet.is_of_another_version(review) && review.result_digest.as_ref() != Some(&packet.digest)
    {
        title.item("of an earlier version", Tone::Muted);
    }
    title
}

/// A review without its findings, or what its lenses compared.
pub fn review_in_brief(review: &Review, packet: &Packet) -> Vec<Text> {
    review_lines(review, lens_lines(review, packet), &[])
}

/// A review with what its lenses compared, and with these of its findings.
pub fn review_in_full(review: &Review, packet: &Packet, findings: &[Finding]) -> Vec<Text> {
    let mut lenses = lens_lines(review, packet);
    for (lens, files) in review.checked.iter().flatten() {
        lenses.push(labelled(lens, Checked::in_words(files)));
    }
    review_lines(review, lenses, findings)
}

fn review_lines(review: &Review, mut lines: Vec<Text>, findings: &[Finding]) -> Vec<Text> {
    if let Some(note) = &review.note {
        lines.push(labelled("note", note));
    }
    if !review.edits.is_empty() {
        lines.push(labelled("fixes", review.edits.len().to_string()));
    }
    for finding in findings {
        let mut line = finding_line(finding);
        if review.rulings.get(&finding.id) == Some(&Ruling::Confirmed) {
            line.push("  confirmed", Tone::Good);
        }
        lines.push(line);
    }
    lines.extend(review.offers.iter().map(offer_line));
    if lines.is_empty() {
        lines.push(Text::new(
            format!("  {}", count(review.findings.len(), "finding")),
            Tone::Muted,
        ));
    }
    lines
}

/// The lenses' signals, and whatever else there is to know about how they looked.
fn lens_lines(review: &Review, packet: &Packet) -> Vec<Text> {
    let mut signals = Text::new("  ", Tone::Plain).hanging();
    for lens in review.signals.keys() {
        let (sign, tone) = match review.signal(lens) {
            Signal::Silent => continue,
            // A tick would seem to be about the work on the screen.
            Signal::Clear if packet.is_of_another_version(review) => ("was clear", Tone::Muted),
            other => signal(other),
        };
        signals.push(format!("{lens} "), Tone::Plain);
        signals.push(format!("{sign}   "), tone);
    }
    let mut lines = Vec::new();
    if !signals.text.trim().is_empty() {
        lines.push(signals);
    }
    for (lens, error) in &review.errors {
        lines.push(labelled(lens, error));
    }
    for (lens, cut) in &review.cut {
        lines.push(labelled(
            lens,
            format!("was not shown whole: {}", cut.join("; ")),
        ));
    }
    for (lens, model) in &review.models {
        lines.push(labelled(lens, format!("answered by {model}")));
    }
    lines
}

fn offer_line(offer: &Offer) -> Text {
    let fate = match offer.merged {
        None => "offered",
        Some(true) => "merged",
        Some(false) => "fell",
    };
    let mut line = labelled(fate, format!("{}: {}", offer.lens, offer.text));
    if let Some(objection) = &offer.objection {
        line.push(format!("  {objection}"), Tone::Muted);
    }
    line
}

pub fn finding_line(finding: &Finding) -> Text {
    let mut line = Text::new(format!("  {} ", shape(finding.severity)), finding.severity).hanging();
    line.push(format!("{}  ", finding.lens), Tone::Muted);
    line.push(&finding.says, Tone::Plain);
    if let Some(quote) = finding.quote() {
        line.push(format!("  “{quote}”"), Tone::Muted);
    }
    line
}

/// Tells a person what of their work did not fit the packet that took the place of theirs.
pub fn dropped(dropped: &Dropped) -> Option<String> {
    let losses = [
        (dropped.rulings, "ruling"),
        (dropped.half_edits, "half-written edit"),
        (dropped.files, "changed file"),
        (dropped.ticks, "tick"),
    ];
    let mut parts: Vec<_> = losses
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if dropped.comment_places > 0 {
        parts.push(format!(
            "the place of {}",
            count(dropped.comment_places, "comment")
        ));
    }
    let mut sentences = Vec::new();
    if !parts.is_empty() {
        sentences.push(format!("Not kept: {}.", parts.join(", ")));
    }
    if dropped.fixes_as_findings > 0 {
        let fixes = count(dropped.fixes_as_findings, "fix");
        sentences.push(format!(
            "Now among your findings: {fixes} that cannot be made here."
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
