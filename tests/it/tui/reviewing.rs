//! Working through the queue and a packet's findings.

use crossterm::event::MouseEventKind;
use serde_json::json;
use signoff::client::{Notice, Unsent};
use signoff::config::Settings;
use signoff::packet::{
    File, LensQuality, LensReport, Offer, Problem, ProblemCode, Ruling, Severity, Share, Task,
    TaskKind,
};
use signoff::tui::{DeskEffect, Effect, Event, TerminalEffect};

use super::driven::Driven;
use super::samples::{diff, packet, strings, table, text};

const WIDE: (u16, u16) = (160, 48);

fn open_strings() -> Driven {
    Driven::open(packet(strings(), 1), WIDE)
}

#[test]
fn findings_are_walked_lens_by_lens_and_sit_on_their_words() {
    let mut ui = open_strings();
    let mut seen = vec![ui.marked()];
    seen.extend((0..5).map(|_| ui.keys("n").marked()));
    let whole = "Kostenloser Versand für alle Bestellungen ohne Ausnahme";
    assert_eq!(
        seen,
        [
            "{anzahl}",
            "{total}",
            whole,
            " ohne Ausnahme",
            "",
            "{anzahl}"
        ]
    );
    ui.keys("p").sees("not found: de.json “Zur Kasse”");
}

#[test]
fn a_ruling_goes_on_to_the_next_unruled_finding_and_can_be_undone() {
    let mut ui = open_strings();
    ui.keys("nxp");
    assert_eq!(
        ui.keys("py").marked(),
        "Kostenloser Versand für alle Bestellungen ohne Ausnahme"
    );
    ui.keys("Y")
        .sees("5 of 5 ruled")
        .keys("u")
        .sees("2 of 5 ruled")
        .keys("r<enter>");
    assert_eq!(
        ui.verdicts[0].rulings,
        [
            ("f1".into(), Ruling::Confirmed),
            ("f2".into(), Ruling::Dismissed)
        ]
        .into()
    );
}

#[test]
fn filters_narrow_what_is_walked_and_say_so() {
    let mut ui = open_strings();
    ui.keys("2")
        .sees("only length")
        .lacks("became")
        .keys("f")
        .sees("medium and up")
        .lacks("4.2 times");
    ui.keys("X")
        .sees("4 more are filtered out")
        .keys("<esc>")
        .sees("became")
        .keys("r<enter>");
    assert_eq!(ui.verdicts[0].rulings.keys().collect::<Vec<_>>(), ["f4"]);
}

#[test]
fn a_finding_of_ones_own_quotes_the_selected_words_after_an_emoji() {
    let mut ui = Driven::open(
        packet(text("note.txt", "first\n👨‍👩‍👧 è ok, then ok again\n", &[]), 1),
        WIDE,
    );
    ui.keys("jvlllllLcwrong<tab><enter>");
    assert_eq!(ui.marked(), "ok again");
    ui.keys("gvjcboth<enter>r<enter>");
    let own = &ui.verdicts[0].findings;
    assert_eq!(
        (own[0].quote(), own[0].severity),
        (Some("ok again"), Severity::High)
    );
    assert_eq!(own[1].quote(), Some("first\n👨‍👩‍👧 è ok, then ok again"));
}

#[test]
fn a_draft_and_the_cursor_come_back_once_after_a_restart() {
    let mut ui = open_strings();
    ui.keys("ycmy own remark<enter>");
    let mut ui = ui.restart().restart();
    assert_eq!(
        ui.keys("<enter>")
            .sees("1 of 5 ruled")
            .screen()
            .matches("my own remark")
            .count(),
        1
    );
    ui.keys("r<enter>");
    assert_eq!(ui.verdicts[0].findings.len(), 1);
}

#[test]
fn a_huge_line_scrolls_to_its_end_and_search_shows_its_match() {
    let line = format!(
        "start {}needle {} finish",
        "wörd ".repeat(20_000),
        "語 ".repeat(20_000)
    );
    let mut ui = Driven::open(packet(text("long.txt", &line, &[]), 1), (80, 24));
    ui.sees("start")
        .keys("j")
        .lacks("start")
        .keys("k")
        .sees("start")
        .keys("G")
        .sees("finish");
    ui.keys("/needle<enter>").sees("wörd needle").sees("1 of 1");
}

#[test]
fn search_reads_keys_sources_and_fixes() {
    let mut ui = open_strings();
    ui.keys("t/{count}<enter>")
        .sees("of 2")
        .keys("<esc>/cart.back<enter>")
        .sees("1 of 1")
        .sees("(missing)");
    ui.keys("<esc>/nowhere<enter>").sees("no match");
}

#[test]
fn search_finds_every_cell_as_it_reads_and_nothing_between_cells() {
    let mut ui = Driven::open(
        packet(
            text("a.csv", "a,b\n\"x\"\"y\",xy\nx,y\nno,\"x,y\"\n", &[]),
            1,
        ),
        WIDE,
    );
    for (query, found) in [
        ("x\"y", "1 of 1"),
        ("x,y", "1 of 1"),
        ("x", "of 4"),
        ("\"\"", "no match"),
    ] {
        ui.keys(&format!("/{query}")).sees(found).keys("<esc>");
    }
}

#[test]
fn folding_keeps_the_findings_and_counts_the_rest() {
    let lines: String = (1..=500)
        .map(|line| format!("line {line} here\n"))
        .collect();
    let mut ui = Driven::open(
        packet(
            text("a.txt", &lines, &[("line 100 ", None), ("line 400 ", None)]),
            1,
        ),
        WIDE,
    );
    ui.keys("z")
        .sees("⋯ 99 segments")
        .sees("⋯ 299 segments")
        .sees("⋯ 100 segments")
        .lacks("line 101");
    ui.keys("jz").sees("line 401");
}

#[test]
fn a_table_keeps_its_header_and_first_column_while_it_scrolls() {
    let mut ui = Driven::open(packet(table(300, 30), 1), (100, 30));
    assert_eq!(ui.marked(), "2002");
    ui.keys("G")
        .keys(&"<right>".repeat(40))
        .sees("Heading 29")
        .sees("300029")
        .sees("Item 300")
        .lacks("300005");
}

#[test]
fn a_diff_is_listed_by_file() {
    let mut ui = Driven::open(packet(diff(), 1), WIDE);
    assert_eq!(ui.marked(), "three");
    ui.sees("pay.py  1/2")
        .keys("<tab>")
        .sees("tax.py  2/2")
        .keys("Fpay<enter>")
        .sees("pay.py  1/2");
}

#[test]
fn changes_since_the_last_round_are_shown_by_word_with_each_findings_fate() {
    let earlier = packet(
        text(
            "terms.txt",
            "Payment is due in twelve days.\nNo refunds.\n",
            &[("twelve", None), ("refunds", None)],
        ),
        1,
    );
    let mut later = packet(
        text(
            "terms.txt",
            "Payment is due in three days.\nNo refunds.\n",
            &[("refunds", None)],
        ),
        1,
    );
    later.reviews.splice(0..0, earlier.reviews);
    (later.previous, later.current) = (earlier.files, vec![1]);
    let mut ui = Driven::open(later, WIDE);
    ui.keys("d")
        .sees("due in [-twelve-]{+three+} days.")
        .sees("✓ gone")
        .sees("✗ still here");
    ui.keys("<esc>i").sees("“twelve”");
}

#[test]
fn a_lens_that_could_not_tell_is_named_beside_the_work_and_on_the_sheet() {
    let mut order = text("a.txt", "words\n", &[]);
    order["reviews"] =
        json!([{"findings": [], "signals": {"tone": null}, "errors": {"tone": "timed out"}}]);
    Driven::open(packet(order, 1), (80, 24))
        .sees("could not tell: timed out")
        .keys("a")
        .sees("Could not tell: tone");
}

#[test]
fn an_earlier_dismissal_stands_but_is_not_sent_as_a_ruling() {
    let mut carried = packet(strings(), 1);
    carried.reviews[0].findings[0].dismissed_earlier = true;
    let mut ui = Driven::open(carried, WIDE);
    assert_eq!(ui.sees("1 of 5 ruled").marked(), "{total}");
    ui.keys("p").sees("dismissed earlier").keys("r<enter>");
    assert!(ui.verdicts[0].rulings.is_empty());
}

#[test]
fn a_finding_moves_to_a_runner_up() {
    let mut order = text("a.txt", "one\ntwo\nthree\n", &[("one", None)]);
    order["reviews"][0]["findings"][0]["probability"] = json!(0.87);
    order["reviews"][0]["findings"][0]["runners_up"] =
        json!([{"at": {"file": "a.txt", "line": 3}, "probability": 0.2}]);
    let mut ui = Driven::open(packet(order, 1), WIDE);
    assert_eq!(
        ui.sees("87% sure").sees("#3 20%").keys("m1").marked(),
        "three"
    );
    ui.keys("r<enter>");
    assert_eq!(ui.verdicts[0].moved["f1"].line, Some(3));
}

#[test]
fn offers_are_ruled_like_findings() {
    let mut offered = packet(text("copy.txt", "A kettle.\n", &[]), 1);
    let offer = |id: &str, text: &str| Offer {
        id: id.into(),
        lens: "benefit".into(),
        text: text.into(),
        ..Offer::default()
    };
    offered.reviews.push(signoff::packet::Review {
        offers: vec![offer("o1", "Boils fast."), offer("o2", "Cures colds.")],
        ..Default::default()
    });
    (offered.current, offered.task.kind) = (vec![0], TaskKind::Affirmative);
    let mut ui = Driven::open(offered, WIDE);
    ui.sees("adds: Boils fast.")
        .sees("y merge")
        .keys("yxa")
        .sees("1 to merge · 1 dismissed")
        .keys("<enter>");
    assert_eq!(
        ui.verdicts[0].rulings,
        [
            ("o1".into(), Ruling::Confirmed),
            ("o2".into(), Ruling::Dismissed)
        ]
        .into()
    );
}

#[test]
fn a_checklist_must_be_ticked_before_a_pass() {
    let mut listed = packet(strings(), 1);
    listed.task.checklist = vec!["Totals tie".into(), "Names match".into()];
    let mut ui = Driven::open(listed, (80, 24));
    ui.keys("a <enter>")
        .sees("1 to go")
        .keys(" all good")
        .enter_twice();
    assert_eq!(ui.verdicts[0].checklist, ["Totals tie", "Names match"]);
    assert_eq!(ui.verdicts[0].note.as_deref(), Some("all good"));
}

#[test]
fn a_lens_shows_its_record_only_with_enough_rulings() {
    let lens = |name: &str, count, of| LensQuality {
        lens: name.into(),
        precision: Share::new(count, of),
        ..Default::default()
    };
    let mut ui = open_strings();
    ui.send(Event::Quality(Ok(LensReport {
        lenses: vec![lens("placeholders", 18, 20), lens("length", 1, 2)],
    })));
    ui.sees("90% confirmed")
        .lacks("50% confirmed")
        .keys("S")
        .sees("70–97%, 18 of 20");
}

#[test]
fn the_queue_filters_sorts_and_keeps_its_selection_as_tasks_arrive() {
    let packets = [
        packet(text("zebra.txt", "z\n", &[]), 2),
        packet(strings(), 3),
        packet(diff(), 4),
    ];
    let mut ui = Driven::queue(&packets, WIDE);
    ui.keys("/chkout<enter>")
        .sees("1 of 3 match")
        .lacks("zebra")
        .keys("<esc>")
        .sees("zebra");
    assert!(ui.keys("s").find("Checkout").1 < ui.find("zebra").1);
    ui.keys("ssssj")
        .notice(Notice::Task(packet(text("urgent.txt", "u\n", &[]), 1).task))
        .sees("urgent.txt");
    ui.keys("<enter>").sees("Findings  0 of 5");
}

#[test]
fn tasks_that_others_hold_are_never_called_done_or_opened_unasked() {
    let mut held = packet(diff(), 2);
    held.task.held_by = Some("another".into());
    let mut ui = Driven::queue(&[packet(strings(), 1), held], WIDE);
    ui.keys("<enter>a<enter>")
        .sees("1 waiting, all held by others")
        .sees("held by another")
        .lacks("Nothing is waiting");
    ui.notice(Notice::Closed("task_2".into()))
        .sees("Nothing is waiting")
        .sees("signoff submit");
    ui.notice(Notice::Task(Task {
        id: "task_3".into(),
        ..Task::default()
    }));
    assert!(
        ui.effects
            .iter()
            .any(|effect| matches!(effect, Effect::Terminal(TerminalEffect::Ring)))
    );
}

#[test]
fn skipping_goes_on_and_then_back_to_the_queue() {
    let mut ui = Driven::queue(&[packet(strings(), 1), packet(diff(), 2)], WIDE);
    ui.keys("<enter>s")
        .sees("pay.py")
        .keys("s")
        .sees("2 waiting")
        .sees("skipped");
}

#[test]
fn a_refused_verdict_is_counted_and_shown_with_its_reason() {
    let first = packet(strings(), 1);
    let mut ui = Driven::open(first.clone(), WIDE);
    let decision = ui.keys("rmy note").enter_twice().verdicts[0].clone();
    let mut unsent = Unsent {
        task: first.task,
        decision,
        refused: None,
    };
    ui.notice(Notice::Online(false))
        .notice(Notice::Outbox(vec![unsent.clone()]))
        .sees("1 unsent")
        .sees("offline");
    unsent.refused = Some(Problem::new(
        ProblemCode::Unknown("closed".into()),
        "another person decided it first",
    ));
    ui.notice(Notice::Outbox(vec![unsent]))
        .sees("1 refused")
        .keys("U")
        .sees("decided it first")
        .sees("my note");
}

#[test]
fn a_verdict_that_was_refused_as_held_can_be_sent_again() {
    let first = packet(strings(), 1);
    let mut ui = Driven::open(first.clone(), WIDE);
    let decision = ui.keys("a<enter>").verdicts[0].clone();
    let id = decision.id.clone();
    ui.notice(Notice::Outbox(vec![Unsent {
        task: first.task,
        decision,
        refused: Some(Problem::new(ProblemCode::Held, "sam holds this task")),
    }]));
    ui.sees("1 waiting")
        .keys("U")
        .sees("1 Send it again")
        .keys("1");
    let retried = ui.effects.last();
    assert!(matches!(retried, Some(Effect::Desk(DeskEffect::Retry(verdict))) if *verdict == id));
}

#[test]
fn the_mouse_opens_selects_and_scrolls() {
    let mut ui = Driven::queue(&[packet(strings(), 1), packet(table(300, 3), 2)], WIDE);
    assert_eq!(
        ui.click("Checkout").click("{total} is missing").marked(),
        "{total}"
    );
    ui.keys("s")
        .sees("Item 1 ")
        .mouse(MouseEventKind::ScrollDown, (20, 20))
        .lacks("Item 1 ");
    ui.click("a pass").sees("Esc not yet");
    assert!(ui.verdicts.is_empty());
}

#[test]
fn keys_can_be_remapped_and_the_hints_follow() {
    let settings = |name: &str, keys: &[&str]| Settings {
        keys: [(
            name.into(),
            keys.iter().map(|key| key.to_string()).collect(),
        )]
        .into(),
        ..Settings::default()
    };
    let mut ui = Driven::with(
        &[packet(strings(), 1)],
        WIDE,
        &settings("confirm", &["j", "ctrl-y"]),
        &[],
    );
    ui.keys("<enter>y")
        .sees("0 of 5")
        .sees("j confirm")
        .keys("j")
        .sees("1 of 5")
        .keys(":dismiss<enter>")
        .sees("2 of 5");

    let home = crate::support::Home::new();
    home.configure("[keys]\nconfrim = [\"j\"]\n");
    home.run(&[]).exits(2).says("there is no command `confrim`");
}

#[test]
fn a_maker_writes_the_empty_file() {
    let mut empty = packet(text("draft.txt", "", &[]), 1);
    (empty.task.kind, empty.prompt, empty.files) = (
        TaskKind::Make,
        Some("A slogan".into()),
        vec![File::new("draft.txt", "")],
    );
    assert_eq!(
        Driven::open(empty, WIDE)
            .sees("To make: A slogan")
            .keys("eTea, now.<enter>")
            .passed_text(),
        "Tea, now.\n"
    );
}

#[test]
fn the_manual_has_the_command_table() {
    let (manual, table) = (
        include_str!("../../../docs/reviewing.md"),
        signoff::tui::key_table().unwrap(),
    );
    assert!(
        manual.contains(&table),
        "docs/reviewing.md should hold:\n{table}"
    );
}

#[test]
fn a_look_at_another_file_keeps_ones_place() {
    let mut order = text(
        "a.txt",
        &(1..=500)
            .map(|line| format!("line {line}\n"))
            .collect::<String>(),
        &[],
    );
    order["files"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "terms.csv", "text": "en,de\n", "reference": true}));
    let mut ui = Driven::open(packet(order, 1), WIDE);
    ui.keys("G<tab>")
        .sees("terms.csv reference")
        .lacks("line 500")
        .keys("<tab>")
        .sees("line 500");
}

#[test]
fn a_pass_names_the_work_that_was_never_opened() {
    let files = ["a.txt", "b.txt", "c.txt"].map(|name| json!({"name": name, "text": "words\n"}));
    let findings = [json!({"says": "Vague", "at": {"file": "b.txt", "line": 1}})];
    let mut ui = Driven::open(
        packet(
            json!({"files": files, "reviews": [{"findings": findings}]}),
            1,
        ),
        WIDE,
    );
    ui.keys("a")
        .sees("You have not opened a.txt, c.txt")
        .keys("<esc><tab>");
    ui.restart()
        .keys("<enter>a")
        .sees("You have not opened a.txt ")
        .keys("<esc><tab>a")
        .lacks("not opened");
}

#[test]
fn reading_order_holds_for_the_next_packet() {
    let mut order = text("a.txt", "one\ntwo\n", &[("two", None), ("one", None)]);
    order["reviews"][0]["findings"][1]["lens"] = "other".into();
    let mut ui = Driven::queue(&[packet(order.clone(), 1), packet(order, 2)], WIDE);
    assert_eq!(
        [ui.keys("<enter>").marked(), ui.keys("Os").marked()],
        ["two", "one"]
    );
}

#[test]
fn the_file_list_counts_each_finding_once() {
    let mut order = text(
        "a.txt",
        "one\ntwo\nthree\n",
        &[("one\ntwo\nthree", None), ("two", None)],
    );
    order["files"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "b.txt", "text": "four\n"}));
    let screen = Driven::open(packet(order, 1), WIDE).screen();
    assert!(
        screen
            .lines()
            .any(|row| row.contains("▌ a.txt") && row.ends_with(" 2")),
        "{screen}"
    );
}

#[test]
fn a_table_that_nearly_fits_keeps_its_labels_beside_its_figures() {
    let rows = "Line,Expense,Filed,Change,Corrected\n17,Legal and professional,900,1250,2150\n";
    let mut ui = Driven::open(packet(text("a.csv", rows, &[("2150", None)]), 1), (56, 24));
    ui.sees("Legal and")
        .sees("professional")
        .sees("2150")
        .lacks("‹")
        .lacks("›");
}
