//! A mock of the chat API on loopback.

use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use serde_json::{Value, json};
use std::process::Command;
use std::sync::{Arc, Mutex};

pub const KEY: &str = "sk-key-of-the-tests";

pub enum Reply {
    Says(String),
    Refuses(u16, Value),
    Silence,
}

impl From<Value> for Reply {
    fn from(answer: Value) -> Self {
        Self::Says(answer.to_string())
    }
}

pub struct Chat {
    address: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _server: tokio::runtime::Runtime,
}

impl Chat {
    /// `answer` gets the question's text, and how many requests came before it.
    pub fn start(answer: impl Fn(&str, usize) -> Reply + Send + Sync + 'static) -> Self {
        let server = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = server.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (requests, answer) = (Arc::<Mutex<Vec<Value>>>::default(), Arc::new(answer));
        let (address, seen) = (format!("http://{}/v1", listener.local_addr().unwrap()), requests.clone());
        let complete = async move |headers: HeaderMap, body: String| {
            assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
            let request: Value = serde_json::from_str(&body).unwrap();
            let content = &request["messages"][1]["content"];
            let reply = answer(content.as_str().or(content[0]["text"].as_str()).unwrap(), seen.lock().unwrap().len());
            seen.lock().unwrap().push(request);
            let (status, body) = match reply {
                Reply::Says(text) => {
                    (200, json!({"choices": [{"message": {"content": text}}], "usage": {"total_tokens": 1000}}))
                }
                Reply::Refuses(status, error) => (status, json!({"error": error})),
                Reply::Silence => std::future::pending().await,
            };
            (StatusCode::from_u16(status).unwrap(), [("retry-after-ms", "10")], body.to_string()).into_response()
        };
        let routes = axum::Router::new().route("/v1/chat/completions", axum::routing::post(complete));
        server.spawn(axum::serve(listener, routes).into_future());
        Self { address, requests, _server: server }
    }

    pub fn serving(&self, mut command: Command) -> Command {
        command.envs([("OPENAI_BASE_URL", &*self.address), ("OPENAI_MODEL", "mock"), ("OPENAI_API_KEY", KEY)]);
        command
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

/// The number of the last element in a question that has this label.
pub fn number_of(question: &str, label: &str) -> u32 {
    let line = question
        .lines()
        .rfind(|line| line.contains(&format!("\"{label}\"")))
        .unwrap_or_else(|| panic!("no {label} in {question}"));
    line.split(|c: char| !c.is_ascii_digit()).find_map(|number| number.parse().ok()).unwrap()
}
