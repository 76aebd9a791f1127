//! The UI thread: it drains the events, draws once, and sleeps until the next one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crossterm::event::Event::Resize;
use tokio::runtime::Handle;

use super::background::Background;
use super::desk_effects::DeskEffects;
use super::inbox::{self, Inbox, Message};
use super::local_effects::LocalEffects;
use super::painter::Painter;
use super::terminal::Terminal;
use super::{files, signals, start};
use crate::config::Settings;
use crate::packet::TaskId;
use crate::reading::Loaded;
use crate::tui::app::App;
use crate::tui::effect::{Effect, LocalEffect, TerminalEffect};
use crate::tui::event::{Event, Now};
use crate::tui::launch::{Launch, Pending};
use crate::tui::screen::packet::PacketScreen;
use crate::tui::theme::Theme;

/// A flood of events must not keep the screen still for longer than this.
const LONGEST_BATCH: Duration = Duration::from_millis(8);
/// Once the screen has closed, a wait of longer than this is explained.
const SILENT_WAIT: Duration = Duration::from_millis(500);

/// Runs the UI on the terminal itself, so that standard input and output stay free.
///
/// Unless it fails, it returns only once `launch.connect` has finished. The caller closes the desk.
pub fn run(launch: Launch, runtime: &Handle) -> Result<()> {
    let Launch {
        settings,
        early,
        connect,
        remarks,
        abandoned,
    } = launch;
    let theme = Theme::new(settings.theme, |name| std::env::var(name).ok());
    let early = early.map(|(packet, work)| {
        let files = packet.files.clone();
        PacketScreen::new(Loaded::new(Arc::new(packet), files, Arc::new(work)), None)
    });
    let in_hand = early
        .as_ref()
        .map(|screen| screen.reading().loaded().clone());
    let app = App::new(&settings, theme, early, now(Instant::now()))
        .map_err(|why| anyhow!("[keys] in config.toml: {why}"))?;

    let (sender, inbox) = inbox::channel();
    let mut terminal = Terminal::take(settings.mouse.unwrap_or(true), sender.clone()).context(
        "signoff needs a terminal to draw on; with none, use `show`, `submit` or `jobs`",
    )?;
    let background = Background {
        runtime: runtime.clone(),
        sender: sender.clone(),
    };
    let mut driver = Driver {
        app,
        painter: Painter::default(),
        local: LocalEffects::new(background.clone(), settings.config_dir.clone()),
        desk: None,
        ask_anyway: None,
        in_hand,
        background: background.clone(),
        settings,
        has_quit: false,
    };
    // Nothing slow may come before the first frame.
    driver.paint(&mut terminal)?;
    terminal.listen(sender, theme.wants_background())?;
    start::connect(&background, connect, driver.in_hand.clone());
    if let Some(remarks) = remarks {
        start::relay(&background, remarks, Event::Remark);
    }

    let shown = driver.show(&mut terminal, &inbox);
    drop(terminal);
    if driver.app.is_early() && !driver.app.has_unkept_draft() {
        abandoned.cancel();
    }
    let ended = shown.and_then(|()| driver.wait_for_service(&inbox));
    if let Some(desk) = driver.desk {
        desk.finish();
    }
    ended
}

fn next_message(inbox: &Inbox, until: Option<Instant>) -> Option<(Message, Instant)> {
    match until {
        Some(at) => inbox
            .recv_timeout(at.saturating_duration_since(Instant::now()))
            .ok(),
        None => inbox.recv().ok(),
    }
}

fn now(instant: Instant) -> Now {
    Now {
        instant,
        wall: jiff::Timestamp::now(),
    }
}

struct Driver {
    app: App,
    painter: Painter,
    local: LocalEffects,
    /// None until the service has been reached.
    desk: Option<DeskEffects>,
    ask_anyway: Option<Pending<TaskId>>,
    /// The early packet, until the service's has taken its place.
    in_hand: Option<Arc<Loaded>>,
    background: Background,
    settings: Settings,
    has_quit: bool,
}

impl Driver {
    fn show(&mut self, terminal: &mut Terminal, inbox: &Inbox) -> Result<()> {
        while !self.has_quit {
            let wanted = self.app.wants();
            self.carry_out(wanted, Some(terminal));
            let mut next = next_message(inbox, self.app.next_wake());
            let started = Instant::now();
            while let Some((message, at)) = next {
                self.receive(message, at, Some(terminal))?;
                let takes_more = !self.has_quit && started.elapsed() < LONGEST_BATCH;
                next = if takes_more {
                    inbox.try_recv().ok()
                } else {
                    None
                };
            }
            if !self.has_quit && self.app.next_wake().is_some() {
                self.update(Event::Tick, Instant::now(), Some(terminal));
            }
            // A terminal that cannot be written to has gone away.
            if !self.has_quit && self.paint(terminal).is_err() {
                self.update(Event::Quit, Instant::now(), Some(terminal));
            }
        }
        Ok(())
    }

    /// The person may have left before the service was reached, or had given them a task.
    fn wait_for_service(&mut self, inbox: &Inbox) -> Result<()> {
        let mut say_at = Some(Instant::now() + SILENT_WAIT);
        while self.desk.is_none() || self.app.has_unkept_draft() {
            let Some((message, at)) = next_message(inbox, say_at) else {
                say_at.take().context("the service never answered")?;
                eprintln!("signoff: waiting for the lenses and the service; Ctrl-C leaves at once");
                continue;
            };
            // No key acts now, and a job that has passed needs a task only to keep a draft under.
            let is_unwanted = match message {
                Message::Event(Event::Terminal(_)) => true,
                Message::Passed(_) => !self.app.has_unkept_draft(),
                _ => false,
            };
            if !is_unwanted {
                self.receive(message, at, None)?;
            }
        }
        Ok(())
    }

    /// There is no `terminal` once the screen has closed.
    fn receive(
        &mut self,
        message: Message,
        at: Instant,
        mut terminal: Option<&mut Terminal>,
    ) -> Result<()> {
        match message {
            Message::Event(event) => {
                if let Event::Terminal(Resize(columns, rows)) = event
                    && let Some(terminal) = &mut terminal
                {
                    terminal.size = (columns, rows);
                    self.painter.forget();
                }
                if let Event::Submitted(_) = event {
                    self.in_hand = None;
                }
                self.update(event, at, terminal);
            }
            Message::Connected(desk) => {
                let me = desk.me().clone();
                let effects =
                    DeskEffects::new(desk, self.background.clone(), self.settings.clone())?;
                self.desk = Some(effects);
                self.update(Event::Connected(me), at, terminal);
            }
            Message::Passed(ask_anyway) => {
                self.ask_anyway = Some(ask_anyway);
                self.update(Event::PassedUnasked, at, terminal);
            }
            Message::Failed(error) => return Err(error),
            Message::Resumed => {
                if let Some(terminal) = terminal {
                    terminal.resume()?;
                    self.painter.forget();
                }
            }
        }
        Ok(())
    }

    fn update(&mut self, event: Event, at: Instant, terminal: Option<&mut Terminal>) {
        let effects = self.app.update(event, now(at));
        self.carry_out(effects, terminal);
    }

    fn carry_out(&mut self, effects: Vec<Effect>, mut terminal: Option<&mut Terminal>) {
        for effect in effects {
            let answer = match effect {
                Effect::Terminal(effect) => {
                    if let Some(terminal) = &mut terminal {
                        self.use_terminal(effect, terminal);
                    }
                    None
                }
                Effect::Local(effect) => self.start_locally(effect),
                Effect::Desk(effect) => match &mut self.desk {
                    Some(desk) => desk.start(effect),
                    None => Some(Event::Said(Err("The service has not answered yet".into()))),
                },
            };
            if let Some(answer) = answer {
                self.update(answer, Instant::now(), terminal.as_deref_mut());
            }
        }
    }

    fn use_terminal(&mut self, effect: TerminalEffect, terminal: &mut Terminal) {
        match effect {
            TerminalEffect::Quit => self.has_quit = true,
            TerminalEffect::Suspend => signals::suspend(),
            TerminalEffect::Repaint => self.painter.forget(),
            TerminalEffect::Ring => terminal.ring(),
            TerminalEffect::Edit(packet, swap) => {
                let edited = terminal.lend(|| files::edit(swap.file()));
                self.painter.forget();
                self.local.take_edit(packet, swap, edited);
            }
        }
    }

    /// Returns the answer of an effect that is over at once.
    fn start_locally(&mut self, effect: LocalEffect) -> Option<Event> {
        match effect {
            LocalEffect::View(file) => return Some(self.local.view(&file)),
            LocalEffect::Compute(packet, computation) => self.local.compute(packet, computation),
            LocalEffect::Replace(packet, swap, path) => self.local.replace(packet, swap, path),
            LocalEffect::MakeKey(verdict) => self.local.make_key(verdict),
            LocalEffect::AskForTask => {
                let desk = self.desk.as_ref()?.desk().clone();
                start::open_task(
                    &self.background,
                    desk,
                    self.ask_anyway.take()?,
                    self.in_hand.clone(),
                );
            }
        }
        None
    }

    fn paint(&mut self, terminal: &mut Terminal) -> std::io::Result<()> {
        let frame = self.app.draw(self.painter.blank(terminal.size));
        let written = terminal.write(self.painter.changes(&frame));
        self.painter.wipe();
        written
    }
}
