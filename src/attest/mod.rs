//! Statements, signing and verifying.
