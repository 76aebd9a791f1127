//! The three shapes in which a graph asks about tool calls, and the answer that each expects.

use serde_json::{Map, Value, json};

use crate::packet::Verdict;

/// The tool calls of one interrupt. There is at least one.
pub struct Calls {
    shape: Shape,
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// `{action_requests, review_configs}`.
    Batched,
    /// `{type: "tool_approval"}`.
    PerCall,
    /// `[{action_request, config}]`.
    Inbox,
}

pub struct Call {
    pub name: String,
    pub args: Map<String, Value>,
    /// What the graph says about the call, if that is more than the call itself.
    pub description: Option<String>,
    allowed: Vec<Choice>,
}

/// What an answer can do with one call.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Approve,
    Edit,
    Reject,
    /// The tool is skipped, and the person's words take the place of its result.
    Respond,
}

impl Choice {
    const ALL: [Self; 4] = [Self::Approve, Self::Edit, Self::Reject, Self::Respond];

    fn named(name: &Value) -> Option<Self> {
        Self::ALL.into_iter().find(|choice| name == choice.name())
    }

    fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Edit => "edit",
            Self::Reject => "reject",
            Self::Respond => "respond",
        }
    }

    fn inbox_name(self) -> &'static str {
        match self {
            Self::Approve => "accept",
            Self::Edit => "edit",
            Self::Reject => "ignore",
            Self::Respond => "response",
        }
    }

    /// The field of an inbox item's `config` that allows this choice.
    fn inbox_flag(self) -> &'static str {
        match self {
            Self::Approve => "allow_accept",
            Self::Edit => "allow_edit",
            Self::Reject => "allow_ignore",
            Self::Respond => "allow_respond",
        }
    }
}

/// What a person decided about one call.
pub enum CallDecision {
    /// It runs with these arguments, which the person may have edited.
    Run(Map<String, Value>),
    /// It does not run, and the model is told this.
    Refuse(String),
}

impl Call {
    fn new(name: &Value, args: &Value, description: &Value, allowed: Vec<Choice>) -> Option<Self> {
        let name = name.as_str()?;
        // The middleware's own description only repeats the call.
        let stock = format!("Tool execution requires approval\n\nTool: {name}\nArgs: ");
        let description = description
            .as_str()
            .filter(|text| !text.is_empty() && !text.starts_with(&stock));
        Some(Self {
            name: name.into(),
            args: args.as_object()?.clone(),
            description: description.map(String::from),
            allowed,
        })
    }

    pub fn is_editable(&self) -> bool {
        self.allowed.contains(&Choice::Edit)
    }
}

impl Calls {
    /// Gives `None` if `value` has none of the shapes. `schema` is the interrupt's
    /// `response_schema`.
    pub fn read(value: &Value, schema: &Value) -> Option<Self> {
        let asked = if let Some(requests) = value["action_requests"].as_array() {
            read_batched(requests, value["review_configs"].as_array()?)?
        } else if value["type"] == "tool_approval" {
            read_per_call(value, schema)?
        } else {
            read_inbox(value.as_array()?)?
        };
        (!asked.calls.is_empty()).then_some(asked)
    }

    /// The verdicts that every call has an answer for.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected];
        verdicts.retain(|&verdict| {
            let has_answer = |call| self.choice_for(call, verdict).is_some();
            self.calls.iter().all(has_answer)
        });
        verdicts
    }

    /// The error says what the interrupt does not allow. That is checked here because an answer
    /// which LangGraph refuses can end the thread for good.
    pub fn answer(&self, verdict: Verdict, decisions: Vec<CallDecision>) -> Result<Value, String> {
        let mut answers = Vec::new();
        for (call, decision) in self.calls.iter().zip(decisions) {
            let choice = self.choose(call, verdict, &decision)?;
            answers.push(self.write_answer(call, choice, decision));
        }
        Ok(match self.shape {
            Shape::Batched => json!({ "decisions": answers }),
            Shape::PerCall => answers.swap_remove(0),
            Shape::Inbox => answers.into(),
        })
    }

    fn choose(
        &self,
        call: &Call,
        verdict: Verdict,
        decision: &CallDecision,
    ) -> Result<Choice, String> {
        let is_edited = matches!(decision, CallDecision::Run(args) if *args != call.args);
        if is_edited && call.is_editable() {
            return Ok(Choice::Edit);
        }
        if is_edited {
            return Err(format!("the graph allows no edit of {}", call.name));
        }
        self.choice_for(call, verdict).ok_or_else(|| {
            format!(
                "the graph has no answer for the verdict `{}` on {}",
                verdict.name(),
                call.name
            )
        })
    }

    /// The best of the choices that `call` allows, for a verdict that edits nothing.
    fn choice_for(&self, call: &Call, verdict: Verdict) -> Option<Choice> {
        let is_inbox = self.shape == Shape::Inbox;
        let best_first: &[Choice] = match verdict {
            Verdict::Pass => &[Choice::Approve, Choice::Edit],
            // In an inbox, to reject a call is to drop it with the person's words unread.
            Verdict::Flagged if is_inbox => &[Choice::Respond],
            Verdict::Flagged => &[Choice::Reject, Choice::Respond],
            Verdict::Rejected if is_inbox => &[Choice::Reject, Choice::Respond],
            // A response would tell the model that the tool had succeeded.
            Verdict::Rejected => &[Choice::Reject],
        };
        let mut choices = best_first.iter().copied();
        choices.find(|choice| call.allowed.contains(choice))
    }

    fn write_answer(&self, call: &Call, choice: Choice, decision: CallDecision) -> Value {
        if self.shape == Shape::Inbox {
            let args = match decision {
                CallDecision::Run(args) => json!({"action": call.name, "args": args}),
                CallDecision::Refuse(message) => message.into(),
            };
            return json!({"type": choice.inbox_name(), "args": args});
        }
        let kind = choice.name();
        match decision {
            CallDecision::Run(_) if choice == Choice::Approve => json!({"type": kind}),
            CallDecision::Run(args) => {
                json!({"type": kind, "edited_action": {"name": call.name, "args": args}})
            }
            CallDecision::Refuse(message) => json!({"type": kind, "message": message}),
        }
    }
}

fn read_batched(requests: &[Value], configs: &[Value]) -> Option<Calls> {
    let mut calls = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        let is_for_this_tool = |config: &&Value| config["action_name"] == request["name"];
        let config = configs
            .get(index)
            .filter(is_for_this_tool)
            .or_else(|| configs.iter().find(is_for_this_tool))?;
        let names = config["allowed_decisions"].as_array()?;
        calls.push(Call::new(
            &request["name"],
            &request["args"],
            &request["description"],
            names.iter().filter_map(Choice::named).collect(),
        )?);
    }
    Some(Calls {
        shape: Shape::Batched,
        calls,
    })
}

fn read_per_call(value: &Value, schema: &Value) -> Option<Calls> {
    let call = Call::new(
        &value["name"],
        &value["args"],
        &value["description"],
        allowed_by(schema),
    )?;
    Some(Calls {
        shape: Shape::PerCall,
        calls: vec![call],
    })
}

fn read_inbox(items: &[Value]) -> Option<Calls> {
    let mut calls = Vec::new();
    for item in items {
        let request = &item["action_request"];
        let config = item.get("config")?;
        let mut allowed = Choice::ALL.to_vec();
        allowed.retain(|choice| config[choice.inbox_flag()] == true);
        calls.push(Call::new(
            &request["action"],
            &request["args"],
            &item["description"],
            allowed,
        )?);
    }
    Some(Calls {
        shape: Shape::Inbox,
        calls,
    })
}

/// The schema of a single decision is one object, or a choice among several.
fn allowed_by(schema: &Value) -> Vec<Choice> {
    if schema.is_null() {
        return vec![Choice::Approve, Choice::Reject];
    }
    let branches = match schema["oneOf"].as_array().or(schema["anyOf"].as_array()) {
        Some(branches) => branches.as_slice(),
        None => std::slice::from_ref(schema),
    };
    branches
        .iter()
        .map(|branch| follow_reference(branch, schema).unwrap_or(branch))
        .filter_map(|branch| Choice::named(&branch["properties"]["type"]["const"]))
        .collect()
}

fn follow_reference<'a>(branch: &Value, schema: &'a Value) -> Option<&'a Value> {
    schema.pointer(branch["$ref"].as_str()?.strip_prefix('#')?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn batched(allowed: &[&str]) -> Calls {
        let value = json!({
            "action_requests": [{"name": "pay", "args": {"usd": 5}}],
            "review_configs": [{"action_name": "pay", "allowed_decisions": allowed}],
        });
        Calls::read(&value, &Value::Null).unwrap()
    }

    fn run_with(usd: u32) -> Vec<CallDecision> {
        let args = Map::from_iter([("usd".into(), usd.into())]);
        vec![CallDecision::Run(args)]
    }

    #[test]
    fn a_pass_is_an_edit_only_if_the_arguments_changed() {
        let asked = batched(&["approve", "edit"]);
        assert_eq!(
            asked.answer(Verdict::Pass, run_with(5)),
            Ok(json!({"decisions": [{"type": "approve"}]}))
        );
        let edit = json!({"type": "edit", "edited_action": {"name": "pay", "args": {"usd": 4}}});
        assert_eq!(
            asked.answer(Verdict::Pass, run_with(4)),
            Ok(json!({"decisions": [edit]}))
        );
    }

    #[test]
    fn an_edit_that_is_not_allowed_never_becomes_an_approval() {
        assert_eq!(
            batched(&["approve"]).answer(Verdict::Pass, run_with(4)),
            Err("the graph allows no edit of pay".into())
        );
    }

    #[test]
    fn a_rejection_is_not_offered_where_it_would_read_as_the_tools_result() {
        let verdicts = batched(&["approve", "respond"]).verdicts();
        assert_eq!(verdicts, [Verdict::Pass, Verdict::Flagged]);
    }
}
