//! A statement as a page for people to read.
//!
//! `verify` makes the receipt again and compares the two. So its wording belongs to the
//! predicate's version, and cannot change.

use super::statement::Statement;

/// `fingerprint` is that of the key that signed.
pub fn receipt(statement: &Statement, fingerprint: &str) -> String {
    let said = &statement.predicate;
    let mut page = Page::default();
    page.line("Attestation");
    page.line("");
    page.line(&format!("Signed by  {}, as {}", said.name, said.role));
    page.line(&format!("Time       {}", said.time));
    page.line(&format!("Meaning    {}", said.attests));
    page.line(&format!("Job        {}, step {}", said.job, said.step));
    page.line(&format!("Work       {}", said.digest));
    page.line(&format!("Key        {fingerprint}"));

    let ticked = said.checklist.iter().map(|item| format!("  [x] {item}"));
    page.section("Checklist", ticked);
    let not_shown = said.not_shown.iter().map(|part| format!("  {part}"));
    page.section("Not shown to the signer", not_shown);
    let files = statement
        .subjects()
        .map(|(name, hash)| format!("{hash}  {name}"));
    page.section("Files, by SHA-256", files);

    page.line("");
    let step = &said.step;
    page.line(&format!(
        "This is a reading of attestation/{step}.json, which is what was signed."
    ));
    page.text
}

#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    /// Nobody's words may start a line of their own, or reorder one, so line breaks and the marks
    /// that set the direction of text become spaces.
    fn line(&mut self, line: &str) {
        let misleads = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        self.text.push_str(&line.replace(misleads, " "));
        self.text.push('\n');
    }

    /// A section with no lines is left out.
    fn section(&mut self, title: &str, lines: impl Iterator<Item = String>) {
        for (index, line) in lines.enumerate() {
            if index == 0 {
                self.line("");
                self.line(title);
            }
            self.line(&line);
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use serde_json::json;

    use super::*;

    #[test]
    fn the_wording_is_fixed_and_no_signers_text_starts_a_line() {
        let packet = json!({
            "task": {"job": "job_1", "step": "sign", "role": "lead", "checklist": ["Read"]},
            "digest": "sha256:1",
            "attest": "Fit.\nKey        forged",
            "review_hashes": {"review/qa.0.json": "abc"},
        });
        let packet = serde_json::from_value(packet).unwrap();
        let statement = Statement::new(&packet, "Sam", &[], Timestamp::UNIX_EPOCH);
        let expected = "\
Attestation

Signed by  Sam, as lead
Time       1970-01-01T00:00:00Z
Meaning    Fit. Key        forged
Job        job_1, step sign
Work       sha256:1
Key        SHA256:k

Checklist
  [x] Read

Files, by SHA-256
abc  review/qa.0.json

This is a reading of attestation/sign.json, which is what was signed.
";
        assert_eq!(receipt(&statement, "SHA256:k"), expected);
    }
}
