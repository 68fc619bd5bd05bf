//! How long the simulated phone takes over each thing.

use std::ops::RangeInclusive;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Costs {
    /// Whether a stock dump sits out its second of quiet even when nothing is going to happen in it.
    pub dump_waits: bool,
    pub dump: Duration,
    pub input: Duration,
    pub screencap: Duration,
    pub helper_start: Duration,
    pub helper_read: Duration,
    /// Asking the app for one node again.
    pub helper_locate: Duration,
    pub helper_picture: Duration,
    pub transition: Duration,
    pub launch: Duration,
    /// From a touch to what the app does about it.
    pub reaction_ms: RangeInclusive<u64>,
}

impl Costs {
    pub const NAMES: [&str; 2] = ["instant", "typical"];

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "instant" => Some(Self::instant()),
            "typical" => Some(Self::typical()),
            _ => None,
        }
    }

    /// Only gestures and flings take time.
    pub fn instant() -> Self {
        let none = Duration::ZERO;
        Self {
            dump_waits: false,
            dump: none,
            input: none,
            screencap: none,
            helper_start: none,
            helper_read: none,
            helper_locate: none,
            helper_picture: none,
            transition: none,
            launch: none,
            reaction_ms: 0..=0,
        }
    }

    pub fn typical() -> Self {
        let ms = Duration::from_millis;
        Self {
            dump_waits: true,
            dump: ms(300),
            input: ms(60),
            screencap: ms(700),
            helper_start: ms(400),
            helper_read: ms(30),
            helper_locate: ms(5),
            helper_picture: ms(50),
            transition: ms(250),
            launch: ms(750),
            reaction_ms: 0..=0,
        }
    }
}
