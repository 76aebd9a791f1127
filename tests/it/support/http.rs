//! Blocking HTTP that owes nothing to the client under test.

use std::sync::LazyLock;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{DEADLINE, block_on};

/// A service, as one token sees it.
#[derive(Clone, Debug)]
pub struct Api {
    pub url: String,
    /// Empty for nobody.
    pub token: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Reply {
    /// The body, which must have come with this status.
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }
}

impl Api {
    pub fn new(url: &str, token: &str) -> Self {
        Self {
            url: url.into(),
            token: token.into(),
        }
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        send(self.request("GET", path)).unwrap()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: &Value) -> Reply {
        send(self.request("POST", path).json(body)).unwrap()
    }

    /// For headers, raw bodies and streams. Finish it with `send`, or under `block_on`.
    pub fn request(&self, method: &str, path: &str) -> reqwest::RequestBuilder {
        // No connection is kept, since tests kill servers and start others on the same port.
        static HTTP: LazyLock<reqwest::Client> = LazyLock::new(|| {
            let builder = reqwest::Client::builder()
                .no_proxy()
                .tls_certs_only([])
                .pool_max_idle_per_host(0);
            builder.timeout(DEADLINE).build().unwrap()
        });
        let request = HTTP.request(method.parse().unwrap(), format!("{}{path}", self.url));
        if self.token.is_empty() {
            request
        } else {
            request.bearer_auth(&self.token)
        }
    }

    /// Orders a job, and gives it once it is no longer `working`.
    #[track_caller]
    pub fn order(&self, order: &Value) -> Value {
        let job = self.post("/jobs", order).is(201);
        self.get(&format!("/jobs/{}?wait=60", job["id"].as_str().unwrap()))
            .is(200)
    }

    pub fn client(&self) -> signoff::client::Client {
        signoff::client::Client::new(&self.url, &self.token).unwrap()
    }
}

pub fn send(request: reqwest::RequestBuilder) -> reqwest::Result<Reply> {
    block_on(async {
        let response = request.send().await?;
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        let text = String::from_utf8_lossy(&response.bytes().await?).into_owned();
        Ok(Reply {
            status,
            headers,
            json: serde_json::from_str(&text).unwrap_or_default(),
            text,
        })
    })
}
