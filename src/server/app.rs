//! What every request shares.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::events::Listeners;
use super::runner::Runner;
use super::store::{Blobs, Store};
use super::{Failure, Options, Result};
use crate::flow::{Service, Services};
use crate::packet::{Me, sha256};

pub struct App {
    pub store: Store,
    pub services: Services,
    /// The versions that jobs started under, by the hash of their text.
    kept_services: Mutex<HashMap<String, Arc<Service>>>,
    /// The hash of the embedded person's token, and that person.
    pub embedded: Option<(String, Me)>,
    pub sandbox: bool,
    pub lease: Duration,
    pub listeners: Listeners,
    pub runner: Runner,
    pub stopping: CancellationToken,
}

impl App {
    pub async fn open(options: &Options, embedded_token: &str) -> anyhow::Result<Self> {
        let services = options
            .services
            .as_deref()
            .map_or_else(|| Ok(Services::built_in()), Services::load)?;
        let runner = Runner::new(options)?;
        let store = Store::open(&options.location()?).await?;
        let embedded = options.embedded.then(|| {
            let name = whoami::username().unwrap_or_else(|_| "me".into());
            let me = Me {
                name,
                roles: vec!["owner".into()],
                store: store.id.clone(),
                key: None,
                embedded: true,
            };
            (sha256(embedded_token.as_bytes()), me)
        });
        Ok(Self {
            store,
            services,
            kept_services: Mutex::default(),
            embedded,
            sandbox: options.sandbox,
            lease: options.lease,
            listeners: Listeners::default(),
            runner,
            stopping: CancellationToken::new(),
        })
    }

    pub async fn kept_service(&self, hash: &str) -> Result<Arc<Service>> {
        let kept = || {
            self.kept_services
                .lock()
                .expect("nothing panics with this lock")
        };
        if let Some(service) = kept().get(hash) {
            return Ok(service.clone());
        }
        let mut blobs = Blobs::default();
        blobs.load(&self.store, vec![hash]).await?;
        let service = Service::parse(&String::from_utf8_lossy(blobs.get(hash)?)).map_err(|_| {
            Failure::Internal(
                "this release cannot read the service file that the job started under".into(),
            )
        })?;
        Ok(kept()
            .entry(hash.into())
            .or_insert(Arc::new(service))
            .clone())
    }
}

/// Runs `work` over `bytes` of input: at once if that is quick, and otherwise where it delays no other request.
pub async fn compute<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    if bytes < 16 * 1024 {
        work()
    } else {
        tokio::task::spawn_blocking(work).await?
    }
}
