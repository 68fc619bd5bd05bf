//! The state of the git repository that a script lives in.

use git2::{Delta, DiffFormat, DiffOptions, Repository};
use serde::{Deserialize, Serialize};
use std::path::Path;

const FILES_LISTED: usize = 200;
/// A larger file is named, and its changes are left out.
const LARGEST_FILE: u64 = 512 << 10;
const LARGEST_PATCH: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    pub repository: bool,
    /// Nothing before the first commit.
    pub commit: Option<String>,
    pub summary: Option<String>,
    /// Nothing on a detached head.
    pub branch: Option<String>,
    /// Changed and untracked files, at most 200.
    pub changed: Vec<String>,
    pub changed_count: usize,
}

#[derive(Default)]
pub struct State {
    pub info: Info,
    pub patch: String,
}

pub fn short_commit(folder: &Path) -> Option<String> {
    let commit = Repository::discover(folder).ok()?.refname_to_id("HEAD").ok()?;
    Some(commit.to_string()[..7].to_owned())
}

impl State {
    /// Whatever cannot be read is left empty.
    pub fn gather(folder: &Path) -> Self {
        let mut state = Self::default();
        let Ok(repository) = Repository::discover(folder) else { return state };
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let commit = repository.head().and_then(|head| head.peel_to_commit()).ok();
        let head = repository.find_reference("HEAD").ok();
        state.info = Info {
            repository: true,
            commit: commit.as_ref().map(|commit| commit.id().to_string()),
            summary: commit.as_ref().and_then(|commit| commit.summary_bytes()).map(text),
            branch: head.and_then(|head| Some(text(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?))),
            ..Info::default()
        };
        _ = state.add_changes(&repository, commit.and_then(|commit| commit.tree().ok()).as_ref());
        state
    }

    fn add_changes(&mut self, repository: &Repository, tree: Option<&git2::Tree>) -> Result<(), git2::Error> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).ignore_submodules(true).max_size(LARGEST_FILE as i64);
        let diff = repository.diff_tree_to_workdir_with_index(tree, Some(&mut options))?;
        self.info.changed_count = diff.deltas().len();
        let mut shown = DiffOptions::new();
        let mut any_shown = false;
        for delta in diff.deltas().take(FILES_LISTED) {
            let Some(path) = delta.new_file().path() else { continue };
            self.info.changed.push(path.to_string_lossy().into_owned());
            let is_small = delta.new_file().size().max(delta.old_file().size()) <= LARGEST_FILE;
            if delta.status() != Delta::Untracked && is_small && !holds_secrets(path) {
                shown.pathspec(path)?;
                any_shown = true;
            }
        }
        if !any_shown {
            return Ok(());
        }
        shown.disable_pathspec_match(true).max_size(LARGEST_FILE as i64);
        repository.diff_tree_to_workdir_with_index(tree, Some(&mut shown))?.print(DiffFormat::Patch, |_, _, line| {
            self.patch.extend(Some(line.origin()).filter(|origin| "+- ".contains(*origin)));
            self.patch.push_str(&String::from_utf8_lossy(line.content()));
            self.patch.len() < LARGEST_PATCH
        })
    }
}

fn holds_secrets(path: &Path) -> bool {
    const ENDINGS: [&str; 11] = [
        ".env",
        ".pem",
        ".key",
        ".p12",
        ".pfx",
        ".p8",
        ".jks",
        ".keystore",
        ".ppk",
        "key.properties",
        "keystore.properties",
    ];
    const BEGINNINGS: [&str; 7] = [".env", ".netrc", "id_rsa", "id_ecdsa", "id_ed25519", "adbkey", "credentials"];
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
}
