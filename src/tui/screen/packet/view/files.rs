//! The list of a packet's files, of its worksheets, or of the files in its diff.

use ratatui::layout::Rect;

use crate::packet::FileRole;
use crate::reading::Listed;
use crate::tui::canvas::{Canvas, Hit, below, inset, row};
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, tail};

/// A file's findings are counted no further than this.
const MOST_COUNTED: usize = 99;

/// A source that stands beside its work is not worth a list, unless it has lines that a revision
/// dropped.
pub fn are_listed(screen: &PacketScreen) -> bool {
    let documents = screen.reading.work().documents.iter();
    let sources = documents.filter(|document| document.role == FileRole::Source);
    let rows = screen.reading.loaded().listed_count();
    screen.document().revised || rows > 2 || rows > 1 + sources.count()
}

pub fn label(file: &Listed) -> Text {
    let mut label = Text::new(&file.name, Tone::Strong);
    if let Some(remark) = file.remark {
        label.push(format!(" {remark}"), Tone::Muted);
    }
    label
}

/// The shown findings in a file.
pub fn findings_in(screen: &PacketScreen, file: &Listed) -> impl Iterator<Item = usize> {
    screen.list.starting_in(
        screen.reading.findings(),
        file.document,
        file.segments.clone(),
    )
}

pub fn draw(screen: &PacketScreen, canvas: &mut Canvas, area: Rect) {
    let loaded = screen.reading.loaded();
    let are_worksheets = loaded.files.len() == 1 && screen.part().worksheet.is_some();
    let title = Text::new(
        if are_worksheets { "Sheets" } else { "Files" },
        Tone::Strong,
    );
    canvas.caption(
        row(area, 0),
        &title.and(format!("  {}", loaded.listed_count()), Tone::Muted),
    );

    // The list moves a page at a time, so that scrolling the work does not redraw it.
    let area = below(area, 1);
    let page = usize::from(area.height).max(1);
    let current = screen.listed_index();
    let first = current / page * page;
    for (index, y) in (first..loaded.listed_count()).zip(0..area.height) {
        let file = loaded.listing(index);
        let line = row(area, y);
        if index == current {
            canvas.cursor_bar(line, false);
        }
        let rest = canvas.right(inset(line, 2, 1), &finding_count(screen, &file));
        let room = usize::from(rest.width);

        // A path's end says more than its start, and a worksheet's name is the other way round.
        let name = if are_worksheets {
            file.name.as_ref().into()
        } else {
            tail(&file.name, room)
        };
        let mut text = Text::new(
            name,
            if index == current {
                Tone::Strong
            } else {
                Tone::Muted
            },
        );
        if let Some(remark) = file.remark
            && text.width() + remark.len() + 2 <= room
        {
            text.push(format!("  {remark}"), Tone::Accent);
        }
        canvas.line(rest, &text);
        canvas.hit(line, Hit::File(index));
    }
}

fn finding_count(screen: &PacketScreen, file: &Listed) -> Text {
    match findings_in(screen, file).take(MOST_COUNTED + 1).count() {
        0 => Text::default(),
        found @ ..=MOST_COUNTED => Text::new(found.to_string(), Tone::Warn),
        _ => Text::new(format!("{MOST_COUNTED}+"), Tone::Warn),
    }
}
