//! A LangGraph server's waiting runs, turned into jobs through the client, and their verdicts turned into answers.
//!
//! A job's key names the exact question that it asks, and a thread's runs show which questions were answered, so every
//! step is worked out afresh from the two and a kill loses nothing. All that the bridge stores is what it has posted.

mod api;
mod arguments;
mod attend;
mod calls;
mod conversation;
mod pause;
mod posted;
mod question;
mod rounds;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use self::api::LangGraph;
use self::posted::Posted;
use crate::client::Client;
use crate::packet::sha256;

pub struct Options {
    /// The LangGraph server's address.
    pub url: String,
    /// Only this graph's threads.
    pub graph: Option<String>,
    /// Where tool calls are ordered, and orders that name no service.
    pub service: String,
    /// Between looks for new pauses.
    pub every: Duration,
    /// Whoever runs the bridge also means to decide its jobs.
    pub decides: bool,
    pub data_dir: PathBuf,
}

/// What the bridge has to say. It prints nothing itself.
pub enum Report {
    /// A job was ordered, answered or withdrawn.
    Did(String),
    /// An interrupt that gets no job and no answer.
    LeftAlone(String),
    /// What failed, and will be tried again.
    Trouble(String),
}

struct Bridge {
    langgraph: LangGraph,
    client: Client,
    options: Options,
    /// The name of the client's token.
    me: String,
    /// Starts the key of every job for this server and graph. The thread and the question follow.
    key_prefix: String,
    posted: Posted,
    report: Box<dyn Fn(Report) + Send + Sync>,
}

pub struct Running {
    stopping: CancellationToken,
    task: JoinHandle<Result<bool>>,
}

impl Running {
    /// After `stop` it posts the verdicts that have been given. False if one may be left.
    pub async fn until(mut self, stop: impl Future<Output = ()>) -> Result<bool> {
        tokio::select! {
            failed = &mut self.task => return failed?,
            () = stop => self.stopping.cancel(),
        }
        self.task.await?
    }
}

/// Fails if either side cannot be used now. Later failures are reported and tried again.
pub async fn start(
    client: Client,
    options: Options,
    report: impl Fn(Report) + Send + Sync + 'static,
) -> Result<Running> {
    let langgraph = LangGraph::new(&options.url, options.graph.clone())?;
    let (me, services) = tokio::try_join!(client.me(), client.services())?;
    let may_order = me
        .roles
        .iter()
        .any(|role| role == "submitter" || role == "owner");
    ensure!(
        may_order,
        "the bridge orders jobs, and {}'s token lacks the role `submitter`",
        me.name
    );
    let Some(service) = services
        .iter()
        .find(|service| service.name == options.service)
    else {
        let names: Vec<_> = services
            .iter()
            .map(|service| service.name.as_str())
            .collect();
        bail!(
            "there is no service named {}; there are: {}",
            options.service,
            names.join(", ")
        );
    };
    ensure!(
        !options.decides || me.embedded || service.self_review,
        "at {} nobody decides a job that they submitted; run `signoff bridge langgraph {}` with a token of its own, \
         and open the queue with `signoff`",
        client.url(),
        langgraph.address(),
    );
    langgraph.check().await?;

    let scope = sha256(
        format!(
            "{}\n{}",
            langgraph.address(),
            options.graph.as_deref().unwrap_or_default()
        )
        .as_bytes(),
    );
    let key_prefix = format!("langgraph:{}:", &scope[..8]);
    let whose = sha256(format!("{}\n{}\n{scope}", me.store, me.name).as_bytes());
    let posted = Posted::open(&options.data_dir.join("bridges"), &whose[..16])?;

    let bridge = Bridge {
        langgraph,
        client,
        options,
        me: me.name,
        key_prefix,
        posted,
        report: Box::new(report),
    };
    let stopping = CancellationToken::new();
    Ok(Running {
        task: tokio::spawn(rounds::run(bridge.into(), stopping.clone())),
        stopping,
    })
}
