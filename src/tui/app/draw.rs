//! Drawing. Every frame is drawn whole, from the state alone, and costs what is on screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::state::App;
use crate::packet::Task;
use crate::tui::canvas::{Canvas, Frame, below, inset, row};
use crate::tui::chrome::header::{Header, Link};
use crate::tui::chrome::hints::Hints;
use crate::tui::chrome::status;
use crate::tui::command::AppCommand;
use crate::tui::screen::{packet, queue};
use crate::tui::tasks::{Access, Content, OpenPacket};
use crate::tui::text::{Text, Tone};

const LEAST_COLUMNS: u16 = 40;
const LEAST_ROWS: u16 = 12;

impl App {
    /// `buffer` must be blank.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Frame {
        self.queue.refresh();
        let area = buffer.area;
        let mut canvas = Canvas {
            buffer,
            theme: self.preferences.theme,
            hits: Vec::new(),
            frame: Frame::default(),
        };
        self.last_frame.shows_time = false;
        self.last_frame.was_too_small = area.width < LEAST_COLUMNS || area.height < LEAST_ROWS;
        if self.last_frame.was_too_small {
            let request = format!("signoff needs {LEAST_COLUMNS} by {LEAST_ROWS}");
            canvas.paragraph(area, &Text::new(request, Tone::Warn), 0);
            if let Some(sheet) = self.overlays.sheet_mut() {
                sheet.hide();
            }
        } else {
            self.draw_screen(&mut canvas, area);
            self.overlays.draw(self.tasks.screen(), &mut canvas, area);
        }
        self.last_frame.hits = canvas.hits;
        canvas.frame
    }

    fn draw_screen(&mut self, canvas: &mut Canvas, area: Rect) {
        let header = self.header();
        header.draw(canvas, row(area, 0));
        self.last_frame.shows_time = header.due.is_some();

        let rule = row(area, area.height - 2);
        canvas.rule(rule);
        let body = Rect {
            y: 1,
            height: area.height - 3,
            ..area
        };
        if self.tasks.open.is_some() {
            self.draw_packet(canvas, body);
        } else {
            self.last_frame.shows_time |= self.draw_queue(canvas, body);
        }

        let countdown = self.undo_countdown();
        let message = self.message.as_ref().or(countdown.as_ref());
        status::draw(canvas, rule, message, self.modes().as_ref());
        self.hints()
            .draw(&self.preferences.keymap, canvas, row(area, area.height - 1));
    }

    fn header(&self) -> Header<'_> {
        let open = self.tasks.open.as_ref();
        let task = open.map(|open| &open.task);
        let is_closed = open.is_some_and(|open| matches!(open.access, Access::Closed(_)));
        let due = if is_closed {
            None
        } else {
            task.and_then(|task| task.due)
        };
        let others = |task: &Task| self.queue.total() - usize::from(self.queue.has(&task.id));
        Header {
            task,
            you: task.map_or(self.account.name(), |task| &task.role),
            more_waiting: if self.has_queue() {
                task.map(others)
            } else {
                None
            },
            due: due.map(|at| queue::due(at, self.now.wall)),
            unsent: self.outbox.waiting_count(),
            refused: self.outbox.refused_count(),
            outbox_key: self.preferences.keymap.hint(AppCommand::Outbox),
            link: match (&self.account.me, self.account.is_online) {
                (None, _) => Link::Starting,
                (Some(_), true) => Link::Live,
                (Some(_), false) => Link::Offline,
            },
        }
    }

    /// Says whether anything drawn changes as time passes.
    fn draw_queue(&mut self, canvas: &mut Canvas, area: Rect) -> bool {
        let selected = self
            .queue
            .current()
            .and_then(|task| self.tasks.kept(&task.id));
        let context = queue::Context {
            me: self.account.me.as_ref(),
            is_online: self.account.is_online,
            now: self.now.wall,
            preview: match selected {
                Some(Content::Ready { screen, .. }) => queue::Preview::Packet(screen),
                Some(Content::Unreadable(why)) => queue::Preview::Unreadable(why),
                Some(Content::Wanted | Content::Fetching) | None => queue::Preview::Nothing,
            },
        };
        queue::draw(&mut self.queue, canvas, area, &context)
    }

    fn draw_packet(&mut self, canvas: &mut Canvas, area: Rect) {
        let Some(open) = &mut self.tasks.open else {
            return;
        };
        let mut context = packet::Context {
            keymap: &self.preferences.keymap,
            quality: self.account.quality.as_ref(),
            warning: open.warning.as_deref(),
            progress: None,
            closed: None,
        };
        match &open.access {
            Access::Early { progress, .. } => context.progress = progress.as_deref(),
            Access::Closed(how) => context.closed = Some(how),
            Access::Held | Access::InAnotherWindow => {}
        }
        let state = match &mut open.content {
            Content::Ready { screen, .. } => return screen.draw(canvas, area, &context),
            Content::Unreadable(why) => Text::new(why, Tone::Warn),
            Content::Wanted | Content::Fetching => Text::new("Fetching the packet…", Tone::Muted),
        };
        canvas.rule(row(area, 1));
        canvas.paragraph(inset(below(area, 3), 3, 3), &state, 0);
    }

    fn undo_countdown(&self) -> Option<Text> {
        let (_, undo) = self.tasks.undoable(self.now.instant)?;
        let seconds = (undo.until - self.now.instant).as_secs_f32().ceil();
        let key = self.preferences.keymap.hint(AppCommand::Undo);
        let says = undo.says.clone().and(format!("  {key}"), Tone::Key);
        Some(says.and(format!(" undo ({seconds} s)"), Tone::Muted))
    }

    /// What is hiding something, or has taken over a key.
    fn modes(&self) -> Option<Text> {
        let content = &self.tasks.open.as_ref()?.content;
        let mut modes = content.screen()?.modes();
        if content.is_swapping() {
            modes.item("reading the changed file", Tone::Accent);
        }
        Some(modes)
    }

    fn hints(&self) -> Hints {
        let Some(OpenPacket {
            content, access, ..
        }) = &self.tasks.open
        else {
            return Hints::for_queue(self.queue.total() == 0);
        };
        match content.screen() {
            None => Hints::for_missing_packet(),
            Some(screen) if screen.is_selecting() => Hints::for_selection(),
            Some(_) if matches!(access, Access::Closed(_)) => Hints::for_closed_packet(),
            Some(screen) => Hints::for_packet(screen, self.has_queue()),
        }
    }
}
