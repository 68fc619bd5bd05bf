//! `suite.json`: what became of each script of a suite.

use super::folder::{self, RunMeta, read_versioned};
use crate::base::Result;
use crate::base::events::{Failure, Status};
use chrono::{DateTime, FixedOffset, Local};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const FORMAT: u32 = 1;
pub const META: &str = "suite.json";
pub const INDEX: &str = "index.html";
pub const JUNIT: &str = "junit.xml";
pub const SUMMARY: &str = "summary.md";

/// One of `count` equal parts of a suite, numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// Whether the script at this place in the sorted selection is this shard's.
    pub fn holds(self, index: usize) -> bool {
        index % self.count.max(1) + 1 == self.number
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// Its run folder, from the suite's. Nothing if it never started, or its folder was not kept.
    pub folder: Option<String>,
    pub status: Status,
    pub device: String,
    pub duration_ms: u64,
    pub failure: Option<Failure>,
    /// The steps that passed after a healing.
    #[serde(default)]
    pub healed: u32,
}

impl Attempt {
    pub fn of(meta: &RunMeta, folder: Option<String>) -> Self {
        Self {
            folder,
            status: meta.status,
            device: meta.device.id.clone(),
            duration_ms: meta.duration_ms,
            failure: meta.failures.first().cloned(),
            healed: meta.counts.healed,
        }
    }

    pub fn never_started(error: crate::base::Error) -> Self {
        Self {
            folder: None,
            status: Status::after(Some(&error)),
            device: String::new(),
            duration_ms: 0,
            failure: Some(error.into()),
            healed: 0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// From the project's root.
    pub file: String,
    /// From the folder that tapline was run in.
    pub path: String,
    pub tags: Vec<String>,
    /// Oldest first. The last one decides.
    pub attempts: Vec<Attempt>,
}

impl Entry {
    pub fn status(&self) -> Status {
        let last = self.attempts.last().map_or(Status::Running, |attempt| attempt.status);
        // A retry that could not be judged does not undo a failure.
        let has_failed = self.attempts.iter().any(|attempt| attempt.status == Status::Failed);
        if has_failed && last != Status::Passed { Status::Failed } else { last }
    }

    /// The attempt that gave [`Self::status`].
    pub fn deciding(&self) -> Option<&Attempt> {
        self.attempts.iter().rfind(|attempt| attempt.status == self.status())
    }

    /// Whether it passed after it had failed. A lost device is not the script's doing.
    pub fn is_flaky(&self) -> bool {
        self.status() == Status::Passed && self.attempts.iter().any(|attempt| attempt.status == Status::Failed)
    }

    /// The status's name, `flaky` or `healed`.
    pub fn verdict(&self) -> &'static str {
        match self.status() {
            _ if self.is_flaky() => "flaky",
            Status::Passed if self.deciding().is_some_and(|attempt| attempt.healed > 0) => "healed",
            status => status.name(),
        }
    }

    pub fn duration_ms(&self) -> u64 {
        self.attempts.iter().map(|attempt| attempt.duration_ms).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuiteMeta {
    pub format: u32,
    pub started: DateTime<FixedOffset>,
    pub duration_ms: u64,
    pub commit: Option<String>,
    pub shard: Option<Shard>,
    /// With a shard, the path of every script of all the shards, in order.
    #[serde(default)]
    pub selection: Vec<String>,
    pub scripts: Vec<Entry>,
}

impl SuiteMeta {
    pub fn new(scripts: Vec<Entry>) -> Self {
        Self {
            format: FORMAT,
            started: Local::now().fixed_offset(),
            duration_ms: 0,
            commit: None,
            shard: None,
            selection: Vec::new(),
            scripts,
        }
    }

    pub fn load(folder: &Path) -> Result<Self> {
        read_versioned(&folder.join(META), FORMAT)
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        folder::write(&folder.join(META), serde_json::to_string_pretty(self).expect("a suite is valid JSON"))
    }

    pub fn status(&self) -> Status {
        let any = |status| self.scripts.iter().any(|script| script.status() == status);
        let worst = [Status::Interrupted, Status::Failed, Status::Error, Status::Running]
            .into_iter()
            .find(|status| any(*status));
        worst.unwrap_or(Status::Passed)
    }

    /// As in "17 passed, 1 flaky, 2 failed".
    pub fn tally(&self) -> String {
        let names = [
            ("passed", "passed"),
            ("healed", "healed"),
            ("flaky", "flaky"),
            ("failed", "failed"),
            ("error", "unknown"),
            ("skipped", "skipped"),
            ("interrupted", "interrupted"),
            ("running", "unfinished"),
        ];
        let counted = names
            .map(|(verdict, name)| (self.scripts.iter().filter(|script| script.verdict() == verdict).count(), name));
        let parts: Vec<_> =
            counted.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}")).collect();
        if parts.is_empty() { "no scripts".to_owned() } else { parts.join(", ") }
    }
}
