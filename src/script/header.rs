//! A script's own settings: its `//! name: value` lines, or `# name: value` in a batch.

use super::batch::is_batch;
use super::source::Source;
use crate::base::events::{Failure, Location};
use crate::base::text::offer;
use crate::base::{Error, Result};

const KEYS: [&str; 3] = ["tags", "retries", "permissions"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub tags: Vec<String>,
    pub retries: Option<u32>,
    /// Whether permission prompts are allowed.
    pub permissions: Option<bool>,
    /// Whether a line of it could not be read, so that the tags may be incomplete.
    pub is_in_doubt: bool,
}

/// The first word in lower case, whether `:` or `=` follows it, and the rest.
fn parts(setting: &str) -> (String, bool, &str) {
    let setting = setting.trim();
    let (key, rest) =
        setting.split_at(setting.find(|it: char| it.is_whitespace() || ":：=".contains(it)).unwrap_or(setting.len()));
    let value = rest.trim_start().strip_prefix([':', '：', '=']);
    (key.to_lowercase(), value.is_some(), value.unwrap_or(rest).trim())
}

impl Header {
    pub(super) fn read(source: &Source) -> (Self, Vec<Failure>) {
        let (mut header, mut faults) = (Self::default(), Vec::new());
        let first_step = source.tokens.first().map_or(usize::MAX, |token| token.line);
        for (line, text) in (1..).zip(source.clean.lines()) {
            let bare = text.trim().trim_start_matches('\u{feff}');
            let read = match bare.strip_prefix("//!") {
                _ if is_batch(&source.file) => {
                    bare.strip_prefix(['#', '＃']).map_or(Ok(()), |it| header.set_if_meant(it))
                }
                Some(setting) => header.set(setting),
                None if line < first_step && bare.starts_with("//") => {
                    refuse_plain_comment(bare.trim_start_matches('/'))
                }
                None => Ok(()),
            };
            let location = || Location { file: source.file.clone(), line, column: 1, length: text.chars().count() };
            faults.extend(read.err().map(|error| Failure::at(Some(location()), error)));
        }
        header.is_in_doubt = !faults.is_empty();
        (header, faults)
    }

    /// For a comment, which is a setting only if it reads as one.
    fn set_if_meant(&mut self, comment: &str) -> Result<()> {
        match parts(comment) {
            (key, true, _) if key == "tag" || key == "tags" => self.set(comment),
            (_, true, _) => self.set(comment).or(Ok(())),
            _ => Ok(()),
        }
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let (key, has_sign, value) = parts(setting);
        let is_sentence = !has_sign && !setting.trim_start().starts_with("tag") && value.contains(' ');
        match key.as_str() {
            _ if is_sentence || value.starts_with("//") => {}
            "tags" => {
                let tags = value.split(|it: char| it.is_whitespace() || ",，、;".contains(it));
                let tags = tags.map(|tag| tag.trim_matches(|it| "\"'“”‘’[]@#".contains(it)).to_lowercase());
                self.tags.extend(tags.filter(|tag| !tag.is_empty()));
            }
            "retries" => {
                let wrong = |_| Error::usage("retries must be a whole number").hint("Write: //! retries: 0");
                self.retries = Some(value.parse().map_err(wrong)?);
            }
            "permissions" => match value.to_lowercase().as_str() {
                answer @ ("allow" | "deny") => self.permissions = Some(answer == "allow"),
                _ => {
                    return Err(Error::usage("permissions must be allow or deny").hint("Write: //! permissions: allow"));
                }
            },
            _ if !has_sign && key != "tag" => {}
            key => {
                return Err(Error::usage(format!("{key} is not a setting of a script"))
                    .hint(offer(key, &KEYS))
                    .hint("For a plain note, start the line with //."));
            }
        }
        Ok(())
    }
}

fn refuse_plain_comment(comment: &str) -> Result<()> {
    let mut meant = Header::default();
    if meant.set_if_meant(comment).is_ok() && meant == Header::default() {
        return Ok(());
    }
    Err(Error::usage("This looks like a setting, but is only a comment")
        .hint(format!("To set it, write //! {}. Otherwise remove it.", comment.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &str, text: &str) -> Header {
        Header::read(&if is_batch(file) { Source::without_tokens(file, text) } else { Source::new(file, text) }).0
    }

    #[test]
    fn tags_are_read_however_they_are_written() {
        let clean = read("a.rhai", "//! tags: smoke, cart");
        assert_eq!(clean.tags, ["smoke", "cart"]);
        for line in ["tags smoke cart", "Tags = smoke, cart", "tags: [\"smoke\", 'cart']", "tags：@smoke #cart"] {
            assert_eq!(read("a.rhai", &format!("//! Note that: this is a sentence\n//! {line}")), clean, "{line}");
        }
        assert_eq!(read("a.hon", "# note: first\n# tags: smoke, cart\ntap a"), clean);
        assert_eq!(read("a.rhai", "//! retries = 0").retries, Some(0));
    }

    #[test]
    fn a_near_miss_is_a_fault_and_a_note_is_none() {
        for line in ["//! tag: a", "//! tag a", "// tags: a", "/// tags: a", "// retries: 0"] {
            assert!(read("a.rhai", &format!("{line}\nback();")).is_in_doubt, "{line}");
        }
        for text in [
            "// Note: a",
            "// Retries: none are needed",
            "// Tags are shown",
            "back();\n// tags: a",
            "//! Tags are shown here",
            "//! Permissions are granted",
            "//! https://example.com/1",
        ] {
            assert_eq!(read("a.rhai", text), Header::default(), "{text}");
        }
    }
}
