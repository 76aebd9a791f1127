//! Answers that come late reach only the packet and the verdict that asked for them.

use std::time::Duration;

use super::driven::Driven;
use super::samples::{attesting, packet, strings, text};

const SIZE: (u16, u16) = (120, 36);

/// With the first packet open, and every answer held back from here on.
fn two(first: signoff::packet::Packet, second: signoff::packet::Packet) -> Driven {
    let mut ui = Driven::queue(&[first, second], SIZE);
    ui.keys("<enter>").holds_answers = true;
    ui
}

fn plain(words: &str, nth: usize) -> signoff::packet::Packet {
    packet(text("a.txt", words, &[]), nth)
}

#[test]
fn one_packets_changes_do_not_fill_anothers_page() {
    let mut ui = two(plain("first\n", 1), plain("second\n", 2));
    ui.keys("e edited<enter>").deliver().keys("d<esc>sd");
    let first_answer = ui.late.remove(0);
    ui.send(first_answer).sees("One moment").lacks("edited");
    ui.deliver().sees("you have fixed nothing yet");
}

#[test]
fn one_packets_matches_are_not_anothers() {
    let mut ui = two(plain("x\nx\nx\n", 1), plain("x\n", 2));
    ui.keys("/x<enter>s/x<enter>");
    let first_answer = ui.late.remove(0);
    ui.send(first_answer)
        .sees("searching")
        .deliver()
        .sees("1 of 1");
}

#[test]
fn one_packets_signature_is_not_sent_with_anothers_verdict() {
    let second = attesting(plain("second\n", 2), "The second is true.");
    let mut ui = two(
        attesting(plain("first\n", 1), "The first is true."),
        second.clone(),
    );
    ui.keys("a<enter>");
    let key = ui.late.remove(0);
    ui.send(key).keys("<esc>sa<enter>").deliver();
    let [verdict] = &ui.verdicts[..] else {
        panic!("{:?}", ui.verdicts);
    };
    assert_eq!(verdict.digest, second.digest);
    let statement = &verdict.attestation.as_ref().unwrap().statement;
    assert!(statement.contains("The second is true."), "{statement}");
}

#[test]
fn a_pass_waits_for_the_check_of_the_persons_fixes() {
    for (fix, is_broken) in [("{count} Artikel", false), ("{zahl} Artikel", true)] {
        let mut ui = two(packet(strings(), 1), plain("second\n", 2));
        ui.keys(&format!("e<c-u><c-k>{fix}<enter>a<enter>"))
            .sees("Checking your fixes");
        assert!(ui.verdicts.is_empty());
        ui.deliver().wait(Duration::from_secs(1));
        assert_eq!(ui.verdicts.is_empty(), is_broken, "{}", ui.screen());
    }
}
