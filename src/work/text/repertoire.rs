//! Which characters an encoding's label stands for.
//!
//! Our library follows browsers, which read `ISO-8859-1` and `US-ASCII` as Windows-1252. Compilers
//! and XML parsers do not, so what such a wider encoding adds must not be written under the label.

use encoding_rs::{
    EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_874, WINDOWS_1252,
    WINDOWS_1254,
};

/// An encoding of the library, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Repertoire {
    pub encoding: &'static Encoding,
    part: Option<&'static Part>,
}

/// A standard that one of the library's encodings extends.
#[derive(Debug)]
struct Part {
    name: &'static str,
    /// Is given the bytes of one character that is not ASCII.
    has: fn(&[u8]) -> bool,
}

static ASCII: Part = Part {
    name: "US-ASCII",
    has: |_| false,
};

static PARTS: [(&Encoding, Part); 7] = [
    (WINDOWS_1252, part("ISO-8859-1", is_in_iso_8859)),
    (WINDOWS_1254, part("ISO-8859-9", is_in_iso_8859)),
    (WINDOWS_874, part("ISO-8859-11", is_in_iso_8859)),
    (GBK, part("GB2312", is_in_euc)),
    (EUC_KR, part("EUC-KR", is_in_euc)),
    (EUC_JP, part("EUC-JP", is_in_euc_jp)),
    (SHIFT_JIS, part("Shift_JIS", is_in_shift_jis)),
];

/// Names that gettext and Python know, with those by which the library knows the same encodings.
const ALIASES: [(&str, &str); 7] = [
    ("cp874", "windows-874"),
    ("cp932", "windows-31j"),
    ("cp936", "gbk"),
    ("cp949", "windows-949"),
    ("cp950", "big5"),
    ("latin-1", "latin1"),
    ("utf-8-sig", "utf-8"),
];

const fn part(name: &'static str, has: fn(&[u8]) -> bool) -> Part {
    Part { name, has }
}

fn is_in_iso_8859(bytes: &[u8]) -> bool {
    matches!(bytes, [0xa0..=0xff])
}

fn is_in_euc(bytes: &[u8]) -> bool {
    matches!(bytes, [0xa1..=0xff, 0xa1..=0xff])
}

fn is_in_euc_jp(bytes: &[u8]) -> bool {
    !matches!(bytes, [0xad | 0xf9..=0xff, _])
}

fn is_in_shift_jis(bytes: &[u8]) -> bool {
    !matches!(bytes, [0x87 | 0xed..=0xff, _])
}

impl Repertoire {
    pub fn all_of(encoding: &'static Encoding) -> Self {
        Self {
            encoding,
            part: None,
        }
    }

    pub fn ascii() -> Self {
        Self {
            encoding: WINDOWS_1252,
            part: Some(&ASCII),
        }
    }

    pub fn for_label(label: &str) -> Option<Self> {
        let label = label.to_ascii_lowercase();
        if label.contains("ascii") || label.starts_with("ansi_x3.4") {
            return Some(Self::ascii());
        }
        let dashed = label.replace('_', "-");
        let alias = ALIASES.iter().find(|(alias, _)| *alias == dashed);
        let label = alias.map_or(label.as_str(), |(_, known_as)| known_as);
        let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
        let encoding = known(label).or_else(|| known(&dashed))?;
        let names_the_wider = ["windows", "cp125", "x-cp", "dos", "ms9", "gbk"]
            .iter()
            .any(|mark| label.contains(mark));
        let part = PARTS.iter().find(|(wider, _)| *wider == encoding);
        Some(Self {
            encoding,
            part: part.filter(|_| !names_the_wider).map(|(_, part)| part),
        })
    }

    pub fn name(self) -> &'static str {
        self.part.map_or(self.encoding.name(), |part| part.name)
    }

    pub fn is_utf16(self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }

    pub fn holds(self, c: char) -> bool {
        if c.is_ascii() || self.encoding == UTF_8 || self.is_utf16() {
            return true;
        }
        let mut buffer = [0; 4];
        let text = &*c.encode_utf8(&mut buffer);
        let (bytes, _, _) = self.encoding.encode(text);
        // The library writes a stand-in for what it lacks, such as a backslash for ¥.
        let (again, _) = self.encoding.decode_without_bom_handling(&bytes);
        again == text && self.part.is_none_or(|part| (part.has)(&bytes))
    }

    /// The first character of `text` that is not among these.
    pub fn first_lacking(self, text: &str) -> Option<char> {
        if self.encoding == UTF_8 {
            return None;
        }
        let mut seen = foldhash::HashSet::default();
        let mut distinct = text.chars().filter(|&c| !c.is_ascii() && seen.insert(c));
        distinct.find(|&c| !self.holds(c))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stands_for_its_standard_and_not_for_what_windows_added() {
        for (standard, wider, added) in [
            ("US-ASCII", "latin_1", 'ü'),
            ("ISO-8859-1", "CP1252", '€'),
            ("iso-8859-9", "windows-1254", '“'),
            ("GB2312", "CP936", '們'),
            ("EUC-KR", "CP949", '똠'),
            ("Shift_JIS", "CP932", '①'),
        ] {
            let holds = |label| Repertoire::for_label(label).unwrap().holds(added);
            assert!(!holds(standard) && holds(wider), "{standard}");
        }
        assert!(!Repertoire::all_of(SHIFT_JIS).holds('¥'));
    }
}
