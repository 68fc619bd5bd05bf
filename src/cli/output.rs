//! Printing a command's result for people or for programs.

use crate::base::{Error, Result};
use crate::report::console;
use serde_json::{Value, json};
use std::io::Write;

/// What a command has to say.
#[derive(Default)]
pub struct Answer {
    pub text: String,
    /// The fields that `--json` adds.
    pub json: Value,
    pub exit_code: u8,
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { json: json!({"text": anstream::adapter::strip_str(&text).to_string()}), text, exit_code: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

pub fn is_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// GitHub would obey a line that an app had made to look like one of its commands.
fn harmless(text: &str) -> String {
    if !is_github() {
        return text.to_owned();
    }
    let line =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", ": :", 1) } else { line.to_owned() };
    text.replace("##[", "## [").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A closed pipe is the reader's choice, and no reason to stop a run.
pub fn say(text: &str) {
    _ = writeln!(anstream::stdout().lock(), "{}", harmless(text));
}

pub fn warn(text: &str) {
    _ = writeln!(anstream::stderr().lock(), "{}", harmless(text));
}

impl Output {
    /// Progress, which `--json` leaves out.
    pub fn say(self, text: &str) {
        if !self.json {
            say(text);
        }
    }

    pub fn finish(self, command: &str, answer: Result<Answer>) -> u8 {
        let exit_code = answer.as_ref().map_or_else(|error: &Error| error.code.exit_code(), |answer| answer.exit_code);
        match answer {
            Ok(Answer { json: fields, .. }) if self.json => {
                let mut line = json!({"ok": exit_code == 0, "command": command});
                fields.as_object().into_iter().flatten().for_each(|(name, value)| line[name] = value.clone());
                print_json(&line);
            }
            Err(error) if self.json => print_json(&json!({"ok": false, "error": error})),
            Ok(Answer { text, .. }) if text.is_empty() => {}
            Ok(Answer { text, .. }) => say(&text),
            Err(error) => warn(&console::error(&error)),
        }
        exit_code
    }
}

pub fn print_json(line: &Value) {
    _ = writeln!(std::io::stdout().lock(), "{line}");
}
