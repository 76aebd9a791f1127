//! The list of a packet's files, sheets, or the files of its diff.

use ratatui::layout::Rect;

use super::canvas::{Canvas, below, inset, row};
use crate::packet::FileRole;
use crate::tui::app::Hit;
use crate::tui::reading::Reading;
use crate::tui::text::{Text, Tone};

/// A source that stands beside its work is not worth a list, unless it has lines that a revision dropped.
pub fn are_listed(reading: &Reading) -> bool {
    let sources = reading
        .work()
        .documents
        .iter()
        .filter(|document| document.role == FileRole::Source);
    reading.document().revised
        || reading.loaded.listed.len() > 2
        || reading.loaded.listed.len() > 1 + sources.count()
}

pub fn draw(reading: &Reading, canvas: &mut Canvas, area: Rect) {
    let (current, all) = (reading.listed_index(), reading.loaded.listed.len());
    let are_sheets = reading.loaded.files.len() == 1 && reading.sheet().is_some();
    let title = Text::new(if are_sheets { "Sheets" } else { "Files" }, Tone::Strong);
    canvas.caption(row(area, 0), &title.and(format!("  {all}"), Tone::Muted));
    let (area, rows) = (
        below(area, 1),
        usize::from(area.height).saturating_sub(1).max(1),
    );
    // It moves a page at a time, so that scrolling the work does not redraw it.
    for (index, y) in (current / rows * rows..all).zip(0..area.height) {
        let (file, line) = (reading.loaded.listing(index), row(area, y));
        if index == current {
            canvas.cursor_bar(line, false);
        }
        let found = reading
            .findings
            .count(file.document, file.segments.clone(), 100);
        let found = Text::new(
            match found {
                0 => String::new(),
                100 => "99+".into(),
                found => found.to_string(),
            },
            Tone::Warn,
        );
        let rest = canvas.right(inset(line, 2, 1), &found);
        // A path's end says more than its start, and a sheet's name is the other way round.
        let name = if are_sheets {
            file.name.as_ref().into()
        } else {
            super::work::tail(&file.name, rest.width.into())
        };
        let name = Text::new(
            name,
            if index == current {
                Tone::Strong
            } else {
                Tone::Muted
            },
        );
        let remark = file
            .remark
            .filter(|remark| name.width() + remark.len() + 2 <= rest.width.into());
        canvas.line(
            rest,
            &name.and(
                format!("  {}", remark.unwrap_or_default()).trim_end(),
                Tone::Accent,
            ),
        );
        canvas.hit(line, Hit::File(index));
    }
}
