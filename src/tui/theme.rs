//! Colours. Text keeps the terminal's own, and tints are mixed from its background, so any palette
//! stays legible.

use ratatui::style::{Color, Modifier, Style};

use super::text::Tone;
use crate::packet::Severity;

type Rgb = [u8; 3];

/// How much of green or red is mixed into the background, in percent.
const CHANGED_LINE_TINT: u32 = 11;
const CHANGED_WORDS_TINT: u32 = 32;

#[derive(Clone, Copy)]
struct Palette {
    /// The background.
    paper: Rgb,
    /// Plain text.
    ink: Rgb,
    blue: Rgb,
    green: Rgb,
    amber: Rgb,
    red: Rgb,
    violet: Rgb,
    teal: Rgb,
}

const DARK: Palette = Palette {
    paper: [30, 30, 30],
    ink: [224, 224, 224],
    blue: [112, 174, 255],
    green: [115, 204, 140],
    amber: [232, 184, 92],
    red: [255, 125, 120],
    violet: [198, 156, 246],
    teal: [96, 204, 204],
};

const LIGHT: Palette = Palette {
    paper: [255, 255, 255],
    ink: [30, 30, 30],
    blue: [12, 96, 200],
    green: [16, 114, 52],
    amber: [146, 90, 0],
    red: [196, 36, 44],
    violet: [124, 62, 200],
    teal: [0, 116, 128],
};

/// How many colours the terminal may be sent: none, 256, or any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Depth {
    None,
    Indexed,
    True,
}

#[derive(Clone, Copy)]
pub struct Theme {
    palette: Palette,
    depth: Depth,
    /// Whether the person chose the palette, so that the terminal's background must not change it.
    is_chosen: bool,
}

impl Theme {
    /// `variable` reads the environment.
    pub fn new(choice: crate::config::Theme, variable: impl Fn(&str) -> Option<String>) -> Self {
        use crate::config::Theme::{Auto, Light};
        let depth = match variable("COLORTERM").as_deref() {
            _ if variable("NO_COLOR").is_some_and(|value| !value.is_empty()) => Depth::None,
            Some("truecolor" | "24bit") => Depth::True,
            _ => Depth::Indexed,
        };
        // Some terminals name their colours there, and 7 and 15 are the two whites.
        let hinted_light =
            variable("COLORFGBG").is_some_and(|pair| pair.ends_with(";15") || pair.ends_with(";7"));
        let palette = if choice == Light || choice == Auto && hinted_light {
            LIGHT
        } else {
            DARK
        };
        Self {
            palette,
            depth,
            is_chosen: choice != Auto,
        }
    }

    /// Whether it is worth asking the terminal for its background colour.
    pub fn wants_background(&self) -> bool {
        !self.is_chosen && self.depth != Depth::None
    }

    pub fn set_background(&mut self, paper: Rgb) {
        let [red, green, blue] = paper.map(u32::from);
        // The eye weighs red, green and blue so. The limit is a brightness of 128 in 255.
        let is_light = 299 * red + 587 * green + 114 * blue > 128_000;
        self.palette = Palette {
            paper,
            ..if is_light { LIGHT } else { DARK }
        };
    }

    fn colour(&self, [red, green, blue]: Rgb) -> Color {
        match self.depth {
            Depth::None => Color::Reset,
            Depth::True => Color::Rgb(red, green, blue),
            Depth::Indexed => Color::Indexed(nearest_indexed([red, green, blue])),
        }
    }

    /// The background with `percent` of `ink` mixed in.
    fn mix(&self, ink: Rgb, percent: u32) -> Color {
        let channel = |at: usize| {
            (u32::from(ink[at]) * percent + u32::from(self.palette.paper[at]) * (100 - percent))
                / 100
        };
        self.colour(std::array::from_fn(|at| channel(at) as u8))
    }

    fn fg(&self, ink: Rgb) -> Style {
        Style::new().fg(self.colour(ink))
    }

    /// A tinted background names its ink too, in case the terminal's background is not what we
    /// think.
    fn tint(&self, ink: Rgb, percent: u32) -> Style {
        self.fg(self.palette.ink).bg(self.mix(ink, percent))
    }

    /// `style`, or `modifier` alone where there is no colour.
    fn colour_or(&self, style: Style, modifier: Modifier) -> Style {
        if self.depth == Depth::None {
            Style::new().add_modifier(modifier)
        } else {
            style
        }
    }

    fn hue(&self, tone: Tone) -> Rgb {
        let palette = &self.palette;
        match tone {
            Tone::Accent | Tone::Key | Tone::Function => palette.blue,
            Tone::Good | Tone::Inserted | Tone::String => palette.green,
            Tone::Warn | Tone::Constant => palette.amber,
            Tone::Bad | Tone::Deleted => palette.red,
            Tone::Keyword => palette.violet,
            Tone::Type => palette.teal,
            Tone::Plain
            | Tone::Strong
            | Tone::Muted
            | Tone::Faint
            | Tone::Quote
            | Tone::Comment => palette.ink,
        }
    }

    pub fn tone(&self, tone: Tone) -> Style {
        let hue = self.hue(tone);
        match tone {
            Tone::Plain => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Quote => Style::new().underlined(),
            Tone::Muted | Tone::Comment => Style::new().fg(self.mix(hue, 64)),
            Tone::Faint => Style::new().fg(self.mix(hue, 32)),
            Tone::Key => self.fg(hue).bold(),
            Tone::Inserted => self.colour_or(self.fg(hue).bg(self.mix(hue, 14)), Modifier::BOLD),
            Tone::Deleted => self.fg(hue).bg(self.mix(hue, 14)),
            Tone::Accent
            | Tone::Good
            | Tone::Warn
            | Tone::Bad
            | Tone::Keyword
            | Tone::String
            | Tone::Constant
            | Tone::Function
            | Tone::Type => self.fg(hue),
        }
    }

    /// Bold text in the background's colour, on a solid one.
    pub fn badge(&self, tone: Tone) -> Style {
        self.colour_or(
            self.fg(self.palette.paper).bg(self.colour(self.hue(tone))),
            Modifier::REVERSED,
        )
        .bold()
    }

    pub fn cursor_row(&self) -> Style {
        self.tint(self.palette.ink, 8)
    }

    pub fn selection(&self) -> Style {
        self.colour_or(self.tint(self.palette.blue, 36), Modifier::REVERSED)
    }

    /// A search's match.
    pub fn found(&self) -> Style {
        self.badge(Tone::Keyword)
    }

    /// What stands for an unprintable character.
    pub fn mark(&self) -> Style {
        self.fg(self.palette.violet).bold()
    }

    /// The words that a finding is about.
    pub fn quoted(&self, severity: Severity) -> Style {
        self.tint(self.hue(severity.into()), 22).underlined()
    }

    pub fn added_line(&self) -> Style {
        self.tint(self.palette.green, CHANGED_LINE_TINT)
    }

    pub fn removed_line(&self) -> Style {
        self.tint(self.palette.red, CHANGED_LINE_TINT)
    }

    pub fn added_words(&self) -> Style {
        self.colour_or(
            self.tint(self.palette.green, CHANGED_WORDS_TINT),
            Modifier::BOLD,
        )
    }

    pub fn removed_words(&self) -> Style {
        self.colour_or(
            self.tint(self.palette.red, CHANGED_WORDS_TINT),
            Modifier::BOLD,
        )
    }

    /// What lies behind a dialog.
    pub fn backdrop(&self) -> Style {
        self.colour_or(
            Style::new().fg(self.mix(self.palette.ink, 45)),
            Modifier::DIM,
        )
    }
}

fn nearest_indexed([red, green, blue]: Rgb) -> u8 {
    anstyle_lossy::rgb_to_xterm(anstyle::RgbColor(red, green, blue)).0
}
