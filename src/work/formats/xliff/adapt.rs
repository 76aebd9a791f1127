//! Gives a file a target language, and its plural messages that language's forms.
//!
//! XLIFF has no plurals of its own. Xcode and gettext write a unit for each form, and name it in the unit's id.

use std::sync::LazyLock;

use regex::Regex;
use roxmltree::Node;

use crate::work::formats::common::forms::{FormRows, replace_last, with_wanted_forms};
use crate::work::formats::common::patch::Patch;
use crate::work::formats::common::xml;
use crate::work::model::{Document, Formula, PLURAL_FORMS, Plural, PluralRules};

/// What stands before and after the form at the end of an id: in Xcode's string catalogues, and in its stringsdict.
const XCODE_MARKS: [(&str, &str); 2] = [("plural.", ""), (":dict/", ":dict/:string")];

static ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\sid\s*=\s*("[^"]*"|'[^']*')"#).expect("it is well formed"));

/// The plural form that a unit is, if it is one.
pub fn plural_of(unit: Node) -> Option<Plural> {
    let id = unit.attribute("id")?;
    if unit.parent()?.attribute("restype") == Some("x-gettext-plurals") {
        let (group, form) = id.strip_suffix(']')?.rsplit_once('[')?;
        return Some(Plural::new(group, form));
    }
    XCODE_MARKS.into_iter().find_map(|(before, after)| {
        let (group, form) = id.strip_suffix(after)?.rsplit_once(before)?;
        PLURAL_FORMS
            .contains(&form)
            .then(|| Plural::new(group, form))
    })
}

pub fn adapt(table: &Document, language: &str) -> Result<Vec<Patch>, String> {
    let rules = PluralRules::cardinal(language);
    let formula = rules.as_ref().and_then(Formula::usual);
    let mut patches = with_wanted_forms(table, &Units { rules, formula })?;
    let tree = xml::parse(&table.buffer.file).map_err(|fault| fault.why)?;
    let root = tree.root_element();
    let tag = language.replace('_', "-");
    if root.has_attribute("srcLang") {
        patches.push(set_attribute(root, "trgLang", &tag));
    } else {
        let files = xml::children(root, "file");
        patches.extend(files.map(|file| set_attribute(file, "target-language", &tag)));
    }
    Ok(patches)
}

fn set_attribute(element: Node, name: &str, value: &str) -> Patch {
    let value = quick_xml::escape::escape(value);
    let text = format!("{name}=\"{value}\"");
    if let Some(attribute) = element.attribute_node(name) {
        let range = attribute.range();
        return Patch { range, text };
    }
    let start = element.range().start;
    let tag = xml::tag_name(&element.document().input_text()[start..]);
    let after_name = start + "<".len() + tag.len();
    let last = element.attributes().next_back();
    let at = last.map_or(after_name, |last| last.range().end);
    Patch::insert(at, format!(" {text}"))
}

struct Units {
    rules: Option<PluralRules>,
    formula: Option<Formula>,
}

impl FormRows for Units {
    fn wanted(&self, plural: &Plural) -> Option<Vec<String>> {
        if plural.is_other() {
            let forms = self.rules.as_ref()?.forms();
            return Some(forms.into_iter().map(Into::into).collect());
        }
        let count = self.formula.as_ref()?.count;
        Some((0..count).map(|form| form.to_string()).collect())
    }

    fn renamed(&self, written: &str, from: &str, to: &str) -> Option<String> {
        replace_last(written, ID.find(written)?.end(), from, to)
    }

    fn divider(&self, file: &str, at: usize) -> String {
        xml::new_line_like(file, at)
    }
}
