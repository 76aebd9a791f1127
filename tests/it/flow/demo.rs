//! The demo, whose samples say only what is true of their text.

use serde_json::{Value, json};
use signoff::packet::{Order, Severity, apply_edits};
use signoff::work::{self, Intake};

use super::in_project;

/// Each round of each sample, taken in.
fn rounds() -> Vec<(String, Intake)> {
    let mut rounds = Vec::new();
    for path in signoff::flow::service_files(&in_project("assets/demo/jobs")).unwrap() {
        let sample: Value = toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        assert!(
            sample["order"]["title"]
                .as_str()
                .unwrap()
                .starts_with("Sample: ")
        );
        let first: Order = serde_json::from_value(sample["order"].clone()).unwrap();
        let redos = sample["redo"].as_array().into_iter().flatten().map(|redo| {
            let mut order: Order = serde_json::from_value(redo.clone()).unwrap();
            order.files.extend_from_slice(&first.files[1..]);
            order
        });
        let name = path.file_stem().unwrap().to_str().unwrap();
        rounds.extend(redos.chain([first.clone()]).map(|order| {
            (
                name.into(),
                work::intake(order, Severity::Medium, 1).unwrap(),
            )
        }));
    }
    rounds
}

#[test]
fn every_finding_is_on_the_words_that_it_quotes() {
    let rounds = rounds();
    assert_eq!(rounds.len(), 9);
    for (name, Intake { order, work, .. }) in &rounds {
        assert!(
            work.documents
                .iter()
                .all(|document| document.notices.is_empty()),
            "{name}"
        );
        for finding in order.reviews.iter().flat_map(|review| &review.findings) {
            let Some(at) = &finding.at else { continue };
            let spot = work.place(at).unwrap_or_else(|| panic!("{name}: {at:?}"));
            let line = work.documents[spot.document].segments[spot.first].line as usize;
            assert!(
                at.line.is_none_or(|said| said == line),
                "{name}: {at:?} is on line {line}"
            );
            assert!(
                finding
                    .quote()
                    .is_none_or(|quote| work.words(spot) == quote),
                "{name}: {at:?}"
            );
        }
    }
}

#[test]
fn the_tax_table_adds_up_once_its_fixes_are_taken_and_not_before() {
    let (_, Intake { order, work, .. }) = rounds()
        .into_iter()
        .find(|(name, _)| name == "tax")
        .unwrap();
    let fixes = order.reviews[0].findings.iter().filter_map(|finding| {
        Some((
            work.place(finding.at.as_ref()?)?.first,
            finding.suggest.as_deref()?,
        ))
    });
    let fixed = apply_edits(
        &order.files,
        &work.documents[0]
            .splice(&fixes.collect::<Vec<_>>())
            .unwrap(),
    )
    .unwrap();
    let adds_up = |bytes: &[u8]| {
        let amounts = |row: csv::StringRecord| {
            [2, 3, 4].map(|column| row[column].replace(',', "").parse::<i64>().unwrap())
        };
        let rows: Vec<_> = csv::Reader::from_reader(bytes)
            .records()
            .map(|row| amounts(row.unwrap()))
            .collect();
        let (total, items) = rows.split_last().unwrap();
        let down =
            (0..3).all(|column| items.iter().map(|row| row[column]).sum::<i64>() == total[column]);
        let across = rows
            .iter()
            .all(|[filed, change, corrected]| filed + change == *corrected);
        json!({"down": down, "across": across})
    };
    assert_eq!(
        adds_up(&order.files[0].bytes),
        json!({"down": false, "across": false})
    );
    assert_eq!(
        adds_up(&fixed[0].bytes),
        json!({"down": true, "across": true})
    );
}

#[cfg(unix)]
#[test]
fn the_demo_lists_its_samples_and_leaves_nothing_behind() {
    use crate::support::Home;
    use crate::tui::pty::Terminal;

    let scratch = Home::new();
    // It must ignore the person's own service and key, neither of which would work.
    let home = Home::new()
        .with("TMPDIR", scratch.dir())
        .with("SIGNOFF_URL", "http://127.0.0.1:1")
        .with("SIGNOFF_SIGNING_KEY", "absent");
    let is_clean =
        || std::fs::read_dir(scratch.dir()).unwrap().count() == 0 && !home.data().exists();

    let mut demo = Terminal::start(&home, &["demo"]);
    for title in [
        "checkout",
        "trip screen",
        "services agr",
        "allow partial",
        "outage notice",
        "amended Sch",
        "store listing",
    ] {
        demo.sees(&format!("Sample: {title}"));
    }
    demo.sees("the rounds ran out").send("q");
    assert_eq!(demo.exit_code(), 0);
    assert!(is_clean());

    for signal in [rustix::process::Signal::TERM, rustix::process::Signal::HUP] {
        let mut demo = Terminal::start(&home, &["demo"]);
        demo.sees("Sample: checkout");
        assert!(!is_clean());
        demo.signal(signal).exit_code();
        assert!(is_clean(), "{signal:?}");
    }
}
