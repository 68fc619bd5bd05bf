//! What people read about a run. Everything here works from events or from the run's folder alone.

pub mod console;
pub mod html;
pub mod junit;
pub mod listing;
pub mod summary;

use crate::base::events::Failure;
use crate::base::{Error, Result};
use crate::session::folder::{self, RunMeta, names};
use crate::session::suite::{self, SuiteMeta};
use crate::session::{Finished, RunSession};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Ends a run, and leaves its report.
pub fn finish(session: RunSession, failures: Vec<Failure>) -> Finished {
    let mut finished = session.close(failures);
    finished.write_error = finished.write_error.or_else(|| write_run(&finished.folder, &finished.meta).err());
    finished
}

/// Closes `console.log` with the verdict, and renders the page.
fn write_run(folder: &Path, meta: &RunMeta) -> Result<()> {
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
