//! The one error type: a code for programs, a sentence for people, and what to do next.

use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    NotFound,
    /// The target was there, but never became ready or never went away.
    Timeout,
    Ambiguous,
    Failed,
    /// Wrong arguments, or a mistake in a script.
    Usage,
    Unsupported,
    /// The caller is not allowed to do this.
    Refused,
    /// The screen or the log could not be read, so nothing is known about it.
    Unreadable,
    /// The device or its connection is gone.
    Device,
    Crash,
    Interrupted,
    Limit,
    Skipped,
    /// The script called `exit` with a code.
    Exit,
    Io,
}

impl Code {
    /// The exit code of a single command that ends with this error.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Skipped => 0,
            Self::Failed | Self::Unsupported | Self::Refused | Self::Crash | Self::Limit | Self::Exit | Self::Io => 1,
            Self::NotFound => 2,
            Self::Timeout => 3,
            Self::Ambiguous => 4,
            Self::Unreadable | Self::Device => 5,
            Self::Usage => 64,
            Self::Interrupted => 130,
        }
    }

    /// Whether the error ends the script even inside `try` or `retry`.
    pub fn is_fatal(self) -> bool {
        matches!(
            self,
            Self::Device
                | Self::Crash
                | Self::Interrupted
                | Self::Limit
                | Self::Skipped
                | Self::Exit
                | Self::Usage
                | Self::Refused
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Whole sentences: what was seen, then what to try.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// Output to show as it is, such as a stack trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hints: Vec::new(), detail: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Code::Failed, message)
    }

    pub fn device(message: impl Into<String>) -> Self {
        Self::new(Code::Device, message)
    }

    pub fn unreadable(message: impl Into<String>) -> Self {
        Self::new(Code::Unreadable, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Code::Unsupported, message)
    }

    pub fn interrupted() -> Self {
        Self::new(Code::Interrupted, "The run was interrupted")
    }

    /// `verb` completes "Could not …", as in "read".
    pub fn io(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(Code::Io, format!("Could not {verb} {}: {cause}", path.display()))
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.hints([hint.into()])
    }

    #[must_use]
    pub fn hints(mut self, hints: impl IntoIterator<Item = String>) -> Self {
        self.hints.extend(hints);
        self
    }

    #[must_use]
    pub fn detail(mut self, detail: impl Into<String>) -> Self {
        self.detail = Some(detail.into());
        self
    }

    /// Says first where it arose, as in "In step 3".
    #[must_use]
    pub fn within(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    #[must_use]
    pub fn with_code(mut self, code: Code) -> Self {
        self.code = code;
        self
    }
}
