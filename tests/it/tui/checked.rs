//! What the screens say was checked and is missing, and a finding that stands for many rows.

use serde_json::{Map, Value, json};
use signoff::config::Settings;
use signoff::packet::{Packet, Severity, Shortfall};

use super::driven::Driven;
use super::samples::{attesting, diff, packet};

const SIZE: (u16, u16) = (140, 44);

/// Sixty strings, of which the odd ones before `empty_until` are empty, as the lenses review them.
fn half_written(empty_until: usize) -> Packet {
    let table = |text: &dyn Fn(usize) -> &'static str| {
        let strings = (0..60).map(|n| (format!("key{n:02}"), Value::from(text(n))));
        serde_json::to_string_pretty(&strings.collect::<Map<_, _>>()).unwrap()
    };
    let is_empty = |n: usize| n % 2 == 1 && n < empty_until;
    let german = table(&|n| if is_empty(n) { "" } else { "Guten Morgen" });
    let order = json!({"title": "Strings", "files": [
        {"name": "de.json", "text": german, "source": "en.json"},
        {"name": "en.json", "text": table(&|_| "Good morning")},
    ]});
    let order = serde_json::from_value(order).unwrap();
    let mut intake = signoff::work::intake(order, Severity::Medium, 1).unwrap();
    signoff::lens::review_order(&mut intake, &[], &Settings::default()).unwrap();
    let mut packet = packet(json!(intake.order), 1);
    packet.task.missing = Shortfall::total(packet.reviews[0].shortfalls());
    packet
}

#[test]
fn a_file_that_no_lens_checked_is_named_quietly_on_every_screen() {
    let line = "No lens of ours has checked change.diff";
    let mut ui = Driven::queue(&[packet(diff(), 1)], SIZE);
    ui.sees(line).keys("<enter>").sees(line);
    assert_eq!(ui.keys("a").screen().matches(line).count(), 2);
    ui.lacks(&format!("! {line}"));
    ui.keys("<esc>i").sees("Checked by no lens");
}

#[test]
fn the_details_say_what_each_lens_compared() {
    let mut ui = Driven::open(half_written(50), SIZE);
    ui.lacks("has checked").keys("i");
    ui.sees("complete   compared de.json with en.json");
    ui.sees("hidden     vouches for no file");
}

#[test]
fn a_signer_sees_no_tick_for_a_lens_that_never_saw_this_work() {
    let mut packet = attesting(packet(diff(), 1), "It is right.");
    packet.reviews = serde_json::from_value(json!([
        {"step": "qa", "findings": [], "signals": {"figures": false}, "digest": "sha256:0"},
        {"step": "read", "findings": [], "signals": {"tone": false}, "by": "pat"},
    ]))
    .unwrap();
    packet.current.clear();
    let mut ui = Driven::open(packet, SIZE);
    ui.sees("figures was clear").lacks("tone").lacks("✓");
}

#[test]
fn the_queue_and_the_sheet_say_how_much_is_missing() {
    let mut ui = Driven::queue(&[half_written(50)], SIZE);
    ui.sees("25 of 60 missing · 1 finding");
    ui.keys("<enter>a").sees("! 25 of 60 strings missing");
    ui.keys("<esc>eHallo<enter>a");
    ui.sees("! 24 of 60 strings missing");
    ui.sees("1 confirmed finding not fixed");
}

#[test]
fn a_findings_rows_are_marked_and_walked_and_it_is_ruled_once() {
    let mut ui = Driven::open(half_written(50), SIZE);
    ui.sees("row 1 of 25").sees("> next row");
    ui.keys(">>").sees("row 3 of 25");
    ui.keys("<<<").sees("row 25 of 25");
    ui.keys("j").sees("25 rows");
    ui.keys("gz").sees("key03").sees("key05").lacks("key04");
    ui.keys("y").sees("1 of 1 ruled");
}

#[test]
fn writing_one_of_many_rows_goes_on_to_the_next_and_is_no_new_fault() {
    // With 21 rows, the first fix leaves so few that each is a finding of its own.
    for (empty_until, rows) in [(50, 25), (42, 21)] {
        let mut ui = Driven::open(half_written(empty_until), SIZE);
        ui.keys("eHallo<enter>");
        ui.sees(&format!("row 2 of {rows} · 1 fixed"));
        ui.lacks("After your fixes");
        ui.keys("eHallo {name}<enter>").sees("After your fixes");
    }
}
