//! Visiting the values of JSON with the bytes of each, which the parser does not give.

use std::ops::Range;

use super::escapes::JsonString;
use crate::packet::limits::NESTING;
use crate::work::formats::common::backslash;
use crate::work::formats::common::escapes::Escapes;
use crate::work::model::Step;

/// One value.
#[derive(Clone)]
pub struct Node {
    /// Where its key starts, or its value if it has no key.
    pub start: usize,
    pub value: Range<usize>,
    /// Only an object or list that is not empty has members.
    pub members: Option<Members>,
}

#[derive(Clone)]
pub struct Members {
    pub count: usize,
    /// The bytes of the last, with its key.
    pub last: Range<usize>,
}

impl Node {
    /// The bytes of its key and its value.
    pub fn whole(&self) -> Range<usize> {
        self.start..self.value.end
    }
}

/// Visits each value after its members. The text must be valid JSON, within the nesting limit.
pub fn walk(text: &str, visit: &mut dyn FnMut(&[Step], &Node)) {
    let mut walker = Walker {
        text,
        path: Vec::new(),
        visit,
    };
    let start = walker.skip_separators(0);
    walker.value(start, start);
}

struct Walker<'a> {
    text: &'a str,
    path: Vec<Step>,
    visit: &'a mut dyn FnMut(&[Step], &Node),
}

impl Walker<'_> {
    /// Visits the value that starts at `from`, whose key starts at `start`, and gives its end.
    fn value(&mut self, start: usize, from: usize) -> usize {
        let bytes = self.text.as_bytes();
        let mut members = None;
        let end = match bytes[from] {
            b'"' => string_end(bytes, from),
            b'{' | b'[' => {
                members = self.members(from);
                let after_members = members
                    .as_ref()
                    .map_or(from + 1, |members| members.last.end);
                self.skip_separators(after_members) + 1
            }
            _ => {
                let literal = bytes[from..]
                    .iter()
                    .take_while(|byte| !b",]} \t\r\n".contains(byte));
                from + literal.count()
            }
        };
        (self.visit)(
            &self.path,
            &Node {
                start,
                value: from..end,
                members,
            },
        );
        end
    }

    /// Visits the members of the object or list whose bracket is at `open`.
    fn members(&mut self, open: usize) -> Option<Members> {
        let bytes = self.text.as_bytes();
        let mut members = None;
        let mut count = 0;
        let mut at = self.skip_separators(open + 1);
        while !matches!(bytes[at], b'}' | b']') {
            let mut value_start = at;
            if bytes[open] == b'{' {
                let key_end = string_end(bytes, at);
                let name = JsonString::default().value(&self.text[at + 1..key_end - 1]);
                self.path.push(Step::Name(name.into_owned()));
                value_start = self.skip_separators(key_end);
            } else {
                self.path.push(Step::Index(count));
            }
            let end = self.value(at, value_start);
            self.path.pop();
            count += 1;
            members = Some(Members {
                count,
                last: at..end,
            });
            at = self.skip_separators(end);
        }
        members
    }

    fn skip_separators(&self, at: usize) -> usize {
        let is_separator = |byte: &&u8| byte.is_ascii_whitespace() || b",:".contains(byte);
        at + self.text.as_bytes()[at..]
            .iter()
            .take_while(is_separator)
            .count()
    }
}

/// The byte at which `text` nests past the limit. It need not be valid JSON.
pub fn too_deep(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut depth = 0_usize;
    while at < bytes.len() {
        match bytes[at] {
            b'"' => at = string_end(bytes, at) - 1,
            b'{' | b'[' if depth == NESTING => return Some(at),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    None
}

fn string_end(bytes: &[u8], start: usize) -> usize {
    backslash::string_end(bytes, start).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_is_visited_after_its_members() {
        let text = r#" {"a": [1, "]"] , "b": { }} "#;
        let mut visited = Vec::new();
        walk(text, &mut |path, node| {
            visited.push((path.len(), &text[node.whole()]))
        });
        let expected = [
            (2, "1"),
            (2, r#""]""#),
            (1, r#""a": [1, "]"]"#),
            (1, r#""b": { }"#),
            (0, text.trim()),
        ];
        assert_eq!(visited, expected);
    }

    #[test]
    fn brackets_in_a_string_do_not_nest() {
        let brackets = "[".repeat(NESTING + 1);
        assert_eq!(too_deep(&brackets), Some(NESTING));
        assert_eq!(too_deep(&format!("\"{brackets}\"")), None);
    }
}
