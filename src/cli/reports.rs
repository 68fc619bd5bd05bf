//! `tapline report` and `tapline merge`, and the end of a suite.

use super::output::{Answer, Output, is_github, warn};
use crate::base::events::Status;
use crate::base::style::{BOLD, sign};
use crate::base::text::{duration, printable};
use crate::base::{Error, Result};
use crate::report::console;
use crate::report::{self, html, junit, summary};
use crate::session::folder::{RunMeta, names};
use crate::session::suite::{self, Attempt, Entry, SuiteMeta};
use crate::suite::merge::Shards;
use crate::suite::select::not_a_run;
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::time::Duration;

const FAILURES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct ReportArguments {
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

#[derive(clap::Args)]
pub struct MergeArguments {
    /// The shards' folders, or a folder above them
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where the joined suite's folder goes
    #[arg(long, env = "TAPLINE_OUT", value_name = "DIR", default_value = "reports")]
    out: PathBuf,
    /// Also write JUnit XML here
    #[arg(long, env = "TAPLINE_JUNIT", value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn report(ReportArguments { folder }: &ReportArguments) -> Result<Answer> {
    let page = if folder.join(suite::META).is_file() {
        let runs = std::fs::read_dir(folder)
            .map_err(|cause| Error::io("read", folder, cause))?
            .flatten()
            .map(|entry| entry.path());
        runs.filter(|run| run.join(names::META).is_file()).try_for_each(|run| html::render(&run).map(drop))?;
        report::write_suite(folder, &SuiteMeta::load(folder)?)?
    } else if folder.join(names::META).is_file() {
        html::render(folder)?
    } else {
        return Err(not_a_run(folder));
    };
    Ok(Answer {
        text: format!("Report: {}", printable(&page.to_string_lossy())),
        json: serde_json::json!({"report": page}),
        exit_code: 0,
    })
}

pub fn merge(arguments: &MergeArguments, output: Output) -> Result<Answer> {
    let shards = Shards::find(&arguments.folders)?;
    let missing = shards.missing();
    let folder = crate::session::new_folder(&arguments.out, "suite", Path::new("."))?;
    let meta = shards.merge_into(&folder)?;
    let mut answer = tell_ci(&meta, arguments.junit.as_deref(), output, conclude_suite(&folder, &meta));
    for number in &missing {
        _ = write!(answer.text, "\n{} Shard {number} is missing.", sign(Status::Error));
    }
    if !missing.is_empty() && answer.exit_code == 0 {
        answer.exit_code = Status::Error.exit_code();
    }
    answer.json["missing_shards"] = missing.into();
    Ok(answer)
}

/// Writes the suite's pages, and says how it ended.
pub fn conclude_suite(folder: &Path, meta: &SuiteMeta) -> Answer {
    let index = meta
        .save(folder)
        .and_then(|()| report::write_suite(folder, meta))
        .inspect_err(|error| warn(&console::error(error)))
        .ok();
    let mut text = String::new();
    let troubled = meta.scripts.iter().filter(|script| matches!(script.status(), Status::Failed | Status::Error));
    let runs = troubled.filter_map(|script| Some(folder.join(script.deciding()?.folder.as_ref()?)));
    for (run, meta) in runs.filter_map(|run| RunMeta::load(&run).ok().map(|meta| (run, meta))).take(FAILURES_SHOWN) {
        _ = writeln!(
            text,
            "\n{}\n  Report: {}",
            console::verdict(&run, &meta),
            printable(&run.join(names::REPORT).to_string_lossy())
        );
    }
    _ = write!(
        text,
        "\n{} {BOLD}{}{BOLD:#} in {}",
        sign(meta.status()),
        meta.tally(),
        duration(Duration::from_millis(meta.duration_ms))
    );
    text.extend(index.iter().map(|index| format!("\n  Report: {}", printable(&index.to_string_lossy()))));
    let scripts: Vec<_> = meta
        .scripts
        .iter()
        .map(|script| serde_json::json!({"file": script.file, "status": script.verdict()}))
        .collect();
    Answer {
        text,
        json: serde_json::json!({"status": meta.status(), "report": index, "scripts": scripts}),
        exit_code: meta.status().exit_code(),
    }
}

/// Writes the JUnit file that was asked for. A job that lacks it must not look like a success.
pub fn tell_ci(meta: &SuiteMeta, junit_file: Option<&Path>, output: Output, mut answer: Answer) -> Answer {
    if let Some(Err(error)) = junit_file.map(|file| write_in_place(file, &junit::render(meta))) {
        warn(&console::error(&error));
        answer.exit_code = answer.exit_code.max(error.code.exit_code());
    }
    tell_github(meta, output);
    answer
}

/// For a run that never got to its scripts.
pub fn tell_ci_of_refusal(error: &Error, junit_file: Option<&Path>) {
    let (file, attempts) = ("tapline run".to_owned(), vec![Attempt::never_started(error.clone())]);
    let meta = SuiteMeta::new(vec![Entry { path: file.clone(), file, tags: Vec::new(), attempts }]);
    _ = junit_file.map(|file| write_in_place(file, &junit::render(&meta)));
}

/// The file may be a link, or `/dev/stdout`.
fn write_in_place(file: &Path, text: &str) -> Result<()> {
    let folders = std::fs::create_dir_all(file.parent().unwrap_or(Path::new("")));
    folders.and_then(|()| std::fs::write(file, text)).map_err(|cause| Error::io("write", file, cause))
}

/// The annotations and the job's summary.
fn tell_github(meta: &SuiteMeta, output: Output) {
    if !is_github() {
        return;
    }
    for annotation in meta.scripts.iter().filter_map(summary::annotation) {
        // GitHub reads both streams, and with `--json` the usual one holds one line only.
        _ = if output.json {
            writeln!(std::io::stderr(), "{annotation}")
        } else {
            writeln!(std::io::stdout(), "{annotation}")
        };
    }
    if let Some(file) = std::env::var_os("GITHUB_STEP_SUMMARY") {
        _ = std::fs::File::options()
            .append(true)
            .create(true)
            .open(file)
            .and_then(|mut file| writeln!(file, "{}", summary::markdown(meta)));
    }
}
