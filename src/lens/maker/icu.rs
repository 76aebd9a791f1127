//! Gives the plural choices inside an ICU message the cases that a language needs.

use std::ops::Range;

use crate::lens::builtin::message::{Branch, Choice, Context, Message, parse};
use crate::work::{PLURAL_FORMS, PlaceholderDialect, PluralRules};

/// Choices that nest multiply, so a message that has grown to this is left as it is.
const LONGEST_BYTES: usize = 16 * 1024;
/// The forms that only larger numbers take, such as French's for millions, may fall back on `other`.
pub const COMMON_NUMBERS: Range<u64> = 0..201;

pub struct Cases {
    pub cardinal: PluralRules,
    pub ordinal: PluralRules,
    pub dialect: PlaceholderDialect,
}

impl Cases {
    /// The text with a copy of `other` for each case that it lacks, and without those that are never taken.
    pub fn adapted(&self, text: &str) -> String {
        let mut text = text.to_owned();
        while text.len() <= LONGEST_BYTES
            && let Some((range, new)) = self.next_change(&text)
        {
            text.replace_range(range, &new);
        }
        text
    }

    /// The cases that common numbers take and the text lacks.
    pub fn lacking(&self, text: &str) -> Vec<&'static str> {
        let message = read(text);
        let mut lacking = Vec::new();
        for (rules, branches) in self.plural_choices(&message) {
            let is_common = |form: &&str| {
                COMMON_NUMBERS
                    .into_iter()
                    .any(|n| rules.form_of(n) == *form)
            };
            let absent = self.absent(&message, rules, &branches);
            lacking.extend(absent.into_iter().filter(is_common));
        }
        lacking
    }

    /// The forms that the text's plural choices should have. It is empty if there are none.
    pub fn rules_in(&self, text: &str) -> Vec<&PluralRules> {
        let message = read(text);
        let choices = self.plural_choices(&message);
        choices.into_iter().map(|(rules, _)| rules).collect()
    }

    /// The last choice is changed first, so that a copy of a case holds choices that are complete.
    fn next_change(&self, text: &str) -> Option<(Range<usize>, String)> {
        let message = read(text);
        let key = |branch: &Branch| message.written(&branch.key);
        for (rules, branches) in self.plural_choices(&message).into_iter().rev() {
            let Some(other) = branches.iter().find(|branch| key(branch) == "other") else {
                continue;
            };
            // Flutter takes `=1` for all of `one`, so where that has 21 too, its name should say so.
            if self.dialect == PlaceholderDialect::Flutter
                && COMMON_NUMBERS
                    .into_iter()
                    .any(|n| n > 1 && rules.form_of(n) == "one")
                && branches.iter().all(|branch| key(branch) != "one")
                && let Some(exact) = branches.iter().find(|branch| key(branch) == "=1")
            {
                return Some((exact.key.clone(), "one".into()));
            }
            if let Some(form) = self.absent(&message, rules, &branches).first() {
                let at = other.key.start;
                let body = message.written(&other.body);
                return Some((at..at, format!("{form} {{{body}}} ")));
            }
            // Many libraries take `zero` for 0 in any language.
            let is_unused = |key| PLURAL_FORMS[1..].contains(&key) && !rules.forms().contains(&key);
            if let Some(pair) = branches.windows(2).find(|pair| is_unused(key(pair[0]))) {
                return Some((pair[0].key.start..pair[1].key.start, String::new()));
            }
        }
        None
    }

    fn plural_choices<'m>(&self, message: &'m Message) -> Vec<(&PluralRules, Vec<&'m Branch>)> {
        let mut by_choice = vec![Vec::new(); message.choices.len()];
        for branch in &message.branches {
            by_choice[branch.choice].push(branch);
        }
        let choices = message.choices.iter().zip(by_choice);
        let plural = choices.filter(|(choice, _)| choice.plural);
        plural
            .map(|(choice, branches)| (self.rules_of(message, choice), branches))
            .collect()
    }

    fn rules_of(&self, message: &Message, choice: &Choice) -> &PluralRules {
        let after_variable = &message.text[choice.variable.end..];
        let keyword = after_variable.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if keyword.starts_with("selectordinal") {
            &self.ordinal
        } else {
            &self.cardinal
        }
    }

    /// The forms that no branch is for.
    fn absent(
        &self,
        message: &Message,
        rules: &PluralRules,
        branches: &[&Branch],
    ) -> Vec<&'static str> {
        let has = |key: &str| {
            branches
                .iter()
                .any(|branch| message.written(&branch.key) == key)
        };
        let is_spelled_out = |form: &str| {
            let mut numbers = COMMON_NUMBERS
                .filter(|&n| rules.form_of(n) == form)
                .peekable();
            numbers.peek().is_some() && numbers.all(|n| has(&format!("={n}")))
        };
        // Flutter reads `=0`, `=1` and `=2` as the names of the first three forms.
        let has_alias = |form: &str| {
            let number = PLURAL_FORMS[..3].iter().position(|name| *name == form);
            self.dialect == PlaceholderDialect::Flutter
                && number.is_some_and(|n| has(&format!("={n}")))
        };
        let mut forms = rules.forms();
        forms.retain(|form| !has(form) && !is_spelled_out(form) && !has_alias(form));
        forms
    }
}

pub fn has_plural_choice(text: &str) -> bool {
    read(text).choices.iter().any(|choice| choice.plural)
}

fn read(text: &str) -> Message<'_> {
    parse(text, Context::default())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(language: &str) -> Cases {
        Cases {
            cardinal: PluralRules::cardinal(language).unwrap(),
            ordinal: PluralRules::ordinal(language).unwrap(),
            dialect: PlaceholderDialect::Inferred,
        }
    }

    #[test]
    fn a_message_gains_and_loses_cases() {
        let files = "{n, plural, =0 {None} one {A file} other {# files}}";
        assert_eq!(
            cases("ru").adapted(files),
            "{n, plural, =0 {None} one {A file} few {# files} many {# files} other {# files}}"
        );
        assert_eq!(
            cases("ja").adapted(files),
            "{n, plural, =0 {None} other {# files}}"
        );
        let place = "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}";
        assert_eq!(
            cases("ru").adapted(place),
            "{n, selectordinal, other {#th}}"
        );
    }

    #[test]
    fn an_exact_case_stands_for_a_form_that_has_no_other_number() {
        let files = "{n, plural, =1 {A file} other {# files}}";
        assert_eq!(cases("de").adapted(files), files);
        assert_eq!(cases("ru").lacking(files), ["one", "few", "many"]);
        assert_eq!(cases("es").lacking(files), [""; 0]);
    }

    #[test]
    fn choices_within_choices_are_completed_and_cannot_grow_without_end() {
        let nest = |inner: String, _| format!("{{n, plural, other {{# {inner}}}}}");
        let arabic = cases("ar");
        assert!(
            arabic
                .lacking(&arabic.adapted(&(0..2).fold(String::new(), nest)))
                .is_empty()
        );
        assert!(arabic.adapted(&(0..15).fold(String::new(), nest)).len() <= 2 * LONGEST_BYTES);
    }
}
