//! Turns the differences between a translation and its source into faults.
//!
//! One slip often shows in three ways: a token is missing, another is new, and a mark is left over.
//! Each missing token therefore claims the new tokens and flaws that explain it, and only those
//! that nothing claims are reported by themselves.

use std::ops::Range;

use super::known::{Identity, Known, MOST_EXAMINED};
use super::missing::{self, Missing};
use super::{choices, directives, mangled};
use crate::lens::builtin::message::{Family, Flaw, Message, Token};
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{self, High, Low, Medium};

/// How alike two names must be, from 0 to 1, for one to be taken as a renaming of the other.
const ALIKE: f64 = 0.6;

/// `general` is given if the string is an exact plural form. It is the source of the `other` form.
pub fn faults(source: &Message, text: &Message, general: Option<&Message>) -> Vec<Fault> {
    let known = Known::new(source, general);
    let mut faults = choices::unknown_variables(source, text, &known);
    faults.extend(choices::unknown_cases(source, text));

    let mut missing = missing::find(source, text, general);
    let retyped = directives::retyped(source, text, &known);
    // A directive of the wrong kind stands in the place of the right one, unless there are too few.
    if retyped.iter().any(|fault| fault.severity == High)
        && text.tokens.len() >= source.tokens.len()
    {
        missing.retain(|lost| lost.token.family != Family::Printf);
    }
    faults.extend(retyped);

    let is_new = |token: &&Token| {
        !matches!(token.family, Family::Hash | Family::Date) && !known.has(Identity::of(token))
    };
    let flaws = text.flaws.iter().filter(|flaw| matters(flaw, source, text));
    let mut variables = text
        .choices
        .iter()
        .map(|choice| text.written(&choice.variable));
    let mut comparison = Comparison {
        source,
        text,
        added: text
            .tokens
            .iter()
            .filter(is_new)
            .take(MOST_EXAMINED)
            .collect(),
        flaws: flaws.take(MOST_EXAMINED).collect(),
        only_one_missing: missing.len() == 1,
        variable_renamed: variables.any(|variable| !known.has(Identity::variable(variable))),
        faults,
    };
    for lost in &missing {
        comparison.explain(lost);
    }
    comparison.finish()
}

struct Comparison<'a> {
    source: &'a Message<'a>,
    text: &'a Message<'a>,
    /// The translation's new tokens that no missing token has claimed.
    added: Vec<&'a Token<'a>>,
    /// The translation's flaws that no missing token has claimed.
    flaws: Vec<&'a Flaw>,
    only_one_missing: bool,
    /// A choice has a variable that the source lacks, which has been reported.
    variable_renamed: bool,
    faults: Vec<Fault>,
}

impl<'a> Comparison<'a> {
    /// Reports what became of a token of the source.
    fn explain(&mut self, missing: &Missing) {
        let lost = missing.token;
        let written = self.source.written(&lost.range);
        if missing.case.is_none()
            && let Some(range) = mangled::find(self.text.text, written)
        {
            self.report_mangled(written, range);
        } else if let Some(successor) = self.successor_of(lost) {
            self.report_renamed(lost, successor);
        } else if let Some(remains) = self.remains_of(written) {
            self.report_broken(lost, remains);
        } else if lost.family != Family::Hash || !self.variable_renamed {
            let case = missing
                .case
                .map(|case| format!(" from the \"{case}\" case"))
                .unwrap_or_default();
            let says = format!("{} is missing{case}", self.describe(lost));
            self.faults.push(Fault::new(weight(lost), says));
        }
    }

    /// The new token that `lost` was most likely renamed to.
    fn successor_of(&self, lost: &Token) -> Option<&'a Token<'a>> {
        let is_alike = |token: &Token| {
            strsim::normalized_levenshtein(&token.name.to_lowercase(), &lost.name.to_lowercase())
                >= ALIKE
        };
        let mut candidates = self
            .added
            .iter()
            .copied()
            .filter(|token| token.is_tag() == lost.is_tag());
        candidates.find(|token| self.only_one_missing || is_alike(token))
    }

    /// The index of a stray mark that starts as the lost token did.
    fn remains_of(&self, written: &str) -> Option<usize> {
        self.flaws.iter().position(|flaw| {
            flaw.stray && self.text.written(&flaw.range).get(..1) == written.get(..1)
        })
    }

    fn report_mangled(&mut self, written: &str, range: Range<usize>) {
        let is_apart = |other: &Range<usize>| other.end <= range.start || range.end <= other.start;
        self.flaws.retain(|flaw| is_apart(&flaw.range));
        self.added.retain(|token| is_apart(&token.range));
        self.faults
            .push(became(written, self.text, range).suggesting(Some(written.into())));
    }

    fn report_renamed(&mut self, lost: &Token, successor: &Token) {
        let text = self.text;
        let written = self.source.written(&lost.range);
        // A tag is renamed at both of its ends, so no one replacement mends it.
        let is_one_piece = !lost.is_tag() || written.ends_with("/>");
        let fix = is_one_piece.then(|| written.to_owned());
        for token in self
            .added
            .extract_if(.., |token| Identity::of(token) == Identity::of(successor))
        {
            // In `{{name}`, the brace that is left over is part of the same mistake.
            let is_leftover_brace = |flaw: &mut &Flaw| {
                let touches =
                    flaw.range.end == token.range.start || flaw.range.start == token.range.end;
                touches && matches!(text.written(&flaw.range), "{" | "}")
            };
            let mut range = token.range.clone();
            for brace in self.flaws.extract_if(.., is_leftover_brace) {
                range.start = range.start.min(brace.range.start);
                range.end = range.end.max(brace.range.end);
            }
            self.faults
                .push(became(written, text, range).suggesting(fix.clone()));
        }
    }

    fn report_broken(&mut self, lost: &Token, remains: usize) {
        let range = self.flaws.remove(remains).range.clone();
        // Only a whole pair of braces can be replaced without leaving some of the mistake behind.
        let replaceable = range.len() > 1 && self.only_one_missing && lost.family == Family::Brace;
        let fix = replaceable.then(|| self.source.written(&lost.range).to_owned());
        let says = format!("{} is broken", self.describe(lost));
        self.faults
            .push(Fault::new(High, says).on(range).suggesting(fix));
    }

    /// How a finding names a token of the source.
    fn describe(&self, token: &Token) -> String {
        if token.family == Family::Hash {
            format!("the number (# or {{{}}})", token.name)
        } else {
            self.source.written(&token.range).into()
        }
    }

    /// Reports what is still unclaimed.
    fn finish(mut self) -> Vec<Fault> {
        for token in self.added {
            let says = format!("{} is not in the source", self.text.written(&token.range));
            self.faults
                .push(Fault::new(weight(token), says).on(token.range.clone()));
        }
        for flaw in self.flaws {
            let fault = Fault::new(High, flaw.says.clone()).on(flaw.range.clone());
            self.faults.push(fault.suggesting(flaw.fix.clone()));
        }
        self.faults
    }
}

fn became(was: &str, text: &Message, range: Range<usize>) -> Fault {
    Fault::new(High, format!("{was} became {}", text.written(&range))).on(range)
}

/// A line break is the translator's to move, and lost emphasis breaks nothing.
fn weight(token: &Token) -> Severity {
    match (token.family, &*token.name) {
        (Family::Tag, "br" | "wbr") => Low,
        (Family::Tag, "b" | "i" | "u" | "em" | "strong") | (Family::Nested, _) => Medium,
        _ => High,
    }
}

/// The syntax that a flaw breaks.
#[derive(PartialEq)]
enum Broken {
    Printf,
    Markup,
    Braces,
}

impl Broken {
    fn by(flaw: &Flaw, message: &Message) -> Self {
        match message.written(&flaw.range).bytes().next() {
            Some(b'%') => Self::Printf,
            Some(b'<') => Self::Markup,
            _ => Self::Braces,
        }
    }
}

/// A flaw is a fault only if the string is in the syntax that it breaks, and the source has no such flaw.
fn matters(flaw: &Flaw, source: &Message, text: &Message) -> bool {
    let broken = Broken::by(flaw, text);
    let is_in_that_syntax = match broken {
        Broken::Printf => source.uses(Family::Printf),
        Broken::Markup => true,
        Broken::Braces => {
            !flaw.stray
                || !source.choices.is_empty()
                || source.uses(Family::Brace)
                || source.uses(Family::Mustache)
        }
    };
    is_in_that_syntax
        && source
            .flaws
            .iter()
            .all(|own| Broken::by(own, source) != broken)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lens::builtin::message::{Context, parse};

    fn said(source: &str, text: &str) -> Vec<String> {
        let source = parse(source, Context::default());
        let text = parse(
            text,
            Context {
                source: Some(&source),
                ..Context::default()
            },
        );
        faults(&source, &text, None)
            .into_iter()
            .map(|fault| fault.says)
            .collect()
    }

    #[test]
    fn one_slip_is_one_fault() {
        assert_eq!(said("Hi {name}", "Hallo {Nom}"), ["{name} became {Nom}"]);
        assert_eq!(
            said("Hi {{name}}", "Hallo {{name}"),
            ["{{name}} became {{name}"]
        );
        assert_eq!(said("Hi {name}", "Hallo {name"), ["{name} is broken"]);
        assert_eq!(said("%s of %s", "％s von %s"), ["%s became ％s"]);
    }

    #[test]
    fn directives_may_be_reordered_only_with_positions() {
        assert!(said("%s has %d", "%2$d hat %1$s").is_empty());
        assert_eq!(
            said("%s has %d", "%d hat %s"),
            ["%s %d became %d %s: with no positions, the values go to the wrong places"]
        );
    }

    #[test]
    fn only_an_exact_case_may_spell_its_number_out() {
        let source = "{n, plural, one {# file} other {# files}}";
        assert!(said(source, "{n, plural, one {eine} other {#}}").is_empty());
        assert_eq!(
            said(source, "{n, plural, few {kilka} other {#}}"),
            ["the number (# or {n}) is missing from the \"few\" case"]
        );
    }
}
