//! The document model: what every format is read into. It knows no format by name.

mod cell;
mod document;
mod format;
mod formula;
mod joined;
mod language;
mod languages;
mod lookup;
mod meter;
mod names;
mod plurals;
mod position;
mod segment;
mod string;
mod work;

pub use cell::{Cell, column_name};
pub use document::{Document, Remarks, Translation};
pub use format::{Format, Layout, PlaceholderDialect, Unit};
pub use formula::Formula;
pub use joined::Joined;
pub use language::Language;
pub use languages::language_in_name;
pub use meter::Meter;
pub use names::Part;
pub use plurals::PluralRules;
pub use position::{Position, Spot};
pub use segment::{Column, Kind, Section, Segment, Tracked, span};
pub use string::{LITERAL, PLURAL_FORMS, Plural, Slot, Step, TableString, UNTRANSLATABLE};
pub use work::Work;
