//! What people read about a run. Everything here works from events or from the run's folder alone.

pub mod console;
pub mod html;
pub mod junit;
pub mod listing;
pub mod summary;

use crate::base::{Error, Result};
use crate::session::folder::{self, RunMeta, names};
use crate::session::suite::{self, SuiteMeta};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Closes `console.log` with the verdict, and renders the page.
pub fn finish(folder: &Path, meta: &RunMeta) -> Result<()> {
    let path = folder.join(names::CONSOLE);
    let verdict = console::verdict(folder, meta);
    std::fs::File::options()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut file| writeln!(file, "\n{}", anstream::adapter::strip_str(&verdict)))
        .map_err(|cause| Error::io("write", &path, cause))?;
    html::render(folder).map(drop)
}

/// Writes `junit.xml`, `summary.md` and `index.html`, and returns the last one's path.
pub fn write_suite(folder: &Path, meta: &SuiteMeta) -> Result<PathBuf> {
    folder::write(&folder.join(suite::JUNIT), junit::render(meta))?;
    folder::write(&folder.join(suite::SUMMARY), summary::markdown(meta))?;
    html::render_suite(folder, meta)
}
