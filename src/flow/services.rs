//! The services that a server offers: the built-in ones, and a folder of files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::check::{duplicate_service, nearest};
use super::service::Service;
use crate::packet::{Problem, ProblemCode};

const BUILT_IN: [&str; 3] = [
    include_str!("../../assets/services/review.toml"),
    include_str!("../../assets/services/attest.toml"),
    include_str!("../../assets/services/gate.toml"),
];

/// Services, by name.
#[derive(Clone, Debug)]
pub struct Services(BTreeMap<String, Arc<Service>>);

impl Services {
    pub fn built_in() -> Self {
        let mut services = Self(BTreeMap::new());
        for text in BUILT_IN {
            services.add(Service::parse(text).expect("the built-in services pass `check`"));
        }
        services
    }

    /// The built-in services and those in `folder`.
    /// A file that has a built-in service's name takes its place.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut services = Self::built_in();
        let mut files = ServiceFiles::default();
        for path in service_files(folder)? {
            let checked = files.check_file(&path)?;
            let Some(service) = checked.service else {
                let faults = checked.faults.join("\n\n");
                bail!("{} fails `signoff check`\n{faults}", path.display())
            };
            services.add(service);
        }
        Ok(services)
    }

    fn add(&mut self, service: Service) {
        self.0.insert(service.name.clone(), Arc::new(service));
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Service>, Problem> {
        if let Some(service) = self.0.get(name) {
            return Ok(service);
        }
        let names: Vec<_> = self.0.keys().map(String::as_str).collect();
        let hint = match nearest(name, &names) {
            Some(meant) => format!("did you mean {meant}?"),
            None => format!("there are: {}", names.join(", ")),
        };
        let detail = format!("there is no service named {name}; {hint}");
        Err(Problem::new(ProblemCode::UnknownService, detail))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Service>> {
        self.0.values()
    }
}

/// Checks files one after another, and refuses a name that is used twice in one folder.
#[derive(Default)]
pub struct ServiceFiles {
    /// For each folder, the first file that had each service's name.
    first_files: HashMap<Option<PathBuf>, HashMap<String, PathBuf>>,
}

/// What `check` has to say of one file on disk.
#[derive(Debug)]
pub struct CheckedFile {
    /// Absent if the file has an error.
    pub service: Option<Service>,
    /// Each error and warning, as it is to be printed.
    pub faults: Vec<String>,
}

impl ServiceFiles {
    pub fn check_file(&mut self, path: &Path) -> Result<CheckedFile> {
        let shown_path = path.display().to_string();
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {shown_path}"))?;
        let text = crate::work::decode(&bytes);
        let mut checked = Service::check(&text);
        if let Some(service) = &checked.service {
            let first = self.first_file_named(&service.name, path);
            if first != path {
                let fault = duplicate_service(&text, &service.name, first);
                checked.faults.push(fault);
                checked.service = None;
            }
        }
        let faults = checked.faults.iter();
        Ok(CheckedFile {
            service: checked.service,
            faults: faults
                .map(|fault| fault.render(&shown_path, &text))
                .collect(),
        })
    }

    /// The first file in the folder of `path` to have this name, which may be `path` itself.
    fn first_file_named(&mut self, name: &str, path: &Path) -> &Path {
        let folder = path.parent().map(Path::to_path_buf);
        let in_folder = self.first_files.entry(folder).or_default();
        in_folder.entry(name.into()).or_insert_with(|| path.into())
    }
}

/// The `.toml` files in `folder`, by name. Hidden ones are left out, as editors make those.
pub fn service_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = || format!("cannot read the folder {}", folder.display());
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).with_context(unreadable)? {
        let entry = entry.with_context(unreadable)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".toml") && !name.starts_with('.') {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
