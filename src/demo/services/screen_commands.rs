//! The demo phone's `input`, `uiautomator dump` and `screencap`.

use super::commands::{complain, lines, say};
use super::{Demo, dumps};
use crate::base::geometry::Point;
use crate::demo::paint::Frame;
use crate::demo::spend;
use crate::wire::helper::{Sample, Stroke};
use crate::wire::shell::Output;
use std::time::Duration;
use tokio::time::{Instant, sleep_until};

/// What `uiautomator dump` waits for, and when it gives up.
const QUIET: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(10);

const KEY_NAMES: [(&str, i32); 9] = [
    ("HOME", 3),
    ("BACK", 4),
    ("POWER", 26),
    ("SPACE", 62),
    ("ENTER", 66),
    ("DEL", 67),
    ("FORWARD_DEL", 112),
    ("WAKEUP", 224),
    ("PASTE", 279),
];

pub async fn input(demo: &Demo, words: &[&str]) -> Output {
    spend(demo.costs().input).await;
    let words = words.strip_prefix(&["touchscreen"]).unwrap_or(words);
    let numbers: Vec<i32> =
        words.iter().skip(1).map_while(|word| Some(word.parse::<f32>().ok()?.clamp(-1e5, 1e5) as i32)).collect();
    match (words, numbers.as_slice()) {
        (["tap", ..], [x, y]) => play(demo, &[even_stroke(Point::new(*x, *y), Point::new(*x, *y), 0, 0)]).await,
        ([verb @ ("swipe" | "draganddrop"), ..], [x, y, to_x, to_y, ms @ ..]) => {
            let hold = if *verb == "swipe" { 0 } else { 400 };
            play(demo, &[even_stroke(Point::new(*x, *y), Point::new(*to_x, *to_y), hold, *ms.first().unwrap_or(&300))])
                .await;
        }
        (["text", text], _) if text.is_ascii() => {
            demo.with(|phone| text.replace("%s", " ").chars().for_each(|c| phone.type_char(c)))
        }
        (["text", _], _) => {
            return complain(255, "java.lang.NullPointerException: Attempt to get length of null array");
        }
        (["keyevent", keys @ ..], _) => {
            let named = |key: &str| {
                KEY_NAMES.iter().find(|(name, _)| *name == key.trim_start_matches("KEYCODE_")).map(|(_, code)| *code)
            };
            demo.with(|phone| {
                keys.iter().filter_map(|key| key.parse().ok().or_else(|| named(key))).for_each(|code| phone.press(code))
            });
        }
        _ => return complain(255, "Error: Invalid arguments for command"),
    }
    say("")
}

fn even_stroke(from: Point, to: Point, hold_ms: i32, ms: i32) -> Stroke {
    let frames = (ms / 10).max(1);
    let sample = |frame: i32| {
        let share = f64::from(frame) / f64::from(frames);
        Sample {
            ms: if frame == 0 { 0 } else { hold_ms + (f64::from(ms) * share) as i32 },
            fingers: vec![from.towards(to, share)],
        }
    };
    (0..=frames).map(sample).collect()
}

/// Moves the fingers, in real time.
pub async fn play(demo: &Demo, strokes: &[Stroke]) {
    let start = Instant::now();
    let offset = |sample: &Sample| Duration::from_millis(sample.ms.max(0) as u64);
    demo.with(|phone| phone.busy_for(strokes.iter().flatten().last().map(offset).unwrap_or_default()));
    for stroke in strokes {
        for (index, sample) in stroke.iter().enumerate() {
            spend((start + offset(sample)).saturating_duration_since(Instant::now())).await;
            demo.with(|phone| match index {
                0 => phone.finger_down(sample.fingers[0], sample.fingers.len()),
                _ => phone.finger_move(sample.fingers[0], offset(sample).saturating_sub(offset(&stroke[0]))),
            });
        }
        demo.with(|phone| phone.finger_up());
    }
}

pub async fn dump(demo: &Demo, words: &[&str]) -> Output {
    demo.with(|phone| phone.dumps += 1);
    if demo.with(|phone| phone.helper.is_some()) {
        return complain(137, "Killed");
    }
    if !wait_for_quiet(demo).await {
        return complain(0, "ERROR: could not get idle state.");
    }
    let xml = demo.with(|phone| dumps::hierarchy(phone));
    spend(demo.costs().dump).await;
    let file = words.iter().find(|word| !word.starts_with("--")).unwrap_or(&"/sdcard/window_dump.xml");
    let done = format!("UI hierchary dumped to: {file}");
    if *file == "/dev/tty" {
        return lines([xml + done.as_str()]);
    }
    demo.with(|phone| phone.files.insert((*file).to_owned(), xml.into_bytes()));
    lines([done])
}

async fn wait_for_quiet(demo: &Demo) -> bool {
    let (start, waits) = (Instant::now(), demo.costs().dump_waits);
    loop {
        let (moving_until, next_timer) = demo.with(|phone| (phone.moving_until(), phone.next_timer()));
        let quiet_at = moving_until.max(start) + QUIET;
        // Where waiting is free, only what would have happened during the wait is waited for.
        let until =
            if waits { quiet_at } else { next_timer.filter(|due| *due <= quiet_at).unwrap_or(start).max(moving_until) };
        if until <= Instant::now() {
            return true;
        }
        if Instant::now() >= start + PATIENCE {
            return false;
        }
        sleep_until(until.min(start + PATIENCE)).await;
    }
}

pub async fn screencap(demo: &Demo, words: &[&str]) -> Output {
    let done = Instant::now() + demo.costs().screencap;
    let picture = demo.encode(demo.with(|phone| Frame::of(phone)), 0, 0).await;
    spend(done.saturating_duration_since(Instant::now())).await;
    match words.iter().find(|word| word.starts_with('/')) {
        Some(file) => {
            demo.with(|phone| phone.files.insert((*file).to_owned(), picture));
            say("")
        }
        None => say(picture),
    }
}
