//! `length`: a segment's width in display cells, against a stated limit or against its source.

use std::sync::LazyLock;

use regex::Regex;

use super::declaration::{BuiltIn, Compared};
use super::message::{self, Context};
use super::notes::{Fault, Notes};
use super::select::{has_strings_with_source, is_content, work_documents};
use crate::flow::LensDef;
use crate::packet::Severity;
use crate::work::{Position, Work};

pub const LENS: BuiltIn = BuiltIn {
    name: "length",
    aliases: &[],
    revision: 1,
    suits: has_strings_with_source,
    check,
};

/// With no ratio set, a string stands out when it is this many times as wide as its source.
const DEFAULT_RATIO: f64 = 3.0;
/// It must also be this much wider. Short labels grow most in translation, so a ratio alone would
/// fault "OK" in half of the world's languages.
const SLACK_CELLS: usize = 20;
/// What placeholders are taken to print, so that a string made mostly of them is not a short one.
const FILLED_CELLS: usize = 10;
/// A text that is this much wider or narrower than its source is rarely a translation of it.
const GROSS_CELLS: usize = 80;

/// The ways in which notes to translators state a limit. Each captures the number.
static STATED_LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    let named = r"(?:char(?:acter)?s?[ _-]?limit|max(?:imum)?\.?[ _-]?(?:length|len|width|char(?:acter)?s))(?: is| of)?[\s:=]*([0-9]+)";
    let before = r"(?:max(?:imum)?\.?(?: of)?|limit(?:ed)?(?: to| of| is)?|at most|up to|no (?:more|longer) than)[\s:=]*([0-9]+)[ -]?char";
    let after = r"([0-9]+)[ -]?char(?:acter)?s?\.? (?:max|limit|or (?:less|fewer))";
    Regex::new(&format!("(?i-u){named}|{before}|{after}")).expect("the pattern is valid")
});

fn check<'a>(work: &'a Work, options: &LensDef, notes: &mut Notes) -> Vec<Compared<'a>> {
    let mut any_limit = options.max.is_some();
    for (index, document) in work_documents(work) {
        for (segment, about) in document.segments.iter().enumerate() {
            let at = Position {
                document: index,
                segment,
            };
            let text = work.text(at);
            if text.is_empty() || !is_content(about.kind) {
                continue;
            }
            let source = work.source_text(at).unwrap_or_default();
            let limit = document
                .max_length(segment)
                .or_else(|| limit_in_note(document.note(segment)?, source))
                .or(options.max);
            any_limit |= limit.is_some();
            let fault = limit
                .and_then(|limit| against_limit(text, limit))
                .or_else(|| against_source(text, source, options.ratio));
            if let Some(fault) = fault {
                notes.add(at, fault);
            }
        }
    }
    // With a limit, the lens has something to check even where there is no source.
    if !any_limit {
        notes.doubt_unpaired();
    }
    // Any words at all may have the right length.
    Vec::new()
}

fn limit_in_note(note: &str, source: &str) -> Option<usize> {
    if !note.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let number = STATED_LIMIT
        .captures(note)?
        .iter()
        .skip(1)
        .flatten()
        .next()?;
    let limit: usize = number.as_str().parse().ok()?;
    // A note such as "says that a name has at most 8 characters" describes the string. The source
    // gives that away: it holds the number, and is itself over the limit.
    let describes_string = width(source) > limit && source.contains(&limit.to_string());
    (!describes_string).then_some(limit)
}

fn width(text: &str) -> usize {
    message::parse(text, Context::default()).width()
}

fn against_limit(text: &str, limit: usize) -> Option<Fault> {
    // No text is wider in cells than it is long in bytes, so a short one need not be parsed.
    if text.len() <= limit {
        return None;
    }
    let cells = width(text);
    if cells <= limit {
        return None;
    }
    Some(Fault::new(
        Severity::High,
        format!("{cells} wide, and the limit is {limit}"),
    ))
}

fn against_source(text: &str, source: &str, ratio: Option<f64>) -> Option<Fault> {
    let both_short = text.len().max(source.len()) <= SLACK_CELLS;
    if source.is_empty() || (both_short && ratio.is_none()) {
        return None;
    }
    let source = message::parse(source, Context::default());
    let source_cells = source.width();
    let cells = width(text);
    let times = cells as f64 / source_cells.max(1) as f64;

    let over_set_ratio = source_cells > 0 && ratio.is_some_and(|ratio| times > ratio);
    let grossly_apart =
        cells.abs_diff(source_cells) >= GROSS_CELLS && !(0.2..=5.0).contains(&times);
    let filled = if source.has_placeholders() {
        FILLED_CELLS
    } else {
        0
    };
    let stands_out = source_cells > 0
        && (cells + filled) as f64 >= DEFAULT_RATIO * (source_cells + filled) as f64
        && cells >= source_cells + SLACK_CELLS;
    let severity = if over_set_ratio || grossly_apart {
        Severity::Medium
    } else if stands_out && ratio.is_none() {
        Severity::Low
    } else {
        return None;
    };
    let digits = if times < 1.0 { 2 } else { 1 };
    let says = format!("{times:.digits$}× the source: {cells} wide against {source_cells}");
    Some(Fault::new(severity, says))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_states_a_limit_unless_it_describes_the_string() {
        assert_eq!(limit_in_note("CHAR LIMIT=12", "Save"), Some(12));
        assert_eq!(limit_in_note("20 characters or fewer", "Save"), Some(20));
        assert_eq!(limit_in_note("Shown on step 2", "Save"), None);
        assert_eq!(
            limit_in_note("at most 8 characters", "A name has at most 8 characters"),
            None
        );
    }

    #[test]
    fn a_limit_counts_cells_and_leaves_out_placeholders() {
        assert!(against_limit("Größe {name}", 6).is_none());
        assert_eq!(
            against_limit("保存する", 6).unwrap().says,
            "8 wide, and the limit is 6"
        );
    }

    #[test]
    fn a_short_label_may_grow_unless_a_ratio_is_set() {
        assert!(against_source("Einverstanden", "OK", None).is_none());
        let fault = against_source("Einverstanden", "OK", Some(2.0)).unwrap();
        assert_eq!(fault.says, "6.5× the source: 13 wide against 2");
    }
}
