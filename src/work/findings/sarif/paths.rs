//! From a log's URIs to the names of the work's files.

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::log::{Run, index};
use crate::work::model::Work;

/// Bases may refer to one another in a circle, so only this many are followed.
const MOST_BASES: usize = 16;

/// The path of an artifact's location.
pub fn of(location: &Value, run: &Run) -> Option<String> {
    let location = if location["uri"].is_string() {
        location
    } else {
        &run.artifacts[index(&location["index"])?]["location"]
    };
    Some(as_path(&with_bases(location, run)?))
}

/// A location's URI, after the bases that it is relative to.
fn with_bases<'a>(mut location: &'a Value, run: &'a Run) -> Option<String> {
    let mut uri = location["uri"].as_str()?.to_owned();
    for _ in 0..MOST_BASES {
        if uri.starts_with('/') || uri.contains(":/") {
            break;
        }
        let Some(base_id) = location["uriBaseId"].as_str() else {
            break;
        };
        location = &run.original_uri_base_ids[base_id];
        let base = location["uri"].as_str().unwrap_or_default();
        if !base.is_empty() {
            uri = format!("{}/{uri}", base.trim_end_matches('/'));
        }
    }
    Some(uri)
}

/// A URI decoded, with no scheme and no `.` or `..` that can be worked out.
fn as_path(uri: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(uri)
        .decode_utf8_lossy()
        .replace('\\', "/");
    let after_scheme = decoded.split_once(":/").map(|(_, path)| path);
    let is_absolute = after_scheme.is_some() || decoded.starts_with('/');
    let mut steps = Vec::new();
    for step in after_scheme.unwrap_or(&decoded).split('/') {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => {
                steps.pop();
            }
            _ => steps.push(step),
        }
    }
    let root = if is_absolute { "/" } else { "" };
    format!("{root}{}", steps.join("/"))
}

/// A path that could mean one of the work's files.
struct Candidate<'p, 'w> {
    path: &'p str,
    name: &'w str,
    /// What the path has before the name.
    root: &'p str,
}

/// The strongest claim on one of the work's files so far.
#[derive(Default)]
struct Claim<'p> {
    strength: usize,
    /// None if two paths are equally strong.
    path: Option<&'p str>,
}

/// What a finding should call each path. One that is not a file of the work gets a name that matches none.
pub fn in_work<'p>(paths: impl Iterator<Item = &'p str>, work: &Work) -> HashMap<&'p str, String> {
    let paths: HashSet<_> = paths.collect();
    let mut names = HashMap::default();
    let mut candidates = Vec::new();
    for path in paths {
        let Some(name) = work.names().resolve(path) else {
            names.insert(path, path.into());
            continue;
        };
        // Unless its claim wins below, the path only looks like the work's file.
        names.insert(path, format!("{path} (another file)"));
        let root = path.strip_suffix(name).unwrap_or_default();
        candidates.push(Candidate { path, name, root });
    }
    for (name, claim) in strongest_claims(&candidates) {
        if let Some(path) = claim.path {
            names.insert(path, name.into());
        }
    }
    names
}

/// Of rival paths for one file, an exact one wins, and then that whose root explains more of the files.
fn strongest_claims<'p, 'w>(candidates: &[Candidate<'p, 'w>]) -> HashMap<&'w str, Claim<'p>> {
    let mut support = HashMap::<&str, usize>::default();
    for candidate in candidates {
        *support.entry(candidate.root).or_default() += 1;
    }
    // With /repo/ known as a root, /repo/tests/main.py is not the work's main.py.
    let is_inside_another_root = |root: &str| {
        let mut outer_roots = root.match_indices('/').map(|(at, _)| &root[..=at]);
        outer_roots.any(|outer| outer != root && support.get(outer) >= support.get(root))
    };
    let mut claims = HashMap::<&str, Claim>::default();
    for &Candidate { path, name, root } in candidates {
        if is_inside_another_root(root) {
            continue;
        }
        let strength = if path == name {
            usize::MAX
        } else {
            support[root]
        };
        let best = claims.entry(name).or_default();
        if strength > best.strength {
            *best = Claim {
                strength,
                path: Some(path),
            };
        } else if strength == best.strength {
            best.path = None;
        }
    }
    claims
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_becomes_a_plain_path() {
        assert_eq!(as_path("file:///repo/a%20b/../c.py"), "/repo/c.py");
        assert_eq!(as_path(r".\src\a.py"), "src/a.py");
        assert_eq!(as_path("a/../../../b"), "../../b");
    }
}
