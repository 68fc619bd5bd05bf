//! Lines that look as if they checked or ran something, and do not.

use crate::rig::{Rig, STOCK, button, label};

const UNUSED: &str = "checks nothing, because its answer is not used";

fn rig() -> Rig {
    let rig = STOCK.showing([button("Go", 200), label("$9.99", 800).id("total")]);
    rig.file("lib/l.rhai", r#"fn is_in() { exists("Nope") } fn is_out() { !is_in() } fn go_on() { tap("Go"); }"#);
    rig.file("lib/false.rhai", r#"if !exists("Nope") { return false; }"#);
    rig
}

fn between_steps(line: &str) -> String {
    format!("expect(\"Go\");\n{line}\nexpect(\"Go\");")
}

#[test]
fn what_would_pass_without_having_checked_is_refused() {
    let cases = [
        (r#"id("total").text.contains("Nope");"#, UNUSED),
        (r#""Nope" in id("total").text;"#, UNUSED),
        (r#"exists("Nope") && exists("Nada");"#, UNUSED),
        (r#"exists("Nope") || exists("Nada");"#, UNUSED),
        (r#"if exists("Go") { exists("Nope") }"#, UNUSED),
        (r#"for n in 1..3 { id("total").text == "x" }"#, UNUSED),
        (r#"switch 1 { 1 => exists("Nope"), _ => back() }"#, UNUSED),
        (r#"try { back(); } catch { false }"#, UNUSED),
        (r#"if !exists("Nope") { false; }"#, UNUSED),
        (r#"find_all("Go")[0].enabled;"#, UNUSED),
        (r#"search_log("Nope");"#, UNUSED),
        (r#""Welcome";"#, UNUSED),
        (r#"let ok = exists("Nope");"#, UNUSED),
        (r#"let ok = exists("Nope"); ok;"#, UNUSED),
        (r#"fn ok() { if !exists("Nope") { return false; } back(); } ok();"#, UNUSED),
        (r#"fn a() { b() } fn b() { if true { a() } else { exists("Nope") } } b();"#, UNUSED),
        (r#"import "lib/l" as l; l::is_out();"#, UNUSED),
        (r#"import "std/phone" as phone; phone::wifi();"#, UNUSED),
        (r#"step("a", || containing("Nope"));"#, UNUSED),
        (r#"let n = 1; retry(|| { print(n); find_all("Nope") });"#, UNUSED),
        (r#"["Nope"].for_each(|| exists(this));"#, UNUSED),
        (r#"["Nope"].map(|name| exists(name));"#, UNUSED),
        (r#"fn once(block) { block.call(); } once(|| { exists("Nope"); });"#, UNUSED),
        (r#"fn verify() { back(); find_all("Nope") } verify();"#, UNUSED),
        (r#"fn verify() { back(); id("total").text; } print(verify());"#, UNUSED),
        (r#"fn shown() { let ok = true; if !exists("Nope") { ok = false; } ok } shown();"#, UNUSED),
        (r#"let page = #{loaded: || exists("Nope")}; page.loaded();"#, UNUSED),
        (r#"let page = #{loaded: || exists("Nope")}; page.loaded.call();"#, UNUSED),
        (r#"let loaded = || exists("Nope"); loaded.call();"#, UNUSED),
        (r#"fn pay() { back(); } let ids = #{pay: 1}; print(`to pay ${ids.len()}` + ids.pay);"#, "pay is never called"),
        (r#"let _ = exists("Nope");"#, "_ alone cannot be a name"),
        ("fn pay() { back(); }\npay", "pay needs round brackets"),
        (r#"fn pay() { back(); } step("a", || pay);"#, "pay needs round brackets"),
        ("retry(|| { back; });", "back needs round brackets"),
        (r#"let n = 1; || { expect("Nope"); print(n); };"#, "This block never runs"),
        (r#"let pay = || { expect("Nope"); };"#, "pay is never called"),
        (r#"fn main() { expect("main"); }"#, "main is never called"),
        ("/* old\ntap(\"a\");\n/* new */", "This comment never ends"),
        (r#"for name in ["Nope", "Go"] { cleanup(|| expect(name)); }"#, "when name has its last value"),
        (r#"import "lib/false";"#, "lib/false.rhai may end by giving false"),
    ];
    for (line, words) in cases {
        rig().run(between_steps(line)).gets_refused(words);
    }
}

#[test]
fn an_answer_that_is_used_is_left_alone() {
    let lines = [
        r#"fn is_up() { exists("Go"); } expect_that(is_up()); retry(|| is_up()); print(is_up());"#,
        r#"fn total() { let total = 1; total } print(total());"#,
        r#"fn go_on() { if exists("Go") { tap("Go") } } go_on(); step("a", go_on); Fn("go_on").call();"#,
        r#"fn when(test) { if test.call() { tap("Go"); } } when(|| exists("Go")); when(|| { exists("Go") });"#,
        r#"["Go"].for_each(|| expect(this)); print(["Go"].map(|name| exists(name)));"#,
        r#"fn tab(row) { row.home } print(tab(#{home: 1})); let _ignored = exists("Nope");"#,
        r#"let cart = #{is_empty: || expect("Go")}; cart.is_empty();"#,
        r#"for name in ["Go"] { let name = name; cleanup(|| expect(name)); }"#,
        r#"print(find_all("Go").extract(0, 1));"#,
        r#"let total = || id("total").text; print(total.call());"#,
        r#"fn name() { "Go" } tap(`${name()}`);"#,
        r#"let all = retry(|| find_all("Go")); expect_equal(all.len(), 1);"#,
        r#"let next = || tap("Go"); next.call();"#,
        r#"import "lib/l" as l; l::go_on(); if l::is_in() { throw "in"; }"#,
        r#"for name in ["Go"] { let each = name; cleanup(|| expect(each)); retry(|| expect(name)); }"#,
        r#"let names = ["Go"]; names.push("a"); names.pop(); /* a /* b */ c */"#,
        r#"step("a", || { let ok = exists("Go"); ok });"#,
    ];
    for line in lines {
        rig().run(between_steps(line)).passes();
    }
}

#[test]
fn a_list_is_not_compared_with_a_number() {
    for line in [r#"expect_that(find_all("Nope") != 0);"#, r#"if 0 < find_all("Go") { throw "some"; }"#] {
        rig().run(between_steps(line)).fails("add .len()");
    }
    rig().run(between_steps("if #{a: 1} == false { back(); }")).fails("Cannot compare");
    rig().run(between_steps(r#"[1, 2].dedup(|a, b| expect("Nope"));"#)).fails("dedup takes no block");
    rig().run(between_steps(r#"expect_that(find_all("Nope") == [] && [1] != ());"#)).passes();
}

#[test]
fn a_clean_up_that_is_added_late_still_runs() {
    rig().run(r#"back(); cleanup(|| cleanup(|| expect("Nope")));"#).fails("Nope");
    rig()
        .run("fn again(n) { if n < 12 { cleanup(|| again(n + 1)); cleanup(|| again(n + 1)); } } back(); again(0);")
        .fails("limit of 1000 blocks");
    let rig = rig();
    rig.file("tapline.toml", "after_each = 'lib/end.rhai'")
        .file("lib/end.rhai", r#"cleanup(|| expect("Nope")); back();"#);
    rig.run("back();").fails("Nope");
}

#[test]
fn a_setting_that_clean_up_changes_stays() {
    let rig = STOCK.shop();
    rig.run(r#"import "std/phone" as phone; back(); cleanup(|| phone::set_wifi(false));"#).passes();
    rig.run(r#"import "std/phone" as phone; expect_that(!phone::wifi());"#).passes();
}

#[test]
fn a_block_that_only_names_a_function_fails() {
    rig()
        .run(between_steps(r#"let page = #{verify: || back()}; step("a", || page.verify);"#))
        .fails("does not call it");
}
