//! The colours and signs of terminal text.

use super::events::Status;
use anstyle::{AnsiColor, Style};

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default();

/// The coloured sign for a status.
pub fn sign(status: Status) -> String {
    let (sign, colour) = match status {
        Status::Passed => ('✓', AnsiColor::Green),
        Status::Failed => ('✗', AnsiColor::Red),
        Status::Error | Status::Interrupted => ('!', AnsiColor::Yellow),
        Status::Skipped => ('-', AnsiColor::Cyan),
        Status::Running => ('·', AnsiColor::Blue),
    };
    let style = colour.on_default().bold();
    format!("{style}{sign}{style:#}")
}
