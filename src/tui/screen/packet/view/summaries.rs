//! What the packet's screen gives to be shown elsewhere: in the status line, the file picker and
//! the queue.

use super::files;
use crate::tui::describe;
use crate::tui::screen::packet::direction::Direction;
use crate::tui::screen::packet::state::PacketScreen;
use crate::tui::text::{Text, Tone, head};
use crate::work::Layout;

/// A row of the file list.
pub struct FileRow {
    pub label: Text,
    /// How many of its findings the filters show.
    pub findings: usize,
}

impl PacketScreen {
    /// The search, the filters and the fold that are in force, or with none what no lens checked.
    pub fn modes(&self) -> Text {
        let filter = self.list.filter();
        let mut modes = Text::default();
        if let Some(search) = &self.search {
            modes.item(
                format!("/{}  {}", search.query(), search.status()),
                Tone::Accent,
            );
        }
        if let Some(lens) = filter.lens {
            modes.item(
                format!("only {}", self.reading.findings().lenses()[lens].name),
                Tone::Accent,
            );
        }
        if let Some(floor) = filter.floor {
            modes.item(format!("{} and up", floor.name()), Tone::Accent);
        }
        if self.viewport.is_folded() {
            modes.item("folded", Tone::Accent);
        }
        if modes.text.is_empty()
            && let Some(line) = describe::unchecked(&self.reading.loaded().coverage, 1)
        {
            modes.push(line, Tone::Muted);
        }
        modes
    }

    pub fn file_rows(&self) -> Vec<FileRow> {
        let loaded = self.reading.loaded();
        let files = (0..loaded.listed_count()).map(|index| loaded.listing(index));
        files
            .map(|file| FileRow {
                label: files::label(&file),
                findings: files::findings_in(self, &file).count(),
            })
            .collect()
    }

    /// The first `most` lines or rows of the work, cut short.
    pub fn opening_lines(&self, most: usize) -> Vec<Text> {
        let layout = self.layout();
        let document = layout.document;
        let line = |block: usize| {
            let mut line = Text::default();
            if document.layout == Layout::Strings
                && let Some(key) = document.key(block)
            {
                line.push(format!("{}  ", head(&key, 60)), Tone::Muted);
            }
            let cells: Vec<_> = layout
                .block_of(block)
                .take(12)
                .map(|cell| head(document.text(cell), 400))
                .collect();
            line.hanging().and(cells.join("  "), Tone::Plain)
        };
        let first = layout.first_shown(layout.part.segments.clone(), Direction::Forward);
        let blocks =
            std::iter::successors(first, |&block| layout.neighbour(block, Direction::Forward));
        blocks.take(most).map(line).collect()
    }
}
