//! What formats are built from: the trait that each implements, and the parts that several share.

pub mod backslash;
pub mod contract;
pub mod escapes;
pub mod forms;
pub mod inline;
pub mod lines;
pub mod package;
pub mod patch;
pub mod references;
pub mod table;
pub mod worksheet;
pub mod xml;
