//! Blocks, imports, hooks and limits.

use crate::rig::{Rig, STOCK, button};
use tapline::base::events::Status;

fn letters() -> Rig {
    STOCK.showing((300..).step_by(200).zip(["A", "B", "C", "D"]).map(|(top, name)| button(name, top)))
}

#[test]
fn a_graph_skips_what_depends_on_a_failure_and_runs_the_rest() {
    for end in [".done();", ";"] {
        let rig = letters();
        let graph = r#"graph().step("a", || tap("Nowhere")).step("b", || tap("B"), #{after: "a"}).step("c", || tap("C")).step("d", || tap("D"), #{after: ["c", "b"]})"#;
        let outcome = rig.run(format!("{graph}{end}")).fails(r#"Could not find "Nowhere""#);
        let groups: Vec<_> =
            outcome.steps().into_iter().filter(|(title, _)| title.len() == 1).map(|(_, status)| status).collect();
        assert_eq!(
            (groups, rig.taps()),
            (vec![Status::Failed, Status::Skipped, Status::Passed, Status::Skipped], vec!["C".to_owned()])
        );
    }
    letters().run(r#"graph().step("a", || tap("Nowhere")); exit();"#).fails("Nowhere");
    letters().run(r#"graph().step("a", || tap("Nowhere")); skip("later");"#).fails("Nowhere");
    letters()
        .run(r#"graph().step("login", || tap("A")).step("b", || tap("B"), #{after: "logn"});"#)
        .fails("Did you mean login?");
}

#[test]
fn retry_makes_three_attempts_unless_told_otherwise() {
    for (options, attempts) in [("", 3), (", #{attempts: 2, interval: 1}", 2)] {
        let rig = letters();
        rig.run(format!(r#"retry(|| {{ tap("A"); throw "no"; }}{options});"#)).fails("✗ no");
        assert_eq!(rig.taps().len(), attempts);
    }
}

#[test]
fn a_chain_acts_on_what_it_has_just_found() {
    let rig = letters();
    rig.run(r#"chain().find_text("B").tap().retry(|| tap("C")).tap("A").wait(0.1).done();"#).passes();
    assert_eq!(rig.taps(), ["B", "C", "A"]);
}

#[test]
fn a_failure_in_an_imported_function_gives_its_call_chain_and_stays_first() {
    let rig = letters();
    rig.file("lib/steps.rhai", "const WANTED = \"Nowhere\";\nfn inner() {\n    tap(WANTED);\n}\nfn outer() {\n    step(\"s\", || inner());\n}\nfn tidy() { tap(\"B\"); expect(\"Never\"); }");
    let outcome = rig
        .run("import \"lib/steps\" as steps;\ncleanup(|| tap(\"A\"));\ncleanup(|| steps::tidy());\nsteps::outer();")
        .fails("And after that:");
    assert_eq!(outcome.trace(), ["lib/steps.rhai:3", "lib/steps.rhai:6", "test.rhai:4"]);
    let messages: Vec<_> = outcome.failures.iter().map(|failure| &failure.error.message[..22]).collect();
    assert_eq!(messages, ["Could not find \"Nowher", "Could not find \"Never\""]);
    assert_eq!(rig.taps(), ["B", "A"]);
    assert!(
        outcome.said.contains(" 3 │     tap(WANTED);") && outcome.read("imports/lib/steps.rhai").contains("fn outer")
    );
}

#[test]
fn a_mistake_that_nothing_may_catch_also_gives_its_call_chain() {
    let rig = letters();
    rig.file("lib/steps.rhai", "fn press_it(name) {\n    tap(name);\n}");
    let outcome = rig.run("import \"lib/steps\" as steps;\n\nsteps::press_it(5);").fails("needs a label");
    assert_eq!(outcome.trace(), ["lib/steps.rhai:2", "test.rhai:3"]);
}

#[test]
fn a_clean_up_that_fails_fails_a_script_that_passed_or_was_skipped() {
    letters().run(r#"cleanup(|| tap("Nowhere")); tap("A");"#).fails("Nowhere");
    letters().run(r#"cleanup(|| tap("Nowhere")); skip("later");"#).fails("Nowhere");
}

#[test]
fn the_hooks_run_around_each_script_and_are_not_its_steps() {
    let rig = letters();
    rig.file("tapline.toml", "before_each = 'lib/before.rhai'\nafter_each = 'lib/after.rhai'")
        .file("lib/before.rhai", r#"tap("A");"#)
        .file("lib/after.rhai", r#"tap("D");"#);
    rig.run(r#"cleanup(|| tap("C")); tap("B"); throw "no";"#).fails("✗ no");
    assert_eq!(rig.taps(), ["A", "B", "C", "D"]);
    rig.run("let unused = 1;").fails("Nothing ran");
}

#[test]
fn expect_within_fails_a_block_that_is_too_slow() {
    letters().run("expect_within(3, || wait(2));").passes();
    letters().run(r#"expect_within("500ms", || wait(2));"#).fails("The block took 2 s, which is more than 500 ms");
}

#[test]
fn a_script_that_would_never_end_stops_at_a_stated_limit_with_a_report() {
    let cases = [
        ("loop {}", "5000000 operations without a step"),
        ("loop { try { loop {} } catch {} }", "5000000 operations without a step"),
        (r#"let s = "x"; loop { s += s; }"#, "past the limit of 16 MB of text"),
        ("fn f() { f() } f();", "past the limit of 64 levels"),
        ("fn f() { retry(|| f()) } f();", "past the limit of 64 levels"),
        (r#"let s = ""; s.pad(9000, "x"); loop { print(s); }"#, "printed more than the limit of 8 MB"),
        ("loop { wait(600); }", "longer than its limit of 30 min"),
    ];
    let thread = std::thread::Builder::new().stack_size(tapline::script::STACK_SIZE);
    let run_all = move || {
        cases.iter().for_each(|(script, words)| {
            assert!(letters().run(script).fails(words).read("report.html").contains("limit"))
        })
    };
    thread.spawn(run_all).unwrap().join().unwrap();
}

#[test]
fn an_import_cycle_is_named() {
    let rig = letters();
    rig.file("lib/a.rhai", "import \"lib/b\" as b;").file("lib/b.rhai", "import \"lib/a\" as a;");
    rig.run("import \"lib/a\" as a; tap(\"A\");").gets_refused("in a circle: lib/a.rhai → lib/b.rhai → lib/a.rhai");
    rig.run("let name = \"lib/a\"; import name as a; tap(\"A\");").fails("in a circle");
}

#[test]
fn imports_and_data_files_cannot_leave_the_project() {
    let (rig, outside) = (letters(), tempfile::tempdir().unwrap());
    std::fs::write(outside.path().join("x.rhai"), "a,b\n1,2").unwrap();
    let path = tapline::base::text::quoted(&outside.path().join("x.rhai").to_string_lossy().replace('\\', "/"));
    for script in [format!("import {path} as x;"), format!("rows({path});"), "import \"lib/../../x\" as x;".to_owned()]
    {
        rig.run(format!("{script} tap(\"A\");")).gets_refused("is outside the project");
    }
    rig.run(format!("let file = {path}; install(file);")).fails("is outside the project");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.path(), rig.folder.path().join("link")).unwrap();
        rig.run("rows(\"link/x.rhai\"); tap(\"A\");").gets_refused("is outside the project");
    }
}
