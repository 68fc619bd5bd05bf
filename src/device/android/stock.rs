//! Reading and touching with only the commands that every Android has.

use super::{helper, windows};
use crate::base::geometry::{Point, Size};
use crate::base::text::quoted;
use crate::base::{Error, Result};
use crate::device::adb::{Adb, PROMPT, command};
use crate::device::{Delivery, Gesture};
use crate::screen::{Screen, android_xml};
use crate::wire::shell::Output;
use std::time::Duration;

/// `uiautomator dump` itself gives up after 10 s.
const DUMP_LIMIT: Duration = Duration::from_secs(25);
/// `input swipe` cannot slow down before it lifts. So the finger goes this share of the way in this time, and
/// the fling, which grows with the speed, makes up about the rest.
const SCROLL_SHARE: f64 = 0.75;
const SCROLL_TIME: Duration = Duration::from_millis(400);
/// In pixels a second.
const DRAG_SPEED: f64 = 1500.0;
const KEYS_PER_COMMAND: usize = 500;
/// All events of one `input text` carry one time, and Android drops those that are 10 s old.
const LETTERS_PER_COMMAND: usize = 60;
/// From Android 10 on, the hold that picks a thing up counts towards a drag's time.
const TIME_TO_PICK_UP: Duration = Duration::from_secs(1);
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";

pub struct Stock {
    adb: Adb,
    has_several_panels: bool,
}

impl Stock {
    pub fn new(adb: Adb, has_several_panels: bool) -> Self {
        Self { adb, has_several_panels }
    }

    pub async fn read(&self) -> Result<Screen> {
        // A failed dump exits 0 and leaves its file alone, so a name used twice could give an old screen.
        let file = format!("/data/local/tmp/tapline-{:016x}.xml", fastrand::u64(..));
        let line = format!(
            "uiautomator dump {file}; cat {file}; rm -f {file}; dumpsys window displays; dumpsys window windows"
        );
        let output = self.adb.shell_or_time_out(&line, DUMP_LIMIT).await?;
        let output = output.ok_or_else(|| Error::unreadable("The phone did not finish reading its screen"))?;
        let text = output.text();
        let Some((start, end)) =
            text.find("<hierarchy").zip(text.find("</hierarchy>")).filter(|(start, end)| start < end)
        else {
            return Err(self.failed_dump(&output).await);
        };
        let window_state = &text[end..];
        let mut dump = android_xml::parse(&text[start..], windows::display_size(window_state))?;
        dump.windows.splice(..0, windows::covers(window_state, dump.size).into_iter().map(|cover| (cover, Vec::new())));
        let mut screen = dump.into_screen()?;
        screen.activity = windows::front_app(window_state).map(|front| front.to_string());
        screen.settled = true;
        Ok(screen)
    }

    async fn failed_dump(&self, output: &Output) -> Error {
        let said = output.said();
        if said.contains("could not get idle state") {
            Error::unreadable("The screen never stopped moving, and Android's own dump only reads a still screen")
                .hint("A carousel, a stopwatch, a video or an animation can cause this. tapline's helper reads such screens; `tapline doctor` says whether it works here.")
        } else if said.contains("null root node") {
            Error::unreadable("Android had no window to read").hint("Check that the screen is on and unlocked.")
        } else {
            // A helper from an earlier run may still hold the one connection that Android allows.
            helper::dismiss_if_idle(&self.adb).await;
            Error::unreadable("Android's own dump could not read the screen")
                .hint("Only one tool can read the screen at a time. Stop Appium, Maestro or uiautomator2 if one is running.")
                .detail(String::from_utf8_lossy(&output.stderr).trim())
        }
    }

    pub async fn size(&self) -> Result<Size> {
        windows::display_size(&self.adb.run("dumpsys window displays").await?)
            .ok_or_else(|| Error::unreadable("The phone did not give the size of its screen"))
    }

    pub async fn picture(&self) -> Result<Vec<u8>> {
        // Left to itself, screencap takes the first panel, which on a folded phone is the one that is off.
        let displays = if self.has_several_panels { self.adb.run("dumpsys display").await? } else { String::new() };
        let panel = windows::active_panel(&displays).into_iter().flat_map(|panel| ["-d", panel]);
        let mut bytes = self.adb.exec(&command(["screencap", "-p"].into_iter().chain(panel)), PROMPT).await?;
        let start = memchr::memmem::find(&bytes, PNG_START).ok_or_else(|| {
            Error::unreadable("The phone gave no picture, as it does when an app forbids screenshots")
        })?;
        bytes.drain(..start);
        Ok(bytes)
    }

    pub async fn touch(&self, gesture: &Gesture) -> Result<Delivery> {
        let stroke = |verb: &str, from: &Point, to: &Point, time: Duration| {
            (format!("input {verb} {} {} {} {} {}", from.x, from.y, to.x, to.y, time.as_millis()), time)
        };
        let tap = |at: &Point| format!("input tap {} {}", at.x, at.y);
        let slowly = |from: &Point, to: &Point| Duration::from_secs_f64((from.distance(*to) / DRAG_SPEED).max(0.3));
        let (line, time) = match gesture {
            Gesture::Tap(at) => (tap(at), Duration::ZERO),
            // One after the other, the second could start too late to count.
            Gesture::DoubleTap(at) => (format!("{0} & sleep 0.1; {0}; wait", tap(at)), Duration::ZERO),
            Gesture::LongPress(at, time) => stroke("swipe", at, at, *time),
            Gesture::Swipe { from, to, time } => stroke("swipe", from, to, *time),
            Gesture::Scroll { from, to } => stroke("swipe", from, &from.towards(*to, SCROLL_SHARE), SCROLL_TIME),
            Gesture::Drag { from, to } => stroke("draganddrop", from, to, slowly(from, to) + TIME_TO_PICK_UP),
            Gesture::TwoFingers { .. } => return Err(needs_helper("A gesture with two fingers")),
        };
        self.input(&line, time).await
    }

    pub async fn press(&self, codes: &[u16]) -> Result<Delivery> {
        for batch in codes.chunks(KEYS_PER_COMMAND) {
            // Before Android 10, the number 0 is taken for the digit.
            let word = |code: &u16| if *code == 0 { "KEYCODE_UNKNOWN".to_owned() } else { code.to_string() };
            let codes: Vec<_> = batch.iter().map(word).collect();
            _ = self.input(&format!("input keyevent {}", codes.join(" ")), PROMPT).await?;
        }
        Ok(Delivery::Certain)
    }

    pub async fn type_text(&self, text: &str) -> Result<Delivery> {
        for piece in pieces(text) {
            _ = self.input(&command(["input", "text", piece]), PROMPT).await?;
        }
        Ok(Delivery::Certain)
    }

    async fn input(&self, line: &str, time: Duration) -> Result<Delivery> {
        let output = self.adb.shell(line, PROMPT + time).await?;
        let said = output.said();
        if said.contains("INJECT_EVENTS") {
            return Err(Error::device("The phone does not allow touches over USB")
                .hint("In Developer options, turn on the second debugging switch, often called \"USB debugging (Security settings)\"."));
        }
        if said.contains("Unknown command") {
            return Err(needs_helper("On this version of Android, that gesture"));
        }
        if output.code != 0 || said.contains("Error") || said.contains("Exception") {
            return Err(Error::failed("The phone refused the input").detail(said));
        }
        Ok(Delivery::Certain)
    }
}

/// `input text` reads `%s` as a space and has no escape for it, so the text is cut between the two.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = rest.find("%s").map_or(rest.len(), |at| at + 1).min(LETTERS_PER_COMMAND);
        let (piece, later) = rest.split_at_checked(end).filter(|(piece, _)| !piece.is_empty())?;
        rest = later;
        Some(piece)
    })
}

fn has_key(c: char) -> bool {
    matches!(c, ' '..='~' | '\n' | '\t')
}

pub fn has_keys(text: &str) -> bool {
    text.chars().all(has_key)
}

pub fn untypable(text: &str) -> Error {
    let first = text.chars().find(|c| !has_key(*c)).unwrap_or_default();
    needs_helper(&format!("Typing {}", quoted(&first.to_string())))
        .hint("Nothing was typed. Android's own commands type only plain English letters, digits and signs.")
}

pub fn needs_helper(what: &str) -> Error {
    Error::unsupported(format!("{what} needs tapline's helper, which is not running on this phone"))
        .hint("Leave out --no-helper, or run `tapline doctor` to see why it does not start.")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_add_up_and_none_holds_the_escape_for_a_space(text in "[%s a]{0,30}|[ -~]{1200}") {
            let pieces: Vec<_> = super::pieces(&text).collect();
            prop_assert!(pieces.iter().all(|piece| !piece.contains("%s") && piece.len() <= super::LETTERS_PER_COMMAND));
            prop_assert_eq!(pieces.concat(), text);
        }
    }
}
