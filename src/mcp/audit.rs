//! The audit log: one JSON line for each call, with nothing that was typed in it.

use super::Reply;
use super::tools::{self, Tool};
use crate::actions::Kind;
use crate::base::mask::{MASK, Masker};
use crate::base::text::shortened;
use crate::base::{Error, Result};
use serde_json::{Map, Value, json};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

pub const FILE: &str = "mcp_audit.jsonl";
const LONGEST_VALUE: usize = 300;
const MOST_VALUES: usize = 200;

/// A call that has been received. It is not carried out unless its line can be written.
pub struct Entry {
    log: File,
    line: Value,
    began: Instant,
}

impl Entry {
    pub fn open(reports: &Path, tool: &str, arguments: &Map<String, Value>) -> Result<Self> {
        crate::session::prepare_reports(reports)?;
        let path = reports.join(FILE);
        let log =
            File::options().create(true).append(true).open(&path).map_err(|cause| Error::io("write", &path, cause))?;
        let line = json!({"format": 1, "time": chrono::Local::now().to_rfc3339(), "call": discreet(tool, arguments)});
        Ok(Self { log, line, began: Instant::now() })
    }

    pub fn close(mut self, device: Option<&str>, reply: &Reply, masker: &Masker) {
        self.line["device"] = device.into();
        // Only the code: a message may quote what was typed.
        self.line["result"] = reply.fields.get("error").map_or(json!("OK"), |error| error["code"].clone());
        self.line["ms"] = json!(self.began.elapsed().as_millis());
        masker.json(&mut self.line["call"]);
        _ = self.log.write_all(format!("{}\n", self.line).as_bytes());
    }
}

/// A value is shown only where its parameter is known to take nothing that is typed.
fn discreet(name: &str, arguments: &Map<String, Value>) -> Value {
    let tool: Option<&Tool> = tools::named(name).ok();
    let shown = |(key, value): (&String, &Value)| {
        let kind = tool.and_then(|tool| tool.fields.iter().find(|field| field.name == key)).map(|field| field.kind);
        let value = match (kind, value) {
            (Some(Kind::Objects), Value::Array(steps)) if key == "steps" => {
                let step = |step: &Value| {
                    discreet(step["tool"].as_str().unwrap_or_default(), step["args"].as_object().unwrap_or(&Map::new()))
                };
                steps.iter().take(MOST_VALUES).map(step).collect()
            }
            (None | Some(Kind::Typed | Kind::Any | Kind::Map | Kind::Objects), _)
            | (_, Value::Array(_) | Value::Object(_)) => MASK.into(),
            (_, Value::String(text)) => shortened(text, LONGEST_VALUE).into(),
            _ => value.clone(),
        };
        (shortened(key, LONGEST_VALUE), value)
    };
    json!({"tool": shortened(name, LONGEST_VALUE), "args": arguments.iter().take(MOST_VALUES).map(shown).collect::<Map<_, _>>()})
}
