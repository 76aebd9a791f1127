//! All of the UI's I/O: it waits for events, hands them to the app, carries out its effects, and paints.

mod background;
mod cells;
mod desk_effects;
mod drafts;
mod files;
mod inbox;
mod input;
mod local_effects;
mod main_loop;
mod painter;
mod signals;
mod start;
mod terminal;
mod tty;

pub use main_loop::run;
