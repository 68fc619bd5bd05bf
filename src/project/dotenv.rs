//! `.env` files. The usual crates expand `$NAME` in a value, which silently changes a password, and quote the
//! line in their errors, which leaks it.

use crate::base::text::read_file;
use crate::base::{Error, Result};
use std::collections::BTreeMap;
use std::path::Path;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

pub fn load(file: &Path) -> Result<BTreeMap<String, String>> {
    parse(&read_file(file, 1)?)
        .map_err(|error| Error { message: format!("In {}, {}", file.display(), error.message), ..error })
}

fn parse(text: &str) -> Result<BTreeMap<String, String>> {
    let mut values = BTreeMap::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let fault = |what: &str, hint: &str| Error::usage(format!("line {number} {what}")).hint(hint);
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (name, value) = line
            .split_once(['=', '＝'])
            .ok_or_else(|| fault("has no =", "Write each secret as NAME=value, on one line."))?;
        let value = unquoted(value.trim()).ok_or_else(|| {
            fault(
                "has a quote or a # that could be part of the value or not",
                "Put the whole value in single quotes: NAME='value'.",
            )
        })?;
        let name = name.strip_prefix("export ").unwrap_or(name).trim();
        if values.insert(name.to_owned(), value.to_owned()).is_some_and(|earlier| earlier != value) {
            return Err(fault(&format!("gives {name} a second value"), "Remove one of the two lines."));
        }
    }
    Ok(values)
}

/// Nothing inside a value is special. `None` where its end is unclear.
fn unquoted(value: &str) -> Option<&str> {
    let Some((inside, close)) = QUOTES.iter().find_map(|(open, close)| Some((value.strip_prefix(*open)?, *close)))
    else {
        return match value.split_once(" #") {
            Some((value, comment)) => (comment.is_empty() || comment.starts_with(' ')).then(|| value.trim_end()),
            None => Some(value),
        };
    };
    let ends_here = |(at, _): &(usize, &str)| {
        inside[at + close.len_utf8()..].trim_start().chars().next().is_none_or(|next| next == '#')
    };
    inside.strip_suffix(close).or_else(|| inside.match_indices(close).find(ends_here).map(|(at, _)| &inside[..at]))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_value_arrives_as_it_was_typed() {
        for line in [
            "PW=a$b#c\\n",
            " PW = a$b#c\\n \r\n",
            "export PW=\"a$b#c\\n\"",
            "PW='a$b#c\\n' # mine",
            "PW=“a$b#c\\n”",
            "PW=a$b#c\\n # mine",
        ] {
            assert_eq!(parse(line).unwrap()["PW"], "a$b#c\\n", "{line}");
        }
    }

    #[test]
    fn an_unclear_line_is_refused_without_showing_it() {
        for text in ["\nhunter2", "\nPW=\"hunter2", "\nPW=hunter2 #1", "PW=a\nPW=hunter2"] {
            let error = parse(text).unwrap_err();
            assert!(error.message.starts_with("line 2 ") && !format!("{error:?}").contains("hunter2"), "{text}");
        }
    }
}
