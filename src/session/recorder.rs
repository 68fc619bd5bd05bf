//! Where a run's events and evidence go. Encoding and writing happen on threads of their own.

use super::folder::{self, Counts, names};
use super::{pictures, texts};
use crate::base::events::{Event, Listener, Record, ShotId, Status, StepId};
use crate::base::mask::Masker;
use crate::base::{Error, Result, lock};
use crate::screen::Screen;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;
use tokio::time::Instant;

/// How far the writers may fall behind before the script waits for them.
const TEXTS_QUEUED: usize = 256;
const PICTURES_QUEUED: usize = 16;

/// A picture as the device gave it.
pub struct Picture {
    pub bytes: Vec<u8>,
    /// The read that says where secrets are showing.
    pub screen: Arc<Screen>,
    /// Whether things may have moved between that read and the picture.
    pub may_have_moved: bool,
}

/// Clones record into the same run.
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

struct Shared {
    masker: Masker,
    started: Instant,
    /// The runtime whose clock the run is on, for threads outside it.
    clock: Option<tokio::runtime::Handle>,
    state: Mutex<State>,
    writers: Option<Writers>,
}

struct Writers {
    folder: PathBuf,
    texts: SyncSender<texts::Job>,
    pictures: SyncSender<pictures::Job>,
}

struct State {
    listener: Box<dyn Listener>,
    counts: Counts,
    shots: u32,
    secrets_masked: usize,
    notes: HashSet<String>,
    files: HashSet<String>,
}

/// The threads that write.
pub(super) struct Desk {
    recorder: Recorder,
    texts: JoinHandle<Result<()>>,
    pictures: JoinHandle<Result<()>>,
}

impl Desk {
    /// Waits until all is written, and gives the first failure.
    pub fn close(self) -> Result<()> {
        let join = |thread: JoinHandle<Result<()>>| {
            thread.join().unwrap_or_else(|_| Err(Error::failed("Writing the evidence broke down")))
        };
        // Pictures first, because they may still have a note for the journal.
        self.recorder.send_picture(pictures::Job::Close);
        let pictures = join(self.pictures);
        self.recorder.send_text(texts::Job::Close);
        join(self.texts).and(pictures)
    }
}

impl Recorder {
    /// For a command that keeps no folder.
    pub fn unsaved(masker: Masker, listener: Box<dyn Listener>) -> Self {
        Self::new(listener, masker, None)
    }

    pub(super) fn writing_to(folder: &Path, masker: Masker, listener: Box<dyn Listener>) -> (Self, Desk) {
        let ((text_sender, text_jobs), (picture_sender, picture_jobs)) =
            (sync_channel(TEXTS_QUEUED), sync_channel(PICTURES_QUEUED));
        let writers = Writers { folder: folder.to_owned(), texts: text_sender, pictures: picture_sender };
        let recorder = Self::new(listener, masker, Some(writers));
        let text_writer = texts::Writer::new(folder, recorder.masker().clone());
        let picture_writer = pictures::Writer::new(folder, recorder.clone());
        let texts = std::thread::spawn(move || text_writer.run(&text_jobs));
        let pictures = std::thread::spawn(move || picture_writer.run(&picture_jobs));
        (recorder.clone(), Desk { recorder, texts, pictures })
    }

    fn new(listener: Box<dyn Listener>, masker: Masker, writers: Option<Writers>) -> Self {
        let state = State {
            listener,
            counts: Counts::default(),
            shots: 0,
            secrets_masked: masker.len(),
            notes: HashSet::new(),
            files: HashSet::from([names::LOG.to_owned()]),
        };
        let clock = tokio::runtime::Handle::try_current().ok();
        Self(Arc::new(Shared { masker, started: Instant::now(), clock, state: Mutex::new(state), writers }))
    }

    pub fn saves_evidence(&self) -> bool {
        self.0.writers.is_some()
    }

    fn send_text(&self, job: texts::Job) {
        self.0.writers.iter().zip([job]).for_each(|(writers, job)| _ = writers.texts.send(job));
    }

    fn send_picture(&self, job: pictures::Job) {
        self.0.writers.iter().zip([job]).for_each(|(writers, job)| _ = writers.pictures.send(job));
    }

    pub fn masker(&self) -> &Masker {
        &self.0.masker
    }

    /// Hides `secret` from now on, and in what is already written.
    pub fn add_secret(&self, secret: &str) {
        self.add_secrets([secret]);
    }

    pub fn add_secrets<'a>(&self, secrets: impl IntoIterator<Item = &'a str>) {
        self.0.masker.add_all(secrets);
        self.mask_again();
    }

    /// Does nothing unless a secret has become known since, here or in another run of the suite.
    pub(super) fn mask_again(&self) {
        let known = self.0.masker.len();
        if std::mem::replace(&mut lock(&self.0.state).secrets_masked, known) != known {
            self.send_text(texts::Job::MaskAgain);
            self.send_picture(pictures::Job::MaskAgain);
        }
    }

    pub fn elapsed(&self) -> Duration {
        let _clock = self.0.clock.as_ref().map(tokio::runtime::Handle::enter);
        self.0.started.elapsed()
    }

    pub fn counts(&self) -> Counts {
        lock(&self.0.state).counts
    }

    pub fn count_action(&self) {
        lock(&self.0.state).counts.actions += 1;
    }

    pub fn new_step(&self) -> StepId {
        let counts = &mut lock(&self.0.state).counts;
        counts.steps += 1;
        StepId(counts.steps)
    }

    pub fn emit(&self, event: Event) {
        let mut state = lock(&self.0.state);
        state.counts.failed += u32::from(matches!(event, Event::Ended { status: Status::Failed | Status::Error, .. }));
        state.counts.healed += u32::from(
            matches!(&event, Event::Ended { status: Status::Passed, activity, .. } if !activity.healed.is_empty()),
        );
        let record = Record {
            ms: self.elapsed().as_millis() as u64,
            log_lines: state.counts.log_lines,
            event: self.0.masker.apply(event),
        };
        state.listener.hear(&record);
        self.send_text(texts::Job::Record(Box::new(record)));
    }

    /// Says something about the run, once however often it happens.
    pub fn note(&self, text: &str) {
        if lock(&self.0.state).notes.insert(text.to_owned()) {
            self.emit(Event::Note { text: text.to_owned() });
        }
    }

    pub fn note_missing_picture(&self, cause: &Error) {
        self.note(&format!("A picture is missing. {}.", cause.message));
    }

    /// Adds whole lines to the device log.
    pub fn log(&self, lines: String) {
        lock(&self.0.state).counts.log_lines += lines.lines().count() as u64;
        self.append_log(names::LOG, lines);
    }

    pub fn append_log(&self, file: &str, lines: String) {
        self.send_text(texts::Job::Log(file.to_owned(), lines));
    }

    /// The device log's file, with all that has arrived in it. `None` if none is kept, or lines are missing from it.
    pub fn whole_log(&self) -> Option<PathBuf> {
        let (sender, is_whole) = sync_channel(1);
        self.send_text(texts::Job::IsLogWhole(sender));
        is_whole.recv().ok().filter(|is_whole| *is_whole).and_then(|_| self.path_of(names::LOG).ok())
    }

    /// Where a file of the run goes that is not written through the recorder.
    pub fn path_of(&self, file: &str) -> Result<PathBuf> {
        let writers = self.0.writers.as_ref().ok_or_else(|| {
            Error::usage("This needs a run's folder to write to, and none is kept here")
                .hint("Run a whole script that has it, or use it through `tapline mcp`.")
        })?;
        let path = writers.folder.join(file);
        let folder = path.parent().unwrap_or(&writers.folder);
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, cause))?;
        Ok(path)
    }

    /// Overwrites the secrets in a file that is no text, now and whenever another becomes known.
    pub fn keep_blanked(&self, file: &str) {
        self.send_text(texts::Job::Blank(file.to_owned()));
    }

    pub fn write_text(&self, file: &str, text: &str) {
        self.send_text(texts::Job::File(file.to_owned(), text.to_owned()));
    }

    pub(super) fn write_json(&self, file: &str, value: &impl serde::Serialize) {
        self.write_text(file, &serde_json::to_string_pretty(value).expect("tapline's own types are valid JSON"));
    }

    pub fn save_script(&self, text: &str) {
        self.write_text(names::SCRIPT, text);
    }

    pub fn save_import(&self, file: &str, text: &str) {
        self.write_text(&folder::import_copy(file), text);
    }

    pub fn save_tree(&self, screen: Arc<Screen>) -> ShotId {
        let shot = {
            let mut state = lock(&self.0.state);
            state.shots += 1;
            ShotId(state.shots)
        };
        self.send_picture(pictures::Job::Tree(shot, screen));
        shot
    }

    /// Saves a small copy for the report and, under `file`, one at full size.
    pub fn save_picture(&self, shot: ShotId, picture: Picture, file: Option<String>) {
        lock(&self.0.state).counts.pictures += 1;
        self.send_picture(pictures::Job::Picture(shot, picture, folder::picture_file(shot), file));
    }

    /// Saves a picture that goes with a shot's own, and gives the file of its small copy.
    pub fn save_companion(&self, shot: ShotId, role: &str, picture: Picture, file: String) -> String {
        let small = folder::picture_file(shot).replace(".jpg", &format!(".{role}.jpg"));
        self.send_picture(pictures::Job::Picture(shot, picture, small.clone(), Some(file)));
        small
    }

    /// A file name in `folder` that no other of this run has, whatever the letter case.
    pub fn new_file(&self, folder: &str, name: &str, ending: &str) -> String {
        let name = crate::base::text::file_name_part(&self.0.masker.text(name));
        // Windows cannot unzip a file with a device's name.
        let is_reserved = ["con", "prn", "aux", "nul", "com", "lpt"]
            .contains(&name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit()));
        let mut state = lock(&self.0.state);
        let numbered = |number: usize| {
            if number == 1 && !is_reserved {
                format!("{folder}/{name}.{ending}")
            } else {
                format!("{folder}/{name}-{number}.{ending}")
            }
        };
        (1..).map(numbered).find(|file| state.files.insert(file.to_lowercase())).expect("numbers do not run out")
    }

    pub fn screenshot_file(&self, name: &str) -> String {
        self.new_file("screenshots", name, "png")
    }
}
