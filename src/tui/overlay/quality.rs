//! The page that says how good each lens is.

use std::cmp::Reverse;

use crate::packet::{LensQuality, LensReport, Share};
use crate::tui::glyph;
use crate::tui::text::{Text, Tone, count};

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
    let heading = Text::new(heading, Tone::Muted);
    let is_shared = |lens: &LensQuality| {
        lenses
            .iter()
            .filter(|other| other.lens == lens.lens)
            .count()
            > 1
    };
    [heading]
        .into_iter()
        .chain(lenses.iter().flat_map(|lens| lines(lens, is_shared(lens))))
        .collect()
}

fn lines(lens: &LensQuality, names_version: bool) -> Vec<Text> {
    let padding = " ".repeat(1 + NAME.saturating_sub(glyph::width(&lens.lens)));
    let mut first = Text::new(&lens.lens, Tone::Strong).and(padding, Tone::Plain);
    first.append(&bar(lens.precision, Tone::Good));
    if lens.precision.of > 0 {
        let weeks = &lens.trend[lens.trend.len().saturating_sub(WEEKS)..];
        first.push(
            weeks
                .iter()
                .map(|week| week.precision.rate.map_or('·', level))
                .collect::<String>(),
            Tone::Good,
        );
    }
    let mut lines = vec![Text::default(), first];
    if lens.blind_agreement.of > 0 {
        let mut blind = Text::new(format!("{:NAME$} ", "  seen blind"), Tone::Muted);
        blind.append(&bar(lens.blind_agreement, Tone::Keyword));
        lines.push(blind);
    }
    let facts = [
        Some(format!(
            "flagged {} of {}",
            lens.find_rate.count,
            count(lens.find_rate.of as usize, "review")
        )),
        Some(format!("missed {}", lens.misses)),
        (lens.blind_misses > 0)
            .then(|| format!("missed {} in blind first looks", lens.blind_misses)),
        (lens.cost_usd > 0.0).then(|| format!("${:.2}", lens.cost_usd)),
        (names_version && !lens.version.is_empty()).then(|| format!("version {}", lens.version)),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    lines.push(
        Text::new(" ".repeat(NAME + 1), Tone::Plain)
            .hanging()
            .and(facts, Tone::Muted),
    );
    lines
}

fn bar(share: Share, tone: Tone) -> Text {
    let Some((rate, [low, high])) = share.rate.zip(share.interval) else {
        return Text::new("─".repeat(BAR), Tone::Faint).and(" no rulings yet", Tone::Muted);
    };
    let filled = (rate * BAR as f64).round() as usize;
    let figures = format!(
        "{:.0}–{:.0}%, {} of {}",
        100.0 * low,
        100.0 * high,
        share.count,
        share.of
    );
    Text::new("█".repeat(filled), tone)
        .and("─".repeat(BAR - filled), Tone::Faint)
        .and(format!(" {:>3.0}% ", 100.0 * rate), Tone::Strong)
        .and(format!("{figures:FIGURES$} "), Tone::Muted)
}

fn level(rate: f64) -> char {
    ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][((rate * 7.0).round() as usize).min(7)]
}
