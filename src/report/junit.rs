//! A suite as JUnit XML, which CI systems read.

use super::console;
use crate::base::Error;
use crate::base::events::Status;
use crate::base::text::printable;
use crate::session::suite::{Attempt, Entry, SuiteMeta};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use std::time::Duration;

pub fn render(suite: &SuiteMeta) -> String {
    let mut cases = TestSuite::new("tapline");
    cases
        .set_timestamp(suite.started)
        .set_time(Duration::from_millis(suite.duration_ms))
        .add_test_cases(suite.scripts.iter().map(case));
    let mut report = Report::new("tapline");
    report.set_time(Duration::from_millis(suite.duration_ms)).add_test_suite(cases);
    report.to_string().expect("writing to memory does not fail")
}

fn kind(status: Status) -> NonSuccessKind {
    if status == Status::Failed { NonSuccessKind::Failure } else { NonSuccessKind::Error }
}

/// The message, and the whole story.
fn words(attempt: Option<&Attempt>) -> (String, String) {
    let failure = attempt
        .and_then(|attempt| attempt.failure.clone())
        .unwrap_or_else(|| Error::device("The script did not finish").into());
    let report = attempt
        .and_then(|attempt| attempt.folder.as_ref())
        .map(|folder| format!("\n  Report: {}/report.html", printable(folder)));
    let story = anstream::adapter::strip_str(&console::failure(&failure, &|_| None)).to_string();
    (printable(&failure.error.message).into_owned(), story + report.as_deref().unwrap_or_default())
}

fn case(script: &Entry) -> TestCase {
    let mut status = match script.status() {
        Status::Passed => TestCaseStatus::success(),
        Status::Skipped => TestCaseStatus::skipped(),
        status => TestCaseStatus::non_success(kind(status)),
    };
    if script.status() != Status::Passed {
        let (message, story) = words(script.deciding());
        status.set_message(message).set_description(story);
    }
    for attempt in script
        .attempts
        .iter()
        .filter(|attempt| script.deciding().is_none_or(|deciding| !std::ptr::eq(*attempt, deciding)))
    {
        let (mut rerun, (message, story)) = (TestRerun::new(kind(attempt.status)), words(Some(attempt)));
        rerun.set_time(Duration::from_millis(attempt.duration_ms)).set_message(message).set_description(story);
        status.add_rerun(rerun);
    }
    let file = printable(&script.file);
    let (folder, name) = file.rsplit_once('/').unwrap_or(("tapline", &file));
    let mut case = TestCase::new(name.trim_end_matches(".rhai"), status);
    case.set_classname(folder.replace('/', ".")).set_time(Duration::from_millis(script.duration_ms()));
    case.extra.insert("file".into(), printable(&script.path).as_ref().into());
    case
}
