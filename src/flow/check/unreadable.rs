//! Putting the TOML parser's errors into our own words.

use super::fault::{Complaint, Fault};
use super::spelling::advise;

pub fn explain(error: &toml::de::Error) -> Fault {
    complaint(error.message().trim()).into_fault(error.span().unwrap_or_default())
}

/// The parser gives only text, such as "unknown field `x`, expected one of `a`, `b`".
fn complaint(message: &str) -> Complaint {
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    if let Some((word, known)) = quoted.split_first() {
        if message.starts_with("unknown field") {
            let says = format!("`{word}` is not a key here");
            return Complaint::new("unknown_key", says, advise(word, known));
        }
        if message.starts_with("unknown variant") {
            let says = format!("`{word}` is not a value of this key");
            return Complaint::new("bad_value", says, advise(word, known));
        }
        if message.starts_with("missing field") {
            let says = format!("`{word}` is missing");
            return Complaint::new("missing_key", says, format!("add `{word} = …`"));
        }
    }
    if message.starts_with("invalid type") || message.starts_with("invalid value") {
        let fix = "text goes in quotes, a list in [brackets], and each step under [[step]]";
        return Complaint::new("bad_value", message, fix);
    }
    let fix = "a service file is TOML; mend the syntax here";
    Complaint::new("bad_toml", message, fix)
}
