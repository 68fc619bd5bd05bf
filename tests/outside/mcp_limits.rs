//! What `tapline mcp` refuses, and how it bears up under bad and heavy use.

use crate::support::{Agent, Launch, Workspace};
use serde_json::{Value, json};
use std::io::{Read, Write};

const SHOP: &str = "com.example.shop";

#[test]
fn what_is_off_stays_off_in_a_call_a_batch_and_a_script() {
    let workspace = Workspace::new();
    workspace.write("wipe.hon", "app clear com.example.shop");
    let mut agent = Agent::in_shop(&workspace, "");
    agent.sign_in();
    for (tool, args, power) in [
        ("phone_execute_shell", json!({"command": "id"}), "shell"),
        ("phone_uninstall_app", json!({"package": SHOP}), "uninstall"),
        ("phone_clear_data", json!({"package": SHOP}), "clear-data"),
        ("phone_launch_app", json!({"package": SHOP, "fresh": true}), "clear-data"),
        ("phone_run_script", json!({"path": "wipe.hon"}), "clear-data"),
        ("phone_run_script", json!({"code": "try { shell(\"id\"); } catch { back(); }"}), "shell"),
        ("phone_run_script", json!({"code": "Fn(\"unin\" + \"stall\").call(\"com.example.shop\");"}), "uninstall"),
        (
            "phone_run_script",
            json!({"code": "cleanup(|| clear_data(\"com.example.shop\")); expect(\"Cart\");"}),
            "clear-data",
        ),
        (
            "phone_run_script",
            json!({"code": "import \"std/phone\" as phone; phone::change(\"global\", \"a\", 1);"}),
            "shell",
        ),
    ] {
        agent.fails(tool, args.clone(), &format!("--allow {power}"));
        agent.fails("phone_batch", json!({"steps": [{"tool": tool, "args": args}]}), &format!("--allow {power}"));
    }
    agent.ok("phone_expect", json!({"target": "Welcome, Ada"}));
}

#[test]
fn no_file_outside_the_project_or_hidden_in_it_can_be_used() {
    let workspace = Workspace::new();
    for (name, text) in [
        ("outside.rhai", "back();"),
        ("project/tapline.toml", ""),
        ("project/.env", "A=1"),
        ("project/mine.rhai", "// mine"),
        ("project/.own/a.rhai", "back();"),
    ] {
        workspace.write(name, text);
    }
    let mut agent = Agent::in_shop(&workspace, "--project project");
    let absolute = workspace.path("outside.rhai");
    let mut outside = vec!["../outside.rhai", "a/../../outside.rhai", absolute.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(workspace.path(""), workspace.path("project/link")).unwrap();
        outside.push("link/outside.rhai");
    }
    for path in outside {
        for (tool, arguments) in [
            ("phone_run_script", json!({"path": path})),
            ("phone_install_app", json!({"apk_path": path})),
            ("phone_save_script", json!({"path": path})),
            ("phone_screenshot", json!({"save_path": format!("{path}.png")})),
            ("phone_run_script", json!({"code": format!("import {path:?};")})),
        ] {
            agent.fails(tool, arguments, "outside the project");
        }
    }
    agent.fails("phone_run_script", json!({"code": "print(rows(\".env\")); back();"}), "hidden file");
    agent.fails("phone_run_script", json!({"code": "import \".own/a\";"}), "hidden file");
    agent.fails("phone_run_script", json!({"path": "tapline.toml"}), "not a .rhai");
    agent.fails("phone_save_script", json!({"path": "tapline.toml"}), "must end in .rhai");
    agent.fails("phone_save_script", json!({"path": "mine.rhai"}), "--allow delete");
    std::fs::remove_file(workspace.path("project/.env")).unwrap();
    agent.fails("phone_fill", json!({"target": "Email", "secret": "HOST_ONLY"}), "is not set");
    workspace
        .tapline("mcp --project .")
        .env("HOME", workspace.path(""))
        .env("USERPROFILE", workspace.path(""))
        .run()
        .exits(64)
        .says("too wide");
}

#[test]
fn a_read_only_server_and_a_dry_run_change_nothing() {
    let workspace = Workspace::new();
    let mut looker = Agent::new(&workspace, "--device demo --read-only");
    let tools = looker.ask("tools/list", json!({}))["tools"].take();
    assert!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true && tool["name"] != "phone_tap")
    );
    let tap = json!({"target": "Shop"});
    looker.fails("phone_tap", tap.clone(), "only looks");
    looker.fails("phone_batch", json!({"steps": [{"tool": "phone_tap", "args": tap}]}), "only looks");
    looker.fails("phone_screenshot", json!({"save_path": "a.png"}), "only looks");
    let mut rehearser = Agent::new(&workspace, "--device demo --dry-run");
    let answer = rehearser.ok("phone_tap", tap);
    assert_eq!([&answer["x"], &answer["dry_run"]], [&json!(180), &json!(true)]);
    assert_eq!(
        rehearser.ok("phone_run_script", json!({"code": "launch(\"com.example.shop\"); tap(1, 1);"}))["status"],
        "skipped"
    );
    rehearser.fails("phone_save_script", json!({"path": "a.rhai"}), "dry run");
    rehearser.ok("phone_input_text", json!({"text": "maybe a password"}));
    rehearser.ok("phone_end_run", json!({}));
    assert!(!workspace.all_text("reports").contains("maybe a password"));
    for agent in [&mut looker, &mut rehearser] {
        assert!(!agent.ok("phone_get_page_state", json!({}))["activity"].as_str().unwrap().contains(SHOP));
    }
}

#[test]
fn only_the_listed_devices_can_be_used() {
    let workspace = Workspace::new();
    let mut agent = Agent::new(&workspace, "--device demo --device demo:typical");
    assert_eq!(agent.ok("phone_list_devices", json!({}))["devices"][1]["serial"], "demo:typical");
    agent.fails("phone_go_back", json!({}), "Several devices");
    agent.fails("phone_go_back", json!({"device_serial": "capture:screen.xml"}), "REFUSED");
    agent.fails(
        "phone_batch",
        json!({"device_serial": "demo", "steps": [{"tool": "phone_go_back", "args": {"device_serial": "x"}}]}),
        "another device",
    );
    agent.ok("phone_go_back", json!({"device_serial": "demo"}));
}

#[test]
fn every_call_is_audited_and_nothing_typed_is_in_the_log() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    agent.ok("phone_batch", json!({"steps": [{"tool": "phone_fill", "args": {"target": "Email", "text": "typed-1"}}]}));
    agent.ok("phone_run_script", json!({"code": "fill(\"Email\", \"typed-2\");"}));
    agent.fails("phone_fill", json!({"target": "Email", "txet": "typed-3"}), "Did you mean text?");
    agent.fails("phone_fil", json!({"text": "typed-4"}), "Did you mean phone_fill?");
    agent.fails("phone_execute_shell", json!({"command": "reboot"}), "REFUSED");
    let log = std::fs::read_to_string(workspace.path("reports/mcp_audit.jsonl")).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines.iter().map(|line| &line["result"]).collect::<Vec<_>>(),
        ["OK", "OK", "OK", "USAGE", "USAGE", "REFUSED"]
    );
    assert!(log.contains("Email") && log.contains("reboot") && !log.contains("typed-"), "{log}");
}

#[test]
fn a_bad_line_gets_an_answer_and_the_server_goes_on() {
    let workspace = Workspace::new();
    let mut agent = Agent::new(&workspace, "--device demo");
    let huge = json!({"jsonrpc": "2.0", "id": "big", "method": "tools/call", "params": {"name": "x".repeat(50 << 20)}});
    for (line, id, words) in [
        ("{\"jsonrpc\": ".to_owned(), json!(null), "not valid JSON"),
        ("[".repeat(100_000), json!(null), "not valid JSON"),
        (r#"{"id": 7, "hello": 1}"#.to_owned(), json!(7), "not a JSON-RPC"),
        (huge.to_string(), json!("big"), "limit of 4 MB"),
    ] {
        agent.write(&line);
        let answer = agent.next();
        assert!(answer["id"] == id && answer["error"]["message"].as_str().unwrap().contains(words), "{answer}");
    }
    for (arguments, words) in [
        (json!({"x": "left", "y": 1}), "x must be pixels"),
        (json!({"x": 1}), "tap(target) or tap(x, y)"),
        (json!({"target": "Shop", "x": 1, "y": 1}), "tap(target) or tap(x, y)"),
        (json!({"target": ["a"]}), "but is a list"),
        (json!({"index": -1}), "from 1 up"),
        (json!({"target": "Shop", "timeout": 1e99}), "not a time"),
        (json!({"x": 99_999, "y": 1}), "not on the screen"),
    ] {
        agent.fails("phone_tap", arguments, words);
    }
    agent.fails("phone_launch_app", json!({}), "needs package");
    agent.fails("phone_run_script", json!({"code": "tapp(1)"}), "Nothing ran");
    agent.fails("phone_run_script", json!({"code": "loop {}"}), "LIMIT");
    agent.ok("phone_tap", json!({"target": "Shop"}));
}

#[test]
fn fifty_calls_at_once_are_all_answered_and_never_interleave() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    for number in 0..50 {
        let args = json!({"target": "Email", "text": format!("caller {number}"), "timeout": 5});
        let steps = ["phone_fill", "phone_expect_text"].map(|tool| json!({"tool": tool, "args": args}));
        agent.send("tools/call", json!({"name": "phone_batch", "arguments": {"steps": steps}}));
    }
    (0..50).map(|_| agent.next()).for_each(|answer| assert_eq!(answer["result"]["isError"], false, "{answer}"));
    agent.ok("phone_expect_text", json!({"target": "Email", "text": "caller 49"}));
}

#[test]
fn a_long_call_can_be_cancelled_as_a_request_and_as_a_task() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    let endless = json!({"name": "phone_run_script", "arguments": {"code": "wait(\"1h\");", "timeout_s": 7200}});
    let id = agent.send("tools/call", endless.clone());
    crate::support::wait_until("the script runs", || workspace.folders("reports").len() == 2);
    agent.write(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}).to_string(),
    );
    agent.ok("phone_expect", json!({"target": "Email"}));
    agent.knows_tasks();
    let task = json!({"taskId": agent.ask("tools/call", endless)["taskId"]});
    assert_eq!(agent.ask("tasks/get", task.clone())["status"], "working");
    agent.ask("tasks/cancel", task.clone());
    crate::support::wait_until("it is cancelled", || agent.ask("tasks/get", task.clone())["status"] == "cancelled");
    let task = json!({"taskId": agent.call("phone_run_script", json!({"code": "wait(1.5);"}))["taskId"]});
    crate::support::wait_until("the next one passes", || {
        agent.ask("tasks/get", task.clone())["result"]["structuredContent"]["ok"] == true
    });
    agent.hang_up();
    let statuses: Vec<_> =
        workspace.folders("reports").iter().map(|run| Workspace::whole_run(run).status.name()).collect();
    assert_eq!(statuses, ["interrupted", "interrupted", "interrupted", "passed"]);
}

#[test]
fn http_wants_the_token_its_own_host_and_no_other_origin() {
    const TOKEN: &str = "sixteen-or-more-letters";
    let workspace = Workspace::new();
    workspace.tapline("mcp --http --port 0").env("TAPLINE_MCP_TOKEN", "short").run().exits(64).says("at least 16");
    let mut server = workspace.tapline("mcp --http --port 0 --device demo").env("TAPLINE_MCP_TOKEN", TOKEN).start();
    let mut address = String::new();
    server.wait_for("it gives its address", |said| {
        address =
            said.split("http://").nth(1).and_then(|rest| rest.split_once("/mcp")).map_or("", |it| it.0).to_owned();
        !address.is_empty()
    });
    assert!(address.starts_with("127.0.0.1:"));
    let post = |headers: &str, body: String| {
        let mut stream = std::net::TcpStream::connect(&address).unwrap();
        let usual =
            "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nConnection: close";
        // As most clients do, it sends everything before it reads.
        write!(stream, "POST /mcp HTTP/1.1\r\n{headers}\r\n{usual}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
        let mut answer = String::new();
        _ = stream.read_to_string(&mut answer);
        answer
    };
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let good = format!("Host: {address}\r\nAuthorization: Bearer {TOKEN}");
    for (headers, body, status, words) in [
        (format!("Host: {address}"), hello.to_string(), "401", "token is missing"),
        (format!("{good}x"), hello.to_string(), "401", "token is missing"),
        (good.replace("127.0.0.1", "shop.example"), hello.to_string(), "403", "Host must be"),
        (format!("{good}\r\nOrigin: http://shop.example"), hello.to_string(), "403", "other web pages"),
        (format!("{good}\r\nOrigin: null"), hello.to_string(), "403", "other web pages"),
        (good.clone(), "{".to_owned(), "400", ""),
        (good.clone(), " ".repeat(50 << 20), "413", "limit of 4 MB"),
        (good.clone(), hello.to_string(), "200", "tapline"),
    ] {
        let answer = post(&headers, body);
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")) && answer.contains(words), "{headers}\n{answer}");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs adb"]
fn an_agent_shares_the_phone_between_its_calls_and_survives_its_loss() {
    let lab = crate::support::adb::Lab::new();
    let mut phone = lab.phone();
    let mut agent = Agent::new(&lab, "");
    assert_eq!(agent.ok("phone_list_devices", json!({}))["devices"][0]["serial"], phone.serial);
    agent.fails("phone_go_back", json!({"device_serial": "capture:tapline.toml"}), "not attached");
    agent.ok("phone_launch_app", json!({"package": SHOP}));
    lab.tapline("fill Email other").run().exits(0).never_says("Another tapline");
    agent.ok("phone_expect_text", json!({"target": "Email", "text": "other", "device_serial": phone.serial}));
    phone.unplug();
    agent.fails("phone_expect_gone", json!({"target": "Email"}), "DEVICE");
    lab.plug_in(&mut phone);
    agent.ok("phone_tap", json!({"target": "Shop"}));
}

#[test]
fn a_full_run_goes_on_in_a_new_folder_but_not_in_the_middle_of_a_video() {
    let workspace = Workspace::new();
    let mut agent = Agent::in_shop(&workspace, "");
    agent.ok("phone_start_recording", json!({}));
    (0..2000).for_each(|_| _ = agent.ok("phone_expect", json!({"target": "Email"})));
    agent.ok("phone_stop_recording", json!({}));
    assert_eq!(workspace.folders("reports").len(), 1);
    agent.ok("phone_expect", json!({"target": "Email"}));
    assert_eq!(workspace.folders("reports").len(), 2);
    let saved = |agent: &mut Agent| agent.ok("phone_save_script", json!({}))["script"].as_str().unwrap().to_owned();
    assert!(saved(&mut agent).lines().count() > 2000);
    (0..2000).for_each(|_| _ = agent.ok("phone_expect", json!({"target": "Email"})));
    assert!(saved(&mut agent).starts_with("// The steps before these were too many"));
}
