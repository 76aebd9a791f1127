//! One request and its answer: where a token may go, how long to wait, and what counts as the
//! service's word.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::Url;

use super::error::{Error, Result};
use crate::outbound::{cause, client_for, is_loopback};
use crate::packet::{Problem, sha256};

/// How long the service may say nothing.
const SILENCE: Duration = Duration::from_secs(30);
/// An upload is given the time that it would take at this many bytes a second.
const SLOWEST_UPLOAD: u64 = 32 << 10;
const NOT_A_SERVICE: &str = "its answer is not a signoff service's";

/// One service's address, with the token that every request to it carries. It is cheap to clone.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Arc<Url>,
    login_hash: Arc<str>,
}

impl Client {
    /// Refuses an address that would expose the token. It sends nothing.
    pub fn new(url: &str, token: &str) -> Result<Self> {
        let base = parse_address(url.trim())?;
        let token = token.trim();
        let http = client_for(&base)
            .default_headers(authorization(token)?)
            // The pool's sweeper would wake an idle process.
            .pool_idle_timeout(None)
            .tcp_keepalive(Duration::from_secs(15))
            .build()
            .map_err(|why| Error::Unusable(format!("cannot set up TLS: {}", cause(&why))))?;
        Ok(Self {
            http,
            login_hash: sha256(format!("{base}\n{token}").as_bytes()).into(),
            base: base.into(),
        })
    }

    /// The service's address, with no slash at the end.
    pub fn url(&self) -> &str {
        self.base.as_str().trim_end_matches('/')
    }

    /// Names this address and token, and gives neither away.
    pub(super) fn login_hash(&self) -> &str {
        &self.login_hash
    }

    /// Each item of `path` is one segment of the address, whatever characters it holds.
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
        let request = self.request(Method::GET, path).query(query);
        let response = self.send(request, Duration::ZERO).await?;
        self.parse(response).await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        let response = self.send_json(path, body).await?;
        self.parse(response).await
    }

    /// For a route whose success says all. The answer is still read, so that its connection can be
    /// used again.
    pub(super) async fn post_ignoring_answer(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<()> {
        let response = self.send_json(path, body).await?;
        self.read_body(response).await?;
        Ok(())
    }

    pub(super) async fn send_json(&self, path: &[&str], body: &impl Serialize) -> Result<Response> {
        let body = serde_json::to_vec(body).expect("the wire format is JSON");
        let upload_time = Duration::from_secs(body.len() as u64 / SLOWEST_UPLOAD);
        let request = self
            .request(Method::POST, path)
            .header(CONTENT_TYPE, "application/json")
            .body(body);
        self.send(request, upload_time).await
    }

    /// Gives the head of a successful answer, which may take `extra_time` longer than others.
    pub(super) async fn send(
        &self,
        request: RequestBuilder,
        extra_time: Duration,
    ) -> Result<Response> {
        let response = self.within(SILENCE + extra_time, request.send()).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status.is_redirection()
            && let Some(target) = response.headers().get(LOCATION)
        {
            let target = String::from_utf8_lossy(target.as_bytes());
            return Err(self.unreachable(format!(
                "it redirects to {target}, and a token never follows a redirect"
            )));
        }
        let body = self.read_body(response).await?;
        match serde_json::from_slice::<Problem>(&body) {
            Ok(problem) if may_work_later(status) => Err(Error::Failed(problem)),
            Ok(problem) => Err(Error::Refused(problem)),
            // A proxy's or a captive portal's error page must not be taken for a refusal.
            Err(_) => Err(self.unreachable(format!("something else there answered {status}"))),
        }
    }

    pub(super) async fn parse<T: DeserializeOwned>(&self, response: Response) -> Result<T> {
        let body = self.read_body(response).await?;
        serde_json::from_slice(&body)
            .map_err(|why| self.unreachable(format!("{NOT_A_SERVICE} ({why})")))
    }

    async fn read_body(&self, mut response: Response) -> Result<Vec<u8>> {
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
        match timeout(time, step).await {
            Ok(ended) => ended.map_err(|why| self.unreachable(cause(&why))),
            Err(_) => Err(self.silent_for(time)),
        }
    }

    pub(super) fn silent_for(&self, time: Duration) -> Error {
        self.unreachable(format!("no answer in {} s", time.as_secs()))
    }

    /// For an answer that is JSON, and lacks what the service always sends.
    pub(super) fn not_a_service(&self) -> Error {
        self.unreachable(NOT_A_SERVICE)
    }

    pub(super) fn unreachable(&self, why: impl ToString) -> Error {
        Error::Unreachable {
            url: self.url().into(),
            why: why.to_string(),
        }
    }
}

fn may_work_later(status: StatusCode) -> bool {
    status.is_server_error()
        || status == StatusCode::REQUEST_TIMEOUT
        || status == StatusCode::TOO_MANY_REQUESTS
}

fn authorization(token: &str) -> Result<HeaderMap> {
    let Ok(mut bearer) = HeaderValue::try_from(format!("Bearer {token}")) else {
        return Err(Error::Unusable(
            "the token has a line break or a control character; copy it again".into(),
        ));
    };
    bearer.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
}

fn parse_address(text: &str) -> Result<Url> {
    let mut url = match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => {
            return Err(Error::Unusable(format!(
                "`{text}` is not an address; write it like https://signoff.example.com"
            )));
        }
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::Unusable(
            "the service's address holds a name or password; take it out, and give a token".into(),
        ));
    }
    if url.scheme() == "http" && !is_loopback(&url) {
        return Err(Error::Unusable(format!(
            "{text} is plain HTTP to another machine, where anyone on the way could read the \
             token; use https://"
        )));
    }
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(address: &str) -> String {
        parse_address(address).unwrap_err().to_string()
    }

    #[test]
    fn an_address_keeps_its_path_and_loses_its_query() {
        let url = parse_address("https://example.com/review?a=1#top").unwrap();
        assert_eq!(url.as_str(), "https://example.com/review");
    }

    #[test]
    fn an_address_that_would_expose_the_token_is_refused() {
        assert!(refusal("http://example.com").contains("plain HTTP"));
        assert!(refusal("https://ann:secret@example.com").contains("name or password"));
        assert!(refusal("ftp://example.com").contains("is not an address"));
        assert!(parse_address("http://127.0.0.1:8787").is_ok());
    }
}
