//! Carrying failures through Rhai, and saying Rhai's own errors in a tester's words.

use super::Library;
use super::convert::to_value;
use super::language::{DEEPEST_CALL, LONGEST_TEXT, MOST_ITEMS};
use crate::base::events::Failure;
use crate::base::{Code, Error};
use rhai::{Dynamic, EvalAltResult, Position};
use std::cell::RefCell;

pub type Outcome<T = Dynamic> = Result<T, Box<EvalAltResult>>;

thread_local! {
    /// The failure that nothing may catch, while it is on its way up. One script runs on a thread at a time.
    static FATAL: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// Rhai records the calls on the way only for errors that `try` can catch. So every failure travels as one of
/// those, and if a fatal one is caught, [`take_fatal`] ends the script at its very next operation.
pub fn raise(failure: Failure) -> Box<EvalAltResult> {
    if failure.error.code.is_fatal() {
        FATAL.set(Some(failure.clone()));
    }
    EvalAltResult::ErrorRuntime(Dynamic::from(failure), Position::NONE).into()
}

pub fn take_fatal() -> Option<Failure> {
    FATAL.take()
}

/// `file` is the script whose code was running at the outermost level.
pub fn to_failure(error: &EvalAltResult, library: &Library, file: Option<&str>) -> Failure {
    let here = library.location(file, error.position());
    let (mut failure, is_call) = match error {
        EvalAltResult::ErrorInFunctionCall(_, inner_file, inner, _) => {
            (to_failure(inner, library, Some(inner_file.as_str()).filter(|file| !file.is_empty()).or(file)), true)
        }
        EvalAltResult::ErrorInModule(inner_file, inner, _) => (to_failure(inner, library, Some(inner_file)), true),
        EvalAltResult::ErrorRuntime(carried, _) | EvalAltResult::ErrorTerminated(carried, _)
            if carried.is::<Failure>() =>
        {
            (carried.clone_cast::<Failure>(), false)
        }
        other => (reword(other).into(), false),
    };
    let is_same_line = failure
        .trace
        .last()
        .zip(here.as_ref())
        .is_some_and(|(last, here)| (&last.file, last.line) == (&here.file, here.line));
    if (is_call || failure.trace.is_empty()) && !is_same_line {
        failure.trace.extend(here);
    }
    // The line to look at is the tester's own, and not one inside a standard module.
    if failure.trace.iter().any(|location| !location.file.starts_with("std/")) {
        failure.trace.retain(|location| !location.file.starts_with("std/"));
    }
    failure
}

fn kind_of(rhai_type: &str) -> String {
    let name = rhai_type.trim().rsplit([':', '|', ' ']).next().unwrap_or_default();
    match name {
        "i64" | "int" => "a whole number",
        "f64" | "float" => "a number",
        "string" | "String" | "ImmutableString" | "char" | "&str" => "text",
        "bool" => "true or false",
        "array" => "a list",
        "map" => "a map",
        "()" => "nothing",
        "Fn" => "a block",
        "element" | "Element" => "an element",
        "error" | "Failure" => "an error",
        _ => return format!("a {name}"),
    }
    .to_owned()
}

fn reword(error: &EvalAltResult) -> Error {
    use EvalAltResult as Rhai;
    let limit = |what: String, hint: &str| Error::new(Code::Limit, what).hint(hint);
    match error {
        Rhai::ErrorRuntime(thrown, _) => match to_value(thrown).unwrap_or_default() {
            crate::actions::Value::Nothing => Error::failed("The script stopped itself with throw"),
            thrown => Error::failed(thrown.plain()),
        },
        Rhai::ErrorFunctionNotFound(signature, _) => unusable_call(signature),
        Rhai::ErrorVariableNotFound(name, _) if name.contains("::") => {
            Error::usage(format!("{name} has no value here"))
                .hint("In the file that it is imported from, declare it with export const.")
        }
        Rhai::ErrorVariableNotFound(name, _) => Error::usage(format!("{name} has no value here")).hint(
            "A function sees only its own values and the constants at the top. Pass it in, or declare it with const.",
        ),
        Rhai::ErrorMismatchDataType(wanted, given, _) | Rhai::ErrorMismatchOutputType(wanted, given, _) => {
            let hint = (wanted == "bool" && kind_of(given) == "an element")
                .then(|| "To ask whether something is there, use exists(…).".to_owned());
            Error::usage(format!("This must be {}, but it is {}", kind_of(wanted), kind_of(given))).hints(hint)
        }
        Rhai::ErrorArrayBounds(length, index, _) | Rhai::ErrorStringBounds(length, index, _) => {
            Error::failed(format!("There is no item [{index}], because there are only {length}"))
                .hint("The first item is [0].")
        }
        Rhai::ErrorIndexingType(given, _) => Error::usage(format!(
            "[…] works on a list, a map or text, but this is {}",
            kind_of(given.split(" [").next().unwrap_or_default())
        )),
        Rhai::ErrorPropertyNotFound(name, _) => {
            Error::usage(format!("There is nothing called {name} in this row or map"))
        }
        Rhai::ErrorDotExpr(said, _) => {
            let quoted: Vec<_> = said.split('\'').skip(1).step_by(2).collect();
            match quoted.as_slice() {
                ["length" | "size" | "count", ..] => Error::usage("The length of a text or a list is .len()"),
                [name, owner, ..] if said.starts_with("Unknown") => {
                    Error::usage(format!("There is no .{name} on {}", kind_of(owner))).hints(
                        (kind_of(owner) == "text").then(|| format!("For an element, write find_text(…).{name}.")),
                    )
                }
                _ => Error::usage("What stands after the dot cannot be changed"),
            }
        }
        Rhai::ErrorFor(_) => Error::usage("for needs a list or a range to go through")
            .hint("Write for item in list { … }, or for n in 0..5 { … }."),
        Rhai::ErrorAssignmentToConstant(name, _) => {
            Error::usage(format!("{name} is a constant, and cannot be changed")).hint("Declare it with let.")
        }
        Rhai::ErrorNonPureMethodCallOnConstant(name, _) => {
            Error::usage(format!("{name} would change a constant")).hint("Declare it with let.")
        }
        Rhai::ErrorArithmetic(said, _) => Error::failed(format!("This cannot be worked out: {}", said.to_lowercase())),
        Rhai::ErrorModuleNotFound(name, _) => Error::usage(format!("Nothing is imported as {name} here"))
            .hint(format!("Put import \"lib/…\" as {name}; at the top of the file.")),
        Rhai::ErrorStackOverflow(_) => limit(
            format!("Calls are nested past the limit of {DEEPEST_CALL} levels"),
            "Look for a function that calls itself for ever.",
        ),
        Rhai::ErrorDataTooLarge(..) => limit(
            format!("A value has grown past the limit of {} MB of text or {MOST_ITEMS} items", LONGEST_TEXT >> 20),
            "Look for a loop that keeps adding to it.",
        ),
        Rhai::ErrorDataRace(name, _) => {
            Error::usage(format!("A block cannot use {name} while {name} is being changed"))
        }
        other => {
            let said = other.to_string();
            Error::usage(said.rsplit_once(" (line ").map_or(said.as_str(), |(message, _)| message))
        }
    }
}

/// `signature` is like `+ (i64, map)`.
fn unusable_call(signature: &str) -> Error {
    let (name, types) = signature.split_once(" (").unwrap_or((signature, ")"));
    let kinds: Vec<_> =
        types.strip_suffix(')').unwrap_or(types).split(", ").filter(|name| !name.is_empty()).map(kind_of).collect();
    if name.starts_with("anon$") {
        return Error::usage("This block is given another number of values than it names between | and |");
    }
    let given = if kinds.is_empty() { "no values".to_owned() } else { kinds.join(" and ") };
    let is_sum_with_text =
        !name.starts_with(char::is_alphabetic) && kinds.iter().any(|kind| kind == "text" || kind == "an element");
    Error::usage(format!("{name} does not work with {given}"))
        .hints(is_sum_with_text.then(|| "For its number, use .number on an element, or number(text).".to_owned()))
}
