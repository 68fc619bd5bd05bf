//! Who and what is kept out.

use super::{Site, run_once};
use crate::support::{Launch, PASSES, Workspace};
use serde_json::json;

#[test]
fn a_request_needs_the_token_and_this_host_and_origin() {
    let workspace = Workspace::new();
    let site = Site::start(&workspace, "");
    let (page, save) = (format!("GET /{}/runs", site.token), format!("POST /{}/api/save", site.token));
    let script = json!({"file": "a.rhai", "text": "home();"}).to_string();
    for request in
        ["GET /", "GET /runs", "GET //runs", "POST /api/save", &page.replacen(&site.token, &"0".repeat(32), 1)]
    {
        let (status, said) = site.ask(request, "", &script);
        assert!(status == 401 && !said.contains(&site.token), "{request}: {said}");
    }
    for header in ["Host: example.com", "Origin: http://example.com", "Origin: null", "Origin: http://127.0.0.1:1"] {
        assert_eq!(
            [&page, &save].map(|request| site.ask(request, &format!("{header}\r\n"), &script).0),
            [403; 2],
            "{header}"
        );
    }
    assert!(!workspace.path("a.rhai").exists());
    let (status, said) = site.ask(&page, &format!("Origin: http://{}\r\n", site.host), "");
    assert!(status == 200 && said.contains("referrer-policy: no-referrer"));
    assert!(site.host.starts_with("127.0.0.1:"));
}

#[test]
fn no_path_leads_out_of_the_project_or_to_its_secrets() {
    let workspace = Workspace::new();
    for (name, text) in
        [("p/tapline.toml", ""), ("p/.env", "KEY=hunter22"), ("p/a.rhai", PASSES), ("out/secret.rhai", "hunter22")]
    {
        workspace.write(name, text);
    }
    workspace.tapline("run p/a.rhai --device demo --out p/reports").run().exits(0);
    workspace.tapline("run p/a.rhai --device demo --out out/reports").run().exits(0);
    let name = |out: &str| workspace.only_folder(out).file_name().unwrap().to_str().unwrap().to_owned();
    let (run, foreign) = (name("p/reports"), name("out/reports"));
    let absolute = workspace.path("out").to_str().unwrap().to_owned();
    #[cfg(unix)]
    for (link, to) in [
        ("p/link".to_owned(), "out".to_owned()),
        ("p/linked.rhai".to_owned(), "out/secret.rhai".to_owned()),
        ("p/reports/linked".to_owned(), format!("out/reports/{foreign}")),
        (format!("p/reports/{run}/linked.txt"), "out/secret.rhai".to_owned()),
        ("p/resources".to_owned(), "out".to_owned()),
    ] {
        std::os::unix::fs::symlink(workspace.path(&to), workspace.path(&link)).unwrap();
    }
    workspace.write("out/chest.png", "hunter22");
    let site = Site::start(&workspace, "--project p");

    for path in [
        "../.env",
        "%2e%2e/.env",
        "..%2f..%2fout/secret.rhai",
        &format!("{absolute}/secret.rhai"),
        &format!("{run}/linked.txt"),
        "linked/report.html",
        ".gitignore",
    ] {
        let (status, said) = site.get(&format!("run/{path}"));
        assert!(status >= 400 && !said.contains("hunter22"), "{path}: {status}");
    }
    assert!(site.get("picture/chest").0 >= 400 && site.get("picture/..%2f..%2fout%2fchest").0 >= 400);
    assert!(!site.get("runs").1.contains("run/linked") && !site.get("scripts").1.contains("secret.rhai"));
    let links = if cfg!(unix) { &["link/secret.rhai", "linked.rhai"][..] } else { &[] };
    let by_whole_path = format!("{absolute}/secret.rhai");
    let outside = [&["../out/secret.rhai", &by_whole_path], links].concat();
    let files = outside.into_iter().map(|file| (file, "outside the project"));
    for (file, words) in
        files.chain([".env", ".git/hook.rhai", "tapline.toml"].map(|file| (file, "cannot be a script")))
    {
        for name in ["open", "save", "check"] {
            site.refuses(name, json!({"file": file, "text": "overwritten"}), words);
        }
    }
    for name in ["", ".", "..", "linked", &format!("../../out/reports/{foreign}"), &format!("{run}/logcat")] {
        site.refuses("delete-run", json!({"name": name}), "");
    }
    site.refuses("delete-picture", json!({"name": "chest"}), "no picture");
    site.refuses("apps", json!({"device": format!("capture:{absolute}/secret.rhai")}), "A page can use");
    site.refuses("apps", json!({"device": "webdriver:http://127.0.0.1:1"}), "A page can use");
    assert_eq!(std::fs::read_to_string(workspace.path("out/secret.rhai")).unwrap(), "hunter22");
    for kept in [format!("p/reports/{run}/logcat"), format!("out/reports/{foreign}/logcat")] {
        assert!(workspace.path(&kept).is_dir(), "{kept}");
    }

    workspace.write("q/tapline.toml", "out = '../out/reports'");
    workspace.tapline("web --port 0 --no-browser --project q").run().exits(64).says("outside the project");
}

#[test]
fn a_stored_page_is_never_served_as_one() {
    let workspace = Workspace::new();
    workspace.write("a.rhai", PASSES);
    let run = run_once(&workspace, "a.rhai");
    ["report.html", "other.html"]
        .iter()
        .for_each(|name| workspace.write(&format!("reports/{run}/{name}"), "<script>steal()</script>"));
    let site = Site::start(&workspace, "");
    let report = site.get(&format!("run/{run}/report.html")).1;
    assert!(report.contains("Passed") && !report.contains("steal()"));
    assert!(site.get(&format!("run/{run}/other.html")).1.contains("content-type: text/plain"));
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_is_started_with_an_address_that_works_once() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new();
    workspace.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >opened\n");
    std::fs::set_permissions(workspace.path("bin/xdg-open"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut process = workspace.tapline("web --port 0").env("PATH", workspace.path("bin")).start();
    let opened = || std::fs::read_to_string(workspace.path("opened")).unwrap_or_default();
    process.wait_for("the browser is started", |_| opened().ends_with('\n'));
    let (host, invitation) = opened()
        .trim()
        .trim_start_matches("http://")
        .split_once('/')
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    let mut site = Site { host, token: String::new(), process };
    let (status, said) = site.ask(&format!("GET /{invitation}"), "", "");
    let home = said.lines().find_map(|line| line.strip_prefix("location: ")).unwrap().to_owned();
    assert!(status == 303 && !home.contains(&invitation));
    site.process.wait_to_say(&home);
    assert_eq!([home, format!("/{invitation}")].map(|path| site.ask(&format!("GET {path}"), "", "").0), [200, 401]);
}
