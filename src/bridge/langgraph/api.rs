//! The routes of a LangGraph server that the bridge uses.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::outbound::{cause, client_for, is_loopback};

/// As LangGraph's own clients read them.
const KEY_VARIABLES: [&str; 3] = [
    "LANGGRAPH_API_KEY",
    "LANGSMITH_API_KEY",
    "LANGCHAIN_API_KEY",
];
const THREADS_A_PAGE: usize = 200;
const RUNS_A_PAGE: usize = 20;
const SILENCE: Duration = Duration::from_secs(30);

pub struct LangGraph {
    http: reqwest::Client,
    base: Url,
    graph: Option<String>,
}

/// By thread id.
pub type Listing = HashMap<String, Listed>;

/// It differs whenever the thread has changed.
#[derive(PartialEq, Deserialize)]
pub struct Listed {
    thread_id: String,
    status: String,
    updated_at: String,
}

impl Listed {
    pub fn has_failed(&self) -> bool {
        self.status == "error"
    }
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Run {
    pub run_id: String,
    pub assistant_id: String,
    pub status: String,
    #[serde(default)]
    pub metadata: Value,
    /// What it was started with.
    #[serde(default)]
    pub kwargs: Value,
}

impl Run {
    pub fn is_under_way(&self) -> bool {
        matches!(self.status.as_str(), "pending" | "running")
    }
}

/// A request that LangGraph did not get, or turned down.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct NotTaken(String);

/// After any other failure of `start_run`, the run may or may not have started.
pub fn started_nothing(failure: &anyhow::Error) -> bool {
    failure.is::<NotTaken>()
}

impl LangGraph {
    pub fn new(address: &str, graph: Option<String>) -> Result<Self> {
        let base = Url::parse(address.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut base = base.with_context(|| {
            format!("`{address}` is not an address; write it like http://127.0.0.1:2024")
        })?;
        ensure!(
            base.username().is_empty() && base.password().is_none(),
            "LangGraph's address holds a name or password; take it out, and set {}",
            KEY_VARIABLES[0]
        );
        base.set_query(None);
        base.set_fragment(None);
        let http = client_for(&base)
            .default_headers(key_header(&base)?)
            .read_timeout(SILENCE)
            .build()?;
        Ok(Self { http, base, graph })
    }

    pub fn address(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    pub async fn check(&self) -> Result<()> {
        self.search("interrupted", "thread_id", "asc", 0)
            .await
            .map(drop)
    }

    /// Every paused thread, and those that failed last: one that refused an answer still waits.
    pub async fn list(&self) -> Result<Listing> {
        let (mut listing, failed) =
            tokio::try_join!(self.paused(), self.search("error", "updated_at", "desc", 0))?;
        listing.extend(failed);
        Ok(listing)
    }

    /// Pages shift while they are read, so a thread may be missed until the next time.
    async fn paused(&self) -> Result<Listing> {
        let (mut threads, mut offset) = (Listing::new(), 0);
        loop {
            let (page, known) = (
                self.search("interrupted", "thread_id", "asc", offset)
                    .await?,
                threads.len(),
            );
            offset += page.len();
            threads.extend(page);
            // A short page is not the end: a server may have a lower limit than ours.
            if threads.len() == known {
                return Ok(threads);
            }
        }
    }

    async fn search(&self, status: &str, by: &str, order: &str, offset: usize) -> Result<Listing> {
        let mut query = json!({
            "status": status, "limit": THREADS_A_PAGE, "offset": offset,
            "sort_by": by, "sort_order": order, "select": ["thread_id", "status", "updated_at"],
        });
        if let Some(graph) = &self.graph {
            query["metadata"] = json!({ "graph_id": graph });
        }
        let page: Option<Vec<Listed>> = self
            .call(self.request(Method::POST, &["search"]).json(&query))
            .await?;
        let page = page.with_context(|| {
            format!(
                "{} has no /threads/search; is it a LangGraph server?",
                self.address()
            )
        })?;
        Ok(page
            .into_iter()
            .map(|thread| (thread.thread_id.clone(), thread))
            .collect())
    }

    /// None if the thread is gone.
    pub async fn state(&self, thread: &str) -> Result<Option<Value>> {
        self.call(self.request(Method::GET, &[thread, "state"]))
            .await
    }

    /// A page, newest first. Empty if the thread is gone.
    pub async fn runs(&self, thread: &str, offset: usize) -> Result<Vec<Run>> {
        let request = self
            .request(Method::GET, &[thread, "runs"])
            .query(&[("limit", RUNS_A_PAGE), ("offset", offset)]);
        Ok(self.call(request).await?.unwrap_or_default())
    }

    /// Starts a run that goes on whatever becomes of us.
    pub async fn start_run(&self, thread: &str, run: &Value) -> Result<()> {
        let started: Option<Value> = self
            .call(self.request(Method::POST, &[thread, "runs"]).json(run))
            .await?;
        started.map(drop).ok_or_else(|| {
            NotTaken("LangGraph no longer has the thread, or its assistant".into()).into()
        })
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an http address has a path")
            .pop_if_empty()
            .push("threads")
            .extend(path);
        self.http.request(method, url)
    }

    /// None for a 404.
    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Option<T>> {
        let at = self.address();
        let failure = |not_taken, words: String| {
            if not_taken {
                NotTaken(words).into()
            } else {
                anyhow!(words)
            }
        };
        let unreachable = |why: reqwest::Error| {
            failure(
                why.is_connect(),
                format!(
                    "cannot reach LangGraph at {at}: {}. Check that it runs",
                    cause(&why)
                ),
            )
        };
        let response = request.send().await.map_err(unreachable)?;
        let (status, body) = (
            response.status(),
            response.bytes().await.map_err(unreachable)?,
        );
        let detail = match status {
            StatusCode::NOT_FOUND => return Ok(None),
            _ if status.is_success() => {
                let answer = serde_json::from_slice(&body);
                return answer
                    .map(Some)
                    .with_context(|| format!("{at} does not answer as LangGraph does"));
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                format!("set {} to a key that it accepts", KEY_VARIABLES[0])
            }
            _ if status.is_redirection() => {
                "the bridge follows no redirect, so give it the final address".into()
            }
            _ => format!("{:.300}", String::from_utf8_lossy(&body)),
        };
        Err(failure(
            status.is_client_error(),
            format!("LangGraph at {at} answered {status}: {detail}"),
        ))
    }
}

fn key_header(base: &Url) -> Result<HeaderMap> {
    let read = |variable| {
        let key = std::env::var(variable)
            .ok()?
            .trim()
            .trim_matches(['"', '\''])
            .to_owned();
        (!key.is_empty()).then_some((variable, key))
    };
    let mut headers = HeaderMap::new();
    let Some((variable, key)) = KEY_VARIABLES.into_iter().find_map(read) else {
        return Ok(headers);
    };
    if base.scheme() == "http" && !is_loopback(base) {
        // The other two are often set for tracing alone.
        ensure!(
            variable != KEY_VARIABLES[0],
            "{base} is plain HTTP to another machine, where anyone on the way could read {variable}; use https://"
        );
        return Ok(headers);
    }
    let mut key = HeaderValue::try_from(key)
        .with_context(|| format!("{variable} has a control character"))?;
    key.set_sensitive(true);
    headers.insert("x-api-key", key);
    Ok(headers)
}
