//! What a result says, as a finding that has no place yet.

use serde_json::Value;

use super::log::{Run, index, list};
use super::rules::{Rule, Rules};
use crate::packet::{Finding, Severity};

pub fn finding(result: &Value, run: &Run, rules: &Rules) -> Finding {
    let rule = rules.find(result);
    let ids = [
        &result["ruleId"],
        &result["rule"]["id"],
        &rule.descriptor["id"],
    ];
    let lens = ids
        .into_iter()
        .find_map(Value::as_str)
        .unwrap_or(run.tool_name());
    let mut finding = Finding {
        lens: lens.into(),
        severity: severity(result, run, rule, lens),
        says: message(&result["message"], rule).unwrap_or_else(|| lens.into()),
        suppressed: is_suppressed(result),
        ..Finding::default()
    };
    if let Some(address) = rule.descriptor.get("helpUri") {
        finding.extra.insert("help".into(), address.clone());
    }
    finding
}

fn kind(result: &Value) -> &str {
    result["kind"].as_str().unwrap_or("fail")
}

fn severity(result: &Value, run: &Run, rule: Rule, id: &str) -> Severity {
    let level = match result["level"].as_str() {
        Some(level) => Some(level),
        None if matches!(kind(result), "fail" | "review" | "open") => {
            level_of_rule(result, run, rule, id)
        }
        None => Some("none"),
    };
    match level {
        Some("error") => Severity::High,
        Some("note" | "none") => Severity::Low,
        _ => Severity::Medium,
    }
}

/// The level that the result's invocation sets for its rule, or else the rule's default.
fn level_of_rule<'a>(result: &Value, run: &'a Run, rule: Rule<'a>, id: &str) -> Option<&'a str> {
    let invocation = &run.invocations[index(&result["provenance"]["invocationIndex"]).unwrap_or(0)];
    let is_for_rule = |setting: &&Value| {
        let reference = &setting["descriptor"];
        reference["id"] == id
            || index(&reference["index"])
                .is_some_and(|at| rule.component["rules"][at] == *rule.descriptor)
    };
    let setting = list(&invocation["ruleConfigurationOverrides"])
        .iter()
        .find(is_for_rule);
    let overridden = setting.and_then(|setting| setting["configuration"]["level"].as_str());
    overridden.or(rule.descriptor["defaultConfiguration"]["level"].as_str())
}

fn is_suppressed(result: &Value) -> bool {
    let is_accepted = |suppression: &Value| {
        suppression["status"]
            .as_str()
            .is_none_or(|status| status == "accepted")
    };
    list(&result["suppressions"]).iter().any(is_accepted)
        || matches!(kind(result), "pass" | "notApplicable")
        || result["baselineState"] == "absent"
}

/// The result's own words, or else those that its rule or its tool keeps for it.
fn message(message: &Value, rule: Rule) -> Option<String> {
    let id = message["id"].as_str().unwrap_or_default();
    let forms = [
        message,
        &rule.descriptor["messageStrings"][id],
        &rule.component["globalMessageStrings"][id],
        &rule.descriptor["shortDescription"],
    ];
    let template = forms
        .into_iter()
        .find_map(|form| form["text"].as_str().or(form["markdown"].as_str()))?;
    // Tools that give no arguments do not double their braces either.
    if message["arguments"].is_null() && message["text"].is_string() {
        return Some(template.into());
    }
    Some(fill_in(template, &message["arguments"]))
}

/// Replaces `{0}` with the first argument, and a doubled brace with a single one.
fn fill_in(template: &str, arguments: &Value) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some(at) = rest.find(['{', '}']) {
        filled += &rest[..at];
        let (brace, after) = rest[at..].split_at(1);
        let (digits, after_digits) =
            after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        if let Ok(number) = digits.parse::<usize>()
            && let Some(argument) = arguments[number].as_str()
            && let Some(after_placeholder) = after_digits.strip_prefix('}')
        {
            filled += argument;
            rest = after_placeholder;
        } else {
            filled += brace;
            rest = after.strip_prefix(brace).unwrap_or(after);
        }
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_fill_their_placeholders_and_nothing_else() {
        let arguments = serde_json::json!(["x", "{0}"]);
        assert_eq!(fill_in("{1} {{0}} {0} {7}", &arguments), "{0} {0} x {7}");
    }
}
