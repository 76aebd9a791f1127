//! `run` steps and lenses: a program with no shell, in a folder of its own that holds a copy of the job's files.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;

use super::definition::Lens;
use super::model::DEFAULT_KEYS;
use super::review::Looked;
use super::{Failure, Run, blocking, make};
use crate::packet::limits::{FILE_BYTES, FILES, MIB, ORDER_BYTES};
use crate::packet::{File, FileRole};
use crate::work;

const TIMEOUT_SECONDS: u64 = 300;
const AT_ONCE: usize = 8;
const KEPT_STDERR: usize = 600;

struct Ran {
    folder: TempDir,
    status: ExitStatus,
    stdout: Vec<u8>,
    /// How it ended, with its last words.
    ending: String,
}

/// The files that the program wrote or changed, and what it printed if it wrote none.
pub async fn make(run: Run<'_>, round: u32, answer: &[usize]) -> Result<Vec<File>, Failure> {
    let step = run.step();
    let (findings, notes) = make::to_answer(run, answer);
    let prompt = step.filled_prompt(run.job.input);
    let told = json!({"round": round, "prompt": prompt, "input": run.job.input, "findings": findings, "notes": notes});
    let ran = execute(run, &step.run, step.timeout_seconds, told).await?;
    if !ran.status.success() {
        return Err(ran.ending.into());
    }
    let mut made = blocking(|| changed_files(ran.folder.path(), run.job.files))
        .map_err(|why| format!("cannot take what {} made: {why}", step.run[0]))?;
    let unwritten = step.output.as_ref().map_or(made.is_empty(), |name| {
        made.iter().all(|file| &file.name != name)
    });
    if unwritten && !ran.stdout.is_empty() {
        let name = step
            .output
            .clone()
            .unwrap_or_else(|| format!("{}.txt", step.name));
        let before = run
            .job
            .files
            .iter()
            .find(|file| file.name == name)
            .cloned()
            .unwrap_or_default();
        made.push(File {
            name,
            bytes: ran.stdout.into(),
            ..before
        });
    }
    Ok(made)
}

pub async fn look(run: Run<'_>, lens: &Lens) -> Looked {
    let ran = match execute(
        run,
        &lens.def.run,
        lens.def.timeout_seconds,
        json!({"brief": run.brief()}),
    )
    .await
    {
        Ok(ran) => ran,
        Err(failure) => return Looked::failed(failure),
    };
    let reviews = match blocking(|| work::read_findings(&ran.stdout, run.work)) {
        Ok(reviews) => reviews,
        Err(_) if !ran.status.success() => return Looked::failed(ran.ending),
        Err(problem) => {
            return Looked::failed(format!("{} printed no review: {problem}", lens.def.run[0]));
        }
    };
    let doubt = reviews
        .is_empty()
        .then(|| format!("{} printed no review", lens.def.run[0]));
    let mut looked = Looked {
        doubt,
        ..Looked::default()
    };
    for review in reviews {
        let unsure = review
            .signals
            .values()
            .any(Option::is_none)
            .then(|| "the program could not tell".to_owned());
        looked.doubt = looked
            .doubt
            .or(review.errors.into_values().next())
            .or(unsure);
        looked.findings.extend(review.findings);
    }
    for finding in &mut looked.findings {
        if !finding.lens.is_empty() && finding.lens != lens.name {
            finding
                .extra
                .entry("tool")
                .or_insert_with(|| finding.lens.as_str().into());
        }
    }
    // Linters exit 1 to say that they found something. Any other failure may have cut the list short.
    if !(ran.status.success() || ran.status.code() == Some(1) && !looked.findings.is_empty()) {
        looked.doubt = Some(ran.ending);
    }
    looked
}

async fn execute(
    run: Run<'_>,
    words: &[String],
    timeout: Option<u64>,
    mut told: Value,
) -> Result<Ran, Failure> {
    let name = &words[0];
    let _turn = run
        .shared
        .programs
        .get_or_init(|| Semaphore::new(AT_ONCE))
        .acquire()
        .await;
    let folder = blocking(|| lay_out(run.job.files))
        .map_err(|why| format!("cannot copy the files for {name}: {why}"))?;
    for (field, role) in [
        ("work", FileRole::Work),
        ("sources", FileRole::Source),
        ("references", FileRole::Reference),
    ] {
        told[field] = names(run, role).collect();
    }
    (run.job.progress)(&format!("running {name}"));
    let child = command(run, words, folder.path()).and_then(|mut command| command.spawn());
    let mut group = Group::new(child.map_err(|why| format!("cannot start {name}: {why}"))?);
    let seconds = timeout.unwrap_or(TIMEOUT_SECONDS);
    let (status, stdout, stderr) =
        tokio::time::timeout(Duration::from_secs(seconds), group.finish(told.to_string()))
            .await
            .map_err(|_| {
                format!(
                    "{name} timed out after {seconds} s; raise timeout_seconds if it needs longer"
                )
            })?
            .map_err(|why| format!("{name} was stopped: {why}"))?;
    let last_words = String::from_utf8_lossy(&stderr);
    let ending = format!("{name} failed ({status}) {}", last_words.trim())
        .trim_end()
        .into();
    Ok(Ran {
        folder,
        status,
        stdout,
        ending,
    })
}

fn names<'a>(run: Run<'a>, role: FileRole) -> impl Iterator<Item = &'a str> {
    run.work
        .documents
        .iter()
        .filter(move |document| document.role == role)
        .map(|document| document.name.as_str())
}

fn command(run: Run, words: &[String], folder: &Path) -> io::Result<Command> {
    // The owner's own paths start from where signoff runs, so that no submitted file can stand in for a script.
    let anchored = |word: &str| std::path::absolute(word);
    let program = if words[0].contains('/') {
        anchored(&words[0])?
    } else {
        PathBuf::from(&words[0])
    };
    let mut command = Command::new(program);
    for word in &words[1..] {
        match word.as_str() {
            // With `./`, a file's name cannot be read as an option.
            "{files}" => command.args(names(run, FileRole::Work).map(|name| format!("./{name}"))),
            word if word.starts_with("./") || word.starts_with("../") => {
                command.arg(anchored(word)?)
            }
            word => command.arg(word),
        };
    }
    let service = run.job.service;
    let keys = service
        .models
        .values()
        .chain(run.shared.models.values())
        .filter_map(|model| model.key_env.as_deref());
    let secrets: Vec<_> = keys
        .chain(DEFAULT_KEYS)
        .chain(service.webhooks.iter().map(|hook| &*hook.secret_env))
        .collect();
    let open = |(name, _): &(&String, &String)| {
        !name.starts_with("SIGNOFF_") && !secrets.contains(&name.as_str())
    };
    command
        .env_clear()
        .envs(run.shared.environment.iter().filter(open))
        .env("PWD", folder)
        .current_dir(folder);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    #[cfg(unix)]
    command.process_group(0);
    Ok(command)
}

/// A program and all that it starts, which end when this is dropped.
struct Group {
    child: Child,
    leader: Leader,
}

struct Leader(#[cfg_attr(not(unix), expect(dead_code))] Option<u32>);

impl Drop for Leader {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(leader) = self
            .0
            .and_then(|id| rustix::process::Pid::from_raw(id as i32))
        {
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}

impl Group {
    fn new(child: Child) -> Self {
        Self {
            leader: Leader(child.id()),
            child,
        }
    }

    async fn finish(&mut self, input: String) -> io::Result<(ExitStatus, Vec<u8>, Vec<u8>)> {
        let Self { child, leader } = self;
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are piped");
        let tell = async move {
            // A program need not read what it is told.
            let _ = stdin.write_all(input.as_bytes()).await;
            Ok(())
        };
        let wait = async {
            let status = child.wait().await;
            // What it left running would hold the pipes open.
            *leader = Leader(None);
            status
        };
        let ((), status, stdout, stderr) =
            tokio::try_join!(tell, wait, capped(stdout), tail(stderr))?;
        Ok((status, stdout, stderr))
    }
}

async fn capped(pipe: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if pipe
        .take(FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .await?
        > FILE_BYTES
    {
        return Err(io::Error::other(format!(
            "it printed more than the limit of {} MiB",
            FILE_BYTES / MIB
        )));
    }
    Ok(bytes)
}

async fn tail(mut pipe: impl AsyncRead + Unpin) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(64 * 1024);
    while pipe.read_buf(&mut bytes).await? > 0 {
        bytes.drain(..bytes.len().saturating_sub(KEPT_STDERR));
    }
    Ok(bytes)
}

fn lay_out(files: &[File]) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("signoff-").tempdir()?;
    for file in files {
        if !Path::new(&file.name)
            .components()
            .all(|part| matches!(part, std::path::Component::Normal(_)))
        {
            return Err(io::Error::other(format!(
                "{} is not a relative name",
                file.name
            )));
        }
        let path = folder.path().join(&file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        std::fs::write(path, &file.bytes)?;
    }
    Ok(folder)
}

/// Links are not followed, and new hidden files and caches are not work.
fn changed_files(root: &Path, before: &[File]) -> io::Result<Vec<File>> {
    let before: HashMap<_, _> = before
        .iter()
        .map(|file| (file.name.as_str(), file))
        .collect();
    let (mut changed, mut folders, mut total) = (Vec::new(), vec![String::new()], 0);
    while let Some(prefix) = folders.pop() {
        for entry in std::fs::read_dir(root.join(&prefix))? {
            let entry = entry?;
            let (name, about) = (
                format!("{prefix}{}", entry.file_name().to_string_lossy()),
                entry.metadata()?,
            );
            let old = before.get(name.as_str()).copied();
            let scratch = old.is_none()
                && name
                    .split('/')
                    .any(|part| part.starts_with('.') || part == "__pycache__");
            if about.is_dir() {
                folders.push(name + "/");
            } else if about.is_file() && !scratch {
                total += about.len();
                if about.len() > FILE_BYTES as u64
                    || total > ORDER_BYTES as u64
                    || changed.len() >= FILES
                {
                    let limits = format!(
                        "{} MiB a file, {} MiB and {FILES} files",
                        FILE_BYTES / MIB,
                        ORDER_BYTES / MIB
                    );
                    return Err(io::Error::other(format!(
                        "{name} is past the limits of {limits}"
                    )));
                }
                let bytes = std::fs::read(entry.path())?;
                if old.is_none_or(|old| old.bytes != bytes) {
                    changed.push(File {
                        name,
                        bytes: bytes.into(),
                        ..old.cloned().unwrap_or_default()
                    });
                }
            }
        }
    }
    changed.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(changed)
}
