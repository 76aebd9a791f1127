//! The three shapes in which a graph asks about tool calls, and the answer that each expects.

use serde_json::{Map, Value, json};

use crate::packet::Verdict;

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
    pub description: String,
    allowed: Vec<Choice>,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Approve,
    Edit,
    Reject,
    /// The tool is skipped, and the person's words take the place of its result.
    Respond,
}

/// Each choice, its name, its name in the inbox shape, and the flag that allows it there.
const CHOICES: [(Choice, &str, &str, &str); 4] = [
    (Choice::Approve, "approve", "accept", "allow_accept"),
    (Choice::Edit, "edit", "edit", "allow_edit"),
    (Choice::Reject, "reject", "ignore", "allow_ignore"),
    (Choice::Respond, "respond", "response", "allow_respond"),
];

/// What a person decided about one call.
pub struct Decided {
    pub args: Map<String, Value>,
    /// Why not, where it was refused.
    pub message: String,
}

impl Call {
    fn new(name: &Value, args: &Value, description: &Value, allowed: Vec<Choice>) -> Option<Self> {
        let name = name.as_str()?;
        // The middleware's own description only repeats the call.
        let stock = format!("Tool execution requires approval\n\nTool: {name}\nArgs: ");
        let description = description
            .as_str()
            .filter(|text| !text.starts_with(&stock))
            .unwrap_or_default()
            .into();
        Some(Self {
            name: name.into(),
            args: args.as_object()?.clone(),
            description,
            allowed,
        })
    }

    pub fn is_editable(&self) -> bool {
        self.allowed.contains(&Choice::Edit)
    }
}

impl Calls {
    /// None if `value` has none of the shapes. `schema` is the interrupt's `response_schema`.
    pub fn read(value: &Value, schema: &Value) -> Option<Self> {
        let (shape, calls): (_, Option<Vec<_>>) =
            if let Some(requests) = value["action_requests"].as_array() {
                let configs = value["review_configs"].as_array()?;
                let call = |(index, request): (usize, &Value)| {
                    let is_its = |config: &&Value| config["action_name"] == request["name"];
                    let config = configs
                        .get(index)
                        .filter(is_its)
                        .or_else(|| configs.iter().find(is_its))?;
                    let allowed = named(config["allowed_decisions"].as_array()?);
                    Call::new(
                        &request["name"],
                        &request["args"],
                        &request["description"],
                        allowed,
                    )
                };
                (
                    Shape::Batched,
                    requests.iter().enumerate().map(call).collect(),
                )
            } else if value["type"] == "tool_approval" {
                let call = Call::new(
                    &value["name"],
                    &value["args"],
                    &value["description"],
                    allowed_by(schema),
                );
                (Shape::PerCall, call.map(|call| vec![call]))
            } else {
                let call = |item: &Value| {
                    let (request, config) = (&item["action_request"], item.get("config")?);
                    let allowed = CHOICES
                        .iter()
                        .filter(|(.., flag)| config[flag] == true)
                        .map(|choice| choice.0);
                    Call::new(
                        &request["action"],
                        &request["args"],
                        &item["description"],
                        allowed.collect(),
                    )
                };
                (Shape::Inbox, value.as_array()?.iter().map(call).collect())
            };
        calls
            .filter(|calls| !calls.is_empty())
            .map(|calls| Self { shape, calls })
    }

    /// Those that every call has an answer for.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let mut verdicts = vec![Verdict::Pass, Verdict::Flagged, Verdict::Rejected];
        verdicts.retain(|&verdict| {
            self.calls
                .iter()
                .all(|call| self.choose(call, verdict, false).is_some())
        });
        verdicts
    }

    fn choose(&self, call: &Call, verdict: Verdict, is_edited: bool) -> Option<Choice> {
        let preferred: &[_] = match (verdict, self.shape) {
            (Verdict::Pass, _) if is_edited => &[Choice::Edit],
            (Verdict::Pass, _) => &[Choice::Approve, Choice::Edit],
            // There, to ignore a call is to drop it unread.
            (Verdict::Flagged, Shape::Inbox) => &[Choice::Respond],
            (Verdict::Rejected, Shape::Inbox) | (Verdict::Flagged, _) => {
                &[Choice::Reject, Choice::Respond]
            }
            // A response would tell the model that the tool had succeeded.
            (Verdict::Rejected, _) => &[Choice::Reject],
        };
        preferred
            .iter()
            .copied()
            .find(|choice| call.allowed.contains(choice))
    }

    /// The error says what the interrupt does not allow. An answer that it refuses can end the thread for good.
    pub fn answer(&self, verdict: Verdict, decided: Vec<Decided>) -> Result<Value, String> {
        let mut decisions = Vec::new();
        for (call, Decided { args, message }) in self.calls.iter().zip(decided) {
            let is_edited = args != call.args;
            let choice = self
                .choose(call, verdict, is_edited)
                .ok_or_else(|| match verdict {
                    Verdict::Pass if is_edited => {
                        format!("the graph allows no edit of {}", call.name)
                    }
                    _ => format!(
                        "the graph has no answer for the verdict `{}` on {}",
                        verdict.name(),
                        call.name
                    ),
                })?;
            let &(_, kind, inbox_kind, _) = CHOICES
                .iter()
                .find(|each| each.0 == choice)
                .expect("each choice is listed");
            decisions.push(match (self.shape, choice) {
                (Shape::Inbox, Choice::Approve | Choice::Edit) => {
                    json!({"type": inbox_kind, "args": {"action": call.name, "args": args}})
                }
                (Shape::Inbox, _) => json!({"type": inbox_kind, "args": message}),
                (_, Choice::Approve) => json!({"type": kind}),
                (_, Choice::Edit) => {
                    json!({"type": kind, "edited_action": {"name": call.name, "args": args}})
                }
                _ => json!({"type": kind, "message": message}),
            });
        }
        Ok(match self.shape {
            Shape::Batched => json!({ "decisions": decisions }),
            Shape::PerCall => decisions.swap_remove(0),
            Shape::Inbox => decisions.into(),
        })
    }
}

fn named<'a>(names: impl IntoIterator<Item = &'a Value>) -> Vec<Choice> {
    names
        .into_iter()
        .filter_map(|name| CHOICES.iter().find(|choice| name == choice.1))
        .map(|choice| choice.0)
        .collect()
}

/// The schema of a single decision is one object, or a choice among several.
fn allowed_by(schema: &Value) -> Vec<Choice> {
    if schema.is_null() {
        return vec![Choice::Approve, Choice::Reject];
    }
    let branches = schema["oneOf"].as_array().or(schema["anyOf"].as_array());
    let branches = branches
        .map_or(std::slice::from_ref(schema), Vec::as_slice)
        .iter()
        .map(|branch| {
            branch["$ref"]
                .as_str()
                .and_then(|target| schema.pointer(target.strip_prefix('#')?))
                .unwrap_or(branch)
        });
    named(branches.map(|branch| &branch["properties"]["type"]["const"]))
}
