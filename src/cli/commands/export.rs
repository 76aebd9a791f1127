//! `signoff export`: a job's files, reviews and attestations, in a folder and nowhere else.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::attest::EXPORT_FOLDERS;
use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::say;
use crate::client::disk;
use crate::config::Settings;
use crate::packet::{File, Job, JobId};

/// Write a job out: its work, its reviews and its attestations
#[derive(clap::Args)]
pub struct Args {
    /// The job's id, from `signoff jobs`
    job: JobId,
    /// Gets job.json, work/, review/, first-look/ and attestation/. Nothing that is already there is replaced
    dir: PathBuf,
}

const JOB_FILE: &str = "job.json";

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let export = with_service(&settings, async |client| {
        Ok(client.export(&args.job).await?)
    })?;
    let id = export.job.id.clone();
    let state = export.job.state.name();
    let mut files = export.files;
    files.push(job_file(export.job)?);
    write(&files, &args.dir)?;
    let dir = args.dir.display();
    say(format_args!("wrote {id}, which is {state}, to {dir}"));
    Ok(Exit::Done)
}

/// The reviews are left out. They have files of their own, whose bytes a signature covers.
fn job_file(mut job: Job) -> Result<File> {
    job.reviews.clear();
    let mut json = serde_json::to_value(&job)?;
    if let Some(fields) = json.as_object_mut() {
        fields.shift_remove("reviews");
    }
    Ok(File::new(JOB_FILE, format!("{json:#}\n")))
}

/// Builds the export in a new folder and then moves it in, so that no link is followed and no
/// export is left half made.
fn write(files: &[File], dir: &Path) -> Result<()> {
    for File { name, .. } in files {
        ensure!(
            belongs_in_export(name),
            "the service sent a file named {name:?}, which has no place in an export"
        );
    }
    let top_names: BTreeSet<_> = files
        .iter()
        .filter_map(|file| file.name.split('/').next())
        .collect();
    for name in &top_names {
        let path = dir.join(name);
        ensure!(
            path.symlink_metadata().is_err(),
            "{} is already there; export to another folder, or remove it first",
            path.display()
        );
    }
    let cannot_write_in_dir = || format!("cannot write in {}", dir.display());
    disk::private_folder(dir)?;
    let staging = tempfile::tempdir_in(dir).with_context(cannot_write_in_dir)?;
    for file in files {
        let path = staging.path().join(&file.name);
        disk::private_folder(path.parent().unwrap_or(staging.path()))?;
        write_new(&path, &file.bytes)
            .with_context(|| format!("cannot write {}", dir.join(&file.name).display()))?;
    }
    for name in &top_names {
        fs::rename(staging.path().join(name), dir.join(name)).with_context(cannot_write_in_dir)?;
    }
    Ok(())
}

/// It replaces nothing, since two names can be one file where case is ignored.
fn write_new(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let mut file = crate::private::file().create_new(true).open(path)?;
    file.write_all(bytes)
}

fn belongs_in_export(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    let stays_inside = parts.all(|part| matches!(part, Component::Normal(_)));
    let has_known_place = match name.split_once('/') {
        Some((top, _)) => EXPORT_FOLDERS.contains(&top),
        None => name == JOB_FILE,
    };
    stays_inside && has_known_place && !name.contains('\\')
}
