//! hon's command line and batches, on a screen like the one in its manual.

use crate::support::{Ended, Launch, Workspace};
use serde_json::json;

const SCREEN: &str = r#"<hierarchy><node class="Column" package="com.example.demo" bounds="[0,0][1080,2400]">
  <node class="Text" text="欢迎回来" bounds="[40,100][1040,200]"/>
  <node class="EditText" resource-id="email" hint="邮箱地址" clickable="true" bounds="[40,300][1040,420]"/>
  <node class="Button" resource-id="login_button" text="登录" clickable="true" bounds="[40,500][1040,620]"/>
  <node class="Button" text="继续" clickable="true" bounds="[40,700][1040,800]"/>
  <node class="Button" text="继续" clickable="true" bounds="[40,900][1040,1000]"/>
  <node class="Button" text="登录帮助" clickable="true" bounds="[40,1100][1040,1200]"/>
  <node class="Button" text="隐藏" clickable="true" visible-to-user="false" bounds="[40,1300][1040,1400]"/>
  <node class="Text" text="首页" bounds="[40,2200][300,2300]"/>
</node></hierarchy>"#;

fn on_screen(workspace: &Workspace, line: &str) -> Ended {
    workspace.write("screen.xml", SCREEN);
    workspace.tapline(&format!("{line} --serial capture:screen.xml")).run()
}

#[test]
fn each_command_says_and_exits_as_hons_does() {
    let workspace = Workspace::new();
    for (line, code, words) in [
        ("ui", 0, "EditText #email 540,360"),
        ("ui --all", 0, "欢迎回来"),
        ("dump --json", 0, r#"{"ok":true,"command":"dump","screen":{"#),
        ("fill EditText[hint~=邮箱] a@example.com", 0, "fill 540,360\n"),
        ("fill [id=email] a@example.com", 0, "fill 540,360\n"),
        ("tap 登录", 0, "click 540,560\n"),
        ("tap 540,860", 0, "click 540,860\n"),
        ("tap Button:has-text(\"帮助\")", 0, "click 540,1150\n"),
        ("double-tap [id=login_button]:clickable", 0, "540,560"),
        ("long-tap 登录", 0, "540,560"),
        ("wait 首页 --timeout 15s", 0, "found 首页 ("),
        ("wait Text[text^=欢迎]", 0, "found"),
        ("wait 加载中 --gone", 0, "gone 加载中"),
        ("wait 加载中", 3, "Could not find"),
        ("wait 首页 --gone", 3, "still on the screen"),
        ("tap 继续", 4, "2 matches"),
        ("tap 继续 --first", 0, "click 540,750"),
        ("tap 隐藏", 2, "not showing"),
        ("tap 隐藏 --hidden", 0, "click 540,1350"),
        ("press Back", 0, ""),
        ("swipe 540 1800 540 500 800", 0, ""),
        ("drag 540 1800 540 500", 0, ""),
        ("swipe 540 1800 540 500 5", 64, "200 to 40000"),
        ("tap 登录 --timeout 15000", 64, "15000ms or 15000s"),
        ("app begin x", 64, "start, stop"),
        ("tap", 64, "takes 1 or 2"),
        ("screenshot a.png", 1, "no picture"),
    ] {
        println!("{line}");
        on_screen(&workspace, line).exits(code).says(words);
    }
    let node = json!({"type": "Button", "text": "登录", "description": "", "id": "login_button", "center": [540, 560], "bounds": [40, 500, 1040, 620]});
    assert_eq!(
        on_screen(&workspace, "tap 登录 --json").json(),
        json!({"ok": true, "command": "tap", "x": 540, "y": 560, "node": node})
    );
    assert_eq!(on_screen(&workspace, "tap 注册 --json").exits(2).json()["error"]["code"], "NOT_FOUND");
}

#[test]
fn a_person_may_name_files_outside_the_project() {
    let (workspace, elsewhere) = (Workspace::new(), Workspace::new());
    elsewhere.write("shop.apk", "com.example.shop");
    workspace.tapline("install --device demo").arg(elsewhere.path("shop.apk")).run().exits(0);
    workspace.tapline("screenshot --device demo").arg(elsewhere.path("result.jpg")).run().exits(0);
    workspace.tapline("screenshot --device demo").run().exits(0).says("screenshot.png");
    for file in [elsewhere.path("result.jpg"), workspace.path("screenshot.png")] {
        assert_eq!(image::image_dimensions(file).unwrap(), (1080, 2400));
    }
}

#[test]
fn a_batch_matches_exactly_first_and_then_in_part() {
    let workspace = Workspace::new();
    workspace
        .write("a.hon", "tap 登录\ntap 帮助\ntap login_button\ntap LOGIN\nfill 邮箱 a\ntap 继续 --first\nui\ndevices");
    on_screen(&workspace, "run a.hon").exits(0).says("#login_button").says("Saved screen");
    let journal = std::fs::read_to_string(workspace.only_folder("reports").join("steps.jsonl")).unwrap();
    let touches: Vec<_> =
        journal.split(r#""touch":[{"x":540,"y":"#).skip(1).map(|rest| rest.split('}').next().unwrap()).collect();
    assert_eq!(touches, ["560", "1150", "560", "560", "360", "750"]);
}

#[test]
fn a_batch_stops_at_a_failure_or_goes_on_and_still_fails() {
    let workspace = Workspace::new();
    workspace.write("stops.hon", "tap 注册\ntap 登录\n");
    on_screen(&workspace, "run stops.hon").exits(1).says("[stops.hon:1:1]").never_says("✓");
    workspace.write("goes.hon", "set continue-on-error\nrun stops.hon\ntap 继续\ntap 登录\n");
    on_screen(&workspace, "run goes.hon")
        .exits(1)
        .says("called from goes.hon:2")
        .says("[goes.hon:3:1]")
        .says("✓ tap(loosely(\"登录\"))");
    for (text, words) in
        [("# nothing\n", "no steps"), ("tap a\ntap a b c\nfil x", "2 mistakes"), ("run bad.hon", "in a circle")]
    {
        workspace.write("bad.hon", text);
        on_screen(&workspace, "run bad.hon").exits(64).says(words).says("not touched");
    }
}

#[test]
fn the_manuals_batch_passes_and_no_line_reaches_a_shell() {
    let (workspace, page) = (Workspace::new(), include_str!("../../docs/command-line.md"));
    let hostile = "$(touch made) `touch made`; touch made";
    let batch = page.split("```hon\n").nth(1).unwrap().split("```").next().unwrap();
    workspace.write(
        "login.hon",
        format!("{batch}fill Search '{hostile}'\nexpect-text Search \"{hostile}\"\napp stop com.example.shop"),
    );
    workspace.tapline("run . --device demo").run().exits(0);
    assert!(workspace.path("result.png").is_file() && !workspace.path("made").exists());
    assert!(!workspace.all_text("reports").contains("correct horse"));
}

#[test]
fn help_is_short_and_completions_know_every_command() {
    let workspace = Workspace::new();
    assert!(workspace.tapline("--help").run().exits(0).says("expect-gone").text().lines().count() < 50);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        workspace.tapline(&format!("completions {shell}")).run().exits(0).says("scroll-to-find").says("gone");
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs adb"]
fn one_command_after_another_signs_in() {
    let lab = crate::support::adb::Lab::new();
    let phone = lab.phone();
    lab.tapline("devices -v").run().exits(0).says("transport_id:");
    for line in [
        "app start com.example.shop LoginActivity",
        "fill [id=email] ada@example.com",
        "fill Password 12345678",
        "tap [id=sign_in]",
        "wait Email --gone",
        "wait Notebook",
        "app stop com.example.shop",
    ] {
        lab.tapline(&format!("{line} --serial {}", phone.serial)).run().exits(0);
    }
    lab.tapline("wait Notebook --timeout 200ms").run().exits(3);
}
