//! From review to signature by keyboard.

use super::pty::Terminal;
use super::samples::text;
use crate::support::{Home, Server, corpus};

fn submit_contract(home: &Home) -> String {
    home.write(
        "order.json",
        text("nda.txt", "Keep it secret.\n", &[]).to_string(),
    );
    home.ok(&["submit", "--order", "order.json", "--service", "attest"])
}

fn pass_review(home: &Home) -> Terminal {
    home.configure("undo_seconds = 0\n");
    let mut terminal = Terminal::start(home, &[]);
    terminal
        .sees("1 waiting")
        .enter()
        .sees("a pass")
        .decide("a", "")
        .sees("✎ sign")
        .enter()
        .sees("a sign");
    terminal
}

#[test]
fn with_no_key_one_is_offered() {
    let home = Home::new();
    let job = submit_contract(&home);
    let mut terminal = pass_review(&home);
    terminal
        .decide("a", "")
        .sees("Make a signing key")
        .send("1")
        .sees("Nothing is waiting");
    assert_eq!(terminal.send("q").exit_code(), 0);
    home.ok(&["export", &job, "out"]);
    assert!(
        home.read("out/attestation/sign.json.sig")
            .starts_with("-----BEGIN SSH SIGNATURE-----")
    );
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_encrypted_key_asks_for_its_passphrase_and_never_shows_it() {
    let home = Home::new().with("SIGNOFF_SIGNING_KEY", "key");
    assert!(
        home.program("ssh-keygen")
            .args([
                "-q",
                "-t",
                "ed25519",
                "-a",
                "1",
                "-N",
                "open sesame",
                "-f",
                "key"
            ])
            .status()
            .unwrap()
            .success()
    );
    submit_contract(&home);
    let mut terminal = pass_review(&home);
    terminal
        .decide("a", "")
        .sees("Passphrase")
        .send("wrong")
        .sees("•••••")
        .enter()
        .sees("Esc not yet")
        .sees("! ");
    terminal
        .enter()
        .sees("Passphrase")
        .send("open sesame")
        .sees("•••••••••••")
        .enter()
        .sees("Nothing is waiting");
    assert!(!String::from_utf8_lossy(&terminal.bytes()).contains("sesame"));
}

#[test]
#[ignore = "needs the corpus and ssh-keygen"]
fn real_contracts_are_reviewed_and_signed_on_a_team_server() {
    let server = Server::start(&[]);
    let submitter = server.person("pipeline", &["submitter"]).home();
    assert!(
        server
            .home
            .program("ssh-keygen")
            .args(["-q", "-t", "ed25519", "-N", "", "-f", "key"])
            .status()
            .unwrap()
            .success()
    );
    let token = server.home.ok(&[
        "token", "add", "counsel", "--role", "reviewer", "--role", "signer", "--key", "key.pub",
    ]);
    let home = crate::support::Api::new(&server.url, &token)
        .home()
        .with("SIGNOFF_SIGNING_KEY", server.home.path("key"));
    home.configure("undo_seconds = 0\n");
    let jobs = submitter.ok(&[
        "submit",
        "--order",
        corpus("orders/ndas.jsonl").to_str().unwrap(),
    ]);
    let mut terminal = Terminal::start(&home, &[]);
    // The filter keeps the signing tasks from coming up among the reviews.
    terminal
        .sees("8 waiting")
        .send("/'reviewer")
        .sees("8 of 8")
        .enter()
        .no_longer_sees("Enter keep")
        .enter();
    for _ in 0..8 {
        terminal
            .sees("Findings  0 of")
            .send("XX")
            .sees("All are ruled")
            .decide("a", "")
            .no_longer_sees("Esc not yet");
    }
    terminal
        .sees("0 of 8 match")
        .send("\x1b")
        .sees("8 waiting")
        .enter();
    for left in (0..8).rev() {
        terminal
            .sees(&format!(" {left} more waiting"))
            .sees("To sign")
            .decide("a", "")
            .no_longer_sees("Esc not yet");
    }
    terminal.sees("Nothing is waiting");
    assert_eq!(terminal.send("q").exit_code(), 0);
    let signers = submitter.write(
        "signers",
        server.home.ok(&["token", "list", "--signers"]) + "\n",
    );
    for job in jobs.lines() {
        submitter.ok(&["export", job, job]);
        submitter.ok(&["verify", job, "--signers", "signers"]);
        let statement = submitter.path(job).join("attestation/sign.json");
        let mut verify = submitter.program("ssh-keygen");
        verify
            .args(["-q", "-Y", "verify", "-I", "counsel", "-n", "signoff", "-f"])
            .arg(&signers)
            .arg("-s")
            .arg(statement.with_extension("json.sig"));
        assert!(
            verify
                .stdin(std::fs::File::open(statement).unwrap())
                .status()
                .unwrap()
                .success()
        );
    }
}

#[test]
fn the_signer_sees_what_was_passed_unfixed_and_not_what_was_fixed_or_dismissed() {
    let home = Home::new();
    let findings = [
        ("thirty", Some("sixty")),
        ("unlimited", None),
        ("secret", None),
    ];
    home.write(
        "order.json",
        text(
            "nda.txt",
            "Pay in thirty days.\nLiability is unlimited.\nKeep it secret.\n",
            &findings,
        )
        .to_string(),
    );
    home.ok(&["submit", "--order", "order.json", "--service", "attest"]);
    home.configure("undo_seconds = 0\n");
    let mut terminal = Terminal::start(&home, &[]);
    terminal
        .sees("1 waiting")
        .enter()
        .sees("0 of 3")
        .send("tyx")
        .sees("3 of 3")
        .decide("a", "");
    terminal
        .sees("✎ sign")
        .enter()
        .sees("#2 · passed earlier")
        .send("x")
        .sees("An earlier step passed this.");
    assert!(
        !terminal
            .send("d")
            .sees("still here")
            .text()
            .contains("gone")
    );
    terminal
        .send("q")
        .no_longer_sees("still here")
        .send("a")
        .sees("passed this text with 1 finding, 1 high");
}
