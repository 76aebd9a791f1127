//! What every request and background loop shares.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::failure::{Failure, Result};
use super::listeners::Listeners;
use super::options::Options;
use super::records::access::TokenHash;
use super::records::blobs::BlobHash;
use super::records::job::JobBody;
use super::store::Store;
use crate::flow::{Service, Services};
use crate::lens::Lenses;
use crate::packet::{Me, new_id};
use crate::room::Room;

pub struct App {
    pub store: Store,
    /// The services that new jobs can be ordered from.
    pub services: Services,
    /// The service files that jobs started under, parsed when they were first needed.
    started_under: Mutex<HashMap<BlobHash, Arc<Service>>>,
    pub lenses: Lenses,
    /// A shared service has none.
    pub embedded_person: Option<EmbeddedPerson>,
    /// Whether AI steps and all lenses are simulated.
    pub sandbox: bool,
    /// How long a person holds a task without renewing.
    pub lease_length: Duration,
    pub listeners: Listeners,
    /// The memory that requests and steps share.
    pub room: Room,
    /// This process's name in the leases that it takes on steps.
    pub runner_id: String,
    pub runner_bell: Bell,
    pub stopping: CancellationToken,
}

/// The one person whom an embedded service serves.
pub struct EmbeddedPerson {
    pub token: TokenHash,
    pub me: Me,
}

/// Tells the runner that there may be a new step to run.
#[derive(Clone, Default)]
pub struct Bell(watch::Sender<bool>);

impl Bell {
    pub fn ring(&self) {
        self.0.send_replace(true);
    }

    /// It is marked as changed at every ring, and its value says whether there has ever been one.
    pub fn subscribe(&self) -> watch::Receiver<bool> {
        self.0.subscribe()
    }
}

impl App {
    pub async fn open(options: &Options, embedded_token: Option<&str>) -> anyhow::Result<Self> {
        let services = match &options.services {
            Some(folder) => Services::load(folder)?,
            None => Services::built_in(),
        };
        let lenses = Lenses::new(&options.settings)?;
        let store = Store::open(&options.location()?).await?;
        let embedded_person = embedded_token.map(|token| EmbeddedPerson {
            token: TokenHash::of(token),
            me: Me {
                name: whoami::username().unwrap_or_else(|_| "me".into()),
                roles: vec!["owner".into()],
                store: store.id.clone(),
                key: None,
                embedded: true,
            },
        });
        Ok(Self {
            store,
            services,
            started_under: Mutex::default(),
            lenses,
            embedded_person,
            sandbox: options.sandbox,
            lease_length: options.lease,
            listeners: Listeners::default(),
            room: Room::default(),
            runner_id: new_id("runner"),
            runner_bell: Bell::default(),
            stopping: CancellationToken::new(),
        })
    }

    pub fn is_embedded(&self) -> bool {
        self.embedded_person.is_some()
    }

    /// Whether this is an embedded service that nobody is waiting on. Its command may be about to exit.
    pub fn is_unattended(&self) -> bool {
        self.is_embedded() && !self.listeners.any()
    }

    /// The service as it was when `job` was ordered. Its file may have changed or gone since.
    pub async fn service_of(&self, job: &JobBody) -> Result<Arc<Service>> {
        let hash = &job.service_file;
        if let Some(service) = self.parsed_services().get(hash) {
            return Ok(service.clone());
        }
        let bytes = self.store.load_blob(hash).await?;
        let Ok(service) = Service::parse(&String::from_utf8_lossy(&bytes)) else {
            let why = "this release cannot read the service file that the job started under";
            return Err(Failure::Internal(why.into()));
        };
        let service = Arc::new(service);
        self.parsed_services().insert(hash.clone(), service.clone());
        Ok(service)
    }

    fn parsed_services(&self) -> MutexGuard<'_, HashMap<BlobHash, Arc<Service>>> {
        self.started_under
            .lock()
            .expect("nothing panics with this lock")
    }
}
