//! `length`: in display cells, against a stated limit or against the source.

use std::sync::LazyLock;

use regex::Regex;

use super::placeholders::{Dialect, Message};
use super::{Fault, Report, documents};
use crate::flow::LensDef;
use crate::packet::Severity;
use crate::work::{Kind, Position, Work};

const RATIO: f64 = 3.0;
/// Short labels grow most in translation, so a ratio alone would fault "OK" in half of the world's languages.
const SLACK_CELLS: usize = 20;
/// What a placeholder is taken to print, so that a string which is mostly placeholders is not a short one.
const FILLED_CELLS: usize = 10;
/// So much more or less than the source is rarely a translation of it.
const GROSS_CELLS: usize = 80;

/// The ways in which notes to translators state a limit.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let named = r"(?:char(?:acter)?s?[ _-]?limit|max(?:imum)?\.?[ _-]?(?:length|len|width|char(?:acter)?s))(?: is| of)?[\s:=]*([0-9]+)";
    let before = r"(?:max(?:imum)?\.?(?: of)?|limit(?:ed)?(?: to| of| is)?|at most|up to|no (?:more|longer) than)[\s:=]*([0-9]+)[ -]?char";
    let after = r"([0-9]+)[ -]?char(?:acter)?s?\.? (?:max|limit|or (?:less|fewer))";
    Regex::new(&format!("(?i-u){named}|{before}|{after}")).expect("the pattern is valid")
});

pub fn look(work: &Work, def: &LensDef, report: &mut Report) {
    let mut limited = def.max.is_some();
    for (index, document) in documents(work) {
        for (segment, about) in document.segments.iter().enumerate() {
            let at = Position {
                document: index,
                segment,
            };
            let (text, source) = (work.text(at), work.source_text(at).unwrap_or_default());
            if text.is_empty() || matches!(about.kind, Kind::Meta | Kind::Hunk | Kind::Removed) {
                continue;
            }
            let limit = document
                .max_length(segment)
                .or_else(|| stated_limit(work, at))
                .or(def.max);
            limited |= limit.is_some();
            let fault = limit.and_then(|limit| over_limit(text, limit));
            if let Some(fault) = fault.or_else(|| against_source(text, source, def.ratio)) {
                report.add(at, fault);
            }
        }
    }
    if !limited {
        report.doubt_unpaired();
    }
}

fn stated_limit(work: &Work, at: Position) -> Option<usize> {
    let note = work.documents[at.document]
        .note(at.segment)
        .filter(|note| note.bytes().any(|byte| byte.is_ascii_digit()))?;
    let limit = STATED
        .captures(note)?
        .iter()
        .skip(1)
        .flatten()
        .next()?
        .as_str()
        .parse()
        .ok()?;
    // A note such as "says that a name has at most 8 characters" describes the string, and its source shows that.
    Some(limit).filter(|&limit| {
        work.source_text(at)
            .is_none_or(|source| width(source) <= limit || !source.contains(&limit.to_string()))
    })
}

fn width(text: &str) -> usize {
    Message::parse(text, Dialect::default()).width()
}

fn over_limit(text: &str, limit: usize) -> Option<Fault> {
    let cells = (text.len() > limit)
        .then(|| width(text))
        .filter(|&cells| cells > limit)?;
    Some(Fault::new(
        Severity::High,
        format!("{cells} wide, and the limit is {limit}"),
    ))
}

fn against_source(text: &str, source: &str, ratio: Option<f64>) -> Option<Fault> {
    // No text is wider in cells than it is long in bytes.
    if source.is_empty() || ratio.is_none() && text.len().max(source.len()) <= SLACK_CELLS {
        return None;
    }
    let original = Message::parse(source, Dialect::default());
    let (cells, before) = (width(text), original.width());
    let times = cells as f64 / before.max(1) as f64;
    let filled = if original.has_placeholders() {
        FILLED_CELLS
    } else {
        0
    };
    let stands_out = before > 0 && (cells + filled) as f64 >= RATIO * (before + filled) as f64;
    let severity = match ratio {
        Some(ratio) if times > ratio && before > 0 => Severity::Medium,
        _ if cells.abs_diff(before) >= GROSS_CELLS && !(0.2..=5.0).contains(&times) => {
            Severity::Medium
        }
        None if stands_out && cells >= before + SLACK_CELLS => Severity::Low,
        _ => return None,
    };
    let digits = if times < 1.0 { 2 } else { 1 };
    Some(Fault::new(
        severity,
        format!("{times:.digits$}× the source: {cells} wide against {before}"),
    ))
}
