//! What the screens look like, and that outside text cannot spoil them.

use insta::assert_snapshot;
use ratatui::style::{Color, Modifier};
use signoff::config::Settings;
use signoff::tui::Event;

use super::driven::Driven;
use super::samples::{diff, packet, strings, table, text};

fn scripts() -> serde_json::Value {
    let long = format!("{}the end", "one very long line of prose, ".repeat(7_100));
    assert!(long.len() > 200 << 10);
    let lines = [
        "日本語の文章は、空白がなくても行の終わりで正しく折り返されます。".repeat(4),
        "❤️ 👨‍👩‍👧 🇩🇪 1️⃣ è è done".into(),
        "می‌خواهم مرحبا".into(),
        long,
    ];
    text("scripts.txt", &lines.join("\n"), &[("👨‍👩‍👧", Some("👪"))])
}

#[test]
fn every_screen_at_both_sizes() {
    let packets: Vec<_> = [strings(), diff(), table(60, 16), scripts()]
        .into_iter()
        .zip(1..)
        .map(|(order, nth)| packet(order, nth))
        .collect();
    let visits = [
        ("queue", ""),
        ("strings", "<enter>"),
        ("edit", "<enter>e"),
        ("comment", "<enter>vcToo stiff"),
        ("sheet", "<enter>tyaReads well"),
        ("help", "<enter>?"),
        ("finder", "<enter>:fix"),
        ("diff", "j<enter>"),
        ("table", "jj<enter>"),
        ("scripts", "G<enter>"),
        ("long_line", "G<enter>G"),
    ];
    for size in [(80, 24), (160, 48)] {
        let screens = visits.map(|(name, keys)| {
            format!(
                "=== {name}\n{}",
                Driven::queue(&packets, size).keys(keys).screen()
            )
        });
        let empty = Driven::queue(&[], size).screen();
        assert_snapshot!(
            format!("{}x{}", size.0, size.1),
            format!("{}=== empty\n{empty}", screens.concat())
        );
    }
}

#[test]
fn what_would_act_on_the_terminal_or_vanish_is_a_mark() {
    let hostile = "a\x1b[2Jb\rc\u{202e}d\u{200b}e\u{9b}f\u{200d}g\u{e0041}";
    let mut order = text("a.txt", &format!("{hostile}\nend\n"), &[("end", None)]);
    (order["title"], order["reviews"][0]["findings"][0]["says"]) = (hostile.into(), hostile.into());
    let mut ui = Driven::queue(&[packet(order, 1)], (200, 48));
    for (keys, least) in [("", 2), ("<enter>", 3), ("a", 1)] {
        let screen = ui.keys(keys).screen();
        assert!(
            screen
                .matches("a␛[2Jb␍c‹RLO›d‹ZWSP›e‹U+009B›f‹ZWJ›g‹U+E0041›")
                .count()
                >= least,
            "{screen}"
        );
        assert!(!screen.contains(['\x1b', '\r', '\u{202e}', '\u{200b}', '\u{9b}']));
    }
}

#[test]
fn persian_arabic_and_emoji_have_no_marks() {
    for words in ["می‌خواهم", "مرحبا\u{200f}!", "👨‍👩‍👧", "❤️‍🔥", "1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "क्‍ष"]
    {
        assert_eq!(signoff::printable::line(words), words);
    }
}

#[test]
fn wide_characters_never_move_the_border_or_break_a_cut() {
    let mut order = scripts();
    order["title"] = "è語❤️".repeat(40).into();
    let mut ui = Driven::open(packet(order, 1), (100, 24));
    for width in 100..130 {
        let border = usize::from(ui.resize(width, 24).find("┬").0);
        assert!(
            ui.rows()
                .take(22)
                .skip(3)
                .all(|row| row[border].symbol() == "│"),
            "{}",
            ui.screen()
        );
    }
}

#[test]
fn without_colour_every_meaning_has_a_sign() {
    let mut ui = Driven::with(
        &[packet(diff(), 1)],
        (160, 48),
        &Settings::default(),
        &[("NO_COLOR", "1")],
    );
    ui.keys("<enter>")
        .sees("-    return \"within twelve")
        .sees("+    return \"within three");
    assert!(
        ui.buffer
            .content
            .iter()
            .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
    );
    let style = |words| ui.buffer[ui.find(words)].modifier;
    assert!(
        style("three").contains(Modifier::REVERSED),
        "the current finding"
    );
    assert!(
        style("twelve months").contains(Modifier::BOLD) && style("months").is_empty(),
        "only the changed word"
    );
}

/// WCAG's contrast ratio.
fn contrast(a: [u8; 3], b: [u8; 3]) -> f64 {
    let linear = |channel: u8| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4);
    let [a, b] = [a, b].map(|[red, green, blue]| {
        0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05
    });
    a.max(b) / a.min(b)
}

#[test]
fn words_can_be_read_on_common_backgrounds() {
    let rgb = |colour| {
        if let Color::Rgb(red, green, blue) = colour {
            Some([red, green, blue])
        } else {
            None
        }
    };
    for paper in [
        [0, 0, 0],
        [30, 30, 30],
        [0, 43, 54],
        [48, 10, 36],
        [46, 52, 64],
        [255, 255, 255],
        [253, 246, 227],
    ] {
        for (order, keys) in [
            (strings(), ""),
            (strings(), "<enter>tv"),
            (diff(), "<enter>"),
            (table(5, 5), "<enter>"),
        ] {
            let mut ui = Driven::queue(&[packet(order, 1)], (160, 48));
            ui.send(Event::Background(paper)).keys(keys);
            for cell in ui
                .buffer
                .content
                .iter()
                .filter(|cell| cell.symbol().contains(char::is_alphanumeric))
            {
                let ratio = rgb(cell.fg).map(|ink| contrast(ink, rgb(cell.bg).unwrap_or(paper)));
                assert!(
                    ratio.is_none_or(|ratio| ratio >= 3.0),
                    "{cell:?} on {paper:?} has {ratio:?}"
                );
            }
        }
    }
}

#[test]
fn a_revision_marks_the_words_that_differ_from_its_source() {
    let clauses = "The term of this agreement is twelve months.\nEach party keeps the terms secret.\nNotices are in writing.\n";
    let revised = format!("{}Nobody is liable.\n", clauses.replace("twelve", "three"));
    let files = serde_json::json!([{"name": "old.txt", "text": clauses}, {"name": "new.txt", "text": revised, "source": "old.txt"}]);
    let packets = [packet(serde_json::json!({"files": files}), 1)];
    let mut ui = Driven::with(
        &packets,
        (160, 48),
        &Settings::default(),
        &[("NO_COLOR", "1")],
    );
    ui.keys("<enter>");
    let is_marked = |words| ui.buffer[ui.find(words)].modifier.contains(Modifier::BOLD);
    assert_eq!(
        ["twelve", "three", "Nobody", "months", "Each"].map(is_marked),
        [true, true, true, false, false]
    );
}
