//! The bridge's two sides, checked once at the start, and the keys that tie a job to a thread.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::api::LangGraph;
use super::posted::PostedVerdicts;
use crate::client::Client;
use crate::packet::{Me, ServiceInfo, sha256};

pub struct Options {
    /// The LangGraph server's address.
    pub url: String,
    /// Only this graph's threads are watched.
    pub graph: Option<String>,
    /// The service for tool calls, and for orders that name none.
    pub service: String,
    /// The time between looks for new pauses.
    pub every: Duration,
    /// Whether the person who runs the bridge also means to decide its jobs.
    pub decides: bool,
    pub data_dir: PathBuf,
}

/// What the bridge has to say. It prints nothing itself.
pub enum Report {
    /// A job was ordered, answered or withdrawn.
    Did(String),
    /// An interrupt gets no job and no answer.
    LeftAlone(String),
    /// Something failed, and will be tried again.
    Trouble(String),
}

type Reporter = Box<dyn Fn(Report) + Send + Sync>;

pub struct Bridge {
    pub langgraph: LangGraph,
    pub client: Client,
    pub options: Options,
    /// The name of the client's token.
    pub my_name: String,
    pub keys: JobKeys,
    pub posted: PostedVerdicts,
    reporter: Reporter,
}

impl Bridge {
    pub async fn connect(client: Client, options: Options, reporter: Reporter) -> Result<Self> {
        let langgraph = LangGraph::new(&options.url, options.graph.clone())?;
        let (me, services) = tokio::try_join!(client.me(), client.services())?;
        ensure!(
            may_order(&me),
            "the bridge orders jobs, and {}'s token lacks the role `submitter`",
            me.name
        );
        let service = find_service(&services, &options.service)?;
        ensure!(
            !options.decides || me.embedded || service.self_review,
            "at {} nobody decides a job that they submitted; run `signoff bridge langgraph {}` \
             with a token of its own, and open the queue with `signoff`",
            client.url(),
            langgraph.address(),
        );
        langgraph.check().await?;

        let graph = options.graph.as_deref().unwrap_or_default();
        let scope = sha256(format!("{}\n{graph}", langgraph.address()).as_bytes());
        let log_name = sha256(format!("{}\n{}\n{scope}", me.store, me.name).as_bytes());
        let posted = PostedVerdicts::open(&options.data_dir.join("bridges"), &log_name[..16])?;
        Ok(Self {
            langgraph,
            client,
            options,
            my_name: me.name,
            keys: JobKeys::new(&scope),
            posted,
            reporter,
        })
    }

    pub fn report(&self, report: Report) {
        (self.reporter)(report);
    }
}

fn may_order(me: &Me) -> bool {
    me.roles
        .iter()
        .any(|role| role == "submitter" || role == "owner")
}

fn find_service<'a>(services: &'a [ServiceInfo], name: &str) -> Result<&'a ServiceInfo> {
    if let Some(service) = services.iter().find(|service| service.name == name) {
        return Ok(service);
    }
    let names: Vec<_> = services.iter().map(|known| known.name.as_str()).collect();
    bail!(
        "there is no service named {name}; there are: {}",
        names.join(", ")
    )
}

/// Makes and reads the keys of this bridge's jobs, which are `langgraph:SCOPE:THREAD:PAUSE`.
pub struct JobKeys {
    prefix: String,
}

impl JobKeys {
    /// `scope` is a hash of the server's address and the graph.
    fn new(scope: &str) -> Self {
        Self {
            prefix: format!("langgraph:{}:", &scope[..8]),
        }
    }

    pub fn key(&self, thread: &str, pause: &str) -> String {
        format!("{}{thread}:{pause}", self.prefix)
    }

    /// The thread that `key` is about, if it is one of this bridge's keys.
    pub fn thread_of<'a>(&self, key: &'a str) -> Option<&'a str> {
        let (thread, _pause) = key.strip_prefix(&self.prefix)?.rsplit_once(':')?;
        Some(thread)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_gives_its_thread_back_to_its_own_bridge_alone() {
        let keys = JobKeys::new("0123456789");
        let key = keys.key("tenant:7", "abc");
        assert_eq!(key, "langgraph:01234567:tenant:7:abc");
        assert_eq!(keys.thread_of(&key), Some("tenant:7"));
        assert_eq!(JobKeys::new("9876543210").thread_of(&key), None);
    }
}
