//! Steps as lines of text, for the terminal and `console.log`. Colours are stripped where they are not wanted.

use crate::base::events::{Event, Record, Status, StepId};
use crate::base::style::{BOLD, DIM, WARNING, sign};
use crate::base::text::{duration, printable, shortened};
use std::collections::HashMap;
use std::fmt::Write;
use std::time::Duration;

const LONGEST_TITLE: usize = 100;

struct Open {
    title: String,
    started_ms: u64,
    is_group: bool,
}

/// Turns events into lines.
#[derive(Default)]
pub struct Transcript {
    open: HashMap<StepId, Open>,
}

impl Transcript {
    /// The spaces before a line at this moment.
    pub fn indent(&self) -> String {
        "  ".repeat(1 + self.open.values().filter(|step| step.is_group).count())
    }

    pub fn line(&mut self, record: &Record) -> Option<String> {
        let indent = self.indent();
        let each_line = |text: &str| printable(text).replace('\n', &format!("\n{indent}  "));
        match &record.event {
            Event::Started { step, title, group, .. } => {
                self.open.insert(*step, Open { title: title.clone(), started_ms: record.ms, is_group: *group });
                group.then(|| format!("{indent}{DIM}▸{DIM:#} {BOLD}{}{BOLD:#}", shortened(title, LONGEST_TITLE)))
            }
            Event::Ended { step, status, title, error, activity } => {
                let open = self.open.remove(step)?;
                if open.is_group && *status == Status::Passed {
                    return None;
                }
                let time = duration(Duration::from_millis(record.ms.saturating_sub(open.started_ms)));
                let title = shortened(title.as_ref().unwrap_or(&open.title), LONGEST_TITLE);
                let mut line = format!("{}{} {title}  {DIM}{time}{DIM:#}", self.indent(), sign(*status));
                let reason = error
                    .iter()
                    .filter(|_| !open.is_group || *status == Status::Skipped)
                    .map(|error| &error.message)
                    .filter(|message| **message != open.title);
                activity
                    .remarks
                    .iter()
                    .chain(reason)
                    .for_each(|remark| _ = write!(line, "  {DIM}{}{DIM:#}", shortened(remark, 160)));
                let edits = activity
                    .healed
                    .iter()
                    .filter_map(|healing| healing.edit.as_ref())
                    .filter(|_| *status == Status::Passed);
                edits.for_each(|edit| _ = write!(line, "\n{indent}  {WARNING}Healed.{WARNING:#} {}", printable(edit)));
                Some(line)
            }
            Event::Printed { text } => Some(format!("{indent}{DIM}»{DIM:#} {}", each_line(text))),
            Event::Note { text } => Some(format!("{indent}{WARNING}! {}{WARNING:#}", each_line(text))),
            Event::Shot { .. }
            | Event::Attached { .. }
            | Event::Compared { .. }
            | Event::Recorded { .. }
            | Event::Measured { .. } => None,
        }
    }
}
