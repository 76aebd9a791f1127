//! ICU variables and case names that were translated, and so never match what the program gives.

use super::known::{Identity, Known, MOST_EXAMINED};
use crate::lens::builtin::message::Message;
use crate::lens::builtin::notes::Fault;
use crate::packet::Severity::{High, Low};
use crate::work::PLURAL_FORMS;

pub fn unknown_variables(source: &Message, text: &Message, known: &Known) -> Vec<Fault> {
    let mut faults = Vec::new();
    for choice in text.choices.iter().take(MOST_EXAMINED) {
        let variable = text.written(&choice.variable);
        if known.has(Identity::variable(variable)) {
            continue;
        }
        let in_source = source
            .choices
            .iter()
            .map(|choice| source.written(&choice.variable));
        let fault = Fault::new(High, format!("the source has no variable {variable}"));
        faults.push(
            fault
                .on(choice.variable.clone())
                .suggesting(the_only(in_source.collect())),
        );
    }
    faults
}

pub fn unknown_cases(source: &Message, text: &Message) -> Vec<Fault> {
    let mut faults = Vec::new();
    for branch in text.branches.iter().take(MOST_EXAMINED) {
        let plural = text.choices[branch.choice].plural;
        let variable = text.variable_of(branch);
        let key = text.written(&branch.key);
        let mut wanted = keys_of(source, variable);
        let is_valid = if plural {
            is_plural_key(key)
        } else {
            wanted.is_empty() || key == "other" || wanted.contains(&key)
        };
        if is_valid {
            continue;
        }
        let used = keys_of(text, variable);
        wanted.retain(|key| !used.contains(key));
        // Beside all of the source's cases, a language may need one more, such as a neuter.
        let severity = if plural || !wanted.is_empty() {
            High
        } else {
            Low
        };
        let says = format!("the case \"{key}\" is not one that the program asks for");
        faults.push(
            Fault::new(severity, says)
                .on(branch.key.clone())
                .suggesting(the_only(wanted)),
        );
    }
    faults
}

fn is_plural_key(key: &str) -> bool {
    match key.strip_prefix('=') {
        Some(number) => number.parse::<f64>().is_ok(),
        None => PLURAL_FORMS.contains(&key),
    }
}

/// The keys of all the branches that `variable` chooses between.
fn keys_of<'a>(message: &Message<'a>, variable: &str) -> Vec<&'a str> {
    let branches = message
        .branches
        .iter()
        .filter(|branch| message.variable_of(branch) == variable);
    branches
        .map(|branch| message.written(&branch.key))
        .collect()
}

/// The name, if `names` are all the same one.
fn the_only(names: Vec<&str>) -> Option<String> {
    let (first, rest) = names.split_first()?;
    rest.iter()
        .all(|name| name == first)
        .then(|| first.to_string())
}
