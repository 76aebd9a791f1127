//! The tag of a language, in the spellings that files and their names give it.

use std::fmt;

/// Codes that Java and Android still use, with those that replaced them.
const RENAMED: [(&str, &str); 3] = [("iw", "he"), ("in", "id"), ("ji", "yi")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Language {
    code: String,
    region: Option<String>,
}

impl Language {
    /// Reads a tag such as `de`, `pt_BR`, `pt-rBR`, `zh-Hant-TW` or `sr@latin`. Only its shape is tested.
    pub fn parse(tag: &str) -> Option<Self> {
        let tag = tag.trim().split(['@', '.']).next()?;
        let mut parts = tag.split(['-', '_', '+']);
        let code = parts.next()?.to_ascii_lowercase();
        if !(2..=3).contains(&code.len()) || !is_letters(&code) {
            return None;
        }
        let renamed = RENAMED.iter().find(|(old, _)| *old == code);
        let code = renamed.map_or(code, |(_, new)| new.to_string());
        let mut region = None;
        for part in parts {
            match part.len() {
                2 if is_letters(part) => region = Some(part),
                3 if part.starts_with('r') && is_letters(part) => region = Some(&part[1..]),
                3 if part.bytes().all(|byte| byte.is_ascii_digit()) => region = Some(part),
                4 if is_script(part) => {}
                _ => return None,
            }
        }
        let region = region.map(str::to_ascii_uppercase);
        Some(Self { code, region })
    }

    /// The `pt` of `pt-BR`.
    pub fn code(&self) -> &str {
        &self.code
    }
}

fn is_letters(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The scripts that tell one language's files apart. Any other four letters are likelier to be a word.
fn is_script(part: &str) -> bool {
    let scripts = ["Hans", "Hant", "Latn", "Cyrl", "Arab", "Deva"];
    scripts.iter().any(|name| name.eq_ignore_ascii_case(part))
}

impl fmt::Display for Language {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.region {
            Some(region) => write!(out, "{}-{region}", self.code),
            None => out.write_str(&self.code),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_read_in_each_tools_spelling() {
        let read = |tag| Language::parse(tag).map(|language| language.to_string());
        for tag in ["pt-BR", "pt_br", "pt-rBR", "pt+Latn+BR", "pt_BR.UTF-8"] {
            assert_eq!(read(tag).unwrap(), "pt-BR");
        }
        assert_eq!(read("iw").unwrap(), "he");
        assert_eq!(read("my_page"), None);
        assert_eq!(read("German"), None);
    }
}
