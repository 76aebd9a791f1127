//! Seeded random use, at random sizes. It must not panic, and whatever verdict results must apply cleanly.

use crossterm::event::{MouseButton, MouseEventKind};
use signoff::packet::{apply_edits, digest};

use super::driven::Driven;
use super::samples::{diff, packet, strings, table, text};

#[test]
fn random_keys_clicks_and_sizes() {
    let prose = format!("è😀 one\n\n{}\ntwo\tthree\nfour\n", "語 wörd ".repeat(300));
    let prose = text(
        "a.md",
        &prose,
        &[
            ("😀 one", Some("1")),
            ("three\nfour", Some("3")),
            ("two", Some("")),
        ],
    );
    let mut listed = packet(strings(), 5);
    (listed.task.checklist, listed.hand_off) = (
        vec!["An item that is long enough to wrap ".repeat(3); 9],
        vec!["lead".into()],
    );
    let packets = [
        packet(strings(), 1),
        packet(diff(), 2),
        packet(table(40, 12), 3),
        packet(prose, 4),
        listed,
        packet(text("e.txt", "", &[]), 6),
    ];
    let named = [
        "a<enter><enter>",
        "<enter>",
        "<enter>",
        "<esc>",
        "<esc>",
        "<esc>",
        "<tab>",
        "<s-tab>",
        "<left>",
        "<right>",
        "<up>",
        "<down>",
        "<bs>",
        "<del>",
        "<c-u>",
    ];
    let keys: Vec<_> = "jjkkgGnnpyxYXtTeeuucvmlLHfO+120zdiF/:?ahrR é"
        .chars()
        .map(String::from)
        .chain(named.map(String::from))
        .collect();
    let (seeds, mut edited) = (
        std::env::var("SIGNOFF_TEST_SEEDS").map_or(18, |seeds| seeds.parse().unwrap()),
        0,
    );
    for seed in 0..seeds {
        let (mut random, packet) = (
            fastrand::Rng::with_seed(seed),
            &packets[seed as usize % packets.len()],
        );
        let mut ui = Driven::open(packet.clone(), (80, 24));
        for _ in 0..250 {
            let at = (
                random.u16(..ui.buffer.area.width),
                random.u16(..ui.buffer.area.height),
            );
            match random.u8(..30) {
                0 => ui.resize(random.u16(30..130), random.u16(8..36)),
                1 => ui.mouse(MouseEventKind::Down(MouseButton::Left), at),
                2 => ui.mouse(
                    if random.bool() {
                        MouseEventKind::ScrollDown
                    } else {
                        MouseEventKind::ScrollUp
                    },
                    at,
                ),
                _ => ui.keys(&keys[random.usize(..keys.len())]),
            };
            if let Some(verdict) = ui.verdicts.last() {
                if !verdict.edits.is_empty() {
                    edited += 1;
                    assert_eq!(
                        verdict.result_digest,
                        Some(digest(&apply_edits(&packet.files, &verdict.edits).unwrap())),
                        "seed {seed}"
                    );
                }
                ui.keys("u");
            }
        }
    }
    assert!(edited > 0, "no verdict had a fix, so nothing was checked");
}
