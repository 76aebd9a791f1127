//! What drawing a packet needs to know of the world outside its screen.

use crate::packet::LensReport;
use crate::tui::keymap::Keymap;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub keymap: &'a Keymap,
    /// How often people have confirmed each lens.
    pub quality: Option<&'a LensReport>,
    /// Why a verdict on this packet may be refused.
    pub warning: Option<&'a str>,
    /// How far the lenses are, while the packet is one that was painted early.
    pub progress: Option<&'a str>,
    /// For a task that is over, who decided what, such as "passed by sam".
    pub closed: Option<&'a str>,
}
