//! The top row: what is open, and how the queue, the outbox and the connection stand.

use ratatui::layout::Rect;

use crate::packet::Task;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::text::{Text, Tone};

/// The facts give way to this many cells of the title.
const TITLE_WIDTH: usize = 34;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Starting,
    Live,
    Offline,
}

pub struct Header<'a> {
    pub task: Option<&'a Task>,
    /// The person's name, or in a packet their role.
    pub you: &'a str,
    /// How many other tasks wait, in a packet that was opened from the queue.
    pub more_waiting: Option<usize>,
    pub due: Option<Text>,
    pub unsent: usize,
    pub refused: usize,
    pub outbox_key: String,
    pub link: Link,
}

impl Header<'_> {
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let badge = canvas.plain(area, " signoff ", canvas.theme.badge(Tone::Accent));
        let area = inset(area, badge + 1, 1);
        let title = Text::new(self.task.map_or("", |task| &task.title), Tone::Strong);
        let room = usize::from(area.width).saturating_sub(title.width().min(TITLE_WIDTH) + 2);
        let area = canvas.right(area, &as_many_as_fit(&self.facts(), room));
        let used = canvas.line(area, &title) + 2;
        if let Some(task) = self.task
            && usize::from(used) + task.job.len() <= area.width.into()
        {
            canvas.line(
                inset(area, used, 0),
                &Text::new(task.job.as_str(), Tone::Muted),
            );
        }
    }

    /// The most needed come last.
    fn facts(&self) -> Vec<Text> {
        let mut facts = Vec::new();
        if !self.you.is_empty() {
            facts.push(Text::new(format!("you: {}", self.you), Tone::Muted));
        }
        if let Some(others) = self.more_waiting {
            facts.push(Text::new(format!("{others} more waiting"), Tone::Muted));
        }
        facts.extend(self.due.clone());
        if self.unsent > 0 {
            facts.push(Text::new(format!("{} unsent", self.unsent), Tone::Warn));
        }
        if self.refused > 0 {
            let refused = format!("{} refused ({})", self.refused, self.outbox_key);
            facts.push(Text::new(refused, Tone::Bad));
        }
        facts.push(match self.link {
            Link::Starting => Text::new("◌ starting", Tone::Muted),
            Link::Live => Text::new("● live", Tone::Good),
            Link::Offline => Text::new("○ offline", Tone::Bad),
        });
        facts
    }
}

/// Leaves out facts from the front until the rest fit. The last one always stays.
fn as_many_as_fit(mut facts: &[Text], room: usize) -> Text {
    loop {
        let mut list = Text::default();
        for fact in facts {
            list.item("", Tone::Plain);
            list.append(fact);
        }
        if list.width() <= room || facts.len() == 1 {
            return list;
        }
        facts = &facts[1..];
    }
}
