//! `WORK`, the arguments that `show`, `review` and `submit` share, and the orders that they stand for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::names::wire_names;
use crate::packet::limits::{self, MIB};
use crate::packet::{File, FileRole, Finding, Order, Review, file_roles};
use crate::work::{self, Work};

/// A batch of orders is held in memory, so that all are checked before any is stored.
const BATCH_BYTES: usize = 1024 * MIB;

#[derive(clap::Args)]
pub struct WorkArgs {
    /// The work; `-` is standard input
    #[arg(value_name = "FILE", required_unless_present = "order")]
    pub files: Vec<PathBuf>,
    /// What the work was made from, shown beside it
    #[arg(long, value_name = "FILE")]
    pub source: Option<PathBuf>,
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
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "source", "references", "findings", "stdin_name"])]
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

impl WorkArgs {
    /// One order, or with `--order` as many as the file holds.
    pub fn read(&self) -> Result<Vec<GivenOrder>> {
        let all = self
            .files
            .iter()
            .chain(&self.source)
            .chain(&self.references)
            .chain(&self.findings);
        ensure!(
            all.filter(|path| is_stdin(path)).count() < 2,
            "`-` is given twice, and standard input can be read once"
        );
        let Some(path) = &self.order else {
            return Ok(vec![self.read_files(false)?]);
        };
        let orders = work::read_orders(&read(path, BATCH_BYTES, "a file of orders")?.0)
            .with_context(|| label(path))?;
        ensure!(!orders.is_empty(), "{} holds no order", label(path));
        Ok(orders
            .into_iter()
            .map(|order| GivenOrder {
                order,
                ..GivenOrder::default()
            })
            .collect())
    }

    /// One order for each work file, with the source and the references.
    pub fn read_each(&self) -> Result<Vec<GivenOrder>> {
        let GivenOrder {
            order: whole,
            paths,
            work,
        } = self.read_files(true)?;
        let roles = file_roles(&whole.files);
        let (own, shared): (Vec<_>, Vec<_>) = whole
            .files
            .iter()
            .zip(roles)
            .partition(|(_, role)| *role == FileRole::Work);
        let mut orders: Vec<_> = own.iter().map(|_| Order::default()).collect();
        let by_name: HashMap<_, _> = own
            .iter()
            .enumerate()
            .map(|(index, (file, _))| (&file.name, index))
            .collect();
        // A finding on a shared file, or on none, goes with every job. One on a file that no job has goes with the first.
        let owner = |finding: &Finding| {
            let (at, work) = (finding.at.as_ref()?, work.as_ref()?);
            let name = work
                .place(at)
                .map(|spot| &work.documents[spot.document].name)
                .or(at.file.as_ref())?;
            by_name.get(name).copied().or_else(|| {
                shared
                    .iter()
                    .all(|(file, _)| &file.name != name)
                    .then_some(0)
            })
        };
        for mut review in whole.reviews {
            let findings = std::mem::take(&mut review.findings);
            // What the findings led to is worked out again for each file.
            for finding in &findings {
                if review.signals.get(&finding.lens) == Some(&Some(true)) {
                    review.signals.insert(finding.lens.clone(), Some(false));
                }
            }
            review.verdict = review.verdict.filter(|_| findings.is_empty());
            let mut parts: Vec<Review> = vec![review; orders.len()];
            for finding in findings {
                match owner(&finding) {
                    Some(index) => parts[index].findings.push(finding),
                    None => parts
                        .iter_mut()
                        .for_each(|part| part.findings.push(finding.clone())),
                }
            }
            orders
                .iter_mut()
                .zip(parts)
                .for_each(|(order, part)| order.reviews.push(part));
        }
        let given = orders.into_iter().zip(&own).map(|(order, (file, _))| {
            let files: Vec<_> = std::iter::once(*file)
                .chain(shared.iter().map(|(file, _)| *file))
                .cloned()
                .collect();
            let paths = files
                .iter()
                .filter_map(|file| Some((file.name.clone(), paths.get(&file.name)?.clone())))
                .collect();
            GivenOrder {
                order: Order { files, ..order },
                paths,
                work: None,
            }
        });
        Ok(given.collect())
    }

    fn read_files(&self, each: bool) -> Result<GivenOrder> {
        let inputs = self.inputs()?;
        ensure!(
            each || inputs.len() <= limits::FILES,
            "{} files is more than the limit of {} in one order; split them, or use `submit --each`",
            inputs.len(),
            limits::FILES
        );
        let here = std::env::current_dir().context("cannot tell the current folder")?;
        let stdin = self.stdin_name.as_deref().unwrap_or("stdin");
        let absolute: Vec<_> = inputs
            .iter()
            .map(|(path, _)| {
                here.join(if is_stdin(path) {
                    stdin.as_ref()
                } else {
                    *path
                })
            })
            .collect();
        let names = wire_names(&absolute, &here);
        let source = inputs
            .iter()
            .zip(&names)
            .find(|((_, role), _)| *role == FileRole::Source)
            .map(|(_, name)| name);
        let (mut given, mut total) = (GivenOrder::default(), 0);
        let (most, whole) = if each {
            (BATCH_BYTES, "one command")
        } else {
            (limits::ORDER_BYTES, "an order")
        };
        for ((&(path, role), name), absolute) in inputs.iter().zip(&names).zip(absolute) {
            let (bytes, on_disk) = read(path, limits::FILE_BYTES, "a file")?;
            ensure!(
                !(is_stdin(path) && bytes.is_empty()),
                "standard input is empty, so there is nothing to review"
            );
            total += bytes.len();
            ensure!(
                total <= most,
                "the files pass the limit of {} MiB for {whole}; split them",
                most / MIB
            );
            given.order.files.push(File {
                source: source.filter(|_| role == FileRole::Work).cloned(),
                reference: role == FileRole::Reference,
                read_only: !on_disk && role == FileRole::Work,
                ..File::new(name, bytes)
            });
            given
                .paths
                .extend(on_disk.then(|| (name.clone(), absolute)));
        }
        for path in &self.findings {
            let (bytes, _) = read(path, limits::ORDER_BYTES, "a file of findings")?;
            let work = given
                .work
                .get_or_insert_with(|| Work::read(&given.order.files));
            given
                .order
                .reviews
                .extend(work::read_findings(&bytes, work).with_context(|| label(path))?);
        }
        Ok(given)
    }

    /// Each file once. One that is also the source or a reference is not work, so `*.json --source en.json` reads well.
    fn inputs(&self) -> Result<Vec<(&Path, FileRole)>> {
        let source = self
            .source
            .iter()
            .map(|path| (path.as_path(), FileRole::Source));
        let references = self
            .references
            .iter()
            .map(|path| (path.as_path(), FileRole::Reference));
        let work = self
            .files
            .iter()
            .map(|path| (path.as_path(), FileRole::Work));
        let mut seen = HashSet::new();
        let is_new = |(path, _): &(&Path, _)| {
            seen.insert(path.canonicalize().unwrap_or_else(|_| path.into()))
        };
        let mut inputs: Vec<_> = source
            .chain(references)
            .chain(work)
            .filter(is_new)
            .collect();
        inputs.sort_by_key(|(_, role)| *role);
        if inputs
            .first()
            .is_none_or(|(_, role)| *role != FileRole::Work)
        {
            bail!(
                "every file given is also the source or a reference, which leaves no work; name another file"
            );
        }
        Ok(inputs)
    }
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn label(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".into()
    } else {
        path.display().to_string()
    }
}

/// The bytes, and whether they are a plain file's and not a pipe's.
fn read(path: &Path, limit: usize, what: &str) -> Result<(Vec<u8>, bool)> {
    let cannot = || format!("cannot read {}", label(path));
    let too_large = || {
        format!(
            "{} is larger than the limit of {} MiB for {what}; split it",
            label(path),
            limit / MIB
        )
    };
    let (reader, size): (Box<dyn Read>, _) = if is_stdin(path) {
        (Box::new(std::io::stdin()), None)
    } else {
        let metadata = path.metadata().with_context(cannot)?;
        ensure!(
            !metadata.is_dir(),
            "{} is a folder; name the files in it",
            label(path)
        );
        (
            Box::new(std::fs::File::open(path).with_context(cannot)?),
            metadata.is_file().then_some(metadata.len()),
        )
    };
    ensure!(size.unwrap_or(0) <= limit as u64, too_large());
    let mut bytes = Vec::with_capacity(size.unwrap_or(0) as usize);
    reader
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .with_context(cannot)?;
    ensure!(bytes.len() <= limit, too_large());
    Ok((bytes, size.is_some()))
}
