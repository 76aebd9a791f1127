//! An open queue, when its service is restored from a backup.

use super::pty::Terminal;
use super::samples::text;
use crate::server::restore::{back_up, restore};
use crate::support::{Home, Server};

#[test]
fn an_open_queue_says_so_and_shows_what_the_store_has_now() {
    let mut server = Server::start_on(None, Home::new(), &[]);
    let submitter = server.person("pipeline", &["submitter"]);
    let home = server.person("linguist", &["reviewer"]).home();
    submitter.order(&text("kept.txt", "Kept\n", &[]));
    back_up(&server);
    let mut terminal = Terminal::start(&home, &[]);
    submitter.order(&text("lost.txt", "Lost\n", &[]));
    terminal.sees("2 waiting").sees("lost.txt");

    restore(&mut server);
    terminal.sees("restored from a backup").sees("1 waiting");
    terminal.sees("kept.txt").no_longer_sees("lost.txt");
    submitter.order(&text("new.txt", "New\n", &[]));
    terminal.sees("2 waiting").sees("new.txt");
}
