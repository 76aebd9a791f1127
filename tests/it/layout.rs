//! The shape of the source: SQL stays in `store/`, and imports point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(path)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// The file itself, or all that are under a folder.
fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        entries(path)
            .iter()
            .flat_map(|entry| rust_files(entry))
            .collect()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        vec![path.to_owned()]
    } else {
        Vec::new()
    }
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// A file's unit tests stand at its end, and may use any module.
fn without_tests(path: &Path) -> String {
    let mut text = read(path);
    if let Some(tests) = text.find("#[cfg(test)]\nmod tests") {
        text.truncate(tests);
    }
    text
}

#[test]
fn sql_and_sqlx_appear_only_in_the_store() {
    let sql = Regex::new(
        r#"\bsqlx\b|\b(SELECT\s[^"]*\bFROM|INSERT\s+INTO|UPDATE\s+\w+\s+SET|DELETE\s+FROM|(CREATE|ALTER|DROP)\s+(TABLE|INDEX)|ORDER\s+BY|PRAGMA)\b"#,
    )
    .unwrap();
    let store = source("server/store");
    let (inside, outside): (Vec<_>, Vec<_>) = rust_files(&source(""))
        .into_iter()
        .filter(|file| sql.is_match(&read(file)))
        .partition(|file| file.starts_with(&store));
    assert!(
        inside.len() > 10,
        "the pattern finds too little: {inside:#?}"
    );
    assert!(
        outside.is_empty(),
        "SQL belongs in src/server/store: {outside:#?}"
    );
}

/// The modules that `text` names after `prefix`, as in `prefix::one` or `prefix::{one, two}`.
fn named_after(prefix: &str, text: &str) -> Vec<String> {
    let path = Regex::new(&format!(r"\b{prefix}::(?:(\w+)|\{{([^;]*)\}};)")).unwrap();
    let mut names = Vec::new();
    for found in path.captures_iter(text) {
        let list = found.get(1).or(found.get(2)).unwrap().as_str();
        names.extend(
            list.split(',')
                .map(|item| item.trim().split("::").next().unwrap().to_owned()),
        );
    }
    names
}

/// For each module in `folder`, the others there that it imports. `module` is the folder's path in the crate.
fn imports(folder: &Path, module: &str) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::new();
    for entry in entries(folder) {
        let name = entry.file_stem().unwrap().to_string_lossy().into_owned();
        let mut imported = BTreeSet::new();
        for file in rust_files(&entry) {
            let text = without_tests(&file);
            imported.extend(named_after(module, &text));
            if file == entry || file == entry.join("mod.rs") {
                imported.extend(named_after("super", &text));
            }
        }
        imported.remove(&name);
        imports.insert(name, imported);
    }
    imports
}

/// Takes away the modules that import nothing which is left, until only circles and their users remain.
fn in_circles(mut imports: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    loop {
        let left: Vec<String> = imports.keys().cloned().collect();
        imports.retain(|_, imported| left.iter().any(|name| imported.contains(name)));
        if imports.len() == left.len() {
            return left;
        }
    }
}

/// Each circle of imports in `folder` or under it. `module` is the folder's path in the crate.
fn circles_under(folder: &Path, module: &str) -> Vec<String> {
    let mut circles = Vec::new();
    let tangled = in_circles(imports(folder, module));
    if !tangled.is_empty() {
        circles.push(format!("in {module}: {}", tangled.join(", ")));
    }
    for inner in entries(folder).iter().filter(|entry| entry.is_dir()) {
        let name = inner.file_name().unwrap().display();
        circles.extend(circles_under(inner, &format!("{module}::{name}")));
    }
    circles
}

#[test]
fn the_modules_of_every_folder_import_each_other_one_way() {
    let layers = imports(&source(""), "crate");
    assert!(
        layers["tui"].contains("reading"),
        "no imports were found: {layers:#?}"
    );
    assert_eq!(circles_under(&source(""), "crate"), [""; 0]);
}

#[test]
fn the_screen_and_the_bridge_reach_a_service_only_through_the_client() {
    let layers = imports(&source(""), "crate");
    for layer in ["tui", "reading", "bridge", "client"] {
        assert!(
            !layers[layer].contains("server"),
            "{layer} imports the server"
        );
    }
}
