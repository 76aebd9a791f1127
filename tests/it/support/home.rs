//! One user's machine: a temporary folder for settings, data and work, and nothing from the real
//! environment.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde_json::Value;
use signoff::config::Settings;
use tempfile::{NamedTempFile, TempDir};

use super::wait_for;

pub const BINARY: &str = env!("CARGO_BIN_EXE_signoff");

pub struct Home {
    root: TempDir,
    /// All of the environment that its commands see.
    pub env: BTreeMap<String, OsString>,
}

impl Home {
    pub fn new() -> Self {
        let mut home = Self {
            root: tempfile::tempdir().unwrap(),
            env: BTreeMap::new(),
        };
        for name in ["PATH", "SYSTEMROOT", "LLVM_PROFILE_FILE"] {
            home.env
                .extend(std::env::var_os(name).map(|value| (name.into(), value)));
        }
        let root = home.root.path().to_owned();
        let data = home.data();
        fs::create_dir(home.dir()).unwrap();
        // No model is ever reached by default: nothing listens on port 1.
        home.with("HOME", root)
            .with("SIGNOFF_HOME", data)
            .with("TYPESAFE_BASE_URL", "http://127.0.0.1:1")
    }

    pub fn with(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(variable.into(), value.as_ref().into());
        self
    }

    /// Where its commands run.
    pub fn dir(&self) -> PathBuf {
        self.root.path().join("work")
    }

    /// `SIGNOFF_HOME`.
    pub fn data(&self) -> PathBuf {
        self.root.path().join("signoff")
    }

    /// For code that runs inside the test.
    pub fn settings(&self) -> Settings {
        Settings {
            config_dir: self.data(),
            data_dir: self.data(),
            ..Settings::default()
        }
    }

    /// `name` is relative to `dir`, or absolute.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn configure(&self, toml: &str) {
        self.write(self.data().join("config.toml"), toml);
    }

    /// Any program, in this environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(self.dir());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        Process::start(self.command(args), b"")
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        self.spawn(args).finish()
    }

    #[track_caller]
    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Process::start(self.command(args), input.as_ref()).finish()
    }

    /// A script that must succeed, in which `signoff` is the binary under test.
    #[cfg(unix)]
    #[track_caller]
    pub fn shell(&self, script: &str) -> Ran {
        let folder = Path::new(BINARY).parent().unwrap().display();
        let mut shell = self.program("sh");
        shell.args(["-ec", script]).env(
            "PATH",
            format!("{folder}:{}", std::env::var("PATH").unwrap()),
        );
        Process::start(shell, b"").finish().exits(0)
    }

    /// What a command that must succeed printed, without the last line end.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).exits(0).stdout.trim_end().into()
    }
}

/// Killed when dropped.
pub struct Process {
    pub child: Child,
    line: String,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub fn start(mut command: Command, input: &[u8]) -> Self {
        let stdout = NamedTempFile::new().unwrap();
        let stderr = NamedTempFile::new().unwrap();
        let mut stdin: File = tempfile::tempfile().unwrap();
        stdin
            .write_all(input)
            .and_then(|()| stdin.rewind())
            .unwrap();
        let line = format!("{:?}", command.get_args().collect::<Vec<_>>());
        let child = command
            .stdin(stdin)
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap())
            .spawn();
        Self {
            child: child.unwrap(),
            line,
            stdout,
            stderr,
        }
    }

    /// So far.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn first_line(&mut self) -> String {
        wait_for("a first line", || {
            let ended = self.has_ended();
            let line = self
                .stdout()
                .split_once('\n')
                .map(|(line, _)| line.to_owned());
            assert!(
                line.is_some() || !ended,
                "{} ended without a line:\n{}",
                self.line,
                self.stderr()
            );
            line
        })
    }

    #[track_caller]
    pub fn finish(&mut self) -> Ran {
        let status = wait_for(&format!("{} to end", self.line), || {
            self.child.try_wait().unwrap()
        });
        Ran {
            line: self.line.clone(),
            code: status.code().unwrap_or(-1),
            stdout: self.stdout(),
            stderr: self.stderr(),
        }
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

#[derive(Debug)]
pub struct Ran {
    line: String,
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "{}\nstdout: {}\nstderr: {}",
            self.line, self.stdout, self.stderr
        );
        self
    }

    /// Its standard error has these words.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stderr.contains(words),
            "{} did not say {words:?}:\n{}",
            self.line,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|why| panic!("{why}: {self:#?}"))
    }
}
