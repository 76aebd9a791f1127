//! The routes of a LangGraph server that the bridge uses.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use crate::outbound::{cause, client_for, is_loopback};

/// Where an API key is looked for, in the order that LangGraph's own clients use.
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
pub type Listing = HashMap<String, ListedThread>;

/// A thread's line in a listing. It differs whenever the thread has changed.
#[derive(PartialEq, Deserialize)]
pub struct ListedThread {
    thread_id: String,
    status: String,
    updated_at: String,
}

impl ListedThread {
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

    pub fn has_succeeded(&self) -> bool {
        self.status == "success"
    }
}

/// Which threads to search for.
#[derive(Clone, Copy)]
enum Search {
    /// A page of the paused ones, in an order that does not change.
    Paused { offset: usize },
    /// Those that failed most recently.
    LastFailed,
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
        let mut base = match Url::parse(address.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => bail!("`{address}` is not an address; write it like http://127.0.0.1:2024"),
        };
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

    /// Fails unless the server answers as LangGraph does.
    pub async fn check(&self) -> Result<()> {
        self.search(Search::Paused { offset: 0 }).await?;
        Ok(())
    }

    /// Every paused thread, and those that failed last, since one that refused an answer still
    /// waits.
    pub async fn list(&self) -> Result<Listing> {
        let (mut listing, failed) =
            tokio::try_join!(self.all_paused(), self.search(Search::LastFailed))?;
        listing.extend(failed);
        Ok(listing)
    }

    /// Pages shift while they are read, so a thread may be missed until the next time.
    async fn all_paused(&self) -> Result<Listing> {
        let mut threads = Listing::new();
        let mut offset = 0;
        loop {
            let page = self.search(Search::Paused { offset }).await?;
            offset += page.len();
            let known_before = threads.len();
            threads.extend(page);
            // A short page is not the end: a server may have a lower limit than ours.
            if threads.len() == known_before {
                return Ok(threads);
            }
        }
    }

    async fn search(&self, search: Search) -> Result<Listing> {
        let mut query = match search {
            Search::Paused { offset } => json!({
                "status": "interrupted", "offset": offset,
                "sort_by": "thread_id", "sort_order": "asc",
            }),
            Search::LastFailed => json!({
                "status": "error", "offset": 0,
                "sort_by": "updated_at", "sort_order": "desc",
            }),
        };
        query["limit"] = THREADS_A_PAGE.into();
        query["select"] = json!(["thread_id", "status", "updated_at"]);
        if let Some(graph) = &self.graph {
            query["metadata"] = json!({ "graph_id": graph });
        }
        let request = self.request(Method::POST, &["search"]).json(&query);
        let Some(page) = self.call::<Vec<ListedThread>>(request).await? else {
            let address = self.address();
            bail!("{address} has no /threads/search; is it a LangGraph server?");
        };
        Ok(page
            .into_iter()
            .map(|thread| (thread.thread_id.clone(), thread))
            .collect())
    }

    /// Gives `None` if the thread is gone.
    pub async fn state(&self, thread: &str) -> Result<Option<Value>> {
        self.call(self.request(Method::GET, &[thread, "state"]))
            .await
    }

    /// A page of the thread's runs, newest first. It is empty if the thread is gone.
    pub async fn runs(&self, thread: &str, offset: usize) -> Result<Vec<Run>> {
        let request = self
            .request(Method::GET, &[thread, "runs"])
            .query(&[("limit", RUNS_A_PAGE), ("offset", offset)]);
        Ok(self.call(request).await?.unwrap_or_default())
    }

    /// Starts a run that goes on whatever becomes of us.
    pub async fn start_run(&self, thread: &str, run: &Value) -> Result<()> {
        let request = self.request(Method::POST, &[thread, "runs"]).json(run);
        if self.call::<Value>(request).await?.is_none() {
            let why = "LangGraph no longer has the thread, or its assistant";
            return Err(NotTaken(why.into()).into());
        }
        Ok(())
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

    /// Gives `None` for a 404.
    async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<Option<T>> {
        let unreachable = |why| self.unreachable(why);
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        let body = response.bytes().await.map_err(unreachable)?;
        if status == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        if !status.is_success() {
            return Err(self.failure(status, &body));
        }
        let answer = serde_json::from_slice(&body)
            .with_context(|| format!("{} does not answer as LangGraph does", self.address()))?;
        Ok(Some(answer))
    }

    fn unreachable(&self, why: reqwest::Error) -> anyhow::Error {
        let words = format!(
            "cannot reach LangGraph at {}: {}. Check that it runs",
            self.address(),
            cause(&why)
        );
        if why.is_connect() {
            NotTaken(words).into()
        } else {
            anyhow!(words)
        }
    }

    fn failure(&self, status: StatusCode, body: &[u8]) -> anyhow::Error {
        let detail = if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            format!("set {} to a key that it accepts", KEY_VARIABLES[0])
        } else if status.is_redirection() {
            "the bridge follows no redirect, so give it the final address".into()
        } else {
            format!("{:.300}", String::from_utf8_lossy(body))
        };
        let address = self.address();
        let words = format!("LangGraph at {address} answered {status}: {detail}");
        if status.is_client_error() {
            NotTaken(words).into()
        } else {
            anyhow!(words)
        }
    }
}

/// The first of `KEY_VARIABLES` that is set, and its value.
fn key_from_environment() -> Option<(&'static str, String)> {
    KEY_VARIABLES.into_iter().find_map(|variable| {
        let value = std::env::var(variable).ok()?;
        let key = value.trim().trim_matches(['"', '\'']);
        (!key.is_empty()).then(|| (variable, key.to_owned()))
    })
}

fn key_header(base: &Url) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    let Some((variable, key)) = key_from_environment() else {
        return Ok(headers);
    };
    if base.scheme() == "http" && !is_loopback(base) {
        // The other two variables are often set for tracing alone, so they are only left out.
        ensure!(
            variable != KEY_VARIABLES[0],
            "{base} is plain HTTP to another machine, where anyone on the way could read \
             {variable}; use https://"
        );
        return Ok(headers);
    }
    let mut key = HeaderValue::try_from(key)
        .with_context(|| format!("{variable} has a control character"))?;
    key.set_sensitive(true);
    headers.insert("x-api-key", key);
    Ok(headers)
}
