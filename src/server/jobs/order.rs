//! Taking an order.

use std::sync::Arc;

use super::change::{self, Cause};
use super::save::save_and_show;
use super::view::{self, Rendered};
use crate::flow::{self, Input, Service};
use crate::packet::{File, FileRole, JobId, JobState, Me, Order, ProblemCode, file_roles};
use crate::server::app::App;
use crate::server::compute::compute;
use crate::server::failure::{Failure, Result, retry_races};
use crate::server::records::access::Parties;
use crate::server::records::blind::Blindness;
use crate::server::records::blobs::{BlobHash, Blobs};
use crate::server::records::commit::Commit;
use crate::server::records::job::{JobBody, OrderValues, StoredJob};
use crate::server::records::reply::request_hash;
use crate::server::units::Moment;

const DEFAULT_SERVICE: &str = "review";
/// Every row of the queue, and every task's event, repeats the title.
const LONGEST_TITLE_CHARACTERS: usize = 1_000;

pub enum Submitted {
    New(Rendered),
    /// The job that already has this key and this order.
    Repeat(Rendered),
}

/// Starts a job for the order. `size` is the order's length on the wire.
pub async fn submit(app: &App, me: &Me, order: Order, size: usize) -> Result<Submitted> {
    let request = OrderRequest::new(app, me, order, size).await?;
    retry_races(|| async {
        let older = match request.look_up_key(app).await? {
            KeyUse::Repeat(job) => {
                return view::show(&app.store, job, me).await.map(Submitted::Repeat);
            }
            KeyUse::Replace(job) => Some(job),
            KeyUse::Free => None,
        };
        let mut commit = request.start_job().await?;
        if let Some(older) = older {
            let retirement = retire(app, older, &commit.job.body.id).await?;
            commit.replaces = Some(Box::new(retirement));
        }
        save_and_show(app, me, commit).await.map(Submitted::New)
    })
    .await
}

/// Refuses the order just as `submit` would, and stores nothing.
pub async fn check(app: &App, me: &Me, order: Order, size: usize) -> Result<()> {
    let request = OrderRequest::new(app, me, order, size).await?;
    match request.look_up_key(app).await? {
        KeyUse::Repeat(_) => Ok(()),
        KeyUse::Replace(_) | KeyUse::Free => request.start_job().await.map(drop),
    }
}

/// What an order's key means for the job that has it already.
enum KeyUse {
    /// The order has no key, or no job has it.
    Free,
    /// This job came from the same order.
    Repeat(StoredJob),
    Replace(StoredJob),
}

/// An order in its normal form, with all that is needed to start its job.
#[derive(Clone)]
struct OrderRequest {
    order: Order,
    /// Only an order with a key is hashed.
    hash: Option<String>,
    replace: bool,
    size: usize,
    service: Arc<Service>,
    submitter: Me,
    sandbox: bool,
}

impl OrderRequest {
    async fn new(app: &App, me: &Me, mut order: Order, size: usize) -> Result<Self> {
        let service_name = order.service.get_or_insert_with(|| DEFAULT_SERVICE.into());
        let service = app.services.get(service_name)?.clone();
        move_unknown_fields_to_input(&mut order)?;
        // `replace` is kept out of the hash, so that the order is known for a repeat with or without it.
        let replace = std::mem::take(&mut order.replace);
        if replace && order.key.is_none() {
            let detail = "`replace` needs the `key` of the job to replace";
            return Err(Failure::refused(ProblemCode::BadOrder, detail));
        }
        let mut request = Self {
            order,
            hash: None,
            replace,
            size,
            service,
            submitter: me.clone(),
            sandbox: app.sandbox,
        };
        if request.order.key.is_none() {
            return Ok(request);
        }
        compute(size, move || {
            request.hash = Some(request_hash(&request.order)?);
            Ok(request)
        })
        .await
    }

    async fn look_up_key(&self, app: &App) -> Result<KeyUse> {
        let Some(key) = &self.order.key else {
            return Ok(KeyUse::Free);
        };
        let Some(job) = app.store.job_with_key(&self.submitter.name, key).await? else {
            return Ok(KeyUse::Free);
        };
        if self.repeats(&job.body).await? {
            return Ok(KeyUse::Repeat(job));
        }
        if self.replace {
            return Ok(KeyUse::Replace(job));
        }
        let id = job.body.id;
        let detail = format!("{id} has this key and another order; use a new key, or --replace");
        Err(Failure::refused(ProblemCode::KeyReused, detail))
    }

    /// Whether the job came from this order. A due time of "in two hours" is another one each time
    /// that it is sent, so that may differ.
    async fn repeats(&self, job: &JobBody) -> Result<bool> {
        if self.order.due == job.due {
            return Ok(self.hash == job.order_hash);
        }
        let as_then = Order {
            due: job.due,
            ..self.order.clone()
        };
        let hash = compute(self.size, move || request_hash(&as_then)).await?;
        Ok(job.order_hash == Some(hash))
    }

    async fn start_job(&self) -> Result<Commit> {
        let request = self.clone();
        compute(self.size, move || request.into_commit()).await
    }

    fn into_commit(self) -> Result<Commit> {
        let service = &self.service;
        let id = JobId::random();
        let mut blobs = Blobs::default();
        let order_values = keep_order_values(&self.order, &mut blobs)?;
        let given_title = self.order.title.clone();
        let key = self.order.key.clone();
        let due = self.order.due;

        let change = flow::start(service, &id, self.order, self.sandbox)?;
        let title = given_title
            .or_else(|| title_from_files(change.files.as_deref()?))
            .unwrap_or_else(|| service.name.clone());
        let body = JobBody {
            id,
            service: service.name.clone(),
            service_file: blobs.add(service.text.clone()),
            title: shorten(title),
            key,
            order_hash: self.hash,
            parties: Parties::new(&self.submitter.name),
            embedded: self.submitter.embedded,
            created: Moment::now().timestamp(),
            due,
            order_values,
            state: change.state.clone(),
            record: String::new(),
            files: Vec::new(),
            previous: Vec::new(),
            evidence: Vec::new(),
            reviews: Vec::new(),
            tasks: Vec::new(),
            effect: None,
            blindness: Blindness::default(),
            tallies: Vec::new(),
            cancelled_by: None,
            format_1_task: None,
        };
        change::apply(StoredJob::new(body, blobs), service, change, Cause::Other)
    }
}

fn move_unknown_fields_to_input(order: &mut Order) -> Result<()> {
    for (name, value) in std::mem::take(&mut order.extra) {
        if order.input.contains_key(&name) {
            let detail =
                format!("`{name}` is both a field of the order and in its `input`; give it once");
            return Err(Failure::refused(ProblemCode::BadOrder, detail));
        }
        order.input.insert(name, value);
    }
    Ok(())
}

fn keep_order_values(order: &Order, blobs: &mut Blobs) -> Result<Option<BlobHash>> {
    if order.input.is_empty() && order.metadata.is_empty() {
        return Ok(None);
    }
    let values = OrderValues {
        input: order.input.clone(),
        metadata: order.metadata.clone(),
    };
    Ok(Some(blobs.add(serde_json::to_vec(&values)?)))
}

/// Takes a job's key from it, and stops it unless it has ended.
async fn retire(app: &App, mut job: StoredJob, successor: &JobId) -> Result<Commit> {
    job.body.key = None;
    match job.body.state.job_state {
        JobState::Done | JobState::Stopped => Ok(Commit::new(job)),
        JobState::Working | JobState::Waiting | JobState::Returned => {
            let why = format!("replaced by {successor}");
            change::load_and_advance(app, job, Input::Cancel { why }).await
        }
    }
}

/// Names the first work file, and counts the others. Sources and references are left out.
fn title_from_files(files: &[File]) -> Option<String> {
    let mut work = files
        .iter()
        .zip(file_roles(files))
        .filter(|(_, role)| *role == FileRole::Work);
    let (first, _) = work.next()?;
    match work.count() {
        0 => Some(first.name.clone()),
        more => Some(format!("{} and {more} more", first.name)),
    }
}

fn shorten(mut title: String) -> String {
    if let Some((end, _)) = title.char_indices().nth(LONGEST_TITLE_CHARACTERS) {
        title.replace_range(end.., "…");
    }
    title
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_title_names_work_and_not_its_source() {
        let translation = |name| File {
            source: Some("en.json".into()),
            ..File::new(name, "")
        };
        let files = [
            File::new("en.json", ""),
            translation("de.json"),
            translation("fr.json"),
        ];
        assert_eq!(title_from_files(&files).unwrap(), "de.json and 1 more");
        assert_eq!(title_from_files(&files[..2]).unwrap(), "de.json");
        assert_eq!(title_from_files(&[]), None);
    }

    #[test]
    fn a_title_is_cut_only_when_it_is_too_long() {
        let longest = "語".repeat(1_000);
        assert_eq!(shorten(longest.clone()), longest);
        assert_eq!(shorten(format!("{longest}x")), format!("{longest}…"));
    }

    #[test]
    fn unknown_fields_join_the_input_unless_it_has_them() {
        let mut order: Order =
            serde_json::from_value(json!({"to": "de", "input": {"from": "en"}})).unwrap();
        move_unknown_fields_to_input(&mut order).unwrap();
        assert_eq!(json!(order.input), json!({"from": "en", "to": "de"}));
        order.extra.insert("to".into(), json!("fr"));
        assert!(move_unknown_fields_to_input(&mut order).is_err());
    }
}
