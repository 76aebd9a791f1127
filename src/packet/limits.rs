//! What is refused at once.

pub const MIB: usize = 1 << 20;
pub const FILE_BYTES: usize = 32 * MIB;
pub const UNPACKED_BYTES: usize = 256 * MIB;
pub const ORDER_BYTES: usize = 64 * MIB;
pub const FILES: usize = 5_000;
pub const FINDINGS: usize = 50_000;
pub const NESTING: usize = 128;
