//! The HTTP clients and the queues for models, which all jobs share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use reqwest::Client;
use tokio::sync::Semaphore;
use url::{Origin, Url};

use super::habits::Habits;
use crate::lens::failure::Failure;
use crate::outbound;

#[derive(Default)]
pub struct Connections {
    /// A client that could not be built is remembered by its reason.
    clients: Mutex<HashMap<Origin, Result<Client, String>>>,
    endpoints: Mutex<HashMap<Queue, Arc<Endpoint>>>,
}

/// The calls that wait for the same turns.
#[derive(PartialEq, Eq, Hash)]
pub struct Queue {
    pub url: Url,
    pub model: String,
    pub concurrency: usize,
}

/// One model at one address.
pub struct Endpoint {
    pub turns: Semaphore,
    habits: Mutex<Habits>,
}

impl Endpoint {
    pub fn habits(&self) -> MutexGuard<'_, Habits> {
        self.habits.lock().unwrap()
    }
}

impl Connections {
    pub fn client(&self, url: &Url) -> Result<Client, Failure> {
        let mut clients = self.clients.lock().unwrap();
        let build = || outbound::client_for(url).build().map_err(cause);
        match clients.entry(url.origin()).or_insert_with(build) {
            Ok(client) => Ok(client.clone()),
            Err(why) => Err(format!("cannot set up connections to models: {why}").into()),
        }
    }

    pub fn endpoint(&self, queue: Queue) -> Arc<Endpoint> {
        let mut endpoints = self.endpoints.lock().unwrap();
        let new = |queue: &Queue| {
            Arc::new(Endpoint {
                turns: Semaphore::new(queue.concurrency),
                habits: Mutex::default(),
            })
        };
        endpoints.entry(queue).or_insert_with_key(new).clone()
    }
}

/// Why a request failed. The address is left out, since it may hold a password.
pub fn cause(error: reqwest::Error) -> String {
    outbound::cause(&error.without_url())
}
