//! What an agent can do through `tapline mcp` and `tapline call`, and what it leaves behind.

use crate::support::{Agent, Launch, Workspace, in_repository};
use serde_json::{Value, json};

#[test]
fn what_an_agent_did_is_a_run_and_a_script_that_replays() {
    let workspace = Workspace::new();
    workspace.write(".env", "SHOP_PASSWORD=correct horse");
    let mut agent = Agent::in_shop(&workspace, "");
    let email = agent.number_of("Email", 0);
    agent.ok("phone_fill", json!({"index": email, "text": "ada@example.com"}));
    agent.ok("phone_tap", json!({"target": "id(\"password\")"}));
    agent.ok("phone_input_text", json!({"secret": "SHOP_PASSWORD", "device_serial": "", "platform": "android"}));
    agent.fails("phone_tap", json!({"target": "Sign in now", "timeout": 0}), "Did you mean");
    agent.ok("phone_tap", json!({"target": "Sign in"}));
    let add = agent.number_of("Add", 3);
    agent.ok("phone_tap_element", json!({"index": add, "wait_ms": 500}));
    agent.ok("phone_exists", json!({"target": "Cart"}));
    agent.ok("phone_run_script", json!({"code": "tap('Cart')"}));
    agent.ok("phone_verify", json!({"assertions": r#"[{"type": "element_exists", "text": "Notebook"}]"#}));
    let saved = agent.ok("phone_save_script", json!({"path": "tests/cart.rhai"}));
    let lines = [
        r#"launch("com.example.shop");"#,
        r#"fill("Email", "ada@example.com");"#,
        r#"tap(id("password"));"#,
        r#"type_text(secret("SHOP_PASSWORD"));"#,
        r#"tap("Sign in");"#,
        r#"tap("Add".right_of("Notebook"));"#,
        r#"tap("Cart");"#,
        r#"expect("Notebook");"#,
    ];
    assert_eq!(saved["script"].as_str().unwrap().lines().collect::<Vec<_>>(), lines);
    agent.hang_up();
    let run = Workspace::whole_run(&workspace.folders("reports")[0]);
    assert!(
        run.status.name() == "failed"
            && run.failures[0].error.message.contains("Sign in now")
            && run.counts.pictures > 3
    );
    assert!(!workspace.all_text("reports").contains("correct horse"));
    workspace.tapline("run tests/cart.rhai --device demo").run().exits(0);
}

#[test]
fn a_number_means_its_element_or_nothing() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    agent.fails("phone_tap_element", json!({"index": 1}), "No elements have been numbered");
    let button = agent.number_of("Sign in", 0);
    agent.fails("phone_tap_element", json!({"index": 99}), "no element 99");
    agent.fails("phone_fill", json!({"index": button, "text": "a"}), "is a button");
    agent.sign_in();
    agent.fails("phone_tap_element", json!({"index": button}), "is gone");
    // The lamp moves to the top, and another product takes the mug's place.
    let (mug, lamp) = (agent.number_of("Add", 0), agent.number_of("Add", 2));
    agent.ok("phone_tap", json!({"target": "Office"}));
    agent.fails("phone_tap_element", json!({"index": mug}), "is gone");
    agent.ok("phone_tap_element", json!({"index": lamp}));
    agent.ok("phone_expect", json!({"target": "\"Added\".right_of(\"Desk lamp\")"}));
    agent.ok("phone_expect_count", json!({"target": "Added", "count": 1}));
}

#[test]
fn phone_pilots_calls_work_as_its_users_write_them() {
    let workspace = Workspace::new();
    workspace.write("shop.apk", "com.example.shop");
    let mut agent = Agent::in_shop(&workspace, "--allow shell,uninstall,clear-data");
    agent.sign_in();
    let mut call = |tool: &str, mut arguments: Value| {
        (arguments["device_serial"], arguments["platform"]) = ("demo".into(), "auto".into());
        agent.ok(tool, arguments)
    };
    assert_eq!(
        call("phone_wait_for_element", json!({"text": "", "resource_id": "title", "timeout_s": 15.0}))["node"]["text"],
        "Welcome, Ada"
    );
    assert_eq!(call("phone_smart_find", json!({"text": "lamp", "use_ocr": false}))["node"]["text"], "Desk lamp");
    assert_eq!(
        call("phone_find_element", json!({"text_contains": "$4", "desc": null}))["elements"][0]["text"],
        "$49.00"
    );
    assert_eq!(
        call("phone_scroll_to_find", json!({"text": "Gift box", "direction": "up", "max_count": 10}))["node"]["text"],
        "Gift box"
    );
    call("phone_swipe", json!({"x1": 540, "y1": 800, "x2": 540, "y2": 1900, "duration_ms": 100}));
    assert_eq!(call("phone_tap", json!({"x": 945, "y": 2250, "wait_s": 0.15}))["x"], 945);
    call("phone_wait_for_element", json!({"text": "Your account"}));
    call("phone_open_deeplink", json!({"uri": "shop://orders/1042", "package": ""}));
    call("phone_keyevent", json!({"keycode": "KEYCODE_BACK"}));
    call("phone_go_home", json!({}));
    call("phone_launch_from_home", json!({"query": "Shop"}));
    call("phone_force_stop", json!({"package": "com.example.shop"}));
    call("phone_clear_data", json!({"package": "com.example.shop"}));
    call("phone_launch_app", json!({"package": "com.example.shop", "activity": null}));
    assert_eq!(
        call("phone_get_page_state", json!({"include_invisible": true}))["activity"],
        "com.example.shop/.LoginActivity"
    );
    call("phone_unlock", json!({"pin": ""}));
    call("phone_screenshot", json!({"save_path": "out/a.png"}));
    assert_eq!(image::image_dimensions(workspace.path("out/a.png")).unwrap(), (1080, 2400));
    assert_eq!(call("phone_execute_shell", json!({"command": "echo hi", "timeout_s": 30}))["value"], "hi");
    call("phone_uninstall_app", json!({"package": "com.example.shop", "keep_data": false}));
    call("phone_install_app", json!({"apk_path": "shop.apk"}));
    let annotated = agent.call("phone_get_page_state", json!({"annotate_elements": true}));
    assert!(annotated["content"][0]["text"].as_str().unwrap().contains("button \"Shop\""));
    assert_eq!(annotated["content"][1]["mimeType"], "image/jpeg");
}

#[test]
fn verify_runs_every_assertion_and_refuses_what_it_does_not_know() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    agent.sign_in();
    let pairs = [
        ("element_exists", json!({"text": "re:^Welcome"}), json!({"text": "Welcome"})),
        (
            "element_exists",
            json!({"selector": {"resource_id": "search"}}),
            json!({"selector": {"resource_id": "search", "enabled": false}}),
        ),
        ("element_not_exists", json!({"text": "Sign in"}), json!({"text": "Cart"})),
        (
            "text_equals",
            json!({"query": "[id=title]", "expected": "Welcome, Ada"}),
            json!({"query": "[id=title]", "expected": "Ada"}),
        ),
        (
            "text_contains",
            json!({"query": "[id=title]", "expected": "Ada"}),
            json!({"query": "[id=title]", "expected": "Bob"}),
        ),
        ("screen_contains_text", json!({"text": "lamp"}), json!({"text": "sofa"})),
        ("activity_equals", json!({"activity": "HomeActivity"}), json!({"activity": "CartActivity"})),
        ("app_foreground", json!({"package": "com.example.shop"}), json!({"package": "com.example"})),
        ("elapsed_under", json!({"elapsed_ms": 900}), json!({"elapsed_ms": 900, "max_ms": 800})),
        ("logcat_contains", json!({"pattern": "Signed in", "lines": 5000}), json!({"pattern": "Sig.ed"})),
        ("logcat_contains", json!({"pattern": "Signed in"}), json!({"pattern": "never"})),
        ("logcat_not_contains", json!({"pattern": "Sig.ed"}), json!({"pattern": "Sig.ed", "regex": true})),
    ];
    let typed = |name: &str, keys: &Value| {
        Value::from_iter(keys.as_object().unwrap().clone().into_iter().chain([("type".to_owned(), name.into())]))
    };
    let (true_ones, false_ones): (Vec<_>, Vec<_>) =
        pairs.iter().map(|(name, holds, fails)| (typed(name, holds), typed(name, fails))).unzip();
    assert_eq!(agent.ok("phone_verify", json!({"assertions": true_ones}))["passed"], pairs.len());
    agent.fails("phone_verify", json!({"assertions": false_ones, "timeout_s": 0}), "12 of 12 assertions failed");
    for (assertions, words) in [
        (json!([{"type": "element_exists", "txet": "Cart"}]), "Did you mean text?"),
        (json!([{"type": "element_exist", "text": "Cart"}]), "Did you mean element_exists?"),
        (json!([{"type": "element_exists", "selector": {"colour": "red"}}]), "no parameter called colour"),
        (json!([{"type": "element_not_exists"}]), "either text or selector"),
        (json!([]), "from 1 to"),
        (json!("[{"), "not valid JSON"),
    ] {
        agent.fails("phone_verify", json!({"assertions": assertions}), words);
    }
    let absences = json!([{"type": "element_not_exists", "text": "Lampp"}, {"type": "element_exists", "text": "Cart"}]);
    let results = agent.ok("phone_verify", json!({"assertions": absences}))["results"].take();
    assert_eq!([&results[0]["never_seen"], &results[1]["never_seen"]], [&json!(true), &json!(null)]);
    assert_eq!(agent.ok("phone_expect_gone", json!({"target": "Lampp"}))["never_seen"], true);
}

#[test]
fn a_log_that_has_only_just_begun_proves_no_absence() {
    let arguments = r#"{"assertions":[{"type":"logcat_not_contains","pattern":"Exception"}]}"#;
    Workspace::new()
        .tapline("call phone_verify --device demo --args")
        .arg(arguments)
        .run()
        .exits(5)
        .says("nothing has been done");
}

#[test]
fn a_batch_is_checked_whole_and_stops_at_a_failure_unless_told_otherwise() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    let (fill, miss) = (
        json!({"tool": "phone_fill", "args": {"target": "Email", "text": "typed"}}),
        json!({"tool": "phone_tap", "args": {"target": "Nope", "timeout": 0}}),
    );
    agent.fails("phone_batch", json!({"steps": [fill, {"tool": "phone_tapp"}]}), "Nothing was done. In step 1");
    agent.fails("phone_batch", json!({"steps": [miss, fill]}), "In step 0");
    agent.ok("phone_expect_text", json!({"target": "Email", "text": "", "timeout": 0}));
    let answer = agent.fails("phone_batch", json!({"steps": [miss, fill], "stop_on_error": false}), "In step 0");
    assert_eq!(answer["results"][1]["ok"], true);
}

#[test]
fn call_lists_the_tools_and_keeps_the_numbers_for_the_next_process() {
    let workspace = Workspace::new();
    workspace.tapline("call --list-tools").run().exits(0).says("phone_get_page_state");
    let call = |tool: &str, arguments: &str| {
        workspace.tapline(&format!("call {tool} --device demo --args")).arg(arguments).run()
    };
    let page = call("phone_get_page_state", "{}").exits(0).json();
    let shop = page["elements"].as_array().unwrap().iter().find(|element| element["label"] == "Shop").unwrap();
    assert_eq!(call("phone_tap_element", &format!("{{\"index\": {}}}", shop["index"])).exits(0).json()["x"], 180);
    assert_eq!(call("phone_tap", r#"{"target": "Nope", "timeout": 0}"#).exits(2).json()["error"]["code"], "NOT_FOUND");
    call("phone_tap", "{target: 1}").exits(64).says("not a JSON object");
    assert!(workspace.folders("reports").is_empty());
}

#[test]
fn the_manual_names_every_tool_and_its_set_up_starts_a_server() {
    let (workspace, page) = (Workspace::new(), std::fs::read_to_string(in_repository("docs/mcp.md")).unwrap());
    for tool in tapline::mcp::tools::all() {
        assert!(page.contains(&format!("`{}`", tool.name.trim_start_matches("phone_"))), "{}", tool.name);
    }
    let set_up: Value =
        serde_json::from_str(page.split("```json").nth(1).unwrap().split("```").next().unwrap()).unwrap();
    let words =
        set_up["mcpServers"]["tapline"]["args"].as_array().unwrap().iter().skip(1).map(|word| word.as_str().unwrap());
    let flags = words.map(|word| if word.starts_with('/') { "." } else { word }).collect::<Vec<_>>().join(" ");
    assert_eq!(Agent::new(&workspace, &flags).ask("tools/list", json!({}))["tools"][0]["name"], "phone_get_page_state");
}

#[test]
#[ignore = "needs the mcp package of Python"]
fn the_official_client_signs_in_over_both_transports_and_its_script_passes() {
    for (transport, mode) in [("stdio", "auto"), ("stdio", "legacy"), ("http", "auto"), ("http", "legacy")] {
        let workspace = Workspace::new();
        let mut client = workspace.command(in_repository("target/tools/python/bin/python"));
        client.arg(in_repository("tests/outside/mcp_client.py")).args([env!("CARGO_BIN_EXE_tapline"), transport, mode]);
        client.run().exits(0);
        assert_eq!(Workspace::whole_run(&workspace.only_folder("reports")).status.name(), "passed");
        workspace
            .tapline("run signed_in.rhai --device demo")
            .env("PASSWORD", "correct horse")
            .run()
            .exits(0)
            .says("Welcome, Ada");
    }
}

#[test]
fn a_script_is_part_of_the_run_and_is_saved_as_the_steps_that_it_took() {
    let workspace = Workspace::new();
    workspace.write("a.hon", "tap Account");
    let mut agent = Agent::in_shop(&workspace, "");
    let code = "cleanup(|| tap(`Sign in`)); fill(`Email`, param(`who`)); fill(`Password`, `correct horse`, #{verify: true}); exit();";
    agent.ok("phone_run_script", json!({"code": code, "params": {"who": "bob@example.com"}}));
    agent.ok("phone_run_script", json!({"path": "a.hon"}));
    agent.ok("phone_expect", json!({"target": "bob@example.com"}));
    let code = r#"expect("Nope", #{timeout: 0}); fill("Password", "never typed", #{verify: false});"#;
    agent.fails("phone_run_script", json!({"code": code}), "Nope");
    agent.ok("phone_save_script", json!({"path": "b.rhai"}));
    assert_eq!(agent.ok("phone_end_run", json!({}))["status"], "failed");
    assert!(!["never typed", "correct horse"].iter().any(|secret| workspace.all_text("reports").contains(secret)));
    workspace.tapline("run b.rhai --device demo").env("PASSWORD", "correct horse").run().exits(0).says("6 steps");
}

#[test]
fn a_number_from_one_contacts_page_is_refused_on_anothers() {
    let workspace = Workspace::new();
    let token = "t0ken ".repeat(50) + "end";
    workspace.write(".env", format!("TOKEN={token}"));
    let call = |name: &str, line: &str| {
        let node =
            |(row, text)| format!(r#"<node text="{text}" clickable="true" bounds="[0,{row}00][1080,{row}90]"/>"#);
        let nodes: String = (1..).zip(["Contact", name, &token, "Call", "Edit", "Delete"]).map(node).collect();
        workspace.write("s.xml", format!(r#"<hierarchy><node bounds="[0,0][1080,2400]">{nodes}</node></hierarchy>"#));
        workspace.tapline(&format!("call {line} --device capture:s.xml")).run()
    };
    call("Alice", "phone_get_page_state").exits(0).never_says("t0ken");
    call("Alice", r#"phone_tap_element --args {"index":6}"#).exits(0).says("Delete");
    call("Bob", r#"phone_tap_element --args {"index":6}"#).exits(2);
    assert!(!workspace.all_text("reports").contains("t0ken"));
}

#[test]
fn the_phones_own_functions_answer_under_phone_pilots_names_and_replay() {
    let workspace = Workspace::new();
    workspace.write("note.txt", "hello");
    let mut agent = Agent::in_shop(&workspace, "");
    let shop = json!({"package": "com.example.shop"});
    assert_eq!(agent.ok("phone_get_device_info", json!({}))["api_level"], 34);
    agent.ok("phone_start_recording", json!({"name": "clip"}));
    agent.ok("phone_start_logcat", json!({"tags": "Shop", "level": "I"}));
    agent.sign_in();
    assert_eq!(agent.ok("phone_stop_logcat", json!({}))["lines"], 1);
    assert_eq!(agent.ok("phone_stop_recording", json!({}))["value"], json!(["recordings/clip.mp4"]));
    assert_eq!(agent.ok("phone_search_logcat", json!({"pattern": "signed IN"}))["value"].as_array().unwrap().len(), 1);
    assert_eq!(agent.ok("phone_memory_snapshot", shop.clone())["activities"], 1);
    agent.ok("phone_memory_check_leak", shop);
    agent.ok("phone_verify", json!({"assertions": [{"type": "memory_no_growth", "baseline_name": "snapshot"}]}));
    agent.ok("phone_push_file", json!({"local_path": "note.txt", "remote_path": "/sdcard/n.txt"}));
    assert_eq!(agent.ok("phone_pull_file", json!({"remote_path": "/sdcard/n.txt"}))["value"], "pulled/n.txt");
    agent.ok("phone_set_clipboard", json!({"text": "剪贴板"}));
    assert_eq!(agent.ok("phone_read_clipboard", json!({}))["value"], "剪贴板");
    agent.ok("phone_notify", json!({"title": "A \"b\"", "text": "${c}"}));
    assert_eq!(agent.ok("phone_get_notifications", json!({}))["value"][0]["text"], "${c}");
    agent.ok("phone_toggle_wifi", json!({"enabled": false}));
    assert_eq!(agent.ok("phone_wifi", json!({}))["value"], false);
    assert_eq!(agent.ok("phone_media_search", json!({"kind": "video"}))["value"][0]["kind"], "video");
    agent.fails("phone_people_dial", json!({"number": "1"}), "--allow calls");
    agent.fails("phone_set_volume", json!({"stream": "media", "level": 99}), "from 0 to 15");
    agent.ok("phone_save_script", json!({"path": "saved.rhai"}));
    agent.hang_up();
    workspace.tapline("run saved.rhai --device demo").env("PASSWORD", "correct horse").run().exits(0).says("svc");
}

#[test]
#[ignore = "needs TAPLINE_CAPTURES"]
fn every_tool_that_phone_pilots_description_names_is_served() {
    let captures = std::path::PathBuf::from(std::env::var_os("TAPLINE_CAPTURES").unwrap());
    let description = std::fs::read_to_string(captures.join("../prior-art/phone-pilot.txt")).unwrap();
    let names = regex::Regex::new("phone_[a-z][a-z_]*").unwrap();
    let names: Vec<_> =
        names.find_iter(&description).map(|name| name.as_str()).filter(|name| *name != "phone_pilot").collect();
    assert!(names.len() > 40);
    names.iter().for_each(|name| assert!(tapline::mcp::tools::named(name).is_ok(), "{name}"));
}

#[test]
fn the_tools_for_one_kind_of_device_are_within_what_the_models_apis_take() {
    let workspace = Workspace::new();
    for (device, own, other) in
        [("demo", "phone_battery", "phone_hover"), ("desktop", "wisp_hand_wait", "phone_battery")]
    {
        let listed = workspace.tapline(&format!("call --list-tools --json --device {device}")).run().json();
        let names: Vec<_> =
            listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
        assert!(names.len() <= 128 && names.contains(&own) && !names.contains(&other), "{names:?}");
        assert!(
            names.iter().all(|name| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        );
    }
}
