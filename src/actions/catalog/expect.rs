//! Expectations.

use super::{NAME, TARGET, TIMEOUT, WORDING, done};
use crate::actions::Handler::{Flow, Step};
use crate::actions::args::param;
use crate::actions::{Action, Args, Effect, Kind, Value};
use crate::base::text::quoted;
use crate::base::{Error, Result};
use crate::pilot::{LogPattern, Pilot, States};
use crate::screen::Target;

const ITEMS_SHOWN: usize = 10;

/// `None` for an empty text. A string is a label here, never a selector.
fn wording(value: Value) -> Option<Target> {
    match value {
        Value::Target(target) => Some(target),
        text => Target::label(&text.plain()).ok(),
    }
}

fn some_wording(value: Value) -> Result<Target> {
    wording(value).ok_or_else(|| Error::usage("The text to look for is empty"))
}

pub(super) fn log_pattern(args: &Args) -> Result<LogPattern> {
    LogPattern::new(some_wording(args.get("text")?)?)
}

async fn expect_log(pilot: &mut Pilot, args: &Args) -> Result<Value> {
    let (Value::List(texts), reuse) = (args.get("text")?, args.flag("reuse")?) else {
        return done(pilot.expect_log(&log_pattern(args)?, args.flag("reuse")?).await);
    };
    let patterns = texts.into_iter().map(|text| LogPattern::new(some_wording(text)?)).collect::<Result<Vec<_>>>()?;
    Ok(super::plain(&pilot.expect_log_sequence(&patterns, reuse).await?))
}

async fn expect_no_log(pilot: &mut Pilot, args: &Args) -> Result<Value> {
    // As plain text it would never be there, and so always pass.
    if let Value::Text(text) = args.get("text")?
        && ["|", ".*", ".+"].iter().any(|sign| text.contains(sign))
    {
        let (error, text) = (Error::usage("This text looks like a pattern"), quoted(&text));
        return Err(
            error.hint(format!("Write matching({text}) for a pattern, or containing({text}) for the very text."))
        );
    }
    done(pilot.expect_no_log(&log_pattern(args)?).await)
}

/// Cut between items only, because a secret that is cut in two would not be masked.
fn shown(value: &Value) -> String {
    let more = |length: usize| if length > ITEMS_SHOWN { " …" } else { "" };
    match value {
        Value::List(items) => {
            let first = Value::List(items.iter().take(ITEMS_SHOWN).cloned().collect());
            format!("the list of {}: {first}{}", items.len(), more(items.len()))
        }
        Value::Map(entries) => {
            let first = Value::Map(entries.iter().take(ITEMS_SHOWN).cloned().collect());
            format!("the map {first}{}", more(entries.len()))
        }
        _ => value.described(),
    }
}

/// The way to the first part in which they differ, as in `[2].name`, and that part of each.
fn difference<'a>(a: &'a Value, b: &'a Value) -> Option<(String, &'a Value, &'a Value)> {
    let within = |step: String, a, b| difference(a, b).map(|(way, a, b)| (format!("{step}{way}"), a, b));
    let are_equal = match (a, b) {
        (Value::Int(a), Value::Int(b)) => a == b,
        (Value::List(a), Value::List(b)) if a.len() == b.len() => {
            return a.iter().zip(b).enumerate().find_map(|(index, (a, b))| within(format!("[{index}]"), a, b));
        }
        (Value::Map(a), Value::Map(b)) if a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0) => {
            return a.iter().zip(b).find_map(|((key, a), (_, b))| within(format!(".{key}"), a, b));
        }
        // 0.1 + 0.2 is 0.3 to anyone who adds up prices.
        _ => a.as_number().zip(b.as_number()).map_or_else(
            || a.to_string() == b.to_string(),
            |(a, b)| (a - b).abs() <= 1e-12 * a.abs().max(b.abs()).max(1.0),
        ),
    };
    (!are_equal).then(|| (String::new(), a, b))
}

fn expect_equal(actual: &Value, expected: &Value) -> Result<()> {
    let is_element = |value: &Value| matches!(value, Value::Target(_));
    if is_element(actual) || is_element(expected) {
        return Err(Error::usage("An element cannot be compared")
            .hint("Add .text or .number to it, or use expect_text, which also waits."));
    }
    let Some((way, actual, expected)) = difference(actual, expected) else { return Ok(()) };
    let place = if way.is_empty() { way } else { format!(" at {way}") };
    let is_mixed =
        matches!((actual, expected), (Value::Text(_), other) | (other, Value::Text(_)) if other.as_number().is_some());
    Err(Error::failed(format!("Expected {}{place}, but got {}", shown(expected), shown(actual))).hints(
        is_mixed.then(|| "To take the number out of a text, use .number on the element, or number(text).".to_owned()),
    ))
}

pub static ACTIONS: &[Action] = &[
    Action {
        name: "expect",
        doc: "Waits until something matches, in the given state if there is one.",
        example: r#"expect("Home", #{selected: true});"#,
        forms: &[&[TARGET]],
        options: &[param("enabled", Kind::Bool), param("checked", Kind::Bool), param("selected", Kind::Bool), TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move {
                let states = States {
                    enabled: args.optional("enabled")?,
                    checked: args.optional("checked")?,
                    selected: args.optional("selected")?,
                };
                done(pilot.expect(&args.get("target")?, states).await)
            })
        }),
    },
    Action {
        name: "expect_gone",
        doc: "Waits until nothing matches on a screen that could be read whole.",
        example: r#"expect_gone("Sign in");"#,
        forms: &[&[TARGET]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| Box::pin(async move { done(pilot.expect_gone(&args.get("target")?).await) })),
    },
    Action {
        name: "expect_text",
        doc: "Waits until an element or a field says this.",
        example: r#"expect_text(id("title"), "Welcome, Ada");"#,
        forms: &[&[TARGET, WORDING]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(
                async move { done(pilot.expect_text(&args.get("target")?, wording(args.get("text")?).as_ref()).await) },
            )
        }),
    },
    Action {
        name: "expect_count",
        doc: "Waits until exactly this many matches are showing.",
        example: "tap(\"Kitchen\");\nexpect_count(\"Add\", 2);",
        forms: &[&[TARGET, param("count", Kind::Count(0))]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move { done(pilot.expect_count(&args.get("target")?, args.get("count")?).await) })
        }),
    },
    Action {
        name: "expect_equal",
        doc: "Fails unless two values are equal. It does not wait.",
        example: r#"expect_equal(id("price").near("Notebook").number, 9.99);"#,
        forms: &[&[param("actual", Kind::Any), param("expected", Kind::Any)]],
        options: &[],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move {
                pilot.refuse_hidden_answer()?;
                done(expect_equal(&args.get("actual")?, &args.get("expected")?))
            })
        }),
    },
    Action {
        name: "expect_that",
        doc: "Fails unless a condition is true. The message says what should be so.",
        example: r#"expect_that(find_all("Add").len() > 3, "the shop has products");"#,
        forms: &[&[param("condition", Kind::Bool)], &[param("condition", Kind::Bool), param("message", Kind::Text)]],
        options: &[],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move {
                pilot.refuse_hidden_answer()?;
                let message = args
                    .optional::<String>("message")?
                    .map_or("The condition is false".to_owned(), |message| format!("Not true: {message}"));
                if args.get("condition")? { Ok(Value::Nothing) } else { Err(Error::failed(message)) }
            })
        }),
    },
    Action {
        name: "expect_app",
        doc: "Waits until this app is in front.",
        example: r#"expect_app("com.example.shop");"#,
        forms: &[&[param("app", Kind::Text)], &[]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, environment, args| {
            Box::pin(async move { done(pilot.expect_app(&environment.app(args.optional("app")?)?).await) })
        }),
    },
    Action {
        name: "expect_activity",
        doc: "Waits until this Android activity is in front. Its package may be left out.",
        example: r#"expect_activity("HomeActivity");"#,
        forms: &[&[NAME]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move { done(pilot.expect_activity(&args.get::<String>("name")?).await) })
        }),
    },
    Action {
        name: "expect_toast",
        doc: "Waits for a toast that says this, shown since the last touch. Needs the helper.",
        example: "tap(\"Add\".right_of(\"Notebook\"));\nexpect_toast(\"Added to your cart\");",
        forms: &[&[WORDING]],
        options: &[TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| {
            Box::pin(async move { done(pilot.expect_toast(&some_wording(args.get("text")?)?).await) })
        }),
    },
    Action {
        name: "expect_log",
        doc: "Waits for a line of the device's log, written during this run, that has this text in it, and gives the newest. With a list it waits for a line for each, in that order, and gives them all. Asking again needs further lines, unless `reuse` is true.",
        example: r#"expect_log(["Starting version", "Signed in as"]);"#,
        forms: &[&[param("text", Kind::Wordings)]],
        options: &[param("reuse", Kind::Bool), TIMEOUT],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| Box::pin(expect_log(pilot, args))),
    },
    Action {
        name: "expect_no_log",
        doc: "Fails if this run's log so far has such a line, or cannot be read. In a pattern, `^` is also the start of a line's message.",
        example: r#"expect_no_log(matching("Exception|refused"));"#,
        forms: &[&[WORDING]],
        options: &[],
        effect: Effect::Looks,
        handler: Step(|pilot, _, args| Box::pin(expect_no_log(pilot, args))),
    },
    Action {
        name: "expect_within",
        doc: "Fails if a block takes longer than this.",
        example: r#"expect_within(5, || { tap("Cart"); expect("Your cart"); });"#,
        forms: &[&[param("time", Kind::Time), param("block", Kind::Block)]],
        options: &[],
        effect: Effect::Looks,
        handler: Flow,
    },
];
