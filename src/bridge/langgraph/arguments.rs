//! A call's arguments as files that a person reads and edits, and those files as arguments again.

use serde_json::{Map, Value};

use super::calls::Call;
use crate::packet::File;
use crate::work::{Format, Work, decode};

/// A text of this many lines gets a file of its own, and with it line numbers and colours.
const MANY_LINES: usize = 6;
const NAME_CHARACTERS: usize = 60;

pub struct Arguments<'a> {
    pub call: &'a Call,
    /// Such as `1-write_file`. Its files are `1-write_file.json` and the likes of `1-write_file.content.py`.
    stem: String,
}

impl<'a> Arguments<'a> {
    pub fn of(calls: &'a [Call]) -> Vec<Self> {
        let arguments = |(index, call): (usize, &'a Call)| {
            let tool: String = call
                .name
                .chars()
                .take(NAME_CHARACTERS)
                .map(|c| if is_plain(c) { c } else { '_' })
                .collect();
            Self {
                call,
                stem: format!(
                    "{:0width$}-{tool}",
                    index + 1,
                    width = calls.len().ilog10() as usize + 1
                ),
            }
        };
        calls.iter().enumerate().map(arguments).collect()
    }

    pub fn files(&self) -> Vec<File> {
        let (mut table, mut texts) = (self.call.args.clone(), Vec::new());
        table.retain(|key, value| {
            self.own_file(key, value)
                .map(|file| texts.push(file))
                .is_none()
        });
        let table = (!table.is_empty() || texts.is_empty()).then(|| {
            File::new(
                format!("{}.json", self.stem),
                format!("{:#}\n", Value::from(table)),
            )
        });
        table
            .into_iter()
            .chain(texts)
            .map(|file| File {
                read_only: !self.call.is_editable(),
                ..file
            })
            .collect()
    }

    /// The model chose the path and the text, so the file is kept only if it reads back as those very lines.
    fn own_file(&self, key: &str, value: &Value) -> Option<File> {
        let text = value
            .as_str()
            .filter(|text| text.lines().nth(MANY_LINES - 1).is_some())?;
        let paths = self
            .call
            .args
            .iter()
            .filter(|(key, _)| key.contains("path") || key.contains("file"));
        let extensions = paths.filter_map(|(_, path)| Some(path.as_str()?.rsplit_once('.')?.1));
        let names = extensions
            .chain(["txt"])
            .filter(|extension| is_word(key) && is_word(extension));
        names
            .map(|extension| File::new(format!("{}.{key}.{extension}", self.stem), text.to_owned()))
            .find(|file| {
                let read = &Work::read(std::slice::from_ref(file)).documents[0];
                let is_lines = matches!(
                    read.format(),
                    Format::Text | Format::Markdown | Format::Code
                );
                is_lines && read.notices.is_empty() && decode(&file.bytes) == text
            })
    }

    pub fn has_file(&self, name: &str) -> bool {
        name.split('.').next() == Some(&self.stem)
    }

    /// The error says why `files` no longer hold arguments.
    pub fn read(&self, files: &[File]) -> Result<Map<String, Value>, String> {
        let mut args = Map::new();
        for File { name, .. } in self.files() {
            let file = files
                .iter()
                .find(|file| file.name == name)
                .ok_or(format!("{name} is no longer in the job"))?;
            let text = decode(&file.bytes);
            let Some(key) = own_key(&name) else {
                args = serde_json::from_str(&text)
                    .map_err(|why| format!("{name} is not a JSON object: {why}"))?;
                continue;
            };
            if args.insert(key.into(), text.into()).is_some() {
                return Err(format!(
                    "{key} is in {name}, and was added to {}.json too",
                    self.stem
                ));
            }
        }
        Ok(args)
    }

    /// As `read`, for arguments that the tool will be given.
    pub fn read_passed(&self, files: &[File]) -> Result<Map<String, Value>, String> {
        let args = self.read(files)?;
        match changed_type(&self.call.args, &args) {
            Some((key, old, new)) => Err(format!(
                "in {}, {key} was {old} and became {new}, which is another type",
                self.stem
            )),
            None => Ok(args),
        }
    }
}

/// The argument that the file `name` is the whole of.
pub fn own_key(name: &str) -> Option<&str> {
    Some(name.split_once('.')?.1.split_once('.')?.0)
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

fn is_word(text: &str) -> bool {
    (1..=NAME_CHARACTERS).contains(&text.len()) && text.chars().all(is_plain)
}

/// A key, and its value before and after.
type Change<'a> = (&'a str, &'a Value, &'a Value);

/// A slip such as `5O` for `50` turns a number into text.
fn changed_type<'a>(
    old: &'a Map<String, Value>,
    new: &'a Map<String, Value>,
) -> Option<Change<'a>> {
    fn within<'a>(key: &'a str, old: &'a Value, new: &'a Value) -> Option<Change<'a>> {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => changed_type(old, new),
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => old
                .iter()
                .zip(new)
                .find_map(|(old, new)| within(key, old, new)),
            (Value::Null, _) | (_, Value::Null) => None,
            _ => (std::mem::discriminant(old) != std::mem::discriminant(new))
                .then_some((key, old, new)),
        }
    }
    old.iter()
        .find_map(|(key, old)| within(key, old, new.get(key)?))
}
