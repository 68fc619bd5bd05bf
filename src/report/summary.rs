//! A suite as Markdown for a job's summary page, and as annotations for GitHub Actions.

use crate::base::events::Status;
use crate::base::text::shortened;
use crate::base::text::{duration, printable};
use crate::session::suite::{Entry, SuiteMeta};
use std::fmt::Write;
use std::time::Duration;

/// GitHub cuts a summary off at 1 MB.
const ROWS_LISTED: usize = 300;

pub fn markdown(suite: &SuiteMeta) -> String {
    let mut page =
        format!("## tapline: {}\n\nIn {}.\n", suite.tally(), duration(Duration::from_millis(suite.duration_ms)));
    let notable: Vec<_> = suite.scripts.iter().filter(|script| script.verdict() != "passed").collect();
    if !notable.is_empty() {
        page += "\n| Result | Script | Where | Why |\n|---|---|---|---|\n";
    }
    for script in notable.iter().take(ROWS_LISTED) {
        let failure = script
            .deciding()
            .and_then(|attempt| attempt.failure.as_ref())
            .or_else(|| script.attempts.iter().find_map(|attempt| attempt.failure.as_ref()));
        let place = failure
            .and_then(|failure| failure.trace.first())
            .map(|location| format!("{}:{}", location.file, location.line));
        let why = failure.map_or("", |failure| &failure.error.message);
        _ = writeln!(
            page,
            "| {} | {} | {} | {} |",
            script.verdict(),
            literal(&script.file),
            literal(&place.unwrap_or_default()),
            literal(why)
        );
    }
    if notable.len() > ROWS_LISTED {
        _ = writeln!(page, "\nAnd {} more.", notable.len() - ROWS_LISTED);
    }
    page
}

/// Text that Markdown shows as it is.
fn literal(text: &str) -> String {
    shortened(text, 300)
        .chars()
        .flat_map(|c| [Some('\\').filter(|_| "\\`*_[]<>|&!#~$@:".contains(c)), Some(c)])
        .flatten()
        .collect()
}

/// The line that makes GitHub show a script's failure beside its source.
pub fn annotation(script: &Entry) -> Option<String> {
    let level = match script.status() {
        Status::Failed | Status::Error => "error",
        _ if script.is_flaky() => "warning",
        _ => return None,
    };
    let failure = script.deciding().into_iter().chain(&script.attempts).find_map(|attempt| attempt.failure.as_ref())?;
    let data = |text: &str| printable(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    // A standard module is no file of the user's, so the line that called it is marked.
    let location = failure.trace.iter().find(|location| !location.file.starts_with("std/"));
    let root = script.path.strip_suffix(&script.file).unwrap_or_default();
    let place = location.map_or_else(
        || property(&script.path),
        |at| format!("{},line={},col={}", property(&format!("{root}{}", at.file)), at.line, at.column),
    );
    let message =
        [failure.error.message.clone()].into_iter().chain(failure.error.hints.clone()).collect::<Vec<_>>().join("\n");
    Some(format!(
        "::{level} file={place},title={}::{}",
        property(&format!("{} {}", script.file, script.verdict())),
        data(&message)
    ))
}
