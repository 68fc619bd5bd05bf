//! Starting, stopping and installing apps, and the phone as a whole.

use crate::rig::{APP, SIGN_IN, STOCK, both, label};

#[test]
fn the_example_of_the_design_runs_as_written() {
    let script = r#"//! tags: smoke, orders
launch("com.example.shop");
fill("Email", "ada@example.com");
fill("Password", secret("SHOP_PASSWORD"));
find_text("Sign in").tap();
expect("Welcome, Ada");

chain().tap("Account").tap("Orders").done();
scroll_to_find("Order 1042").tap();
retry(|| { tap("Refresh"); expect("Delivered"); });
screenshot("delivered");
"#;
    both(|setup| {
        let rig = setup.shop().with_pictures();
        let outcome = rig.file(".env", "SHOP_PASSWORD=long enough").run(script).passes();
        assert_eq!(rig.taps(), ["Email", "Password", "Sign in", "Account", "Orders", "Order 1042", "Refresh"]);
        let meta: serde_json::Value = serde_json::from_str(&outcome.read("run_meta.json")).unwrap();
        assert_eq!(
            (&meta["format"], &meta["apps"]["com.example.shop"], &meta["tags"][1]),
            (&1.into(), &"2.4.1".into(), &"orders".into())
        );
    });
}

#[test]
fn a_restart_keeps_the_data_and_a_fresh_launch_does_not() {
    both(|setup| {
        let rig = setup.shop();
        rig.file("tapline.toml", "app = 'com.example.shop'");
        let script = r#"tap("Account"); home(); launch(); expect("Your account"); restart_app(); expect("Welcome, Ada");
            stop_app(); expect_app("com.example.launcher"); launch(#{fresh: true}); expect_activity("LoginActivity"); expect_app();"#;
        rig.run(format!("{SIGN_IN} {script}")).passes();
        rig.run(r#"expect_activity("Activity", #{timeout: 1});"#).fails("com.example.shop/.LoginActivity still was");
    });
}

#[test]
fn the_app_that_a_tap_is_about_to_leave_is_not_in_front() {
    both(|setup| {
        let rig =
            setup.showing([crate::rig::button("Quit", 300).on_tap(|phone| phone.after(300, |phone| phone.go_home()))]);
        rig.run(format!(r#"tap("Quit"); expect_app("{APP}");"#)).fails("should be in front");
    });
}

#[test]
fn an_app_is_uninstalled_installed_granted_and_opened_by_its_icon() {
    both(|setup| {
        let rig = setup.shop();
        rig.file("builds/shop.apk", "com.example.shop").file("builds/broken.apk", "junk");
        rig.run(r#"uninstall("com.example.shop"); launch("com.example.shop");"#).fails("is not installed");
        rig.run(r#"install("builds/broken.apk");"#).fails("INSTALL_PARSE_FAILED_NOT_APK");
        rig.run(r#"install("builds/shop.apk"); grant("com.example.shop", "camera"); launch_from_home("Shop"); expect("Sign in");"#).passes();
        assert_eq!(rig.with(|phone| phone.stored("android.permission.CAMERA")), "granted");
        assert!(rig.with(|phone| phone.files.keys().all(|file| !file.ends_with(".apk"))));
        rig.run(r#"open_link("nobody://home");"#).fails("No app opened the link");
    });
}

#[test]
fn clear_background_stops_what_is_behind_and_not_what_is_in_front() {
    let rig = STOCK.showing([label("Hello", 300)]);
    rig.run(r#"launch("com.example.shop"); clear_background();"#).passes();
    assert_eq!(rig.with(|phone| [APP, "com.example.shop"].map(|app| phone.pid_of(app).is_some())), [false, true]);
}

#[test]
fn a_pin_is_tried_once_and_never_typed_into_an_app() {
    both(|setup| {
        let rig = setup.showing([label("Hello", 300)]);
        rig.run(r#"unlock("8642");"#).passes();
        assert!(rig.with(|phone| phone.keys.iter().all(|key| *key != 66)));
        rig.with(|phone| phone.lock = Some(("8642".into(), String::new())));
        rig.run("unlock();").fails("If it has a PIN");
        rig.run(r#"unlock("1111");"#).fails("It was tried once");
        assert!(!rig.run(r#"unlock("8642");"#).passes().read("script.rhai").contains("8642"));
    });
}

#[test]
fn a_shell_command_that_fails_or_never_ends_fails_the_step() {
    let rig = STOCK.shop();
    rig.run(r#"shell("cat /nowhere");"#).fails("ended with code 1").saying("No such file");
    rig.run(r#"shell("sleep 100", #{timeout: 2});"#).fails("did not end within 2 s");
}

#[test]
fn a_phone_that_stops_answering_ends_the_run_as_unknown() {
    let rig = STOCK.showing([crate::rig::button("Go", 300)]);
    rig.cable.rewrite(|service| service.contains("input tap").then(|| "shell,v2,raw:sleep 9999".to_owned()));
    rig.run(r#"retry(|| tap("Go"));"#).ends_unknown("did not answer within 20 s");
    assert_eq!(rig.cable.sent("input tap").len(), 1);
}
