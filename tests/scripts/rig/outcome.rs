//! What came of a script, with the assertions that tests make about it.

use std::path::PathBuf;
use std::rc::Rc;
use tapline::base::events::{Event, Failure, Record, Status};
use tapline::report::console;
use tapline::script::Library;
use tapline::session::Finished;
use tempfile::TempDir;

pub struct Outcome {
    /// `None` if `check` refused the script.
    pub status: Option<Status>,
    pub failures: Vec<Failure>,
    /// What the terminal would show at the end.
    pub said: String,
    pub folder: PathBuf,
    pub duration_ms: u64,
    _project: Option<Rc<TempDir>>,
}

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

impl Outcome {
    pub(super) fn refused(library: &Library, failures: Vec<Failure>) -> Self {
        let source = |file: &str| library.loaded(file).map(|script| script.written().to_owned());
        let said =
            failures.iter().map(|failure| plain(&console::failure(failure, &source))).collect::<Vec<_>>().join("\n");
        Self { status: None, failures, said, folder: PathBuf::new(), duration_ms: 0, _project: None }
    }

    pub(super) fn finished(Finished { folder, meta, write_error }: Finished, project: Rc<TempDir>) -> Self {
        assert_eq!(write_error, None);
        let said = plain(&console::verdict(&folder, &meta));
        Self {
            status: Some(meta.status),
            failures: meta.failures,
            said,
            folder,
            duration_ms: meta.duration_ms,
            _project: Some(project),
        }
    }

    #[track_caller]
    pub fn ends(self, status: Option<Status>, words: &str) -> Self {
        assert!(
            self.status == status && self.said.contains(words),
            "wanted {status:?} with {words:?}, got {:?}:\n{}\n{}",
            self.status,
            self.read("console.log"),
            self.said
        );
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.ends(Some(Status::Passed), "")
    }

    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        self.ends(Some(Status::Failed), words)
    }

    #[track_caller]
    pub fn ends_unknown(self, words: &str) -> Self {
        self.ends(Some(Status::Error), words)
    }

    #[track_caller]
    pub fn gets_refused(self, words: &str) -> Self {
        self.ends(None, words)
    }

    #[track_caller]
    pub fn saying(self, words: &str) -> Self {
        let status = self.status;
        self.ends(status, words)
    }

    /// A file of the run's folder, or nothing.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap_or_default()
    }

    pub fn records(&self) -> Vec<Record> {
        self.read("steps.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Each step's title and status, in the order in which they ended.
    pub fn steps(&self) -> Vec<(String, Status)> {
        let records = self.records();
        let title_of = |wanted| {
            records.iter().find_map(|record| {
                if let Event::Started { step, title, .. } = &record.event {
                    (*step == wanted).then(|| title.clone())
                } else {
                    None
                }
            })
        };
        records
            .iter()
            .filter_map(|record| {
                if let Event::Ended { step, status, .. } = record.event {
                    Some((title_of(step)?, status))
                } else {
                    None
                }
            })
            .collect()
    }

    pub fn printed(&self) -> Vec<String> {
        self.records()
            .into_iter()
            .filter_map(|record| if let Event::Printed { text } = record.event { Some(text) } else { None })
            .collect()
    }

    pub fn notes(&self) -> Vec<String> {
        self.records()
            .into_iter()
            .filter_map(|record| if let Event::Note { text } = record.event { Some(text) } else { None })
            .collect()
    }

    /// The failure's file and line, then those of its callers.
    pub fn trace(&self) -> Vec<String> {
        self.failures[0].trace.iter().map(|location| format!("{}:{}", location.file, location.line)).collect()
    }
}
