//! Gestures and keys, in no platform's terms.

use crate::base::geometry::Point;
use crate::base::text::{offer, quoted};
use crate::base::{Error, Result};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub enum Gesture {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point, Duration),
    /// Lifts at full speed, so a list flies on.
    Swipe {
        from: Point,
        to: Point,
        time: Duration,
    },
    /// Moves a list as nearly as the device can by the finger's way and no further.
    Scroll {
        from: Point,
        to: Point,
    },
    /// Holds until the thing is picked up, then moves it.
    Drag {
        from: Point,
        to: Point,
    },
    /// Both fingers pass through their points at an even pace.
    TwoFingers {
        path: Vec<[Point; 2]>,
        time: Duration,
    },
}

impl Gesture {
    /// Where it starts and, if that is elsewhere, where it ends.
    pub fn points(&self) -> Vec<Point> {
        match self {
            Self::Tap(point) | Self::DoubleTap(point) | Self::LongPress(point, _) => vec![*point],
            Self::Swipe { from, to, .. } | Self::Scroll { from, to } | Self::Drag { from, to } => vec![*from, *to],
            Self::TwoFingers { path, .. } => path.first().into_iter().chain(path.last()).map(|pair| pair[0]).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Back,
    Home,
    Recents,
    Menu,
    Enter,
    Tab,
    Space,
    Backspace,
    Delete,
    Escape,
    Search,
    Up,
    Down,
    Left,
    Right,
    VolumeUp,
    VolumeDown,
    Power,
    /// The platform's own number for a key.
    Code(u16),
}

const NAMED: [(&str, Key); 18] = [
    ("back", Key::Back),
    ("home", Key::Home),
    ("recents", Key::Recents),
    ("menu", Key::Menu),
    ("enter", Key::Enter),
    ("tab", Key::Tab),
    ("space", Key::Space),
    ("backspace", Key::Backspace),
    ("delete", Key::Delete),
    ("escape", Key::Escape),
    ("search", Key::Search),
    ("up", Key::Up),
    ("down", Key::Down),
    ("left", Key::Left),
    ("right", Key::Right),
    ("volume_up", Key::VolumeUp),
    ("volume_down", Key::VolumeDown),
    ("power", Key::Power),
];

impl Key {
    pub fn names() -> [&'static str; 18] {
        NAMED.map(|(name, _)| name)
    }

    /// `"Back"`, `"volume up"` and `"KEYCODE_ENTER"` all work.
    pub fn named(name: &str) -> Result<Self> {
        let plain = name.trim().to_lowercase().replace([' ', '-'], "_");
        let plain = plain.trim_start_matches("keycode_");
        NAMED.iter().find(|(known, _)| *known == plain).map(|(_, key)| *key).ok_or_else(|| {
            Error::usage(format!("There is no key called {}", quoted(name))).hint(offer(plain, &Self::names()))
        })
    }
}
