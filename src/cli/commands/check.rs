//! `signoff check`.

use std::io::Write;
use std::path::PathBuf;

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

pub fn run(Args { mut paths }: Args, settings: Settings) -> anyhow::Result<Exit> {
    let mut readings = Vec::new();
    let given = !paths.is_empty();
    if !given {
        readings.extend(
            Services::built_in()
                .iter()
                .map(|service| aloud(service, "built in")),
        );
        paths.extend(Some(settings.config_dir.join("services")).filter(|folder| folder.is_dir()));
    }
    let (mut files, mut exit) = (ServiceFiles::default(), Exit::Done);
    for path in paths {
        let found = if path.is_dir() {
            service_files(&path)?
        } else {
            vec![path.clone()]
        };
        anyhow::ensure!(
            !given || !found.is_empty(),
            "{} has no .toml files",
            path.display()
        );
        for path in found {
            let (service, faults) = files.check(&path)?;
            faults.iter().for_each(|fault| eprintln!("{fault}\n"));
            match service {
                Some(service) => readings.push(aloud(&service, &path.display().to_string())),
                None => exit = Exit::Failed,
            }
        }
    }
    std::io::stdout().write_all(readings.join("\n").as_bytes())?;
    Ok(exit)
}

fn aloud(service: &Service, from: &str) -> String {
    let mut lines = vec![
        ("service", format!("{} ({from})", service.name)),
        ("steps", service.steps_line()),
    ];
    lines.extend((service.price > 0.0).then(|| ("price", format!("${:.2}", service.price))));
    lines.extend(
        service
            .budget
            .map(|budget| ("budget", format!("${budget:.2}"))),
    );
    lines
        .iter()
        .map(|(label, text)| format!("{label:<7} {}\n", printable::line(text)))
        .collect()
}
