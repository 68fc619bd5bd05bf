//! Text stays text, and a folder's contents cannot point outside it.

use crate::fixtures::{HOSTILE, Page, Run, attempt, entry, place};
use serde_json::json;
use tapline::session::suite::Attempt;

fn assert_tame(page: &Page, scripts: usize) {
    assert_eq!(page.html.matches("</script").count(), scripts);
    assert!(!page.html.contains("<img src=x") && !page.html.contains("<!--") && !page.html.contains("javascript:"));
    assert!(!page.html.contains(['\0', '\x1b']) && !page.markup().contains('\u{202e}'));
    assert!(page.markup().contains("{{ 7*7 }}␛[2J␀"));
}

#[test]
fn markup_and_control_characters_stay_text_in_a_run() {
    let page = Run::hostile().render();
    assert_tame(&page, 2);
    assert_eq!(page.data()["rows"][2]["title"], HOSTILE);
}

#[test]
fn markup_and_control_characters_stay_text_in_a_suite() {
    let attempts = vec![attempt(HOSTILE, Some(place(HOSTILE, 1))); 2];
    assert_tame(&Run::hostile().render_suite(vec![entry(HOSTILE, HOSTILE, attempts)]), 1);
}

#[test]
fn paths_in_the_journal_do_not_reach_outside_the_folder() {
    let run = Run::written(1, None, 0);
    let private = run.outside().join("private.txt");
    std::fs::write(&private, "PRIVATE").unwrap();
    run.write("screenshots/a #1.png", "");
    for file in
        ["../private.txt", "../../private.txt", "..\\private.txt", private.to_str().unwrap(), "screenshots/a #1.png"]
    {
        run.record(1, json!({"event": "started", "step": 1, "action": "", "title": "", "source": place(file, 1)}));
        run.record(1, json!({"event": "attached", "step": 1, "file": file}));
    }
    let page = run.render();
    assert!(!page.html.contains("PRIVATE"));
    let data = page.data();
    let links: Vec<_> = data["rows"].as_array().unwrap().iter().filter_map(|row| row.get("files")).collect();
    assert_eq!(links, [&json!(["screenshots/a%20%231.png"])]);
}

#[test]
#[cfg(unix)]
fn symbolic_links_do_not_reach_outside_the_folder() {
    let run = Run::written(1, Some(1), 0);
    let private = run.outside().join("private.txt");
    std::fs::write(&private, "PRIVATE").unwrap();
    for file in
        ["script.rhai", "git_diff.patch", "logcat/logcat.txt", "screenshots/0001.jpg", "report.html.tapline-draft"]
    {
        _ = std::fs::remove_file(run.folder.join(file));
        std::os::unix::fs::symlink(&private, run.folder.join(file)).unwrap();
    }
    let page = run.render();
    assert!(!page.html.contains("PRIVATE") && page.embedded_pictures() == 0);
    assert_eq!(std::fs::read_to_string(private).unwrap(), "PRIVATE");
}

#[test]
fn a_suite_links_only_to_runs_inside_it() {
    let (run, other) = (Run::written(1, Some(1), 0), Run::written(1, Some(1), 0));
    other.render();
    let climbing = format!("../{}/run", other.outside().file_name().unwrap().display());
    let attempts = [climbing, other.folder.display().to_string(), "gone".into()]
        .map(|folder| Attempt { folder: Some(folder), ..attempt("demo", Some(place("test.rhai", 1))) });
    let page = run.render_suite(attempts.map(|attempt| entry("test.rhai", "", vec![attempt])).into());
    assert!(!page.markup().contains("href") && page.embedded_pictures() == 0);
}
