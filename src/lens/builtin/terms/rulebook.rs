//! The glossaries' rules for one language, and what they find wrong in a segment.

use std::collections::HashMap;
use std::ops::Range;

use super::phrases::{Finder, is_inflected_in, lower};
use crate::lens::builtin::glossary::TermRule;
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity;

pub struct Rulebook<'a> {
    rules: Vec<TermRule<'a>>,
    terms: Finder,
    forbidden: Finder,
}

impl<'a> Rulebook<'a> {
    pub fn new(rows: impl Iterator<Item = TermRule<'a>>) -> Self {
        let rules = merge_repeats(rows);
        let terms = Finder::new(rules.iter().map(|rule| rule.term).enumerate());
        let forbidden = rules
            .iter()
            .enumerate()
            .flat_map(|(index, rule)| rule.forbidden.iter().map(move |&word| (index, word)));
        let forbidden = Finder::new(forbidden);
        Self {
            rules,
            terms,
            forbidden,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Whether any rule depends on what the source says.
    pub fn needs_source(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn faults(&self, text: &str, source: &str) -> Vec<Fault> {
        let mut in_source = self.terms.find(source);
        if in_source.is_empty() && self.forbidden.is_empty() {
            return Vec::new();
        }
        in_source.sort_by_key(|term| term.rule);
        in_source.dedup_by_key(|term| term.rule);
        let lower_text = lower(text);
        let forbidden_words = self.forbidden.find(text);

        let mut faults = Vec::new();
        for word in &forbidden_words {
            let rule = &self.rules[word.rule];
            // A word that is forbidden for one term may be right for another.
            let applies = rule.term.is_empty()
                || source.is_empty()
                || in_source.iter().any(|term| term.rule == word.rule);
            if applies && !is_within_approved(rule, &lower_text, &word.range) {
                faults.push(forbidden_fault(rule, text, word.range.clone()));
            }
        }
        for term in in_source {
            let approved = &self.rules[term.rule].approved;
            let is_used = approved.is_empty()
                || approved
                    .iter()
                    .any(|word| is_inflected_in(&lower_text, &lower(word)));
            let is_reported = forbidden_words.iter().any(|word| word.rule == term.rule);
            if !is_used && !is_reported {
                faults.push(self.unused_fault(term.rule, text));
            }
        }
        faults
    }

    /// The fault for a text that lacks the approved words of the rule at `index`.
    fn unused_fault(&self, index: usize, text: &str) -> Fault {
        let rule = &self.rules[index];
        let says = format!(
            "the glossary has {} for \"{}\"",
            approved_list(rule),
            rule.term
        );
        let fault = Fault::new(Severity::Medium, says);
        match self
            .terms
            .find(text)
            .into_iter()
            .find(|term| term.rule == index)
        {
            Some(untranslated) => fault.on(untranslated.range).suggesting(only_approved(rule)),
            None => fault,
        }
    }
}

/// A term that is listed twice has the translations of both rows.
fn merge_repeats<'a>(rows: impl Iterator<Item = TermRule<'a>>) -> Vec<TermRule<'a>> {
    let mut rules: Vec<TermRule> = Vec::new();
    let mut index_of_term = HashMap::new();
    for row in rows {
        let index = *index_of_term.entry(lower(row.term)).or_insert(rules.len());
        match rules.get_mut(index) {
            Some(rule) if !row.term.is_empty() => {
                rule.approved.extend(row.approved);
                rule.forbidden.extend(row.forbidden);
            }
            _ => rules.push(row),
        }
    }
    rules
}

/// Whether the forbidden word at `range` is only part of an approved phrase.
fn is_within_approved(rule: &TermRule, lower_text: &str, range: &Range<usize>) -> bool {
    rule.approved
        .iter()
        .map(|phrase| lower(phrase))
        .any(|phrase| {
            let earliest = lower_text.floor_char_boundary(range.end.saturating_sub(phrase.len()));
            lower_text[earliest..]
                .find(&phrase)
                .is_some_and(|at| earliest + at <= range.start)
        })
}

fn forbidden_fault(rule: &TermRule, text: &str, range: Range<usize>) -> Fault {
    let mut says = format!("the glossary forbids \"{}\"", &text[range.clone()]);
    if !rule.approved.is_empty() {
        says += &format!("; use {}", approved_list(rule));
    }
    Fault::new(Severity::High, says)
        .on(range)
        .suggesting(only_approved(rule))
}

fn approved_list(rule: &TermRule) -> String {
    format!("\"{}\"", rule.approved.join("\" or \""))
}

fn only_approved(rule: &TermRule) -> Option<String> {
    match rule.approved[..] {
        [only] => Some(only.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str, source: &str) -> Vec<String> {
        let rows = [
            TermRule {
                term: "cart",
                approved: vec!["Warenkorb"],
                forbidden: vec!["Wagen"],
            },
            TermRule {
                term: "Cart",
                approved: vec!["voller Wagen"],
                forbidden: vec![],
            },
        ];
        let faults = Rulebook::new(rows.into_iter()).faults(text, source);
        faults.into_iter().map(|fault| fault.says).collect()
    }

    #[test]
    fn a_forbidden_word_is_one_fault_and_only_for_its_own_term() {
        assert_eq!(
            said("Ihr Wagen", "Your cart"),
            ["the glossary forbids \"Wagen\"; use \"Warenkorb\" or \"voller Wagen\""]
        );
        assert!(said("Ihr Wagen", "Your car").is_empty());
        assert!(said("Ihr voller Wagen", "Your cart").is_empty());
    }
}
