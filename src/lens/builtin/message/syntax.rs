//! The parts of a parsed string. Every range is in bytes of that string.

use std::borrow::Cow;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// The syntax that a token is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// `{x}`
    Brace,
    /// ICU's `#`, which prints the number of the plural choice around it.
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
    /// `<b>`, `<0>`, `<x id="1"/>`
    Tag,
}

/// The kind of value that a printf directive takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueKind {
    Text,
    Integer,
    Float,
    /// Python's `%r`.
    Repr,
    /// Apple's `%@`.
    Object,
    Character,
    Pointer,
    /// Java's `%b`.
    Boolean,
    /// Java's `%t`.
    Time,
    /// Java's `%T`.
    CapitalTime,
}

/// Something in a string that a program fills in or acts on.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub family: Family,
    pub range: Range<usize>,
    /// What the program knows it by: a name or a position.
    pub name: Cow<'a, str>,
    /// Only a printf directive has one.
    pub takes: Option<ValueKind>,
    /// It states no name or position, so its position comes from its order alone.
    pub by_order: bool,
    /// The index of the innermost branch that it is in.
    pub branch: Option<usize>,
}

impl Token<'_> {
    pub fn is_tag(&self) -> bool {
        self.family == Family::Tag
    }
}

/// An ICU choice between branches, such as `{count, plural, one {…} other {…}}`.
pub struct Choice {
    pub range: Range<usize>,
    /// The variable that decides it.
    pub variable: Range<usize>,
    /// It chooses by a number, as `plural` and `selectordinal` do.
    pub plural: bool,
    /// The index of the innermost branch that it is in.
    pub branch: Option<usize>,
}

/// One branch of a choice, such as `one {…}`.
pub struct Branch {
    /// The index of its choice.
    pub choice: usize,
    pub key: Range<usize>,
    pub body: Range<usize>,
}

/// A mistake in the syntax.
pub struct Flaw {
    pub range: Range<usize>,
    pub says: String,
    pub fix: Option<String>,
    /// It is a mark that belongs to nothing, and may be what is left of a placeholder.
    pub stray: bool,
}

/// A parsed string. Its lists are in the order of the text, so a branch comes after the one that holds it.
#[derive(Default)]
pub struct Message<'a> {
    pub text: &'a str,
    /// Of a pair of tags, only the opening one is here.
    pub tokens: Vec<Token<'a>>,
    pub(super) closing_tags: Vec<Token<'a>>,
    pub choices: Vec<Choice>,
    pub branches: Vec<Branch>,
    pub flaws: Vec<Flaw>,
}

impl<'a> Message<'a> {
    pub fn uses(&self, family: Family) -> bool {
        self.tokens.iter().any(|token| token.family == family)
    }

    pub fn has_placeholders(&self) -> bool {
        self.tokens.iter().any(|token| !token.is_tag())
    }

    /// The text of one of its parts.
    pub fn written(&self, range: &Range<usize>) -> &'a str {
        &self.text[range.clone()]
    }

    /// The variable that decides whether `branch` is taken.
    pub fn variable_of(&self, branch: &Branch) -> &'a str {
        self.written(&self.choices[branch.choice].variable)
    }

    /// The display cells that its own words take in its widest case, without placeholders and tags.
    pub fn width(&self) -> usize {
        let cells = |range: &Range<usize>| self.written(range).width();
        // There is one width for each branch, and a last one for the message itself.
        let outermost = self.branches.len();
        let bodies = self.branches.iter().map(|branch| cells(&branch.body));
        let mut widths: Vec<_> = bodies.chain([self.text.width()]).collect();

        // Take the tokens and choices out of whatever holds them.
        let tokens = self
            .tokens
            .iter()
            .chain(&self.closing_tags)
            .map(|token| (token.branch, &token.range));
        let choices = self
            .choices
            .iter()
            .map(|choice| (choice.branch, &choice.range));
        for (holder, range) in tokens.chain(choices) {
            let width = &mut widths[holder.unwrap_or(outermost)];
            *width = width.saturating_sub(cells(range));
        }

        // Put each choice back as its widest branch, innermost first.
        let mut widest = vec![0; self.choices.len()];
        for (index, branch) in self.branches.iter().enumerate().rev() {
            let gain = widths[index].saturating_sub(widest[branch.choice]);
            widest[branch.choice] += gain;
            let holder = self.choices[branch.choice].branch;
            widths[holder.unwrap_or(outermost)] += gain;
        }
        widths[outermost]
    }

    /// The words of all of its cases, with spaces in place of placeholders, tags and ICU's syntax.
    pub fn own_words(&self) -> String {
        let tokens = self.tokens.iter().chain(&self.closing_tags);
        let mut code: Vec<_> = tokens.map(|token| token.range.clone()).collect();
        // A choice's syntax is all that lies between the bodies of its branches.
        let mut read_to: Vec<_> = self
            .choices
            .iter()
            .map(|choice| choice.range.start)
            .collect();
        for branch in &self.branches {
            code.push(read_to[branch.choice]..branch.body.start);
            read_to[branch.choice] = branch.body.end;
        }
        code.sort_by_key(|range| range.start);
        let mut words = String::new();
        let mut copied = 0;
        for range in code {
            words += self.text.get(copied..range.start).unwrap_or_default();
            words.push(' ');
            copied = copied.max(range.end);
        }
        words + &self.text[copied..]
    }
}

/// The name at the start of `text`, which may be empty. Python's may reach into a value, as in `a.b[0]`.
pub fn name_at(text: &str) -> &str {
    let end = text.find(|c: char| !(c.is_alphanumeric() || "_.-[]$".contains(c)));
    &text[..end.unwrap_or(text.len())]
}
