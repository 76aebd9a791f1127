//! The app with a clock of its own and no terminal: keys go in, and screens and effects come out.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{
    self, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use signoff::client::Notice;
use signoff::config::{self, Settings};
use signoff::packet::{Decision, Me, Packet, apply_edits};
use signoff::tui::{App, Effect, Event, Now, Reading, Saved, Theme};

pub const NOON: &str = "2027-03-01T12:00:00Z";

pub struct Driven {
    pub app: App,
    pub buffer: Buffer,
    /// The time between keys.
    pub pace: Duration,
    pub verdicts: Vec<Decision>,
    /// Those that this stand-in for the driver does not carry out.
    pub effects: Vec<Effect>,
    pub drafts: HashMap<String, String>,
    packets: Vec<Packet>,
    now: Now,
}

impl Driven {
    pub fn queue(packets: &[Packet], size: (u16, u16)) -> Self {
        Self::with(
            packets,
            size,
            &Settings::default(),
            &[("COLORTERM", "truecolor")],
        )
    }

    pub fn with(
        packets: &[Packet],
        (width, height): (u16, u16),
        settings: &Settings,
        env: &[(&str, &str)],
    ) -> Self {
        let now = Now {
            instant: Instant::now(),
            wall: NOON.parse().unwrap(),
        };
        let variable = |name: &str| {
            env.iter()
                .find(|set| set.0 == name)
                .map(|set| set.1.to_owned())
        };
        let mut driven = Self {
            app: App::new(
                settings,
                Theme::new(config::Theme::Auto, variable),
                None,
                now,
            )
            .unwrap(),
            buffer: Buffer::empty(Rect::new(0, 0, width, height)),
            pace: Duration::from_millis(150),
            verdicts: Vec::new(),
            effects: Vec::new(),
            drafts: HashMap::new(),
            packets: packets.to_vec(),
            now,
        };
        driven.send(Event::Connected(Me {
            name: "sample".into(),
            embedded: true,
            ..Me::default()
        }));
        driven.list();
        driven
    }

    /// With the first packet open.
    pub fn open(packet: Packet, size: (u16, u16)) -> Self {
        let mut driven = Self::queue(&[packet], size);
        driven.keys("<enter>");
        driven
    }

    /// A new app that has only the drafts of this one.
    pub fn restart(&mut self) -> Self {
        self.wait(Duration::from_secs(3));
        let mut next = Self::queue(&[], (self.buffer.area.width, self.buffer.area.height));
        (next.drafts, next.packets) = (self.drafts.clone(), self.packets.clone());
        next.list();
        next
    }

    fn list(&mut self) {
        let tasks = self
            .packets
            .iter()
            .map(|packet| packet.task.clone())
            .collect();
        self.notice(Notice::Queue {
            tasks,
            first: true,
            last: true,
        });
    }

    pub fn notice(&mut self, notice: Notice) -> &mut Self {
        self.send(Event::Notice(Box::new(notice)))
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        let mut effects = self.app.update(event, self.now);
        self.buffer.reset();
        self.app.draw(&mut self.buffer);
        effects.extend(self.app.wants());
        for effect in effects {
            self.carry_out(effect).map(|answer| self.send(answer));
        }
        self
    }

    fn carry_out(&mut self, effect: Effect) -> Option<Event> {
        match effect {
            Effect::Compute(task, computation) => {
                return Some(Event::Computed(task, computation.run()));
            }
            Effect::Load(task) => {
                let packet = self
                    .packets
                    .iter()
                    .find(|packet| packet.task.id == *task)?
                    .clone();
                let saved = self
                    .drafts
                    .get(&task)
                    .map(|json| serde_json::from_str::<Saved>(json).unwrap());
                return Some(Event::Loaded(
                    task,
                    Ok(Box::new(Reading::load(Arc::new(packet), saved))),
                ));
            }
            Effect::Post(verdict) => {
                self.verdicts.push(verdict.1);
                return Some(Event::Posted(Ok(())));
            }
            Effect::Undo(id) => {
                let was_there = self.verdicts.pop_if(|verdict| verdict.id == *id).is_some();
                return Some(Event::Undone(id, Ok(was_there)));
            }
            Effect::Save { task, saved, .. } => {
                _ = self
                    .drafts
                    .insert(task, serde_json::to_string(&saved).unwrap())
            }
            other => self.effects.push(other),
        }
        None
    }

    pub fn wait(&mut self, time: Duration) -> &mut Self {
        let until = self.now.instant + time;
        while let Some(at) = self.app.next_wake().filter(|&at| at <= until) {
            self.now.instant = at;
            self.send(Event::Tick);
        }
        self.now.instant = until;
        self
    }

    pub fn key(&mut self, key: KeyEvent) -> &mut Self {
        self.wait(self.pace)
            .send(Event::Terminal(event::Event::Key(key)))
    }

    /// Characters, and names such as `<enter>`.
    pub fn keys(&mut self, mut keys: &str) -> &mut Self {
        let plain = KeyModifiers::NONE;
        let named = [
            ("<enter>", KeyCode::Enter, plain),
            ("<esc>", KeyCode::Esc, plain),
            ("<tab>", KeyCode::Tab, plain),
            ("<s-tab>", KeyCode::BackTab, KeyModifiers::SHIFT),
            ("<left>", KeyCode::Left, plain),
            ("<right>", KeyCode::Right, plain),
            ("<up>", KeyCode::Up, plain),
            ("<down>", KeyCode::Down, plain),
            ("<bs>", KeyCode::Backspace, plain),
            ("<del>", KeyCode::Delete, plain),
            ("<c-k>", KeyCode::Char('k'), KeyModifiers::CONTROL),
            ("<c-u>", KeyCode::Char('u'), KeyModifiers::CONTROL),
        ];
        while let Some(c) = keys.chars().next() {
            let known = named.iter().find(|named| keys.starts_with(named.0));
            let (name, code, modifiers) =
                known
                    .copied()
                    .unwrap_or((&keys[..c.len_utf8()], KeyCode::Char(c), plain));
            self.key(KeyEvent::new(code, modifiers));
            keys = &keys[name.len()..];
        }
        self
    }

    /// `keys`, this many milliseconds apart.
    pub fn keys_at(&mut self, milliseconds: u64, keys: &str) -> &mut Self {
        let usual = std::mem::replace(&mut self.pace, Duration::from_millis(milliseconds));
        self.keys(keys).pace = usual;
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.wait(self.pace)
            .send(Event::Terminal(event::Event::Paste(text.into())))
    }

    pub fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        self.send(Event::Terminal(event::Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        })))
    }

    #[track_caller]
    pub fn click(&mut self, words: &str) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), self.find(words))
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.send(Event::Terminal(event::Event::Resize(width, height)))
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        self.buffer.content.chunks(self.buffer.area.width.into())
    }

    pub fn screen(&self) -> String {
        self.rows()
            .map(|row| {
                row.iter()
                    .map(Cell::symbol)
                    .collect::<String>()
                    .trim_end()
                    .to_owned()
                    + "\n"
            })
            .collect()
    }

    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        assert!(
            self.screen().contains(words),
            "no {words:?} on:\n{}",
            self.screen()
        );
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, words: &str) -> &mut Self {
        assert!(
            !self.screen().contains(words),
            "{words:?} is on:\n{}",
            self.screen()
        );
        self
    }

    /// The column and row at which `words` first stand.
    #[track_caller]
    pub fn find(&self, words: &str) -> (u16, u16) {
        let starts = |cells: &[Cell]| {
            cells
                .iter()
                .map(Cell::symbol)
                .collect::<String>()
                .starts_with(words)
        };
        let column = |row: &[Cell]| {
            (0..row.len()).rfind(|&x| {
                starts(&row[x..])
                    && (0..x).all(|x| !starts(&row[x..]) || row[x].symbol().is_empty())
            })
        };
        let found = self
            .rows()
            .zip(0..)
            .find_map(|(row, y)| Some((column(row)? as u16, y)));
        found.unwrap_or_else(|| panic!("no {words:?} on:\n{}", self.screen()))
    }

    /// The words of the current finding, which are the only bold ones on a coloured ground below the header.
    pub fn marked(&self) -> String {
        use ratatui::style::{Color, Modifier};
        let is_marked = |cell: &&Cell| {
            cell.modifier.contains(Modifier::BOLD) && matches!(cell.fg, Color::Rgb(30, 30, 30))
        };
        self.rows()
            .skip(1)
            .flatten()
            .filter(is_marked)
            .map(Cell::symbol)
            .collect()
    }

    /// Passes the open packet, and gives the text of its last file as the verdict leaves it.
    #[track_caller]
    pub fn passed_text(&mut self) -> String {
        self.keys("a<enter>");
        let files = apply_edits(
            &self.packets[0].files,
            &self.verdicts.last().expect("a verdict").edits,
        )
        .unwrap();
        String::from_utf8(files.last().unwrap().bytes.to_vec()).unwrap()
    }
}
