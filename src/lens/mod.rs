//! Running lenses, and the model clients.
