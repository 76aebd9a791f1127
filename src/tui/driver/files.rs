//! Work on its way to and from other programs: the person's editor, the system's viewer, and a folder.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::client::Unsent;
use crate::packet::{File, Packet, apply_edits, limits};

/// What the system would run, and not show, is never handed to it.
const VIEWABLE: [&str; 16] = [
    "pdf", "docx", "xlsx", "pptx", "odt", "ods", "rtf", "txt", "md", "png", "jpg", "jpeg", "gif",
    "tif", "tiff", "webp",
];

/// A copy in a folder that only this user can read. It keeps its name, by which editors and viewers know its kind.
fn copy(file: &File) -> Result<(TempDir, PathBuf)> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix("signoff-").tempdir()?;
    let path = folder
        .path()
        .join(Path::new(&file.name).file_name().unwrap_or("work".as_ref()));
    std::fs::write(&path, &file.bytes)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok((folder, path))
}

pub fn edit(file: &File) -> Result<Vec<u8>> {
    let setting = ["VISUAL", "EDITOR"].iter().find_map(|name| {
        std::env::var(name)
            .ok()
            .filter(|value| !value.trim().is_empty())
    });
    let words = shell_words::split(setting.as_deref().unwrap_or(if cfg!(windows) {
        "notepad"
    } else {
        "vi"
    }))?;
    let (program, arguments) = words
        .split_first()
        .context("$VISUAL or $EDITOR names no program")?;
    let (_folder, path) = copy(file)?;
    // Our own standard input and output may be pipes.
    let terminal = || {
        std::fs::File::options()
            .read(true)
            .write(true)
            .open("/dev/tty")
            .map_or(Stdio::inherit(), Stdio::from)
    };
    let status = Command::new(program)
        .args(arguments)
        .arg(&path)
        .stdin(terminal())
        .stdout(terminal())
        .status();
    let status = status
        .with_context(|| format!("cannot run {program}; set $VISUAL or $EDITOR to your editor"))?;
    ensure!(
        status.success(),
        "{program} ended with {status}, so the file is as it was"
    );
    read(&path)
}

/// `path` is as a person types it, or as a terminal does when a file is dropped on it.
pub fn read_typed(path: &Path) -> Result<Vec<u8>> {
    let unquoted = shell_words::split(&path.to_string_lossy())
        .ok()
        .filter(|words| words.len() == 1 && !path.exists());
    let path = unquoted.map_or_else(|| path.to_owned(), |words| PathBuf::from(&words[0]));
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => read(&home.join(rest)),
        None => read(&path),
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| {
        file.take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
    });
    read.with_context(|| format!("cannot read {}", path.display()))?;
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
    let extension = Path::new(&file.name)
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let is_viewable = VIEWABLE.contains(&extension.as_str());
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
    let (folder, path) = copy(&File {
        name,
        ..file.clone()
    })?;
    open::that_detached(&path)
        .context("no viewer could be started; `signoff export` writes the file out")?;
    Ok(folder)
}

/// Writes a verdict, and the files as it would have left them, under `folder`.
pub fn recover(unsent: &Unsent, packet: Option<&Packet>, folder: &Path) -> Result<()> {
    use crate::client::disk::{Keep, write};
    write(
        &folder.join("verdict.json"),
        &serde_json::to_vec_pretty(&unsent.decision)?,
        Keep::Durably,
    )?;
    let Some(packet) = packet else { return Ok(()) };
    crate::work::check_files(&packet.files)?;
    for (fixed, _) in apply_edits(&packet.files, &unsent.decision.edits)?
        .iter()
        .zip(&packet.files)
        .filter(|(new, old)| new != old)
    {
        write(
            &folder.join("work").join(&fixed.name),
            &fixed.bytes,
            Keep::Durably,
        )?;
    }
    Ok(())
}
