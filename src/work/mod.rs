//! Files as numbered segments, and findings as places in them.
//!
//! Each part imports only those below it here:
//!
//! | Part | Its job |
//! |---|---|
//! | `intake` | takes in an order: its limits, its files and its reviews |
//! | `findings` | reads other tools' findings, and completes a review |
//! | `place` | finds the words that a finding is about |
//! | `read` | reads all of a job's files as one [`Work`] |
//! | `compare` | pairs a document with its source |
//! | `file` | recognises, reads and writes one file, whatever its format |
//! | `formats` | each format, behind one trait |
//! | `model` | documents and their segments |
//! | `text` | encodings and lines |

mod compare;
mod file;
mod findings;
mod formats;
mod intake;
mod model;
mod place;
mod read;
mod text;

pub use file::contain_parsers;
pub use findings::{read_findings, settle, settle_all};
pub use intake::{Intake, check_files, intake, intake_lean, intake_read, read_orders};
pub use model::{
    Column, Document, Format, Kind, Layout, PLURAL_FORMS, PlaceholderDialect, Position, Section,
    Segment, Spot, Tracked, Work, column_name,
};
pub use place::*;
pub use text::{decode, extension};

// FORWARDER: ask a format for the property that matters instead.
#[allow(non_upper_case_globals)]
impl Format {
    #[deprecated(note = "use is_lines()")]
    pub const Text: Self = Self {
        id: "text",
        name: "text",
        layout: Layout::Prose,
        unit: model::Unit::Line,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: false,
    };
    #[deprecated(note = "use is_lines()")]
    pub const Markdown: Self = Self {
        id: "markdown",
        name: "Markdown",
        layout: Layout::Prose,
        unit: model::Unit::Line,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: false,
    };
    #[deprecated(note = "use is_lines()")]
    pub const Code: Self = Self {
        id: "code",
        name: "code",
        layout: Layout::Code,
        unit: model::Unit::Line,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: false,
    };
    #[deprecated(note = "use placeholders() == PlaceholderDialect::Flutter")]
    pub const Arb: Self = Self {
        id: "arb",
        name: "ARB",
        layout: Layout::Strings,
        unit: model::Unit::Value,
        placeholders: PlaceholderDialect::Flutter,
        opens_in_viewer: false,
    };
    #[deprecated(note = "use opens_in_viewer()")]
    pub const Docx: Self = Self {
        id: "docx",
        name: "DOCX",
        layout: Layout::Prose,
        unit: model::Unit::Paragraph,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: true,
    };
    #[deprecated(note = "use opens_in_viewer()")]
    pub const Xlsx: Self = Self {
        id: "xlsx",
        name: "XLSX",
        layout: Layout::Grid,
        unit: model::Unit::SheetCell,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: true,
    };
    #[deprecated(note = "use has_printed_lines() or opens_in_viewer()")]
    pub const Pdf: Self = Self {
        id: "pdf",
        name: "PDF",
        layout: Layout::Prose,
        unit: model::Unit::PrintedLine,
        placeholders: PlaceholderDialect::Inferred,
        opens_in_viewer: true,
    };
}
