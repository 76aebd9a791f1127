//! Measuring JSON without parsing it, since a value takes far more memory than the two bytes that can spell it.

/// About how much memory a value takes once it is parsed, with the copies that are made of it.
const VALUE_BYTES: usize = 256;
/// A list or an object allocates room for several members at once.
const VALUES_PER_CONTAINER: usize = 4;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct JsonOutline {
    /// The deepest nesting.
    pub depth: usize,
    /// How many values there are, where a list or an object counts as four.
    pub values: usize,
}

impl JsonOutline {
    /// The text need not be valid JSON.
    pub fn of(json: &[u8]) -> Self {
        let mut outline = Self::default();
        let mut depth: usize = 0;
        let mut at = 0;
        while let Some(byte) = json.get(at) {
            match byte {
                b'"' => at = closing_quote(json, at),
                b'[' | b'{' => {
                    depth += 1;
                    outline.depth = outline.depth.max(depth);
                    outline.values += VALUES_PER_CONTAINER;
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                b',' => outline.values += 1,
                _ => {}
            }
            at += 1;
        }
        outline
    }

    /// About how much memory its values take once they are parsed, without their text.
    pub fn parsed_bytes(&self) -> usize {
        self.values * VALUE_BYTES
    }
}

fn closing_quote(json: &[u8], opening: usize) -> usize {
    let mut at = opening + 1;
    while let Some(&byte) = json.get(at)
        && byte != b'"'
    {
        // The escaped byte may be a quote, which does not end the string.
        at += if byte == b'\\' { 2 } else { 1 };
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_and_commas_in_strings_do_not_count() {
        let outline = JsonOutline::of(br#"{"a": ["[[\"[,[", "\\"], "b": [[]]}"#);
        assert_eq!((outline.depth, outline.values), (3, 18));
    }
}
