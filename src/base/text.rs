//! Reading text files, and the wording that messages share.

use super::{Code, Error, Result};
use std::borrow::Cow;
use std::fmt::Write;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

/// Reads a UTF-8 file, or a UTF-16 one with a byte order mark, of at most `max_megabytes`.
pub fn read_file(path: &Path, max_megabytes: u64) -> Result<String> {
    let max_bytes = max_megabytes << 20;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause).with_code(Code::Usage))?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::usage(format!("{} is larger than the limit of {max_megabytes} MB", path.display())));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains(['\u{fffd}', '\0'])).unwrap_or(0) + 1;
        return Err(Error::usage(format!("{} is not saved as UTF-8 (see line {line})", path.display()))
            .hint("It may be GBK or another old encoding. In the editor choose Save As, and UTF-8 as the encoding."));
    }
    Ok(text.into_owned())
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let name = plain(name);
    let allowed = (name.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) < 64)
        .map(|candidate| (strsim::osa_distance(&name, &plain(candidate)), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// The hint for an unknown `name`: the nearest choice, or else all of them.
pub fn offer(name: &str, choices: &[&str]) -> String {
    match nearest(name, choices.iter().copied()) {
        Some(choice) => format!("Did you mean {choice}?"),
        None => format!("The choices are: {}.", choices.join(", ")),
    }
}

/// `text` as a string in a script.
pub fn quoted(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 2);
    literal.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => literal.extend(['\\', c]),
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            c if steers_terminal(c) => _ = write!(literal, "\\u{:04x}", u32::from(c)),
            c => literal.push(c),
        }
    }
    literal.push('"');
    // In a script, `${` in plain quotes is taken for a forgotten backtick.
    literal.replace("${", "\\x24{")
}

fn steers_terminal(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` with a visible stand-in for every character that could steer a terminal or break an XML file.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers_terminal) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| match c {
        '\0'..='\u{1f}' => char::from_u32(0x2400 + u32::from(c)).unwrap_or('\u{fffd}'),
        _ => '\u{fffd}',
    };
    text.replace("\r\n", "\n").chars().map(|c| if steers_terminal(c) { stand_in(c) } else { c }).collect()
}

/// `text` on one line of at most `length` characters.
pub fn shortened(text: &str, length: usize) -> String {
    let text = printable(text).replace(['\n', '\t'], " ");
    text.char_indices().nth(length).map_or_else(|| text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

pub fn duration(time: Duration) -> String {
    match time.as_millis() {
        ms @ 0..1000 => format!("{ms} ms"),
        ms @ 1000..120_000 => format!("{} s", (ms as f64 / 100.0).round() / 10.0),
        _ => format!("{} min {} s", time.as_secs() / 60, time.as_secs() % 60),
    }
}

/// Reads `2`, `0.5`, `500ms`, `15 s` or `2min`. A bare number is seconds; a day is the most.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit.trim().to_lowercase().as_str() {
        "ms" | "毫秒" => Some(0.001),
        "" | "s" | "sec" | "second" | "seconds" | "秒" => Some(1.0),
        "m" | "min" | "minute" | "minutes" | "分钟" => Some(60.0),
        "h" | "hour" | "hours" | "小时" => Some(3600.0),
        _ => None,
    };
    let seconds = number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| number * factor);
    seconds.filter(|seconds| (0.0..=86_400.0).contains(seconds)).map(Duration::from_secs_f64).ok_or_else(|| {
        Error::usage(format!("{} is not a time between 0 and 24 hours", quoted(text)))
            .hint("Give seconds, such as 2 or 0.5, or a text such as \"500ms\" or \"2min\".")
    })
}

/// "1 step", "2 steps".
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// `name` as part of a file name that is valid on every system.
pub fn file_name_part(name: &str) -> String {
    let safe = name.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' });
    let part: String = safe.take(40).collect();
    match part.trim_matches('-') {
        "" => "unnamed".to_owned(),
        part => part.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_with_and_without_units() {
        for (text, ms) in
            [("2", 2000), ("0.5", 500), ("500ms", 500), ("15 S", 15_000), ("2min", 120_000), ("3秒", 3000)]
        {
            assert_eq!(parse_duration(text).unwrap(), Duration::from_millis(ms), "{text}");
        }
        for text in ["", "-1", "soon", "NaN", "inf", "1e99", "5 parsecs"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_slip_finds_its_name_and_a_stranger_does_not() {
        assert_eq!(nearest("timout", ["interval", "timeout"]), Some("timeout"));
        assert_eq!(nearest("LongPress", ["long_press", "press"]), Some("long_press"));
        assert_eq!(nearest("colour", ["interval", "timeout"]), None);
    }

    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(printable("a\x1b[2J\0b\r\nc\u{202e}"), "a␛[2J␀b\nc\u{fffd}");
    }
}
