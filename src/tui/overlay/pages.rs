//! What the pages say: help, a packet's details, and the lenses' figures.

use crate::packet::{Finding, LensQuality, LensReport, Review, Ruling, Share};
use crate::tui::command::{COMMANDS, Keymap, Scope};
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone, count, done, shape, signal};

const BAR: usize = 20;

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
    ];
    lines.extend(
        signs.map(|(signs, meaning)| {
            Text::new(format!("  {signs:<12} "), Tone::Key).hanging().and(meaning, Tone::Plain)
        }),
    );
    lines
}

pub fn labelled(label: &str, value: impl AsRef<str>) -> Text {
    Text::new(format!("  {label:<10} "), Tone::Muted).hanging().and(value, Tone::Plain)
}

pub fn details(reading: &Reading) -> Vec<Text> {
    let (packet, mut lines) = (reading.packet(), Vec::new());
    let mut section = |title: Text, body: Vec<Text>| {
        if !body.is_empty() {
            lines.extend([title].into_iter().chain(body).chain([Text::default()]));
        }
    };
    let title = |title| Text::new(title, Tone::Key);
    section(
        title("This finding"),
        reading.findings.current.map(|entry| finding_in_full(reading.finding(entry))).unwrap_or_default(),
    );
    let notices = reading
        .work()
        .documents
        .iter()
        .flat_map(|file| file.notices.iter().map(|notice| format!("{}: {notice}", file.name)));
    section(title("Not shown"), reading.work().not_shown().iter().map(|part| labelled("", part)).collect());
    section(title("Notices"), notices.map(|notice| labelled("", notice)).collect());
    let task = &packet.task;
    let facts = [
        ("title", Some(&task.title)),
        ("job", Some(&task.job)),
        ("service", Some(&task.service)),
        ("step", Some(&task.step)),
        ("because", Some(&task.why)),
        ("to make", packet.prompt.as_ref()),
        ("to attest", packet.attest.as_ref()),
        ("handed on", packet.handed_note.as_ref()),
        ("digest", Some(&packet.digest)),
    ];
    let facts =
        facts.into_iter().filter_map(|(label, value)| Some(labelled(label, value.filter(|value| !value.is_empty())?)));
    let input = packet
        .input
        .iter()
        .map(|(name, value)| labelled(name, value.as_str().map_or_else(|| value.to_string(), String::from)));
    section(title("The job"), facts.chain(input).collect());
    if let Some(look) = &packet.first_look {
        section(title("Your first look"), vec![labelled(done(look.verdict), count(look.findings.len(), "finding"))]);
    }
    for (index, review) in packet.reviews.iter().enumerate().rev() {
        section(review_title(review), review_body(review, !packet.current.contains(&index)));
    }
    lines
}

fn finding_in_full(finding: &Finding) -> Vec<Text> {
    let at = finding.at.clone().unwrap_or_default();
    let place: Vec<_> = [at.file, at.line.map(|line| format!("line {line}")), at.key].into_iter().flatten().collect();
    let facts = [
        ("says", Some(finding.says.clone())),
        ("lens", Some(format!("{}, {}", finding.lens, finding.severity.name()))),
        ("at", Some(place.join(", ")).filter(|place| !place.is_empty())),
        ("quote", at.quote),
        ("suggests", finding.suggest.clone()),
    ];
    facts.into_iter().filter_map(|(label, value)| Some(labelled(label, value?))).collect()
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
        signals = signals.and(format!("{lens} "), Tone::Plain).and(format!("{sign}   "), tone);
    }
    let mut lines = Vec::from_iter((!review.signals.is_empty()).then_some(signals));
    lines.extend(review.errors.iter().map(|(lens, error)| labelled(lens, error)));
    lines.extend(
        review.cut.iter().map(|(lens, cut)| labelled(lens, format!("was not shown whole: {}", cut.join("; ")))),
    );
    lines.extend(review.models.iter().map(|(lens, model)| labelled(lens, format!("answered by {model}"))));
    lines.extend(review.note.iter().map(|note| labelled("note", note)));
    lines.extend((!review.edits.is_empty()).then(|| labelled("fixes", review.edits.len().to_string())));
    for finding in review.findings.iter().filter(|_| with_findings) {
        let ruled = if review.rulings.get(&finding.id) == Some(&Ruling::Confirmed) { "  confirmed" } else { "" };
        lines.push(finding_line(finding).and(ruled, Tone::Good));
    }
    for offer in &review.offers {
        let fate = offer.merged.map_or("offered", |merged| if merged { "merged" } else { "fell" });
        let objection = offer.objection.as_ref().map(|objection| format!("  {objection}")).unwrap_or_default();
        lines.push(labelled(fate, format!("{}: {}", offer.lens, offer.text)).and(objection, Tone::Muted));
    }
    if lines.is_empty() {
        lines.push(Text::new(format!("  {}", count(review.findings.len(), "finding")), Tone::Muted));
    }
    lines
}

pub fn finding_line(finding: &Finding) -> Text {
    let quote = finding.quote().map(|quote| format!("  “{quote}”")).unwrap_or_default();
    let line = Text::new(format!("  {} ", shape(finding.severity)), finding.severity).hanging();
    line.and(format!("{}  ", finding.lens), Tone::Muted).and(&finding.says, Tone::Plain).and(quote, Tone::Muted)
}

pub fn quality(report: &LensReport) -> Vec<Text> {
    if report.lenses.is_empty() {
        return vec![Text::new(
            "No lens has reviewed anything yet. Figures appear here as people rule on findings.",
            Tone::Muted,
        )];
    }
    let key = "A bar's paler part is its 95% interval. The trend is by week, oldest first.";
    report.lenses.iter().flat_map(lens_quality).chain([Text::new(key, Tone::Muted)]).collect()
}

fn lens_quality(lens: &LensQuality) -> Vec<Text> {
    let weeks = &lens.trend[lens.trend.len().saturating_sub(12)..];
    let title = Text::new(&lens.lens, Tone::Strong).and(format!("  {}", lens.version), Tone::Muted);
    let mut lines = vec![
        title,
        bar("confirmed", lens.precision, Tone::Good).and(trend(weeks.iter().map(|week| week.precision)), Tone::Good),
        bar("flags", lens.find_rate, Tone::Accent).and(trend(weeks.iter().map(|week| week.find_rate)), Tone::Accent),
    ];
    if lens.blind_agreement.of > 0 {
        lines.push(bar("seen blind", lens.blind_agreement, Tone::Keyword));
    }
    lines.push(
        labelled("missed", format!("{}, and {} in blind first looks", lens.misses, lens.blind_misses))
            .and(format!("   cost ${:.2}", lens.cost_usd), Tone::Muted),
    );
    lines.push(Text::default());
    lines
}

fn bar(label: &str, share: Share, tone: Tone) -> Text {
    let Some((rate, [low, high])) = share.rate.zip(share.interval) else {
        return labelled(label, "").and("·".repeat(BAR), Tone::Faint).and("  nothing to count yet ", Tone::Muted);
    };
    let [sure, likely] = [low, high].map(|bound| (bound * BAR as f64).round() as usize);
    let figures = format!("{:.0}–{:.0}%, {} of {}", 100.0 * low, 100.0 * high, share.count, share.of);
    labelled(label, "")
        .and("█".repeat(sure) + &"▒".repeat(likely - sure), tone)
        .and("·".repeat(BAR - likely), Tone::Faint)
        .and(format!(" {:>3.0}% ", 100.0 * rate), Tone::Strong)
        .and(format!("{figures:<22} "), Tone::Muted)
}

fn trend(weeks: impl Iterator<Item = Share>) -> String {
    let level = |rate: f64| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((rate * 7.0).round() as usize).min(7)];
    weeks.map(|week| week.rate.map_or('·', level)).collect()
}
