//! The sizes past which an order or a verdict is refused.

pub const MIB: usize = 1 << 20;
/// The bytes in one file.
pub const FILE_BYTES: usize = 32 * MIB;
/// The bytes in one zipped document, once it is unpacked.
pub const UNPACKED_BYTES: usize = 256 * MIB;
/// The bytes in all of an order's files together.
pub const ORDER_BYTES: usize = 64 * MIB;
/// The files in one order.
pub const FILES: usize = 5_000;
/// The findings in one order or one verdict.
pub const FINDINGS: usize = 50_000;
/// The segments in all of an order's files, with the rows for missing strings. A line or a cell counts as one.
pub const SEGMENTS: usize = 6_000_000;
/// How many segments a string of a table counts as, before its key, note and source.
pub const SEGMENTS_PER_STRING: usize = 6;
/// The JSON values in one request, where a list or an object counts as four.
pub const REQUEST_VALUES: usize = 2_000_000;
/// The JSON values in an order's `input` and `metadata`, which every step and packet parses again.
pub const INPUT_VALUES: usize = 250_000;
/// The levels of nesting in a JSON or XML file.
pub const NESTING: usize = 128;
