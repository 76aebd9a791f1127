//! Gives a table whose plural forms are rows the rows that another language needs.

use foldhash::HashSet;

use super::patch::Patch;
use crate::work::model::{Document, Plural, TableString};

/// How a format writes the rows of a plural message.
pub trait FormRows {
    /// The forms that a message should have, in order, or `None` if it is to stay as it is.
    fn wanted(&self, plural: &Plural) -> Option<Vec<String>>;

    /// A row as it is `written`, with the form `to` in place of `from`.
    fn renamed(&self, written: &str, from: &str, to: &str) -> Option<String>;

    /// What stands between the row at byte `at` and the next.
    fn divider(&self, file: &str, at: usize) -> String;
}

/// A form that a message lacks starts as a copy of its general form, and one that is not wanted goes.
pub fn with_wanted_forms(table: &Document, format: &dyn FormRows) -> Result<Vec<Patch>, String> {
    let file = &table.buffer.file;
    let present: HashSet<_> = table.strings.iter().filter_map(identity).collect();
    let mut patches = Vec::new();
    for rows in table.strings.chunk_by(TableString::shares_message) {
        let Some((general, plural)) = general_row(rows) else {
            continue;
        };
        let Some(wanted) = format.wanted(plural) else {
            continue;
        };
        if rows.iter().filter_map(form).eq(&wanted) {
            continue;
        }
        let mut written = Vec::new();
        for wanted in &wanted {
            if let Some(row) = rows.iter().find(|row| form(row) == Some(wanted)) {
                written.push(file[row.whole.clone()].to_owned());
            } else if !present.contains(&(&*general.context, &*plural.group, &**wanted)) {
                let copy = format.renamed(&file[general.whole.clone()], &plural.form, wanted);
                written.push(copy.ok_or_else(|| format!("{} has an odd name", general.key))?);
            }
        }
        let range = rows[0].whole.start..rows[rows.len() - 1].whole.end;
        let text = written.join(&format.divider(file, range.start));
        patches.push(Patch { range, text });
    }
    Ok(patches)
}

fn form(row: &TableString) -> Option<&String> {
    Some(&row.plural.as_ref()?.form)
}

fn identity(row: &TableString) -> Option<(&str, &str, &str)> {
    Some((&row.context, row.plural_group()?, form(row)?))
}

/// The form `other`, or the last of forms that are numbered.
fn general_row(rows: &[TableString]) -> Option<(&TableString, &Plural)> {
    let mut forms = rows
        .iter()
        .filter_map(|row| Some((row, row.plural.as_ref()?)));
    forms.rfind(|(_, plural)| plural.is_other() || plural.form.parse::<u8>().is_ok())
}

/// `written`, with `to` in place of the last `from` in its first `head` bytes.
pub fn replace_last(written: &str, head: usize, from: &str, to: &str) -> Option<String> {
    let at = written[..head].rfind(from)?;
    Some(format!(
        "{}{to}{}",
        &written[..at],
        &written[at + from.len()..]
    ))
}
