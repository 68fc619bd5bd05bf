//! Splitting a suite among a CI system's jobs, and joining what they leave.

use crate::support::{Hook, Launch, PASSES, Workspace, verdicts};

fn run_shard(workspace: &Workspace, shard: &str, out: &str) -> crate::support::Ended {
    workspace.tapline(&format!("run tests --device demo --shard {shard} --out {out}")).run()
}

fn files(workspace: &Workspace, out: &str) -> Vec<String> {
    workspace.suite(out).scripts.into_iter().map(|script| script.file).collect()
}

#[test]
fn shards_are_even_and_hold_every_script_once_however_the_paths_are_given() {
    let workspace = Workspace::new();
    workspace.write_scripts(7, |_| PASSES.into());
    let all: Vec<_> = (1..=7).map(|number| format!("tests/{number:03}.rhai")).collect();
    let shards = [1, 2, 3].map(|number| {
        run_shard(&workspace, &format!("{number}/3"), &format!("s{number}")).exits(0);
        files(&workspace, &format!("s{number}"))
    });
    assert_eq!(shards.each_ref().map(Vec::len), [3, 2, 2]);
    let mut joined = shards.concat();
    joined.sort();
    assert_eq!(joined, all);
    workspace.tapline("run --device demo --shard 2/3 --out again").args(all.iter().rev()).run().exits(0);
    assert_eq!(files(&workspace, "again"), shards[1]);
}

#[test]
fn merge_joins_the_runs_and_gives_the_verdict_of_the_whole() {
    let workspace = Workspace::new();
    workspace.write_scripts(3, |number| if number == 2 { "expect_equal(1, 2);" } else { PASSES }.into());
    run_shard(&workspace, "1/2", "artifacts/one").exits(0);
    run_shard(&workspace, "2/2", "artifacts/two").exits(1);
    workspace.tapline("merge artifacts --junit all.xml").run().exits(1).says("2 passed, 1 failed");
    std::fs::remove_dir_all(workspace.path("artifacts")).unwrap();
    let suite = workspace.suite("reports");
    assert_eq!(verdicts(&suite), ["tests/001.rhai passed", "tests/002.rhai failed", "tests/003.rhai passed"]);
    assert!(suite.scripts.iter().all(|script| script.attempts[0].folder.is_some()));
    assert_eq!(std::fs::read_to_string(workspace.path("all.xml")).unwrap().matches("<testcase ").count(), 3);
}

#[test]
fn merge_names_a_missing_shard_and_counts_its_scripts_as_unknown() {
    let workspace = Workspace::new();
    workspace.write_scripts(3, |_| PASSES.into());
    run_shard(&workspace, "2/2", "artifacts").exits(0);
    workspace.tapline("merge artifacts").run().exits(5).says("Shard 1 is missing");
    let expected = ["tests/001.rhai error", "tests/002.rhai passed", "tests/003.rhai error"];
    assert_eq!(verdicts(&workspace.suite("reports")), expected);
    workspace.tapline("run --device demo --out rest --failed").arg(workspace.only_folder("reports")).run().exits(0);
    assert_eq!(files(&workspace, "rest"), ["tests/001.rhai", "tests/003.rhai"]);
}

#[test]
fn a_shard_with_no_script_passes_and_is_merged() {
    let workspace = Workspace::new();
    workspace.write_scripts(1, |_| PASSES.into());
    run_shard(&workspace, "1/2", "artifacts").exits(0);
    run_shard(&workspace, "2/2", "artifacts").exits(0).says("no scripts");
    workspace.tapline("merge artifacts").run().exits(0).says("1 passed");
}

#[test]
fn merge_refuses_shards_that_do_not_belong_together() {
    let workspace = Workspace::new();
    workspace.write_scripts(2, |_| PASSES.into());
    run_shard(&workspace, "1/2", "first").exits(0);
    run_shard(&workspace, "1/2", "twice").exits(0);
    workspace.write_scripts(3, |_| PASSES.into());
    run_shard(&workspace, "2/2", "grown").exits(0);
    workspace.tapline("merge first twice").run().exits(64).says("are both shard 1");
    workspace.tapline("merge first grown").run().exits(64).says("different suites");
    workspace.tapline("merge tests").run().exits(64).says("no shards");
}

#[test]
fn each_shard_has_accounts_of_its_own() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write("users.csv", "name\nada\nbob\n");
    let report = hook.call("${user}");
    workspace.write_scripts(4, |_| format!("let user = account(\"users.csv\").name;\n{report};\n{PASSES}"));
    run_shard(&workspace, "1/2", "reports").exits(0);
    run_shard(&workspace, "2/2", "reports").exits(0);
    assert_eq!(hook.calls(), ["ada", "ada", "bob", "bob"]);
    run_shard(&workspace, "3/3", "reports").exits(1).says("fewer accounts than the 3 shards");
}
