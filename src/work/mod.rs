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

pub use file::{check_contents, check_replacements, contain_parsers};
pub use findings::{read_findings, settle, settle_all};
pub use intake::{Intake, check_files, intake, intake_lean, intake_read, read_orders};
pub use model::{
    Column, Document, Format, Formula, Kind, LITERAL, Language, Layout, PLURAL_FORMS,
    PlaceholderDialect, PluralRules, Position, Section, Segment, Spot, Tracked, UNTRANSLATABLE,
    Work, column_name, language_in_name,
};
pub use place::*;
pub use text::{decode, extension};
