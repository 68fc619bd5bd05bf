//! The lists, and what the recorder's page asks of the server.

use super::{Site, run_once};
use crate::support::{Hook, Launch, PASSES, Workspace, wait_until};
use serde_json::{Value, json};

fn edit_meta(workspace: &Workspace, run: &str, change: impl FnOnce(&mut Value)) {
    let file = format!("reports/{run}/run_meta.json");
    let mut meta = serde_json::from_slice(&std::fs::read(workspace.path(&file)).unwrap()).unwrap();
    change(&mut meta);
    workspace.write(&file, meta.to_string());
}

#[test]
fn runs_are_filtered_and_a_damaged_one_is_shown_as_such_and_can_be_deleted() {
    let workspace = Workspace::new();
    workspace.write("tests/good.rhai", PASSES);
    workspace.write("tests/bad.rhai", r#"throw "<img src=x onerror=alert(1)>";"#);
    let good = run_once(&workspace, "tests/good.rhai");
    let suite = run_once(&workspace, "tests");
    for (name, text) in
        [("cut/run_meta.json", "{\"format\": 1"), ("newer/run_meta.json", "{\"format\": 99}"), ("bare/steps.jsonl", "")]
    {
        workspace.write(&format!("reports/{name}"), text);
    }
    let site = Site::start(&workspace, "");
    let rows = |query: &str| site.get(&format!("runs?{query}")).1.matches("class=\"delete\"").count();
    let queries = [
        "",
        "status=failed",
        "status=damaged",
        "search=GOOD",
        "search=onerror",
        "device=demo",
        "script=tests/bad.rhai&status=passed",
        "page=9",
    ];
    assert_eq!(queries.map(rows), [6, 1, 3, 2, 1, 3, 0, 6]);
    let list = ["runs?search=%22%3E%3Cimg", "runs"].map(|page| site.get(page).1).concat();
    assert!(list.contains("a newer tapline") && list.contains("&lt;img src=x") && !list.contains("<img"));
    assert_eq!(
        [format!("run/{suite}/index.html"), format!("run/{good}/logcat/logcat.txt"), "scripts".into()]
            .map(|page| site.get(&page).0),
        [200; 3]
    );
    assert!(site.get("run/cut/report.html").1.contains("run_meta.json is damaged"));

    site.post("delete-run", json!({"name": "cut"}));
    site.post("delete-run", json!({"name": format!("{suite}/001_bad")}));
    assert_eq!(rows(""), 4);
    assert_eq!(site.get(&format!("run/{suite}/index.html")).0, 200);
}

#[test]
fn a_run_can_be_deleted_only_once_its_process_has_ended() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write("tapline.toml", "hosts = ['127.0.0.1']");
    workspace.write("a.rhai", format!("{}; wait(300);", hook.call("there")));
    let (site, run) = (Site::start(&workspace, ""), workspace.tapline("run a.rhai --device demo").start());
    wait_until("the script has got there", || !hook.calls().is_empty());
    let name = json!({"name": workspace.only_folder("reports").file_name().unwrap().to_str()});
    site.refuses("delete-run", name.clone(), "still going");
    drop(run);
    site.post("delete-run", name);
    assert!(workspace.folders("reports").is_empty());
}

#[test]
fn a_deleted_runs_picture_leaves_its_suites_page() {
    let workspace = Workspace::new();
    workspace.write("tests/bad.rhai", r#"expect("Never", #{timeout: 0});"#);
    workspace.write("tests/good.rhai", PASSES);
    let (suite, site) = (run_once(&workspace, "tests"), Site::start(&workspace, ""));
    let page = workspace.path(&format!("reports/{suite}/index.html"));
    let has_picture = || std::fs::read_to_string(&page).unwrap().contains("data:image/jpeg");
    assert!(has_picture());
    site.post("delete-run", json!({"name": format!("{suite}/001_bad")}));
    assert!(!has_picture());
}

#[test]
fn a_picture_is_listed_with_the_scripts_that_name_it_in_any_way() {
    let workspace = Workspace::new();
    workspace.write("resources/logo.png", "");
    let scripts = [
        ("plain.rhai", r#"tap("@res:Logo");"#),
        ("ending.rhai", r#"tap(image("@res:logo.png"));"#),
        ("file.rhai", r#"tap(image("resources/logo.png"));"#),
        ("batch.hon", "expect @res:logo"),
        ("other.rhai", r#"tap("@res:logo_dark");"#),
    ];
    scripts.iter().for_each(|(file, text)| workspace.write(file, text));
    let page = Site::start(&workspace, "").get("pictures").1;
    assert_eq!(scripts.map(|(file, _)| page.contains(file)), [true, true, true, true, false]);
}

#[test]
fn only_a_script_that_changes_its_verdict_or_its_time_by_itself_is_marked() {
    let workspace = Workspace::new();
    let site = Site::start(&workspace, "");
    let marks = || ["Flaky</b>", "Slowing</b>"].map(|mark| site.get("scripts").1.contains(mark));
    workspace.write("a.rhai", "throw \"not yet\";");
    run_once(&workspace, "a.rhai");
    workspace.write("a.rhai", format!("import \"lib/l\" as l; l::ready(); {PASSES}"));
    workspace.write("lib/l.rhai", "fn ready() { throw \"not yet\"; }");
    run_once(&workspace, "a.rhai");
    workspace.write("lib/l.rhai", "fn ready() {}");
    let runs: Vec<_> = (0..6).map(|_| run_once(&workspace, "a.rhai")).collect();
    runs.iter().for_each(|run| edit_meta(&workspace, run, |meta| meta["duration_ms"] = 4000.into()));
    edit_meta(&workspace, &runs[5], |meta| meta["duration_ms"] = 9000.into());
    assert_eq!(marks(), [false, false]);
    edit_meta(&workspace, &runs[4], |meta| meta["duration_ms"] = 9000.into());
    assert_eq!(marks(), [false, true]);
    edit_meta(&workspace, &runs[0], |meta| meta["status"] = "failed".into());
    assert!(marks()[0]);
    edit_meta(&workspace, &runs[0], |meta| meta["device"]["system"] = "Android 9".into());
    assert!(!marks()[0]);
}

#[test]
fn saving_overwrites_no_change_made_elsewhere_and_keeps_the_line_ends() {
    let workspace = Workspace::new();
    workspace.write("a.rhai", "\u{feff}home();\r\n");
    let site = Site::start(&workspace, "");
    let on_disk = || std::fs::read_to_string(workspace.path("a.rhai")).unwrap();
    let version = site.post("open", json!({"file": "a.rhai"}))["version"].take();
    site.refuses("save", json!({"file": "a.rhai", "text": "new"}), "exists already");
    let saved = site.post("save", json!({"file": "a.rhai", "text": "back();\n", "version": version}));
    assert_eq!(on_disk(), "back();\r\n");
    workspace.write("a.rhai", "theirs");
    site.refuses("save", json!({"file": "a.rhai", "text": "mine", "version": saved["version"]}), "changed elsewhere");
    assert_eq!(on_disk(), "theirs");
}

#[test]
fn a_run_is_repeated_at_once_only_with_the_same_script_and_its_own_copy_is_never_saved_over() {
    let workspace = Workspace::new();
    workspace.write("a.rhai", PASSES);
    let (run, site) = (run_once(&workspace, "a.rhai"), Site::start(&workspace, ""));
    let page_has = |words: &str| site.get(&format!("record?again={run}")).1.replace(": ", ":").contains(words);
    assert!(page_has(r#""runs_at_once":true"#));
    workspace.write("a.rhai", "clear_data(\"com.example.shop\");");
    assert!(page_has(r#""runs_at_once":false"#));
    std::fs::remove_file(workspace.path("a.rhai")).unwrap();
    assert!(page_has(r#""file":null"#) && page_has(r#""text":"launch("#));
    site.refuses("save", json!({"file": format!("reports/{run}/b.rhai"), "text": ""}), "folder of a run");
}

#[test]
fn a_run_is_not_repeated_with_the_mask_for_a_secret_parameter() {
    let workspace = Workspace::new();
    workspace.write("a.rhai", PASSES);
    let run = run_once(&workspace, "a.rhai --param password=hunter22 --param user=ada");
    let page = Site::start(&workspace, "").get(&format!("record?again={run}")).1.replace(": ", ":");
    assert!(page.contains(r#""params":{"user":"ada"}"#) && page.contains(r#""masked_params":["password"]"#));
    assert!(page.contains(r#""runs_at_once":false"#));
}

#[test]
fn a_secret_is_not_put_into_an_env_file_that_is_in_git() {
    let workspace = Workspace::new();
    workspace.write("app/.env", "HOST=x\n");
    let repository = git2::Repository::init(workspace.path("")).unwrap();
    let mut index = repository.index().unwrap();
    index.add_path("app/.env".as_ref()).and_then(|()| index.write()).unwrap();
    let site = Site::start(&workspace, "--project app");
    site.post("step", json!({"device": "demo", "action": "launch", "values": {"app": "com.example.shop"}}));
    let step =
        json!({"device": "demo", "action": "fill", "values": {"target": "id(\"password\")", "text": "hunter22"}});
    site.refuses("step", step.clone(), ".env is in git");
    assert_eq!(std::fs::read_to_string(workspace.path("app/.env")).unwrap(), "HOST=x\n");
    index.remove_path("app/.env".as_ref()).and_then(|()| index.write()).unwrap();
    assert_eq!(site.post("step", step)["secret"], "PASSWORD");
}

#[test]
fn devices_that_no_page_uses_any_more_make_room_for_new_ones() {
    let workspace = Workspace::new();
    let site = Site::start(&workspace, "");
    for number in 0..70 {
        assert_eq!(site.post("stop", json!({"device": format!("phone-{number}")})), Value::Null);
    }
}

#[test]
fn a_project_that_is_named_reaches_no_higher() {
    let workspace = Workspace::new();
    workspace.write("above.rhai", PASSES);
    workspace.write("tests/a.rhai", PASSES);
    let site = Site::start(&workspace, "--project tests");
    assert_eq!(site.post("open", json!({"file": "a.rhai"}))["text"], PASSES);
    site.refuses("open", json!({"file": "../above.rhai"}), "outside the project");
}

#[test]
fn a_secret_goes_into_the_env_file_beside_those_that_are_there() {
    let workspace = Workspace::new();
    workspace.write(".env", "PASSWORD=another one");
    let site = Site::start(&workspace, "");
    let step = |action: &str, values: Value, secret: bool| {
        site.post("step", json!({"device": "demo", "action": action, "values": values, "secret": secret}))["line"]
            .take()
    };
    step("launch", json!({"app": "com.example.shop"}), false);
    let password = json!({"target": "id(\"password\")", "text": "it's #1 $HOME"});
    for _ in 0..2 {
        assert_eq!(step("fill", password.clone(), false), r#"fill(id("password"), secret("PASSWORD_2"));"#);
    }
    assert_eq!(
        step("fill", json!({"target": "\"Email\"", "text": "ada@example.com"}), true),
        r#"fill("Email", secret("SECRET"));"#
    );
    assert_eq!(
        step("fill", json!({"target": "id(\"email\")", "text": "another one@example.com"}), false),
        r#"fill(id("email"), secret("SECRET_2"));"#
    );
    assert_eq!(step("tap", json!({"x": "50%", "y": "12.5%"}), false), r#"tap("50%", "12.5%");"#);
    let script =
        r#"expect_equal(secret("PASSWORD_2"), "it's #1 $HOME"); expect_equal(secret("PASSWORD"), "another one");"#;
    assert_eq!(site.post("run", json!({"device": "demo", "file": "a.rhai", "text": script}))["status"], "passed");
    assert_eq!(
        step("fill", json!({"target": "id(\"email\")", "text": "ada@example.com"}), false),
        r#"fill(id("email"), secret("SECRET"));"#
    );
    assert_eq!(std::fs::read_to_string(workspace.path(".gitignore")).unwrap(), ".env\n");
}

#[test]
fn a_script_runs_from_a_line_without_a_folder_and_can_be_stopped() {
    let (workspace, hook) = (Workspace::new(), Hook::counting());
    workspace.write("tapline.toml", "hosts = ['127.0.0.1']");
    let site = Site::start(&workspace, "");
    let text = format!("tap(\"Never\");\nlet name = \"Shop\";\nexpect(name);\n{};\nwait(300);", hook.call("there"));
    let ended = std::thread::scope(|scope| {
        let running =
            scope.spawn(|| site.post("run", json!({"device": "demo", "file": "a.rhai", "text": text, "from_line": 3})));
        wait_until("the script has got there", || !hook.calls().is_empty());
        site.refuses("step", json!({"device": "demo", "action": "home", "values": {}}), "busy");
        site.post("stop", json!({"device": "demo"}));
        running.join().unwrap()
    });
    assert_eq!(
        [&ended["status"], &ended["lines"]["1"], &ended["lines"]["3"]],
        [&json!("interrupted"), &Value::Null, &json!("passed")]
    );
    assert!(workspace.folders("reports").is_empty());
    let idle =
        site.post("run", json!({"device": "demo", "file": "a.rhai", "text": "home();\n// Done.", "from_line": 2}));
    assert!(idle["status"] == "failed" && idle.to_string().contains("Nothing ran"), "{idle}");
    site.refuses("run", json!({"device": "demo", "file": "a.rhai", "text": "tapp(1);"}), "has mistakes");
}

#[cfg(unix)]
#[test]
#[ignore = "needs adb"]
fn the_view_notices_the_cable_and_leaves_the_phone_to_other_commands() {
    use crate::support::adb::Lab;
    use std::io::{BufRead, BufReader};
    let lab = Lab::new();
    let mut phone = lab.phone();
    let site = Site::start(&lab, "");
    let view = site.send(&format!("GET /{}/api/view?device={}", site.token, phone.serial), "", "");
    view.set_read_timeout(Some(crate::support::PATIENCE)).unwrap();
    let mut lines = BufReader::new(view).lines().map(Result::unwrap);
    let mut wait_for = |words: &str| assert!(lines.any(|line| line.contains(words)), "{words}");
    wait_for("Demo phone");
    lab.tapline("launch com.example.shop").run().exits(0);
    wait_for("Good to see you");
    lab.write("a.rhai", "wait(300);");
    let other = lab.tapline("run a.rhai").start();
    wait_for("Another tapline is using");
    let step = json!({"device": phone.serial, "action": "back", "values": {}});
    site.refuses("step", step.clone(), "Another tapline is using");
    drop(other);
    wait_for("data: null");
    assert_eq!(site.post("step", step)["line"], "back();");
    phone.unplug();
    wait_for(r#""code":"DEVICE""#);
    assert!(site.get("devices").1.contains("Unplug it and plug it in again"));
    lab.plug_in(&mut phone);
    wait_for("Demo phone");
}
