//! What a thread waits for, named so that an answer can reach only the question that it was given
//! to.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::api::{LangGraph, Run};
use crate::packet::{JobId, sha256};

// These fields are in the metadata of the runs that we start.
const JOB: &str = "signoff_job";
const INTERRUPT: &str = "signoff_interrupt";
const QUESTION: &str = "signoff_question";

/// A thread, as it was at one moment.
#[derive(Default)]
pub struct Thread {
    pub id: String,
    pub graph: String,
    /// The graph's state.
    pub values: Value,
    /// Newest first, back to the run that made the checkpoint.
    pub runs: Vec<Run>,
    pub pauses: Vec<Pause>,
}

/// An interrupt that waits for an answer.
pub struct Pause {
    /// The interrupt's id, which an old server does not give.
    pub id: Option<String>,
    pub value: Value,
    /// The JSON Schema of its answer, or null.
    pub schema: Value,
    /// What its node last failed with.
    pub error: Option<String>,
    /// A hash of the id, the value and the schema.
    question: String,
    /// A hash of the question, the checkpoint, and the last run that could have answered it. In
    /// older releases two interrupts of one node may differ only in that run.
    pub name: String,
    /// The job whose answer to this very question was posted, and did not end it.
    pub answered_by: Option<JobId>,
}

impl Thread {
    /// Gives `None` if a run started or ended while it was read. A thread that is gone has no
    /// pauses.
    pub async fn read(langgraph: &LangGraph, id: &str) -> Result<Option<Self>> {
        let newest_runs = langgraph.runs(id, 0).await?;
        let Some(mut state) = langgraph.state(id).await? else {
            return Ok(Some(Self {
                id: id.into(),
                ..Self::default()
            }));
        };
        let runs = runs_since_checkpoint(langgraph, id, &state, newest_runs.clone()).await?;
        if langgraph.runs(id, 0).await? != newest_runs {
            return Ok(None);
        }
        let graph = state["metadata"]["graph_id"].as_str();
        Ok(Some(Self {
            id: id.into(),
            graph: graph.unwrap_or("LangGraph").into(),
            pauses: pauses(&state, &runs),
            values: state.get_mut("values").map(Value::take).unwrap_or_default(),
            runs,
        }))
    }

    pub fn is_busy(&self) -> bool {
        self.runs.iter().any(Run::is_under_way)
    }

    /// Whether an answer that was posted now would reach `pause`.
    pub fn waits_at(&self, pause: &Pause) -> bool {
        !self.is_busy() && self.pauses.iter().any(|own| own.name == pause.name)
    }

    /// The run that gives `answer` to `pause`. It names the interrupt, or a repeat would answer the
    /// next one. It names no checkpoint, or a repeat would fork the thread.
    pub fn resuming_run(&self, pause: &Pause, answer: Value, job: &JobId) -> Option<Value> {
        let last = self.runs.first()?;
        let interrupt = pause.id.as_ref()?;
        let mut run = json!({
            "assistant_id": last.assistant_id,
            "command": {"resume": {interrupt: answer}},
            "multitask_strategy": "reject",
            "metadata": {JOB: job, INTERRUPT: interrupt, QUESTION: pause.question},
        });
        carry_settings_over(&last.kwargs, &mut run);
        Some(run)
    }
}

/// The job whose verdict `run` carried, if we started it.
pub fn job_of(run: &Run) -> Option<JobId> {
    run.metadata[JOB].as_str().map(JobId::from)
}

/// `runs` is the first page. More are fetched only while every run so far may be another
/// interrupt's answer.
async fn runs_since_checkpoint(
    langgraph: &LangGraph,
    thread: &str,
    state: &Value,
    mut runs: Vec<Run>,
) -> Result<Vec<Run>> {
    loop {
        if let Some(index) = runs.iter().position(|run| made_checkpoint(run, state)) {
            runs.truncate(index + 1);
            return Ok(runs);
        }
        if runs.last().and_then(answered_interrupts).is_none() {
            return Ok(runs);
        }
        let page = langgraph.runs(thread, runs.len()).await?;
        if page.first().is_none_or(|first| runs.contains(first)) {
            return Ok(runs);
        }
        runs.extend(page);
    }
}

fn made_checkpoint(run: &Run, state: &Value) -> bool {
    state["metadata"]["run_id"] == run.run_id
}

/// A resumed run inherits none of these, and the graph would go on without its user, model or
/// breakpoints.
fn carry_settings_over(started_with: &Value, run: &mut Value) {
    let mut context: Map<_, _> = started_with["context"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    context.retain(|name, _| !belongs_to_one_run(name));
    if !context.is_empty() {
        run["context"] = context.into();
    }
    if let Some(limit) = started_with["config"]["recursion_limit"].as_u64() {
        run["config"] = json!({ "recursion_limit": limit });
    }
    for field in ["interrupt_before", "interrupt_after"] {
        if !started_with[field].is_null() {
            run[field] = started_with[field].clone();
        }
    }
}

/// LangGraph copies a run's settings into its context, these among them.
fn belongs_to_one_run(name: &str) -> bool {
    let names = [
        "checkpoint_id",
        "checkpoint_ns",
        "checkpoint_map",
        "thread_ts",
        "thread_id",
        "run_id",
    ];
    names.contains(&name) || name.starts_with("__") || name.starts_with("langgraph_")
}

/// The ids of the interrupts that `run` answered, if it did nothing else and named them.
fn answered_interrupts(run: &Run) -> Option<Vec<&str>> {
    if let Some(ours) = run.metadata[INTERRUPT].as_str() {
        return Some(vec![ours]);
    }
    let answers = run.kwargs["command"]["resume"].as_object()?;
    let keys: Vec<_> = answers.keys().map(String::as_str).collect();
    let is_id = |key: &&str| key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    (!keys.is_empty() && keys.iter().all(is_id)).then_some(keys)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// An interrupt is listed under its task, at the top of the state, or in both places.
fn pauses(state: &Value, runs: &[Run]) -> Vec<Pause> {
    let mut listed = Vec::new();
    for task in items(&state["tasks"]) {
        listed.extend(items(&task["interrupts"]).map(|interrupt| (interrupt, task)));
    }
    listed.extend(items(&state["interrupts"]).map(|interrupt| (interrupt, &Value::Null)));

    let mut seen = HashSet::new();
    let mut pauses = Vec::new();
    for (interrupt, task) in listed {
        let is_new = seen.insert(interrupt["id"].as_str());
        // Some releases go on listing the interrupt of a task that has finished.
        let writes = task["result"].as_object();
        let has_finished = writes.is_some_and(|writes| !writes.is_empty());
        if is_new && !has_finished {
            pauses.push(read_pause(interrupt, task, state, runs));
        }
    }
    pauses
}

fn read_pause(interrupt: &Value, task: &Value, state: &Value, runs: &[Run]) -> Pause {
    let id = interrupt["id"].as_str().unwrap_or_default();
    let value = interrupt["value"].clone();
    let schema = interrupt["response_schema"].clone();
    let question = hash(json!([id, value, schema]));
    let could_have_answered = |run: &&Run| {
        made_checkpoint(run, state) || answered_interrupts(run).is_none_or(|ids| ids.contains(&id))
    };
    let last_run = runs.iter().find(could_have_answered);
    let checkpoint = &state["checkpoint"]["checkpoint_id"];
    let name = hash(json!([
        question,
        checkpoint,
        last_run.map(|run| &run.run_id)
    ]));
    let answered_by = last_run
        .filter(|run| run.metadata[QUESTION] == question)
        .and_then(job_of);
    Pause {
        id: (!id.is_empty()).then(|| id.into()),
        value,
        schema,
        error: task["error"].as_str().map(String::from),
        question,
        name,
        answered_by,
    }
}

/// It is the same for equal values, whatever the order of their fields.
fn hash(mut value: Value) -> String {
    value.sort_all_objects();
    sha256(value.to_string().as_bytes())[..32].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(id: &str, metadata: Value) -> Run {
        let run = json!({
            "run_id": id, "assistant_id": "agent", "status": "success", "metadata": metadata,
        });
        serde_json::from_value(run).unwrap()
    }

    fn only_pause(runs: &[Run]) -> Pause {
        let interrupt = json!({"id": "ours", "value": "May I?"});
        let state = json!({
            "metadata": {"run_id": "first"},
            "tasks": [{"interrupts": [interrupt]}],
            "interrupts": [interrupt],
        });
        let mut pauses = pauses(&state, runs);
        assert_eq!(pauses.len(), 1);
        pauses.remove(0)
    }

    #[test]
    fn a_pause_is_renamed_by_its_own_answer_and_by_no_other() {
        let first = run("first", json!({}));
        let asked = only_pause(std::slice::from_ref(&first));

        let for_another = run("second", json!({INTERRUPT: "theirs"}));
        assert_eq!(only_pause(&[for_another, first.clone()]).name, asked.name);

        let metadata = json!({INTERRUPT: "ours", QUESTION: asked.question, JOB: "job_1"});
        let asked_again = only_pause(&[run("second", metadata), first]);
        assert_ne!(asked_again.name, asked.name);
        assert_eq!(asked_again.answered_by, Some("job_1".into()));
    }

    #[test]
    fn a_resumed_run_keeps_the_users_settings_and_not_the_old_runs() {
        let started_with = json!({
            "context": {"user": "ann", "checkpoint_id": "c1", "langgraph_auth_user": "x"},
            "config": {"recursion_limit": 7},
            "interrupt_before": ["tools"],
        });
        let mut run = json!({});
        carry_settings_over(&started_with, &mut run);
        let expected = json!({
            "context": {"user": "ann"},
            "config": {"recursion_limit": 7},
            "interrupt_before": ["tools"],
        });
        assert_eq!(run, expected);
    }
}
