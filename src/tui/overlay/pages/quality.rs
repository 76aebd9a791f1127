//! How good each lens is.

use std::cmp::Reverse;

use crate::packet::{LensQuality, LensReport, Share, Week};
use crate::tui::glyph;
use crate::tui::text::{Text, Tone, count};

// The widths of the columns, in cells.
const NAME: usize = 16;
const BAR: usize = 14;
const FIGURES: usize = 23;
const WEEKS: usize = 10;

pub fn quality(report: &LensReport) -> Vec<Text> {
    if report.lenses.is_empty() {
        let says =
            "No lens has reviewed anything yet. Figures appear here as people rule on findings.";
        return vec![Text::new(says, Tone::Muted)];
    }
    let mut lenses: Vec<_> = report.lenses.iter().collect();
    lenses.sort_by_key(|lens| Reverse(lens.precision.of));
    let heading = format!(
        "{:NAME$} {:BAR$}      {:FIGURES$} by week",
        "lens", "confirmed", "95% interval"
    );
    let mut lines = vec![Text::new(heading, Tone::Muted)];
    for lens in &lenses {
        let versions = lenses
            .iter()
            .filter(|other| other.lens == lens.lens)
            .count();
        lines.push(Text::default());
        lines.push(precision(lens));
        if lens.blind_agreement.of > 0 {
            let mut blind = Text::new(format!("{:NAME$} ", "  seen blind"), Tone::Muted);
            blind.append(&bar(lens.blind_agreement, Tone::Keyword));
            lines.push(blind);
        }
        lines.push(facts(lens, versions > 1));
    }
    lines
}

fn precision(lens: &LensQuality) -> Text {
    let padding = " ".repeat(1 + NAME.saturating_sub(glyph::width(&lens.lens)));
    let mut line = Text::new(&lens.lens, Tone::Strong).and(padding, Tone::Plain);
    line.append(&bar(lens.precision, Tone::Good));
    if lens.precision.of > 0 {
        let weeks = &lens.trend[lens.trend.len().saturating_sub(WEEKS)..];
        line.push(weeks.iter().map(week_sign).collect::<String>(), Tone::Good);
    }
    line
}

fn facts(lens: &LensQuality, names_version: bool) -> Text {
    let reviews = count(lens.find_rate.of as usize, "review");
    let mut facts = vec![
        format!("flagged {} of {reviews}", lens.find_rate.count),
        format!("missed {}", lens.misses),
    ];
    if lens.blind_misses > 0 {
        facts.push(format!("missed {} in blind first looks", lens.blind_misses));
    }
    if lens.cost_usd > 0.0 {
        facts.push(format!("${:.2}", lens.cost_usd));
    }
    if names_version && !lens.version.is_empty() {
        facts.push(format!("version {}", lens.version));
    }
    let indent = Text::new(" ".repeat(NAME + 1), Tone::Plain);
    indent.hanging().and(facts.join(" · "), Tone::Muted)
}

fn bar(share: Share, tone: Tone) -> Text {
    let Some((rate, [low, high])) = share.rate.zip(share.interval) else {
        return Text::new("─".repeat(BAR), Tone::Faint).and(" no rulings yet", Tone::Muted);
    };
    let filled = (rate * BAR as f64).round() as usize;
    let interval = format!("{:.0}–{:.0}%", 100.0 * low, 100.0 * high);
    let figures = format!("{interval}, {} of {}", share.count, share.of);
    Text::new("█".repeat(filled), tone)
        .and("─".repeat(BAR - filled), Tone::Faint)
        .and(format!(" {:>3.0}% ", 100.0 * rate), Tone::Strong)
        .and(format!("{figures:FIGURES$} "), Tone::Muted)
}

fn week_sign(week: &Week) -> char {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let Some(rate) = week.precision.rate else {
        return '·';
    };
    let highest = LEVELS.len() - 1;
    let level = (rate * highest as f64).round() as usize;
    LEVELS[level.min(highest)]
}
