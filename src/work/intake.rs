//! Taking in an order: the one place where limits, names, pairing, finding ids and signals are decided.

use foldhash::{HashMap, HashSet};

use super::package::Package;
use super::{Format, Work, decode, format, json, settle, xml};
use crate::packet::limits::{
    FILE_BYTES, FILES, FINDINGS, MIB, NESTING, ORDER_BYTES, UNPACKED_BYTES,
};
use crate::packet::{
    Digest, File, FileRole, Order, Problem, ProblemCode, Severity, digest, file_roles,
};

#[derive(Debug)]
pub struct Intake {
    /// With its reviews settled.
    pub order: Order,
    pub digest: Digest,
    pub work: Work,
    /// The number of the next finding's id.
    pub next_finding: usize,
}

/// `first_finding` is 1 for a new job, and for a later round the number after the job's last finding's.
pub fn intake(order: Order, bar: Severity, first_finding: usize) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |order| Work::read(&order.files))
}

/// The same order and digest as `intake` gives, but in `work` the files that no finding is about are left empty.
pub fn intake_lean(order: Order, bar: Severity, first_finding: usize) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |order| {
        Work::read_only_those(&order.files, &named_by_findings(order))
    })
}

/// `intake`, where the order's files have already been read as `work`.
pub fn intake_read(
    order: Order,
    work: Work,
    bar: Severity,
    first_finding: usize,
) -> Result<Intake, Problem> {
    take_in(order, bar, first_finding, |_| work)
}

fn take_in(
    mut order: Order,
    bar: Severity,
    first: usize,
    read: impl FnOnce(&Order) -> Work,
) -> Result<Intake, Problem> {
    check_findings(
        order
            .reviews
            .iter()
            .map(|review| review.findings.len())
            .sum(),
    )?;
    check_files(&order.files)?;
    let work = read(&order);
    let next_finding = settle::settle_all(&mut order.reviews, &work, bar, first);
    Ok(Intake {
        digest: digest(&order.files),
        order,
        work,
        next_finding,
    })
}

fn named_by_findings(order: &Order) -> Vec<bool> {
    let index: HashMap<_, _> = order
        .files
        .iter()
        .enumerate()
        .map(|(index, file)| (&file.name, index))
        .collect();
    let mut wanted = vec![false; order.files.len()];
    for at in order
        .reviews
        .iter()
        .flat_map(|review| &review.findings)
        .filter_map(|finding| finding.at.as_ref())
    {
        let Some(&named) = at.file.as_ref().and_then(|name| index.get(name)) else {
            return vec![true; wanted.len()];
        };
        wanted[named] = true;
        if let Some(&source) = order.files[named]
            .source
            .as_ref()
            .and_then(|name| index.get(name))
        {
            wanted[source] = true;
        }
    }
    wanted
}

pub fn check_findings(count: usize) -> Result<(), Problem> {
    if count > FINDINGS {
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!("{count} findings are over the limit of 50,000: split the order"),
        ));
    }
    Ok(())
}

/// Refuses files that are past a limit, badly named, or made from a source that is not among them.
pub fn check_files(files: &[File]) -> Result<(), Problem> {
    if files.len() > FILES {
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!(
                "{} files are over the limit of 5,000: split the order",
                files.len()
            ),
        ));
    }
    if let Some(file) = files.iter().find(|file| file.bytes.len() > FILE_BYTES) {
        let (name, limit) = (&file.name, FILE_BYTES / MIB);
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!("{name} is over the limit of {limit} MiB for a file: split it"),
        ));
    }
    if files.iter().map(|file| file.bytes.len()).sum::<usize>() > ORDER_BYTES {
        let limit = ORDER_BYTES / MIB;
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!("the files are over the limit of {limit} MiB for an order: split it"),
        ));
    }
    let mut names = HashSet::default();
    for file in files {
        let bad = |why: &str| {
            Problem::new(
                ProblemCode::BadName,
                format!("the file name {:?} {why}", file.name),
            )
        };
        name_fault(&file.name).map_or(Ok(()), |why| Err(bad(why)))?;
        if !names.insert(file.name.as_str()) {
            return Err(bad("is given twice: give each file a name of its own"));
        }
    }
    for File { name, source, .. } in files {
        if let Some(folder) = name
            .match_indices('/')
            .map(|(at, _)| &name[..at])
            .find(|folder| names.contains(folder))
        {
            return Err(Problem::new(
                ProblemCode::BadName,
                format!("{folder} is both a file and the folder of {name}"),
            ));
        }
        let Some(source) = source else { continue };
        if source == name || !names.contains(source.as_str()) {
            let detail = format!(
                "the source of {name}, {source:?}, is not another of the order's files: add it"
            );
            return Err(Problem::new(ProblemCode::BadSource, detail));
        }
    }
    if !files.is_empty()
        && !file_roles(files).contains(&FileRole::Work)
        && files.iter().any(|file| file.source.is_some())
    {
        return Err(Problem::new(
            ProblemCode::BadSource,
            "every file is a source or a reference, so none is the work",
        ));
    }
    files.iter().try_for_each(check_contents)
}

fn name_fault(name: &str) -> Option<&'static str> {
    if name.len() > 1024 {
        Some("is longer than 1,024 bytes")
    } else if name.contains(|c: char| c.is_control() || c == '\\') {
        Some("has a backslash or a control character: use letters, and / between folders")
    } else if name.split('/').any(|part| matches!(part, "" | "." | ".."))
        || name.get(1..3) == Some(":/")
    {
        Some("must be a relative path with no empty, `.` or `..` part")
    } else {
        None
    }
}

fn check_contents(File { name, bytes, .. }: &File) -> Result<(), Problem> {
    let too_deep = match Format::named(name) {
        _ if bytes.starts_with(format::ZIP) => {
            let is_document = format::binary(name, bytes).is_some();
            if is_document
                && Package::open(bytes)
                    .is_ok_and(|package| package.stated_size() > UNPACKED_BYTES as u64)
            {
                let limit = UNPACKED_BYTES / MIB;
                return Err(Problem::new(
                    ProblemCode::TooLarge,
                    format!("{name} is over the limit of {limit} MiB unpacked: split it"),
                ));
            }
            None
        }
        Some(Format::Json | Format::Arb) => json::too_deep(&decode(bytes)),
        Some(Format::Xliff) => xml::too_deep(&decode(bytes)),
        _ if format::extension(name) == "xml" => xml::too_deep(&decode(bytes)),
        _ => None,
    };
    let detail = || format!("{name} is past the nesting limit of {NESTING}: flatten it");
    too_deep.map_or(Ok(()), |_| {
        Err(Problem::new(ProblemCode::TooDeep, detail()))
    })
}
