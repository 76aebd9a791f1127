//! Characters, in the order that they are drawn, gathered into lines.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

/// A line of this many stretches is a table's row.
const CELLS: usize = 3;

pub struct Line {
    pub text: String,
    pub stretches: Vec<Stretch>,
    height: f64,
}

/// Words with no wide gap among them. Places are points from the page's lower left.
pub struct Stretch {
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    text: String,
}

impl Line {
    /// A row's cells keep their places, so that an empty one does not shift the rest into other columns.
    /// `margin` and `pitch`, the width of a character, are in points.
    fn join(&mut self, is_row: bool, margin: f64, pitch: f64) {
        let mut width = 0;
        for stretch in &self.stretches {
            let (words, column) = (
                stretch.text.trim(),
                ((stretch.left - margin) / pitch) as usize,
            );
            let gap = if is_row {
                column.min(400).saturating_sub(width)
            } else {
                0
            }
            .max(if width > 0 { 2 } else { 0 });
            self.text.extend([&" ".repeat(gap), words]);
            width += gap + words.chars().count();
        }
    }
}

#[derive(Default)]
pub struct Lines {
    lines: Vec<Line>,
    /// Where the last character ended.
    pen: (f64, f64),
}

impl Lines {
    pub fn finish(mut self) -> Vec<Line> {
        self.lines.iter_mut().for_each(|line| {
            line.stretches
                .retain(|stretch| !stretch.text.trim().is_empty())
        });
        self.lines.retain(|line| !line.stretches.is_empty());
        let rows = self
            .lines
            .iter()
            .filter(|line| line.stretches.len() >= CELLS);
        let margin = rows
            .clone()
            .map(|row| row.stretches[0].left)
            .fold(f64::MAX, f64::min);
        let mut heights: Vec<_> = rows.map(|row| row.height).collect();
        heights.sort_by(f64::total_cmp);
        let (pitch, mut is_row) = (
            heights
                .get(heights.len() / 2)
                .map_or(1.0, |height| height * 0.45),
            false,
        );
        for line in &mut self.lines {
            // A total under a table may be only a label and a figure.
            is_row = line.stretches.len() >= if is_row { 2 } else { CELLS };
            line.join(is_row, margin, pitch);
        }
        self.lines
    }
}

impl OutputDev for Lines {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let (scale, height) = (at.m11.hypot(at.m12), size.abs() * at.m21.hypot(at.m22));
        let (direction, (x, y)) = ((at.m11 / scale, at.m12 / scale), (at.m31, at.m32));
        // The gap since the last character, along the writing and across it, in heights of the type.
        let gap = ((x - self.pen.0) / height, (y - self.pen.1) / height);
        let (along, across) = (
            gap.0 * direction.0 + gap.1 * direction.1,
            gap.1 * direction.0 - gap.0 * direction.1,
        );
        // Wide letter spacing is how some programs step from one cell of a table to the next.
        let advance = width * size
            + if spacing.abs() < size.abs() * 0.4 {
                spacing
            } else {
                0.0
            };
        self.pen = (x + advance * at.m11, y + advance * at.m12);
        let starts_line = self.lines.is_empty() || across.abs() > 0.6 || along < -2.0;
        if starts_line {
            self.lines.push(Line {
                text: String::new(),
                stretches: Vec::new(),
                height,
            });
        }
        let last = self.lines.len() - 1;
        let stretches = &mut self.lines[last].stretches;
        if starts_line || along > 0.8 {
            stretches.push(Stretch {
                left: x,
                right: x,
                baseline: y,
                text: String::new(),
            });
        }
        let Some(stretch) = stretches.last_mut() else {
            return Ok(());
        };
        stretch.right = self.pen.0;
        if along > 0.12 && !stretch.text.ends_with(' ') && text != " " {
            stretch.text.push(' ');
        }
        stretch.text.push_str(match text {
            "" | "\0" => "\u{fffd}",
            "ﬀ" => "ff",
            "ﬁ" => "fi",
            "ﬂ" => "fl",
            "ﬃ" => "ffi",
            "ﬄ" => "ffl",
            text => text,
        });
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
