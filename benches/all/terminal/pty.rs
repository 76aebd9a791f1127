//! A program on a pseudo-terminal, with the time at which each piece of its output arrived.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::home::{BINARY, Home};
use crate::times::percentile;

const SIZE: (u16, u16) = (160, 48);
/// This much silence ends the answer to a key.
const QUIET: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(120);
const PRESSES: usize = 100;
/// Some programs wait for these before they paint.
const ANSWERS: [(&str, &str); 3] = [
    ("\x1b[6n", "\x1b[1;1R"),
    ("\x1b]11;?", "\x1b]11;rgb:0000/0000/0000\x1b\\"),
    ("\x1b[c", "\x1b[?62c"),
];

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    parser: vt100::Parser,
    /// When it was started, or last given input.
    asked: Instant,
    last_output: Instant,
}

pub struct Keys {
    pub p50: Duration,
    pub p99: Duration,
    pub bytes: usize,
}

impl Pty {
    /// A line for the shell, which finds the release binary on its `PATH`.
    pub fn start(home: &Home, line: &str) -> Self {
        let pty = portable_pty::native_pty_system()
            .openpty(size(SIZE))
            .unwrap();
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", line]);
        command.env_clear();
        command.cwd(home.path(""));
        home.program("sh")
            .get_envs()
            .for_each(|(name, value)| command.env(name, value.unwrap()));
        let folder = std::path::Path::new(BINARY).parent().unwrap();
        command.env(
            "PATH",
            format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()),
        );
        for (name, value) in [
            ("TERM", "xterm-256color"),
            ("COLORTERM", "truecolor"),
            ("LANG", "C.UTF-8"),
        ] {
            command.env(name, value);
        }
        let (mut reader, (arrived, output)) =
            (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                arrived
                    .send((Instant::now(), chunk[..length].to_vec()))
                    .ok();
            }
        });
        let parser = vt100::Parser::new(SIZE.1.try_into().unwrap(), SIZE.0.try_into().unwrap(), 0);
        let (keyboard, child) = (
            pty.master.take_writer().unwrap(),
            pty.slave.spawn_command(command).unwrap(),
        );
        Self {
            master: pty.master,
            child,
            keyboard,
            output,
            parser,
            asked: Instant::now(),
            last_output: Instant::now(),
        }
    }

    /// Gives the number of bytes, unless there were none in that time.
    fn receive(&mut self, within: Duration) -> Option<usize> {
        let (at, bytes) = self.output.recv_timeout(within).ok()?;
        for (_, answer) in ANSWERS
            .iter()
            .filter(|(query, _)| memchr::memmem::find(&bytes, query.as_bytes()).is_some())
        {
            self.keyboard.write_all(answer.as_bytes()).unwrap();
        }
        self.parser.process(&bytes);
        self.last_output = at;
        Some(bytes.len())
    }

    pub fn screen(&self) -> String {
        self.parser.screen().contents()
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.asked = Instant::now();
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// The time from the last input until `words` are on screen. They must not have been there before it.
    pub fn until(&mut self, words: &str) -> Duration {
        assert!(
            !self.screen().contains(words),
            "{words:?} was there already:\n{}",
            self.screen()
        );
        self.sees(words).since_asked()
    }

    pub fn since_asked(&self) -> Duration {
        self.last_output.saturating_duration_since(self.asked)
    }

    pub fn sees(&mut self, words: &str) -> &mut Self {
        while !self.screen().contains(words) {
            assert!(
                self.receive(PATIENCE).is_some(),
                "no {words:?} on:\n{}",
                self.screen()
            );
        }
        self
    }

    /// Lets it finish whatever it is doing.
    pub fn rest(&mut self, time: Duration) -> &mut Self {
        let end = Instant::now() + time;
        while self
            .receive(end.saturating_duration_since(Instant::now()))
            .is_some()
            && Instant::now() < end
        {}
        self
    }

    /// The time to the last byte of the answer to the last input, and its size.
    pub fn answer(&mut self) -> (Duration, usize) {
        let first = self
            .receive(PATIENCE)
            .unwrap_or_else(|| panic!("no answer on:\n{}", self.screen()));
        let bytes = first + std::iter::from_fn(|| self.receive(QUIET)).sum::<usize>();
        (self.since_asked(), bytes)
    }

    /// The time to the first frame after the last input. A frame is one write, which arrives without a gap.
    pub fn first_answer(&mut self) -> Duration {
        assert!(
            self.receive(PATIENCE).is_some(),
            "no answer on:\n{}",
            self.screen()
        );
        while self.receive(Duration::from_micros(300)).is_some() {}
        self.since_asked()
    }

    pub fn keys(&mut self, key: &str) -> Keys {
        let (times, bytes): (Vec<_>, Vec<_>) =
            (0..PRESSES).map(|_| self.send(key).answer()).unzip();
        let [p50, p99] = [50, 99].map(|percent| percentile(times.clone(), percent));
        Keys {
            p50,
            p99,
            bytes: bytes.iter().sum::<usize>() / PRESSES,
        }
    }

    pub fn resize(&mut self, to: (u16, u16)) -> &mut Self {
        self.parser
            .screen_mut()
            .set_size(to.1.try_into().unwrap(), to.0.try_into().unwrap());
        self.asked = Instant::now();
        self.master.resize(size(to)).unwrap();
        self
    }

    /// Folders under `/proc`, for it and all below it. There are none where there is no such thing.
    fn threads(&self) -> Vec<std::path::PathBuf> {
        let (mut pending, mut threads) = (
            vec![self.child.process_id().unwrap().to_string()],
            Vec::new(),
        );
        while let Some(process) = pending.pop() {
            for thread in std::fs::read_dir(format!("/proc/{process}/task"))
                .into_iter()
                .flatten()
                .flatten()
            {
                let children =
                    std::fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                pending.extend(children.split_whitespace().map(String::from));
                threads.push(thread.path());
            }
        }
        threads
    }

    /// The sum of each live process's peak.
    pub fn peak_mib(&self) -> f64 {
        let is_main = |thread: &std::path::PathBuf| {
            thread.file_name() == thread.ancestors().nth(2).unwrap().file_name()
        };
        let peak = |thread: std::path::PathBuf| -> Option<f64> {
            let status = std::fs::read_to_string(thread.join("status")).ok()?;
            status
                .split_once("VmHWM:")?
                .1
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        self.threads()
            .into_iter()
            .filter(is_main)
            .filter_map(peak)
            .sum::<f64>()
            / 1024.0
    }

    /// Each live thread's time on a processor so far.
    pub fn cpu(&self) -> std::collections::HashMap<std::path::PathBuf, Duration> {
        let spent = |thread: std::path::PathBuf| {
            let nanoseconds = std::fs::read_to_string(thread.join("schedstat"))
                .ok()?
                .split(' ')
                .next()?
                .parse()
                .ok()?;
            Some((thread, Duration::from_nanos(nanoseconds)))
        };
        self.threads().into_iter().filter_map(spent).collect()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(self.child.process_id().unwrap() as i32)
        {
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn size((cols, rows): (u16, u16)) -> PtySize {
    PtySize {
        cols,
        rows,
        ..PtySize::default()
    }
}
