//! Pages stay small, and keep what matters most when they cannot keep everything.

use crate::fixtures::{Run, SIGN_IN, log_line};
use serde_json::json;
use tapline::session::folder::names;

#[test]
fn ten_steps_are_under_500_kb_even_with_a_noisy_log() {
    let rest = r#"tap("Cart"); tap("Account"); tap("Orders"); back(); tap("Settings");"#;
    let run = Run::on_demo(&format!("{SIGN_IN}{rest}"));
    run.append(names::LOG, &log_line("noise").repeat(50_000));
    let page = run.render();
    assert_eq!(page.data()["rows"].as_array().unwrap().len(), 10);
    assert!(page.embedded_pictures() >= 7);
    assert!(page.html.len() < 500_000, "{}", page.html.len());
}

#[test]
fn two_thousand_steps_are_under_25_mb_and_keep_the_pictures_near_the_failure() {
    let run = Run::written(2000, Some(700), 25_000);
    run.append(names::LOG, &log_line("noise").repeat(200_000));
    let page = run.render();
    assert!(page.html.len() < 25_000_000, "{}", page.html.len());
    let data = page.data();
    for shot in [600, 700, 800, 2000] {
        assert_eq!(data["pictures"][shot.to_string()], shot);
    }
    assert_eq!(data["pictures"]["1400"], "screenshots/1400.jpg");
    assert_eq!(data["shots"]["1400"]["size"]["width"], 1080);
    assert!(page.markup().contains("Pictures that did not fit"));
    let tree = &data["trees"][data["shots"]["700"]["tree"].as_u64().unwrap() as usize];
    assert_eq!(tree["elements"][0][6], "\"Page 700\"");
}

#[test]
fn identical_pictures_are_embedded_once() {
    let run = Run::written(5, Some(4), 0);
    let twin = std::fs::read(run.folder.join("screenshots/0004.jpg")).unwrap();
    ["0001", "0005"].iter().for_each(|shot| run.write(&format!("screenshots/{shot}.jpg"), &twin));
    let page = run.render();
    assert_eq!(page.embedded_pictures(), 3);
    assert_eq!(page.data()["pictures"], json!({"1": 4, "2": 2, "3": 3, "4": 4, "5": 4}));
}

#[test]
fn a_long_log_keeps_the_failure_and_the_end_under_their_own_line_numbers() {
    const LINES: u32 = 100_000;
    let run = Run::written(1, Some(1), 0);
    let start = log_line("x: Start proc 4074:com.example.shop/u0a1 for top-activity");
    let rest: String = (1..LINES).map(|line| log_line(&format!("line {line}"))).collect();
    run.write(names::LOG, [start, rest].concat());
    for failure in [0, 1, 40_000, LINES - 1000, LINES - 600, LINES - 1, LINES, LINES + 5] {
        run.record(failure, json!({"event": "ended", "step": 1, "status": "failed"}));
        let log = run.render().data()["log"].take();
        let mut kept = Vec::new();
        for stretch in log["stretches"].as_array().unwrap() {
            for (number, line) in
                (stretch["first"].as_u64().unwrap() as u32..).zip(stretch["text"].as_str().unwrap().lines())
            {
                assert!(number == 0 || log_line(&format!("line {number}")).trim_end() == line, "{number}: {line}");
                kept.push(number);
            }
        }
        assert!(kept.is_sorted_by(|a, b| a < b) && kept.len() < 2000);
        assert!(
            [failure.saturating_sub(100), failure.min(LINES - 1), LINES - 1].iter().all(|line| kept.contains(line))
        );
        assert_eq!((&log["lines"], &log["processes"]), (&json!(LINES), &json!({"4074": "com.example.shop"})));
    }
}

#[test]
fn a_log_of_one_endless_line_is_left_out() {
    let run = Run::written(1, Some(1), 0);
    run.write(names::LOG, "x".repeat(5 << 20));
    assert!(run.render().html.len() < 200_000);
}
