//! Orders written for these tests, and packets made from them.

use serde_json::{Value, json};
use signoff::packet::{Packet, Severity, Task, TaskKind, Verdict, Visit, When};

pub fn strings() -> Value {
    let en = r#"{"cart": {"empty": "Your cart is empty", "items": "{count} items", "pay": "Pay now",
        "ship": "Free shipping", "total": "Total: {total}", "back": "Back"}}"#;
    let de = "{\n  \"cart\": {\n    \"empty\": \"Dein Korb ist leer\",\n    \"items\": \"{anzahl} Artikel\",\n    \"pay\": \"Jetzt bezahlen\",\n    \"ship\": \"Kostenloser Versand für alle Bestellungen ohne Ausnahme\",\n    \"total\": \"Summe:\"\n  }\n}\n";
    json!({"title": "Checkout strings, en → de", "due": "2027-03-01T12:41:00Z",
        "files": [{"name": "en.json", "text": en}, {"name": "de.json", "text": de, "source": "en.json"}],
        "reviews": [{"step": "qa", "lenses": ["placeholders", "length", "tone"], "findings": [
            {"lens": "placeholders", "severity": "high", "says": "{count} became {anzahl}", "suggest": "{count}",
             "at": {"file": "de.json", "key": "cart.items", "quote": "{anzahl}"}},
            {"lens": "placeholders", "severity": "high", "says": "{total} is missing",
             "at": {"file": "en.json", "key": "cart.total", "quote": "{total}"}},
            {"lens": "length", "severity": "low", "says": "4.2 times the source", "at": {"file": "de.json", "key": "cart.ship"}},
            {"lens": "length", "severity": "medium", "says": "The source promises no such thing", "suggest": "",
             "at": {"file": "de.json", "key": "cart.ship", "quote": " ohne Ausnahme"}},
            {"lens": "length", "severity": "low", "says": "Too long for a button", "at": {"file": "de.json", "quote": "Zur Kasse"}}]}]})
}

/// One file, and findings given as (quote, suggestion).
pub fn text(name: &str, text: &str, findings: &[(&str, Option<&str>)]) -> Value {
    let finding = |(quote, suggest): &(&str, Option<&str>)| json!({"lens": "check", "severity": "high", "says": "This is wrong", "suggest": suggest, "at": {"file": name, "quote": quote}});
    let reviews = (!findings.is_empty())
        .then(|| json!({"findings": findings.iter().map(finding).collect::<Vec<_>>()}));
    json!({"title": name, "files": [{"name": name, "text": text}], "reviews": Vec::from_iter(reviews)})
}

pub fn diff() -> Value {
    let diff = "diff --git a/pay.py b/pay.py\n--- a/pay.py\n+++ b/pay.py\n@@ -1,3 +1,3 @@\n def due():\n-    return \"within twelve months\"\n+    return \"within three months\"\n # end\ndiff --git a/tax.py b/tax.py\n--- a/tax.py\n+++ b/tax.py\n@@ -7 +7 @@\n-RATE = 19\n+RATE = 7\n";
    let mut order = text("change.diff", diff, &[]);
    order["reviews"] = json!([{"findings": [{"lens": "terms", "says": "The contract says twelve", "suggest": "twelve",
        "at": {"file": "pay.py", "line": 2, "quote": "three"}}]}]);
    order
}

pub fn table(rows: usize, columns: usize) -> Value {
    let header: Vec<_> = (0..columns)
        .map(|column| format!("Heading {column}"))
        .collect();
    let row = |row: usize| {
        (0..columns)
            .map(|column| {
                if column == 0 {
                    format!("Item {row}")
                } else {
                    (row * 1000 + column).to_string()
                }
            })
            .collect::<Vec<_>>()
            .join(",")
    };
    let lines: Vec<_> = [header.join(",")]
        .into_iter()
        .chain((1..=rows).map(row))
        .collect();
    let mut order = text("table.csv", &lines.join("\n"), &[("2002", Some("2020"))]);
    order["reviews"][0]["findings"][0]["at"]["line"] = 3.into();
    order
}

/// As the built-in `review` service would hand it over, as the nth task of the queue.
pub fn packet(order: Value, nth: usize) -> Packet {
    let intake =
        signoff::work::intake(serde_json::from_value(order).unwrap(), Severity::Medium, 1).unwrap();
    let (order, findings) = (
        &intake.order,
        intake
            .order
            .reviews
            .iter()
            .flat_map(|review| &review.findings),
    );
    let fired = order
        .reviews
        .iter()
        .flat_map(|review| &review.signals)
        .filter(|(_, signal)| **signal == Some(true));
    let visit = |step: &str, when| Visit {
        step: step.into(),
        when,
        ..Visit::default()
    };
    let task = Task {
        id: format!("task_{nth}").into(),
        job: format!("job_{nth}").into(),
        rank: format!("{nth:08}"),
        title: order.title.clone().unwrap_or_default(),
        due: order.due,
        service: "review".into(),
        step: "review".into(),
        role: "reviewer".into(),
        why: "it needs a review".into(),
        severity: findings.clone().map(|finding| finding.severity).max(),
        findings: findings.count(),
        lenses: fired.map(|(lens, _)| lens.clone()).collect(),
        ..Task::default()
    };
    Packet {
        task,
        digest: intake.digest,
        history: vec![visit("work", When::Past), visit("review", When::Now)],
        current: (0..intake.order.reviews.len()).collect(),
        files: intake.order.files,
        reviews: intake.order.reviews,
        verdicts: vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected],
        editable: true,
        ..Packet::default()
    }
}

/// The same work, at a step that signs `sentence`.
pub fn attesting(mut packet: Packet, sentence: &str) -> Packet {
    packet.task.kind = TaskKind::Attest;
    packet.attest = Some(sentence.into());
    packet.editable = false;
    packet
}
