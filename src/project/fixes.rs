//! `tapline.fixes.toml`: the healings that worked, to be tried first the next time.

use crate::base::text::read_file;
use crate::base::{Error, Result, lock};
use crate::session::folder;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub const FILE: &str = "tapline.fixes.toml";
const FORMAT: u32 = 1;
const MOST_FIXES: usize = 2000;
const HEADING: &str =
    "# Healings that worked. tapline tries them first, and drops those that stop working. Any may be deleted.\n";

/// Where a step was stuck.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plight {
    pub app: String,
    pub activity: String,
    pub action: String,
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Remedy {
    /// Tap the button with this label.
    Dismiss {
        label: String,
    },
    Scroll,
    Wait {
        seconds: u64,
    },
    /// Act on the control with this label instead.
    Rename {
        label: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    #[serde(flatten)]
    pub plight: Plight,
    #[serde(flatten)]
    pub remedy: Remedy,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(default, rename = "fix")]
    fixes: Vec<Fix>,
}

#[derive(Clone, Debug)]
pub struct Fixes(PathBuf);

impl Fixes {
    pub fn of(project: &Path) -> Self {
        Self(project.join(FILE))
    }

    pub fn load(&self) -> Result<Vec<Fix>> {
        let text = if self.0.exists() { read_file(&self.0, 4)? } else { String::new() };
        let damaged = |cause: toml::de::Error| Error::usage(format!("{FILE} cannot be read: {}", cause.message()));
        let table: toml::Table = text.replace('\r', "\n").parse().map_err(damaged)?;
        match table.get("format").and_then(toml::Value::as_integer) {
            None if table.is_empty() => Ok(Vec::new()),
            Some(format) if format > FORMAT.into() => {
                Err(Error::usage(format!("{FILE} was written by a newer tapline")))
            }
            _ => table.try_into().map(|stored: Stored| stored.fixes).map_err(damaged),
        }
    }

    /// Reads the file again first, since another device's script may have changed it. One that cannot be read is left alone.
    pub fn update(&self, added: &[Fix], dropped: &[Fix]) -> Result<Vec<Fix>> {
        static WRITING: Mutex<()> = Mutex::new(());
        let (_turn, known) = (lock(&WRITING), self.load()?);
        let mut fixes: Vec<_> = known
            .iter()
            .filter(|fix| !dropped.contains(fix))
            .chain(added.iter().filter(|fix| !known.contains(fix)))
            .cloned()
            .collect();
        fixes.drain(..fixes.len().saturating_sub(MOST_FIXES));
        let stored = Stored { format: FORMAT, fixes };
        if stored.fixes != known {
            folder::write(&self.0, format!("{HEADING}{}", toml::to_string(&stored).expect("fixes are valid TOML")))?;
        }
        Ok(stored.fixes)
    }
}
