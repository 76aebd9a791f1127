//! Whether a file was read by the rules of its own format, or only shown as text.

use crate::work::formats;
use crate::work::model::{Document, Layout};
use crate::work::text::extension;

impl Document {
    /// False for code, for a file that did not parse, and for one whose name promises a format that
    /// we do not know, such as `.srt`. Any line of those may break rules that we cannot see.
    pub fn is_in_known_format(&self) -> bool {
        let Some(format) = formats::by_id(self.format.id) else {
            return false;
        };
        if self.malformed.is_some() || self.layout == Layout::Code {
            return false;
        }
        let file_name = self.name.rsplit('/').next().unwrap_or_default();
        let extension = extension(file_name);
        let extensions = format.extensions();
        let mut shared = extensions.shared.iter();
        !file_name.contains('.')
            || extensions.own.contains(&extension.as_str())
            || shared.any(|shared| shared.extension == extension)
    }
}
