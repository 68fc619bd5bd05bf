//! WebDriver, against a stand-in for WebDriverAgent and against the real Appium server.

use super::bridge::{APP, Bridge};
use crate::support::{Launch, Port, Workspace, in_repository};
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tapline::base::geometry::Point;
use tapline::device::android::Android;
use tapline::device::{Driver, Gesture, Key, PictureSize};
use tapline::screen::{Flags, NodeId, Screen};

/// In points, of two pixels each. An empty field has its placeholder as its value, and no field says that it has the focus.
fn element(screen: &Screen, id: NodeId) -> String {
    let (node, kinds) = (
        &screen[id],
        [
            (Flags::PASSWORD, "SecureTextField"),
            (Flags::EDITABLE, "TextField"),
            (Flags::CHECKABLE, "Switch"),
            (Flags::SCROLLABLE, "Table"),
            (Flags::CLICKABLE, "Button"),
        ],
    );
    let kind = kinds.into_iter().find(|(flag, _)| node.is(*flag)).map_or("StaticText", |(_, kind)| kind);
    let (label, value) = match kind {
        "Switch" => ("", if node.is(Flags::CHECKED) { "1" } else { "0" }),
        _ if node.is(Flags::EDITABLE) => ("", node.label()),
        _ => (node.label(), ""),
    };
    let [label, value, hint] = [label, value, &node.hint].map(quick_xml::escape::escape);
    let [x, y, width, height] =
        [node.bounds.left, node.bounds.top, node.bounds.width(), node.bounds.height()].map(|pixels| pixels / 2);
    let (children, enabled) =
        (screen.children(id).map(|child| element(screen, child)).collect::<String>(), node.is(Flags::ENABLED));
    format!(
        r#"<XCUIElementType{kind} type="XCUIElementType{kind}" name="{label}" label="{label}" value="{value}" placeholderValue="{hint}" enabled="{enabled}" visible="true" x="{x}" y="{y}" width="{width}" height="{height}">{children}</XCUIElementType{kind}>"#
    )
}

fn source(screen: &Screen) -> String {
    let keyboard = screen.keyboard().map(|area| {
        format!(
            r#"<XCUIElementTypeKeyboard type="XCUIElementTypeKeyboard" x="0" y="{}" width="540" height="{}"/>"#,
            area.top / 2,
            area.height() / 2
        )
    });
    let (page, keyboard, app) =
        (element(screen, screen.content().next().unwrap()), keyboard.unwrap_or_default(), screen.package());
    format!(
        r#"<?xml version="1.0"?><XCUIElementTypeApplication type="XCUIElementTypeApplication" bundleId="{app}" x="0" y="0" width="540" height="1200">{page}{keyboard}</XCUIElementTypeApplication>"#
    )
}

pub async fn agent(phone: &Android, request: &str, body: &str) -> (StatusCode, String) {
    let (body, screen) = (serde_json::from_str::<Value>(body).unwrap_or_default(), phone.read().await.unwrap());
    let (apps, app) = (phone.apps().unwrap(), body["bundleId"].as_str().unwrap_or_default());
    let error = |name: &str| (StatusCode::NOT_FOUND, json!({"value": {"error": name, "message": name}}).to_string());
    let value = match (
        request.replace("/session/S-1", "").as_str(),
        screen.focused_field().map(|field| screen[field].bounds),
    ) {
        ("POST /session", _) => {
            tokio::time::sleep(std::time::Duration::from_secs(
                body["capabilities"]["alwaysMatch"]["queue"].as_u64().unwrap_or(0),
            ))
            .await;
            json!({"sessionId": "S-1", "capabilities": {"device": "iphone", "sdkVersion": "17.4"}})
        }
        ("DELETE ", _) => Value::Null,
        ("GET /source", _) => source(&screen).into(),
        ("GET /screenshot", _) => BASE64_STANDARD
            .encode(phone.picture(PictureSize::Sharp, tokio::sync::oneshot::channel().0).await.unwrap())
            .into(),
        ("GET /element/active", Some(_)) => json!({"element-6066-11e4-a52e-4f735466cecf": "E-1"}),
        ("GET /element/active", None) => return error("no such element"),
        ("GET /element/E-1/rect", Some(it)) => {
            json!({"x": it.left / 2, "y": it.top / 2, "width": it.width() / 2, "height": it.height() / 2})
        }
        ("POST /element/E-1/clear", _) => phone.replace_text("", 1000).await.is_ok().into(),
        ("POST /element/E-1/value", _) => phone.type_text(body["text"].as_str().unwrap()).await.is_ok().into(),
        ("POST /wda/keyboard/dismiss", _) if body["keyNames"].is_array() => phone.press(Key::Back).await.is_ok().into(),
        ("POST /wda/apps/activate", _) => apps.launch(app, &[]).await.is_ok().into(),
        ("POST /wda/apps/terminate", _) => apps.stop(app).await.is_ok().into(),
        ("GET /wda/activeAppInfo", _) => json!({"bundleId": screen.package()}),
        ("POST /actions", _) => {
            let moves = body["actions"][0]["actions"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|action| action["type"] == "pointerMove");
            let points: Vec<_> = moves
                .map(|to| Point::new(to["x"].as_i64().unwrap() as i32 * 2, to["y"].as_i64().unwrap() as i32 * 2))
                .collect();
            phone
                .touch(&if let [from, to] = points[..] {
                    Gesture::Scroll { from, to }
                } else {
                    Gesture::Tap(points[0])
                })
                .await
                .is_ok()
                .into()
        }
        _ => return error("unknown command"),
    };
    (StatusCode::OK, json!({"value": value}).to_string())
}

#[test]
fn webdriver_conforms_and_its_credentials_are_sent_but_never_written() {
    let (workspace, bridge) = (Workspace::new(), Bridge::start());
    let device = format!("webdriver:{}", bridge.url.replace("//", "//ada:k%2Fey-12345@"));
    super::conforms(&workspace, APP, |line| {
        workspace.tapline(&format!("{line} --device {device}")).run().never_says("ey-12345")
    });
    let requests = bridge.requests.lock().unwrap().clone();
    assert!(requests.iter().all(|(_, given)| *given == format!("Basic {}", BASE64_STANDARD.encode("ada:k/ey-12345"))));
    assert_eq!(requests.iter().filter(|(request, _)| request == "DELETE /session/S-1").count(), 1);
    workspace.write_scripts(2, |_| "back();".to_owned());
    workspace
        .tapline(&format!("run tests --device {device}"))
        .run()
        .exits(1)
        .says("iOS has no such key")
        .never_says("ey-12345");
    workspace.tapline(&format!("call phone_list_devices --device {device}")).run().exits(0).never_says("ey-12345");
    workspace.tapline(&format!("ui --device {}", &device[10..])).run().exits(64).never_says("ey-12345");
    drop(bridge);
    workspace
        .tapline(&format!("call phone_go_back --device {device}"))
        .run()
        .exits(5)
        .says("cannot be reached")
        .never_says("ey-12345");
    assert!(!workspace.all_text("reports").contains("ey-12345"));
}

#[test]
fn a_session_that_comes_after_ctrl_c_is_closed_too() {
    let (workspace, bridge) = (Workspace::new(), Bridge::start());
    workspace.write("tapline.toml", "[capabilities]\nqueue = 2");
    let mut running = workspace.tapline(&format!("ui --device webdriver:{}", bridge.url)).start();
    running.wait_for("a session is asked for", |_| !bridge.requests.lock().unwrap().is_empty());
    running.signal("INT");
    running.finish().exits(130);
    assert_eq!(bridge.requests.lock().unwrap().last().unwrap().0, "DELETE /session/S-1");
}

const APPIUM_APP: &str = r#"<app width="390" height="844"><XCUIElementTypeApplication type="XCUIElementTypeApplication" name="Fake" x="0" y="0" width="390" height="844">
<XCUIElementTypeButton type="XCUIElementTypeButton" name="Go" label="Go" x="100" y="200" width="80" height="40"/></XCUIElementTypeApplication></app>"#;

#[test]
#[ignore = "needs Appium and its fake driver"]
fn a_script_runs_on_the_real_appium_server_and_its_session_is_always_closed() {
    let (workspace, port, home) = (Workspace::new(), Port::reserve(), in_repository("target/tools/appium"));
    let mut appium = workspace.command(home.join("node_modules/.bin/appium"));
    let mut appium = appium
        .env("APPIUM_HOME", &home)
        .args(["--address", "127.0.0.1", "--log-no-colors", "--port", &port.number.to_string()])
        .start();
    appium.wait_to_say("listener started");
    workspace.write("app.xml", APPIUM_APP);
    let capabilities = format!(
        "platformName = 'Fake'\n'appium:automationName' = 'Fake'\n'appium:app' = {:?}",
        workspace.path("app.xml")
    );
    workspace.write(
        "tapline.toml",
        format!("device = 'webdriver:http://{}'\n[capabilities]\n{capabilities}", port.address()),
    );
    let endings = [
        (r#"tap("Go"); swipe("up"); drag([5, 5], [50, 50]); pinch(2); expect("Go"); screenshot("x");"#, 0),
        (r#"expect("Stop", #{timeout: 1});"#, 1),
        (r#"expect("Go"); wait(200);"#, 130),
    ];
    for (number, (script, code)) in (1..).zip(endings) {
        workspace.write("test.rhai", script);
        let mut running = workspace.tapline("run test.rhai").start();
        if code == 130 {
            running.wait_to_say("expect(\"Go\")");
            running.signal("INT");
        }
        running.finish().exits(code);
        appium.wait_for("the session is closed", |log| log.matches("Removing session").count() == number);
    }
    appium.wait_to_say(r#""x":140,"y":220"#);
    workspace.write("tapline.toml", "");
    workspace
        .tapline(&format!("ui --device webdriver:http://{}", port.address()))
        .run()
        .exits(5)
        .says("platformName")
        .says("[capabilities]");
}
