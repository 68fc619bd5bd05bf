//! Between Rhai's values and the catalog's.

use crate::actions::Value;
use crate::base::{Error, Result};
use crate::screen::Target;
use crate::screen::target::Region;
use rhai::{Array, Dynamic, FnPtr, Map};

const DEEPEST_VALUE: usize = 64;

/// A target, found or not, as a script holds it.
#[derive(Clone)]
pub struct Element(pub Target);

pub fn to_value(value: &Dynamic) -> Result<Value> {
    nested_value(value, 0)
}

fn nested_value(value: &Dynamic, depth: usize) -> Result<Value> {
    if depth > DEEPEST_VALUE {
        return Err(Error::usage(format!("A value is nested more than {DEEPEST_VALUE} levels deep")));
    }
    let inner = |value: &Dynamic| nested_value(value, depth + 1);
    Ok(if let Some(Element(target)) = value.read_lock::<Element>().as_deref() {
        Value::Target(target.clone())
    } else if let Some(region) = value.read_lock::<Region>() {
        Value::Region(*region)
    } else if let Some(items) = value.read_lock::<Array>() {
        Value::List(items.iter().map(inner).collect::<Result<_>>()?)
    } else if let Some(entries) = value.read_lock::<Map>() {
        Value::Map(entries.iter().map(|(key, value)| Ok((key.to_string(), inner(value)?))).collect::<Result<_>>()?)
    } else if let Some(failure) = value.read_lock::<crate::base::events::Failure>() {
        Value::Text(failure.error.message.clone())
    } else if value.is_string() || value.is_char() {
        Value::Text(value.flatten_clone().to_string())
    } else if value.is::<FnPtr>() {
        Value::Block
    } else {
        let simple = value
            .as_bool()
            .map(Value::Bool)
            .or_else(|_| value.as_int().map(Value::Int))
            .or_else(|_| value.as_float().map(Value::Float));
        simple.unwrap_or_default()
    })
}

pub fn from_value(value: Value) -> Dynamic {
    match value {
        Value::Nothing | Value::Block | Value::Unknown => Dynamic::UNIT,
        Value::Bool(value) => value.into(),
        Value::Int(number) => number.into(),
        Value::Float(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::Target(target) => Dynamic::from(Element(target)),
        Value::Region(region) => Dynamic::from(region),
        Value::List(items) => items.into_iter().map(from_value).collect::<Array>().into(),
        Value::Map(entries) => {
            entries.into_iter().map(|(key, value)| (key.into(), from_value(value))).collect::<Map>().into()
        }
    }
}
