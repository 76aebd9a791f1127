//! What frames every screen: the header, the status in the bottom rule, and the hints.

pub mod header;
pub mod hints;
pub mod status;
