//! An affirmative review: each lens offers one addition, each offer is attacked, and those left standing are merged.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde_json::json;

use super::definition::{Lens, LensKind, WORDING};
use super::model::{Model, object, on_menu, probability, text_field};
use super::review::{Looked, assemble};
use super::window::Window;
use super::{Failure, Run, make, menu, sandbox};
use crate::flow::Simulation;
use crate::packet::{File, FileRole, Offer, Review, ReviewKind};
use crate::work::{Kind, Layout};

/// Where additions go when the work cannot be edited.
const ADDITIONS: &str = "additions.md";

/// With `attack` false, the offers are left for a person to rule on.
pub async fn gather(run: Run<'_>, attack: bool, simulation: Option<Simulation>) -> Review {
    let lenses = Lens::all(run);
    let looked = match simulation {
        Some(simulation) => sandbox::offers(run, &lenses, attack, simulation).await,
        None => join_all(lenses.iter().map(|lens| offer(run, lens, attack))).await,
    };
    Review {
        kind: ReviewKind::Affirmative,
        simulated: simulation.is_some(),
        ..assemble(run, &lenses, looked)
    }
}

async fn offer(run: Run<'_>, lens: &Lens, attack: bool) -> Looked {
    if !matches!(lens.kind, LensKind::Model(_)) {
        return Looked::failed("only a chat model's lens can offer an addition");
    }
    let model = match run.model(lens.def.model.as_deref()) {
        Ok(model) => model,
        Err(failure) => return Looked::failed(failure),
    };
    let brief = run.brief();
    let Some(window) = menu::windows(run, &model, brief.as_deref())
        .into_iter()
        .next()
    else {
        return Looked::failed("the work has no text to add to");
    };
    let mut looked = Looked {
        cut: window.cuts(),
        ..Looked::default()
    };
    if window.partial {
        looked
            .cut
            .push("the offer was made on the first part alone".into());
    }
    match propose(run, lens, &model, &window).await {
        Ok(offer) => looked.offer = offer,
        Err(failure) => looked.doubt = Some(failure.to_string()),
    }
    if let Some(offer) = looked.offer.as_mut().filter(|_| attack) {
        offer.objection = object_to(offer, lens, &model, &window)
            .await
            .unwrap_or_else(|failure| {
                looked.doubt = Some(failure.to_string());
                Some(format!("It could not be checked: {failure}"))
            });
        offer.merged = Some(offer.objection.is_none());
    }
    Looked {
        cost: model.account.spent(),
        model: model.answered_as(),
        ..looked
    }
}

async fn propose(
    run: Run<'_>,
    lens: &Lens,
    model: &Model<'_>,
    window: &Window<'_>,
) -> Result<Option<Offer>, Failure> {
    let text = || json!({"type": "string"});
    let schema = object([
        ("text", text()),
        ("after", Model::menu_schema(window)),
        ("says", text()),
    ]);
    let instructions = WORDING
        .offer
        .replace("{concern}", lens.def.ask.as_ref().unwrap_or(&lens.name));
    let reply = model
        .fill("offer", &instructions, &window.numbered(), schema)
        .await?;
    let after = on_menu(window, &reply["after"])?.map(|item| &window.items[item]);
    let offer = Offer {
        says: text_field(&reply, "says")?,
        text: text_field(&reply, "text")?.trim().into(),
        file: after.map_or_else(
            || main_file(run),
            |item| run.work.documents[item.at.document].name.clone(),
        ),
        after: after.map(|item| item.at.segment + 1),
        ..Offer::default()
    };
    Ok(Some(offer).filter(|offer| !offer.text.is_empty()))
}

/// What fells the offer, if anything does. The attacker is not told its author's reasons.
async fn object_to(
    offer: &Offer,
    lens: &Lens,
    model: &Model<'_>,
    window: &Window<'_>,
) -> Result<Option<String>, Failure> {
    let mut state = window.unnumbered();
    state["addition"] = offer.text.as_str().into();
    let schema = object([
        ("objection", json!({"type": "string"})),
        ("probability", Model::probability_schema()),
    ]);
    let reply = model
        .fill("attack", &WORDING.attack, &state, schema)
        .await?;
    let falls =
        probability(&reply["probability"])? >= lens.def.threshold.unwrap_or(menu::THRESHOLD);
    falls.then(|| text_field(&reply, "objection")).transpose()
}

/// The file that the step under review made, or failing that the last of the work.
pub fn main_file(run: Run) -> String {
    let service = run.job.service;
    let maker = service
        .maker_of(run.step)
        .map(|maker| &service.steps[maker]);
    let work = || {
        run.work
            .documents
            .iter()
            .filter(|document| document.role == FileRole::Work)
            .map(|work| &work.name)
    };
    let made = work().find(|name| maker.is_some_and(|maker| make::is_output(name, maker)));
    made.or_else(|| work().next_back())
        .map_or(ADDITIONS, String::as_str)
        .into()
}

/// Merging is done by code, so the words that were attacked or ruled on are the very words that go in.
pub fn merge(run: Run, offers: &[Offer]) -> Result<Vec<File>, Failure> {
    let (mut merged, mut left_over) = (Vec::new(), Vec::new());
    let mut by_file: BTreeMap<&str, Vec<&Offer>> = BTreeMap::new();
    for offer in offers.iter().filter(|offer| offer.merged == Some(true)) {
        by_file.entry(&offer.file).or_default().push(offer);
    }
    for (name, offers) in by_file {
        let mut files = run.job.files.iter().zip(&run.work.documents);
        let found = files.find(|(file, document)| {
            file.name == name && document.editable && document.layout != Layout::Grid
        });
        let with_text = |index: &usize| {
            found.is_some_and(|(_, document)| {
                !document.text(*index).trim().is_empty()
                    && document.segments[*index].kind != Kind::Meta
            })
        };
        let Some(((file, document), last)) =
            found.and_then(|found| Some((found, (0..found.1.len()).rfind(with_text)?)))
        else {
            left_over.extend(offers.iter().map(|offer| offer.text.as_str()));
            continue;
        };
        let gap = match document.layout {
            Layout::Strings => " ",
            Layout::Prose => "\n\n",
            _ => "\n",
        };
        let mut texts = BTreeMap::new();
        for offer in offers {
            let segment = offer
                .after
                .filter(|after| (1..=document.len()).contains(after))
                .map_or(last, |after| after - 1);
            texts
                .entry(segment)
                .or_insert_with(|| document.text(segment).to_owned())
                .extend([gap, &offer.text]);
        }
        merged.push(make::rewritten(file, document, &texts)?);
    }
    if !left_over.is_empty() {
        let before = run
            .job
            .files
            .iter()
            .find(|file| file.name == ADDITIONS)
            .map(|file| &file.bytes[..]);
        let added = left_over.join("\n\n") + "\n";
        merged.push(File::new(
            ADDITIONS,
            [before.unwrap_or_default(), added.as_bytes()].concat(),
        ));
    }
    Ok(merged)
}
