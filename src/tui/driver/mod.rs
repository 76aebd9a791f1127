//! All of the UI's I/O: it waits for events, hands them to the app, carries out its effects, and paints.

mod dots;
mod drafts;
mod effects;
mod files;
mod input;
mod painter;
mod terminal;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use tokio::runtime::Handle;

use super::reading::Reading;
use super::{App, Effect, Event, Launch, Now, Theme};
use crate::client::Desk;
use crate::reading::Loaded;
use effects::Effects;
use painter::Painter;

/// Each event carries the time at which it happened, which for a key may be well before it is handled.
#[derive(Clone)]
pub struct Events(mpsc::Sender<(Message, Instant)>);

enum Message {
    Event(Event),
    Connected(Result<Desk>),
    /// The process was stopped, and has been continued.
    Resumed,
}

impl Events {
    fn send(&self, event: Event) {
        self.post(Message::Event(event), Instant::now());
    }

    /// Once the UI has ended nobody is listening, and nothing is lost by that.
    fn post(&self, message: Message, at: Instant) {
        _ = self.0.send((message, at));
    }
}

/// Runs the UI on the terminal itself, so that standard input and output stay free. The caller closes the desk.
pub fn run(launch: Launch, runtime: &Handle) -> Result<Desk> {
    let Launch {
        settings,
        first,
        connect,
        remarks,
    } = launch;
    let theme = Theme::new(settings.theme, |name| std::env::var(name).ok());
    let first = first.map(|(packet, work)| {
        let files = packet.files.clone();
        Reading::new(Loaded::new(Arc::new(packet), files, Arc::new(work)), None)
    });
    let in_hand = first
        .as_ref()
        .map(|reading| reading.reading().loaded().clone());
    let app = App::new(&settings, theme, first, now(Instant::now()))
        .map_err(|why| anyhow!("[keys] in config.toml: {why}"))?;
    let (sender, inbox) = mpsc::channel();
    let events = Events(sender);
    let screen = terminal::Screen::enter(settings.mouse.unwrap_or(true), events.clone()).context(
        "signoff needs a terminal to draw on; with none, use `show`, `submit` or `jobs`",
    )?;
    let mut driver = Driver {
        app,
        painter: Painter::default(),
        effects: Effects::new(settings, runtime.clone(), events.clone()),
        screen,
        quit: false,
    };
    driver.paint()?;
    driver.screen.listen(events, theme.wants_background())?;
    driver.effects.connect(connect, in_hand);
    if let Some(remarks) = remarks {
        driver.effects.relay(remarks);
    }
    let ended = driver.run(&inbox);
    let Driver {
        mut effects,
        screen,
        ..
    } = driver;
    drop(screen);
    ended.and_then(|()| effects.finish(&inbox))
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
    effects: Effects,
    screen: terminal::Screen,
    quit: bool,
}

impl Driver {
    fn run(&mut self, inbox: &Receiver<(Message, Instant)>) -> Result<()> {
        while !self.quit {
            self.app
                .wants()
                .into_iter()
                .for_each(|effect| self.carry_out(effect));
            let first = match self.app.next_wake() {
                Some(at) => inbox.recv_timeout(at.saturating_duration_since(Instant::now())),
                None => inbox.recv().map_err(RecvTimeoutError::from),
            };
            // All that has come is handled before one frame is drawn, but a flood must not keep the screen still.
            let started = Instant::now();
            let mut next = first.ok();
            while let Some((message, at)) = next.filter(|_| !self.quit) {
                self.receive(message, at)?;
                next = if started.elapsed().as_millis() < 8 {
                    inbox.try_recv().ok()
                } else {
                    None
                };
            }
            if self.app.next_wake().is_some() && !self.quit {
                self.update(Event::Tick, Instant::now());
            }
            // A terminal that cannot be written to has gone away.
            if !self.quit && self.paint().is_err() {
                self.update(Event::Quit, Instant::now());
            }
        }
        Ok(())
    }

    fn receive(&mut self, message: Message, at: Instant) -> Result<()> {
        match message {
            Message::Event(event) => {
                if let Event::Terminal(crossterm::event::Event::Resize(width, height)) = event {
                    self.screen.size = (width, height);
                    self.painter.forget();
                }
                self.update(event, at);
            }
            Message::Connected(desk) => {
                let me = self.effects.connected(desk)?;
                self.update(Event::Connected(me), at);
            }
            Message::Resumed => {
                self.screen.resume()?;
                self.painter.forget();
            }
        }
        Ok(())
    }

    fn update(&mut self, event: Event, at: Instant) {
        for effect in self.app.update(event, now(at)) {
            self.carry_out(effect);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Quit => self.quit = true,
            Effect::Suspend => terminal::suspend(),
            Effect::Repaint => self.painter.forget(),
            Effect::Ring => self.screen.ring(),
            Effect::Replace {
                task,
                swap,
                from: None,
            } => {
                let edited = self.screen.lend(|| files::edit(swap.file()));
                self.painter.forget();
                self.effects.replace(task, swap, move || edited);
            }
            effect => {
                if let Some(answer) = self.effects.start(effect) {
                    self.update(answer, Instant::now());
                }
            }
        }
    }

    fn paint(&mut self) -> std::io::Result<()> {
        let frame = self.app.draw(self.painter.blank(self.screen.size));
        let written = self.screen.write(self.painter.changes(&frame));
        self.painter.wipe();
        written
    }
}
