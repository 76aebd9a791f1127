//! From the Enter that gives a verdict to the paint of the next packet, with the service far away.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use super::pty::Pty;
use super::{code, ms};
use crate::home::{BINARY, Home};
use crate::times::percentile;

/// Each way.
const DELAY: Duration = Duration::from_millis(200);
const VERDICTS: usize = 30;

pub fn run() {
    let (service, desk) = (Home::new(), Home::new());
    let token = |line: &str| service.run(&format!("token add {line}")).1;
    let (submitter, reviewer) = (
        token("pipeline --role submitter"),
        token("linguist --role reviewer"),
    );
    let mut serve = service.program(BINARY);
    let serve = serve
        .args(["serve", "--listen", "127.0.0.1:0"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = serve.spawn().unwrap();
    let listening = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let address = listening.replace("listening on http://", "");
    for n in 0..=VERDICTS {
        service.write(
            "work.rs",
            format!(
                "// Packet {n}.\n{}",
                code().take(500).collect::<Vec<_>>().join("\n")
            ),
        );
        service.run(&format!(
            "submit work.rs --url http://{address} --token {submitter}"
        ));
    }
    let mut pty = Pty::start(
        &desk,
        &format!(
            "signoff --url http://{} --token {reviewer}",
            delayed(address)
        ),
    );
    pty.sees("Packet 0.").send("\r").sees("a pass");
    let pace = Duration::from_millis(300);
    let next = |n| {
        pty.rest(pace)
            .send("a")
            .rest(pace)
            .send("\r")
            .until(&format!("Packet {n}."))
    };
    let times: Vec<_> = (1..=VERDICTS).map(next).collect();
    let [p50, worst] = [50, 100].map(|percent| ms(percentile(times.clone(), percent)));
    println!(
        "\nThe next packet, with {DELAY:?} each way and a verdict every {:?}: {p50} ms, and {worst} at worst.",
        2 * pace
    );
    server.kill().and_then(|()| server.wait()).unwrap();
}

/// The address of a proxy that holds up all that passes through it.
fn delayed(address: String) -> std::net::SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let near = listener.local_addr().unwrap();
    std::thread::spawn(move || -> std::io::Result<()> {
        loop {
            let (client, server) = (listener.accept()?.0, TcpStream::connect(&address)?);
            for (mut from, mut to) in [(client.try_clone()?, server.try_clone()?), (server, client)]
            {
                std::thread::spawn(move || -> std::io::Result<()> {
                    let mut chunk = vec![0; 1 << 20];
                    while let length @ 1.. = from.read(&mut chunk)? {
                        std::thread::sleep(DELAY);
                        to.write_all(&chunk[..length])?;
                    }
                    to.shutdown(Shutdown::Write)
                });
            }
        }
    });
    near
}
