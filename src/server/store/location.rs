//! Where a store is.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use sqlx::ConnectOptions;
use sqlx::any::AnyConnectOptions;
use url::{Position, Url};

use super::dialect::{Dialect, POSTGRES, SQLITE};
use crate::private;

pub enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    /// Reads the value of `--database`. With none, the store is the SQLite file in the data folder.
    pub fn new(database: Option<&str>, data_dir: &Path) -> Result<Self> {
        let Some(database) = database else {
            return Ok(Self::Sqlite(data_dir.join("signoff.db")));
        };
        match database.split_once(':') {
            Some(("postgres" | "postgresql", _)) => {
                let url = database
                    .parse()
                    .context("the database's address is not a URL")?;
                Ok(Self::Postgres(url))
            }
            Some(("sqlite", rest)) => Ok(Self::Sqlite(sqlite_path(rest)?)),
            Some((scheme, rest)) if rest.starts_with("//") => bail!(
                "`{scheme}` databases are not supported; give postgres://…, or the path of a SQLite file"
            ),
            _ => Ok(Self::Sqlite(database.into())),
        }
    }

    pub(super) fn dialect(&self) -> &'static Dialect {
        match self {
            Self::Sqlite(_) => &SQLITE,
            Self::Postgres(_) => &POSTGRES,
        }
    }

    /// Makes the SQLite file if there is none, and says how to connect.
    pub(super) fn prepare(&self) -> Result<AnyConnectOptions> {
        let url = match self {
            Self::Postgres(url) => url.clone(),
            Self::Sqlite(path) => {
                let path = std::path::absolute(path)?;
                create_private_file(&path)?;
                let path = path.to_str().context("its path is not UTF-8")?;
                format!("sqlite:{}", utf8_percent_encode(path, NON_ALPHANUMERIC)).parse()?
            }
        };
        Ok(AnyConnectOptions::from_url(&url)?.disable_statement_logging())
    }
}

/// The path in a URL, given what follows its `sqlite:`.
fn sqlite_path(url: &str) -> Result<PathBuf> {
    let url = url.strip_prefix("//").unwrap_or(url);
    let encoded = url.split_once('?').map_or(url, |(path, _query)| path);
    let path = percent_decode_str(encoded).decode_utf8()?;
    if path.is_empty() || path == ":memory:" {
        bail!("a SQLite store must be a file; give its path, as in sqlite:signoff.db");
    }
    Ok(PathBuf::from(&*path))
}

/// SQLite gives its other files the mode of this one. A file that exists is never opened here, because closing it
/// would drop the locks that SQLite holds on it elsewhere in this process.
fn create_private_file(path: &Path) -> std::io::Result<()> {
    private::create_folder(path.parent().unwrap_or(path))?;
    match private::file().create_new(true).open(path) {
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// It never shows a password.
impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sqlite(path) => write!(out, "{}", path.display()),
            Self::Postgres(url) => {
                let host_and_path = &url[Position::BeforeHost..Position::AfterPath];
                write!(out, "postgres://{host_and_path}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(database: &str) -> Option<String> {
        let location = Location::new(Some(database), Path::new("data")).ok()?;
        Some(location.to_string())
    }

    #[test]
    fn a_sqlite_file_is_named_by_a_path_or_a_url() {
        assert_eq!(shown("my store.db").unwrap(), "my store.db");
        assert_eq!(
            shown("sqlite:///a/my%20store.db?mode=rwc").unwrap(),
            "/a/my store.db"
        );
    }

    #[test]
    fn a_password_is_never_shown() {
        let url = "postgresql://me:hush@127.0.0.1:1/jobs?password=hush";
        assert_eq!(shown(url).unwrap(), "postgres://127.0.0.1:1/jobs");
    }

    #[test]
    fn memory_and_other_databases_are_refused() {
        assert_eq!(shown("sqlite::memory:"), None);
        assert_eq!(shown("mysql://127.0.0.1:1/jobs"), None);
    }
}
