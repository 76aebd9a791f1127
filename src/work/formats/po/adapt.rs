//! Gives a catalogue a language: in its header, and in how many forms its plural messages have.

use std::ops::Range;

use super::quoted::Quoted;
use crate::work::formats::common::escapes::{Escapes, spell};
use crate::work::formats::common::patch::Patch;
use crate::work::model::{Document, Formula, Language, PluralRules, TableString};
use crate::work::text::line_end;

/// What a template says in place of a charset, and one that could hold few translations.
const NARROW_CHARSETS: [&str; 3] = ["=charset", "=ascii", "=us-ascii"];

pub fn adapt(table: &Document, language: &str) -> Result<Vec<Patch>, String> {
    let formula = formula(table, language);
    let mut patches = header(table, language, formula.as_ref())?;
    for rows in table.strings.chunk_by(TableString::shares_message) {
        if rows[0].plural.is_none() {
            continue;
        }
        let Some(formula) = &formula else {
            return Err(format!(
                "state Language and Plural-Forms in its header, since those of {language} are not known"
            ));
        };
        patches.push(with_form_count(&table.buffer.file, rows, formula.count));
    }
    Ok(patches)
}

/// A catalogue that is in the language already keeps its own formula, unless that has too few forms.
fn formula(table: &Document, language: &str) -> Option<Formula> {
    let usual = PluralRules::cardinal(language).and_then(|rules| Formula::usual(&rules));
    let code_of = |tag: &str| Some(Language::parse(tag)?.code().to_owned());
    let is_in_language = table.language.as_deref().and_then(code_of) == code_of(language);
    let stated = table.plural_formula.as_deref().and_then(Formula::parse);
    let least = usual.as_ref().map_or(0, |usual| usual.count);
    let own = stated.filter(|stated| is_in_language && stated.count >= least);
    own.or(usual)
}

/// Takes away the last forms of a message, or adds empty ones.
fn with_form_count(file: &str, rows: &[TableString], count: usize) -> Patch {
    let kept = count.min(rows.len());
    let new_line = line_end(file);
    let added = (kept..count).map(|form| format!("{new_line}msgstr[{form}] \"\""));
    Patch {
        range: rows[kept - 1].whole.end..rows[rows.len() - 1].whole.end,
        text: added.collect(),
    }
}

fn header(
    table: &Document,
    language: &str,
    formula: Option<&Formula>,
) -> Result<Vec<Patch>, String> {
    let file = &table.buffer.file;
    let raw = table.header.clone();
    let old = raw.clone().map(|raw| Quoted.value(&file[raw]));
    let old = old.unwrap_or_default();
    let mut fields: Vec<String> = old.lines().map(Into::into).collect();
    set(&mut fields, "Language", &language.replace('-', "_"));
    if let Some(formula) = formula {
        set(&mut fields, "Plural-Forms", &formula.text);
    }
    let lower_case = old.to_lowercase();
    let is_narrow = NARROW_CHARSETS.iter().any(|name| lower_case.contains(name));
    if is_narrow || !lower_case.contains("charset=") {
        set(&mut fields, "Content-Type", "text/plain; charset=UTF-8");
    }
    if fields.iter().eq(old.lines()) {
        return Ok(Vec::new());
    }
    let new_line = line_end(file);
    let mut text = String::from("\"\"");
    for field in fields {
        text += new_line;
        text += &spell(&Quoted, &format!("{field}\n"))?;
    }
    let Some(range) = raw else {
        let entry = format!("msgid \"\"{new_line}msgstr {text}{new_line}{new_line}");
        return Ok(vec![Patch::insert(0, entry)]);
    };
    let unflagging = without_fuzzy_flag(file, &range);
    Ok(unflagging
        .into_iter()
        .chain([Patch { range, text }])
        .collect())
}

fn set(fields: &mut Vec<String>, name: &str, value: &str) {
    let label = format!("{name}:");
    let field = format!("{label} {value}");
    match fields.iter_mut().find(|field| field.starts_with(&label)) {
        Some(old) => *old = field,
        None => fields.push(field),
    }
}

/// A template's header is flagged as fuzzy, and some programs skip a catalogue whose header is.
fn without_fuzzy_flag(file: &str, header: &Range<usize>) -> Option<Patch> {
    let new_line = line_end(file);
    let flag = format!("#, fuzzy{new_line}");
    let before = file[..header.start].strip_suffix(&format!("msgid \"\"{new_line}msgstr "))?;
    let start = before.strip_suffix(&flag)?.len();
    Some(Patch {
        range: start..before.len(),
        text: String::new(),
    })
}
