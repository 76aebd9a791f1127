//! The outline of a log. Tools differ so much in the details that most are read as plain JSON values.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
pub struct Log<'a> {
    #[serde(default)]
    pub version: String,
    #[serde(borrow)]
    pub runs: Option<Vec<Run<'a>>>,
}

/// One tool's look at the work.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run<'a> {
    pub tool: Value,
    pub invocations: Value,
    pub artifacts: Value,
    pub original_uri_base_ids: Value,
    column_kind: Option<String>,
    /// Each is parsed in its turn, so that a long log is never a tree in memory.
    #[serde(borrow)]
    pub results: Option<Vec<&'a RawValue>>,
}

/// What a run's columns and character offsets count.
#[derive(Clone, Copy)]
pub enum ColumnKind {
    CodePoints,
    Utf16Units,
}

impl ColumnKind {
    /// How many columns a character takes.
    pub fn width(self, c: char) -> usize {
        match self {
            Self::CodePoints => 1,
            Self::Utf16Units => c.len_utf16(),
        }
    }
}

impl Run<'_> {
    pub fn tool_name(&self) -> &str {
        self.tool["driver"]["name"].as_str().unwrap_or("sarif")
    }

    pub fn column_kind(&self) -> ColumnKind {
        match self.column_kind.as_deref() {
            Some("utf16CodeUnits") => ColumnKind::Utf16Units,
            _ => ColumnKind::CodePoints,
        }
    }

    /// Why the run's silence must not be taken for a pass.
    pub fn failure(&self) -> Option<String> {
        const NOTIFICATIONS: [&str; 2] = [
            "toolExecutionNotifications",
            "toolConfigurationNotifications",
        ];
        let invocations = list(&self.invocations);
        let mut notifications = invocations.iter().flat_map(|invocation| {
            NOTIFICATIONS
                .iter()
                .flat_map(|kind| list(&invocation[kind]))
        });
        if let Some(error) = notifications.find(|note| note["level"] == "error") {
            let message = error["message"]["text"].as_str().unwrap_or("an error");
            return Some(format!("the run failed: {message}"));
        }
        if invocations
            .iter()
            .any(|invocation| invocation["executionSuccessful"] == false)
        {
            return Some("the run failed".into());
        }
        if self.results.is_none() {
            return Some("the log holds no results, not even an empty list".into());
        }
        None
    }
}

/// The items of a list. Any other value has none.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A value as an index into a list. SARIF writes -1 for none.
pub fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}
