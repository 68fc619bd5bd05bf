//! What expectations read, count and compare.

use crate::rig::{SIGN_IN, STOCK, at, button, label};
use tapline::demo::View;

#[test]
fn a_caption_stands_for_its_field_when_its_text_is_expected() {
    let checkout = format!(r#"{SIGN_IN} tap("Add".nth(1)); tap("Cart"); tap("Checkout");"#);
    STOCK.shop().run(format!(r#"{checkout} expect_text("Phone", ""); expect_text("Phone", "Phone");"#)).passes();
    STOCK.shop().run(format!(r#"{checkout} expect_text("Phone", matching(".+"));"#)).fails(r#"but was still """#);
    let filled = STOCK.showing([label("Name", 200), View::field("", at(350)).text("Ada")]);
    filled.run(r#"expect_text("Name", "Ada");"#).passes();
}

#[test]
fn the_nearest_is_not_counted_as_all_that_is_on_its_side() {
    let rig = STOCK.showing([label("Top", 200), button("Add", 400), label("Middle", 600), button("Add", 800)]);
    for line in [r#"expect_count("Add".below("Top"), 1);"#, r#"print(find_all("Add".below("Top")));"#] {
        rig.run(line).fails("means only the nearest");
    }
    rig.run(r#"expect_count("Add".below("Middle"), 1); expect_that(exists("Add".below("Top")));"#).passes();
}

#[test]
fn lists_and_maps_that_differ_say_where() {
    let rig = STOCK.shop();
    rig.run(r#"expect_equal([#{a: 1}, #{a: "x"}], [#{a: 1}, #{a: "y"}]);"#)
        .fails(r#"Expected the text "y" at [1].a, but got the text "x""#);
    rig.run("expect_equal([1], [1, 2]);").fails("Expected the list of 2: [1, 2], but got the list of 1: [1]");
    let long = format!(r#"expect_equal(["{}", mask("hunter2-hunter2")], []);"#, "x".repeat(185));
    assert!(!rig.run(long).fails("the list of 2").read("run_meta.json").contains("hunter"));
    rig.run("expect_equal(#{a: 0.1 + 0.2}, #{a: 0.3});").passes();
}

#[test]
fn a_pattern_that_could_never_match_the_log_proves_no_absence() {
    let after_signing_in = |line: &str| STOCK.shop().run(format!(r#"{SIGN_IN} expect_log("Signed in"); {line}"#));
    after_signing_in(r#"expect_no_log("Signed in|Exception");"#).fails("looks like a pattern");
    after_signing_in(r#"expect_no_log(matching("^Signed in"));"#).fails("Signed in as");
    after_signing_in(r#"expect_no_log(matching("^in as")); expect_no_log(containing("a|b"));"#).passes();
}

#[test]
fn a_code_in_two_halves_is_one_code() {
    let script =
        |text: &str| format!(r#"import "std/codes" as codes; expect_equal(codes::from_text("{text}"), "123456");"#);
    STOCK.shop().run(script("Your code is 123 456, for 100 s")).passes();
    STOCK.shop().run(script("Your code is 123-456. © 2027")).fails("Several numbers");
}
