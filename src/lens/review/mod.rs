//! Review steps. In an adversarial one each lens looks for faults, and in an affirmative one each
//! offers an addition. A lens works by itself, and sees no other lens's answer.

mod assemble;
mod lens;
mod look;
mod menu;
mod offers;
mod program;
mod sandbox;

pub use assemble::assemble;
use futures_util::future::join_all;
pub use lens::{Lens, LensKind};
pub use look::{look, look_all};
pub use menu::{Estimate, estimate};
pub use offers::RuledBy;

use super::blocking::blocking;
use super::step::StepRun;
use crate::flow::Simulation;
use crate::packet::{Review, ReviewKind};

pub async fn adversarial(run: StepRun<'_>, sandbox: Option<Simulation>) -> Review {
    let lenses = blocking(|| Lens::of_step(run));
    let reports = match sandbox {
        Some(simulation) => sandbox::findings(run, &lenses, simulation).await,
        None => look_all(run, &lenses).await,
    };
    Review {
        simulated: sandbox.is_some(),
        ..blocking(|| assemble(run, &lenses, reports))
    }
}

pub async fn affirmative(
    run: StepRun<'_>,
    ruled_by: RuledBy,
    sandbox: Option<Simulation>,
) -> Review {
    let lenses = Lens::of_step(run);
    let reports = match sandbox {
        Some(simulation) => sandbox::offers(run, &lenses, ruled_by, simulation).await,
        None => join_all(lenses.iter().map(|lens| offers::offer(run, lens, ruled_by))).await,
    };
    Review {
        kind: ReviewKind::Affirmative,
        simulated: sandbox.is_some(),
        ..assemble(run, &lenses, reports)
    }
}
