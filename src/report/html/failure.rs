//! A failure as both pages show it: its lines of the script, and the screen at that moment.

use super::files::Folder;
use super::journal::Journal;
use super::trees;
use crate::base::events::{Location, ShotId};
use crate::base::geometry::{Rect, Size};
use crate::session::folder::{RunMeta, picture_file};
use serde::Serialize;
use std::collections::BTreeMap;

/// For the script and its imports together.
const SOURCES_BUDGET: usize = 1 << 20;
const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
const LONGEST_PART: usize = 300;

/// The folder's copies of the scripts, by their names in the project.
#[derive(Serialize)]
pub struct Sources(BTreeMap<String, Option<String>>);

/// A line of a script, split around the call that is marked in it.
#[derive(Serialize)]
pub struct Line {
    number: usize,
    failing: bool,
    before: String,
    marked: String,
    after: String,
}

impl Sources {
    pub fn read<'a>(folder: &Folder, meta: &'a RunMeta, places: impl Iterator<Item = &'a Location>) -> Self {
        let (mut sources, mut left) = (BTreeMap::new(), SOURCES_BUDGET);
        let traces = meta.failures.iter().flat_map(|failure| &failure.trace);
        for file in [&meta.file].into_iter().chain(traces.chain(places).map(|place| &place.file)) {
            if !sources.contains_key(file) {
                let text = folder.text(&meta.copy_of(file), left);
                left = left.saturating_sub(text.as_ref().map_or(0, String::len));
                sources.insert(file.clone(), text);
            }
        }
        Self(sources)
    }

    pub fn excerpt(&self, place: Option<&Location>) -> Vec<Line> {
        let Some((place, Some(Some(text)))) = place.map(|place| (place, self.0.get(&place.file))) else {
            return Vec::new();
        };
        let shown = place.line.saturating_sub(LINES_BEFORE)..=place.line.saturating_add(LINES_AFTER);
        let split = |(number, line): (usize, &str)| {
            let failing = number == place.line;
            let (start, length) = if failing { (place.column.saturating_sub(1), place.length) } else { (0, 0) };
            let part = |skip, take: usize| line.chars().skip(skip).take(take.min(LONGEST_PART)).collect();
            let after = part(start.saturating_add(length), usize::MAX);
            Line { number, failing, before: part(0, start), marked: part(start, length), after }
        };
        (1..).zip(text.lines()).filter(|(number, _)| shown.contains(number)).map(split).collect()
    }
}

/// The screen when the run went wrong.
#[derive(Serialize)]
pub struct Cover {
    pub shot: ShotId,
    pub file: String,
    size: Option<Size>,
    mark: Option<Rect>,
}

impl Cover {
    pub fn of(folder: &Folder, journal: &Journal, culprit: usize) -> Option<Self> {
        let row = journal.last_seen(culprit)?;
        let (shot, is_own) = (row.shot?, row.step == journal.rows[culprit].step);
        let file = folder.link(&picture_file(shot))?;
        Some(Self { shot, file, size: trees::size_of(folder, shot), mark: row.mark.filter(|_| is_own) })
    }
}
