//! A model server on loopback that records its requests. Left alone, it faults any text that has the word FAULT.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use serde_json::{Map, Value, json};

use crate::support::block_on;

#[derive(Clone, Debug)]
pub struct Request {
    /// With its query.
    pub path: String,
    pub authorization: Option<String>,
    pub body: Value,
    /// How many came before it.
    pub number: usize,
}

pub enum Reply {
    Json(Value),
    Refusal(u16, Value),
    /// No answer ever comes.
    Silence,
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    pub most_at_once: Arc<AtomicUsize>,
}

impl Mock {
    pub fn honest() -> Self {
        Self::start(|request| Reply::Json(request.answer()))
    }

    /// Honest replies, changed by `tamper`.
    pub fn tampering(tamper: impl Fn(&Request, &mut Value) + Send + Sync + 'static) -> Self {
        Self::start(move |request| {
            let mut answer = request.answer();
            tamper(request, &mut answer);
            Reply::Json(answer)
        })
    }

    pub fn start(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let (requests, most_at_once) = (
            Arc::new(Mutex::new(Vec::new())),
            Arc::new(AtomicUsize::new(0)),
        );
        let shared = Arc::new((
            requests.clone(),
            most_at_once.clone(),
            AtomicUsize::new(0),
            reply,
        ));
        let handle = move |uri: Uri, headers: HeaderMap, body: String| async move {
            let (requests, most, at_once, reply) = &*shared;
            most.fetch_max(at_once.fetch_add(1, SeqCst) + 1, SeqCst);
            let request = {
                let mut requests = requests.lock().unwrap();
                let authorization = headers
                    .get("authorization")
                    .map(|value| value.to_str().unwrap().to_owned());
                let body = serde_json::from_str(&body).unwrap();
                let request = Request {
                    path: uri.to_string(),
                    authorization,
                    body,
                    number: requests.len(),
                };
                requests.push(request.clone());
                request
            };
            // Long enough for calls that are not held back to overlap.
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            let reply = reply(&request);
            at_once.fetch_sub(1, SeqCst);
            match reply {
                Reply::Json(body) => axum::Json(body).into_response(),
                Reply::Refusal(status, body) => (
                    StatusCode::from_u16(status).unwrap(),
                    [("retry-after-ms", "1"), ("retry-after", "600")],
                    axum::Json(body),
                )
                    .into_response(),
                Reply::Silence => std::future::pending().await,
            }
        };
        let address = block_on(async {
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let address = listener.local_addr().unwrap();
            tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handle)).into_future());
            address
        });
        Self {
            url: format!("http://{address}"),
            requests,
            most_at_once,
        }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// The table that makes it the model `m`. `api` is `jev` or `openai`.
    pub fn table(&self, api: &str) -> String {
        format!("[models.m]\napi = '{api}'\nurl = '{}'\n", self.url)
    }
}

impl Request {
    pub fn is_jev(&self) -> bool {
        self.path.ends_with("/v1/systemone")
    }

    pub fn state(&self) -> Value {
        match self.is_jev() {
            true => self.body["state"].clone(),
            false => {
                serde_json::from_str(self.body["messages"][1]["content"].as_str().unwrap()).unwrap()
            }
        }
    }

    /// For a chat model, the name of the reply's schema; empty for free text.
    pub fn asks_for(&self) -> &str {
        self.body["response_format"]["json_schema"]["name"]
            .as_str()
            .unwrap_or_default()
    }

    pub fn menu(&self) -> Vec<String> {
        let jev = self.body["questions"]["where"]["criteria"]
            .as_object()
            .map(|options| options.keys().cloned().collect());
        let chat =
            &self.body["response_format"]["json_schema"]["schema"]["properties"]["segment"]["enum"];
        jev.or_else(|| serde_json::from_value(chat.clone()).ok())
            .unwrap_or_default()
    }

    pub fn has(&self, words: &str) -> bool {
        self.body.to_string().contains(words)
    }

    pub fn answer(&self) -> Value {
        let state = self.state();
        let segments = state["segments"].as_object().cloned().unwrap_or_default();
        let faulty: Vec<_> = segments
            .iter()
            .filter(|(_, text)| text.to_string().contains("FAULT"))
            .map(|(label, _)| label.as_str())
            .collect();
        let sure = if [&state["segments"], &state["work"]]
            .iter()
            .any(|part| part.to_string().contains("FAULT"))
        {
            0.9
        } else {
            0.1
        };
        let pick = faulty.first().copied().unwrap_or("none");
        if self.is_jev() {
            let odds = |label: String| {
                (
                    label.clone(),
                    json!(if label == pick {
                        0.7
                    } else if faulty.contains(&&*label) {
                        0.2
                    } else {
                        0.0
                    }),
                )
            };
            let mut answers = json!({
                "present": {"type": "noul", "noul": sure},
                "where": {"type": "choice", "choice": pick, "confidence": 0.6, "probabilities": self.menu().into_iter().map(odds).collect::<Map<_, _>>()},
                "harm": {"type": "score", "score": 1.7, "confidence": 0.5, "legend": {"0": "low", "1": "medium", "2": "high"}, "probabilities": {"0": 0.1, "1": 0.1, "2": 0.8}},
            });
            answers
                .as_object_mut()
                .unwrap()
                .retain(|name, _| self.body["questions"].get(name).is_some());
            return json!({"model": "jev-1.14.7", "usage": {"input_tokens": 1000, "output_tokens": 10}, "answers": answers});
        }
        let translated = |(label, item): (&String, &Value)| {
            (
                label.clone(),
                json!(format!(
                    "DE {}",
                    item["source"].as_str().unwrap_or_default()
                )),
            )
        };
        let mut reply = chat(match self.asks_for() {
            "check" => json!({"probability": sure}).to_string(),
            "menu" => {
                json!({"segment": pick, "severity": "high", "says": "The reviewer's own words.", "suggest": "Mended."})
                    .to_string()
            }
            "strings" => Value::Object(segments.iter().map(translated).collect()).to_string(),
            _ if state.get("findings").is_some() => "A mended draft.".into(),
            _ => "```markdown\nA draft with a FAULT.\n```".into(),
        });
        // A count that stays the same as prompts grow is the sign that they were cut.
        let tokens = self.body["messages"].to_string().len() / 4;
        reply["usage"]["prompt_tokens"] = tokens.max(1000).into();
        reply
    }
}

pub fn chat(content: String) -> Value {
    let choice =
        json!({"finish_reason": "stop", "message": {"role": "assistant", "content": content}});
    json!({"model": "chat-1", "usage": {"prompt_tokens": 1000, "completion_tokens": 10}, "choices": [choice]})
}
