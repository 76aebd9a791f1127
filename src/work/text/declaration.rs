//! What a file says of its own encoding, in the place where its format has it say so.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::Regex;

use super::repertoire::Repertoire;

/// How many bytes at the start of a page, a style sheet or a script may hold its declaration.
const HEAD: usize = 1024;
/// What a gettext template has where a catalogue names its charset.
const UNFILLED: &str = "CHARSET";

/// An encoding that a file names.
pub struct Declaration {
    /// As the file spells it.
    pub label: String,
    /// None if we do not know the label.
    pub repertoire: Option<Repertoire>,
}

impl Declaration {
    /// A declaration is ASCII, so `text` may have been decoded in any encoding that keeps ASCII.
    pub fn find(extension: &str, text: &str) -> Option<Self> {
        if let Some(label) = in_xml(text) {
            return Some(Self::strict(label));
        }
        let head = &text[..text.floor_char_boundary(HEAD)];
        match extension {
            "html" | "htm" | "css" => in_web_page(head).map(Self::for_browsers),
            "py" | "pyi" => in_python(head).map(Self::strict),
            _ => in_catalogue(text).as_deref().map(Self::strict),
        }
    }

    fn strict(label: &str) -> Self {
        Self {
            label: label.into(),
            repertoire: Repertoire::for_label(label),
        }
    }

    /// A browser takes `ISO-8859-1` and its kind for the wider encodings of Windows.
    fn for_browsers(label: &str) -> Self {
        let encoding = Encoding::for_label_no_replacement(label.as_bytes());
        Self {
            label: label.into(),
            repertoire: encoding.map(Repertoire::all_of),
        }
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn first_group<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(pattern.captures(text)?.get(1)?.as_str())
}

fn in_xml(text: &str) -> Option<&str> {
    let (declaration, _) = text.strip_prefix("<?xml ")?.split_once('>')?;
    let (_, value) = declaration.split_once("encoding")?;
    value.split(['"', '\'']).nth(1)
}

fn in_web_page(head: &str) -> Option<&str> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?i-u)(?:\A@charset "|<meta\s[\s\w"'=/;-]*?charset\s*=\s*["']?)([\w-]+)"#)
    });
    first_group(&DECLARATION, head)
}

fn in_python(head: &str) -> Option<&str> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A(?:#.*\n|\r?\n)??#.*?coding[:=][ \t]*([0-9A-Za-z_.-]+)"));
    first_group(&COMMENT, head)
}

/// The header is the first message, whose id is empty. Its strings may be broken anywhere.
fn in_catalogue(text: &str) -> Option<String> {
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let mut lines = text.split(['\n', '\r']).map(str::trim).filter(is_content);
    let id = lines.next()?.strip_prefix("msgid")?;
    if id.trim() != "\"\"" {
        return None;
    }
    let first = lines.next()?.strip_prefix("msgstr")?.trim();
    let others = lines.take_while(|line| line.starts_with('"'));
    let strings = std::iter::once(first).chain(others);
    let header: String = strings.map(|string| string.trim_matches('"')).collect();
    let (_, rest) = header.split_once("charset=")?;
    let label = rest.trim_start().split(['\\', ' ', ';']).next()?;
    let is_filled_in = !label.is_empty() && label != UNFILLED;
    is_filled_in.then(|| label.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(extension: &str, text: &str) -> Option<String> {
        Declaration::find(extension, text).map(|declared| declared.label)
    }

    #[test]
    fn each_kind_of_file_declares_in_its_own_place() {
        for (extension, text) in [
            ("svg", "<?xml version='1.0'\nencoding = 'koi8-r'?><a/>"),
            (
                "",
                "# A\r\nmsgid \"\"\r\nmsgstr \"A: b; char\"\r\n\"set=koi8-r\\n\"",
            ),
            ("py", "#!/bin/python\n# -*- coding: koi8-r -*-\n"),
            ("html", "<head><META content=\"text/html; charset=koi8-r\">"),
            ("css", "@charset \"koi8-r\";"),
        ] {
            assert_eq!(label(extension, text).as_deref(), Some("koi8-r"), "{text}");
        }
    }

    #[test]
    fn words_about_an_encoding_declare_none() {
        for (extension, text) in [
            ("xml", "<?xml version='1.0'?><a encoding='koi8-r'/>"),
            ("po", "msgid \"a\"\nmsgstr \"charset=koi8-r\""),
            ("po", "msgid \"\"\n\"long\"\nmsgstr \"charset=koi8-r\""),
            ("pot", "msgid \"\"\nmsgstr \"charset=CHARSET\\n\""),
            ("py", "#\n#\n# coding: koi8-r\n"),
            ("md", "<meta charset=koi8-r>"),
        ] {
            assert_eq!(label(extension, text), None, "{text}");
        }
    }
}
