//! Drawing. Every frame is drawn whole, from the state alone, and costs what is on screen.

mod canvas;
mod chrome;
mod dialog;
mod files;
mod findings;
mod packet;
mod queue;
mod work;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::App;
use super::text::{Text, Tone};
use canvas::Canvas;

const SMALLEST: (u16, u16) = (40, 12);

/// What the painter needs besides the cells.
#[derive(Default)]
pub struct Frame {
    pub cursor: Option<Position>,
    /// A pane that may have scrolled since the last frame.
    pub scrolls: Option<Rect>,
}

impl App {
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
                packet::draw(self, &mut canvas, body)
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
