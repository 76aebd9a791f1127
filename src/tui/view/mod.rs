//! Drawing. Every frame is drawn whole, from the state alone, and costs what is on screen.

mod chrome;
mod dialog;
mod queue;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::App;
pub use super::canvas::Frame;
use super::canvas::{self, Canvas};
use super::text::{Text, Tone};

const SMALLEST: (u16, u16) = (40, 12);

impl App {
    fn draw_packet(&mut self, canvas: &mut Canvas, area: Rect) {
        let Some(open) = &self.open else { return };
        let Some(reading) = self.readings.get_mut(open.task.id.as_str()) else {
            canvas.rule(canvas::row(area, 1));
            let state = self
                .failed
                .get(open.task.id.as_str())
                .map_or(Text::new("Fetching the packet…", Tone::Muted), |why| {
                    Text::new(why, Tone::Warn)
                });
            canvas.paragraph(canvas::inset(canvas::below(area, 3), 3, 3), &state, 0);
            return;
        };
        let context = super::screen::packet::Context {
            keymap: &self.keymap,
            quality: self.quality.as_ref(),
            warning: open.warning.as_deref(),
            progress: self.progress.as_deref().filter(|_| open.task.id.is_empty()),
            closed: reading.closed.as_deref(),
        };
        reading.screen.draw(canvas, area, &context);
    }

    /// `buffer` must be blank.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Frame {
        self.queue.refresh();
        self.shows_time = false;
        let area = buffer.area;
        let mut canvas = Canvas {
            buffer,
            theme: self.theme,
            hits: Vec::new(),
            frame: Frame::default(),
        };
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            canvas.paragraph(
                area,
                &Text::new(
                    format!("signoff needs {} by {}", SMALLEST.0, SMALLEST.1),
                    Tone::Warn,
                ),
                0,
            );
        } else {
            let body = Rect {
                y: 1,
                height: area.height - 3,
                ..area
            };
            chrome::header(self, &mut canvas, canvas::row(area, 0));
            canvas.rule(canvas::row(area, area.height - 2));
            if self.open.is_some() {
                self.draw_packet(&mut canvas, body)
            } else {
                queue::draw(self, &mut canvas, body)
            }
            chrome::status(self, &mut canvas, canvas::row(area, area.height - 2));
            chrome::hints(self, &mut canvas, canvas::row(area, area.height - 1));
            dialog::draw(self, &mut canvas, area);
        }
        self.hits = canvas.hits;
        canvas.frame
    }
}
