//! Every command, declared once. Dispatch, hints, help, the finder, settings and the manual's key table come from here.

use std::collections::{BTreeMap, HashMap};

use super::key::Key;

/// Where a command works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Anywhere,
    Queue,
    Packet,
    /// While words are being selected.
    Selection,
}

pub struct Spec {
    pub command: Command,
    pub group: &'static str,
    pub scope: Scope,
    pub name: &'static str,
    keys: &'static str,
    pub help: &'static str,
}

macro_rules! commands {
    ($($group:literal $scope:ident { $($command:ident $name:literal $keys:literal $help:literal;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Command { $($($command,)*)* }

        pub const COMMANDS: &[Spec] = &[$($(Spec {
            command: Command::$command, group: $group, scope: Scope::$scope, name: $name, keys: $keys, help: $help,
        },)*)*];
    };
}

commands! {
    "Queue" Queue {
        Open "open" "enter" "open the packet";
        Filter "filter" "/" "filter the queue";
        Sort "sort" "s" "sort by urgency, due time, severity, age or title";
    }
    "Findings" Packet {
        Next "next" "n" "next finding, or next match in a search";
        Previous "previous" "p N" "previous finding or match";
        Confirm "confirm" "y" "confirm this finding, and go on";
        Dismiss "dismiss" "x" "dismiss this finding (or remove your own), and go on";
        ConfirmLens "confirm-lens" "Y" "confirm the lens's unruled findings";
        DismissLens "dismiss-lens" "X" "dismiss the lens's unruled findings";
        Comment "comment" "c" "add a finding of your own";
        Select "select" "v" "select words or segments for a finding";
        Move "move" "m" "move this finding to a runner-up, or to the cursor";
        Lens "lens" "1 2 3 4 5 6 7 8 9" "one lens";
        AllLenses "all-lenses" "0" "all lenses";
        NextLens "next-lens" "l" "next lens";
        PreviousLens "previous-lens" "L" "previous lens";
        Severity "severity" "f" "filter by severity";
        Order "order" "O" "walk findings lens by lens, or in reading order";
        Aside "aside" "+" "show findings that are suppressed or outside the change";
    }
    "Fixing" Packet {
        Take "take" "t" "take the suggested fix";
        TakeLens "take-lens" "T" "take all of the lens's fixes";
        TakeAll "take-all" "ctrl-t" "take every listed fix that fits with the others";
        Edit "edit" "e" "edit this segment";
        EditFile "edit-file" "E" "edit the file in $VISUAL or $EDITOR";
        Replace "replace" "" "swap in a file that you amended elsewhere: replace FILE";
    }
    "Verdicts" Packet {
        Pass "pass" "a" "pass or sign, after Enter";
        SendBack "send-back" "r" "send back, after Enter";
        Reject "reject" "R" "reject and stop the job, after Enter";
        Skip "skip" "s" "skip for now";
        HandOff "hand-off" "h" "hand off to another role";
    }
    "Reading" Packet {
        Search "search" "/" "search the work, its source and its keys";
        Fold "fold" "z" "fold to the findings";
        Changes "changes" "d" "what changed since the last round";
        Details "details" "i" "this finding in full, earlier rounds, and what is not shown";
        NextFile "next-file" "tab" "next file or sheet";
        PreviousFile "previous-file" "shift-tab" "previous file or sheet";
        Files "files" "F" "list the files and sheets";
        View "view" "o" "open the exact bytes in the system's viewer";
        Left "left" "left" "previous column";
        Right "right" "right" "next column";
    }
    "Selecting" Selection {
        WordLeft "word-left" "left h b" "select the previous word";
        WordRight "word-right" "right l w" "select the next word";
        ShrinkSelection "shrink" "shift-left H" "one word fewer";
        GrowSelection "grow" "shift-right L" "one word more";
        OtherSide "other-side" "tab" "select in the source, or in the work";
        CommentSelection "comment-selection" "c enter" "add a finding on the selection";
    }
    "Moving" Anywhere {
        Down "down" "j down" "down";
        Up "up" "k up" "up";
        PageDown "page-down" "pagedown space ctrl-d ctrl-f" "a page down";
        PageUp "page-up" "pageup ctrl-u ctrl-b" "a page up";
        Top "top" "g home" "to the start";
        Bottom "bottom" "G end" "to the end";
    }
    "Everywhere" Anywhere {
        Undo "undo" "u" "undo a ruling, an edit, or a verdict in its undo time";
        Outbox "outbox" "U" "unsent and refused verdicts";
        History "history" "H" "your verdicts and signatures";
        Quality "lenses" "S" "how good each lens is";
        Help "help" "? f1" "this list";
        Find "find" ":" "find a command by name";
        Cancel "cancel" "esc" "clear a selection, search or filter; leave the packet";
        Back "back" "q" "back, and from the top, quit";
        Quit "quit" "ctrl-c" "quit";
        Suspend "suspend" "ctrl-z" "suspend to the shell";
        Repaint "repaint" "ctrl-l" "paint the screen again";
    }
}

pub struct Keymap {
    /// In the order of `COMMANDS`.
    keys: Vec<Vec<Key>>,
    commands: HashMap<(Scope, Key), Command>,
}

impl Keymap {
    /// A key that the person gives to one command is taken from any other that has it by default.
    pub fn new(remapped: &BTreeMap<String, Vec<String>>) -> Result<Self, String> {
        if let Some(name) = remapped
            .keys()
            .find(|name| COMMANDS.iter().all(|spec| spec.name != *name))
        {
            return Err(format!(
                "there is no command `{name}`; press : in signoff to list them"
            ));
        }
        let mut keymap = Self {
            keys: vec![Vec::new(); COMMANDS.len()],
            commands: HashMap::new(),
        };
        let (chosen, default): (Vec<_>, Vec<_>) = COMMANDS
            .iter()
            .partition(|spec| remapped.contains_key(spec.name));
        for spec in chosen.into_iter().chain(default) {
            let names: Vec<_> = match remapped.get(spec.name) {
                Some(names) => names.iter().map(String::as_str).collect(),
                None => spec.keys.split_whitespace().collect(),
            };
            for name in names {
                let key = name.parse()?;
                match keymap
                    .rival(spec.scope, key)
                    .map(|rival| COMMANDS[rival as usize].name)
                {
                    None => {
                        keymap.commands.insert((spec.scope, key), spec.command);
                        keymap.keys[spec.command as usize].push(key);
                    }
                    Some(rival)
                        if remapped.contains_key(rival) && !remapped.contains_key(spec.name) => {}
                    Some(rival) => {
                        return Err(format!(
                            "`{name}` is given to both `{rival}` and `{}`",
                            spec.name
                        ));
                    }
                }
            }
        }
        Ok(keymap)
    }

    /// Selecting is a mode, and may shadow any key.
    fn rival(&self, scope: Scope, key: Key) -> Option<Command> {
        let shared = match scope {
            Scope::Anywhere => &[Scope::Anywhere, Scope::Queue, Scope::Packet][..],
            Scope::Selection => &[scope],
            _ => &[scope, Scope::Anywhere],
        };
        shared
            .iter()
            .find_map(|&scope| self.commands.get(&(scope, key)).copied())
    }

    pub fn command(&self, scope: Scope, key: Key) -> Option<Command> {
        let find = |key| {
            [scope, Scope::Anywhere]
                .iter()
                .find_map(|&scope| self.commands.get(&(scope, key)).copied())
        };
        find(key).or_else(|| find(key.latin()))
    }

    pub fn keys(&self, command: Command) -> &[Key] {
        &self.keys[command as usize]
    }

    /// The shortest way to run it.
    pub fn hint(&self, command: Command) -> String {
        self.keys(command).first().map_or_else(
            || format!(":{}", COMMANDS[command as usize].name),
            Key::to_string,
        )
    }

    pub fn label(&self, command: Command) -> String {
        match self.keys(command) {
            [] => self.hint(command),
            [first, .., last] if command == Command::Lens => format!("{first}-{last}"),
            keys => keys
                .iter()
                .map(Key::to_string)
                .collect::<Vec<_>>()
                .join(" "),
        }
    }
}

/// The default keys, as the manual's Markdown table.
pub fn key_table() -> Result<String, String> {
    let keymap = Keymap::new(&BTreeMap::new())?;
    let mut table = String::from("| | Keys | Command | Does |\n|---|---|---|---|\n");
    for group in COMMANDS.chunk_by(|a, b| a.group == b.group) {
        for (index, spec) in group.iter().enumerate() {
            let heading = if index == 0 {
                format!("**{}**", spec.group)
            } else {
                String::new()
            };
            let keys = keymap.label(spec.command).replace(' ', "` `");
            table += &format!(
                "| {heading} | `{keys}` | `{}` | {} |\n",
                spec.name, spec.help
            );
        }
    }
    Ok(table)
}
