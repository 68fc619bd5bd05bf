//! A folder that was cut off or has lost files still gives a page.

use crate::fixtures::Run;
use serde_json::json;
use std::fs;
use tapline::base::events::Status;
use tapline::report::html;
use tapline::session::folder::names;

/// Killed in the middle of step 4, and of a line of the journal.
pub fn killed() -> Run {
    let run = Run::written(3, None, 0);
    run.edit_meta(|meta| meta.status = Status::Running);
    run.record(3, json!({"event": "started", "step": 4, "action": "tap", "title": "tap(4)"}));
    run.record(9, json!({"event": "shot", "step": 4, "shot": 4}));
    run.append(names::JOURNAL, r#"{"ms":10,"log_lines":3,"event":"end"#);
    fs::remove_file(run.folder.join("screenshots/0002.jpg")).unwrap();
    run.write("screens/0003.json", r#"{"format":1,"si"#);
    run
}

#[test]
fn a_killed_run_says_so_and_points_at_its_last_step() {
    let page = killed().render();
    for words in ["Unfinished", "it was killed", "tap(4)", "cut short or damaged", "git state was not recorded"] {
        assert!(page.markup().contains(words), "{words}");
    }
    let data = page.data();
    assert_eq!(data["culprit"], 3);
    assert_eq!((&data["rows"][3]["status"], &data["rows"][3]["end"]), (&json!("running"), &json!(9)));
    assert_eq!(data["pictures"], json!({"1": 1, "3": 3}));
}

#[test]
fn a_journal_cut_anywhere_renders() {
    let run = Run::written(2, Some(2), 0);
    let journal = fs::read(run.folder.join(names::JOURNAL)).unwrap();
    for length in (0..journal.len()).step_by(23) {
        run.write(names::JOURNAL, &journal[..length]);
        assert!(run.render().markup().contains("It went wrong"));
    }
}

#[test]
fn the_meta_file_alone_is_enough() {
    let run = Run::written(2, Some(2), 0);
    for path in fs::read_dir(&run.folder).unwrap().map(|entry| entry.unwrap().path()) {
        if !path.ends_with(names::META) {
            fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
        }
    }
    assert!(run.render().markup().contains("test.rhai:1"));
}

#[test]
fn a_page_that_cannot_be_written_is_an_error_that_leaves_no_draft() {
    let run = Run::written(1, None, 0);
    fs::create_dir(run.folder.join(names::REPORT)).unwrap();
    assert!(html::render(&run.folder).unwrap_err().message.starts_with("Could not write"));
    assert!(!run.folder.join("report.html.tapline-draft").exists());
}

#[test]
fn a_suite_with_no_scripts_renders() {
    assert!(Run::written(1, None, 0).render_suite(Vec::new()).html.contains("no scripts"));
}
