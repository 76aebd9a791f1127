//! Reading a request's token, path and query. Whatever is wrong with one is answered as a problem.

use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::packet::{Me, ProblemCode};
use crate::server::app::App;
use crate::server::events::Watcher;
use crate::server::failure::{Failure, Result};
use crate::server::people;
use crate::server::records::access::TokenHash;

const USUAL_PAGE_LIMIT: usize = 100;
const HIGHEST_PAGE_LIMIT: usize = 5_000;

/// Where the caller's name is left for the log, once their token has been checked.
pub type CallerName = Arc<OnceLock<String>>;

/// Someone whose token is valid. A handler that takes one is never reached by anyone else.
pub struct Caller {
    pub app: Arc<App>,
    pub me: Me,
    token: TokenHash,
}

impl Caller {
    pub fn into_watcher(self) -> Watcher {
        Watcher::new(self.app, self.me, self.token)
    }
}

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Some(token) = bearer_token(&parts.headers) else {
            let detail = "this service needs a token: send `Authorization: Bearer TOKEN`, or run `signoff login URL`";
            return Err(Failure::refused(ProblemCode::Unauthorized, detail));
        };
        let token = TokenHash::of(token);
        let me = people::identify(app, &token).await?;
        if let Some(name) = parts.extensions.get::<CallerName>() {
            name.get_or_init(|| me.name.clone());
        }
        Ok(Self {
            app: app.clone(),
            me,
            token,
        })
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let header = headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = header.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

/// The one variable part of a path, such as a job's id.
pub struct InPath<T>(pub T);

impl<S: Send + Sync, T: From<String>> FromRequestParts<S> for InPath<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Ok(Path(name)) = Path::<String>::from_request_parts(parts, state).await else {
            return Err(Failure::not_found("such path"));
        };
        refuse_nul(&name)?;
        Ok(Self(name.into()))
    }
}

/// PostgreSQL takes no NUL in text, and nothing in a store is named with one.
pub fn refuse_nul(name: &str) -> Result<()> {
    if name.contains('\0') {
        return Err(Failure::not_found("such name"));
    }
    Ok(())
}

/// Some of the query's parameters.
pub struct InQuery<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for InQuery<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(parameters)) => Ok(Self(parameters)),
            Err(error) => Err(Failure::refused(ProblemCode::BadQuery, error.body_text())),
        }
    }
}

/// Which page of a list is wanted.
#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The last page's `next`.
    after: Option<String>,
    /// 100 unless given, and at most 5,000.
    limit: Option<usize>,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit
            .unwrap_or(USUAL_PAGE_LIMIT)
            .clamp(1, HIGHEST_PAGE_LIMIT)
    }

    /// For the queue, whose pages are marked by rank.
    pub fn after_rank(&self) -> Result<Option<&str>> {
        if let Some(rank) = &self.after {
            refuse_nul(rank)?;
        }
        Ok(self.after.as_deref())
    }

    /// For the lists whose pages are marked by number. An empty `after` asks for the first page.
    pub fn after_number(&self) -> Result<Option<i64>> {
        let Some(after) = self.after.as_deref().filter(|after| !after.is_empty()) else {
            return Ok(None);
        };
        let Ok(number) = after.parse() else {
            let detail = "`after` must be the `next` of an earlier page";
            return Err(Failure::refused(ProblemCode::BadQuery, detail));
        };
        Ok(Some(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pages_limit_is_kept_in_range() {
        let limit = |limit| Paging { after: None, limit }.limit();
        assert_eq!([None, Some(0), Some(9_999)].map(limit), [100, 1, 5_000]);
    }

    #[test]
    fn a_token_is_read_only_after_bearer_in_any_case() {
        let token = |header: &str| {
            let headers = HeaderMap::from_iter([(AUTHORIZATION, header.parse().unwrap())]);
            bearer_token(&headers).map(str::to_owned)
        };
        assert_eq!(token("bEARER  abc").unwrap(), "abc");
        assert_eq!(token("Basic abc"), None);
        assert_eq!(token("abc"), None);
    }
}
