//! Which key runs which command: the defaults, and the person's settings over them.

use std::collections::{BTreeMap, HashMap};

use super::command::{self, COMMANDS, Command, Look, Scope, Spec};
use super::key::Key;

#[derive(Default)]
pub struct Keymap {
    keys: HashMap<Command, Vec<Key>>,
    commands: HashMap<(Scope, Key), Command>,
}

impl Keymap {
    /// A key that the person gives to one command is taken from any other that has it by default.
    pub fn new(remapped: &BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        for name in remapped.keys() {
            if !COMMANDS.iter().any(|spec| spec.name == name) {
                return Err(format!(
                    "there is no command `{name}`; press : in signoff to list them"
                ));
            }
        }
        let mut keymap = Self::default();
        for spec in COMMANDS.iter() {
            for name in remapped.get(spec.name).into_iter().flatten() {
                keymap.bind(spec, name)?;
            }
        }
        let is_remapped = |command: Command| remapped.contains_key(command.name());
        for spec in COMMANDS.iter() {
            if remapped.contains_key(spec.name) {
                continue;
            }
            for name in spec.keys.split_whitespace() {
                let is_taken = keymap
                    .rival(spec.scope, name.parse()?)
                    .is_some_and(is_remapped);
                if !is_taken {
                    keymap.bind(spec, name)?;
                }
            }
        }
        Ok(keymap)
    }

    fn bind(&mut self, spec: &Spec, key_name: &str) -> Result<(), String> {
        let key = key_name.parse()?;
        if let Some(rival) = self.rival(spec.scope, key) {
            return Err(format!(
                "`{key_name}` is given to both `{}` and `{}`",
                rival.name(),
                spec.name
            ));
        }
        self.commands.insert((spec.scope, key), spec.command);
        self.keys.entry(spec.command).or_default().push(key);
        Ok(())
    }

    /// The command that already has `key` somewhere that `scope` reaches.
    fn rival(&self, scope: Scope, key: Key) -> Option<Command> {
        let overlapping: &[Scope] = match scope {
            Scope::Anywhere => &[Scope::Anywhere, Scope::Queue, Scope::Packet],
            // Selecting is a mode, and may shadow any key.
            Scope::Selection => &[scope],
            Scope::Queue | Scope::Packet => &[scope, Scope::Anywhere],
        };
        self.first_in(overlapping, key)
    }

    fn first_in(&self, scopes: &[Scope], key: Key) -> Option<Command> {
        let mut bound = scopes
            .iter()
            .filter_map(|&scope| self.commands.get(&(scope, key)));
        bound.next().copied()
    }

    pub fn command(&self, scope: Scope, key: Key) -> Option<Command> {
        let scopes = [scope, Scope::Anywhere];
        self.first_in(&scopes, key)
            .or_else(|| self.first_in(&scopes, key.latin()))
    }

    pub fn keys(&self, command: impl Into<Command>) -> &[Key] {
        self.keys.get(&command.into()).map_or(&[], Vec::as_slice)
    }

    /// The shortest way to run the command.
    pub fn hint(&self, command: impl Into<Command>) -> String {
        let command = command.into();
        match self.keys(command).first() {
            Some(key) => key.to_string(),
            None => format!(":{}", command.name()),
        }
    }

    /// Every way to run the command.
    pub fn label(&self, command: Command) -> String {
        match self.keys(command) {
            [] => self.hint(command),
            [first, .., last] if command == Look::Lens.into() => format!("{first}-{last}"),
            keys => {
                let names: Vec<_> = keys.iter().map(Key::to_string).collect();
                names.join(" ")
            }
        }
    }
}

/// The default keys, as the manual's Markdown table.
pub fn key_table() -> Result<String, String> {
    let keymap = Keymap::new(&BTreeMap::new())?;
    let mut table = String::from("| | Keys | Command | Does |\n|---|---|---|---|\n");
    for specs in command::by_heading() {
        let mut heading = format!("**{}**", specs[0].heading);
        for spec in specs {
            let keys = keymap.label(spec.command).replace(' ', "` `");
            table += &format!(
                "| {heading} | `{keys}` | `{}` | {} |\n",
                spec.name, spec.help
            );
            heading.clear();
        }
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::command::{Act, Motion};

    fn remapping(pairs: &[(&str, &str)]) -> Result<Keymap, String> {
        let settings = pairs
            .iter()
            .map(|(command, key)| (command.to_string(), vec![key.to_string()]));
        Keymap::new(&settings.collect())
    }

    #[test]
    fn a_remapped_key_is_taken_from_its_default_command() {
        let keymap = remapping(&[("confirm", "j")]).unwrap();
        let command = keymap.command(Scope::Packet, "j".parse().unwrap());
        assert_eq!(command, Some(Act::Confirm.into()));
        assert_eq!(keymap.hint(Motion::Down), "↓");
    }

    #[test]
    fn one_key_cannot_be_given_to_two_commands() {
        let clash = remapping(&[("confirm", "j"), ("dismiss", "j")]).err();
        assert_eq!(
            clash.unwrap(),
            "`j` is given to both `confirm` and `dismiss`"
        );
    }
}
