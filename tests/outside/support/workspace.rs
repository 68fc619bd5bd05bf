//! A project in a temporary folder, whose processes know nothing of this machine's adb, phones or CI.

use super::Port;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use tapline::session::suite::{Entry, SuiteMeta};
use tempfile::TempDir;

/// A script that passes on any demo phone.
pub const PASSES: &str = "launch(\"com.example.shop\");\nexpect(\"Email\");\n";

pub struct Workspace {
    folder: TempDir,
    /// Where its processes look for the adb server, in place of the usual port.
    pub adb_port: Port,
}

impl Workspace {
    pub fn new() -> Self {
        let workspace = Self { folder: TempDir::new().unwrap(), adb_port: Port::reserve() };
        workspace.write("tapline.toml", "hosts = [\"127.0.0.1\"]\ntimeout = 60\n");
        std::fs::create_dir(workspace.path("home")).unwrap();
        workspace
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// `tests/001.rhai` and so on.
    pub fn write_scripts(&self, count: usize, script: impl Fn(usize) -> String) {
        (1..=count).for_each(|number| self.write(&format!("tests/{number:03}.rhai"), script(number)));
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear();
        command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(["HOME", "USERPROFILE", "TMPDIR", "TMP"].map(|name| (name, self.path("home"))));
        // A server that is started here must not look for real phones and emulators.
        command.envs(["ADB_MDNS", "ADB_EMU", "ADB_USB"].map(|name| (name, "0")));
        command.env("ANDROID_ADB_SERVER_PORT", self.adb_port.number.to_string());
        command
    }

    /// `line` is split at its spaces.
    pub fn tapline(&self, line: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_tapline"));
        command.args(line.split_whitespace());
        command
    }

    /// Every text file below `folder`, joined.
    pub fn all_text(&self, folder: &str) -> String {
        let files = walkdir::WalkDir::new(self.path(folder)).into_iter().flatten();
        files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect()
    }

    /// The folders in `out`, by name.
    pub fn folders(&self, out: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.path(out)).into_iter().flatten().map(|entry| entry.unwrap().path());
        let mut folders: Vec<_> = entries.filter(|path| path.is_dir()).collect();
        folders.sort();
        folders
    }

    #[track_caller]
    pub fn only_folder(&self, out: &str) -> PathBuf {
        let [only] = self.folders(out).try_into().unwrap_or_else(|all| panic!("not one folder in {out}: {all:?}"));
        only
    }

    /// The one suite in `out`, once every folder that it names is seen to hold that attempt's report.
    #[track_caller]
    pub fn suite(&self, out: &str) -> SuiteMeta {
        let folder = self.only_folder(out);
        let suite = SuiteMeta::load(&folder).unwrap();
        for page in ["index.html", "junit.xml", "summary.md"] {
            assert!(folder.join(page).is_file(), "there is no {page}");
        }
        for attempt in suite.scripts.iter().flat_map(|script| &script.attempts) {
            if let Some(name) = &attempt.folder {
                assert_eq!(Self::whole_run(&folder.join(name)).status, attempt.status, "{name}");
            }
        }
        suite
    }

    /// A run's record, once its folder is seen to be complete.
    #[track_caller]
    pub fn whole_run(folder: &Path) -> tapline::session::folder::RunMeta {
        for file in ["script.rhai", "console.log", "report.html"] {
            assert!(folder.join(file).metadata().is_ok_and(|file| file.len() > 0), "{folder:?} has no {file}");
        }
        for line in std::fs::read_to_string(folder.join("steps.jsonl")).unwrap_or_default().lines() {
            serde_json::from_str::<serde_json::Value>(line).unwrap();
        }
        tapline::session::folder::RunMeta::load(folder).unwrap()
    }
}

/// tapline starts an adb server where it finds none, and that would outlive the test.
impl Drop for Workspace {
    fn drop(&mut self) {
        if let Ok(mut server) = TcpStream::connect(self.adb_port.address()) {
            _ = server.set_read_timeout(Some(super::PATIENCE));
            _ = server.write_all(b"0009host:kill").and_then(|()| server.read(&mut [0; 4]));
        }
    }
}

/// As in `tests/a.rhai flaky`.
pub fn verdicts(suite: &SuiteMeta) -> Vec<String> {
    suite.scripts.iter().map(|script| format!("{} {}", script.file, script.verdict())).collect()
}

pub fn attempts(script: &Entry) -> Vec<&'static str> {
    script.attempts.iter().map(|attempt| attempt.status.name()).collect()
}
