//! The orders and verdicts that are sent.

use serde_json::{Value, json};
use signoff::packet::new_id;

const LENSES: [&str; 5] = ["placeholders", "length", "terms", "tone", "accuracy"];

#[derive(Clone, Copy)]
pub struct JobSize {
    pub files: usize,
    pub lines_per_file: usize,
    pub findings: usize,
}

pub const SMALL: JobSize = JobSize {
    files: 1,
    lines_per_file: 20,
    findings: 3,
};
pub const ONE_LARGE_FILE: JobSize = JobSize {
    files: 1,
    lines_per_file: 400_000,
    findings: 100,
};
pub const MANY_FILES: JobSize = JobSize {
    files: 5_000,
    lines_per_file: 20,
    findings: 50_000,
};

/// No two orders have the same bytes, so the store cannot share their files.
pub fn order(size: JobSize) -> Value {
    let files: Value = (0..size.files).map(|number| file(number, size)).collect();
    let findings: Value = (0..size.findings)
        .map(|number| finding(number, size))
        .collect();
    json!({"files": files, "reviews": [{"lenses": LENSES, "findings": findings}]})
}

fn file(number: usize, size: JobSize) -> Value {
    let unique = new_id("batch");
    let text: String = (0..size.lines_per_file)
        .map(|line| format!("Line {line} of {unique}: die Lieferung ist ab 50 € frei.\n"))
        .collect();
    json!({"name": format!("{number}.txt"), "text": text})
}

fn finding(number: usize, size: JobSize) -> Value {
    let file = format!("{}.txt", number % size.files);
    let line = number / size.files % size.lines_per_file + 1;
    let severity = ["low", "medium", "high"][fastrand::usize(..3)];
    json!({
        "lens": LENSES[number % LENSES.len()],
        "severity": severity,
        "says": "The glossary says Versand",
        "at": {"file": file, "line": line, "quote": "Lieferung"},
    })
}

/// It rules on the first `findings` findings, and dismisses every third.
pub fn verdict(digest: &str, verdict: &str, findings: usize) -> Value {
    let mut rulings = serde_json::Map::new();
    for number in 1..=findings {
        let ruling = if number.is_multiple_of(3) {
            "dismissed"
        } else {
            "confirmed"
        };
        rulings.insert(format!("f{number}"), ruling.into());
    }
    json!({"id": new_id("verdict"), "digest": digest, "verdict": verdict, "rulings": rulings})
}
