//! One request and its answer: where a token may go, how long to wait, and what counts as the service's word.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, RequestBuilder, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::Url;

use super::{Error, Result};
use crate::outbound::{cause, client_for, is_loopback};
use crate::packet::{Problem, sha256};

/// How long the service may say nothing.
const SILENCE: Duration = Duration::from_secs(30);
/// An upload is given the time that it would take at this many bytes a second.
const SLOWEST_UPLOAD: u64 = 32 << 10;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Arc<Url>,
    login: Arc<str>,
}

impl Client {
    /// Sends nothing. Refuses an address that would expose the token.
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let (base, token) = (address(url.trim())?, token.trim());
        let mut bearer = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| {
            Error::Unusable(
                "the token has a line break or a control character; copy it again".into(),
            )
        })?;
        bearer.set_sensitive(true);
        let builder = client_for(&base)
            .default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
            // The pool's sweeper would wake an idle process.
            .pool_idle_timeout(None)
            .tcp_keepalive(Duration::from_secs(15));
        let http = builder
            .build()
            .map_err(|why| Error::Unusable(format!("cannot set up TLS: {}", cause(&why))))?;
        Ok(Self {
            http,
            login: sha256(format!("{base}\n{token}").as_bytes()).into(),
            base: base.into(),
        })
    }

    /// The service's address, with no slash at the end.
    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// Names this address and token, and gives neither away.
    pub(super) fn login(&self) -> &str {
        &self.login
    }

    /// Each of `path` is one segment, whatever it holds.
    pub(super) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = Url::clone(&self.base);
        url.path_segments_mut()
            .expect("an http address has a path")
            .pop_if_empty()
            .extend(path);
        self.http.request(method, url)
    }

    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T> {
        self.parse(
            self.send(self.request(Method::GET, path).query(query), Duration::ZERO)
                .await?,
        )
        .await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.parse(self.send_json(path, body).await?).await
    }

    pub(super) async fn send_json(&self, path: &[&str], body: &impl Serialize) -> Result<Response> {
        let body = serde_json::to_vec(body).expect("the wire format is JSON");
        let upload = Duration::from_secs(body.len() as u64 / SLOWEST_UPLOAD);
        self.send(
            self.request(Method::POST, path)
                .header(CONTENT_TYPE, "application/json")
                .body(body),
            upload,
        )
        .await
    }

    /// The head of a successful answer, which may take `extra` longer than others.
    pub(super) async fn send(&self, request: RequestBuilder, extra: Duration) -> Result<Response> {
        let response = self.within(SILENCE + extra, request.send()).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if let Some(to) = response
            .headers()
            .get(LOCATION)
            .filter(|_| status.is_redirection())
        {
            let to = String::from_utf8_lossy(to.as_bytes());
            return Err(self.unreachable(format!(
                "it redirects to {to}, and a token never follows a redirect"
            )));
        }
        // A proxy's or a captive portal's error page must not be taken for a refusal.
        match serde_json::from_slice::<Problem>(&self.body(response).await?) {
            Ok(problem) if status.is_server_error() || matches!(status.as_u16(), 408 | 429) => {
                Err(Error::Failed(problem))
            }
            Ok(problem) => Err(problem.into()),
            Err(_) => Err(self.unreachable(format!("something else there answered {status}"))),
        }
    }

    pub(super) async fn parse<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        serde_json::from_slice(&self.body(response).await?).map_err(|why| {
            self.unreachable(format!("its answer is not a signoff service's ({why})"))
        })
    }

    pub(super) async fn body(&self, mut response: Response) -> Result<Vec<u8>> {
        let mut body = Vec::new();
        while let Some(chunk) = self.within(SILENCE, response.chunk()).await? {
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    async fn within<T>(
        &self,
        time: Duration,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T> {
        timeout(time, step)
            .await
            .map_err(|_| self.silent(time))?
            .map_err(|why| self.unreachable(cause(&why)))
    }

    pub(super) fn silent(&self, time: Duration) -> Error {
        self.unreachable(format!("no answer in {} s", time.as_secs()))
    }

    pub(super) fn unreachable(&self, why: impl ToString) -> Error {
        Error::Unreachable {
            url: self.url().into(),
            why: why.to_string(),
        }
    }
}

fn address(text: &str) -> Result<Url> {
    let refuse = |why: String| Err(Error::Unusable(why));
    let Some(mut url) = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
    else {
        return refuse(format!(
            "`{text}` is not an address; write it like https://signoff.example.com"
        ));
    };
    if !url.username().is_empty() || url.password().is_some() {
        return refuse(
            "the service's address holds a name or password; take it out, and give a token".into(),
        );
    }
    if url.scheme() == "http" && !is_loopback(&url) {
        return refuse(format!(
            "{text} is plain HTTP to another machine, where anyone on the way could read the token; use https://"
        ));
    }
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}
