//! Runs the program of a lens or a `run` step: with no shell, in a folder of its own that holds a
//! copy of the job's files.

mod environment;
mod folder;
mod names;
mod process;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf, absolute};
use std::process::ExitStatus;
use std::time::Duration;

use folder::Folder;
use names::Names;
pub use names::Purpose;
use process::Running;
use serde_json::Value;
use tokio::process::Command;

use super::blocking::blocking;
use super::failure::Failure;
use super::step::StepRun;
use crate::packet::FileRole;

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
    purpose: Purpose,
    words: &[String],
    timeout_seconds: Option<u64>,
    mut input: Value,
) -> Result<Finished, Failure> {
    let name = &words[0];
    let turns = run.shared.program_turns.of(&run.job.service.name, words);
    let _turn = turns.acquire().await;
    let names = Names::new(purpose, words);
    let folder = blocking(|| Folder::holding(run.job.files, &names))
        .map_err(|why| format!("cannot copy the files for {name}: {why}"))?;
    input["work"] = file_names(run, FileRole::Work, &names).collect();
    input["sources"] = file_names(run, FileRole::Source, &names).collect();
    input["references"] = file_names(run, FileRole::Reference, &names).collect();

    run.report_progress(&format!("running {name}"));
    let running = command(run, words, &names, &folder)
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

    let stderr = names.restored(&output.stderr);
    let last_words = String::from_utf8_lossy(&stderr);
    let complaint = format!("{name} failed ({}) {}", output.status, last_words.trim());
    Ok(Finished {
        folder,
        status: output.status,
        stdout: names.restored(&output.stdout),
        complaint: complaint.trim_end().into(),
    })
}

fn file_names(run: StepRun, role: FileRole, names: &Names) -> impl Iterator<Item = String> {
    run.documents(role)
        .map(|document| names.given(&document.name))
}

/// The paths in `words` start from where signoff runs, so that no submitted file can stand in for a script.
fn command(run: StepRun, words: &[String], names: &Names, folder: &Folder) -> io::Result<Command> {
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
            command.args(file_names(run, FileRole::Work, names).map(|name| format!("./{name}")));
        } else {
            command.arg(argument(word, names.purpose)?);
        }
    }
    command
        .env_clear()
        .envs(environment::variables(run, folder)?)
        .current_dir(folder.path());
    Ok(command)
}

/// A word of the command, with the path that it is or that it gives to an option made absolute.
fn argument(word: &str, purpose: Purpose) -> io::Result<OsString> {
    let is_path = |text: &str| text.starts_with("./") || text.starts_with("../");
    if is_path(word) {
        return Ok(absolute(word)?.into());
    }
    // A maker's option may name a file that it is about to write, as in `--out=./a.csv`.
    if let Some((option, path)) = word.split_once('=')
        && option.starts_with('-')
        && is_path(path)
        && (purpose == Purpose::Judging || Path::new(path).is_file())
    {
        let mut argument = OsString::from(format!("{option}="));
        argument.push(absolute(path)?);
        return Ok(argument);
    }
    Ok(word.into())
}
