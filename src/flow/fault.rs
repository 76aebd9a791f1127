//! What is wrong with a service file, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Service;
use crate::printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Stable, for programs.
    pub code: &'static str,
    pub says: String,
    pub fix: String,
    /// Bytes of the file.
    pub span: Range<usize>,
    /// The service runs all the same.
    pub is_warning: bool,
}

/// A file, and all that `check` has to say of it.
#[derive(Debug)]
pub struct Checked {
    /// Absent unless every fault is a warning.
    pub service: Option<Service>,
    pub faults: Vec<Fault>,
}

impl Fault {
    /// As a compiler would show it, with the lines at fault. It is safe to print.
    pub fn render(&self, path: &str, text: &str) -> String {
        let level = if self.is_warning {
            Level::WARNING
        } else {
            Level::ERROR
        };
        let place = Snippet::source(text)
            .path(path)
            .annotation(AnnotationKind::Primary.span(self.span.clone()));
        let report = level
            .primary_title(&self.says)
            .id(self.code)
            .element(place)
            .element(Level::HELP.message(&self.fix));
        printable::block(&Renderer::plain().render(&[report])).into_owned()
    }
}

/// The one of `known` that `word` is most likely a slip for.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |other: &str| strsim::osa_distance(&word.to_lowercase(), &other.to_lowercase());
    known
        .into_iter()
        .min_by_key(|other| distance(other))
        .filter(|other| distance(other) <= (word.len() / 3).clamp(1, 2))
}
