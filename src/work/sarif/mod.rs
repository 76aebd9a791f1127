//! SARIF 2.1.0 as reviews: one for each run, with a lens for each rule that has a result.

mod paths;
mod region;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use self::region::Regions;
use super::{Layout, Work};
use crate::packet::{Extra, FileRole, Finding, Place, Review, Severity};

#[derive(Deserialize)]
struct Log<'a> {
    #[serde(default)]
    version: String,
    #[serde(borrow)]
    runs: Option<Vec<Run<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Run<'a> {
    tool: Value,
    invocations: Value,
    artifacts: Value,
    original_uri_base_ids: Value,
    column_kind: Option<String>,
    /// Each is parsed in its turn, so that a long log is never a tree in memory.
    #[serde(borrow)]
    results: Option<Vec<&'a RawValue>>,
}

pub fn read(text: &str, work: &Work) -> Result<Vec<Review>, String> {
    let mut reviews = Vec::new();
    for log in serde_json::Deserializer::from_str(text).into_iter::<Log>() {
        let Log { version, runs } = log.map_err(|error| error.to_string())?;
        if !version.is_empty() && !version.starts_with("2.") {
            return Err(format!("it is SARIF {version}: have the tool write 2.1.0"));
        }
        // With no run, nothing looked at the work.
        for run in runs
            .filter(|runs| !runs.is_empty())
            .unwrap_or_else(|| vec![Run::default()])
        {
            reviews.push(run.review(work)?);
        }
    }
    Ok(reviews)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    value.as_u64().and_then(|number| number.try_into().ok())
}

impl Run<'_> {
    fn review(&self, work: &Work) -> Result<Review, String> {
        let tool = self.tool["driver"]["name"].as_str().unwrap_or("sarif");
        let mut review = Review {
            step: tool.into(),
            ..Review::default()
        };
        let results = self.results.as_deref().unwrap_or_default();
        super::intake::check_findings(results.len()).map_err(|problem| problem.detail)?;
        let (rules, mut located) = (Rules::of(&self.tool), Vec::new());
        for result in results {
            let mut result: Value =
                serde_json::from_str(result.get()).map_err(|error| error.to_string())?;
            review.findings.push(self.finding(&result, &rules, tool));
            let location = &result["locations"][0]["physicalLocation"];
            let path = paths::of(&location["artifactLocation"], self);
            let region = serde_json::from_value(location["region"].clone()).unwrap_or_default();
            let fix = result
                .get_mut("fixes")
                .and_then(|fixes| fixes.get_mut(0))
                .map(Value::take);
            located.push((
                fix.map(|fix| region::Fix::read(&fix, |file| paths::of(file, self) == path)),
                path,
                region,
            ));
        }
        let names = paths::in_work(
            located.iter().filter_map(|(_, path, _)| path.as_deref()),
            work,
        );
        let mut work_files = work
            .documents
            .iter()
            .filter(|document| document.role == FileRole::Work);
        let only_diffs = work_files.clone().next().is_some()
            && work_files.all(|document| document.layout == Layout::Diff);
        let mut regions = Regions::new(work, self.column_kind.as_deref() == Some("utf16CodeUnits"));
        for (finding, (fix, path, region)) in review.findings.iter_mut().zip(&located) {
            let Some(name) = path.as_deref().map(|path| &names[path]) else {
                continue;
            };
            finding.at = Some(Place {
                file: Some(name.clone()),
                ..region::Region::lines(region)
            });
            match work.names().parts(name).last() {
                Some(part) => regions.locate(finding, part, region, fix.as_ref()),
                None => finding.outside_change = only_diffs,
            }
        }
        if let Some(why) = self.failure() {
            review.errors.insert(tool.into(), why);
        }
        if review.findings.is_empty() {
            review.lenses.push(tool.into());
        }
        Ok(review)
    }

    fn failure(&self) -> Option<String> {
        let invocations = list(&self.invocations);
        let kinds = [
            "toolExecutionNotifications",
            "toolConfigurationNotifications",
        ];
        let mut notes = invocations
            .iter()
            .flat_map(|invocation| kinds.iter().flat_map(|kind| list(&invocation[kind])));
        let error = notes
            .find(|note| note["level"] == "error")
            .map(|note| note["message"]["text"].as_str().unwrap_or("an error"));
        match error {
            Some(error) => Some(format!("the run failed: {error}")),
            None if invocations
                .iter()
                .any(|run| run["executionSuccessful"] == false) =>
            {
                Some("the run failed".into())
            }
            None => self
                .results
                .is_none()
                .then(|| "the log holds no results, not even an empty list".into()),
        }
    }

    fn finding(&self, result: &Value, rules: &Rules, tool: &str) -> Finding {
        let (component, rule) = rules.find(result);
        let lens = [&result["ruleId"], &result["rule"]["id"], &rule["id"]]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or(tool);
        let invocation =
            &self.invocations[index(&result["provenance"]["invocationIndex"]).unwrap_or(0)];
        let is_ours = |descriptor: &Value| {
            descriptor["id"] == lens
                || index(&descriptor["index"]).is_some_and(|at| component["rules"][at] == *rule)
        };
        let overridden = list(&invocation["ruleConfigurationOverrides"])
            .iter()
            .find(|setting| is_ours(&setting["descriptor"]));
        let inherited = overridden.and_then(|setting| setting["configuration"]["level"].as_str());
        let kind = result["kind"].as_str().unwrap_or("fail");
        let default = if matches!(kind, "fail" | "review" | "open") {
            inherited.or(rule["defaultConfiguration"]["level"].as_str())
        } else {
            Some("none")
        };
        let severity = match result["level"].as_str().or(default) {
            Some("error") => Severity::High,
            Some("note" | "none") => Severity::Low,
            _ => Severity::Medium,
        };
        let accepted = list(&result["suppressions"]).iter().any(|it| {
            it["status"]
                .as_str()
                .is_none_or(|status| status == "accepted")
        });
        let suppressed = accepted
            || matches!(kind, "pass" | "notApplicable")
            || result["baselineState"] == "absent";
        let extra: Extra = rule
            .get("helpUri")
            .map(|address| ("help".into(), address.clone()))
            .into_iter()
            .collect();
        let says = message(&result["message"], rule, component).unwrap_or_else(|| lens.into());
        Finding {
            lens: lens.into(),
            severity,
            says,
            suppressed,
            extra,
            ..Finding::default()
        }
    }
}

/// The driver and its extensions, with their rules by id and by GUID.
struct Rules<'a> {
    tool: &'a Value,
    named: HashMap<&'a str, Vec<(&'a Value, &'a Value)>>,
}

impl<'a> Rules<'a> {
    fn of(tool: &'a Value) -> Self {
        let mut named = HashMap::<_, Vec<_>>::default();
        for component in [&tool["driver"]]
            .into_iter()
            .chain(list(&tool["extensions"]))
        {
            for rule in list(&component["rules"]) {
                for name in [&rule["id"], &rule["guid"]]
                    .into_iter()
                    .filter_map(Value::as_str)
                {
                    named.entry(name).or_default().push((component, rule));
                }
            }
        }
        Self { tool, named }
    }

    /// A result's component and rule; the rule is null if the log does not describe it.
    fn find(&self, result: &Value) -> (&'a Value, &'a Value) {
        let (reference, extensions) = (&result["rule"], list(&self.tool["extensions"]));
        let wanted = &reference["toolComponent"];
        let is_wanted = |component: &&Value| {
            ["guid", "name"]
                .iter()
                .any(|key| wanted[key].is_string() && wanted[key] == component[key])
        };
        let extension = index(&wanted["index"])
            .and_then(|at| extensions.get(at))
            .or_else(|| extensions.iter().find(is_wanted));
        let component = extension.unwrap_or(&self.tool["driver"]);
        let id = result["ruleId"].as_str().or(reference["id"].as_str());
        let agrees = |rule: &&Value| {
            id.is_none_or(|id| rule["id"].as_str().is_none_or(|own| id.starts_with(own)))
        };
        let numbered = index(&result["ruleIndex"])
            .or(index(&reference["index"]))
            .and_then(|at| component["rules"].get(at));
        // An id may go on past its rule's, as in `CA5350/md5`.
        let names = [
            reference["guid"].as_str(),
            id,
            id.and_then(|id| Some(id.rsplit_once('/')?.0)),
        ];
        let by_name = || {
            let found = names
                .into_iter()
                .flatten()
                .find_map(|name| self.named.get(name))?;
            found
                .iter()
                .find(|(owner, _)| std::ptr::eq(*owner, component))
                .or(found.first())
                .copied()
        };
        let found = numbered
            .filter(agrees)
            .map(|rule| (component, rule))
            .or_else(by_name);
        found
            .or(numbered.map(|rule| (component, rule)))
            .unwrap_or((component, &Value::Null))
    }
}

fn message(message: &Value, rule: &Value, component: &Value) -> Option<String> {
    let id = message["id"].as_str().unwrap_or_default();
    let forms = [
        message,
        &rule["messageStrings"][id],
        &component["globalMessageStrings"][id],
        &rule["shortDescription"],
    ];
    let mut rest = forms
        .into_iter()
        .find_map(|form| form["text"].as_str().or(form["markdown"].as_str()))?;
    // Tools that give no arguments do not double their braces either.
    if message["arguments"].is_null() && message["text"].is_string() {
        return Some(rest.into());
    }
    let mut says = String::new();
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let argument = after[..digits]
            .parse()
            .ok()
            .and_then(|number: usize| message["arguments"][number].as_str());
        says += &rest[..at];
        let (text, next) = argument
            .zip(after[digits..].strip_prefix('}'))
            .unwrap_or((brace, after.strip_prefix(brace).unwrap_or(after)));
        says += text;
        rest = next;
    }
    Some(says + rest)
}
