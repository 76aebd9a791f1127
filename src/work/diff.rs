//! Unified diffs, git's too. Signs are trusted over a hunk's counts, which models get wrong.

use std::ops::Range;

use super::document::span;
use super::format::Fault;
use super::{Document, Kind, Layout, Section, Segment, backslash, text};

/// Whether a text with no telling name is a diff, maybe after a commit message or the counts of `--stat`.
pub fn looks_like(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(64 << 10)];
    let introduced = ["commit ", "From ", "Index: ", "diff ", "Only in ", "```"]
        .iter()
        .any(|s| start.starts_with(s))
        || start.starts_with(' ')
            && start
                .lines()
                .next()
                .is_some_and(|first| first.contains(" | "));
    let lines: Vec<_> = start
        .trim_start()
        .lines()
        .take(if introduced { 2000 } else { 3 })
        .collect();
    lines.iter().any(|line| line.starts_with("diff --git "))
        || lines.windows(3).any(|w| is_file_header(w[0], w[1], w[2]))
}

/// Whether it is a diff in a terminal's colours, whose codes stand before its signs.
pub fn is_coloured(text: &str) -> bool {
    text.starts_with("\x1b[") && text.contains("mdiff --git ")
}

fn is_file_header(first: &str, second: &str, third: &str) -> bool {
    first.starts_with("--- ") && second.starts_with("+++ ") && third.starts_with("@@")
}

pub fn read(text: &str, document: &mut Document) -> Result<(), Fault> {
    document.layout = Layout::Diff;
    document
        .segments
        .reserve(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    let mut reader = Reader {
        text,
        document,
        hunk: None,
        file: FileState::default(),
        found: false,
    };
    let mut lines = text::lines(text);
    while let Some(range) = lines.next() {
        let segment = reader.line(range, || {
            let mut ahead = lines.clone().map(|range| &text[range]);
            [(); 2].map(|()| ahead.next().unwrap_or_default())
        });
        reader.document.segments.push(segment);
    }
    reader.close_section();
    if reader.found || text.trim().is_empty() {
        Ok(())
    } else {
        Err(Fault {
            line: 1,
            why: "it has no hunk".into(),
        })
    }
}

/// The next line's number on each side (0 if the header gave none), and how many lines the header still promises.
struct Hunk {
    old: u32,
    new: u32,
    old_left: u32,
    new_left: u32,
    /// Columns of signs: more than one in a merge's diff.
    signs: usize,
}

#[derive(Default)]
struct FileState {
    start: usize,
    name: Option<String>,
    old_name: Option<String>,
    remarks: Vec<String>,
    git: bool,
    /// Its `diff` line has been read, and its first hunk has not.
    in_header: bool,
}

struct Reader<'a> {
    text: &'a str,
    document: &'a mut Document,
    hunk: Option<Hunk>,
    file: FileState,
    found: bool,
}

impl<'a> Reader<'a> {
    fn line(&mut self, range: Range<usize>, ahead: impl Fn() -> [&'a str; 2]) -> Segment {
        let line = &self.text[range.clone()];
        let names_file = line.starts_with("--- ") && {
            let [second, third] = ahead();
            is_file_header(line, second, third)
        };
        if let Some(hunk) = &mut self.hunk {
            let left = (hunk.old_left, hunk.new_left);
            let (promised, done) = (
                left == (1, 1) || self.file.git && left.0 > 0 && left.1 > 0,
                left == (0, 0),
            );
            let signed =
                |line: &str| line.starts_with(['+', '-', ' ']) && !line.starts_with("--- ");
            let belongs = match line.as_bytes().first() {
                Some(b'-') => (!names_file || promised) && !(done && line == "-- "),
                Some(b'+' | b' ') => true,
                Some(b'\\') => {
                    return Segment {
                        text: span(range),
                        kind: Kind::Meta,
                        ..Segment::default()
                    };
                }
                Some(b'@') if line.starts_with("@@") => false,
                None => !done || signed(ahead()[0]),
                Some(_) => !done && !ends_hunk(line),
            };
            if belongs {
                return hunk.line(line, range);
            }
            self.hunk = None;
        }
        Segment {
            text: span(range),
            kind: self.header(line, names_file),
            ..Segment::default()
        }
    }

    fn header(&mut self, line: &str, names_file: bool) -> Kind {
        if line.starts_with("@@") {
            (self.hunk, self.file.in_header, self.found) = (Some(Hunk::parse(line)), false, true);
            return Kind::Hunk;
        }
        let opens = line.starts_with("diff -")
            || line.starts_with("Index: ")
            || names_file && !self.file.in_header;
        if opens
            || line.starts_with("commit ")
            || line.starts_with("From ") && self.file.name.is_some()
        {
            self.close_section();
        }
        let file = &mut self.file;
        file.in_header |= opens;
        let after = |prefix: &str| line.strip_prefix(prefix).filter(|_| file.in_header);
        if let Some(paths) = after("diff --git ") {
            (file.name, file.git, self.found) = (Some(git_path(paths)), true, true);
        } else if let Some(name) = after("diff --cc ")
            .or(after("Index: "))
            .or(after("rename to "))
            .or(after("copy to "))
        {
            file.name = Some(unquote(name));
        } else if let Some(name) = after("--- ") {
            file.old_name = Some(unquote(name));
        } else if let Some(name) = after("+++ ") {
            file.take_names(unquote(name));
        } else if let Some(name) = after("rename from ") {
            file.remarks.push(format!("renamed from {}", unquote(name)));
        } else if let Some(name) = after("copy from ") {
            file.remarks.push(format!("copied from {}", unquote(name)));
        } else if let Some(mode) = after("new mode ") {
            file.remarks.push(format!("mode {mode}"));
        } else if after("new file").is_some() {
            file.remarks.push("new".into());
        } else if after("deleted file").is_some() {
            file.remarks.push("deleted".into());
        } else if line.starts_with("Binary files ") || line == "GIT binary patch" {
            let own = file.name.as_ref().filter(|_| file.in_header);
            self.document
                .not_shown
                .push(own.map_or(line.into(), |name| {
                    format!("the change to {name}, which is binary")
                }));
            file.remarks.extend(own.map(|_| "binary".into()));
            (file.in_header, self.found) = (false, true);
        }
        if opens { Kind::Heading } else { Kind::Meta }
    }

    fn close_section(&mut self) {
        let end = self.document.len();
        let FileState {
            start,
            name,
            mut remarks,
            ..
        } = std::mem::replace(
            &mut self.file,
            FileState {
                start: end,
                ..FileState::default()
            },
        );
        if start < end {
            remarks.dedup();
            let remark = (!remarks.is_empty()).then(|| remarks.join(", "));
            let name = name.unwrap_or_else(|| self.document.name.clone());
            self.document.sections.push(Section {
                name,
                remark,
                segments: start..end,
                ..Section::default()
            });
        }
    }
}

impl FileState {
    fn take_names(&mut self, new: String) {
        let old = self.old_name.take().unwrap_or_default();
        if self.git {
            return;
        }
        let (created, deleted) = (old == "/dev/null", new == "/dev/null");
        self.remarks.extend(
            created
                .then(|| "new".into())
                .or(deleted.then(|| "deleted".into())),
        );
        let prefixed = (created || old.starts_with("a/")) && (deleted || new.starts_with("b/"));
        let name = if deleted { old } else { new };
        self.name = Some(
            name.get(if prefixed { 2 } else { 0 }..)
                .unwrap_or(&name)
                .into(),
        );
    }
}

fn ends_hunk(line: &str) -> bool {
    [
        "diff -",
        "Index: ",
        "commit ",
        "From ",
        "Binary files ",
        "Only in ",
        "```",
    ]
    .iter()
    .any(|s| line.starts_with(s))
}

impl Hunk {
    fn parse(header: &str) -> Self {
        let side = |sign: char| {
            let mut ranges = header
                .split(' ')
                .skip(1)
                .take_while(|word| !word.starts_with('@'));
            let range = ranges.find_map(|word| word.strip_prefix(sign))?;
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            Some((start.parse().ok()?, count.parse().ok()?))
        };
        let ((old, old_left), (new, new_left)) =
            (side('-').unwrap_or((0, 0)), side('+').unwrap_or((0, 0)));
        Self {
            old,
            new,
            old_left,
            new_left,
            signs: header.bytes().take_while(|&byte| byte == b'@').count() - 1,
        }
    }

    fn line(&mut self, line: &str, range: Range<usize>) -> Segment {
        let width = line
            .bytes()
            .take(self.signs)
            .take_while(|byte| matches!(byte, b'+' | b'-' | b' '))
            .count();
        let kind = match line.bytes().take(width).find(|&sign| sign != b' ') {
            Some(b'+') => Kind::Added,
            Some(_) => Kind::Removed,
            None => Kind::Plain,
        };
        let advance = |next: &mut u32, left: &mut u32| {
            *left = left.saturating_sub(1);
            std::mem::replace(next, next.saturating_add(u32::from(*next > 0)))
        };
        let row = if kind == Kind::Added {
            0
        } else {
            advance(&mut self.old, &mut self.old_left)
        };
        let line = if kind == Kind::Removed {
            0
        } else {
            advance(&mut self.new, &mut self.new_left)
        };
        Segment {
            text: span(range.start + width..range.end),
            kind,
            line,
            row,
            column: 0,
        }
    }
}

/// The new path in `a/old b/new`. The two are the same but for a rename, whose own lines name them again.
fn git_path(paths: &str) -> String {
    let middle =
        Some(paths.len() / 2).filter(|&middle| paths.as_bytes().get(middle) == Some(&b' '));
    let (old, new) = paths.split_at(
        middle
            .or(paths.rfind(" b/"))
            .or(paths.rfind(' '))
            .unwrap_or(0),
    );
    let (old, new) = (unquote(old), unquote(new.trim_start()));
    if old == new {
        new
    } else {
        new.split_once('/')
            .map_or(new.as_str(), |(_, path)| path)
            .into()
    }
}

/// A path without the time that may follow it, or the quotes and escapes that git puts on unusual ones.
fn unquote(path: &str) -> String {
    let path = path.split('\t').next().unwrap_or(path);
    let Some(inner) = path
        .strip_prefix('"')
        .and_then(|path| path.strip_suffix('"'))
    else {
        return path.into();
    };
    let mut bytes = Vec::new();
    let mut keep = |range: Range<usize>, reads: &str| match reads.chars().next() {
        Some(byte) if inner[range].starts_with('\\') => bytes.push(byte as u8),
        _ => bytes.extend(reads.bytes()),
    };
    backslash::scan(inner, 0..inner.len(), &mut keep, backslash::c_escape);
    super::decode(&bytes).into_owned()
}
