//! Failures and verdicts as terminal text.

use crate::base::Error;
use crate::base::events::{Failure, Location, Status};
use crate::base::style::{BOLD, DIM, WARNING, sign};
use crate::base::text::{count, duration, printable, shortened};
use crate::session::folder::RunMeta;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

const DETAIL_LINES: usize = 14;
const LONGEST_SNIPPET: usize = 300;

pub fn error(error: &Error) -> String {
    failure(&error.clone().into(), &|_| None)
}

/// The message, the line of the script, and the hints. `source` gives a script's text.
pub fn failure(failure: &Failure, source: &dyn Fn(&str) -> Option<String>) -> String {
    let Failure { error, trace, .. } = failure;
    let mut text = format!("{} {BOLD}{}{BOLD:#}\n", sign(Status::after(Some(error))), printable(&error.message));
    if let Some(location) = trace.first() {
        let place = || format!("  at {}:{}\n", printable(&location.file), location.line);
        text += &source(&location.file).and_then(|source| snippet(location, &source)).unwrap_or_else(place);
    }
    for caller in trace.iter().skip(1) {
        _ = writeln!(text, "  {DIM}called from {}:{}{DIM:#}", printable(&caller.file), caller.line);
    }
    let detail: Vec<_> = error.detail.iter().flat_map(|detail| detail.lines()).collect();
    for line in detail.iter().take(DETAIL_LINES) {
        _ = writeln!(text, "  {DIM}│{DIM:#} {}", shortened(line, 200));
    }
    if detail.len() > DETAIL_LINES {
        _ = writeln!(text, "  {DIM}│ and {} more{DIM:#}", count(detail.len() - DETAIL_LINES, "line"));
    }
    error.hints.iter().for_each(|hint| _ = writeln!(text, "  {}", printable(hint)));
    text.truncate(text.trim_end().len());
    text
}

/// One line of a script, which is all that a failure shows of it.
struct Line {
    file: String,
    index: usize,
    text: String,
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (whole, column) = ((0, self.text.len()).into(), self.text[..span.offset()].chars().count());
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            self.text.as_bytes(),
            whole,
            self.index,
            column,
            1,
        )))
    }
}

fn snippet(location: &Location, source: &str) -> Option<String> {
    let index = location.line.checked_sub(1)?;
    let text = Some(printable(source.lines().nth(index)?).into_owned()).filter(|text| text.len() <= LONGEST_SNIPPET)?;
    let offset = |characters: usize| text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset);
    let first = location.column.saturating_sub(1);
    let (start, mut end) = (offset(first), offset(first + location.length));
    end += usize::from(&text[end..] == ";" && text[..start].trim().is_empty());
    let line = Line { file: printable(&location.file).into_owned(), index, text };
    let report = miette::miette!(labels = vec![LabeledSpan::underline(start..end)], "").with_source_code(line);
    let mut drawn = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor()).render_report(&mut drawn, &*report).ok()?;
    Some(drawn.lines().skip_while(|line| !line.contains("╭─")).flat_map(|line| [line, "\n"]).collect())
}

/// How a run ended. Each failure is shown with the folder's own masked copy of the script.
pub fn verdict(folder: &Path, meta: &RunMeta) -> String {
    if meta.failures.is_empty() {
        let time = duration(Duration::from_millis(meta.duration_ms));
        let healed = if meta.counts.healed > 0 {
            format!(", {WARNING}{} healed{WARNING:#}", meta.counts.healed)
        } else {
            String::new()
        };
        return format!(
            "{} {BOLD}Passed{BOLD:#}: {} in {time}{healed}",
            sign(meta.status),
            count(meta.counts.steps as usize, "step")
        );
    }
    let source = |file: &str| crate::base::text::read_file(&folder.join(meta.copy_of(file)), 16).ok();
    meta.failures.iter().map(|one| failure(one, &source)).collect::<Vec<_>>().join("\n\nAnd after that:\n")
}
