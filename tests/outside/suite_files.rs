//! What a suite hands to a CI system: annotations, the job's summary and JUnit XML.

use crate::support::{Hook, Launch, PASSES, Workspace, in_repository};
use serde_json::json;

/// Fails with text that would break out of XML, of a Markdown table, and of a line of GitHub's log.
const HOSTILE: &str =
    r#"throw "]]></failure><b a='&'> | 100% 登录 \x00\x1b[31m\uFFFF\n::error::forged\r::warning::forged";"#;

fn write_mixed_suite(workspace: &Workspace, hook: &Hook) {
    workspace.write("tests/a_passes.rhai", PASSES);
    workspace.write("tests/b_fails.rhai", format!("{PASSES}{HOSTILE}"));
    workspace.write("tests/c_flaky.rhai", format!("{PASSES}expect_equal({}.text, \"1\");", hook.call("flaky")));
    workspace.write("tests/d & 订单, skipped.rhai", "skip(\"not today\");");
}

#[test]
fn github_gets_one_annotation_at_each_failing_line_and_a_summary() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    write_mixed_suite(&workspace, &hook);
    let mut run = workspace.tapline("run tests --device demo --retries 1");
    let said = run.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "job.md").run().exits(1).said();
    let commands: Vec<_> = said.split(['\r', '\n']).filter(|line| line.trim_start().starts_with("::")).collect();
    let [error, warning] = commands[..] else { panic!("not two commands in:\n{said}") };
    assert!(error.starts_with("::error file=tests/b_fails.rhai,line=3,") && error.contains("100%25 登录"), "{error}");
    assert!(warning.starts_with("::warning file=tests/c_flaky.rhai,line=3,"), "{warning}");
    let summary = std::fs::read_to_string(workspace.path("job.md")).unwrap();
    assert!(summary.starts_with("## tapline: 1 passed, 1 flaky, 1 failed, 1 skipped"), "{summary}");
    let rows: Vec<_> =
        summary.lines().skip_while(|line| !line.starts_with('|')).filter(|line| !line.is_empty()).collect();
    let cells: Vec<_> = rows.iter().map(|row| row.replace(r"\|", "").matches('|').count() - 1).collect();
    assert_eq!(cells, [4; 5], "{summary}");
}

#[test]
fn a_failure_inside_a_module_is_annotated_there_from_the_working_folder() {
    let workspace = Workspace::new();
    workspace.write("phone/tapline.toml", "");
    workspace.write("phone/lib/sums.rhai", "fn add_up() {\n    expect_equal(1, 2);\n}");
    workspace.write("phone/a.rhai", "import \"lib/sums\" as sums;\nsums::add_up();");
    let run = |github| workspace.tapline("run phone --device demo").env("GITHUB_ACTIONS", github).run().exits(1);
    run("true").says("::error file=phone/lib/sums.rhai,line=2,");
    run("").never_says("::error");
}

const READ_JUNIT: &str = r#"
import json, sys
from junitparser import JUnitXml
from junitparser.xunit2 import FlakyFailure, RerunFailure

xml = JUnitXml.fromfile(sys.argv[1])
[suite] = xml
print(json.dumps({
    "counts": [suite.tests, suite.failures, suite.errors, suite.skipped],
    "cases": [
        [
            case.name,
            [type(result).__name__ for result in case.result],
            len([*case.iterchildren(FlakyFailure), *case.iterchildren(RerunFailure)]),
        ]
        for case in suite
    ],
    "messages": [result.message for case in suite for result in case.result],
}))
"#;

#[test]
#[ignore = "needs junitparser"]
fn an_outside_parser_reads_the_junit_file_whatever_a_failure_says() {
    let python = in_repository("target/tools/python/bin/python");
    assert!(python.is_file(), "junitparser is not installed: run .ci/install.sh");
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    write_mixed_suite(&workspace, &hook);
    workspace.tapline("run tests --device demo --retries 1 --junit out/results.xml").run().exits(1);
    for file in [workspace.path("out/results.xml"), workspace.only_folder("reports").join("junit.xml")] {
        let read = workspace.command(&python).args(["-c", READ_JUNIT]).arg(file).run().exits(0).json();
        assert_eq!(read["counts"], json!([4, 1, 0, 1]));
        let cases = json!([
            ["a_passes", [], 0],
            ["b_fails", ["Failure"], 1],
            ["c_flaky", [], 1],
            ["d & 订单, skipped", ["Skipped"], 0]
        ]);
        assert_eq!(read["cases"], cases);
        assert!(read["messages"][0].as_str().unwrap().contains("]]></failure><b a='&'> | 100% 登录"), "{read}");
    }
}

/// Runs tapline with a tmpfs of this `limit` as `reports`, in a mount namespace that ends with it.
#[cfg(target_os = "linux")]
fn run_on_small_disk(workspace: &Workspace, limit: &str, path: &str) -> crate::support::Ended {
    let mount = format!(r#"mkdir -p reports && mount -t tmpfs -o {limit} tmpfs reports && exec "$@""#);
    let mut command = workspace.command("unshare");
    command.args(["--mount", "sh", "-c", &mount, "sh", env!("CARGO_BIN_EXE_tapline")]);
    command.args(["run", path, "--device", "demo", "--junit", "results.xml"]).run()
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root, to mount a tmpfs"]
fn a_full_disk_is_named_and_changes_no_verdict() {
    let workspace = Workspace::new();
    workspace.write_scripts(3, |number| if number == 3 { "expect_equal(1, 2);" } else { PASSES }.into());
    for size in ["size=4k", "size=32k"] {
        for (path, code, verdict) in [("tests/001.rhai", 0, "assed"), ("tests", 1, "2 passed, 1 failed")] {
            let ended = run_on_small_disk(&workspace, size, path).exits(code).says(verdict).never_says("panicked");
            ended.says("Could not write reports/").says("No space left on device");
        }
        assert!(std::fs::read_to_string(workspace.path("results.xml")).unwrap().contains(r#"tests="3""#));
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root, to mount a tmpfs"]
fn scripts_with_no_room_for_a_folder_are_unknown_and_not_failed() {
    let workspace = Workspace::new();
    workspace.write_scripts(2, |_| PASSES.into());
    run_on_small_disk(&workspace, "nr_inodes=4", "tests").exits(5).says("No space left on device").says("2 unknown");
    run_on_small_disk(&workspace, "nr_inodes=1", "tests").exits(1).says("No space left on device").says("--out DIR");
}
