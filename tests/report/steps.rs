//! What the page says about the steps of real runs.

use crate::fixtures::{Run, SIGN_IN};
use serde_json::json;

#[test]
fn a_failure_that_was_caught_is_told_from_one_that_counts() {
    let run = Run::on_demo(
        r#"launch("com.example.shop");
let tries = 0;
retry(|| { tries += 1; expect_equal(tries, 2); });
try { expect_equal(1, 3); } catch {}
cleanup(|| expect_equal(1, 6));
graph().step("a", || expect_equal(1, 4)).step("b", || back(), #{after: "a"}).step("c", || expect_equal(1, 5)).done();
"#,
    );
    let page = run.render();
    let data = page.data();
    let rows = data["rows"].as_array().unwrap();
    let failed = rows.iter().filter(|row| row["status"] == "failed" && row["group"].is_null());
    let caught: Vec<_> = failed.map(|row| row["caught"] == true).collect();
    assert_eq!(caught, [true, true, false, false, false]);
    let skipped = rows.iter().find(|row| row["title"] == "b").unwrap();
    assert_eq!((&skipped["status"], &skipped["after"]), (&json!("skipped"), &json!(["a"])));
    assert!(page.markup().contains("Afterwards"));
}

#[test]
fn a_crash_can_be_read_with_scripts_blocked() {
    let page = Run::on_demo(&format!(r#"{SIGN_IN}tap("Account"); tap("Settings"); tap("Crash the app");"#)).render();
    let top = page.markup().split_once("id=\"viewer\"").unwrap().0;
    for words in ["Failed", "crashed", "IllegalStateException", "test.rhai:6", "tapline run test.rhai", "data:image"] {
        assert!(top.contains(words), "{words}");
    }
}
