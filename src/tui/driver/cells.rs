//! A frame's cells as plain numbers, so that comparing two frames costs far less than drawing one.

use std::collections::HashMap;
use std::io::Write;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

/// Symbols from here on are not characters, and stand for clusters of them.
const FIRST_CLUSTER: u32 = 0x11_0000;
// A colour's top byte says which kind it is. With neither, it is the terminal's own.
const RGB: u32 = 1 << 24;
const INDEXED: u32 = 2 << 24;

/// The colours and modifiers that a cell is written with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Pen {
    pub fg: u32,
    pub bg: u32,
    pub modifier: Modifier,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PackedCell {
    /// A character, a cluster's number, or 0 under the right half of a wide symbol.
    pub symbol: u32,
    pub pen: Pen,
}

impl PackedCell {
    pub const BLANK: Self = Self {
        symbol: b' ' as u32,
        pen: Pen {
            fg: 0,
            bg: 0,
            modifier: Modifier::empty(),
        },
    };

    /// A plain space looks the same in any foreground colour.
    pub fn has_no_ink(self) -> bool {
        let shows_ink = Modifier::UNDERLINED | Modifier::REVERSED;
        self.symbol == Self::BLANK.symbol && !self.pen.modifier.intersects(shows_ink)
    }

    pub fn is_right_half(self) -> bool {
        self.symbol == 0
    }
}

/// Numbers the clusters that the frames have held.
#[derive(Default)]
pub struct Symbols {
    clusters: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Symbols {
    pub fn pack(&mut self, buffer: &Buffer, packed: &mut Vec<PackedCell>) {
        packed.clear();
        packed.extend(buffer.content.iter().map(|cell| {
            let symbol = match cell.symbol() {
                ascii if ascii.len() == 1 => ascii.as_bytes()[0].into(),
                other => self.number(other),
            };
            let pen = Pen {
                fg: 0,
                bg: pack_colour(cell.bg),
                modifier: cell.modifier,
            };
            let mut packed = PackedCell { symbol, pen };
            if !packed.has_no_ink() {
                packed.pen.fg = pack_colour(cell.fg);
            }
            packed
        }));
    }

    fn number(&mut self, symbol: &str) -> u32 {
        let mut characters = symbol.chars();
        let first = characters.next();
        if characters.as_str().is_empty() {
            return first.map_or(0, u32::from);
        }
        if let Some(&number) = self.numbers.get(symbol) {
            return number;
        }
        let number = FIRST_CLUSTER + self.clusters.len() as u32;
        self.clusters.push(symbol.into());
        self.numbers.insert(symbol.into(), number);
        number
    }

    pub fn write(&self, symbol: u32, bytes: &mut Vec<u8>) {
        match char::from_u32(symbol) {
            Some(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
            None => bytes.extend(self.clusters[(symbol - FIRST_CLUSTER) as usize].as_bytes()),
        }
    }
}

fn pack_colour(colour: Color) -> u32 {
    match colour {
        Color::Rgb(red, green, blue) => RGB | u32::from_be_bytes([0, red, green, blue]),
        Color::Indexed(index) => INDEXED | u32::from(index),
        _ => 0,
    }
}

/// Writes what follows `3` or `4` in the sequence that sets a colour.
pub fn write_colour(colour: u32, bytes: &mut Vec<u8>) {
    let [_, red, green, blue] = colour.to_be_bytes();
    let index = blue;
    _ = match colour & (RGB | INDEXED) {
        RGB => write!(bytes, "8;2;{red};{green};{blue};"),
        INDEXED => write!(bytes, "8;5;{index};"),
        _ => write!(bytes, "9;"),
    };
}
