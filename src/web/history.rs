//! Each script's latest runs, and what they say about it.

use super::{Site, pages, runs};
use crate::base::events::Status;
use crate::report::html::{Folder, fingerprint};
use crate::session::archive::{self, Kept};
use crate::session::folder::{RunMeta, names};
use axum::extract::State;
use axum::response::Response;
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use walkdir::WalkDir;

const RUNS_SHOWN: usize = 20;
const RECENT_PASSES: usize = 3;
const SLOWER_BY: (f64, u64) = (1.25, 500);
const LARGEST_SOURCE: usize = 2 << 20;

type Run<'a> = (&'a Kept, &'a RunMeta);

/// Of the script, its imports and the changes that were not committed.
fn fingerprints(run: &Kept) -> Vec<Option<u64>> {
    let folder = Folder::new(&run.path);
    let imports = WalkDir::new(run.path.join(names::IMPORTS)).follow_root_links(false).sort_by_file_name();
    let imports = imports.into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let imports =
        imports.filter_map(|entry| Some(entry.path().strip_prefix(&run.path).ok()?.to_str()?.replace('\\', "/")));
    let files = [names::SCRIPT, names::GIT_DIFF].map(str::to_owned).into_iter().chain(imports);
    files.map(|name| folder.bytes(&name, LARGEST_SOURCE).as_deref().map(fingerprint)).collect()
}

/// It both passed and failed with the same source, commit, parameters, version of the app and kind of device.
fn is_flaky(runs: &[Run]) -> bool {
    let judged = || runs.iter().filter(|(_, meta)| matches!(meta.status, Status::Passed | Status::Failed));
    if judged().all(|(_, meta)| Some(meta.status) == judged().next().map(|(_, first)| first.status)) {
        return false;
    }
    let mut verdicts = HashMap::new();
    judged().any(|(run, meta)| {
        let params = meta.command.split_once(" --param ").map(|(_, params)| params);
        let device = (&meta.device.model, &meta.device.system);
        *verdicts.entry((fingerprints(run), run.commit(), params, &meta.apps, device)).or_insert(meta.status)
            != meta.status
    })
}

fn median(times: &[u64]) -> Option<u64> {
    let mut times = times.to_vec();
    times.sort_unstable();
    times.get(times.len() / 2).copied()
}

/// What its passes used to take and take now, if they have slowed on one device with as many steps.
fn slowing(runs: &[Run]) -> Option<[u64; 2]> {
    let passes = || runs.iter().map(|(_, meta)| meta).filter(|meta| meta.status == Status::Passed);
    let newest = passes().next()?;
    let alike = passes().filter(|meta| meta.device == newest.device && meta.counts.steps == newest.counts.steps);
    let times: Vec<_> = alike.map(|meta| meta.duration_ms).collect();
    let (recent, earlier) =
        times.split_at_checked(RECENT_PASSES).filter(|(_, earlier)| earlier.len() >= RECENT_PASSES)?;
    let (before, now) = (median(earlier)?, median(recent)?);
    (now as f64 > before as f64 * SLOWER_BY.0 && now > before + SLOWER_BY.1).then_some([before, now])
}

fn history(file: &str, all: &[Run], exists: bool) -> Value {
    let latest = &all[..all.len().min(RUNS_SHOWN)];
    json!({
        "file": file, "exists": exists, "escaped": runs::escaped(file), "count": all.len(),
        "runs": latest.iter().rev().map(|(run, _)| runs::row(run)).collect::<Vec<_>>(),
        "longest_ms": latest.iter().map(|(_, meta)| meta.duration_ms).max().unwrap_or(0).max(1),
        "is_flaky": is_flaky(latest), "slowing": slowing(latest),
    })
}

pub async fn list(State(site): State<Arc<Site>>) -> Response {
    pages::answer(site, String::new(), |site| {
        let (kept, files) = (archive::runs_in(&site.reports()?), site.scripts()?);
        let mut by_file: BTreeMap<&str, Vec<Run>> = files.iter().map(|file| (file.as_str(), Vec::new())).collect();
        for (run, meta) in kept.iter().filter_map(|run| Some((run, run.meta.as_ref().ok()?))) {
            // An agent's calls are no script of the project.
            if meta.file != names::SCRIPT || by_file.contains_key(names::SCRIPT) {
                by_file.entry(&meta.file).or_default().push((run, meta));
            }
        }
        let exists = |file: &str| files.binary_search_by(|known| known.as_str().cmp(file)).is_ok();
        let scripts: Vec<_> = by_file.par_iter().map(|(file, runs)| history(file, runs, exists(file))).collect();
        site.show(&pages::SCRIPTS, json!({"scripts": scripts}))
    })
    .await
}
