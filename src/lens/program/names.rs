//! The names under which a program gets the job's files.
//!
//! A tool takes its settings, plug-ins and lists of files to skip from the folders of the files that it
//! reads. So that work cannot steer the lens that judges it, a lens gets such files under other names.

use std::path::Path;

use regex::bytes::Regex;

/// The settings and plug-ins whose names follow none of the patterns in `Names::steers`, in lower case.
const SETTINGS: [&str; 31] = [
    "__pycache__",
    "_typos.toml",
    "_vale.ini",
    "analysis_options.yaml",
    "biome.json",
    "biome.jsonc",
    "clippy.toml",
    "compile_commands.json",
    "compile_flags.txt",
    "conftest.py",
    "deno.json",
    "deno.jsonc",
    "mypy.ini",
    "node_modules",
    "package.json",
    "phpcs.xml",
    "phpstan.neon",
    "pylintrc",
    "pyproject.toml",
    "pyrightconfig.json",
    "pytest.ini",
    "ruff.toml",
    "rustfmt.toml",
    "setup.cfg",
    "shellcheckrc",
    "staticcheck.conf",
    "tox.ini",
    "tsconfig.json",
    "ty.toml",
    "typos.toml",
    "uv.toml",
];

/// What a program is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Judging,
    Making,
}

pub struct Names<'a> {
    pub purpose: Purpose,
    /// The command.
    words: &'a [String],
    /// What is put before a name to change it. It is random, so no submitted name has it.
    mark: String,
}

impl<'a> Names<'a> {
    pub fn new(purpose: Purpose, words: &'a [String]) -> Self {
        Self {
            purpose,
            words,
            mark: format!("held_{:016x}_", fastrand::u64(..)),
        }
    }

    /// The name that a file has for the program. One that the command itself asks for keeps its own.
    pub fn given(&self, name: &str) -> String {
        let is_asked_for = self.words[1..].iter().any(|word| word == name);
        if self.purpose == Purpose::Making || (is_asked_for && !name.starts_with('-')) {
            return name.into();
        }
        let given = |part: &str| {
            let mark = if self.steers(part) { &*self.mark } else { "" };
            format!("{mark}{part}")
        };
        name.split('/').map(given).collect::<Vec<_>>().join("/")
    }

    /// What the program printed, with the files' own names.
    pub fn restored(&self, printed: &[u8]) -> Vec<u8> {
        let mark = Regex::new(&self.mark).expect("it has only letters, digits and underscores");
        mark.replace_all(printed, &b""[..]).into_owned()
    }

    /// Whether a tool may obey a file or folder of this name, or take the name for an option.
    fn steers(&self, part: &str) -> bool {
        let part = part.to_lowercase();
        let stem = Path::new(&part).file_stem().unwrap_or_default();
        part.starts_with(['.', '-', '@'])
            || part.contains(".config.")
            || SETTINGS.contains(&part.as_str())
            || self.tools().any(|tool| stem.eq_ignore_ascii_case(tool))
    }

    /// The program's name, and that of any module which it is told to run.
    fn tools(&self) -> impl Iterator<Item = &str> {
        let program = self.words[0].rsplit('/').next();
        let modules = self.words.windows(2).filter(|pair| pair[0] == "-m");
        let modules = modules.map(|pair| pair[1].as_str());
        program.into_iter().chain(modules)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_steer_a_lens_is_renamed_and_its_name_comes_back() {
        let words = ["/bin/vale", "-m", "tidy", "package.json"].map(String::from);
        let names = Names::new(Purpose::Judging, &words);
        for name in ["a.py", "src/vales.md", "package.json"] {
            assert_eq!(names.given(name), name);
        }
        let steering = "a/Ruff.toml a/.b/c -x @x x.config.js vale.ini tidy/a.py a/package.json";
        for name in steering.split(' ') {
            let given = names.given(name);
            assert_ne!(given, name);
            assert_eq!(names.restored(given.as_bytes()), name.as_bytes());
            assert_eq!(Names::new(Purpose::Making, &words).given(name), name);
        }
    }
}
