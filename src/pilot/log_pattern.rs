//! Finding the lines of a log that hold a text or fit a pattern.

use crate::base::mask::MASK;
use crate::base::{Error, Result};
use crate::screen::Target;
use crate::screen::target::Matcher;
use memchr::{memchr, memmem, memrchr};
use regex::bytes::{Regex, RegexBuilder};
use std::io::{self, Read};
use std::ops::Range;

/// The time, the processes, the level and the tag, after which `^` holds too.
const HEADING: &str = r"[0-9][0-9:. -]*[A-Z] [^:\n]*: ";
const BLOCK: u64 = 256 << 10;

#[derive(Clone)]
pub struct LogPattern {
    target: Target,
    regex: Regex,
    /// Whether it can be tried on many lines at once, which is several times as fast.
    skims: bool,
}

impl LogPattern {
    /// A text may be any part of a line, in any letter case.
    pub fn new(target: Target) -> Result<Self> {
        let pattern = match &target.matcher {
            Matcher::Matching(pattern) => match pattern.as_str().split_once('^') {
                Some((flags @ ("" | "(?i)"), rest)) => format!("{flags}^(?:{HEADING})?{rest}"),
                _ => pattern.as_str().to_owned(),
            },
            Matcher::Label(text) | Matcher::Containing(text) => format!("(?i){}", regex::escape(&text.written)),
            _ => return Err(Error::usage("The log is searched for text, or with matching(…)")),
        };
        let regex = RegexBuilder::new(&pattern).multi_line(true).build();
        let regex = regex.map_err(|_| Error::usage("The text to look for in the log is too long"))?;
        Ok(Self { target, regex, skims: ![r"\A", r"\z", "-m"].iter().any(|anchor| pattern.contains(anchor)) })
    }

    /// Where the matching lines are, without their line ends.
    pub fn lines_in<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let (mut from, mut skims) = (0, self.skims);
        std::iter::from_fn(move || {
            while from < text.len() {
                let found = if skims { self.regex.find_at(text, from)?.range() } else { from..from };
                let start = memrchr(b'\n', &text[from..found.start]).map_or(from, |at| from + at + 1);
                let end = memchr(b'\n', &text[found.start..]).map_or(text.len(), |at| found.start + at);
                // A pattern that runs on past line ends would go through the rest again for each line.
                skims &= found.end <= end;
                from = end + 1;
                if start < text.len() && (skims || self.regex.is_match(&text[start..end])) {
                    return Some(start..end);
                }
            }
            None
        })
    }

    pub fn last_in(&self, lines: &str) -> Option<String> {
        self.lines_in(lines.as_bytes()).last().map(|line| lines[line].to_owned())
    }

    /// For a message, whose lines belong together.
    pub fn is_in(&self, text: &str) -> bool {
        self.regex.is_match(text.as_bytes())
    }

    /// Gives each matching line of a log that may be larger than the memory. Says whether it has a mask in it.
    pub fn search(&self, mut log: impl Read, found: &mut dyn FnMut(&[u8])) -> io::Result<bool> {
        let (mut block, mut is_masked) = (Vec::new(), false);
        loop {
            let has_ended = log.by_ref().take(BLOCK).read_to_end(&mut block)? == 0;
            let whole = if has_ended { block.len() } else { memrchr(b'\n', &block).map_or(0, |at| at + 1) };
            self.lines_in(&block[..whole]).for_each(|line| found(&block[line]));
            is_masked = is_masked || memmem::find(&block[..whole], MASK.as_bytes()).is_some();
            if has_ended {
                return Ok(is_masked);
            }
            block.drain(..whole);
        }
    }
}

impl std::fmt::Display for LogPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.target.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_search_finds_what_trying_each_line_finds(
            log in "[abc \n]{0,60}",
            pattern in r"(\^|\\A)?(a|b\+|\\s|\[\^a\]\*|c\?|\.){1,3}(\$|\\z)?",
        ) {
            let plain = regex::Regex::new(&pattern).unwrap();
            let mut found = Vec::new();
            let ours = LogPattern::new(Matcher::Matching(plain.clone()).into()).unwrap();
            ours.search(log.as_bytes(), &mut |line| found.push(String::from_utf8_lossy(line).into_owned())).unwrap();
            prop_assert_eq!(found, log.lines().filter(|line| plain.is_match(line)).collect::<Vec<_>>());
        }
    }
}
