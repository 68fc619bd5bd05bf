//! `report.html`: one page that opens offline, rendered from a run's folder.

use crate::base::{Error, Result};
use crate::session::folder::{self, RunMeta, names};
use std::path::{Path, PathBuf};

/// Returns the page's path.
pub fn render(run: &Path) -> Result<PathBuf> {
    let (meta, path) = (RunMeta::load(run)?, run.join(names::REPORT));
    let context = minijinja::context!(file => meta.file, status => meta.status.name());
    let page = minijinja::Environment::new().render_named_str(
        names::REPORT,
        "<!doctype html><h1>{{ file }}: {{ status }}</h1>",
        context,
    );
    folder::write(&path, page.map_err(|cause| Error::io("render", &path, cause))?)?;
    Ok(path)
}

/// Returns the page's path.
pub fn render_suite(suite: &Path, meta: &crate::session::suite::SuiteMeta) -> Result<PathBuf> {
    let path = suite.join(crate::session::suite::INDEX);
    folder::write(&path, format!("<!doctype html><h1>{}</h1>", meta.tally()))?;
    Ok(path)
}
