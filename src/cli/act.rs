//! One subcommand for each action of the catalog.

use super::device_options::DeviceOptions;
use super::output::Answer;
use super::terminal::Notes;
use crate::actions::{Action, Handler, Kind, Param, Value, catalog};
use crate::base::Result;
use crate::base::text::printable;
use crate::script::parse_target;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

pub const SUMMARY: &str = "Each step of a script is also a command, with - for _:
  tapline tap \"Sign in\"      tapline fill Email ada@example.com      tapline expect-gone Loading";

const VALUES: &str = "values";

fn is_offered(action: &Action) -> bool {
    // Without a run, there is nowhere to keep a picture and no log from before the command.
    let needs_a_run = ["screenshot", "wait", "expect_no_log", "expect_equal", "expect_that", "http_get", "http_post"]
        .contains(&action.name);
    matches!(action.handler, Handler::Step(_) | Handler::Query(_)) && !needs_a_run
}

fn own_options(action: &Action) -> impl Iterator<Item = &Param> {
    action.options.iter().filter(|option| option.name != "timeout" && option.kind != Kind::Map)
}

pub fn commands() -> impl Iterator<Item = Command> {
    catalog::functions().filter(|action| is_offered(action)).map(|action| {
        let name = action.name.replace('_', "-");
        let form = |form: &&[Param]| {
            form.iter().fold(format!("tapline {name} [OPTIONS]"), |usage, param| {
                format!("{usage} {}", param.name.to_uppercase())
            })
        };
        let usage = action.forms.iter().map(form).collect::<Vec<_>>().join("\n       ");
        let values = Arg::new(VALUES).num_args(0..).allow_negative_numbers(true).hide(true);
        let options =
            own_options(action).map(|option| Arg::new(option.name).long(option.name).help(option.kind.wanted()));
        DeviceOptions::augment_args(Command::new(name))
            .about(action.doc)
            .override_usage(usage)
            .hide(true)
            .arg(values)
            .args(options)
    })
}

/// A shell has only text, so each value is read as the kind that its place wants.
fn read(kind: Kind, text: &str) -> Result<Value> {
    let number = || text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::Float)).ok();
    Ok(match (kind, text.split_once(',')) {
        (Kind::Place, Some((x, y))) if is_coordinate(x) && is_coordinate(y) => {
            Some(Value::List(vec![read(Kind::Coordinate, x)?, read(Kind::Coordinate, y)?]))
        }
        (Kind::Target | Kind::Area | Kind::Place, _) => Some(parse_target(text)?.into()),
        (Kind::Wording, _) if text.starts_with("containing(") || text.starts_with("matching(") => {
            Some(parse_target(text)?.into())
        }
        (Kind::Count(_) | Kind::Number | Kind::Coordinate | Kind::Key, _) => number(),
        (Kind::Bool, _) => text.parse().map(Value::Bool).ok(),
        _ => None,
    }
    .unwrap_or_else(|| text.to_owned().into()))
}

fn is_coordinate(text: &str) -> bool {
    text.trim_end_matches('%').parse::<f64>().is_ok()
}

pub fn perform(action: &Action, matches: &ArgMatches) -> Result<Answer> {
    let device = DeviceOptions::from_arg_matches(matches).unwrap_or_default();
    let words: Vec<&str> = matches.get_many::<String>(VALUES).into_iter().flatten().map(String::as_str).collect();
    let point = words
        .first()
        .copied()
        .and_then(|word| word.split_once(','))
        .filter(|(x, y)| is_coordinate(x) && is_coordinate(y));
    let takes_point = action.forms.iter().any(|form| form.iter().map(|param| param.name).eq(["x", "y"]));
    let words = match point {
        Some((x, y)) if takes_point && words.len() == 1 => vec![x, y],
        _ => words,
    };
    let form = action.forms.iter().find(|form| form.len() == words.len());
    let mut values = words
        .iter()
        .enumerate()
        .map(|(index, word)| read(form.map_or(Kind::Text, |form| form[index].kind), word))
        .collect::<Result<Vec<_>>>()?;
    let given = own_options(action).filter_map(|option| Some((option, matches.get_one::<String>(option.name)?)));
    let mut options = given
        .map(|(option, word)| Ok((option.name.to_owned(), read(option.kind, word)?)))
        .collect::<Result<Vec<_>>>()?;
    let timeout = device.timeout.filter(|_| action.options.iter().any(|option| option.name == "timeout"));
    options.extend(timeout.map(|timeout| ("timeout".to_owned(), format!("{}ms", timeout.as_millis()).into())));
    values.extend((!options.is_empty() && form.is_some()).then_some(Value::Map(options)));
    let args = action.bind(values)?;
    let (station, mut performer) = device.performer(Box::new(Notes), action.name == "expect_log")?;
    let result = station.runtime.block_on(performer.perform(action, &args, None));
    let masker = performer.environment.recorder.masker();
    let value = result.map_err(|failure| masker.apply(failure.error))?;
    let mut json = if matches!(value, Value::Map(_) | Value::Nothing) {
        value.to_json()
    } else {
        serde_json::json!({"value": value.to_json()})
    };
    masker.json(&mut json);
    let text = match (&value, json.get("x").zip(json.get("y"))) {
        (_, Some((x, y))) => format!("{} {x},{y}", action.name),
        (Value::Nothing, _) => String::new(),
        (Value::List(items), _) => items.iter().map(Value::plain).collect::<Vec<_>>().join("\n"),
        (value, _) => value.plain(),
    };
    Ok(Answer { text: printable(&masker.text(&text)).into_owned(), json, exit_code: 0 })
}
