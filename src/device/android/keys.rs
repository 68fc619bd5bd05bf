//! Android's numbers for keys, from `android.view.KeyEvent`.

use crate::base::Result;
use crate::device::Key;

pub const BACKSPACE: u16 = 67;
pub const DELETE: u16 = 112;
pub const WAKE_UP: u16 = 224;
pub const PASTE: u16 = 279;

pub fn code(key: Key) -> Result<u16> {
    Ok(match key {
        Key::Home => 3,
        Key::Back => 4,
        Key::Up => 19,
        Key::Down => 20,
        Key::Left => 21,
        Key::Right => 22,
        Key::VolumeUp => 24,
        Key::VolumeDown => 25,
        Key::Power => 26,
        Key::Tab => 61,
        Key::Space => 62,
        Key::Enter => 66,
        Key::Backspace => BACKSPACE,
        Key::Menu => 82,
        Key::Search => 84,
        Key::Escape => 111,
        Key::Delete => DELETE,
        Key::Recents => 187,
        Key::Code(code) => code,
        Key::Shortcut(_) => return Err(Key::only_on_a_desktop()),
    })
}
