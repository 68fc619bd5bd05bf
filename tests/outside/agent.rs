//! `tapline agent`, against a mock of the chat API.

use crate::support::{Chat, Ended, Launch, Reply, Workspace, number_of};
use serde_json::json;

const PASSWORD: &str = "correct horse";

/// How the last action went, what to do, to which element, and with which text.
type Turn = [&'static str; 4];

const SIGN_IN: [Turn; 4] = [
    ["as_expected", "fill", "Email", "ada@example.com"],
    ["as_expected", "fill_secret", "Password", "PW"],
    ["as_expected", "tap", "Sign in", ""],
    ["as_expected", "tap", "Account", ""],
];

/// Signs in, takes these turns, and then keeps to the last.
fn model(turns: &[Turn]) -> Chat {
    let turns = [&SIGN_IN, turns].concat();
    Chat::start(move |question, before| {
        let [outcome, deed, label, text] = turns[before.min(turns.len() - 1)];
        let index = if label.is_empty() { 0 } else { number_of(question, label) };
        json!({"outcome": outcome, "progress": format!("turn {before}"), "do": deed, "index": index, "text": text})
            .into()
    })
}

fn pursue(chat: &Chat, flags: &str) -> (Workspace, Ended) {
    let workspace = Workspace::new();
    workspace.write(".env", format!("PW={PASSWORD}"));
    let mut command = workspace.tapline(&format!("agent --device demo --app com.example.shop --secret PW {flags}"));
    command.arg("Turn on the newsletter");
    let ended = chat.serving(command).run();
    (workspace, ended)
}

#[test]
fn it_recovers_from_a_wrong_page_and_a_dead_tap_and_its_script_passes_alone() {
    let chat = model(&[
        ["as_expected", "tap", "Stores", ""],
        ["wrong_page", "wait", "", ""],
        ["as_expected", "tap", "Your account", ""],
        ["no_change", "tap", "Settings", ""],
        ["as_expected", "tap", "Newsletter", ""],
        ["as_expected", "done", "Newsletter", ""],
    ]);
    let (workspace, ended) = pursue(&chat, "");
    ended.exits(0).says("wrong page").says("changed nothing");
    let script = std::fs::read_to_string(workspace.path("turn-on-the-newsletter.rhai")).unwrap();
    assert!(!script.contains("Stores") && !script.contains("tap(\"Your account\")"), "{script}");
    assert!(script.contains("secret(\"PW\")") && script.contains("checked: true"), "{script}");
    assert!(
        !json!(chat.requests()).to_string().contains(PASSWORD) && !workspace.all_text("reports").contains(PASSWORD)
    );
    workspace.tapline("run turn-on-the-newsletter.rhai --device demo:typical").run().exits(0);
}

#[test]
fn what_may_delete_is_refused_unless_the_user_agrees() {
    let turns = [["as_expected", "tap", "Sign out", ""]];
    let (workspace, ended) = pursue(&model(&turns), "");
    ended.exits(1).says("Nobody can be asked").says("4 answers in a row");
    assert!(
        !workspace.all_text("reports").contains("Your cart is kept")
            && !workspace.path("turn-on-the-newsletter.rhai").exists()
    );
    pursue(&model(&[turns[0], ["as_expected", "done", "Sign out?", ""]]), "--yes").1.exits(0);
}

#[test]
fn a_secret_goes_only_where_the_user_allowed_it() {
    for (name, words) in [("PW", "no password field"), ("PATH", "not one of the secrets")] {
        let chat = Chat::start(move |question, _| {
            json!({"do": "fill_secret", "index": number_of(question, "Email"), "text": name}).into()
        });
        pursue(&chat, "").1.exits(1).says(words).never_says("fill \"Email\"");
    }
}

#[test]
fn nonsense_a_refusal_and_a_spent_budget_end_it_with_no_script() {
    let wanders = || json!({"do": "swipe", "text": "up"}).into();
    let cases: [(fn() -> Reply, _, _, _); 5] = [
        (|| Reply::Says("Bananas".to_owned()), "", "4 answers in a row", 4),
        (|| json!({"do": "done", "index": 999}).into(), "", "There is no element 999", 4),
        (|| Reply::Refuses(429, json!({"message": "Slow down"})), "", "status 429", 3),
        (wanders, "--max-steps 2", "within 2 steps", 2),
        (wanders, "--max-tokens 2500", "within 2500 tokens", 3),
    ];
    for (reply, flags, words, requests) in cases {
        let chat = Chat::start(move |_, _| reply());
        let (workspace, ended) = pursue(&chat, flags);
        ended.exits(1).says(words);
        assert_eq!((chat.requests().len(), workspace.path("turn-on-the-newsletter.rhai").exists()), (requests, false));
        Workspace::whole_run(&workspace.only_folder("reports"));
    }
}
