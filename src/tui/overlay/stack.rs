//! The stack of overlays.

use ratatui::layout::Rect;

use super::page::{Page, Topic};
use super::picker::Picker;
use super::prompt::Prompt;
use super::sheet::Sheet;
use crate::reading::Draft;
use crate::tui::canvas::Canvas;
use crate::tui::screen::packet::PacketScreen;
use crate::tui::text::Text;

pub enum Overlay {
    Page(Page),
    Picker(Picker),
    Prompt(Prompt),
    Sheet(Box<Sheet>),
}

impl Overlay {
    pub fn has_field(&self) -> bool {
        match self {
            Self::Page(_) => false,
            Self::Picker(picker) => picker.has_field(),
            Self::Prompt(_) | Self::Sheet(_) => true,
        }
    }
}

impl From<Page> for Overlay {
    fn from(page: Page) -> Self {
        Self::Page(page)
    }
}

impl From<Picker> for Overlay {
    fn from(picker: Picker) -> Self {
        Self::Picker(picker)
    }
}

impl From<Prompt> for Overlay {
    fn from(prompt: Prompt) -> Self {
        Self::Prompt(prompt)
    }
}

impl From<Sheet> for Overlay {
    fn from(sheet: Sheet) -> Self {
        Self::Sheet(Box::new(sheet))
    }
}

#[derive(Default)]
pub struct Overlays(Vec<Overlay>);

impl Overlays {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn open(&mut self, overlay: impl Into<Overlay>) {
        self.0.push(overlay.into());
    }

    pub fn close_top(&mut self) {
        self.0.pop();
    }

    pub fn close_all(&mut self) {
        self.0.clear();
    }

    pub fn top(&self) -> Option<&Overlay> {
        self.0.last()
    }

    pub fn top_mut(&mut self) -> Option<&mut Overlay> {
        self.0.last_mut()
    }

    pub fn top_prompt(&mut self) -> Option<&mut Prompt> {
        let Overlay::Prompt(prompt) = self.0.last_mut()? else {
            return None;
        };
        Some(prompt)
    }

    /// A sheet is opened only over the packet itself, so it is at the bottom of the stack.
    pub fn sheet(&self) -> Option<&Sheet> {
        let Overlay::Sheet(sheet) = self.0.first()? else {
            return None;
        };
        Some(sheet)
    }

    pub fn sheet_mut(&mut self) -> Option<&mut Sheet> {
        let Overlay::Sheet(sheet) = self.0.first_mut()? else {
            return None;
        };
        Some(sheet)
    }

    /// Gives a page what it was waiting for, if it is still open.
    pub fn fill_page(&mut self, topic: Topic, lines: Vec<Text>) {
        if let Some(Overlay::Page(page)) = self.0.last_mut()
            && page.topic() == topic
        {
            *page = Page::new(topic, lines);
        }
    }

    /// Closes what was about findings that have since been numbered or placed anew.
    pub fn findings_changed(&mut self) {
        self.0.retain(|overlay| match overlay {
            Overlay::Page(page) => page.topic() != Topic::Changes,
            Overlay::Picker(picker) => !picker.moves_a_finding(),
            Overlay::Prompt(_) | Overlay::Sheet(_) => true,
        });
    }

    /// The packet is no longer the one that the overlays were opened on. One that is being typed
    /// in stays, or the rest of the typing would run as commands. If the work has other bytes,
    /// `other_work` is the draft on them.
    pub fn packet_changed(&mut self, other_work: Option<&Draft>) {
        self.0.retain_mut(|overlay| match overlay {
            Overlay::Page(_) | Overlay::Picker(_) => false,
            Overlay::Prompt(prompt) => {
                if let Some(draft) = other_work {
                    prompt.follow_new_work(draft);
                }
                !prompt.is_for_signing()
            }
            Overlay::Sheet(sheet) => {
                let is_being_typed_in = sheet.is_being_typed_in();
                sheet.outdate();
                is_being_typed_in
            }
        });
    }

    pub fn draw(&mut self, packet: Option<&PacketScreen>, canvas: &mut Canvas, area: Rect) {
        match (self.0.last_mut(), packet) {
            (Some(Overlay::Page(page)), _) => page.draw(canvas, area),
            (Some(Overlay::Picker(picker)), _) => picker.draw(canvas, area),
            (Some(Overlay::Prompt(prompt)), _) => prompt.draw(packet, canvas, area),
            (Some(Overlay::Sheet(sheet)), Some(packet)) => {
                sheet.draw(packet.reading(), canvas, area)
            }
            (Some(Overlay::Sheet(_)), None) | (None, _) => {}
        }
    }
}
