//! Showing steps and scripts as they happen.

use super::output::{Output, say, warn};
use crate::base::events::{Event, Listener, Record, Status};
use crate::base::style::{DIM, sign};
use crate::base::text::{count, duration, printable, shortened};
use crate::session::suite::Entry;
use crate::session::transcript::Transcript;
use crate::suite::queue::Watcher;
use indicatif::{ProgressBar, ProgressStyle};
use std::time::Duration;

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let bar =
        bar.with_style(ProgressStyle::with_template(template).expect("the template is valid").progress_chars("━╸ "));
    // Away from a terminal it is hidden, and needs no thread.
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}

/// One line for each step, and on a terminal a spinner for the one that is running.
#[derive(Default)]
pub struct Steps {
    transcript: Transcript,
    running: Option<ProgressBar>,
}

impl Listener for Steps {
    fn hear(&mut self, record: &Record) {
        if matches!(record.event, Event::Ended { .. }) {
            self.running.take().inspect(ProgressBar::finish_and_clear);
        }
        match (self.transcript.line(record), &self.running, &record.event) {
            (Some(line), Some(spinner), _) => spinner.suspend(|| say(&line)),
            (Some(line), None, _) => say(&line),
            (None, _, Event::Started { title, .. }) => {
                let spinner = ProgressBar::new_spinner()
                    .with_prefix(self.transcript.indent())
                    .with_message(shortened(title, 100));
                self.running = Some(styled(spinner, "{prefix}{spinner:.blue} {wide_msg}"));
            }
            (None, ..) => {}
        }
    }
}

/// Only what the user must hear, on the error stream.
pub struct Notes;

impl Listener for Notes {
    fn hear(&mut self, record: &Record) {
        if let Event::Note { text } = &record.event {
            warn(&printable(text));
        }
    }
}

/// One line for each script, and on a terminal a progress bar.
pub struct Scripts {
    output: Output,
    bar: ProgressBar,
}

impl Scripts {
    pub fn new(output: Output, scripts: usize) -> Self {
        let bar = if output.json { ProgressBar::hidden() } else { ProgressBar::new(scripts as u64) };
        Self { output, bar: styled(bar, "  {bar:32.blue} {pos} of {len}  {elapsed}") }
    }
}

impl Drop for Scripts {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Watcher for Scripts {
    fn note(&self, text: &str) {
        self.bar.suspend(|| warn(&format!("  {} {}", sign(Status::Error), printable(text))));
    }

    fn attempt_ended(&self, script: &Entry, again: bool) {
        let Some(attempt) = script.attempts.last() else { return };
        let remark = match (&attempt.failure, again) {
            (Some(failure), true) => format!("{}, so it runs again", shortened(&failure.error.message, 120)),
            (Some(failure), false) => shortened(&failure.error.message, 120),
            (None, _) if script.is_flaky() => format!("flaky: passed at attempt {}", script.attempts.len()),
            (None, _) if attempt.healed > 0 => format!("{} healed", count(attempt.healed as usize, "step")),
            (None, _) => String::new(),
        };
        let details = format!(
            "{}  {}  {remark}",
            duration(Duration::from_millis(attempt.duration_ms)),
            printable(&attempt.device)
        );
        self.bar.suspend(|| {
            self.output.say(&format!(
                "  {} {}  {DIM}{}{DIM:#}",
                sign(attempt.status),
                printable(&script.file),
                details.trim_end()
            ))
        });
        self.bar.inc(u64::from(!again));
    }
}
