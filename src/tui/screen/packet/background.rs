//! Work that needs no I/O but may take longer than a key should: colours, searches, comparisons and
//! rechecks.
//!
//! The screen hands out a [`Computation`], and the driver runs it on another thread. Its answer
//! carries a receipt, and the screen takes the answer only while it holds the matching ticket.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::changes;
use super::direction::Direction;
use super::search::{Match, SearchRequest};
use super::state::PacketScreen;
use crate::reading::compare::compare;
use crate::reading::{Draft, Loaded, Receipt, RecheckAnswer, RecheckRequest, Ticket};
use crate::tui::colour::{self, CHUNK, ChunkId, Inks};
use crate::tui::text::{Text, Tone};
use crate::work::Work;

pub struct Computation(Request);

enum Request {
    Colour {
        receipt: Receipt,
        work: Arc<Work>,
        chunk: ChunkId,
    },
    Search(SearchRequest),
    Compare {
        receipt: Receipt,
        loaded: Arc<Loaded>,
        draft: Arc<Draft>,
    },
    Recheck(RecheckRequest),
}

/// The answer of a [`Computation`].
pub struct Computed(Reply);

enum Reply {
    Colour {
        receipt: Receipt,
        chunk: ChunkId,
        inks: Vec<Inks>,
    },
    Search {
        receipt: Receipt,
        matches: Result<Vec<Match>, String>,
    },
    Compare {
        receipt: Receipt,
        page: Vec<Text>,
    },
    Recheck(RecheckAnswer),
}

/// What the screen did with an answer.
pub enum Applied {
    /// It dropped it, as it is about another packet, draft or query.
    Late,
    /// It took it, and shows it from the next frame on.
    Screen,
    /// These are the lines of the page of changes.
    Changes(Vec<Text>),
}

impl Computation {
    /// It always answers, even after a panic, so that the screen never waits for ever.
    pub fn run(self) -> Computed {
        Computed(match self.0 {
            Request::Colour {
                receipt,
                work,
                chunk,
            } => {
                // Text that cannot be coloured stays plain.
                let inks = guarded(|| colour::colour(&work, chunk)).unwrap_or_default();
                Reply::Colour {
                    receipt,
                    chunk,
                    inks,
                }
            }
            Request::Search(request) => Reply::Search {
                receipt: request.receipt(),
                matches: guarded(|| request.run()),
            },
            Request::Compare {
                receipt,
                loaded,
                draft,
            } => {
                let page = match guarded(|| compare(&loaded, &draft)) {
                    Ok(Ok(comparison)) => changes::page(&comparison),
                    Ok(Err(why)) | Err(why) => {
                        vec![Text::new(
                            format!("The changes could not be worked out: {why}"),
                            Tone::Warn,
                        )]
                    }
                };
                Reply::Compare { receipt, page }
            }
            Request::Recheck(request) => Reply::Recheck(request.run()),
        })
    }
}

fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| "a fault in signoff stopped it".into())
}

impl PacketScreen {
    /// What the frame that was just drawn calls for. Each computation is handed out once.
    pub fn wanted(&mut self) -> Vec<Computation> {
        let search = self
            .search
            .as_mut()
            .and_then(|search| search.start(&self.reading));
        let requests = [
            search.map(Request::Search),
            self.start_colouring(),
            self.reading.start_recheck().map(Request::Recheck),
        ];
        requests.into_iter().flatten().map(Computation).collect()
    }

    fn start_colouring(&mut self) -> Option<Request> {
        let chunk = self.next_uncoloured()?;
        Some(Request::Colour {
            receipt: self.colours.wait(),
            work: self.reading.loaded().work.clone(),
            chunk,
        })
    }

    /// The rows on screen come first, then those just below and just above them.
    fn next_uncoloured(&self) -> Option<ChunkId> {
        if self.colours.is_waiting() || !colour::suits(self.document()) {
            return None;
        }
        let document = self.position()?.document;
        let layout = self.layout();
        let top = self.viewport.cursor().top;
        let downward = std::iter::successors(Some(top), |&block| {
            layout.neighbour(block, Direction::Forward)
        });
        downward
            .take(self.viewport.height() + CHUNK)
            .chain([top.saturating_sub(CHUNK)])
            .map(|segment| ChunkId::holding(document, segment))
            .find(|&chunk| !self.colours.has(chunk))
    }

    /// Works out the page of changes. Only the answer to the latest call is taken.
    pub fn compare(&mut self) -> Computation {
        Computation(Request::Compare {
            receipt: self.comparison.insert(Ticket::default()).receipt(),
            loaded: self.reading.loaded().clone(),
            draft: self.reading.draft_snapshot(),
        })
    }

    pub fn apply(&mut self, computed: Computed) -> Applied {
        match computed.0 {
            Reply::Colour {
                receipt,
                chunk,
                inks,
            } => {
                if !self.colours.awaits(&receipt) {
                    return Applied::Late;
                }
                self.colours.insert(chunk, inks);
                Applied::Screen
            }
            Reply::Search { receipt, matches } => {
                let Some(search) = self
                    .search
                    .as_mut()
                    .filter(|search| search.awaits(&receipt))
                else {
                    return Applied::Late;
                };
                search.finish(matches);
                self.go_to_match();
                Applied::Screen
            }
            Reply::Compare { receipt, page } => {
                match self.comparison.take_if(|ticket| ticket.matches(&receipt)) {
                    Some(_) => Applied::Changes(page),
                    None => Applied::Late,
                }
            }
            Reply::Recheck(answer) => {
                let was_awaited = self.reading.finish_recheck(answer);
                if was_awaited {
                    Applied::Screen
                } else {
                    Applied::Late
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::samples::{FIRST_LINE, packet};

    fn screen() -> PacketScreen {
        let packet = packet(&[("a.txt", "one\ntwo\nthree\n")], Vec::new());
        PacketScreen::load(Arc::new(packet), None)
    }

    fn searched(screen: &mut PacketScreen, query: &str) -> Computed {
        screen.search(query);
        screen.wanted().remove(0).run()
    }

    #[test]
    fn only_the_latest_search_of_this_screen_moves_the_cursor() {
        let mut screen = screen();
        let older = searched(&mut screen, "three");
        let latest = searched(&mut screen, "two");
        let mut other_screen = self::screen();
        let foreign = searched(&mut other_screen, "two");

        assert!(matches!(screen.apply(older), Applied::Late));
        assert!(matches!(screen.apply(foreign), Applied::Late));
        assert_eq!(screen.position(), Some(FIRST_LINE));
        assert!(matches!(screen.apply(latest), Applied::Screen));
        assert_eq!(screen.position().unwrap().segment, 1);
    }

    #[test]
    fn a_comparison_is_about_one_screen_and_one_version_of_its_text() {
        let mut screen = screen();
        let before_the_fix = screen.compare().run();
        screen.edit(FIRST_LINE, "1").unwrap();
        assert!(matches!(screen.apply(before_the_fix), Applied::Late));

        let own = screen.compare().run();
        let foreign = self::screen().compare().run();
        assert!(matches!(screen.apply(foreign), Applied::Late));
        let Applied::Changes(page) = screen.apply(own) else {
            panic!("the comparison was dropped");
        };
        assert_eq!(page[0].text, "Your fixes");
    }

    #[test]
    fn a_search_that_is_under_way_goes_on_in_the_packet_that_takes_over() {
        let mut older = screen();
        let unanswered = searched(&mut older, "three");
        let mut newer = screen();
        newer.carry_over_from(older);
        assert!(matches!(newer.apply(unanswered), Applied::Late));

        let answer = newer.wanted().remove(0).run();
        newer.apply(answer);
        assert_eq!(newer.position().unwrap().segment, 2);
    }
}
