//! The values that pass between a front and an action.

use crate::base::text::quoted;
use crate::screen::Target;
use crate::screen::target::Region;
use std::fmt;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Nothing,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// Also an element, which is a target that has been found.
    Target(Target),
    Region(Region),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    /// Script code. Only the script host can run it.
    Block,
    /// What `check` cannot know before the script runs.
    Unknown,
}

impl Value {
    /// Completes "… but it is".
    pub fn described(&self) -> String {
        match self {
            Self::Nothing => "nothing".to_owned(),
            Self::Bool(_) => self.to_string(),
            Self::Int(_) | Self::Float(_) => format!("the number {self}"),
            Self::Text(_) => format!("the text {self}"),
            Self::Target(_) => format!("the element {self}"),
            Self::Region(_) => "a region".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Map(_) => "a map".to_owned(),
            Self::Block => "a block".to_owned(),
            Self::Unknown => "something else".to_owned(),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// With text as it is, and not in quotes.
    pub fn plain(&self) -> String {
        if let Self::Text(text) = self { text.clone() } else { self.to_string() }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Nothing | Self::Block | Self::Unknown => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Text(_) | Self::Target(_) | Self::Region(_) => self.plain().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }
}

impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Nothing,
            Json::Bool(value) => Self::Bool(value),
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Self::Float(number.as_f64().unwrap_or_default()), Self::Int)
            }
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect()),
        }
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// With its unit, since a large bare number is refused.
impl From<std::time::Duration> for Value {
    fn from(time: std::time::Duration) -> Self {
        Self::Text(match time.subsec_millis() {
            0 => format!("{}s", time.as_secs()),
            _ => format!("{}ms", time.as_millis()),
        })
    }
}

impl From<Target> for Value {
    fn from(target: Target) -> Self {
        Self::Target(target)
    }
}

/// As a script would write it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("()"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::Target(target) => write!(f, "{target}"),
            Self::Region(region) => write!(f, "{region}"),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Map(entries) => write!(
                f,
                "#{{{}}}",
                entries.iter().map(|(key, value)| format!("{key}: {value}")).collect::<Vec<_>>().join(", ")
            ),
            Self::Block | Self::Unknown => f.write_str("…"),
        }
    }
}
