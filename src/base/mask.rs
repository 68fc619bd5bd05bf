//! The secrets of a run, and hiding them in text.

use super::lock;
use super::secret_names::SHORTEST_TELLING_PART;
use super::text::quoted;
use aho_corasick::{AhoCorasick, AhoCorasickKind, BuildError};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

pub const MASK: &str = "••••••";

/// JSON keys whose values are tapline's own words. A password such as `pass` must not damage `passed`.
const STRUCTURAL_KEYS: [&str; 11] =
    ["expected", "changes", "event", "status", "code", "kind", "flags", "action", "started", "file", "path"];

const URL_RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Clones share their secrets.
#[derive(Clone, Default)]
pub struct Masker(Arc<Mutex<Secrets>>);

#[derive(Default)]
struct Secrets {
    spellings: BTreeSet<String>,
    finder: Option<AhoCorasick>,
    /// Each secret in the order in which it became known, with the name that `secret` knows it by.
    values: Vec<(String, Option<String>)>,
}

impl Masker {
    pub fn add(&self, secret: &str) {
        self.add_all([secret]);
    }

    /// Far quicker than adding each.
    pub fn add_all<'a>(&self, all: impl IntoIterator<Item = &'a str>) {
        // In what is already written, an earlier secret inside this one is masked, and the rest of it shows.
        let remains =
            |secret| Some(self.text(secret)).filter(|rest| rest.replace(MASK, "").len() >= SHORTEST_TELLING_PART);
        let all: Vec<_> = all.into_iter().map(|secret| (secret, remains(secret))).collect();
        let mut secrets = lock(&self.0);
        let at_first = secrets.spellings.len();
        for (secret, remains) in all {
            let known = secrets.spellings.len();
            secrets.spellings.extend(spellings(secret).chain(remains.iter().flat_map(|rest| spellings(rest))));
            if secrets.spellings.len() > known {
                secrets.values.push((secret.to_owned(), None));
            }
        }
        if secrets.spellings.len() > at_first {
            secrets.finder = finder(&secrets.spellings).ok();
        }
    }

    /// Adds a secret that `secret(name)` gives.
    pub fn name(&self, secret: &str, name: &str) {
        self.add(secret);
        let mut secrets = lock(&self.0);
        secrets.values.iter_mut().filter(|(value, _)| value == secret).for_each(|(_, it)| *it = Some(name.to_owned()));
    }

    /// A script with `secret(…)` in place of each secret that it spells out, and the names that were made up.
    pub fn script(&self, text: &str) -> (String, Vec<String>) {
        let (mut script, mut made_up) = (text.to_owned(), Vec::new());
        let values = lock(&self.0).values.clone();
        for (literal, name) in values.into_iter().map(|(value, name)| (quoted(&value), name)) {
            if script.contains(&literal) {
                let name = name.unwrap_or_else(|| {
                    let number = if made_up.is_empty() { String::new() } else { format!("_{}", made_up.len() + 1) };
                    made_up.push(format!("PASSWORD{number}"));
                    format!("PASSWORD{number}")
                });
                script = script.replace(&literal, &format!("secret({})", quoted(&name)));
            }
        }
        (self.text(&script).into_owned(), made_up)
    }

    /// The bytes of each secret, in every spelling, and as Java keeps it.
    pub fn encodings(&self) -> Vec<Vec<u8>> {
        let encodings = |(secret, _): &(String, _)| {
            let wide = |bytes: fn(u16) -> [u8; 2]| secret.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
            [wide(u16::to_be_bytes), wide(u16::to_le_bytes)]
        };
        let secrets = lock(&self.0);
        let spellings = secrets.spellings.iter().map(|spelling| spelling.clone().into_bytes());
        secrets.values.iter().flat_map(encodings).chain(spellings).collect()
    }

    /// Whether all of `text` is one secret.
    pub fn knows(&self, text: &str) -> bool {
        lock(&self.0).spellings.contains(text)
    }

    /// Grows with every new secret.
    pub fn len(&self) -> usize {
        lock(&self.0).spellings.len()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).spellings.is_empty()
    }

    pub fn finds(&self, text: &str) -> bool {
        self.finder().is_some_and(|finder| finder.is_match(text))
    }

    fn finder(&self) -> Option<AhoCorasick> {
        lock(&self.0).finder.clone()
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(finder) = self.finder() else { return Cow::Borrowed(text) };
        // Overlapping secrets are joined, or the tail of the second would show.
        let mut spans: Vec<_> = finder.find_overlapping_iter(text).map(|found| found.range()).collect();
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        spans.sort_by_key(|span| span.start);
        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for span in spans {
            if span.start >= done {
                masked.push_str(&text[done..span.start]);
                masked.push_str(MASK);
            }
            done = done.max(span.end);
        }
        Cow::Owned(masked + &text[done..])
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = self.text(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(key, _)| !STRUCTURAL_KEYS.contains(&key.as_str()))
                .for_each(|(_, field)| self.json(field)),
            _ => {}
        }
    }

    /// A copy of `value` with every text in it masked.
    pub fn apply<T: serde::Serialize + serde::de::DeserializeOwned>(&self, value: T) -> T {
        if self.is_empty() {
            return value;
        }
        let mut json = serde_json::to_value(value).expect("tapline's own types are valid JSON");
        self.json(&mut json);
        serde_json::from_value(json).expect("masking leaves the structure alone")
    }
}

/// The usual kind of automaton takes minutes to build for one long secret that repeats itself.
pub fn finder(patterns: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<AhoCorasick, BuildError> {
    AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(patterns)
}

/// The ways a secret is written: plainly, line by line, in a script, in JSON, in a command and in a link.
fn spellings(secret: &str) -> impl Iterator<Item = String> {
    let unquoted = |literal: String| literal[1..literal.len() - 1].to_owned();
    let encoded = [
        secret.to_owned(),
        unquoted(quoted(secret)),
        unquoted(Value::from(secret).to_string()),
        secret.replace('\'', r"'\''"),
        utf8_percent_encode(secret, URL_RESERVED).to_string(),
    ];
    let blank = secret.trim().is_empty();
    let lines = secret.lines().map(|line| line.trim().to_owned());
    encoded.into_iter().chain(lines).filter(move |spelling| !blank && !spelling.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masker(secrets: &[&str]) -> Masker {
        let masker = Masker::default();
        secrets.iter().for_each(|secret| masker.add(secret));
        masker
    }

    #[test]
    fn a_secret_is_hidden_in_each_of_its_spellings() {
        let masked = masker(&["p\"w d&"]).text(r#"p"w d& fill("p\"w d&") ?pw=p%22w%20d%26"#).into_owned();
        assert_eq!(masked, format!("{MASK} fill(\"{MASK}\") ?pw={MASK}"));
    }

    #[test]
    fn a_secret_is_hidden_in_the_command_that_repeats_a_run() {
        assert_eq!(masker(&["it's $1"]).text(r"--param 'pw=it'\''s $1'"), format!("--param 'pw={MASK}'"));
    }

    #[test]
    fn overlapping_secrets_leave_nothing_behind() {
        assert_eq!(masker(&["abcd", "cdef"]).text("<abcdef>"), format!("<{MASK}>"));
    }

    #[test]
    fn a_secret_that_is_part_of_a_status_leaves_the_status_alone() {
        let mut json = serde_json::json!({"status": "passed", "title": "pass"});
        masker(&["pass"]).json(&mut json);
        assert_eq!(json, serde_json::json!({"status": "passed", "title": MASK}));
    }

    #[test]
    fn a_secret_is_hidden_where_an_earlier_one_inside_it_was() {
        let masker = masker(&["ada@"]);
        let written = masker.text("<ada@example.com>");
        masker.add("ada@example.com");
        assert_eq!(masker.text(&written), format!("<{MASK}>"));
    }

    #[test]
    fn a_secret_as_long_as_a_keystore_is_hidden() {
        let secret = "A".repeat(200_000);
        assert_eq!(masker(&[&secret]).text(&format!("<{secret}>")), format!("<{MASK}>"));
    }

    #[test]
    fn a_blank_secret_hides_nothing() {
        assert_eq!(masker(&["", " "]).text("a b"), "a b");
    }
}
