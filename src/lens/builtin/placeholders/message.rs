//! One string as its placeholders, tags and ICU branches. It reads on past any mistake, and notes where that was.

use std::borrow::Cow;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{printf, tags};

const CHOOSERS: [&str; 3] = ["plural", "select", "selectordinal"];
const DEEPEST: usize = 16;
/// In bytes. Looking further for a closing mark would take quadratic time on text that has none.
pub const LONGEST_TOKEN: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// `{x}`
    Brace,
    /// ICU's `#`
    Hash,
    /// `{{x}}`
    Mustache,
    /// `%x%`
    Percents,
    /// `%{x}`
    Ruby,
    /// `%1`
    Qt,
    /// `$t(key)`
    Nested,
    /// `%s`, `%1$s`, `%(x)s`
    Printf,
    /// `%Y`
    Date,
    Tag,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub family: Family,
    pub range: Range<usize>,
    /// What the program knows it by: a name, or a position from 1.
    pub name: Cow<'a, str>,
    /// For printf, the kind of value that it takes.
    pub takes: Option<char>,
    /// Its position comes from its order alone.
    pub ordered: bool,
    /// The innermost branch that it is in.
    pub branch: Option<usize>,
}

/// `{count, plural, …}` and its like.
pub struct Chooser {
    pub range: Range<usize>,
    pub name: Range<usize>,
    pub plural: bool,
    pub branch: Option<usize>,
}

pub struct Branch {
    pub chooser: usize,
    pub key: Range<usize>,
    body: Range<usize>,
}

/// A mistake in the syntax.
pub struct Flaw {
    pub range: Range<usize>,
    pub says: String,
    pub fix: Option<String>,
    /// It may be what is left of a placeholder.
    pub stray: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Dialect<'a> {
    /// An apostrophe before a brace quotes it.
    pub icu: bool,
    /// For a translation, its source: marks that are often plain text count only where that uses them.
    pub like: Option<&'a Message<'a>>,
}

#[derive(Default)]
pub struct Message<'a> {
    pub text: &'a str,
    /// Of a pair of tags, only the first.
    pub tokens: Vec<Token<'a>>,
    pub closing_tags: Vec<Token<'a>>,
    pub choosers: Vec<Chooser>,
    pub branches: Vec<Branch>,
    pub flaws: Vec<Flaw>,
}

impl<'a> Message<'a> {
    pub fn may_hold_tokens(text: &str) -> bool {
        text.bytes()
            .any(|byte| matches!(byte, b'{' | b'}' | b'%' | b'<' | b'$'))
    }

    pub fn parse(text: &'a str, dialect: Dialect) -> Self {
        let mut parser = Parser {
            message: Self {
                text,
                ..Self::default()
            },
            dialect,
            at: 0,
            unnamed: [0; 2],
        };
        if Self::may_hold_tokens(text) {
            parser.body(None, 0);
            tags::drop_lookalikes(&mut parser.message, dialect.like);
            printf::drop_dates(&mut parser.message, dialect.like);
        }
        parser.message
    }

    pub fn uses(&self, family: Family) -> bool {
        self.tokens.iter().any(|token| token.family == family)
    }

    pub fn has_placeholders(&self) -> bool {
        self.tokens.iter().any(|token| token.family != Family::Tag)
    }

    pub fn written(&self, range: &Range<usize>) -> &'a str {
        &self.text[range.clone()]
    }

    /// The cells that its own words take in its widest case, without placeholders and tags.
    pub fn width(&self) -> usize {
        let cells = |range: &Range<usize>| self.written(range).width();
        // The last entry is the message itself. A branch comes after the one that holds it.
        let mut widths: Vec<_> = self
            .branches
            .iter()
            .map(|branch| cells(&branch.body))
            .chain([self.text.width()])
            .collect();
        let mut widest = vec![0; self.choosers.len()];
        let slot = |branch: Option<usize>| branch.unwrap_or(self.branches.len());
        let tokens = self
            .tokens
            .iter()
            .chain(&self.closing_tags)
            .map(|token| (token.branch, &token.range));
        for (branch, range) in tokens.chain(
            self.choosers
                .iter()
                .map(|chooser| (chooser.branch, &chooser.range)),
        ) {
            widths[slot(branch)] = widths[slot(branch)].saturating_sub(cells(range));
        }
        for (index, branch) in self.branches.iter().enumerate().rev() {
            let wider = widths[index].saturating_sub(widest[branch.chooser]);
            widest[branch.chooser] += wider;
            widths[slot(self.choosers[branch.chooser].branch)] += wider;
        }
        widths[self.branches.len()]
    }
}

struct Parser<'a, 'd> {
    message: Message<'a>,
    dialect: Dialect<'d>,
    at: usize,
    /// How many `{}` and `%s` there have been.
    unnamed: [usize; 2],
}

impl<'a> Parser<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.message.text[self.at..]
    }

    /// What is near enough to be part of one token.
    fn near(&self) -> &'a str {
        &self.rest()[..self.rest().floor_char_boundary(LONGEST_TOKEN)]
    }

    /// Reads to the end, or in a branch up to its closing brace.
    fn body(&mut self, branch: Option<usize>, depth: usize) {
        while let Some(skip) = self.rest().find(['{', '}', '%', '<', '$', '#', '\'', '％']) {
            self.at += skip;
            match self.rest().as_bytes()[0] {
                b'}' if branch.is_some() => return,
                b'}' => self.flaw(1, "this } closes nothing", None),
                b'{' => self.brace(branch, depth),
                b'%' => self.percent(branch),
                b'\'' if self.dialect.icu => self.apostrophe(),
                b'#' if let Some(count) = self.count_in(branch) => {
                    self.token(Family::Hash, 1, count.into(), branch)
                }
                b'<' if let Some((length, name)) = tags::read(self.near()) => {
                    self.tag(length, name, branch)
                }
                b'$' if let Some((key, _)) = self
                    .near()
                    .strip_prefix("$t(")
                    .and_then(|rest| rest.split_once(')')) =>
                {
                    let name = key.split(',').next().unwrap_or(key).trim();
                    self.token(Family::Nested, key.len() + 4, name.into(), branch);
                }
                _ if let Some(after) = self.near().strip_prefix('％') => {
                    // A directive typed in full width is missing, but does not shift those after it.
                    self.unnamed[1] +=
                        usize::from(self.dialect.like.is_some() && printf::is_ordered(after));
                    self.at += '％'.len_utf8();
                }
                _ => self.at += 1,
            }
        }
        self.at = self.message.text.len();
    }

    fn token(&mut self, family: Family, length: usize, name: Cow<'a, str>, branch: Option<usize>) {
        let ordered = name.is_empty();
        let name = if ordered {
            let count = &mut self.unnamed[usize::from(family == Family::Printf)];
            *count += 1;
            // Braces count from 0.
            (*count - usize::from(family != Family::Printf))
                .to_string()
                .into()
        } else {
            name
        };
        self.message.tokens.push(Token {
            family,
            range: self.at..self.at + length,
            name,
            takes: None,
            ordered,
            branch,
        });
        self.at += length;
    }

    /// Placeholders in a tag's attributes count too.
    fn tag(&mut self, length: usize, name: Cow<'a, str>, branch: Option<usize>) {
        let start = self.at;
        self.token(Family::Tag, length, name, branch);
        self.at = start + 1;
    }

    fn flaw(&mut self, length: usize, says: &str, fix: Option<String>) {
        let range = self.at..self.at + length;
        self.message.flaws.push(Flaw {
            range,
            says: says.into(),
            stray: fix.is_none(),
            fix,
        });
        self.at += length;
    }

    fn count_in(&self, mut branch: Option<usize>) -> Option<&'a str> {
        loop {
            let chooser = &self.message.choosers[self.message.branches[branch?].chooser];
            if chooser.plural {
                return Some(self.message.written(&chooser.name));
            }
            branch = chooser.branch;
        }
    }

    fn apostrophe(&mut self) {
        match self.rest().as_bytes().get(1) {
            Some(b'\'') => self.at += 2,
            Some(b'{' | b'}') => {
                let quoted = |name: &str| {
                    self.dialect
                        .like
                        .is_some_and(|source| source.tokens.iter().any(|token| token.name == name))
                };
                if quoted(name_at(&self.rest()[2..])) {
                    let says =
                        "this apostrophe makes ICU print the placeholder after it as plain text";
                    return self.flaw(1, says, Some("''".into()));
                }
                self.at += self.rest()[1..]
                    .find('\'')
                    .map_or(self.rest().len(), |end| end + 2);
            }
            _ => self.at += 1,
        }
    }

    fn percent(&mut self, branch: Option<usize>) {
        let before = &self.message.text[..self.at];
        match printf::read(before, self.near(), self.dialect.like) {
            printf::Percent::Token {
                family,
                length,
                name,
                takes,
            } => {
                self.token(family, length, name.into(), branch);
                self.message
                    .tokens
                    .last_mut()
                    .expect("it was just added")
                    .takes = takes;
            }
            printf::Percent::Text(length) => self.at += length,
            printf::Percent::Stray => self.flaw(
                1,
                "a lone % breaks the format; write %% for a percent sign",
                None,
            ),
        }
    }

    fn brace(&mut self, branch: Option<usize>, depth: usize) {
        let near = self.near();
        let opening = near
            .bytes()
            .take(3)
            .take_while(|&byte| byte == b'{')
            .count();
        if let Some((inside, _)) = near[opening..]
            .split_once(&"}}}"[..opening])
            .filter(|_| opening > 1)
        {
            let name = inside
                .trim_start_matches(['-', ' '])
                .split([',', '|'])
                .next()
                .unwrap_or_default()
                .trim();
            if !name.is_empty() && !inside.contains(['{', '}']) {
                return self.token(
                    Family::Mustache,
                    inside.len() + 2 * opening,
                    name.into(),
                    branch,
                );
            }
        }
        let inside = near[1..].trim_start();
        let name = name_at(inside);
        let after = inside[name.len()..].trim_start();
        let offset = |part: &str| near.len() - part.len();
        if let Some(kind) = after
            .strip_prefix(',')
            .map(str::trim_start)
            .filter(|_| !name.is_empty())
        {
            let word = name_at(kind);
            let cases = kind[word.len()..].trim_start();
            // A translated keyword still has branches after it.
            if cases
                .find(['{', '}'])
                .is_some_and(|brace| cases[brace..].starts_with('{'))
                && depth < DEEPEST
            {
                let range = |part: &str, length: usize| {
                    self.at + offset(part)..self.at + offset(part) + length
                };
                let (name, word, cases) = (
                    range(inside, name.len()),
                    range(kind, word.len()),
                    self.at + offset(cases),
                );
                return self.chooser(name, word, cases, branch, depth);
            }
        }
        let styled = after.starts_with([':', '!'])
            || after.strip_prefix(',').is_some_and(|style| {
                let style = name_at(style.trim_start());
                ["number", "date", "time", "spellout", "ordinal", "duration"].contains(&style)
                    || style.parse::<i32>().is_ok()
            });
        match after
            .find(['{', '}'])
            .filter(|&end| after[end..].starts_with('}') && (end == 0 || styled))
        {
            Some(end) if !name.is_empty() || offset(after) == 1 => {
                self.token(Family::Brace, offset(after) + end + 1, name.into(), branch);
            }
            _ => match near[1..]
                .find(['{', '}'])
                .filter(|&end| near[1 + end..].starts_with('}'))
            {
                Some(end) => self.flaw(end + 2, "these braces hold no valid placeholder", None),
                None => self.flaw(1, "this { is never closed", None),
            },
        }
    }

    fn chooser(
        &mut self,
        name: Range<usize>,
        word: Range<usize>,
        cases: usize,
        within: Option<usize>,
        depth: usize,
    ) {
        let (start, index, keyword) = (
            self.at,
            self.message.choosers.len(),
            self.message.written(&word),
        );
        let known = CHOOSERS
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(keyword));
        let in_source = self
            .dialect
            .like
            .and_then(|source| source.choosers.get(index))
            .map(|chooser| chooser.plural);
        let plural = known.map_or(in_source.unwrap_or(true), |known| known != "select");
        if known != Some(keyword) {
            let fix = known.unwrap_or(if plural { "plural" } else { "select" });
            let says = format!("ICU has no keyword \"{keyword}\", so the message cannot be read");
            self.message.flaws.push(Flaw {
                range: word.clone(),
                says,
                fix: Some(fix.into()),
                stray: false,
            });
        }
        self.message.choosers.push(Chooser {
            range: start..start,
            name,
            plural,
            branch: within,
        });
        let mut flaw = (!self.message.text[cases..].starts_with(','))
            .then_some("a comma must follow this keyword");
        self.at = cases + usize::from(flaw.is_none());
        let mut has_other = false;
        let closed = loop {
            self.at += self.rest().len() - self.rest().trim_start().len();
            let length = self
                .rest()
                .find(|c: char| c.is_whitespace() || c == '{' || c == '}')
                .unwrap_or(self.rest().len());
            let (key, after) = (
                self.at..self.at + length,
                self.rest()[length..].trim_start(),
            );
            if length == 0 || !after.starts_with('{') {
                let key = self.message.written(&key);
                if key.starts_with("offset:") || key.parse::<u32>().is_ok() {
                    self.at += length;
                    continue;
                }
                break self.rest().starts_with('}');
            }
            has_other |= self.message.written(&key) == "other";
            self.at = self.message.text.len() - after.len() + 1;
            let branch = self.message.branches.len();
            self.message.branches.push(Branch {
                chooser: index,
                key,
                body: self.at..self.at,
            });
            self.body(Some(branch), depth + 1);
            self.message.branches[branch].body.end = self.at;
            self.at += usize::from(self.rest().starts_with('}'));
        };
        self.at += usize::from(closed);
        self.message.choosers[index].range.end = self.at;
        flaw =
            flaw.or(
                (!closed).then_some("this ICU choice is not closed, or has text between its cases")
            );
        flaw = flaw.or((!has_other)
            .then_some("this ICU choice has no \"other\" case, so the message cannot be read"));
        self.message.flaws.extend(flaw.map(|says| Flaw {
            range: word,
            says: says.into(),
            fix: None,
            stray: false,
        }));
    }
}

/// The name at the start of `text`, which may be empty. Python's may reach into a value, as in `a.b[0]`.
pub fn name_at(text: &str) -> &str {
    &text[..text
        .find(|c: char| !(c.is_alphanumeric() || "_.-[]$".contains(c)))
        .unwrap_or(text.len())]
}
