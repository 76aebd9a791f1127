//! What the pages say: help, and a packet's details.

use crate::packet::{Finding, Review, Ruling};
use crate::tui::command::{COMMANDS, Keymap, Scope};
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count, done, shape, signal};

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

pub fn labelled(label: &str, value: impl AsRef<str>) -> Text {
    Text::new(format!("  {label:<10} "), Tone::Muted)
        .hanging()
        .and(value, Tone::Plain)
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
            .findings
            .current
            .map(|entry| finding_in_full(reading.finding(entry)))
            .unwrap_or_default(),
    );
    let notices = reading.work().documents.iter().flat_map(|file| {
        file.notices
            .iter()
            .map(|notice| format!("{}: {notice}", file.name))
    });
    section(
        title("Not shown"),
        reading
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
            review_body(review, !packet.current.contains(&index)),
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

pub fn review_title(review: &Review) -> Text {
    let mut title = Text::new(&review.step, Tone::Key);
    title.item(format!("round {}", review.round), Tone::Muted);
    match (review.verdict, &review.by) {
        (Some(verdict), Some(by)) => title.item(format!("{} by {by}", done(verdict)), verdict),
        (Some(verdict), None) => title.item(verdict.name(), verdict),
        (None, _) => {}
    }
    title
}

/// The findings of a current review are on the screen already.
pub fn review_body(review: &Review, with_findings: bool) -> Vec<Text> {
    let mut signals = Text::new("  ", Tone::Plain).hanging();
    for (lens, fired) in &review.signals {
        let (sign, tone) = signal(*fired);
        signals = signals
            .and(format!("{lens} "), Tone::Plain)
            .and(format!("{sign}   "), tone);
    }
    let mut lines = Vec::from_iter((!review.signals.is_empty()).then_some(signals));
    lines.extend(
        review
            .errors
            .iter()
            .map(|(lens, error)| labelled(lens, error)),
    );
    lines.extend(
        review
            .cut
            .iter()
            .map(|(lens, cut)| labelled(lens, format!("was not shown whole: {}", cut.join("; ")))),
    );
    lines.extend(
        review
            .models
            .iter()
            .map(|(lens, model)| labelled(lens, format!("answered by {model}"))),
    );
    lines.extend(review.note.iter().map(|note| labelled("note", note)));
    lines.extend(
        (!review.edits.is_empty()).then(|| labelled("fixes", review.edits.len().to_string())),
    );
    for finding in review.findings.iter().filter(|_| with_findings) {
        let ruled = if review.rulings.get(&finding.id) == Some(&Ruling::Confirmed) {
            "  confirmed"
        } else {
            ""
        };
        lines.push(finding_line(finding).and(ruled, Tone::Good));
    }
    for offer in &review.offers {
        let fate = offer
            .merged
            .map_or("offered", |merged| if merged { "merged" } else { "fell" });
        let objection = offer
            .objection
            .as_ref()
            .map(|objection| format!("  {objection}"))
            .unwrap_or_default();
        lines.push(
            labelled(fate, format!("{}: {}", offer.lens, offer.text)).and(objection, Tone::Muted),
        );
    }
    if lines.is_empty() {
        lines.push(Text::new(
            format!("  {}", count(review.findings.len(), "finding")),
            Tone::Muted,
        ));
    }
    lines
}

pub fn finding_line(finding: &Finding) -> Text {
    let quote = finding
        .quote()
        .map(|quote| format!("  “{quote}”"))
        .unwrap_or_default();
    let line = Text::new(format!("  {} ", shape(finding.severity)), finding.severity).hanging();
    line.and(format!("{}  ", finding.lens), Tone::Muted)
        .and(&finding.says, Tone::Plain)
        .and(quote, Tone::Muted)
}
