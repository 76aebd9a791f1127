//! Every command, and its one row: its name in settings, its default keys and its help.
//! Hints, help, the finder, remapping and the manual's key table all come from those rows.

/// Commands are grouped by what carries them out, so that each handler matches on all of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Command {
    App(AppCommand),
    Motion(Motion),
    Queue(QueueCommand),
    Look(Look),
    Act(Act),
}

/// Needs neither the queue nor a packet that has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AppCommand {
    Undo,
    Outbox,
    History,
    Quality,
    Help,
    Find,
    Cancel,
    Back,
    Quit,
    Suspend,
    Repaint,
    Skip,
}

/// Moves through whatever is on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Motion {
    Down,
    Up,
    PageDown,
    PageUp,
    Top,
    Bottom,
}

/// Works on the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QueueCommand {
    Open,
    Filter,
    Sort,
}

/// Changes only how a packet is shown, so it works on one that can only be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    Next,
    Previous,
    NextRow,
    PreviousRow,
    Lens,
    AllLenses,
    NextLens,
    PreviousLens,
    Severity,
    Order,
    SetAside,
    Search,
    Fold,
    Changes,
    Details,
    NextFile,
    PreviousFile,
    Files,
    View,
    Left,
    Right,
}

/// Changes the draft or decides the task, so it needs a packet that the person may decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Act {
    Confirm,
    Dismiss,
    ConfirmLens,
    DismissLens,
    Comment,
    Select,
    Move,
    Take,
    TakeLens,
    TakeAll,
    Edit,
    EditFile,
    Replace,
    Pass,
    SendBack,
    Reject,
    HandOff,
    WordLeft,
    WordRight,
    ShrinkSelection,
    GrowSelection,
    OtherSide,
    CommentSelection,
}

macro_rules! command_from {
    ($($family:ident => $variant:ident),*) => {$(
        impl From<$family> for Command {
            fn from(command: $family) -> Self {
                Self::$variant(command)
            }
        }
    )*};
}

command_from!(AppCommand => App, Motion => Motion, QueueCommand => Queue, Look => Look, Act => Act);

/// Where a command's keys work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Anywhere,
    Queue,
    Packet,
    /// While words are being selected.
    Selection,
}

/// A command's row.
pub struct Spec {
    pub command: Command,
    /// The heading that it stands under in help and in the manual.
    pub heading: &'static str,
    pub scope: Scope,
    pub name: &'static str,
    /// The names of its default keys, with spaces between them.
    pub keys: &'static str,
    pub help: &'static str,
}

/// The rows, a heading at a time.
pub fn by_heading() -> impl Iterator<Item = &'static [Spec]> {
    COMMANDS.chunk_by(|a, b| a.heading == b.heading)
}

impl Command {
    /// What settings and the finder call it.
    pub fn name(self) -> &'static str {
        let spec = COMMANDS.iter().find(|spec| spec.command == self);
        spec.expect("every command has a row").name
    }
}

macro_rules! commands {
    ($($heading:literal $scope:ident {
        $($family:ident::$command:ident $name:literal $keys:literal $help:literal;)*
    })*) => {
        pub static COMMANDS: std::sync::LazyLock<Vec<Spec>> = std::sync::LazyLock::new(|| {
            vec![$($(Spec {
                command: $family::$command.into(),
                heading: $heading,
                scope: Scope::$scope,
                name: $name,
                keys: $keys,
                help: $help,
            },)*)*]
        });

        // A command with no row makes this match incomplete, which does not compile.
        const _: fn(Command) = |command| match command {
            $($(command_pattern!($family::$command))|*)|* => {}
        };
    };
}

macro_rules! command_pattern {
    (AppCommand::$command:ident) => {
        Command::App(AppCommand::$command)
    };
    (QueueCommand::$command:ident) => {
        Command::Queue(QueueCommand::$command)
    };
    ($family:ident::$command:ident) => {
        Command::$family($family::$command)
    };
}

commands! {
    "Queue" Queue {
        QueueCommand::Open "open" "enter" "open the packet";
        QueueCommand::Filter "filter" "/" "filter the queue";
        QueueCommand::Sort "sort" "s" "sort by urgency, due time, severity, age or title";
    }
    "Findings" Packet {
        Look::Next "next" "n" "next finding, or next match in a search";
        Look::Previous "previous" "p N" "previous finding or match";
        Look::NextRow "next-row" ">" "next row of a finding that stands for many";
        Look::PreviousRow "previous-row" "<" "previous row of that finding";
        Act::Confirm "confirm" "y" "confirm this finding, and go on";
        Act::Dismiss "dismiss" "x" "dismiss this finding (or remove your own), and go on";
        Act::ConfirmLens "confirm-lens" "Y" "confirm the lens's unruled findings";
        Act::DismissLens "dismiss-lens" "X" "dismiss the lens's unruled findings";
        Act::Comment "comment" "c" "add a finding of your own";
        Act::Select "select" "v" "select words or segments for a finding";
        Act::Move "move" "m" "move this finding to a runner-up, or to the cursor";
        Look::Lens "lens" "1 2 3 4 5 6 7 8 9" "one lens";
        Look::AllLenses "all-lenses" "0" "all lenses";
        Look::NextLens "next-lens" "l" "next lens";
        Look::PreviousLens "previous-lens" "L" "previous lens";
        Look::Severity "severity" "f" "filter by severity";
        Look::Order "order" "O" "walk findings lens by lens, or in reading order";
        Look::SetAside "aside" "+" "show findings that are suppressed or outside the change";
    }
    "Fixing" Packet {
        Act::Take "take" "t" "take the suggested fix";
        Act::TakeLens "take-lens" "T" "take all of the lens's fixes";
        Act::TakeAll "take-all" "ctrl-t" "take every listed fix that fits with the others";
        Act::Edit "edit" "e" "edit this segment";
        Act::EditFile "edit-file" "E" "edit the file in $VISUAL or $EDITOR";
        Act::Replace "replace" "" "swap in a file that you amended elsewhere: replace FILE";
    }
    "Verdicts" Packet {
        Act::Pass "pass" "a" "pass or sign, after Enter";
        Act::SendBack "send-back" "r" "send back, after Enter";
        Act::Reject "reject" "R" "reject and stop the job, after Enter";
        AppCommand::Skip "skip" "s" "skip for now";
        Act::HandOff "hand-off" "h" "hand off to another role";
    }
    "Reading" Packet {
        Look::Search "search" "/" "search the work, its source and its keys";
        Look::Fold "fold" "z" "fold to the findings";
        Look::Changes "changes" "d" "what changed since the last round";
        Look::Details "details" "i" "this finding in full, earlier rounds, and what is not shown";
        Look::NextFile "next-file" "tab" "next file or sheet";
        Look::PreviousFile "previous-file" "shift-tab" "previous file or sheet";
        Look::Files "files" "F" "list the files and sheets";
        Look::View "view" "o" "open the exact bytes in the system's viewer";
        Look::Left "left" "left" "previous column";
        Look::Right "right" "right" "next column";
    }
    "Selecting" Selection {
        Act::WordLeft "word-left" "left h b" "select the previous word";
        Act::WordRight "word-right" "right l w" "select the next word";
        Act::ShrinkSelection "shrink" "shift-left H" "one word fewer";
        Act::GrowSelection "grow" "shift-right L" "one word more";
        Act::OtherSide "other-side" "tab" "select in the source, or in the work";
        Act::CommentSelection "comment-selection" "c enter" "add a finding on the selection";
    }
    "Moving" Anywhere {
        Motion::Down "down" "j down" "down";
        Motion::Up "up" "k up" "up";
        Motion::PageDown "page-down" "pagedown space ctrl-d ctrl-f" "a page down";
        Motion::PageUp "page-up" "pageup ctrl-u ctrl-b" "a page up";
        Motion::Top "top" "g home" "to the start";
        Motion::Bottom "bottom" "G end" "to the end";
    }
    "Everywhere" Anywhere {
        AppCommand::Undo "undo" "u" "undo a ruling, an edit, or a verdict in its undo time";
        AppCommand::Outbox "outbox" "U" "unsent and refused verdicts";
        AppCommand::History "history" "H" "your verdicts and signatures";
        AppCommand::Quality "lenses" "S" "how good each lens is";
        AppCommand::Help "help" "? f1" "this list";
        AppCommand::Find "find" ":" "find a command by name";
        AppCommand::Cancel "cancel" "esc" "clear a selection, search or filter; leave the packet";
        AppCommand::Back "back" "q" "back, and from the top, quit";
        AppCommand::Quit "quit" "ctrl-c" "quit";
        AppCommand::Suspend "suspend" "ctrl-z" "suspend to the shell";
        AppCommand::Repaint "repaint" "ctrl-l" "paint the screen again";
    }
}
