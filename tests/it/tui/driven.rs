//! The app with a clock of its own and no terminal: keys go in, and screens and effects come out.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crossterm::event::{
    self, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use signoff::attest::Signer;
use signoff::client::Notice;
use signoff::config::{self, Settings};
use signoff::packet::{Decision, Me, Packet, TaskId, apply_edits};
use signoff::reading::Saved;
use signoff::tui::{
    App, DeskEffect, Effect, Event, KeyStep, LocalEffect, Now, PacketScreen, Theme,
};

pub const NOON: &str = "2027-03-01T12:00:00Z";
const TRUE_COLOUR: &[(&str, &str)] = &[("COLORTERM", "truecolor")];

const NAMED_KEYS: [(&str, KeyCode, KeyModifiers); 15] = [
    ("<enter>", KeyCode::Enter, KeyModifiers::NONE),
    ("<s-enter>", KeyCode::Enter, KeyModifiers::SHIFT),
    ("<esc>", KeyCode::Esc, KeyModifiers::NONE),
    ("<tab>", KeyCode::Tab, KeyModifiers::NONE),
    ("<s-tab>", KeyCode::BackTab, KeyModifiers::SHIFT),
    ("<left>", KeyCode::Left, KeyModifiers::NONE),
    ("<right>", KeyCode::Right, KeyModifiers::NONE),
    ("<up>", KeyCode::Up, KeyModifiers::NONE),
    ("<down>", KeyCode::Down, KeyModifiers::NONE),
    ("<pgdn>", KeyCode::PageDown, KeyModifiers::NONE),
    ("<bs>", KeyCode::Backspace, KeyModifiers::NONE),
    ("<del>", KeyCode::Delete, KeyModifiers::NONE),
    ("<c-k>", KeyCode::Char('k'), KeyModifiers::CONTROL),
    ("<c-u>", KeyCode::Char('u'), KeyModifiers::CONTROL),
    ("<a-r>", KeyCode::Char('r'), KeyModifiers::ALT),
];

static SIGNER: LazyLock<Signer> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    Signer::create(folder.path()).unwrap()
});

pub struct Driven {
    pub app: App,
    /// The last frame.
    pub buffer: Buffer,
    /// The time between keys.
    pub pace: Duration,
    pub verdicts: Vec<Decision>,
    /// Those that this stand-in for the driver does not carry out.
    pub effects: Vec<Effect>,
    pub drafts: HashMap<TaskId, String>,
    /// Whether the answers of background work wait in `late`, until a test delivers them.
    pub holds_answers: bool,
    pub late: Vec<Event>,
    /// Whether a frame follows each event. The driver draws once after a whole burst of them.
    pub draws: bool,
    pub packets: Vec<Packet>,
    now: Now,
}

impl Driven {
    pub fn queue(packets: &[Packet], size: (u16, u16)) -> Self {
        Self::with(packets, size, &Settings::default(), TRUE_COLOUR)
    }

    pub fn with(
        packets: &[Packet],
        size: (u16, u16),
        settings: &Settings,
        env: &[(&str, &str)],
    ) -> Self {
        let mut driven = Self::start(None, size, settings, env);
        driven.packets = packets.to_vec();
        driven.list();
        driven
    }

    /// With the first packet open.
    pub fn open(packet: Packet, size: (u16, u16)) -> Self {
        let mut driven = Self::queue(&[packet], size);
        driven.keys("<enter>");
        driven
    }

    /// As `review` starts: with the bytes in hand, and no task yet.
    pub fn early(mut packet: Packet, size: (u16, u16)) -> Self {
        packet.task.id = TaskId::default();
        let screen = PacketScreen::load(Arc::new(packet), None);
        Self::start(Some(screen), size, &Settings::default(), TRUE_COLOUR)
    }

    fn start(
        early: Option<PacketScreen>,
        (width, height): (u16, u16),
        settings: &Settings,
        env: &[(&str, &str)],
    ) -> Self {
        let now = Now {
            instant: Instant::now(),
            wall: NOON.parse().unwrap(),
        };
        let variable = |name: &str| {
            let (_, value) = env.iter().find(|(set, _)| *set == name)?;
            Some(value.to_string())
        };
        let theme = Theme::new(config::Theme::Auto, variable);
        let mut driven = Self {
            app: App::new(settings, theme, early, now).unwrap(),
            buffer: Buffer::empty(Rect::new(0, 0, width, height)),
            pace: Duration::from_millis(150),
            verdicts: Vec::new(),
            effects: Vec::new(),
            drafts: HashMap::new(),
            holds_answers: false,
            late: Vec::new(),
            draws: true,
            packets: Vec::new(),
            now,
        };
        driven.send(Event::Connected(Me {
            name: "sample".into(),
            embedded: true,
            ..Me::default()
        }));
        driven
    }

    /// The service's packet takes the early one's place.
    pub fn submitted(&mut self, packet: Packet) -> &mut Self {
        let screen = self.screen_with_draft(packet.clone());
        self.packets.push(packet);
        self.send(Event::Submitted(screen))
    }

    /// A new app that has only the drafts of this one.
    pub fn restart(&mut self) -> Self {
        self.wait(Duration::from_secs(3));
        let mut next = Self::queue(&[], (self.buffer.area.width, self.buffer.area.height));
        next.drafts = self.drafts.clone();
        next.packets = self.packets.clone();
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
        let effects = self.app.update(event, self.now);
        self.carry_out(effects);
        if self.draws {
            self.buffer.reset();
            self.app.draw(&mut self.buffer);
            let wanted = self.app.wants();
            self.carry_out(wanted);
        }
        self
    }

    /// Delivers every answer that was held back, oldest first.
    pub fn deliver(&mut self) -> &mut Self {
        while !self.late.is_empty() {
            let answer = self.late.remove(0);
            self.send(answer);
        }
        self
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Desk(DeskEffect::Post(posting)) => {
                    self.verdicts.push(posting.decision().clone());
                    self.send(Event::Posted(posting, Ok(())));
                }
                Effect::Desk(DeskEffect::Undo(id)) => {
                    let undone = self.verdicts.pop_if(|verdict| verdict.id == id);
                    self.send(Event::Undone(id, Ok(undone.is_some())));
                }
                Effect::Desk(DeskEffect::Save { task, saved, .. }) => {
                    self.drafts
                        .insert(task, serde_json::to_string(&saved).unwrap());
                }
                other => match self.in_background(other) {
                    Some(answer) if self.holds_answers => self.late.push(answer),
                    Some(answer) => _ = self.send(answer),
                    None => {}
                },
            }
        }
    }

    fn in_background(&mut self, effect: Effect) -> Option<Event> {
        Some(match effect {
            Effect::Local(LocalEffect::Compute(packet, computation)) => {
                Event::Computed(packet, computation.run())
            }
            Effect::Desk(DeskEffect::Load(task)) => {
                let packet = self.packets.iter().find(|packet| packet.task.id == task)?;
                Event::Loaded(task, Ok(self.screen_with_draft(packet.clone())))
            }
            Effect::Desk(DeskEffect::FirstLook(task, look)) => {
                let packet = self
                    .packets
                    .iter_mut()
                    .find(|packet| packet.task.id == task)?;
                packet.task.blind = false;
                packet.first_look = Some(look);
                let packet = packet.clone();
                Event::Revealed(task, Ok(self.screen_with_draft(packet)))
            }
            Effect::Desk(DeskEffect::FindKey(verdict)) => {
                Event::Signing(verdict, Ok(KeyStep::Found(SIGNER.clone())))
            }
            Effect::Desk(DeskEffect::Sign {
                request, signer, ..
            }) => {
                let attestation = signer.attest(
                    request.packet(),
                    "sample",
                    request.not_shown(),
                    self.now.wall,
                );
                let signed = KeyStep::Signed(signer, attestation.unwrap());
                Event::Signing(request.verdict().clone(), Ok(signed))
            }
            other => {
                self.effects.push(other);
                return None;
            }
        })
    }

    fn screen_with_draft(&self, packet: Packet) -> Box<PacketScreen> {
        let json = self.drafts.get(&packet.task.id);
        let saved = json.map(|json| serde_json::from_str::<Saved>(json).unwrap());
        Box::new(PacketScreen::load(Arc::new(packet), saved))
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
        while let Some(c) = keys.chars().next() {
            let typed = (&keys[..c.len_utf8()], KeyCode::Char(c), KeyModifiers::NONE);
            let named = NAMED_KEYS
                .into_iter()
                .find(|(name, ..)| keys.starts_with(name));
            let (name, code, modifiers) = named.unwrap_or(typed);
            self.key(KeyEvent::new(code, modifiers));
            keys = &keys[name.len()..];
        }
        self
    }

    /// `keys`, this many milliseconds apart.
    pub fn keys_at(&mut self, milliseconds: u64, keys: &str) -> &mut Self {
        let usual = self.pace;
        self.pace = Duration::from_millis(milliseconds);
        self.keys(keys);
        self.pace = usual;
        self
    }

    /// Ends the note that is being typed on a sheet, and confirms.
    pub fn enter_twice(&mut self) -> &mut Self {
        let pace = self.pace;
        self.keys("<enter><enter>").wait(pace)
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
        let line = |row| text_of(row).trim_end().to_owned() + "\n";
        self.rows().map(line).collect()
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
        for (row, y) in self.rows().zip(0..) {
            // The right half of a wide character holds no symbol, and nothing starts there.
            let starts_at =
                |x: &usize| !row[*x].symbol().is_empty() && text_of(&row[*x..]).starts_with(words);
            if let Some(x) = (0..row.len()).find(starts_at) {
                return (x as u16, y);
            }
        }
        panic!("no {words:?} on:\n{}", self.screen())
    }

    /// The words of the current finding, which are the only bold ones on a coloured ground below the header.
    pub fn marked(&self) -> String {
        let is_marked = |cell: &&Cell| {
            cell.modifier.contains(Modifier::BOLD) && cell.fg == Color::Rgb(30, 30, 30)
        };
        let below_header = self.rows().skip(1).flatten();
        below_header.filter(is_marked).map(Cell::symbol).collect()
    }

    /// Passes the open packet, and gives the text of its last file as the verdict leaves it.
    #[track_caller]
    pub fn passed_text(&mut self) -> String {
        self.keys("a<enter>");
        let verdict = self.verdicts.last().expect("a verdict");
        let files = apply_edits(&self.packets[0].files, &verdict.edits).unwrap();
        String::from_utf8(files.last().unwrap().bytes.to_vec()).unwrap()
    }
}

fn text_of(cells: &[Cell]) -> String {
    cells.iter().map(Cell::symbol).collect()
}
