//! Work on its way to and from other programs: the person's editor, the system's viewer, and a folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::client::Unsent;
use crate::client::disk::{self, Keep};
use crate::packet::{File, Packet, apply_edits, limits};
use crate::work;

/// The system shows files of these kinds. One of another kind might be run, and is never handed to it.
const VIEWABLE: [&str; 16] = [
    "pdf", "docx", "xlsx", "pptx", "odt", "ods", "rtf", "txt", "md", "png", "jpg", "jpeg", "gif",
    "tif", "tiff", "webp",
];

/// Copies the bytes to a folder that only this user can read. The copy keeps its name, by which
/// editors and viewers know its kind.
fn private_copy(name: &str, bytes: &[u8]) -> Result<(TempDir, PathBuf)> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("signoff-").tempdir()?;
    let name = Path::new(name).file_name().unwrap_or("work".as_ref());
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
    Ok((folder, path))
}

/// The copy that the person's editor has left. It is removed when this is dropped.
pub struct Edited {
    folder: TempDir,
    path: PathBuf,
}

impl Edited {
    pub fn read(&self) -> Result<Vec<u8>> {
        read(&self.path)
    }

    /// Leaves the copy on disk, and gives its path.
    pub fn keep(mut self) -> PathBuf {
        self.folder.disable_cleanup(true);
        self.path
    }
}

pub fn edit(file: &File) -> Result<Edited> {
    let words = shell_words::split(&editor())?;
    let (program, arguments) = words
        .split_first()
        .context("$VISUAL or $EDITOR names no program")?;
    let (folder, path) = private_copy(&file.name, &file.bytes)?;
    let status = Command::new(program)
        .args(arguments)
        .arg(&path)
        .stdin(terminal())
        .stdout(terminal())
        .status()
        .with_context(|| format!("cannot run {program}; set $VISUAL or $EDITOR to your editor"))?;
    ensure!(
        status.success(),
        "{program} ended with {status}, so the file is as it was"
    );
    Ok(Edited { folder, path })
}

fn editor() -> String {
    let mut settings = ["VISUAL", "EDITOR"]
        .iter()
        .filter_map(|name| std::env::var(name).ok());
    let fallback = if cfg!(windows) { "notepad" } else { "vi" };
    settings
        .find(|value| !value.trim().is_empty())
        .unwrap_or(fallback.into())
}

/// Our own standard input and output may be pipes, so the editor gets the terminal itself.
fn terminal() -> Stdio {
    let device = std::fs::File::options()
        .read(true)
        .write(true)
        .open("/dev/tty");
    device.map_or(Stdio::inherit(), Stdio::from)
}

/// `typed` is as a person types a path, or as a terminal does when a file is dropped on it.
pub fn read_typed(typed: &Path) -> Result<Vec<u8>> {
    let mut path = typed.to_owned();
    if !path.exists()
        && let Ok([unquoted]) = shell_words::split(&typed.to_string_lossy()).as_deref()
    {
        path = unquoted.into();
    }
    if let Ok(in_home) = path.strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        path = home.join(in_home);
    }
    read(&path)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let cannot = || format!("cannot read {}", path.display());
    let file = std::fs::File::open(path).with_context(cannot)?;
    let mut bytes = Vec::new();
    let past_limit = limits::FILE_BYTES as u64 + 1;
    file.take(past_limit)
        .read_to_end(&mut bytes)
        .with_context(cannot)?;
    ensure!(
        bytes.len() <= limits::FILE_BYTES,
        "{} is over the limit of {} MiB for a file",
        path.display(),
        limits::FILE_BYTES / limits::MIB
    );
    Ok(bytes)
}

/// The folder must outlive the viewer's start.
pub fn view(file: &File) -> Result<TempDir> {
    let extension = Path::new(&file.name).extension().unwrap_or_default();
    let is_viewable = VIEWABLE
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known));
    if !is_viewable && file.bytes.contains(&0) {
        bail!(
            "{} is of a kind that the system might run, so it is not opened; `signoff export` writes it out",
            file.name
        );
    }
    let name = if is_viewable {
        file.name.clone()
    } else {
        format!("{}.txt", file.name)
    };
    let (folder, path) = private_copy(&name, &file.bytes)?;
    open::that_detached(&path)
        .context("no viewer could be started; `signoff export` writes the file out")?;
    Ok(folder)
}

/// Writes a verdict, and the files as it would have left them, under `folder`.
pub fn recover(unsent: &Unsent, packet: Option<&Packet>, folder: &Path) -> Result<()> {
    let verdict = serde_json::to_vec_pretty(&unsent.decision)?;
    disk::write(&folder.join("verdict.json"), &verdict, Keep::Durably)?;
    let Some(packet) = packet else { return Ok(()) };
    // The names come from the service, and must not lead out of the folder.
    work::check_files(&packet.files)?;
    let fixed = apply_edits(&packet.files, &unsent.decision.edits)?;
    for (fixed, sent) in fixed.iter().zip(&packet.files) {
        if fixed != sent {
            disk::write(
                &folder.join("work").join(&fixed.name),
                &fixed.bytes,
                Keep::Durably,
            )?;
        }
    }
    Ok(())
}
