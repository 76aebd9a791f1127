//! Findings, from the files that people and programs write them in.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::limit::check_finding_count;
use super::sarif;
use crate::packet::{Problem, ProblemCode, Review};
use crate::work::file::json_values;
use crate::work::model::Work;
use crate::work::text::decode;

/// The fields that tell a finding, a review and a SARIF log apart.
#[derive(Deserialize)]
struct Shape {
    says: Option<IgnoredAny>,
    findings: Option<IgnoredAny>,
    version: Option<IgnoredAny>,
    runs: Option<IgnoredAny>,
}

impl Shape {
    fn is_sarif(&self) -> bool {
        self.findings.is_none() && (self.version.is_some() || self.runs.is_some())
    }

    fn is_finding(&self) -> bool {
        self.findings.is_none() && self.says.is_some()
    }
}

/// Reads reviews (one, a list, or JSON Lines), a bare list of findings, or SARIF.
/// SARIF's regions become quotes from `work`.
pub fn read_findings(bytes: &[u8], work: &Work) -> Result<Vec<Review>, Problem> {
    let text = decode(bytes);
    if text.trim().is_empty() {
        return Err(unreadable(
            "it is empty; did the tool that writes it fail?".into(),
        ));
    }
    let shapes: Vec<Shape> = json_values(&text).map_err(unreadable)?;
    let reviews = if shapes.first().is_some_and(Shape::is_sarif) {
        sarif::read(&text, work).map_err(unusable_sarif)?
    } else if shapes.first().is_none_or(Shape::is_finding) {
        let findings = json_values(&text).map_err(unreadable)?;
        vec![Review {
            findings,
            ..Review::default()
        }]
    } else {
        json_values(&text).map_err(unreadable)?
    };
    check_finding_count(&reviews)?;
    Ok(reviews)
}

fn unreadable(why: String) -> Problem {
    Problem::new(
        ProblemCode::BadFindings,
        format!("not review JSON or SARIF: {why}"),
    )
}

fn unusable_sarif(why: String) -> Problem {
    Problem::new(
        ProblemCode::BadFindings,
        format!("cannot use this SARIF: {why}"),
    )
}
