//! Bytes as text, and text as bytes in the same encoding.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The one way that bytes become text. A byte-order mark is dropped.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    Charset::decode(bytes).0
}

/// How a file's text was saved.
#[derive(Clone, Copy, Debug)]
pub struct Charset {
    encoding: &'static Encoding,
    /// Bytes of the byte-order mark.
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

    pub fn name(self) -> Option<&'static str> {
        (self.encoding != UTF_8).then(|| self.encoding.name())
    }

    /// Whether `text` encodes to the bytes that it came from. Some Asian encodings spell a character in two ways.
    pub fn restores(self, text: &str, bytes: &[u8]) -> bool {
        !self.damaged
            && (self.encoding == UTF_8
                || self
                    .encode(text)
                    .is_ok_and(|again| *again == bytes[self.mark..]))
    }

    pub fn holds(self, c: char) -> bool {
        self.encode(c.encode_utf8(&mut [0; 4])).is_ok()
    }

    /// The error is the first character that the encoding lacks.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, char> {
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let bytes = if self.encoding == UTF_16LE {
                u16::to_le_bytes
            } else {
                u16::to_be_bytes
            };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        let lacks = |c: &char| self.encoding.encode(c.encode_utf8(&mut [0; 4])).2;
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes),
            _ => Err(text
                .chars()
                .find(lacks)
                .unwrap_or(char::REPLACEMENT_CHARACTER)),
        }
    }
}

/// Whether the bytes are no text in any encoding that we read.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(8192)];
    let controls = || {
        start
            .iter()
            .filter(|byte| matches!(byte, 0..=6 | 14..=25 | 28..=31))
            .count()
    };
    // A stray NUL in valid UTF-8 is a fault in a text, and the reviewer should see it.
    let stray =
        || controls() <= 2 + start.len() / 20 && Encoding::utf8_valid_up_to(bytes) == bytes.len();
    Encoding::for_bom(bytes).is_none() && start.contains(&0) && !stray()
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // The detector says the same of valid UTF-8, a hundred times more slowly.
    let valid = Encoding::utf8_valid_up_to(bytes);
    if valid == bytes.len() {
        return UTF_8;
    }
    let sample = &bytes[..bytes.len().min(valid + (256 << 10))];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}
