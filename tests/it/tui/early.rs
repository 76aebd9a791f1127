//! `review` paints the bytes in hand before the service has them. A verdict given then is about
//! those bytes, or it is asked again.

use std::time::Duration;

use signoff::packet::{Packet, Verdict};
use signoff::tui::{Effect, Event, LocalEffect, TerminalEffect};

use super::driven::Driven;
use super::samples::{attesting, packet, text};

const SIZE: (u16, u16) = (120, 36);
const LATER: Duration = Duration::from_secs(2);

fn owing(amount: u32) -> Packet {
    packet(text("a.txt", &format!("You owe {amount}.\n"), &[]), 1)
}

fn early() -> Driven {
    Driven::early(owing(400), SIZE)
}

#[test]
fn a_verdict_on_the_same_packet_leaves_once_the_service_has_it() {
    let mut ui = early();
    ui.keys("a<enter>").sees("Waiting for the lenses");
    assert!(ui.verdicts.is_empty());
    ui.submitted(owing(400));
    assert_eq!(ui.verdicts[0].digest, owing(400).digest);
}

#[test]
fn a_pass_does_not_land_on_bytes_that_a_step_changed() {
    let mut ui = early();
    ui.keys("a<enter>").submitted(owing(900)).wait(LATER);
    ui.sees("You owe 900")
        .sees("The work changed")
        .lacks("Esc not yet");
    assert!(ui.keys("<enter>").verdicts.is_empty());
    ui.keys("a").sees("! The work changed").keys("<enter>");
    assert_eq!(ui.verdicts[0].digest, owing(900).digest);
}

#[test]
fn a_comment_does_not_keep_the_old_text_on_the_screen() {
    let mut ui = early();
    ui.keys("ctoo much<enter>").submitted(owing(900));
    ui.sees("You owe 900").lacks("You owe 400").sees("too much");
}

#[test]
fn an_early_pass_never_becomes_a_signature() {
    let mut ui = early();
    ui.keys("a<enter>")
        .submitted(attesting(owing(400), "It is true."));
    ui.wait(LATER)
        .sees("To sign: “It is true.”")
        .sees("Nothing was decided");
    assert!(ui.verdicts.is_empty());
}

#[test]
fn new_findings_ask_again() {
    let mut ui = early();
    let flagged = packet(text("a.txt", "You owe 400.\n", &[("400", None)]), 1);
    ui.keys("a<enter>")
        .submitted(flagged)
        .wait(LATER)
        .sees("with 1 finding");
    assert!(ui.verdicts.is_empty());
    assert_eq!(
        ui.keys("<enter>").wait(LATER).verdicts[0].verdict,
        Verdict::Pass
    );
}

#[test]
fn fixes_from_an_earlier_run_are_not_passed_unseen() {
    let mut before = Driven::open(owing(400), SIZE);
    before.keys("e Or not.<enter>").wait(LATER);
    let mut ui = early();
    ui.drafts = before.drafts;
    ui.keys("a<enter>")
        .submitted(owing(400))
        .wait(LATER)
        .sees("1 segment fixed");
    assert!(ui.verdicts.is_empty());
}

#[test]
fn a_note_that_is_being_typed_is_kept_and_runs_no_commands() {
    let mut ui = early();
    ui.keys("rtoo mu").submitted(owing(900)).keys("ch, clearly");
    ui.sees("changed as you typed")
        .enter_twice()
        .lacks("Esc not yet");
    assert!(ui.verdicts.is_empty());
    ui.keys("r<enter>");
    assert_eq!(ui.verdicts[0].note.as_deref(), Some("too much, clearly"));
}

#[test]
fn an_edit_that_is_being_typed_does_not_land_on_other_words() {
    let mut ui = early();
    ui.keys("e Pay")
        .submitted(owing(900))
        .keys(" now.<enter>")
        .wait(LATER)
        .keys("r<enter>");
    assert!(ui.verdicts[0].edits.is_empty());
    assert_eq!(ui.verdicts[0].findings[0].says, "You owe 400. Pay now.");
}

#[test]
fn an_edit_that_is_being_typed_follows_a_line_that_has_not_changed() {
    let moved = packet(text("a.txt", "Dear all\nYou owe 400.\n", &[]), 1);
    let mut ui = early();
    ui.keys("e Pay")
        .submitted(moved)
        .keys(" now.<enter>")
        .wait(LATER);
    assert_eq!(ui.passed_text(), "Dear all\nYou owe 400. Pay now.\n");
}

#[test]
fn a_verdict_key_pressed_as_the_work_changes_asks_twice() {
    let mut ui = early();
    ui.submitted(owing(900))
        .keys("a<enter>")
        .wait(LATER)
        .sees("changed just as");
    assert!(ui.verdicts.is_empty());
}

#[test]
fn a_job_that_passes_by_itself_ends_the_screen_only_for_someone_who_has_not_begun() {
    let mut reader = early();
    reader.keys("j").send(Event::PassedUnasked);
    assert!(matches!(
        reader.effects.last(),
        Some(Effect::Terminal(TerminalEffect::Quit))
    ));
    let mut judge = early();
    judge.keys("R<enter>").send(Event::PassedUnasked);
    assert!(matches!(
        judge.effects.last(),
        Some(Effect::Local(LocalEffect::AskForTask))
    ));
    assert_eq!(
        judge.submitted(owing(400)).verdicts[0].verdict,
        Verdict::Rejected
    );
}
