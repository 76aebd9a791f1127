//! From a log's URIs to the names of the work's files.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::{Run, index};
use crate::work::Work;

/// An artifact's path: through its bases, decoded, and with no `.` or `..` that can be worked out.
pub fn of(location: &Value, run: &Run) -> Option<String> {
    let listed = index(&location["index"]).map(|at| &run.artifacts[at]["location"]);
    let mut location = if location["uri"].is_string() {
        location
    } else {
        listed?
    };
    let mut uri = location["uri"].as_str()?.to_owned();
    for _ in 0..16 {
        let Some(base) = location["uriBaseId"]
            .as_str()
            .filter(|_| !uri.starts_with('/') && !uri.contains(":/"))
        else {
            break;
        };
        location = &run.original_uri_base_ids[base];
        if let Some(base) = location["uri"].as_str().filter(|base| !base.is_empty()) {
            uri = format!("{}/{uri}", base.trim_end_matches('/'));
        }
    }
    let path = percent_encoding::percent_decode_str(&uri)
        .decode_utf8_lossy()
        .replace('\\', "/");
    let (absolute, path) = path
        .split_once(":/")
        .map_or((path.starts_with('/'), &*path), |(_, path)| (true, path));
    let mut steps = Vec::new();
    for step in path.split('/').filter(|step| !matches!(*step, "" | ".")) {
        if step != ".." || steps.pop_if(|last| *last != "..").is_none() {
            steps.push(step);
        }
    }
    Some(format!(
        "{}{}",
        if absolute { "/" } else { "" },
        steps.join("/")
    ))
}

/// What a finding should call each path. One that is not a file of the work gets a name that matches none.
pub fn in_work<'a>(paths: impl Iterator<Item = &'a str>, work: &Work) -> HashMap<&'a str, String> {
    let paths: HashSet<_> = paths.collect();
    let matched = |&path: &&'a str| {
        let name = work.names().resolve(path)?;
        Some((path, name, path.strip_suffix(name).unwrap_or_default()))
    };
    let matches: Vec<_> = paths.iter().filter_map(matched).collect();
    let mut support = HashMap::<&str, usize>::default();
    for (.., root) in &matches {
        *support.entry(root).or_default() += 1;
    }
    // With /repo/ known as a root, /repo/tests/main.py is not the work's main.py. Of other rivals, the root that
    // explains more of the files wins.
    let nested = |root: &str| {
        root.match_indices('/')
            .any(|(at, _)| at + 1 < root.len() && support.get(&root[..=at]) >= support.get(root))
    };
    let mut best = HashMap::<&str, (usize, Option<&str>)>::default();
    for &(path, name, root) in matches.iter().filter(|(.., root)| !nested(root)) {
        let (rank, known) = (
            if path == name {
                usize::MAX
            } else {
                support[root]
            },
            best.entry(name).or_default(),
        );
        if rank >= known.0 {
            *known = (rank, (rank > known.0).then_some(path));
        }
    }
    let unmatched = |path: &'a str| match work.names().resolve(path) {
        Some(_) => (path, format!("{path} (another file)")),
        None => (path, path.into()),
    };
    let mut names: HashMap<_, _> = paths.into_iter().map(unmatched).collect();
    names.extend(
        best.into_iter()
            .filter_map(|(name, (_, path))| Some((path?, name.into()))),
    );
    names
}
