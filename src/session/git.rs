//! The state of the git repository that a script lives in.

use git2::{Delta, DiffFormat, DiffOptions, ErrorCode, IndexEntry, IndexEntryExtendedFlag, Repository};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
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
    /// Why the repository, or its changes, could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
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

/// Whether git follows this file, as it then does whatever `.gitignore` says.
pub fn is_tracked(file: &Path) -> bool {
    let entry = || {
        let repository = Repository::discover(file.parent()?).ok()?;
        let (file, root) = (
            dunce::canonicalize(file.parent()?).ok()?.join(file.file_name()?),
            dunce::canonicalize(repository.workdir()?).ok()?,
        );
        repository.index().ok()?.get_path(file.strip_prefix(root).ok()?, 0)
    };
    entry().is_some()
}

impl State {
    pub fn gather(folder: &Path) -> Self {
        let mut state = Self::default();
        let repository = match Repository::discover(folder) {
            Ok(repository) => repository,
            Err(cause) => {
                // In a container the folder often has another owner, which git refuses too.
                state.info.problem = (cause.code() != ErrorCode::NotFound).then(|| cause.message().to_owned());
                return state;
            }
        };
        let commit = repository.head().and_then(|head| head.peel_to_commit()).ok();
        let head = repository.find_reference("HEAD").ok();
        state.info = Info {
            repository: true,
            commit: commit.as_ref().map(|commit| commit.id().to_string()),
            summary: commit.as_ref().and_then(|commit| commit.summary_bytes()).map(text),
            branch: head.and_then(|head| Some(text(head.symbolic_target_bytes()?.strip_prefix(b"refs/heads/")?))),
            ..Info::default()
        };
        let read = state.add_changes(&repository, commit.and_then(|commit| commit.tree().ok()).as_ref());
        // The user's error is that of a patch that has reached its limit.
        state.info.problem =
            read.err().filter(|cause| cause.code() != ErrorCode::User).map(|cause| cause.message().to_owned());
        state
    }

    fn add_changes(&mut self, repository: &Repository, tree: Option<&git2::Tree>) -> Result<(), git2::Error> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).ignore_submodules(true).max_size(LARGEST_FILE as i64);
        let diff = repository.diff_tree_to_workdir_with_index(tree, Some(&mut options))?;
        // A sparse checkout leaves files out on purpose.
        let is_left_out =
            |entry: &IndexEntry| IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree();
        let left_out: HashSet<_> = repository.index()?.iter().filter(is_left_out).map(|entry| entry.path).collect();
        let deltas = diff.deltas().filter_map(|delta| Some((delta.new_file().path_bytes()?, delta)));
        let deltas: Vec<_> = deltas.filter(|(path, _)| !left_out.contains(*path)).collect();
        self.info.changed_count = deltas.len();
        let mut shown = DiffOptions::new();
        let mut any_shown = false;
        for (path, delta) in deltas.into_iter().take(FILES_LISTED) {
            self.info.changed.push(text(path));
            let is_small = delta.new_file().size().max(delta.old_file().size()) <= LARGEST_FILE;
            if delta.status() != Delta::Untracked && is_small && !holds_secrets(&text(path)) {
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

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn holds_secrets(path: &str) -> bool {
    const ENDINGS: [&str; 13] = [
        // Tables of accounts. Only the row that is lent is known to be secret.
        ".csv",
        ".tsv",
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
    let name = path.rsplit('/').next().unwrap_or_default().to_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        || BEGINNINGS.iter().any(|beginning| name.starts_with(beginning))
}
