//! What is wrong with a service file, and where.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::printable;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// A stable name for the kind of fault, for programs.
    pub code: &'static str,
    /// What is wrong.
    pub says: String,
    /// What to do about it.
    pub fix: String,
    /// The bytes of the file that are at fault.
    pub span: Range<usize>,
    /// The service runs all the same.
    pub is_warning: bool,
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

/// A fault in one table of the file, whose place in the text has yet to be found.
#[derive(Debug)]
pub(super) struct Complaint {
    /// The key at fault, or none if it is the whole table.
    pub key: Option<&'static str>,
    code: &'static str,
    says: String,
    fix: String,
    is_warning: bool,
}

impl Complaint {
    /// An error in the whole table.
    pub fn new(code: &'static str, says: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            key: None,
            code,
            says: says.into(),
            fix: fix.into(),
            is_warning: false,
        }
    }

    /// An error, unless `value` is absent, or is from 0 to `most`.
    pub fn unless_in_range(
        key: &'static str,
        value: Option<f64>,
        most: Option<f64>,
    ) -> Option<Self> {
        let value = value?;
        if (0.0..=most.unwrap_or(f64::MAX)).contains(&value) {
            return None;
        }
        let fix = match most {
            Some(most) => format!("use a number from 0 to {most}"),
            None => "use 0 or more".into(),
        };
        Some(Self::new("out_of_range", format!("{value} is out of range"), fix).at(key))
    }

    pub fn at(mut self, key: &'static str) -> Self {
        self.key = Some(key);
        self
    }

    pub fn into_warning(mut self) -> Self {
        self.is_warning = true;
        self
    }

    pub fn into_fault(self, span: Range<usize>) -> Fault {
        Fault {
            code: self.code,
            says: self.says,
            fix: self.fix,
            span,
            is_warning: self.is_warning,
        }
    }
}
