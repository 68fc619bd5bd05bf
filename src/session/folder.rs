//! What is where in a run's folder, and the shape of `run_meta.json`.

use crate::base::events::{Failure, ShotId, Status};
use crate::base::{Error, Result, draft};
use chrono::{DateTime, FixedOffset, Local};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

pub const FORMAT: u32 = 1;

pub mod names {
    pub const META: &str = "run_meta.json";
    pub const JOURNAL: &str = "steps.jsonl";
    pub const SCRIPT: &str = "script.rhai";
    pub const IMPORTS: &str = "imports";
    pub const GIT_INFO: &str = "git_info.json";
    pub const GIT_DIFF: &str = "git_diff.patch";
    pub const CONSOLE: &str = "console.log";
    pub const LOG: &str = "logcat/logcat.txt";
    pub const REPORT: &str = "report.html";
    pub const RUNNING: &str = "running.lock";
}

pub fn tree_file(shot: ShotId) -> String {
    format!("screens/{:04}.json", shot.0)
}

pub fn picture_file(shot: ShotId) -> String {
    format!("screenshots/{:04}.jpg", shot.0)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceMeta {
    pub id: String,
    pub model: String,
    pub system: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub steps: u32,
    /// Those that `try` or `retry` caught included.
    pub failed: u32,
    /// Touches, keys, launches, requests and all else that may have changed something.
    pub actions: u32,
    /// The steps that passed after a healing.
    #[serde(default)]
    pub healed: u32,
    pub pictures: u32,
    pub log_lines: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunMeta {
    pub format: u32,
    pub status: Status,
    /// The script, from the project's root.
    pub file: String,
    /// The script, from the folder that tapline was run in.
    pub path: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Runs this script again.
    pub command: String,
    pub started: DateTime<FixedOffset>,
    pub duration_ms: u64,
    pub device: DeviceMeta,
    /// The version of each app that the script launched.
    #[serde(default)]
    pub apps: BTreeMap<String, Option<String>>,
    pub counts: Counts,
    /// The first decides the status. Any others came later, as in `cleanup`.
    #[serde(default)]
    pub failures: Vec<Failure>,
    pub tapline: String,
}

impl RunMeta {
    pub fn new(file: &str, device: DeviceMeta) -> Self {
        Self {
            format: FORMAT,
            status: Status::Running,
            file: file.to_owned(),
            path: file.to_owned(),
            tags: Vec::new(),
            command: String::new(),
            started: Local::now().fixed_offset(),
            duration_ms: 0,
            device,
            apps: BTreeMap::new(),
            counts: Counts::default(),
            failures: Vec::new(),
            tapline: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }

    pub fn load(folder: &Path) -> Result<Self> {
        read_versioned(&folder.join(names::META), FORMAT)
    }

    /// Where the folder keeps its copy of a script.
    pub fn copy_of(&self, file: &str) -> String {
        if file == self.file { names::SCRIPT.to_owned() } else { import_copy(file) }
    }
}

/// Only plain names are kept, so the copy cannot land outside the folder.
pub fn import_copy(file: &str) -> String {
    let parts = file.split(['/', '\\', ':']).filter(|part| !["", ".", ".."].contains(part));
    [names::IMPORTS].into_iter().chain(parts).collect::<Vec<_>>().join("/")
}

/// Reads a JSON file whose `format` is at most `newest`.
pub fn read_versioned<T: DeserializeOwned>(file: &Path, newest: u32) -> Result<T> {
    let damaged = |cause: serde_json::Error| Error::usage(format!("{} is damaged: {cause}", file.display()));
    let json: serde_json::Value = serde_json::from_str(&crate::base::text::read_file(file, 256)?).map_err(damaged)?;
    if json["format"].as_u64().is_some_and(|format| format > newest.into()) {
        return Err(Error::usage(format!("{} was written by a newer tapline", file.display()))
            .hint("Upgrade tapline to open it."));
    }
    serde_json::from_value(json).map_err(damaged)
}

/// Marks a folder as being written, until it is dropped or the process ends.
pub struct Writing {
    path: PathBuf,
    file: File,
}

impl Writing {
    pub fn mark(folder: &Path) -> std::io::Result<Self> {
        let path = folder.join(names::RUNNING);
        let writing = Self { file: File::create_new(&path)?, path };
        writing.file.lock().map(|()| writing)
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}

pub fn is_being_written(folder: &Path) -> bool {
    let mark = Some(folder.join(names::RUNNING)).filter(|mark| mark.is_file()).and_then(|mark| File::open(mark).ok());
    mark.is_some_and(|mark| matches!(mark.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Writes a file whole or not at all, with the folders above it.
pub fn write(file: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let draft = draft::beside(file)?;
    std::fs::write(draft.path(), bytes).map_err(|cause| Error::io("write", file, cause))?;
    draft.keep()
}
