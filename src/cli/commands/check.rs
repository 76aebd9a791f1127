//! `signoff check`: what each service file does, or what is wrong with it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::exit::Exit;
use crate::config::Settings;
use crate::flow::{Service, ServiceFiles, Services, service_files};
use crate::printable;

/// Read service files aloud, or say what is wrong with them
#[derive(clap::Args)]
pub struct Args {
    /// Service files, or folders of them [default: the built-in services, and those in the config folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: Args, settings: Settings) -> Result<Exit> {
    let mut descriptions = Vec::new();
    let paths = if args.paths.is_empty() {
        for service in Services::built_in().iter() {
            descriptions.push(describe(service, "built in"));
        }
        configured_files(&settings)?
    } else {
        named_files(args.paths)?
    };
    let mut files = ServiceFiles::default();
    let mut exit = Exit::Done;
    for path in paths {
        let checked = files.check_file(&path)?;
        for fault in &checked.faults {
            eprintln!("{fault}\n");
        }
        match checked.service {
            Some(service) => descriptions.push(describe(&service, &path.display().to_string())),
            None => exit = Exit::Failed,
        }
    }
    std::io::stdout().write_all(descriptions.join("\n").as_bytes())?;
    Ok(exit)
}

fn configured_files(settings: &Settings) -> Result<Vec<PathBuf>> {
    let folder = settings.config_dir.join("services");
    if folder.is_dir() {
        service_files(&folder)
    } else {
        Ok(Vec::new())
    }
}

fn named_files(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            let found = service_files(&path)?;
            ensure!(!found.is_empty(), "{} has no .toml files", path.display());
            files.extend(found);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

fn describe(service: &Service, origin: &str) -> String {
    let line = |label: &str, text: String| format!("{label:<7} {}\n", printable::line(&text));
    let mut text = line("service", format!("{} ({origin})", service.name));
    text += &line("steps", service.steps_line());
    if service.price > 0.0 {
        text += &line("price", format!("${:.2}", service.price));
    }
    if let Some(budget) = service.budget {
        text += &line("budget", format!("${budget:.2}"));
    }
    text
}
