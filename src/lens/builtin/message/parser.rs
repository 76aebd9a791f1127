//! Walks a string once, from mark to mark. It reads on past any mistake, and notes where that was.

use std::borrow::Cow;
use std::ops::Range;

use super::printf::{self, Percent};
use super::syntax::{Branch, Choice, Family, Flaw, Message, Token, name_at};
use super::tags;

const CHOICE_KEYWORDS: [&str; 3] = ["plural", "select", "selectordinal"];
/// What may follow the comma in a placeholder such as `{due, date}`.
const ICU_STYLES: [&str; 6] = ["number", "date", "time", "spellout", "ordinal", "duration"];
/// How deep choices may nest, which bounds the parser's recursion.
const DEEPEST: usize = 16;
/// Looking further for a closing mark would take quadratic time on text that has none.
const LONGEST_TOKEN_BYTES: usize = 400;
const FULL_WIDTH_PERCENT: char = '％';

/// What is known about a string beyond its own text.
#[derive(Clone, Copy, Default)]
pub struct Context<'a> {
    /// An apostrophe before a brace quotes it, as in ICU.
    pub apostrophe_quotes: bool,
    /// For a translation, its source. Marks that are often plain text count only where that uses them.
    pub source: Option<&'a Message<'a>>,
}

/// A quick test that most strings fail, which saves parsing them.
pub fn may_hold_tokens(text: &str) -> bool {
    text.bytes()
        .any(|byte| matches!(byte, b'{' | b'}' | b'%' | b'<' | b'$'))
}

pub fn parse<'a>(text: &'a str, context: Context) -> Message<'a> {
    let message = Message {
        text,
        ..Message::default()
    };
    if !may_hold_tokens(text) {
        return message;
    }
    let mut parser = Parser {
        message,
        context,
        at: 0,
        branch: None,
        depth: 0,
        unnamed_braces: 0,
        unnamed_directives: 0,
    };
    parser.read_body();
    let mut message = parser.message;
    tags::settle(&mut message, context.source);
    printf::mark_date_fields(&mut message, context.source);
    message
}

/// The start of a choice, up to its keyword: `{count, plural`.
struct ChoiceHead {
    variable: Range<usize>,
    keyword: Range<usize>,
    /// Where the text goes on after the keyword and any spaces.
    end: usize,
}

struct Parser<'a, 'c> {
    message: Message<'a>,
    context: Context<'c>,
    /// The byte that is read next.
    at: usize,
    /// The index of the branch that is being read, and how many branches are open.
    branch: Option<usize>,
    depth: usize,
    /// How many `{}` there have been.
    unnamed_braces: usize,
    /// How many directives there have been that, like `%s`, state no position.
    unnamed_directives: usize,
}

impl<'a> Parser<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.message.text[self.at..]
    }

    /// As much of the rest as could be one token.
    fn near(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.floor_char_boundary(LONGEST_TOKEN_BYTES)]
    }

    /// Steps over `c` if it comes next, and says whether it did.
    fn skip(&mut self, c: char) -> bool {
        let is_next = self.rest().starts_with(c);
        if is_next {
            self.at += c.len_utf8();
        }
        is_next
    }

    fn skip_spaces(&mut self) {
        self.at = self.message.text.len() - self.rest().trim_start().len();
    }

    /// Reads to the end of the text, or in a branch up to its closing brace.
    fn read_body(&mut self) {
        while let Some(plain) =
            self.rest()
                .find(['{', '}', '%', '<', '$', '#', '\'', FULL_WIDTH_PERCENT])
        {
            self.at += plain;
            match self.rest().as_bytes()[0] {
                b'}' if self.branch.is_some() => return,
                b'}' => self.take_stray(1, "this } closes nothing"),
                b'{' => self.read_brace(),
                b'%' => self.read_percent(),
                b'\'' => self.read_apostrophe(),
                b'#' => self.read_hash(),
                b'<' => self.read_tag(),
                b'$' => self.read_dollar(),
                _ => self.read_full_width_percent(),
            }
        }
        self.at = self.message.text.len();
    }

    /// Takes the next `length` bytes as a token. One with an empty name is named by its position.
    fn take_token(&mut self, family: Family, length: usize, name: Cow<'a, str>) -> &mut Token<'a> {
        let by_order = name.is_empty();
        let name = if by_order {
            self.next_position(family).to_string().into()
        } else {
            name
        };
        let range = self.at..self.at + length;
        self.at = range.end;
        self.message.tokens.push(Token {
            family,
            range,
            name,
            takes: None,
            by_order,
            branch: self.branch,
        });
        self.message.tokens.last_mut().expect("it was just added")
    }

    /// Directives count from 1, and braces from 0.
    fn next_position(&mut self, family: Family) -> usize {
        if family == Family::Printf {
            self.unnamed_directives += 1;
            self.unnamed_directives
        } else {
            self.unnamed_braces += 1;
            self.unnamed_braces - 1
        }
    }

    /// Takes the next `length` bytes as a mark that belongs to nothing.
    fn take_stray(&mut self, length: usize, says: &str) {
        let range = self.at..self.at + length;
        self.at = range.end;
        self.message.flaws.push(Flaw {
            range,
            says: says.into(),
            fix: None,
            stray: true,
        });
    }

    fn note_flaw(&mut self, range: Range<usize>, says: impl Into<String>, fix: Option<&str>) {
        self.message.flaws.push(Flaw {
            range,
            says: says.into(),
            fix: fix.map(Into::into),
            stray: false,
        });
    }

    fn read_tag(&mut self) {
        let start = self.at;
        if let Some(tag) = tags::read(self.near()) {
            self.take_token(Family::Tag, tag.length, tag.name);
        }
        // Placeholders in a tag's attributes count too, so reading goes on inside it.
        self.at = start + 1;
    }

    /// Reads i18next's `$t(key)`, which nests another string.
    fn read_dollar(&mut self) {
        let call = self.near().strip_prefix("$t(");
        let Some((arguments, _)) = call.and_then(|rest| rest.split_once(')')) else {
            self.at += 1;
            return;
        };
        let key = arguments.split(',').next().unwrap_or(arguments).trim();
        self.take_token(Family::Nested, "$t()".len() + arguments.len(), key.into());
    }

    fn read_hash(&mut self) {
        if let Some(variable) = self.plural_variable() {
            self.take_token(Family::Hash, 1, variable.into());
        } else {
            self.at += 1;
        }
    }

    /// The variable of the innermost plural choice that is open.
    fn plural_variable(&self) -> Option<&'a str> {
        let mut branch = self.branch;
        loop {
            let choice = &self.message.choices[self.message.branches[branch?].choice];
            if choice.plural {
                return Some(self.message.written(&choice.variable));
            }
            branch = choice.branch;
        }
    }

    fn read_apostrophe(&mut self) {
        let after = &self.rest()[1..];
        if !self.context.apostrophe_quotes || !after.starts_with(['\'', '{', '}']) {
            self.at += 1;
        } else if after.starts_with('\'') {
            self.at += 2;
        } else if self.source_has_token(name_at(&after[1..])) {
            // As in French "l'{item}", the translator meant an apostrophe and no quote.
            let says = "this apostrophe makes ICU print the placeholder after it as plain text";
            self.note_flaw(self.at..self.at + 1, says, Some("''"));
            self.at += 1;
        } else {
            let quoted = after.find('\'').map_or(after.len(), |end| end + 1);
            self.at += 1 + quoted;
        }
    }

    fn source_has_token(&self, name: &str) -> bool {
        let Some(source) = self.context.source else {
            return false;
        };
        source.tokens.iter().any(|token| token.name == name)
    }

    fn read_percent(&mut self) {
        let before = &self.message.text[..self.at];
        match printf::read(before, self.near(), self.context.source) {
            Percent::Token {
                family,
                length,
                name,
                takes,
            } => self.take_token(family, length, name.into()).takes = takes,
            Percent::Text { length } => self.at += length,
            Percent::Stray => {
                self.take_stray(1, "a lone % breaks the format; write %% for a percent sign")
            }
        }
    }

    /// A directive that a translator typed in full width is no token. It keeps its position all the
    /// same, so that those after it are not faulted too.
    fn read_full_width_percent(&mut self) {
        let after = &self.near()[FULL_WIDTH_PERCENT.len_utf8()..];
        if self.context.source.is_some() && printf::takes_next_value(after) {
            self.unnamed_directives += 1;
        }
        self.at += FULL_WIDTH_PERCENT.len_utf8();
    }

    fn read_brace(&mut self) {
        let near = self.near();
        if let Some(mustache) = mustache(near) {
            self.take_token(Family::Mustache, mustache.length, mustache.name.into());
        } else if self.depth < DEEPEST
            && let Some(head) = choice_head(near, self.at)
        {
            self.read_choice(head);
        } else if let Some(placeholder) = placeholder(near) {
            self.take_token(Family::Brace, placeholder.length, placeholder.name.into());
        } else if let Some(inside) = before_closing_brace(&near[1..]) {
            self.take_stray(inside.len() + 2, "these braces hold no valid placeholder");
        } else {
            self.take_stray(1, "this { is never closed");
        }
    }

    fn read_choice(&mut self, head: ChoiceHead) {
        let index = self.message.choices.len();
        let plural = self.read_keyword(&head.keyword, index);
        self.message.choices.push(Choice {
            range: self.at..self.at,
            variable: head.variable,
            plural,
            branch: self.branch,
        });
        self.at = head.end;
        let has_comma = self.skip(',');
        let mut has_other = false;
        while let Some(key) = self.read_key() {
            has_other |= self.message.written(&key) == "other";
            self.read_branch(index, key);
        }
        let is_closed = self.skip('}');
        self.message.choices[index].range.end = self.at;

        let says = if !has_comma {
            "a comma must follow this keyword"
        } else if !is_closed {
            "this ICU choice is not closed, or has text between its cases"
        } else if !has_other {
            "this ICU choice has no \"other\" case, so the message cannot be read"
        } else {
            return;
        };
        self.note_flaw(head.keyword, says, None);
    }

    /// Notes a keyword that ICU does not have, and says whether the choice at `index` is a plural one.
    fn read_keyword(&mut self, keyword: &Range<usize>, index: usize) -> bool {
        let written = self.message.written(keyword);
        let known = CHOICE_KEYWORDS
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(written));
        // A keyword that was translated means what the source's does.
        let meant = known.unwrap_or_else(|| {
            let in_source = self
                .context
                .source
                .and_then(|source| source.choices.get(index));
            if in_source.is_none_or(|choice| choice.plural) {
                "plural"
            } else {
                "select"
            }
        });
        if written != meant {
            let says = format!("ICU has no keyword \"{written}\", so the message cannot be read");
            self.note_flaw(keyword.clone(), says, Some(meant));
        }
        meant != "select"
    }

    /// Reads the next branch's key and its opening brace. Gives `None` if no branch comes next.
    fn read_key(&mut self) -> Option<Range<usize>> {
        loop {
            self.skip_spaces();
            let rest = self.rest();
            let length = rest
                .find(|c: char| c.is_whitespace() || c == '{' || c == '}')
                .unwrap_or(rest.len());
            let (word, after) = rest.split_at(length);
            if !word.is_empty() && after.trim_start().starts_with('{') {
                let key = self.at..self.at + length;
                self.at = key.end;
                self.skip_spaces();
                self.at += 1;
                return Some(key);
            }
            // `offset:1` or `offset: 1` may stand before the branches.
            if !word.starts_with("offset:") && word.parse::<u32>().is_err() {
                return None;
            }
            self.at += length;
        }
    }

    fn read_branch(&mut self, choice: usize, key: Range<usize>) {
        let index = self.message.branches.len();
        self.message.branches.push(Branch {
            choice,
            key,
            body: self.at..self.at,
        });
        let outer = self.branch.replace(index);
        self.depth += 1;
        self.read_body();
        self.depth -= 1;
        self.branch = outer;
        self.message.branches[index].body.end = self.at;
        self.skip('}');
    }
}

/// A placeholder in braces at the start of a text.
struct Braced<'a> {
    /// In bytes, with the braces.
    length: usize,
    name: &'a str,
}

/// `{{name}}` or `{{{name}}}`, which may have a filter after the name.
fn mustache(text: &str) -> Option<Braced<'_>> {
    let braces = text
        .bytes()
        .take(3)
        .take_while(|&byte| byte == b'{')
        .count();
    if braces < 2 {
        return None;
    }
    let (inside, _) = text[braces..].split_once(&"}}}"[..braces])?;
    let name = inside
        .trim_start_matches(['-', ' '])
        .split([',', '|'])
        .next()?
        .trim();
    if name.is_empty() || inside.contains(['{', '}']) {
        return None;
    }
    Some(Braced {
        length: inside.len() + 2 * braces,
        name,
    })
}

/// `{}` or `{name}`, which may have a style after the name, as in `{0:.2f}` or `{due, date}`.
fn placeholder(text: &str) -> Option<Braced<'_>> {
    let inside = text[1..].trim_start();
    let name = name_at(inside);
    let after_name = inside[name.len()..].trim_start();
    let style_start = text.len() - after_name.len();
    let style = before_closing_brace(after_name)?;
    let is_only_spaces = name.is_empty() && style_start > 1;
    if is_only_spaces || !is_style(style) {
        return None;
    }
    Some(Braced {
        length: style_start + style.len() + 1,
        name,
    })
}

/// Whether this may stand between a placeholder's name and its closing brace.
fn is_style(style: &str) -> bool {
    let Some(rest) = style.strip_prefix(',') else {
        return style.is_empty() || style.starts_with([':', '!']);
    };
    let word = name_at(rest.trim_start());
    // .NET gives a width there.
    ICU_STYLES.contains(&word) || word.parse::<i32>().is_ok()
}

/// The head of the choice that `text` starts with. `text` itself starts at byte `offset` of the message.
fn choice_head(text: &str, offset: usize) -> Option<ChoiceHead> {
    let start_of = |tail: &str| offset + text.len() - tail.len();
    let from_variable = text[1..].trim_start();
    let variable = name_at(from_variable);
    let from_keyword = from_variable[variable.len()..]
        .trim_start()
        .strip_prefix(',')?
        .trim_start();
    let keyword = name_at(from_keyword);
    let after_keyword = from_keyword[keyword.len()..].trim_start();
    // A choice is known by its branches, since its keyword may have been translated.
    let next_brace = after_keyword.find(['{', '}'])?;
    if variable.is_empty() || !after_keyword[next_brace..].starts_with('{') {
        return None;
    }
    Some(ChoiceHead {
        variable: start_of(from_variable)..start_of(from_variable) + variable.len(),
        keyword: start_of(from_keyword)..start_of(from_keyword) + keyword.len(),
        end: start_of(after_keyword),
    })
}

/// The text up to the next brace, if that is a closing one.
fn before_closing_brace(text: &str) -> Option<&str> {
    let (before, from_brace) = text.split_at(text.find(['{', '}'])?);
    from_brace.starts_with('}').then_some(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(text: &str) -> Message<'_> {
        parse(text, Context::default())
    }

    fn names(message: &Message) -> Vec<String> {
        message
            .tokens
            .iter()
            .map(|token| token.name.to_string())
            .collect()
    }

    #[test]
    fn unnamed_braces_count_from_0_and_directives_from_1() {
        assert_eq!(names(&plain("{} {} %s %d")), ["0", "1", "1", "2"]);
    }

    #[test]
    fn a_placeholder_is_named_without_its_style() {
        let message = plain("{due, date} {0:.2f} {{- user | upper}} $t(app, {})");
        assert_eq!(names(&message), ["due", "0", "user", "app"]);
        assert!(message.flaws.is_empty());
    }

    #[test]
    fn a_hash_belongs_to_the_nearest_plural_choice() {
        let message = plain("# {n, plural, offset:1 other {{g, select, other {# left}}}}");
        assert_eq!(names(&message), ["n"]);
        assert_eq!(message.tokens[0].branch, Some(1));
        assert!(message.flaws.is_empty());
    }

    #[test]
    fn a_translated_keyword_is_mended_from_the_source() {
        let source = plain("{g, select, other {they}}");
        let context = Context {
            source: Some(&source),
            ..Context::default()
        };
        let message = parse("{g, Auswahl, other {sie}}", context);
        assert_eq!(message.written(&message.flaws[0].range), "Auswahl");
        assert_eq!(message.flaws[0].fix.as_deref(), Some("select"));
    }

    #[test]
    fn a_broken_choice_has_one_flaw() {
        for (text, says) in [
            ("{n, plural one {a} other {b}}", "a comma must follow"),
            ("{n, plural, one {a} other {b}", "is not closed"),
            ("{n, plural, one {a}}", "has no \"other\" case"),
        ] {
            let flaws = plain(text).flaws;
            assert_eq!(flaws.len(), 1, "{text}");
            assert!(flaws[0].says.contains(says), "{text}");
        }
    }

    #[test]
    fn an_apostrophe_quotes_a_brace_only_in_icu() {
        let icu = Context {
            apostrophe_quotes: true,
            source: None,
        };
        assert_eq!(names(&parse("'{a}' {b}", icu)), ["b"]);
        assert_eq!(names(&plain("'{a}' {b}")), ["a", "b"]);
    }

    #[test]
    fn the_width_is_that_of_the_widest_case() {
        assert_eq!(plain("<b>Hi</b> {name}").width(), 3);
        assert_eq!(
            plain("{n, plural, one {# file} other {# files}}!").width(),
            7
        );
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        assert!(
            !plain(&"{n, plural, other {".repeat(10_000))
                .flaws
                .is_empty()
        );
    }
}
