//! Which scripts of a suite run, how often, and with which account.

use crate::support::{Hook, Launch, PASSES, Workspace, attempts, verdicts};
use std::collections::HashSet;
use std::sync::{Arc, Barrier, Mutex};

const FAILS: &str = "expect_equal(1, 2);\n";

/// Fails the first `failures` times that it runs.
fn flaky(hook: &Hook, name: &str, failures: usize) -> String {
    format!("{PASSES}expect_that(number({}.text) >= {failures});\n", hook.call(name))
}

#[test]
fn tags_choose_and_exclude_scripts() {
    let workspace = Workspace::new();
    let tags = ["smoke", "smoke, slow", "orders", "other"];
    workspace.write_scripts(4, |number| format!("//! tags: {}\n{PASSES}", tags[number - 1]));
    workspace.tapline("run tests --device demo --tag Smoke,orders --exclude-tag slow").run().exits(0);
    assert_eq!(verdicts(&workspace.suite("reports")), ["tests/001.rhai passed", "tests/003.rhai passed"]);
    workspace.tapline("run tests --device demo --tag smoek").run().exits(64).says("smoke");
    workspace.tapline("run tests --device demo --tag slow --exclude-tag smoke").run().exits(64).says("Nothing ran");
    workspace.write("tests/slip.rhai", format!("//! tag: smoke\n{PASSES}"));
    workspace.tapline("run tests --device demo --tag smoke").run().exits(64).says("Did you mean tags?");
}

#[test]
fn the_junit_file_is_never_that_of_an_earlier_job() {
    let workspace = Workspace::new();
    let junit_after = |words: &str, code| {
        workspace.write("j.xml", "earlier");
        workspace.tapline(&format!("run {words} --junit j.xml")).run().exits(code);
        std::fs::read_to_string(workspace.path("j.xml")).unwrap()
    };
    workspace.write_scripts(2, |_| PASSES.into());
    assert!(junit_after("tests --device demo", 0).contains(r#"tests="2""#));
    let folder = workspace.only_folder("reports");
    assert!(
        junit_after(&format!("--failed reports/{}", folder.file_name().unwrap().display()), 0).contains(r#"tests="0""#)
    );
    assert!(junit_after("nowhere --device demo", 64).contains(r#"failures="1""#));
    workspace.write("tests/wrong.rhai", "click(1);");
    assert!(junit_after("tests --device demo", 64).contains("because of 1 mistake"));
}

#[test]
fn exists_tells_a_shell_by_its_exit_code() {
    let workspace = Workspace::new();
    workspace.tapline("exists Shop --device demo").run().exits(0).says("true");
    workspace.tapline("exists Nope --device demo").run().exits(2).says("false");
}

#[test]
fn modules_and_the_scripts_kept_in_reports_are_not_run() {
    let workspace = Workspace::new();
    workspace.write_scripts(2, |_| PASSES.into());
    workspace.write("lib/steps.rhai", "fn nothing() {}");
    for path in [".", ".", "**/*.rhai"] {
        workspace.tapline("run --device demo").arg(path).run().exits(0).says(" 2 passed");
    }
}

#[test]
fn one_broken_script_stops_the_suite_before_it_starts() {
    let workspace = Workspace::new();
    workspace.write_scripts(2, |number| if number == 2 { "tpa(\"OK\");" } else { PASSES }.into());
    workspace.tapline("run tests --device demo").run().exits(64).says("002.rhai");
    assert!(workspace.folders("reports").is_empty());
}

#[test]
fn failed_runs_again_only_what_did_not_pass() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write_scripts(3, |number| [PASSES, &flaky(&hook, "a", 1), "skip(\"not today\");"][number - 1].into());
    workspace.tapline("run tests --device demo --out first").run().exits(1).says("1 passed, 1 failed, 1 skipped");
    workspace.tapline("run --device demo --out second --failed").arg(workspace.only_folder("first")).run().exits(0);
    assert_eq!(verdicts(&workspace.suite("second")), ["tests/002.rhai passed"]);
    let third = workspace.tapline("run --device demo --failed").arg(workspace.only_folder("second")).run();
    third.exits(0).says("Nothing to run again");
}

#[test]
fn a_script_that_passes_on_a_retry_is_flaky_and_every_attempt_is_kept() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write_scripts(1, |_| flaky(&hook, "a", 2));
    workspace.tapline("run tests --device demo --retries 5").run().exits(0).says("1 flaky");
    let script = &workspace.suite("reports").scripts[0];
    assert_eq!(attempts(script), ["failed", "failed", "passed"]);
    assert_eq!(script.attempts.iter().flat_map(|attempt| &attempt.folder).collect::<HashSet<_>>().len(), 3);
}

#[test]
fn retries_run_out_and_a_scripts_own_number_wins() {
    let workspace = Workspace::new();
    workspace.write_scripts(3, |number| ["", "//! retries: 0\n", "//! retries: 2\n"][number - 1].to_owned() + FAILS);
    workspace.tapline("run tests --device demo --retries 1").run().exits(1).says("3 failed");
    let counts: Vec<_> = workspace.suite("reports").scripts.iter().map(|script| script.attempts.len()).collect();
    assert_eq!(counts, [2, 1, 3]);
}

#[test]
fn keep_failures_removes_the_folders_of_plain_passes_only() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write_scripts(3, |number| [PASSES, FAILS, &flaky(&hook, "a", 1)][number - 1].into());
    workspace.tapline("run tests --device demo --retries 1 --keep failures").run().exits(1);
    let expected = ["tests/001.rhai passed", "tests/002.rhai failed", "tests/003.rhai flaky"];
    assert_eq!(verdicts(&workspace.suite("reports")), expected);
    let kept = workspace.folders(workspace.only_folder("reports").to_str().unwrap());
    let kept: Vec<_> = kept.iter().map(|folder| folder.file_name().unwrap()).collect();
    assert_eq!(kept, ["002_002", "002_002_try2", "003_003", "003_003_try2"]);
}

#[test]
fn an_account_is_never_held_by_two_scripts_at_once() {
    let (held, clashes) = (Mutex::new(HashSet::new()), Arc::new(Mutex::new(Vec::new())));
    let (seen, both_in_use) = (clashes.clone(), Barrier::new(2));
    let hook = Hook::start(move |path, before| {
        let (event, user) = path.split_once('/').unwrap();
        if event == "leave" {
            held.lock().unwrap().remove(user);
        } else if !held.lock().unwrap().insert(user.to_owned()) {
            seen.lock().unwrap().push(user.to_owned());
        } else if before == 0 {
            // So that handing out one account at a time would not pass.
            both_in_use.wait();
        }
        String::new()
    });
    let workspace = Workspace::new();
    workspace.write("users.csv", "name\nada\nbob\n");
    let (enter, leave) = (hook.call("enter/${user}"), hook.call("leave/${user}"));
    // The lease must last through the clean-up, and must end after a failure too.
    let script = format!("let user = account(\"users.csv\").name;\n{enter};\ncleanup(|| {{ {leave}; }});\n{PASSES}");
    workspace.write_scripts(12, |number| script.clone() + if number % 3 == 0 { FAILS } else { "" });
    workspace.tapline(&format!("run tests {}", "--device demo ".repeat(4))).run().exits(1).says("8 passed, 4 failed");
    assert_eq!((hook.calls().len(), clashes.lock().unwrap().clone()), (24, vec![]));
}
