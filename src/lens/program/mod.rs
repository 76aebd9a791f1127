//! Runs the program of a lens or a `run` step: with no shell, in a folder of its own that holds a
//! copy of the job's files.

mod folder;
mod process;

use std::io;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitStatus;
use std::time::Duration;

use folder::Folder;
use process::Running;
use serde_json::Value;
use tokio::process::Command;

use super::blocking::blocking;
use super::failure::Failure;
use super::step::StepRun;
use crate::packet::FileRole;

/// How many programs may run at once, over all jobs.
pub const MOST_AT_ONCE: usize = 8;
const DEFAULT_TIMEOUT_SECONDS: u64 = 300;

/// A program that has ended by itself, well or badly.
pub struct Finished {
    /// The folder is removed when this is dropped.
    pub folder: Folder,
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// What to say if its status counts as a failure. It ends with the last of its standard error.
    pub complaint: String,
}

/// Runs the command `words`. Its standard input is the object `input`, with the files' names added.
pub async fn execute(
    run: StepRun<'_>,
    words: &[String],
    timeout_seconds: Option<u64>,
    mut input: Value,
) -> Result<Finished, Failure> {
    let name = &words[0];
    let _turn = run.shared.program_turns.acquire().await;
    let folder = blocking(|| Folder::holding(run.job.files))
        .map_err(|why| format!("cannot copy the files for {name}: {why}"))?;
    input["work"] = file_names(run, FileRole::Work).collect();
    input["sources"] = file_names(run, FileRole::Source).collect();
    input["references"] = file_names(run, FileRole::Reference).collect();

    run.report_progress(&format!("running {name}"));
    let running = command(run, words, folder.path())
        .and_then(Running::start)
        .map_err(|why| format!("cannot start {name}: {why}"))?;
    let seconds = timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let finishing = running.finish(input.to_string());
    let output = tokio::time::timeout(Duration::from_secs(seconds), finishing)
        .await
        .map_err(|_| {
            format!("{name} timed out after {seconds} s; raise timeout_seconds if it needs longer")
        })?
        .map_err(|why| format!("{name} was stopped: {why}"))?;

    let last_words = String::from_utf8_lossy(&output.stderr);
    let complaint = format!("{name} failed ({}) {}", output.status, last_words.trim());
    Ok(Finished {
        folder,
        status: output.status,
        stdout: output.stdout,
        complaint: complaint.trim_end().into(),
    })
}

fn file_names(run: StepRun<'_>, role: FileRole) -> impl Iterator<Item = &str> {
    run.documents(role).map(|document| document.name.as_str())
}

/// The paths in `words` start from where signoff runs, so that no submitted file can stand in for a script.
fn command(run: StepRun, words: &[String], folder: &Path) -> io::Result<Command> {
    let name = &words[0];
    let program = if name.contains('/') {
        absolute(name)?
    } else {
        PathBuf::from(name)
    };
    let mut command = Command::new(program);
    for word in &words[1..] {
        if word == "{files}" {
            // With `./`, a file's name cannot be read as an option.
            command.args(file_names(run, FileRole::Work).map(|name| format!("./{name}")));
        } else if word.starts_with("./") || word.starts_with("../") {
            command.arg(absolute(word)?);
        } else {
            command.arg(word);
        }
    }
    command
        .env_clear()
        .envs(public_variables(run))
        .env("PWD", folder)
        .current_dir(folder);
    Ok(command)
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
