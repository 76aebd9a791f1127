//! Orders and findings, from the files that people and programs write them in.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::{Work, decode, intake, json, sarif};
use crate::packet::limits::NESTING;
use crate::packet::{Finding, Order, Problem, ProblemCode, Review};

/// One order, a list of them, or JSON Lines.
pub fn read_orders(bytes: &[u8]) -> Result<Vec<Order>, Problem> {
    let text = decode(bytes);
    let bad = |why: String| {
        Problem::new(
            ProblemCode::BadOrder,
            format!("not an order in JSON or JSON Lines: {why}"),
        )
    };
    let orders: Vec<Order> = values(&text).map_err(bad)?;
    if orders.is_empty() {
        return Err(bad("it is empty".into()));
    }
    match orders.iter().position(|order| {
        order.files.is_empty() && order.input.is_empty() && order.service.is_none()
    }) {
        Some(index) => Err(bad(format!("order {} has no `files`", index + 1))),
        None => Ok(orders),
    }
}

/// Reviews (one, a list, or JSON Lines), a bare list of findings, or SARIF, whose regions become quotes from `work`.
pub fn read_findings(bytes: &[u8], work: &Work) -> Result<Vec<Review>, Problem> {
    #[derive(Deserialize)]
    struct Shape {
        says: Option<IgnoredAny>,
        findings: Option<IgnoredAny>,
        version: Option<IgnoredAny>,
        runs: Option<IgnoredAny>,
    }
    let text = decode(bytes);
    let bad = |why: String| {
        Problem::new(
            ProblemCode::BadFindings,
            format!("not review JSON or SARIF: {why}"),
        )
    };
    let shapes: Vec<Shape> = values(&text).map_err(bad)?;
    let reviews = match shapes.first() {
        None if text.trim().is_empty() => {
            return Err(bad("it is empty; did the tool that writes it fail?".into()));
        }
        Some(Shape {
            findings: None,
            version,
            runs,
            ..
        }) if version.or(*runs).is_some() => sarif::read(&text, work).map_err(|why| {
            Problem::new(
                ProblemCode::BadFindings,
                format!("cannot use this SARIF: {why}"),
            )
        })?,
        None
        | Some(Shape {
            says: Some(_),
            findings: None,
            ..
        }) => {
            vec![Review {
                findings: values::<Finding>(&text).map_err(bad)?,
                ..Review::default()
            }]
        }
        Some(_) => values(&text).map_err(bad)?,
    };
    intake::check_findings(
        reviews
            .iter()
            .map(|review: &Review| review.findings.len())
            .sum(),
    )?;
    Ok(reviews)
}

/// A JSON list's items, or the values that follow one another.
fn values<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    let read = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect(),
    };
    match json::too_deep(text) {
        Some(_) => Err(format!("it is past the nesting limit of {NESTING}")),
        None => read.map_err(|error| error.to_string()),
    }
}
