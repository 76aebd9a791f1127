//! A verdict is never accidental, and typing is never lost or run as commands.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use signoff::packet::{Offer, Review, TaskKind, Verdict};

use super::driven::Driven;
use super::samples::{attesting, packet, strings, text};

const LATER: Duration = Duration::from_secs(2);

fn two_packets() -> Driven {
    let mut ui = Driven::queue(&[packet(strings(), 1), packet(strings(), 2)], (120, 36));
    ui.keys("<enter>").wait(LATER);
    ui
}

/// A keyboard repeats a held key after a pause, and then quickly.
fn hold(ui: &mut Driven, key: &str, gap: u64) {
    ui.keys(key)
        .keys_at(500, key)
        .keys_at(gap, &key.repeat(30))
        .wait(LATER);
}

#[test]
fn holding_a_verdict_key_decides_nothing_and_types_nothing() {
    for gap in [15, 33, 90] {
        let mut ui = two_packets();
        hold(&mut ui, "a", gap);
        assert!(ui.verdicts.is_empty());
        ui.keys("<enter>");
        assert_eq!(ui.verdicts[0].note, None);
    }
}

#[test]
fn holding_enter_decides_nothing() {
    for gap in [15, 33, 90] {
        let mut ui = Driven::queue(&[packet(strings(), 1)], (120, 36));
        hold(&mut ui, "<enter>", gap);
        // The finder's Enter opens the sheet, and its repeats arrive there.
        ui.keys(":pass");
        hold(&mut ui, "<enter>", gap);
        ui.sees("Esc not yet")
            .keys("<esc>a")
            .keys_at(gap.min(33), &"<enter>".repeat(20))
            .wait(LATER);
        assert!(ui.verdicts.is_empty(), "at {gap} ms");
    }
}

#[test]
fn enter_held_on_a_sheet_decides_only_that_packet() {
    let mut ui = two_packets();
    ui.keys("a");
    hold(&mut ui, "<enter>", 33);
    assert_eq!(ui.verdicts.len(), 1);
}

#[test]
fn a_paste_decides_nothing_whether_or_not_the_terminal_marks_it() {
    let mut ui = two_packets();
    ui.paste("a\r").sees("ignored").lacks("Esc not yet");
    ui.keys_at(0, "a<enter>")
        .wait(LATER)
        .sees("decides nothing");
    ui.paste("looks fine\r")
        .keys_at(0, "to me<enter>")
        .wait(LATER);
    assert!(ui.verdicts.is_empty());
}

#[test]
fn enter_at_any_pace_of_a_person_decides() {
    for gap in [20, 50, 80, 200, 5_000] {
        let mut ui = two_packets();
        ui.keys_at(gap, "yya<enter>").wait(LATER);
        ui.keys_at(gap, "rsee the notes<enter><enter>").wait(LATER);
        let verdicts: Vec<_> = ui
            .verdicts
            .iter()
            .map(|sent| (sent.verdict, sent.note.as_deref()))
            .collect();
        assert_eq!(
            verdicts,
            [
                (Verdict::Pass, None),
                (Verdict::Flagged, Some("see the notes"))
            ],
            "at {gap} ms"
        );
    }
}

#[test]
fn a_comment_typed_with_no_field_open_decides_nothing() {
    for comment in ["bad word<enter>", "wrong number<enter>"] {
        let mut ui = two_packets();
        ui.keys(comment).wait(LATER).sees("looked like typing");
        assert!(ui.verdicts.is_empty());
    }
}

#[test]
fn a_sentence_that_starts_with_a_verdict_key_or_ends_with_one_decides_nothing() {
    let signing = attesting(packet(strings(), 1), "It is true.");
    for sentence in [
        "awkward wording",
        "Really bad",
        "are you sure about this",
        "Komma",
        "bsa",
    ] {
        for gap in [20, 150, 2_000] {
            let packets = [signing.clone(), packet(strings(), 2)];
            let mut ui = Driven::queue(&packets, (120, 36));
            ui.keys("<enter>")
                .keys_at(gap, sentence)
                .keys_at(gap, "<enter>")
                .wait(LATER);
            assert!(ui.verdicts.is_empty(), "{sentence:?} at {gap} ms");
        }
    }
}

#[test]
fn a_sentence_that_strayed_into_the_work_is_shown_on_the_sheet() {
    let mut ui = Driven::open(packet(text("a.txt", "Invoice one.\n", &[]), 1), (120, 36));
    ui.keys("the sum is wrong<enter>a")
        .sees("✎ #1 Invoice one.{+ sum is wrong+}");
}

#[test]
fn a_stray_letter_costs_one_more_enter_until_escape() {
    let mut ui = two_packets();
    ui.keys("w").wait(LATER).keys("a<enter>").wait(LATER);
    assert!(ui.verdicts.is_empty());
    assert_eq!(ui.keys("<enter>").wait(LATER).verdicts.len(), 1);
    assert_eq!(ui.keys("wa<esc>a<enter>").verdicts.len(), 2);
}

#[test]
fn shift_enter_starts_a_new_line() {
    let mut ui = two_packets();
    ui.keys("cone<s-enter>and two<enter>rthree<s-enter>four")
        .enter_twice();
    assert_eq!(ui.verdicts[0].findings[0].says, "one\nand two");
    assert_eq!(ui.verdicts[0].note.as_deref(), Some("three\nfour"));
}

#[test]
fn an_alt_key_that_means_nothing_is_escape_and_that_key() {
    let mut ui = two_packets();
    ui.keys("a<a-r>").sees(" Send back ").keys("<enter>");
    assert_eq!(ui.verdicts[0].verdict, Verdict::Flagged);
}

#[test]
fn a_pane_too_small_to_show_the_work_takes_no_verdict() {
    let mut ui = two_packets();
    ui.resize(30, 8).keys("ya<enter>").wait(LATER);
    ui.resize(120, 36).sees("0 of 5 ruled").lacks("Esc not yet");
    ui.keys("a").resize(30, 8).enter_twice().enter_twice();
    assert!(ui.verdicts.is_empty());
}

#[test]
fn a_sentence_is_signed_only_once_its_end_has_been_shown() {
    let sentence = format!("{}And that is all.", "It is true. ".repeat(20));
    let mut ui = Driven::open(attesting(packet(strings(), 1), &sentence), (50, 14));
    ui.keys("a")
        .sees("PgDn shows more")
        .lacks("is all")
        .keys("<enter>")
        .wait(LATER);
    assert!(ui.sees("Read to the end first").verdicts.is_empty());
    ui.keys("<pgdn>").sees("is all").keys("<enter>");
    assert!(ui.verdicts[0].attestation.is_some());
}

#[test]
fn a_sheet_that_was_never_drawn_takes_no_verdict() {
    let mut ui = two_packets();
    ui.draws = false;
    assert!(ui.keys("a<enter>").wait(LATER).verdicts.is_empty());
}

#[test]
fn the_sheet_refuses_the_send_back_that_the_service_would() {
    let mut offered = packet(text("copy.txt", "A kettle.\n", &[]), 1);
    offered.reviews.push(Review {
        offers: vec![Offer {
            id: "o1".into(),
            text: "Boils fast.".into(),
            ..Offer::default()
        }],
        ..Review::default()
    });
    offered.current = vec![0];
    offered.task.kind = TaskKind::Affirmative;
    let mut ui = Driven::open(offered, (120, 36));
    assert!(ui.keys("r<enter>").sees("Say why").verdicts.is_empty());
}

#[test]
fn the_sheet_says_what_is_unruled_and_what_goes_with_it() {
    two_packets()
        .keys("yxa")
        .sees(" Pass ")
        .sees("1 confirmed · 1 dismissed")
        .sees("3 findings still unruled")
        .sees("1 confirmed finding not fixed");
}

#[test]
fn escape_keeps_a_note_a_comment_and_an_edit_even_across_a_restart() {
    let mut ui = two_packets();
    ui.keys("rhalf a note<esc>chalf a comment<esc>ehalf an edit <esc>");
    let mut ui = ui.restart();
    ui.keys("<enter>r")
        .sees("half a note")
        .keys("<esc>c")
        .sees("half a comment")
        .keys("<esc>e")
        .sees("half an edit {anzahl}");
}

#[test]
fn sending_back_needs_a_reason() {
    let mut ui = two_packets();
    ui.keys("XXr<enter>").sees("Say why");
    assert!(ui.verdicts.is_empty());
    ui.keys("wrong file").enter_twice();
    assert_eq!(ui.verdicts[0].verdict, Verdict::Flagged);
}

#[test]
fn keys_that_open_a_field_are_never_refused() {
    let mut unchangeable = packet(text("empty.txt", "", &[]), 1);
    unchangeable.editable = false;
    for opening in ["c", "vc", "e"] {
        let mut ui = Driven::open(unchangeable.clone(), (80, 24));
        ui.keys(opening)
            .keys("a real fault<enter>")
            .wait(LATER)
            .lacks("Esc not yet");
        assert!(ui.verdicts.is_empty());
    }
}

#[test]
fn an_unmarked_paste_of_several_lines_stays_in_its_field() {
    let mut ui = two_packets();
    ui.keys("c")
        .keys_at(0, "first<enter>a<enter>last")
        .keys("<enter>r<enter>");
    assert_eq!(ui.verdicts[0].findings[0].says, "first\na\nlast");
}

#[test]
fn a_verdict_can_be_undone_only_in_its_undo_time() {
    let mut ui = two_packets();
    ui.keys("ya<enter>")
        .sees("u undo (5 s)")
        .sees("0 more waiting");
    ui.keys("u").sees("1 of 5 ruled").sees("1 more waiting");
    assert!(ui.verdicts.is_empty());
    ui.keys("a<enter>")
        .wait(Duration::from_secs(6))
        .lacks("u undo")
        .keys("u")
        .sees("nothing to undo");
    assert_eq!(ui.verdicts.len(), 1);
}

#[test]
fn commands_work_under_a_russian_layout() {
    // н, ч and ф are on the keys of y, x and a.
    let mut ui = two_packets();
    ui.keys("нчф")
        .sees("1 confirmed · 1 dismissed")
        .keys("да")
        .enter_twice();
    assert_eq!(ui.verdicts[0].note.as_deref(), Some("да"));
}

#[test]
fn altgr_characters_are_typed() {
    let mut ui = two_packets();
    ui.keys("c")
        .key(KeyEvent::new(
            KeyCode::Char('@'),
            KeyModifiers::CONTROL | KeyModifiers::ALT,
        ))
        .keys("<enter>r<enter>");
    assert_eq!(ui.verdicts[0].findings[0].says, "@");
}

#[test]
fn a_released_key_does_nothing() {
    let release = KeyEvent::new_with_kind(
        KeyCode::Char('y'),
        KeyModifiers::NONE,
        KeyEventKind::Release,
    );
    two_packets().keys("y").key(release).sees("1 of 5 ruled");
}
