//! Bytes as text, and text as bytes in the same encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How many bytes after the first one that is not UTF-8 are used to guess an encoding.
const GUESS_SAMPLE: usize = 256 << 10;
/// How many bytes at the start of a file are searched for a NUL.
const BINARY_SAMPLE: usize = 8192;

/// The one way that bytes become text. A byte-order mark is dropped.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _) = Charset::decode(bytes);
    text
}

/// How a file's text was saved.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    encoding: &'static Encoding,
    /// The length of the byte-order mark, in bytes.
    pub mark: usize,
    /// Some bytes were not valid, so places in the text do not lead back to the file.
    pub damaged: bool,
}

impl Default for Charset {
    fn default() -> Self {
        Self {
            encoding: UTF_8,
            mark: 0,
            damaged: false,
        }
    }
}

impl Charset {
    /// Decodes bytes in the encoding that their byte-order mark names, or else in the likeliest one.
    pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Self) {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
        let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
        (
            text,
            Self {
                encoding,
                mark,
                damaged,
            },
        )
    }

    /// The name of the encoding, unless it is UTF-8.
    pub fn name(self) -> Option<&'static str> {
        (self.encoding != UTF_8).then(|| self.encoding.name())
    }

    /// Whether `text` encodes to the bytes that it came from. It may not, because some Asian
    /// encodings spell one character in two ways.
    pub fn restores(self, text: &str, bytes: &[u8]) -> bool {
        if self.damaged {
            return false;
        }
        self.encoding == UTF_8
            || self
                .encode(text)
                .is_ok_and(|again| *again == bytes[self.mark..])
    }

    /// Whether the encoding can spell this character.
    pub fn holds(self, c: char) -> bool {
        self.encode(c.encode_utf8(&mut [0; 4])).is_ok()
    }

    /// Encodes text. The error is the first character that the encoding lacks.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, char> {
        // The library reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lost_some) = self.encoding.encode(text);
        if !lost_some {
            return Ok(bytes);
        }
        let is_lost = |c: &char| {
            let (_, _, lost) = self.encoding.encode(c.encode_utf8(&mut [0; 4]));
            lost
        };
        Err(text
            .chars()
            .find(is_lost)
            .unwrap_or(char::REPLACEMENT_CHARACTER))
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
        let (text, charset) = Charset::decode(bytes);
        assert_eq!(text, "hé");
        assert_eq!(charset.mark, 2);
        assert!(charset.restores(&text, bytes));
    }

    #[test]
    fn a_legacy_encoding_names_the_character_that_it_lacks() {
        let (_, charset) = Charset::decode(b"Gr\xfc\xdfe aus M\xfcnchen");
        assert_eq!(charset.encode("ü日本"), Err('日'));
    }

    #[test]
    fn a_stray_nul_does_not_make_text_binary() {
        assert!(!is_binary(b"one\0two"));
        assert!(is_binary(b"\x89PNG\0\0\0\0"));
    }
}
