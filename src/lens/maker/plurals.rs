//! Tells a model which plural forms a language has, and which numbers each is for.

use std::collections::BTreeMap;

use serde_json::Value;

use super::icu::{COMMON_NUMBERS, Cases};
use super::rewrite::NewTexts;
use crate::work::{Document, Formula, PluralRules};

/// Enough to show that Russian's `one` is for 21 too, and its `few` for 22.
const MOST_EXAMPLES: usize = 7;

/// What to say of each text that lacks plural cases, by the index of its segment.
pub type Lacking = BTreeMap<usize, String>;

/// The plural forms of the language that one file is translated into.
pub struct Plurals<'a> {
    language: &'a str,
    document: &'a Document,
    /// It is for forms that are numbered.
    formula: Option<Formula>,
    cases: Cases,
}

impl<'a> Plurals<'a> {
    /// Gives `None` if there is no language, or its rules are not known.
    pub fn new(language: Option<&'a str>, document: &'a Document) -> Option<Self> {
        let language = language?;
        let cardinal = PluralRules::cardinal(language)?;
        let stated = document.plural_formula.as_deref().and_then(Formula::parse);
        Some(Self {
            language,
            document,
            formula: stated.or_else(|| Formula::usual(&cardinal)),
            cases: Cases {
                cardinal,
                ordinal: PluralRules::ordinal(language)?,
                dialect: document.format().placeholders(),
            },
        })
    }

    /// Adds `plural` to what a model is sent for a segment, and gives an ICU source the language's cases.
    pub fn explain(&self, segment: usize, sent: &mut Value) {
        let Some(fields) = sent.as_object_mut() else {
            return;
        };
        let mut lines = Vec::from_iter(self.about_row(segment));
        if let Some(Value::String(source)) = fields.get("source").cloned() {
            for rules in self.cases.rules_in(&source) {
                let forms = rules.forms().into_iter();
                lines.extend(forms.map(|form| about_form(rules, form)));
            }
            let adapted = self.cases.adapted(&source);
            for field in ["source", "text"] {
                if fields[field] == source {
                    fields[field] = adapted.as_str().into();
                }
            }
        }
        if !lines.is_empty() {
            fields.insert("plural".into(), lines.join("; ").into());
        }
    }

    pub fn lacking(&self, texts: &NewTexts) -> Lacking {
        let mut lacking = Lacking::new();
        for (&segment, text) in texts {
            let cases = self.cases.lacking(text).join(", ");
            if !cases.is_empty() {
                lacking.insert(segment, format!("it lacks the plural cases {cases}"));
            }
        }
        lacking
    }

    fn about_row(&self, segment: usize) -> Option<String> {
        let form = self.document.plural(segment)?;
        if let Ok(index) = form.parse::<usize>() {
            let forms = &self.formula.as_ref()?.forms;
            return Some(examples(form, |number| {
                forms.get(number as usize) == Some(&index)
            }));
        }
        let group = self.document.plural_group(segment)?;
        let rules = PluralRules::of_message(group, self.language)?;
        rules
            .forms()
            .contains(&form)
            .then(|| about_form(&rules, form))
    }
}

fn about_form(rules: &PluralRules, form: &str) -> String {
    examples(form, |number| rules.form_of(number) == form)
}

/// Such as "one is for 1, 21, 31".
fn examples(form: &str, is_for: impl Fn(u64) -> bool) -> String {
    let numbers = COMMON_NUMBERS
        .chain([1_000_000])
        .filter(|&number| is_for(number));
    let numbers: Vec<_> = numbers
        .take(MOST_EXAMPLES)
        .map(|number| number.to_string())
        .collect();
    match numbers.len() {
        0 => format!("{form} is for fractions, such as 1.5"),
        MOST_EXAMPLES => format!("{form} is for {} and more", numbers.join(", ")),
        _ => format!("{form} is for {}", numbers.join(", ")),
    }
}
