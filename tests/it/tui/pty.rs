//! The real binary in a real pseudo-terminal, with a screen that can be read.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::{BINARY, DEADLINE, Home, wait_for};

struct Output {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

/// The program is killed when this is dropped.
pub struct Terminal {
    pub master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Arc<Mutex<Output>>,
    stdout: tempfile::NamedTempFile,
}

impl Terminal {
    /// `signoff ARGS`, at 120 by 36.
    pub fn start(home: &Home, args: &[&str]) -> Self {
        Self::shell(home, r#"exec "$SIGNOFF" "$@" >"$STDOUT""#, args)
    }

    /// A shell script, in which `$SIGNOFF` is the binary and `$STDOUT` the file that `stdout` reads.
    pub fn shell(home: &Home, script: &str, args: &[&str]) -> Self {
        let pty = portable_pty::native_pty_system()
            .openpty(size(120, 36))
            .unwrap();
        let stdout = tempfile::NamedTempFile::new().unwrap();
        let mut command = CommandBuilder::new("/bin/sh");
        command.args(["-c", script, "sh"].iter().chain(args));
        command.cwd(home.dir());
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("SIGNOFF", BINARY);
        command.env("STDOUT", stdout.path());
        home.env
            .iter()
            .for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();
        let parser = vt100::Parser::new(36.try_into().unwrap(), 120.try_into().unwrap(), 0);
        let output = Arc::new(Mutex::new(Output {
            parser,
            bytes: Vec::new(),
        }));
        let (mut reader, shared) = (pty.master.try_clone_reader().unwrap(), output.clone());
        std::thread::spawn(move || {
            let mut chunk = [0; 1 << 16];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut output = shared.lock().unwrap();
                output.parser.process(&chunk[..length]);
                output.bytes.extend(&chunk[..length]);
            }
        });
        Self {
            keyboard: pty.master.take_writer().unwrap(),
            master: pty.master,
            child,
            output,
            stdout,
        }
    }

    pub fn screen(&self) -> vt100::Screen {
        self.output.lock().unwrap().parser.screen().clone()
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    /// All that the program has written to the terminal.
    pub fn bytes(&self) -> Vec<u8> {
        self.output.lock().unwrap().bytes.clone()
    }

    pub fn stdout(&self) -> String {
        std::fs::read_to_string(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&str) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(&self.text()) {
            assert!(
                start.elapsed() < DEADLINE,
                "gave up waiting for {what}:\n{}",
                self.text()
            );
            std::thread::sleep(Duration::from_millis(5));
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, words: &str) -> &mut Self {
        self.until(&format!("{words:?}"), |screen| screen.contains(words))
    }

    #[track_caller]
    pub fn no_longer_sees(&mut self, words: &str) -> &mut Self {
        self.until(&format!("{words:?} to go"), |screen| {
            !screen.contains(words)
        })
    }

    /// All at once, as a paste or a burst of keys.
    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// At a person's pace. An Enter that came with other keys would be taken for a paste.
    pub fn enter(&mut self) -> &mut Self {
        std::thread::sleep(Duration::from_millis(250));
        self.send("\r")
    }

    /// Opens the sheet with `key`, types `note` (where a space ticks the checklist), and decides.
    /// Typed text takes an Enter of its own.
    #[track_caller]
    pub fn decide(&mut self, key: &str, note: &str) -> &mut Self {
        self.send(key)
            .sees("Esc not yet")
            .send(note)
            .sees(note.trim());
        if !note.trim().is_empty() {
            self.enter().sees("Press Enter again");
        }
        self.enter()
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.output
            .lock()
            .unwrap()
            .parser
            .screen_mut()
            .set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    #[cfg(unix)]
    pub fn signal(&mut self, signal: rustix::process::Signal) -> &mut Self {
        let pid = rustix::process::Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap();
        rustix::process::kill_process(pid, signal).unwrap();
        self
    }

    /// Waits for the program to end.
    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        wait_for("the program to end", || self.child.try_wait().unwrap()).exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(rustix::process::Signal::KILL);
        }
        self.child.wait().ok();
    }
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize {
        cols,
        rows,
        ..PtySize::default()
    }
}
