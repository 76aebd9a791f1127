//! The screen from top to bottom: the job's path, the banners, then the work with the panel beside
//! or below it.

use ratatui::layout::Rect;

use super::context::Context;
use super::findings::Placement;
use super::{banners, files, panel, work};
use crate::packet::Signal;
use crate::tui::canvas::{Canvas, below, inset, row};
use crate::tui::describe;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone};
use crate::work::Layout;

/// In fewer columns than this, the panel goes below the work.
const SIDE_BY_SIDE: u16 = 100;
/// A longer key is not named above the work.
const LONGEST_KEY_NAMED: usize = 48;

/// Where the work and the panel go. The first row of each is a rule, into which its captions are
/// set.
struct Areas {
    work: Rect,
    panel: Option<(Rect, Placement)>,
}

impl PacketScreen {
    /// It also learns the pane's size, and scrolls to what must be seen.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, context: &Context) {
        draw_path(self, context, canvas, inset(row(area, 0), 1, 1));
        let banner_rows = banners::draw(
            self,
            context,
            canvas,
            below(area, 1),
            area.height.saturating_sub(1) / 6,
        );
        let area = below(area, 1 + banner_rows);
        canvas.rule(row(area, 0));

        let areas = divide(self, canvas, area);
        let mut caption = row(areas.work, 0);
        if let Some((area, placement)) = areas.panel {
            panel::draw(self, context, canvas, area, placement);
        } else if has_a_clear_lens(self) {
            let mut passed = Text::new("no findings from ", Tone::Muted);
            let room = usize::from(area.width / 2).saturating_sub(passed.width());
            passed.append(&panel::signals(self.reading.findings(), room));
            caption = canvas.caption_right(inset(caption, 0, 1), &passed);
        }
        caption = canvas.caption_right(inset(caption, 0, 1), &place(self));
        canvas.caption(caption, &file_name(self));
        work::draw(self, context, canvas, below(areas.work, 1));
    }
}

fn has_a_clear_lens(screen: &PacketScreen) -> bool {
    let mut lenses = screen.reading.findings().lenses().iter();
    lenses.any(|lens| lens.signal == Signal::Clear)
}

fn draw_path(screen: &PacketScreen, context: &Context, canvas: &mut Canvas, area: Rect) {
    let packet = screen.packet();
    let why = match context.closed {
        Some(closed) => Text::new(format!("{closed} · read only"), Tone::Warn),
        None if packet.task.why.is_empty() => Text::default(),
        None => Text::new("here because ", Tone::Muted).and(&packet.task.why, Tone::Plain),
    };
    let room = usize::from(area.width).saturating_sub(why.width() + 2);
    let used = canvas.line(area, &describe::path(packet, room));
    canvas.right(inset(area, used + 2, 0), &why);
}

/// Shares the area between the work and the panel, and draws the line between them.
fn divide(screen: &PacketScreen, canvas: &mut Canvas, area: Rect) -> Areas {
    let findings = screen.reading.findings();
    let has_findings = !findings.is_empty()
        || findings
            .lenses()
            .iter()
            .any(|lens| lens.signal == Signal::Unsure);
    let has_background = panel::has_earlier_reviews(screen) || files::are_listed(screen);

    if area.width >= SIDE_BY_SIDE && (has_findings || has_background) {
        let width = if has_findings {
            (area.width * 3 / 10).clamp(36, 60)
        } else {
            (area.width / 4).clamp(30, 44)
        };
        let (work, panel) = canvas.split(area, width);
        return Areas {
            work,
            panel: Some((panel, Placement::Beside)),
        };
    }
    if !has_findings {
        return Areas {
            work: area,
            panel: None,
        };
    }
    // While another file is being read, the current finding needs no more than its title.
    let panel_height = if is_current_finding_elsewhere(screen) {
        2
    } else {
        (area.height / 3 + 1).min(12)
    };
    let work = Rect {
        height: area.height - panel_height,
        ..area
    };
    canvas.rule(row(area, work.height));
    Areas {
        work,
        panel: Some((below(area, work.height), Placement::Below)),
    }
}

fn is_current_finding_elsewhere(screen: &PacketScreen) -> bool {
    let reading = &screen.reading;
    let anchor = screen
        .list
        .current()
        .and_then(|finding| reading.findings().get(finding).anchor);
    anchor.is_some_and(|at| reading.loaded().part_of(at) != Some(screen.viewport.cursor().part))
}

fn file_name(screen: &PacketScreen) -> Text {
    let loaded = screen.reading.loaded();
    let index = screen.listed_index();
    let mut name = files::label(&loaded.listing(index));
    if loaded.listed_count() > 1 {
        name.push(
            format!("  {}/{}", index + 1, loaded.listed_count()),
            Tone::Muted,
        );
    }
    if screen
        .reading
        .draft()
        .replaced
        .contains_key(&screen.document().name)
    {
        name.push("  ✎ changed", Tone::Good);
    }
    name
}

/// The cursor's cell or key, or else how far it is through a long part.
fn place(screen: &PacketScreen) -> Text {
    let Some(at) = screen.position() else {
        return Text::default();
    };
    let document = screen.document();
    if document.layout == Layout::Grid {
        return Text::new(screen.reading.place_name(at), Tone::Muted);
    }
    if document.layout != Layout::Diff
        && let Some(key) = document.key(at.segment)
        && key.len() <= LONGEST_KEY_NAMED
    {
        return Text::new(key, Tone::Muted);
    }
    let part = &screen.part().segments;
    if part.len() <= screen.viewport.height().max(20) {
        return Text::default();
    }
    let percent = 100 * (at.segment + 1 - part.start) / part.len();
    Text::new(format!("{percent}%"), Tone::Muted)
}
