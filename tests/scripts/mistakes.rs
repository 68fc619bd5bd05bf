//! Scripts as people type them.

use crate::rig::{Rig, STOCK, at, button, label};
use tapline::demo::View;

fn rig() -> Rig {
    STOCK.showing([
        button("Sign in", 200),
        button("登录", 400),
        button("“A”；B", 600),
        label("$9.99", 800).id("total"),
        View::field("PIN", at(1000)).id("pin"),
    ])
}

#[test]
fn a_script_as_editors_and_keyboards_leave_it_runs_as_the_clean_one() {
    let clean = "tap(\"Sign in\");\ntap(\"登录\");\ntap(\"“A”；B\");\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let typed = [
        format!("\u{feff}{clean}"),
        "tap(\u{a0}\"Sign in\");\u{3000}tap(\"登录\")\u{a0};\ttap(\"“A”；B\");".to_owned(),
        "tap(“Sign in”);\ntap（\"登录\"）；\ntap('“A”；B');".to_owned(),
        "tap(\"Sign in\") // first\r\ntap(\"登录\")\r\n\r\ntap(\"“A”；B\")".to_owned(),
    ];
    for script in typed.map(String::into_bytes).into_iter().chain([utf16]) {
        let rig = rig();
        rig.run(script).passes();
        assert_eq!(rig.taps(), ["Sign in", "登录", "“A”；B"]);
    }
}

#[test]
fn what_stock_rhai_refuses_for_no_good_reason_works() {
    let script = r#"
        const NAME = "登录";
        /// a note
        let 账号 = 1;
        fn 登录() { tap(NAME); retry(|| tap(NAME)); }
        登录();
        wait(1); wait(0.5); wait("500ms");
        let padded = " x ";
        let trimmed = padded.trim();
        expect_equal(trimmed + NAME.trim() + "a-b".replace("-", "+") + id("total").text.replace("$", ""), "x登录a+b9.99");
        expect_that(账号 < 1.5 && id("total").number < 10);
    "#;
    let rig = rig();
    rig.run(script).passes();
    assert_eq!(rig.taps(), ["登录"; 2]);
}

/// Each script with all that the user is told about it.
fn messages(scripts: &[&str], is_refused: bool) -> String {
    let told = |script: &&str| {
        let rig = rig();
        let outcome = rig.file("users.csv", "Email,Name\na@b.c,Ada").run(script);
        let outcome = if is_refused { outcome.gets_refused("") } else { outcome.fails("") };
        assert!(
            rig.taps().is_empty() && rig.text_of("pin").is_empty() && rig.cable.sent("").is_empty() == is_refused,
            "{script}"
        );
        outcome.said.replace(&*rig.folder.path().canonicalize().unwrap().to_string_lossy(), "PROJECT")
    };
    scripts.iter().map(told).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn a_wrong_name_or_count_is_refused_even_in_a_branch_that_never_runs() {
    let told = messages(
        &[
            "if false {\n    tapp(\"x\");\n    Tap(\"x\");\n    click(\"x\");\n    fill(\"x\");\n}",
            "fn later() { chain().tapOn(\"x\").assertVisible(\"y\"); }\nrestart_app_pkg(\"a.b\");\nlater(1);\nsleep(2);",
            "wait(2000);\ntap(\"Cart\", 5);\ntap(\"Cart\").expect(\"Total\");\nlaunch(#{frsh: true});",
            "tap(Login);\nswipe(\"upp\");\npress(\"entr\");\nexpect(matching(\"(\"));\nprint(find_text(\"x\").txt);",
            "import \"lib/missing\" as a;\nimport \"std/phon\" as b;\nforms::submit();\nrows(\"user.csv\");\nhttp_get(\"https://example.com/\");",
            "exists(\"Sign in\");\n!exists(\"x\");\nid(\"total\").text == \"1\";\nfind_text(\"x\").tap;\ntap(0.5, 0.5);",
        ],
        true,
    );
    insta::assert_snapshot!(told);
}

#[test]
fn a_habit_from_another_language_is_named_with_the_right_spelling() {
    let told = messages(
        &[
            "# comment\ntap(\"a\");",
            "tap(\"a\", wait=3);",
            "tap(\"a\", {timeout: 3});",
            "fill(\"PIN\", \"C:\\Users\");",
            "expect(matching(\"\\d{6}\"));",
            "retry({ tap(\"a\"); });",
            "retry(tap(\"a\"));",
            "let package = \"a.b\";",
            "let name = 1;\ntap(\"Hello ${name}\");",
            "fill(\"PIN\", 0123);",
            "fill(\"PIN\", 555-1234);",
            "tap(\"Sign in);",
            "tap(\"Sign in\";\ntap(\"b\");",
            "if exists(\"a\") {\n    tap(\"a\");\n",
            "tap \"Sign in\"",
            "tap(Sign in);",
            "if exists(\"a\") and exists(\"b\") { back(); }",
            "let n = 1;\nif n = 2 { back(); }",
            "let sorted = [2, 1].sort();\nback();",
        ],
        true,
    );
    insta::assert_snapshot!(told);
}

#[test]
fn what_rhai_would_get_wrong_in_silence_is_an_error() {
    let told = messages(
        &[
            "if find_text(id(\"total\")).text > 3 { back(); }",
            "if \"$9.99\" > \"$10.00\" { back(); }",
            "if find_text(id(\"total\")) == \"$9.99\" { back(); }",
            "for row in rows(\"users.csv\") { print(row.Email); tap(row.emial); }",
            "let phone = 555-1234;\nfill(\"PIN\", phone);",
            "if find_text(\"Sign in\") { back(); }",
            "let user = \"Ada\";\nfn greet() { tap(user); }\ngreet();",
            "print(find_all(\"Sign in\")[3]);",
            "let text = id(\"total\").text;\nprint(text * 2);",
            "expect_equal(id(\"total\").text, 9.99);",
            "fill(\"PIN\", secret(\"NO_SUCH_SECRET\"));",
        ],
        false,
    );
    insta::assert_snapshot!(told);
}

#[test]
fn a_gbk_file_is_named_as_the_cause() {
    rig()
        .run(b"back();\ntap(\"\xb5\xc7\xc2\xbc\");")
        .gets_refused("is not saved as UTF-8 (see line 2)")
        .saying("It may be GBK");
}

#[test]
fn a_script_past_the_limits_of_size_and_nesting_is_refused() {
    let thread = std::thread::Builder::new().stack_size(tapline::script::STACK_SIZE);
    let run_all = || {
        rig().run("back();\n".repeat(300_000)).gets_refused("larger than the limit of 2 MB");
        rig()
            .run(format!("print({}1{});", "(".repeat(100_000), ")".repeat(100_000)))
            .gets_refused("nested more deeply");
        rig().run(format!("chain(){};", ".back()".repeat(50_000))).gets_refused("nested more deeply");
    };
    thread.spawn(run_all).unwrap().join().unwrap();
}
