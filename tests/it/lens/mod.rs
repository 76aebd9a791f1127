//! Tests of `lens`.
