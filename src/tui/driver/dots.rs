//! A frame's cells as plain numbers, so that comparing two frames costs far less than drawing one.

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

/// Symbols from here on are not characters, and stand for clusters of them.
const CLUSTERS: u32 = 0x11_0000;
const RGB: u32 = 1 << 24;
const INDEXED: u32 = 2 << 24;

/// A colour is 0 for the terminal's own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Pen {
    pub fg: u32,
    pub bg: u32,
    pub modifier: Modifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dot {
    /// 0 under the right half of a wide symbol.
    pub symbol: u32,
    pub pen: Pen,
}

impl Dot {
    pub const BLANK: Self = Self {
        symbol: b' ' as u32,
        pen: Pen {
            fg: 0,
            bg: 0,
            modifier: Modifier::empty(),
        },
    };

    /// A space's ink cannot be seen.
    pub fn has_no_ink(self) -> bool {
        self.symbol == Self::BLANK.symbol
            && !self
                .pen
                .modifier
                .intersects(Modifier::UNDERLINED | Modifier::REVERSED)
    }
}

#[derive(Default)]
pub struct Symbols {
    clusters: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Symbols {
    pub fn read(&mut self, buffer: &Buffer, dots: &mut Vec<Dot>) {
        dots.clear();
        dots.extend(buffer.content.iter().map(|cell| {
            let symbol = match cell.symbol() {
                ascii if ascii.len() == 1 => ascii.as_bytes()[0].into(),
                other => self.number(other),
            };
            let mut dot = Dot {
                symbol,
                pen: Pen {
                    fg: 0,
                    bg: number(cell.bg),
                    modifier: cell.modifier,
                },
            };
            if !dot.has_no_ink() {
                dot.pen.fg = number(cell.fg);
            }
            dot
        }));
    }

    fn number(&mut self, symbol: &str) -> u32 {
        let mut characters = symbol.chars();
        match (characters.next(), characters.as_str()) {
            (first, "") => first.map_or(0, u32::from),
            _ => *self.numbers.entry(symbol.into()).or_insert_with(|| {
                self.clusters.push(symbol.into());
                CLUSTERS + self.clusters.len() as u32 - 1
            }),
        }
    }

    pub fn write(&self, symbol: u32, bytes: &mut Vec<u8>) {
        match char::from_u32(symbol) {
            Some(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
            None => bytes.extend(self.clusters[(symbol - CLUSTERS) as usize].as_bytes()),
        }
    }
}

fn number(colour: Color) -> u32 {
    match colour {
        Color::Rgb(red, green, blue) => RGB | u32::from_be_bytes([0, red, green, blue]),
        Color::Indexed(index) => INDEXED | u32::from(index),
        _ => 0,
    }
}

/// What follows `3` or `4` in the sequence that sets a colour.
pub fn write_colour(colour: u32, bytes: &mut Vec<u8>) {
    use std::io::Write;
    let [_, red, green, blue] = colour.to_be_bytes();
    _ = match colour & (RGB | INDEXED) {
        RGB => write!(bytes, "8;2;{red};{green};{blue};"),
        INDEXED => write!(bytes, "8;5;{blue};"),
        _ => write!(bytes, "9;"),
    };
}
