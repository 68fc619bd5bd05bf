//! `phone_verify`: phone-pilot's assertions, each as an expectation of the catalog.

use super::looking::{SELECTOR, selector};
use super::{Spec, Work};
use crate::actions::{Effect, Kind, Value, catalog};
use crate::base::text::{count, offer, shortened};
use crate::base::{Error, Result};
use crate::mcp::Reply;
use crate::mcp::desk::Desk;
use crate::mcp::input::{Field, Input, ignored, optional, required};
use crate::screen::Target;
use crate::script::parse_target;
use serde_json::{Map, Value as Json, json};
use std::time::Instant;

const MOST_ASSERTIONS: usize = 200;

type Values = Vec<(&'static str, Value)>;

struct Assertion {
    name: &'static str,
    keys: &'static [Field],
    action: &'static str,
    values: fn(&mut Input) -> Result<Values>,
}

const ELEMENT: &[Field] = &[optional("text", Kind::Text), optional("selector", Kind::Map)];
const ITS_TEXT: &[Field] = &[required("query", Kind::Text), required("expected", Kind::Text)];
const LOG: &[Field] = &[required("pattern", Kind::Text), optional("regex", Kind::Bool), ignored("lines", Kind::Number)];

const ASSERTIONS: &[Assertion] = &[
    Assertion { name: "element_exists", keys: ELEMENT, action: "expect", values: element },
    Assertion { name: "element_not_exists", keys: ELEMENT, action: "expect_gone", values: element },
    Assertion {
        name: "text_equals",
        keys: ITS_TEXT,
        action: "expect_text",
        values: |input| its_text(input, Target::label),
    },
    Assertion {
        name: "text_contains",
        keys: ITS_TEXT,
        action: "expect_text",
        values: |input| its_text(input, Target::containing),
    },
    Assertion {
        name: "screen_contains_text",
        keys: &[required("text", Kind::Text)],
        action: "expect",
        values: |input| Ok(vec![("target", pattern_or(&input.get::<String>("text")?, Target::containing)?)]),
    },
    Assertion {
        name: "activity_equals",
        keys: &[required("activity", Kind::Text).meaning("name")],
        action: "expect_activity",
        values: as_given,
    },
    Assertion {
        name: "app_foreground",
        keys: &[required("package", Kind::Text).meaning("app")],
        action: "expect_app",
        values: as_given,
    },
    Assertion {
        name: "elapsed_under",
        keys: &[required("elapsed_ms", Kind::Number), optional("max_ms", Kind::Number)],
        action: "expect_that",
        values: |input| {
            let (elapsed, most): (f64, f64) = (input.get("elapsed_ms")?, input.take("max_ms")?.unwrap_or(5000.0));
            Ok(vec![
                ("condition", Value::Bool(elapsed <= most)),
                ("message", format!("{elapsed} ms is within {most} ms").into()),
            ])
        },
    },
    Assertion {
        name: "logcat_contains",
        keys: LOG,
        action: "expect_log",
        values: |input| Ok([log_line(input)?, vec![("reuse", Value::Bool(true))]].concat()),
    },
    Assertion {
        name: "screenshot_match",
        keys: &[required("baseline", Kind::File).meaning("file"), optional("threshold", Kind::Number)],
        action: "expect_screen",
        values: |input| super::aliases::compare_with_file(input, 0.9).and_then(|()| as_given(input)),
    },
    Assertion {
        name: "memory_snapshot",
        keys: &[optional("package", Kind::Text).meaning("app"), optional("name", Kind::Text)],
        action: "memory_snapshot",
        values: as_given,
    },
    Assertion {
        name: "memory_no_growth",
        keys: &[
            ignored("package", Kind::Text),
            required("baseline_name", Kind::Text).meaning("name"),
            optional("threshold_mb", Kind::Number).meaning("mb"),
        ],
        action: "expect_no_memory_growth",
        values: as_given,
    },
    Assertion { name: "logcat_not_contains", keys: LOG, action: "expect_no_log", values: log_line },
];

pub(super) static TOOLS: &[Spec] = &[Spec {
    name: "phone_verify",
    doc: "Checks a list of assertions, waiting for each to hold. Each has a type and its keys: element_exists, element_not_exists (text, or selector with phone_find_element's keys); text_equals, text_contains (query, expected); screen_contains_text (text); activity_equals (activity); app_foreground (package); logcat_contains, logcat_not_contains (pattern, regex); screenshot_match (baseline, threshold); memory_snapshot (package, name); memory_no_growth (baseline_name, threshold_mb); elapsed_under (elapsed_ms, max_ms). A text that starts with re: is a regular expression. Those that hold go into the saved script.",
    fields: &[
        required("assertions", Kind::Objects),
        optional("timeout_s", Kind::Time).meaning("timeout"),
        ignored("evidence_dir", Kind::Text),
        ignored("repo_path", Kind::Text),
        ignored("change_description", Kind::Text),
    ],
    effect: Effect::Looks,
    work: Work::OnDevice(verify),
}];

fn as_given(input: &mut Input) -> Result<Values> {
    Ok(std::mem::take(&mut input.0))
}

fn pattern_or(text: &str, plain: fn(&str) -> Result<Target>) -> Result<Value> {
    text.strip_prefix("re:").map_or_else(|| plain(text), Target::matching).map(Value::Target)
}

fn element(input: &mut Input) -> Result<Values> {
    let target = match (input.take::<String>("text")?, input.take::<Value>("selector")?.map(|map| map.to_json())) {
        (Some(text), None) => pattern_or(&text, parse_target)?,
        (None, Some(Json::Object(keys))) => selector(&Input::read("selector", &SELECTOR, &keys)?)?.into(),
        _ => return Err(Error::usage("Give either text or selector")),
    };
    Ok(vec![("target", target)])
}

fn its_text(input: &mut Input, plain: fn(&str) -> Result<Target>) -> Result<Values> {
    let (query, expected): (String, String) = (input.get("query")?, input.get("expected")?);
    let text = if expected.is_empty() { expected.into() } else { pattern_or(&expected, plain)? };
    Ok(vec![("target", pattern_or(&query, parse_target)?), ("text", text)])
}

fn log_line(input: &mut Input) -> Result<Values> {
    let plain = if input.flag("regex")? { Target::matching } else { Target::label };
    Ok(vec![("text", pattern_or(&input.get::<String>("pattern")?, plain)?)])
}

fn read(mut keys: Map<String, Json>) -> Result<(&'static Assertion, Values)> {
    let name = keys.remove("type").and_then(|name| name.as_str().map(|name| shortened(name, 60))).unwrap_or_default();
    let assertion = ASSERTIONS.iter().find(|assertion| assertion.name == name).ok_or_else(|| {
        let names: Vec<_> = ASSERTIONS.iter().map(|assertion| assertion.name).collect();
        Error::usage(format!("\"{name}\" is not a type of assertion")).hint(offer(&name, &names))
    })?;
    Ok((assertion, (assertion.values)(&mut Input::read(assertion.name, assertion.keys, &keys)?)?))
}

fn verify(desk: &mut Desk, mut input: Input) -> Result<Reply> {
    let (assertions, timeout) = (input.objects("assertions")?, input.time("timeout")?);
    if !(1..=MOST_ASSERTIONS).contains(&assertions.len()) {
        return Err(Error::usage(format!("Give from 1 to {MOST_ASSERTIONS} assertions")));
    }
    let numbered = |(index, keys)| read(keys).map_err(|error| error.within(&format!("In assertion {index}")));
    let assertions = assertions.into_iter().enumerate().map(numbered).collect::<Result<Vec<_>>>()?;
    let (mut results, mut errors) = (Vec::new(), Vec::new());
    for (index, (assertion, mut values)) in assertions.into_iter().enumerate() {
        let waits =
            catalog::function(assertion.action).is_some_and(|it| it.options.iter().any(|it| it.name == "timeout"));
        values.extend(timeout.filter(|_| waits).map(|timeout| ("timeout", timeout.into())));
        let began = Instant::now();
        let outcome = match assertion.action == "expect_no_log" && desk.live()?.recorder().counts().actions == 0 {
            true => {
                Err(Error::unreadable("The log is followed from the first call on, and nothing has been done since"))
            }
            false => desk.perform(assertion.action, values),
        };
        let mut result = json!({"index": index, "type": assertion.name, "passed": outcome.is_ok(), "elapsed_ms": began.elapsed().as_millis()});
        match outcome {
            Err(error) if error.code.is_fatal() => return Err(error),
            Err(error) => {
                result["detail"] = json!(error);
                errors.push(error);
            }
            Ok(_) if desk.never_saw_it() => result["never_seen"] = true.into(),
            Ok(_) => {}
        }
        results.push(result);
    }
    let (total, failed) = (results.len(), errors.len());
    let summary = |first: &Error| {
        Error::new(first.code, format!("{failed} of {} failed. {}", count(total, "assertion"), first.message))
    };
    Ok(Reply::new(json!({
        "ok": failed == 0, "error": errors.first().map(summary),
        "passed": total - failed, "failed": failed, "total": total, "results": results,
    })))
}
