//! A home with nothing in it, which is also the folder that commands run in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use signoff::client::Client;
use signoff::config::Settings;
use signoff::server;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_signoff");

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(path, content))
            .unwrap();
    }

    /// Any program, run here, with nothing of the caller's environment but its `PATH`.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("SIGNOFF_HOME", self.path("home"))
            .env("HOME", self.0.path());
        command
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .current_dir(&self.0)
            .stdin(Stdio::null());
        command
    }

    /// `signoff LINE`, which must succeed. Gives its time from exec to exit, and its output.
    pub fn run(&self, line: &str) -> (Duration, String) {
        let start = Instant::now();
        let output = self.program(BINARY).args(line.split(' ')).output().unwrap();
        let time = start.elapsed();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        (
            time,
            String::from_utf8(output.stdout).unwrap().trim().into(),
        )
    }

    pub fn settings(&self) -> Settings {
        Settings {
            config_dir: self.path("home"),
            data_dir: self.path("home"),
            ..Settings::default()
        }
    }

    /// Against this home's store, from inside the benchmark.
    pub fn with_client<T>(&self, work: impl AsyncFnOnce(Client) -> T) -> T {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let running = server::start(server::Options::embedded(&self.settings()))
                .await
                .unwrap();
            let result =
                work(Client::new(&running.url, running.token.as_deref().unwrap()).unwrap()).await;
            running.shutdown().await;
            result
        })
    }
}
