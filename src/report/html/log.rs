//! As much of the device log as a page can hold: all of it, or what is around the failure and at the end.

use super::files::Folder;
use crate::session::folder::names;
use memchr::{memchr, memchr_iter, memmem};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

/// The log's share grows with the run, so that a short run's page stays small enough to mail.
const BASE_BYTES: u64 = 64 << 10;
const BYTES_A_STEP: u64 = 4 << 10;
const MOST_BYTES: u64 = 3 << 20;
const CHUNK: u64 = 256 << 10;
const MOST_PROCESSES: usize = 2000;

#[derive(Default, Serialize)]
pub struct Log {
    stretches: Vec<Stretch>,
    /// How many lines the file has.
    lines: u64,
    /// The package of each process whose start or crash is in the file.
    processes: BTreeMap<u32, String>,
    link: Option<String>,
}

#[derive(Serialize)]
struct Stretch {
    /// How many lines come before it.
    first: u64,
    text: String,
}

/// A place in the file, with the number of line ends before it.
#[derive(Clone, Copy, Default)]
struct Place {
    byte: u64,
    line: u64,
}

impl Log {
    /// `failure` is how many lines had arrived when the run failed.
    pub fn read(folder: &Folder, steps: usize, failure: Option<u64>) -> Self {
        let mut log = Self { link: folder.link(names::LOG), ..Self::default() };
        let budget = (BASE_BYTES + BYTES_A_STEP * steps as u64).min(MOST_BYTES);
        // What was read before an error is still worth showing.
        _ = folder.open(names::LOG).map(|file| log.fill(&file, budget, failure));
        log
    }

    fn fill(&mut self, file: &File, budget: u64, failure: Option<u64>) -> io::Result<()> {
        let (end, failure) = self.survey(file, failure)?;
        let mut tail = end.byte.saturating_sub(budget);
        if let Some(failure) = failure.filter(|failure| failure.byte.saturating_sub(budget / 2) < tail) {
            let around = failure.byte.saturating_sub(budget / 2)..failure.byte + budget / 4;
            tail = (end.byte - budget / 4).max(around.end);
            self.stretches.push(Stretch::read(file, around, failure, end)?);
        }
        self.stretches.push(Stretch::read(file, tail..end.byte, end, end)?);
        Ok(())
    }

    /// One pass in bounded memory. Gives the end of the file, and the place of line `wanted`.
    fn survey(&mut self, file: &File, wanted: Option<u64>) -> io::Result<(Place, Option<Place>)> {
        let (mut reader, mut chunk) = (BufReader::new(file), Vec::new());
        let (mut at, mut found) = (Place::default(), wanted.filter(|line| *line == 0).map(|_| Place::default()));
        while reader.by_ref().take(CHUNK).read_to_end(&mut chunk)? > 0 {
            reader.by_ref().take(CHUNK).read_until(b'\n', &mut chunk)?;
            let lines = memchr_iter(b'\n', &chunk).count() as u64;
            if let Some(line) = wanted.filter(|line| (at.line + 1..=at.line + lines).contains(line)) {
                let line_end = memchr_iter(b'\n', &chunk).nth((line - at.line - 1) as usize);
                found = line_end.map(|line_end| Place { byte: at.byte + line_end as u64 + 1, line });
            }
            self.learn_processes(&chunk);
            at = Place { byte: at.byte + chunk.len() as u64, line: at.line + lines };
            self.lines = at.line + u64::from(!chunk.ends_with(b"\n"));
            chunk.clear();
        }
        Ok((at, found))
    }

    fn learn_processes(&mut self, chunk: &[u8]) {
        let after = |words: &'static str| {
            memmem::find_iter(chunk, words).map(move |at| {
                let rest = &chunk[at + words.len()..chunk.len().min(at + 300)];
                String::from_utf8_lossy(&rest[..memchr(b'\n', rest).unwrap_or(rest.len())])
            })
        };
        let mut learn = |pid: &str, process: &str| {
            if let (Ok(pid), true) = (pid.trim().parse(), self.processes.len() < MOST_PROCESSES) {
                self.processes.insert(pid, process.split([':', '/', ' ']).next().unwrap_or_default().to_owned());
            }
        };
        for rest in after(": Start proc ") {
            rest.split_once(':').into_iter().for_each(|(pid, process)| learn(pid, process));
        }
        for rest in after("AndroidRuntime: Process: ") {
            rest.split_once(", PID:").into_iter().for_each(|(process, pid)| learn(pid, process));
        }
    }
}

impl Stretch {
    /// The whole lines within `bytes`, numbered from `known`, which is in that range or at its end.
    fn read(mut file: &File, bytes: Range<u64>, known: Place, end: Place) -> io::Result<Self> {
        // The byte before says whether the range starts a line.
        let start = bytes.start.saturating_sub(1);
        let mut read = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.take(bytes.end.saturating_sub(start)).read_to_end(&mut read)?;
        let from = if bytes.start == 0 { 0 } else { memchr(b'\n', &read).map_or(read.len(), |at| at + 1) };
        let to = if bytes.end >= end.byte { read.len() } else { memchr::memrchr(b'\n', &read).map_or(0, |at| at + 1) };
        let before_known = read.get(from..known.byte.saturating_sub(start) as usize).unwrap_or_default();
        Ok(Self {
            first: known.line.saturating_sub(memchr_iter(b'\n', before_known).count() as u64),
            text: String::from_utf8_lossy(read.get(from..to).unwrap_or_default()).into_owned(),
        })
    }
}
