//! The arguments that `show`, `review` and `submit` share, and the orders that they stand for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::input::{self, Limit, is_stdin, label};
use super::names::wire_names;
use super::{sources, split};
use crate::packet::limits::{self, MIB};
use crate::packet::{File, FileRole, Order};
use crate::work::{self, Work};

/// A batch of orders is held in memory, so that all are checked before any is stored.
const BATCH_BYTES: usize = 1024 * MIB;

const ONE_FILE: Limit = Limit {
    bytes: limits::FILE_BYTES,
    of: "a file",
};
const ONE_ORDER: Limit = Limit {
    bytes: limits::ORDER_BYTES,
    of: "an order",
};
const ONE_COMMAND: Limit = Limit {
    bytes: BATCH_BYTES,
    of: "one command",
};
const FILE_OF_ORDERS: Limit = Limit {
    bytes: BATCH_BYTES,
    of: "a file of orders",
};
const FILE_OF_FINDINGS: Limit = Limit {
    bytes: limits::ORDER_BYTES,
    of: "a file of findings",
};

#[derive(clap::Args)]
pub struct WorkArgs {
    /// The work; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["order", "sources"])]
    pub files: Vec<PathBuf>,
    /// What the work was made from, shown beside it; several pair with the work by their names
    #[arg(long = "source", value_name = "FILE", num_args = 1..)]
    pub sources: Vec<PathBuf>,
    /// Read-only context, such as a glossary; may be repeated
    #[arg(long = "ref", value_name = "FILE")]
    pub references: Vec<PathBuf>,
    /// Another tool's findings, as review JSON or SARIF; may be repeated
    #[arg(long, value_name = "FILE")]
    pub findings: Vec<PathBuf>,
    /// Run this lens on the work; may be repeated
    #[arg(long = "lens", value_name = "NAME")]
    pub lenses: Vec<String>,
    /// Whole orders, as JSON or JSON Lines, in place of files
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "sources", "references", "findings", "stdin_name"])]
    pub order: Option<PathBuf>,
    /// What to call standard input; the extension tells its format
    #[arg(long, value_name = "NAME")]
    pub stdin_name: Option<String>,
}

/// Where each file that can be written back was read from, by its name in the order.
pub type Paths = BTreeMap<String, PathBuf>;

/// An order as it was given: not yet taken in, and seen by no lens.
#[derive(Default)]
pub struct GivenOrder {
    pub order: Order,
    pub paths: Paths,
    /// Its files as segments, where reading the findings has already needed that.
    pub work: Option<Work>,
}

/// A file that the arguments name.
struct NamedFile<'a> {
    path: &'a Path,
    role: FileRole,
    /// For work, what it was made from.
    source: Option<&'a Path>,
}

impl WorkArgs {
    /// One order, or with `--order` as many as the file holds.
    pub fn read(&self) -> Result<Vec<GivenOrder>> {
        let paths = (self.files.iter())
            .chain(&self.sources)
            .chain(&self.references)
            .chain(&self.findings);
        ensure!(
            paths.filter(|path| is_stdin(path)).count() < 2,
            "`-` is given twice, and standard input can be read once"
        );
        if let Some(path) = &self.order {
            return read_orders(path);
        }
        let files = self.named_files()?;
        ensure!(
            files.len() <= limits::FILES,
            "{} files is more than the limit of {} in one order; split them, or use \
             `submit --each`",
            files.len(),
            limits::FILES
        );
        Ok(vec![self.read_order(&files, ONE_ORDER)?])
    }

    /// One order for each work file, with its source and the references.
    pub fn read_each(&self) -> Result<Vec<GivenOrder>> {
        let whole = self.read_order(&self.named_files()?, ONE_COMMAND)?;
        let mut all = Vec::new();
        for order in split::by_work_file(whole.order, whole.work.as_ref()) {
            let mut paths = Paths::new();
            for file in &order.files {
                if let Some(path) = whole.paths.get(&file.name) {
                    paths.insert(file.name.clone(), path.clone());
                }
            }
            all.push(GivenOrder {
                order,
                paths,
                work: None,
            });
        }
        Ok(all)
    }

    /// Each file once, with the work first. One that is also the source or a reference is not work,
    /// so `*.json --source en.json` does what it seems to.
    fn named_files(&self) -> Result<Vec<NamedFile<'_>>> {
        let (sources, work) = sources::divide(&self.files, &self.sources);
        let by_role = [
            (FileRole::Source, sources),
            (FileRole::Reference, &self.references),
            (FileRole::Work, work),
        ];
        let mut seen = HashSet::new();
        let mut files = Vec::new();
        for (role, paths) in by_role {
            for path in paths {
                let real_path = path.canonicalize().unwrap_or_else(|_| path.clone());
                let is_new = seen.insert(real_path);
                if is_new {
                    files.push(NamedFile {
                        path,
                        role,
                        source: None,
                    });
                }
            }
        }
        files.sort_by_key(|file| file.role);
        ensure!(
            files.iter().any(|file| file.role == FileRole::Work),
            "every file given is also the source or a reference, which leaves no work; name \
             another file"
        );
        let with_role = |role| -> Vec<_> {
            let theirs = files.iter().filter(|file| file.role == role);
            theirs.map(|file| file.path).collect()
        };
        let paired = sources::pair(&with_role(FileRole::Work), &with_role(FileRole::Source))?;
        for (file, source) in files.iter_mut().zip(paired) {
            file.source = Some(source);
        }
        Ok(files)
    }

    /// `limit` is for all of the files together.
    fn read_order(&self, files: &[NamedFile], limit: Limit) -> Result<GivenOrder> {
        let mut given = self.read_files(files, limit)?;
        for path in &self.findings {
            let bytes = input::read(path, FILE_OF_FINDINGS)?.bytes;
            let work = given
                .work
                .get_or_insert_with(|| Work::read(&given.order.files));
            let reviews = work::read_findings(&bytes, work).with_context(|| label(path))?;
            given.order.reviews.extend(reviews);
        }
        Ok(given)
    }

    fn read_files(&self, files: &[NamedFile], limit: Limit) -> Result<GivenOrder> {
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let absolute_paths: Vec<_> = files
            .iter()
            .map(|file| here.join(self.path_for_naming(file.path)))
            .collect();
        let names = wire_names(&absolute_paths, &here);
        let name_of: HashMap<_, _> = files.iter().map(|file| file.path).zip(&names).collect();

        let mut given = GivenOrder::default();
        let mut total_bytes = 0;
        for ((named, name), absolute_path) in files.iter().zip(&names).zip(absolute_paths) {
            let input = input::read(named.path, ONE_FILE)?;
            ensure!(
                !(is_stdin(named.path) && input.bytes.is_empty()),
                "standard input is empty, so there is nothing to review"
            );
            total_bytes += input.bytes.len();
            ensure!(
                total_bytes <= limit.bytes,
                "the files pass the limit of {} MiB for {}; split them",
                limit.bytes / MIB,
                limit.of
            );
            let mut file = File::new(name, input.bytes);
            match named.role {
                FileRole::Work => {
                    file.source = named.source.map(|source| name_of[source].clone());
                    file.read_only = !input.is_plain_file;
                }
                FileRole::Reference => file.reference = true,
                FileRole::Source => {}
            }
            given.order.files.push(file);
            if input.is_plain_file {
                given.paths.insert(name.clone(), absolute_path);
            }
        }
        Ok(given)
    }

    fn path_for_naming<'a>(&'a self, path: &'a Path) -> &'a Path {
        if is_stdin(path) {
            Path::new(self.stdin_name.as_deref().unwrap_or("stdin"))
        } else {
            path
        }
    }
}

fn read_orders(path: &Path) -> Result<Vec<GivenOrder>> {
    let bytes = input::read(path, FILE_OF_ORDERS)?.bytes;
    let orders = work::read_orders(&bytes).with_context(|| label(path))?;
    ensure!(!orders.is_empty(), "{} holds no order", label(path));
    let given = orders.into_iter().map(|order| GivenOrder {
        order,
        ..GivenOrder::default()
    });
    Ok(given.collect())
}
