//! The names of a table's cells, such as `B7`.

use std::fmt;

/// Where a cell is in its sheet. Cells sort row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// Counts from 1.
    pub row: u32,
    /// Counts from 0.
    pub column: u32,
}

impl Cell {
    /// Reads `B7`, `b7` or `$B$7`.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.replace('$', "").to_ascii_uppercase();
        let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
        let mut number = 0_u32;
        for letter in letters.bytes() {
            number = number
                .checked_mul(26)?
                .checked_add(u32::from(letter - b'A') + 1)?;
        }
        Some(Self {
            row: digits.parse().ok()?,
            column: number.checked_sub(1)?,
        })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", column_name(self.column), self.row)
    }
}

/// `A` for column 0, and `AA` for column 26.
pub fn column_name(column: u32) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 {
        letter.into()
    } else {
        format!("{}{letter}", column_name(column / 26 - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leads_back_to_its_cell() {
        for (column, name) in [(0, "A7"), (25, "Z7"), (26, "AA7"), (16_383, "XFD7")] {
            let cell = Cell { row: 7, column };
            assert_eq!(cell.to_string(), name);
            assert_eq!(Cell::parse(name), Some(cell));
        }
        assert_eq!(Cell::parse("$b$7"), Cell::parse("B7"));
    }

    #[test]
    fn half_a_name_or_an_endless_one_is_no_cell() {
        for name in ["B", "7", "", "ZZZZZZZZZZ1"] {
            assert_eq!(Cell::parse(name), None, "{name}");
        }
    }
}
