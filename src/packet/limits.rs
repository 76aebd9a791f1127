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
/// The levels of nesting in a JSON or XML file.
pub const NESTING: usize = 128;
