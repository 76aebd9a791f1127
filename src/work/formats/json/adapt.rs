//! Gives i18next's plural messages, such as `file_one` and `file_other`, a language's own suffixes.

use foldhash::HashSet;

use crate::work::formats::common::backslash::string_end;
use crate::work::formats::common::forms::{FormRows, replace_last, with_wanted_forms};
use crate::work::formats::common::patch::Patch;
use crate::work::formats::common::xml::new_line_like;
use crate::work::model::{Document, Plural, PluralRules};

pub fn adapt(table: &Document, language: &str) -> Result<Vec<Patch>, String> {
    let plurals = || {
        table
            .strings
            .iter()
            .filter_map(|string| string.plural.as_ref())
    };
    let groups_with = |is_wanted: fn(&Plural) -> bool| {
        let wanted = plurals().filter(|plural| is_wanted(plural));
        wanted.map(|plural| plural.group.as_str()).collect()
    };
    let mut counted: HashSet<_> = groups_with(|plural| !plural.is_other());
    for (segment, string) in table.strings.iter().enumerate() {
        if table.text(segment).contains("count") {
            counted.extend(string.plural_group());
        }
    }
    let suffixes = Suffixes {
        language,
        counted,
        with_zero: groups_with(|plural| plural.form == "zero"),
    };
    with_wanted_forms(table, &suffixes)
}

struct Suffixes<'a> {
    language: &'a str,
    /// The groups that have another form or show their count. `reason_other` alone is just a key.
    counted: HashSet<&'a str>,
    /// i18next uses `_zero` in any language.
    with_zero: HashSet<&'a str>,
}

impl FormRows for Suffixes<'_> {
    fn wanted(&self, plural: &Plural) -> Option<Vec<String>> {
        self.counted.get(plural.group.as_str())?;
        let mut forms = PluralRules::of_message(&plural.group, self.language)?.forms();
        if self.with_zero.contains(plural.group.as_str()) && !forms.contains(&"zero") {
            forms.insert(0, "zero");
        }
        Some(forms.into_iter().map(Into::into).collect())
    }

    fn renamed(&self, written: &str, from: &str, to: &str) -> Option<String> {
        replace_last(written, string_end(written.as_bytes(), 0)?, from, to)
    }

    fn divider(&self, file: &str, at: usize) -> String {
        match new_line_like(file, at) {
            new_line if new_line.is_empty() => ", ".into(),
            new_line => format!(",{new_line}"),
        }
    }
}
