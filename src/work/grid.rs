//! What tables of cells share: keys, headers and columns.

use super::Document;

/// `Sheet!B7`, or `B7` in a file that has no sheets.
pub fn key(document: &Document, segment: usize) -> String {
    let cell = &document.segments[segment];
    let sheet = document.section_of(segment).filter(|_| document.format == super::Format::Xlsx);
    let sheet = sheet.map_or(String::new(), |sheet| format!("{}!", sheet.name));
    format!("{sheet}{}{}", column_name(cell.column), cell.row)
}

/// `A` for 0, `AA` for 26.
pub fn column_name(column: u32) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 { letter.into() } else { format!("{}{letter}", column_name(column / 26 - 1)) }
}

/// The (row, column) of `B7` or `$B$7`.
pub fn parse_cell(name: &str) -> Option<(u32, u32)> {
    let name = name.replace('$', "").to_ascii_uppercase();
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
    let add = |sum: u32, letter: u8| sum.checked_mul(26)?.checked_add(u32::from(letter - b'A') + 1);
    Some((digits.parse().ok()?, letters.bytes().try_fold(0, add)?.checked_sub(1)?))
}

/// The segment that `key` names.
pub fn find(document: &Document, key: &str) -> Option<usize> {
    let (name, cell) = key.rsplit_once('!').map_or((None, key), |(name, cell)| (Some(name), cell));
    let sheet = match (name, &document.sections[..]) {
        (Some(name), sheets) if document.format == super::Format::Xlsx => {
            let unquoted = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
            let unquoted = unquoted.map(|name| name.replace("''", "'"));
            sheets.iter().find(|sheet| sheet.name == name || Some(&sheet.name) == unquoted.as_ref())?
        }
        (_, [only]) => only,
        _ => return None,
    };
    let cells = &document.segments[sheet.segments.clone()];
    let found = cells.binary_search_by_key(&parse_cell(cell)?, |cell| (cell.row, cell.column));
    Some(sheet.segments.start + found.ok()?)
}
