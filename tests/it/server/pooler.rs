//! Behind PgBouncer.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;
use crate::support::postgres::Database;
use crate::support::{Process, blocks, required, wait_until};

/// A PgBouncer in front of a new database.
struct Pooler {
    url: String,
    _process: Process,
    _folder: tempfile::TempDir,
    _database: Database,
}

impl Pooler {
    /// `settings` are all that differs from PgBouncer's defaults, but for where it listens and whom it lets in.
    fn start(settings: &str) -> Self {
        let database = Database::create();
        let mut url = url::Url::parse(&database.url).unwrap();
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let ini = format!(
            "[databases]\n* = host={} port={} user={}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n{settings}\n",
            url.host_str().unwrap(),
            url.port().unwrap_or(5432),
            url.username(),
        );
        let folder = tempfile::tempdir_in("/tmp").unwrap();
        std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o755)).unwrap();
        let path = folder.path().join("pgbouncer.ini");
        std::fs::write(&path, ini).unwrap();

        let mut command = Command::new(required("SIGNOFF_TEST_PGBOUNCER"));
        if rustix::process::getuid().is_root() {
            command.args(["--user", "postgres"]);
        }
        command.arg(path);
        let process = Process::start(command, b"");
        wait_until("PgBouncer's port", || {
            TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        url.set_port(Some(port)).unwrap();
        Self {
            url: url.into(),
            _process: process,
            _folder: folder,
            _database: database,
        }
    }

    fn home(&self) -> Home {
        Home::new().with("SIGNOFF_DATABASE_URL", &self.url)
    }

    #[track_caller]
    fn is_refused_for_lack_of(&self, setting: &str) {
        let serve = self.home().run(&["serve", "--listen", "127.0.0.1:0"]);
        serve.exits(2).says(setting);
    }
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn two_servers_work_with_the_manuals_settings() {
    let examples = blocks(include_str!("../../../docs/server.md"), "ini");
    let settings = examples
        .iter()
        .find_map(|ini| ini.strip_prefix("[pgbouncer]"));
    let pooler = Pooler::start(settings.unwrap());
    let team = Team::at(Server::start_on(None, pooler.home(), &[]));
    let twin = team.server.twin();
    let reviewer = Api::new(&twin.url, &team.reviewer.token);
    std::thread::scope(|threads| {
        for _ in 0..16 {
            threads.spawn(|| {
                let job = team.submitter.order(&flagged("high"));
                assert_eq!(decide(&reviewer, &job, "pass", json!({}))["state"], "done");
            });
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn with_other_settings_it_says_at_once_what_to_set() {
    const IGNORE: &str = "ignore_startup_parameters = extra_float_digits";
    Pooler::start("").is_refused_for_lack_of(IGNORE);

    // Releases that can keep prepared statements have this setting, and older ones refuse it.
    let version = Home::new().shell(&format!("{} --version", required("SIGNOFF_TEST_PGBOUNCER")));
    let minor: u32 = version.stdout.split('.').nth(1).unwrap().parse().unwrap();
    let unprepared = if minor >= 21 {
        "max_prepared_statements = 0"
    } else {
        ""
    };
    for round_robin in [0, 1] {
        let settings = format!(
            "{IGNORE}\npool_mode = transaction\nserver_round_robin = {round_robin}\n{unprepared}"
        );
        Pooler::start(&settings).is_refused_for_lack_of("pool_mode = session");
    }
}
