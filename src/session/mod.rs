//! RunSession: the folder that one run of a script leaves behind.

pub mod archive;
pub mod folder;
pub mod git;
mod heap_dumps;
mod pictures;
mod recorder;
pub mod suite;
mod texts;
pub mod transcript;

pub use pictures::STEP_PICTURE_SIDE;
pub use recorder::{Picture, Recorder};

use crate::base::events::{Failure, Listener, Status};
use crate::base::mask::Masker;
use crate::base::text::file_name_part;
use crate::base::{Error, Result};
use folder::{RunMeta, Writing, names};
use recorder::Desk;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

/// How long the end of a run waits for git in a huge repository.
const GIT_PATIENCE: Duration = Duration::from_secs(1);

pub struct RunSession {
    folder: PathBuf,
    meta: RunMeta,
    recorder: Recorder,
    desk: Desk,
    git: mpsc::Receiver<()>,
    _writing: Option<Writing>,
}

pub struct Finished {
    pub folder: PathBuf,
    /// Masked.
    pub meta: RunMeta,
    /// Why part of the folder could not be written. It does not change the verdict.
    pub write_error: Option<Error>,
}

fn no_folder(reports: &Path, cause: std::io::Error) -> Error {
    Error::io("create a folder in", reports, cause).hint("Choose another place with --out DIR, or out in tapline.toml.")
}

/// Makes the folder that runs are kept in.
pub fn prepare_reports(reports: &Path) -> Result<()> {
    // Only a folder of our own ignores itself: `--out .` must not hide the user's project from git.
    if std::fs::read_dir(reports).is_ok_and(|mut entries| entries.next().is_some()) {
        return Ok(());
    }
    let made = std::fs::create_dir_all(reports).and_then(|()| std::fs::write(reports.join(".gitignore"), "*\n"));
    made.map_err(|cause| no_folder(reports, cause))
}

/// Makes a folder under `reports` that no other run has, named for `name`, the commit and the time.
pub fn new_folder(reports: &Path, name: &str, project: &Path) -> Result<PathBuf> {
    prepare_reports(reports)?;
    let commit = git::short_commit(project).unwrap_or_else(|| "nogit".to_owned());
    let base = format!("{}_{commit}_{}", file_name_part(name), chrono::Local::now().format("%Y%m%d-%H%M%S"));
    let mut folder = reports.join(&base);
    for number in 2.. {
        match std::fs::create_dir(&folder) {
            Err(cause) if cause.kind() == std::io::ErrorKind::AlreadyExists => {
                folder = reports.join(format!("{base}-{number}"))
            }
            created => return created.map(|()| folder).map_err(|cause| no_folder(reports, cause)),
        }
    }
    Ok(folder)
}

impl RunSession {
    /// Starts a run in the empty `folder`. `project` is where to look for git.
    pub fn start(folder: PathBuf, meta: RunMeta, project: &Path, masker: Masker, listener: Box<dyn Listener>) -> Self {
        let _writing = Writing::mark(&folder).ok();
        let (recorder, desk) = Recorder::writing_to(&folder, masker, listener);
        recorder.write_json(names::META, &meta);
        let (sender, git) = mpsc::channel();
        let (project, early) = (project.to_owned(), recorder.clone());
        std::thread::spawn(move || {
            let state = git::State::gather(&project);
            // Written at once, so that a run that is killed has it too.
            early.write_json(names::GIT_INFO, &state.info);
            early.write_text(names::GIT_DIFF, &state.patch);
            sender.send(())
        });
        Self { folder, meta, recorder, desk, git, _writing }
    }

    pub fn recorder(&self) -> &Recorder {
        &self.recorder
    }

    pub fn meta(&mut self) -> &mut RunMeta {
        &mut self.meta
    }

    /// `failures` has the one that decides the verdict first.
    pub fn close(mut self, failures: Vec<Failure>) -> Finished {
        self.meta.status = Status::after(failures.first().map(|failure| &failure.error));
        self.meta.duration_ms = self.recorder.elapsed().as_millis() as u64;
        self.meta.counts = self.recorder.counts();
        self.meta.failures = failures;
        if self.git.recv_timeout(GIT_PATIENCE).is_err() {
            self.recorder.note("Reading the git state took too long, so it is left out.");
        }
        self.recorder.mask_again();
        let meta = self.recorder.masker().apply(self.meta);
        self.recorder.write_json(names::META, &meta);
        Finished { folder: self.folder, meta, write_error: self.desk.close().err() }
    }
}
