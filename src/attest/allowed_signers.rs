//! OpenSSH's allowed-signers format: which key may sign under which name.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex::Regex;
use ssh_key::PublicKey;

use super::{NAMESPACE, Signed};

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
    // No principal can hold these, and `?` matches any one character.
    let name = name.replace([',', '"', '*', '!', '#'], "?");
    let quote = if name.contains(char::is_whitespace) {
        "\""
    } else {
        ""
    };
    format!("{quote}{name}{quote} namespaces=\"{NAMESPACE}\" {key}")
}

#[derive(Debug)]
pub struct AllowedSigners(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    names: String,
    key: PublicKey,
    namespaces: String,
    valid_after: Timestamp,
    valid_before: Timestamp,
    is_authority: bool,
}

impl AllowedSigners {
    pub fn parse(text: &str) -> Result<Self> {
        let lines = (1..)
            .zip(text.lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let read = |(number, line)| Entry::parse(line).with_context(|| format!("line {number}"));
        lines.map(read).collect::<Result<_>>().map(Self)
    }

    /// Why the signer is not to be believed, if they are not.
    pub fn refusal(&self, signed: &Signed) -> Option<String> {
        let (name, time, key) = (
            &signed.statement.predicate.name,
            signed.statement.predicate.time,
            signed.fingerprint(),
        );
        let mut entries: Vec<_> = self.0.iter().filter(|entry| !entry.is_authority).collect();
        let mut narrow = |keep: &dyn Fn(&Entry) -> bool, why: String| {
            entries.retain(|entry| keep(entry));
            entries.is_empty().then(|| format!("unknown signer: {why}"))
        };
        let is_key = |entry: &Entry| entry.key.key_data() == signed.key.key_data();
        let is_valid = |entry: &Entry| (entry.valid_after..=entry.valid_before).contains(&time);
        narrow(
            &is_key,
            format!("the signers file does not list the key {key}, which signed as {name}"),
        )
        .or_else(|| {
            narrow(
                &|entry| matches(&entry.names, name),
                format!("the key {key} is not listed for {name}"),
            )
        })
        .or_else(|| {
            narrow(
                &|entry| matches(&entry.namespaces, NAMESPACE),
                format!("{name}'s key is not listed for `{NAMESPACE}`"),
            )
        })
        .or_else(|| narrow(&is_valid, format!("{name}'s key was not valid at {time}")))
    }
}

impl Entry {
    fn parse(line: &str) -> Result<Self> {
        let (names, rest) = split_unquoted(line, char::is_whitespace);
        let (mut options, key) = match PublicKey::from_openssh(&spaced(rest)) {
            Ok(_) => ("", rest),
            Err(_) => split_unquoted(rest, char::is_whitespace),
        };
        let key = PublicKey::from_openssh(&spaced(key))
            .ok()
            .context("expected a name and then a public key")?;
        let mut entry = Self {
            names: names.replace('"', ""),
            key,
            namespaces: "*".into(),
            valid_after: Timestamp::MIN,
            valid_before: Timestamp::MAX,
            is_authority: false,
        };
        while !options.is_empty() {
            let option;
            (option, options) = split_unquoted(options, |c| c == ',');
            let (name, value) = option.split_once('=').unwrap_or((option, ""));
            let value = value.trim_matches('"');
            match name.to_lowercase().as_str() {
                "namespaces" => entry.namespaces = value.into(),
                "valid-after" => entry.valid_after = time(value)?,
                "valid-before" => entry.valid_before = time(value)?,
                "cert-authority" => entry.is_authority = true,
                _ => bail!("`{name}` is not an option; a name with spaces goes in quotes"),
            }
        }
        Ok(entry)
    }
}

/// A key's type and body with one space between, and no comment.
fn spaced(key: &str) -> String {
    key.split_whitespace().take(2).collect::<Vec<_>>().join(" ")
}

/// Splits at the first separator that is outside double quotes.
fn split_unquoted(text: &str, separates: impl Fn(char) -> bool) -> (&str, &str) {
    let mut quoted = false;
    let ends = |c| {
        quoted ^= c == '"';
        !quoted && separates(c)
    };
    text.split_once(ends)
        .map_or((text, ""), |(first, rest)| (first, rest.trim_start()))
}

/// `YYYYMMDD[HHMM[SS]]`, in local time unless it ends with `Z`.
fn time(text: &str) -> Result<Timestamp> {
    let (digits, zone) = text
        .strip_suffix('Z')
        .map_or_else(|| (text, TimeZone::system()), |utc| (utc, TimeZone::UTC));
    ensure!(
        matches!(digits.len(), 8 | 12 | 14),
        "`{text}` is not a time such as 20270301 or 202703011200Z"
    );
    Ok(zone.to_timestamp(jiff::civil::DateTime::strptime(
        "%Y%m%d%H%M%S",
        format!("{digits:0<14}"),
    )?)?)
}

/// OpenSSH's pattern lists: `*` and `?` are wild, and a match of a pattern that starts with `!` refuses.
fn matches(patterns: &str, text: &str) -> bool {
    let fits = |pattern: &str| {
        let pattern = regex::escape(pattern)
            .replace(r"\*", ".*")
            .replace(r"\?", ".");
        Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(text))
    };
    let (refusing, allowing): (Vec<_>, Vec<_>) = patterns
        .split(',')
        .partition(|pattern| pattern.starts_with('!'));
    allowing.into_iter().any(fits) && !refusing.into_iter().any(|pattern| fits(&pattern[1..]))
}
