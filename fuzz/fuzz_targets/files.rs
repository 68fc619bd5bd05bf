//! `tapline.toml`, `.env`, tables and learned fixes, in any encoding.

#![no_main]

use std::sync::LazyLock;
use tapline::project::fixes::{self, Fixes};
use tapline::project::{Config, Project, rows};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = FOLDER.path();
    let saved_as = |name: &str| std::fs::write(root.join(name), bytes).map(|()| root.join(name)).unwrap();
    _ = Config::load(&saved_as("a.toml"));
    for name in ["a.csv", "a.json"] {
        _ = rows::load(&saved_as(name), name);
    }
    saved_as(".env");
    _ = Project { root: root.to_owned(), config: Config::default() }.masker_of_saved_secrets();
    saved_as(fixes::FILE);
    _ = Fixes::of(root).load();
});
