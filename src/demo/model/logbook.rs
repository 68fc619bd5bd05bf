//! The simulated phone's clock and log buffer.

use chrono::{DateTime, Utc};
use std::collections::VecDeque;
use std::sync::Arc;
use tokio::sync::mpsc;
use tokio::time::Instant;

const LINES_KEPT: usize = 5000;
pub const SYSTEM_PID: u32 = 1400;

pub struct Logbook {
    booted: (DateTime<Utc>, Instant),
    /// Time may stand still in a test, and two readings must still differ.
    readings: i64,
    lines: VecDeque<(DateTime<Utc>, Arc<str>)>,
    followers: Vec<mpsc::UnboundedSender<Arc<str>>>,
}

impl Logbook {
    pub(super) fn new() -> Self {
        Self { booted: (Utc::now(), Instant::now()), readings: 0, lines: VecDeque::new(), followers: Vec::new() }
    }

    pub fn now(&mut self) -> DateTime<Utc> {
        self.readings += 1;
        self.booted.0 + self.booted.1.elapsed() + chrono::TimeDelta::microseconds(self.readings)
    }

    pub fn write(&mut self, pid: u32, level: char, tag: &str, message: &str) {
        let now = self.now();
        let time = now.format("%m-%d %H:%M:%S%.3f").to_string();
        for text in message.lines() {
            let line: Arc<str> = format!("{time} {pid:5} {pid:5} {level} {tag:8}: {text}\n").into();
            self.followers.retain(|follower| follower.send(line.clone()).is_ok());
            if self.lines.len() == LINES_KEPT {
                self.lines.pop_front();
            }
            self.lines.push_back((now, line));
        }
    }

    pub fn since(&self, time: DateTime<Utc>) -> Vec<Arc<str>> {
        self.lines.iter().filter(|(written, _)| *written >= time).map(|(_, line)| line.clone()).collect()
    }

    pub fn follow(&mut self) -> mpsc::UnboundedReceiver<Arc<str>> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.followers.push(sender);
        receiver
    }

    pub fn clear(&mut self) {
        self.lines.clear();
    }

    /// Ends every running `logcat`, as a restart of the log daemon does.
    pub fn drop_followers(&mut self) {
        self.followers.clear();
    }
}
