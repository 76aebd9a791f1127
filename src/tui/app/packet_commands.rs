//! What each command does to a packet's screen.

use crate::packet::{File, Ruling, Verdict};
use crate::tui::command::{Act, Look, Motion};
use crate::tui::overlay::page::{Page, Topic};
use crate::tui::overlay::prompt::{Prompt, Purpose};
use crate::tui::overlay::{Overlay, menus, pages};
use crate::tui::screen::packet::Direction::{Back, Forward};
use crate::tui::screen::packet::{Answer, Computation, PacketScreen};

/// What a command leaves for the app to do.
pub enum Next {
    Nothing,
    Say(String),
    Open(Overlay),
    /// Opens the sheet for this verdict.
    AskFor(Verdict),
    View(File),
    Compare(Computation),
    EditFile,
    ToggleOrder,
}

fn said(answer: Answer) -> Result<Next, String> {
    Ok(answer?.map_or(Next::Nothing, Next::Say))
}

fn opened(overlay: impl Into<Overlay>) -> Result<Next, String> {
    Ok(Next::Open(overlay.into()))
}

pub fn go(screen: &mut PacketScreen, motion: Motion) {
    screen.mark_moved();
    match motion {
        Motion::Down => screen.step(Forward),
        Motion::Up => screen.step(Back),
        Motion::PageDown => screen.page(Forward),
        Motion::PageUp => screen.page(Back),
        Motion::Top => screen.go_to_end(Back),
        Motion::Bottom => screen.go_to_end(Forward),
    }
}

/// `nth_key` says which of the command's keys was pressed, from 0.
pub fn look(screen: &mut PacketScreen, command: Look, nth_key: usize) -> Result<Next, String> {
    screen.mark_moved();
    match command {
        Look::Next if screen.is_searching() => return said(screen.step_match(Forward)),
        Look::Previous if screen.is_searching() => return said(screen.step_match(Back)),
        Look::Next => return said(screen.step_finding(Forward)),
        Look::Previous => return said(screen.step_finding(Back)),
        Look::NextRow => return said(screen.step_row(Forward)),
        Look::PreviousRow => return said(screen.step_row(Back)),
        Look::Lens => return said(screen.show_lens(Some(nth_key))),
        Look::AllLenses => return said(screen.show_lens(None)),
        Look::NextLens => return said(screen.step_lens(Forward)),
        Look::PreviousLens => return said(screen.step_lens(Back)),
        Look::Search => return opened(Prompt::new(Purpose::Search, "")),
        Look::Details => return opened(Page::new(Topic::Details, pages::details(screen))),
        Look::Files => return opened(menus::files(screen)),
        Look::Changes => return Ok(Next::Compare(screen.compare())),
        Look::View => return Ok(Next::View(screen.file()?)),
        Look::Order => return Ok(Next::ToggleOrder),
        Look::Severity => screen.next_floor(),
        Look::SetAside => screen.toggle_set_aside(),
        Look::Fold => screen.toggle_fold(),
        Look::NextFile => screen.step_file(Forward),
        Look::PreviousFile => screen.step_file(Back),
        Look::Left => screen.step_column(Back),
        Look::Right => screen.step_column(Forward),
    }
    Ok(Next::Nothing)
}

/// A command that opens a text field is never refused, or what is typed next would run as commands.
pub fn act(screen: &mut PacketScreen, command: Act) -> Result<Next, String> {
    screen.mark_moved();
    match command {
        Act::Confirm => return said(screen.rule(Ruling::Confirmed)),
        Act::Dismiss => return said(screen.rule(Ruling::Dismissed)),
        Act::ConfirmLens => return said(screen.rule_lens(Ruling::Confirmed)),
        Act::DismissLens => return said(screen.rule_lens(Ruling::Dismissed)),
        Act::Take => return said(screen.take()),
        Act::TakeLens => return said(screen.take_lens()),
        Act::TakeAll => return said(screen.take_all()),
        Act::Comment | Act::CommentSelection => return opened(Prompt::comment(screen)),
        Act::Edit => return opened(Prompt::editor(screen)),
        Act::Replace => return opened(Prompt::new(Purpose::Replace, "")),
        Act::Move => return opened(menus::destinations(screen)?),
        Act::HandOff => return opened(menus::roles(screen)?),
        Act::EditFile => return edit_file(screen),
        Act::Pass => return Ok(Next::AskFor(Verdict::Pass)),
        Act::SendBack => return Ok(Next::AskFor(Verdict::Flagged)),
        Act::Reject => return Ok(Next::AskFor(Verdict::Rejected)),
        Act::Select => screen.select(),
        Act::OtherSide => screen.select_other_side(),
        Act::WordLeft => screen.move_selection(Back),
        Act::WordRight => screen.move_selection(Forward),
        Act::ShrinkSelection => screen.resize_selection(Back),
        Act::GrowSelection => screen.resize_selection(Forward),
    }
    Ok(Next::Nothing)
}

fn edit_file(screen: &PacketScreen) -> Result<Next, String> {
    let can_only_be_replaced = !screen.document().editable && screen.begin_swap().is_ok();
    if can_only_be_replaced {
        return Err(
            "This file cannot be edited here; amend it elsewhere, then :replace FILE".into(),
        );
    }
    Ok(Next::EditFile)
}
