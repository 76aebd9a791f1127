//! A call's arguments as files that a person reads and edits, and those files as arguments again.

use serde_json::{Map, Value};

use super::calls::Call;
use crate::packet::File;
use crate::work::{Work, decode};

/// A text of this many lines gets a file of its own, and with it line numbers and colours.
const MANY_LINES: usize = 6;
const NAME_CHARACTERS: usize = 60;

pub struct Arguments<'a> {
    pub call: &'a Call,
    /// Such as `1-write_file`. The files are then `1-write_file.json` and, for each long text, the
    /// likes of `1-write_file.content.py`.
    stem: String,
}

impl<'a> Arguments<'a> {
    /// The calls' numbers are padded, so that their files sort in order.
    pub fn of(calls: &'a [Call]) -> Vec<Self> {
        let digits = calls.len().to_string().len();
        let numbered = (1..).zip(calls);
        numbered
            .map(|(number, call)| Self {
                call,
                stem: format!("{number:0digits$}-{}", plain_name(&call.name)),
            })
            .collect()
    }

    pub fn files(&self) -> Vec<File> {
        let mut table = Map::new();
        let mut files = Vec::new();
        for (key, value) in &self.call.args {
            if let Some(file) = self.own_file(key, value) {
                files.push(file);
            } else {
                table.insert(key.clone(), value.clone());
            }
        }
        if !table.is_empty() || files.is_empty() {
            let text = format!("{:#}\n", Value::from(table));
            files.insert(0, File::new(format!("{}.json", self.stem), text));
        }
        for file in &mut files {
            file.read_only = !self.call.is_editable();
        }
        files
    }

    /// A file for one long text, with the extension of a path among the arguments if there is one.
    fn own_file(&self, key: &str, value: &Value) -> Option<File> {
        let text = value.as_str()?;
        if text.lines().count() < MANY_LINES || !is_word(key) {
            return None;
        }
        self.extensions_of_paths()
            .chain(["txt"])
            .filter(|extension| is_word(extension))
            .map(|extension| File::new(format!("{}.{key}.{extension}", self.stem), text.to_owned()))
            .find(|file| reads_as_lines_of(file, text))
    }

    fn extensions_of_paths(&self) -> impl Iterator<Item = &str> {
        self.call
            .args
            .iter()
            .filter(|(key, _)| key.contains("path") || key.contains("file"))
            .filter_map(|(_, path)| path.as_str()?.rsplit_once('.'))
            .map(|(_, extension)| extension)
    }

    pub fn has_file(&self, name: &str) -> bool {
        name.split('.').next() == Some(&self.stem)
    }

    /// The error says why `files` no longer hold arguments.
    pub fn read(&self, files: &[File]) -> Result<Map<String, Value>, String> {
        let mut args = Map::new();
        for File { name, .. } in self.files() {
            let Some(file) = files.iter().find(|file| file.name == name) else {
                return Err(format!("{name} is no longer in the job"));
            };
            let text = decode(&file.bytes);
            let Some(key) = argument_of_file(&name) else {
                // The table comes before the texts, so this drops nothing.
                args = serde_json::from_str(&text)
                    .map_err(|why| format!("{name} is not a JSON object: {why}"))?;
                continue;
            };
            if args.contains_key(key) {
                let stem = &self.stem;
                return Err(format!(
                    "{key} is in {name}, and was added to {stem}.json too"
                ));
            }
            args.insert(key.into(), text.into());
        }
        Ok(args)
    }

    /// As `read`, for arguments that the tool will be given. It refuses a value of another type,
    /// because a slip such as `5O` for `50` turns a number into text.
    pub fn read_passed(&self, files: &[File]) -> Result<Map<String, Value>, String> {
        let args = self.read(files)?;
        match changed_type(&self.call.args, &args) {
            Some(TypeChange { key, old, new }) => Err(format!(
                "in {}, {key} was {old} and became {new}, which is another type",
                self.stem
            )),
            None => Ok(args),
        }
    }
}

/// The argument that the file `name` is the whole of. The table of the others has none.
pub fn argument_of_file(name: &str) -> Option<&str> {
    let (_stem, rest) = name.split_once('.')?;
    let (argument, _extension) = rest.split_once('.')?;
    Some(argument)
}

/// The model chose the path and the text, so a file is used only if it shows those very lines.
fn reads_as_lines_of(file: &File, text: &str) -> bool {
    let work = Work::read(std::slice::from_ref(file));
    let document = &work.documents[0];
    document.format().is_lines() && document.notices.is_empty() && decode(&file.bytes) == text
}

fn plain_name(name: &str) -> String {
    name.chars()
        .take(NAME_CHARACTERS)
        .map(|c| if is_plain(c) { c } else { '_' })
        .collect()
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

fn is_word(text: &str) -> bool {
    (1..=NAME_CHARACTERS).contains(&text.len()) && text.chars().all(is_plain)
}

struct TypeChange<'a> {
    key: &'a str,
    old: &'a Value,
    new: &'a Value,
}

fn changed_type<'a>(
    old: &'a Map<String, Value>,
    new: &'a Map<String, Value>,
) -> Option<TypeChange<'a>> {
    old.iter()
        .find_map(|(key, old)| changed_type_within(key, old, new.get(key)?))
}

fn changed_type_within<'a>(key: &'a str, old: &'a Value, new: &'a Value) -> Option<TypeChange<'a>> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => changed_type(old, new),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => old
            .iter()
            .zip(new)
            .find_map(|(old, new)| changed_type_within(key, old, new)),
        (Value::Null, _) | (_, Value::Null) => None,
        _ if std::mem::discriminant(old) == std::mem::discriminant(new) => None,
        _ => Some(TypeChange { key, old, new }),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::calls::Calls;
    use super::*;

    fn asked(args: Value) -> Calls {
        let value = json!({"type": "tool_approval", "name": "write file", "args": args});
        Calls::read(&value, &Value::Null).unwrap()
    }

    #[test]
    fn a_long_text_has_its_own_file_and_reads_back_as_it_was() {
        let asked = asked(json!({"path": "a.py", "content": "pass\n".repeat(MANY_LINES)}));
        let arguments = &Arguments::of(&asked.calls)[0];
        let files = arguments.files();
        let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
        assert_eq!(names, ["1-write_file.json", "1-write_file.content.py"]);
        assert_eq!(arguments.read(&files).unwrap(), asked.calls[0].args);
    }

    #[test]
    fn a_number_that_became_text_is_not_passed_on() {
        let asked = asked(json!({"items": [{"usd": 50}]}));
        let edited = File::new("1-write_file.json", r#"{"items": [{"usd": "5O"}]}"#);
        assert_eq!(
            Arguments::of(&asked.calls)[0].read_passed(&[edited]),
            Err(r#"in 1-write_file, usd was 50 and became "5O", which is another type"#.into())
        );
    }
}
