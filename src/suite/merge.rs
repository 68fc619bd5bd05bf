//! Joining the folders of a suite's shards into one.

use crate::base::{Error, Result};
use crate::session::suite::{self, Attempt, Entry, Shard, SuiteMeta};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// CI systems unpack each artifact into a folder of its own, so suites are looked for this deep.
const SEARCH_DEPTH: usize = 5;

pub struct Shards {
    count: usize,
    found: BTreeMap<usize, (PathBuf, SuiteMeta)>,
}

impl Shards {
    /// Finds the shards of one suite in or under `folders`.
    pub fn find(folders: &[PathBuf]) -> Result<Self> {
        let mut shards = Self { count: 0, found: BTreeMap::new() };
        let entries = folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).max_depth(SEARCH_DEPTH).sort_by_file_name())
            .flatten();
        for folder in entries
            .filter(|entry| entry.file_name() == suite::META)
            .filter_map(|entry| entry.path().parent().map(Path::to_owned))
        {
            let meta = SuiteMeta::load(&folder)?;
            if let Some(shard) = meta.shard {
                shards.add(folder, shard, meta)?;
            }
        }
        if shards.found.is_empty() {
            return Err(Error::usage("There are no shards in those folders")
                .hint("Name the folders that `tapline run --shard I/N` wrote, or one above them."));
        }
        Ok(shards)
    }

    fn add(&mut self, folder: PathBuf, shard: Shard, meta: SuiteMeta) -> Result<()> {
        let both = |other: &Path, what: &str| {
            Error::usage(format!("{} and {} {what}", other.display(), folder.display()))
                .hint("Name the folders of one run of one suite.")
        };
        if let Some((other, first)) = self.found.values().next()
            && (shard.count != self.count || meta.selection != first.selection || meta.commit != first.commit)
        {
            return Err(both(other, "are shards of different suites or commits"));
        }
        match self.found.get(&shard.number) {
            Some((_, same)) if *same == meta => {}
            Some((other, _)) => return Err(both(other, &format!("are both shard {}", shard.number))),
            None => _ = self.found.insert(shard.number, (folder, meta)),
        }
        self.count = shard.count;
        Ok(())
    }

    pub fn missing(&self) -> Vec<usize> {
        (1..=self.count).filter(|number| !self.found.contains_key(number)).collect()
    }

    /// Copies every run into `out`. The scripts of a missing shard are listed as unknown.
    pub fn merge_into(self, out: &Path) -> Result<SuiteMeta> {
        let (mut merged, missing) = (SuiteMeta::new(Vec::new()), self.missing());
        let mut selection = Vec::new();
        for (number, (folder, meta)) in self.found {
            (merged.started, merged.duration_ms) =
                (merged.started.min(meta.started), merged.duration_ms.max(meta.duration_ms));
            (merged.commit, selection) = (meta.commit, meta.selection);
            for mut script in meta.scripts {
                for attempt in &mut script.attempts {
                    // Only a plain name, so that a doctored file cannot have anything else copied.
                    let kept = attempt.folder.take().filter(|name| {
                        Path::new(name).file_name() == Some(name.as_ref()) && folder.join(name).is_dir()
                    });
                    attempt.folder =
                        kept.map(|name| copy(&folder.join(&name), out, format!("s{number}_{name}"))).transpose()?;
                }
                merged.scripts.push(script);
            }
        }
        for (index, path) in selection.iter().enumerate() {
            if let Some(number) =
                missing.iter().find(|number| Shard { number: **number, count: self.count }.holds(index))
            {
                let error = Error::device(format!("Shard {number} of {} is missing", self.count))
                    .hint("See whether its job ran, and uploaded its folder.");
                merged.scripts.push(Entry {
                    file: path.clone(),
                    path: path.clone(),
                    tags: Vec::new(),
                    attempts: vec![Attempt::never_started(error)],
                });
            }
        }
        merged.scripts.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(merged)
    }
}

fn copy(from: &Path, out: &Path, name: String) -> Result<String> {
    for entry in WalkDir::new(from) {
        let entry = entry.map_err(|cause| Error::io("read", from, cause))?;
        let to = out.join(&name).join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        let copied = match entry.file_type() {
            kind if kind.is_dir() => std::fs::create_dir_all(&to),
            kind if kind.is_file() => std::fs::copy(entry.path(), &to).map(drop),
            _ => Ok(()),
        };
        copied.map_err(|cause| Error::io("write", &to, cause))?;
    }
    Ok(name)
}
