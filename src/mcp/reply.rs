//! What a tool answers.

use crate::base::Error;
use crate::base::mask::Masker;
use serde_json::{Map, Value, json};

pub struct Reply {
    /// `ok` comes first.
    pub fields: Map<String, Value>,
    /// The same in fewer tokens, for a model to read in place of the JSON.
    pub brief: Option<String>,
    /// JPEG files.
    pub pictures: Vec<Vec<u8>>,
}

impl Reply {
    /// `fields` is an object, or null.
    pub fn new(fields: Value) -> Self {
        let mut all = Map::from_iter([("ok".to_owned(), true.into())]);
        if let Value::Object(fields) = fields {
            all.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
        }
        Self { fields: all, brief: None, pictures: Vec::new() }
    }

    pub fn is_ok(&self) -> bool {
        self.fields["ok"] == true
    }

    pub fn error(&self) -> Option<Error> {
        serde_json::from_value(self.fields.get("error")?.clone()).ok()
    }

    pub(super) fn masked(self, masker: &Masker) -> Self {
        let brief = self.brief.map(|brief| masker.text(&brief).into_owned());
        Self { fields: masker.apply(self.fields), brief, ..self }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::new(json!({"ok": false, "error": error}))
    }
}
