//! Comparing changed lenses with the current ones, on work that people have decided.
