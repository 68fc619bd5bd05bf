//! Runs that are interrupted, killed, or in each other's way.

use crate::support::adb::Lab;
use crate::support::{Hook, Launch, PASSES, Running, Workspace, verdicts};
use std::sync::{Arc, Barrier};
use tapline::session::folder::RunMeta;

/// Starts `line`, whose first script is to be `tests/001.rhai`, and returns when that waits in its last step.
fn start_stuck(workspace: &Workspace, line: &str, hook: &Hook) -> Running {
    let (cleanup, stuck) = (hook.call("cleanup"), hook.call("stuck"));
    let script =
        format!("cleanup(|| {{ home(); {cleanup}; }});\n{PASSES}{stuck};\nexpect(\"Never\", #{{timeout: 900}});");
    workspace.write("tests/001.rhai", script);
    let mut run = workspace.tapline(line).start();
    // The journal is the only witness that the step has begun.
    run.wait_for("the last step begins", |_| {
        let files = walkdir::WalkDir::new(workspace.path("reports")).into_iter().flatten();
        let mut journals = files.filter(|file| file.file_name() == "steps.jsonl");
        journals.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|steps| steps.contains("Never")))
    });
    run
}

fn interrupt_mid_step(workspace: &Workspace, flags: &str, signal: &str) {
    let hook = Hook::counting();
    let run = start_stuck(workspace, &format!("run tests/001.rhai {flags}"), &hook);
    run.signal(signal);
    run.finish().exits(130).says("report.html");
    assert_eq!(hook.calls(), ["stuck", "cleanup"]);
    assert_eq!(Workspace::whole_run(&workspace.only_folder("reports")).status.name(), "interrupted");
}

#[test]
fn ctrl_c_mid_step_cleans_up_and_writes_the_report() {
    interrupt_mid_step(&Workspace::new(), "--device demo", "INT");
}

#[test]
fn sigterm_mid_step_cleans_up_and_writes_the_report() {
    interrupt_mid_step(&Workspace::new(), "--device demo", "TERM");
}

#[test]
#[ignore = "needs adb"]
fn a_signal_mid_step_cleans_up_through_the_real_server() {
    for signal in ["INT", "TERM"] {
        let lab = Lab::new();
        let _phone = lab.phone();
        interrupt_mid_step(&lab, "", signal);
        lab.adb("shell dumpsys window").run().says("mCurrentFocus").never_says("com.example.shop");
    }
}

#[test]
fn an_interrupted_suite_lists_the_scripts_that_had_no_turn() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write_scripts(2, |_| PASSES.into());
    let run = start_stuck(&workspace, "run tests --device demo --retries 2", &hook);
    run.signal("TERM");
    run.finish().exits(130).says("2 interrupted");
    assert_eq!(verdicts(&workspace.suite("reports")), ["tests/001.rhai interrupted", "tests/002.rhai interrupted"]);
    assert_eq!(hook.calls(), ["stuck", "cleanup"]);
}

#[test]
fn a_killed_suite_can_still_be_reported_and_finished() {
    let workspace = Workspace::new();
    workspace.write_scripts(2, |_| PASSES.into());
    drop(start_stuck(&workspace, "run tests --device demo", &Hook::counting()));
    let killed = workspace.only_folder("reports");
    workspace.tapline("report").arg(&killed).run().exits(0);
    assert!(std::fs::read_to_string(killed.join("summary.md")).unwrap().contains("2 unfinished"));
    workspace.write_scripts(2, |_| PASSES.into());
    workspace.tapline("run --device demo --failed").arg(&killed).run().exits(0).says("2 passed");
}

#[test]
#[ignore = "needs adb"]
fn a_killed_run_leaves_nothing_in_the_way_of_the_next() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let run = start_stuck(&lab, "run tests/001.rhai", &Hook::counting());
    run.signal("KILL");
    assert_eq!(run.finish().code, None);
    let killed = lab.only_folder("reports");
    assert_eq!(RunMeta::load(&killed).unwrap().status.name(), "running");
    lab.write("again.rhai", PASSES);
    // The killed run's helper is still there: the first joins it, and the second must get it out of the way.
    for flags in ["", "--no-helper"] {
        let ended = lab.tapline(&format!("run again.rhai {flags}")).run();
        ended.exits(0).never_says("Another tapline").never_says("The helper");
    }
    lab.tapline("report").arg(&killed).run().exits(0);
    assert!(killed.join("report.html").metadata().unwrap().len() > 0);
}

#[test]
#[ignore = "needs adb"]
fn a_second_run_waits_for_the_device_and_is_told() {
    let lab = Lab::new();
    let _phone = lab.phone();
    let gate = Arc::new(Barrier::new(2));
    let held = gate.clone();
    let hook = Hook::start(move |path, before| {
        if (path, before) == ("begin", 0) {
            held.wait();
        }
        String::new()
    });
    lab.write("a.rhai", format!("{};\n{PASSES}{};", hook.call("begin"), hook.call("end")));
    let mut first = lab.tapline("run a.rhai").start();
    first.wait_for("the script begins", |_| !hook.calls().is_empty());
    let [mut second, mut impatient] = [(); 2].map(|()| lab.tapline("run a.rhai").start());
    second.wait_to_say("Another tapline is using");
    impatient.wait_to_say("Another tapline is using");
    impatient.signal("INT");
    impatient.finish().exits(130);
    gate.wait();
    first.finish().exits(0).never_says("Another tapline");
    second.finish().exits(0);
    assert_eq!(hook.calls(), ["begin", "end", "begin", "end"]);
    let statuses: Vec<_> = lab.folders("reports").iter().map(|run| Workspace::whole_run(run).status.name()).collect();
    assert_eq!(statuses, ["passed"; 2]);
}

#[test]
fn runs_of_one_script_that_start_together_get_a_folder_each() {
    let workspace = Workspace::new();
    workspace.write("a.rhai", PASSES);
    for run in [(); 4].map(|()| workspace.tapline("run a.rhai --device demo").start()) {
        run.finish().exits(0);
    }
    let steps: Vec<_> = workspace.folders("reports").iter().map(|run| Workspace::whole_run(run).counts.steps).collect();
    assert_eq!(steps, [2; 4]);
}
