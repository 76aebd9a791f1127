//! The key by which a finding is known from one round to the next.
