//! Reading a service file, and finding all that is wrong with it.

mod definitions;
mod steps;

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fault::nearest;
use super::{Checked, Fault, Service};

/// `POST /{service}` shares its first segment with these.
const ROUTES: [&str; 9] = [
    "jobs", "tasks", "owner", "events", "healthz", "me", "services", "decided", "lenses",
];
const MAX_STEPS: usize = 64;

/// Names go into paths, addresses and the record, so they are kept plain.
pub(super) fn is_step_name(name: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
    (1..=64).contains(&name.len()) && name.trim() == name && name.chars().all(plain)
}

impl Service {
    /// The errors, if there are any. Warnings are left to `check`.
    pub fn parse(text: &str) -> Result<Self, Vec<Fault>> {
        let Checked { service, faults } = Self::check(text);
        service.ok_or_else(|| {
            faults
                .into_iter()
                .filter(|fault| !fault.is_warning)
                .collect()
        })
    }

    pub fn check(text: &str) -> Checked {
        let read =
            toml::from_str::<Self>(text).and_then(|service| Ok((service, DeTable::parse(text)?)));
        let (mut service, table) = match read {
            Ok(read) => read,
            Err(error) => {
                return Checked {
                    service: None,
                    faults: vec![unreadable(&error)],
                };
            }
        };
        let added = service.default_review_follows().map(|last| last + 1);
        service.add_default_review();
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let mut checker = Checker {
            service: &service,
            root,
            added,
            faults: Vec::new(),
        };
        checker.head();
        checker.definitions();
        checker.steps();
        let mut faults = checker.faults;
        faults.sort_by_key(|fault| fault.span.start);
        service.text = text.into();
        Checked {
            service: faults
                .iter()
                .all(|fault| fault.is_warning)
                .then_some(service),
            faults,
        }
    }
}

fn unreadable(error: &toml::de::Error) -> Fault {
    let message = error.message().trim();
    // As in "unknown field `x`, expected one of `a`, `b`".
    let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
    let choose = |word: &str, known: &[&str]| match nearest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of: {}", known.join(", ")),
    };
    let (code, says, fix) = match quoted.split_first() {
        Some((key, known)) if message.starts_with("unknown field") => (
            "unknown_key",
            format!("`{key}` is not a key here"),
            choose(key, known),
        ),
        Some((value, known)) if message.starts_with("unknown variant") => (
            "bad_value",
            format!("`{value}` is not a value of this key"),
            choose(value, known),
        ),
        Some((key, _)) if message.starts_with("missing field") => (
            "missing_key",
            format!("`{key}` is missing"),
            format!("add `{key} = …`"),
        ),
        _ if message.starts_with("invalid type") || message.starts_with("invalid value") => (
            "bad_value",
            message.into(),
            "text goes in quotes, a list in [brackets], and each step under [[step]]".into(),
        ),
        _ => (
            "bad_toml",
            message.into(),
            "a service file is TOML; mend the syntax here".into(),
        ),
    };
    Fault {
        code,
        says,
        fix,
        span: error.span().unwrap_or_default(),
        is_warning: false,
    }
}

/// One part of the way to a value in the file.
#[derive(Clone, Copy)]
enum Part<'a> {
    Key(&'a str),
    Item(usize),
}

struct Checker<'a> {
    service: &'a Service,
    root: Spanned<DeValue<'a>>,
    /// The index of the default review, which is in no line of the file.
    added: Option<usize>,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    /// The value at `path`, or as much of the way there as the file has.
    fn span(&self, path: &[Part]) -> Range<usize> {
        let mut value = &self.root;
        for part in path {
            let inner = match *part {
                Part::Key(key) => value.get_ref().get(key),
                Part::Item(index) => value.get_ref().get(index),
            };
            let Some(inner) = inner else { break };
            value = inner;
        }
        value.span()
    }

    fn error(
        &mut self,
        path: &[Part],
        code: &'static str,
        says: impl Into<String>,
        fix: impl Into<String>,
    ) -> &mut Fault {
        let span = self.span(path);
        self.faults.push_mut(Fault {
            code,
            says: says.into(),
            fix: fix.into(),
            span,
            is_warning: false,
        })
    }

    fn in_range(&mut self, path: &[Part], value: Option<f64>, most: Option<f64>) {
        if let Some(value) = value.filter(|value| !(0.0..=most.unwrap_or(f64::MAX)).contains(value))
        {
            let fix = most.map_or("use 0 or more".into(), |most| {
                format!("use a number from 0 to {most}")
            });
            self.error(
                path,
                "out_of_range",
                format!("{value} is out of range"),
                fix,
            );
        }
    }

    fn head(&mut self) {
        let Service {
            name,
            price,
            budget,
            steps,
            review,
            lenses,
            ..
        } = self.service;
        let at = |key| [Part::Key(key)];
        if name.is_empty() {
            self.error(
                &at("name"),
                "missing_key",
                "the service has no name",
                "start the file with `name = \"…\"`",
            );
        } else if !is_step_name(name) || name.contains(' ') {
            let fix = "use up to 64 letters, digits, `-` and `_`";
            self.error(
                &at("name"),
                "bad_name",
                format!("`{name}` cannot be part of an address"),
                fix,
            );
        } else if ROUTES.contains(&name.as_str()) {
            self.error(
                &at("name"),
                "bad_name",
                format!("/{name} is one of the server's routes"),
                "choose another name",
            );
        }
        self.in_range(&at("price"), Some(*price), None);
        self.in_range(&at("budget"), *budget, None);
        if steps.is_empty() {
            self.error(
                &at("step"),
                "no_steps",
                "the service has no steps",
                "add a `[[step]]` table",
            );
        } else if steps.len() > MAX_STEPS {
            let says = format!(
                "the service has {} steps, and the limit is {MAX_STEPS}",
                steps.len()
            );
            self.error(
                &at("step"),
                "too_many_steps",
                says,
                "split it into several services",
            );
        }
        let default_keys = [("review", review.is_some()), ("lenses", !lenses.is_empty())];
        for (key, _) in default_keys
            .into_iter()
            .filter(|&(_, given)| given && self.added.is_none())
            .collect::<Vec<_>>()
        {
            let says =
                format!("`{key}` here is for the default review, which this service does not get");
            self.error(
                &at(key),
                "misplaced_key",
                says,
                "move it into a review step, or remove it",
            );
        }
    }
}

pub(super) fn name_span(text: &str) -> Range<usize> {
    DeTable::parse(text)
        .ok()
        .and_then(|table| Some(table.get_ref().get("name")?.span()))
        .unwrap_or_default()
}
