//! A real `signoff serve` on loopback. Its store is SQLite, or a new PostgreSQL database if one is named for tests.

use std::sync::Arc;

use super::postgres::{self, Database};
use super::{Api, Home, Process, wait_for};

pub struct Server {
    /// `http://127.0.0.1:PORT`, which a restart keeps.
    pub url: String,
    pub process: Process,
    pub database: Option<Arc<Database>>,
    /// Where it runs. `token` commands here reach its store.
    pub home: Arc<Home>,
    pub flags: Vec<String>,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Home::new(), flags)
    }

    /// In a home that has been given service files, settings or variables.
    pub fn start_in(home: Home, flags: &[&str]) -> Self {
        Self::start_on(
            std::env::var_os(postgres::VARIABLE).map(|_| Database::create()),
            home,
            flags,
        )
    }

    /// With no database, on SQLite.
    pub fn start_on(database: Option<Database>, mut home: Home, flags: &[&str]) -> Self {
        if let Some(database) = &database {
            home = home.with("SIGNOFF_DATABASE_URL", &database.url);
        }
        Self::launch(
            home.into(),
            database.map(Arc::new),
            flags.iter().map(|&flag| flag.into()).collect(),
        )
    }

    /// Another server on the same store.
    pub fn twin(&self) -> Self {
        Self::launch(self.home.clone(), self.database.clone(), self.flags.clone())
    }

    fn launch(home: Arc<Home>, database: Option<Arc<Database>>, flags: Vec<String>) -> Self {
        let mut process = serve(&home, "127.0.0.1:0", &flags);
        let url = process
            .first_line()
            .strip_prefix("listening on ")
            .expect("it names its address")
            .into();
        Self {
            url,
            process,
            database,
            home,
            flags,
        }
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill();
    }

    /// Kills it if it is running, and starts it at the same address.
    pub fn restart(&mut self) {
        self.kill();
        // Another test's connection may have the port for a moment.
        self.process = wait_for("the server's port", || {
            let mut process = serve(
                &self.home,
                self.url.trim_start_matches("http://"),
                &self.flags,
            );
            let started = wait_for("the server to start", || match process.has_ended() {
                true => Some(false),
                false => process.stdout().contains('\n').then_some(true),
            });
            assert!(
                started || process.stderr().contains("in use"),
                "{}",
                process.stderr()
            );
            started.then_some(process)
        });
    }

    #[track_caller]
    pub fn token(&self, name: &str, roles: &[&str]) -> String {
        let roles = roles.iter().flat_map(|&role| ["--role", role]);
        self.home.ok(&["token", "add", name]
            .into_iter()
            .chain(roles)
            .collect::<Vec<_>>())
    }

    /// A new person, over plain HTTP.
    #[track_caller]
    pub fn person(&self, name: &str, roles: &[&str]) -> Api {
        Api::new(&self.url, &self.token(name, roles))
    }
}

impl Api {
    /// A machine of this person's own, whose commands use this service.
    pub fn home(&self) -> Home {
        Home::new()
            .with("SIGNOFF_URL", &self.url)
            .with("SIGNOFF_TOKEN", &self.token)
    }
}

fn serve(home: &Home, listen: &str, flags: &[String]) -> Process {
    let mut command = home.command(&["serve", "--listen", listen]);
    command.args(flags);
    Process::start(command, b"")
}
