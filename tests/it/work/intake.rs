//! Limits, names, ids and signals.

use serde_json::{Value, json};
use signoff::packet::{File, Finding, Order, Review, Severity, Verdict};
use signoff::work::{self, Work};

use super::{file, from, pair};

fn reviews(reviews: Value, first: usize) -> Vec<Review> {
    let order = Order {
        files: vec![file("a.txt", "x")],
        reviews: from(reviews),
        ..Order::default()
    };
    work::intake(order, Severity::Medium, first)
        .unwrap()
        .order
        .reviews
}

fn refusal(files: Vec<File>) -> String {
    work::intake(
        Order {
            files,
            ..Order::default()
        },
        Severity::Medium,
        1,
    )
    .unwrap_err()
    .detail
}

#[test]
fn ids_are_unique_in_the_job() {
    let given = json!([{"findings": [{"says": ""}, {"id": "f2", "says": ""}, {"id": "own", "says": ""}]}, {"findings": [{"id": "own", "says": ""}]}]);
    let ids = |first| {
        Vec::from_iter(
            reviews(given.clone(), first)
                .into_iter()
                .flat_map(|review| review.findings)
                .map(|it| it.id),
        )
    };
    assert_eq!(ids(1), ["f3", "f2", "own", "f4"]);
    assert_eq!(ids(5), ["f5", "f6", "f7", "f8"]);
}

#[test]
fn signals_come_from_the_findings_and_doubt_is_no_pass() {
    let findings = json!([{"lens": "a", "says": ""}, {"lens": "b", "severity": "low", "says": ""}]);
    let given = json!([
        {"lenses": ["c"], "findings": findings, "signals": {"a": false, "b": true}, "verdict": "pass", "own": 1},
        {"findings": [], "signals": {"d": null, "e": true}},
        {"findings": [findings[1]]},
    ]);
    let reviews = reviews(given, 1);
    assert_eq!(
        json!(reviews[0].signals),
        json!({"a": true, "b": false, "c": false})
    );
    assert_eq!(json!(reviews[1].signals), json!({"d": null, "e": null}));
    assert_eq!(
        Vec::from_iter(reviews.iter().flat_map(|it| it.verdict)),
        [Verdict::Flagged, Verdict::Flagged, Verdict::Pass]
    );
    assert_eq!(
        (&reviews[0].extra["own"], reviews[1].errors.len()),
        (&json!(1), 2)
    );
}

#[test]
fn a_lean_intake_gives_the_same_order() {
    let files = [
        pair("a.json", r#"{"b": "B"}"#, r#"{"a": "1", "b": "2"}"#),
        vec![file("other.txt", "x")],
    ]
    .concat();
    let reviews = from(json!([{"findings": [{"says": "", "at": {"file": "a.json", "key": "b"}}]}]));
    let order = Order {
        files,
        reviews,
        ..Order::default()
    };
    let full = work::intake(order.clone(), Severity::Low, 1).unwrap();
    let lean = work::intake_lean(order, Severity::Low, 1).unwrap();
    assert_eq!((&lean.order, &lean.digest), (&full.order, &full.digest));
    assert_eq!(
        lean.order.reviews[0].findings[0]
            .placed
            .as_ref()
            .unwrap()
            .segment,
        2
    );
    assert!(lean.work.documents[2].is_empty());
}

#[test]
fn limits_are_named() {
    let large = File::new("a", vec![b'x'; 32 << 20]);
    assert!(refusal(vec![File::new("a", vec![0; (32 << 20) + 1])]).contains("32 MiB"));
    assert!(refusal(vec![large.clone(), large, file("c", "x")]).contains("64 MiB"));
    assert!(refusal((0..5001).map(|name| file(&name.to_string(), "")).collect()).contains("5,000"));
    assert!(refusal(vec![file("a.json", "[".repeat(129))]).contains("128"));
    assert!(refusal(vec![file("a.xml", "<a>".repeat(129))]).contains("128"));
    assert!(work::check_files(&[file("a.json", "[".repeat(128) + &"]".repeat(128))]).is_ok());
    let reviews = vec![Review {
        findings: vec![Finding::default(); 50_001],
        ..Review::default()
    }];
    assert!(
        work::intake(
            Order {
                reviews,
                ..Order::default()
            },
            Severity::Low,
            1
        )
        .unwrap_err()
        .detail
        .contains("50,000")
    );
}

#[test]
fn names_stay_inside_a_folder() {
    for name in [
        "", "/a", "../a", "a/../b", "a//b", "a\\b", "a\nb", "C:/a", "a/",
    ] {
        assert!(
            refusal(vec![file(name, "")]).contains("file name"),
            "{name:?}"
        );
    }
    assert!(refusal(vec![file("a", ""), file("a", "")]).contains("twice"));
    assert!(refusal(vec![file("a", ""), file("a/b", "")]).contains("folder"));
    assert!(refusal(pair("a", "", "")[..1].to_vec()).contains("source"));
}

#[test]
fn orders_and_findings_come_in_the_shapes_that_people_write() {
    let order = r#"{"files": [{"name": "a", "text": "x"}]}"#;
    for text in [
        format!("\u{feff}{order}\r\n\r\n{order}"),
        format!("[{order}, {order}]"),
    ] {
        assert_eq!(work::read_orders(text.as_bytes()).unwrap().len(), 2);
    }
    assert!(
        work::read_orders(format!("{order}\n{{oops").as_bytes())
            .unwrap_err()
            .detail
            .contains("line 2")
    );
    let read = |text: &str| work::read_findings(text.as_bytes(), &Work::default());
    for text in [
        r#"{"findings": [{"says": "x"}], "version": 1}"#,
        r#"[{"says": "x"}]"#,
    ] {
        assert_eq!(read(text).unwrap()[0].findings[0].says, "x");
    }
    assert!(read("").unwrap_err().detail.contains("empty"));
    assert!(read("{}").unwrap_err().detail.contains("findings"));
}
