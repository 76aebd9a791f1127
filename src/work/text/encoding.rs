//! Bytes as text, and text as bytes in the same encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, ISO_2022_JP, UTF_8, UTF_16BE, UTF_16LE};

use super::declaration::Declaration;
use super::repertoire::Repertoire;

/// How many bytes after the first one that is not UTF-8 are used to guess an encoding.
const GUESS_SAMPLE: usize = 256 << 10;
/// How many bytes at the start of a file are searched for a NUL.
const BINARY_SAMPLE: usize = 8192;

/// The text of bytes that declare no encoding. A byte-order mark is dropped.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    Decoded::undeclared(bytes).text
}

/// A file's text, and how it was saved.
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub charset: Charset,
    /// How the bytes differ from what the file declares. It completes "it …".
    pub contradiction: Option<String>,
}

impl<'a> Decoded<'a> {
    /// Decodes a file in the encoding that it declares. Where that cannot be, the bytes decide.
    pub fn of_file(extension: &str, bytes: &'a [u8]) -> Self {
        let apparent = Self::undeclared(bytes);
        let Some(Declaration { label, repertoire }) = Declaration::find(extension, &apparent.text)
        else {
            return apparent;
        };
        let declared = match repertoire {
            Some(repertoire) => repertoire,
            // Whatever the label means, the file has shown that it holds ASCII.
            None if bytes.is_ascii() => Repertoire::ascii(),
            None => {
                return apparent.contradicted(format!(
                    "declares the encoding {label}, which signoff cannot read"
                ));
            }
        };
        let seeming = apparent.charset.repertoire;
        let why = format!("declares the encoding {label}, but is not saved in it");
        if apparent.charset.mark > 0 || declared.is_utf16() || declared.encoding == UTF_8 {
            let agrees =
                seeming.encoding == declared.encoding || seeming.is_utf16() && declared.is_utf16();
            return if agrees {
                apparent
            } else {
                apparent.contradicted(why)
            };
        }
        let decoded = Self::with(declared, 0, bytes);
        if decoded.charset.damaged || declared.first_lacking(&decoded.text).is_some() {
            return apparent.contradicted(why);
        }
        if seeming.encoding == UTF_8 && !bytes.is_ascii() {
            // It is shown as programs will read it, with two or three characters for each one.
            return decoded.contradicted(format!(
                "declares the encoding {label}, but is saved as UTF-8"
            ));
        }
        decoded
    }

    /// Decodes bytes in the encoding that their byte-order mark names, or else in the likeliest one.
    fn undeclared(bytes: &'a [u8]) -> Self {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
        Self::with(Repertoire::all_of(encoding), mark, bytes)
    }

    fn with(repertoire: Repertoire, mark: usize, bytes: &'a [u8]) -> Self {
        let encoding = repertoire.encoding;
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let charset = Charset {
            repertoire,
            mark,
            damaged,
        };
        Self {
            text,
            charset,
            contradiction: None,
        }
    }

    fn contradicted(self, why: String) -> Self {
        Self {
            contradiction: Some(why),
            ..self
        }
    }
}

/// How a file's text was saved.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    repertoire: Repertoire,
    /// The length of the byte-order mark, in bytes.
    pub mark: usize,
    /// Some bytes were not valid, so places in the text do not lead back to the file.
    pub damaged: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self {
            repertoire: Repertoire::all_of(UTF_8),
            mark: 0,
            damaged: false,
        }
    }
}

impl Charset {
    /// The name of the encoding, unless it is UTF-8.
    pub fn name(self) -> Option<&'static str> {
        (self.repertoire.encoding != UTF_8).then(|| self.repertoire.name())
    }

    /// Whether `text` encodes, piece by piece, to the bytes that it came from. It may not, because
    /// some Asian encodings spell one character in two ways, or by what came before it.
    pub fn restores(self, text: &str, bytes: &[u8]) -> bool {
        let encoding = self.repertoire.encoding;
        if self.damaged || encoding == ISO_2022_JP {
            return false;
        }
        encoding == UTF_8
            || self
                .encode(text)
                .is_ok_and(|again| *again == bytes[self.mark..])
    }

    /// Whether the encoding can spell this character.
    pub fn holds(self, c: char) -> bool {
        self.repertoire.holds(c)
    }

    /// Encodes text. The error is the first character that the encoding lacks.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, char> {
        let encoding = self.repertoire.encoding;
        // The library reads UTF-16, but does not write it.
        if encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        if let Some(lacking) = self.repertoire.first_lacking(text) {
            return Err(lacking);
        }
        let (bytes, _, _) = encoding.encode(text);
        Ok(bytes)
    }
}

/// Whether the bytes are no text in any encoding that we read.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(BINARY_SAMPLE)];
    if Encoding::for_bom(bytes).is_some() || !start.contains(&0) {
        return false;
    }
    // A stray NUL in valid UTF-8 is a fault in a text, and the reviewer should see it.
    let is_control = |byte: &&u8| matches!(byte, 0..=6 | 14..=25 | 28..=31);
    let has_few_controls = start.iter().filter(is_control).count() <= 2 + start.len() / 20;
    let is_text = has_few_controls && Encoding::utf8_valid_up_to(bytes) == bytes.len();
    !is_text
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector says the same of valid UTF-8, a hundred times more slowly.
    let valid = Encoding::utf8_valid_up_to(bytes);
    if valid == bytes.len() {
        return UTF_8;
    }
    let sample = &bytes[..bytes.len().min(valid + GUESS_SAMPLE)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_is_written_back_as_it_was_read() {
        let bytes = b"\xff\xfeh\0\xe9\0";
        let Decoded { text, charset, .. } = Decoded::undeclared(bytes);
        assert_eq!(text, "hé");
        assert_eq!(charset.mark, 2);
        assert!(charset.restores(&text, bytes));
    }

    #[test]
    fn a_legacy_encoding_names_the_character_that_it_lacks() {
        let charset = Decoded::undeclared(b"Gr\xfc\xdfe aus M\xfcnchen").charset;
        assert_eq!(charset.encode("ü日本"), Err('日'));
    }

    #[test]
    fn a_stray_nul_does_not_make_text_binary() {
        assert!(!is_binary(b"one\0two"));
        assert!(is_binary(b"\x89PNG\0\0\0\0"));
    }
}
