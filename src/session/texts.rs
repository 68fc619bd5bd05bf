//! Writing a run's text files, masked, and masking them again when a secret becomes known.

use super::folder::{self, names};
use super::transcript::Transcript;
use crate::base::events::Record;
use crate::base::mask::Masker;
use crate::base::{Error, Result, draft};
use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender};

const LARGEST_LOG: usize = 512 << 20;

pub enum Job {
    Record(Box<Record>),
    /// A log's file, and more lines for it.
    Log(String, String),
    IsLogWhole(SyncSender<bool>),
    Blank(String),
    File(String, String),
    MaskAgain,
    Close,
}

pub struct Writer {
    folder: PathBuf,
    masker: Masker,
    transcript: Transcript,
    /// Unbuffered, so that a run that is killed has lost nothing.
    open: HashMap<String, File>,
    written: BTreeSet<String>,
    blanked: Vec<String>,
    log_sizes: HashMap<String, usize>,
}

impl Writer {
    pub fn new(folder: &Path, masker: Masker) -> Self {
        Self {
            folder: folder.to_owned(),
            masker,
            transcript: Transcript::default(),
            open: HashMap::new(),
            written: BTreeSet::new(),
            blanked: Vec::new(),
            log_sizes: HashMap::new(),
        }
    }

    /// Goes on after a failure, and returns the first.
    pub fn run(mut self, jobs: &Receiver<Job>) -> Result<()> {
        let mut outcome = Ok(());
        for job in jobs {
            let done = match job {
                Job::Record(record) => self.record(&record),
                Job::Log(name, lines) => self.log(&name, &lines),
                Job::IsLogWhole(answer) => {
                    let is_cut = self.log_sizes.get(names::LOG).is_some_and(|size| *size > LARGEST_LOG);
                    _ = answer.send(outcome.is_ok() && !is_cut);
                    Ok(())
                }
                Job::Blank(name) => {
                    let done = self.hide_secrets(&name, |path| super::heap_dumps::blank(path, &self.masker));
                    self.blanked.push(name);
                    done
                }
                Job::File(name, text) => {
                    let done = folder::write(&self.folder.join(&name), self.masked(&name, &text).as_bytes());
                    self.written.insert(name);
                    done
                }
                Job::MaskAgain => self.mask_again(),
                Job::Close => break,
            };
            outcome = outcome.and(done);
        }
        outcome
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        self.append(names::JOURNAL, &(serde_json::to_string(record).expect("a record is valid JSON") + "\n"))?;
        match self.transcript.line(record) {
            Some(line) => self.append(names::CONSOLE, &format!("{}\n", anstream::adapter::strip_str(&line))),
            None => Ok(()),
        }
    }

    fn log(&mut self, name: &str, lines: &str) -> Result<()> {
        let size = self.log_sizes.entry(name.to_owned()).or_default();
        let had_room = *size <= LARGEST_LOG;
        *size += lines.len();
        match (had_room, *size <= LARGEST_LOG) {
            (_, true) => self.append(name, lines),
            (true, false) => {
                self.append(name, &format!("--------- the log is cut here, at {} MB\n", LARGEST_LOG >> 20))
            }
            (false, false) => Ok(()),
        }
    }

    fn append(&mut self, name: &str, text: &str) -> Result<()> {
        let (path, text) = (self.folder.join(name), self.masked(name, text));
        let mut write = || {
            if !self.open.contains_key(name) {
                std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
                self.open.insert(name.to_owned(), File::options().create(true).append(true).open(&path)?);
                self.written.insert(name.to_owned());
            }
            (&self.open[name]).write_all(text.as_bytes())
        };
        write().map_err(|cause| Error::io("write", &path, cause))
    }

    /// JSON is masked value by value, so that a secret such as `1` or `true` cannot damage it.
    fn masked<'a>(&self, name: &str, text: &'a str) -> Cow<'a, str> {
        if !self.masker.finds(text) {
            return Cow::Borrowed(text);
        }
        let is_json = name.ends_with(".json") || name.ends_with(".jsonl");
        match serde_json::from_str::<serde_json::Value>(text).ok().filter(|_| is_json) {
            Some(mut json) => {
                self.masker.json(&mut json);
                Cow::Owned(if name == names::JOURNAL { format!("{json}\n") } else { format!("{json:#}") })
            }
            None => self.masker.text(text),
        }
    }

    fn mask_again(&mut self) -> Result<()> {
        self.open.clear();
        let texts = self.written.iter().map(|name| self.hide_secrets(name, |path| self.mask_file(name, path)));
        let others = self
            .blanked
            .iter()
            .map(|name| self.hide_secrets(name, |path| super::heap_dumps::blank(path, &self.masker)));
        texts.chain(others).fold(Ok(()), Result::and)
    }

    fn hide_secrets(&self, name: &str, hide: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<()> {
        let path = self.folder.join(name);
        hide(&path).map_err(|cause| {
            // Better no file than one with a secret in it.
            _ = std::fs::remove_file(&path);
            Error::io("hide a secret in", &path, cause)
        })
    }

    /// Line by line, because the log can be larger than the memory.
    fn mask_file(&self, name: &str, path: &Path) -> std::io::Result<()> {
        let end = if name.ends_with(".json") { b'\0' } else { b'\n' };
        let pieces = || {
            let mut reader = BufReader::new(File::open(path)?);
            std::io::Result::Ok(std::iter::from_fn(move || {
                let mut piece = Vec::new();
                let read = reader
                    .read_until(end, &mut piece)
                    .map(|length| (length > 0).then(|| String::from_utf8_lossy(&piece).into_owned()));
                read.transpose()
            }))
        };
        if !pieces()?.any(|piece| piece.map_or(true, |piece| self.masker.finds(&piece))) {
            return Ok(());
        }
        let draft = draft::beside(path).map_err(std::io::Error::other)?;
        let mut copy = BufWriter::new(File::create(draft.path())?);
        pieces()?.try_for_each(|piece| copy.write_all(self.masked(name, &piece?).as_bytes()))?;
        drop(copy.into_inner()?);
        draft.keep().map_err(std::io::Error::other)
    }
}
