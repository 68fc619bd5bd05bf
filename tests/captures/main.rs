//! Against screens and command output that others captured on real devices. `TAPLINE_CAPTURES` names their folder.

mod popups;
mod screens;
mod shell;
mod vision;

use std::path::PathBuf;

/// The files of one subfolder whose names start and end so, sorted.
fn files(folder: &str, start: &str, end: &str) -> Vec<PathBuf> {
    let root =
        PathBuf::from(std::env::var_os("TAPLINE_CAPTURES").expect("TAPLINE_CAPTURES names the folder of captures"));
    let fits = |path: &PathBuf| {
        path.file_name().unwrap().to_str().is_some_and(|name| name.starts_with(start) && name.ends_with(end))
    };
    let mut files: Vec<_> =
        std::fs::read_dir(root.join(folder)).unwrap().map(|entry| entry.unwrap().path()).filter(fits).collect();
    files.sort();
    assert!(!files.is_empty(), "no {start}*{end} in {folder}");
    files
}

fn name(path: &std::path::Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}
