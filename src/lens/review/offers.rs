//! A lens's part in an affirmative review: it offers one addition, which may then be attacked.

use super::lens::{Lens, LensKind};
use super::menu;
use crate::lens::failure::Failure;
use crate::lens::model::{Model, on_menu, probability, schema, text_field};
use crate::lens::report::Report;
use crate::lens::step::StepRun;
use crate::lens::window::Window;
use crate::lens::wording::WORDING;
use crate::packet::Offer;

/// What decides whether an offer is merged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuledBy {
    /// The model is asked for objections, and an offer that stands up to them is merged.
    Attack,
    /// The offer is left open for a person.
    Person,
}

pub async fn offer(run: StepRun<'_>, lens: &Lens, ruled_by: RuledBy) -> Report {
    if !matches!(lens.kind, LensKind::Model(_)) {
        return Report::failed("only a chat model's lens can offer an addition");
    }
    let model = match lens.model(run) {
        Ok(model) => model,
        Err(failure) => return Report::failed(failure),
    };
    let brief = run.brief();
    let windows = menu::windows(run.work, &model, brief.as_deref());
    let Some(window) = windows.first() else {
        return Report::failed("the work has no text to add to");
    };
    let mut report = Report {
        cut: window.cuts(),
        ..Report::default()
    };
    if window.is_partial {
        report
            .cut
            .push("the offer was made on the first part alone".into());
    }
    match propose(run, lens, &model, window).await {
        Ok(offer) => report.offer = offer,
        Err(failure) => report.doubt = Some(failure.to_string()),
    }
    if ruled_by == RuledBy::Attack
        && let Some(offer) = &mut report.offer
    {
        match attack(offer, lens, &model, window).await {
            Ok(objection) => offer.objection = objection,
            Err(failure) => {
                offer.objection = Some(format!("It could not be checked: {failure}"));
                report.doubt = Some(failure.to_string());
            }
        }
        offer.merged = Some(offer.objection.is_none());
    }
    Report {
        cost_usd: model.spent(),
        model: model.answered_as(),
        ..report
    }
}

/// Gives `None` if the model has nothing to add.
async fn propose(
    run: StepRun<'_>,
    lens: &Lens,
    model: &Model<'_>,
    window: &Window<'_>,
) -> Result<Option<Offer>, Failure> {
    let schema = schema::object([
        ("text", schema::text()),
        ("after", schema::menu(window)),
        ("says", schema::text()),
    ]);
    let concern = lens.def.ask.as_ref().unwrap_or(&lens.name);
    let instructions = WORDING.offer.replace("{concern}", concern);
    let reply = model
        .fill("offer", &instructions, &window.numbered(), schema)
        .await?;
    let after = on_menu(window, &reply["after"])?.map(|index| &window.passages[index]);
    let says = text_field(&reply, "says")?;
    let text = text_field(&reply, "text")?.trim().to_owned();
    if text.is_empty() {
        return Ok(None);
    }
    let file = match after {
        Some(passage) => &passage.document(run.work).name,
        None => run.main_file(),
    };
    Ok(Some(Offer {
        says,
        text,
        file: file.into(),
        after: after.map(|passage| passage.at.segment + 1),
        ..Offer::default()
    }))
}

/// The objection that fells the offer, if one does. The attacker is not told the author's reasons.
async fn attack(
    offer: &Offer,
    lens: &Lens,
    model: &Model<'_>,
    window: &Window<'_>,
) -> Result<Option<String>, Failure> {
    let mut state = window.unnumbered();
    state["addition"] = offer.text.as_str().into();
    let schema = schema::object([
        ("objection", schema::text()),
        ("probability", schema::probability()),
    ]);
    let reply = model
        .fill("attack", &WORDING.attack, &state, schema)
        .await?;
    if probability(&reply["probability"])? < lens.threshold() {
        return Ok(None);
    }
    Ok(Some(text_field(&reply, "objection")?))
}
