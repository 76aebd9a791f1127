//! OpenSSH's allowed-signers format: which key may sign under which name.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use regex::Regex;
use ssh_key::PublicKey;

use super::signed::Signed;
use super::statement::{NAMESPACE, Predicate};

/// The key in a `.pub` file, without its comment.
pub fn public_key(text: &str) -> Result<String> {
    ensure!(
        !text.contains("PRIVATE KEY"),
        "that is a private key; give its `.pub` file, and keep this one to yourself"
    );
    let key = PublicKey::from_openssh(text.trim())
        .context("that is not a public key in OpenSSH's format")?;
    Ok(PublicKey::from(key.key_data().clone()).to_openssh()?)
}

/// The line that lets `key` sign as `name`.
pub fn signer_line(name: &str, key: &str) -> String {
    // These characters mean something in the format, and `?` matches any one character.
    let mut name = name.replace([',', '"', '*', '!', '#'], "?");
    if name.contains(char::is_whitespace) {
        name = format!("\"{name}\"");
    }
    format!("{name} namespaces=\"{NAMESPACE}\" {key}")
}

#[derive(Debug)]
pub struct AllowedSigners(Vec<AllowedKey>);

/// One line of the file.
#[derive(Debug)]
struct AllowedKey {
    /// A list of patterns for the names that it may sign as.
    names: String,
    key: PublicKey,
    /// A list of patterns for the namespaces that it may sign in.
    namespaces: String,
    valid_after: Timestamp,
    valid_before: Timestamp,
    /// It vouches for certificates, which we do not take, and may not sign by itself.
    is_authority: bool,
}

impl AllowedSigners {
    pub fn parse(text: &str) -> Result<Self> {
        let mut keys = Vec::new();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if !line.is_empty() && !line.starts_with('#') {
                keys.push(AllowedKey::parse(line).with_context(|| format!("line {number}"))?);
            }
        }
        Ok(Self(keys))
    }

    /// Why the signer is not to be believed, if they are not.
    pub fn refusal(&self, signed: &Signed) -> Option<String> {
        let why = self.check(signed).err()?;
        Some(format!("unknown signer: {why}"))
    }

    /// Narrows the lines test by test, so that the error names the test that the best line failed.
    fn check(&self, signed: &Signed) -> Result<(), String> {
        let Predicate { name, time, .. } = &signed.statement.predicate;
        let key = signed.fingerprint();
        let mut lines: Vec<_> = self.0.iter().collect();

        lines.retain(|line| !line.is_authority && signed.is_by(&line.key));
        if lines.is_empty() {
            return Err(format!(
                "the signers file does not list the key {key}, which signed as {name}"
            ));
        }
        lines.retain(|line| matches_patterns(&line.names, name));
        if lines.is_empty() {
            return Err(format!("the key {key} is not listed for {name}"));
        }
        lines.retain(|line| matches_patterns(&line.namespaces, NAMESPACE));
        if lines.is_empty() {
            return Err(format!("{name}'s key is not listed for `{NAMESPACE}`"));
        }
        lines.retain(|line| (line.valid_after..=line.valid_before).contains(time));
        if lines.is_empty() {
            return Err(format!("{name}'s key was not valid at {time}"));
        }
        Ok(())
    }
}

impl AllowedKey {
    /// A line is the names, then perhaps options with commas between them, and then the key.
    fn parse(line: &str) -> Result<Self> {
        let (names, rest) = split_unquoted(line, char::is_whitespace);
        let (mut options, key) = match leading_key(rest) {
            Some(_) => ("", rest),
            None => split_unquoted(rest, char::is_whitespace),
        };
        let mut allowed = Self {
            names: names.replace('"', ""),
            key: leading_key(key).context("expected a name and then a public key")?,
            namespaces: "*".into(),
            valid_after: Timestamp::MIN,
            valid_before: Timestamp::MAX,
            is_authority: false,
        };
        while !options.is_empty() {
            let (option, others) = split_unquoted(options, |c| c == ',');
            allowed.set_option(option)?;
            options = others;
        }
        Ok(allowed)
    }

    fn set_option(&mut self, option: &str) -> Result<()> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let value = value.trim_matches('"');
        match name.to_lowercase().as_str() {
            "namespaces" => self.namespaces = value.into(),
            "valid-after" => self.valid_after = parse_time(value)?,
            "valid-before" => self.valid_before = parse_time(value)?,
            "cert-authority" => self.is_authority = true,
            _ => bail!("`{name}` is not an option; a name with spaces goes in quotes"),
        }
        Ok(())
    }
}

/// The key whose type and body are the first two words of `text`.
fn leading_key(text: &str) -> Option<PublicKey> {
    let words: Vec<_> = text.split_whitespace().take(2).collect();
    PublicKey::from_openssh(&words.join(" ")).ok()
}

/// Splits at the first separator that is outside double quotes.
fn split_unquoted(text: &str, is_separator: impl Fn(char) -> bool) -> (&str, &str) {
    let mut in_quotes = false;
    for (offset, c) in text.char_indices() {
        if c == '"' {
            in_quotes = !in_quotes;
        } else if !in_quotes && is_separator(c) {
            return (&text[..offset], text[offset + c.len_utf8()..].trim_start());
        }
    }
    (text, "")
}

/// Reads `YYYYMMDD[HHMM[SS]]`, which is in local time unless it ends with `Z`.
fn parse_time(text: &str) -> Result<Timestamp> {
    let (digits, zone) = match text.strip_suffix('Z') {
        Some(digits) => (digits, TimeZone::UTC),
        None => (text, TimeZone::system()),
    };
    ensure!(
        matches!(digits.len(), 8 | 12 | 14),
        "`{text}` is not a time such as 20270301 or 202703011200Z"
    );
    let time = DateTime::strptime("%Y%m%d%H%M%S", format!("{digits:0<14}"))?;
    Ok(zone.to_timestamp(time)?)
}

/// Whether `text` matches one of a list of patterns, and none of those that start with `!`.
fn matches_patterns(patterns: &str, text: &str) -> bool {
    let mut is_allowed = false;
    for pattern in patterns.split(',') {
        match pattern.strip_prefix('!') {
            Some(refused) if matches_pattern(refused, text) => return false,
            Some(_) => {}
            None => is_allowed |= matches_pattern(pattern, text),
        }
    }
    is_allowed
}

/// `*` matches any characters, and `?` matches any one.
fn matches_pattern(pattern: &str, text: &str) -> bool {
    let escaped = regex::escape(pattern);
    let regex = escaped.replace(r"\*", ".*").replace(r"\?", ".");
    Regex::new(&format!("^{regex}$")).is_ok_and(|regex| regex.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusing_pattern_wins_wherever_it_stands_and_allows_nobody() {
        assert!(matches_patterns("!eve@*,*@a.example", "sam@a.example"));
        assert!(!matches_patterns("*@a.example,!eve@*", "eve@a.example"));
        assert!(!matches_patterns("!eve", "sam"));
        assert!(!matches_patterns("s.m", "sam"));
    }

    #[test]
    fn a_name_with_the_formats_own_characters_matches_its_line() {
        let line = signer_line("Doe, \"J\"", "KEY");
        let (names, rest) = split_unquoted(&line, char::is_whitespace);
        assert_eq!(rest, "namespaces=\"signoff\" KEY");
        assert!(matches_patterns(names.trim_matches('"'), "Doe, \"J\""));
    }

    #[test]
    fn a_time_may_leave_out_its_seconds_or_its_time_of_day() {
        let utc = |text| parse_time(text).unwrap().to_string();
        assert_eq!(utc("20270301Z"), "2027-03-01T00:00:00Z");
        assert_eq!(utc("202703011230Z"), "2027-03-01T12:30:00Z");
        assert!(parse_time("2027030112Z").is_err());
    }
}
