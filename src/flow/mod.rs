//! Service files, their check, and the step machine.
