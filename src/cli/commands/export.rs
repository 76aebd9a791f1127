//! `signoff export`: a job's files, reviews and attestations, in a folder and nowhere else.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::connect::with_service;
use crate::cli::exit::Exit;
use crate::cli::output::say;
use crate::client::disk;
use crate::config::Settings;
use crate::packet::File;

/// Write a job out: its work, its reviews and its attestations
#[derive(clap::Args)]
pub struct Args {
    /// The job's id, from `signoff jobs`
    job: crate::packet::JobId,
    /// Gets job.json, work/, review/ and attestation/. Nothing that is already there is replaced
    dir: PathBuf,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let mut export = with_service(&settings, async |client| {
        Ok(client.export(&args.job).await?)
    })?;
    export.job.reviews.clear();
    let mut job = serde_json::to_value(&export.job)?;
    // They have files of their own, whose bytes are what a signature covers.
    job.as_object_mut().map(|job| job.shift_remove("reviews"));
    export
        .files
        .push(File::new("job.json", format!("{job:#}\n")));
    write(&export.files, &args.dir)?;
    let (id, state) = (&export.job.id, export.job.state.name());
    say(format_args!(
        "wrote {id}, which is {state}, to {}",
        args.dir.display()
    ));
    Ok(Exit::Done)
}

/// Builds the export in a new folder and then moves it in, so that no link is followed and none is left half made.
fn write(files: &[File], dir: &Path) -> Result<()> {
    for File { name, .. } in files {
        let plain = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let known = name == "job.json"
            || ["work/", "review/", "attestation/"]
                .iter()
                .any(|top| name.starts_with(top));
        ensure!(
            plain && known && !name.contains('\\'),
            "the service sent a file named {name:?}, which has no place in an export"
        );
    }
    let tops: BTreeSet<_> = files
        .iter()
        .filter_map(|file| file.name.split('/').next())
        .collect();
    if let Some(taken) = tops
        .iter()
        .map(|top| dir.join(top))
        .find(|path| path.symlink_metadata().is_ok())
    {
        anyhow::bail!(
            "{} is already there; export to another folder, or remove it first",
            taken.display()
        );
    }
    disk::private_folder(dir)?;
    let staging =
        tempfile::tempdir_in(dir).with_context(|| format!("cannot write in {}", dir.display()))?;
    for file in files {
        let path = staging.path().join(&file.name);
        disk::private_folder(path.parent().unwrap_or(staging.path()))?;
        // Two names can be one file where case is ignored.
        let written = crate::private::file()
            .create_new(true)
            .open(&path)
            .and_then(|mut new| new.write_all(&file.bytes));
        written.with_context(|| format!("cannot write {}", dir.join(&file.name).display()))?;
    }
    tops.iter().try_for_each(|top| {
        fs::rename(staging.path().join(top), dir.join(top))
            .with_context(|| format!("cannot write in {}", dir.display()))
    })
}
