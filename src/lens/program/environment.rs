//! The environment of a program: it has no secrets, and nothing in it leads to a submitted file.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::folder::Folder;
use crate::lens::step::StepRun;

/// The variables that say where code or settings are looked for. A relative or empty entry in one
/// would mean the folder of submitted files.
const SEARCH_PATHS: [&str; 17] = [
    "PATH",
    "HOME",
    "BASH_ENV",
    "CLASSPATH",
    "DYLD_LIBRARY_PATH",
    "GEM_PATH",
    "LD_LIBRARY_PATH",
    "MYPYPATH",
    "NODE_PATH",
    "PERL5LIB",
    "PERLLIB",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    "RUBYLIB",
    "XDG_CONFIG_DIRS",
    "XDG_CONFIG_HOME",
];
/// With no PATH, some shells look in the working folder.
const DEFAULT_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub fn variables(run: StepRun, folder: &Folder) -> io::Result<BTreeMap<String, OsString>> {
    let mut variables: BTreeMap<String, OsString> = public_variables(run)
        .map(|(name, value)| (name.clone(), value.into()))
        .collect();
    for name in SEARCH_PATHS {
        let given = variables.remove(name).unwrap_or_default();
        let mut entries: Vec<PathBuf> = split_paths(&given).collect();
        entries.retain(|entry| entry.is_absolute());
        if name == "PYTHONPATH" {
            entries.insert(0, folder.python_startup());
        }
        if !entries.is_empty() {
            let joined = join_paths(entries).map_err(io::Error::other)?;
            variables.insert(name.into(), joined);
        }
    }
    if cfg!(unix) {
        let path = variables.entry("PATH".into());
        path.or_insert_with(|| DEFAULT_PATH.into());
    }
    // These keep Python and Windows from looking in the working folder first.
    for name in ["PYTHONSAFEPATH", "NoDefaultCurrentDirectoryInExePath"] {
        variables.insert(name.into(), "1".into());
    }
    variables.insert("PWD".into(), folder.path().into());
    Ok(variables)
}

/// The environment without our own settings, the models' keys and the webhooks' secrets.
fn public_variables(run: StepRun<'_>) -> impl Iterator<Item = (&String, &String)> {
    let service = run.job.service;
    let webhook_secrets = service
        .webhooks
        .iter()
        .map(|webhook| webhook.secret_env.as_str());
    let secrets: Vec<_> = run
        .shared
        .models
        .key_variables(service)
        .chain(webhook_secrets)
        .collect();
    run.shared
        .environment
        .iter()
        .filter(move |(name, _)| !name.starts_with("SIGNOFF_") && !secrets.contains(&name.as_str()))
}
