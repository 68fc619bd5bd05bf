//! Keeping pictures, getting the OCR models, and the tools for pixels.

use crate::support::{Agent, Launch, Workspace, in_repository};
use serde_json::json;
use std::io::{BufRead, BufReader, Write};

#[test]
fn a_picture_is_cut_out_listed_used_and_removed() {
    let workspace = Workspace::new();
    let run = |line: &str| workspace.tapline(line).run();
    run("res add --name Icon --from Shop --device demo").exits(0).says("@res:icon");
    run("res add --name icon --from 0,0,300,200 --device demo").exits(64).says("exists already");
    run("res add --name far --from 0,0,300,9000 --device demo").exits(64).says("not on the screen");
    run("res add resources/icon.png --name ../up").exits(64).says("cannot be a picture's name");
    run("res add tapline.toml").exits(64).says("not a whole PNG");
    run("res list").exits(0).says("@res:icon");
    run("tap @res:icon --device demo").exits(0).says("click 180,170");
    run("res remove icn").exits(64).says("Did you mean icon?");
    run("res remove @res:icon").exits(0);
    run("res list").exits(0).says("no pictures");
}

#[test]
fn an_agent_finds_pictures_and_compares_screens() {
    let workspace = Workspace::new();
    workspace.write("Gold Chest.png", std::fs::read(in_repository("scripts/resources/chest.png")).unwrap());
    let mut agent = Agent::in_shop(&workspace, "");
    assert_eq!(agent.ok("phone_res_add", json!({"path": "Gold Chest.png"}))["name"], "@res:gold_chest");
    agent.fails("phone_res_delete", json!({"key": "gold_chest"}), "--allow delete");
    assert_eq!(agent.ok("phone_res_list", json!({}))["resources"], json!(["@res:gold_chest"]));
    agent.ok("phone_screenshot", json!({"save_path": "first.png"}));
    agent.ok("phone_compare_screenshot", json!({"baseline_path": "first.png", "threshold": 1}));
    agent.ok("phone_checkpoint_save", json!({"name": "before"}));
    agent.ok("phone_open_deeplink", json!({"uri": "shop://hunt"}));
    let found =
        agent.ok("phone_find_image", json!({"template_path": "@res:gold_chest", "threshold": 0.85, "method": "auto"}));
    assert_eq!(found["node"]["center"], json!([250, 870]));
    assert_eq!(
        agent.ok("phone_checkpoint_diff", json!({"name": "before"}))["text_added"],
        json!(["Back", "Treasure hunt"])
    );
    let assertions = json!([{"type": "screenshot_match", "baseline": "first.png"}]);
    agent.fails("phone_verify", json!({"assertions": assertions, "timeout_s": 0}), "does not look like");
    agent.fails("phone_ocr_find", json!({"query": "Score", "lang": "eng"}), "tapline setup ocr");
}

/// Serves the models as their makers do: with the alphabet in a file of its own. Gives its address.
fn mirror(is_whole: bool) -> String {
    let model = |name: &str| {
        std::fs::read(in_repository(&format!("target/tools/ocr/rapidocr/models/PP-OCRv6_{name}_small.onnx"))).unwrap()
    };
    let (detector, mut recogniser) = (model("det"), model("rec"));
    let alphabet = rten::Model::load(recogniser.clone()).unwrap().metadata().get("character").unwrap().to_owned();
    let list: String = alphabet.lines().map(|letter| format!("  - '{}'\n", letter.replace('\'', "''"))).collect();
    let key = memchr::memmem::rfind(&recogniser, b"character").unwrap();
    recogniser[key] = b'x';
    recogniser.truncate(if is_whole { usize::MAX } else { 1000 });
    let settings = format!("PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n{list}").into_bytes();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let body = if head[0].contains(".yml") {
                &settings
            } else if head[0].contains("_det_") {
                &detector
            } else {
                &recogniser
            };
            _ = write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                .and_then(|()| stream.write_all(body));
        }
    });
    address
}

#[test]
#[ignore = "needs the OCR models"]
fn the_models_come_from_a_mirror_and_a_broken_download_replaces_nothing() {
    let workspace = Workspace::new();
    let set_up = |from: &str| workspace.tapline(&format!("setup ocr --from {from}")).run();
    set_up(&format!("http://{}", workspace.adb_port.address())).exits(1).says("--from");
    set_up("home").exits(64).says("no .onnx file");
    set_up(&mirror(true)).exits(0).says("are ready");
    set_up(&mirror(false)).exits(1).says("Could not load");
    assert_eq!(std::fs::read_dir(workspace.path("home/.tapline/ocr")).unwrap().count(), 3);
    let mut agent = Agent::in_shop(&workspace, "");
    assert_eq!(agent.ok("phone_ocr_find", json!({"query": "to see"}))["node"]["text"], "Good to see you");
}
