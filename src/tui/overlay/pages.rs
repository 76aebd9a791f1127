//! What the pages say: help, and a packet's details.

use crate::packet::Finding;
use crate::tui::command::{COMMANDS, Keymap, Scope};
pub use crate::tui::describe::*;
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count, done};

pub fn help(keymap: &Keymap, scope: Scope) -> Vec<Text> {
    let mut groups: Vec<_> = COMMANDS.chunk_by(|a, b| a.group == b.group).collect();
    // What works on this screen comes first.
    groups.sort_by_key(|group| group[0].scope != scope && group[0].scope != Scope::Anywhere);
    let mut lines = Vec::new();
    for group in groups {
        lines.push(Text::new(group[0].group, Tone::Strong));
        for spec in group {
            lines.push(
                Text::new(format!("  {:<12} ", keymap.label(spec.command)), Tone::Key)
                    .hanging()
                    .and(spec.help, Tone::Plain),
            );
        }
        lines.push(Text::default());
    }
    lines.push(Text::new("Signs", Tone::Strong));
    let signs = [
        ("▲ ● ○", "a high, medium or low finding"),
        ("✓ ✗", "on a finding: confirmed, dismissed"),
        ("✓ ✗ ?", "on a lens: passed, flagged, could not tell"),
        ("✎", "a segment that you fixed"),
        ("!", "a key that is missing, extra or duplicated"),
        (
            "= *",
            "a form's field; a row with a comment or formula, shown under the cursor",
        ),
    ];
    lines.extend(signs.map(|(signs, meaning)| {
        Text::new(format!("  {signs:<12} "), Tone::Key)
            .hanging()
            .and(meaning, Tone::Plain)
    }));
    lines
}

pub fn details(reading: &Reading) -> Vec<Text> {
    let (packet, mut lines) = (reading.packet(), Vec::<Text>::new());
    let mut section = |title: Text, body: Vec<Text>| {
        if !body.is_empty() {
            let gap = (!lines.is_empty()).then(Text::default);
            lines.extend(gap.into_iter().chain([title]).chain(body));
        }
    };
    let title = |title| Text::new(title, Tone::Key);
    section(
        title("This finding"),
        reading
            .current_finding()
            .map(|entry| finding_in_full(reading.reading().finding(entry)))
            .unwrap_or_default(),
    );
    let notices = reading.reading().work().documents.iter().flat_map(|file| {
        file.notices
            .iter()
            .map(|notice| format!("{}: {notice}", file.name))
    });
    section(
        title("Not shown"),
        reading
            .reading()
            .work()
            .not_shown()
            .iter()
            .map(|part| labelled("", part))
            .collect(),
    );
    section(
        title("Notices"),
        notices.map(|notice| labelled("", notice)).collect(),
    );
    let task = &packet.task;
    let facts = [
        ("title", Some(&task.title)),
        ("job", Some(&task.job.to_string())),
        ("service", Some(&task.service)),
        ("step", Some(&task.step)),
        ("because", Some(&task.why)),
        ("to make", packet.prompt.as_ref()),
        ("to attest", packet.attest.as_ref()),
        ("handed on", packet.handed_note.as_ref()),
        ("digest", Some(&packet.digest.to_string())),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| {
        Some(labelled(label, value.filter(|value| !value.is_empty())?))
    });
    let input = packet.input.iter().map(|(name, value)| {
        labelled(
            name,
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from),
        )
    });
    section(title("The job"), facts.chain(input).collect());
    if let Some(look) = &packet.first_look {
        section(
            title("Your first look"),
            vec![labelled(
                done(look.verdict),
                count(look.findings.len(), "finding"),
            )],
        );
    }
    for (index, review) in packet.reviews.iter().enumerate().rev() {
        section(
            review_title(review),
            if packet.current.contains(&index) {
                review_body(review)
            } else {
                review_in_full(review)
            },
        );
    }
    lines
}

fn finding_in_full(finding: &Finding) -> Vec<Text> {
    let at = finding.at.clone().unwrap_or_default();
    let place: Vec<_> = [at.file, at.line.map(|line| format!("line {line}")), at.key]
        .into_iter()
        .flatten()
        .collect();
    let facts = [
        ("says", Some(finding.says.clone())),
        (
            "lens",
            Some(format!("{}, {}", finding.lens, finding.severity.name())),
        ),
        (
            "at",
            Some(place.join(", ")).filter(|place| !place.is_empty()),
        ),
        ("quote", at.quote),
        ("suggests", finding.suggest.clone()),
    ];
    facts
        .into_iter()
        .filter_map(|(label, value)| Some(labelled(label, value?)))
        .collect()
}
