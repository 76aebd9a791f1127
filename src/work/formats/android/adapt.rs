//! Gives each `<plurals>` the items that a language needs.

use crate::work::formats::common::forms::{FormRows, replace_last, with_wanted_forms};
use crate::work::formats::common::patch::Patch;
use crate::work::formats::common::xml;
use crate::work::model::{Document, Plural, PluralRules};

pub fn adapt(table: &Document, language: &str) -> Result<Vec<Patch>, String> {
    with_wanted_forms(table, &Items { language })
}

struct Items<'a> {
    language: &'a str,
}

impl FormRows for Items<'_> {
    fn wanted(&self, _: &Plural) -> Option<Vec<String>> {
        let forms = PluralRules::cardinal(self.language)?.forms();
        Some(forms.into_iter().map(Into::into).collect())
    }

    fn renamed(&self, written: &str, from: &str, to: &str) -> Option<String> {
        replace_last(written, xml::tag_end(written, 0), from, to)
    }

    fn divider(&self, file: &str, at: usize) -> String {
        xml::new_line_like(file, at)
    }
}
