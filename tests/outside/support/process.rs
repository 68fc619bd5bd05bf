//! Child processes, with their output in files so that it can be read while they run.

use super::wait_until;
use std::process::{Child, Command, Stdio};
use tempfile::NamedTempFile;

pub trait Launch {
    fn start_with_input(&mut self, input: &str) -> Running;

    fn start(&mut self) -> Running {
        self.start_with_input("")
    }

    #[track_caller]
    fn run(&mut self) -> Ended {
        self.start().finish()
    }
}

impl Launch for Command {
    fn start_with_input(&mut self, input: &str) -> Running {
        let [stdin, stdout, stderr] = [(); 3].map(|()| NamedTempFile::new().unwrap());
        std::fs::write(&stdin, input).unwrap();
        let stream = |file: &NamedTempFile| Stdio::from(file.reopen().unwrap());
        let child = self.stdin(stream(&stdin)).stdout(stream(&stdout)).stderr(stream(&stderr)).spawn();
        let child = child.unwrap_or_else(|cause| panic!("{:?} did not start: {cause}", self.get_program()));
        Running { child, stdout, stderr }
    }
}

/// Killed when it is dropped.
pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    fn so_far(&mut self) -> Ended {
        let code = self.child.try_wait().unwrap().and_then(|status| status.code());
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|file| std::fs::read(file).unwrap());
        Ended { code, stdout, stderr }
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    /// Fails at once if the process ends before `holds` is true of all that it has printed.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut holds: impl FnMut(&str) -> bool) {
        wait_until(what, || {
            let (has_ended, said) = (self.has_ended(), self.so_far().said());
            let holds = holds(&said);
            assert!(holds || !has_ended, "the process ended before {what}:\n{said}");
            holds
        });
    }

    #[track_caller]
    pub fn wait_to_say(&mut self, text: &str) {
        self.wait_for(&format!("it said {text:?}"), |said| said.contains(text));
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.child.id())]).run().exits(0);
    }

    #[track_caller]
    pub fn finish(mut self) -> Ended {
        wait_until("the process ends", || self.has_ended());
        self.so_far()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("A process that the test had started said:\n{}", self.so_far().said());
        }
    }
}

pub struct Ended {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Ended {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn said(&self) -> String {
        self.text() + &*String::from_utf8_lossy(&self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|cause| panic!("{cause} in:\n{}", self.said()))
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "it said:\n{}", self.said());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.said().contains(text), "{text:?} is not in:\n{}", self.said());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.said().contains(text), "{text:?} is in:\n{}", self.said());
        self
    }
}
