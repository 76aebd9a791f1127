//! What a thread waits for, named so that an answer can reach only the question that it was given to.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::api::{LangGraph, Run};
use crate::packet::sha256;

/// In the metadata of the runs that we start.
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
    /// Newest first, back to the one that made the checkpoint.
    pub runs: Vec<Run>,
    pub pauses: Vec<Pause>,
}

pub struct Pause {
    /// The interrupt's. Empty from a server that gives none.
    pub id: String,
    pub value: Value,
    /// The JSON Schema of its answer, or null.
    pub schema: Value,
    /// What its node last failed with.
    pub error: Option<String>,
    /// A hash of the id, the value and the schema.
    question: String,
    /// A hash of the question, the checkpoint, and the last run that could have answered it. In older releases
    /// two interrupts of one node may share all but the last.
    pub name: String,
    /// The job whose answer to this very question was posted, and did not end it.
    pub answered_by: Option<String>,
}

impl Thread {
    /// None if a run started or ended meanwhile. A thread that is gone has no pauses.
    pub async fn read(langgraph: &LangGraph, id: &str) -> Result<Option<Self>> {
        let before = langgraph.runs(id, 0).await?;
        let Some(mut state) = langgraph.state(id).await? else {
            return Ok(Some(Self {
                id: id.into(),
                ..Self::default()
            }));
        };
        let mut runs = before.clone();
        let made_checkpoint = |run: &Run| state["metadata"]["run_id"] == run.run_id;
        while !runs.iter().any(made_checkpoint)
            && runs.last().is_some_and(|run| resumed_ids(run).is_some())
        {
            let page = langgraph.runs(id, runs.len()).await?;
            if page.first().is_none_or(|first| runs.contains(first)) {
                break;
            }
            runs.extend(page);
        }
        runs.truncate(
            runs.iter()
                .position(made_checkpoint)
                .map_or(usize::MAX, |at| at + 1),
        );
        let pauses = pauses(&state, &runs);
        let graph = state["metadata"]["graph_id"]
            .as_str()
            .unwrap_or("LangGraph")
            .into();
        let values = state.get_mut("values").map(Value::take).unwrap_or_default();
        Ok((langgraph.runs(id, 0).await? == before).then_some(Self {
            id: id.into(),
            graph,
            values,
            runs,
            pauses,
        }))
    }

    pub fn is_busy(&self) -> bool {
        self.runs.iter().any(Run::is_under_way)
    }

    /// The run that gives `answer` to `pause`. It names the interrupt, or a repeat would answer the next one, and
    /// names no checkpoint, or a repeat would fork the thread.
    pub fn resume(&self, pause: &Pause, answer: Value, job: &str) -> Option<Value> {
        let last = self.runs.first()?;
        let mut run = json!({
            "assistant_id": last.assistant_id,
            "command": {"resume": {&pause.id: answer}},
            "multitask_strategy": "reject",
            "metadata": {JOB: job, INTERRUPT: pause.id, QUESTION: pause.question},
        });
        // A resumed run inherits none of these, and the graph would go on without its user, model or breakpoints.
        let started = &last.kwargs;
        let context = started["context"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(name, _)| !names_a_run(name));
        let context: Map<_, _> = context
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        if !context.is_empty() {
            run["context"] = context.into();
        }
        if let Some(limit) = started["config"]["recursion_limit"].as_u64() {
            run["config"] = json!({ "recursion_limit": limit });
        }
        for field in ["interrupt_before", "interrupt_after"]
            .into_iter()
            .filter(|field| !started[field].is_null())
        {
            run[field] = started[field].clone();
        }
        Some(run)
    }
}

pub fn job_of(run: &Run) -> Option<&str> {
    run.metadata[JOB].as_str()
}

/// LangGraph copies a run's settings into its context, these among them.
fn names_a_run(name: &str) -> bool {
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

/// The interrupts that `run` answered, if it did nothing else and named them.
fn resumed_ids(run: &Run) -> Option<Vec<&str>> {
    if let Some(ours) = run.metadata[INTERRUPT].as_str() {
        return Some(vec![ours]);
    }
    let is_id = |key: &&str| key.len() == 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    let ids: Vec<_> = run.kwargs["command"]["resume"]
        .as_object()?
        .keys()
        .map(String::as_str)
        .collect();
    (!ids.is_empty() && ids.iter().all(is_id)).then_some(ids)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn pauses(state: &Value, runs: &[Run]) -> Vec<Pause> {
    let of_tasks = items(&state["tasks"])
        .flat_map(|task| items(&task["interrupts"]).map(move |each| (each, task)));
    let all = of_tasks.chain(items(&state["interrupts"]).map(|each| (each, &Value::Null)));
    let (mut seen, mut pauses) = (HashSet::new(), Vec::new());
    for (interrupt, task) in all {
        let id = interrupt["id"].as_str().unwrap_or_default();
        // Some releases go on listing the interrupt of a task that has finished.
        let has_finished = task["result"]
            .as_object()
            .is_some_and(|writes| !writes.is_empty());
        if !seen.insert(id) || has_finished {
            continue;
        }
        let (value, schema) = (
            interrupt["value"].clone(),
            interrupt["response_schema"].clone(),
        );
        let question = hash(json!([id, value, schema]));
        let is_for_others = |run: &&Run| {
            resumed_ids(run).is_some_and(|ids| !ids.contains(&id))
                && state["metadata"]["run_id"] != run.run_id
        };
        let last = runs.iter().find(|run| !is_for_others(run));
        pauses.push(Pause {
            name: hash(json!([
                question,
                state["checkpoint"]["checkpoint_id"],
                last.map(|run| &run.run_id)
            ])),
            answered_by: last
                .filter(|run| run.metadata[QUESTION] == question)
                .and_then(job_of)
                .map(Into::into),
            error: task["error"].as_str().map(Into::into),
            id: id.into(),
            value,
            schema,
            question,
        });
    }
    pauses
}

/// The same for equal values, whatever the order of their fields.
fn hash(mut value: Value) -> String {
    value.sort_all_objects();
    sha256(value.to_string().as_bytes())[..32].into()
}
