//! Standing work beside its source: string tables by key, and prose line by line.

use foldhash::{HashMap, HashSet};

use super::strings::{Entry, UNTRANSLATABLE};
use super::{Document, Format, Kind, Layout, Segment, json, revision, text};
use crate::packet::{File, FileRole};

pub fn with_sources(files: &[File], documents: &mut [Document]) {
    let by_name: HashMap<_, _> = files
        .iter()
        .enumerate()
        .map(|(index, file)| (&file.name, index))
        .collect();
    let source_of = |index: usize| {
        files[index]
            .source
            .as_ref()
            .and_then(|name| by_name.get(name))
            .copied()
    };
    for index in 0..files.len() {
        let Some(source_index) = source_of(index) else {
            continue;
        };
        let Ok([work, source]) = documents.get_disjoint_mut([index, source_index]) else {
            continue;
        };
        work.source = Some(source_index);
        work.pairs = match (work.layout, source.layout) {
            // A source with a source of its own gains no rows, since others count on its numbering.
            (Layout::Strings, Layout::Strings) => by_key(work, source, work.role == FileRole::Work),
            (Layout::Prose | Layout::Code, Layout::Prose | Layout::Code) => by_line(work, source),
            _ => Vec::new(),
        };
        work.paired |= !work.pairs.is_empty();
        if !work.pairs.is_empty() && source.beside.is_none() {
            let mut back = vec![None; source.len()];
            for (segment, pair) in work.pairs.iter().enumerate().rev() {
                if let Some(pair) = pair {
                    back[*pair as usize] = Some(segment as u32);
                }
            }
            source.beside = Some((index, back));
        }
    }
}

/// Lines pair in order if there are as many of them, or as many that are not blank, unless their words show otherwise.
fn by_line(work: &mut Document, source: &Document) -> Vec<Option<u32>> {
    let filled = |file: &Document| {
        (0..file.len())
            .filter(|&line| !file.text(line).trim().is_empty())
            .collect()
    };
    let (ours, theirs): (Vec<_>, Vec<_>) = (filled(work), filled(source));
    let mut in_order = Vec::new();
    if work.len() == source.len() && (ours == theirs || ours.len() != theirs.len()) {
        in_order = (0..work.len() as u32).map(Some).collect();
    } else if ours.len() == theirs.len() {
        in_order = vec![None; work.len()];
        ours.iter()
            .zip(&theirs)
            .for_each(|(&our, &their)| in_order[our] = Some(their as u32));
    }
    // Lines have moved if one stands where its source has other words, and those are somewhere else.
    let has_moved = |alike: &Vec<Option<u32>>| {
        let differs = |line: usize, pair: Option<u32>| {
            pair.is_none_or(|pair| source.text(pair as usize) != work.text(line))
        };
        let moved = |&line: &usize| {
            differs(line, in_order[line]) && alike[line].is_some() && alike[line] != in_order[line]
        };
        in_order.is_empty() || ours.iter().copied().filter(moved).count() > 1
    };
    let Some(alike) = revision::pairs(work, &ours, source, &theirs).filter(has_moved) else {
        return in_order;
    };
    let kept: HashSet<_> = alike.iter().flatten().map(|&line| line as usize).collect();
    let gone: Vec<_> = theirs
        .iter()
        .filter(|line| !kept.contains(line))
        .map(|line| line + 1)
        .collect();
    if !gone.is_empty() {
        work.notices.push(format!(
            "Nothing here is like {} of {}",
            text::numbered("line", &gone),
            source.name
        ));
    }
    work.revised = true;
    alike
}

fn by_key(work: &mut Document, source: &Document, add_missing: bool) -> Vec<Option<u32>> {
    let indexed = || source.entries.iter().zip(0..source.len() as u32);
    let keys: HashMap<_, _> = indexed()
        .map(|(entry, index)| ((&entry.context, &entry.key), index))
        .collect();
    // A language has its own plural forms. One that the source lacks is made from the source's last, `other`.
    let mut groups = HashMap::default();
    for (plural, index) in
        indexed().filter_map(|(entry, index)| Some((entry.plural.as_ref()?, index)))
    {
        let known = groups.entry(&plural.group).or_insert(index);
        if plural.form == "other" || source.plural(*known as usize) != Some("other") {
            *known = index;
        }
    }
    let pair = |entry: &Entry| {
        let same_key = keys.get(&(&entry.context, &entry.key));
        same_key
            .or_else(|| groups.get(&entry.plural.as_ref()?.group))
            .copied()
    };
    let mut pairs: Vec<_> = work.entries.iter().map(pair).collect();
    if add_missing {
        pairs = with_missing(work, source, &pairs);
    }
    for ((segment, entry), pair) in work.segments.iter_mut().zip(&mut work.entries).zip(&pairs) {
        match pair.map(|pair| &source.entries[pair as usize]) {
            Some(original) => inherit(entry, original),
            None if segment.kind == Kind::Plain => segment.kind = Kind::Extra,
            None => {}
        }
    }
    pairs
}

fn inherit(entry: &mut Entry, original: &Entry) {
    if entry.note.is_empty() {
        entry.note.clone_from(&original.note);
    }
    entry.max_length = entry.max_length.or(original.max_length);
    for flag in original
        .flags
        .iter()
        .filter(|flag| *flag == UNTRANSLATABLE || flag.ends_with("-format"))
    {
        if !entry.has_flag(flag) {
            entry.flags.push(flag.clone());
        }
    }
}

/// Gives `work` a row for each string that only the source has, after the string that it follows there.
fn with_missing(work: &mut Document, source: &Document, pairs: &[Option<u32>]) -> Vec<Option<u32>> {
    let keys: HashMap<_, _> = work
        .entries
        .iter()
        .zip(1..)
        .map(|(e, row)| ((&e.context, &e.key), row))
        .collect();
    let groups: HashSet<_> = work
        .entries
        .iter()
        .filter_map(|entry| Some(&entry.plural.as_ref()?.group))
        .collect();
    let mut seen = HashSet::default();
    // The number of rows before it, and its index in the source.
    let (mut missing, mut after) = (Vec::<(usize, usize)>::new(), 0);
    for (index, entry) in source.entries.iter().enumerate() {
        let identity = (&entry.context, &entry.key);
        let optional = entry
            .plural
            .as_ref()
            .is_some_and(|form| form.form != "other" && groups.contains(&form.group));
        match keys.get(&identity) {
            Some(&row) => after = row,
            None if optional || entry.has_flag(UNTRANSLATABLE) || !seen.insert(identity) => {}
            None => missing.push((after, index)),
        }
    }
    if missing.is_empty() {
        return pairs.to_vec();
    }
    let nested = matches!(source.format, Format::Json | Format::Arb);
    let paths = if nested {
        json::paths(source, missing.iter().map(|&(_, index)| index))
    } else {
        Vec::new()
    };
    let mut paths = paths.into_iter();
    let absent = |(after, index): (usize, usize)| {
        let original = &source.entries[index];
        let (path, nowhere) = (
            paths.next().unwrap_or(original.path.clone()),
            Entry::default(),
        );
        let entry = Entry {
            raw: None,
            slot: None,
            whole: nowhere.whole,
            lines: nowhere.lines,
            path,
            ..original.clone()
        };
        (
            (after, 1),
            Segment {
                kind: Kind::Missing,
                ..Segment::default()
            },
            entry,
            Some(index as u32),
        )
    };
    let present = work
        .segments
        .drain(..)
        .zip(work.entries.drain(..))
        .zip(pairs)
        .zip(1..);
    let present = present.map(|(((segment, entry), pair), row)| ((row, 0), segment, entry, *pair));
    let mut rows: Vec<_> = present.chain(missing.into_iter().map(absent)).collect();
    rows.sort_by_key(|row| row.0);
    let pairs;
    (work.segments, work.entries, pairs) = rows
        .into_iter()
        .map(|(_, segment, entry, pair)| (segment, entry, pair))
        .collect();
    pairs
}
