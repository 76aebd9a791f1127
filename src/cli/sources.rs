//! Which source each work file was made from, where the command line names several.
//!
//! The shell spreads `--source en/*.json` over several arguments, and nothing marks where they end.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// The sources and the work, from the names that stand by themselves and those after `--source`.
pub fn divide<'a>(
    files: &'a [PathBuf],
    after_flag: &'a [PathBuf],
) -> (&'a [PathBuf], &'a [PathBuf]) {
    if !files.is_empty() {
        return (after_flag, files);
    }
    // The work follows its sources, and has one file for each of them in each of its languages.
    let is_whole_pairing = |&sources: &usize| {
        let (sources, work) = after_flag.split_at(sources);
        work.len() % sources.len() == 0 && by_name(&as_paths(work), &as_paths(sources)).is_ok()
    };
    let sources = (2..=after_flag.len() / 2).find(is_whole_pairing);
    after_flag.split_at(sources.unwrap_or(1).min(after_flag.len()))
}

fn as_paths(paths: &[PathBuf]) -> Vec<&Path> {
    paths.iter().map(PathBuf::as_path).collect()
}

/// The source of each work file, or none at all if there are no sources. It refuses to guess.
pub fn pair<'a>(work: &[&'a Path], sources: &[&'a Path]) -> Result<Vec<&'a Path>> {
    match *sources {
        [] => Ok(Vec::new()),
        [only] => {
            refuse_another_files_source(work, only)?;
            Ok(vec![only; work.len()])
        }
        _ => by_name(work, sources),
    }
}

/// One source serves all of the work, unless the folders show that each file has its own.
fn refuse_another_files_source(work: &[&Path], source: &Path) -> Result<()> {
    let has_its_name = |file: &Path| file.file_name() == source.file_name();
    if !work.iter().any(|file| has_its_name(file)) {
        return Ok(());
    }
    for file in work.iter().filter(|file| !has_its_name(file)) {
        let own_source = source.with_file_name(file.file_name().unwrap_or_default());
        if own_source != *file && own_source.is_file() {
            bail!(
                "{} would be compared with {}, though there is {}; name the work first, then \
                 --source and the source of each file",
                file.display(),
                source.display(),
                own_source.display()
            );
        }
    }
    Ok(())
}

fn by_name<'a>(work: &[&'a Path], sources: &[&'a Path]) -> Result<Vec<&'a Path>> {
    let mut is_used = vec![false; sources.len()];
    let mut paired = Vec::new();
    let in_sets = sources_in_sets(work, sources);
    let namesakes = sources_by_file_name(sources);
    for (&file, in_set) in work.iter().zip(in_sets) {
        let namesake = namesakes.get(&file.file_name()).copied().flatten();
        let Some(index) = in_set.or(namesake) else {
            bail!(
                "--source is followed by {} files, and their names do not tell which of them {} \
                 was made from; review it by itself, or put all of the work before --source",
                sources.len(),
                file.display()
            );
        };
        is_used[index] = true;
        paired.push(sources[index]);
    }
    if let Some(unused) = is_used.iter().position(|is_used| !is_used) {
        bail!(
            "no work file was made from the source {}; add that file, or leave the source out",
            sources[unused].display()
        );
    }
    Ok(paired)
}

/// The index of the source with each file name, or none where several have it.
fn sources_by_file_name<'a>(sources: &[&'a Path]) -> HashMap<Option<&'a OsStr>, Option<usize>> {
    let mut indexes = HashMap::new();
    for (index, source) in sources.iter().enumerate() {
        indexes
            .entry(source.file_name())
            .and_modify(|known| *known = None)
            .or_insert(Some(index));
    }
    indexes
}

/// For each work file, the index of its source if it belongs to one whole set: paths that differ
/// from each other just as the sources do. So `cart.de.po` and `help.de.po` are a set for
/// `cart.en.po` and `help.en.po`.
fn sources_in_sets(work: &[&Path], sources: &[&Path]) -> Vec<Option<usize>> {
    let source_words: Vec<_> = sources.iter().map(|path| words(path)).collect();
    let source_of_middle: HashMap<_, _> = middles(&source_words).into_iter().zip(0..).collect();

    // A set is known by the words before and after the middle.
    let work_words: Vec<_> = work.iter().map(|path| words(path)).collect();
    let mut sets: HashMap<_, Vec<(usize, usize)>> = HashMap::new();
    for (file, words) in work_words.iter().enumerate() {
        for start in 0..=words.len() {
            for end in start..=words.len() {
                if let Some(&source) = source_of_middle.get(&words[start..end]) {
                    let set = sets.entry((&words[..start], &words[end..])).or_default();
                    set.push((file, source));
                }
            }
        }
    }

    let mut candidates = vec![Vec::new(); work.len()];
    for set in sets.values().filter(|set| set.len() == sources.len()) {
        for &(file, source) in set {
            candidates[file].push(source);
        }
    }
    let if_agreed = |sources: Vec<usize>| {
        let first = *sources.first()?;
        sources.iter().all(|&other| other == first).then_some(first)
    };
    candidates.into_iter().map(if_agreed).collect()
}

/// The path, cut at each mark that sets a folder, a language or an extension apart.
fn words(path: &Path) -> Vec<String> {
    let text = path.to_string_lossy();
    let words = text.split(['/', '\\', '.', '_', '-']);
    words.map(String::from).collect()
}

/// Each path's words, without those that all of the paths start or end with.
fn middles(paths: &[Vec<String>]) -> Vec<&[String]> {
    let mut middles: Vec<_> = paths.iter().map(Vec::as_slice).collect();
    let all_share = |middles: &[&[String]], end: fn(&[String]) -> Option<&String>| {
        let word = end(middles[0]);
        word.is_some() && middles.iter().all(|middle| end(middle) == word)
    };
    while all_share(&middles, <[String]>::first) {
        for middle in &mut middles {
            middle.split_off_first();
        }
    }
    while all_share(&middles, <[String]>::last) {
        for middle in &mut middles {
            middle.split_off_last();
        }
    }
    middles
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The source of each work file, with spaces between them, or the refusal.
    fn sources_of(files: &str, after_flag: &str) -> String {
        let paths =
            |names: &str| -> Vec<_> { names.split_whitespace().map(PathBuf::from).collect() };
        let (files, after_flag) = (paths(files), paths(after_flag));
        let (sources, work) = divide(&files, &after_flag);
        match pair(&as_paths(work), &as_paths(sources)) {
            Ok(pairs) => {
                let name = |source: &&Path| source.display().to_string();
                pairs.iter().map(name).collect::<Vec<_>>().join(" ")
            }
            Err(refusal) => refusal.to_string(),
        }
    }

    #[test]
    fn files_pair_however_the_language_is_set_apart() {
        for (work, sources) in [
            ("de/a.json de/b.json", "en/a.json en/b.json"),
            ("de/x/a.json de/y/a.json", "en/x/a.json en/y/a.json"),
            ("a.de.po b.de.po", "a.pot b.pot"),
            ("app/de.json web/de.json", "app/en.json web/en.json"),
            ("ui_pt_BR.arb ui_x_pt_BR.arb", "ui.arb ui_x.arb"),
            ("de/a.json fr/b.json", "en/a.json en/b.json"),
        ] {
            assert_eq!(sources_of(work, sources), sources);
        }
        assert_eq!(
            sources_of("de/b de/a fr/a fr/b", "en/a en/b"),
            "en/b en/a en/a en/b"
        );
    }

    #[test]
    fn work_may_follow_its_sources() {
        assert_eq!(sources_of("", "en.po de.po"), "en.po");
        assert_eq!(
            sources_of("", "en.po de.po fr.po it.po"),
            "en.po en.po en.po"
        );
        assert_eq!(sources_of("", "en/a de/a fr/a it/a"), "en/a en/a en/a");
        assert_eq!(sources_of("", "en/a en/b de/a de/b"), "en/a en/b");
    }

    #[test]
    fn a_file_with_no_counterpart_is_named() {
        let extra = sources_of("de/a de/a-more de/b", "en/a en/b");
        assert!(extra.contains("which of them de/a-more was"), "{extra}");
        let untranslated = sources_of("de/a", "en/a en/b");
        assert!(untranslated.contains("the source en/b;"), "{untranslated}");
    }
}
