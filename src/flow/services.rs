//! The services that a server offers: the built-in ones, and a folder of files.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::Service;
use super::fault::nearest;
use crate::packet::{Problem, ProblemCode};

const BUILT_IN: [&str; 3] = [
    include_str!("../../assets/services/review.toml"),
    include_str!("../../assets/services/attest.toml"),
    include_str!("../../assets/services/gate.toml"),
];

#[derive(Clone, Debug)]
pub struct Services(BTreeMap<String, Arc<Service>>);

impl Services {
    pub fn built_in() -> Self {
        let parse = |text| Service::parse(text).expect("the built-in services pass `check`");
        Self(
            BUILT_IN
                .into_iter()
                .map(parse)
                .map(|service| (service.name.clone(), Arc::new(service)))
                .collect(),
        )
    }

    /// A file that has a built-in service's name takes its place.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut services = Self::built_in();
        let mut files = ServiceFiles::default();
        for path in service_files(folder)? {
            let (service, faults) = files.check(&path)?;
            let Some(service) = service else {
                bail!(
                    "{} fails `signoff check`\n{}",
                    path.display(),
                    faults.join("\n\n")
                )
            };
            services.0.insert(service.name.clone(), Arc::new(service));
        }
        Ok(services)
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Service>, Problem> {
        self.0.get(name).ok_or_else(|| {
            let names: Vec<_> = self.0.keys().map(String::as_str).collect();
            let next = match nearest(name, names.iter().copied()) {
                Some(meant) => format!("did you mean {meant}?"),
                None => format!("there are: {}", names.join(", ")),
            };
            Problem::new(
                ProblemCode::UnknownService,
                format!("there is no service named {name}; {next}"),
            )
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Service>> {
        self.0.values()
    }
}

/// Checks files one after another, and refuses a name that is used twice in one folder.
#[derive(Default)]
pub struct ServiceFiles(HashMap<(Option<PathBuf>, String), PathBuf>);

impl ServiceFiles {
    /// The service, unless it has an error, and each fault as it is to be printed.
    pub fn check(&mut self, path: &Path) -> Result<(Option<Service>, Vec<String>)> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = crate::work::decode(&bytes);
        let mut checked = Service::check(&text);
        if let Some(name) = checked.service.as_ref().map(|service| service.name.clone()) {
            let first = self
                .0
                .entry((path.parent().map(Into::into), name.clone()))
                .or_insert_with(|| path.into());
            if first != path {
                checked.service = None;
                checked.faults.push(super::Fault {
                    code: "duplicate_service",
                    says: format!("{} is also named `{name}`", first.display()),
                    fix: "rename one of the two".into(),
                    span: super::check::name_span(&text),
                    is_warning: false,
                });
            }
        }
        let path = path.display().to_string();
        Ok((
            checked.service,
            checked
                .faults
                .iter()
                .map(|fault| fault.render(&path, &text))
                .collect(),
        ))
    }
}

/// The `.toml` files in `folder`, by name. Hidden ones are left out, as editors make those.
pub fn service_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read the folder {}", folder.display()))?;
    paths.retain(|path| {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        name.ends_with(".toml") && !name.starts_with('.')
    });
    paths.sort();
    Ok(paths)
}
