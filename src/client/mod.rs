//! The HTTP client, prefetch, drafts and the outbox.
