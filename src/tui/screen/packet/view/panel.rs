//! The panel beside or below the work: the findings, or else the earlier reviews, and under them
//! the files.

use ratatui::layout::Rect;

use super::context::Context;
use super::files;
use super::findings::{self, Placement};
use crate::packet::TaskKind;
use crate::reading::Findings;
use crate::tui::canvas::{Canvas, below, inset, row};
use crate::tui::describe;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, signal};

/// The files take no more rows than this from a list of findings.
const MOST_FILE_ROWS: u16 = 12;

pub fn has_earlier_reviews(screen: &PacketScreen) -> bool {
    screen.packet().reviews.len() > screen.packet().current.len()
}

pub fn draw(
    screen: &mut PacketScreen,
    context: &Context,
    canvas: &mut Canvas,
    mut area: Rect,
    placement: Placement,
) {
    if placement == Placement::Beside && files::are_listed(screen) {
        area.height -= draw_files(screen, canvas, area);
    }
    if area.is_empty() {
        return;
    }
    if screen.list.rows().is_empty() && !screen.packet().task.blind {
        return draw_reviews(screen, canvas, area);
    }
    let rest = canvas.caption(row(area, 0), &title(screen));
    if placement == Placement::Below {
        let room = usize::from(rest.width).saturating_sub(4);
        canvas.caption_right(inset(rest, 1, 1), &signals(screen.reading.findings(), room));
    }
    findings::draw(screen, context, canvas, below(area, 1), placement);
}

/// Draws them at the foot of the area. Returns the rows used.
fn draw_files(screen: &PacketScreen, canvas: &mut Canvas, area: Rect) -> u16 {
    let list_rows = screen.list.rows().len();
    if list_rows == 0 && !has_earlier_reviews(screen) {
        files::draw(screen, canvas, area);
        return area.height;
    }
    let most = if screen.reading.findings().is_empty() {
        // The title and a few lenses stay in view above them.
        area.height.saturating_sub(3 + 3 * list_rows.min(4) as u16)
    } else {
        MOST_FILE_ROWS.min(area.height / 4)
    };
    let height = 1 + screen.reading.loaded().listed_count().min(most.into()) as u16;
    let foot = below(area, area.height - height);
    canvas.rule(row(foot, 0));
    canvas.repeat(
        Rect::new(foot.x - 1, foot.y, 1, 1),
        "├",
        canvas.theme.tone(Tone::Faint),
    );
    files::draw(screen, canvas, foot);
    height
}

fn draw_reviews(screen: &PacketScreen, canvas: &mut Canvas, area: Rect) {
    canvas.caption(row(area, 0), &Text::new("Reviews", Tone::Strong));
    let mut lines = Vec::new();
    for review in screen
        .packet()
        .reviews
        .iter()
        .rev()
        .take(area.height.into())
    {
        lines.push(Text::default());
        lines.push(describe::review_title(review, screen.packet()));
        lines.extend(describe::review_in_brief(review, screen.packet()));
    }
    canvas.paragraphs(inset(below(area, 1), 1, 1), &lines);
}

fn title(screen: &PacketScreen) -> Text {
    let has_offers = screen.packet().task.kind == TaskKind::Affirmative;
    let mut title = Text::new(if has_offers { "Offers" } else { "Findings" }, Tone::Strong);
    let tally = screen.reading.tally();
    if tally.total() > 0 {
        let tone = if tally.unruled == 0 {
            Tone::Good
        } else {
            Tone::Muted
        };
        title.push(
            format!("  {} of {} ruled", tally.ruled(), tally.total()),
            tone,
        );
    }
    title
}

/// Every lens and its signal on one line, as far as they fit in `width`.
pub fn signals(findings: &Findings, width: usize) -> Text {
    /// The cells of a lens's number, its sign, the gaps, and a count of the lenses that follow.
    const AROUND_NAME: usize = 9;
    let mut line = Text::default();
    for (index, lens) in findings.lenses().iter().enumerate() {
        if line.width() + lens.name.chars().count() + AROUND_NAME > width {
            return line.and(
                format!("  +{}", findings.lenses().len() - index),
                Tone::Muted,
            );
        }
        if index > 0 {
            line.push("  ", Tone::Plain);
        }
        // The number is the key that filters by the lens, which is of use only if there are
        // findings.
        if !findings.is_empty() {
            line.push(format!("{} ", index + 1), Tone::Key);
        }
        let (sign, tone) = signal(lens.signal);
        line.push(format!("{} ", lens.name), Tone::Muted);
        line.push(sign, tone);
    }
    line
}
