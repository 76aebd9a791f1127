//! One file for each command, with its arguments, its help and its `run`.

pub mod apply;
pub mod bridge;
pub mod check;
pub mod demo;
pub mod eval;
pub mod export;
pub mod jobs;
pub mod lenses;
pub mod login;
pub mod manual;
pub mod queue;
pub mod review;
pub mod serve;
pub mod show;
pub mod submit;
pub mod token;
pub mod verify;
