//! Outside systems, whose waiting work becomes jobs. They reach the service only through the
//! client.

pub mod langgraph;
