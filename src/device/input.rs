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
    Shortcut(Shortcut),
}

/// A key of a real keyboard, with those that are held meanwhile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortcut {
    /// X11's mask.
    pub modifiers: u8,
    /// X11's name for the key, or else its character.
    pub symbol: Result<&'static str, char>,
}

const MODIFIERS: [(&str, u8); 8] = [
    ("shift", 1),
    ("ctrl", Shortcut::CONTROL),
    ("control", Shortcut::CONTROL),
    ("alt", Shortcut::ALT),
    ("super", Shortcut::SUPER),
    ("meta", Shortcut::SUPER),
    ("win", Shortcut::SUPER),
    ("logo", Shortcut::SUPER),
];
const SYMBOLS: [&str; 28] = [
    "Return",
    "Tab",
    "space",
    "BackSpace",
    "Delete",
    "Escape",
    "Up",
    "Down",
    "Left",
    "Right",
    "Menu",
    "Home",
    "End",
    "Page_Up",
    "Page_Down",
    "Insert",
    "F1",
    "F2",
    "F3",
    "F4",
    "F5",
    "F6",
    "F7",
    "F8",
    "F9",
    "F10",
    "F11",
    "F12",
];

impl Shortcut {
    pub const CONTROL: u8 = 4;
    const ALT: u8 = 8;
    const SUPER: u8 = 64;

    /// `name` is in lower case.
    fn named(name: &str) -> Option<Self> {
        let (held, key) = name
            .strip_suffix("++")
            .map(|held| (held, "+"))
            .or_else(|| name.rsplit_once('+').filter(|_| name != "+"))
            .unwrap_or(("", name));
        let modifier = |word: &str| MODIFIERS.iter().find(|(known, _)| *known == word.trim()).map(|(_, bit)| *bit);
        let modifiers =
            held.split('+').filter(|word| !word.is_empty()).try_fold(0, |all, word| Some(all | modifier(word)?))?;
        let key = match key.trim() {
            "enter" => "return",
            "esc" => "escape",
            key => key,
        };
        let character = key.parse().ok().map(Err);
        Some(Self {
            modifiers,
            symbol: SYMBOLS
                .into_iter()
                .find(|symbol| symbol.eq_ignore_ascii_case(&key.replace([' ', '-'], "_")))
                .map(Ok)
                .or(character)?,
        })
    }

    /// Whether a compositor is likely to take it for itself, to lock, quit, switch or launch.
    pub fn is_the_desktops_own(self) -> bool {
        let is_an_apps =
            self.modifiers == Self::ALT && matches!(self.symbol, Err('a'..='z') | Ok("Left" | "Right" | "Up" | "Down"));
        self.modifiers & Self::SUPER != 0 || (self.modifiers & Self::ALT != 0 && !is_an_apps)
    }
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
        let written = name.trim().to_lowercase();
        let plain = written.replace([' ', '-'], "_");
        let plain = plain.trim_start_matches("keycode_");
        let named = NAMED.iter().find(|(known, _)| *known == plain).map(|(_, key)| *key);
        named.or_else(|| Shortcut::named(&written).map(Self::Shortcut)).ok_or_else(|| {
            Error::usage(format!("There is no key called {}", quoted(name))).hint(offer(plain, &Self::names()))
        })
    }

    /// The same key on a real keyboard.
    pub fn shortcut(self) -> Option<Shortcut> {
        match self {
            Self::Shortcut(shortcut) => Some(shortcut),
            Self::Back => Shortcut::named("escape"),
            key => Shortcut::named(NAMED.iter().find(|(_, known)| *known == key)?.0),
        }
    }

    pub(super) fn only_on_a_desktop() -> Error {
        Error::unsupported("Only a desktop has that key or shortcut")
            .hint(format!("A phone has {}.", Self::names().join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn shortcuts_that_leave_an_app_are_known_however_they_are_written() {
        let is_refused = |name| Key::named(name).unwrap().shortcut().unwrap().is_the_desktops_own();
        assert!(
            ["Super+L", "alt + ctrl + delete", "ctrl+alt+F2", "alt+tab", "alt+f4", "meta+enter"]
                .into_iter()
                .all(is_refused)
        );
        assert!(
            !["ctrl+s", "Ctrl+Shift+Z", "ctrl++", "ctrl+-", "alt+left", "F5", "enter", "page down"]
                .into_iter()
                .any(is_refused)
        );
        assert!(["hyper+x", "ctrl+", "", "ctrl+ab"].into_iter().all(|name| Key::named(name).is_err()));
    }
}
