//! Measured figures, and printing them as a Markdown table.

use std::time::Duration;

use crate::times::percentile;

struct Figure {
    what: String,
    value: String,
}

/// One column of a table. All of a table's columns measure the same things, in the same order.
#[derive(Default)]
pub struct Column(Vec<Figure>);

impl Column {
    pub fn add(&mut self, what: &str, value: String) {
        let what = what.to_owned();
        self.0.push(Figure { what, value });
    }

    pub fn add_time(&mut self, what: &str, time: Duration) {
        self.add(what, milliseconds(time));
    }

    pub fn add_rate(&mut self, what: &str, per_second: f64) {
        self.add(what, format!("{per_second:.0}"));
    }
}

pub fn median(times: Vec<Duration>) -> Duration {
    percentile(times, 50)
}

pub fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1e3)
}

/// Each column comes after its heading.
pub fn print_table(columns: &[(&str, Column)]) {
    let headings: Vec<_> = columns.iter().map(|(heading, _)| *heading).collect();
    println!("| | {} |", headings.join(" | "));
    println!("|---|{}", "--:|".repeat(columns.len()));
    let (_, first) = &columns[0];
    for (row, figure) in first.0.iter().enumerate() {
        let values: Vec<_> = columns
            .iter()
            .map(|(_, column)| column.0[row].value.as_str())
            .collect();
        println!("| {} | {} |", figure.what, values.join(" | "));
    }
    println!();
}
