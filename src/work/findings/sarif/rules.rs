//! Finding the rule that a result breaks, among those that its tool describes.

use foldhash::HashMap;
use serde_json::Value;

use super::log::{index, list};

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    /// The tool's driver, or the extension that the rule belongs to.
    pub component: &'a Value,
    /// Null if the log does not describe the rule.
    pub descriptor: &'a Value,
}

/// The rules of a tool's driver and extensions.
pub struct Rules<'a> {
    tool: &'a Value,
    /// The rules by id and by GUID.
    named: HashMap<&'a str, Vec<Rule<'a>>>,
}

impl<'a> Rules<'a> {
    pub fn of(tool: &'a Value) -> Self {
        let mut named = HashMap::<_, Vec<_>>::default();
        let components = std::iter::once(&tool["driver"]).chain(list(&tool["extensions"]));
        for component in components {
            for descriptor in list(&component["rules"]) {
                let names = [descriptor["id"].as_str(), descriptor["guid"].as_str()];
                for name in names.into_iter().flatten() {
                    named.entry(name).or_default().push(Rule {
                        component,
                        descriptor,
                    });
                }
            }
        }
        Self { tool, named }
    }

    /// A result's rule. Its index is trusted only where its id agrees, or no rule has that id.
    pub fn find(&self, result: &Value) -> Rule<'a> {
        let reference = &result["rule"];
        let component = self.component(&reference["toolComponent"]);
        let id = result["ruleId"].as_str().or(reference["id"].as_str());
        let position = index(&result["ruleIndex"]).or(index(&reference["index"]));
        let numbered = position.and_then(|at| component["rules"].get(at));
        if let Some(descriptor) = numbered
            && ids_agree(id, descriptor["id"].as_str())
        {
            return Rule {
                component,
                descriptor,
            };
        }
        let named = self.by_name(reference["guid"].as_str(), id, component);
        named.unwrap_or(Rule {
            component,
            descriptor: numbered.unwrap_or(&Value::Null),
        })
    }

    /// The extension that `wanted` refers to, or else the driver.
    fn component(&self, wanted: &Value) -> &'a Value {
        let extensions = list(&self.tool["extensions"]);
        let is_wanted = |extension: &&Value| {
            ["guid", "name"]
                .iter()
                .any(|key| wanted[key].is_string() && wanted[key] == extension[key])
        };
        index(&wanted["index"])
            .and_then(|at| extensions.get(at))
            .or_else(|| extensions.iter().find(is_wanted))
            .unwrap_or(&self.tool["driver"])
    }

    /// Of several rules with one name, that of `component` is preferred.
    fn by_name(&self, guid: Option<&str>, id: Option<&str>, component: &Value) -> Option<Rule<'a>> {
        // A result's id may go on past its rule's, as in `CA5350/md5`.
        let parent_id = id
            .and_then(|id| id.rsplit_once('/'))
            .map(|(parent, _)| parent);
        let mut names = [guid, id, parent_id].into_iter().flatten();
        let rules = names.find_map(|name| self.named.get(name))?;
        let own = rules
            .iter()
            .find(|rule| std::ptr::eq(rule.component, component));
        own.or(rules.first()).copied()
    }
}

fn ids_agree(of_result: Option<&str>, of_rule: Option<&str>) -> bool {
    match (of_result, of_rule) {
        (Some(of_result), Some(of_rule)) => of_result.starts_with(of_rule),
        _ => true,
    }
}
