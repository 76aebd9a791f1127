//! What changed since the last round, and what the person has changed in this one.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::{Draft, Loaded};
use crate::packet::{File, Finding};
use crate::tui::text::{Text, Tone, count, shape};
use crate::tui::words;
use crate::work::{Document, Layout, Work};

const PATIENCE: Duration = Duration::from_secs(1);

/// Runs off the UI thread.
pub fn compare(loaded: &Loaded, draft: &Draft) -> Vec<Text> {
    let packet = &loaded.packet;
    let mut page = Vec::new();
    let mut section = |title: &str, lines: Vec<Text>| {
        if !lines.is_empty() {
            page.extend((!page.is_empty()).then(Text::default));
            page.push(Text::new(title, Tone::Key));
            page.extend(lines);
        }
    };
    section(
        "Since the last round",
        files(&packet.previous, &packet.files),
    );
    section("The last round's findings", findings(loaded));
    section(
        "Your fixes",
        files(&packet.files, &draft.files(loaded).unwrap_or_default()),
    );
    if page.is_empty() {
        page.push(Text::new(
            "No earlier round differs from this one, and you have fixed nothing yet.",
            Tone::Muted,
        ));
    }
    page
}

fn files(before: &[File], after: &[File]) -> Vec<Text> {
    let mut lines = Vec::new();
    for old in before {
        match after.iter().find(|new| new.name == old.name) {
            Some(new) if new.bytes == old.bytes => {}
            Some(new) => {
                let [old, new] =
                    [old, new].map(|file| Work::read(&[File::new(&file.name, file.bytes.clone())]));
                let changed = segments(&old.documents[0], &new.documents[0]);
                let summary = if changed.is_empty() {
                    "only what is not shown".into()
                } else {
                    count(changed.len(), "segment")
                };
                lines.push(
                    Text::new(&new.documents[0].name, Tone::Strong)
                        .and(format!("  {summary} changed"), Tone::Muted),
                );
                lines.extend(changed);
            }
            None => lines.push(Text::new(&old.name, Tone::Strong).and("  is gone", Tone::Bad)),
        }
    }
    lines
}

fn segments(old: &Document, new: &Document) -> Vec<Text> {
    let [before, after] = [old, new].map(|document| {
        let key = |at| {
            document
                .key(at)
                .filter(|_| document.layout == Layout::Strings)
        };
        (0..document.len())
            .map(|at| (key(at), document.text(at)))
            .collect::<Vec<_>>()
    });
    let mut lines = Vec::new();
    for op in similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &before,
        &after,
        Some(Instant::now() + PATIENCE),
    ) {
        let (tag, mut removed, mut added) = op.as_tag_tuple();
        while tag != DiffTag::Equal && !(removed.is_empty() && added.is_empty()) {
            // Strings pair only under the same key.
            let pairs = removed.is_empty()
                || added.is_empty()
                || before[removed.start].0 == after[added.start].0;
            let (was, now) = (removed.next(), if pairs { added.next() } else { None });
            let (document, at) = now.map_or((old, was.unwrap_or_default()), |now| (new, now));
            let mut line = Text::new(format!("{:>5}  ", at + 1), Tone::Muted).hanging();
            line.push(
                document
                    .key(at)
                    .map_or_else(String::new, |key| format!("{key:<16}  ")),
                Tone::Muted,
            );
            line.append(&words::merged(
                was.map_or("", |at| old.text(at)),
                now.map_or("", |at| new.text(at)),
            ));
            lines.push(line);
        }
    }
    lines
}

/// A finding is still there if its lens has one on the same words now. With one on the same key it may be,
/// and it is gone only if that lens has looked again.
fn findings(loaded: &Loaded) -> Vec<Text> {
    fn identity(finding: &Finding) -> (&str, Option<&str>, &str) {
        (
            &finding.lens,
            finding.at.as_ref().and_then(|at| at.key.as_deref()),
            finding.quote().unwrap_or(&finding.says),
        )
    }
    let packet = &loaded.packet;
    let earlier = packet
        .reviews
        .iter()
        .enumerate()
        .filter(|(index, _)| !packet.current.contains(index));
    let Some((_, last)) = earlier
        .rev()
        .find(|(_, review)| !review.findings.is_empty())
    else {
        return Vec::new();
    };
    let [then, now] =
        [&last.findings, &loaded.given].map(|all| all.iter().map(identity).collect::<HashSet<_>>());
    let flagged: HashSet<_> = now
        .iter()
        .filter_map(|&(lens, key, _)| Some((lens, key?)))
        .collect();
    let fate = |finding| match identity(finding) {
        same if now.contains(&same) => ("✗ still here ", Tone::Bad),
        (lens, Some(key), _) if flagged.contains(&(lens, key)) => ("~ changed    ", Tone::Warn),
        (lens, ..) if loaded.lenses.iter().all(|ran| ran.name != lens) => {
            ("? unchecked  ", Tone::Warn)
        }
        _ => ("✓ gone       ", Tone::Good),
    };
    let new = loaded
        .given
        .iter()
        .filter(|finding| !then.contains(&identity(finding)));
    let fates = last.findings.iter().map(|finding| (fate(finding), finding));
    let line = |((fate, tone), finding): ((&str, Tone), &Finding)| {
        let line = Text::new(format!("  {fate}"), tone)
            .and(format!("{} ", shape(finding.severity)), finding.severity);
        line.hanging()
            .and(format!("{}  ", finding.lens), Tone::Muted)
            .and(&finding.says, Tone::Plain)
    };
    fates
        .chain(new.map(|finding| (("+ new        ", Tone::Warn), finding)))
        .map(line)
        .collect()
}
