//! A clause's number in digits, letters or Roman numerals.

const ROMAN: [(u32, &str); 13] = [
    (1000, "m"),
    (900, "cm"),
    (500, "d"),
    (400, "cd"),
    (100, "c"),
    (90, "xc"),
    (50, "l"),
    (40, "xl"),
    (10, "x"),
    (9, "ix"),
    (5, "v"),
    (4, "iv"),
    (1, "i"),
];

/// Writes a number in one of Word's formats. One that is not known here, such as words, gives digits.
pub fn spell(number: u32, format: &str) -> String {
    let spelled = match (format, number) {
        ("none", _) => String::new(),
        ("decimalZero", _) => format!("{number:02}"),
        ("lowerLetter" | "upperLetter", 1..4000) => letters(number),
        ("lowerRoman" | "upperRoman", 1..4000) => roman(number),
        _ => number.to_string(),
    };
    if format.starts_with("upper") {
        spelled.to_uppercase()
    } else {
        spelled
    }
}

/// After `z`, Word counts `aa`, `bb` and so on.
fn letters(number: u32) -> String {
    let index = number as usize - 1;
    let letter = char::from(b'a' + (index % 26) as u8);
    letter.to_string().repeat(index / 26 + 1)
}

fn roman(mut number: u32) -> String {
    let mut numeral = String::new();
    for (worth, digits) in ROMAN {
        while number >= worth {
            numeral += digits;
            number -= worth;
        }
    }
    numeral
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_spelled_as_word_spells_them() {
        assert_eq!(spell(1994, "upperRoman"), "MCMXCIV");
        assert_eq!(spell(28, "lowerLetter"), "bb");
        assert_eq!(spell(7, "decimalZero"), "07");
        assert_eq!(spell(0, "lowerRoman"), "0");
        assert_eq!(spell(3, "ordinalText"), "3");
    }
}
