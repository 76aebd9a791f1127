//! The HTTP clients and the queues for models, which all jobs share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use reqwest::Client;
use tokio::sync::Semaphore;
use url::{Origin, Url};

use crate::lens::failure::Failure;
use crate::outbound;

#[derive(Default)]
pub struct Connections {
    /// A client that could not be built is remembered by its reason.
    clients: Mutex<HashMap<Origin, Result<Client, String>>>,
    turns: Mutex<HashMap<Queue, Arc<Semaphore>>>,
}

/// The calls that wait for the same turns.
#[derive(PartialEq, Eq, Hash)]
pub struct Queue {
    pub url: Url,
    pub model: String,
    pub concurrency: usize,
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

    pub fn turns(&self, queue: Queue) -> Arc<Semaphore> {
        let mut turns = self.turns.lock().unwrap();
        let new = |queue: &Queue| Arc::new(Semaphore::new(queue.concurrency));
        turns.entry(queue).or_insert_with_key(new).clone()
    }
}

/// Why a request failed. The address is left out, since it may hold a password.
pub fn cause(error: reqwest::Error) -> String {
    outbound::cause(&error.without_url())
}
