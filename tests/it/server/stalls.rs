//! Callers who stop reading, and one who reads slowly.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;
use crate::support::DEADLINE;

/// More than the system buffers for one connection.
const LARGE: usize = 12 << 20;

fn ask(person: &Api, path: &str) -> TcpStream {
    let mut socket = TcpStream::connect(person.url.trim_start_matches("http://")).unwrap();
    socket.set_read_timeout(Some(DEADLINE)).unwrap();
    let head = format!(
        "GET {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\nLast-Event-ID: 0\r\nConnection: close\r\n\r\n",
        person.token
    );
    socket.write_all(head.as_bytes()).unwrap();
    socket
}

#[test]
fn readers_that_stall_are_cut_off_and_a_slow_one_is_served() {
    let team = Team::new();
    let review = json!({"findings": [], "note": "n".repeat(LARGE)});
    let job = team.submitter.order(&order(json!({"reviews": [review]})));
    let mut slow = ask(&team.owner, &job_path(&job, ""));
    let mut answer = vec![0];
    slow.read_exact(&mut answer).unwrap();
    let stalled = [job_path(&job, ""), "/events".into()].map(|path| ask(&team.owner, &path));

    // The slow reader began first, so it has been slow for longer than the others took to be cut off.
    while team
        .server
        .process
        .stderr()
        .matches("a reader stalled")
        .count()
        < stalled.len()
    {
        let mut piece = [0; 4_096];
        slow.read_exact(&mut piece).unwrap();
        answer.extend(piece);
        assert!(answer.len() < LARGE / 6, "nobody was cut off");
        std::thread::sleep(Duration::from_millis(200));
    }
    slow.read_to_end(&mut answer).unwrap();
    let answer = String::from_utf8(answer).unwrap();
    let (_head, body) = answer.split_once("\r\n\r\n").unwrap();
    assert!(body.parse::<Value>().unwrap() == job);

    for mut socket in stalled {
        let mut received = Vec::new();
        socket.read_to_end(&mut received).ok();
        assert!(received.len() < LARGE);
    }
}
