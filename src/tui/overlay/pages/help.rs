//! The keys, and the signs that the screen uses.

use crate::tui::command::{self, Scope};
use crate::tui::keymap::Keymap;
use crate::tui::text::{Text, Tone};

const SIGNS: [(&str, &str); 6] = [
    ("▲ ● ○", "a high, medium or low finding"),
    ("✓ ✗", "on a finding: confirmed, dismissed"),
    ("✓ ✗ ?", "on a lens: passed, flagged, could not tell"),
    ("✎", "a segment that you fixed"),
    ("!", "a key that is missing, extra or duplicated"),
    (
        "= *",
        "a form's field; a row with a comment or formula, shown under the cursor",
    ),
];

/// What works in `scope` comes first.
pub fn help(keymap: &Keymap, scope: Scope) -> Vec<Text> {
    let mut groups: Vec<_> = command::by_heading().collect();
    groups.sort_by_key(|specs| specs[0].scope != scope && specs[0].scope != Scope::Anywhere);
    let mut lines = Vec::new();
    for specs in groups {
        lines.push(Text::new(specs[0].heading, Tone::Strong));
        for spec in specs {
            lines.push(explained(&keymap.label(spec.command), spec.help));
        }
        lines.push(Text::default());
    }
    lines.push(Text::new("Signs", Tone::Strong));
    for (signs, meaning) in SIGNS {
        lines.push(explained(signs, meaning));
    }
    lines
}

fn explained(keys: &str, meaning: &str) -> Text {
    let keys = Text::new(format!("  {keys:<12} "), Tone::Key);
    keys.hanging().and(meaning, Tone::Plain)
}
