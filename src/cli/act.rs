//! One subcommand for each action of the catalog.

use super::device_options::DeviceOptions;
use super::output::Answer;
use super::terminal::Notes;
use crate::actions::{Value, catalog};
use crate::base::text::printable;
use crate::base::{Code, Error, Result};
use crate::script::words::{self, Call, Reading};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use std::fmt::Write;
use std::time::Instant;

const HELP_WIDTH: usize = 100;

pub fn commands() -> impl Iterator<Item = Command> {
    words::commands().map(|command| {
        let about = command.get_about().cloned().unwrap_or_default();
        DeviceOptions::augment_args(command).about(about)
    })
}

/// The commands by group, a line or two for each.
pub fn summary() -> String {
    let mut text = "One step, as in `tapline tap \"Sign in\"` or `tapline fill Email ada@example.com`:".to_owned();
    for (group, actions) in catalog::GROUPS {
        let hons = match group {
            "Find" => Some("wait"),
            "Apps" => Some("app"),
            _ => None,
        };
        let own = actions.iter().filter(|action| words::is_command(action)).map(|action| action.name.replace('_', "-"));
        let (mut heading, mut used) = (group, HELP_WIDTH);
        for name in hons.map(str::to_owned).into_iter().chain(own) {
            if used + name.len() >= HELP_WIDTH {
                _ = write!(text, "\n  {:<9}", std::mem::take(&mut heading));
                used = 11;
            }
            _ = write!(text, "  {name}");
            used += name.len() + 2;
        }
    }
    text
}

pub fn perform(name: &str, matches: &ArgMatches) -> Result<Answer> {
    let device = DeviceOptions { is_one_step: true, ..DeviceOptions::from_arg_matches(matches).unwrap_or_default() };
    let Call { action, mut args } = words::read(name, matches, Reading { loosely: false, timeout: device.timeout })?;
    if action.name == "screenshot" && args.optional::<String>("file")?.is_none() {
        args = action.bind(vec![serde_json::json!({"file": "screenshot.png"}).into()])?;
    }
    let (station, mut performer) = device.performer(Box::new(Notes), action.name == "expect_log")?;
    let began = Instant::now();
    let result = station.runtime.block_on(performer.perform(action, &args, None));
    let masker = performer.environment.recorder.masker();
    let value = result.map_err(|failure| match masker.apply(failure.error) {
        error @ Error { code: Code::NotFound, .. } if name == "wait" => error.with_code(Code::Timeout),
        error => error,
    })?;
    let mut json = match value {
        Value::Map(_) | Value::Nothing => value.to_json(),
        _ => serde_json::json!({"value": value.to_json()}),
    };
    masker.json(&mut json);
    let text = match (&value, json.get("x").zip(json.get("y"))) {
        (_, Some((x, y))) => format!("{} {x},{y}", if name == "tap" { "click" } else { name }),
        _ if name == "wait" => {
            let target: crate::screen::Target = args.get("target")?;
            let verb = if action.name == "expect" { "found" } else { "gone" };
            format!(
                "{verb} {} ({}ms)",
                target.matcher.words().map_or_else(|| target.to_string(), str::to_owned),
                began.elapsed().as_millis()
            )
        }
        (Value::Nothing, _) => String::new(),
        (Value::List(items), _) => items.iter().map(Value::plain).collect::<Vec<_>>().join("\n"),
        (value, _) => value.plain(),
    };
    let mut exit_code = 0;
    // A shell's `if` goes by the code alone.
    if matches!(value, Value::Bool(false)) {
        let error = Error::new(Code::NotFound, "It is not on the screen");
        (exit_code, json["error"]) = (error.code.exit_code(), serde_json::json!(error));
    }
    Ok(Answer { text: printable(&masker.text(&text)).into_owned(), json, exit_code })
}
